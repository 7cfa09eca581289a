//! What each agent that was sent somewhere has yet to do, and its route there.
//!
//! These columns lie at the agent's slot, and grow only when an agent is first sent somewhere.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::itinerary::{Itinerary, Rounds, Stop};
use super::queue::Ticket;
use crate::agents::Column;
use crate::event::Failure;
use crate::intent::SteeringTarget;
use crate::math::prefetch_whole;
use crate::nav::Route;

/// One place to go to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waypoint {
    pub position: Vec3,
    pub radius: f32,
    /// How many agents were sent to this very place together.
    pub party: u32,
    /// The order that sent a group this way, or 0.
    pub order_id: u32,
    /// A hash of the formation that this is a place in, or 0.
    pub formation: u32,
    pub priority: i8,
    pub nearby: bool,
    /// Whether it fights on the way.
    pub fights: bool,
    /// Whether it only goes back to where it stood guard, of which nobody hears.
    pub is_post: bool,
    pub rank: Rank,
}

/// What a place in a formation adds to a waypoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rank {
    /// The unit direction to face there, or zero.
    pub facing: Vec2,
    /// Whether it faces so on the way too.
    pub keeps_facing: bool,
    /// How many keep their shape on the way there, or 0.
    pub marchers: u32,
}

impl Waypoint {
    /// The same for waypoints that make one goal.
    pub fn key(&self) -> u64 {
        let place = (self.position + Vec3::ZERO).extend(self.radius);
        twox_hash::XxHash3_64::oneshot(place.to_array().map(f32::to_le_bytes).as_flattened())
    }
}

/// How an agent gets to its waypoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Guidance {
    /// It has no move order.
    #[default]
    None,
    /// It stands until it has a route.
    Waiting,
    Route,
    /// Nothing can be in its way.
    Straight,
    Field,
    /// It stands until the level changes.
    Halted,
    /// It keeps its station in a march.
    March,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MoveOrder {
    pub waypoint: Waypoint,
    pub later: Option<Box<Itinerary>>,
    pub guidance: Guidance,
    /// Why it cannot reach its waypoint. That has been reported.
    pub failure: Option<Failure>,
    /// With no corners too, its revision is the level's when the move order was last checked.
    pub route: Route,
    /// The corner that it is heading for, and the point of that corner's curve.
    pub corner: u32,
    pub point: u8,
    /// Its place with the planner.
    pub ticket: Option<Ticket>,
    /// Whether its route, and the search under way, lead to where its waypoint was before that drifted.
    pub is_route_stale: bool,
    pub is_search_stale: bool,
    /// Whether the route that it has asked for is to get round a queue.
    pub seeks_detour: bool,
}

impl MoveOrder {
    /// Whether there is a waypoint to try after this one has failed. A patrol gives up after a whole round of failures.
    pub fn can_go_on(&self) -> bool {
        self.later.as_ref().is_some_and(|later| later.patrol == 0 || later.misses < later.len())
    }

    /// Whether it stands, and has yet to ask for a way.
    pub fn is_wayless(&self) -> bool {
        self.guidance == Guidance::Waiting && self.ticket.is_none()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct MoveOrders {
    pub all: Column<MoveOrder>,
    /// What `motion` reads of each.
    pub steering_targets: Vec<SteeringTarget>,
    /// Whether any has ever said which way to face.
    pub has_facings: bool,
    pub rounds: Rounds,
}

impl MoveOrders {
    /// The move order of `slot`, if it has one.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&MoveOrder> {
        self.all.get(slot as usize).filter(|order| order.guidance != Guidance::None)
    }

    /// Takes the waypoint after an agent's present one, which was `reached` or not.
    pub fn next_waypoint(&mut self, slot: u32, reached: bool) -> Option<Waypoint> {
        let order = &mut self.all[slot as usize];
        let goes_on = reached || order.can_go_on();
        let later = order.later.as_mut().filter(|_| goes_on)?;
        later.misses = if reached { 1 } else { later.misses + 1 };
        if later.len() < later.patrol {
            later.push(later.present.map_or(Stop::Own(order.waypoint), Stop::Shared));
        }
        let next = later.pop(&self.rounds);
        order.later.take_if(|later| later.stops.is_empty());
        next
    }

    /// Starts to fetch the order of `slot` from memory, if it has a place.
    #[inline]
    pub fn prefetch_order(&self, slot: u32) {
        let slot = slot as usize;
        if slot < self.steering_targets.len() {
            prefetch_whole(&self.all, slot..slot + 1);
            prefetch_whole(&self.steering_targets, slot..slot + 1);
        }
    }

    /// Brings the next corners of `slots` into the cache, with their misses overlapping.
    pub fn prefetch(&self, slots: &[u32]) {
        let corner =
            |&slot: &u32| self.all.get(slot as usize).and_then(|order| order.route.corners.get(order.corner as usize));
        std::hint::black_box(slots.iter().filter_map(corner).map(|corner| corner.position.x).sum::<f32>());
    }

    /// A snapshot has each order's waypoint and how it is going, and no routes.
    pub fn update_snapshot(&mut self, copy: &mut Self) {
        self.all.update_copy(&mut copy.all, |to, from| {
            to.waypoint = from.waypoint;
            to.guidance = from.guidance;
            to.failure = from.failure;
        });
    }

    /// Makes room for the first `slots` slots.
    pub fn reserve(&mut self, slots: usize) {
        if slots > self.all.len() {
            self.all.grow_to(slots);
            self.steering_targets.resize(slots, SteeringTarget::default());
        }
    }
}

impl std::ops::Index<u32> for MoveOrders {
    type Output = MoveOrder;

    #[inline]
    fn index(&self, slot: u32) -> &MoveOrder {
        &self.all[slot as usize]
    }
}

impl std::ops::IndexMut<u32> for MoveOrders {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut MoveOrder {
        &mut self.all[slot as usize]
    }
}
