//! `Space2D` and `Space3D`, which convert the vectors and transforms of their own dimension.

use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{Bounds, Error};
use throng_twins::twins;

use super::{Dimension, Space};
use crate::convert::{decimal, packed, to_affine, to_vec3, to_vector3};

pub type Notification2D = CanvasItemNotification;
pub type Notification3D = Node3DNotification;
pub type Region2D = Rect2;
pub type Region3D = Aabb;

/// The names of the numbers that are lengths, speeds or accelerations hold one of these.
const LENGTHS: [&str; 11] = [
    "leash",
    "radius",
    "height",
    "speed",
    "acceleration",
    "range",
    "spread",
    "spacing",
    "distance",
    "link's cost",
    "cell_size",
];

#[twins]
#[derive(Clone, Copy, PartialEq)]
pub struct SpaceND {
    /// How many of the scene's units make a metre.
    pub unit: f32,
}

#[twins]
impl SpaceND {
    pub const NOWHERE: VectorN = VectorN::splat(f32::NAN);

    /// `space` must be of this dimension.
    pub fn of(space: Space) -> Self {
        Self { unit: space.unit }
    }

    /// The same space, for code that is compiled once.
    pub fn erased(self) -> Space {
        Space { dimension: Self::DIMENSION, unit: self.unit }
    }

    pub fn metres(self, length: f64) -> f32 {
        length as f32 / self.unit
    }

    /// Like `point`, but in 2D half way up the bodies, where rays and projectiles pass.
    pub fn aloft(self, point: VectorN) -> Vec3 {
        self.point(point) + Vec3::Y * Self::ALOFT
    }

    pub fn points(self, points: &PackedVectorNArray) -> Vec<Vec3> {
        points.as_slice().iter().map(|&point| self.point(point)).collect()
    }

    pub fn vectors(self, points: &[Vec3]) -> PackedVectorNArray {
        packed(points.iter().map(|&point| self.vector(point)))
    }

    pub fn direction(direction: Vec3) -> VectorN {
        Self { unit: 1.0 }.vector(direction)
    }

    pub fn bounds(self, region: RegionND) -> Bounds {
        let (from, to) = (self.point(region.position), self.point(region.end()));
        if from.is_finite() && to.is_finite() { Bounds::of([from, to]) } else { Bounds { min: from, max: to } }
    }

    pub fn region(self, bounds: Bounds) -> RegionND {
        RegionND::new(self.vector(bounds.min), self.vector(bounds.max - bounds.min))
    }

    /// Works outside the tree too, where the engine's own getter is an error.
    pub fn global_transform(node: &NodeND) -> TransformND {
        if node.is_inside_tree() {
            return node.get_global_transform();
        }
        let parent = node.get_parent().and_then(|parent| parent.try_cast::<NodeND>().ok());
        let parent = parent.filter(|_| !node.is_set_as_top_level());
        parent.map_or(TransformND::IDENTITY, |parent| Self::global_transform(&parent)) * node.get_transform()
    }

    pub fn position_of(self, node: &NodeND) -> Vec3 {
        self.point(Self::global_transform(node).origin)
    }

    /// `result`, with its error in this space's words.
    pub fn explained<T>(self, result: Result<T, Error>) -> Result<T, String> {
        result.map_err(|error| self.explain(&error))
    }
}

impl Space3D {
    pub const DIMENSION: Dimension = Dimension::Three;
    pub const USUAL: Self = Self { unit: 1.0 };
    /// What turns a rotation in the scene into one about the simulation's y.
    pub const TURN: f32 = 1.0;
    const ALOFT: f32 = 0.0;

    /// The height in metres of a body whose `height` property is that.
    pub fn tall(self, height: f64) -> f32 {
        self.metres(height)
    }

    pub fn heading(transform: Transform3D) -> f32 {
        let right = transform.basis.col_a();
        (-right.z).atan2(right.x)
    }

    pub fn point(self, vector: Vector3) -> Vec3 {
        to_vec3(vector)
    }

    pub fn vector(self, point: Vec3) -> Vector3 {
        to_vector3(point)
    }

    pub fn affine(self, transform: Transform3D) -> Affine3A {
        to_affine(transform)
    }

    pub fn explain(self, error: &Error) -> String {
        error.to_string()
    }
}

impl Space2D {
    pub const DIMENSION: Dimension = Dimension::Two;
    pub const USUAL: Self = Self { unit: 32.0 };
    pub const TURN: f32 = -1.0;
    const ALOFT: f32 = 0.9;

    pub fn tall(self, _: f64) -> f32 {
        2.0 * Self::ALOFT
    }

    pub fn heading(transform: Transform2D) -> f32 {
        transform.rotation()
    }

    pub fn point(self, vector: Vector2) -> Vec3 {
        Vec3::new(vector.x, 0.0, vector.y) / self.unit
    }

    pub fn vector(self, point: Vec3) -> Vector2 {
        Vector2::new(point.x, point.z) * self.unit
    }

    /// From pixels, laid flat, to metres. Heights stay as they are.
    pub fn affine(self, transform: Transform2D) -> Affine3A {
        let [x, z, origin] = [transform.a, transform.b, transform.origin].map(|axis| self.point(axis).into());
        Affine3A::from_cols(x, Vec3::Y.into(), z, origin)
    }

    pub fn explain(self, error: &Error) -> String {
        let pixels = |metres: f64| decimal(metres as f32 * self.unit);
        match *error {
            Error::OutOfRange { name, value, min, max } if LENGTHS.iter().any(|word| name.contains(word)) => {
                Error::OutOfRange { name, value: pixels(value), min: pixels(min), max: pixels(max) }.to_string()
            }
            Error::BadVector { name, value, max } => {
                let (value, max) = (self.vector(value), max * self.unit);
                format!("{name} is {value}; each part must be a finite number within ±{max}")
            }
            Error::NoFloorNear { position } => {
                let (position, reach) = (self.vector(position), 2.0 * self.unit);
                format!("there is no floor within {reach} px of {position}; choose a point on the level")
            }
            Error::InsideSolid { position } | Error::OutsideLevel { position } => {
                error.to_string().replace(&position.to_string(), &self.vector(position).to_string())
            }
            Error::NoFloor => "the level has no floor; set its bounds, or use a smaller cell_size".into(),
            _ => error.to_string(),
        }
    }
}
