//! Walking: from floor to floor by their links.

use glam::{Vec2, Vec3Swizzles};

use super::Scene;
use super::block::State;
use super::slide::slide;
use super::travel::Mover;
use crate::agents::{Flags, Gait, Group};
use crate::level::{Border, Cell, Floor};
use crate::math::lift;
use crate::nav::Flow;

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

pub(super) fn walk(scene: &Scene, mover: &mut Mover, cell: Cell, delta: Vec2) {
    let (level, group, knocked) = (scene.level, mover.group, mover.has(Flags::KNOCKED));
    let may_drop = knocked || mover.has(State::flow(Flow::EDGE));
    let mut footing = Footing { cell, airborne: false };
    let stopped = slide(&level.frame, &mut mover.position, delta, &mut footing, |from, way| {
        let floor = level.floor(from.cell);
        match (level.step(from.cell, way), floor.links[way]) {
            _ if from.airborne => None,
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
