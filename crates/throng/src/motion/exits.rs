//! Getting agents out of what an edit has put over them, on their own side of the walls.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3Swizzles};

use super::place::{Placing, place};
use crate::agents::{GroupSettings, Movement};
use crate::level::{Cell, Change, Level};

/// An agent is moved up to this many metres, if there is room there.
const ASIDE: f32 = 32.0;
/// Under an edit that concerns this many agents, those of one chunk leave by the same side.
const CROWD: usize = 256;

/// For each chunk under one edit, where its first agent was and where that one came out.
pub(crate) struct Exits(Option<BTreeMap<u32, [Vec3; 2]>>);

impl Exits {
    pub fn new(agents: usize) -> Self {
        Self((agents >= CROWD).then(BTreeMap::new))
    }

    /// A place that an agent whom `change` has covered could have gone straight to before it. One that a moving obstacle
    /// pins against a wall comes out behind that obstacle.
    pub fn step_aside(&mut self, level: &Level, change: &Change, group: &GroupSettings, at: Vec3) -> Option<Placing> {
        let covered = Covered { level, change, group, position: at };
        let (Some(known), Some(chunk)) = (&mut self.0, level.frame.chunk(level.frame.column(at))) else {
            return covered.nearest_exit();
        };
        known.get(&chunk).and_then(|&first| covered.exit_beside(first)).or_else(|| {
            let exit = covered.nearest_exit()?;
            known.insert(chunk, [at, exit.position]);
            Some(exit)
        })
    }
}

struct Covered<'a> {
    level: &'a Level,
    change: &'a Change,
    group: &'a GroupSettings,
    position: Vec3,
}

type Sightline = fn(&Level, &Change, Vec3, Vec3) -> bool;

impl Covered<'_> {
    /// Where it would be at `cell`, if it fits there and the way `is_clear`.
    fn exit_at(&self, cell: Cell, is_clear: Sightline) -> Option<Placing> {
        let Self { level, change, group, position } = *self;
        let there = level.position(cell);
        let (exit, waist) = if group.movement == Movement::Fly {
            (place(level, group, there.with_y(position.y.max(there.y))).ok()?, 0.5 * group.height)
        } else {
            let most = level.settings.max_step + 0.3 * there.xz().distance(position.xz());
            if (there.y - position.y).abs() > most || level.floor(cell).headroom < level.headroom_for(group.height) {
                return None;
            }
            (Placing::on((cell, there)), 0.75 * level.settings.min_headroom)
        };
        is_clear(level, change, position + Vec3::Y * waist, exit.position + Vec3::Y * waist).then_some(exit)
    }

    fn nearest_exit(&self) -> Option<Placing> {
        let nearest = |is_clear: Sightline| {
            let reach = ASIDE.max(4.0 * self.level.frame.cell);
            let (cell, spot) =
                self.level.nearest_floor(self.position, reach, |cell| self.exit_at(cell, is_clear).is_some())?;
            match self.group.movement {
                Movement::Fly => self.exit_at(cell, is_clear),
                _ => Some(Placing::on((cell, spot))),
            }
        };
        nearest(Level::was_clear).or_else(|| nearest(Level::is_clear_but_for_mover))
    }

    /// Goes the way that another went `from` near here, until it is abreast of that one's `exit`.
    fn exit_beside(&self, [from, exit]: [Vec3; 2]) -> Option<Placing> {
        let way = (exit - from).with_y(0.0).try_normalize()?;
        let length = (exit - self.position).dot(way) + 0.5 * self.level.frame.cell;
        let cell = self.level.floor_at((self.position + way * length).with_y(exit.y))?;
        self.exit_at(cell, Level::was_clear)
    }
}
