//! Whether shapes touch a body, which is an upright cylinder.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::agents::GroupSettings;
use crate::error::{Error, check, check_position};
use crate::math::Bounds;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cylinder {
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
}

impl Cylinder {
    #[inline]
    pub fn of(feet: Vec3, group: &GroupSettings) -> Self {
        Self { feet, radius: group.radius, height: group.height }
    }

    #[inline]
    pub fn middle(self) -> Vec3 {
        self.feet + Vec3::Y * 0.5 * self.height
    }

    #[inline]
    pub fn distance(self, point: Vec3) -> f32 {
        self.gap(Self { feet: point, radius: 0.0, height: 0.0 })
    }

    /// The distance between its edge and that of `other`.
    #[inline]
    pub fn gap(self, other: Self) -> f32 {
        let beside = (other.feet.xz().distance(self.feet.xz()) - self.radius - other.radius).max(0.0);
        let above = (self.feet.y - other.feet.y - other.height).max(other.feet.y - self.feet.y - self.height).max(0.0);
        Vec2::new(beside, above).length()
    }

    /// The share of `way` at which a ball that sets out from `from` first touches it.
    #[inline]
    pub fn meets(self, from: Vec3, way: Vec3, radius: f32) -> Option<f32> {
        let (offset, wide) = (from - self.feet, self.radius + radius);
        let (mut first, mut last, squared) = (0.0_f32, 1.0_f32, way.xz().length_squared());
        // From the nearest point outwards, which keeps its precision on a long line.
        let nearest = if squared > 1e-20 { -offset.xz().dot(way.xz()) / squared } else { 0.0 };
        let spare = wide * wide - (offset.xz() + way.xz() * nearest).length_squared();
        if spare < 0.0 {
            return None;
        }
        if squared > 1e-20 {
            let half = (spare / squared).sqrt();
            (first, last) = (first.max(nearest - half), last.min(nearest + half));
        }
        let heights = [-radius - offset.y, self.height + radius - offset.y];
        if way.y != 0.0 {
            let [a, b] = heights.map(|height| height / way.y);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        } else if heights[0] > 0.0 || heights[1] < 0.0 {
            return None;
        }
        let at_the_side = radius == 0.0 || (0.0..=self.height).contains(&(offset.y + way.y * first));
        if first > last {
            None
        } else if at_the_side {
            Some(first)
        } else {
            self.meets_rim(from, way, radius, [first, last])
        }
    }

    /// The distance to a convex body has one dip along a line: find that, and then where the ball first touches.
    #[cold]
    fn meets_rim(self, from: Vec3, way: Vec3, radius: f32, [first, last]: [f32; 2]) -> Option<f32> {
        let (distance, mut low, mut high) = (|share: f32| self.distance(from + way * share), first, last);
        if distance(first) <= radius {
            return Some(first);
        }
        for _ in 0..32 {
            let (a, b) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
            if distance(a) <= distance(b) { high = b } else { low = a }
        }
        low = first;
        (distance(high) <= radius).then(|| {
            for _ in 0..20 {
                let middle = 0.5 * (low + high);
                if distance(middle) <= radius { high = middle } else { low = middle }
            }
            high
        })
    }
}

/// The space that a camera sees, or a part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Each a point and the normal that points inwards.
    planes: [(Vec3, Vec3); 6],
    pub(crate) bounds: Bounds,
    /// The middle of its near end.
    eye: Vec3,
}

