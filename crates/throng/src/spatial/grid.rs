//! The grid that moving agents are sorted by.
//!
//! Cell (x, z) has the key `x + z × stride`, wrapped to the size of a table, so the plane is unbounded and the table
//! follows the number of agents. Cells that share a key only add candidates, which the distance test drops.

use std::mem::offset_of;
use std::ops::{Range, RangeInclusive};

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::agents::{Body, Flags};
use crate::error::{Invalid, require};
use crate::math::lanes::{LANES, bits, gather};
use crate::math::{clamp, prefetch_whole};

/// The least and the most that the side of a cell can be, with room to spare.
const SIDES: RangeInclusive<f32> = 0.01..=256.0;
/// A run longer than this is thinned, cell by cell.
const LONG_RUN: usize = 160;
/// The most candidates that a thinned run takes from one cell.
const CELL_SAMPLE: usize = 24;

/// The keys after a run whose starts are fetched from memory meanwhile.
const KEYS_AHEAD: Range<usize> = 32..64;
const LINES_AHEAD: u32 = 3;
const MOST_KEYS_FETCHED: usize = 320;

/// `reach`, and enough more that rounding cannot lose an agent at its very edge.
pub(super) fn padded(center: Vec2, reach: f32) -> f32 {
    reach + (reach + center.abs().max_element()) * 1e-6
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Grid {
    /// The side of a cell: every agent within this distance is in one of the nine cells round a position.
    pub cell: f32,
    /// The distance within which agents matter to each other, which is no more than that.
    pub reach: f32,
    /// The most that any row has moved along x or z since it was sorted.
    pub slack: f32,
    /// Whether each cell has a key of its own.
    pub(super) fits: bool,
    scale: f32,
    first: IVec2,
    stride: u32,
    mask: u32,
    /// The first row with each key, and then the number of rows.
    #[serde(with = "crate::packing::steps")]
    pub(super) starts: Vec<u32>,
}

impl Default for Grid {
    fn default() -> Self {
        let mut grid = Self {
            cell: 1.0,
            reach: 1.0,
            slack: 0.0,
            fits: true,
            scale: 1.0,
            first: IVec2::ZERO,
            stride: 0,
            mask: 0,
            starts: Vec::new(),
        };
        grid.reshape(1.0, 0, [Vec2::ZERO; 2]);
        grid
    }
}

impl Grid {
    /// Fits the grid to `count` agents that lie roughly within `extent`. Its starts must then be filled.
    pub(super) fn reshape(&mut self, cell: f32, count: usize, extent: [Vec2; 2]) {
        (self.cell, self.scale, self.slack) = (cell, 1.0 / cell, 0.0);
        // Rounded outwards, so that the shape seldom changes and the order with it.
        let [low, high] = extent.map(|corner| self.cell_of(corner) >> 3_i32);
        let size = ((high - low).max(IVec2::ZERO).as_i64vec2() + 3) * 8;
        let area = (size.x * size.y) as usize;
        let fits = area <= 4 * count;
        let keys = if fits { area } else { 2 * count }.next_power_of_two().max(64) as u32;
        // A stride of the table's golden section spreads a crowd of any shape evenly over it.
        self.stride = if fits { size.x as u32 } else { (f64::from(keys) * 0.381_966_011) as u32 };
        (self.first, self.mask, self.fits) = ((low - 1) * 8, keys - 1, fits);
        self.starts.resize(keys as usize + 2, 0);
    }

    /// Makes `copy` the same, in the memory that it has.
    pub(super) fn update_snapshot(&self, copy: &mut Self) {
        *copy = Self { starts: std::mem::take(&mut copy.starts), ..*self };
        copy.starts.clone_from(&self.starts);
    }

    /// The key that sorts after every cell's.
    pub(super) fn no_key(&self) -> u32 {
        self.mask + 1
    }

    /// How many rows are sorted. Rows after them belong to agents that have just woken.
    pub fn sorted(&self) -> usize {
        self.starts[self.no_key() as usize] as usize
    }

    #[inline(always)]
    pub fn cell_of(&self, point: Vec2) -> IVec2 {
        // Adding 1.5 × 2⁵² leaves the nearest integer in the low bits, which is far quicker than a cast.
        let round =
            |part: f32| (f64::from(clamp(part * self.scale, -1e9, 1e9)) + 6_755_399_441_055_744.0).to_bits() as i32;
        IVec2::new(round(point.x), round(point.y))
    }

    #[inline(always)]
    fn key_of(&self, cell: IVec2) -> u32 {
        let at = cell.wrapping_sub(self.first).as_uvec2();
        at.y.wrapping_mul(self.stride).wrapping_add(at.x) & self.mask
    }

    /// The first and the last cell in which a row was sorted that may now be within `reach` of `center`.
    #[inline(always)]
    pub(super) fn cells_round(&self, center: Vec2, reach: f32) -> [IVec2; 2] {
        let reach = padded(center, reach + self.slack);
        [self.cell_of(center - reach), self.cell_of(center + reach)]
    }

    /// Writes the key of each of `bodies`, or [`Self::no_key`] for an empty row. Returns the corners of their extent.
    #[inline(always)]
    pub(super) fn find_keys<S: Simd>(&self, simd: S, bodies: &[Body], keys: &mut [u32]) -> [Vec3; 2] {
        let (mut low, mut high) = ([f32x8::splat(simd, f32::MAX); 3], [f32x8::splat(simd, f32::MIN); 3]);
        let ((whole, rest), (keys, last_keys)) = (bodies.as_chunks::<LANES>(), keys.as_chunks_mut::<LANES>());
        let (filled, mut spare) = (std::array::from_fn(|lane| *rest.get(lane).unwrap_or(&bodies[0])), [0; LANES]);
        for (bodies, keys) in whole.iter().zip(keys).chain([(&filled, &mut spare)]) {
            let [x, y, z, _] = gather(simd, bodies.each_ref(), offset_of!(Body, position));
            let gone =
                (bits(gather(simd, bodies.each_ref(), offset_of!(Body, wish))[3]) & u32::from(Flags::GONE)).simd_ne(0);
            let key = (self.cells_along(z, self.first.y) * self.stride + self.cells_along(x, self.first.x)) & self.mask;
            *keys = gone.select(u32x8::splat(simd, self.no_key()), key).to_array();
            (low, high) =
                ([low[0].min(x), low[1].min(y), low[2].min(z)], [high[0].max(x), high[1].max(y), high[2].max(z)]);
        }
        last_keys.copy_from_slice(&spare[..last_keys.len()]);
        let [low, high] = [low, high].map(|[x, y, z]| (0..LANES).map(move |lane| Vec3::new(x[lane], y[lane], z[lane])));
        // Adding zero gives a zero one sign, whichever the instructions chose.
        [low.fold(Vec3::MAX, Vec3::min) + 0.0, high.fold(Vec3::MIN, Vec3::max) + 0.0]
    }

    /// [`Self::cell_of`] along one axis, counted from `first`.
    #[inline(always)]
    fn cells_along<S: Simd>(&self, parts: f32x8<S>, first: i32) -> u32x8<S> {
        ((parts * self.scale).max(-1e9).min(1e9).round_ties_even().to_int::<i32x8<S>>() - first).bitcast()
    }

    /// The `count` keys from `first` on, as two ranges because they may wrap round the table.
    #[inline(always)]
    fn wrapped(&self, first: u32, count: u32) -> [Range<usize>; 2] {
        let (first, keys) = ((first & self.mask) as usize, self.no_key() as usize);
        let end = first + (count as usize).min(keys);
        [first..end.min(keys), 0..end.saturating_sub(keys)]
    }

    #[inline(always)]
    fn rows(&self, keys: Range<usize>) -> Range<usize> {
        self.starts[keys.start] as usize..self.starts[keys.end] as usize
    }

    /// Visits runs that hold every row of the cells from `low` to `high`, among rows of other cells. No row is in two.
    #[inline]
    pub(super) fn runs(&self, [low, high]: [IVec2; 2], mut visit: impl FnMut(Range<usize>)) {
        let size = high.as_i64vec2() - low.as_i64vec2() + 1;
        if size.x.saturating_mul(size.y) >= i64::from(self.no_key()) {
            return visit(0..self.sorted());
        }
        let (first, width) = (self.key_of(low), size.x as u32);
        let last = u64::from(first) + (size.y as u64 - 1) * u64::from(self.stride) + u64::from(width);
        if width <= self.stride && last <= u64::from(self.no_key()) {
            for line in 0..size.y as u32 {
                let start = (first + line * self.stride) as usize;
                visit(self.rows(start..start + width as usize));
            }
            return;
        }
        let offsets = (0..size.y as u32).map(|line| line.wrapping_mul(self.stride) & self.mask);
        let lines = offsets.clone().flat_map(|offset| self.wrapped(first + offset, width));
        let lines = lines.filter(|keys| !keys.is_empty());
        if offsets.skip(1).all(|offset| (width..=self.no_key() - width).contains(&offset)) {
            return lines.for_each(|keys| visit(self.rows(keys)));
        }
        let mut lines = SmallVec::<[_; 64]>::from_iter(lines);
        unite(&mut lines, |keys| visit(self.rows(keys)));
    }

    /// The rows of line `z` from x = `low` to `high`, as far as the grid's edge.
    pub fn first_run(&self, z: i32, low: i32, high: i32) -> Range<usize> {
        let keys = self.wrapped(self.key_of(IVec2::new(low, z)), high.abs_diff(low).saturating_add(1));
        keys.into_iter().next().map_or(0..0, |keys| self.rows(keys))
    }

    /// Adds to `runs` the rows that may be neighbours of those with keys `first` to `last`, each row once. Steering
    /// work is capped by sampling packed cells, a different part of each for each `turn`.
    #[inline(always)]
    pub fn neighbors(&self, first: u32, last: u32, turn: usize, runs: &mut Vec<Range<usize>>) {
        let (start, count) = (first.wrapping_sub(1), last - first + 3);
        let lines = [start.wrapping_sub(self.stride), start, start.wrapping_add(self.stride)];
        let apart = self.stride.min(self.no_key().saturating_sub(2 * self.stride));
        if count <= apart && first > self.stride && last + self.stride + 2 <= self.no_key() {
            return lines
                .into_iter()
                .for_each(|line| self.push_run(line as usize..(line + count) as usize, turn, runs));
        }
        if count <= apart {
            for line in lines {
                let [keys, wrapped] = self.wrapped(line, count);
                self.push_run(keys, turn, runs);
                if !wrapped.is_empty() {
                    self.push_run(wrapped, turn, runs);
                }
            }
            return;
        }
        let mut pieces = lines.map(|line| self.wrapped(line, count));
        unite(pieces.as_flattened_mut(), |keys| self.push_run(keys, turn, runs));
    }

    /// Starts to fetch the starts that lie a few lines on from those of the sorted `keys`.
    #[inline(always)]
    pub fn prefetch_ahead(&self, keys: &[u32]) {
        if let [first, .., last] = *keys {
            let start = (first + LINES_AHEAD * self.stride) as usize;
            prefetch_whole(&self.starts, start..start + MOST_KEYS_FETCHED.min((last - first) as usize));
        }
    }

    /// Whether the rows have moved so little since the sort that their neighbours are still in the cells round them.
    pub fn has_room(&self) -> bool {
        self.reach + 2.0 * self.slack <= self.cell
    }

    #[inline(always)]
    fn push_run(&self, keys: Range<usize>, turn: usize, runs: &mut Vec<Range<usize>>) {
        let rows = self.rows(keys.clone());
        prefetch_whole(&self.starts, keys.end + KEYS_AHEAD.start..keys.end + KEYS_AHEAD.end);
        if rows.len() <= LONG_RUN {
            return runs.push(rows);
        }
        self.push_samples(keys, turn, runs);
    }

    #[cold]
    fn push_samples(&self, keys: Range<usize>, turn: usize, runs: &mut Vec<Range<usize>>) {
        for rows in keys.map(|key| self.rows(key..key + 1)).filter(|rows| !rows.is_empty()) {
            let skipped = turn.wrapping_mul(CELL_SAMPLE) % (rows.len().saturating_sub(CELL_SAMPLE) + 1);
            runs.push(rows.start + skipped..rows.end.min(rows.start + skipped + CELL_SAMPLE));
        }
    }

    /// A row that has been emptied since the sort keeps its position, and so its key.
    pub(super) fn validate(&self, bodies: &[Body]) -> Result<(), Invalid> {
        require(SIDES.contains(&self.cell) && SIDES.contains(&self.reach), "the grid's cells are in range")?;
        require(self.reach <= self.cell && self.scale == 1.0 / self.cell, "the grid's scale fits its cells")?;
        require((63..1 << 30).contains(&self.mask) && self.no_key().is_power_of_two(), "the grid's keys wrap")?;
        require(self.stride <= self.no_key(), "the grid's stride is within its table")?;
        require(self.starts.len() == self.no_key() as usize + 2, "the grid has a start for each key")?;
        require(self.starts[0] == 0 && self.starts.is_sorted(), "the grid's starts ascend from 0")?;
        require(self.sorted() <= bodies.len(), "the grid's rows exist")?;
        require((0.0..=self.cell).contains(&self.slack), "the grid's slack is within a cell")?;
        for (row, body) in bodies[..self.sorted()].iter().enumerate() {
            let mut is_found = false;
            self.runs(self.cells_round(body.position.xz(), 0.0), |rows| is_found |= rows.contains(&row));
            require(is_found, "a sorted row is among those of a cell near it")?;
        }
        Ok(())
    }
}

/// Visits ranges that cover what `ranges` do, with nothing twice.
#[inline(always)]
fn unite(ranges: &mut [Range<usize>], mut visit: impl FnMut(Range<usize>)) {
    ranges.sort_unstable_by_key(|range| range.start);
    let mut done = 0;
    for range in ranges {
        if range.end > done {
            visit(range.start.max(done)..range.end);
            done = range.end;
        }
    }
}
