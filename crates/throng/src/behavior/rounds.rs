//! Doing an action at its place, round by round.

use super::actions::Acted;
use super::conditions::Span;
use super::{Action, BehaviorContext, Cargo, CompiledState, Stage};
use crate::event::Failure;
use crate::math::{Purpose, Random};
use crate::names::Name;
use crate::sites::{Offer, Site};
use crate::time::millis;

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
        let hidden = action != Action::Go && site.is_some_and(|site| site.terms.settings.hides);
        match action {
            Action::Go => self.finish(slot),
            Action::Chase => self.orders().stop_standing(slot),
            Action::Work => {
                if let Some(obstacle) = site.and_then(|site| self.sites.obstacle_to_work(site, self.clock.now)) {
                    return Err(obstacle);
                }
                agent.hands = (state.source.amount * 1000.0).round() as u32;
                self.sites.staff(agent.site, agent.hands.into(), self.clock.now);
            }
            _ => {}
        }
        if action != Action::Go {
            self.begin_round(slot, state)?;
        }
        if hidden || action == Action::Sleep {
            self.withdraw(slot, true, hidden);
        }
        let agent = &mut self.behaviors[slot];
        agent.backed_off &= !(1 << agent.state);
        if agent.backed_off == 0 {
            agent.strikes = 0;
        }
        Ok(())
    }

    fn begin_round(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let source = &state.source;
        let dice = Random::new(self.settings.seed, Purpose::Duration, self.store.slots.id(slot).0, self.tick);
        let duration = millis(source.duration * (1.0 + source.jitter * f64::from(dice.signed())));
        let ends = source.duration > 0.0
            || matches!(source.action, Action::Wander | Action::Flee | Action::Eat | Action::Take | Action::Deliver);
        // A round of no length ends with the next evaluation, even while the clock stands.
        self.behaviors[slot].until = if ends { self.clock.now + duration + 1 } else { 0 };
        if source.action == Action::Eat { self.eat(slot, state) } else { Ok(()) }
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

    /// Uses up the food of one round, and returns the share of it that there was.
    fn take_a_bite(&mut self, slot: u32, state: &CompiledState) -> Result<f64, Failure> {
        let now = self.clock.now;
        let has_some = |site: &Site| site.spare(state.good, now) > 0;
        let larder = match state.other_kind {
            Name::NONE => Some(self.behaviors[slot].site),
            kind => self.sites.find(kind, self.store.body(slot).position, Offer::good(state.good), has_some).0,
        };
        let eaten = match larder.and_then(|id| self.sites.get(id)).filter(|site| has_some(site)) {
            Some(site) => -self.sites.stock(site.id, state.good, -site.spare(state.good, now).min(state.amount), now),
            None => 0,
        };
        if eaten == 0 {
            self.await_site(slot, state.other_kind);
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
            Action::Wait | Action::Sleep | Action::Chase | Action::Script | Action::Attack => self.succeed(slot),
            Action::Wander | Action::Go | Action::Work | Action::Eat => Ok(()),
        }
    }

    /// No transition has taken an agent away after a round, so it does another.
    pub(super) fn repeat(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let now = self.clock.now;
        if state.source.action == Action::Eat
            && let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot))
        {
            // One that is full stays done, and takes its next bite when there is room for a quarter of it.
            let max = group.program.needs[state.need].max;
            let room = Span(f64::MIN, (max - 0.25 * state.source.gain).max(0.5 * max));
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
