//! `net`: co-op over a simulated link in both modes, and the size of a save.

use std::path::Path;

use anyhow::Result;

use super::{Figures, script, throng};
use crate::godot::Godot;
use crate::shell;

pub fn run(godot: &Godot) -> Result<Figures> {
    let (town, mut figures) = (shell::target().join("town.level"), Figures::new());
    for (mode, count) in [("exact", "100000"), ("corrected", "10000")] {
        script(godot, "town_file", &[Path::new(count), &town])?;
        figures.extend(throng(&["net".as_ref(), mode.as_ref(), count.as_ref(), town.as_os_str()])?);
    }
    figures.extend(
        script(godot, "horde", &[])?.into_iter().filter(|(key, _)| key.starts_with("save_") || key == "load_ms"),
    );
    Ok(figures)
}
