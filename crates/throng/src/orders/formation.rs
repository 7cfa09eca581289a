//! Formations: a place in rows and columns for each agent of a group.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::level::{Crossing, Level, WAYS};
use crate::math::lift;
use crate::nav::{Class, floor_of};

/// Places in a row differ by less than this many metres in how far ahead they are.
const SAME_ROW: f32 = 0.01;

/// Rows round a point, and how a group goes there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Formation {
    /// The middle of the rows.
    pub center: Vec3,
    /// The places in a row. 0 makes a square.
    pub columns: u32,
    /// The distance between places. 0 is three times the largest radius.
    pub spacing: f32,
    /// The way that the rows face. Zero is the way that the group comes, or with `keeps_facing` the way it faces now.
    pub facing: Vec3,
    /// Whether walkers keep the shape on the way, at the pace of the slowest.
    pub keeps_shape: bool,
    /// Whether they face so on the way too, and so step back or sideways without turning.
    pub keeps_facing: bool,
}

impl Formation {
    /// A square round `center`.
    pub fn at(center: Vec3) -> Self {
        Self { center, ..Self::default() }
    }
}

pub(super) fn mean(vectors: impl ExactSizeIterator<Item = Vec3>) -> Vec2 {
    let count = vectors.len().max(1) as f64;
    (vectors.map(|vector| vector.xz().as_dvec2()).sum::<glam::DVec2>() / count).as_vec2()
}

/// A place round `center` for each of `starts`. Places that walls cut off from the rest are left out, and the
/// formation grows longer, or else wider, instead. With no `class` nothing is in the way.
pub(super) fn arrange(
    level: &Level,
    class: Option<Class>,
    starts: &[Vec3],
    (center, forward): (Vec3, Vec2),
    columns: usize,
    spacing: f32,
) -> Vec<Vec3> {
    let size = IVec2::new(columns as i32, starts.len().div_ceil(columns) as i32);
    // Twice a place's distance from the middle, in places: to the side, and back.
    let doubled = |place: IVec2| 2 * place - (1 - size % 2);
    let spot = |place: IVec2| {
        let from_center = doubled(place).as_vec2() * (0.5 * spacing);
        center + lift(forward.perp() * from_center.x - forward * from_center.y, 0.0)
    };
    let walk = |from: Vec3, to: Vec3| {
        let Some(class) = class else { return Some(to) };
        let (start, from) = floor_of(level, from)?;
        let cell = Crossing::new(level.frame.flat(from), level.frame.flat(to))
            .try_fold(start, |cell, (way, _)| level.step(cell, way))?;
        (class.fits(level, cell) && !class.is_tight(level.floor(cell))).then(|| level.on_floor(cell, to))
    };

    let (mut places, mut seen, mut found) = (Vec::new(), BTreeSet::new(), Vec::new());
    let mut frontier = BinaryHeap::new();
    let mut offer = |place: IVec2, from: Vec3, frontier: &mut BinaryHeap<_>, found: &mut Vec<(IVec2, Vec3)>| {
        if let Some(position) = (!seen.contains(&place.to_array())).then(|| walk(from, spot(place))).flatten() {
            let apart = doubled(place).abs();
            // The rear row is the one left short.
            let row = if apart.y < size.y { place.y + size.y } else { 2 * size.y + apart.y };
            let rank = if apart.x < size.x { (0, row) } else { (1, apart.max_element()) };
            seen.insert(place.to_array());
            frontier.push(Reverse((rank, apart.x, found.len())));
            found.push((place, position));
        }
    };
    (0..9).for_each(|near| offer(IVec2::new(near % 3, near / 3) - 1, center, &mut frontier, &mut found));
    while let Some(Reverse((.., index))) = frontier.pop().filter(|_| places.len() < starts.len()) {
        let (place, position) = found[index];
        places.push((place, position));
        WAYS.into_iter().for_each(|way| offer(place + way, position, &mut frontier, &mut found));
    }

    places.sort_by_key(|(place, _)| (place.y, place.x));
    let rows = places.chunk_by(|a, b| a.0.y == b.0.y).map(|row| row.iter().map(|&(_, position)| position));
    deal(starts, forward, rows, center)
}

/// Shares out `places`, which face `facing`, anew among agents at `starts` who set off along `forward`.
pub(super) fn deal_again(starts: &[Vec3], forward: Vec2, mut places: Vec<Vec3>, facing: Vec2) -> Vec<Vec3> {
    let ahead = |place: &Vec3| place.xz().dot(facing);
    places.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));
    let rows = places.chunk_by_mut(|a, b| ahead(a) - ahead(b) < SAME_ROW).map(|row| {
        row.sort_by(|a, b| facing.perp_dot(a.xz()).total_cmp(&facing.perp_dot(b.xz())));
        row.iter().copied()
    });
    deal(starts, forward, rows, Vec3::ZERO)
}

/// The foremost agents take the front row, each on its own side, so that few paths cross. Any left over get `spare`.
fn deal(
    starts: &[Vec3],
    forward: Vec2,
    rows: impl Iterator<Item: ExactSizeIterator<Item = Vec3>>,
    spare: Vec3,
) -> Vec<Vec3> {
    let mut order = Vec::from_iter(0..starts.len());
    let along =
        |axis: Vec2| move |a: &usize, b: &usize| starts[*a].xz().dot(axis).total_cmp(&starts[*b].xz().dot(axis));
    order.sort_by(along(-forward));
    let (mut given, mut left) = (vec![spare; starts.len()], &mut order[..]);
    for row in rows {
        let agents = left.split_off_mut(..row.len()).unwrap_or_default();
        agents.sort_by(along(forward.perp()));
        agents.iter().zip(row).for_each(|(&agent, position)| given[agent] = position);
    }
    given
}
