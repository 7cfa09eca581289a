//! `peers` and `horde`: the cost of moving an agent.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Figures, last_json, number, object, script, script_in, throng};
use crate::godot::Godot;
use crate::shell;

/// Each contender runs this many times, in turns with the others, and its best run counts.
const ROUNDS: usize = 5;
/// A contender whose agents got less far than this many metres in their second did not do the work.
const LEAST_GAIN: f64 = 0.5;

pub struct Contenders {
    pub godot: Godot,
    detour: PathBuf,
}

impl Contenders {
    pub fn prepare(godot: Godot) -> Result<Self> {
        let headers = Path::new("/usr/include/recastnavigation");
        if !headers.join("DetourCrowd.h").exists() || shell::on_path("c++").is_none() {
            shell::install(&["librecast-dev", "g++"])?;
        }
        let (source, detour) =
            (shell::root().join("bench/peers/detour_crowd.cpp"), shell::target().join("detour_crowd"));
        let mut compile = Command::new("c++");
        compile
            .args(["-O2", "-std=c++17", "-I"])
            .arg(headers)
            .arg(source)
            .args(["-lDetourCrowd", "-lDetour", "-o"])
            .arg(&detour);
        shell::run(&mut compile)?;
        Ok(Self { godot, detour })
    }

    fn detour(&self) -> Result<Figures> {
        last_json(shell::read(Command::new(&self.detour).arg("10000"))?.lines())
    }

    /// DetourCrowd's least cost of an agent.
    pub fn detour_ns(&self) -> Result<f64> {
        best_of([&|| self.detour()]).map(|[best]| cost(&best))
    }

    /// Runs a script of godot/bench in an empty project with the same settings.
    fn script_without_addon(&self, name: &str) -> Result<Figures> {
        let project = tempfile::tempdir()?;
        let script = format!("bench/{name}.gd");
        std::fs::create_dir(project.path().join("bench"))?;
        for file in ["project.godot", &script] {
            std::fs::copy(shell::root().join("godot").join(file), project.path().join(file))?;
        }
        let mut command = self.godot.headless_in(project.path());
        command.args(["--fixed-fps", "60"]);
        script_in(command, name, &[])
    }

    pub fn peers(&self) -> Result<Figures> {
        let [ours, detour, arrays, nodes] = best_of([
            &|| throng(&["peers", "10000"]),
            &|| self.detour(),
            &|| self.script_without_addon("peer_arrays"),
            &|| self.script_without_addon("peer_nodes"),
        ])?;
        object(json!({
            "simd": ours["simd"],
            "hash": ours["hash"],
            "throng_ns": cost(&ours),
            "detour_crowd_ns": cost(&detour),
            "gdscript_arrays_ns": cost(&arrays),
            "godot_nodes_ns": cost(&nodes),
            "times_detour_crowd": cost(&detour) / cost(&ours),
            "times_gdscript_arrays": cost(&arrays) / cost(&ours),
            "times_godot_nodes": cost(&nodes) / cost(&ours),
        }))
    }

    pub fn horde(&self) -> Result<Figures> {
        let [detour, small, large] =
            best_of([&|| self.detour(), &|| throng(&["peers", "100000"]), &|| throng(&["peers", "1000000"])])?;
        let mut figures = script(&self.godot, "horde", &[])?;
        ensure!(figures["hash"] == figures["hash_on_one_thread"], "one thread and two disagree: {figures:?}");

        let [ours, on_one_thread] =
            ["frame_ms", "one_thread_frame_ms"].map(|key| number(&figures, key) * 1e6 / number(&figures, "agents"));
        figures.extend(object(json!({
            "simd": small["simd"],
            "throng_ns": ours,
            "detour_crowd_ns": cost(&detour),
            "times_detour_crowd": cost(&detour) / ours,
            "one_thread_times_detour_crowd": cost(&detour) / on_one_thread,
            "ns_at_100_000": cost(&small),
            "ns_at_1_000_000": cost(&large),
            "growth_10x": cost(&large) / cost(&small),
        }))?);
        figures.extend(throng(&["resting"])?);
        figures.extend(throng(&["memory"])?);
        Ok(figures)
    }
}

fn cost(figures: &Figures) -> f64 {
    number(figures, "ns_per_agent")
}

/// Each contender's cheapest run.
fn best_of<const N: usize>(contenders: [&dyn Fn() -> Result<Figures>; N]) -> Result<[Figures; N]> {
    let mut best: [Figures; N] = std::array::from_fn(|_| Figures::new());
    for round in 0..ROUNDS {
        eprintln!("Round {} of {ROUNDS}.", round + 1);
        for (contender, best) in contenders.iter().zip(&mut best) {
            let run = contender()?;
            ensure!(run["metres_gained"].as_f64() > Some(LEAST_GAIN), "a contender's agents hardly moved: {run:?}");
            if round == 0 || cost(&run) < cost(best) {
                *best = run;
            }
        }
    }
    Ok(best)
}
