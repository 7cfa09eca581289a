//! Walking: from floor to floor by their links, with the body kept clear of walls.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::slide::slide;
use super::wish::Wish;
use super::{Mover, Scene};
use crate::agents::{Flags, Gait, Movement};
use crate::level::{Cell, Floor, Link, MAX_RUN};
use crate::math::{clamp, limit, max, min};
use crate::nav::{Class, Flow};

/// A wall pushes a body clear at up to this many times the agent's own speed, plus this many metres a second.
const WALL_PUSH: [f32; 2] = [1.5, 2.0];

/// Where a walker is during a step.
#[derive(Clone, Copy)]
struct Footing {
    /// The floor that it is on, or that it has just left.
    cell: Cell,
    airborne: bool,
}

#[inline(always)]
pub(super) fn walk(scene: &Scene, mover: &mut Mover, wish: &Wish, cell: Cell, mut delta: Vec2) {
    let (level, settings) = (scene.level, &mover.group.settings);
    let class = &scene.nav.networks[mover.group.graph].graph.class;
    let floor = level.floor(cell);
    if floor.wall != [0; 2] && !mover.escaping && !mover.body.flags.has(Flags::HELD) {
        let to_wall = Vec2::from_array(floor.wall.map(f32::from));
        let heading_in = wish.direction.xz().dot(to_wall);
        let to_climb = settings.movement == Movement::Climb
            && heading_in > 0.0
            && 2.0 * heading_in * heading_in > to_wall.length_squared();
        if !(to_climb && wish.bits & Flow::KNOWN != 0) {
            let within = level.frame.flat(mover.body.position) - cell.column.as_vec2() + delta * level.frame.scale;
            let push =
                (keep_clear(floor, class, within, settings.radius * level.frame.scale) - within) * level.frame.cell;
            delta += limit(push.extend(0.0), (settings.speed * WALL_PUSH[0] + WALL_PUSH[1]) * scene.dt).xy();
        }
    }

    let knocked = mover.body.flags.has(Flags::KNOCKED);
    let may_drop = knocked || wish.bits & Flow::EDGE != 0;
    let mut footing = Footing { cell, airborne: false };
    let stopped = slide(&level.frame, &mut mover.body.position, delta, &mut footing, |from, way| {
        let floor = level.floor(from.cell);
        match level.step(from.cell, way) {
            _ if from.airborne => None,
            Some(cell) => {
                (level.floor(cell).headroom >= class.height.min(floor.headroom)).then_some(Footing { cell, ..from })
            }
            None => {
                let leaves =
                    if floor.links[way] == Link::CLIFF { knocked } else { may_drop && floor.links[way] != Link::WALL };
                leaves.then_some(Footing { airborne: true, ..from })
            }
        }
    });
    if knocked {
        let kept = Vec2::select(stopped, Vec2::ZERO, mover.pilot.drive.xz());
        mover.pilot.drive = Vec3::new(kept.x, 0.0, kept.y);
    }
    if footing.airborne {
        mover.pilot.gait = Gait::Fall;
        mover.body.position.y = level.top_of(footing.cell);
        // The gap beyond an edge may begin a little higher than the floor that was left.
        mover.body.position.y = level.lowest_open(mover.body.position);
    } else {
        mover.pilot.cell = footing.cell.index;
        mover.body.position = level.on_floor(footing.cell, mover.body.position);
    }
}

/// `within`, a position in cells from the corner of `floor`'s column, moved until a body of `radius` there is clear of
/// the walls, or in the middle between two.
#[inline(always)]
fn keep_clear(floor: &Floor, class: &Class, within: Vec2, radius: f32) -> Vec2 {
    let between = |way: usize, at: f32| {
        let room = |way| if floor.run(way) == MAX_RUN { f32::MAX } else { f32::from(floor.run(way)) };
        let (low, high) = (radius - room(way), 1.0 - radius + room(way + 1));
        if low > high { (low + high) * 0.5 } else { clamp(at, low, high) }
    };
    // A corner pushes only as far as the narrowest opening that the class takes, or it would shut that opening.
    let wall = Vec2::from_array(floor.wall.map(f32::from));
    let away = within - Vec2::new(clamp(within.x, wall.x, wall.x + 1.0), clamp(within.y, wall.y, wall.y + 1.0));
    let distance = away.length();
    let within = within + away * (max(min(radius, f32::from(class.width) * 0.5) - distance, 0.0) / max(distance, 1e-4));
    Vec2::new(between(0, within.x), between(2, within.y))
}
