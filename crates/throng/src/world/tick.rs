//! The tick. Each phase has the name of its field in [`Timings`].

use std::time::{Duration, Instant};

use super::{SavedState, World};
use crate::agents::Body;
use crate::event::Events;
use crate::motion::{self, Surroundings};
use crate::orders::{self, Situation};
use crate::spatial::ROWS_PER_PIECE;
use crate::time::Tick;
use crate::workers::Workers;

/// The most seconds from one sort to the next.
const LONGEST_UNSORTED: f32 = 0.15;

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
    /// Choosing enemies, attacks, towers, projectiles and the fog of war.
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
            self.state.nav.prepare(&self.level, false, 0, workers);
        }
        self.state.goals.index_targets();
        self.behavior().think();
        let think = watch.lap();
        self.plan_routes(workers);
        let routes = watch.lap();
        if self.is_sort_due() {
            // Those whom a neighbour has woken wait for the sort, since until then they would meet nobody.
            self.state.store.activate(|body| body.quiet == 0);
        }
        let wake = watch.lap();
        self.navigate(workers);
        let navigate = watch.lap();
        let [decide, search] = self.decide_and_move(workers);
        let (movement, navigate) = (watch.lap().saturating_sub(decide + search), navigate + search);
        self.index(workers);
        let index = watch.lap();
        self.combat().fight(workers);
        self.lift_fog();
        let fight = watch.lap();
        Timings { think, routes, wake, decide, navigate, movement, index, fight }
    }

    fn plan_routes(&mut self, workers: &Workers) {
        self.behavior().work_off_backlog();
        self.behavior().follow_leaders();
        let mut scratch = std::mem::take(&mut self.scratch.orders);
        self.orders().plan_routes(&mut scratch, workers);
        self.scratch.orders = scratch;
        self.orders().advance_marches();
    }

    fn navigate(&mut self, workers: &Workers) {
        let SavedState { settings, tick, goals, nav, .. } = &mut self.state;
        nav.advance(
            &self.level,
            goals,
            (*tick, settings.tick_rate),
            crate::machine::bytes_in(settings.field_memory_mb),
            workers,
        );
    }

    /// Each piece of rows decides just before it moves, so that it comes into the cache once. Fields' searches,
    /// which cannot be shared among threads, go on meanwhile. Returns the time that deciding took, and searching.
    fn decide_and_move(&mut self, workers: &Workers) -> [Duration; 2] {
        self.state.goals.index_targets();
        self.state.store.resting.index_presence();
        // Bodies that have outgrown the grid's cells would each be searched for apart.
        let movers = &self.state.store.movers;
        if movers.grid.sorted() > ROWS_PER_PIECE && movers.grid.reach < motion::cell_side(&self.state.groups) {
            self.sort_movers(workers);
        }
        let lists_stragglers = self.surveys_congestion();
        let level = &self.level;
        let SavedState { settings, tick, groups, store, goals, nav, traffic, orders, combat, .. } = &mut self.state;
        let mut searches = nav.lend_searches(settings.tick_rate, false);
        let around = Surroundings {
            level,
            groups,
            goals,
            steering_targets: &orders.moves.steering_targets,
            enemies: &combat.aims,
            paces: &combat.paces,
            nav,
            traffic,
            has_facings: orders.moves.has_facings,
            resting: &store.resting,
            resting_enabled: settings.resting,
            lists_stragglers,
            slack: motion::Slack { range: settings.slow_range, crowds: settings.slow_crowds },
            gravity: settings.gravity,
            seed: settings.seed,
            tick: *tick,
            tick_rate: settings.tick_rate,
            steering_interval: settings.steering_interval(),
            simd: self.runtime.simd,
        };
        let situation = Situation { level, groups, goals, nav, tick: *tick };
        let interval = around.steering_interval as u16;
        let motion = &mut self.scratch.motion;
        let decide = |bodies: &[Body], steerings: &mut _| orders::decide(&situation, interval, bodies, steerings);
        let (has_searches, is_small) = (!searches.is_empty(), store.movers.bodies.len() <= ROWS_PER_PIECE);
        let mut searching = Duration::ZERO;
        let mut search = || {
            let start = Instant::now();
            searches.advance(level, nav, &Workers::inline());
            searching = start.elapsed();
        };
        let mut step = || motion.run(&around, &mut store.movers, workers, &decide);
        if has_searches && !is_small {
            workers.beside(search, step);
        } else {
            search();
            step();
        }
        nav.take_back(searches);
        let deciding: Duration = motion.reports.iter_mut().map(|report| std::mem::take(&mut report.deciding)).sum();
        [deciding, searching].map(|time| time / workers.count() as u32)
    }

    fn index(&mut self, workers: &Workers) {
        self.act_on_reports();
        let is_sort_due = self.is_sort_due();
        if is_sort_due {
            self.state.store.activate(|_| true);
        }
        self.orders().ride_links();
        self.orders().carry();
        let grid = &self.state.store.movers.grid;
        if is_sort_due || grid.slack > grid.cell {
            self.sort_movers(workers);
        }
        self.survey();
    }

    /// Rows are sorted on the last tick of a round, in which each agent steers once. Many agents that are far apart lie
    /// in cells with room to spare, and go a few rounds without.
    fn is_sort_due(&self) -> bool {
        let SavedState { settings, tick, store, .. } = &self.state;
        let round = Tick::from(settings.steering_interval());
        let longest = round * (settings.ticks(LONGEST_UNSORTED) / round).max(1);
        tick.is_multiple_of(longest) || (tick.is_multiple_of(round) && !store.can_put_off_sort())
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
