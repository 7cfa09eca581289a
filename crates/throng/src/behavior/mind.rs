//! What each agent with a behaviour remembers. Minds lie at the agent's slot, and exist only once some group needs
//! them.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Place, Program, Span, Step};
use crate::event::Failure;
use crate::id::{AgentId, GroupId, SiteId};
use crate::names::Name;
use crate::sites::Amount;
use crate::time::{HOUR, Millis, Tick, Wheel, hours};

/// How far a state's action has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// The agent has no behaviour.
    #[default]
    None,
    /// It starts with the next thought.
    Fresh,
    Walking,
    Doing,
    /// It is over, and does not repeat.
    Over,
    /// It is tried again after a while.
    Failed,
    /// A script has the agent.
    Interrupted,
}

/// The claims that an agent can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    Home,
    Workplace,
    /// The site that it uses now, unless that is one of those.
    Visit,
    /// Where its goods are to go.
    Destination,
    Script,
}

impl Hold {
    pub const ALL: [Self; 5] = [Self::Home, Self::Workplace, Self::Visit, Self::Destination, Self::Script];
}

/// Why an agent entered its state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    #[default]
    Start,
    Script,
    Transition(u16),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mind {
    pub stage: Stage,
    pub state: u8,
    pub cause: Cause,
    /// The state that a script has asked for.
    pub wanted: Option<u8>,
    /// Whether it has reached the place of its action, and whether a round of that action has just ended.
    pub arrived: bool,
    pub done: bool,
    /// Why its present state has failed, and why any last did.
    pub failure: Option<Failure>,
    pub last_failure: Option<Failure>,
    /// How its walk, or anything else from outside, has ended since it last thought.
    pub news: Option<Result<(), Failure>>,
    /// Its row among its group's values, and when those were true.
    pub row: u32,
    pub since: Millis,
    pub entered: (Tick, Millis),
    /// One more than the time at which the present round of its action ends, or 0.
    pub until: Millis,
    /// Its timers: on ticks, and on the game's clock.
    pub armed: [u64; 2],
    /// Whether it is among those whose turn has come.
    pub is_ready: bool,
    /// The states that have failed and are not entered before `retry`, and how many times in a row one has.
    pub shunned: u64,
    pub retry: Tick,
    pub strikes: u8,
    /// What it has been told since it last chose.
    pub words: u64,
    pub job: Name,
    pub cargo: (Name, Amount),
    pub claims: [SiteId; 5],
    /// Whether it chose its home and its workplace itself.
    pub adopted: [bool; 2],
    /// The site of its action, whether it is there, and the last that it could not get to.
    pub site: SiteId,
    pub present: bool,
    pub avoids: SiteId,
    /// The good that it has claimed: some to take at its site, and room for some at another.
    pub reserved: Name,
    pub outgoing: Amount,
    pub incoming: (SiteId, Amount),
    /// The thousandths of a worker that it lends its site.
    pub hands: u32,
    /// For each [`Place`], the site whose stock it watches.
    pub watching: [SiteId; 3],
    /// The kind of site that it is queueing for.
    pub awaits: Name,
}

impl Mind {
    pub fn site_at(&self, place: Place) -> SiteId {
        match place {
            Place::Nearest => self.site,
            Place::Home => self.claims[Hold::Home as usize],
            Place::Workplace => self.claims[Hold::Workplace as usize],
        }
    }
}

/// A group's program, and the needs and fields of its agents.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Troupe {
    pub program: Arc<Program>,
    values: Vec<f64>,
    rows: u32,
    free: Vec<u32>,
}

impl Troupe {
    pub fn new(program: Program) -> Self {
        Self { program: Arc::new(program), values: Vec::new(), rows: 0, free: Vec::new() }
    }

