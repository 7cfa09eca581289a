//! Those at a site who take none of its places: haulers, and those in its line. And who has each of its slots.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::holders::Holders;
use super::{Site, Sites};
use crate::id::{AgentId, SiteId};

/// What a claim takes a place among.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Role {
    #[default]
    User,
    Hauler,
    /// It is in the line, or on its way there.
    Queuer,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::User, Self::Hauler, Self::Queuer];
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Visitors {
    pub haulers: Holders,
    pub queuers: Holders,
    /// Those of the queuers who have reached the line, the next to be served first.
    pub line: Vec<AgentId>,
    /// Where they stand, and the level's revision at which that was worked out.
    pub spots: Vec<Vec3>,
    pub revision: u64,
    /// For each slot, its user or none.
    pub seats: Vec<AgentId>,
    /// The number of the last haul that was bound for the site.
    pub last_haul: u64,
}

impl Site {
    #[inline]
    pub fn claimants(&self, role: Role) -> &[AgentId] {
        match (role, &self.visitors) {
            (Role::User, _) => &self.holders,
            (Role::Hauler, Some(visitors)) => &visitors.haulers,
            (Role::Queuer, Some(visitors)) => &visitors.queuers,
            (_, None) => &[],
        }
    }

    #[inline]
    fn claimants_mut(&mut self, role: Role) -> &mut Holders {
        match role {
            Role::User => &mut self.holders,
            Role::Hauler => &mut self.visitors_mut().haulers,
            Role::Queuer => &mut self.visitors_mut().queuers,
        }
    }

    pub fn visitors_mut(&mut self) -> &mut Visitors {
        self.visitors.get_or_insert_default()
    }

    pub fn line(&self) -> &[AgentId] {
        self.visitors.as_ref().map_or(&[], |visitors| &visitors.line)
    }

    /// Whether those who take and deliver have places of their own.
    #[inline]
    pub fn has_hauler_places(&self) -> bool {
        self.brief.has_other_places && (!self.terms.accepts.is_empty() || self.terms.settings.haul_capacity > 0)
    }

    #[inline]
    pub fn has_queue(&self) -> bool {
        self.brief.has_other_places && self.terms.settings.queue_length > 0 && self.terms.settings.capacity > 0
    }

    /// How many more it takes in `role`. One on its way to a line counts against the free places too.
    #[inline]
    pub fn room_for(&self, role: Role) -> usize {
        let most = match role {
            Role::User => return self.vacancies(),
            _ if !self.is_present() => 0,
            Role::Hauler if self.terms.settings.haul_capacity == 0 => usize::MAX,
            Role::Hauler => self.terms.settings.haul_capacity as usize,
            Role::Queuer if self.has_queue() => self.terms.settings.queue_length as usize + self.vacancies(),
            Role::Queuer => 0,
        };
        most.saturating_sub(self.claimants(role).len())
    }

    #[inline]
    pub fn has_room(&self, role: Role) -> bool {
        self.room_for(role) > 0
    }

    /// How many turns a newcomer to its line would wait.
    pub fn turns_to_wait(&self) -> f32 {
        let ahead = (self.claimants(Role::Queuer).len() + 1).saturating_sub(self.vacancies());
        ahead as f32 / self.terms.settings.capacity.max(1) as f32
    }
}

impl Sites {
    /// The caller has seen to it that there is room.
    pub fn claim_as(&mut self, id: SiteId, holder: AgentId, role: Role) {
        self.change(id, |site| site.claimants_mut(role).push(holder));
    }

    /// Returns whether there was such a claim.
    pub fn release_as(&mut self, id: SiteId, holder: AgentId, role: Role) -> bool {
        self.change(id, |site| site.claimants_mut(role).remove(holder)) == Some(true)
    }
}
