//! Straightening: from a way that goes cell by cell to a few corners, each in sight of the next.

use glam::{IVec2, Vec2};

use super::line::Walk;
use super::sheets::Verdict;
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
    place: Place,
    cost: f32,
    squeezes: u32,
}

#[derive(Clone, Copy)]
enum Place {
    Point(Point),
    /// The middle of a plain column. Few marks are ever looked at, so its floor is found only then.
    Plain(IVec2),
}

impl Mark {
    fn point(&self, ground: &Ground) -> Point {
        match self.place {
            Place::Point(point) => point,
            Place::Plain(column) => {
                Point::middle_of(ground.level.floors_in(column).next().expect("a plain column has a floor").0)
            }
        }
    }
}

/// Marks the columns that the line from `from` to `to` passes between its ends, all plain and of the cost `rate`.
fn mark_plain(marks: &mut Vec<Mark>, [from, to]: [Vec2; 2], rate: f32, (cost, squeezes): (f32, u32)) {
    let mut crossing = Crossing::new(from, to);
    let whole = rate * from.distance(to);
    let Some((_, mut entered)) = crossing.next() else { return };
    let mut column = crossing.column;
    while let Some((_, left)) = crossing.next() {
        marks.push(Mark { place: Place::Plain(column), cost: cost + 0.5 * (entered + left) * whole, squeezes });
        column = crossing.column;
        entered = left;
    }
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
    /// Adds the corners of `way` to `corners`. Its points are neighbours, or have a plain line between them. No leg
    /// passes over `longest` cells.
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
        let mut last = None::<(Point, f32)>;
        let (mut cost, mut squeezes) = (0.0, 0);
        for point in points {
            let rate = f32::from(ground.cost(point.cell));
            if let Some((before, rate_before)) = last.replace((point, rate)) {
                if (point.cell.column - before.cell.column).abs().max_element() > 1 {
                    mark_plain(&mut self.marks, [before.at, point.at], rate, (cost, squeezes));
                }
                cost += 0.5 * (rate + rate_before) * before.at.distance(point.at);
            }
            squeezes += u32::from(ground.is_tight(point.cell));
            self.marks.push(Mark { place: Place::Point(point), cost, squeezes });
        }
    }

    /// Marks the cells under the legs of the first pass.
    fn mark_legs(&mut self, ground: &Ground) {
        self.marks.clear();
        let (mut cost, mut squeezes) = (0.0, 0);
        for leg in self.forwards.windows(2) {
            let (mut point, mut entered, length) = (leg[0], 0.0, leg[0].at.distance(leg[1].at));
            if let Verdict::Plain(rate) = ground.sweep(leg[0].at, leg[1].at) {
                self.marks.push(Mark { place: Place::Point(point), cost, squeezes });
                mark_plain(&mut self.marks, [leg[0].at, leg[1].at], rate.into(), (cost, squeezes));
                cost += f32::from(rate) * length;
                continue;
            }
            for (way, share) in Crossing::new(leg[0].at, leg[1].at) {
                let stretch = f32::from(ground.cost(point.cell)) * (share - entered) * length;
                squeezes += u32::from(ground.is_tight(point.cell));
                let middle = cost + if entered > 0.0 { 0.5 * stretch } else { 0.0 };
                self.marks.push(Mark { place: Place::Point(point), cost: middle, squeezes });
                let Some(next) = ground.step(point.cell, way) else { break };
                (point, entered, cost) = (Point::middle_of(next), share, cost + stretch);
            }
            cost += f32::from(ground.cost(leg[1].cell)) * (1.0 - entered) * length;
        }
        let point = self.forwards[self.forwards.len() - 1];
        squeezes += u32::from(ground.is_tight(point.cell));
        self.marks.push(Mark { place: Place::Point(point), cost, squeezes });
    }
}

/// Fills `corners` by going each time to the farthest mark that a line serves as well as the way. Returns their cost.
fn shortcut(ground: &Ground, marks: &[Mark], longest: usize, corners: &mut Vec<Point>) -> f32 {
    corners.clear();
    corners.push(marks[0].point(ground));
    let (mut from, mut total) = (0, 0.0);
    while from + 1 < marks.len() {
        let (start, last) = (&marks[from], (marks.len() - 1).min(from.saturating_add(longest)));
        let origin = start.point(ground);
        let slack = SLACK * f32::from(ground.cost(origin.cell));
        let cost_to = |to: usize| {
            let (end, point) = (&marks[to], marks[to].point(ground));
            let walk = ground.between(&origin, &point)?;
            let tight_ends = || u32::from(ground.is_tight(origin.cell)) + u32::from(ground.is_tight(point.cell));
            let has_room =
                walk.squeezes == 0 || walk.squeezes <= 2 * (end.squeezes.abs_diff(start.squeezes) + tight_ends());
            (walk.cost <= (end.cost - start.cost).abs() + slack && has_room).then_some(walk.cost)
        };
        // In strides that grow until one fails, and then by halves.
        let (mut good, mut bad, mut stride) = (from + 1, last + 1, 3);
        let mut cost = ground.between(&origin, &marks[good].point(ground)).map_or(GRAZE, |walk| walk.cost);
        while good + 1 < bad {
            let next = if bad > last { last.min(good + stride) } else { (good + bad) / 2 };
            match cost_to(next) {
                Some(found) => (good, cost, stride) = (next, found, stride * 3),
                None => bad = next,
            }
        }
        corners.push(marks[good].point(ground));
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
