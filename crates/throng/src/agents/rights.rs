//! Where agents may go. Those of a group whose access differs from the group's use another graph.

use serde::{Deserialize, Serialize};

use super::{Group, GroupSettings, Groups, Slots};
use crate::error::{Error, Invalid, check, require};
use crate::id::GroupId;

/// The most masks that one group's agents can have, besides the group's.
const MAX_RIGHTS: usize = 32;
const LAST_TERRAIN: f64 = 15.0;
const TOO_MANY: Error = Error::TooMany { what: "masks of access in one group", limit: MAX_RIGHTS };

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Rights {
    pub access: u32,
    pub graph: usize,
    users: u32,
}

impl GroupSettings {
    pub(super) fn validate_terrains(&self) -> Result<(), Error> {
        let count = self.terrain_costs.len().max(self.terrain_speeds.len());
        check("the number of terrains", count as f64, 0.0, LAST_TERRAIN)?;
        let mut kinds = self.terrain_costs.iter().map(|own| own.0).chain(self.terrain_speeds.iter().map(|own| own.0));
        kinds.try_for_each(|kind| check("a terrain", kind, 1.0, LAST_TERRAIN))?;
        self.terrain_speeds.iter().try_for_each(|own| check("a terrain's speed", own.1, 0.05, 10.0))
    }
}

impl Groups {
    /// The graph of the agent in `slot`, which is of `group`.
    #[inline(always)]
    pub fn graph_for(&self, group: &Group, slot: u32) -> usize {
        if group.rights.is_empty() {
            group.graph
        } else {
            self.own_rights(group, slot).map_or(group.graph, |own| own.graph)
        }
    }

    #[inline]
    fn own_rights<'a>(&self, group: &'a Group, slot: u32) -> Option<&'a Rights> {
        group.rights.get(usize::from(*self.rights.get(slot)?))
    }

    /// The access of the agent in `slot`, if it has one of its own.
    pub fn own_access(&self, group: GroupId, slot: u32) -> Option<u32> {
        self.own_rights(&self[group], slot).map(|own| own.access)
    }

    /// Whether any agent may have one.
    pub fn has_own_access(&self) -> bool {
        self.all().iter().any(|group| !group.rights.is_empty())
    }

    /// Refuses more `masks` than the agents of `group` can have, besides those that they do.
    pub fn check_room_for(&self, group: GroupId, masks: impl Iterator<Item = u32>) -> Result<(), Error> {
        let used = || self[group].rights.iter().filter(|own| own.users > 0);
        let new = masks.filter(|&mask| used().all(|own| own.access != mask));
        (used().count() + new.count() <= MAX_RIGHTS).then_some(()).ok_or(TOO_MANY)
    }

    /// The place among the rights of `group` that `access` has, or can be given.
    pub fn place_for(&self, group: GroupId, access: u32) -> Result<u8, Error> {
        let all = &self[group].rights;
        let known = all.iter().position(|own| own.access == access);
        let place = known.or_else(|| all.iter().position(|own| own.users == 0)).unwrap_or(all.len());
        (place < MAX_RIGHTS).then_some(place as u8).ok_or(TOO_MANY)
    }

    /// Gives an agent `access`, at the `place` for that. Graphs must then be assigned.
    pub fn grant(&mut self, group: GroupId, slot: u32, access: u32, place: u8) {
        self.revoke(group, slot);
        let Group { rights, graph, .. } = &mut self[group];
        if usize::from(place) == rights.len() {
            rights.push(Rights { access, graph: *graph, users: 0 });
        }
        let rights = &mut rights[usize::from(place)];
        rights.access = access;
        rights.users += 1;
        self.rights.insert(slot, place);
    }

    /// Gives an agent its group's access again.
    #[inline]
    pub fn revoke(&mut self, group: GroupId, slot: u32) {
        if let Some(place) = self.rights.remove(slot) {
            self[group].rights[usize::from(place)].users -= 1;
        }
    }

    /// For a copy that has no agents.
    pub fn forget_agents(&mut self) {
        self.rights = Default::default();
        for group in self.iter_mut() {
            group.count = 0;
            group.hidden = 0;
            group.rights.clear();
        }
    }

    pub fn validate_rights(&self, slots: &Slots) -> Result<(), Invalid> {
        self.rights.validate(slots, |_| true)?;
        let mut users = Vec::from_iter(self.all().iter().map(|group| vec![0; group.rights.len()]));
        for (slot, &place) in self.rights.iter() {
            let count = users[slots.group(slot).index()].get_mut(usize::from(place));
            *count.ok_or(Invalid("an agent's rights are among its group's"))? += 1;
        }
        let counts = |(group, users): (&Group, Vec<u32>)| group.rights.iter().map(|own| own.users).eq(users);
        require(self.all().iter().zip(users).all(counts), "rights count their agents")
    }
}