    pub fn add_row(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.values.resize(self.values.len() + self.program.values.len(), 0.0);
            self.rows += 1;
            self.rows - 1
        })
    }

    pub fn free_row(&mut self, row: u32) {
        self.free.push(row);
    }

    pub fn step(&self, mind: &Mind) -> &Step {
        &self.program.steps[usize::from(mind.state)]
    }

    fn place(&self, mind: &Mind, value: usize) -> usize {
        mind.row as usize * self.program.values.len() + value
    }

    /// Each of its values as it was when it last changed course.
    pub fn bases(&self, mind: &Mind) -> &[f64] {
        &self.values[self.place(mind, 0)..][..self.program.values.len()]
    }

    /// What a value gains in an hour. A field gains nothing.
    pub fn rate(&self, mind: &Mind, value: usize) -> f64 {
        let acts = matches!(mind.stage, Stage::Doing | Stage::Over)
            || (mind.stage == Stage::Walking && self.step(mind).is_a_walk());
        self.program.needs.get(value).map_or(0.0, |need| if acts { self.step(mind).rates[value] } else { need.rate })
    }

    pub fn value(&self, mind: &Mind, value: usize, now: Millis) -> f64 {
        let base = self.values[self.place(mind, value)];
        let changed = |max| (base + self.rate(mind, value) * hours(now - mind.since)).clamp(0.0, max);
        self.program.needs.get(value).map_or(base, |need| changed(need.max))
    }

    /// Makes `now` the start of every need. That must come before anything that changes a rate.
    pub fn settle(&mut self, mind: &mut Mind, now: Millis) {
        for need in 0..self.program.needs.len() {
            let place = self.place(mind, need);
            self.values[place] = self.value(mind, need, now);
        }
        mind.since = now;
    }

    pub fn set(&mut self, mind: &mut Mind, value: usize, to: f64, now: Millis) {
        self.settle(mind, now);
        let place = self.place(mind, value);
        self.values[place] = self.program.needs.get(value).map_or(to, |need| to.clamp(0.0, need.max));
    }

    /// When a value next enters or leaves `span`, or just before; unless it never does.
    pub fn crosses(&self, mind: &Mind, value: usize, span: Span, now: Millis) -> Option<Millis> {
        let (need, rate, own) = (self.program.needs.get(value)?, self.rate(mind, value), self.value(mind, value, now));
        let edge = match () {
            () if rate > 0.0 && own <= span.1 => Some(if own < span.0 { span.0 } else { span.1.next_up() }),
            () if rate < 0.0 && own >= span.0 => Some(if own > span.1 { span.1 } else { span.0.next_down() }),
            () => None,
        };
        let edge = edge.filter(|edge| (0.0..=need.max).contains(edge))?;
        Some(now.saturating_add(((edge - own) / rate * HOUR as f64) as Millis))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Minds {
    #[serde(with = "crate::packing::columns")]
    pub all: Vec<Mind>,
    /// For each group.
    pub troupes: Vec<Option<Troupe>>,
    /// Timers on ticks, which count from 1 here, and on the game's clock.
    pub ticks: Wheel,
    pub times: Wheel,
    pub fired: Vec<(u64, u32)>,
    /// The clock's timers that have gone off. A whole town's may do so at once, and they are taken a budget at a time.
    pub overdue: VecDeque<(u64, u32)>,
    /// Those whose turn to think has come.
    pub ready: VecDeque<AgentId>,
    /// For each kind of site, those who found none.
    pub waiting: Vec<VecDeque<AgentId>>,
    /// The agents that entered a reported state in this tick.
    pub entered: Vec<(GroupId, u8, AgentId)>,
    /// The work of the last tick, in thoughts.
    pub thoughts: usize,
}

impl Minds {
    /// The mind of `slot`, if it has a behaviour.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&Mind> {
        self.all.get(slot as usize).filter(|mind| mind.stage != Stage::None)
    }

    #[inline]
    pub fn troupe(&self, group: GroupId) -> Option<&Troupe> {
        self.troupes.get(group.index())?.as_ref()
    }

    /// Makes room for the first `slots` slots.
    pub fn reserve(&mut self, slots: usize) {
        self.all.resize_with(self.all.len().max(slots), Mind::default);
    }
}

impl std::ops::Index<u32> for Minds {
    type Output = Mind;

    #[inline]
    fn index(&self, slot: u32) -> &Mind {
        &self.all[slot as usize]
    }
}

impl std::ops::IndexMut<u32> for Minds {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Mind {
        &mut self.all[slot as usize]
    }
}
