//! `town`: a day of the colony demo's town with 100,000 people, beside the farmers' rush and a town a tenth its size.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Figures, data, number, object, script, throng};
use crate::godot::Godot;

/// The seconds in the farmers' day.
const DAY: &str = "1200";
/// The town of 3,000 lives three days with each of these.
const SEEDS: [&str; 5] = ["1", "2", "3", "4", "5"];

pub fn run(godot: &Godot) -> Result<Figures> {
    let town = |arguments: &[&str]| script(godot, "town", &Vec::from_iter(arguments.iter().map(Path::new)));
    let farmers = throng(&["rush".as_ref(), data("maps/Paris_0_1024.map")?.as_os_str()])?;
    let mut figures = town(&["100000", "24", "1", DAY])?;
    let tenth = town(&["10000", "24", "1", DAY])?;
    let small = SEEDS.iter().map(|seed| town(&["3000", "72", seed])).collect::<Result<Vec<_>>>()?;
    let each = |figures: &Figures| number(figures, "tick_ms") / number(figures, "agents");
    figures.extend(object(json!({
        "colony_tick_ms": farmers["tick_ms"],
        "colony_moving_share": farmers["moving_share"],
        "tick_over_colony": number(&figures, "tick_ms") / number(&farmers, "tick_ms"),
        "tenth_tick_ms": tenth["tick_ms"],
        "growth_10x": each(&figures) / each(&tenth),
        "starved_in_small_towns": small.iter().map(|run| number(run, "starved")).sum::<f64>(),
        "worst_idle_share_in_small_towns": small.iter().map(|run| number(run, "idle_share")).fold(0.0, f64::max),
    }))?);
    Ok(figures)
}
