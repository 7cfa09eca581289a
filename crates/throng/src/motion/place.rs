//! Putting an agent into the level: at a spawn or a teleport, and when it has got where it cannot be.

use glam::{Vec3, Vec3Swizzles};

use crate::agents::{Gait, GroupSettings, Movement};
use crate::error::Error;
use crate::level::{Cell, Change, Level};
use crate::nav::{Graph, way_to};

/// A spawn snaps to a floor within this many metres.
const SNAP: f32 = 2.0;
/// An agent that an edit covers is moved up to this many metres on its own side of the walls, if there is room there.
const ASIDE: f32 = 32.0;

/// Somewhere that an agent can be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placing {
    pub position: Vec3,
    pub gait: Gait,
    pub cell: u32,
}

impl Placing {
    /// In the air at `position`.
    pub fn falling(position: Vec3) -> Self {
        Self { position, gait: Gait::Fall, cell: 0 }
    }

    fn on((cell, position): (Cell, Vec3)) -> Self {
        Self { position, gait: Gait::Walk, cell: cell.index }
    }
}

/// Where an agent put at `position` goes: on to a floor within 2 m, or else into the air above one.
pub(crate) fn place(level: &Level, group: &GroupSettings, position: Vec3) -> Result<Placing, Error> {
    if level.is_endless() || (level.is_flat() && group.movement == Movement::Fly) {
        let (gait, y) = match group.movement {
            Movement::Fly => (Gait::Fly, if level.is_flat() { 0.0 } else { position.y.max(0.0) }),
            _ if position.y > SNAP => (Gait::Fall, position.y),
            _ => (Gait::Walk, 0.0),
        };
        let placing = Placing { position: position.with_y(y), gait, cell: 0 };
        return (position.y >= -SNAP).then_some(placing).ok_or(Error::NoFloorNear { position });
    }
    if group.movement == Movement::Fly {
        let middle = position + Vec3::Y * group.height * 0.5;
        let open = level.gap(level.frame.column(middle), middle.y).ok_or(Error::InsideSolid { position });
        return open.map(|_| Placing { position, gait: Gait::Fly, cell: 0 });
    }
    let headroom = level.headroom_for(group.height);
    let has_room = |cell| level.floor(cell).headroom >= headroom;
    let under =
        level.floor_under(position).filter(|&cell| has_room(cell)).map(|cell| (cell, level.on_floor(cell, position)));
    let near =
        under.filter(|(_, spot)| position.y - spot.y <= SNAP).or_else(|| level.nearest_floor(position, SNAP, has_room));
    let falling = under.map(|_| Placing { position, gait: Gait::Fall, cell: 0 });
    near.map(Placing::on).or(falling).ok_or(Error::NoFloorNear { position })
}

/// The agent's present place in a level that has changed, if it can stay exactly where it is.
pub(crate) fn keep_place(level: &Level, group: &GroupSettings, position: Vec3, gait: Gait) -> Option<Placing> {
    let column = level.frame.column(position);
    let falling = || {
        level.gap(column, position.y).and_then(|gap| gap.ground).map(|_| Placing {
            position,
            gait: Gait::Fall,
            cell: 0,
        })
    };
    match (group.movement, gait) {
        (Movement::Fly, _) => place(level, group, position).ok(),
        (_, Gait::Walk) => {
            // Even with too little headroom: the nearest floor that has enough may be beyond the ceiling.
            let cell = level.floor_under(position)?;
            let spot = level.on_floor(cell, position);
            if position.y - spot.y <= level.settings.max_step { Some(Placing::on((cell, spot))) } else { falling() }
        }
        (Movement::Climb, Gait::Climb) => {
            let wall = level.wall_at(column, level.frame.layer(position.y));
            wall.map(|cell| Placing { position, gait, cell: cell.index }).or_else(falling)
        }
        _ => falling(),
    }
}

/// Like [`place`], but goes to the nearest floor however far it is. None only if the level has no floor.
pub(crate) fn place_anywhere(level: &Level, group: &GroupSettings, position: Vec3) -> Option<Placing> {
    let position = if level.is_endless() { position.with_y(position.y.max(0.0)) } else { position };
    place(level, group, position).ok().or_else(|| nearest_floor(level, group, position))
}

/// The floor nearest to `position`, with room for the body if there is any such.
pub(crate) fn nearest_floor(level: &Level, group: &GroupSettings, position: Vec3) -> Option<Placing> {
    let nearest = |headroom| level.nearest_floor(position, f32::MAX, |cell| level.floor(cell).headroom >= headroom);
    let floor = Placing::on(nearest(level.headroom_for(group.height)).or_else(|| nearest(0))?);
    Some(if group.movement == Movement::Fly { Placing { gait: Gait::Fly, ..floor } } else { floor })
}

/// The nearest floor that fits `graph`'s class and can be walked to from the floor `start`, so never through a wall.
pub(crate) fn way_out(level: &Level, graph: &Graph, start: Cell) -> Option<Placing> {
    let cell = way_to(level, start, usize::MAX, |cell| graph.has(cell.into()))?.pop()?;
    (cell != start).then(|| Placing::on((cell, level.position(cell))))
}

/// The nearest place that an agent whom `change` has covered could have gone straight to before it. One that a moving
/// obstacle pins against a wall comes out behind that obstacle.
pub(crate) fn step_aside(level: &Level, change: &Change, group: &GroupSettings, position: Vec3) -> Option<Placing> {
    let flies = group.movement == Movement::Fly;
    let waist = Vec3::Y * if flies { 0.5 * group.height } else { 0.75 * level.settings.min_headroom };
    let headroom = level.headroom_for(group.height);
    let way_to = |cell| {
        let there = level.position(cell);
        if flies {
            return place(level, group, there.with_y(position.y.max(there.y))).ok();
        }
        let level_with =
            (there.y - position.y).abs() <= level.settings.max_step + 0.3 * there.xz().distance(position.xz());
        (level_with && level.floor(cell).headroom >= headroom).then(|| Placing::on((cell, there)))
    };
    let nearest = |is_clear: fn(&Level, &Change, Vec3, Vec3) -> bool| {
        let accept =
            |cell| way_to(cell).is_some_and(|to| is_clear(level, change, position + waist, to.position + waist));
        let (cell, spot) = level.nearest_floor(position, ASIDE.max(4.0 * level.frame.cell), accept)?;
        if flies { way_to(cell) } else { Some(Placing::on((cell, spot))) }
    };
    nearest(Level::was_clear).or_else(|| nearest(Level::is_clear_but_for_mover))
}
