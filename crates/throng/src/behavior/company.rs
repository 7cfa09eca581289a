//! Actions that need another agent: meeting, rescuing and following.

use glam::{Vec3, Vec3Swizzles};

use super::actions::Acted;
use super::discovery::Use;
use super::prospects::Plan;
use super::{Action, BehaviorContext, Claim, CompiledState, Stage};
use crate::agents::Body;
use crate::event::Failure;
use crate::id::AgentId;
use crate::names::Name;
use crate::time::millis;

/// The gap between two who talk, and between a rescuer and its patient, in metres.
const GAP: f32 = 0.4;
/// With no search range, a follower looks this far for a leader.
const LEADER_RANGE: f32 = 100.0;

impl BehaviorContext<'_> {
    fn partner_of(&self, slot: u32) -> Option<u32> {
        self.store.slots.find(self.behaviors.extras(slot).partner)
    }

    fn are_friends(&self, slot: u32, other: &Body) -> bool {
        let team = |body: &Body| self.groups[body.group].settings.team;
        self.goals.hostile_teams(team(self.store.body(slot))) >> team(other) & 1 == 0
    }

    fn pair(&mut self, slots: [u32; 2]) {
        for (slot, other) in [(slots[0], slots[1]), (slots[1], slots[0])] {
            self.behaviors.extras_mut(slot).partner = self.store.slots.id(other);
            self.behaviors[slot].is_in_company = true;
        }
    }

    /// Returns its partner, if it had one.
    fn unpair(&mut self, slot: u32) -> Option<u32> {
        let other = self.partner_of(slot)?;
        for slot in [slot, other] {
            self.behaviors.extras_mut(slot).partner = AgentId::NONE;
            self.behaviors[slot].is_in_company = false;
        }
        Some(other)
    }

    fn walk_up_to(&mut self, slot: u32, other: u32) {
        let radius = |slot| self.groups[self.store.slots.group(slot)].settings.radius;
        self.walk_to(slot, self.store.body(other).position, radius(slot) + radius(other) + GAP);
    }

    /// An agent's action ends, and so does its partner's part in it.
    pub(super) fn part_company(&mut self, slot: u32) {
        self.behaviors.patients.remove(&self.store.slots.id(slot));
        self.behaviors[slot].is_in_company = false;
        let Some(other) = self.unpair(slot) else { return };
        for (rider, carrier) in [(slot, other), (other, slot)] {
            if self.orders.rider(rider).is_some_and(|own| own.carrier == self.store.slots.id(carrier)) {
                self.orders().detach(rider);
            }
        }
        match (self.action_of(other), self.behaviors[other].stage) {
            (Some(Action::Meet), Stage::Over) => {}
            (Some(Action::Meet), Stage::Doing) => self.finish(other),
            (Some(Action::Meet | Action::AwaitRescue), _) => self.restart(other),
            _ => self.fail(other, Failure::NoPartner),
        }
    }

    /// Goes to the nearest who waits to meet, or else waits for as long as a meeting lasts.
    pub(super) fn start_meeting(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let position = self.store.body(slot).position;
        let waits = |body: &Body, other: u32| {
            self.behaviors.get(other).is_some_and(|own| own.stage == Stage::Queuing && !own.is_in_company)
                && self.action_of(other) == Some(Action::Meet)
                && self.are_friends(slot, body)
                && self.access().is_in_sight(position, body.position)
                && self.access().reachable_floor(slot, body.position).is_some()
        };
        let nearest = self.store.nearest(position, 1, state.source.range, waits);
        self.add_effort(state.source.range as usize / 4);
        if let Some(other) = nearest.first().map(|id| id.slot()) {
            self.pair([slot, other]);
            self.behaviors[other].until = 0;
            self.walk_up_to(slot, other);
        } else {
            self.set_stage(slot, Stage::Queuing);
            let patience = millis(state.source.duration);
            self.behaviors[slot].until = if patience > 0 { self.clock.now + patience + 1 } else { 0 };
        }
        Ok(())
    }

    /// The one who has walked up decides how long it lasts.
    pub(super) fn begin_meeting(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let other = self.partner_of(slot).ok_or(Failure::NoPartner)?;
        self.begin_doing(slot, state)?;
        self.set_stage(other, Stage::Doing);
        self.behaviors[other].until = self.behaviors[slot].until;
        self.schedule(other);
        let way = (self.store.body(other).position - self.store.body(slot).position).xz();
        for (slot, way) in [(slot, way), (other, -way)] {
            self.behaviors[slot].arrived = true;
            self.turn_to(slot, way);
        }
        Ok(())
    }

    pub(super) fn await_rescue(&mut self, slot: u32) -> Acted {
        self.set_stage(slot, Stage::Queuing);
        self.behaviors[slot].is_in_company = true;
        self.behaviors.patients.insert(self.store.slots.id(slot));
        self.call_for_rescue(self.store.body(slot).position);
        Ok(())
    }

    fn nearest_patient(&self, slot: u32, state: &CompiledState) -> Option<(u32, f32)> {
        let position = self.store.body(slot).position;
        let patients = self.behaviors.patients.iter().filter_map(|&id| self.store.slots.find(id));
        let near = patients.map(|other| (other, self.store.body(other).position.distance(position)));
        let mut near =
            Vec::from_iter(near.filter(|&(other, distance)| other != slot && distance <= state.search_range()));
        self.add_effort(self.behaviors.patients.len() / 32);
        near.sort_by(|a, b| a.1.total_cmp(&b.1));
        near.into_iter().find(|&(other, _)| {
            let body = self.store.body(other);
            self.are_friends(slot, body) && self.access().reachable_floor(slot, body.position).is_some()
        })
    }

    pub(super) fn plan_rescue(&self, slot: u32, state: &CompiledState) -> Option<Plan> {
        let (patient, distance) = self.nearest_patient(slot, state)?;
        let mut quest = self.quest(slot, state, Use::Own);
        quest.wanted.from = self.store.body(patient).position;
        let bed = self.find(slot, &quest, |_| Ok(0.0))?;
        Some(Plan { partner: self.store.slots.id(patient), distance, score: distance.into(), ..bed })
    }

    pub(super) fn hindrance_to_rescue(&self, slot: u32, state: &CompiledState) -> Failure {
        let lack_of_beds = |_| self.diagnose(slot, &self.quest(slot, state, Use::Own), |_| Ok(0.0));
        self.nearest_patient(slot, state).map_or(Failure::NoPartner, lack_of_beds)
    }

    /// The bed is the patient's claim from now on.
    pub(super) fn start_rescue(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let plan = self.plan_rescue(slot, state).ok_or_else(|| self.hindrance_to_rescue(slot, state))?;
        let patient = plan.partner.slot();
        self.behaviors.patients.remove(&plan.partner);
        self.pair([slot, patient]);
        self.claim(patient, Claim::Visit, plan.site);
        self.behaviors[patient].site = plan.site;
        self.walk_up_to(slot, patient);
        Ok(())
    }

    pub(super) fn carries_patient(&self, slot: u32) -> bool {
        let rider = self.partner_of(slot).and_then(|patient| self.orders.rider(patient));
        rider.is_some_and(|rider| rider.carrier == self.store.slots.id(slot))
    }

    /// A rescuer has reached its patient, or the bed.
    pub(super) fn advance_rescue(&mut self, slot: u32) -> Acted {
        let patient = self.partner_of(slot).ok_or(Failure::NoPartner)?;
        if !self.carries_patient(slot) {
            let bed = self.sites.get(self.behaviors[patient].site).ok_or(Failure::SiteGone)?;
            let (spot, near) = self.access().approach(slot, bed).ok_or(Failure::NoRoute)?;
            let body = &self.groups[self.store.slots.group(slot)].settings;
            let arms = Vec3::new(0.0, 0.5 * body.height, -body.radius);
            let (carried, carrier) = (self.store.slots.id(patient), self.store.slots.id(slot));
            self.orders()
                .attach(&[carried], carrier, arms)
                .ok()
                .filter(|()| self.carries_patient(slot))
                .ok_or(Failure::NoPartner)?;
            self.walk_to(slot, spot, near);
            return Ok(());
        }
        self.unpair(slot);
        self.orders().detach(patient);
        self.put_on_floor(patient, self.store.body(slot).position);
        self.take_seat(patient);
        if let Some((agent, group)) = self.behavior_of(patient) {
            let (program, state) = (group.program.clone(), usize::from(agent.state));
            let bedded = self.begin_doing(patient, &program.states[state]);
            self.fail_on_error(patient, bedded);
            self.schedule(patient);
        }
        self.orders().stand(slot);
        self.succeed(slot)
    }

    pub(super) fn plan_to_follow(&self, slot: u32, state: &CompiledState) -> Option<Plan> {
        let position = self.store.body(slot).position;
        let leads = |body: &Body, other: u32| {
            other != slot
                && self.are_friends(slot, body)
                && self.behaviors.agents.get(other as usize).is_some_and(|own| own.job == state.leader)
        };
        let range = if state.source.search_range > 0.0 { state.source.search_range } else { LEADER_RANGE };
        self.add_effort(range as usize / 4);
        let partner = *self.store.nearest(position, 1, range, leads).first()?;
        let distance = self.store.body(partner.slot()).position.distance(position);
        Some(Plan { partner, distance, score: distance.into(), ..Plan::default() })
    }

    pub(super) fn jobs_of_leaders(&self) -> Vec<Name> {
        let states = self.behaviors.groups.iter().flatten().flat_map(|group| &group.program.states);
        states.filter(|state| state.source.action == Action::Follow).map(|state| state.leader).collect()
    }

    /// Those who follow one of the `deposed` look for a leader again.
    pub(super) fn leave_leaders(&mut self, mut deposed: Vec<AgentId>) {
        deposed.sort_unstable();
        for slot in (0..self.behaviors.agents.len() as u32).take_while(|_| !deposed.is_empty()) {
            let source = self.store.slots.id(slot).0 as i64;
            if self.behaviors[slot].stage == Stage::Doing
                && self.action_of(slot) == Some(Action::Follow)
                && self
                    .orders()
                    .leader_of(source)
                    .is_some_and(|leader| deposed.binary_search(&AgentId(leader as u64)).is_ok())
            {
                self.restart(slot);
            }
        }
    }

    pub(super) fn start_following(&mut self, slot: u32, state: &CompiledState, plan: Plan) -> Acted {
        let plan = Some(plan).filter(|plan| plan.partner != AgentId::NONE).or_else(|| self.plan_to_follow(slot, state));
        let (id, leader) = (self.store.slots.id(slot), plan.ok_or(Failure::NoPartner)?.partner.0 as i64);
        let goal = self.orders().goal_of_leader(&[id], leader, state.source.range.min(1000.0), 0.0);
        let goal = goal.ok().flatten().ok_or(Failure::NoPartner)?;
        self.begin_doing(slot, state)?;
        self.orders().chase(slot, goal);
        Ok(())
    }
}
