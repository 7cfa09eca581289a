//! What each agent with a behaviour remembers. It lies at the agent's slot, and exists only once some group needs it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Place;
use crate::event::Failure;
use crate::id::SiteId;
use crate::names::Name;
use crate::sites::{Amount, Role};
use crate::time::{Millis, Tick};

/// How far a state's action has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// The agent has no behaviour.
    #[default]
    None,
    /// It starts with the next evaluation.
    Fresh,
    Walking,
    Doing,
    /// It is over, and does not repeat.
    Over,
    /// It is tried again after a while.
    Failed,
    /// A script has the agent.
    Interrupted,
    /// It waits in a line, for someone to meet, or for rescue.
    Queuing,
}

/// The claims that an agent can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    Home,
    Workplace,
    /// The site that it uses now, unless that is one of those.
    Visit,
    /// Where its goods are to go.
    Destination,
    Script,
}

impl Claim {
    pub const ALL: [Self; 5] = [Self::Home, Self::Workplace, Self::Visit, Self::Destination, Self::Script];
}

/// Why an agent entered its state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    #[default]
    Start,
    Script,
    Transition(u16),
    /// The state had the best score.
    Score,
    /// It was the best job that was open.
    Job,
    /// Nothing else was open.
    NothingOpen,
}

/// What an agent carries.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cargo {
    pub good: Name,
    pub amount: Amount,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AgentBehavior {
    pub stage: Stage,
    pub state: u8,
    pub cause: Cause,
    /// The state that a script has asked for.
    pub wanted: Option<u8>,
    /// Whether it has reached the place of its action.
    pub arrived: bool,
    /// Whether a round of that action has just ended.
    pub done: bool,
    /// Why its present state has failed.
    pub failure: Option<Failure>,
    /// Why any state last did.
    pub last_failure: Option<Failure>,
    /// While it idles, what keeps it from the state that it would choose.
    pub hindrance: Option<Failure>,
    /// How its move order has ended since its last evaluation.
    pub move_result: Option<Result<(), Failure>>,
    /// Its row among its group's values.
    pub row: u32,
    /// When those were true.
    pub since: Millis,
    /// When it entered its state, in ticks and on the game's clock.
    pub entered_tick: Tick,
    pub entered_time: Millis,
    /// One more than the time at which the present round of its action ends, or 0.
    pub until: Millis,
    /// When its timers go off. See [`Wheel::arm`](crate::time::Wheel::arm).
    pub tick_timer: u64,
    pub clock_timer: u64,
    /// Whether it is among those whose turn has come.
    pub is_ready: bool,
    /// A bit for each state that has failed, and is not entered before `retry`.
    pub backed_off: u64,
    pub retry: Tick,
    /// How many times in a row a state has failed.
    pub strikes: u8,
    /// What it has been told since it last chose.
    pub words: u64,
    pub job: Name,
    pub cargo: Cargo,
    /// For each [`Claim`].
    pub claims: [SiteId; 5],
    /// What its visit and its destination take a place among.
    pub roles: [Role; 2],
    /// Whether it chose its home and its workplace itself.
    pub adopted: [bool; 2],
    /// The site of its action.
    pub site: SiteId,
    /// Whether it is there.
    pub present: bool,
    /// Where it goes back to if it is shoved away from that site, or out of its line; or zero.
    pub spot: Vec3,
    /// One more than the number of the slot that it has there, or 0.
    pub seat: u16,
    /// Whether it has a partner, or awaits rescue.
    pub is_in_company: bool,
    /// The last site that it could not get to.
    pub avoids: SiteId,
    /// The good that it has reserved: `outgoing` to take at its site, and room for `incoming` at `incoming_site`.
    pub reserved: Name,
    pub outgoing: Amount,
    pub incoming_site: SiteId,
    pub incoming: Amount,
    /// The thousandths of a worker that it lends its site.
    pub hands: u32,
    /// For each [`Place`], the site whose stock it watches.
    pub watching: [SiteId; 3],
    /// The kind of site that it is queueing for.
    pub awaits: Name,
}

impl AgentBehavior {
    pub fn site_at(&self, place: Place) -> SiteId {
        match place {
            Place::Nearest | Place::Carried => self.site,
            Place::Home => self.claims[Claim::Home as usize],
            Place::Workplace => self.claims[Claim::Workplace as usize],
        }
    }

    #[inline]
    pub fn role(&self, claim: Claim) -> Role {
        match claim {
            Claim::Visit => self.roles[0],
            Claim::Destination => self.roles[1],
            _ => Role::User,
        }
    }

    /// In how many ways it holds `site` in `role`.
    #[inline]
    pub(super) fn times_held(&self, site: SiteId, role: Role) -> usize {
        Claim::ALL.into_iter().filter(|&claim| self.claims[claim as usize] == site && self.role(claim) == role).count()
    }

    /// Why it is not doing what it would.
    #[inline]
    pub fn cause_of_idleness(&self) -> Option<Failure> {
        self.failure.or(self.hindrance)
    }

    /// Whether its action needs `site`.
    pub(super) fn relies_on(&self, site: SiteId) -> bool {
        self.site == site || self.incoming_site == site
    }

    pub(super) fn leave_site(&mut self) {
        self.site = SiteId::NONE;
        self.spot = Vec3::ZERO;
        self.present = false;
    }

    /// Forgets how its last action went.
    pub(super) fn clear_outcome(&mut self) {
        self.arrived = false;
        self.done = false;
        self.failure = None;
    }
}
