//! All that differs between 2D and 3D in talking to the simulation. A 2D world lies flat at height 0, with its y along
//! the simulation's z, and its pixels are turned into metres here.
//!
//! Twin classes use `Space2D` and `Space3D`. Code that is compiled once uses `Space`, which chooses at run time.

mod screen;
mod typed;

use godot::classes::Viewport;
use godot::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{Bounds, Error, Frustum};
pub use typed::*;

use crate::convert::{live, packed};

#[derive(Clone, Copy, PartialEq)]
pub enum Dimension {
    Two,
    Three,
}

impl Dimension {
    /// The one of two alternatives that is for this dimension.
    pub fn pick<T>(self, in_2d: T, in_3d: T) -> T {
        match self {
            Self::Two => in_2d,
            Self::Three => in_3d,
        }
    }

    /// `name` with "2D" or "3D" after it.
    pub fn class(self, name: &str) -> String {
        format!("{name}{}", self.pick("2D", "3D"))
    }
}

/// A space of either dimension. Its vectors are variants.
#[derive(Clone, Copy, PartialEq)]
pub struct Space {
    pub dimension: Dimension,
    /// How many of the scene's units make a metre.
    pub unit: f32,
}

/// Evaluates `$body` with `$typed` as the `Space2D` or `Space3D` that `$space` stands for.
macro_rules! with_typed {
    ($space:expr, |$typed:ident| $body:expr) => {
        match $space.dimension {
            Dimension::Two => {
                let $typed = Space2D::of($space);
                $body
            }
            Dimension::Three => {
                let $typed = Space3D::of($space);
                $body
            }
        }
    };
}

impl Space {
    pub fn is_2d(self) -> bool {
        self.dimension == Dimension::Two
    }

    pub fn metres(self, length: f64) -> f32 {
        length as f32 / self.unit
    }

    /// What turns a rotation in the scene into one about the simulation's y.
    pub fn turn(self) -> f32 {
        self.dimension.pick(Space2D::TURN, Space3D::TURN)
    }

    /// The same dimension with no scale, which is the space of directions.
    pub fn unscaled(self) -> Self {
        Self { unit: 1.0, ..self }
    }

    /// None if `vector` is no vector of this dimension.
    pub fn point(self, vector: &Variant) -> Option<Vec3> {
        with_typed!(self, |space| vector.try_to().ok().map(|vector| space.point(vector)))
    }

    pub fn vector(self, point: Vec3) -> Variant {
        with_typed!(self, |space| space.vector(point).to_variant())
    }

    /// A rectangle or a box.
    pub fn region(self, bounds: Bounds) -> Variant {
        with_typed!(self, |space| space.region(bounds).to_variant())
    }

    /// A packed array of vectors.
    pub fn vectors(self, points: impl ExactSizeIterator<Item = Vec3>) -> Variant {
        with_typed!(self, |space| packed(points.map(|point| space.vector(point))).to_variant())
    }

    /// None if `node` has been freed, or has no position in this dimension.
    pub fn position_of(self, node: InstanceId) -> Option<Vec3> {
        match self.dimension {
            Dimension::Two => live::<Node2D>(Some(node)).map(|node| Space2D::of(self).position_of(&node)),
            Dimension::Three => live::<Node3D>(Some(node)).map(|node| Space3D::of(self).position_of(&node)),
        }
    }

    /// Likewise, the global transform of `node`.
    pub fn placement_of(self, node: InstanceId) -> Option<Affine3A> {
        match self.dimension {
            Dimension::Two => {
                live::<Node2D>(Some(node)).map(|node| Space2D::of(self).affine(Space2D::global_transform(&node)))
            }
            Dimension::Three => {
                live::<Node3D>(Some(node)).map(|node| Space3D::of(self).affine(Space3D::global_transform(&node)))
            }
        }
    }

    /// What is seen in `rect` of `viewport`; nothing if that has no camera.
    pub fn seen(self, viewport: &Viewport, rect: Rect2) -> Result<Option<Frustum>, String> {
        with_typed!(self, |space| space.seen(viewport, rect))
    }

    pub fn explain(self, error: &Error) -> String {
        with_typed!(self, |space| space.explain(error))
    }

    /// `result`, with its error in this space's words.
    pub fn explained<T>(self, result: Result<T, Error>) -> Result<T, String> {
        result.map_err(|error| self.explain(&error))
    }
}
