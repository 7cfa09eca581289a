//! Giving a group a behaviour, and each of its agents a behaviour state from its spawn until its removal.

use std::sync::Arc;

use glam::Vec3;

use super::{
    Action, AgentBehavior, BehaviorContext, Behaviors, Cause, Character, Claim, GroupBehavior, Inputs, Program, Stage,
    Transition,
};
use crate::agents::Groups;
use crate::error::{Error, check_position};
use crate::id::{AgentId, GoalId, GroupId, SiteId};
use crate::math::{Purpose, Random};
use crate::motion;
use crate::names::{Name, Names};
use crate::orders::Placed;
use crate::workers::Workers;

impl Behaviors {
    /// Compiles each program from its source again, after a load. What a save says follows from that is not trusted.
    pub fn recompile(&mut self, groups: &Groups, names: &mut Names) -> Result<(), Error> {
        for (id, behavior) in (0..=u16::MAX).map(GroupId).zip(&mut self.groups) {
            if let Some(behavior) = behavior {
                let source = behavior.program.source.clone();
                behavior.program = Arc::new(Program::compile(source, groups.get(id)?.settings.chases, names)?);
            }
        }
        Ok(())
    }

    /// What a group was given with its last [`BehaviorContext::set_character`].
    pub fn character(&self, group: GroupId) -> Character {
        self.group(group).map(|behavior| behavior.program.source.clone()).unwrap_or_default()
    }
}

/// The number in `new` of the state that is number `state` in `old`, by its name.
fn same_state(old: &Program, new: &Program, state: u8) -> Option<u8> {
    new.state(&old.states.get(usize::from(state))?.source.name).ok()
}

fn transitions(program: &Program) -> &[Transition] {
    program.source.behavior.as_ref().map_or(&[], |behavior| &behavior.transitions)
}

/// `bits` with each moved to the place that `renumber` gives it, or dropped.
fn renumbered(bits: u64, renumber: impl Fn(u8) -> Option<u8>) -> u64 {
    (0..64).filter(|bit| bits >> bit & 1 != 0).filter_map(renumber).fold(0, |bits, bit| bits | 1 << bit)
}

