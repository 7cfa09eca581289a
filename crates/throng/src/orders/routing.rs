//! The `routes` phase: a tick's share of answering route requests.

use super::planner::Job;
use super::queue::{Ticket, Urgency};
use super::{Guidance, OrderContext, OrderScratch};
use crate::agents::{Flags, Movement};
use crate::event::Failure;
use crate::id::GoalId;
use crate::math::{Purpose, Random};
use crate::nav::{Answer, Node, RouteRequest};
use crate::time::ticks;
use crate::workers::Workers;

/// The most requests that are passed over in one round, for a graph that is not built or a group's first route.
const PASSED_OVER: usize = 64;
/// The steps that a request counts as when it needs no search.
const CHECK: usize = 4;
/// The steps that finding a goal's node counts as.
const LOCATE: usize = 200;
/// One request in this many is searched although a route is known.
const AFRESH: u64 = 64;
/// How many imperfect routes there are between two sectors.
const VARIANTS: u64 = 4;

/// The goal whose node was last looked for.
#[derive(Clone, Copy)]
struct Located {
    graph: usize,
    goal: GoalId,
    node: Option<Node>,
}

impl OrderContext<'_> {
    /// Checks routes against the level's edits, and answers requests as far as the budget goes.
    pub fn plan_routes(&mut self, scratch: &mut OrderScratch, workers: &Workers) {
        self.validate_routes(workers);
        let budget = self.settings.route_budget as usize;
        let mut spent = self.orders.planner.debt;
        let mut located = None;
        while spent < budget {
            let moves = &self.orders.moves;
            while self.orders.planner.take(scratch, |job| moves[job.slot].ticket != Some(job.ticket)).is_some() {}
            self.withdraw_unready_jobs(scratch);
            spent += self.take_requests(budget - spent, &mut located, scratch);
            if self.orders.planner.jobs.is_empty() {
                break;
            }
            spent +=
                self.orders.planner.run_round(self.level, self.groups, self.nav, budget.saturating_sub(spent), workers);
            while let Some((slot, Some(answer))) = self.orders.planner.take(scratch, |job| job.answer.is_some()) {
                self.adopt(slot, answer);
            }
        }
        let planner = &mut self.orders.planner;
        planner.work = spent - planner.debt;
        planner.debt = spent.saturating_sub(budget);
        let lifetime = ticks(self.settings.route_lifetime, self.settings.tick_rate);
        self.nav
            .cache
            .trim(self.tick.saturating_sub(lifetime.into()), crate::machine::bytes_in(self.settings.route_memory_mb));
    }

    /// A search on a graph that an edit has made stale starts again when that is mended.
    fn withdraw_unready_jobs(&mut self, scratch: &mut OrderScratch) {
        loop {
            let is_unready = |job: &Job| {
                !self.nav.networks[self.groups.graph_for(&self.groups[job.group], job.slot)].graph.is_ready()
            };
            let Some((slot, _)) = self.orders.planner.take(scratch, is_unready) else { return };
            let order = &mut self.orders.moves[slot];
            order.ticket = None;
            let urgency = if order.seeks_detour { Urgency::Review } else { Urgency::Order(order.waypoint.priority) };
            self.request_route(slot, urgency);
        }
    }

    pub(super) fn request_route(&mut self, slot: u32, urgency: Urgency) {
        let order = &mut self.orders.moves[slot];
        order.seeks_detour &= urgency == Urgency::Review;
        self.orders.planner.queue.push(&mut self.orders.moves, slot, urgency);
    }

    /// An agent cannot get on along its route, or back to its place.
    pub fn reroute(&mut self, slot: u32) {
        let Some(order) = self.orders.moves.get(slot) else { return };
        match order.guidance {
            Guidance::Route => self.request_route(slot, Urgency::Order(order.waypoint.priority)),
            Guidance::Field if order.failure.is_none() => self.fail(slot, Failure::NoRoute, true),
            Guidance::March => self.fall_out(slot),
            Guidance::Straight if !self.level.is_endless() => self.set_out(slot),
            _ => {}
        }
    }

    /// Fills the planner's round, and settles the requests that need no search. Returns the steps that those took.
    fn take_requests(&mut self, budget: usize, located: &mut Option<Located>, scratch: &mut OrderScratch) -> usize {
        let mut spent = 0;
        let mut passed = Vec::new();
        while self.orders.planner.has_room() && spent < budget && passed.len() < PASSED_OVER {
            let Some((ticket, slot)) = self.orders.planner.queue.pop(&self.orders.moves) else { break };
            let order = &mut self.orders.moves[slot];
            let body = self.store.body(slot);
            let is_ready = self.nav.networks[self.groups.graph_for(&self.groups[body.group], slot)].graph.is_ready();
            if !is_ready || body.flags.has(Flags::CARRIED) || self.orders.planner.is_leading(order.waypoint.order_id) {
                passed.push((ticket, slot));
                continue;
            }
            order.ticket = None;
            spent += CHECK;
            match order.guidance {
                Guidance::Halted if order.can_go_on() => {
                    if let Some(next) = self.orders.moves.next_waypoint(slot, false) {
                        self.begin(slot, next);
                    }
                }
                Guidance::Halted | Guidance::Field if body.order != GoalId::OWN => {
                    spent += self.check_field(slot, located);
                }
                Guidance::Waiting | Guidance::Route => self.start_search(slot, ticket.take(), scratch),
                _ => {}
            }
        }
        for entry in passed {
            self.orders.planner.queue.put_back(entry);
        }
        spent
    }

    fn start_search(&mut self, slot: u32, ticket: Ticket, scratch: &mut OrderScratch) {
        let order = &mut self.orders.moves[slot];
        order.ticket = Some(ticket);
        order.is_search_stale = false;
        let is_detour = order.seeks_detour;
        let body = self.store.body(slot);
        let waypoint = self.orders.moves[slot].waypoint;
        let seed = self.settings.seed;
        let id = self.store.slots.id(slot).0;
        let variant = Random::new(seed, Purpose::Whim, id, 0).below(VARIANTS);
        let request = RouteRequest {
            start: body.position,
            goal: waypoint.position,
            reach: waypoint.radius,
            nearby: waypoint.nearby,
            imperfection: self.groups[body.group].settings.imperfection,
            variant: Random::new(seed, Purpose::Whim, variant, 1).bits(),
            order_id: waypoint.order_id,
            afresh: waypoint.order_id == 0 && Random::new(seed, Purpose::Review, id, self.tick).below(AFRESH) == 0,
            shortest: false,
            is_detour,
        };
        self.orders.planner.add(slot, ticket, body.group, request, scratch);
    }

    /// Finds out whether an agent's field leads to its goal. Returns the steps that this took.
    fn check_field(&mut self, slot: u32, located: &mut Option<Located>) -> usize {
        let (body, steering) = self.store.get(slot);
        let waypoint = self.orders.moves[slot].waypoint;
        let group = &self.groups[body.group];
        let goal = &self.goals[body.order];
        let graph = self.groups.graph_for(group, slot);
        let network = &self.nav.networks[graph];
        let (end, steps) = match *located {
            Some(known) if known.graph == graph && known.goal == body.order => (known.node, 0),
            _ => (network.source(self.level, goal), LOCATE),
        };
        *located = Some(Located { graph, goal: body.order, node: end });
        let start = network.graph.node_of(self.level, &group.settings, body.position, steering);
        // An agent that is off the graph, or whose goal has an edge to reach, may yet get there.
        let reachable = end.map_or(Some(false), |end| network.graph.joins(start?, end));
        let has_edge = waypoint.radius > self.level.bounds().nearest(waypoint.position).distance(waypoint.position);
        match reachable {
            Some(false) if !has_edge => {
                let reason = if !self.level.frame.whole().contains(self.level.frame.column(waypoint.position)) {
                    Failure::OutsideLevel
                } else if goal.floor.is_none() && group.settings.movement != Movement::Fly {
                    Failure::of_point(self.level, waypoint.position)
                } else {
                    Failure::NoRoute
                };
                self.fail(slot, reason, waypoint.nearby);
            }
            Some(true) if self.orders.moves[slot].guidance == Guidance::Halted => self.set_out(slot),
            Some(true) => self.recover(slot),
            Some(false) | None => {}
        }
        steps
    }

    fn adopt(&mut self, slot: u32, mut answer: Answer) {
        answer.tell(&mut self.nav.cache, self.tick);
        let order = &mut self.orders.moves[slot];
        order.ticket = None;
        if order.is_search_stale && answer.failure.is_some() {
            return self.set_out(slot);
        }
        let was_detour = std::mem::take(&mut order.seeks_detour);
        if was_detour && !answer.route.as_ref().is_some_and(|route| self.is_worth_taking(slot, route)) {
            return;
        }
        match answer.failure {
            Some(reason) => self.fail(slot, reason, answer.route.is_some()),
            None => self.recover(slot),
        }
        if let Some(route) = answer.route.filter(|_| self.orders.moves.get(slot).is_some()) {
            let order = &mut self.orders.moves[slot];
            order.corner = u32::from(route.corners.len() > 1);
            order.point = 0;
            order.guidance = Guidance::Route;
            order.route = route;
            order.is_route_stale = order.is_search_stale;
            let is_stale = order.is_route_stale;
            self.store.wake(slot).1.stall = 0;
            if is_stale {
                self.update_route_end(slot);
            } else {
                self.steer(slot);
            }
        }
    }
}
