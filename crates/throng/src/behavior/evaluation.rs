//! The `think` phase, which is the one point in a tick at which states change.

use super::conditions::Subject;
use super::program::Rule;
use super::prospects::Plan;
use super::scheduling::Watch;
use super::scores::Candidate;
use super::{Action, BehaviorContext, Cause, Claim, CompiledState, Program, Stage};
use crate::event::{Entered, Events, Failure};
use crate::sites::Role;

/// An agent is fetched from memory this many turns before it thinks.
const AGENTS_AHEAD: usize = 4;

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
            self.prefetch_thinkers();
            let Some(slot) = self.store.slots.find(id) else { continue };
            self.behaviors[slot].is_ready = false;
            self.behaviors.work += 1;
            let Some((agent, group)) = self.behavior_of(slot) else { continue };
            let (program, is_interrupted) = (group.program.clone(), agent.stage == Stage::Interrupted);
            if !is_interrupted {
                self.evaluate(slot, &program);
            } else if program.spreads {
                let mut watch = Watch::default();
                self.spread_needs(slot, &program, &mut watch);
                self.set_timers(slot, watch);
            }
            self.behaviors.work += self.effort.take();
        }
        self.report_entered();
    }

    /// Starts to fetch from memory an agent that is soon to think, and the site of one that is sooner.
    fn prefetch_thinkers(&self) {
        let slot_at = |place: usize| self.store.slots.find(*self.behaviors.ready.get(place)?);
        if let Some(slot) = slot_at(AGENTS_AHEAD) {
            self.prefetch(slot);
        }
        if let Some(slot) = slot_at(AGENTS_AHEAD / 2) {
            self.sites.prefetch(self.behaviors[slot].site);
        }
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
            Some(wanted) => Some((wanted, Cause::Script, Plan::default())),
            None if is_cooling => None,
            None => {
                let rule = self.choose_rule(slot, state, &mut watch);
                let change = match rule {
                    Some(rule) => Some((rule.to, Cause::Transition(rule.transition), Plan::default())),
                    None if program.candidates.is_empty() => None,
                    None => self.choose_by_score(slot, program, &mut watch),
                };
                self.behaviors[slot].words = 0;
                change
            }
        };

        let agent = &self.behaviors[slot];
        match (change, agent.stage) {
            (Some((next, cause, plan)), _) => {
                self.enter(slot, program, next, cause, plan);
                watch = Watch::default();
                watch.at_tick(self.tick + cooldown);
            }
            (None, Stage::Fresh) if is_cooling && state.candidate.is_some() => {}
            (None, Stage::Fresh) => self.try_action(slot, state),
            (None, _) if is_cooling => {}
            (None, Stage::Failed) if self.tick >= agent.retry => self.try_action(slot, state),
            (None, Stage::Doing) if agent.done => {
                let repeated = self.repeat(slot, state);
                self.fail_on_error(slot, repeated);
            }
            (None, Stage::Queuing) if agent.role(Claim::Visit) == Role::Queuer => {
                let moved = self.reconsider_line(slot, state, &mut watch);
                self.fail_on_error(slot, moved);
            }
            (None, _) => {}
        }
        if is_cooling {
            watch.at_tick(cooled);
        }
        if program.spreads {
            self.spread_needs(slot, program, &mut watch);
        }
        self.keep_watch(slot, program, watch);
    }

    /// It notes what keeps an agent that is left to idle from what it would rather do.
    #[inline(never)]
    fn choose_by_score(&mut self, slot: u32, program: &Program, watch: &mut Watch) -> Option<(u8, Cause, Plan)> {
        let (agent, group) = self.behavior_of(slot)?;
        let choice = Subject { context: self, slot, agent, group, salt: 0 }.choose(watch);
        let next = &program.states[usize::from(choice.change.map_or(agent.state, |change| change.0))];
        let hindrance = |missed: &Candidate| {
            missed.state.map_or(Failure::NoJob, |state| self.hindrance(slot, &program.states[usize::from(state)]))
        };
        let idles = matches!(next.source.action, Action::Wait | Action::Wander);
        let (hindrance, change) = (choice.missed.filter(|_| idles).map(hindrance), choice.change);
        self.add_effort(program.candidates.len() / 4);
        self.behaviors[slot].hindrance = hindrance;
        change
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
            Some(Ok(())) if agent.stage == Stage::Walking => self.arrive(slot, state),
            Some(Ok(())) if agent.role(Claim::Visit) == Role::Queuer => {
                self.stand_in_line(slot);
                Ok(())
            }
            Some(result) => result,
            None => Ok(()),
        };
        let agent = &self.behaviors[slot];
        match agent.stage {
            _ if walked.is_err() || !(1..=self.clock.now + 1).contains(&agent.until) => {}
            Stage::Doing => return self.end_round(slot, state),
            Stage::Queuing => return Err(Failure::NoPartner),
            _ => {}
        }
        // One that flees stops running once it is safe, and starts again when it is not.
        if action == Action::Flee
            && matches!(agent.stage, Stage::Walking | Stage::Over)
            && self.nearest_enemy(slot, state.source.range).is_some() == (agent.stage == Stage::Over)
        {
            self.stop_acting(slot, Stage::Fresh);
            return self.start(slot, state, Plan::default());
        }
        walked
    }

    fn try_action(&mut self, slot: u32, state: &CompiledState) {
        let started = self.start(slot, state, Plan::default());
        self.fail_on_error(slot, started);
        // What it has begun may have changed its rates, and what holds.
        self.schedule(slot);
    }

    fn enter(&mut self, slot: u32, program: &Program, next: u8, cause: Cause, mut plan: Plan) {
        if plan.load.amount == 0 {
            plan.destination = self.behaviors[slot].claims[Claim::Destination as usize];
        }
        self.stop_acting(slot, Stage::Fresh);
        self.trace_change(slot, next, cause);
        let agent = &mut self.behaviors[slot];
        // One who has had its turn goes to the end of the line for another.
        if agent.state == next && self.sites.get(agent.site).is_some_and(|site| !site.line().is_empty()) {
            agent.present = false;
        }
        agent.state = next;
        agent.cause = cause;
        agent.wanted = None;
        agent.entered_tick = self.tick;
        agent.entered_time = self.clock.now;
        let state = &program.states[usize::from(next)];
        if state.reported {
            self.behaviors.entered.push((self.store.slots.group(slot), next, self.store.slots.id(slot)));
        }
        let started = self.start(slot, state, plan);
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
