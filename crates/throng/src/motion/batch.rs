//! One step for a batch of rows, stage by stage. Stages that work on eight lanes at once alternate with stages that
//! work on one agent, and each runs over the whole batch before the next, so that neither waits on the other's stores.
//!
//! Each stage is a function of its own, in its own module. The compiler's time grows with the square of a function's
//! length, and it compiles again only the modules that have changed.

use fearless_simd::Simd;

use super::block::{Block, load_blocks};
use super::crowd::Crowd;
use super::desired::set_desired;
use super::guide::read_level_and_fields;
use super::neighbors::{NeighborSearch, find_neighbors};
use super::steer::steer_blocks;
use super::stride::stride_blocks;
use super::travel::cross_cells;
use super::write_back::write_back_blocks;
use super::{Report, Scene};
use crate::agents::{Body, SteeringState};
use crate::math::lanes::LANES;

pub(super) const BLOCKS: usize = 8;
/// Few enough rows that a batch stays in the first-level cache.
pub(super) const ROWS_PER_BATCH: usize = BLOCKS * LANES;

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Batch {
    blocks: Box<[Block; BLOCKS]>,
    search: NeighborSearch,
}

/// Rows from `first` on: their bodies for the next tick, their steering states, and the oversized pairs from theirs on.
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
        let Rows { first, next, steerings, pairs } = rows;
        let bodies = &scene.bodies[first..first + next.len()];
        let blocks = &mut self.blocks[..bodies.len().div_ceil(LANES)];
        // A set of rows is a bit for each.
        let present = u64::MAX >> (ROWS_PER_BATCH - bodies.len());
        let stale = load_blocks(simd, scene, blocks, bodies, steerings) & present;
        read_level_and_fields(simd, scene, blocks, stale, bodies, steerings, report);
        let coasts = set_desired(simd, scene, blocks, bodies, first / ROWS_PER_BATCH);
        let mut crowds = [Crowd::new(simd); BLOCKS];
        let rows = first..first + bodies.len();
        find_neighbors(simd, scene, &mut self.search, (blocks, &mut crowds), coasts, (rows, pairs), report);
        steer_blocks(simd, scene, blocks, &crowds, coasts);
        let crossing = stride_blocks(simd, scene, blocks) & present;
        cross_cells(simd, scene, blocks, crossing, bodies, steerings, report);
        write_back_blocks(simd, scene, blocks, bodies, next, steerings, report);
    }
}
