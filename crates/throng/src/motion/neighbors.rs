//! Finding a block's neighbours: moving, oversized and resting.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x8};
use glam::{Vec2, Vec3Swizzles};

use super::batch::BLOCKS;
use super::block::{Block, Lanes};
use super::crowd::{Crowd, HEAVY, Subjects};
use super::{Report, Scene};
use crate::agents::{Body, Flags};
use crate::math::lanes::{LANES, each, load};
use crate::math::width::{Double, is_double};
use crate::math::{max, prefetch, prefetch_whole, vectorized};

/// A resting agent that is content wakes if another comes within this share of the distance at which they touch.
const NUDGED: f32 = 0.95;

/// It looks for them this many times as far as it goes before its next look.
const MARGIN: f32 = 1.2;
/// The most metres ahead that an agent looks for resting ones.
const LONGEST_LOOK: f32 = 4.0;

/// The rows this far after each run are fetched from memory, for a later block.
const ROWS_AHEAD: usize = 16;

/// Candidates that one [`Shortlist`] holds: a bit for each in a `u64`.
const CANDIDATES: usize = 64;

/// Up to 64 agents, and which of them each lane has yet to meet. Most of the agents in the cells round a block are near
/// only one or two of its lanes, so sifting them first saves most of the kernel's work.
pub(super) struct Shortlist<'a> {
    /// One more than the candidates: the last is nobody.
    bodies: [&'a Body; CANDIDATES + 1],
    count: usize,
    near: [u64; LANES],
}

impl<'a> Shortlist<'a> {
    pub fn new() -> Self {
        Self { bodies: [&Body::NOBODY; CANDIDATES + 1], count: 0, near: [0; LANES] }
    }

    /// Shows the block of `rows` each moving agent in the cells round it, and then each of `extras`, which are (lane,
    /// neighbour) pairs at any distance.
    #[inline(always)]
    pub fn meet<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene<'a>,
        block: &Block,
        rows: Range<usize>,
        runs: &mut Vec<Range<usize>>,
        mut extras: impl Iterator<Item = (usize, &'a Body)>,
    ) -> Crowd<S> {
        let us = Subjects::new(simd, scene, block, &scene.bodies[rows.clone()]);
        // Each lane's neighbours are summed in two halves, the even and the odd, so that any width gives the same bits.
        let mut halves = [Crowd::<S>::new(simd); 2];
        let mut both = Crowd::<S, Double>::new(simd);
        // Rows that woke since the last sort are in no cell yet, and meet their neighbours from the next tick on.
        let sorted = rows.start..rows.end.min(scene.grid.sorted());
        runs.clear();
        if !sorted.is_empty() {
            let [low, high] = [sorted.start, sorted.end - 1].map(|row| scene.keys[row]);
            scene.grid.neighbors(low, high, rows.start / LANES + scene.cadence.round as usize, runs);
            prefetch(scene.keys, rows.end + 4 * LANES);
            for run in &*runs {
                prefetch_whole(scene.bodies, run.end + ROWS_AHEAD..run.end + ROWS_AHEAD + LANES + 1);
            }
        }
        let (mut runs, mut run) = (runs.iter(), 0..0);
        loop {
            while self.count < CANDIDATES {
                if run.start >= run.end {
                    let Some(next) = runs.next() else { break };
                    run = next.clone();
                }
                let part = run.start..run.end.min(run.start + (CANDIDATES - self.count).min(32));
                run.start = part.end;
                match scene.has_storeys {
                    true => self.sift::<true, S>(simd, scene, block, &sorted, part),
                    false => self.sift::<false, S>(simd, scene, block, &sorted, part),
                }
            }
            for (lane, other) in extras.by_ref().take(CANDIDATES - self.count) {
                self.bodies[self.count] = other;
                self.near[lane] |= 1 << self.count;
                self.count += 1;
            }
            let most = self.near.iter().fold(0, |most, near| near.count_ones().max(most)) as usize;
            if is_double::<S>() {
                for _ in 0..most.div_ceil(2) {
                    both.add(simd, &us, [self.next_of_each(), self.next_of_each()], &scene.builds);
                }
            } else {
                for pass in 0..most {
                    halves[pass % 2].add(simd, &us, self.next_of_each(), &scene.builds);
                }
            }
            if std::mem::take(&mut self.count) < CANDIDATES {
                break;
            }
        }
        if is_double::<S>() {
            halves = [both.half::<false>(simd), both.half::<true>(simd)];
        }
        halves[0].merge(&halves[1])
    }