impl Frustum {
    /// From the four corners of its near end, in order round it, and then those of its far end.
    pub fn new(corners: [Vec3; 8]) -> Result<Self, Error> {
        corners.iter().try_for_each(|&corner| crate::error::check_vector("a corner of the view", corner, 1e9))?;
        let middle = corners.iter().sum::<Vec3>() / 8.0;
        // By their diagonals, which stay apart where the near end is tiny.
        let faces = [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
        let planes = faces.map(|face| {
            let [a, b, c, d] = face.map(|corner| corners[corner].as_dvec3());
            let normal = (c - a).cross(d - b).normalize_or_zero().as_vec3();
            (a.as_vec3(), if normal.dot(middle - a.as_vec3()) < 0.0 { -normal } else { normal })
        });
        Ok(Self { planes, bounds: Bounds::of(corners), eye: corners[..4].iter().sum::<Vec3>() / 4.0 })
    }

    /// Whether `point` is inside, or within `margin` of every side.
    #[inline]
    pub fn holds(&self, point: Vec3, margin: f32) -> bool {
        self.planes.iter().all(|&(on, normal)| normal.dot(point - on) >= -margin)
    }
}

/// A part of space to find agents in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "fields are described by their variants")]
pub enum Shape {
    /// Bodies that touch a sphere.
    Sphere { center: Vec3, radius: f32 },
    /// Bodies that touch an upright box, which is turned by `rotation` radians about y.
    Box { center: Vec3, size: Vec3, rotation: f32 },
    /// Bodies within `range` of `apex`, and within half of `degrees` of `direction`. For the angle, a body counts as
    /// a ball of its radius, at the height at which the cone's middle line passes it or as near to that as it reaches.
    Cone { apex: Vec3, direction: Vec3, range: f32, degrees: f32 },
    /// Bodies whose middles are in a frustum.
    Frustum(Frustum),
}

impl Shape {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        match *self {
            Self::Sphere { center, radius } => check_position("center", center).and(check("radius", radius, 0.0, 1e30)),
            Self::Box { center, size, rotation } => {
                check_position("center", center).and(check("rotation", rotation, -1e6, 1e6))?;
                size.to_array().into_iter().try_for_each(|side| check("the distance across the box", side, 0.0, 1e9))
            }
            Self::Cone { apex, direction, range, degrees } => {
                check_position("origin", apex).and(check_position("direction", direction))?;
                direction.try_normalize().ok_or(Error::NoDirection)?;
                check("range", range, 0.0, 1e9).and(check("degrees", degrees, 0.0, 360.0))
            }
            Self::Frustum(_) => Ok(()),
        }
    }

    /// Where it is seen from.
    pub(crate) fn origin(&self) -> Vec3 {
        match *self {
            Self::Sphere { center, .. } | Self::Box { center, .. } | Self::Cone { apex: center, .. } => center,
            Self::Frustum(frustum) => frustum.eye,
        }
    }

    /// A square on the ground plane that holds it, as its middle and half its side.
    pub(crate) fn square(&self) -> (Vec2, f32) {
        match *self {
            Self::Sphere { center, radius } | Self::Cone { apex: center, range: radius, .. } => (center.xz(), radius),
            Self::Box { center, size, .. } => (center.xz(), 0.5 * size.xz().length()),
            Self::Frustum(Frustum { bounds, .. }) => {
                (bounds.center().xz(), 0.5 * (bounds.max - bounds.min).xz().max_element())
            }
        }
    }

    /// A test of whether it touches a body.
    pub(crate) fn test(&self) -> impl Fn(Cylinder) -> bool {
        let turn = Vec2::from_angle(match *self {
            Self::Box { rotation, .. } => rotation,
            Self::Cone { degrees, .. } => (0.5 * degrees).to_radians(),
            _ => 0.0,
        });
        move |body| match *self {
            Self::Sphere { center, radius } => body.distance(center) <= radius,
            Self::Box { center, size, .. } => {
                let outside = (turn.rotate((body.feet - center).xz()).abs() - 0.5 * size.xz()).max(Vec2::ZERO);
                outside.length() <= body.radius && (body.middle().y - center.y).abs() <= 0.5 * (size.y + body.height)
            }
            Self::Cone { apex, direction, range, .. } => {
                let axis = direction.normalize();
                let passes = apex.y + axis.y * body.feet.xz().distance(apex.xz()) / axis.xz().length().max(1e-6);
                let offset = body.feet.with_y(passes.clamp(body.feet.y, body.feet.y + body.height)) - apex;
                let seen = Vec2::new(offset.dot(axis), offset.cross(axis).length());
                let beside = if seen.dot(turn) > 0.0 { turn.perp_dot(seen) } else { seen.length() };
                body.distance(apex) <= range && (seen.x >= turn.x * seen.length() || beside <= body.radius)
            }
            Self::Frustum(ref frustum) => frustum.holds(body.middle(), 0.0),
        }
    }
}
