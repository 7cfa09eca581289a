//! Straight lines over floors: whether a body can walk one, and what it costs.

use glam::{IVec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::sheets::Verdict;
use super::{Bend, Corner, Leg, Point, Route};
use crate::level::{Area, Cell, Crossing, Level};
use crate::math::{floor, lift};
use crate::nav::{Congestion, Graph};

/// A route keeps its middle at least this share of a cell from where the body does not fit, and at most that.
const MARGINS: [f32; 2] = [0.05, 0.49];

/// A line of this many cells is long, and its pieces have at least this many.
pub(super) const LONG: f32 = 64.0;
const PIECE: f32 = 16.0;

/// A level as one body finds it.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub level: &'a Level,
    pub graph: &'a Graph,
    /// In cells. The graph keeps a body clear of walls by whole cells, and this is the rest.
    pub(super) margin: f32,
    /// Beyond the root of this many cells from a wall, the margin is sure to be clear.
    near: i32,
    /// What a search is to count, for a walker that is held up.
    pub congestion: Option<&'a Congestion>,
}

/// What a line came to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Walk {
    pub end: Cell,
    /// In cells.
    pub cost: f32,
    /// The cells at which the body overlaps a wall.
    pub squeezes: u32,
}

impl<'a> Ground<'a> {
    pub fn new(level: &'a Level, graph: &'a Graph, radius: f32) -> Self {
        // In twentieths, so that bodies of about one size share their routes.
        let margin = ((radius * level.frame.scale * 20.0 + 0.2).ceil() / 20.0).clamp(MARGINS[0], MARGINS[1]);
        let near = graph.class.reach() as f32 + 1.42;
        Self { level, graph, margin, near: (near * near) as i32, congestion: None }
    }

    #[inline(always)]
    pub(super) fn step(&self, cell: Cell, way: usize) -> Option<Cell> {
        self.level.step(cell, way).filter(|&next| self.graph.has(next.into()))
    }

    #[inline(always)]
    pub(super) fn cost(&self, cell: Cell) -> u8 {
        self.graph.class.cost(self.level, cell, self.level.floor(cell))
    }

    #[inline(always)]
    pub(super) fn is_tight(&self, cell: Cell) -> bool {
        self.graph.class.is_tight(self.level.floor(cell))
    }

    pub(super) fn point(&self, corner: &Corner) -> Option<Point> {
        let (cell, at) = (self.level.floor_at(corner.position)?, self.level.frame.flat(corner.position));
        Some(Point { cell, at, onward: corner.onward })
    }

    pub(super) fn position(&self, cell: Cell, at: Vec2) -> Vec3 {
        let frame = &self.level.frame;
        self.level.on_floor(cell, frame.origin + lift(at * frame.cell, 0.0))
    }

    /// The floor that the middle of a body gets to from `cell` by the line from `from` to `to`.
    #[inline]
    pub(super) fn trace(&self, cell: Cell, from: Vec2, to: Vec2) -> Option<Cell> {
        Crossing::new(from, to).try_fold(cell, |cell, (way, _)| self.step(cell, way))
    }

    /// The walk from `from` to `to`, if that is where the line leads. Either may be nearer to a wall than the margin.
    #[inline]
    pub(super) fn between(&self, from: &Point, to: &Point) -> Option<Walk> {
        let is_long = from.at.distance_squared(to.at) >= LONG * LONG;
        match if is_long { Verdict::Unsure } else { self.sweep(from.at, to.at) } {
            Verdict::Plain(cost) => {
                Some(Walk { end: to.cell, cost: f32::from(cost) * from.at.distance(to.at), squeezes: 0 })
            }
            Verdict::Shut => None,
            Verdict::Unsure => self.walk_where_unsure(from.cell, from.at, to.at).filter(|walk| walk.end == to.cell),
        }
    }

