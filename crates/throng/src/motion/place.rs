//! Putting an agent into the level: at a spawn or a teleport, and when it has got where it cannot be.

use glam::{Vec3, Vec3Swizzles};

use crate::agents::{Body, Flags, Gait, GroupSettings, Movement, NavCache, SteeringState};
use crate::error::Error;
use crate::level::{Cell, Level};
use crate::nav::{Graph, way_to};
use crate::workers::Workers;

/// A spawn snaps to a floor within this many metres.
const SNAP: f32 = 2.0;
/// Positions in one piece of parallel work.
const PIECE: usize = 1024;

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

    pub(super) fn on((cell, position): (Cell, Vec3)) -> Self {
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

/// [`place`] for each of `items`, of which `wanted` gives the group and the position. One that is refused has none.
pub(crate) fn place_each<'a, T: Sync>(
    level: &Level,
    items: &[T],
    wanted: impl Fn(&T) -> Option<(&'a GroupSettings, Vec3)> + Sync,
    workers: &Workers,
) -> Vec<Option<Placing>> {
    let mut placings = vec![None; items.len()];
    workers.for_each(items.chunks(PIECE).zip(placings.chunks_mut(PIECE)), |(items, placings)| {
        for (item, placing) in items.iter().zip(placings) {
            *placing = wanted(item).and_then(|(group, position)| place(level, group, position).ok());
        }
    });
    placings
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

/// Fits an agent to a level that has changed, if it can go on exactly as it is. Returns whether it can.
pub(crate) fn stay(level: &Level, group: &GroupSettings, body: &mut Body, steering: &mut SteeringState) -> bool {
    let kept = keep_place(level, group, body.position, steering.gait);
    let kept = kept.or_else(|| place(level, group, body.position).ok().filter(|_| level.is_endless()));
    let Some(kept) = kept.filter(|kept| kept.gait == steering.gait && kept.position.xz() == body.position.xz()) else {
        return false;
    };
    body.position = kept.position;
    body.quiet = 0;
    body.flags.set(Flags::RESIGNED, false);
    steering.cell = kept.cell;
    steering.nav_cache = NavCache::default();
    steering.think = 0;
    steering.stall = 0;
    true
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
