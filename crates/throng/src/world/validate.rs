//! Checking that a world's state agrees with itself. A load does that before it trusts the resume part of a save, and
//! the tests do after each tick.

use std::sync::LazyLock;

use super::{FOOTPRINTS, SavedState, World};
use crate::error::{Error, Invalid, require};
use crate::math::MAX_COUNT;
use crate::nav::Checked;

/// The feature is for the Rust tests, and the variable for tests that run a built addon.
pub(super) fn is_on_by_default() -> bool {
    static IS_ASKED_FOR: LazyLock<bool> = LazyLock::new(|| std::env::var_os("THRONG_VALIDATE").is_some());
    cfg!(feature = "validate") || *IS_ASKED_FOR
}

impl World {
    /// Checks every count, list and index that follows from another, and that each number is safe to step with. Only a
    /// bug makes it fail. It looks at every agent.
    pub fn validate(&self) -> Result<(), Error> {
        self.check_invariants(&Checked::default()).map_err(|Invalid(invariant)| Error::BrokenInvariant { invariant })
    }

    /// Panics unless the state is valid. A graph is checked only when it has changed.
    pub(super) fn validate_tick(&mut self) {
        if let Err(Invalid(invariant)) = self.check_invariants(&self.runtime.checked) {
            panic!("after tick {}: {}", self.state.tick, Error::BrokenInvariant { invariant });
        }
        self.runtime.checked.note(&self.state.nav, &self.level);
    }

    /// Sets whether each tick ends with [`Self::validate`], and panics if that fails.
    #[doc(hidden)]
    pub fn validate_ticks(&mut self, on: bool) {
        self.runtime.validates_ticks = on;
    }

    /// Each check may rely on those before it.
    fn check_invariants(&self, checked: &Checked) -> Result<(), Invalid> {
        let level = &self.level;
        let SavedState {
            settings,
            tick,
            keys: _,
            fixtures,
            groups,
            store,
            goals,
            nav,
            traffic,
            orders,
            behaviors,
            combat,
            clock,
            names,
            sites,
            fog,
            pending,
            stuck: _,
        } = &self.state;
        require(settings.validate().is_ok(), "the world's settings are in range")?;
        require(*tick < MAX_COUNT / 8, "the tick is in range")?;
        clock.validate()?;
        names.validate()?;
        groups.validate()?;
        goals.validate(level)?;
        nav.validate(level, groups, goals, checked)?;
        traffic.validate()?;
        store.validate(level, groups, goals.len())?;
        if !self.overlay.is_replica() {
            store.validate_climbers(level)?;
        }
        groups.validate_counts(store.rows().map(|(body, _)| body))?;
        groups.validate_rights(&store.slots)?;
        sites.validate(names, clock.now)?;
        let is_footprint = |key: &u32| sites.has_slot((key - FOOTPRINTS) as usize);
        require(fixtures.range(FOOTPRINTS..).all(|(key, _)| is_footprint(key)), "a footprint is a site's")?;
        orders.validate(level, groups, goals, store)?;
        behaviors.validate(groups, store, names, *tick, clock.now)?;
        behaviors.validate_claims(store, sites)?;
        combat.validate(groups, goals, store, names)?;
        fog.validate()?;
        require(pending.hits.iter().all(|hit| names.contains(hit.kind)), "a hit's type has a name")?;
        require(pending.remains.iter().all(crate::event::Remains::is_possible), "the dead lie in range")
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::sites::SiteSettings;

    /// Two agents and a site.
    fn world() -> World {
        let mut world = World::new();
        let group = world.add_group(Default::default()).unwrap();
        world.spawn(group, vec![Vec3::ZERO, Vec3::X * 5.0]).unwrap();
        world.add_sites(SiteSettings::of_kind("bed"), vec![Vec3::Z]).unwrap();
        world.step();
        world
    }

    fn fault(damage: impl FnOnce(&mut SavedState)) -> String {
        let mut world = world();
        world.validate().unwrap();
        damage(&mut world.state);
        world.validate().unwrap_err().to_string()
    }

    #[test]
    fn each_kind_of_redundant_state_is_checked() {
        assert!(fault(|state| state.store.get_mut(0).1.slot = 1).contains("slot leads to its row"));
        assert!(fault(|state| state.groups.iter_mut().for_each(|group| group.count += 1)).contains("group"));
        let miscount = |state: &mut SavedState| state.goals.count(state.store.body(0).order, 1, 0);
        assert!(fault(miscount).contains("a goal counts"));
        let claim = |state: &mut SavedState| {
            let site = state.sites.iter().next().unwrap().id;
            state.sites.claim(site, state.store.slots.id(0));
        };
        assert!(fault(claim).contains("claim"));
    }

    #[test]
    #[should_panic(expected = "group")]
    fn tests_validate_after_each_tick() {
        let mut world = world();
        world.state.groups.iter_mut().for_each(|group| group.count += 1);
        world.step();
    }
}
