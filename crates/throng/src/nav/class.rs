//! Size classes: where a body fits. Groups whose bodies fit the same cells share a graph and its fields.

use glam::{IVec2, IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::openings;
use super::permit::Permit;
use crate::agents::{GroupSettings, Movement};
use crate::level::{Cell, Floor, Level, MAX_RUN, SIDE, WAYS_3D};
use crate::math::{floor, lift};

/// Flyers' blocks reach this many metres above the level's highest point.
const SKY: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Class {
    pub movement: Movement,
    /// The narrowest opening that it passes, in cells, or in blocks for a flyer.
    pub width: u8,
    /// The headroom that it needs as floors store it, or in blocks for a flyer.
    pub height: u8,
    /// A floor is too near a wall for its body if the square of the distance to that wall's column is below this.
    fringe: u8,
    /// Whether its fields and routes count crowding. Only walkers' do.
    pub avoids_congestion: bool,
    pub permit: Permit,
}

/// A cell of any class: a floor, a wall cell or a flyer's block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub chunk: u32,
    pub index: u32,
}

impl From<Cell> for Node {
    #[inline(always)]
    fn from(cell: Cell) -> Self {
        Self { chunk: cell.chunk, index: cell.index }
    }
}

impl Class {
    pub fn new(group: &GroupSettings, level: &Level) -> Self {
        // Baking thickens a wall by up to a cell, so an opening is on average one wider than it seems.
        let slack = if level.has_height() { 1.001 } else { 0.001 };
        let needed = |metres: f32, side: f32| (metres / side - slack).ceil().max(1.0) as u8;
        let walks = group.movement == Movement::Pile || (group.movement == Movement::Climb && !level.has_height());
        let (movement, cell) = (if walks { Movement::Walk } else { group.movement }, level.frame.cell);
        if movement == Movement::Fly {
            let side = Airspace::new(level).side;
            let (width, height) = (needed(2.0 * group.radius, side), needed(group.height, side));
            return Self { movement, width, height, fringe: 0, avoids_congestion: false, permit: Permit::default() };
        }
        let radius = group.radius / cell + 0.01;
        let (width, height) =
            (needed(2.0 * group.radius, cell), level.headroom_for(group.height) * u8::from(level.has_height()));
        let avoids_congestion = group.avoids_congestion && movement == Movement::Walk;
        let permit = Permit::new(group);
        Self { movement, width, height, fringe: (radius * radius).ceil() as u8, avoids_congestion, permit }
    }

    /// That of the agents of `group` that have their own `access`. Flyers pass over whatever that would bar.
    pub fn with_access(group: &GroupSettings, access: u32, level: &Level) -> Self {
        Self::new(&GroupSettings { access, ..group.clone() }, level)
    }

    /// What `floor`, which is `cell`, multiplies the cost of its routes by.
    #[inline(always)]
    pub fn cost(&self, level: &Level, cell: Cell, floor: Floor) -> u8 {
        if self.permit.has_costs {
            self.permit.cost(level.surface(cell.chunk, cell.index), floor.cost)
        } else {
            floor.cost
        }
    }

    /// Whether walls hinder it just as they do `other`.
    pub(super) fn is_as_wide_as(&self, other: &Self) -> bool {
        (self.width, self.fringe) == (other.width, other.fringe)
    }

    /// Whether it fits just where `other` does.
    pub fn fits_like(&self, other: &Self) -> bool {
        *self == Self { avoids_congestion: self.avoids_congestion, ..*other }
    }

    /// Whether it is `other` but for where it is admitted.
    pub fn differs_by_permit(&self, other: &Self) -> bool {
        self.permit != other.permit && self.fits_like(&Self { permit: self.permit, ..*other })
    }

    /// How many cells from a wall, beyond those beside it, a floor can be too narrow or too tight.
    pub fn reach(&self) -> i32 {
        i32::from(self.width - 1).max(i32::from(self.fringe.saturating_sub(1).isqrt()))
    }

    /// How many cells away an edit can change whether the body fits. Slanted walls are followed farther.
    pub fn dependence(&self) -> i32 {
        match self.movement {
            Movement::Walk | Movement::Climb if self.width > 2 => i32::from(self.width) + 10,
            _ => self.reach(),
        }
    }

