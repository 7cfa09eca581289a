//! The frame clock: how many ticks a frame runs, and what one tick does round the simulation's step.

use godot::classes::{DisplayServer, RenderingServer};
use throng::{Command, FrameClock, WorldSettings};

use super::authority::Authority;
use super::signals::Emission;
use super::{Driver, WorldHandle, follow_site_parents};
use crate::prelude::*;

/// The most ticks in one call of `step`: over four hours at the default rate.
const MAX_STEPS: i64 = 1_000_000;
/// A corrected client's ticks are so short that it may run this many times as many in a frame.
const CORRECTED_FACTOR: u32 = 8;

/// The properties of a world on which no result depends.
#[derive(Clone, Copy)]
pub struct RunSettings {
    pub auto_step: bool,
    pub paused: bool,
    pub time_scale: f64,
    pub max_ticks_per_frame: i64,
    pub threads: i64,
    /// In milliseconds.
    pub phase_time_limit: f64,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            auto_step: true,
            paused: false,
            time_scale: 1.0,
            max_ticks_per_frame: 4,
            threads: 0,
            phase_time_limit: 0.0,
        }
    }
}

impl RunSettings {
    pub fn validate(&self) -> Result<(), throng::Error> {
        check_ranges(&[
            ("threads", self.threads as f64, 0.0, 256.0),
            ("time_scale", self.time_scale, 0.0, 100.0),
            ("phase_time_limit", self.phase_time_limit, 0.0, 1e6),
            ("max_ticks_per_frame", self.max_ticks_per_frame as f64, 1.0, 64.0),
        ])
    }
}

#[derive(Default)]
pub(super) struct Frames {
    clock: FrameClock,
    /// Whether it is a client whose next tick is late.
    is_starved: bool,
    /// Whether a tick's signals are going out.
    pub is_emitting: bool,
    /// The `threads` that the simulation was last given. They start at the first tick, and so never in the editor.
    running_threads: Option<i64>,
    /// What is connected to the tree's frames and to the renderer's.
    on_frame: Option<Callable>,
    on_draw: Option<Callable>,
}

/// Runs `ticks` ticks now, for a script.
pub fn step(mut world: WorldHandle, ticks: i64) {
    if world.dyn_bind().frames.is_emitting {
        show_error(&world, "step", &"a tick's signals are still going out; use call_deferred");
    } else if !(0..=MAX_STEPS).contains(&ticks) {
        show_error(&world, "step", &format!("ticks is {ticks}; use a number from 0 to {MAX_STEPS}"));
    } else {
        follow_site_parents(&mut world);
        run_ticks(&mut world, ticks as u32);
    }
}

fn run_frame(mut world: WorldHandle) {
    if !world.is_inside_tree() {
        return;
    }
    let seconds = world.get_process_delta_time();
    let ticks = if world.can_process() { world.dyn_bind_mut().advance_clock(seconds) } else { 0 };
    run_ticks(&mut world, ticks);
    if world.is_instance_valid() && world.dyn_bind().frames.on_draw.is_none() {
        world.dyn_bind_mut().draw();
    }
}

/// A handler may do anything, even free the world, so nothing is borrowed across one.
fn run_ticks(world: &mut WorldHandle, ticks: u32) {
    for _ in 0..ticks {
        let signals = world.dyn_bind_mut().tick();
        let loads = world.dyn_bind().loads;
        world.dyn_bind_mut().frames.is_emitting = true;
        for Emission { node, signal, arguments } in signals {
            if let Some(mut node) = live::<Node>(Some(node)) {
                node.emit_signal(signal, &arguments);
            }
            if !world.is_instance_valid() {
                return;
            }
            // The rest are of a world that a handler has just replaced.
            if world.dyn_bind().loads != loads {
                break;
            }
        }
        world.dyn_bind_mut().frames.is_emitting = false;
    }
}

impl Driver {
    /// Takes the world's properties after a change of `name`, and returns whether they were accepted.
    pub fn configure(&mut self, name: &str, settings: Result<WorldSettings, String>, run: RunSettings) -> bool {
        let settings = run.validate().map_err(|error| error.to_string()).and(settings);
        let Some(settings) = self.report(name, settings) else { return false };
        if self.send(name, Command::Configure(settings)).is_none() {
            return false;
        }
        self.run = run;
        true
    }

