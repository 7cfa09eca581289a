//! What scripts, orders and blows do to agents that have a behaviour.

use super::World;
use crate::agents::Flags;
use crate::behavior::{Action, Hold, Program, Stage, position};
use crate::error::{Error, check};
use crate::event::Failure;
use crate::id::{AgentId, GoalId, SiteId};
use crate::sites::{MAX_AMOUNT, amount};

impl World {
    fn action_of(&self, slot: u32) -> Option<Action> {
        Some(self.minds.troupe(self.store.slots.groups[slot as usize])?.step(self.minds.get(slot)?).state.action)
    }

    /// Tells an agent's behaviour how its walk has ended. Returns whether scripts are to hear of it too.
    pub(super) fn end_walk(&mut self, slot: u32, result: Result<(), Failure>) -> bool {
        if self.errands[slot].stop.is_post {
            return false;
        }
        let Some(stage) = self.minds.get(slot).map(|mind| mind.stage).filter(|&stage| stage != Stage::Interrupted)
        else {
            return true;
        };
        self.minds[slot].news = Some(result);
        self.prod(slot);
        stage != Stage::Walking
    }

    /// An agent was hurt, thrown, woken or put elsewhere. That ends sleep and stays inside sites, and if it has `moved`
    /// any work at one.
    pub(super) fn disturb(&mut self, slot: u32, moved: bool) {
        let asleep = self.store.get(slot).0.flags.has(Flags::ASLEEP);
        if self
            .minds
            .get(slot)
            .is_some_and(|mind| matches!(mind.stage, Stage::Doing | Stage::Over) && (asleep || (moved && mind.present)))
        {
            self.upset(slot, Failure::Disturbed);
        } else if self
            .minds
            .get(slot)
            .zip(self.minds.troupe(self.store.slots.groups[slot as usize]))
            .is_some_and(|(mind, troupe)| troupe.step(mind).is_attentive())
        {
            self.prod(slot);
        }
        self.set_flag(slot, Flags::ASLEEP, false);
    }

    /// Takes an agent from its behaviour. An `order` does not, in a state that has handed over to scripts.
    pub(super) fn interrupt(&mut self, slot: u32, order: bool) {
        let Some(stage) = self.minds.get(slot).map(|mind| mind.stage).filter(|&stage| stage != Stage::Interrupted)
        else {
            return;
        };
        if order && self.action_of(slot) == Some(Action::Script) {
            let mind = &mut self.minds[slot];
            (mind.arrived, mind.failure) = (false, None);
            if stage == Stage::Fresh {
                mind.stage = Stage::Doing;
            }
        } else {
            self.stop_acting(slot, Stage::Interrupted);
            let mind = &mut self.minds[slot];
            (mind.site, mind.present, mind.failure) = (SiteId::NONE, false, None);
        }
    }

    /// Makes an agent stay where it is, and attack what comes in range.
    pub(super) fn hold_ground(&mut self, slot: u32) {
        self.interrupt(slot, true);
        self.stand(slot);
        self.set_flag(slot, Flags::ASLEEP, false);
    }

    /// Ends an agent's order, and gives it back to its behaviour.
    pub(super) fn release(&mut self, slot: u32) {
        match self.minds.get(slot).map(|mind| mind.stage) {
            None => self.order(slot, GoalId::ANY),
            Some(Stage::Interrupted) => {
                self.stop_acting(slot, Stage::Fresh);
                self.restart(slot);
            }
            Some(_) if self.action_of(slot) == Some(Action::Script) => {
                self.stand(slot);
                self.finish(slot);
            }
            Some(_) => {}
        }
    }

    /// For each of `ids` that is alive: its place in the list, its slot, and what `find` makes of its program. It is
    /// refused if that fails for any group, or one has no behaviour.
    fn look_up<T: Copy>(
        &self,
        ids: &[AgentId],
        find: impl Fn(&Program) -> Result<T, Error>,
    ) -> Result<Vec<(usize, u32, T)>, Error> {
        let mut found: Vec<Option<T>> = vec![None; self.groups.len()];
        let living = ids.iter().enumerate().filter_map(|(at, &id)| Some((at, self.store.slots.find(id)?)));
        let look = |(at, slot): (usize, u32)| {
            let group = self.store.slots.groups[slot as usize];
            let find =
                || self.minds.troupe(group).map_or_else(|| find(&Program::default()), |troupe| find(&troupe.program));
            let own = found[group.index()].map_or_else(find, Ok)?;
            Ok((at, slot, *found[group.index()].insert(own)))
        };
        living.map(look).collect()
    }