    /// Whether the body fits on `cell`, squeezed against a wall if need be.
    pub fn fits(&self, level: &Level, cell: Cell) -> bool {
        if let Some(wall) = level.wall(cell) {
            let is_admitted = || !level.has_surfaces() || self.permit.admits(level.surface_under(level.position(cell)));
            return (wall.room > MAX_RUN || wall.room >= self.width) && is_admitted();
        }
        let floor = level.floor(cell);
        floor.usable()
            && floor.headroom >= self.height
            && openings::admits(level, cell, self.width.into())
            && self.permit.admits(level.surface(cell.chunk, cell.index))
    }

    /// Whether a body on `floor` would overlap a wall.
    #[inline]
    pub fn is_tight(&self, floor: Floor) -> bool {
        floor.nearest_wall().is_some_and(|wall| wall.length_squared() < self.fringe.into())
    }

    /// Whether a flyer's body fits in `block`.
    pub fn fits_block(&self, air: &Airspace, block: IVec3) -> bool {
        let room = |way: usize, most: u8| {
            (1..i32::from(most)).take_while(|&far| !air.is_solid(block + WAYS_3D[way] * far)).count()
        };
        let across = |way, needed: u8| room(way, needed) + room(way + 1, needed) + 1 >= needed.into();
        air.is_open(block) && across(0, self.width) && across(2, self.width) && across(4, self.height)
    }
}

/// The blocks of the coarse grid that flyers find their way on.
#[derive(Clone, Copy)]
pub(crate) struct Airspace<'a> {
    level: &'a Level,
    /// A block is `1 << shift` cells wide.
    shift: u32,
    /// The side of a block in metres.
    pub side: f32,
    /// Blocks along the side of a chunk, and from bottom to top.
    pub across: i32,
    pub layers: i32,
}

impl<'a> Airspace<'a> {
    #[inline]
    pub fn new(level: &'a Level) -> Self {
        let shift = level.settings.flight_factor.trailing_zeros();
        let side = level.frame.cell * level.settings.flight_factor as f32;
        let layers = (level.frame.layers >> shift) + 2 + (SKY / side) as i32;
        Self { level, shift, side, across: SIDE >> shift, layers: layers * i32::from(level.settings.passes.flight) }
    }

    /// The block that holds `point`, or the top one below it.
    #[inline]
    pub fn block(&self, point: Vec3) -> IVec3 {
        let column = self.level.frame.column(point) >> self.shift;
        let layer = floor((point.y - self.level.frame.origin.y) / self.side);
        IVec3::new(column.x, layer.min(self.layers - 1), column.y)
    }

    #[inline]
    pub fn center(&self, block: IVec3) -> Vec3 {
        self.level.frame.origin + (block.as_vec3() + 0.5) * self.side
    }

    #[inline]
    fn column(&self, block: IVec3) -> IVec2 {
        IVec2::new(block.x, block.z) << self.shift
    }

    #[inline]
    pub fn node(&self, block: IVec3) -> Option<Node> {
        let chunk = self.level.frame.chunk(self.column(block)).filter(|_| (0..self.layers).contains(&block.y))?;
        let inside = self.across - 1;
        let index = (block.y * self.across + (block.z & inside)) * self.across + (block.x & inside);
        Some(Node { chunk, index: index as u32 })
    }

    /// The blocks of `chunk`, in the order of their nodes.
    pub fn blocks(&self, chunk: u32) -> impl Iterator<Item = IVec3> + use<> {
        let first = lift((self.level.frame.corner(chunk) >> self.shift).as_vec2(), 0.0).as_ivec3();
        let bits = self.across.trailing_zeros();
        let inside = self.across - 1;
        let block = move |index: i32| first + IVec3::new(index & inside, index >> (2 * bits), index >> bits & inside);
        (0..self.across * self.across * self.layers).map(block)
    }

    fn is_solid(&self, block: IVec3) -> bool {
        self.level.is_blocked(|chunk| &chunk.flight, self.column(block), block.y)
    }

    /// Whether `block` is empty and not underneath the whole level.
    fn is_open(&self, block: IVec3) -> bool {
        let column = self.column(block);
        let underneath = self.level.frame.chunk(column).is_some_and(|chunk| {
            let solids = self.level.chunks[chunk as usize].flight.column(crate::level::local(column));
            solids.first().is_some_and(|&[start, _]| block.y < start.into())
        });
        !underneath && !self.is_solid(block)
    }
}
