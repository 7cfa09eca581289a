//! Joining a known route from near its start, and leaving it near its end.

use glam::Vec3;

use super::{Corner, Ground, Leg, Point};

/// A route is joined this many cells beyond its nearest point, which leaves the local search room to cut across.
const LEAD: f32 = 24.0;
/// That nearest point is looked for within this many cells of the route's end, and may be this far off.
const NEAR: f32 = 64.0;
/// A route under this many cells long would be all joining and leaving, and is not kept.
pub(super) const SHORTEST_KEPT: f32 = 2.5 * LEAD;

/// A place on a route: a leg, and a share of it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Place(pub usize, pub f32);

/// Where a way from `start` to `goal` joins `corners`, and where it leaves them.
pub(super) fn places(corners: &[Corner], start: Vec3, goal: Vec3, cell: f32) -> Option<[Place; 2]> {
    let legs = || corners.windows(2).map(|leg| [leg[0].position, leg[1].position]).enumerate();
    let on = lead(legs(), start, cell)?;
    let Place(leg, share) = lead(legs().rev().map(|(leg, [from, to])| (leg, [to, from])), goal, cell)?;
    Some([on, Place(leg, 1.0 - share)]).filter(|[on, off]| on < off)
}

/// The place [`LEAD`] beyond the point of `legs` that is nearest to `end`.
fn lead(legs: impl Iterator<Item = (usize, [Vec3; 2])> + Clone, end: Vec3, cell: f32) -> Option<Place> {
    let (mut gone, mut nearest, mut least) = (0.0, None, NEAR * cell);
    for (_, [from, to]) in legs.clone() {
        let length = from.distance(to).max(1e-6);
        let along = ((end - from).dot(to - from) / length).clamp(0.0, length).min(NEAR * cell - gone);
        let distance = from.lerp(to, along / length).distance(end);
        if distance < least {
            (nearest, least) = (Some(gone + along), distance);
        }
        gone += length;
        if gone >= NEAR * cell {
            break;
        }
    }
    let mut left = nearest? + LEAD * cell + least;
    legs.into_iter().find_map(|(leg, [from, to])| {
        left -= from.distance(to);
        (left < 0.0).then(|| Place(leg, 1.0 + left / from.distance(to)))
    })
}

impl Ground<'_> {
    /// The point at `place`, if that is on a leg which is walked.
    pub(super) fn point_at(&self, corners: &[Corner], Place(leg, share): Place) -> Option<Point> {
        let from = self.point(&corners[leg]).filter(|from| from.onward == Leg::Walk)?;
        let at = from.at.lerp(self.level.frame.flat(corners[leg + 1].position), share);
        // By way of metres, so that the corner made of it is in the same cell.
        let at = self.level.frame.flat(self.position(from.cell, at));
        Some(Point { cell: self.trace(from.cell, from.at, at)?, at, onward: Leg::Walk })
    }
}
