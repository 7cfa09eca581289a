//! Walking: from floor to floor by their links.

use glam::{Vec2, Vec3Swizzles};

use super::Scene;
use super::block::State;
use super::slide::slide;
use super::travel::Mover;
use crate::agents::{Flags, Gait, Group};
use crate::level::{Border, Cell, Crossing, Floor};
use crate::math::lift;
use crate::nav::Flow;

/// A move of this many cells is long.
const LONG: f32 = 4.0;

/// Where a walker is during a move.
#[derive(Clone, Copy)]
struct Footing {
    /// The floor that it is on, or that it has just left.
    cell: Cell,
    airborne: bool,
}

/// Whether a body of `group` may go from `from` on to `to`: it fits there, or at least is no worse off.
#[inline(always)]
pub(super) fn has_headroom(scene: &Scene, group: &Group, from: Floor, to: Floor) -> bool {
    to.headroom >= from.headroom || to.headroom >= scene.nav.networks[group.graph].graph.class.height
}

/// If both `ways` round a corner are open from `cell`: the floor passed on the first, and the number of the one reached.
#[inline(never)]
pub(super) fn round_corner(scene: &Scene, group: &Group, cell: Cell, [x, z]: [usize; 2]) -> Option<(Floor, u32)> {
    let level = scene.level;
    let step =
        |from, way| level.step(from, way).filter(|&to| has_headroom(scene, group, level.floor(from), level.floor(to)));
    let passed = step(step(cell, z)?, x).and(step(cell, x))?;
    Some((level.floor(passed), level.step(passed, z)?.index))
}

/// Takes a walker along the first part of a long move, as far as its floors can be stepped off every way. Returns its
/// floor, and the rest of the move.
#[inline(never)]
fn rush(scene: &Scene, mover: &mut Mover, start: Cell, delta: Vec2) -> (Cell, Vec2) {
    let (level, from) = (scene.level, mover.position);
    let needed = scene.nav.networks[mover.group.graph].graph.class.height;
    let mut crossing = Crossing::new(level.frame.flat(from), level.frame.flat(from + lift(delta, 0.0)));
    let (mut cell, mut floor, mut entered) = (start, level.floor(start), 0.0);
    let mut reached = (start, 0.0);
    while floor.steps_every_way() && floor.headroom >= needed {
        let Some((way, left)) = crossing.next() else { break };
        // It stops only well within a column, where rounding cannot put it in another.
        if (left - entered) * delta.abs().max_element() > 0.25 * level.frame.cell {
            reached = (cell, 0.5 * (entered + left));
        }
        let Some(next) = level.step(cell, way) else { break };
        (cell, floor, entered) = (next, level.floor(next), left);
    }
    let (cell, share) = reached;
    let position = from + lift(delta * share, 0.0);
    if level.frame.column(position) != cell.column {
        return (start, delta);
    }
    mover.position = position;
    (cell, delta * (1.0 - share))
}

pub(super) fn walk(scene: &Scene, mover: &mut Mover, cell: Cell, delta: Vec2) {
    let permit = scene.level.has_surfaces().then(|| scene.permit_of(mover.group, mover.steering.slot));
    let is_long = delta.abs().max_element() * scene.level.frame.scale >= LONG && permit.is_none();
    let (cell, delta) = if is_long { rush(scene, mover, cell, delta) } else { (cell, delta) };
    let (level, group, knocked) = (scene.level, mover.group, mover.has(Flags::KNOCKED));
    let may_drop = knocked || mover.has(State::flow(Flow::EDGE));
    let mut footing = Footing { cell, airborne: false };
    let stopped = slide(&level.frame, &mut mover.position, delta, &mut footing, |from, way| {
        let floor = level.floor(from.cell);
        match (level.step(from.cell, way), floor.links[way]) {
            _ if from.airborne => None,
            (Some(cell), _) if permit.is_some_and(|permit| !scene.may_step(permit, from.cell, cell)) => None,
            (Some(cell), _) => has_headroom(scene, group, floor, level.floor(cell)).then_some(Footing { cell, ..from }),
            (_, Border::WALL) => None,
            (_, link) => {
                if link == Border::CLIFF { knocked } else { may_drop }.then_some(Footing { airborne: true, ..from })
            }
        }
    });
    if knocked {
        mover.drive = lift(Vec2::select(stopped, Vec2::ZERO, mover.drive.xz()), 0.0);
    }
    if footing.airborne {
        mover.steering.gait = Gait::Fall;
        // The gap beyond an edge may begin a little higher than the floor that was left.
        mover.position.y = level.lowest_open(mover.position.with_y(level.top_of(footing.cell)));
    } else {
        mover.steering.cell = footing.cell.index;
        mover.position = level.on_floor(footing.cell, mover.position);
    }
}