    pub(super) fn set_state(&mut self, ids: &[AgentId], state: &str) -> Result<(), Error> {
        for (_, slot, state) in self.look_up(ids, |program| program.state(state))? {
            if self.minds[slot].stage == Stage::Interrupted {
                self.release(slot);
            }
            self.minds[slot].wanted = Some(state);
            self.prod(slot);
        }
        Ok(())
    }

    /// Agents that do not listen for `word` ignore it, but some group must.
    pub(super) fn tell(&mut self, ids: &[AgentId], word: &str) -> Result<(), Error> {
        position(
            "word",
            word,
            &Vec::from_iter(self.minds.troupes.iter().flatten().flat_map(|troupe| &troupe.program.words)),
        )?;
        for (_, slot, word) in self.look_up(ids, |program| Ok(program.words.iter().position(|own| own == word)))? {
            if let Some(word) = word {
                self.minds[slot].words |= 1 << word;
                self.prod(slot);
            }
        }
        Ok(())
    }

    pub(super) fn set_values(&mut self, ids: &[AgentId], name: &str, values: &[f64], add: bool) -> Result<(), Error> {
        if values.len() != 1 && values.len() != ids.len() {
            return Err(Error::UnequalValues { ids: ids.len(), values: values.len() });
        }
        values.iter().try_for_each(|&value| check("a value", value, -1e38, 1e38))?;
        for (at, slot, value) in self.look_up(ids, |program| position("need or field", name, &program.values))? {
            let (group, now) = (self.store.slots.groups[slot as usize], self.clock.now);
            let (Some(troupe), mind) = (&mut self.minds.troupes[group.index()], &mut self.minds.all[slot as usize])
            else {
                continue;
            };
            let base = if add { troupe.value(mind, value, now) } else { 0.0 };
            troupe.set(mind, value, base + values[at % values.len()], now);
            if troupe.step(mind).is_attentive() {
                self.prod(slot);
            }
        }
        Ok(())
    }

    /// An agent that changes its job gives up a workplace that it chose itself.
    pub(super) fn set_job(&mut self, ids: &[AgentId], job: &str) -> Result<(), Error> {
        let job = self.names.add(job)?;
        self.minds.reserve(self.store.slots.len());
        self.for_living(ids, |world, slot| {
            if std::mem::replace(&mut world.minds[slot].job, job) != job
                && world.minds[slot].adopted[Hold::Workplace as usize]
            {
                world.reassign(slot, Hold::Workplace, SiteId::NONE);
            }
            world.prod(slot);
        });
        Ok(())
    }

    pub(super) fn set_cargo(&mut self, ids: &[AgentId], good: &str, load: f64) -> Result<(), Error> {
        check("the amount", load, 0.0, if good.is_empty() { 0.0 } else { MAX_AMOUNT })?;
        let good = self.names.add(good)?;
        self.minds.reserve(self.store.slots.len());
        self.for_living(ids, |world, slot| {
            if matches!(world.action_of(slot), Some(Action::Take | Action::Deliver)) {
                world.restart(slot);
            }
            world.minds[slot].cargo = (good, amount(load));
            world.prod(slot);
        });
        Ok(())
    }

    pub(super) fn set_time_of_day(&mut self, hours: f64) -> Result<(), Error> {
        check("time_of_day", hours, 0.0, 24.0)?;
        self.clock.set_time_of_day(crate::time::millis(hours));
        Vec::from_iter((0..self.minds.all.len() as u32).filter(|&slot| self.minds.get(slot).is_some()))
            .into_iter()
            .for_each(|slot| self.prod(slot));
        Ok(())
    }
}