    /// Takes each lane's next neighbour off the list.
    #[inline(always)]
    fn next_of_each(&mut self) -> [&'a Body; LANES] {
        let mut others = [&Body::NOBODY; LANES];
        for (other, near) in others.iter_mut().zip(&mut self.near) {
            *other = self.bodies[near.trailing_zeros() as usize];
            *near &= near.wrapping_sub(1);
        }
        others
    }

    /// Adds up to 32 rows, each for the lanes that it is within reach of. Without `STOREYS` it passes on those far above and
    /// below too, whom the kernel ignores.
    #[inline(always)]
    fn sift<const STOREYS: bool, S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene<'a>,
        block: &Block,
        own: &Range<usize>,
        run: Range<usize>,
    ) {
        let (position, lanes) = (block.position.load(simd), u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        let (others, reach) = (&scene.bodies[run.clone()], scene.grid.reach * scene.grid.reach);
        let mut near = u32x8::splat(simd, 0);

        // From the last, each shifts the bits up and adds its own: a mask is -1.
        for (other, listed) in others.iter().zip(&mut self.bodies[self.count..][..others.len()]).rev() {
            *listed = other;
            let (dx, dz) = (position.x - other.position.x, position.z - other.position.z);
            let mut within = (dx * dx + dz * dz).simd_lt(reach);
            if STOREYS {
                within &= (position.y - other.position.y).abs().simd_lt(scene.tallest);
            }
            near = near + near - within.select(u32x8::splat(simd, u32::MAX), u32x8::splat(simd, 0));
        }
        let place = lanes + own.start.wrapping_sub(run.start) as u32;
        let itself = place.simd_lt(32).select(u32x8::splat(simd, 1) << (place & 31), u32x8::splat(simd, 0));
        let near = lanes.simd_lt(own.len() as u32).select(near & !itself, u32x8::splat(simd, 0));
        for (all, these) in self.near.iter_mut().zip(near.to_array()) {
            *all |= u64::from(these) << self.count;
        }
        self.count += run.len();
    }
}

impl Block {
    /// Lists in `found`, as (lane, neighbour), the resting agents near `bodies`, and wakes those that are disturbed.
    #[inline(always)]
    pub fn find_resting<'a, S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene<'a>,
        bodies: &[Body],
        found: &mut Vec<(usize, &'a Body)>,
        report: &mut Report,
    ) {
        found.clear();
        self.near_resting = 0;
        // With resting off, these are only the newly spawned.
        if scene.resting.awake() == 0 || !scene.resting_enabled {
            return;
        }
        let due = scene.cadence.looks(u32x8::load_array_ref(simd, &self.slot));
        // Beside a slow agent, a neighbour may come to rest at any tick.
        let (velocity, top) = (self.velocity.load(simd), load(simd, self.traits.speed()));
        let slow = velocity.dot(velocity).simd_le(top * top * 0.25);
        let looks =
            (due | slow | self.is(simd, Flags::NEAR_RESTING | Flags::KNOCKED)) & !self.is(simd, Flags::INTANGIBLE);
        if !looks.any_true() {
            return;
        }
        // A little more than `look_round` searches.
        let (position, ahead) = (self.position.load(simd), scene.cadence.look_ahead());
        let (radius, range) = (load(simd, self.traits.radius()), load(simd, self.traits.range()).sqrt());
        let reach = (radius.max(range - radius) + velocity.length() * (MARGIN * ahead)) * 1.01 + 0.2;
        let middle = [position.x + velocity.x * ahead, position.z + velocity.z * ahead];
        let looks = looks & scene.resting.may_be_near(simd, middle, reach);
        for lane in each(looks.to_bitmask() as Lanes).filter(|&lane| lane < bodies.len()) {
            self.near_resting |= u8::from(look_round(scene, lane, &bodies[lane], found, report)) << lane;
        }
    }
}

