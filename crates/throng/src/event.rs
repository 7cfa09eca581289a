//! What a tick reports.

use glam::Vec3;

use crate::id::{AgentId, GroupId, SiteId};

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

/// Why an agent cannot get to where it was sent, or do what its state asks.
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
    /// No site of the kind is available to it.
    NoSiteFree,
    /// It has no home, workplace or other site for what it is to do.
    NoSite,
    /// Its site was removed, disabled or unloaded.
    SiteGone,
    /// The goods that it needs are not there.
    Empty,
    /// There is no room for its goods.
    Full,
    /// The work at its site is finished.
    Finished,
    /// It was hurt, thrown, woken or put elsewhere.
    Disturbed,
}

/// Agents of one group that entered one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entered {
    /// Their group.
    pub group: GroupId,
    /// The state's name.
    pub state: String,
    /// Ascending.
    pub ids: Vec<AgentId>,
}

/// What an agent carried when it died or was despawned.
#[derive(Clone, Debug, PartialEq)]
pub struct Dropped {
    /// Where.
    pub position: Vec3,
    /// What.
    pub good: String,
    /// How much.
    pub amount: f64,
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
    /// Agents that entered a state which their group reports.
    pub entered: Vec<Entered>,
    /// Goods that left the world with their carriers.
    pub dropped: Vec<Dropped>,
    /// Sites whose stock was added to or taken from, or has regrown to one unit or to its limit.
    pub stocks: Vec<SiteId>,
    /// Sites that ran out of a good.
    pub depleted: Vec<SiteId>,
    /// Sites whose work was completed, once for each time.
    pub completed: Vec<SiteId>,
}

impl Events {
    pub(crate) fn clear(&mut self) {
        self.deaths.clear();
        self.arrivals.clear();
        self.waypoints.clear();
        self.failures.clear();
        self.entered.clear();
        self.dropped.clear();
        [&mut self.stocks, &mut self.depleted, &mut self.completed].into_iter().for_each(Vec::clear);
    }
}
