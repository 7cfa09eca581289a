//! Moving: every moving agent takes one step by its intent, among its neighbours and within the level.
//!
//! A step reads the bodies as they were after the last tick and writes only its own row, so rows can be shared out
//! among threads in any way.

mod air;
mod at_rest;
mod batch;
mod bearing;
mod block;
mod blockade;
mod cadence;
mod climb;
mod coarsen;
mod coast;
mod crowd;
mod desired;
mod detour;
mod exits;
mod foresight;
mod glide;
mod guide;
mod headings;
mod liquid;
mod look;
mod neighbors;
mod outcome;
mod oversized;
mod place;
mod slack;
mod slide;
mod steer;
mod stragglers;
mod stride;
mod surfaces;
mod traffic;
mod travel;
mod walk;
mod write_back;

use std::time::{Duration, Instant};

pub(crate) use air::has_fallen_out;
use batch::{Batches, Rows};
use block::Traits;
use cadence::Cadence;
pub(crate) use cadence::FIELD_READ_EVERY;
pub(crate) use coarsen::coarsen;
use crowd::Builds;
pub(crate) use exits::Exits;
use fearless_simd::dispatch;
pub(crate) use glide::glide;
use liquid::Liquid;
pub(crate) use oversized::cell_side;
pub(crate) use place::{Placing, keep_place, nearest_floor, place, place_anywhere, place_each, stay, way_out};
pub(crate) use slack::Slack;
pub(crate) use traffic::Traffic;

use crate::agents::{Body, Group, Groups, SteeringState};
use crate::intent::SteeringTarget;
use crate::level::Level;
use crate::math::SimdLevel;
use crate::nav::{Goals, Nav, Request, Straggler};
use crate::spatial::{Grid, Movers, ROWS_PER_PIECE, Resting};
use crate::time::Tick;
use crate::workers::{Spares, Workers};

/// What moving reads, apart from the moving agents themselves.
pub(crate) struct Surroundings<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub goals: &'a Goals,
    pub steering_targets: &'a [SteeringTarget],
    /// For each slot whose body is marked so, its enemy and its share of its group's speed.
    pub enemies: &'a [SteeringTarget],
    pub paces: &'a [f32],
    pub nav: &'a Nav,
    pub traffic: &'a Traffic,
    pub has_facings: bool,
    pub resting: &'a Resting,
    pub resting_enabled: bool,
    /// Whether congestion is to be surveyed after this step.
    pub lists_stragglers: bool,
    pub slack: Slack,
    pub gravity: f32,
    pub seed: u64,
    pub tick: Tick,
    pub tick_rate: u32,
    pub steering_interval: u32,
    pub simd: SimdLevel,
}

/// All that a step reads.
struct Scene<'a> {
    level: &'a Level,
    groups: &'a Groups,
    goals: &'a Goals,
    nav: &'a Nav,
    traffic: &'a Traffic,
    /// Whether any walker may have others in its way that are not of its own stream.
    has_traffic: bool,
    /// Whether any steering target may say which way to face.
    has_facings: bool,
    /// Whether any group keeps a time gap.
    has_time_gaps: bool,
    resting: &'a Resting,
    resting_enabled: bool,
    slack: Slack,
    gravity: f32,
    grid: &'a Grid,
    bodies: &'a [Body],
    /// The key by which each row was sorted.
    keys: &'a [u32],
    /// For each group, and for each slot that has had a move order.
    traits: &'a [Traits<f32>],
    steering_targets: &'a [SteeringTarget],
    enemies: &'a [SteeringTarget],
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
    cadence: Cadence,
    liquid: Liquid,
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
    /// Agents that were shoved or thrown off their post, and have come to a stop.
    pub displaced: Vec<u32>,
    /// Agents that were told to stand, and that others move.
    pub jostled: Vec<u32>,
    pub stragglers: Vec<Straggler>,
    /// Agents that are up against one who holds its ground, and that one.
    pub blockaded: Vec<(u32, u32)>,
    pub stuck: u32,
    /// The most that any of them moved along x or z.
    farthest: f32,
    pub deciding: Duration,
}

/// The move phase's memory between ticks.
#[derive(Default)]
pub(crate) struct Motion {
    pub reports: Vec<Report>,
    pairs: Vec<(u32, u32)>,
    traits: Vec<Traits<f32>>,
    builds: Vec<[f32; 4]>,
    batches: Spares<Batches>,
}

impl Motion {
    /// Steps every row, and fills [`Self::reports`] in row order. The caller empties them. `decide` is run on
    /// rows just before they steer, which saves bringing the rows into the cache twice.
    pub fn run(
        &mut self,
        around: &Surroundings,
        movers: &mut Movers,
        workers: &Workers,
        decide: &(dyn Fn(&[Body], &mut [SteeringState]) + Sync),
    ) {
        let Some(&filler) = movers.bodies.first() else { return };
        movers.recall_keys();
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
            traffic,
            has_facings,
            resting,
            resting_enabled,
            lists_stragglers,
            slack,
            gravity,
            seed,
            tick,
            tick_rate,
            steering_interval,
            simd,
        } = around;
        let cadence = Cadence::new(tick, tick_rate, steering_interval, movers.grid.sorted());
        let steering_rows = cadence.steering_rows();
        let (grid, bodies, rate) = (&movers.grid, &movers.bodies[..], tick_rate as f32);
        let opening = |group: &Group| {
            nav.networks
                .get(group.graph)
                .map_or(Default::default(), |network| (network.graph.class.width, network.graph.class.movement))
        };
        self.traits.clear();
        self.traits.extend(groups.all().iter().map(|group| Traits::new(group, opening(group), &cadence)));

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
            traffic,
            has_traffic: !traffic.is_uniform() || resting_enabled && resting.awake() > 0,
            has_facings,
            has_time_gaps: groups.peopled().any(|group| group.settings.time_gap > 0.0),
            resting,
            resting_enabled,
            slack,
            gravity,
            grid,
            bodies,
            keys: &movers.keys,
            seed,
            tick,
            dt: 1.0 / rate,
            rate,
            liquid: Liquid::new(cadence.seconds),
            cadence,
        };

        let pieces = movers.spare_bodies.chunks_mut(ROWS_PER_PIECE).zip(movers.steerings.chunks_mut(ROWS_PER_PIECE));
        workers.for_each_from_both_ends(
            pieces.zip(&mut self.reports).enumerate(),
            |(piece, ((next, steerings), report))| {
                let first = piece * ROWS_PER_PIECE;
                let pairs = &self.pairs[self.pairs.partition_point(|pair| (pair.0 as usize) < first)..];
                let own = |row: usize| row.clamp(first, first + steerings.len()) - first;
                let steering = own(steering_rows.start)..own(steering_rows.end);
                let start = Instant::now();
                decide(&bodies[first..][steering.clone()], &mut steerings[steering]);
                report.deciding = start.elapsed();
                let rows = Rows { first, next, steerings, pairs };
                self.batches.with(|batches| dispatch!(simd.level, simd => batches.step(simd, &scene, rows, report)));
                if lists_stragglers {
                    stragglers::list(&scene, next, steerings, report);
                }
            },
        );
        std::mem::swap(&mut movers.bodies, &mut movers.spare_bodies);
        movers.grid.slack +=
            self.reports.iter_mut().map(|report| std::mem::take(&mut report.farthest)).fold(0.0, f32::max);
    }
}
