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
mod search;
mod shortest;
mod taut;
mod widen;

pub(crate) use cache::Cache;
pub(crate) use curve::Bend;
pub(crate) use ends::Ends;
pub(super) use gates::Table;
use glam::{Vec2, Vec3};
pub(crate) use line::Ground;
pub(crate) use query::{Answer, Query, Request, Scratch, TABLE as TABLE_WORK};
use serde::{Deserialize, Serialize};

use super::history::Revision;
use crate::level::Cell;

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
}
