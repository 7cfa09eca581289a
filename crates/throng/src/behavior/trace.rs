//! The log of one agent's changes of state. No result depends on it, and it is not saved.

use std::collections::VecDeque;

use super::{BehaviorContext, Cause};
use crate::id::AgentId;
use crate::time::{Date, Tick, hours};

/// How many changes a trace keeps.
const KEPT: usize = 1024;

/// One change of the traced agent's state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Traced {
    /// When.
    pub tick: Tick,
    /// The same on the game's clock.
    pub date: Date,
    /// The state that it left.
    pub from: String,
    /// The one that it entered.
    pub to: String,
    /// As in [`Life`](crate::Life).
    pub reason: String,
    /// How long it was in the state that it left.
    pub hours: f64,
    /// What each need gained there.
    pub gains: Vec<(String, f64)>,
}

#[derive(Default)]
pub(crate) struct Trace {
    agent: AgentId,
    /// Its needs when it last changed state.
    needs: Vec<f64>,
    pub changes: VecDeque<Traced>,
}

impl BehaviorContext<'_> {
    pub fn start_trace(&mut self, id: AgentId) {
        let needs = self.store.slots.find(id).map(|slot| self.needs_of(slot)).unwrap_or_default();
        *self.trace = Trace { agent: id, needs, changes: VecDeque::new() };
    }

    fn needs_of(&self, slot: u32) -> Vec<f64> {
        let Some((agent, group)) = self.behavior_of(slot) else { return Vec::new() };
        (0..group.program.needs.len()).map(|need| group.value(agent, need, self.clock.now)).collect()
    }

    pub(super) fn trace_change(&mut self, slot: u32, to: u8, cause: Cause) {
        if self.store.slots.id(slot) != self.trace.agent {
            return;
        }
        let Some((agent, group)) = self.behavior_of(slot) else { return };
        let needs = self.needs_of(slot);
        let gains = needs.iter().zip(&self.trace.needs).map(|(now, then)| now - then);
        let change = Traced {
            tick: self.tick,
            date: self.clock.date(),
            from: group.state(agent).source.name.clone(),
            to: group.program.states[usize::from(to)].source.name.clone(),
            reason: group.reason(cause).into(),
            hours: hours(self.clock.now - agent.entered_time),
            gains: group.program.values.iter().cloned().zip(gains).collect(),
        };
        self.trace.needs = needs;
        if self.trace.changes.len() == KEPT {
            self.trace.changes.pop_front();
        }
        self.trace.changes.push_back(change);
    }
}
