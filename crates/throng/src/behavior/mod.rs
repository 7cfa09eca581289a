//! Behaviour: state machines as data, and running them for each agent.
//!
//! | File | Job |
//! | --- | --- |
//! | `definition`, `presets`, `program` | A behaviour as a game writes it, and compiled |
//! | `scores`, `advice` | Compiling its scores, and finding its options that have no effect |
//! | `agent`, `extras`, `habits` | Each agent's state, what only some have, and their timetables and priorities |
//! | `group`, `trend`, `contagion`, `characters` | Each group's needs and fields, their course, and giving them out |
//! | `choosing`, `prospects`, `explain` | Choosing by score, whether a state is open, and both in sentences |
//! | `evaluation`, `scheduling` | The `think` phase, and what makes an agent due for it |
//! | `conditions/` | Each term of a condition: its parser, its test and what it reads |
//! | `actions`, `rounds`, `roaming` | Starting and stopping an action, doing it, and walking with no site |
//! | `goods`, `hauling`, `company` | What agents carry, carrying loads, and actions for two |
//! | `claims`, `discovery`, `waiting` | Holding sites, finding them, and waiting for one |
//! | `access`, `lines`, `seats` | Getting to a site, queueing there, and an agent's own place at it |
//! | `commands`, `sending` | What scripts, orders and blows do to an agent that has a behaviour |

mod access;
mod actions;
mod advice;
mod agent;
mod characters;
mod choosing;
mod claims;
mod commands;
mod company;
mod conditions;
mod contagion;
mod definition;
mod discovery;
mod evaluation;
mod explain;
mod extras;
mod faults;
mod goods;
mod group;
mod habits;
mod hauling;
mod lines;
mod presets;
mod program;
mod prospects;
mod roaming;
mod rounds;
mod scheduling;
mod scores;
mod seats;
mod sending;
mod trace;
mod trend;
mod validate;
mod waiting;

use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};

pub(crate) use access::{SiteAccess, length_of_way};
pub(crate) use agent::{AgentBehavior, Cargo, Cause, Claim, Stage};
pub(crate) use conditions::quote_refused_names;
pub use definition::{Action, Behavior, Character, Need, Place, State, Transition};
pub use faults::{Fault, Part};
use glam::Vec3;
pub(crate) use goods::Baggage;
pub(crate) use group::GroupBehavior;
pub(crate) use program::{CompiledState, Program, position};
pub(crate) use scheduling::Inputs;
use serde::{Deserialize, Serialize};
pub(crate) use trace::Trace;
pub use trace::Traced;

use crate::agents::{Column, Groups};
use crate::event::Events;
use crate::id::{AgentId, GroupId};
use crate::level::Level;
use crate::math::prefetch_whole;
use crate::names::Names;
use crate::nav::{Goals, Nav};
use crate::orders::{OrderContext, Orders};
use crate::settings::WorldSettings;
use crate::sites::Sites;
use crate::spatial::{AHEAD, Store};
use crate::time::{Clock, Millis, Tick, Wheel};

/// The saved state of behaviours.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Behaviors {
    #[serde(with = "crate::packing::columns")]
    pub agents: Column<AgentBehavior>,
    pub groups: Vec<Option<GroupBehavior>>,
    extras: Column<extras::Extras>,
    /// Timers on ticks, which count from 1 here.
    tick_timers: Wheel,
    /// Timers on the game's clock.
    clock_timers: Wheel,
    fired: Vec<(u64, u32)>,
    /// The clock's timers that have gone off. A whole town's may do so at once, and they are taken a budget at a time.
    overdue: VecDeque<(u64, u32)>,
    /// Those whose turn to be evaluated has come.
    ready: VecDeque<AgentId>,
    /// For each kind of site, those who found none.
    waiting: Vec<VecDeque<AgentId>>,
    board: waiting::Board,
    /// Those who await rescue, and have no rescuer yet.
    patients: BTreeSet<AgentId>,
    /// The agents that entered a reported state in this tick.
    pub entered: Vec<(GroupId, u8, AgentId)>,
    /// The work of the last tick, in evaluations.
    pub work: usize,
}

impl Behaviors {
    /// The behaviour state of `slot`, if it has a behaviour.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&AgentBehavior> {
        self.agents.get(slot as usize).filter(|agent| agent.stage != Stage::None)
    }

    /// The same, unless a script has taken the agent from its behaviour.
    #[inline]
    pub fn in_charge(&self, slot: u32) -> Option<&AgentBehavior> {
        self.get(slot).filter(|agent| agent.stage != Stage::Interrupted)
    }

    #[inline]
    pub fn group(&self, group: GroupId) -> Option<&GroupBehavior> {
        self.groups.get(group.index())?.as_ref()
    }

    /// The behaviour state of `slot` together with that of its `group`.
    #[inline]
    pub fn of(&self, slot: u32, group: GroupId) -> Option<(&AgentBehavior, &GroupBehavior)> {
        Some((self.get(slot)?, self.group(group)?))
    }

    #[inline]
    pub fn of_mut(&mut self, slot: u32, group: GroupId) -> Option<(&mut AgentBehavior, &mut GroupBehavior)> {
        Some((self.agents.get_mut(slot as usize)?, self.groups.get_mut(group.index())?.as_mut()?))
    }

    /// The name and the value of each need and field of `slot`.
    pub fn values(&self, slot: u32, group: GroupId, now: Millis) -> impl Iterator<Item = (&str, f64)> {
        self.of(slot, group).into_iter().flat_map(move |(agent, group)| {
            let names = group.program.values.iter().enumerate();
            names.map(move |(value, name)| (name.as_str(), group.value(agent, value, now)))
        })
    }

    /// Makes room for the first `slots` slots.
    pub fn reserve(&mut self, slots: usize) {
        self.agents.grow_to(slots);
    }

    /// A snapshot has the agents' states and values, and no timers.
    pub fn update_snapshot(&mut self, copy: &mut Self) {
        self.agents.update_copy(&mut copy.agents, AgentBehavior::clone_from);
        self.extras.update_copy(&mut copy.extras, Clone::clone_from);
        copy.groups.resize(self.groups.len(), None);
        for (to, from) in copy.groups.iter_mut().zip(&mut self.groups) {
            match (to, from) {
                (Some(to), Some(from)) => from.update_snapshot(to),
                (to, from) => to.clone_from(from),
            }
        }
    }

    /// A copy of the groups' programs, with no agents.
    pub fn without_agents(&self) -> Self {
        Self { groups: self.groups.clone(), ..Self::default() }
    }
}

