//! Moving: every moving agent takes one step by its intent, among its neighbours and within the level.
//!
//! A step reads the bodies as they were after the last tick and writes only its own row, so rows can be shared out
//! among threads in any way.

mod air;
mod batch;
mod block;
mod climb;
mod crowd;
mod desired;
mod glide;
mod guide;
mod neighbors;
mod outcome;
mod oversized;
mod place;
mod skip_steering;
mod slide;
mod steer;
mod stride;
mod travel;
mod walk;
mod write_back;

use std::time::{Duration, Instant};

use batch::{Batch, ROWS_PER_BATCH, Rows};
use block::Traits;
use crowd::Builds;
use fearless_simd::{Simd, dispatch};
pub(crate) use glide::glide;
pub(crate) use oversized::cell_side;
pub(crate) use place::{Placing, keep_place, nearest_floor, place, place_anywhere, step_aside, way_out};
pub(crate) use skip_steering::Slack;

use crate::agents::{Body, Group, Groups, SteeringState};
use crate::intent::{Aim, SteeringTarget};
use crate::level::Level;
use crate::math::SimdLevel;
use crate::nav::{Goals, Nav, Request};
use crate::spatial::{Grid, Movers, ROWS_PER_PIECE, Resting};
use crate::time::{Tick, ticks};
use crate::workers::{Spares, Workers};

/// Seconds of quiet before an agent rests, of no headway before it is stuck, and of working itself free.
const REST_AFTER: f32 = 0.5;
const STUCK_AFTER: f32 = 1.5;
const ESCAPE_FOR: f32 = 0.75;

/// What moving reads, apart from the moving agents themselves.
pub(crate) struct Surroundings<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub goals: &'a Goals,
    pub steering_targets: &'a [SteeringTarget],
    /// For each slot whose body is marked so, its enemy and its share of its group's speed.
    pub enemies: &'a [Aim<f32>],
    pub paces: &'a [f32],
    pub nav: &'a Nav,
    pub resting: &'a Resting,
    pub resting_enabled: bool,
    pub slack: Slack,
    pub seed: u64,
    pub tick: Tick,
    pub tick_rate: u32,
    pub simd: SimdLevel,
}

/// All that a step reads.
struct Scene<'a> {
    level: &'a Level,
    groups: &'a Groups,
    goals: &'a Goals,
    nav: &'a Nav,
    resting: &'a Resting,
    resting_enabled: bool,
    slack: Slack,
    grid: &'a Grid,
    bodies: &'a [Body],
    /// For each group, and for each slot that has had a move order.
    traits: &'a [Traits<f32>],
    steering_targets: &'a [SteeringTarget],
    enemies: &'a [Aim<f32>],
    paces: &'a [f32],
    builds: Builds<'a>,
    /// The greatest height of any agent.
    tallest: f32,
    /// Whether some agents are further apart in height than that.
    has_storeys: bool,
    seed: u64,
    tick: Tick,
    /// Seconds in a tick, and ticks in a second.
    dt: f32,
    rate: f32,
    timing: Timing,
}

struct Timing {
    rest: u8,
    /// The stall counts at which an agent is stuck, and at which its escape ends.
    stall: [u16; 2],
}

/// What one piece of rows leaves for the world to act on. Agents are named by slot.
#[derive(Default)]
pub(crate) struct Report {
    pub requests: Vec<Request>,
    /// Agents that may rest, and whether a change of goals concerns them.
    pub settled: Vec<(u32, bool)>,
    /// Resting agents that were disturbed.
    pub woken: Vec<u32>,
    pub arrivals: Vec<u32>,
    /// Those with an attack, and pickups, that have the target which they chase in range.
    pub attackers: Vec<u32>,
    /// Agents that have reached a point of their route, that cannot get on along it, and that stand where their field
    /// leads on by a link.
    pub passed: Vec<u32>,
    pub strays: Vec<u32>,
    pub boarding: Vec<u32>,
    /// Agents whom a crowd slows on their way to a corner.
    pub crowded: Vec<u32>,
    /// Agents that are where they cannot get on from.
    pub lost: Vec<u32>,
    pub stuck: u32,
    pub deciding: Duration,
}

