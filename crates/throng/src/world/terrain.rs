//! Replacing and changing the level under the agents.

use glam::Vec3Swizzles;

use super::World;
use super::planning::Audit;
use crate::agents::{Flags, Gait};
use crate::error::{Error, check};
use crate::id::SiteId;
use crate::level::{Area, Change, Edit, Fixture, Level};
use crate::motion;
use crate::nav::Nav;

/// Fixtures with keys from this on are sites' footprints.
pub(super) const FOOTPRINTS: u32 = 1 << 31;

impl World {
    pub(super) fn replace_level(&mut self, level: Option<Level>) {
        self.base = super::saving::Base::new(level.clone());
        self.level = level.unwrap_or_else(Level::plane);
        self.level.resume_at(None);
        self.level.furnish(self.fixtures.iter().map(|(&key, fixture)| (key, Some(fixture))), &self.workers);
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
        if let Edit::Fixture { key, .. } = edit {
            check("a fixture's key", key, 0.0, (FOOTPRINTS - 1024).into())?;
        }
        let change = self.level.apply(&edit, &self.workers)?;
        self.follow_edit(
            &change,
            if let Edit::Fixture { key, fixture } = edit { vec![(key, fixture)] } else { Vec::new() },
        );
        Ok(())
    }

    /// Places or removes sites' footprints, in one edit.
    pub(super) fn set_footprints(&mut self, footprints: Vec<(SiteId, Option<Fixture>)>) {
        let fixtures =
            Vec::from_iter(footprints.into_iter().map(|(id, fixture)| (FOOTPRINTS + id.slot() as u32, fixture)));
        if !fixtures.is_empty() {
            let change =
                self.level.furnish(fixtures.iter().map(|(key, fixture)| (*key, fixture.as_ref())), &self.workers);
            self.follow_edit(&change, fixtures);
        }
    }

    fn follow_edit(&mut self, change: &Change, fixtures: Vec<(u32, Option<Fixture>)>) {
        for (key, fixture) in fixtures {
            self.fixtures.remove(&key);
            self.fixtures.extend(fixture.map(|fixture| (key, fixture)));
            if self.combat.barriers.remove(&key).is_some() {
                self.set_breakable(key, true).ok();
            }
        }
        if !change.areas.is_empty() || change.relinked {
            self.nav.repair(&self.level, change, self.tick, &self.workers);
            change.areas.iter().for_each(|&area| self.follow_change(area, change));
            self.store.wake_watchers(|_| true);
        }
    }

    /// Brings goals and agents up to date with the cells of `area`.
    fn follow_change(&mut self, area: Area, change: &Change) {
        let frame = self.level.frame;
        // Where cells are stacked they are numbered by chunk, so every agent in a changed chunk must find its own
        // again.
        let touched = area.grown((self.groups.max_radius() * frame.scale) as i32 + 1);
        let concerned = if self.level.is_flat() { touched } else { touched.union(area.whole_chunks()) };
        self.goals.relocate(&self.level, Some(concerned));
        let (space, mut inside) = (frame.space_over(concerned), Vec::new());
        self.store.near(space.center().xz(), (space.max - space.min).xz().max_element() * 0.5, |body, steering| {
            if concerned.contains(frame.column(body.position)) && !body.flags.has(Flags::CARRIED) {
                inside.push(steering.slot);
            }
        });
        for slot in inside {
            let (body, steering) = self.store.get_mut(slot);
            let (group, position) = (&self.groups[body.group].settings, body.position);
            let stays = |placing: &motion::Placing| {
                placing.gait == steering.gait && placing.position.abs_diff_eq(position, 1e-3)
            };
            if let Some(placing) = motion::keep_place(&self.level, group, position, steering.gait).filter(stays) {
                steering.cell = placing.cell;
                steering.nav_cache.forget();
                if touched.contains(frame.column(position)) && !body.flags.has(Flags::ASLEEP) {
                    self.store.wake(slot);
                }
                continue;
            }
            let covered = steering.gait != Gait::Fly
                && self.level.gap(frame.column(position), position.y + 1e-3).is_none_or(|gap| gap.ground.is_some());
            let kept = motion::keep_place(&self.level, group, position, steering.gait);
            match kept.or_else(|| covered.then(|| motion::step_aside(&self.level, change, group, position)).flatten()) {
                Some(placing) => self.put(slot, placing),
                None => self.place_again(slot),
            }
        }
    }
}
