//! Agents' claims on sites: holding them, losing them, and hearing what happens at them.

use std::collections::BTreeMap;

use super::{BehaviorContext, Claim, Inputs, Stage};
use crate::error::Error;
use crate::event::Failure;
use crate::id::{AgentId, SiteId};
use crate::sites::{News, Role};
use crate::spatial::AHEAD;

impl BehaviorContext<'_> {
    /// Makes `site`, which may be none, one of an agent's claims. The caller has seen to it that there is room.
    #[inline]
    pub fn claim(&mut self, slot: u32, claim: Claim, site: SiteId) {
        self.claim_as(slot, claim, site, Role::User);
    }

    /// Only a visit and a destination can have another role than a user's.
    pub(super) fn claim_as(&mut self, slot: u32, claim: Claim, site: SiteId, role: Role) {
        let agent = &mut self.behaviors[slot];
        let (old, old_role) = (agent.claims[claim as usize], agent.role(claim));
        if (old, old_role) == (site, role) {
            return;
        }
        agent.claims[claim as usize] = site;
        if matches!(claim, Claim::Visit | Claim::Destination) {
            agent.roles[usize::from(claim == Claim::Destination)] = role;
        }
        // An agent counts once at a site, in however many ways it holds it.
        let id = self.store.slots.id(slot);
        if old != SiteId::NONE && agent.times_held(old, old_role) == 0 {
            self.sites.release_as(old, id, old_role);
        }
        if site != SiteId::NONE && agent.times_held(site, role) == 1 {
            self.sites.claim_as(site, id, role);
        }
    }

    /// Calls `action` with each hauler of a site and each who queues for it, those at the end of its line first.
    fn for_visitors(&mut self, id: SiteId, action: impl FnMut(&mut Self, u32)) {
        if let Some(site) = self.sites.get(id).filter(|site| site.visitors.is_some()) {
            let others = site.claimants(Role::Queuer).iter().filter(|id| !site.line().contains(id));
            let visitors = site.line().iter().rev().chain(others).chain(site.claimants(Role::Hauler));
            self.for_living(&Vec::from_iter(visitors.copied()), action);
        }
    }

    /// Ends all claims on a site, and removes it. That leaves its footprint in the level.
    pub fn remove_site(&mut self, id: SiteId) {
        self.for_visitors(id, |context, slot| context.fail(slot, Failure::SiteGone));
        self.evict(id, 0);
        self.notify_of_stock(id);
        self.leave_stock(id);
    }

    /// Calls `action` with each agent that has a claim on a site. It may end that agent's claims.
    pub(super) fn for_holders(&mut self, id: SiteId, mut action: impl FnMut(&mut Self, u32)) {
        self.prefetch_holders(id);
        let mut place = 0;
        let holder_at = |context: &Self, place: usize| context.sites.get(id)?.holders.get(place).copied();
        while let Some(holder) = holder_at(self, place) {
            if let Some(slot) = self.store.slots.find(holder) {
                action(self, slot);
            }
            if holder_at(self, place) == Some(holder) {
                place += 1;
            }
        }
    }

    fn prefetch_holders(&self, id: SiteId) {
        let holders = self.sites.get(id).map_or(&[][..], |site| &site.holders[..]);
        for slot in holders.iter().take(AHEAD).filter_map(|&holder| self.store.slots.find(holder)) {
            self.prefetch(slot);
        }
    }

    /// Fails all that are using a site, or are on their way to.
    pub fn turn_out(&mut self, id: SiteId) {
        self.for_visitors(id, |context, slot| context.fail(slot, Failure::SiteGone));
        self.for_holders(id, |context, slot| {
            if context.behaviors[slot].relies_on(id) {
                context.fail(slot, Failure::SiteGone);
            }
        });
    }

    /// Makes all that are using a site that has moved set out for it again.
    pub fn follow_site(&mut self, id: SiteId) {
        let follow = |context: &mut Self, slot: u32| {
            let agent = &mut context.behaviors[slot];
            if agent.site == id && agent.stage != Stage::Failed {
                agent.present = false;
                context.restart(slot);
            }
        };
        self.for_visitors(id, follow);
        self.for_holders(id, follow);
    }

    /// Ends the latest claims on a site, until `keep` are left.
    pub fn evict(&mut self, id: SiteId, keep: usize) {
        if let Some(site) = self.sites.get_mut(id).filter(|site| site.holders.len() > keep) {
            site.holders.sort();
            if keep == 0 {
                site.holders.drop_index();
            }
        }
        self.prefetch_holders(id);
        while let Some(&holder) = self.sites.get(id).and_then(|site| site.holders.get(keep..)?.last()) {
            let later = self.sites.get(id).and_then(|site| site.holders.iter().nth_back(AHEAD));
            if let Some(slot) = later.and_then(|&holder| self.store.slots.find(holder)) {
                self.prefetch(slot);
            }
            let Some(slot) = self.store.slots.find(holder) else {
                self.sites.release(id, holder);
                continue;
            };
            if self.behaviors[slot].relies_on(id) {
                self.fail(slot, Failure::SiteGone);
            }
            for claim in Claim::ALL {
                if self.behaviors[slot].claims[claim as usize] == id && self.behaviors[slot].role(claim) == Role::User {
                    self.claim(slot, claim, SiteId::NONE);
                }
            }
            self.notify(slot, Inputs::CLAIMS);
        }
    }

    /// Passes on what has happened at sites.
    pub(super) fn hear_from_sites(&mut self) {
        let mut all = std::mem::take(&mut self.sites.news);
        for (id, news) in all.drain(..) {
            let Some(site) = self.sites.get(id) else { continue };
            match news {
                News::Stock => self.notify_of_stock(id),
                News::Eased => self.wake_waiters(id),
                News::Changed => self.offer_site(id),
                News::Serves => self.serve(id),
                News::Spent => self.clear_away(id),
                News::Completed => self.for_workers(id, |context, slot| {
                    context.events.completed_by.push((id, context.store.slots.id(slot)));
                    context.behaviors[slot].done = true;
                    context.schedule(slot);
                }),
                News::Stalled => match self.sites.obstacle_to_work(site, self.clock.now) {
                    Some(Failure::Finished) => self.for_workers(id, Self::finish),
                    Some(failure) => self.for_workers(id, |context, slot| context.fail(slot, failure)),
                    None => {}
                },
            }
        }
        all.append(&mut self.sites.news);
        self.sites.news = all;
    }

    fn for_workers(&mut self, id: SiteId, mut action: impl FnMut(&mut Self, u32)) {
        self.for_holders(id, |context, slot| {
            if context.behaviors[slot].hands > 0 && context.behaviors[slot].site == id {
                action(context, slot);
            }
        });
    }

    /// Gives agents a home or a workplace each, or none; all or nothing.
    pub fn assign(&mut self, claim: Claim, pairs: &[(AgentId, SiteId)]) -> Result<(), Error> {
        let living = pairs.iter().filter_map(|&(id, site)| Some((self.store.slots.find(id)?, site)));
        let wanted = BTreeMap::from_iter(living);
        let mut gains = BTreeMap::<SiteId, i64>::new();
        self.behaviors.reserve(self.store.slots.len());
        for (&slot, &site) in &wanted {
            let agent = &self.behaviors[slot];
            let old = agent.claims[claim as usize];
            if agent.times_held(site, Role::User) == 0 {
                *gains.entry(site).or_default() += 1;
            }
            if old != site && agent.times_held(old, Role::User) == 1 {
                *gains.entry(old).or_default() -= 1;
            }
        }
        for (&id, &gain) in gains.iter().filter(|&(&id, &gain)| id != SiteId::NONE && gain > 0) {
            let site = self.sites.known(id)?;
            let capacity = site.terms.settings.capacity;
            if site.holders.len() as i64 + gain > capacity.into() {
                return Err(Error::SiteFull { capacity });
            }
        }
        let mut later = wanted.keys().skip(AHEAD);
        for (&slot, &site) in &wanted {
            if let Some(&later) = later.next() {
                self.prefetch(later);
            }
            self.reassign(slot, claim, site);
        }
        Ok(())
    }

    pub(super) fn reassign(&mut self, slot: u32, claim: Claim, site: SiteId) {
        let old = self.behaviors[slot].claims[claim as usize];
        if old != site && old != SiteId::NONE && self.behaviors[slot].site == old {
            self.restart(slot);
            self.behaviors[slot].leave_site();
        }
        self.claim(slot, claim, site);
        self.behaviors[slot].adopted[claim as usize] = false;
        self.behaviors[slot].retry = 0;
        self.notify(slot, Inputs::CLAIMS);
    }

    fn has_script_claim(&self, slot: u32, id: SiteId) -> bool {
        self.behaviors.agents.get(slot as usize).is_some_and(|agent| agent.claims[Claim::Script as usize] == id)
    }

    /// Claims a site for an agent, or for nobody. Returns whether the site had room.
    pub fn claim_for_script(&mut self, id: SiteId, holder: AgentId) -> Result<bool, Error> {
        let has_room = self.sites.known(id)?.vacancies() > 0;
        match self.store.slots.find(holder) {
            Some(slot) if self.has_script_claim(slot, id) => {}
            Some(slot) if has_room => {
                self.behaviors.reserve(self.store.slots.len());
                self.claim(slot, Claim::Script, id);
            }
            None if has_room && holder == AgentId::NONE => self.sites.claim(id, holder),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn release_for_script(&mut self, id: SiteId, holder: AgentId) {
        match self.store.slots.find(holder) {
            Some(slot) if self.has_script_claim(slot, id) => self.claim(slot, Claim::Script, SiteId::NONE),
            None if holder == AgentId::NONE => _ = self.sites.release(id, holder),
            _ => {}
        }
    }
}
