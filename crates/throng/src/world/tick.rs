//! The tick.

use std::time::{Duration, Instant};

use super::World;

use crate::behavior::{self, Situation};
use crate::event::Events;

use crate::motion::{self, Surroundings};
use crate::spatial::ROWS_PER_PIECE;
use crate::workers::Workers;

/// The most agents in a tick that look for a wider way round a crowded corner.
const MOST_WIDENED: usize = 96;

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

impl World {
    /// Runs one tick and returns what happened in it and since the one before.
    pub fn step(&mut self) -> &Events {
        let workers = std::mem::replace(&mut self.workers, Workers::INLINE);
        // A few agents are done sooner than a pool is woken.
        let many = self.store.movers.bodies.len() > ROWS_PER_PIECE
            || self.planner.queue.len() > 1
            || self.projectile_count() > ROWS_PER_PIECE;
        if many {
            workers.enter(|| self.run_phases(&workers))
        } else {
            self.run_phases(&workers)
        }
        self.workers = workers;
        self.report()
    }

    fn run_phases(&mut self, workers: &Workers) {
        let mut clock = Instant::now();
        let mut lap = || -> Duration { std::mem::replace(&mut clock, Instant::now()).elapsed() };
        let (tick, tick_rate) = (self.tick, self.settings.tick_rate);
        self.timings = Timings::default();
        if tick == 0 {
            self.nav.prepare(&self.level, false, workers);
        }
        self.think();
        self.timings.think = lap();
        self.plan(workers);
        self.timings.routes = lap();
        let (level, groups, goals, bearings) = (&self.level, &self.groups, &self.goals, &self.errands.bearings[..]);

        self.store.activate();
        self.timings.wake = lap();

        self.nav.advance(level, goals, (tick, tick_rate), (self.settings.field_memory_mb as usize) << 20, workers);
        self.timings.navigate = lap();

        let (nav, resting, simd) = (&self.nav, &self.store.resting, self.simd);
        let (seed, resting_enabled) = (self.settings.seed, self.settings.resting);
        let slack = motion::Slack { range: self.settings.slow_range, crowds: self.settings.slow_crowds };
        let around = Surroundings {
            level,
            groups,
            goals,
            steering_targets: bearings,
            enemies: &self.combat.aims,
            paces: &self.combat.paces,
            nav,
            resting,
            resting_enabled,
            slack,
            seed,
            tick,
            tick_rate,
            simd,
        };
        let situation = Situation { level, groups, goals, nav, tick };
        self.motion.run(&around, &mut self.store.movers, workers, |bodies, steerings| {
            behavior::decide(&situation, bodies, steerings)
        });
        let deciding: Duration =
            self.motion.reports.iter_mut().map(|report| std::mem::take(&mut report.deciding)).sum();
        self.timings.decide = deciding / workers.count() as u32;
        self.timings.movement = lap().saturating_sub(self.timings.decide);

        self.act_on_reports();
        self.store.activate();
        self.ride();
        self.store.movers.sort(motion::cell_side(&self.groups), &self.store.slots, self.simd, workers);
        self.timings.index = lap();

        self.fight(workers);
        self.timings.fight = lap();
    }

    /// Does, in row order, what the move phase could not do from many threads.
    fn act_on_reports(&mut self) {
        let mut reports = std::mem::take(&mut self.motion.reports);
        self.stuck = 0;
        for report in &mut reports {
            self.stuck += std::mem::take(&mut report.stuck) as usize;
            self.nav.requests.append(&mut report.requests);
            report.settled.drain(..).for_each(|(slot, watches)| self.settle(slot, watches));
            report.woken.drain(..).for_each(|slot| _ = self.store.wake_quietly(slot));
        }
        let crowded = reports.iter().map(|report| report.crowded.len()).sum::<usize>();
        let stride = crowded.div_ceil(MOST_WIDENED).max(1);
        let chosen = reports.iter_mut().flat_map(|report| report.crowded.drain(..)).zip(self.tick as usize..);
        chosen.filter(|(_, turn)| turn % stride == 0).for_each(|(slot, _)| self.widen(slot));
        // These may end orders, whose requests must be in by then.
        for report in &mut reports {
            report.strays.drain(..).for_each(|slot| self.reroute(slot));
            report.arrivals.drain(..).for_each(|slot| self.arrive(slot));
            self.errands.touch(&report.passed);
            report.passed.drain(..).for_each(|slot| self.pass(slot));
            report.boarding.drain(..).for_each(|slot| self.board_by_field(slot));
            report.lost.drain(..).for_each(|slot| self.rescue(slot));
        }
        reports.iter_mut().flat_map(|report| report.attackers.drain(..)).for_each(|slot| self.reach_target(slot));
        self.motion.reports = reports;
    }

    fn settle(&mut self, slot: u32, watches: bool) {
        let (level, (body, steering)) = (&self.level, self.store.get(slot));
        let situation = Situation { level, groups: &self.groups, goals: &self.goals, nav: &self.nav, tick: self.tick };
        if behavior::is_decided(&situation, body, steering) {
            self.store.deactivate(slot, watches, &self.groups);
        } else {
            self.store.wake_quietly(slot).1.think = 0;
        }
    }

    pub(super) fn report(&mut self) -> &Events {
        self.tick += 1;
        std::mem::swap(&mut self.events, &mut self.pending);
        self.pending.clear();
        self.events.remains.sort_unstable_by_key(|remains| remains.id);
        self.events.attacks.sort_by_key(|attack| attack.victim);
        self.events.collected.sort_by_key(|collected| collected.target);
        if self.tick.is_multiple_of(64) {
            self.combat.rehits.retain(|_, until| *until > self.tick);
        }
        self.events.arrivals.sort_unstable();
        self.events.waypoints.sort_unstable();
        self.events.failures.sort_by_key(|failed| failed.id);
        &self.events
    }
}
