//! How many ticks a frame runs, how far between two it is drawn, and how fast the game really goes.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use godot::classes::Engine;
use throng::{Demand, Plan};

use super::{Driver, RunSettings};
use crate::prelude::*;

/// A corrected client's ticks are so short that it may run this many times as many in a frame.
const CORRECTED_FACTOR: u32 = 8;
/// An overload that lasts this long gets the warning.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Pacing {
    /// Whether it is a client whose next tick is late.
    is_starved: bool,
    /// When the last frame was, how far between two ticks, and how many have run since.
    last_frame: Option<(Instant, f32)>,
    ticks: u32,
    overloaded_since: Option<Instant>,
    has_warned: bool,
}

impl Pacing {
    pub fn count_tick(&mut self) {
        self.ticks = self.ticks.wrapping_add(1);
    }
}

/// Whether each frame counts as the same time, however long it takes. The engine tells that only of movies.
fn has_fixed_frames() -> bool {
    static IS_FIXED: LazyLock<bool> = LazyLock::new(|| {
        std::env::args_os().any(|argument| argument == "--fixed-fps")
            || !Engine::singleton().get_write_movie_path().is_empty()
    });
    *IS_FIXED
}

impl Driver {
    /// Lets a frame of `seconds` pass, or with none a frame in which the tree is paused.
    pub(super) fn plan_frame(&mut self, seconds: Option<f64>) -> Plan {
        let Some(seconds) = seconds.filter(|_| self.is_running()) else {
            self.finish_tick();
            return Plan { ticks: 0, waits: true, blocks: true };
        };
        self.follow_host();
        let RunSettings { time_scale, max_ticks_per_frame, .. } = self.run;
        let client = self.authority.client();
        let pace = client.map_or(1.0, |client| client.pace(&self.sim));
        let ready = client.map_or(u64::MAX, |client| client.buffered(&self.sim) + u64::from(self.ahead.is_some()));
        let engine_scale = Engine::singleton().get_time_scale();
        let factor = if self.sharing.is_corrected() { CORRECTED_FACTOR } else { 1 };
        let demand = Demand {
            seconds: if engine_scale > 0.0 { seconds / engine_scale } else { 0.0 },
            scale: engine_scale * time_scale * pace,
            tick_rate: self.sim.settings().tick_rate,
            max_ticks: (max_ticks_per_frame as f64 * time_scale.max(1.0)).ceil() as u32 * factor,
            keeps_ticks: client.is_some() || has_fixed_frames(),
            is_background: self.ticks_in_background(),
        };
        self.has_moved |= demand.seconds * demand.scale > 0.0 && self.is_lively();
        if demand.scale == 0.0 {
            self.finish_tick();
        }
        let plan = self.frames.pacer.plan(demand);
        let is_starved = &mut self.frames.pacing.is_starved;
        *is_starved = u64::from(plan.ticks) > ready || (*is_starved && plan.ticks == 0);
        Plan { ticks: ready.min(plan.ticks.into()) as u32, ..plan }
    }

    /// How far the frame is from the last tick but one to the last, of those whose signals have gone out.
    fn shown_blend(&self) -> f32 {
        if self.run.auto_step && !self.frames.pacing.is_starved { self.frames.pacer.blend() } else { 1.0 }
    }

    /// The same of the simulation's last two ticks, and so below 0 if one has finished early.
    pub fn blend(&self) -> f32 {
        self.shown_blend() - f32::from(self.has_finished_early() && self.run.auto_step)
    }

    /// Measures the game's speed, and warns once if ticks cost too much for it.
    pub(super) fn watch_pace(&mut self) {
        let now = Instant::now();
        let blend = self.shown_blend();
        let period = 1.0 / f64::from(self.sim.settings().tick_rate);
        let is_running = self.is_running();
        let (pacer, pacing) = (&mut self.frames.pacer, &mut self.frames.pacing);
        let ticks = f64::from(std::mem::take(&mut pacing.ticks));
        if let Some((then, last_blend)) = pacing.last_frame.replace((now, blend)) {
            pacer.note_frame((ticks + f64::from(blend - last_blend)) * period, (now - then).as_secs_f64());
        }
        pacing.overloaded_since = pacing.overloaded_since.or(Some(now)).filter(|_| is_running && pacer.is_overloaded());
        if pacing.overloaded_since.is_some_and(|since| now - since > PATIENCE) && !pacing.has_warned {
            pacing.has_warned = true;
            let [cost, period] = [pacer.turnaround(), period].map(|seconds| seconds * 1e3);
            let background = if self.run.background_ticks { "" } else { "turn on background_ticks, " };
            self.warn(&format!(
                "a tick takes {cost:.1} ms and covers {period:.1} ms, so the game runs slowly; lower tick_rate, \
                 {background}or have fewer agents moving. The monitor game_speed shows by how much"
            ));
        }
    }
}
