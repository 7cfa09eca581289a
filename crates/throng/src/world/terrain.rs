//! Replacing and changing the level under the agents.

use glam::Vec3Swizzles;

use super::World;
use super::planning::Audit;
use crate::agents::{Flags, Gait};
use crate::error::Error;
use crate::level::{Area, Change, Edit, Level};
use crate::motion;
use crate::nav::Nav;

impl World {
    pub(super) fn replace_level(&mut self, level: Option<Level>) {
        self.level = level.unwrap_or_else(Level::plane);
        self.level.furnish(&self.fixtures, &self.workers);
        (self.nav, self.audit) = (Nav::default(), Audit::default());
        self.assign_graphs();
        self.goals.relocate(&self.level, None);
        self.store.slots.used().collect::<Vec<_>>().into_iter().for_each(|slot| self.place_again(slot));
    }

    pub(super) fn assign_graphs(&mut self) {
        self.nav.assign(&mut self.groups, &self.level);
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Result<(), Error> {
        if self.level.is_endless() && !matches!(edit, Edit::Fixture { .. }) {
            return Err(Error::NoLevel);
        }
        let change = self.level.apply(&edit, &self.workers)?;
        if let Edit::Fixture { key, fixture } = edit {
            self.fixtures.remove(&key);
            self.fixtures.extend(fixture.map(|fixture| (key, fixture)));
        }
        if !change.areas.is_empty() || change.relinked {
            self.nav.repair(&self.level, &change, self.tick, &self.workers);
            change.areas.iter().for_each(|&area| self.follow_change(area, &change));
            self.store.wake_watchers(|_| true);
        }
        Ok(())
    }

    /// Brings goals and agents up to date with the cells of `area`.
    fn follow_change(&mut self, area: Area, change: &Change) {
        let frame = self.level.frame;
        // Where cells are stacked they are numbered by chunk, so every agent in a changed chunk must find its own again.
        let touched = area.grown((self.groups.max_radius() * frame.scale) as i32 + 1);
        let concerned = if self.level.is_flat() { touched } else { touched.union(area.whole_chunks()) };
        self.goals.relocate(&self.level, Some(concerned));
        let (space, mut inside) = (frame.space_over(concerned), Vec::new());
        self.store.near(space.center().xz(), (space.max - space.min).xz().max_element() * 0.5, |body, pilot| {
            if concerned.contains(frame.column(body.position)) && !body.flags.has(Flags::CARRIED) {
                inside.push(pilot.slot);
            }
        });
        for slot in inside {
            let (body, pilot) = self.store.peek(slot);
            let (group, position) = (&self.groups[body.group].settings, body.position);
            let stays =
                |placing: &motion::Placing| placing.gait == pilot.gait && placing.position.abs_diff_eq(position, 1e-3);
            if let Some(placing) = motion::keep_place(&self.level, group, position, pilot.gait).filter(stays) {
                pilot.cell = placing.cell;
                pilot.recall.forget();
                if touched.contains(frame.column(position)) && !body.flags.has(Flags::ASLEEP) {
                    self.store.rouse(slot);
                }
                continue;
            }
            let covered = pilot.gait != Gait::Fly
                && self.level.gap(frame.column(position), position.y + 1e-3).is_none_or(|gap| gap.ground.is_some());
            let kept = motion::keep_place(&self.level, group, position, pilot.gait);
            match kept.or_else(|| covered.then(|| motion::step_aside(&self.level, change, group, position)).flatten()) {
                Some(placing) => self.put(slot, placing),
                None => self.place_again(slot),
            }
        }
    }
}
