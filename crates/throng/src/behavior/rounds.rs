//! Doing an action at its place, round by round.

use glam::Vec3;

use super::actions::Acted;
use super::{Action, BehaviorContext, Cargo, CompiledState, Place, Stage};
use crate::event::Failure;
use crate::id::SiteId;
use crate::math::{Purpose, Random};
use crate::names::Name;
use crate::sites::{Offer, Site, Wanted};
use crate::time::millis;

/// The least and the most that a skill multiplies the pace of work by.
const SKILLS: (f64, f64) = (0.05, 100.0);

impl BehaviorContext<'_> {
    /// An agent is at the place of its action.
    pub(super) fn begin_doing(&mut self, slot: u32, state: &CompiledState) -> Acted {
        self.orders().stand(slot);
        self.set_stage(slot, Stage::Doing);
        let action = state.source.action;
        let agent = &mut self.behaviors[slot];
        let site = self.sites.get(agent.site);
        agent.present = site.is_some();
        agent.arrived = site.is_some() || state.is_a_walk();
        // One that comes back after a shove keeps its spot, or each shove would move that.
        let is_back = agent.spot != Vec3::ZERO;
        if !is_back {
            agent.spot = self.store.body(slot).position;
        }
        let hidden = !matches!(action, Action::Go | Action::Haul) && site.is_some_and(|site| site.terms.settings.hides);
        let sleeps = matches!(action, Action::Sleep | Action::AwaitRescue);
        let is_seated = agent.seat > 0;
        match action {
            Action::Go => self.finish(slot),
            Action::Chase => self.orders().stop_standing(slot),
            Action::Work => {
                if let Some(obstacle) = site.and_then(|site| self.sites.obstacle_to_work(site, self.clock.now)) {
                    return Err(obstacle);
                }
                self.lend_hands(slot, state);
            }
            _ => {}
        }
        if action != Action::Go {
            self.time_round(slot, state);
        }
        if action == Action::Eat && !is_back {
            self.eat(slot, state)?;
        }
        if is_seated {
            self.settle(slot, sleeps);
        }
        if hidden || sleeps {
            self.withdraw(slot, true, hidden);
        }
        let agent = &mut self.behaviors[slot];
        agent.backed_off &= !(1 << agent.state);
        if agent.backed_off == 0 {
            agent.strikes = 0;
        }
        Ok(())
    }

    fn skill(&self, slot: u32, state: &CompiledState) -> f64 {
        let own = |skill| self.behavior_of(slot).map(|(agent, group)| group.value(agent, skill, self.clock.now));
        state.skill.and_then(own).map_or(1.0, |skill| skill.clamp(SKILLS.0, SKILLS.1))
    }

    /// Has an agent count at its site as the workers that its state and its skill make it.
    fn lend_hands(&mut self, slot: u32, state: &CompiledState) {
        let hands = ((state.source.amount * self.skill(slot, state) * 1000.0).round() as u32).max(1);
        let agent = &mut self.behaviors[slot];
        let change = i64::from(hands) - i64::from(std::mem::replace(&mut agent.hands, hands));
        self.sites.staff(agent.site, change, self.clock.now);
    }

    fn begin_round(&mut self, slot: u32, state: &CompiledState) -> Acted {
        self.time_round(slot, state);
        if state.source.action == Action::Eat { self.eat(slot, state) } else { Ok(()) }
    }

    fn time_round(&mut self, slot: u32, state: &CompiledState) {
        let source = &state.source;
        let dice = Random::new(self.settings.seed, Purpose::Duration, self.store.slots.id(slot).0, self.tick);
        let handles_goods = matches!(source.action, Action::Take | Action::Deliver | Action::Haul);
        let pace = if handles_goods { self.skill(slot, state) } else { 1.0 };
        let duration = millis(source.duration * (1.0 + source.jitter * f64::from(dice.signed())) / pace);
        let ends = source.duration > 0.0
            || handles_goods
            || matches!(source.action, Action::Wander | Action::Flee | Action::Eat | Action::Drop | Action::Meet);
        // A round of no length ends with the next evaluation, even while the clock stands.
        self.behaviors[slot].until = if ends { self.clock.now + duration + 1 } else { 0 };
    }

    fn eat(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let now = self.clock.now;
        let share = if state.good == Name::NONE { 1.0 } else { self.take_a_bite(slot, state)? };
        if let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot)) {
            let fed = group.value(agent, state.need, now) + share * state.source.gain;
            group.set(agent, state.need, fed, now);
        }
        Ok(())
    }

    /// The site that an agent would draw its food from, from afar.
    pub(super) fn larder(&self, slot: u32, state: &CompiledState) -> Option<SiteId> {
        let wanted = Wanted::new(&state.other_kinds, self.store.body(slot).position, Offer::good(state.good));
        let has_some = |site: &Site| (site.spare(state.good, self.clock.now) > 0).then_some(0.0);
        Some(self.sites.find_by_distance(&Wanted { range: state.search_range(), ..wanted }, has_some).0?.1)
    }

    /// Uses up the food of one round, and returns the share of it that there was.
    fn take_a_bite(&mut self, slot: u32, state: &CompiledState) -> Result<f64, Failure> {
        let now = self.clock.now;
        let eaten = if state.source.place == Place::Carried {
            -self.behaviors.change_own(slot, state.good, -state.amount)
        } else {
            let larder = if state.eats_there() { Some(self.behaviors[slot].site) } else { self.larder(slot, state) };
            let spare = larder.and_then(|id| self.sites.get(id)).map_or(0, |site| site.spare(state.good, now));
            larder
                .filter(|_| spare > 0)
                .map_or(0, |id| -self.sites.stock(id, state.good, -spare.min(state.amount), now))
        };
        if eaten == 0 {
            if let ([kind], 0) = (&state.other_kinds[..], state.topic) {
                self.await_site(slot, *kind);
            }
            return Err(Failure::Empty);
        }
        Ok(eaten as f64 / state.amount as f64)
    }

    /// The time of a round is up.
    pub(super) fn end_round(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let now = self.clock.now;
        let agent = &mut self.behaviors[slot];
        agent.done = true;
        agent.until = 0;
        match state.source.action {
            Action::Take => {
                let wanted = std::mem::take(&mut agent.outgoing);
                self.sites.reserve(agent.site, state.good, -wanted, 0);
                let taken = -self.sites.stock(agent.site, state.good, -wanted, now);
                agent.cargo = Cargo { good: state.good, amount: agent.cargo.amount + taken };
                agent.done = taken > 0;
                if agent.done { self.succeed(slot) } else { Err(Failure::Empty) }
            }
            Action::Deliver => {
                let site = std::mem::take(&mut agent.incoming_site);
                let Cargo { good, amount } = agent.cargo;
                self.sites.reserve(site, good, 0, -std::mem::take(&mut agent.incoming));
                let room = self.sites.get(site).map_or(0, |site| site.room(good, now));
                agent.cargo.amount -= self.sites.stock(site, good, amount.min(room), now);
                agent.done = agent.cargo.amount == 0;
                if agent.done { self.succeed(slot) } else { Err(Failure::Full) }
            }
            Action::Flee => {
                agent.done = false;
                self.roam(slot, state)
            }
            Action::Haul => self.load_or_unload(slot),
            Action::Drop => {
                self.put_down(slot, state.good);
                self.succeed(slot)
            }
            Action::Wander | Action::Go | Action::Work | Action::Eat => Ok(()),
            _ => self.succeed(slot),
        }
    }

    /// No transition has taken an agent away after a round, so it does another.
    pub(super) fn repeat(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let now = self.clock.now;
        if state.source.action == Action::Work && self.holds_up_a_line(slot) {
            self.behaviors[slot].present = false;
            self.restart(slot);
            return Ok(());
        }
        if state.skill.is_some() && self.behaviors[slot].hands > 0 {
            self.lend_hands(slot, state);
        }
        if let Some(room) = (state.source.action == Action::Eat).then(|| self.appetite(slot, state))
            && let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot))
        {
            // One that is full stays done, and takes its next bite when there is room for that.
            if !room.holds(group.value(agent, state.need, now)) {
                agent.until = group.crosses(agent, state.need, room, now).map_or(0, |at| at.saturating_add(2));
                return Ok(());
            }
            agent.until = 0;
        }
        self.behaviors[slot].done = false;
        self.schedule(slot);
        match state.source.action {
            Action::Wander => self.roam(slot, state),
            _ if self.behaviors[slot].until == 0 => self.begin_round(slot, state),
            _ => Ok(()),
        }
    }
}
