//! A world's figures, for scripts and for the debugger's Monitors tab, and warnings of slow phases.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use godot::classes::Performance;

use super::Driver;
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Monitors {
    pub draw_time: Duration,
    /// Those that it has added to the debugger.
    names: Vec<StringName>,
    /// When it last warned that each phase was slow.
    warned: HashMap<&'static str, Instant>,
}

impl Driver {
    pub fn get_stats(&self) -> VarDictionary {
        let mut stats = VarDictionary::new();
        for (name, value) in self.figures() {
            stats.set(name, &value);
        }
        stats
    }

    fn figures(&self) -> Vec<(&'static str, Variant)> {
        let stats = self.sim.stats();
        let count = |count: usize| (count as i64).to_variant();
        let ms = |time: Duration| (time.as_secs_f64() * 1e3).to_variant();
        vec![
            ("active", count(stats.active)),
            ("resting", count(stats.resting)),
            ("asleep", count(stats.asleep)),
            ("stuck", count(stats.stuck)),
            ("tick_ms", ms(stats.timings.total())),
            ("think_ms", ms(stats.timings.think)),
            ("thoughts", count(stats.thoughts)),
            ("pipes_flowing", count(stats.pipes_flowing)),
            ("fight_ms", ms(stats.timings.fight)),
            ("fighting", count(stats.fighting)),
            ("projectiles", count(stats.projectiles)),
            ("route_ms", ms(stats.timings.routes)),
            ("wake_ms", ms(stats.timings.wake)),
            ("decide_ms", ms(stats.timings.decide)),
            ("field_build_ms", ms(stats.timings.navigate)),
            ("move_ms", ms(stats.timings.movement)),
            ("index_ms", ms(stats.timings.index)),
            ("draw_ms", ms(self.monitors.draw_time)),
            ("drawn", count(self.render.drawn)),
            ("uploaded_mb", (self.render.uploaded as f64 / 1_048_576.0).to_variant()),
            ("field_mb", (stats.field_bytes as f64 / 1_048_576.0).to_variant()),
            ("routes_waiting", count(stats.routes_waiting)),
            ("routes_searched", count(stats.routes_searched as usize)),
            ("routes_shared", count(stats.routes_shared as usize)),
            ("routes_cached", count(stats.routes_cached)),
            ("route_mb", (stats.route_bytes as f64 / 1_048_576.0).to_variant()),
            ("game_speed", self.frames.pacer.game_speed().to_variant()),
        ]
    }

    /// Warns of the phases that were over the limit: drawing, or else those of the last tick.
    pub(super) fn watch_phases(&mut self, has_drawn: bool) {
        let limit = self.run.phase_time_limit;
        if limit <= 0.0 {
            return;
        }
        let now = Instant::now();
        for (name, value) in self.figures() {
            let Ok(ms) = value.try_to::<f64>() else { continue };
            let is_phase = name.ends_with("_ms") && name != "tick_ms" && (name == "draw_ms") == has_drawn;
            let is_due = self.monitors.warned.get(name).is_none_or(|&last| now - last >= Duration::from_secs(1));
            if is_phase && ms > limit && is_due {
                self.monitors.warned.insert(name, now);
                let tick = self.sim.tick();
                self.warn(&format!("{name} was {ms:.2} at tick {tick}, over the phase_time_limit of {limit} ms"));
            }
        }
    }

    /// The first world's are under "Throng", the next's under "Throng 2", and so on.
    pub(super) fn add_monitors(&mut self) {
        let mut performance = Performance::singleton();
        let id = self.node;
        let classes = self.classes;
        let mut categories =
            (1..).map(|number| if number == 1 { "Throng".to_owned() } else { format!("Throng {number}") });
        let category = categories
            .find(|category| !performance.has_custom_monitor(&format!("{category}/active")))
            .unwrap_or_default();
        for (index, (name, _)) in self.figures().into_iter().enumerate() {
            let read = move |_: &[&Variant]| {
                classes.world(id).map_or(0.to_variant(), |world| world.dyn_bind().figures()[index].1.clone())
            };
            let name = StringName::from(&format!("{category}/{name}"));
            performance.add_custom_monitor(&name, &Callable::from_fn("figure", read));
            self.monitors.names.push(name);
        }
    }

    pub(super) fn remove_monitors(&mut self) {
        for name in self.monitors.names.drain(..) {
            Performance::singleton().remove_custom_monitor(&name);
        }
    }
}
