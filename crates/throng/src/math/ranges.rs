//! The ranges that the validators of the simulation's state share.

use glam::Vec3;

use crate::error::MAX_COORDINATE;

/// Agents can stray beyond the coordinates that commands accept. Within this, the smallest cells still have numbers
/// whose differences fit an `i32`.
const FARTHEST: f32 = 10.0 * MAX_COORDINATE;
/// No tick, time or running count gets this far, so a few of them can be added up.
pub(crate) const MAX_COUNT: u64 = 1 << 60;

/// Whether no part of `vector` is beyond `most`, or NaN.
#[inline]
pub(crate) fn is_within(vector: Vec3, most: f32) -> bool {
    vector.abs().cmple(Vec3::splat(most)).all()
}

/// Whether the simulation can work with something at `point`.
#[inline]
pub(crate) fn is_position(point: Vec3) -> bool {
    is_within(point, FARTHEST)
}

/// Whether it can work with a radius or a reach of `metres`.
#[inline]
pub(crate) fn is_length(metres: f32) -> bool {
    (0.0..=FARTHEST).contains(&metres)
}

/// Whether all of `indices` are below `end`, and none comes twice.
pub(crate) fn are_distinct(indices: impl IntoIterator<Item = usize>, end: usize) -> bool {
    // Most lists are empty, and then nothing is allocated.
    let mut seen = Vec::new();
    for index in indices {
        seen.resize(end, false);
        if index >= end || seen[index] {
            return false;
        }
        seen[index] = true;
    }
    true
}
