//! Walking: from floor to floor by their links.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::Scene;
use super::block::State;
use super::slide::slide;
use super::travel::Mover;
use crate::agents::{Flags, Gait, Group};
use crate::level::{Border, Cell, Floor, SIDE, WAYS, local};
use crate::math::{lift, max};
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
fn has_headroom(scene: &Scene, group: &Group, from: Floor, to: Floor) -> bool {
    to.headroom >= from.headroom || to.headroom >= scene.nav.networks[group.graph].graph.class.height
}

/// The common case of [`walk`], with few branches: a short move on a floor that can be stepped off every way, which
/// crosses at most one border.
#[inline(always)]
pub(super) fn one_cell(scene: &Scene, group: &Group, cell: Cell, position: Vec3, step: Vec2) -> Option<(Cell, Vec3)> {
    let (level, next) = (scene.level, position + lift(step, 0.0));
    let (chunk, within) = (&level.chunks[cell.chunk as usize], level.frame.flat(next) - cell.column.as_vec2());
    let floor = chunk.floor(cell.index as usize)?;
    let (across, along) = ((within.x < 0.0) | (within.x >= 1.0), (within.y < 0.0) | (within.y >= 1.0));
    let short = max((within.x - 0.5).abs(), (within.y - 0.5).abs()) < 1.0;
    if !(floor.steps_every_way() & short & !(across & along)) {
        return None;
    }
    let way = if across { usize::from(within.x >= 1.0) } else { 2 + usize::from(within.y >= 1.0) };
    let column = cell.column + WAYS[way];
    let beyond = match (column ^ cell.column) & !(SIDE - 1) {
        IVec2::ZERO => Cell {
            column,
            index: (chunk.spans.range(local(column)).start + floor.links[way].as_step()?) as u32,
            ..cell
        },
        _ => level.step(cell, way)?,
    };
    let cell = if across | along { beyond } else { cell };
    let reached = level.floor(cell);
    has_headroom(scene, group, floor, reached)
        .then(|| (cell, next.with_y(reached.height_at(next.xz() - level.frame.center(cell.column)))))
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
        mover.pilot.gait = Gait::Fall;
        // The gap beyond an edge may begin a little higher than the floor that was left.
        mover.position.y = level.lowest_open(mover.position.with_y(level.top_of(footing.cell)));
    } else {
        mover.pilot.cell = footing.cell.index;
        mover.position = level.on_floor(footing.cell, mover.position);
    }
}
