//! Finding a site that an agent can use and reach, and queueing for one when there is none.

use std::collections::{BTreeSet, VecDeque};

use glam::Vec3;

use super::{Action, BehaviorContext, Claim, CompiledState, Place};
use crate::event::Failure;
use crate::id::SiteId;
use crate::names::Name;
use crate::sites::{Offer, Site};

/// Besides one for each vacancy, this many more are woken for a site, since some may not be able to use it.
const SPARE_WAITERS: usize = 3;

impl BehaviorContext<'_> {
    /// Finds and claims the site for `state`. `known` is the one that the agent had just now, which it prefers.
    pub(super) fn choose_site(&mut self, slot: u32, state: &CompiledState, known: SiteId) -> Result<SiteId, Failure> {
        match state.source.place {
            Place::Nearest => self.choose_visit(slot, state, known),
            Place::Home => self.choose_own_site(slot, state, Claim::Home),
            Place::Workplace => self.choose_own_site(slot, state, Claim::Workplace),
        }
    }

    fn choose_visit(&mut self, slot: u32, state: &CompiledState, known: SiteId) -> Result<SiteId, Failure> {
        let has_room = |site: &&Site| site.vacancies() > 0 || self.behaviors[slot].claims.contains(&site.id);
        let known = self.sites.get(known).filter(has_room);
        let still_serves = |site: &Site| {
            site.terms.kind == state.kind
                && self.check_usable(slot, state, site).is_ok()
                && self.access().approach(slot, site).is_some()
        };
        let id = match known {
            _ if state.kind == Name::NONE => self.check_usable(slot, state, known.ok_or(Failure::NoSite)?)?,
            Some(site) if still_serves(site) => site.id,
            _ => self.discover_for(slot, state, self.store.body(slot).position)?,
        };
        self.claim(slot, Claim::Visit, id);
        Ok(id)
    }

    fn choose_own_site(&mut self, slot: u32, state: &CompiledState, claim: Claim) -> Result<SiteId, Failure> {
        let agent = &self.behaviors[slot];
        // It gives up a place of its own choosing that is no more use to it.
        let is_useless = |site: &Site| {
            !site.terms.settings.enabled
                || (state.kind != Name::NONE && site.terms.kind != state.kind)
                || (site.work.finished && state.source.action == Action::Work)
                || self.access().approach(slot, site).is_none()
        };
        let own = self.sites.get(agent.claims[claim as usize]);
        if own.is_none_or(|site| agent.adopted[claim as usize] && is_useless(site)) {
            self.claim(slot, claim, SiteId::NONE);
            if state.kind == Name::NONE {
                return Err(Failure::NoSite);
            }
            let home = self.sites.get(self.behaviors[slot].site_at(Place::Home));
            let from = home.map_or(self.store.body(slot).position, |home| home.position);
            let id = self.discover_for(slot, state, from)?;
            self.claim(slot, claim, id);
            self.behaviors[slot].adopted[claim as usize] = true;
        }
        let site = self.sites.get(self.behaviors[slot].claims[claim as usize]).ok_or(Failure::NoSite)?;
        self.check_usable(slot, state, site)
    }

    /// The id of `site`, or why an agent could not do `state` there.
    fn check_usable(&self, slot: u32, state: &CompiledState, site: &Site) -> Result<SiteId, Failure> {
        let now = self.clock.now;
        let eats_there = state.other_kind == Name::NONE && state.good != Name::NONE;
        match state.source.action {
            _ if !site.is_present() => Err(Failure::SiteGone),
            Action::Work => self.sites.obstacle_to_work(site, now).map_or(Ok(site.id), Err),
            Action::Take if site.spare(state.good, now) == 0 => Err(Failure::Empty),
            Action::Eat if eats_there && site.spare(state.good, now) == 0 => Err(Failure::Empty),
            Action::Deliver if site.room(self.behaviors[slot].cargo.good, now) == 0 => Err(Failure::Full),
            _ => Ok(site.id),
        }
    }

    fn discover_for(&mut self, slot: u32, state: &CompiledState, from: Vec3) -> Result<SiteId, Failure> {
        let wants = if state.source.action == Action::Take { Offer::good(state.good) } else { 0 };
        self.discover(slot, state.kind, from, wants, |context, site| context.check_usable(slot, state, site).is_ok())
    }

    /// The best site of `kind` from `from` with room for a claim, that the agent can reach and `accept` takes.
    pub(super) fn discover(
        &mut self,
        slot: u32,
        kind: Name,
        from: Vec3,
        wants: u32,
        accept: impl Fn(&Self, &Site) -> bool,
    ) -> Result<SiteId, Failure> {
        let avoids = std::mem::take(&mut self.behaviors[slot].avoids);
        let mut approaches = 0;
        let is_usable = |site: &Site| {
            if site.id == avoids || !accept(self, site) {
                return false;
            }
            approaches += 1;
            self.access().approach(slot, site).is_some()
        };
        let (found, scored) = self.sites.find(kind, from, wants | Offer::VACANT, is_usable);
        self.behaviors.work += scored / 64 + approaches / 4;
        if found.is_none() {
            self.await_site(slot, kind);
        }
        found.ok_or(Failure::NoSiteFree)
    }

    /// Queues an agent to be evaluated again when a site of `kind` has more to offer.
    pub(super) fn await_site(&mut self, slot: u32, kind: Name) {
        if std::mem::replace(&mut self.behaviors[slot].awaits, kind) == kind {
            return;
        }
        let queues = &mut self.behaviors.waiting;
        queues.resize_with(queues.len().max(usize::from(kind.0) + 1), VecDeque::new);
        let queue = &mut queues[usize::from(kind.0)];
        if queue.len() > 2 * self.behaviors.agents.len() {
            let mut seen = BTreeSet::new();
            queue.retain(|&id| self.store.slots.find(id).is_some() && seen.insert(id));
        }
        queue.push_back(self.store.slots.id(slot));
    }

    /// Lets those who failed at a site of their own try again, and the first few who queue for its kind.
    pub(super) fn wake_waiters(&mut self, id: SiteId) {
        let Some(site) = self.sites.get(id).filter(|site| site.is_present()) else { return };
        let kind = site.terms.kind;
        let mut left = site.vacancies().min(1024) + SPARE_WAITERS;
        self.for_holders(id, |context, slot| {
            if context.behaviors[slot].retry > context.tick {
                context.retry_now(slot);
            }
        });
        while left > 0
            && let Some(waiter) = self.behaviors.waiting.get_mut(usize::from(kind.0)).and_then(VecDeque::pop_front)
        {
            if let Some(slot) = self.store.slots.find(waiter).filter(|&slot| self.behaviors[slot].awaits == kind) {
                self.behaviors[slot].awaits = Name::NONE;
                self.retry_now(slot);
                left -= 1;
            }
        }
    }

    fn retry_now(&mut self, slot: u32) {
        self.behaviors[slot].retry = 0;
        self.schedule(slot);
    }
}
