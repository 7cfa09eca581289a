//! What scripts, orders and blows do to agents that may have a behaviour.

use super::{Action, BehaviorContext, Cargo, Claim, Inputs, Program, Stage, position};
use crate::agents::{Body, Flags};
use crate::error::{Error, check};
use crate::event::Failure;
use crate::id::{AgentId, GoalId, SiteId};
use crate::motion::Placing;
use crate::sites::{MAX_AMOUNT, amount};
use crate::time::millis;

/// An agent of a script's list, with what a name means to its group.
struct Resolved<T> {
    /// Its place in the list.
    place: usize,
    slot: u32,
    meaning: T,
}

impl BehaviorContext<'_> {
    /// An agent was hurt, thrown, woken or put elsewhere. That ends sleep and stays inside sites, and if it has `moved`
    /// any work at one.
    pub fn disturb(&mut self, slot: u32, moved: bool) {
        if let Some(agent) = self.behaviors.get(slot) {
            let is_asleep = self.store.body(slot).flags.has(Flags::ASLEEP);
            if matches!(agent.stage, Stage::Doing | Stage::Over) && (is_asleep || (moved && agent.present)) {
                self.fail(slot, Failure::Disturbed);
            } else {
                self.notify(slot, Inputs::HARM);
            }
        }
        self.orders().set_asleep(slot, false);
    }

    /// Takes an agent from its behaviour.
    pub fn interrupt(&mut self, slot: u32) {
        if self.behaviors.in_charge(slot).is_some() {
            self.stop_acting(slot, Stage::Interrupted);
            self.behaviors[slot].leave_site();
            self.behaviors[slot].failure = None;
            self.behaviors[slot].hindrance = None;
        }
    }

    /// Readies an agent for a script's order. That interrupts it, unless its state has handed over to scripts.
    pub fn make_way_for_order(&mut self, slot: u32) {
        if self.behaviors.in_charge(slot).is_none() || self.action_of(slot) != Some(Action::Script) {
            return self.interrupt(slot);
        }
        let agent = &mut self.behaviors[slot];
        agent.arrived = false;
        agent.failure = None;
        if agent.stage == Stage::Fresh {
            agent.stage = Stage::Doing;
        }
    }

    pub fn chase(&mut self, slot: u32, target: GoalId) {
        self.orders.backlog.withdraw(slot);
        self.make_way_for_order(slot);
        self.orders().chase(slot, target);
    }

    /// Makes agents keep near a leader.
    pub fn follow(&mut self, ids: &[AgentId], leader: i64, radius: f32, leash: f32) -> Result<(), Error> {
        let Some(goal) = self.orders().goal_of_leader(ids, leader, radius, leash)? else { return Ok(()) };
        self.for_living(ids, |context, slot| {
            if context.store.slots.id(slot).0 as i64 != leader {
                context.chase(slot, goal);
            }
        });
        Ok(())
    }

    /// Moves the goals of followers, and releases those whose leader has gone.
    pub fn follow_leaders(&mut self) {
        if self.orders.leads.is_empty() {
            return;
        }
        let lost = self.orders().move_leads();
        if lost.is_empty() {
            return;
        }
        let rows = self.store.rows().filter(|(body, _)| !body.flags.has(crate::agents::Flags::GONE));
        let orphans = rows.filter(|(body, _)| lost.binary_search(&body.order).is_ok());
        for slot in Vec::from_iter(orphans.map(|(_, steering)| steering.slot)) {
            if self.behaviors.in_charge(slot).is_some() && self.action_of(slot) == Some(Action::Follow) {
                self.fail(slot, Failure::LeaderGone);
                continue;
            }
            let id = self.store.slots.id(slot);
            self.events.failures.push(crate::event::Failed { id, reason: crate::event::Failure::LeaderGone });
            self.release(slot);
        }
    }

    /// Makes an agent stay where it is, and attack what comes in range.
    pub fn hold_position(&mut self, slot: u32) {
        self.orders.backlog.withdraw(slot);
        self.make_way_for_order(slot);
        let mut orders = self.orders();
        orders.take_post(slot);
        orders.set_asleep(slot, false);
    }

    /// Ends an agent's order, and gives it back to its behaviour.
    pub fn release(&mut self, slot: u32) {
        self.orders.backlog.withdraw(slot);
        match self.behaviors.get(slot).map(|agent| agent.stage) {
            None => self.orders().chase(slot, GoalId::ANY),
            Some(Stage::Interrupted) => {
                self.stop_acting(slot, Stage::Fresh);
                self.restart(slot);
            }
            Some(_) if self.action_of(slot) == Some(Action::Script) => {
                self.orders().stand(slot);
                self.finish(slot);
            }
            Some(_) => {}
        }
    }

    /// An order would wake it, so one that is on its way comes first.
    pub fn put_to_sleep(&mut self, slot: u32) {
        self.give_waiting_orders(slot);
        self.orders().set_asleep(slot, true);
    }

    /// Hands an agent to a scene of the game's, or takes it back.
    pub fn set_swapped(&mut self, slot: u32, swapped: bool) {
        if self.store.body(slot).has_mark(Body::SWAPPED) == swapped {
            return;
        }
        if swapped {
            self.orders.backlog.withdraw(slot);
            self.interrupt(slot);
            self.orders().stand(slot);
        }
        let mut orders = self.orders();
        orders.set_undrawn(slot, Body::SWAPPED, swapped);
        orders.set_asleep(slot, swapped);
        if swapped {
            let (body, steering) = orders.store.get(slot);
            orders.put(slot, Placing { position: body.position, gait: steering.gait, cell: steering.cell });
        } else {
            orders.place_again(slot);
            self.release(slot);
        }
    }

    /// What `find` makes of the program of each of `ids` that is alive. It is refused if that fails for any group.
    fn resolve<T: Copy>(
        &self,
        ids: &[AgentId],
        find: impl Fn(&Program) -> Result<T, Error>,
    ) -> Result<Vec<Resolved<T>>, Error> {
        let mut meanings: Vec<Option<T>> = vec![None; self.groups.len()];
        let mut resolved = Vec::new();
        for (place, &id) in ids.iter().enumerate() {
            let Some(slot) = self.store.slots.find(id) else { continue };
            let group = self.store.slots.group(slot);
            let meaning = match (meanings[group.index()], self.behaviors.group(group)) {
                (Some(known), _) => known,
                (None, Some(behavior)) => find(&behavior.program)?,
                (None, None) => find(&Program::default())?,
            };
            meanings[group.index()] = Some(meaning);
            resolved.push(Resolved { place, slot, meaning });
        }
        Ok(resolved)
    }

    pub fn set_state(&mut self, ids: &[AgentId], state: &str) -> Result<(), Error> {
        for Resolved { slot, meaning: state, .. } in self.resolve(ids, |program| program.state(state))? {
            self.orders.backlog.withdraw(slot);
            if self.behaviors[slot].stage == Stage::Interrupted {
                self.release(slot);
            }
            self.behaviors[slot].wanted = Some(state);
            self.schedule(slot);
        }
        Ok(())
    }

    /// Agents that do not listen for `word` ignore it, but some group must.
    pub fn tell(&mut self, ids: &[AgentId], word: &str) -> Result<(), Error> {
        let known = Vec::from_iter(self.behaviors.groups.iter().flatten().flat_map(|group| &group.program.words));
        position("word", word, &known)?;
        let find = |program: &Program| Ok(program.words.iter().position(|own| own == word));
        for Resolved { slot, meaning, .. } in self.resolve(ids, find)? {
            if let Some(word) = meaning {
                self.behaviors[slot].words |= 1 << word;
                self.notify(slot, Inputs::WORDS);
            }
        }
        Ok(())
    }

    pub fn set_values(&mut self, ids: &[AgentId], name: &str, values: &[f64], add: bool) -> Result<(), Error> {
        if values.len() != 1 && values.len() != ids.len() {
            return Err(Error::UnequalValues { ids: ids.len(), values: values.len() });
        }
        values.iter().try_for_each(|&value| check("a value", value, -1e38, 1e38))?;
        let now = self.clock.now;
        let find = |program: &Program| program.settable(name);
        for Resolved { place, slot, meaning: value } in self.resolve(ids, find)? {
            let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot)) else { continue };
            let base = if add { group.value(agent, value, now) } else { 0.0 };
            group.set(agent, value, base + values[place % values.len()], now);
            self.notify(slot, Inputs::VALUES);
        }
        Ok(())
    }

    /// Gives an agent the values that a save or a host has for it, in its program's order.
    pub fn restore_values(&mut self, slot: u32, values: &[f64]) -> Result<(), Error> {
        let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot)) else { return Ok(()) };
        for (place, &value) in values.iter().enumerate().take(group.program.values.len()) {
            check("a value", value, -1e38, 1e38)?;
            group.set(agent, place, value, self.clock.now);
        }
        self.notify(slot, Inputs::VALUES);
        Ok(())
    }

    /// Where an agent may go has changed, so what has failed may work now.
    pub fn try_again(&mut self, slot: u32) {
        if self.behaviors.in_charge(slot).is_some() {
            self.retry_now(slot);
        }
    }

    /// An agent that changes its job gives up a workplace that it chose itself.
    pub fn set_job(&mut self, ids: &[AgentId], job: &str) -> Result<(), Error> {
        let job = self.names.add(job)?;
        self.behaviors.reserve(self.store.slots.len());
        let (leaders, mut deposed) = (self.jobs_of_leaders(), Vec::new());
        self.for_living(ids, |context, slot| {
            let agent = &mut context.behaviors[slot];
            let old = std::mem::replace(&mut agent.job, job);
            if old != job && leaders.contains(&old) {
                deposed.push(context.store.slots.id(slot));
            }
            if old != job && agent.adopted[Claim::Workplace as usize] {
                context.reassign(slot, Claim::Workplace, SiteId::NONE);
            }
            context.notify(slot, Inputs::JOB);
        });
        self.leave_leaders(deposed);
        Ok(())
    }

    /// Replaces all that agents carry.
    pub fn set_cargo(&mut self, ids: &[AgentId], good: &str, load: f64) -> Result<(), Error> {
        check("the amount", load, 0.0, if good.is_empty() { 0.0 } else { MAX_AMOUNT })?;
        let cargo = Cargo { good: self.names.add(good)?, amount: amount(load) };
        self.behaviors.reserve(self.store.slots.len());
        self.for_living(ids, |context, slot| {
            context.expect_other_goods(slot, true);
            context.behaviors[slot].cargo = cargo;
            if let Some(extras) = context.behaviors.extras.get_mut(slot as usize) {
                (extras.pack, extras.load) = Default::default();
            }
        });
        Ok(())
    }

    pub fn set_time_of_day(&mut self, hours: f64) -> Result<(), Error> {
        check("time_of_day", hours, 0.0, 24.0)?;
        self.clock.set_time_of_day(millis(hours));
        for slot in 0..self.behaviors.agents.len() as u32 {
            self.notify(slot, Inputs::TIME_OF_DAY);
        }
        Ok(())
    }

    pub fn skip_time(&mut self, hours: f64) -> Result<(), Error> {
        check("hours", hours, 0.0, 8760.0)?;
        self.clock.skip(millis(hours));
        Ok(())
    }
}
