//! The moves that need the level's links, one agent at a time: into another cell, along a wall or through the air.

use glam::{IVec2, Vec2, Vec3};

use super::block::{Block, State};
use super::{Report, Scene, air, climb, walk};
use crate::agents::{Flags, Gait, Group, Movement, Pilot};
use crate::level::{Chunk, Floor, local};
use crate::math::Direction;
use crate::nav::Flow;

/// One agent in mid-move.
pub(super) struct Mover<'a> {
    pub group: &'a Group,
    pub pilot: &'a mut Pilot,
    pub position: Vec3,
    pub drive: Vec3,
    /// Its [`Block::state`].
    pub state: u32,
}

impl Mover<'_> {
    #[inline(always)]
    pub fn has(&self, bits: impl Into<u32>) -> bool {
        self.state & bits.into() != 0
    }
}

impl Block {
    /// Loads a byte of the lane's floor, and of the next one along z; see `Reading::touch`.
    #[inline(always)]
    pub fn touch_floors(&self, scene: &Scene, lane: usize, pilot: &Pilot) -> u8 {
        let Some(Chunk { floors, spans, .. }) = scene.level.chunks.get(self.chunk[lane] as usize) else { return 0 };
        let column = local(IVec2::new(
            self.column[0][lane],
            self.column[1][lane] + if self.cleared[1][lane] > 0.0 { 1 } else { -1 },
        ));
        let touch = |index: usize| floors.get(index).unwrap_or(&Floor::NONE).headroom;
        touch(pilot.cell as usize) ^ touch(spans.range(column).start)
    }

    #[inline(always)]
    pub fn travel(&mut self, scene: &Scene, lane: usize, group: &Group, pilot: &mut Pilot, report: &mut Report) {
        let cell = self.cell(lane, pilot);
        let plain =
            self.state[lane] & (State::WALKS | State::flow(Flow::EDGE) | u32::from(Flags::KNOCKED)) == State::WALKS;
        let (position, step) = (self.position.get(lane), Vec2::new(self.cleared[0][lane], self.cleared[1][lane]));
        // Not a closure, which would be compiled without the SIMD level's rounding instructions.
        let stepped = match cell {
            Some(cell) if plain => walk::one_cell(scene, group, cell, position, step),
            _ => None,
        };
        match stepped {
            Some((cell, position)) => {
                pilot.recall.forget();
                pilot.cell = cell.index;
                self.next.set(lane, position);
            }
            None => self.travel_far(scene, lane, group, pilot, report),
        }
    }

    #[inline(never)]
    fn travel_far(&mut self, scene: &Scene, lane: usize, group: &Group, pilot: &mut Pilot, report: &mut Report) {
        let cell = self.cell(lane, pilot);
        let mut mover = Mover {
            group,
            pilot,
            position: self.position.get(lane),
            drive: self.drive.get(lane),
            state: self.state[lane],
        };
        let starts_climbing = mover.has(State::flow(Flow::EDGE))
            && group.settings.movement == Movement::Climb
            && scene.level.has_height()
            && !mover.has(Flags::KNOCKED);
        let (mut lost, gait) = (false, mover.pilot.gait);
        match (mover.pilot.gait, cell) {
            (Gait::Walk, Some(cell)) if !starts_climbing => {
                walk::walk(scene, &mut mover, cell, Vec2::new(self.cleared[0][lane], self.cleared[1][lane]));
            }
            (_, Some(cell)) => climb::climb(scene, &mut mover, cell, self.delta.get(lane)),
            (Gait::Fly, _) => lost = air::fly(scene, &mut mover, self.delta.get(lane)),
            _ => lost = air::fall(scene, &mut mover, self.push.get(lane)),
        }
        self.next.set(lane, mover.position);
        self.drive.set(lane, mover.drive);
        self.unusual |= u8::from(pilot.gait != gait) << lane;
        // A flyer forgets by itself, when it leaves its block.
        let now = scene.level.cell_at(self.next.get(lane), pilot.cell);
        if pilot.gait != gait || cell.is_some_and(|cell| Some(cell) != now) {
            pilot.recall.forget();
        }
        report.lost.extend(lost.then_some(pilot.slot));
    }
}

/// Tips a climber to match its wall, and anyone else back upright.
pub(super) fn tip(scene: &Scene, position: Vec3, pilot: &mut Pilot) {
    if pilot.gait == Gait::Climb || pilot.up != Direction::UP {
        let cell = scene.level.cell_at(position, pilot.cell).filter(|_| pilot.gait == Gait::Climb);
        pilot.up = climb::tip(scene, pilot.up, cell);
    }
}
