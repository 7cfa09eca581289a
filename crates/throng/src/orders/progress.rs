//! A move order's life: from one waypoint to the next, by route or by field, until it arrives or fails.

use glam::{Vec2, Vec3Swizzles};

use super::backlog::AT_ONCE;
use super::follow::Passing;
use super::queue::Urgency;
use super::{Guidance, OrderContext, Waypoint};
use crate::agents::{Flags, Gait, Movement};
use crate::event::{Failed, Failure};
use crate::id::GoalId;
use crate::intent::{Aim, Status, SteeringTarget, crowd};
use crate::nav::Route;
use crate::spatial::AHEAD;

/// Walkers share a field when this many are sent to one point. Fewer have a route each.
const FIELD_FROM: u32 = 64;
/// A crowded corner is moved out by this many radii each time, to the right and to the left.
const WIDENING: [f32; 2] = [2.5, 0.5];

impl OrderContext<'_> {
    /// Sends an agent to `waypoint` now, whether or not it has had a move order before.
    pub fn send_to(&mut self, slot: u32, waypoint: Waypoint) {
        self.orders.moves.reserve(self.store.slots.len());
        self.begin(slot, waypoint);
    }

    /// Makes `waypoint` an agent's present one. Those that it has after that stay.
    pub(super) fn begin(&mut self, slot: u32, mut waypoint: Waypoint) {
        // A pile starts as near as its agents can walk.
        waypoint.nearby |= self.piles(slot) && !waypoint.is_held_post();
        let drifts = self.is_drift(slot, &waypoint);
        let marches_on = self.redirect_march(slot, &waypoint);
        let before = self.store.body(slot).order;
        if !self.fights_on(slot, &waypoint) {
            self.break_off(slot);
        }
        let left = self.uncount(slot);
        let order = &mut self.orders.moves[slot];
        order.waypoint = waypoint;
        order.failure = None;
        order.guidance = if drifts || marches_on { order.guidance } else { Guidance::Waiting };
        self.orders.moves.has_facings |= waypoint.rank.facing != Vec2::ZERO;
        let order = &self.orders.moves[slot];
        let body = self.store.wake(slot).0;
        body.flags.set(Flags::ASLEEP | Flags::RESIGNED, false);
        body.flags.set(Flags::ONWARD, order.later.is_some());
        self.join_destination(slot);
        if let Some(point) = left {
            self.retire_point(point, slot);
        } else if waypoint.party as usize > AT_ONCE {
            self.borrow_fields(before, slot);
        }
        self.enlist(slot);
        if drifts {
            self.follow_drift(slot);
        } else if !marches_on {
            self.set_out(slot);
        }
    }

    /// Chooses how an agent gets to its waypoint from where it is, and says at once if it cannot.
    pub(super) fn set_out(&mut self, slot: u32) {
        if self.needs_a_field(slot) && self.store.body(slot).order == GoalId::OWN {
            let has_arrived = self.store.body(slot).flags.has(Flags::ARRIVED);
            self.leave_destination(slot);
            self.store.get_mut(slot).0.flags.set(Flags::ARRIVED, has_arrived);
            self.join_destination(slot);
        }
        let reachable = self.is_plainly_reachable(slot);
        let guidance = self.choose_guidance(slot, reachable);
        let order = &mut self.orders.moves[slot];
        let waypoint = order.waypoint;
        order.guidance = guidance;
        order.route = Route { revision: self.level.revision(), ..Route::default() };
        order.ticket = order.ticket.filter(|ticket| !ticket.taken);
        order.is_route_stale = false;
        order.seeks_detour = false;
        self.steer(slot);
        match (guidance, reachable) {
            (Guidance::Halted, _) => self.fail(slot, Failure::TooManyGoals, false),
            (Guidance::Straight, _) | (Guidance::Field, Some(true)) => self.recover(slot),
            (Guidance::Field, Some(false)) => self.fail(slot, Failure::NoRoute, waypoint.nearby),
            (_, Some(false)) if !waypoint.nearby && waypoint.radius == 0.0 => self.fail(slot, Failure::NoRoute, false),
            _ => self.request_route(slot, Urgency::Order(waypoint.priority)),
        }
    }

    /// Has an agent with a move order set out again, because its place or its body has changed. One of very many stands
    /// until its turn comes.
    pub fn renew_way(&mut self, slot: u32) {
        if self.orders.moves.get(slot).is_none() {
            return;
        }
        if !self.store.is_in_bulk() {
            return self.set_out(slot);
        }
        let order = &mut self.orders.moves[slot];
        if !order.is_wayless() {
            order.guidance = Guidance::Waiting;
            order.ticket = None;
            self.orders.backlog.wayless.push_back(slot);
        }
        self.steer(slot);
    }

    /// Lets up to `most` of those set out. Returns how many it has taken.
    pub fn renew_ways(&mut self, most: usize) -> usize {
        let count = most.min(self.orders.backlog.wayless.len());
        for _ in 0..count {
            let wayless = &mut self.orders.backlog.wayless;
            let Some(slot) = wayless.pop_front() else { break };
            if let Some(&later) = wayless.get(AHEAD).filter(|&&later| self.store.slots.is_used(later)) {
                self.store.prefetch(later);
                self.orders.moves.prefetch_order(later);
            }
            if self.orders.moves[slot].is_wayless() {
                self.set_out(slot);
            }
        }
        count
    }

    pub(super) fn choose_guidance(&self, slot: u32, reachable: Option<bool>) -> Guidance {
        let body = self.store.body(slot);
        if self.needs_a_field(slot) {
            return if body.order == GoalId::OWN { Guidance::Halted } else { Guidance::Field };
        }
        if self.groups[body.group].settings.movement == Movement::Fly || self.level.is_endless() {
            return Guidance::Straight;
        }
        let waypoint = &self.orders.moves[slot].waypoint;
        let goal = &self.goals[body.order];
        let is_crowd = waypoint.party.max(goal.users) >= FIELD_FROM;
        if is_crowd && goal.floor.is_some() && (reachable != Some(false) || waypoint.radius == 0.0) {
            Guidance::Field
        } else {
            Guidance::Waiting
        }
    }

    /// Whether an agent can reach its waypoint, if it walks and its body fits on the floors at both ends.
    pub(super) fn is_plainly_reachable(&self, slot: u32) -> Option<bool> {
        let (body, steering) = self.store.get(slot);
        let graph = &self.nav.networks[self.groups.graph_for(&self.groups[body.group], slot)].graph;
        if !graph.is_ready() || steering.gait != Gait::Walk {
            return None;
        }
        let from = self.level.cell_at(body.position, steering.cell)?;
        let to = self.level.floor_under(self.orders.moves[slot].waypoint.position)?;
        graph.joins(from.into(), to.into())
    }

    /// An agent has reached a point of its route.
    pub fn pass(&mut self, slot: u32) {
        if self.orders.moves.get(slot).is_none_or(|order| order.guidance != Guidance::Route) {
            return;
        }
        let body = self.store.body(slot);
        let group = &self.groups[body.group];
        match self.orders.moves[slot].pass(body.position, &group.settings, self.level.frame.cell) {
            Passing::NotYet => {}
            Passing::Onward => self.steer(slot),
            Passing::Link([start, end]) => {
                match self.nav.networks[self.groups.graph_for(group, slot)]
                    .graph
                    .passage(self.level, start, end)
                    .copied()
                {
                    Some(passage) => self.board(slot, passage),
                    None => self.set_out(slot),
                }
            }
            Passing::Astray => self.set_out(slot),
        }
    }

    /// A crowd slows an agent on its way to a corner.
    pub fn widen(&mut self, slot: u32) {
        let body = self.store.body(slot);
        let order = &mut self.orders.moves[slot];
        let group = &self.groups[body.group];
        let graph = &self.nav.networks[self.groups.graph_for(group, slot)].graph;
        if order.guidance != Guidance::Route || !graph.is_ready() {
            return;
        }
        let ground = self.nav.ground(self.level, group, self.groups.graph_for(group, slot));
        let steps = WIDENING.map(|radii| radii * group.settings.radius);
        if ground.widen(&mut order.route.corners, order.corner as usize, body.position, steps).is_some() {
            order.point = 0;
            self.steer(slot);
        }
        self.consider_detour(slot);
    }

    /// Whether the point that an agent steers for is where its order ends. That is not so of a station in a march, the
    /// end of a route whose waypoint has drifted, or a spot beside a post.
    fn is_at_its_end(&self, slot: u32) -> bool {
        let order = &self.orders.moves[slot];
        let is_outdated = order.guidance == Guidance::Route && order.is_route_stale;
        order.guidance != Guidance::March && !is_outdated && !self.is_off_post(slot)
    }

    /// An agent has reached its waypoint, or has come as near as it can.
    pub fn arrive(&mut self, slot: u32) {
        if !self.is_at_its_end(slot) {
            return;
        }
        let id = self.store.slots.id(slot);
        let reached = self.orders.moves[slot].failure.is_none();
        if let Some(next) = self.orders.moves.next_waypoint(slot, reached) {
            if reached {
                self.events.waypoints.push(id);
            }
            return self.begin(slot, next);
        }
        let waypoint = self.orders.moves[slot].waypoint;
        if waypoint.is_held_post() {
            return self.brace(slot, waypoint);
        }
        if self.orders.is_superseded(slot) {
            return;
        }
        if reached && self.tell_listener(slot, Ok(())) {
            self.events.arrivals.push(id);
        }
        let (body, steering) = self.store.wake_quietly(slot);
        body.flags.set(Flags::ARRIVED, true);
        body.flags.set(Flags::ONWARD, false);
        steering.status = Status::Arrived;
        steering.stall = 0;
        if body.order != GoalId::OWN {
            self.goals.count(body.order, 0, 1);
        }
        // One that has joined the crowd short of its last leg makes do with where it is.
        let position = body.position;
        let order = &mut self.orders.moves.all[slot as usize];
        let target = &mut self.orders.moves.steering_targets[slot as usize];
        if order.guidance == Guidance::Route && target.aim.is_on_the_way() {
            *target = SteeringTarget { aim: Aim::at_stop(position, position.y, 0.0, crowd(1)), ..Default::default() };
        }
        if waypoint.rank.facing != Vec2::ZERO {
            target.facing = waypoint.rank.facing;
            target.facing_range = target.facing_range.max(2.0 * position.xz().distance(target.aim.spot().xz()) + 0.01);
        }
        // Climbers and flyers come by a field, and so have no steering target to turn them.
        if order.guidance == Guidance::Field && waypoint.rank.facing != Vec2::ZERO {
            steering.face(waypoint.rank.facing);
        }
        // One that others have kept from its own spot does not fight them for it.
        let radius = self.groups[body.group].settings.radius;
        let aim = target.aim;
        if body.order == GoalId::OWN && position.distance(aim.spot()) > 0.5 * radius + aim.radius() {
            target.aim = Aim::at_stop(aim.spot(), *aim.air(), *aim.radius(), crowd(12));
        }
        order.route.corners = Vec::new();
        if order.guidance == Guidance::Route {
            order.guidance = Guidance::Straight;
            order.ticket = None;
        }
    }

    /// Returns whether scripts are to hear how the order has ended.
    fn tell_listener(&mut self, slot: u32, result: Result<(), Failure>) -> bool {
        !self.orders.moves[slot].waypoint.is_post
            && self.listener.move_ended(slot, self.store.slots.group(slot), result)
            && self.orders.awaited_point(slot).is_none()
    }

    /// Reports, once, that an agent cannot reach its waypoint. Unless it `goes_near`, it goes on to its next or halts.
    pub(super) fn fail(&mut self, slot: u32, reason: Failure, goes_near: bool) {
        let waypoint = self.orders.moves[slot].waypoint;
        if waypoint.is_held_post() {
            return self.brace(slot, Waypoint { position: self.store.body(slot).position, ..waypoint });
        }
        let is_new = self.orders.moves[slot].failure.replace(reason).is_none();
        let may_get_over = goes_near && self.piles(slot);
        if is_new && !may_get_over && self.tell_listener(slot, Err(reason)) {
            self.events.failures.push(Failed { id: self.store.slots.id(slot), reason });
        }
        if goes_near {
            return;
        }
        let order = &mut self.orders.moves[slot];
        order.guidance = Guidance::Halted;
        order.route.corners = Vec::new();
        order.ticket = None;
        self.steer(slot);
        // On the next tick, so that a long list of bad waypoints is never one long wait.
        if self.orders.moves[slot].can_go_on() {
            self.request_route(slot, Urgency::Order(i8::MAX));
        }
    }

    /// An agent can reach its waypoint, which it perhaps could not before.
    pub(super) fn recover(&mut self, slot: u32) {
        if self.orders.moves[slot].failure.take().is_some() {
            let body = self.store.wake(slot).0;
            if body.flags.has(Flags::ARRIVED) && body.order != GoalId::OWN {
                self.goals.count(body.order, 0, -1);
            }
            body.flags.set(Flags::ARRIVED | Flags::RESIGNED, false);
        }
    }
}
