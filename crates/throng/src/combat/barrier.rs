//! Breakable obstacles, and choosing the one that is in an agent's way.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::id::{GoalId, GroupId};
use crate::level::{Cell, Geometry, Level};
use crate::math::{Bounds, floor, is_position, lift};
use crate::nav::Graph;
use crate::spatial::Cylinder;

/// The points of an outline are this many metres apart, or farther if it is longer than this many of them.
const SPACING: f32 = 0.25;
const POINTS: f32 = 64.0;
/// The most obstacles that are examined for one breach, and the most points of each.
const EXAMINED: usize = 96;
const PROBED: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Barrier {
    bounds: Bounds,
    /// Points along its edges, seen from above.
    outline: Vec<Vec2>,
}

/// What a walker cannot get to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum SiegeTarget {
    Target(GoalId),
    Point(Vec3),
}

/// A spot beside an obstacle, which walkers that it keeps from their target head for instead.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Breach {
    pub goal: GoalId,
    pub key: u32,
    pub target: SiegeTarget,
    /// The group of the first to head there, and where that was.
    pub group: GroupId,
    pub origin: Vec3,
}

impl Barrier {
    pub fn new(geometry: &Geometry) -> Self {
        let bounds = geometry.bounds();
        let spacing = SPACING.max((bounds.max - bounds.min).xz().max_element() / POINTS);
        let (mut known, mut outline) = (BTreeSet::new(), Vec::new());
        for [a, b, c] in geometry.meshes.iter().flat_map(|mesh| &mesh.triangles) {
            for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|end| end.xz())) {
                let steps = (from.distance(to) / spacing) as u32 + 1;
                let points = (0..steps).map(|step| from.lerp(to, step as f32 / steps as f32));
                outline.extend(points.filter(|point| known.insert((*point / spacing).to_array().map(floor))));
            }
        }
        Self { bounds, outline }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let is_in_range = |&point: &Vec2| is_position(lift(point, 0.0));
        let has_bounds = is_position(self.bounds.min) && is_position(self.bounds.max);
        require(self.outline.is_empty() || has_bounds, "an obstacle's bounds are in range")?;
        require(self.outline.iter().all(is_in_range), "an obstacle's outline is in range")
    }

    /// Its part nearest to `from`, as wide as a bake may have thickened it.
    pub fn nearest(&self, from: Vec3, level: &Level) -> Cylinder {
        let distance = |point: &Vec2| point.distance_squared(from.xz());
        let point = self.outline.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).copied().unwrap_or_default();
        let inside = point + (self.bounds.center().xz() - point).clamp_length_max(0.01);
        let y =
            if level.is_flat() { from.y } else { from.y.min(self.bounds.max.y - 0.01).max(self.bounds.min.y + 0.01) };
        Cylinder { feet: lift(inside, y - 0.9), radius: level.frame.cell, height: 1.8 }
    }

    /// Floors round it that bodies of `graph` fit on.
    fn surroundings<'a>(&'a self, level: &'a Level, graph: &'a Graph) -> impl Iterator<Item = (Cell, Vec3)> {
        let away = (f32::from(graph.class.width) * 0.5 + 1.5) * level.frame.cell;
        let y = self.bounds.min.y + 1.0_f32.min(0.5 * (self.bounds.max.y - self.bounds.min.y));
        let points = self.outline.iter().step_by(self.outline.len().div_ceil(PROBED).max(1));
        let round = points.flat_map(move |&point| [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| point + way * away));
        round.filter_map(move |point| {
            let cell = level.floor_under(lift(point, if level.is_flat() { 0.0 } else { y }))?;
            graph.has(cell.into()).then(|| (cell, level.position(cell)))
        })
    }

    /// The obstacle to break on the way from one floor to another, and a spot beside it that can be reached. One that has
    /// the far floor's side on its other side is best, and then the one that is least out of the way.
    pub fn choose(all: &BTreeMap<u32, Self>, level: &Level, graph: &Graph, ends: [Cell; 2]) -> Option<(u32, Vec3)> {
        let [from, to] = ends.map(|cell| level.position(cell));
        let detour = |point: Vec3| from.distance(point) + 1.1 * point.distance(to);
        let mut order = Vec::from_iter(all.iter().map(|(&key, own)| (detour(own.bounds.center()), key, own)));
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let joins = |from: Cell, to: Cell| graph.joins(from.into(), to.into()) == Some(true);
        let mut best: Option<((u8, f32), u32, Vec3)> = None;
        for (_, key, barrier) in order.into_iter().take(EXAMINED) {
            let round = Vec::from_iter(barrier.surroundings(level, graph));
            let leads_on = round.iter().any(|&(cell, _)| joins(cell, ends[1]));
            let divides = round.iter().any(|&(cell, _)| !joins(ends[0], cell));
            for &(_, spot) in round.iter().filter(|&&(cell, _)| joins(ends[0], cell)) {
                let rank = (2 - u8::from(leads_on) - u8::from(divides), detour(spot));
                best = best.filter(|best| best.0 <= rank).or(Some((rank, key, spot)));
            }
            if best.is_some_and(|best| best.0.0 == 0) {
                break;
            }
        }
        // One with nothing beyond it may be the outer layer of a wall, but only if it touches another.
        let touches = |key: u32| {
            let grown = all[&key].bounds.grown(Vec3::splat(level.frame.cell));
            all.iter().any(|(&other, own)| other != key && !grown.intersection(own.bounds).is_empty())
        };
        best.filter(|best| best.0.0 < 2 || touches(best.1)).map(|(_, key, spot)| (key, spot))
    }
}
