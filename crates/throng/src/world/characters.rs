//! Giving a group a behaviour, and what scripts can do to the agents that have one.

use super::World;
use crate::behavior::{Action, Character, Hold, Mind, Program, Stage, Troupe, position};
use crate::error::{Error, check};
use crate::event::{Dropped, Failure};
use crate::id::{AgentId, GoalId, GroupId, SiteId};
use crate::math::{Purpose, Random};
use crate::sites::{MAX_AMOUNT, amount, units};

impl World {
    /// Agents keep the state, needs and fields whose names the new character has too.
    pub(super) fn set_character(&mut self, group: GroupId, character: Character) -> Result<(), Error> {
        let (chases, is_plain) = (self.groups.get(group)?.settings.chases, character == Character::default());
        let program = Program::compile(character, chases, &mut self.names)?;
        let same =
            |old: &Troupe| old.program.source == program.source && old.program.steps[0].state == program.steps[0].state;
        if self.minds.troupe(group).is_some_and(same) {
            return Ok(());
        }
        self.groups[group].chases = program.steps.iter().any(|step| step.state.action == Action::Chase);
        self.minds.troupes.resize_with(self.minds.troupes.len().max(self.groups.len()), || None);
        if is_plain && self.minds.troupe(group).is_none() {
            return Ok(());
        }
        let slots = self.slots_of(group);
        slots.iter().for_each(|&slot| self.restart(slot));
        let old = std::mem::replace(&mut self.minds.troupes[group.index()], (!is_plain).then(|| Troupe::new(program)));
        self.minds.entered.retain(|entry| entry.0 != group);
        self.minds.reserve(self.store.slots.len());
        for slot in slots {
            let before = self.minds[slot].clone();
            let is_ordered = self.store.get(slot).0.order != GoalId::ANY || before.stage == Stage::Interrupted;
            let Mind { claims, adopted, cargo, job, watching, is_ready, .. } = before;
            self.minds[slot] = Mind { claims, adopted, cargo, job, watching, is_ready, ..Mind::default() };
            self.give_mind(slot, old.as_ref().map(|old| (old, &before)), is_ordered);
            if is_plain && self.store.get(slot).0.order == GoalId::ANY {
                self.dismiss(slot);
                self.store.rouse(slot).1.think = 0;
            }
        }
        Ok(())
    }

    /// Starts an agent on its group's behaviour, if there is one, with what it had `before` of the same names.
    pub(super) fn give_mind(&mut self, slot: u32, before: Option<(&Troupe, &Mind)>, is_ordered: bool) {
        let (group, id, now) = (self.store.slots.groups[slot as usize], self.store.slots.id(slot), self.clock.now);
        if self.minds.troupe(group).is_none() {
            return;
        }
        self.minds.reserve(self.store.slots.len());
        let (Some(troupe), mind) = (&mut self.minds.troupes[group.index()], &mut self.minds.all[slot as usize]) else {
            return;
        };
        let program = troupe.program.clone();
        (mind.row, mind.since, mind.entered) = (troupe.add_row(), now, (self.tick, now));
        mind.stage = if is_ordered { Stage::Interrupted } else { Stage::Fresh };
        mind.state = before.and_then(|(old, mind)| program.state(&old.step(mind).state.name).ok()).unwrap_or(0);
        if before.is_none_or(|(old, mind)| mind.job == old.program.job) {
            mind.job = program.job;
        }
        for (value, name) in program.values.iter().enumerate() {
            let share = f64::from(Random::new(self.settings.seed, Purpose::Need, id.0, value as u64).share());
            let first = program.needs.get(value).map_or_else(
                || program.source.fields[value - program.needs.len()].1,
                |need| need.initial[0] + (need.initial[1] - need.initial[0]) * share,
            );
            let kept = before.and_then(|(old, mind)| {
                Some(old.value(mind, old.program.values.iter().position(|own| own == name)?, now))
            });
            troupe.set(mind, value, kept.unwrap_or(first), now);
        }
        let step = &program.steps[usize::from(mind.state)];
        self.minds.entered.extend((step.reported && before.is_none()).then_some((group, mind.state, id)));
        if step.state.action == Action::Chase && step.rules.is_empty() && step.state.duration == 0.0 && !is_ordered {
            // It has nothing to think about, ever, and so costs what an agent with no behaviour does.
            mind.stage = Stage::Doing;
            self.dismiss(slot);
        } else if !is_ordered {
            self.stand(slot);
            self.prod(slot);
        }
    }

    /// Ends an agent's claims, and lets go of what it carries, as it leaves the world.
    pub(super) fn take_mind(&mut self, slot: u32) {
        if self.minds.get(slot).is_some() {
            self.stop_acting(slot, Stage::Interrupted);
            let (group, row) = (self.store.slots.groups[slot as usize], self.minds[slot].row);
            self.minds.troupes[group.index()].iter_mut().for_each(|troupe| troupe.free_row(row));
        }
        if (slot as usize) < self.minds.all.len() {
            Hold::ALL.into_iter().for_each(|hold| self.hold(slot, hold, SiteId::NONE));
            let (Mind { cargo: (good, load), watching, .. }, id) =
                (std::mem::take(&mut self.minds[slot]), self.store.slots.id(slot));
            watching.into_iter().for_each(|site| {
                self.sites.get_mut(site).into_iter().for_each(|site| site.watchers.retain(|&own| own != id))
            });
            let dropped = || Dropped {
                position: self.store.get(slot).0.position,
                good: self.names.text(good).into(),
                amount: units(load),
            };
            self.pending.dropped.extend((load > 0).then(dropped));
        }
    }

    fn action_of(&self, slot: u32) -> Option<Action> {
        Some(self.minds.troupe(self.store.slots.groups[slot as usize])?.step(self.minds.get(slot)?).state.action)
    }

    /// Tells an agent's behaviour how its walk has ended. Returns whether scripts are to hear of it too.
    pub(super) fn end_walk(&mut self, slot: u32, result: Result<(), Failure>) -> bool {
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
        let asleep = self.store.get(slot).0.flags.has(crate::agents::Flags::ASLEEP);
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
            .is_some_and(|(mind, troupe)| !troupe.step(mind).rules.is_empty())
        {
            self.prod(slot);
        }
        self.set_flag(slot, crate::agents::Flags::ASLEEP, false);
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
            if !troupe.step(mind).rules.is_empty() {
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
