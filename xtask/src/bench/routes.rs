//! `routes`: each published map in a Godot of its own, and then all of them together.

use anyhow::Result;
use serde_json::json;

use super::{Figures, data, number, object, script, throng};
use crate::godot::Godot;

const MAPS: [&str; 5] = ["8room_000", "Berlin_0_512", "Paris_0_1024", "maze512-8-0", "random512-10-0"];

pub fn run(godot: &Godot) -> Result<Figures> {
    let mut maps = Vec::new();
    for name in MAPS {
        eprintln!("{name}");
        let mut figures = script(godot, "routes", &[&data(&format!("maps/{name}.map"))?])?;
        let own = |name: &str| number(&figures, name);
        let astar = own("plain_us").min(own("jumping_us"));
        figures.extend(object(json!({
            "cold_times_astar_grid": astar / own("cold_us"),
            "warm_times_astar_grid": astar / own("warm_us"),
            "length_mean": own("cold_length_mean").max(own("warm_length_mean")),
            "length_max": own("cold_length_max").max(own("warm_length_max")),
            "prepare_in_routes": own("prepare_us") / astar,
            "edit_in_routes": own("edit_us") / astar,
        }))?);
        maps.push(figures);
    }
    let mut all = Figures::new();
    for key in ["cold_times_astar_grid", "warm_times_astar_grid"] {
        let product: f64 = maps.iter().map(|map| number(map, key)).product();
        all.insert(key.into(), product.powf(1.0 / maps.len() as f64).into());
    }
    for key in ["length_mean", "length_max", "wrong", "prepare_in_routes", "edit_in_routes"] {
        let worst = maps.iter().max_by(|a, b| number(a, key).total_cmp(&number(b, key)));
        all.extend(worst.map(|map| (key.into(), map[key].clone())));
    }
    all.extend(throng(&["errands".as_ref(), data("maps/Paris_0_1024.map")?.as_os_str()])?);
    all.insert("maps".into(), MAPS.into_iter().zip(maps).collect());
    Ok(all)
}
