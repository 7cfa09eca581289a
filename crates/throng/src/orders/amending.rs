//! Changing the route of an agent that is under way, without stopping it: for a waypoint that drifts, and for a queue.

use super::destinations::DRIFT;
use super::queue::Urgency;
use super::{Guidance, MoveOrder, OrderContext, Waypoint};
use crate::agents::Flags;
use crate::math::{Purpose, Random};
use crate::nav::Route;

/// A walker looks for another way from this much congestion on, on one in so many of the occasions.
const QUEUE: f32 = 2.0;
const OCCASIONS: u64 = 4;
/// It takes one that costs less than this share of its own.
const WORTHWHILE: f32 = 0.85;

impl OrderContext<'_> {
    /// Whether `next` is so near an agent's waypoint that its route, or the search for one, is still of use.
    pub(super) fn is_drift(&self, slot: u32, next: &Waypoint) -> bool {
        let order = &self.orders.moves[slot];
        let is_routed =
            order.guidance == Guidance::Route || (order.guidance == Guidance::Waiting && order.ticket.is_some());
        is_routed
            && order.failure.is_none()
            && !self.store.body(slot).flags.has(Flags::ARRIVED | Flags::CARRIED)
            && !self.store.body(slot).is_engaged()
            && order.waypoint.position.distance(next.position) <= DRIFT
    }

    /// Whether `next` only moves the point of an attack-move a little, which ends no fight and no siege.
    pub(super) fn fights_on(&self, slot: u32, next: &Waypoint) -> bool {
        let attacks = |waypoint: &Waypoint| waypoint.fights && !waypoint.is_post;
        let is_near = |own: &Waypoint| attacks(own) && own.position.distance(next.position) <= DRIFT;
        attacks(next) && self.orders.moves.get(slot).is_some_and(|order| is_near(&order.waypoint))
    }

    /// An agent keeps to its route until it has one to its new waypoint, so a script may move that on every tick.
    pub(super) fn follow_drift(&mut self, slot: u32) {
        let reachable = self.is_plainly_reachable(slot);
        if reachable == Some(false) || self.choose_guidance(slot, reachable) != Guidance::Waiting {
            return self.set_out(slot);
        }
        let order = &mut self.orders.moves[slot];
        order.is_search_stale = order.ticket.is_some_and(|ticket| ticket.taken);
        order.is_route_stale = true;
        order.seeks_detour = false;
        self.update_route_end(slot);
    }

    /// Brings a stale route up to date at once if the agent is on its last leg, and otherwise asks for a new one.
    pub(super) fn update_route_end(&mut self, slot: u32) {
        let body = self.store.body(slot);
        let group = &self.groups[body.group];
        let graph = &self.nav.networks[self.groups.graph_for(group, slot)].graph;
        let order = &mut self.orders.moves[slot];
        let Waypoint { position: goal, radius, priority, .. } = order.waypoint;
        let next = order.corner as usize;
        if order.guidance == Guidance::Route
            && next + 1 == order.route.corners.len()
            && radius == 0.0
            && graph.is_ready()
        {
            let ground = self.nav.ground(self.level, group, self.groups.graph_for(group, slot));
            order.is_route_stale = ground.move_end(&mut order.route.corners, body.position, goal).is_none();
        }
        if order.is_route_stale {
            self.request_route(slot, Urgency::Order(priority));
        }
        self.steer(slot);
    }

    /// Lets an agent that a crowd holds up ask for a way round it.
    pub(super) fn consider_detour(&mut self, slot: u32) {
        let (body, steering) = self.store.get(slot);
        let network = &self.nav.networks[self.groups.graph_for(&self.groups[body.group], slot)];
        let sector =
            self.level.cell_at(body.position, steering.cell).and_then(|cell| network.graph.sector(cell.into()));
        let is_queuing = sector.is_some_and(|sector| network.congestion.factor(sector) >= QUEUE);
        let id = self.store.slots.id(slot).0;
        let is_due = || Random::new(self.settings.seed, Purpose::Review, id, self.tick).below(OCCASIONS) == 0;
        if is_queuing && is_due() {
            self.seek_detour(slot);
        }
    }

    /// Has an agent that follows a route ask for one that counts congestion.
    pub fn seek_detour(&mut self, slot: u32) {
        let is_free = |order: &MoveOrder| order.guidance == Guidance::Route && order.ticket.is_none();
        if self.orders.moves.get(slot).is_some_and(is_free) {
            self.orders.moves[slot].seeks_detour = true;
            self.request_route(slot, Urgency::Review);
        }
    }

    /// Whether `detour` is so much quicker than the rest of an agent's route that it will not soon turn back.
    pub(super) fn is_worth_taking(&self, slot: u32, detour: &Route) -> bool {
        let body = self.store.body(slot);
        let group = &self.groups[body.group];
        let network = &self.nav.networks[self.groups.graph_for(group, slot)];
        let ground = self.nav.ground(self.level, group, self.groups.graph_for(group, slot));
        let order = &self.orders.moves[slot];
        let rest = order.route.corners.get(order.corner as usize..).unwrap_or_default();
        let cost = |corners| ground.congested_cost(&network.congestion, body.position, corners);
        cost(&detour.corners[..]) < WORTHWHILE * cost(rest)
    }
}
