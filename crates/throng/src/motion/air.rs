//! Falling and flying: through the gaps between solid spans.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::Scene;
use super::block::State;
use super::slide::{SKIN, slide};
use super::travel::Mover;
use crate::agents::Gait;
use crate::level::{Gap, Level, WAYS};
use crate::math::{clamp, lift, limit, max, min};
use crate::nav::{Airspace, Flow};

/// How fast an agent slides off what is too steep to stand on, in metres a second.
const SLIDING: f32 = 3.0;
/// An agent this many metres under the level has fallen out of it.
const ABYSS: f32 = 5.0;

/// Moves a falling agent, `push` included. Returns whether it is lost: fallen out of the level, or inside it.
pub(super) fn fall(scene: &Scene, mover: &mut Mover, push: Vec3) -> bool {
    let (level, settings, position) = (scene.level, &mover.group.settings, &mut mover.position);
    let column = level.frame.column(*position);
    let Some(gap) = level.gap(column, position.y) else { return true };
    let drive = &mut mover.drive;
    drive.y = max(drive.y - scene.gravity * scene.dt, -settings.fall_speed);

    // Sideways first and then down, so that the straight line between two ticks passes over an edge, not through it.
    let (feet, mut at) = (position.y, (column, gap));
    let head = min(feet + settings.height, gap.top);
    let stopped = slide(&level.frame, position, drive.xz() * scene.dt + push.xz(), &mut at, |(column, _), way| {
        let column: IVec2 = column + WAYS[way];
        Some((column, level.gap(column, feet).filter(|gap: &Gap| gap.top >= head)?))
    });
    let gap = at.1;
    *drive = lift(Vec2::select(stopped, Vec2::ZERO, drive.xz()), drive.y);
    let highest = max(gap.top - settings.height, feet);
    position.y = clamp(feet + drive.y * scene.dt, gap.bottom, highest);
    drive.y = if position.y == highest { min(drive.y, 0.0) } else { drive.y };

    if let Some(ground) = gap.ground.filter(|_| position.y == gap.bottom) {
        let floor = level.floor(ground);
        if floor.usable() {
            (mover.steering.gait, mover.steering.cell, drive.y) = (Gait::Walk, ground.index, 0.0);
            *position = level.on_floor(ground, *position);
        } else if let Some(uphill) = floor.gradient().try_normalize() {
            *drive = lift(-uphill * SLIDING, max(drive.y, -2.0 * SLIDING));
        } else {
            drive.y = 0.0;
        }
    } else if position.y == gap.bottom {
        (mover.steering.gait, drive.y) = (Gait::Walk, 0.0);
    }
    has_fallen_out(level, *position)
}

pub(crate) fn has_fallen_out(level: &Level, position: Vec3) -> bool {
    position.y < level.frame.origin.y - ABYSS
}

/// Moves a flyer by `delta`. Its middle is what walls stop; the rest of its body is eased clear of them. Returns
/// whether it is inside the level.
pub(super) fn fly(scene: &Scene, mover: &mut Mover, mut delta: Vec3) -> bool {
    let (level, frame, settings) = (scene.level, &scene.level.frame, &mover.group.settings);
    if !level.has_height() {
        mover.position += delta;
        mover.position.y = if level.is_flat() { 0.0 } else { max(mover.position.y, 0.0) };
        return false;
    }
    let half = settings.height * 0.5;
    let mut middle = mover.position + Vec3::Y * half;
    let air = Airspace::new(level);
    let (block, guided) = (air.block(middle), mover.has(State::flow(Flow::KNOWN)) && mover.has(State::GUIDED));
    if guided && air.block(middle + delta * 1.25) == block {
        // A block that has a flow holds nothing solid.
        mover.position += delta;
        return false;
    }
    let column = frame.column(middle);
    let Some(gap) = level.gap(column, middle.y) else { return true };

    if !mover.has(State::ESCAPING) && delta != Vec3::ZERO {
        let ahead = middle + delta;
        let (low, high) = (gap.bottom + half, gap.top - half);
        let mut ease = Vec3::Y * (if low > high { (low + high) * 0.5 } else { clamp(ahead.y, low, high) } - ahead.y);
        for way in WAYS.map(|way| lift(way.as_vec2(), 0.0)) {
            let edge = ahead + way * settings.radius;
            let touched = frame.column(edge);
            if touched != column && level.gap(touched, middle.y).is_none() {
                ease -= way * ((edge - lift(frame.center(touched), edge.y)).dot(way) + 0.5 * frame.cell);
            }
        }
        delta += limit(ease, 1.5 * delta.length());
    }

    // Up or down first, and then sideways only through gaps that hold the whole of that climb.
    let skin = min(SKIN * frame.cell + middle.y.abs() * 1e-6, (gap.top - gap.bottom) * 0.25);
    let from = middle.y;
    middle.y = clamp(from + delta.y, min(gap.bottom + skin, from), max(gap.top - skin, from));
    let (low, high) = (min(from, middle.y) - skin * 0.5, max(from, middle.y) + skin * 0.5);
    slide(frame, &mut middle, delta.xz(), &mut { column }, |column, way| {
        Some(column + WAYS[way]).filter(|&column| level.gap(column, low).is_some_and(|gap| gap.top > high))
    });
    mover.position = middle.with_y(mover.position.y + (middle.y - from));
    if air.block(middle) != block {
        mover.steering.nav_cache.forget();
    }
    false
}
