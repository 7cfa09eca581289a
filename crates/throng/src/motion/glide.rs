//! Walking with no will and no neighbours, as a corrected client's agents do.

use glam::{Vec2, Vec3};

use super::slide::slide;
use crate::level::Level;
use crate::math::lift;

/// No move is longer than this many metres.
const FARTHEST: f32 = 8.0;

/// Moves a walker at `position`, on the floor numbered `cell`, by `delta` or as far as walls and edges let it.
pub(crate) fn glide(level: &Level, position: &mut Vec3, cell: &mut u32, delta: Vec2) {
    match level.cell_at(*position, *cell).filter(|_| !level.is_endless()) {
        Some(mut floor) => {
            slide(&level.frame, position, delta.clamp_length_max(FARTHEST), &mut floor, |from, way| {
                level.step(from, way)
            });
            (*position, *cell) = (level.on_floor(floor, *position), floor.index);
        }
        None => *position += lift(delta, 0.0),
    }
}
