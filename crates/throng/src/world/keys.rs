//! The names by which a game finds its groups, targets and the rest again in a world that it has loaded.

use serde::{Deserialize, Serialize};

use super::World;
use crate::error::{Error, check};
use crate::id::{GroupId, ProjectileId, SiteId, TargetId, TowerId};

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
            Some(handle) => self.state.keys.insert(key, handle),
            None => self.state.keys.remove(&key),
        };
        self.runtime.key_changes += 1;
        Ok(())
    }

    fn has(&self, handle: Handle) -> bool {
        match handle {
            Handle::Group(id) => self.state.groups.get(id).is_ok(),
            Handle::Target(id) => self.state.goals.target(id).is_ok(),
            Handle::Projectiles(id) => self.state.combat.pool(id).is_ok(),
            Handle::Tower(id) => self.state.combat.towers.contains_key(&id),
            Handle::Fixture(key) => self.state.fixtures.contains_key(&key),
            Handle::Site(id) => self.state.sites.get(id).is_some(),
        }
    }

    /// What `key` names, unless that has been removed.
    pub fn keyed(&self, key: &str) -> Option<Handle> {
        self.state.keys.get(key).copied().filter(|&handle| self.has(handle))
    }

    /// How many times a key has been set, a site's own too, since the world was made or loaded.
    #[doc(hidden)]
    pub fn key_changes(&self) -> u64 {
        self.runtime.key_changes
    }

    /// Every key that names something, ascending.
    pub fn keys(&self) -> impl Iterator<Item = (&str, Handle)> {
        self.state.keys.iter().filter(|(_, handle)| self.has(**handle)).map(|(key, &handle)| (key.as_str(), handle))
    }
}