impl std::ops::Index<u32> for Behaviors {
    type Output = AgentBehavior;

    #[inline]
    fn index(&self, slot: u32) -> &AgentBehavior {
        &self.agents[slot as usize]
    }
}

impl std::ops::IndexMut<u32> for Behaviors {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut AgentBehavior {
        &mut self.agents[slot as usize]
    }
}

/// What conditions and actions read of combat, which is the layer above.
pub(crate) trait CombatReads {
    /// Where the nearest enemy within `range` of an agent is, target or not.
    fn nearest_enemy(&self, groups: &Groups, goals: &Goals, store: &Store, slot: u32, range: f32) -> Option<Vec3>;

    /// Whether an enemy is within an agent's range and view, with no wall between.
    fn sees_enemy(&self, level: &Level, groups: &Groups, goals: &Goals, store: &Store, slot: u32) -> bool;

    /// The tick from which an agent no longer counts as having heard something.
    fn hears_until(&self, slot: u32) -> Tick;

    /// The tick after the one in which an agent was last hit.
    fn after_last_hit(&self, slot: u32) -> Option<Tick>;

    /// The ticks for which [`Self::nearest_enemy`] may miss a change.
    fn scan_period(&self, settings: &WorldSettings) -> Tick;
}

/// What behaviours borrow of a world.
pub(crate) struct BehaviorContext<'a> {
    pub settings: &'a WorldSettings,
    pub tick: Tick,
    pub level: &'a Level,
    pub groups: &'a mut Groups,
    pub store: &'a mut Store,
    pub goals: &'a mut Goals,
    pub nav: &'a mut Nav,
    pub orders: &'a mut Orders,
    pub events: &'a mut Events,
    pub behaviors: &'a mut Behaviors,
    pub clock: &'a mut Clock,
    pub names: &'a mut Names,
    pub sites: &'a mut Sites,
    pub trace: &'a mut Trace,
    pub combat: &'a dyn CombatReads,
    /// Whether the world only follows a host, which reports what happens.
    pub is_replica: bool,
    /// The work of searches, in evaluations, that has yet to be counted.
    pub effort: Cell<usize>,
}

impl BehaviorContext<'_> {
    /// The layer below.
    #[inline]
    pub fn orders(&mut self) -> OrderContext<'_> {
        OrderContext {
            settings: self.settings,
            tick: self.tick,
            level: self.level,
            groups: self.groups,
            store: self.store,
            goals: self.goals,
            nav: self.nav,
            orders: self.orders,
            events: self.events,
            listener: self.behaviors,
        }
    }

    #[inline]
    fn behavior_of(&self, slot: u32) -> Option<(&AgentBehavior, &GroupBehavior)> {
        self.behaviors.of(slot, self.store.slots.group(slot))
    }

    fn action_of(&self, slot: u32) -> Option<Action> {
        self.behavior_of(slot).map(|(agent, group)| group.state(agent).source.action)
    }

    fn add_effort(&self, effort: usize) {
        self.effort.set(self.effort.get() + effort);
    }

    fn nearest_enemy(&self, slot: u32, range: f32) -> Option<Vec3> {
        self.combat.nearest_enemy(self.groups, self.goals, self.store, slot, range)
    }

    fn has_target_within(&self, slot: u32, range: f32) -> bool {
        let body = self.store.body(slot);
        let nearest = self.goals.nearest_hunted(self.groups[body.group].settings.team, body.position);
        nearest.is_some_and(|(_, distance)| distance <= range)
    }

    /// Starts to fetch from memory all that a change of an agent's action reads.
    #[inline]
    fn prefetch(&self, slot: u32) {
        self.store.prefetch(slot);
        self.orders.moves.prefetch_order(slot);
        prefetch_whole(&self.behaviors.agents, slot as usize..slot as usize + 1);
    }

    /// The same for the agent that comes a little after `place` in `ids`.
    #[inline]
    pub fn prefetch_after(&self, ids: &[AgentId], place: usize) {
        if let Some(slot) = ids.get(place + AHEAD).and_then(|&id| self.store.slots.find(id)) {
            self.prefetch(slot);
        }
    }

    /// Calls `action` with the slot of each of `ids` that is alive when its turn comes.
    pub fn for_living(&mut self, ids: &[AgentId], mut action: impl FnMut(&mut Self, u32)) {
        for (place, &id) in ids.iter().enumerate() {
            self.store.prefetch_after(ids, place);
            if let Some(slot) = self.store.slots.find(id) {
                action(self, slot);
            }
        }
    }
}