/// The move phase's memory between ticks.
#[derive(Default)]
pub(crate) struct Motion {
    pub reports: Vec<Report>,
    pairs: Vec<(u32, u32)>,
    traits: Vec<Traits<f32>>,
    builds: Vec<[f32; 4]>,
    batches: Spares<Batch>,
}

impl Motion {
    /// Steps every row, and fills [`Self::reports`] in row order. The caller empties them. `decide` is run on each
    /// piece of rows just before it moves, which saves bringing the rows into the cache twice.
    pub fn run(
        &mut self,
        around: &Surroundings,
        movers: &mut Movers,
        workers: &Workers,
        decide: &(dyn Fn(&[Body], &mut [SteeringState]) + Sync),
    ) {
        let Some(&filler) = movers.bodies.first() else { return };
        oversized::find_pairs(movers, around.groups, &mut self.pairs);
        let count = movers.bodies.len();
        self.reports.resize_with(self.reports.len().max(count.div_ceil(ROWS_PER_PIECE)), Report::default);
        movers.spare_bodies.resize(count, filler);

        let &Surroundings {
            level,
            groups,
            goals,
            steering_targets,
            enemies,
            paces,
            nav,
            resting,
            resting_enabled,
            slack,
            seed,
            tick,
            tick_rate,
            simd,
        } = around;
        let stall = [STUCK_AFTER, STUCK_AFTER + ESCAPE_FOR].map(|seconds| ticks(seconds, tick_rate) as u16);
        let timing = Timing { rest: ticks(REST_AFTER, tick_rate) as u8, stall };
        let (grid, bodies, rate) = (&movers.grid, &movers.bodies[..], tick_rate as f32);
        let opening = |group: &Group| {
            nav.networks
                .get(group.graph)
                .map_or(Default::default(), |network| (network.graph.class.width, network.graph.class.movement))
        };
        self.traits.clear();
        self.traits.extend(groups.all().iter().map(|group| Traits::new(group, opening(group), 1.0 / rate)));

        let tallest = groups.peopled().fold(0.0, |most, group| group.settings.height.max(most));
        let scene = Scene {
            traits: &self.traits,
            builds: Builds::new(groups.all(), &self.traits, &mut self.builds),
            steering_targets,
            enemies,
            paces,
            tallest,
            has_storeys: movers.rise >= tallest,
            level,
            groups,
            goals,
            nav,
            resting,
            resting_enabled,
            slack,
            grid,
            bodies,
            seed,
            tick,
            dt: 1.0 / rate,
            rate,
            timing,
        };

        let pieces = movers.spare_bodies.chunks_mut(ROWS_PER_PIECE).zip(movers.steerings.chunks_mut(ROWS_PER_PIECE));
        workers.for_each(pieces.zip(&mut self.reports).enumerate(), |(piece, ((next, steerings), report))| {
            let first = piece * ROWS_PER_PIECE;
            let pairs = &self.pairs[self.pairs.partition_point(|pair| (pair.0 as usize) < first)..];
            let start = Instant::now();
            decide(&bodies[first..first + steerings.len()], steerings);
            report.deciding = start.elapsed();
            let rows = Rows { first, next, steerings, pairs };
            self.batches.with(|batch| dispatch!(simd.level, simd => step_piece(simd, &scene, batch, rows, report)));
        });
        std::mem::swap(&mut movers.bodies, &mut movers.spare_bodies);
    }
}

#[inline(always)]
fn step_piece<S: Simd>(simd: S, scene: &Scene, batch: &mut Batch, rows: Rows, report: &mut Report) {
    let Rows { mut first, next, steerings, mut pairs } = rows;
    batch.forget();
    for (next, steerings) in next.chunks_mut(ROWS_PER_BATCH).zip(steerings.chunks_mut(ROWS_PER_BATCH)) {
        batch.step(simd, scene, Rows { first, next, steerings, pairs }, report);
        first += ROWS_PER_BATCH;
        pairs = &pairs[pairs.iter().take_while(|pair| (pair.0 as usize) < first).count()..];
    }
}
