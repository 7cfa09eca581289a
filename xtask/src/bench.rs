//! `cargo xtask bench`. Every contender is a process that prints its figures as a last line of JSON.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use crate::godot::{Godot, run_checked};
use crate::{addon, shell};

/// Each contender runs this many times, in turns with the others, and its best run counts.
const ROUNDS: usize = 5;
/// A contender whose agents got less far than this many metres in their second did not do the work.
const LEAST_GAIN: f64 = 0.5;

type Figures = Map<String, Value>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// The cost of an agent on flat ground, beside DetourCrowd, GDScript and Godot's nodes.
    Peers,
    /// 100,000 agents in a town inside Godot, and how cost and memory grow.
    Horde,
}

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_enum)]
    name: Name,
    /// Ends with one line of JSON that holds every figure.
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let contenders = Contenders::prepare()?;
    let mut figures = Figures::from_iter([("hardware".into(), hardware().into())]);
    figures.extend(match options.name {
        Name::Peers => contenders.peers()?,
        Name::Horde => contenders.horde()?,
    });
    for (name, value) in &figures {
        match value {
            Value::String(text) => println!("{name:<32} {text}"),
            Value::Number(number) if number.is_f64() => {
                println!("{name:<32} {:.3}", number.as_f64().unwrap_or_default())
            }
            other => println!("{name:<32} {other}"),
        }
    }
    if options.json {
        println!("{}", Value::Object(figures));
    }
    Ok(())
}

struct Contenders {
    godot: Godot,
    detour: PathBuf,
}

impl Contenders {
    fn prepare() -> Result<Self> {
        let godot = Godot::find()?;
        addon::build()?;
        shell::run(&mut shell::cargo("build --release --package throng-bench"))?;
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

    fn throng(&self, arguments: &str) -> Result<Figures> {
        last_json(
            shell::read(Command::new(shell::target().join("release/throng-bench")).args(arguments.split(' ')))?.lines(),
        )
    }

    fn detour(&self) -> Result<Figures> {
        last_json(shell::read(Command::new(&self.detour).arg("10000"))?.lines())
    }

    fn script(&self, name: &str) -> Result<Figures> {
        let mut command = self.godot.headless();
        command.args(["--script", &format!("res://bench/{name}.gd")]);
        last_json(run_checked(command, false)?.iter().map(String::as_str))
    }

    fn peers(&self) -> Result<Figures> {
        let [ours, detour, arrays, nodes] =
            best_of([&|| self.throng("peers 10000"), &|| self.detour(), &|| self.script("peer_arrays"), &|| {
                self.script("peer_nodes")
            }])?;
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

    fn horde(&self) -> Result<Figures> {
        let [detour, small, large] =
            best_of([&|| self.detour(), &|| self.throng("peers 100000"), &|| self.throng("peers 1000000")])?;
        let mut figures = self.script("horde")?;
        ensure!(figures["hash"] == figures["hash_on_one_thread"], "one thread and two disagree: {figures:?}");
        let number = |name: &str| figures[name].as_f64().unwrap_or(f64::NAN);
        let ours = number("frame_ms") * 1e6 / number("agents");
        figures.extend(object(json!({
            "simd": small["simd"],
            "throng_ns": ours,
            "detour_crowd_ns": cost(&detour),
            "times_detour_crowd": cost(&detour) / ours,
            "ns_at_100_000": cost(&small),
            "ns_at_1_000_000": cost(&large),
            "growth_10x": cost(&large) / cost(&small),
        }))?);
        figures.extend(self.throng("resting")?);
        figures.extend(self.throng("memory")?);
        Ok(figures)
    }
}

fn cost(figures: &Figures) -> f64 {
    figures["ns_per_agent"].as_f64().unwrap_or(f64::NAN)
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

fn object(value: Value) -> Result<Figures> {
    Ok(serde_json::from_value(value)?)
}

fn last_json<'a>(mut lines: impl DoubleEndedIterator<Item = &'a str>) -> Result<Figures> {
    Ok(serde_json::from_str(lines.rfind(|line| line.starts_with('{')).context("a contender printed no figures")?)?)
}

fn hardware() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores, {}", model.unwrap_or(std::env::consts::ARCH), std::env::consts::OS)
}
