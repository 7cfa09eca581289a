//! Giving a group a behaviour, and each of its agents a mind.

use std::sync::Arc;

use super::World;
use crate::behavior::{Action, Cause, Character, Hold, Mind, Program, Stage, Step, Troupe};
use crate::error::Error;
use crate::event::Dropped;
use crate::id::{GoalId, GroupId, SiteId};
use crate::math::{Purpose, Random};
use crate::names::Name;
use crate::sites::units;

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
        self.groups[group].wary = program.steps.iter().filter_map(|step| step.wary).fold(0.0, f32::max);
        self.minds.troupes.resize_with(self.minds.troupes.len().max(self.groups.len()), || None);
        if is_plain && self.minds.troupe(group).is_none() {
            return Ok(());
        }
        let slots = self.slots_of(group);
        // An agent whose own state is as it was goes on with what it is doing.
        let is_kept = |step: &Step| !is_plain && program.steps.iter().any(|new| new.state == step.state);
        let kept = Vec::from_iter(self.minds.troupe(group).iter().flat_map(|old| &old.program.steps).map(is_kept));
        for &slot in &slots {
            if self.minds.get(slot).is_some_and(|mind| !kept[usize::from(mind.state)]) {
                self.restart(slot);
            }
        }
        let old = std::mem::replace(&mut self.minds.troupes[group.index()], (!is_plain).then(|| Troupe::new(program)));
        let renamed = |state: u8| {
            self.minds.troupes[group.index()]
                .as_ref()?
                .program
                .state(&old.as_ref()?.program.steps[usize::from(state)].state.name)
                .ok()
        };
        let mut entered = std::mem::take(&mut self.minds.entered);
        entered.retain_mut(|entry| entry.0 != group || renamed(entry.1).map(|state| entry.1 = state).is_some());
        self.minds.entered = entered;
        for slot in slots {
            match (&old, is_plain) {
                (None, _) => self.give_mind(slot),
                (Some(old), false) => self.change_mind(slot, old),
                (Some(_), true) => {
                    let Mind { claims, cargo, job, watching, is_ready, .. } = self.minds[slot];
                    self.minds[slot] = Mind { claims, cargo, job, watching, is_ready, ..Mind::default() };
                    if self.store.get(slot).0.order == GoalId::ANY {
                        self.dismiss(slot);
                        self.store.wake(slot).1.think = 0;
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives an agent a row of values in its group, each the one that `kept` has for its name or else a new agent's.
    fn give_values(&mut self, slot: u32, kept: impl Fn(&str) -> Option<f64>) -> Option<Arc<Program>> {
        let (id, now, mind) = (self.store.slots.id(slot), self.clock.now, self.minds.all.get_mut(slot as usize)?);
        let troupe = self.minds.troupes.get_mut(self.store.slots.groups[slot as usize].index())?.as_mut()?;
        let program = troupe.program.clone();
        (mind.row, mind.since) = (troupe.add_row(), now);
        for (value, name) in program.values.iter().enumerate() {
            let share = f64::from(Random::new(self.settings.seed, Purpose::Need, id.0, value as u64).share());
            let first = program.needs.get(value).map_or_else(
                || program.source.fields[value - program.needs.len()].1,
                |need| need.initial[0] + (need.initial[1] - need.initial[0]) * share,
            );
            troupe.set(mind, value, kept(name).unwrap_or(first), now);
        }
        Some(program)
    }

    /// Starts an agent on its group's behaviour, if there is one.
    pub(super) fn give_mind(&mut self, slot: u32) {
        let (group, id) = (self.store.slots.groups[slot as usize], self.store.slots.id(slot));
        if self.minds.troupe(group).is_some() {
            self.minds.reserve(self.store.slots.len());
        }
        let Some(program) = self.give_values(slot, |_| None) else { return };
        let (mind, step) = (&mut self.minds.all[slot as usize], &program.steps[0]);
        (mind.entered, mind.job) =
            ((self.tick, self.clock.now), if mind.job == Name::NONE { program.job } else { mind.job });
        self.minds.entered.extend(step.reported.then_some((group, 0, id)));
        if self.store.get(slot).0.order != GoalId::ANY {
            mind.stage = Stage::Interrupted;
        } else if step.state.action == Action::Chase && step.rules.is_empty() && step.state.duration == 0.0 {
            // It has nothing to think about, ever, and so costs what an agent with no behaviour does.
            mind.stage = Stage::Doing;
            self.store.wake(slot).1.think = 0;
        } else {
            mind.stage = Stage::Fresh;
            self.stand(slot);
            self.prod(slot);
        }
    }

    /// Carries an agent over from the `old` behaviour of its group to the new, by names.
    fn change_mind(&mut self, slot: u32, old: &Troupe) {
        let (group, before, now) = (self.store.slots.groups[slot as usize], self.minds[slot].clone(), self.clock.now);
        let Some(new) = self.minds.troupe(group).map(|troupe| troupe.program.clone()) else { return };
        let state = |state: u8| new.state(&old.program.steps[usize::from(state)].state.name).ok();
        let word = |word: u8| {
            new.words.iter().position(|own| *own == old.program.words[usize::from(word)]).map(|word| word as u8)
        };
        let carry = |bits: u64, new: &dyn Fn(u8) -> Option<u8>| {
            (0..64).filter(|bit| bits >> bit & 1 != 0).filter_map(new).fold(0, |bits, bit| bits | 1 << bit)
        };
        let [from, to] = [&old.program, &new]
            .map(|program| program.source.behavior.as_ref().map_or(&[][..], |own| &own.transitions));
        let mind = &mut self.minds[slot];
        mind.cause = match before.cause {
            Cause::Transition(number) => to
                .iter()
                .position(|own| *own == from[usize::from(number)])
                .map_or(Cause::Start, |number| Cause::Transition(number as u16)),
            cause => cause,
        };
        if state(before.state).is_none() {
            (mind.cause, mind.entered) = (Cause::Start, (self.tick, now));
        }
        (mind.state, mind.wanted) = (state(before.state).unwrap_or(0), before.wanted.and_then(state));
        (mind.words, mind.shunned) = (carry(before.words, &word), carry(before.shunned, &state));
        mind.job = if before.job == old.program.job { new.job } else { before.job };
        self.give_values(slot, |name| {
            Some(old.value(&before, old.program.values.iter().position(|own| own == name)?, now))
        });
        self.prod(slot);
    }

    /// Keeps every agent's timers at their length in seconds, when the tick rate has changed by `factor`.
    pub(super) fn retime_minds(&mut self, factor: f64) {
        let (tick, scaled) = (self.tick, |ticks: u64| (ticks as f64 * factor) as u64);
        for slot in 0..self.minds.all.len() as u32 {
            let mind = &mut self.minds[slot];
            mind.entered.0 = tick.saturating_sub(scaled(tick - mind.entered.0));
            mind.retry = tick + scaled(mind.retry.saturating_sub(tick));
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
            self.pending.dropped.extend((load > 0 && self.shadows.is_none()).then(dropped));
        }
    }
}
