//! The tick. Each phase has the name of its field in [`Timings`].

use std::time::{Duration, Instant};

use super::{SavedState, World};
use crate::event::Events;
use crate::motion::{self, Surroundings};
use crate::orders::{self, Situation};
use crate::spatial::ROWS_PER_PIECE;
use crate::workers::Workers;

/// How long each phase of the last tick took. Nothing in the simulation reads these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// The clock, sites and changes of state.
    pub think: Duration,
    /// Finding routes, and checking them after edits.
    pub routes: Duration,
    /// Bringing woken agents back among the moving.
    pub wake: Duration,
    /// Choosing goals.
    pub decide: Duration,
    /// Building graphs and fields.
    pub navigate: Duration,
    /// Steering and moving.
    pub movement: Duration,
    /// Sorting the moving agents, and putting others to rest.
    pub index: Duration,
    /// Choosing enemies, attacks, towers and projectiles.
    pub fight: Duration,
}

impl Timings {
    /// The whole tick.
    pub fn total(&self) -> Duration {
        self.think + self.routes + self.wake + self.decide + self.navigate + self.movement + self.index + self.fight
    }
}

/// The time since it was last read.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self) -> Duration {
        let last = std::mem::replace(&mut self.0, Instant::now());
        self.0 - last
    }
}

impl World {
    /// Runs one tick and returns what happened in it and since the one before.
    pub fn step(&mut self) -> &Events {
        let workers = self.runtime.workers.clone();
        // A few agents are done sooner than a pool is woken.
        let is_busy = self.state.store.movers.bodies.len() > ROWS_PER_PIECE
            || self.state.orders.planner.queue.len() > 1
            || self.projectile_count() > ROWS_PER_PIECE;
        self.runtime.timings =
            if is_busy { workers.enter(|| self.run_phases(&workers)) } else { self.run_phases(&workers) };
        self.end_tick();
        &self.events
    }

    fn run_phases(&mut self, workers: &Workers) -> Timings {
        let mut watch = Stopwatch(Instant::now());
        if self.state.tick == 0 {
            self.state.nav.prepare(&self.level, false, workers);
        }
        self.behavior().think();
        let think = watch.lap();
        self.plan_routes(workers);
        let routes = watch.lap();
        self.state.store.activate();
        let wake = watch.lap();
        self.navigate(workers);
        let navigate = watch.lap();
        let decide = self.decide_and_move(workers);
        let movement = watch.lap().saturating_sub(decide);
        self.index(workers);
        let index = watch.lap();
        self.combat().fight(workers);
        let fight = watch.lap();
        Timings { think, routes, wake, decide, navigate, movement, index, fight }
    }

    fn plan_routes(&mut self, workers: &Workers) {
        let mut scratch = std::mem::take(&mut self.scratch.orders);
        self.orders().plan_routes(&mut scratch, workers);
        self.scratch.orders = scratch;
    }

    fn navigate(&mut self, workers: &Workers) {
        let SavedState { settings, tick, goals, nav, .. } = &mut self.state;
        nav.advance(
            &self.level,
            goals,
            (*tick, settings.tick_rate),
            (settings.field_memory_mb as usize) << 20,
            workers,
        );
    }

    /// Each piece of rows decides just before it moves, so that it comes into the cache once. Returns the time that
    /// deciding took.
    fn decide_and_move(&mut self, workers: &Workers) -> Duration {
        let level = &self.level;
        let SavedState { settings, tick, groups, store, goals, nav, orders, combat, .. } = &mut self.state;
        let around = Surroundings {
            level,
            groups,
            goals,
            steering_targets: &orders.moves.steering_targets,
            enemies: &combat.aims,
            paces: &combat.paces,
            nav,
            resting: &store.resting,
            resting_enabled: settings.resting,
            slack: motion::Slack { range: settings.slow_range, crowds: settings.slow_crowds },
            seed: settings.seed,
            tick: *tick,
            tick_rate: settings.tick_rate,
            simd: self.runtime.simd,
        };
        let situation = Situation { level, groups, goals, nav, tick: *tick };
        let motion = &mut self.scratch.motion;
        motion.run(&around, &mut store.movers, workers, &|bodies, steerings| {
            orders::decide(&situation, bodies, steerings)
        });
        let deciding: Duration = motion.reports.iter_mut().map(|report| std::mem::take(&mut report.deciding)).sum();
        deciding / workers.count() as u32
    }

    fn index(&mut self, workers: &Workers) {
        self.act_on_reports();
        self.state.store.activate();
        self.orders().ride_links();
        self.sort_movers(workers);
    }

    pub(crate) fn sort_movers(&mut self, workers: &Workers) {
        let SavedState { store, groups, .. } = &mut self.state;
        store.movers.sort(motion::cell_side(groups), &store.slots, self.runtime.simd, workers);
    }

    /// Counts the tick, and makes what has happened since the last one its events.
    pub(crate) fn end_tick(&mut self) {
        self.state.tick += 1;
        std::mem::swap(&mut self.events, &mut self.state.pending);
        self.state.pending.clear();
        self.events.sort();
        self.state.combat.expire_rehits(self.state.tick);
        if self.runtime.validates_ticks {
            self.validate_tick();
        }
    }
}
