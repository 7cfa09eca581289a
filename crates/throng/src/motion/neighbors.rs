//! Finding a block's neighbours: moving, oversized and resting.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x8};

use super::Scene;
use super::batch::BLOCKS;
use super::block::Block;
use super::crowd::{Crowd, Subjects};
use crate::agents::Body;
use crate::math::lanes::LANES;
use crate::math::width::{Double, is_double};
use crate::math::{prefetch, prefetch_whole, vectorized};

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

/// The buffers of one thread's search.
#[derive(Default)]
pub(super) struct NeighborSearch {
    runs: Vec<Range<usize>>,
}

/// Sums up each block's neighbours in its crowd, unless it skips this steering. `pairs` are those with oversized bodies, from the
/// first of `rows` on. `resting` are the resting neighbours of the rows of the batch.
#[inline(never)]
pub(super) fn find_neighbors<'a, S: Simd>(
    simd: S,
    scene: &Scene<'a>,
    search: &mut NeighborSearch,
    (blocks, crowds): (&mut [Block], &mut [Crowd<S>; BLOCKS]),
    skips: [bool; BLOCKS],
    (rows, mut pairs): (Range<usize>, &[(u32, u32)]),
    mut resting: &[(usize, &'a Body)],
) {
    vectorized!(simd, {
        let mut shortlist = Shortlist::new();
        let first = rows.start;
        for (number, (block, bodies)) in blocks.iter_mut().zip(scene.bodies[rows].chunks(LANES)).enumerate() {
            let rows = first + number * LANES..first + number * LANES + bodies.len();
            let own = pairs.split_off(..pairs.iter().take_while(|pair| (pair.0 as usize) < rows.end).count());
            if skips[number] {
                block.skip(simd, scene, bodies);
                continue;
            }
            let oversized =
                own.into_iter().flatten().map(|pair| (pair.0 as usize % LANES, &scene.bodies[pair.1 as usize]));
            let own = resting.split_off(..resting.iter().take_while(|pair| pair.0 / LANES == number).count());
            let at_rest = own.into_iter().flatten().map(|&(row, other)| (row % LANES, other));
            crowds[number] = shortlist.meet(simd, scene, block, rows, &mut search.runs, oversized.chain(at_rest));
        }
    })
}
