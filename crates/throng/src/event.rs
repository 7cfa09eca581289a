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

/// Why an agent cannot get to where it was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// No way there is open to its body.
    NoRoute = 1,
    /// The place is inside a wall.
    InsideWall,
    /// The place is beyond the level, or over nothing.
    OutsideLevel,
    /// It climbs or flies, and the world already holds as many fields' goals as it can.
    TooManyGoals,
}

/// An agent that cannot get to where it was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed {
    /// The agent. It keeps its order, and sets out if an edit opens a way.
    pub id: AgentId,
    /// Why.
    pub reason: Failure,
}

/// Everything that happened up to the end of one tick, each thing reported once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events {
    /// Deaths, in the order they happened.
    pub deaths: Vec<Death>,
    /// Agents that reached the last point that they were sent to, ascending.
    pub arrivals: Vec<AgentId>,
    /// Agents that reached a point with more to follow, ascending.
    pub waypoints: Vec<AgentId>,
    /// Agents that found they cannot reach a point, ascending.
    pub failures: Vec<Failed>,
}

impl Events {
    pub(crate) fn clear(&mut self) {
        self.deaths.clear();
        self.arrivals.clear();
        self.waypoints.clear();
        self.failures.clear();
    }
}