    /// The world follows the tree's signal and not `_process`, which a script that extends it would replace, and during
    /// which it would be borrowed.
    pub(super) fn connect_frames(&mut self) {
        let node = self.node();
        let id = self.node;
        let classes = self.classes;
        let on_frame = Callable::from_linked_fn("frame", &node, move |_| {
            if let Some(world) = classes.world(id) {
                run_frame(world);
            }
        });
        node.get_tree().connect("process_frame", &on_frame);
        self.frames.on_frame = Some(on_frame);
        // By then the cameras have moved. With no display nothing is rendered, and it draws after its ticks.
        if DisplayServer::singleton().get_name() != "headless" {
            let on_draw = Callable::from_linked_fn("draw", &node, move |_| {
                if let Some(mut world) = classes.world(id) {
                    world.dyn_bind_mut().draw();
                }
            });
            RenderingServer::singleton().connect("frame_pre_draw", &on_draw);
            self.frames.on_draw = Some(on_draw);
        }
    }

    pub(super) fn disconnect_frames(&mut self) {
        if let Some(on_frame) = self.frames.on_frame.take() {
            self.node().get_tree().disconnect("process_frame", &on_frame);
        }
        if let Some(on_draw) = self.frames.on_draw.take() {
            RenderingServer::singleton().disconnect("frame_pre_draw", &on_draw);
        }
    }

    /// Lets a frame of `seconds` pass, and returns how many ticks to run.
    fn advance_clock(&mut self, seconds: f64) -> u32 {
        let RunSettings { auto_step, paused, time_scale, max_ticks_per_frame, .. } = self.run;
        if !auto_step || paused {
            return 0;
        }
        self.follow_host();
        let client = self.authority.client();
        let pace = client.map_or(1.0, |client| client.pace(&self.sim));
        let ready = client.map_or(u64::MAX, |client| client.buffered(&self.sim));
        let seconds = seconds * time_scale * pace;
        self.changed |= seconds > 0.0 && self.is_lively();
        let mut most = (max_ticks_per_frame as f64 * time_scale.max(1.0)).ceil() as u32;
        if self.sharing.is_corrected() {
            most *= CORRECTED_FACTOR;
        }
        let due = self.frames.clock.advance(seconds, self.sim.settings().tick_rate, most);
        self.frames.is_starved = u64::from(due) > ready || (self.frames.is_starved && due == 0);
        ready.min(due.into()) as u32
    }

    /// How far the drawing is from the last tick but one to the last.
    pub(super) fn blend(&self) -> f32 {
        if self.run.auto_step && !self.frames.is_starved { self.frames.clock.blend() } else { 1.0 }
    }

    pub fn start_threads(&mut self) {
        let threads = self.run.threads;
        if self.frames.running_threads.replace(threads) != Some(threads) {
            let started = self.sim.set_threads(threads as u32);
            self.report("threads", started);
        }
    }

    /// Whether anything that is drawn is moving.
    fn is_lively(&self) -> bool {
        self.sim.stats().active > 0
            || self.sim.projectile_count() > 0
            || self.sim.has_echoes()
            || self.render.looks.is_lively()
    }

    /// Runs one tick and returns the signals to emit.
    fn tick(&mut self) -> Vec<Emission> {
        self.start_threads();
        match self.authority {
            Authority::Local(_) => self.local_tick(),
            Authority::Replay(_) => self.replay_tick(),
            Authority::Client(_) => self.client_tick(),
        }
    }

    fn local_tick(&mut self) -> Vec<Emission> {
        self.sync_nodes();
        self.begin_tick();
        self.sim.step();
        if let Some(host) = self.authority.host_mut() {
            host.tick(&self.sim);
        }
        self.record_tick();
        self.end_tick()
    }

    pub(super) fn begin_tick(&mut self) {
        self.changed |= self.is_lively();
        self.refresh_drawing();
    }

    pub(super) fn end_tick(&mut self) -> Vec<Emission> {
        self.render.looks.observe(&self.sim);
        self.forget_dead_swapped();
        self.watch_phases(false);
        self.changed |= self.sim.stats().thoughts > 0 || self.is_lively() || !self.sim.events().remains.is_empty();
        self.emissions()
    }
}
