//! A world's figures, for scripts and for the debugger's Monitors tab.

use std::time::{Duration, Instant};

use godot::classes::Performance;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Counts of agents that are [code]active[/code], [code]resting[/code], [code]asleep[/code] and [code]stuck[/code];
    /// the last tick's time as [code]tick_ms[/code], and its phases as [code]wake_ms[/code], [code]decide_ms[/code],
    /// [code]field_build_ms[/code], [code]move_ms[/code] and [code]index_ms[/code]; [code]draw_ms[/code] for the
    /// instance buffers, with the agents [code]drawn[/code] and [code]uploaded_mb[/code];
    /// and [code]field_mb[/code]. For routes: [code]route_ms[/code], [code]routes_waiting[/code],
    /// [code]routes_cached[/code], [code]route_mb[/code], and the totals [code]routes_searched[/code] and
    /// [code]routes_shared[/code]. For behaviours: [code]think_ms[/code], [code]thoughts[/code] and
    /// [code]pipes_flowing[/code]. For combat: [code]fight_ms[/code], [code]fighting[/code] and
    /// [code]projectiles[/code]. The debugger's Monitors tab shows the same under "Throng".
    #[func]
    fn get_stats(&self) -> VarDictionary {
        let mut stats = VarDictionary::new();
        for (name, value) in self.figures() {
            stats.set(name, &value);
        }
        stats
    }
}

#[twins]
impl ThrongWorldND {
    fn figures(&self) -> Vec<(&'static str, Variant)> {
        let stats = self.sim.stats();
        let (count, ms) =
            (|count: usize| (count as i64).to_variant(), |time: Duration| (time.as_secs_f64() * 1e3).to_variant());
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
            ("draw_ms", ms(self.draw_time)),
            ("drawn", count(self.render.drawn)),
            ("uploaded_mb", (self.render.uploaded as f64 / 1_048_576.0).to_variant()),
            ("field_mb", (stats.field_bytes as f64 / 1_048_576.0).to_variant()),
            ("routes_waiting", count(stats.routes_waiting)),
            ("routes_searched", count(stats.routes_searched as usize)),
            ("routes_shared", count(stats.routes_shared as usize)),
            ("routes_cached", count(stats.routes_cached)),
            ("route_mb", (stats.route_bytes as f64 / 1_048_576.0).to_variant()),
        ]
    }

    /// Warns of the phases that were over the limit: drawing, or else those of the last tick.
    pub(super) fn watch_phases(&mut self, has_drawn: bool) {
        let (limit, now) = (self.phase_time_limit, Instant::now());
        let figures = if limit > 0.0 { self.figures() } else { Vec::new() };
        for (name, ms) in figures.into_iter().filter_map(|(name, value)| Some((name, value.try_to::<f64>().ok()?))) {
            let is_phase = name.ends_with("_ms") && name != "tick_ms" && (name == "draw_ms") == has_drawn;
            if is_phase && ms > limit && self.warned.get(name).is_none_or(|&last| now - last >= Duration::from_secs(1))
            {
                self.warned.insert(name, now);
                let (node, tick) = (describe(&self.base()), self.sim.tick());
                godot_warn!("{node}: {name} was {ms:.2} at tick {tick}, over the phase_time_limit of {limit} ms.");
            }
        }
    }

    /// The first world's are under "Throng", the next's under "Throng 2", and so on.
    pub(super) fn add_monitors(&mut self) {
        let (mut performance, id) = (Performance::singleton(), self.base().instance_id());
        let mut categories =
            (1..).map(|number| if number == 1 { "Throng".to_owned() } else { format!("Throng {number}") });
        let category = categories
            .find(|category| !performance.has_custom_monitor(&format!("{category}/active")))
            .unwrap_or_default();
        for (index, (name, _)) in self.figures().into_iter().enumerate() {
            let read = move |_: &[&Variant]| {
                live::<Self>(Some(id)).map_or(0.to_variant(), |world| world.bind().figures()[index].1.clone())
            };
            let name = StringName::from(&format!("{category}/{name}"));
            performance.add_custom_monitor(&name, &Callable::from_fn("figure", read));
            self.monitors.push(name);
        }
    }

    pub(super) fn remove_monitors(&mut self) {
        self.monitors.drain(..).for_each(|name| Performance::singleton().remove_custom_monitor(&name));
    }
}
