//! The lattice that a level is laid on: columns one cell wide, gathered into square chunks.

use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::math::{Bounds, floor, floor_small, lift};

/// Columns along the side of a chunk.
pub(crate) const SIDE: i32 = 16;
/// Columns in a chunk.
pub(crate) const COLUMNS: usize = (SIDE * SIDE) as usize;
/// The four ways along the ground. `way ^ 1` is the opposite way and `way / 2` is the axis.
pub(crate) const WAYS: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];
/// The ways that follow the four of [`WAYS`].
pub(crate) const DOWN: usize = 4;
pub(crate) const UP: usize = 5;
/// All six ways, in space.
pub(crate) const WAYS_3D: [IVec3; 6] = [IVec3::NEG_X, IVec3::X, IVec3::NEG_Z, IVec3::Z, IVec3::NEG_Y, IVec3::Y];

/// Geometry that reaches less than this share of a cell into a cell does not count, so that walls built on the
/// lattice are exactly as thick as they were built.
pub(crate) const GRAZE: f32 = 1.0 / 512.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    /// The low corner of cell (0, 0, 0).
    pub origin: Vec3,
    pub cell: f32,
    /// `1 / cell`.
    pub scale: f32,
    /// Chunks along x and z.
    pub chunks: IVec2,
    /// Cells along y.
    pub layers: i32,
}

impl Frame {
    /// A lattice round `bounds` whose chunks line up with the world's origin.
    pub fn around(bounds: Bounds, cell: f32) -> Self {
        let side = cell * SIDE as f32;
        let origin = ((bounds.min - Vec3::Y * cell) / side).floor() * side;
        let chunks = ((bounds.max - origin).xz() / side - GRAZE / SIDE as f32).ceil().as_ivec2().max(IVec2::ONE);
        let layers = ((bounds.max.y - origin.y) / cell).ceil() as i32;
        Self { origin, cell, scale: 1.0 / cell, chunks, layers: layers.saturating_add(1) }
    }

    pub fn chunk_count(&self) -> usize {
        (self.chunks.x as usize).saturating_mul(self.chunks.y as usize)
    }

    pub fn bounds(&self) -> Bounds {
        let size = lift((self.chunks * SIDE).as_vec2(), self.layers as f32) * self.cell;
        Bounds { min: self.origin, max: self.origin + size }
    }

    /// `point` on the ground plane, in cells from the origin.
    #[inline(always)]
    pub fn flat(&self, point: Vec3) -> Vec2 {
        (point.xz() - self.origin.xz()) * self.scale
    }

    #[inline(always)]
    pub fn column(&self, point: Vec3) -> IVec2 {
        let flat = self.flat(point);
        IVec2::new(floor(flat.x), floor(flat.y))
    }

    #[inline(always)]
    pub fn layer(&self, y: f32) -> i32 {
        floor_small((y - self.origin.y) * self.scale)
    }

    /// The lowest layer wholly above a surface at height `y`.
    #[inline]
    pub fn layer_above(&self, y: f32) -> i32 {
        -floor_small(GRAZE - (y - self.origin.y) * self.scale)
    }

    /// The height of the middle of `layer`.
    #[inline(always)]
    pub fn height(&self, layer: i32) -> f32 {
        self.origin.y + (layer as f32 + 0.5) * self.cell
    }

    #[inline(always)]
    pub fn center(&self, column: IVec2) -> Vec2 {
        self.origin.xz() + (column.as_vec2() + 0.5) * self.cell
    }

    /// The chunk that holds `column`, if the level reaches there.
    #[inline(always)]
    pub fn chunk(&self, column: IVec2) -> Option<u32> {
        let (x, z) = ((column.x >> 4) as u32, (column.y >> 4) as u32);
        (x < self.chunks.x as u32 && z < self.chunks.y as u32).then(|| z * self.chunks.x as u32 + x)
    }

    /// The first column of `chunk`.
    #[inline]
    pub fn corner(&self, chunk: u32) -> IVec2 {
        IVec2::new(chunk as i32 % self.chunks.x, chunk as i32 / self.chunks.x) * SIDE
    }

