//! `colony`: a day of 100,000 farmers, beside the same farmer in GDScript.

use anyhow::Result;
use serde_json::json;

use super::{Figures, data, number, object, script, throng};
use crate::godot::Godot;

pub fn run(godot: &Godot) -> Result<Figures> {
    let map = data("maps/Paris_0_1024.map")?;
    // The peer runs on either side of the day, and its better run counts.
    let before = script(godot, "peer_farmers", &[&map])?;
    let mut figures = throng(&["colony".as_ref(), map.as_os_str()])?;
    let peer = number(&before, "ns_per_agent").min(number(&script(godot, "peer_farmers", &[&map])?, "ns_per_agent"));
    let [ours, on_one_thread] =
        ["tick_ms", "one_thread_tick_ms"].map(|key| number(&figures, key) * 1e6 / number(&figures, "agents"));
    figures.extend(object(json!({
        "throng_ns": ours,
        "gdscript_arrays_ns": peer,
        "gdscript_moving_share": before["moving_share"],
        "times_gdscript_arrays": peer / ours,
        "one_thread_times_gdscript_arrays": peer / on_one_thread,
    }))?);
    figures.extend(throng(&["sleepers"])?);
    Ok(figures)
}
