//! Putting an agent into the level: at a spawn or a teleport, and when it has got where it cannot be.

use std::collections::{BTreeSet, VecDeque};

use glam::Vec3;

use crate::agents::{Gait, GroupSettings, Movement};
use crate::error::Error;
use crate::level::{Cell, Level};
use crate::nav::Graph;

/// A spawn snaps to a floor within this many metres.
const SNAP: f32 = 2.0;
/// The most floors looked at for a way out of a tight spot.
const MAX_WALK: usize = 4096;

/// Somewhere that an agent can be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placing {
    pub position: Vec3,
    pub gait: Gait,
    pub cell: u32,
}

impl Placing {
    fn on((cell, position): (Cell, Vec3)) -> Self {
        Self { position, gait: Gait::Walk, cell: cell.index }
    }
}

/// Where an agent put at `position` goes: on to a floor within 2 m, or else into the air above one.
pub(crate) fn place(level: &Level, group: &GroupSettings, position: Vec3) -> Result<Placing, Error> {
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
    let mut seen = BTreeSet::from([(start.chunk, start.index)]);
    let mut queue = VecDeque::from([start]);
    while let Some(cell) = queue.pop_front().filter(|_| seen.len() < MAX_WALK) {
        if graph.has(cell.into()) {
            return (cell != start).then(|| Placing::on((cell, level.position(cell))));
        }
        queue.extend(
            (0..4).filter_map(|way| level.step(cell, way)).filter(|next| seen.insert((next.chunk, next.index))),
        );
    }
    None
}
