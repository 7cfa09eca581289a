//! Adding, moving or removing very many agents in one command.
//!
//! One agent that is put somewhere waits in a bucket, where queries find it, and wakes those that it held up. Very many
//! go straight among the moving rows, and those are sorted once afterwards. No query may run in between.

use glam::{Vec3, Vec3Swizzles};

use super::Store;
use crate::agents::{Body, Flags, Place, SteeringState};

/// Agents are very many from this count on, if they are also one in this many of the moving.
const FEWEST: usize = 2048;
const SHARE: usize = 16;

/// What is left to do when the command ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Bulk {
    is_unsorted: bool,
    has_made_room: bool,
}

impl Store {
    /// Begins a command about `count` agents. If they are very many, [`Self::end_bulk`] must follow.
    pub fn begin_bulk(&mut self, count: usize) {
        if count >= FEWEST && count * SHARE >= self.movers.bodies.len() {
            self.bulk = Some(Bulk::default());
        }
    }

    #[inline]
    pub fn is_in_bulk(&self) -> bool {
        self.bulk.is_some()
    }

    /// Returns whether the moving rows must be sorted.
    pub fn end_bulk(&mut self) -> bool {
        let bulk = self.bulk.take().unwrap_or_default();
        if bulk.has_made_room {
            self.wake_near(Vec3::ZERO, f32::MAX, is_held_up);
        }
        bulk.is_unsorted
    }

    /// Makes room for `count` new agents, if they are very many.
    pub fn expect_in_bulk(&mut self, count: usize) {
        if self.is_in_bulk() {
            self.movers.reserve(count);
        }
    }

    /// Wakes the resting agents within `reach` of `center` that want to go on.
    pub fn wake_held_up(&mut self, center: Vec3, reach: f32) {
        if self.at_rest().0 == 0 {
            return;
        }
        match &mut self.bulk {
            Some(bulk) => bulk.has_made_room = true,
            None => self.wake_near(center, reach, is_held_up),
        }
    }

    /// Writes an agent over its `row`, or after the last.
    pub(super) fn put_among_movers(&mut self, row: Option<usize>, mut body: Body, steering: SteeringState) {
        body.quiet = 0;
        body.flags.set(Flags::NEAR_RESTING, true);
        self.bulk.get_or_insert_default().is_unsorted = true;
        self.movers.extend_to(body.position.xz());
        if let Some(row) = row {
            self.movers.bodies[row] = body;
            self.movers.steerings[row] = steering;
        } else {
            self.slots.set_place(steering.slot, Place::Moving { row: self.movers.bodies.len() });
            self.movers.reserve(1);
            self.movers.bodies.push(body);
            self.movers.steerings.push(steering);
        }
    }
}

fn is_held_up(body: &Body) -> bool {
    body.wish != glam::Vec2::ZERO
}
