//! `cargo xtask bench`. Every contender is a process that prints its figures as a last line of JSON.

mod colony;
mod contenders;
mod instructions;
mod net;
mod play;
mod routes;
mod soak;
mod town;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use contenders::Contenders;
use serde_json::{Map, Value};

use crate::godot::{Godot, run_checked_for};
use crate::{addon, shell};

/// A benchmark that takes longer than this has hung.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(7200);

type Figures = Map<String, Value>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// The cost of an agent on flat ground, beside DetourCrowd, GDScript and Godot's nodes.
    Peers,
    /// 100,000 agents in a town inside Godot, and how cost and memory grow.
    Horde,
    /// The most agents that the horde demo holds in real time, and what that leaves of the main thread.
    Play,
    /// How well crowds get past each other, beside Godot's avoidance. It draws the tracks into target/crowds.
    Crowds,
    /// Routes and edits on five published maps, beside AStarGrid2D.
    Routes,
    /// Finding the best of up to 180,000 sites, beside a linear scan.
    Sites,
    /// A day of 100,000 farmers, beside GDScript.
    Colony,
    /// A day of the colony demo's town with 100,000 people, beside the farmers; and three days of it with 3,000.
    Town,
    /// Two armies of 50,000 under 20,000 arrows, beside the horde; and how a query's time grows.
    Combat,
    /// 100,000 agents with perception, damage types and fog, 5,000 of them in piles, beside the horde.
    Siege,
    /// Animating and drawing 100,000 agents, beside Skeleton3D nodes.
    Draw,
    /// A host and three clients over a simulated link, in both modes; and the size of a save.
    Net,
    /// A bake beside Godot's navigation mesh, and the memory of a terrain of 2 km.
    Bake,
    /// An hour of game time with random calls to the whole API, and 1,000 worlds made and freed.
    Soak,
    /// How long each call, property change and node removal holds up a frame among 100,000 agents.
    Stalls,
    /// The instructions that six small scenes take under callgrind, beside the committed baseline.
    Instructions,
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
    // With the addon's package named too, both get the same build of the simulation.
    let mut build = shell::cargo("build --release --package throng-bench --package throng-godot --bin throng-bench");
    shell::run_with_progress(&mut build, "Building the benchmarks")?;
    let mut figures = Figures::from_iter([("hardware".into(), hardware().into())]);
    figures.extend(measure(options.name)?);
    print(&figures);
    if options.json {
        println!("{}", Value::Object(figures));
    }
    Ok(())
}

fn measure(name: Name) -> Result<Figures> {
    let godot = || {
        let godot = Godot::find()?;
        addon::build(addon::Build::Full).map(|_| godot)
    };
    Ok(match name {
        // Its peers in Godot run without the addon.
        Name::Peers => Contenders::prepare(Godot::find()?)?.peers()?,
        Name::Instructions => instructions::run(&program())?,
        Name::Horde => Contenders::prepare(godot()?)?.horde()?,
        Name::Play => play::run(&Contenders::prepare(godot()?)?)?,
        Name::Crowds => {
            let folder = shell::target().join("crowds");
            throng(&["crossings".as_ref(), folder.as_os_str()])?;
            script(&Godot::find()?, "peer_avoidance", &[&folder])?;
            throng(&["crowds".as_ref(), folder.as_os_str()])?
        }
        Name::Routes => routes::run(&godot()?)?,
        Name::Net => net::run(&godot()?)?,
        Name::Bake => {
            let terrain = shell::target().join("terrain.level");
            let baked = script(&godot()?, "bake", &[&data("levels/recast/dungeon.obj")?, &terrain])?;
            baked.into_iter().chain(throng(&["level".as_ref(), terrain.as_os_str()])?).collect()
        }
        Name::Soak => soak::run(&godot()?)?,
        Name::Stalls => {
            let (mut figures, mut growth) = (script(&godot()?, "stalls", &[])?, throng(&["growth"])?);
            if growth["worst_growth"].as_f64() < figures["worst_growth"].as_f64() {
                growth.retain(|key, _| !key.starts_with("worst_growth"));
            }
            figures.extend(growth);
            figures
        }
        Name::Siege => script(&godot()?, "siege", &[])?,
        Name::Sites => throng(&["sites"])?,
        Name::Colony => colony::run(&godot()?)?,
        Name::Town => town::run(&godot()?)?,
        Name::Draw => {
            let godot = godot()?;
            script(&godot, "draw", &[])?.into_iter().chain(script_in(godot.offscreen()?, "draw", &[])?).collect()
        }
        Name::Combat => script(&godot()?, "combat", &[])?.into_iter().chain(throng(&["queries"])?).collect(),
    })
}

fn print(figures: &Figures) {
    for (name, value) in figures {
        match value {
            Value::String(text) => println!("{name:<32} {text}"),
            Value::Number(number) if number.is_f64() => {
                println!("{name:<32} {:.3}", number.as_f64().unwrap_or_default())
            }
            Value::Object(rows) => rows.iter().for_each(|(row, figures)| println!("{row:<32} {figures}")),
            other => println!("{name:<32} {other}"),
        }
    }
}

fn program() -> PathBuf {
    shell::target().join("release/throng-bench")
}

/// Runs the benchmarks' own program.
fn throng(arguments: &[impl AsRef<OsStr>]) -> Result<Figures> {
    let printed = shell::read(Command::new(program()).args(arguments))?;
    last_json(printed.lines())
}

/// Runs one of the scripts in godot/bench.
fn script(godot: &Godot, name: &str, arguments: &[&Path]) -> Result<Figures> {
    script_in(godot.headless(), name, arguments)
}

fn script_in(mut command: Command, name: &str, arguments: &[&Path]) -> Result<Figures> {
    command.args(["--script", &format!("res://bench/{name}.gd"), "--"]).args(arguments);
    last_json(run_checked_for(command, false, PATIENCE, &[])?.iter().map(String::as_str))
}

fn number(figures: &Figures, name: &str) -> f64 {
    figures.get(name).and_then(Value::as_f64).unwrap_or(f64::NAN)
}

/// A file of the test data.
fn data(relative: &str) -> Result<PathBuf> {
    let path = shell::root().join("../shared/data").join(relative);
    ensure!(
        path.is_file(),
        "this benchmark needs ../shared/data/{relative}; docs/development.md says where it is from"
    );
    Ok(path)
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
