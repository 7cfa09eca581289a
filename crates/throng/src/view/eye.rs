//! What a camera sees.

use glam::{Vec3, Vec4};

use crate::level::Level;

/// No wall hides an agent that is nearer to the camera than this many metres, or stands this near to the camera.
const NEAR: f32 = 6.0;
const CLEAR: f32 = 1.0;
const FAR: f32 = 40.0;
/// An agent counts as this many metres wider and taller, so that it is drawn before it comes round a corner.
const EARLY: f32 = 0.5;

/// A camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// The sides of its view: normals that point inwards, with what is added to a point's distance along them.
    pub planes: [Vec4; 6],
    /// Where it is.
    pub position: Vec3,
    /// If it is orthogonal, the way that it looks.
    pub parallel: Option<Vec3>,
    /// What distances are multiplied by for its zoom. If it is orthogonal, the distance that all things seem to have.
    pub zoom: f32,
}

impl Eye {
    /// How far `point` is inside the view; negative outside.
    #[inline(always)]
    pub(super) fn depth(&self, point: Vec3) -> f32 {
        let inside = self.planes.map(|plane| plane.dot(point.extend(1.0)));
        inside.into_iter().fold(f32::MAX, |least, own| if own < least { own } else { least })
    }

    /// The square of how far `point` seems.
    #[inline(always)]
    pub(super) fn farness(&self, point: Vec3) -> f32 {
        self.zoom * self.zoom * if self.parallel.is_some() { 1.0 } else { self.position.distance_squared(point) }
    }

    /// How far off a wall is that hides a model of that `reach` and `top` at `feet`, if any does. Trying first where one
    /// `was` saves walking the whole line.
    pub(super) fn blocker(&self, level: &Level, feet: Vec3, [reach, top]: [f32; 2], was: Option<f32>) -> Option<f32> {
        let from =
            |point: Vec3| self.parallel.map_or(self.position, |way| point - way * way.dot(point - self.position));
        let (head, mut found) = (feet + Vec3::Y * (top + EARLY), 0.0);
        if head.distance(from(head)) < NEAR || (was.is_none() && level.in_sight(head, from(head))) {
            return None;
        }
        let side = (from(head) - head).cross(Vec3::Y).normalize_or(Vec3::X) * (reach.min(top) * 0.5 + EARLY);
        // A far agent that was hidden comes out by one of its sides.
        let is_far = was.is_some() && self.farness(feet) > FAR * FAR;
        let points = [head - side, head + side, feet + Vec3::Y * 0.3 * top, head];
        // The coarse grid thickens walls, so the cells themselves must agree.
        for (number, point) in points.into_iter().enumerate() {
            let (way, length) = (from(point) - point).normalize_and_length();
            let between = |first: f32, last: f32| {
                let [first, last] = [first, last].map(|distance| distance.min(length - CLEAR).max(0.0));
                level.cast(point + way * first, point + way * last).map(|share| first + (last - first) * share)
            };
            let again = was.and_then(|was| between(was - 0.5, was + 1.0));
            found = again.or_else(|| between(0.0, length))?;
            if number == 1 && is_far && again.is_some() {
                break;
            }
        }
        Some(found)
    }
}
