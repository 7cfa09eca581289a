//! What a tick reports.

use glam::Vec3;

use crate::id::AgentId;

/// An agent whose health ran out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Death {
    /// The agent, already gone from the world.
    pub id: AgentId,
    /// Where its feet were.
    pub position: Vec3,
    /// The `source` given with the last blow.
    pub source: i64,
}

/// Everything that happened up to the end of one tick, each thing reported once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events {
    /// Deaths, in the order they happened.
    pub deaths: Vec<Death>,
    /// Agents that reached the point they were ordered to, ascending.
    pub arrivals: Vec<AgentId>,
}

impl Events {
    pub(crate) fn clear(&mut self) {
        self.deaths.clear();
        self.arrivals.clear();
    }
}
