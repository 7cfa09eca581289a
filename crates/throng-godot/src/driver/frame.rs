//! The frame clock: how many ticks a frame runs, and what one tick does round the simulation's step.

use std::time::Instant;

use godot::classes::{DisplayServer, Os, RenderingServer};
use throng::{Command, Pacer, WorldSettings};

use super::authority::Authority;
use super::background::Ahead;
use super::signals::Emission;
use super::{Driver, WorldHandle, follow_site_parents};
use crate::prelude::*;

/// The most ticks in one call of `step`: over four hours at the default rate.
const MAX_STEPS: i64 = 1_000_000;

/// The properties of a world on which no result depends.
#[derive(Clone, Copy)]
pub struct RunSettings {
    pub auto_step: bool,
    pub paused: bool,
    pub background_ticks: bool,
    pub time_scale: f64,
    pub max_ticks_per_frame: i64,
    pub threads: i64,
    /// In milliseconds.
    pub phase_time_limit: f64,
    pub fog_viewer: i64,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            auto_step: true,
            paused: false,
            background_ticks: false,
            time_scale: 1.0,
            max_ticks_per_frame: 4,
            threads: 0,
            phase_time_limit: 0.0,
            fog_viewer: 0,
        }
    }
}

impl RunSettings {
    pub fn validate(&self) -> Result<(), throng::Error> {
        check_ranges(&[
            ("threads", self.threads as f64, 0.0, 256.0),
            ("time_scale", self.time_scale, 0.0, 100.0),
            ("fog_viewer", self.fog_viewer as f64, -1.0, f64::from(throng::TEAMS - 1)),
            ("phase_time_limit", self.phase_time_limit, 0.0, 1e6),
            ("max_ticks_per_frame", self.max_ticks_per_frame as f64, 1.0, 64.0),
        ])
    }
}

#[derive(Default)]
pub(super) struct Frames {
    pub pacer: Pacer,
    pub pacing: super::pacing::Pacing,
    /// Whether a tick's signals are going out.
    pub is_emitting: bool,
    /// Whether this frame has been drawn once already, before its background tick.
    pub has_drawn_early: bool,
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
        // A tick that has finished early is counted already, and only its signals are left.
        let early = i64::from(ticks > 0 && world.dyn_bind().has_finished_early());
        for _ in 0..early + ticks {
            if !run_tick(&mut world) {
                return;
            }
        }
    }
}

fn run_frame(mut world: WorldHandle) {
    if !world.is_inside_tree() {
        return;
    }
    let seconds = world.can_process().then(|| world.get_process_delta_time());
    let plan = world.dyn_bind_mut().plan_frame(seconds);
    for done in 0..plan.ticks {
        let is_ready = match world.dyn_bind().ahead {
            Some(_) => plan.waits || !world.dyn_bind().sim.is_busy(),
            None => plan.blocks,
        };
        // A handler of the tick before may have paused the game.
        if !is_ready || is_halted(&world) {
            world.dyn_bind_mut().frames.pacer.defer(plan.ticks - done);
            break;
        }
        if !run_tick(&mut world) {
            return;
        }
    }
    if !start_next_tick(&mut world) {
        return;
    }
    world.dyn_bind_mut().watch_pace();
    if world.dyn_bind().frames.on_draw.is_none() {
        world.dyn_bind_mut().draw();
    } else if Os::singleton().is_in_low_processor_usage_mode() {
        world.dyn_bind_mut().draw_if_changed();
    }
}

fn is_halted(world: &WorldHandle) -> bool {
    !world.dyn_bind().is_running() || !world.is_inside_tree() || !world.can_process()
}

/// Starts a background tick, if one is wanted. Returns whether the world is still there.
fn start_next_tick(world: &mut WorldHandle) -> bool {
    let is_wanted = |world: &WorldHandle| {
        let driver = world.dyn_bind();
        driver.ahead.is_none() && driver.ticks_in_background() && !is_halted(world)
    };
    if !is_wanted(world) {
        return true;
    }
    follow_site_parents(world);
    let (classes, replicator) = (world.dyn_bind().classes, world.dyn_bind().hosting_replicator());
    if let Some(replicator) = replicator {
        classes.exchange(replicator);
    }
    if world.is_instance_valid() && is_wanted(world) {
        world.dyn_bind_mut().start_background_tick();
    }
    world.is_instance_valid()
}

/// Runs a tick, or takes the one that has run in the background, and emits its signals. A handler may do anything, so
/// nothing is borrowed across one. Returns whether the world is still there.
fn run_tick(world: &mut WorldHandle) -> bool {
    let start = world.dyn_bind().ahead.is_none().then(Instant::now);
    let signals = world.dyn_bind_mut().tick();
    let handling = Instant::now();
    let loads = world.dyn_bind().loads;
    world.dyn_bind_mut().frames.is_emitting = true;
    for Emission { node, signal, arguments, prelude } in signals {
        if let Some(prelude) = prelude {
            prelude(&mut world.dyn_bind_mut());
        }
        if let Some(mut node) = live::<Node>(Some(node)) {
            node.emit_signal(signal, &arguments);
        }
        if !world.is_instance_valid() {
            return false;
        }
        // The rest are of a world that a handler has just replaced.
        if world.dyn_bind().loads != loads {
            break;
        }
    }
    let frames = &mut world.dyn_bind_mut().frames;
    frames.is_emitting = false;
    frames.pacing.count_tick();
    if let Some(start) = start {
        frames.pacer.note_tick(start.elapsed());
    } else {
        // The next tick cannot start until the handlers are done.
        frames.pacer.extend_tick(handling.elapsed());
    }
    true
}

impl Driver {
    /// Takes the world's properties after a change of `name`, and returns whether they were accepted.
    pub fn configure(&mut self, name: &str, settings: Result<WorldSettings, String>, run: RunSettings) -> bool {
        let settings = run.validate().map_err(|error| error.to_string()).and(settings);
        let Some(settings) = self.report(name, settings) else { return false };
        let is_same = self.sim.is_away() && settings == *self.sim.settings();
        if !is_same && self.send(name, Command::Configure(settings)).is_none() {
            return false;
        }
        self.changed |= run.fog_viewer != self.run.fog_viewer;
        self.run = run;
        if !self.is_running() || !run.background_ticks {
            self.finish_tick();
        }
        if !run.background_ticks {
            self.sim.forget_snapshot();
        }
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

    /// Whether it ticks by itself.
    pub(super) fn is_running(&self) -> bool {
        self.run.auto_step && !self.run.paused
    }

    pub fn start_threads(&mut self) {
        let threads = self.run.threads;
        if self.frames.running_threads.replace(threads) != Some(threads) {
            self.finish_tick();
            let started = self.sim.world().set_threads(threads as u32);
            self.report("threads", started);
        }
    }

    /// Whether anything that is drawn is moving.
    pub(super) fn is_lively(&self) -> bool {
        self.sim.stats().active > 0
            || self.sim.projectile_count() > 0
            || self.sim.has_echoes()
            || self.render.looks.is_lively()
    }

    /// Runs one tick and returns the signals to emit.
    fn tick(&mut self) -> Vec<Emission> {
        self.finish_tick();
        if let Some(Ahead::Finished(signals)) = self.ahead.take() {
            self.has_moved = true;
            return signals;
        }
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
        self.sim.world().step();
        self.share_tick();
        self.end_tick()
    }

    /// Tells the clients and the recording of a tick.
    pub(super) fn share_tick(&mut self) {
        if let Some(host) = self.authority.host_mut() {
            host.tick(&self.sim);
        }
        self.record_tick();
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
