//! One step for a batch of rows, stage by stage. Stages that work on eight lanes at once alternate with stages that
//! work on one agent, and each runs over the whole batch before the next, so that neither waits on the other's stores.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::Simd;
use smallvec::SmallVec;

use super::block::{Block, each};
use super::crowd::Crowd;
use super::guide::Reading;
use super::neighbors::Shortlist;
use super::{Report, Scene};
use crate::agents::{Body, NavCache, SteeringState};
use crate::id::GoalId;
use crate::math::lanes::LANES;

const BLOCKS: usize = 8;
/// Few enough rows that a batch stays in the first-level cache.
pub(super) const ROWS_PER_BATCH: usize = BLOCKS * LANES;

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Batch {
    blocks: Box<[Block; BLOCKS]>,
    runs: Vec<Range<usize>>,
    resting: Vec<(usize, &'static Body)>,
}

/// Rows from `first` on: their bodies for the next tick, their steering states, and the outsized pairs from theirs on.
pub(super) struct Rows<'a> {
    pub first: usize,
    pub next: &'a mut [Body],
    pub steerings: &'a mut [SteeringState],
    pub pairs: &'a [(u32, u32)],
}

impl Batch {
    /// Drops the groups' and goals' numbers, which may have changed since it last ran.
    pub fn forget(&mut self) {
        self.blocks.iter_mut().for_each(|block| (block.groups, block.goals) = (Block::NONE, Block::NONE));
    }

    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, scene: &Scene, rows: Rows, report: &mut Report) {
        let Rows { first, next, steerings, mut pairs } = rows;
        let bodies = &scene.bodies[first..first + next.len()];
        if !scene.steering_targets.is_empty() {
            // Loaded in a loop with nothing else in it, their cache misses overlap.
            let drops = |steering: &SteeringState| {
                scene
                    .steering_targets
                    .get(steering.slot as usize * usize::from(steering.goal == GoalId::OWN))
                    .is_some_and(|own| own.drops)
            };
            black_box(steerings.iter().fold(false, |any, steering| any ^ drops(steering)));
        }

        let (mut due, present) = (0, u64::MAX >> (ROWS_PER_BATCH - bodies.len()));
        let rows = bodies.chunks(LANES).zip(steerings.chunks_mut(LANES));
        for (number, (block, (bodies, steerings))) in self.blocks.iter_mut().zip(rows).enumerate() {
            let (mut spare_bodies, mut spare_steerings) = (None, None);
            let stale =
                block.load(simd, scene, filled(bodies, &mut spare_bodies), filled(steerings, &mut spare_steerings));
            due |= u64::from(stale) << (number * LANES) & present;
            steerings.iter_mut().for_each(|steering| {
                steering.nav_cache.bits = steering.nav_cache.bits.saturating_sub(NavCache::ONE_TICK)
            });
        }
        let mut readings = SmallVec::<[Reading; ROWS_PER_BATCH]>::new();
        for row in each(due) {
            readings.push(self.blocks[row / LANES].locate(scene, row % LANES, &bodies[row], &steerings[row]));
        }
        black_box(readings.iter().fold(0, |bytes, reading| bytes ^ reading.touch()));
        for (reading, row) in readings.iter().zip(each(due)) {
            self.blocks[row / LANES].read_again(
                scene,
                row % LANES,
                reading,
                (&bodies[row], &mut steerings[row]),
                report,
            );
        }
        let blocks = &mut self.blocks[..bodies.len().div_ceil(LANES)];
        let mut coasts = [false; BLOCKS];
        for ((block, bodies), coasts) in blocks.iter_mut().zip(bodies.chunks(LANES)).zip(&mut coasts) {
            block.read_nav_cache(simd, scene);
            block.wish(simd, scene);
            *coasts = block.may_coast(scene, bodies, first / ROWS_PER_BATCH);
        }

        let mut crowds = [Crowd::new(simd); BLOCKS];
        let (mut shortlist, mut resting) = (Shortlist::new(), recycle(std::mem::take(&mut self.resting)));
        for (number, (block, bodies)) in blocks.iter_mut().zip(bodies.chunks(LANES)).enumerate() {
            let rows = first + number * LANES..first + number * LANES + bodies.len();

            let own = pairs.split_off(..pairs.iter().take_while(|pair| (pair.0 as usize) < rows.end).count());
            if coasts[number] {
                block.coast(simd, scene, bodies);
                continue;
            }
            block.find_resting(simd, scene, bodies, &mut resting, report);
            let outsized =
                own.into_iter().flatten().map(|pair| (pair.0 as usize % LANES, &scene.bodies[pair.1 as usize]));
            crowds[number] =
                shortlist.meet(simd, scene, block, rows, &mut self.runs, outsized.chain(resting.iter().copied()));
        }
        self.resting = recycle(resting);

        // Each of these is a long chain of roots and divisions. In a short loop, the chains of several blocks overlap.
        for ((block, crowd), _) in blocks.iter_mut().zip(&crowds).zip(coasts).filter(|block| !block.1) {
            block.accelerate(simd, scene, crowd);
        }
        for (block, _) in blocks.iter_mut().zip(coasts).filter(|block| !block.1) {
            block.turn(simd);
        }
        for ((block, crowd), _) in blocks.iter_mut().zip(&crowds).zip(coasts).filter(|block| !block.1) {
            block.give_way(simd, scene, crowd);
        }
        let mut travels = 0;
        for (number, block) in blocks.iter_mut().enumerate() {
            block.stride(simd, scene);
            travels |= u64::from(block.travels) << (number * LANES);
        }

        travels &= present;
        black_box(
            each(travels)
                .fold(0, |bytes, row| bytes ^ blocks[row / LANES].touch_floors(scene, row % LANES, &steerings[row])),
        );
        for row in each(travels) {
            let (block, body, steering) = (&mut blocks[row / LANES], &bodies[row], &mut steerings[row]);
            if block.hop(scene, row % LANES, body, steering).is_none() {
                block.travel(scene, row % LANES, &scene.groups[body.group], steering, report);
            }
        }
        let rows = bodies.chunks(LANES).zip(next.chunks_mut(LANES)).zip(steerings.chunks_mut(LANES));
        for (block, ((bodies, next), steerings)) in blocks.iter().zip(rows) {
            block.conclude(simd, scene, bodies, next, steerings, report);
        }
    }
}

/// Up to eight `rows` as eight. Spare lanes repeat the last row.
#[inline(always)]
fn filled<'a, T: Copy>(rows: &'a [T], spare: &'a mut Option<[T; LANES]>) -> [&'a T; LANES] {
    let whole =
        rows.first_chunk().unwrap_or_else(|| spare.insert(std::array::from_fn(|lane| rows[lane.min(rows.len() - 1)])));
    whole.each_ref()
}

/// Empties `list` and keeps its memory for borrows of another lifetime.
fn recycle<'b>(mut list: Vec<(usize, &Body)>) -> Vec<(usize, &'b Body)> {
    list.clear();
    list.into_iter().map(|(lane, _)| (lane, &Body::NOBODY)).collect()
}