/// Returns whether `body` may meet a resting agent before its next look.
#[inline(never)]
fn look_round<'a>(
    scene: &Scene<'a>,
    lane: usize,
    body: &Body,
    found: &mut Vec<(usize, &'a Body)>,
    report: &mut Report,
) -> bool {
    let (own, speed) = (&scene.groups[body.group].settings, body.velocity.length());
    let still = *scene.traits[body.group.index()].still_speed();
    // For a body that is flung far, it is cheaper to look on every tick than to search its whole way.
    let is_flung = speed * scene.cadence.look_ahead() > LONGEST_LOOK;
    let ahead = if is_flung { 0.0 } else { scene.cadence.look_ahead() };
    // Round the middle of the stretch that it covers before the next look.
    let (center, mut near) = (body.position.xz(), is_flung);
    let (middle, margin) = (center + body.velocity.xz() * ahead, MARGIN * speed * ahead);
    let reach = max(own.radius, own.neighbor_radius - own.radius);
    scene.resting.near(middle, reach + margin, false, |bucket, largest| {
        let widest = (reach + margin + largest) * (reach + margin + largest);
        for (row, other) in bucket.bodies.iter().enumerate() {
            if other.position.xz().distance_squared(middle) > widest {
                continue;
            }
            let (theirs, rise) = (&scene.groups[other.group].settings, other.position.y - body.position.y);
            let level = rise <= own.height && -rise <= theirs.height && !theirs.pickup && !own.pickup;
            near |= level;
            let distance = other.position.xz().distance(center);
            if level && distance < reach + theirs.radius {
                found.push((lane, other));
                // One that wants to go on wakes when a neighbour leaves or word of a stir reaches it; one that is
                // content, when it is pushed.
                let closeness = distance / (own.radius + theirs.radius);
                let wakes =
                    if other.wish == Vec2::ZERO { closeness < NUDGED } else { closeness < 1.0 || speed > 2.0 * still };
                let is_firm =
                    other.flags.has(Flags::HELD) || other.has_mark(Body::BRACED) && own.mass < HEAVY * theirs.mass;
                if wakes && body.quiet.saturating_add(2) < scene.cadence.rest && !is_firm {
                    report.woken.push(bucket.steerings[row].slot);
                }
            }
        }
    });
    near
}

/// The buffers of one thread's search.
#[derive(Default)]
pub(super) struct NeighborSearch {
    runs: Vec<Range<usize>>,
    resting: Vec<(usize, &'static Body)>,
}

/// Sums up each block's neighbours in its crowd, unless it skips this steering. `pairs` are those with oversized bodies, from the
/// first of `rows` on.
#[inline(never)]
pub(super) fn find_neighbors<S: Simd>(
    simd: S,
    scene: &Scene,
    search: &mut NeighborSearch,
    (blocks, crowds): (&mut [Block], &mut [Crowd<S>; BLOCKS]),
    skips: [bool; BLOCKS],
    (rows, mut pairs): (Range<usize>, &[(u32, u32)]),
    report: &mut Report,
) {
    vectorized!(simd, {
        let mut shortlist = Shortlist::new();
        let mut resting = recycle(std::mem::take(&mut search.resting));
        let first = rows.start;
        for (number, (block, bodies)) in blocks.iter_mut().zip(scene.bodies[rows].chunks(LANES)).enumerate() {
            let rows = first + number * LANES..first + number * LANES + bodies.len();
            let own = pairs.split_off(..pairs.iter().take_while(|pair| (pair.0 as usize) < rows.end).count());
            if skips[number] {
                block.skip(simd, scene, bodies);
                continue;
            }
            block.find_resting(simd, scene, bodies, &mut resting, report);
            let oversized =
                own.into_iter().flatten().map(|pair| (pair.0 as usize % LANES, &scene.bodies[pair.1 as usize]));
            crowds[number] =
                shortlist.meet(simd, scene, block, rows, &mut search.runs, oversized.chain(resting.iter().copied()));
        }
        search.resting = recycle(resting);
    })
}

/// Empties `list` and keeps its memory for borrows of another lifetime.
fn recycle<'b>(mut list: Vec<(usize, &Body)>) -> Vec<(usize, &'b Body)> {
    list.clear();
    list.into_iter().map(|(lane, _)| (lane, &Body::NOBODY)).collect()
}