    /// Like [`Self::walk`]. A long line is cut into pieces, and those over plain ground are not walked.
    pub(super) fn walk_where_unsure(&self, start: Cell, from: Vec2, to: Vec2) -> Option<Walk> {
        let length = from.distance(to);
        if from.distance_squared(to) < LONG * LONG {
            return self.walk::<false>(start, from, to);
        }
        let pieces = (length / PIECE) as usize;
        let point = |joint: usize| if joint == pieces { to } else { from.lerp(to, joint as f32 / pieces as f32) };
        let mut costs = SmallVec::<[Option<u8>; 64]>::new();
        for piece in 0..pieces {
            let (from, to) = (point(piece), point(piece + 1));
            let [low, high] = [from.min(to) - self.margin, from.max(to) + self.margin].map(column_of);
            let open = self.graph.open_cost_between(self.level, low, high).map(|cost| Verdict::Plain(cost as u8));
            costs.push(match open.unwrap_or_else(|| self.sweep(from, to)) {
                Verdict::Plain(cost) => Some(cost),
                Verdict::Shut => return None,
                Verdict::Unsure => None,
            });
        }
        let mut whole = Walk { end: start, cost: 0.0, squeezes: 0 };
        let mut joint = 0;
        for alike in costs.chunk_by(|a, b| a == b) {
            let (from, to) = (point(joint), point(joint + alike.len()));
            let part = match alike[0] {
                Some(cost) => {
                    let end = self.level.floors_in(column_of(to)).next()?.0;
                    Walk { end, cost: f32::from(cost) * from.distance(to), squeezes: 0 }
                }
                None => self.walk::<false>(whole.end, from, to)?,
            };
            whole = Walk { end: part.end, cost: whole.cost + part.cost, squeezes: whole.squeezes + part.squeezes };
            joint += alike.len();
        }
        Some(whole)
    }

    /// The straight walk between two points, if no floor on it costs more than the dearer of `floors`.
    pub(super) fn plainly_between(&self, from: &Point, to: &Point, floors: [Cell; 2]) -> Option<Walk> {
        let rate = f32::from(self.cost(floors[0]).max(self.cost(floors[1])));
        self.between(from, to).filter(|walk| walk.cost <= from.at.distance(to.at) * rate * 1.001)
    }

    /// Follows a line with the margin clear on both sides, and round its ends too if it is `STRICT`.
    pub(super) fn walk<const STRICT: bool>(&self, mut cell: Cell, from: Vec2, to: Vec2) -> Option<Walk> {
        let (line, mut crossing) = (to - from, Crossing::new(from, to));
        let (scale, margin) = (1.0 / line.length_squared().max(1e-12), self.margin * self.margin);
        let (mut cost, mut squeezes, mut entered) = (0.0, 0, 0.0);
        loop {
            let floor = self.level.floor(cell);
            let mut tight = self.graph.class.is_tight(floor);
            if floor.nearest_wall().is_some_and(|wall| wall.length_squared() <= self.near) || !floor.steps_every_way() {
                let corner = cell.column.as_vec2() - from;
                for (x, z) in [(0, 2), (1, 2), (0, 3), (1, 3)] {
                    let vertex = corner + Vec2::new(x as f32, (z - 2) as f32);
                    let along = vertex.dot(line) * scale;
                    let share = crate::math::clamp(along, 0.0, 1.0);
                    if (vertex - line * share).length_squared() < margin && (STRICT || share == along) {
                        let (across, down) = (self.step(cell, x)?, self.step(cell, z)?);
                        let opposite = self.step(across, z)?;
                        tight |= [across, down, opposite].into_iter().any(|cell| self.is_tight(cell));
                    }
                }
            }
            let next = crossing.next();
            let left = next.map_or(1.0, |(_, share)| share);
            (cost, squeezes) = (
                cost + f32::from(self.graph.class.cost(self.level, cell, floor)) * (left - entered),
                squeezes + u32::from(tight),
            );
            let Some((way, _)) = next else { return Some(Walk { end: cell, cost: cost * line.length(), squeezes }) };
            (cell, entered) = (self.step(cell, way)?, left);
        }
    }

