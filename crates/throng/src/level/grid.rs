//! Levels with no height: a grid of costs, and the endless plane.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::bake::{self, BakeProgress, flat};
use super::chunk::Stacks;
use super::frame::{Area, Frame, SIDE, offset};
use super::geometry::Geometry;
use super::{BakeSettings, Layout, Level, Passes};
use crate::error::{Error, check, check_position};
use crate::math::{Bounds, lift};
use crate::workers::Workers;

/// The cells of a flat level, which lies at height 0. A grid's x and y are the world's x and z.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The low corner of cell (0, 0).
    pub origin: Vec2,
    /// The side of a cell.
    pub cell_size: f32,
    /// Cells along each side.
    pub size: IVec2,
    /// Row by row. 0 is a wall, as is everything outside the grid; 1 to 255 multiply a route's cost.
    pub costs: Vec<u8>,
}

impl Grid {
    /// The most cells along a side, and in all.
    pub const MAX_SIDE: i32 = 65_536;
    /// See [`Self::MAX_SIDE`].
    pub const MAX_CELLS: usize = 1 << 24;

    /// Changes whenever [`Level::flat`] of this grid and `walls` could give a different level.
    pub fn fingerprint(&self, walls: &Geometry) -> u64 {
        let corners = [self.origin, self.origin + self.size.as_vec2() * self.cell_size].map(|corner| lift(corner, 0.0));
        let mut walls = walls.clone();
        walls.clip = Some(Bounds::of(corners));
        twox_hash::XxHash3_64::oneshot_with_seed(walls.fingerprint(&settings_of(self.cell_size)), &self.costs)
    }

    /// The number of cells in a grid of `size`, unless that is over the limits.
    pub fn cells_in(size: IVec2) -> Result<usize, Error> {
        check("the grid's width", size.x, 1.0, Self::MAX_SIDE.into())?;
        check("the grid's height", size.y, 1.0, Self::MAX_SIDE.into())?;
        let cells = (size.x as usize).saturating_mul(size.y as usize);
        if cells > Self::MAX_CELLS { Err(Error::GridTooLarge { size, limit: Self::MAX_CELLS }) } else { Ok(cells) }
    }
}

fn frame_of(origin: Vec2, cell: f32, size: IVec2) -> Result<Frame, Error> {
    check("cell_size", cell, 0.01, 1000.0)?;
    for corner in [origin, origin + size.as_vec2() * cell] {
        check_position("a corner of the grid", lift(corner, 0.0))?;
    }
    let [bottom, top] = flat::HEIGHTS;
    let (chunks, layers) = ((size + SIDE - 1) / SIDE, ((top - bottom) / cell) as i32 + 2);
    Ok(Frame { origin: lift(origin, bottom), cell, scale: 1.0 / cell, chunks, layers })
}

fn settings_of(cell_size: f32) -> BakeSettings {
    let passes =
        Passes { walls: false, fill: false, dangling: false, sight: false, flight: false, ..Passes::default() };
    BakeSettings { cell_size, passes, ..BakeSettings::default() }
}

impl Level {
    /// A flat level. Each cell that a triangle of `walls` lies over is a wall too, or a door if that is its role.
    /// Blocks.
    pub fn flat(grid: &Grid, walls: &Geometry) -> Result<Self, Error> {
        let &Grid { origin, cell_size, size, ref costs } = grid;
        if Grid::cells_in(size)? != costs.len() {
            return Err(Error::GridLength { size, length: costs.len() });
        }
        let (frame, settings) = (frame_of(origin, cell_size, size)?, settings_of(cell_size));
        let (whole, progress) = (Area { min: IVec2::ZERO, max: size - 1 }, BakeProgress::default());
        let (solid, doors) =
            bake::parts(&walls.flattened(), &frame, frame.bounds(), &settings, &Workers::inline(), &progress)?;
        let chunks = (0..frame.chunk_count() as u32).map(|chunk| {
            let corner = frame.corner(chunk);
            let cost =
                |at: IVec2| if whole.contains(at) { costs[at.y as usize * size.x as usize + at.x as usize] } else { 0 };
            let spans = Stacks::build(|column, spans| spans.push(flat::span(cost(corner + offset(column)))));
            (chunk, solid.get(&chunk).map_or_else(|| spans.clone(), |walls| flat::covered(&spans, [walls].into_iter())))
        });
        let fingerprint = grid.fingerprint(walls);
        let mut level = Self::assemble(frame, Some(size), settings, fingerprint, chunks.collect(), doors)?;
        level.derive_all(&Workers::inline(), &progress)?;
        Ok(level)
    }

    /// A flat level with every length multiplied by `factor`. A level with height is returned as it is.
    pub fn scaled(&self, factor: f32) -> Result<Self, Error> {
        let Some(size) = self.grid_size() else { return Ok(self.clone()) };
        let frame = frame_of(self.frame.origin.xz() * factor, self.frame.cell * factor, size)?;
        Ok(Self { frame, settings: settings_of(frame.cell), ..self.clone() })
    }

    /// Open ground at height 0 that has no end, and no cells.
    pub(crate) fn plane() -> Self {
        let frame = Frame { origin: Vec3::ZERO, cell: 1.0, scale: 1.0, chunks: IVec2::ZERO, layers: 0 };
        Self::bare(frame, Layout::Endless, settings_of(1.0), 0)
    }

    /// The cells along each side of a flat level.
    pub fn grid_size(&self) -> Option<IVec2> {
        if let Layout::Flat { size, .. } = self.layout { Some(size) } else { None }
    }

    /// The box round the level's own cells.
    pub fn bounds(&self) -> Bounds {
        let whole = self.frame.bounds();
        let corner = |size: IVec2| lift(whole.min.xz() + size.as_vec2() * self.frame.cell, whole.max.y);
        Bounds { max: self.grid_size().map_or(whole.max, corner), ..whole }
    }

    #[inline(always)]
    pub(crate) fn is_flat(&self) -> bool {
        matches!(self.layout, Layout::Flat { .. })
    }

    #[inline(always)]
    pub(crate) fn is_endless(&self) -> bool {
        matches!(self.layout, Layout::Endless)
    }

    /// Whether anything can stop a flyer. Over a flat level nothing does.
    #[inline(always)]
    pub(crate) fn has_height(&self) -> bool {
        matches!(self.layout, Layout::Baked)
    }
}
