//! Starting a state's action, and stopping it.

use glam::{Vec3, Vec3Swizzles};

use super::discovery::Use;
use super::prospects::Plan;
use super::{Action, BehaviorContext, Cause, Claim, CompiledState, Stage};
use crate::agents::Body;
use crate::event::Failure;
use crate::id::SiteId;
use crate::intent::crowd;
use crate::names::Name;
use crate::orders::Waypoint;
use crate::sites::{Amount, Role, Site};

/// A failed state waits 1 s before it is tried again, and twice as long each time up to this many doublings.
pub(super) const DOUBLINGS: u8 = 5;
/// Starting an action counts as this many more evaluations.
const START_WORK: usize = 7;
/// An agent is still at its site within this many metres of where it would go to.
const STILL_THERE: f32 = 2.0;

pub(super) type Acted = Result<(), Failure>;

impl BehaviorContext<'_> {
    pub(super) fn set_stage(&mut self, slot: u32, stage: Stage) {
        if let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot)) {
            group.rebase(agent, self.clock.now);
        }
        self.behaviors[slot].stage = stage;
    }

    /// Begins an action, in place of whatever the agent was doing.
    pub(super) fn start(&mut self, slot: u32, state: &CompiledState, plan: Plan) -> Acted {
        self.behaviors.work += START_WORK;
        let agent = &mut self.behaviors[slot];
        let last_site = agent.site;
        let was_there = agent.present;
        agent.leave_site();
        agent.clear_outcome();
        if !matches!(state.source.action, Action::Wait | Action::Wander) {
            (agent.last_failure, agent.hindrance) = (None, None);
        }
        match state.source.action {
            Action::Deliver if self.to_deliver(slot, state).amount == 0 => return self.succeed(slot),
            Action::Deliver => self.behaviors.take_in_hand(slot, self.to_deliver(slot, state).good),
            Action::Take if !self.can_take(slot, state.good) => return Err(Failure::Full),
            Action::Take if self.behaviors.own(slot, state.good) >= state.amount => return self.succeed(slot),
            Action::Take => self.behaviors.take_in_hand(slot, state.good),
            Action::Wander | Action::Flee => return self.roam(slot, state),
            Action::Haul => return self.start_haul(slot, state, plan),
            Action::Meet => return self.start_meeting(slot, state),
            Action::Rescue => return self.start_rescue(slot, state),
            Action::AwaitRescue => return self.await_rescue(slot),
            Action::Follow => return self.start_following(slot, state, plan),
            _ if !state.needs_a_site() => return self.begin_doing(slot, state),
            _ => {}
        }
        // Goods go where they were meant for, and not back where they came from.
        let known = match state.source.action {
            Action::Deliver if !state.kinds.is_empty() && plan.destination != SiteId::NONE => plan.destination,
            _ if plan.site != SiteId::NONE => plan.site,
            _ => last_site,
        };
        let id = self.choose_site(slot, state, known, was_there && known == last_site)?;
        let site = self.sites.get(id).ok_or(Failure::NoSite)?;
        let approach = self.access().approach(slot, site).ok_or(Failure::NoRoute)?;
        self.behaviors[slot].site = id;
        self.reserve_goods(slot, state, id)?;
        if self.behaviors[slot].role(Claim::Visit) == Role::Queuer {
            return self.walk_to_line(slot);
        }
        let seat = self.take_seat(slot);
        let (spot, near) = seat.unwrap_or(approach);
        let distance = self.store.body(slot).position.xz().distance(spot.xz());
        let slack = if seat.is_some() { near } else { STILL_THERE + self.crowd_at(id, slot) };
        if was_there && last_site == id && distance <= near + slack {
            return self.begin_doing(slot, state);
        }
        self.walk_to(slot, spot, near);
        Ok(())
    }

    /// Its walk has ended well.
    pub(super) fn arrive(&mut self, slot: u32, state: &CompiledState) -> Acted {
        match state.source.action {
            Action::Meet => self.begin_meeting(slot, state),
            Action::Rescue => self.advance_rescue(slot),
            _ if self.behaviors[slot].role(Claim::Visit) == Role::Queuer => self.join_line(slot),
            _ => self.begin_doing(slot, state),
        }
    }

    /// How far the other users of a site may keep an agent from its spot.
    pub(super) fn crowd_at(&self, id: SiteId, slot: u32) -> f32 {
        let users = self.sites.get(id).map_or(0, |site| site.holders.len() + site.claimants(Role::Hauler).len());
        crowd(users as u32) * self.groups[self.store.slots.group(slot)].settings.radius
    }

    /// Reserves the goods that an agent comes for, and the room for them.
    fn reserve_goods(&mut self, slot: u32, state: &CompiledState, id: SiteId) -> Acted {
        let now = self.clock.now;
        let cargo = self.behaviors[slot].cargo;
        let site = self.sites.get(id).ok_or(Failure::NoSite)?;
        match state.source.action {
            Action::Take => {
                let good = state.good;
                let wanted = site.spare(good, now).min(state.amount - cargo.amount);
                if state.other_kinds.is_empty() {
                    self.reserve(slot, good, wanted, SiteId::NONE, 0);
                    return Ok(());
                }
                let quest = self.quest_for_destination(slot, state, site);
                let has_room = |context: &Self, other: &Site| context.takes_goods(slot, state, id, other);
                let other = self.discover(slot, state, &quest, has_room)?;
                let destination = self.sites.get(other).ok_or(Failure::NoSite)?;
                let taken = wanted.min(destination.room(good, now) - cargo.amount);
                self.claim_as(slot, Claim::Destination, other, Use::Destination.role_at(destination));
                self.reserve(slot, good, taken, other, taken + cargo.amount);
            }
            Action::Deliver => {
                let delivered = site.room(cargo.good, now).min(cargo.amount);
                self.reserve(slot, cargo.good, 0, id, delivered);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn reserve(&mut self, slot: u32, good: Name, outgoing: Amount, incoming_site: SiteId, incoming: Amount) {
        let agent = &mut self.behaviors[slot];
        self.sites.reserve(agent.site, good, outgoing, 0);
        self.sites.reserve(incoming_site, good, 0, incoming);
        agent.reserved = good;
        agent.outgoing = outgoing;
        agent.incoming_site = incoming_site;
        agent.incoming = incoming;
    }

    pub(super) fn walk_to(&mut self, slot: u32, position: Vec3, radius: f32) {
        self.set_stage(slot, Stage::Walking);
        self.behaviors[slot].move_result = None;
        self.orders().send_to(slot, Waypoint { position, radius, party: 1, ..Waypoint::default() });
    }

    /// Takes an agent out of steering, and perhaps out of sight; or brings it back.
    pub(super) fn withdraw(&mut self, slot: u32, asleep: bool, hidden: bool) {
        let mut orders = self.orders();
        orders.set_asleep(slot, asleep);
        orders.set_undrawn(slot, Body::HIDDEN, hidden);
    }

    /// Undoes all that an action has set going, and ends its claims. It remembers its site.
    pub(super) fn stop_acting(&mut self, slot: u32, stage: Stage) {
        let agent = &self.behaviors[slot];
        let may_have_withdrawn = matches!(agent.stage, Stage::Doing | Stage::Over);
        let was_in_line = agent.stage == Stage::Queuing && agent.role(Claim::Visit) == Role::Queuer;
        let (is_seated, is_in_company) = (agent.seat > 0, agent.is_in_company);
        self.set_stage(slot, stage);
        self.orders().stand(slot);
        if is_seated {
            self.get_up(slot);
            self.give_up_seat(slot);
        }
        if may_have_withdrawn {
            self.withdraw(slot, false, false);
        }
        if was_in_line {
            self.leave_line(slot);
        }
        if is_in_company {
            self.part_company(slot);
        }
        self.stop_working(slot);
        let agent = &mut self.behaviors[slot];
        if agent.outgoing > 0 {
            self.sites.reserve(agent.site, agent.reserved, -agent.outgoing, 0);
        }
        if agent.incoming > 0 {
            self.sites.reserve(agent.incoming_site, agent.reserved, 0, -agent.incoming);
        }
        agent.outgoing = 0;
        agent.incoming_site = SiteId::NONE;
        agent.incoming = 0;
        agent.until = 0;
        agent.move_result = None;
        self.claim(slot, Claim::Visit, SiteId::NONE);
        self.claim(slot, Claim::Destination, SiteId::NONE);
    }

    pub(super) fn stop_working(&mut self, slot: u32) {
        let agent = &mut self.behaviors[slot];
        let hands = std::mem::take(&mut agent.hands);
        if hands > 0 {
            self.sites.staff(agent.site, -i64::from(hands), self.clock.now);
        }
    }

    /// Makes an agent begin its action again with its next evaluation.
    pub(super) fn restart(&mut self, slot: u32) {
        if self.behaviors.in_charge(slot).is_some() {
            self.stop_acting(slot, Stage::Fresh);
            self.behaviors[slot].clear_outcome();
            self.schedule(slot);
        }
    }

    /// Ends an agent's action in failure. Its state is not entered or tried again for a while.
    pub(super) fn fail(&mut self, slot: u32, failure: Failure) {
        let Some(stage) = self.behaviors.in_charge(slot).map(|agent| agent.stage) else { return };
        self.stop_acting(slot, Stage::Failed);
        let agent = &mut self.behaviors[slot];
        agent.avoids = if stage == Stage::Walking && failure == Failure::NoRoute { agent.site } else { SiteId::NONE };
        agent.leave_site();
        agent.failure = Some(failure);
        agent.last_failure = Some(failure);
        // A choice foresees these, so the state is passed over for just as long as they last.
        let is_foreseen = matches!(failure, Failure::Empty | Failure::Full | Failure::Finished | Failure::SiteGone);
        if !(is_foreseen && matches!(agent.cause, Cause::Score | Cause::Job)) {
            agent.backed_off |= 1 << agent.state;
        }
        agent.retry = self.tick + (self.settings.ticks(1.0) << agent.strikes);
        agent.strikes = (agent.strikes + 1).min(DOUBLINGS);
        self.schedule(slot);
    }

    pub(super) fn fail_on_error(&mut self, slot: u32, acted: Acted) {
        if let Err(failure) = acted {
            self.fail(slot, failure);
        }
    }

    /// Ends an agent's action for good. It keeps its claims.
    pub(super) fn finish(&mut self, slot: u32) {
        self.stop_working(slot);
        self.set_stage(slot, Stage::Over);
        self.behaviors[slot].done = true;
        self.behaviors[slot].until = 0;
        self.schedule(slot);
    }

    /// [`Self::finish`], as the result of a step of an action.
    pub(super) fn succeed(&mut self, slot: u32) -> Acted {
        self.finish(slot);
        Ok(())
    }
}
