//! Replacing and changing the level under the agents.

use glam::{Vec3, Vec3Swizzles};

use super::World;
use crate::error::Error;
use crate::intent::Status;
use crate::level::{Area, Level};
use crate::nav::Nav;

impl World {
    pub(super) fn replace_level(&mut self, level: Option<Level>) {
        self.level = level;
        self.nav = Nav::default();
        self.assign_graphs();
        self.goals.relocate(self.level.as_ref());
        for slot in self.store.slots.used().collect::<Vec<_>>() {
            if self.level.is_some() {
                self.place_again(slot);
            } else {
                let (body, pilot) = self.store.rouse(slot);
                (body.velocity, pilot.effort.drive, pilot.status) = (Vec3::ZERO, Vec3::ZERO, Status::Idle);
            }
        }
    }

    pub(super) fn assign_graphs(&mut self) {
        if let Some(level) = &self.level {
            self.nav.assign(&mut self.groups, level);
        }
    }

    pub(super) fn prepare(&mut self) {
        if let Some(level) = &self.level {
            self.nav.prepare(level, &self.workers);
        }
    }

    pub(super) fn set_door(&mut self, door: usize, open: bool) -> Result<(), Error> {
        let changed = self.level.as_mut().ok_or(Error::NoLevel)?.set_door(door, open, &self.workers)?;
        changed.into_iter().for_each(|area| self.follow_change(area));
        Ok(())
    }

    /// Brings navigation, goals and agents up to date with the cells of `area`.
    fn follow_change(&mut self, area: Area) {
        let Some(level) = &self.level else { return };
        self.nav.repair(level, area, self.tick, &self.workers);
        self.goals.relocate(Some(level));
        // Cells are numbered by chunk, so every agent in a changed chunk must find its own again.
        let chunks = area.whole_chunks();
        let space = level.frame.space_over(chunks);
        let mut inside = Vec::new();
        self.store.near(
            space.center().xz(),
            (space.max - space.min).xz().max_element() * 0.5 + level.frame.cell,
            |body, pilot| {
                if chunks.contains(level.frame.column(body.position)) {
                    inside.push(pilot.slot);
                }
            },
        );
        inside.into_iter().for_each(|slot| self.place_again(slot));
        self.store.wake_watchers(|_| true);
    }
}
