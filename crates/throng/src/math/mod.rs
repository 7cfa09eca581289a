//! Arithmetic that gives the same bits everywhere.

pub(crate) mod lanes;
mod lookup;
mod random;
mod ranges;
mod simd;
pub(crate) mod tree;
pub(crate) mod width;

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) use lookup::Lookup;
pub(crate) use random::{Purpose, Random, hash_in, scramble, share_of};
pub(crate) use ranges::{MAX_COUNT, are_distinct, is_length, is_position, is_within};
pub use simd::SimdLevel;
pub(crate) use simd::{prefetch, prefetch_at, prefetch_whole, vectorized};

/// Gives a type a constant for each name, with the next free bit. One too many for the integer does not compile.
macro_rules! bit_flags {
    ($owner:ty: $integer:ty { $($(#[$doc:meta])* $name:ident,)* }) => {
        const _: () = {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Place { $($name,)* }
            assert!([$(Place::$name),*].len() <= <$integer>::BITS as usize, "there is no bit left for another flag");

            impl $owner {
                $($(#[$doc])* pub const $name: $integer = 1 << Place::$name as u32;)*

                /// In the order of their bits, which saves and packets hold.
                #[cfg(test)]
                pub const BIT_NAMES: &[&str] = &[$(stringify!($name)),*];
            }
        };
    };
}

pub(crate) use bit_flags;

/// The way that `facing` points, in 256ths of a turn from x towards z.
pub(crate) fn heading_of(facing: Vec3) -> u8 {
    (libm::atan2f(facing.z, facing.x) * 128.0 / PI).round() as i32 as u8
}

pub(crate) fn heading_to_vector(heading: u8) -> Vec3 {
    lift(Vec2::from_angle(f32::from(heading) * PI / 128.0), 0.0)
}

/// Rounds down. `f32::floor` is a library call on baseline x86-64.
#[inline(always)]
pub(crate) fn floor(x: f32) -> i32 {
    let truncated = x as i32;
    truncated.wrapping_sub(i32::from(x < truncated as f32))
}

/// Like [`floor`] and quicker, but it stops at four million either way.
#[inline(always)]
pub(crate) fn floor_small(x: f32) -> i32 {
    // Adding 1.5 × 2²³ leaves the nearest integer in the low bits of the float.
    let x = clamp(x, -4e6, 4e6);
    let raised = x + 12_582_912.0;
    raised.to_bits() as i32 - 0x4b40_0000 - i32::from(raised - 12_582_912.0 > x)
}

/// The smaller of two numbers in one instruction, with a defined answer for zeros of either sign.
#[inline(always)]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The larger of two numbers; see [`min`].
#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(max(x, low), high)
}

/// A point or direction on the ground plane, at height `y`.
#[inline(always)]
pub(crate) fn lift(flat: Vec2, y: f32) -> Vec3 {
    Vec3::new(flat.x, y, flat.y)
}

/// `vector` with its length cut to `limit`, without a branch.
#[inline(always)]
pub(crate) fn limit(vector: Vec3, limit: f32) -> Vec3 {
    vector * min(1.0, limit / max(vector.length(), 1e-12))
}

/// `vector` at unit length, or still next to nothing if it was, without a branch.
#[inline(always)]
pub(crate) fn unit(vector: Vec3) -> Vec3 {
    vector * (1.0 / max(vector.length(), 1e-6))
}

/// A direction in three bytes, good to half a degree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, bytemuck::NoUninit)]
#[repr(transparent)]
pub(crate) struct Direction(pub [i8; 3]);

impl Direction {
    pub const UP: Self = Self([0, 127, 0]);

    /// `direction` must be no longer than 1.
    #[inline(always)]
    pub fn new(direction: Vec3) -> Self {
        // Adding 1.5 × 2²³ leaves the rounded integer in the low bits of the float.
        Self(direction.to_array().map(|part| (part * 127.0 + 12_582_912.0).to_bits() as i8))
    }

    /// The one in the low three bytes of `word`.
    #[inline(always)]
    pub fn from_word(word: u32) -> Self {
        Self([word as i8, (word >> 8) as i8, (word >> 16) as i8])
    }

    #[inline(always)]
    pub fn get(self) -> Vec3 {
        Vec3::from_array(self.0.map(f32::from)) * (1.0 / 127.0)
    }
}

/// A box with its sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bounds {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// Holds no point, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box that holds all of `points`.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    /// The smallest box that holds all of `triangles`. It is not generic, so it is optimised even if its caller is not.
    #[doc(hidden)]
    #[inline(never)]
    pub fn of_triangles(triangles: &[[Vec3; 3]]) -> Self {
        Self::of(triangles.as_flattened().iter().copied())
    }

    /// The smallest box that holds this one and `point`.
    #[inline]
    pub fn with(self, point: Vec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part that lies in both.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// This box with each side moved out by `margin`.
    pub fn grown(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether it holds no point at all.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The point of the box nearest to `point`.
    #[inline]
    pub fn nearest(self, point: Vec3) -> Vec3 {
        point.max(self.min).min(self.max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floor_agrees_with_the_library() {
        for x in [-2.0, -1.5, -1e-9, 0.0, 0.999, 1.0, 4_000_000.5, -4_000_000.5_f32] {
            assert_eq!(floor(x), x.floor() as i32);
            assert_eq!(floor_small(x), (x.floor() as i32).clamp(-4_000_000, 4_000_000));
        }
    }

    #[test]
    fn directions_round_to_the_nearest_step() {
        assert_eq!(Direction::new(Vec3::new(-1.0, 0.3, 1.0)).0, [-127, 38, 127]);
    }
}
