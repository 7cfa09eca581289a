//! One step for a batch of rows, stage by stage. Stages that work on eight lanes at once alternate with stages that
//! work on one agent, and each runs over the whole batch before the next, so that neither waits on the other's stores.
//!
//! Two batches are under way at a time: the floors and flows that one needs come from memory while the other is worked on.
//!
//! Each stage is a function of its own, in its own module. The compiler's time grows with the square of a function's
//! length, and it compiles again only the modules that have changed.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*};

use super::at_rest::RestingSearch;
use super::block::{Block, load_blocks};
use super::coast::{coast_blocks, load_coasting_blocks, write_coasted_blocks};
use super::crowd::Crowd;
use super::desired::set_desired;
use super::foresight::{foresee, prepare_glances};
use super::guide::{Readings, locate_stale, read_level_and_fields};
use super::neighbors::{NeighborSearch, find_neighbors};
use super::steer::steer_blocks;
use super::stride::stride_blocks;
use super::surfaces::{heed_terrain, prefetch_terrain};
use super::travel::{cross_cells, prefetch_departures, prefetch_destinations};
use super::write_back::write_back_blocks;
use super::{Report, Scene};
use crate::agents::{Body, SteeringState};
use crate::math::lanes::LANES;
use crate::math::{max, prefetch_whole};

pub(super) const BLOCKS: usize = 8;
/// Few enough rows that a batch stays in the first-level cache.
pub(super) const ROWS_PER_BATCH: usize = BLOCKS * LANES;

/// The rows this far on are fetched from memory, since agents look into the next lines of the grid.
const LINES_AHEAD: usize = 768;

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Batches {
    blocks: Box<[[Block; BLOCKS]; 2]>,
    search: NeighborSearch,
    resting: RestingSearch<'static>,
}

/// Rows from `first` on: their bodies for the next tick, their steering states, and the oversized pairs from theirs on.
pub(super) struct Rows<'a> {
    pub first: usize,
    pub next: &'a mut [Body],
    pub steerings: &'a mut [SteeringState],
    pub pairs: &'a [(u32, u32)],
}

/// A batch whose steps have been worked out, and not yet taken.
struct Begun<'a> {
    rows: Rows<'a>,
    steers: bool,
    /// A bit for each row whose step is more than a plain walk within a cell.
    crossing: u64,
}

impl Batches {
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, scene: &Scene, rows: Rows, report: &mut Report) {
        // The groups' and goals' numbers may have changed since it last ran.
        for block in self.blocks.as_flattened_mut() {
            (block.groups, block.goals) = (Block::NONE, Block::NONE);
        }
        let Rows { mut first, next, steerings: mut later, mut pairs } = rows;
        let [mut newer, mut older] = self.blocks.each_mut();
        let steering_rows = scene.cadence.steering_rows();
        let mut pending = None::<Begun>;
        let mut readings = Readings::new();
        let mut resting = std::mem::take(&mut self.resting).recycle();
        for next in next.chunks_mut(ROWS_PER_BATCH) {
            let steerings = later.split_off_mut(..next.len()).unwrap_or_default();
            let bodies = &scene.bodies[first..first + next.len()];
            let steers = steering_rows.contains(&first);
            if steers {
                prefetch_whole(scene.bodies, first + LINES_AHEAD..first + LINES_AHEAD + ROWS_PER_BATCH);
                if scene.has_traffic {
                    scene.grid.prefetch_ahead(scene.keys.get(first..first + next.len()).unwrap_or_default());
                }
            }
            let blocks = &mut newer[..bodies.len().div_ceil(LANES)];
            let present = u64::MAX >> (ROWS_PER_BATCH - bodies.len());
            let stale = present
                & match steers {
                    true => load_blocks(simd, scene, blocks, bodies, steerings, later),
                    false => load_coasting_blocks(simd, scene, blocks, bodies, steerings),
                };
            let has_terrain = steers && scene.level.has_surfaces();
            if has_terrain {
                prefetch_terrain(scene, blocks, steerings);
            }
            if let Some(Begun { crossing, .. }) = pending {
                prefetch_destinations(scene, older, crossing);
            }
            locate_stale(scene, blocks, stale, (bodies, steerings), &mut readings);
            if let Some(pending) = pending.take() {
                finish(simd, scene, older, pending, report);
            }
            read_level_and_fields(simd, scene, blocks, (stale, &readings), bodies, steerings, report);
            if has_terrain {
                heed_terrain(scene, blocks, bodies, steerings);
            }
            let crossing = present
                & match steers {
                    true => {
                        let searches = (&mut self.search, &mut resting);
                        steer(simd, scene, blocks, searches, (first..first + bodies.len(), pairs), report)
                    }
                    false => coast_blocks(simd, scene, blocks),
                };
            prefetch_departures(scene, newer, crossing, steerings);
            pending = Some(Begun { rows: Rows { first, next, steerings, pairs }, steers, crossing });
            first += ROWS_PER_BATCH;
            pairs = &pairs[pairs.iter().take_while(|pair| (pair.0 as usize) < first).count()..];
            std::mem::swap(&mut newer, &mut older);
        }
        if let Some(pending) = pending {
            finish(simd, scene, older, pending, report);
        }
        self.resting = resting.recycle();
    }
}

/// Returns [`Begun::crossing`].
#[inline(always)]
fn steer<'a, S: Simd>(
    simd: S,
    scene: &Scene<'a>,
    blocks: &mut [Block],
    (search, resting): (&mut NeighborSearch, &mut RestingSearch<'a>),
    (rows, pairs): (Range<usize>, &[(u32, u32)]),
    report: &mut Report,
) -> u64 {
    let bodies = &scene.bodies[rows.clone()];
    let skips = set_desired(simd, scene, blocks, bodies, rows.start / ROWS_PER_BATCH);
    // The traffic and the resting agents each come from memory while the other is worked on.
    let glances = prepare_glances(simd, scene, blocks, bodies);
    resting.begin(simd, scene, blocks, bodies, skips);
    foresee(simd, scene, blocks, bodies, glances);
    resting.finish(scene, blocks, bodies, report);
    let mut crowds = [Crowd::new(simd); BLOCKS];
    find_neighbors(simd, scene, search, (blocks, &mut crowds), skips, (rows, pairs), &resting.neighbors);
    steer_blocks(simd, scene, blocks, bodies, &crowds, skips);
    stride_blocks(simd, scene, blocks)
}

#[inline(always)]
fn finish<S: Simd>(simd: S, scene: &Scene, blocks: &mut [Block; BLOCKS], begun: Begun, report: &mut Report) {
    let Begun { rows: Rows { first, next, steerings, .. }, steers, crossing } = begun;
    let bodies = &scene.bodies[first..first + next.len()];
    let blocks = &mut blocks[..bodies.len().div_ceil(LANES)];
    cross_cells(simd, scene, blocks, crossing, bodies, steerings, report);
    let mut farthest = f32x8::splat(simd, 0.0);
    for block in &*blocks {
        let moved = block.next.load(simd) - block.position.load(simd);
        farthest = farthest.max(moved.x.abs().max(moved.z.abs()));
    }
    report.farthest = farthest.to_array().into_iter().fold(report.farthest, max);
    if steers {
        write_back_blocks(simd, scene, blocks, bodies, next, steerings, report);
    } else {
        write_coasted_blocks(simd, scene, blocks, bodies, next, steerings, report);
    }
}