impl BehaviorContext<'_> {
    /// Agents keep the state, needs and fields whose names the new character has too.
    pub fn set_character(&mut self, group: GroupId, character: Character) -> Result<(), Error> {
        let chases = self.groups.get(group)?.settings.chases;
        let is_plain = character == Character::default();
        let program = Program::compile(character, chases, self.names)?;
        let old = self.behaviors.group(group).map(|old| old.program.clone());
        if old
            .as_ref()
            .is_some_and(|old| old.source == program.source && old.states[0].source == program.states[0].source)
        {
            return Ok(());
        }
        if !program.topics.is_empty() {
            self.sites.advertise();
        }
        self.groups[group].chases = program.states.iter().any(|state| state.source.action == Action::Chase);
        self.groups[group].wary = program.states.iter().filter_map(|state| state.enemy_range).fold(0.0, f32::max);
        self.groups[group].looks_out = program.states.iter().any(|state| state.reads.contains(Inputs::SIGHT));
        self.behaviors.groups.resize_with(self.behaviors.groups.len().max(self.groups.len()), || None);
        if is_plain && old.is_none() {
            return Ok(());
        }
        let slots = self.store.slots.of_group(group, self.groups);
        if let Some(old) = old {
            self.restart_changed_states(&slots, &old, Some(&program).filter(|_| !is_plain));
            self.behaviors.entered.retain_mut(|(own, state, _)| {
                if *own != group {
                    return true;
                }
                let Some(same) = same_state(&old, &program, *state).filter(|_| !is_plain) else { return false };
                *state = same;
                true
            });
        }
        let new = if is_plain { None } else { Some(GroupBehavior::new(program)) };
        let old = std::mem::replace(&mut self.behaviors.groups[group.index()], new);
        for slot in slots {
            match &old {
                None => self.start_behavior(slot),
                Some(_) if is_plain => self.end_behavior(slot),
                Some(old) => self.change_behavior(slot, old),
            }
        }
        Ok(())
    }

    /// An agent whose own state is in `new` as it was goes on with what it is doing.
    fn restart_changed_states(&mut self, slots: &[u32], old: &Program, new: Option<&Program>) {
        let new_states = new.map_or(&[][..], |new| &new.states);
        let is_kept =
            Vec::from_iter(old.states.iter().map(|old| new_states.iter().any(|new| new.source == old.source)));
        for &slot in slots {
            if self.behaviors.get(slot).is_some_and(|agent| !is_kept[usize::from(agent.state)]) {
                self.restart(slot);
            }
        }
    }

    /// Gives an agent a row of values in its group, each the one that `kept` has for its name or else a new agent's.
    fn give_values(&mut self, slot: u32, program: &Program, kept: impl Fn(&str) -> Option<f64>) {
        let id = self.store.slots.id(slot);
        if let Some(extras) = self.behaviors.extras.get_mut(slot as usize) {
            extras.waits = Default::default();
        }
        let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot)) else { return };
        agent.row = group.add_row();
        agent.since = self.clock.now;
        agent.hindrance = None;
        for (value, name) in program.values.iter().enumerate() {
            let first = match program.needs.get(value) {
                Some(need) => {
                    let share = f64::from(Random::new(self.settings.seed, Purpose::Need, id.0, value as u64).share());
                    need.initial[0] + (need.initial[1] - need.initial[0]) * share
                }
                None => program.source.fields[value - program.needs.len()].1,
            };
            group.set(agent, value, kept(name).unwrap_or(first), self.clock.now);
        }
    }

    /// Adds an agent at each position that it can be at, and starts its behaviour.
    pub fn spawn_all(&mut self, group: GroupId, positions: &[Vec3], workers: &Workers) -> Result<Placed, Error> {
        self.spawn_each(group, positions, |&position| (position, None), workers)
    }

    /// `read` gives the position of one of `agents`, and its id if that is chosen.
    fn spawn_each<T: Sync>(
        &mut self,
        group: GroupId,
        agents: &[T],
        read: impl Fn(&T) -> (Vec3, Option<AgentId>) + Sync,
        workers: &Workers,
    ) -> Result<Placed, Error> {
        let settings = &self.groups.get(group)?.settings;
        agents.iter().try_for_each(|agent| check_position("a spawn position", read(agent).0))?;
        let placings = motion::place_each(self.level, agents, |agent| Some((settings, read(agent).0)), workers);
        self.store.expect_in_bulk(agents.len().min(self.settings.max_agents as usize));
        let spawn = |(agent, found)| {
            let (position, chosen) = read(agent);
            let id = self.orders().spawn(group, (position, found), chosen)?;
            self.start_behavior(id.slot());
            Ok(id)
        };
        Ok(agents.iter().zip(placings).map(spawn).collect())
    }

    /// Like [`Self::spawn_all`], with an id for each.
    pub fn spawn_as(&mut self, group: GroupId, agents: &[(AgentId, Vec3)], workers: &Workers) -> Result<Placed, Error> {
        let known = self.store.slots.len();
        let placed = self.spawn_each(group, agents, |&(id, position)| (position, Some(id)), workers)?;
        let reused = placed.ids.iter().filter(|&&id| id != AgentId::NONE && (id.slot() as usize) < known).count();
        self.store.slots.unlist_taken(reused);
        Ok(placed)
    }

    /// Starts an agent on its group's behaviour, if there is one.
    pub fn start_behavior(&mut self, slot: u32) {
        self.start_with(slot, |_| None);
    }

    /// Moves an agent to another `group`, whose behaviour it starts. It keeps a script's order, its claims, its cargo, and
    /// the needs and fields whose names that group has too.
    pub fn regroup(&mut self, slot: u32, group: GroupId) {
        let old = self.store.slots.group(slot);
        let values = self.behaviors.values(slot, old, self.clock.now);
        let values = Vec::from_iter(values.map(|(name, value)| (name.to_owned(), value)));
        let is_ordered = self.behaviors.in_charge(slot).is_none();
        let holds = is_ordered && self.orders().has_post(slot);
        if self.behaviors.get(slot).is_some() {
            if !is_ordered {
                self.stop_acting(slot, Stage::Interrupted);
                self.orders().stop_standing(slot);
            }
            if let Some((agent, behavior)) = self.behaviors.of_mut(slot, old) {
                behavior.free_row(agent.row);
                let job = if agent.job == behavior.program.job { Name::NONE } else { agent.job };
                let AgentBehavior { claims, adopted, cargo, watching, is_ready, .. } = *agent;
                *agent = AgentBehavior { claims, adopted, cargo, job, watching, is_ready, ..AgentBehavior::default() };
            }
        }
        if self.orders.moves.get(slot).is_some_and(|order| order.waypoint.is_post) && !holds {
            self.orders().chase(slot, GoalId::ANY);
        }
        self.orders().regroup(slot, group);
        self.start_with(slot, |name| values.iter().find(|(own, _)| own == name).map(|&(_, value)| value));
        if holds {
            self.hold_position(slot);
        }
    }

    /// `kept` gives those of its values that are not a new agent's.
    fn start_with(&mut self, slot: u32, kept: impl Fn(&str) -> Option<f64>) {
        let group = self.store.slots.group(slot);
        let Some(program) = self.behaviors.group(group).map(|own| own.program.clone()) else { return };
        self.behaviors.reserve(self.store.slots.len());
        self.give_values(slot, &program, kept);
        let state = &program.states[0];
        if state.reported {
            self.behaviors.entered.push((group, 0, self.store.slots.id(slot)));
        }
        let agent = &mut self.behaviors[slot];
        agent.entered_tick = self.tick;
        agent.entered_time = self.clock.now;
        if agent.job == Name::NONE {
            agent.job = program.job;
        }
        if self.store.body(slot).order != GoalId::ANY {
            agent.stage = Stage::Interrupted;
        } else if state.source.action == Action::Chase
            && state.rules.is_empty()
            && state.source.duration == 0.0
            && program.candidates.is_empty()
            && !program.spreads
        {
            // It has nothing to think about, ever, and so costs what an agent with no behaviour does.
            agent.stage = Stage::Doing;
            self.orders().reconsider(slot);
        } else {
            agent.stage = Stage::Fresh;
            self.orders().stand(slot);
            self.schedule(slot);
        }
    }

    /// Carries an agent over from the `old` behaviour of its group to the new, by names.
    fn change_behavior(&mut self, slot: u32, old: &GroupBehavior) {
        let Some(new) = self.behaviors.group(self.store.slots.group(slot)).map(|own| own.program.clone()) else {
            return;
        };
        let now = self.clock.now;
        let state = |state: u8| same_state(&old.program, &new, state);
        let word = |word: u8| {
            let word = old.program.words.get(usize::from(word))?;
            new.words.iter().position(|own| own == word).map(|place| place as u8)
        };
        let before = self.behaviors[slot].clone();
        let agent = &mut self.behaviors[slot];
        if let Cause::Transition(number) = before.cause {
            let transition = &transitions(&old.program)[usize::from(number)];
            let same = transitions(&new).iter().position(|own| own == transition);
            agent.cause = same.map_or(Cause::Start, |number| Cause::Transition(number as u16));
        }
        match state(before.state) {
            Some(same) => agent.state = same,
            None => {
                agent.state = 0;
                agent.cause = Cause::Start;
                agent.entered_tick = self.tick;
                agent.entered_time = now;
            }
        }
        agent.wanted = before.wanted.and_then(state);
        agent.words = renumbered(before.words, word);
        agent.backed_off = renumbered(before.backed_off, state);
        if before.job == old.program.job {
            agent.job = new.job;
        }
        self.give_values(slot, &new, |name| {
            let value = old.program.values.iter().position(|own| own == name)?;
            Some(old.value(&before, value, now))
        });
        self.schedule(slot);
    }

    /// Leaves an agent with what one with no behaviour can have.
    fn end_behavior(&mut self, slot: u32) {
        let AgentBehavior { claims, cargo, job, watching, is_ready, .. } = self.behaviors[slot];
        self.behaviors[slot] = AgentBehavior { claims, cargo, job, watching, is_ready, ..AgentBehavior::default() };
        if self.store.body(slot).order == GoalId::ANY {
            let mut orders = self.orders();
            orders.cancel(slot);
            orders.reconsider(slot);
        }
    }

    /// Ends an agent's action and claims, lets go of what it carries, and removes it.
    pub fn remove_agent(&mut self, slot: u32) {
        if self.behaviors.get(slot).is_some() {
            self.stop_acting(slot, Stage::Interrupted);
            if let Some((agent, group)) = self.behaviors.of_mut(slot, self.store.slots.group(slot)) {
                group.free_row(agent.row);
            }
        }
        if (slot as usize) < self.behaviors.agents.len() {
            self.give_up_belongings(slot);
        }
        self.orders().remove_agent(slot);
    }

    fn give_up_belongings(&mut self, slot: u32) {
        for claim in Claim::ALL {
            self.claim(slot, claim, SiteId::NONE);
        }
        self.leave_goods(slot);
        self.behaviors[slot] = AgentBehavior::default();
        if let Some(extras) = self.behaviors.extras.get_mut(slot as usize) {
            *extras = Default::default();
        }
    }
}
