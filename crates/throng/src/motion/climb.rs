//! Climbing: the feet move through wall cells by their links, so a climber can neither enter a wall nor lose it.

use glam::{Vec3, Vec3Swizzles};

use super::Scene;
use super::block::State;
use super::slide::{SKIN, STRIDE, slide};
use super::travel::Mover;
use crate::agents::Gait;
use crate::level::{Cell, DOWN, UP};
use crate::math::{Direction, clamp, limit, unit};
use crate::nav::Flow;

/// How fast the body tips over to match a surface, in radians a second.
const TIPPING: f32 = 8.0;

pub(super) fn climb(scene: &Scene, mover: &mut Mover, mut cell: Cell, delta: Vec3) {
    let (level, frame) = (scene.level, &scene.level.frame);
    let graph = &scene.network_of(mover.group, mover.steering.slot).graph;
    let next = |cell, way| level.climb(cell, way).filter(|&next| graph.has(next.into()));
    let at_edge = mover.has(State::flow(Flow::EDGE));
    let (start, position) = (cell, &mut mover.position);
    let half = (0.5 - SKIN) * frame.cell;
    let hold_in = |cell, y: f32| {
        let middle = frame.height(level.layer_of(cell));
        clamp(y, middle - half, middle + half)
    };

    let steps = (delta.abs().max_element() * frame.scale / STRIDE) as u32 + 1;
    let step = delta / steps as f32;
    position.y = hold_in(cell, position.y);
    for _ in 0..steps {
        let y = position.y + step.y;
        let beyond = (hold_in(cell, y) != y).then(|| next(cell, if step.y > 0.0 { UP } else { DOWN })).flatten();
        match beyond {
            // Not sideways in the same step, which could cut the corner of a lip.
            Some(beyond) => cell = beyond,
            None => drop(slide(frame, position, step.xz(), &mut cell, next)),
        }
        position.y = hold_in(cell, y);
    }

    mover.steering.cell = cell.index;
    mover.steering.gait = Gait::Climb;
    if level.wall(cell).is_none() && (cell != start || !at_edge) && level.wall(start).is_none() {
        mover.steering.gait = Gait::Walk;
        mover.drive.y = 0.0;
        *position = level.on_floor(cell, *position);
    } else if graph.is_ready() && !graph.has(cell.into()) {
        mover.steering.gait = Gait::Fall;
    }
}

/// Tips the body a step towards standing on the surface at `cell`, or upright with none.
pub(super) fn tip(scene: &Scene, up: Direction, cell: Option<Cell>) -> Direction {
    let wanted = cell.and_then(|cell| scene.level.wall(cell)).map_or(Direction::UP, |wall| wall.normal);
    let (change, most) = (wanted.get() - up.get(), (TIPPING * scene.dt).max(0.05));
    // The nudge gives a body that is exactly upside down a side to tip by.
    if change.length() <= most { wanted } else { Direction::new(unit(up.get() + limit(change, most) + Vec3::X * 0.01)) }
}
