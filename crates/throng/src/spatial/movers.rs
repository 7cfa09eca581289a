//! The rows of the moving agents, which are kept in grid order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::dispatch;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Grid;
use super::sorting::{Band, Bands, MOST_BANDS, Piece};
use crate::agents::{Body, Gait, Slots, SteeringState};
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
    pieces: Vec<Piece>,
    /// Each sorted row's key. They follow from the grid.
    #[serde(skip)]
    pub keys: Vec<u32>,
    /// Each sorted row's slot, so that a query need not read the steering states.
    #[serde(skip)]
    pub(super) order: Vec<u32>,
    /// The corners of the rows' extent at the last sort.
    extent: [Vec2; 2],
    /// The most by which two rows' heights differed then.
    pub rise: f32,
    /// How often the cells' side is doubled. Where agents are few and far between, large cells keep neighbouring rows
    /// in the same part of the level, and fewer rows change places in each sort.
    doublings: u32,
}

/// A copy has no working memory.
impl Clone for Movers {
    fn clone(&self) -> Self {
        let (bodies, steerings, grid) = (self.bodies.clone(), self.steerings.clone(), self.grid.clone());
        Self {
            bodies,
            steerings,
            grid,
            extent: self.extent,
            rise: self.rise,
            doublings: self.doublings,
            ..Self::default()
        }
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
            reserve(&mut self.pieces, room.div_ceil(ROWS_PER_PIECE));
            reserve(&mut self.keys, room);
            reserve(&mut self.order, room);
        }
    }

    /// Has the next grid cover `point` too.
    #[inline]
    pub(super) fn extend_to(&mut self, point: Vec2) {
        let [low, high] = if self.bodies.is_empty() { [point; 2] } else { self.extent };
        self.extent = [low.min(point) + 0.0, high.max(point) + 0.0];
    }

    /// Sorts the rows into cells at least `cell` wide, keeping their order within a cell, and drops the empty ones.
    pub fn sort(&mut self, cell: f32, slots: &Slots, simd: SimdLevel, workers: &Workers) {
        let count = self.bodies.len();
        self.grid.reshape(cell * (1 << self.doublings) as f32, count, self.extent);
        self.grid.reach = cell;
        if count == 0 {
            self.order.clear();
            self.keys.clear();
            return self.grid.starts.fill(0);
        }
        let bands = Bands::new(self.grid.no_key(), count);
        self.find_keys(bands, simd, workers);
        let company = self.fill_bands(bands, slots, workers);
        self.doublings = match company {
            _ if company > CROWDED => self.doublings.saturating_sub(1),
            _ if company < LONELY && !self.grid.fits => MOST_DOUBLINGS.min(self.doublings + 1),
            _ => self.doublings,
        };
        std::mem::swap(&mut self.bodies, &mut self.spare_bodies);
        std::mem::swap(&mut self.steerings, &mut self.spare_steerings);
    }

    /// Fills [`Self::keys`] in a world that was loaded or copied, and has not sorted since.
    pub fn recall_keys(&mut self) {
        if self.keys.len() != self.grid.sorted() {
            self.keys.clear();
            for (key, &end) in (0..self.grid.no_key()).zip(&self.grid.starts[1..]) {
                self.keys.resize(end as usize, key);
            }
        }
    }

    fn find_keys(&mut self, bands: Bands, simd: SimdLevel, workers: &Workers) {
        self.pieces.resize_with(self.bodies.len().div_ceil(ROWS_PER_PIECE), Piece::default);
        workers.for_each_from_both_ends(self.bodies.chunks(ROWS_PER_PIECE).zip(&mut self.pieces), |(bodies, piece)| {
            let keys = &mut piece.keys[..bodies.len()];
            piece.corners = dispatch!(simd.level, simd => self.grid.find_keys(simd, bodies, keys));
            piece.list(bodies.len(), bands);
        });
        let corners = self.pieces.iter().map(|piece| piece.corners);
        let [low, high] = corners.fold([Vec3::MAX, Vec3::MIN], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
        (self.extent, self.rise) = ([low.xz(), high.xz()], high.y - low.y);
    }

    /// Fills the spare rows and the grid. Returns how many an agent shares its key with on average, itself included.
    fn fill_bands(&mut self, bands: Bands, slots: &Slots, workers: &Workers) -> f32 {
        let rows_in = |band: usize| self.pieces.iter().map(|piece| piece.places(band).len()).sum::<usize>();
        let kept = self.bodies.len() - rows_in(bands.count);
        self.spare_bodies.resize(kept, self.bodies[0]);
        self.spare_steerings.resize(kept, self.steerings[0]);
        self.order.resize(kept, 0);
        self.keys.resize(kept, 0);
        let (starts, ends) = self.grid.starts.split_at_mut(bands.count * bands.width());
        ends.copy_from_slice(&[kept as u32, self.bodies.len() as u32]);

        let mut left =
            (&mut self.spare_bodies[..], &mut self.spare_steerings[..], &mut self.order[..], &mut self.keys[..]);
        let parts = starts.chunks_mut(bands.width()).enumerate().map(|(number, starts)| {
            let (first_row, rows) = (kept - left.0.len(), ..rows_in(number));
            let bodies = left.0.split_off_mut(rows).unwrap_or_default();
            let steerings = left.1.split_off_mut(rows).unwrap_or_default();
            let [slots, keys] = [&mut left.2, &mut left.3].map(|left| left.split_off_mut(rows).unwrap_or_default());
            Band { number, first_row, starts, bodies, steerings, slots, keys }
        });
        let company = AtomicU64::new(0);
        workers.for_each_from_both_ends(SmallVec::<[_; MOST_BANDS]>::from_iter(parts).into_iter(), |band| {
            company.fetch_add(band.fill(&self.pieces, &self.bodies, &self.steerings, slots), Relaxed);
        });
        company.into_inner() as f32 / kept.max(1) as f32
    }

    /// Gives `copy` the rows and the grid, in the memory that it has.
    pub(super) fn update_snapshot(&self, copy: &mut Self, workers: &Workers) {
        const ROWS: usize = 8 * ROWS_PER_PIECE;
        copy.bodies.resize(self.bodies.len(), Body::NOBODY);
        copy.steerings.resize(self.steerings.len(), SteeringState::new(0, Gait::Walk, 0, Vec3::X));
        let bodies = copy.bodies.chunks_mut(ROWS).zip(self.bodies.chunks(ROWS));
        let steerings = copy.steerings.chunks_mut(ROWS).zip(self.steerings.chunks(ROWS));
        copy.order.clone_from(&self.order);
        self.grid.update_snapshot(&mut copy.grid);
        workers.for_each(bodies.zip(steerings), |(bodies, steerings)| {
            bodies.0.copy_from_slice(bodies.1);
            steerings.0.copy_from_slice(steerings.1);
        });
    }

    /// Checks all but what the rows hold. The extent only shapes the next grid, and may be anything.
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        require(self.bodies.len() == self.steerings.len(), "each moving body has a steering")?;
        require(self.doublings <= MOST_DOUBLINGS, "the grid's doublings are in range")?;
        self.grid.validate(&self.bodies)
    }
}

fn reserve<T>(column: &mut Vec<T>, room: usize) {
    column.reserve_exact(room.saturating_sub(column.len()));
}
