//! The names by which a game finds its groups, targets and the rest again in a world that it has loaded.

use serde::{Deserialize, Serialize};

use super::World;
use crate::error::{Error, check};
use crate::id::{GroupId, ProjectileId, SiteId, TargetId, TowerId};
use crate::level::Fixture;

/// What a key names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is what its id names")]
pub enum Handle {
    Group(GroupId),
    Target(TargetId),
    Projectiles(ProjectileId),
    Tower(TowerId),
    Fixture(u32),
    Site(SiteId),
}

impl World {
    pub(super) fn set_key(&mut self, key: String, handle: Option<Handle>) -> Result<(), Error> {
        check("the length of a key", key.len() as f64, 1.0, 4096.0)?;
        match handle {
            Some(handle) if !self.has(handle) => return Err(Error::Unknown { what: "thing" }),
            Some(handle) => self.keys.insert(key, handle),
            None => self.keys.remove(&key),
        };
        self.key_changes += 1;
        Ok(())
    }

    fn has(&self, handle: Handle) -> bool {
        match handle {
            Handle::Group(id) => self.groups.get(id).is_ok(),
            Handle::Target(id) => self.goals.target(id).is_ok(),
            Handle::Projectiles(id) => self.combat.pools.get(usize::from(id.0)).is_some_and(Option::is_some),
            Handle::Tower(id) => self.combat.towers.contains_key(&id),
            Handle::Fixture(key) => self.fixtures.contains_key(&key),
            Handle::Site(id) => self.sites.get(id).is_some(),
        }
    }

    /// What `key` names, unless that has been removed.
    pub fn keyed(&self, key: &str) -> Option<Handle> {
        self.keys.get(key).copied().filter(|&handle| self.has(handle))
    }

    /// How many times a key has been set, a site's own too, since the world was made or loaded.
    #[doc(hidden)]
    pub fn key_changes(&self) -> u64 {
        self.key_changes
    }

    /// Every key that names something, ascending.
    pub fn keys(&self) -> impl Iterator<Item = (&str, Handle)> {
        self.keys.iter().filter(|(_, handle)| self.has(**handle)).map(|(key, &handle)| (key.as_str(), handle))
    }

    /// The fixture with this key, and whether agents may attack it.
    pub fn fixture(&self, key: u32) -> Option<(&Fixture, bool)> {
        Some((self.fixtures.get(&key)?, self.combat.barriers.contains_key(&key)))
    }

    /// Whether setting the target `id` to `target` would change nothing.
    pub fn is_target(&self, id: TargetId, target: &super::Target) -> bool {
        self.goals
            .target(id)
            .map(|id| &self.goals[id])
            .is_ok_and(|goal| goal.target() == *target && (goal.announced.is_some() || !goal.enabled))
    }

    /// Where a target is, and how.
    pub fn target(&self, id: TargetId) -> Result<super::Target, Error> {
        Ok(self.goals[self.goals.target(id)?].target())
    }

    /// Every target, enabled or not, ascending.
    pub fn targets(&self) -> impl Iterator<Item = (TargetId, super::Target)> {
        self.goals.targets().iter().map(|&id| (TargetId(id), self.goals[id].target()))
    }

    /// The agents that a scene stands in for, ascending by slot.
    pub fn puppets(&self) -> Vec<crate::AgentId> {
        let swapped =
            self.store.slots.used().filter(|&slot| self.store.body(slot).marks & crate::agents::Body::SWAPPED != 0);
        swapped.map(|slot| self.store.slots.id(slot)).collect()
    }

    /// A key above those of all its fixtures.
    pub fn next_fixture_key(&self) -> u32 {
        self.fixtures.range(..super::terrain::FOOTPRINTS).next_back().map_or(0, |(key, _)| key + 1)
    }
}

impl crate::nav::Goal {
    pub(super) fn target(&self) -> super::Target {
        let Self { position, radius, enabled, team, priority, .. } = *self;
        super::Target { position, radius, enabled, team, priority }
    }
}
