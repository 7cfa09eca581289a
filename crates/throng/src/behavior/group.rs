//! What the agents of a group share of their behaviour, and their needs and fields.
//!
//! A need is a value, a rate and a start time, so it costs nothing between changes of course.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::conditions::Span;
use super::scores::Sum;
use super::trend::Trend;
use super::{AgentBehavior, Cause, CompiledState, Program, Stage};
use crate::agents::Column;
use crate::error::{Invalid, require};
use crate::time::{HOUR, Millis, hours};

/// A group's program, and the needs and fields of its agents.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GroupBehavior {
    pub program: Arc<Program>,
    values: Column<f64>,
    rows: u32,
    free: Vec<u32>,
}

impl GroupBehavior {
    /// Otherwise it has only fields, and one state in which it chases or idles.
    pub fn has_behavior(&self) -> bool {
        self.program.source.behavior.is_some()
    }

    pub fn new(program: Program) -> Self {
        Self { program: Arc::new(program), values: Column::default(), rows: 0, free: Vec::new() }
    }

    pub fn update_snapshot(&mut self, copy: &mut Self) {
        copy.program = self.program.clone();
        self.values.update_copy(&mut copy.values, f64::clone_from);
    }

    pub fn add_row(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.values.grow_to(self.values.len() + self.program.values.len());
            self.rows += 1;
            self.rows - 1
        })
    }

    pub fn free_row(&mut self, row: u32) {
        self.free.push(row);
    }

    pub fn state(&self, agent: &AgentBehavior) -> &CompiledState {
        &self.program.states[usize::from(agent.state)]
    }

    /// The condition that is `cause`, or else a word for it.
    pub fn reason(&self, cause: Cause) -> &str {
        match (cause, &self.program.source.behavior) {
            (Cause::Transition(number), Some(behavior)) => &behavior.transitions[usize::from(number)].when,
            (Cause::Script, _) => "script",
            (Cause::Score, _) => "score",
            (Cause::Job, _) => "job",
            (Cause::NothingOpen, _) => "nothing open",
            _ => "start",
        }
    }

    /// Checks that each row is either free or one of the rows `in_use`, and holds possible values.
    pub(super) fn validate(&self, in_use: &[u32]) -> Result<(), Invalid> {
        let rows = self.rows as usize;
        require(in_use.len() + self.free.len() == rows, "each row of values is in use or free")?;
        require(self.values.len() == rows * self.program.values.len(), "each row has all of a group's values")?;
        let mut seen = vec![false; rows];
        let is_first = |&row: &u32| seen.get_mut(row as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        require(in_use.iter().chain(&self.free).all(is_first), "no row of values has two owners")?;
        require(self.values.iter().all(|value| value.is_finite()), "needs and fields are finite")
    }

    fn place(&self, agent: &AgentBehavior, value: usize) -> usize {
        agent.row as usize * self.program.values.len() + value
    }

    /// Each of its values as it was when it last changed course.
    pub fn bases(&self, agent: &AgentBehavior) -> &[f64] {
        &(*self.values)[self.place(agent, 0)..][..self.program.values.len()]
    }

    /// What a value gains in an hour. A field gains nothing.
    pub fn rate(&self, agent: &AgentBehavior, value: usize) -> f64 {
        let acts = matches!(agent.stage, Stage::Doing | Stage::Over)
            || (agent.stage == Stage::Walking && self.state(agent).acts_on_the_way());
        self.program.needs.get(value).map_or(0.0, |need| if acts { self.state(agent).rates[value] } else { need.rate })
    }

    #[inline]
    pub fn value(&self, agent: &AgentBehavior, value: usize, now: Millis) -> f64 {
        let base = self.values[self.place(agent, value)];
        match self.program.needs.get(value) {
            None => base,
            Some(need) if need.derived_from.is_empty() => {
                (base + self.rate(agent, value) * hours(now - agent.since)).clamp(0.0, need.max)
            }
            Some(_) => self.trend(agent, value, now).value,
        }
    }

    #[inline(never)]
    pub(super) fn trend(&self, agent: &AgentBehavior, value: usize, now: Millis) -> Trend {
        match self.program.needs.get(value) {
            None => Trend::steady(self.value(agent, value, now)),
            Some(need) if need.derived_from.is_empty() => {
                Trend::new(self.value(agent, value, now), self.rate(agent, value)).within(need.max, now)
            }
            Some(need) => self.sum(agent, &self.program.sums[value], now).within(need.max, now),
        }
    }

    pub(super) fn sum(&self, agent: &AgentBehavior, sum: &Sum, now: Millis) -> Trend {
        let add = |total: Trend, &(value, weight): &(usize, f64)| total.plus(weight, self.trend(agent, value, now));
        sum.values.iter().fold(Trend::steady(sum.constant), add)
    }

    /// Makes `now` the start of every need. That must come before anything that changes a rate.
    pub fn rebase(&mut self, agent: &mut AgentBehavior, now: Millis) {
        for need in (0..self.program.needs.len()).filter(|&need| !self.program.is_derived(need)) {
            let place = self.place(agent, need);
            self.values[place] = self.value(agent, need, now);
        }
        agent.since = now;
    }

    /// A derived value stays as it is.
    pub fn set(&mut self, agent: &mut AgentBehavior, value: usize, to: f64, now: Millis) {
        self.rebase(agent, now);
        let place = self.place(agent, value);
        self.values[place] = self.program.needs.get(value).map_or(to, |need| to.clamp(0.0, need.max));
    }

    /// When a value next enters or leaves `span`, or just before; unless it never does.
    pub fn crosses(&self, agent: &AgentBehavior, value: usize, span: Span, now: Millis) -> Option<Millis> {
        let need = self.program.needs.get(value)?;
        if !need.derived_from.is_empty() {
            return self.trend(agent, value, now).crosses(span, now);
        }
        let rate = self.rate(agent, value);
        let own = self.value(agent, value, now);
        let edge = if rate > 0.0 && own <= span.1 {
            if own < span.0 { span.0 } else { span.1.next_up() }
        } else if rate < 0.0 && own >= span.0 {
            if own > span.1 { span.1 } else { span.0.next_down() }
        } else {
            return None;
        };
        if !(0.0..=need.max).contains(&edge) {
            return None;
        }
        Some(now.saturating_add(((edge - own) / rate * HOUR as f64) as Millis))
    }
}
