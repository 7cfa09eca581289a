//! Rounding the moving agents' state, so that a save of it packs into a third of the bytes. Nobody sees the change, and
//! the next steering works most of it out again.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::agents::{Body, Flags, Gait, GroupSettings, NavCache, SteeringState};
use crate::level::Level;
use crate::math::{Direction, heading_of, heading_to_vector};

/// Speeds are rounded to about this many steps of an agent's top speed, and positions to this many of its radius.
const SPEED_STEPS: f32 = 32.0;
const POSITION_STEPS: f32 = 64.0;
/// The steps in each part of a facing that is not level.
const FACING_STEPS: f32 = 128.0;

/// The power of two that is at most `size`, or a tiny one.
fn step_for(size: f32) -> f32 {
    f32::from_bits(size.max(1e-6).to_bits() & 0x7f80_0000)
}

fn rounded(vector: Vec3, step: f32) -> Vec3 {
    // Adding 1.5 × 2²³ and taking it away leaves the nearest integer.
    const SHIFT: f32 = 12_582_912.0;
    ((vector * step.recip() + SHIFT) - SHIFT) * step
}

/// The agent keeps to its column, and so to its side of every wall.
pub(crate) fn coarsen(level: &Level, group: &GroupSettings, body: &mut Body, steering: &mut SteeringState) {
    if body.flags.has(Flags::GONE | Flags::CARRIED) {
        return;
    }
    let frame = &level.frame;
    let position = rounded(body.position, step_for(group.radius / POSITION_STEPS)).with_y(body.position.y);
    let is_inside = |shift: f32| frame.column(position + shift * frame.cell) == frame.column(body.position);
    if is_inside(-0.01) && is_inside(0.01) {
        body.position = position;
    }

    let (own, step) = (&mut steering.kinematics, step_for(group.speed / SPEED_STEPS));
    body.velocity = rounded(body.velocity, 2.0 * step);
    own.drive = rounded(own.drive, 2.0 * step);
    let (drift, push) = (own.drift().extend(0.0), own.push().extend(0.0));
    let (drift, push) = (rounded(drift, 4.0 * step), rounded(push, 4.0 * step));
    own.jostle = [0, 1].map(|axis| drift[axis].to_bits() & 0xffff_0000 | push[axis].to_bits() >> 16);

    own.facing = if own.facing.y == 0.0 {
        heading_to_vector(heading_of(own.facing))
    } else {
        rounded(own.facing, 1.0 / FACING_STEPS)
    };
    // It works out where it wants to go with each steering.
    if body.wish != Vec2::ZERO {
        body.wish = own.facing.xz();
    }
    steering.last_facing = Direction::new(own.facing);
    steering.nav_cache = NavCache::default();
    steering.think = 0;
    // The mark of one that holds a post says whether it was shoved.
    if !body.has_mark(Body::BRACED) {
        steering.stall = 0;
        steering.mark = [0; 3];
    }
    if !matches!(steering.gait, Gait::Walk | Gait::Climb) {
        steering.cell = level.first_cell(body.position);
    }
}