    /// The chunks that hold any column of `area`, ascending.
    pub fn chunks_in(&self, area: Area) -> impl Iterator<Item = u32> + use<> {
        let (low, high) = ((area.min >> 4_i32).max(IVec2::ZERO), (area.max >> 4_i32).min(self.chunks - 1));
        let width = self.chunks.x;
        (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| (z * width + x) as u32))
    }

    /// The chunks that lie `ring` chunks from that of `column`, along x or z.
    pub fn ring_of_chunks(&self, column: IVec2, ring: i32) -> impl Iterator<Item = u32> {
        let Area { min, max } = Area::at(column).grown(ring * SIDE);
        let (top, bottom) = (min.y + SIDE, max.y - SIDE);
        let sides = [
            Area { min, max: max.with_y(min.y) },
            Area { min: min.with_y(max.y), max },
            Area { min: min.with_y(top), max: min.with_y(bottom) },
            Area { min: max.with_y(top), max: max.with_y(bottom) },
        ];
        sides.into_iter().take(if ring == 0 { 1 } else { 4 }).flat_map(|side| self.chunks_in(side))
    }

    /// The chunks that any of `areas` reaches into, ascending.
    pub fn chunks_in_any(&self, areas: impl Iterator<Item = Area>) -> Vec<u32> {
        let mut chunks = Vec::from_iter(areas.flat_map(|area| self.chunks_in(area)));
        chunks.sort_unstable();
        chunks.dedup();
        chunks
    }

    /// The columns of `chunk`.
    pub fn chunk_area(&self, chunk: u32) -> Area {
        let min = self.corner(chunk);
        Area { min, max: min + (SIDE - 1) }
    }

    /// Every column.
    pub fn whole(&self) -> Area {
        Area { min: IVec2::ZERO, max: self.chunks * SIDE - 1 }
    }

    /// The space over `area`, at any height.
    pub fn space_over(&self, area: Area) -> Bounds {
        let half = self.cell * 0.5;
        Bounds { min: lift(self.center(area.min) - half, f32::MIN), max: lift(self.center(area.max) + half, f32::MAX) }
    }
}

/// The place of `column` in its chunk, row by row.
#[inline(always)]
pub(crate) fn local(column: IVec2) -> usize {
    ((column.y & (SIDE - 1)) * SIDE + (column.x & (SIDE - 1))) as usize
}

/// The inverse of [`local`], from the chunk's corner.
#[inline(always)]
pub(crate) fn offset(local: usize) -> IVec2 {
    IVec2::new(local as i32 & (SIDE - 1), local as i32 >> 4)
}

/// A rectangle of columns, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Area {
    pub const EMPTY: Self = Self { min: IVec2::splat(i32::MAX / 2), max: IVec2::splat(i32::MIN / 2) };

    pub fn at(column: IVec2) -> Self {
        Self { min: column, max: column }
    }

    pub fn grown(self, columns: i32) -> Self {
        Self { min: self.min - columns, max: self.max + columns }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn contains(self, column: IVec2) -> bool {
        column.cmpge(self.min).all() && column.cmple(self.max).all()
    }

    /// The columns of every chunk that it touches.
    pub fn whole_chunks(self) -> Self {
        Self { min: self.min & !(SIDE - 1), max: self.max | (SIDE - 1) }
    }

    pub fn columns(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..=self.max.y).flat_map(move |z| (self.min.x..=self.max.x).map(move |x| IVec2::new(x, z)))
    }
}

/// The columns that a segment crosses, side by side and never corner to corner.
pub(crate) struct Crossing {
    /// The column that the segment is in now.
    pub column: IVec2,
    last: IVec2,
    /// The share of the segment at which it next leaves the column along each axis, and the share a column takes.
    next: Vec2,
    stride: Vec2,
}

impl Crossing {
    /// `from` and `to` are in cells.
    pub fn new(from: Vec2, to: Vec2) -> Self {
        let column = IVec2::new(floor(from.x), floor(from.y));
        let stride = 1.0 / (to - from).abs().max(Vec2::splat(1e-12));
        let inside = from - column.as_vec2();
        let next = Vec2::select(to.cmpgt(from), 1.0 - inside, inside) * stride;
        Self { column, last: IVec2::new(floor(to.x), floor(to.y)), next, stride }
    }
}

impl Iterator for Crossing {
    /// The way taken into the next column, and the share of the segment at which it was taken.
    type Item = (usize, f32);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let left = self.last - self.column;
        if left == IVec2::ZERO {
            return None;
        }
        // Each axis is written out, since an index would keep all of this in memory.
        let (way, share) = if left.x == 0 || (left.y != 0 && self.next.y < self.next.x) {
            let share = self.next.y;
            self.column.y += if left.y > 0 { 1 } else { -1 };
            self.next.y += self.stride.y;
            (2 + usize::from(left.y > 0), share)
        } else {
            let share = self.next.x;
            self.column.x += if left.x > 0 { 1 } else { -1 };
            self.next.x += self.stride.x;
            (usize::from(left.x > 0), share)
        };
        Some((way, if share < 1.0 { share } else { 1.0 }))
    }
}
