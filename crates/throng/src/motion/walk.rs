//! Walking: from floor to floor by their links.

use glam::{BVec2, Vec2, Vec3Swizzles};

use super::Scene;
use super::block::State;
use super::slide::slide;
use super::travel::Mover;
use crate::agents::{Flags, Gait, Group};
use crate::level::{Border, Cell, Floor, local};
use crate::math::lift;
use crate::nav::Flow;

/// A move of this many cells is long, and is taken in legs of at least as many.
const LEG: f32 = 6.0;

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
    if delta.abs().max_element() * scene.level.frame.scale < LEG {
        walk_cell_by_cell(scene, mover, cell, delta);
    } else {
        rush(scene, mover, cell, delta);
    }
}

/// A long move, in legs. One over open ground is taken in a single leap.
#[inline(never)]
fn rush(scene: &Scene, mover: &mut Mover, mut cell: Cell, delta: Vec2) {
    let (level, graph) = (scene.level, &scene.nav.networks[mover.group.graph].graph);
    let legs = (delta.abs().max_element() * level.frame.scale / LEG) as u32;
    let mut leg = delta / legs as f32;
    for _ in 0..legs {
        let end = mover.position + lift(leg, 0.0);
        let column = level.frame.column(end);
        // With a cell to spare, so that it never ends against a wall.
        let [low, high] = [cell.column.min(column) - 1, cell.column.max(column) + 1];
        let is_open = graph.is_ready() && graph.is_open_between(level, low, high);
        if let Some(reached) = level.cell_at(end, local(column) as u32).filter(|_| is_open) {
            mover.steering.cell = reached.index;
            mover.position = level.on_floor(reached, end);
        } else {
            leg = Vec2::select(walk_cell_by_cell(scene, mover, cell, leg), Vec2::ZERO, leg);
        }
        match level.cell_at(mover.position, mover.steering.cell) {
            Some(reached) if mover.steering.gait == Gait::Walk && leg != Vec2::ZERO => cell = reached,
            _ => return,
        }
    }
}

/// Returns along which axes it was stopped.
#[inline(always)]
fn walk_cell_by_cell(scene: &Scene, mover: &mut Mover, cell: Cell, delta: Vec2) -> BVec2 {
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
    stopped
}
