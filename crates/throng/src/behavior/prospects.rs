//! Whether a state could be carried out now, where, and if not why. Nothing here changes anything.

use super::conditions::Span;
use super::scheduling::Watch;
use super::{Action, BehaviorContext, Cargo, Claim, CompiledState, Place};
use crate::event::Failure;
use crate::id::{AgentId, SiteId};
use crate::names::Name;

/// What has been found for a state that is about to start. What is left empty is looked for then.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan {
    pub site: SiteId,
    /// Where its goods are to go.
    pub destination: SiteId,
    pub load: Cargo,
    /// Its patient, or its leader.
    pub partner: AgentId,
    /// To where it goes first, in metres; and the same as discovery weighs it.
    pub distance: f32,
    pub score: f64,
}

impl BehaviorContext<'_> {
    /// How an agent would carry out `state`, if it could. Otherwise `watch` learns what could change that.
    pub(super) fn prospect(&self, slot: u32, state: &CompiledState, watch: &mut Watch) -> Option<Plan> {
        if self.lack_of_point(slot, state, watch).is_some() {
            return None;
        }
        let draws_from_afar =
            state.source.action == Action::Eat && state.good != Name::NONE && !state.other_kinds.is_empty();
        let plan = match state.source.action {
            Action::Haul => self.plan_haul(slot, state),
            Action::Rescue => self.plan_rescue(slot, state),
            Action::Follow => self.plan_to_follow(slot, state),
            _ if draws_from_afar && self.larder(slot, state).is_none() => None,
            _ if state.needs_a_site() => self.plan_visit(slot, state),
            _ => Some(Plan::default()),
        };
        if plan.is_none() {
            watch.topics |= state.topic;
        }
        plan
    }

    /// Why there is no [`Self::prospect`].
    pub(super) fn hindrance(&self, slot: u32, state: &CompiledState) -> Failure {
        if let Some(failure) = self.lack_of_point(slot, state, &mut Watch::default()) {
            return failure;
        }
        match state.source.action {
            Action::Haul => self.hindrance_to_haul(slot, state),
            Action::Rescue => self.hindrance_to_rescue(slot, state),
            Action::Follow => Failure::NoPartner,
            Action::Eat if !state.other_kinds.is_empty() && self.larder(slot, state).is_none() => Failure::Empty,
            _ => self.hindrance_to_visit(slot, state),
        }
    }

    /// What it is about the agent itself that makes `state` useless to it.
    pub(super) fn lack_of_point(&self, slot: u32, state: &CompiledState, watch: &mut Watch) -> Option<Failure> {
        let carried = || self.behaviors.carried(slot, state.good);
        match state.source.action {
            Action::Eat if !self.has_appetite(slot, state, watch) => Some(Failure::Full),
            Action::Eat if state.source.place == Place::Carried && self.behaviors.own(slot, state.good) == 0 => {
                Some(Failure::Empty)
            }
            Action::Take if self.behaviors.own(slot, state.good) >= state.amount => Some(Failure::Full),
            Action::Take if !self.can_take(slot, state.good) => Some(Failure::Full),
            Action::Deliver if self.to_deliver(slot, state).amount == 0 => Some(Failure::Empty),
            Action::Drop if carried() == 0 => Some(Failure::Empty),
            Action::Flee if self.nearest_enemy(slot, state.source.range).is_none() => Some(Failure::Finished),
            _ => None,
        }
    }

    /// The values of its need at which an agent has room for a quarter of a bite.
    pub(super) fn appetite(&self, slot: u32, state: &CompiledState) -> Span {
        let max = self.behavior_of(slot).map_or(0.0, |(_, group)| group.program.needs[state.need].max);
        Span(f64::MIN, (max - 0.25 * state.source.gain).max(0.5 * max))
    }

    pub(super) fn has_appetite(&self, slot: u32, state: &CompiledState, watch: &mut Watch) -> bool {
        let Some((agent, group)) = self.behavior_of(slot) else { return false };
        let (room, now) = (self.appetite(slot, state), self.clock.now);
        let has_room = room.holds(group.value(agent, state.need, now));
        if let Some(time) = group.crosses(agent, state.need, room, now).filter(|_| !has_room) {
            watch.at_time(time);
        }
        has_room
    }

    fn plan_visit(&self, slot: u32, state: &CompiledState) -> Option<Plan> {
        let agent = &self.behaviors[slot];
        let plan = match own_claim(state.source.place) {
            None => match self.sites.get(agent.site).filter(|site| self.still_serves(slot, state, site)) {
                Some(site) => self.plan_at(slot, site),
                None => self.find_for(slot, state, &self.quest_for(slot, state))?,
            },
            Some(claim) => match self.kept_site(slot, state, claim) {
                Some(site) => {
                    self.check_usable(slot, state, site).ok().and_then(|_| self.access().approach(slot, site))?;
                    self.plan_at(slot, site)
                }
                None => self.find_for(slot, state, &self.quest_for(slot, state))?,
            },
        };
        if state.source.action == Action::Take && !state.other_kinds.is_empty() {
            let source = self.sites.get(plan.site)?;
            self.find(slot, &self.quest_for_destination(slot, state, source), |other| {
                self.takes_goods(slot, state, source.id, other)
            })?;
        }
        Some(plan)
    }

    fn hindrance_to_visit(&self, slot: u32, state: &CompiledState) -> Failure {
        let quest = self.quest_for(slot, state);
        let own = own_claim(state.source.place).and_then(|claim| self.kept_site(slot, state, claim));
        match own {
            Some(site) => {
                self.check_usable(slot, state, site).err().unwrap_or_else(|| self.access().barrier(slot, site))
            }
            None if state.kinds.is_empty() => Failure::NoSite,
            // It is the place for its goods that is lacking.
            None if self.find_for(slot, state, &quest).is_some() => Failure::Full,
            None => self.diagnose(slot, &quest, |site| self.check_usable(slot, state, site)),
        }
    }
}

/// The claim that holds the site of `place` for good.
pub(super) fn own_claim(place: Place) -> Option<Claim> {
    match place {
        Place::Nearest | Place::Carried => None,
        Place::Home => Some(Claim::Home),
        Place::Workplace => Some(Claim::Workplace),
    }
}
