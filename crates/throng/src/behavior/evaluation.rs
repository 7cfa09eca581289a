//! The `think` phase, which is the one point in a tick at which states change.

use super::conditions::Subject;
use super::program::Rule;
use super::scheduling::Watch;
use super::{Action, BehaviorContext, Cause, Claim, CompiledState, Program, Stage};
use crate::event::{Entered, Events, Failure};
use crate::id::SiteId;

impl BehaviorContext<'_> {
    /// Runs the clock and the sites, and evaluates the agents whose turn it is, as far as the budget goes.
    pub fn think(&mut self) {
        self.run_clock();
        self.sites.advance(self.clock.now, self.events);
        self.hear_from_sites();
        self.fire_timers();
        self.behaviors.work = 0;
        while self.behaviors.work < self.settings.think_budget as usize {
            let Some(id) = self.behaviors.ready.pop_front() else { break };
            let Some(slot) = self.store.slots.find(id) else { continue };
            self.behaviors[slot].is_ready = false;
            self.behaviors.work += 1;
            if let Some((agent, group)) = self.behavior_of(slot)
                && agent.stage != Stage::Interrupted
            {
                let program = group.program.clone();
                self.evaluate(slot, &program);
            }
        }
        self.report_entered();
    }

    /// Runs the clock and the sites with no events, and drops the timers, for a world in which nobody thinks.
    pub fn pass_time_without_thinking(&mut self) {
        self.run_clock();
        self.sites.advance(self.clock.now, &mut Events::default());
        self.sites.news.clear();
        self.behaviors.tick_timers.advance(self.tick + 1, &mut self.behaviors.fired);
        self.behaviors.fired.clear();
        self.behaviors.entered.clear();
    }

    fn run_clock(&mut self) {
        let days = self.settings.clock_speed / (self.settings.day_length * f64::from(self.settings.tick_rate));
        self.clock.set_pace(days);
        self.clock.tick();
    }

    fn evaluate(&mut self, slot: u32, program: &Program) {
        let state = &program.states[usize::from(self.behaviors[slot].state)];
        let caught_up = self.catch_up(slot, state);
        self.fail_on_error(slot, caught_up);

        let agent = &self.behaviors[slot];
        let cooldown = self.settings.ticks(program.cooldown);
        let cooled = agent.entered_tick + cooldown;
        let is_cooling = agent.cause != Cause::Start && self.tick < cooled;
        let mut watch = Watch::default();
        let change = match agent.wanted {
            Some(wanted) => Some((wanted, Cause::Script)),
            None if is_cooling => None,
            None => {
                let rule = self.choose_rule(slot, state, &mut watch);
                self.behaviors[slot].words = 0;
                rule.map(|rule| (rule.to, Cause::Transition(rule.transition)))
            }
        };

        let agent = &self.behaviors[slot];
        match (change, agent.stage) {
            (Some((next, cause)), _) => {
                self.enter(slot, program, next, cause);
                watch = Watch::default();
                watch.at_tick(self.tick + cooldown);
            }
            (None, Stage::Fresh) => self.try_action(slot, state),
            (None, _) if is_cooling => {}
            (None, Stage::Failed) if self.tick >= agent.retry => self.try_action(slot, state),
            (None, Stage::Doing) if agent.done => {
                let repeated = self.repeat(slot, state);
                self.fail_on_error(slot, repeated);
            }
            (None, _) => {}
        }
        if is_cooling {
            watch.at_tick(cooled);
        }
        self.keep_watch(slot, program, watch);
    }

    /// Takes in how its walk has ended, and ends a round whose time is up.
    fn catch_up(&mut self, slot: u32, state: &CompiledState) -> Result<(), Failure> {
        let action = state.source.action;
        let agent = &mut self.behaviors[slot];
        let walked = match agent.move_result.take() {
            Some(result) if action == Action::Script => {
                agent.arrived = result.is_ok();
                agent.failure = result.err();
                Ok(())
            }
            Some(Ok(())) if agent.stage == Stage::Walking => self.begin_doing(slot, state),
            Some(result) => result,
            None => Ok(()),
        };
        let agent = &self.behaviors[slot];
        if walked.is_ok() && agent.stage == Stage::Doing && (1..=self.clock.now + 1).contains(&agent.until) {
            return self.end_round(slot, state);
        }
        // One that flees stops running once it is safe, and starts again when it is not.
        if action == Action::Flee
            && matches!(agent.stage, Stage::Walking | Stage::Over)
            && self.nearest_enemy(slot, state.source.range).is_some() == (agent.stage == Stage::Over)
        {
            self.stop_acting(slot, Stage::Fresh);
            return self.start(slot, state, SiteId::NONE);
        }
        walked
    }

    fn try_action(&mut self, slot: u32, state: &CompiledState) {
        let started = self.start(slot, state, SiteId::NONE);
        self.fail_on_error(slot, started);
        // What it has begun may have changed its rates, and what holds.
        self.schedule(slot);
    }

    fn enter(&mut self, slot: u32, program: &Program, next: u8, cause: Cause) {
        let destination = self.behaviors[slot].claims[Claim::Destination as usize];
        self.stop_acting(slot, Stage::Fresh);
        self.trace_change(slot, next, cause);
        let agent = &mut self.behaviors[slot];
        agent.state = next;
        agent.cause = cause;
        agent.wanted = None;
        agent.entered_tick = self.tick;
        agent.entered_time = self.clock.now;
        let state = &program.states[usize::from(next)];
        if state.reported {
            self.behaviors.entered.push((self.store.slots.group(slot), next, self.store.slots.id(slot)));
        }
        let started = self.start(slot, state, destination);
        self.fail_on_error(slot, started);
    }

    /// The first rule that holds. Of each before it, `watch` learns what could make it hold.
    fn choose_rule<'a>(&self, slot: u32, state: &'a CompiledState, watch: &mut Watch) -> Option<&'a Rule> {
        let (agent, group) = self.behavior_of(slot)?;
        let mut subject = Subject { context: self, slot, agent, group, salt: 0 };
        for rule in &state.rules {
            if !subject.meets(rule, watch) {
                continue;
            }
            if agent.backed_off >> rule.to & 1 == 0 || self.tick >= agent.retry {
                return Some(rule);
            }
            watch.at_tick(agent.retry);
        }
        None
    }

    fn report_entered(&mut self) {
        self.behaviors.entered.sort_unstable();
        for run in self.behaviors.entered.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (group, state, _) = run[0];
            if let Some(state) = self.behaviors.group(group).and_then(|own| own.program.states.get(usize::from(state)))
            {
                let ids = run.iter().map(|&(.., id)| id).collect();
                self.events.entered.push(Entered { group, state: state.source.name.clone(), ids });
            }
        }
        self.behaviors.entered.clear();
    }
}
