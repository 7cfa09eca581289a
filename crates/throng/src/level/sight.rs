//! Where a line meets the level. Attacks, projectiles and queries all ask here, and so agree.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::Level;
use super::chunk::Chunk;
use super::frame::{Crossing, local};

/// A line may start this many metres deep in a tower's own walls.
const DEEPEST: f32 = 8.0;

impl Level {
    /// `point`, or if that is on a floor, far enough above it that the floor hides nothing.
    pub(crate) fn eye_at(&self, point: Vec3) -> Vec3 {
        let floor = self.floor_under(point).map(|cell| self.top_of(cell));
        let floor = floor.or(self.is_endless().then_some(0.0));
        point.with_y(floor.map_or(point.y, |floor| point.y.max(floor + 0.25)))
    }

    /// The share of the way from `from` to `to` at which something solid is first touched. On a flat level heights do
    /// not count.
    pub(crate) fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        if self.is_endless() {
            return (from.y.min(to.y) < 0.0).then(|| if from.y <= 0.0 { 0.0 } else { from.y / (from.y - to.y) });
        }
        let [from, to] = [from, to].map(|end| if self.is_flat() { end.with_y(0.0) } else { end });
        // Only the part over the level is walked, however long the line is.
        let (bounds, way) = (self.frame.bounds(), to - from);
        let (mut first, mut last) = (0.0_f32, 1.0_f32);
        for axis in [0, 2].into_iter().filter(|&axis| way[axis].abs() > 64.0 * self.frame.cell) {
            let [a, b] = [bounds.min, bounds.max].map(|corner| (corner[axis] - from[axis]) / way[axis]);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        }
        if first > last {
            return None;
        }
        let (from, to) = (from + way * first, if last < 1.0 { from + way * last } else { to });
        let (mut crossing, rise, mut entered) =
            (Crossing::new(self.frame.flat(from), self.frame.flat(to)), to.y - from.y, 0.0);
        let mut chunk = None::<(IVec2, &Chunk)>;
        loop {
            let (column, next) = (crossing.column, crossing.next());
            let left = next.map_or(1.0, |(_, share)| share);
            let (y, end) = (from.y + rise * entered, from.y + rise * left);
            let (low, high) = if rise < 0.0 { (end, y) } else { (y, end) };
            // Most columns have nothing as high as the line, which their top span shows.
            if chunk.is_none_or(|(corner, _)| corner != column >> 4) {
                chunk = self.frame.chunk(column).map(|number| (column >> 4, &self.chunks[number as usize]));
            }
            let is_as_high = |(_, chunk): (_, &Chunk)| {
                chunk.spans.range(local(column)).next_back().is_some_and(|top| low < chunk.span(top).top)
            };
            if chunk.is_some_and(is_as_high) {
                let touched = self.spans(column).filter(|span| span.bottom <= high && low < span.top);
                let shares = touched.map(|span| match y.clamp(span.bottom, span.top) {
                    face if face == y => entered,
                    face => (face - from.y) / rise,
                });
                if let Some(share) = shares.reduce(f32::min) {
                    return Some(first + (last - first) * share);
                }
            }
            entered = next?.1;
        }
    }

    pub(crate) fn is_buried(&self, point: Vec3) -> bool {
        if self.is_endless() {
            return point.y < 0.0;
        }
        let y = if self.is_flat() { 0.0 } else { point.y };
        let column = self.frame.column(point);
        self.spans(column).any(|span| span.bottom <= y && y < span.top)
    }

    /// Whether something of `radius` at `to` can be hit from `from`. A building is solid itself, and is hit on its walls.
    pub(crate) fn can_hit(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        self.obstruction(from, to, radius).is_none()
    }

    /// The share of the way at which something other than the building of `radius` at `to` stops the line.
    pub(crate) fn obstruction(&self, from: Vec3, to: Vec3, radius: f32) -> Option<f32> {
        self.cast(from, to).filter(|&share| !self.is_wall_of(from.lerp(to, share), to, radius))
    }

    /// Whether the solid at `point` belongs to a building of `radius` round `middle`.
    pub(crate) fn is_wall_of(&self, point: Vec3, middle: Vec3, radius: f32) -> bool {
        let near = radius > 0.0 && point.xz().distance(middle.xz()) <= 1.5 * radius + 1.5 * self.frame.cell;
        let steps = (point.distance(middle) * self.frame.scale) as u32 + 1;
        // Air between the two would make it another wall.
        near && (1..=steps).all(|step| self.is_buried(point.lerp(middle, step as f32 / steps as f32)))
    }

    /// How far the solid round `middle` reaches, in those of eight directions in which that is less than `most`.
    pub(crate) fn girth(&self, middle: Vec3, most: f32) -> f32 {
        if !self.is_buried(middle) {
            return 0.0;
        }
        let step = (0.25 * self.frame.cell).max(most / 64.0);
        let reach = |way: Vec3| {
            (1..=(most / step) as u32 + 1)
                .map(|steps| steps as f32 * step)
                .find(|&far| !self.is_buried(middle + way * far))
        };
        let ways = (0..9)
            .filter(|&way| way != 4)
            .map(|way| Vec3::new((way % 3 - 1) as f32, 0.0, (way / 3 - 1) as f32).normalize());
        ways.filter_map(reach).fold(0.0, f32::max)
    }

    /// The first point on the way from `from` to `to` that is in the open.
    pub(crate) fn leave_solid(&self, from: Vec3, to: Vec3) -> Vec3 {
        let (step, length) = (0.25 * self.frame.cell, from.distance(to).min(DEEPEST));
        let way = (to - from).normalize_or_zero() * step;
        let mut points = (0..=(length / step) as u32).map(|steps| from + way * steps as f32);
        points.find(|&point| !self.is_buried(point)).unwrap_or(from)
    }

    /// The height at which a walk ends that goes straight from the floor under `from` to over `to`, if there is one.
    pub(crate) fn walk_to(&self, from: Vec3, to: glam::Vec2) -> Option<f32> {
        let end = crate::math::lift(to, from.y);
        let mut line = Crossing::new(self.frame.flat(from), self.frame.flat(end));
        let cell = line.try_fold(self.floor_under(from)?, |cell, (way, _)| self.step(cell, way))?;
        Some(self.on_floor(cell, end).y)
    }

    /// Whether the floor leads straight from a walker, on its `cell` at `from`, to within a step or two of `to`.
    pub(crate) fn leads_straight(&self, from: Vec3, cell: u32, to: Vec3) -> bool {
        let mut line = Crossing::new(self.frame.flat(from), self.frame.flat(to));
        let end = self.cell_at(from, cell).and_then(|cell| line.try_fold(cell, |cell, (way, _)| self.step(cell, way)));
        self.is_endless()
            || end.is_some_and(|end| (self.floor(end).height - to.y).abs() <= 2.0 * self.settings.max_step)
    }
}
