//! Orders: what each agent heads for, and how it gets there.
//!
//! | File | Job |
//! | --- | --- |
//! | `control` | Who controls an agent. It alone writes an agent's intent. |
//! | `chase`, `targets` | Choosing a target, and telling agents that one has changed |
//! | `send`, `formation` | Turning a script's order into each agent's waypoints |
//! | `backlog` | Giving an order to very many agents over several ticks |
//! | `move_order`, `itinerary`, `progress`, `destinations` | A move order's data, its life, and the points that several share |
//! | `routing`, `planner`, `queue`, `route_validation` | Route requests, and checking routes after an edit |
//! | `amending` | Changing a route under way, for a waypoint that drifts or a queue |
//! | `march` | Keeping a formation's shape on the way |
//! | `posts` | Holding a post, and going back to it |
//! | `follow`, `links` | Following a route, and riding a ladder or a jump |
//! | `following` | Keeping near a leader |
//! | `carrying`, `platforms`, `piles` | Being carried: by another agent, on a platform, or in a pile |
//! | `placement` | Putting an agent into the level, elsewhere, or out of it |

mod amending;
mod backlog;
mod carrying;
mod chase;
mod control;
mod destinations;
mod follow;
mod following;
mod formation;
mod itinerary;
mod links;
mod march;
mod move_order;
mod piles;
mod placement;
mod planner;
mod platforms;
mod posts;
mod progress;
mod queue;
mod route_validation;
mod routing;
mod send;
mod targets;
mod validate;

use std::collections::BTreeMap;

pub(crate) use backlog::Backlog;
pub(crate) use carrying::{Carriage, Rider};
pub(crate) use control::{Situation, decide};
pub(crate) use following::Lead;
pub use formation::Formation;
pub(crate) use itinerary::{Itinerary, Stop, Stretch};
pub(crate) use links::LinkRide;
pub(crate) use march::Marches;
pub(crate) use move_order::{Guidance, MoveOrder, MoveOrders, Rank, Waypoint};
pub(crate) use piles::Piles;
pub use placement::Placed;
pub(crate) use planner::Planner;
pub(crate) use posts::guarded_node;
pub(crate) use route_validation::RouteValidation;
pub(crate) use send::Errand;
pub use send::{Destination, Order};
pub use targets::Target;

use crate::agents::{Groups, Roster};
use crate::event::{Events, Failure};
use crate::id::{GoalId, GroupId};
use crate::level::{Level, Platform};
use crate::math::Lookup;
use crate::nav::{Goals, Nav, Scratch};
use crate::settings::WorldSettings;
use crate::spatial::Store;
use crate::time::Tick;

/// The saved state of orders.
#[derive(Clone)]
pub(crate) struct Orders {
    pub moves: MoveOrders,
    /// For each place that agents are sent to, its goal or its only agent.
    pub destinations: Lookup,
    /// The number of the next order that sends a group.
    pub next_order_id: u32,
    pub planner: Planner,
    pub validation: RouteValidation,
    pub rides: Vec<LinkRide>,
    pub marches: Marches,
    pub backlog: Backlog,
    pub leads: BTreeMap<GoalId, Lead>,
    pub carried: Roster<Carriage>,
    pub piles: Piles,
    /// The tick at which each agent whose group has a lifetime joined it.
    pub births: Roster<Tick>,
    /// The fixtures that are platforms.
    pub platforms: BTreeMap<u32, Platform>,
    /// While agents are being carried, the slack that the grid had before.
    pub slack: f32,
}

impl Default for Orders {
    fn default() -> Self {
        Self {
            moves: MoveOrders::default(),
            destinations: Lookup::default(),
            next_order_id: 1,
            planner: Planner::default(),
            validation: RouteValidation::default(),
            rides: Vec::new(),
            marches: Marches::default(),
            backlog: Backlog::default(),
            leads: BTreeMap::new(),
            carried: Roster::default(),
            piles: Piles::default(),
            births: Roster::default(),
            platforms: BTreeMap::new(),
            slack: 0.0,
        }
    }
}

/// The buffers of searches that have ended, for the next to use.
#[derive(Default)]
pub(crate) struct OrderScratch {
    searches: Vec<Scratch>,
}

/// The layer above, which hears when a move order ends.
pub(crate) trait OrderListener {
    /// An agent has arrived, or cannot. Returns whether scripts are to hear of it too.
    fn move_ended(&mut self, slot: u32, group: GroupId, result: Result<(), Failure>) -> bool;
}

impl OrderContext<'_> {
    /// The place of an agent's network.
    #[inline]
    pub fn network_of(&self, slot: u32) -> usize {
        self.groups.graph_for(&self.groups[self.store.slots.group(slot)], slot)
    }
}

/// What orders borrow of a world.
pub(crate) struct OrderContext<'a> {
    pub settings: &'a WorldSettings,
    pub tick: Tick,
    pub level: &'a Level,
    pub groups: &'a mut Groups,
    pub store: &'a mut Store,
    pub goals: &'a mut Goals,
    pub nav: &'a mut Nav,
    pub orders: &'a mut Orders,
    pub events: &'a mut Events,
    pub listener: &'a mut (dyn OrderListener + Sync),
}
