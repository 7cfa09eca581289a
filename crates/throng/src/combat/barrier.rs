//! Breakable obstacles, and choosing the one that is in an agent's way.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Invalid, check, require};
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
/// The side of a square of the index, in metres.
const SQUARE: f32 = 16.0;
/// A gap is new for this many reviews of the sieges. This many are kept.
const GAP_REVIEWS: u8 = 8;
const MOST_GAPS: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Barrier {
    bounds: Bounds,
    /// Points along its edges, seen from above.
    outline: Vec<Vec2>,
    /// The metres of going round that breaking it is worth. At 0 any way round is better.
    pub cost: f32,
}

/// The breakable obstacles, by their fixtures' keys.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Barriers {
    all: BTreeMap<u32, Barrier>,
    /// Each square that one reaches into, with its key.
    squares: BTreeSet<(i32, i32, u32)>,
    /// Where some have lately gone, and for how many more reviews that counts.
    gaps: Vec<(Vec3, u8)>,
}

impl Barriers {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn get(&self, key: u32) -> Option<&Barrier> {
        self.all.get(&key)
    }

    /// Each that has a cost, with its key.
    pub fn costs(&self) -> impl Iterator<Item = (u32, f32)> {
        self.all.iter().map(|(&key, barrier)| (key, barrier.cost)).filter(|&(_, cost)| cost > 0.0)
    }

    pub fn set_cost(&mut self, key: u32, cost: f32) -> Result<(), Error> {
        check("the distance that breaking costs", cost, 0.0, 1e6)?;
        self.all.get_mut(&key).ok_or(Error::Unknown { what: "breakable obstacle" })?.cost = cost;
        Ok(())
    }

    /// Adds one, or gives it another shape.
    pub fn insert(&mut self, key: u32, geometry: &Geometry) {
        let cost = self.take(key).map_or(0.0, |old| old.cost);
        let barrier = Barrier { cost, ..Barrier::new(geometry) };
        self.squares.extend(barrier.squares().map(|[x, z]| (x, z, key)));
        self.all.insert(key, barrier);
    }

    pub fn remove(&mut self, key: u32) {
        if let Some(barrier) = self.take(key).filter(|barrier| barrier.cost > 0.0 && !barrier.outline.is_empty()) {
            self.gaps.truncate(MOST_GAPS - 1);
            self.gaps.insert(0, (barrier.bounds.center(), GAP_REVIEWS));
        }
    }

    fn take(&mut self, key: u32) -> Option<Barrier> {
        let barrier = self.all.remove(&key)?;
        for [x, z] in barrier.squares() {
            self.squares.remove(&(x, z, key));
        }
        Some(barrier)
    }

    /// The one whose cells hold `point`, which is on the face of a wall.
    pub fn at(&self, point: Vec3, level: &Level) -> Option<u32> {
        let [x, z] = square_of(point.xz());
        let margin =
            lift(Vec2::splat(1.5 * level.frame.cell), if level.is_flat() { 1e6 } else { 1.5 * level.frame.cell });
        let keys = self.squares.range((x, z, 0)..=(x, z, u32::MAX)).map(|&(.., key)| key);
        let near = keys.filter_map(|key| Some((key, self.all.get(&key)?.bounds)));
        let distance = |bounds: Bounds| bounds.nearest(point).xz().distance(point.xz());
        let holding = near.filter(|(_, bounds)| bounds.grown(margin).nearest(point) == point);
        holding.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))).map(|(key, _)| key)
    }

    /// The keys of those whose box comes within `reach` of `point`, seen from above.
    pub fn near(&self, point: Vec3, reach: f32) -> Vec<u32> {
        let is_near = |own: &Barrier| own.bounds.nearest(point).xz().distance(point.xz()) <= reach;
        self.all.iter().filter(|(_, own)| is_near(own)).map(|(&key, _)| key).collect()
    }

    /// Whether one has just gone within `reach` of `point`, so that the ways round it are not known yet.
    pub fn has_new_gap(&self, point: Vec3, reach: f32) -> bool {
        self.gaps.iter().any(|(gap, _)| gap.distance(point) <= reach)
    }

    pub fn age_gaps(&mut self) {
        self.gaps.retain_mut(|(_, reviews)| {
            *reviews = reviews.saturating_sub(1);
            *reviews > 0
        });
    }

    /// What all of them lie in.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.all.values().flat_map(|barrier| [barrier.bounds.min, barrier.bounds.max]))
    }

    /// A snapshot knows only which there are.
    pub fn update_snapshot(&self, copy: &mut Self) {
        let costs = |all: &Self| Vec::from_iter(all.costs());
        if !copy.all.keys().eq(self.all.keys()) || costs(copy) != costs(self) {
            copy.all.clone_from(&self.all);
        }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        self.all.values().try_for_each(Barrier::validate)
    }
}

fn square_of(point: Vec2) -> [i32; 2] {
    (point / SQUARE).to_array().map(floor)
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
    fn new(geometry: &Geometry) -> Self {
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
        Self { bounds, outline, cost: 0.0 }
    }

    /// The squares that its outline is in or beside.
    fn squares(&self) -> impl Iterator<Item = [i32; 2]> + use<> {
        let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        let near = self.outline.iter().flat_map(|&point| corners.map(|corner| square_of(point + 2.0 * corner)));
        BTreeSet::from_iter(near).into_iter()
    }

    fn validate(&self) -> Result<(), Invalid> {
        let is_in_range = |&point: &Vec2| is_position(lift(point, 0.0));
        let has_bounds = is_position(self.bounds.min) && is_position(self.bounds.max);
        require(self.outline.is_empty() || has_bounds, "an obstacle's bounds are in range")?;
        require(self.cost >= 0.0, "an obstacle's cost is in range")?;
        require(self.outline.iter().all(is_in_range), "an obstacle's outline is in range")
    }

    pub fn center(&self) -> Vec3 {
        self.bounds.center()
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
}

impl Barriers {
    /// The obstacle to break on the way from one floor to another, and a spot beside it that can be reached. One that has
    /// the far floor's side on its other side is best, and then the one that is least out of the way.
    pub fn choose(&self, level: &Level, graph: &Graph, ends: [Cell; 2]) -> Option<(u32, Vec3)> {
        let all = &self.all;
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
