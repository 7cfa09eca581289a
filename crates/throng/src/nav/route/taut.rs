//! Straightening: from a way that goes cell by cell to a few corners, each in sight of the next.

use super::line::Walk;
use super::{Ground, Leg, Point};
use crate::level::Crossing;

/// A line may cost this many cells of its first floor more than the way that it replaces. Corners are the middles of
/// cells, so even a straight way is not measured exactly.
const SLACK: f32 = 0.75;

/// What a step that leaves too little margin counts as, when the two passes are compared.
const GRAZE: f32 = 1000.0;

/// A cell of a way, with the way's cost and squeezes up to and including it.
#[derive(Clone, Copy)]
struct Mark {
    point: Point,
    cost: f32,
    squeezes: u32,
}

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Puller {
    marks: Vec<Mark>,
    forwards: Vec<Point>,
    backwards: Vec<Point>,
}

crate::workers::clones_empty!(Puller);

impl Puller {
    /// Adds the corners of `way`, whose points are neighbours, to `corners`. No leg passes over `longest` points.
    pub fn pull(&mut self, ground: &Ground, way: &[Point], longest: usize, corners: &mut Vec<Point>) {
        for piece in way.split_inclusive(|point| point.onward != Leg::Walk) {
            // Going on as far as can be seen turns late. Doing so again from the other end finds the true corners.
            self.mark(ground, piece.iter().copied());
            let first = shortcut(ground, &self.marks, longest, &mut self.forwards);
            let mut best = &mut self.forwards;
            if best.len() > 2 {
                self.mark_legs(ground);
                self.marks.reverse();
                let second = shortcut(ground, &self.marks, longest, &mut self.backwards);
                self.backwards.reverse();
                best = if second < first { &mut self.backwards } else { &mut self.forwards };
            }
            let start = corners.len();
            for &corner in best.iter() {
                corners.push(Point { onward: Leg::Walk, ..corner });
                while longest == usize::MAX && corners.len() >= start + 3 && ground.skip(corners, corners.len() - 2) {}
            }
            corners.last_mut().into_iter().for_each(|last| last.onward = piece[piece.len() - 1].onward);
        }
    }

    fn mark(&mut self, ground: &Ground, points: impl Iterator<Item = Point>) {
        self.marks.clear();
        for point in points {
            let (rate, tight) = (f32::from(ground.level.floor(point.cell).cost), ground.is_tight(point.cell));
            let (cost, squeezes) = self.marks.last().map_or((0.0, 0), |last| {
                let mean = 0.5 * (rate + f32::from(ground.level.floor(last.point.cell).cost));
                (last.cost + mean * last.point.at.distance(point.at), last.squeezes)
            });
            self.marks.push(Mark { point, cost, squeezes: squeezes + u32::from(tight) });
        }
    }

    /// Marks the cells under the legs of the first pass.
    fn mark_legs(&mut self, ground: &Ground) {
        self.marks.clear();
        let (mut cost, mut squeezes) = (0.0, 0);
        for leg in self.forwards.windows(2) {
            let (mut point, mut entered, length) = (leg[0], 0.0, leg[0].at.distance(leg[1].at));
            for (way, share) in Crossing::new(leg[0].at, leg[1].at) {
                let stretch = f32::from(ground.level.floor(point.cell).cost) * (share - entered) * length;
                squeezes += u32::from(ground.is_tight(point.cell));
                self.marks.push(Mark { point, cost: cost + if entered > 0.0 { 0.5 * stretch } else { 0.0 }, squeezes });
                let Some(next) = ground.step(point.cell, way) else { break };
                (point, entered, cost) = (Point::middle_of(next), share, cost + stretch);
            }
            cost += f32::from(ground.level.floor(leg[1].cell).cost) * (1.0 - entered) * length;
        }
        let point = self.forwards[self.forwards.len() - 1];
        self.marks.push(Mark { point, cost, squeezes: squeezes + u32::from(ground.is_tight(point.cell)) });
    }
}

/// Fills `corners` by going each time to the farthest mark that a line serves as well as the way. Returns their cost.
fn shortcut(ground: &Ground, marks: &[Mark], longest: usize, corners: &mut Vec<Point>) -> f32 {
    corners.clear();
    corners.push(marks[0].point);
    let (mut from, mut total) = (0, 0.0);
    while from + 1 < marks.len() {
        let (start, last) = (&marks[from], (marks.len() - 1).min(from.saturating_add(longest)));
        let (slack, tight) =
            (SLACK * f32::from(ground.level.floor(start.point.cell).cost), ground.is_tight(start.point.cell));
        let cost_to = |to: usize| {
            let (end, walk) = (&marks[to], ground.between(&start.point, &marks[to].point)?);
            let squeezes = 2
                * (end.squeezes.abs_diff(start.squeezes)
                    + u32::from(tight)
                    + u32::from(ground.is_tight(end.point.cell)));
            (walk.cost <= (end.cost - start.cost).abs() + slack && walk.squeezes <= squeezes).then_some(walk.cost)
        };
        // In strides that grow until one fails, and then by halves.
        let (mut good, mut bad, mut stride) = (from + 1, last + 1, 3);
        let mut cost = ground.between(&start.point, &marks[good].point).map_or(GRAZE, |walk| walk.cost);
        while good + 1 < bad {
            let next = if bad > last { last.min(good + stride) } else { (good + bad) / 2 };
            match cost_to(next) {
                Some(found) => (good, cost, stride) = (next, found, stride * 3),
                None => bad = next,
            }
        }
        corners.push(marks[good].point);
        (from, total) = (good, total + cost);
    }
    total
}

impl Ground<'_> {
    /// Removes corner `index` if a line from the one before it to the one after it serves as well.
    pub(super) fn skip(&self, corners: &mut Vec<Point>, index: usize) -> bool {
        let Some(&[before, own, after]) = index.checked_sub(1).and_then(|first| corners.get(first..index + 2)) else {
            return false;
        };
        let serves = |line: Walk| {
            let (first, second) = (self.measure(&before, &own), self.measure(&own, &after));
            line.cost <= first.cost + second.cost + 1e-3 && line.squeezes <= first.squeezes + second.squeezes
        };
        let skipped = [before, own].iter().all(|corner| corner.onward == Leg::Walk)
            && self.between(&before, &after).is_some_and(serves);
        if skipped {
            corners.remove(index);
        }
        skipped
    }
}
