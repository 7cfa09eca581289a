//! `play`: how many agents the horde demo holds in real time, and what its main thread is left with.

use anyhow::{Context, Result};
use serde_json::json;

use super::contenders::Contenders;
use super::{Figures, PATIENCE, last_json, number, object};
use crate::godot::{Godot, run_checked_for};

/// A run is in real time from this frame rate and game speed on.
const LEAST_FPS: f64 = 59.0;
const LEAST_SPEED: f64 = 0.99;
/// The search starts at this many times the agents that DetourCrowd steps in a frame, and goes on by this factor.
const FIRST_GUESS: f64 = 22.0;
const STRIDE: f64 = 1.25;
/// It ends when the most that hold and the fewest that do not are within this factor.
const PRECISION: f64 = 1.06;
const OVERLOAD: u64 = 4;
/// A run with too many agents says this, as it should.
const OVERLOAD_WARNING: &str = "so the game runs slowly";

pub fn run(contenders: &Contenders) -> Result<Figures> {
    let godot = &contenders.godot;
    let before = contenders.detour_ns()?;
    let (count, background) = most_in_real_time(godot, FIRST_GUESS * agents_in_a_frame(before))?;
    let blocking = play(godot, count, true)?;
    let overloaded = play(godot, OVERLOAD * count, true)?;
    let detour = agents_in_a_frame(before.min(contenders.detour_ns()?));

    let main_thread = |run: &Figures| number(run, "main_thread_ms_per_tick");
    let tick_and_draw = number(&overloaded, "tick_ms") + number(&overloaded, "draw_ms");
    object(json!({
        "real_time_agents": count,
        "detour_agents_in_a_frame": detour,
        "real_time_agents_over_detour": count as f64 / detour,
        "main_thread_share": main_thread(&background) / main_thread(&blocking),
        "p99_over_median": background["p99_over_median"],
        "overload_frame": 1e3 / number(&overloaded, "fps") / tick_and_draw,
        "runs": { "background": background, "blocking": blocking, "overloaded": overloaded },
    }))
}

fn agents_in_a_frame(ns_per_agent: f64) -> f64 {
    1e9 / 60.0 / ns_per_agent
}

/// The largest count that held, and its run.
fn most_in_real_time(godot: &Godot, first_guess: f64) -> Result<(u64, Figures)> {
    let mut held = None;
    let (mut low, mut high) = (0.0, f64::INFINITY);
    let mut guess = first_guess;
    while high > low * PRECISION && guess >= 1000.0 {
        let count = (guess / 1000.0).ceil() as u64 * 1000;
        let run = play(godot, count, false)?;
        if number(&run, "fps") >= LEAST_FPS && number(&run, "game_speed") >= LEAST_SPEED {
            low = guess;
            held = Some((count, run));
        } else {
            high = guess;
        }
        guess = if held.is_none() { high / STRIDE } else { (low * high).sqrt().min(low * STRIDE) };
    }
    held.context("not even 1,000 agents run in real time")
}

fn play(godot: &Godot, count: u64, is_blocking: bool) -> Result<Figures> {
    let count = count.to_string();
    let mut arguments = vec!["--unscripted", "--agents", &count];
    if is_blocking {
        arguments.push("--blocking");
    }
    let mut command = godot.in_real_time();
    command.args(["--script", "res://bench/play.gd", "--"]).args(&arguments);
    let run = last_json(run_checked_for(command, false, PATIENCE, &[OVERLOAD_WARNING])?.iter().map(String::as_str))?;
    eprintln!(
        "{}: {:.1} FPS at a speed of {:.2}.",
        arguments[2..].join(" "),
        number(&run, "fps"),
        number(&run, "game_speed")
    );
    Ok(run)
}
