//! Routes: one walker's way to a goal of its own.
//!
//! A [`search`] goes from sector to sector over the [`gates`] between them. Only the way that it finds is followed cell
//! by cell, and that is pulled [`taut`] and its corners rounded by a [`curve`]. The [`cache`] keeps long routes, for
//! others to [`join`]. A [`query`] puts these together.

mod cache;
mod curve;
mod ends;
mod gates;
mod join;
mod line;
mod query;
mod room;
mod search;
mod sheets;
mod shortest;
mod taut;
mod widen;

pub(crate) use cache::Cache;
pub(crate) use curve::Bend;
pub(crate) use ends::Ends;
pub(super) use gates::Table;
use glam::{Vec2, Vec3, Vec3Swizzles};
pub(crate) use line::Ground;
pub(crate) use query::{Answer, Query, Request, Scratch, TABLE as TABLE_WORK};
use serde::{Deserialize, Serialize};
pub(super) use sheets::Sheet;

use super::history::Revision;
use crate::error::{Invalid, require};
use crate::level::{Cell, Level};
use crate::math::is_position;

/// How a route goes on from a corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Leg {
    /// Straight on the map, over the floors in between.
    Walk,
    /// Over an edge.
    Drop,
    /// By a passage.
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Corner {
    pub position: Vec3,
    /// How far before and after it its curve reaches, where the most is half of its shorter leg.
    round: u16,
    pub onward: Leg,
}

/// A corner while its route is being made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Point {
    cell: Cell,
    /// In cells from the level's origin.
    at: Vec2,
    onward: Leg,
}

impl Point {
    fn middle_of(cell: Cell) -> Self {
        Self { cell, at: cell.column.as_vec2() + 0.5, onward: Leg::Walk }
    }

    /// Whether it is on a floor that the body fits on.
    fn is_on(&self, ground: &Ground) -> bool {
        let level = ground.level;
        level.has_floor(self.cell)
            && ground.graph.has(self.cell.into())
            && is_over(level, ground.position(self.cell, self.at))
    }
}

/// Whether `point` is over or under `level`, as far as rounding lets that be told.
fn is_over(level: &Level, point: Vec3) -> bool {
    let space = level.frame.bounds().grown(Vec3::splat(level.frame.cell + 1.0));
    is_position(point) && space.nearest(point).xz() == point.xz()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Route {
    /// From its start to its end.
    pub corners: Vec<Corner>,
    /// Its length in metres, with each stretch times the cost of its floor.
    pub cost: f32,
    /// The level's revision when it was last known to be open, and to have no cheaper rival.
    pub revision: Revision,
}

impl Route {
    /// The length from corner `first` on, by straight lines.
    pub fn length_from(&self, first: usize) -> f32 {
        self.corners[first..].windows(2).map(|leg| leg[0].position.distance(leg[1].position)).sum()
    }

    /// It may have no corners, and need not be open.
    pub fn validate(&self) -> Result<(), Invalid> {
        require(self.cost.is_finite(), "a route's cost is finite")?;
        require(self.corners.iter().all(|corner| is_position(corner.position)), "a route's corners lie in range")
    }

    /// Like [`Self::validate`], for one that a search has found on `level`.
    fn validate_found(&self, level: &Level) -> Result<(), Invalid> {
        self.validate()?;
        require(!self.corners.is_empty(), "a route that was found has a corner")?;
        require(self.corners.iter().all(|corner| is_over(level, corner.position)), "a route stays in its level")
    }
}
