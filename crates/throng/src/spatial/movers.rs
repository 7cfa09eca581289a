//! The rows of the moving agents, and the counting sort that keeps them in grid order.

use fearless_simd::dispatch;
use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::Grid;
use crate::agents::{Body, Slots, SteeringState};
use crate::error::{Invalid, require};
use crate::math::SimdLevel;
use crate::workers::Workers;

/// Rows in one piece of parallel work.
pub(crate) const ROWS_PER_PIECE: usize = 1024;

/// Cells grow while an agent shares one with fewer than the first on average, and shrink past the second.
const LONELY: f32 = 2.6;
const CROWDED: f32 = 10.5;
const MOST_DOUBLINGS: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Movers {
    #[serde(skip)]
    pub bodies: Vec<Body>,
    #[serde(skip)]
    pub steerings: Vec<SteeringState>,
    pub grid: Grid,
    /// The other half of each double buffer. What they hold between phases means nothing.
    #[serde(skip)]
    pub spare_bodies: Vec<Body>,
    #[serde(skip)]
    spare_steerings: Vec<SteeringState>,
    #[serde(skip)]
    keys: Vec<u32>,
    /// During a sort, where each row comes from. After it, each row's slot, so that a query need not read the steering states.
    #[serde(skip)]
    pub(super) order: Vec<u32>,
    /// The corners of each piece's extent at the last sort.
    extents: Vec<[Vec2; 2]>,
    /// The heights that each piece's rows lay between then, and the most by which any two differed. No result depends
    /// on these.
    #[serde(skip)]
    heights: Vec<[f32; 2]>,
    #[serde(skip)]
    pub rise: f32,
    /// How often the cells' side is doubled. Where agents are few and far between, large cells keep neighbouring rows
    /// in the same part of the level, and fewer rows change places in each sort.
    doublings: u32,
}

/// A copy has no working memory.
impl Clone for Movers {
    fn clone(&self) -> Self {
        let (bodies, steerings, grid, extents) =
            (self.bodies.clone(), self.steerings.clone(), self.grid.clone(), self.extents.clone());
        Self { bodies, steerings, grid, extents, doublings: self.doublings, ..Self::default() }
    }
}

impl Movers {
    /// Makes room for `more` rows, with little to spare: these are most of an agent's memory.
    pub(super) fn reserve(&mut self, more: usize) {
        let needed = self.bodies.len() + more;
        if needed > self.bodies.capacity().min(self.steerings.capacity()) {
            let room = needed + needed / 16;
            reserve(&mut self.bodies, room);
            reserve(&mut self.spare_bodies, room);
            reserve(&mut self.steerings, room);
            reserve(&mut self.spare_steerings, room);
            reserve(&mut self.keys, room);
            reserve(&mut self.order, room);
        }
    }

    /// Sorts the rows into cells at least `cell` wide, keeping their order within a cell, and drops the empty ones.
    pub fn sort(&mut self, cell: f32, slots: &Slots, simd: SimdLevel, workers: &Workers) {
        let count = self.bodies.len();
        let whole = self.extents.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        self.grid.reshape(cell * (1 << self.doublings) as f32, count, whole.unwrap_or_default());
        self.grid.reach = cell;
        self.extents.resize(count.div_ceil(ROWS_PER_PIECE), [Vec2::ZERO; 2]);
        self.keys.resize(count, 0);
        self.order.resize(count, 0);
        if count == 0 {
            return;
        }

        let grid = &self.grid;
        let pieces = self.bodies.chunks(ROWS_PER_PIECE).zip(self.keys.chunks_mut(ROWS_PER_PIECE));
        self.heights.resize(self.extents.len(), [0.0; 2]);
        workers.for_each(
            pieces.zip(self.extents.iter_mut().zip(&mut self.heights)),
            |((bodies, keys), (extent, heights))| {
                let corners = dispatch!(simd.level, simd => grid.find_keys(simd, bodies, keys));
                (*extent, *heights) = (corners.map(|corner| corner.xz()), corners.map(|corner| corner.y));
            },
        );
        let [low, high] =
            self.heights.iter().fold(self.heights[0], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
        self.rise = high - low;

        // Count, sum to the end of each key's rows, then fill backwards, which leaves each key's start behind.
        let starts = &mut self.grid.starts[..];
        self.keys.iter().for_each(|&key| starts[key as usize] += 1);
        let (mut sum, mut pairs) = (0, 0);
        let gone = u64::from(starts[starts.len() - 2]);
        for start in &mut *starts {
            (sum, pairs) = (sum + *start, pairs + u64::from(*start) * u64::from(*start));
            *start = sum;
        }
        for (row, &key) in self.keys.iter().enumerate().rev() {
            starts[key as usize] -= 1;
            self.order[starts[key as usize] as usize] = row as u32;
        }

        let kept = self.grid.sorted();
        // How many an agent shares its key with, itself included.
        self.doublings = match (pairs - gone * gone) as f32 / kept.max(1) as f32 {
            company if company > CROWDED => self.doublings.saturating_sub(1),
            company if company < LONELY && !self.grid.fits => MOST_DOUBLINGS.min(self.doublings + 1),
            _ => self.doublings,
        };
        self.order.truncate(kept);
        self.spare_bodies.resize(kept, self.bodies[0]);
        self.spare_steerings.resize(kept, self.steerings[0]);
        let (bodies, steerings) = (&self.bodies[..], &self.steerings[..]);
        let sorted = self.spare_bodies.chunks_mut(ROWS_PER_PIECE).zip(self.spare_steerings.chunks_mut(ROWS_PER_PIECE));
        workers.for_each(self.order.chunks_mut(ROWS_PER_PIECE).zip(sorted).enumerate(), |(piece, (order, sorted))| {
            sorted.0.iter_mut().zip(&*order).for_each(|(body, &from)| *body = bodies[from as usize]);
            for (row, (steering, from)) in (piece * ROWS_PER_PIECE..).zip(sorted.1.iter_mut().zip(order)) {
                let moved = &steerings[*from as usize];
                (*steering, *from) = (*moved, moved.slot);
                slots.set_row(moved.slot, row);
            }
        });
        std::mem::swap(&mut self.bodies, &mut self.spare_bodies);
        std::mem::swap(&mut self.steerings, &mut self.spare_steerings);
    }

    /// Checks all but what the rows hold. The extents only shape the next grid, and may be anything.
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        require(self.bodies.len() == self.steerings.len(), "each moving body has a steering")?;
        require(self.doublings <= MOST_DOUBLINGS, "the grid's doublings are in range")?;
        self.grid.validate(&self.bodies)
    }
}

fn reserve<T>(column: &mut Vec<T>, room: usize) {
    column.reserve_exact(room.saturating_sub(column.len()));
}