    /// The walk along a leg that is known to be open, with no heed to the margin.
    pub(super) fn measure(&self, from: &Point, to: &Point) -> Walk {
        let cost = match from.onward {
            Leg::Link => {
                let passages = self.graph.passages_from(from.cell.chunk).iter();
                let costs =
                    passages.filter(|passage| passage.cells == [from.cell, to.cell]).map(|passage| passage.cost);
                costs.reduce(f32::min).unwrap_or(0.0) * self.level.frame.scale
            }
            _ => from.at.distance(to.at) * f32::from(self.cost(to.cell)),
        };
        let bare = Self { margin: 0.0, near: 0, ..*self };
        let walk = (from.onward == Leg::Walk).then(|| bare.between(from, to)).flatten();
        walk.unwrap_or(Walk { end: to.cell, cost, squeezes: 0 })
    }

    /// Whether `route` can still be followed from its corner `first` on. Only legs near an edit are looked at.
    pub fn is_open(&self, route: &Route, first: usize) -> bool {
        let (frame, corners) = (&self.level.frame, &route.corners);
        let is_open = |index: usize| {
            let [from, to] = [index, index + 1].map(|index| frame.column(corners[index].position));
            let area = Area { min: from.min(to), max: from.max(to) }.grown(1);
            !self.graph.history.touched(self.level, area, route.revision) || self.leg_is_open(corners, index).is_some()
        };
        route.revision == self.level.revision() || (first..corners.len().saturating_sub(1)).all(is_open)
    }

    /// The leg from corner `index`, and the curve at its end.
    fn leg_is_open(&self, corners: &[Corner], index: usize) -> Option<()> {
        let (from, to) = (self.point(&corners[index])?, self.point(&corners[index + 1])?);
        let thin = Self { margin: MARGINS[0], ..*self };
        let leads = match from.onward {
            Leg::Walk => thin.between(&from, &to).is_some(),
            Leg::Drop => (0..4).any(|way| self.level.drop_from(from.cell, way) == Some(to.cell)),
            Leg::Link => self.graph.passage(self.level, corners[index].position, corners[index + 1].position).is_some(),
        };
        (leads && self.graph.has(to.cell.into())).then_some(())?;
        thin.round(&to, &Bend::at(corners, index + 1)).map(drop)
    }

    /// Every point of `route`, with more wherever the floor strays from the line between two.
    pub fn drape(&self, route: &Route) -> Vec<Vec3> {
        let (frame, mut points) = (&self.level.frame, Vec::<Vec3>::new());
        let mut floor: Option<Cell> = None;
        for (index, corner) in route.corners.iter().enumerate() {
            for &point in Bend::at(&route.corners, index).points() {
                let (Some(cell), Some(&last)) = (floor.filter(|_| self.level.has_height()), points.last()) else {
                    points.push(point);
                    continue;
                };
                let (mut samples, mut cell) = (vec![last], cell);
                for (way, share) in Crossing::new(frame.flat(last), frame.flat(point)) {
                    let next = self.level.step(cell, way).unwrap_or(cell);
                    samples.extend([cell, next].map(|cell| self.level.on_floor(cell, last.lerp(point, share))));
                    cell = next;
                }
                samples.push(self.level.on_floor(cell, point));
                thin_out(&samples, frame.cell.min(0.25), &mut points);
                floor = Some(cell);
            }
            floor = floor.or_else(|| self.level.floor_at(corner.position)).filter(|_| corner.onward == Leg::Walk);
            if corner.onward == Leg::Drop {
                points.extend(route.corners.get(index + 1).map(|below| below.position.with_y(corner.position.y)));
            }
        }
        points.dedup();
        points
    }
}

fn column_of(point: Vec2) -> IVec2 {
    IVec2::new(floor(point.x), floor(point.y))
}

/// Adds the last of `samples` to `kept`, after those that lie over `tolerance` from the line that would do without
/// them.
fn thin_out(samples: &[Vec3], tolerance: f32, kept: &mut Vec<Vec3>) {
    let (first, last) = (samples[0], samples[samples.len() - 1]);
    let direction = (last - first).normalize_or_zero();
    let gaps = samples.iter().map(|&sample| (sample - first).reject_from_normalized(direction).length()).enumerate();
    match gaps.take(samples.len() - 1).skip(1).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((worst, gap)) if gap > tolerance => {
            thin_out(&samples[..=worst], tolerance, kept);
            thin_out(&samples[worst..], tolerance, kept);
        }
        _ => kept.push(last),
    }
}
