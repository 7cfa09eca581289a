//! An move order's life: from one stop to the next, by route or by field, until it arrives or fails.

use super::World;
use crate::agents::{Body, Flags, Gait, Movement};
use crate::event::{Failed, Failure};
use crate::id::GoalId;
use crate::intent::{Aim, Intent, Status, SteeringTarget, crowd};
use crate::nav::{Ground, Kind, Route};
use crate::orders::{Errand, Means, Passing, Stop, Urgency};

/// Walkers share a field when this many are sent to one point. Fewer have a route each.
const FIELD_FROM: u32 = 64;
/// A crowded corner is moved out by this many radii each time, to the right and to the left.
const WIDENING: [f32; 2] = [2.5, 0.5];
/// Marks an entry of `World::meetings` as a goal, and not the slot of the only agent that is sent there.
const SHARED: u32 = 1 << 31;

impl World {
    /// Sends an agent to `stop` now.
    pub(super) fn begin(&mut self, slot: u32, stop: Stop) {
        self.leave_order(slot);
        let errand = &mut self.errands[slot];
        (errand.stop, errand.failure, errand.means) = (stop, None, Means::Waiting);
        let (body, onward) = (self.store.wake(slot).0, errand.later.is_some());
        body.flags.set(Flags::ASLEEP | Flags::RESIGNED, false);
        body.flags.set(Flags::ONWARD, onward);
        self.enrol(slot);
        self.set_out(slot);
    }

    /// Puts an agent on the books of its stop. A stop that several share is a goal, which counts those that arrive.
    fn enrol(&mut self, slot: u32) {
        let stop = self.errands[slot].stop;
        let known = self.meetings.get(stop.key());
        let order = match known {
            Some(goal) if goal & SHARED != 0 => Some(GoalId(goal as u16)),
            None if !self.needs_a_field(slot) => None,
            _ => self.goals.add(Kind::Point, stop.position, stop.radius, &self.level).ok(),
        };
        let Some(order) = order else {
            self.meetings.get_or_insert_with(stop.key(), || slot);
            return self.store.wake_quietly(slot).0.order = GoalId::OWN;
        };
        self.meetings.insert(stop.key(), SHARED | u32::from(order.0));
        for slot in known.filter(|first| first & SHARED == 0).into_iter().chain([slot]) {
            let body = self.store.wake_quietly(slot).0;
            body.order = order;
            self.goals.count(order, 1, body.flags.has(Flags::ARRIVED).into());
        }
    }

    /// Takes an agent off its order's books. A point goes with the last agent that was sent to it.
    pub(super) fn leave_order(&mut self, slot: u32) {
        let (body, steering) = self.store.get_mut(slot);
        if body.marks & Body::ENGAGED != 0 {
            (body.marks, steering.goal, steering.intent, steering.think) =
                (body.marks & !Body::ENGAGED, GoalId::ANY, Intent::Hold, 0);
        }
        let (order, arrived) = (std::mem::replace(&mut body.order, GoalId::ANY), body.flags.has(Flags::ARRIVED));
        body.flags.set(Flags::ARRIVED, false);
        if order == GoalId::OWN {
            let key = self.errands[slot].stop.key();
            self.meetings.get(key).filter(|&first| first == slot).inspect(|_| self.meetings.remove(key));
        } else if order != GoalId::ANY {
            self.goals.count(order, -1, -i32::from(arrived));
            if self.goals[order].kind == Kind::Point && self.goals[order].users == 0 {
                self.meetings.remove(self.errands[slot].stop.key());
                self.forget(order);
            }
        }
    }

    /// Ends an agent's order, and its move order if it has one.
    pub(super) fn dismiss(&mut self, slot: u32) {
        self.leave_order(slot);
        self.store.get_mut(slot).0.flags.set(Flags::ROUTED | Flags::ONWARD, false);
        self.errands.all.get_mut(slot as usize).into_iter().for_each(|errand| *errand = Errand::default());
    }

    /// Climbers, and flyers among solid things, have no routes.
    fn needs_a_field(&self, slot: u32) -> bool {
        self.level.has_height()
            && self.groups[self.store.slots.groups[slot as usize]].settings.movement != Movement::Walk
    }

    /// Chooses how an agent gets to its stop from where it is, and says at once if it cannot.
    pub(super) fn set_out(&mut self, slot: u32) {
        if self.needs_a_field(slot) && self.store.get(slot).0.order == GoalId::OWN {
            let arrived = self.store.get(slot).0.flags.has(Flags::ARRIVED);
            self.leave_order(slot);
            self.store.get_mut(slot).0.flags.set(Flags::ARRIVED, arrived);
            self.enrol(slot);
        }
        let (body, stop) = (self.store.get(slot).0, self.errands[slot].stop);
        let (goal, reachable) = (&self.goals[body.order], self.is_plainly_reachable(slot));
        let flies = self.groups[body.group].settings.movement == Movement::Fly;
        let means = match () {
            () if self.needs_a_field(slot) => {
                if body.order == GoalId::OWN {
                    Means::Halted
                } else {
                    Means::Field
                }
            }
            () if flies || self.level.is_endless() => Means::Straight,
            () if stop.party.max(goal.users) >= FIELD_FROM
                && goal.floor.is_some()
                && (reachable != Some(false) || stop.radius == 0.0) =>
            {
                Means::Field
            }
            () => Means::Waiting,
        };
        let errand = &mut self.errands[slot];
        (errand.means, errand.route) = (means, Route { revision: self.level.revision(), ..Route::default() });
        errand.ticket = errand.ticket.filter(|ticket| !ticket.taken);
        self.steer(slot);
        match (means, reachable) {
            (Means::Halted, _) => self.fail(slot, Failure::TooManyGoals, false),
            (Means::Straight, _) | (Means::Field, Some(true)) => self.recover(slot),
            (Means::Field, Some(false)) => self.fail(slot, Failure::NoRoute, stop.nearby),
            (_, Some(false)) if !stop.nearby && stop.radius == 0.0 => self.fail(slot, Failure::NoRoute, false),
            _ => self.planner.queue.push(&mut self.errands, slot, Urgency::Order(stop.priority)),
        }
    }

    /// Whether an agent can reach its stop, if it walks and its body fits on the floors at both ends.
    pub(super) fn is_plainly_reachable(&self, slot: u32) -> Option<bool> {
        let (body, steering) = self.store.get(slot);
        let graph = Some(&self.nav.networks[self.groups[body.group].graph].graph).filter(|graph| graph.is_ready())?;
        let from = self.level.cell_at(body.position, steering.cell).filter(|_| steering.gait == Gait::Walk)?;
        graph.joins(from.into(), self.level.floor_under(self.errands[slot].stop.position)?.into())
    }

    /// Tells `motion` what the move order now asks for.
    pub(super) fn steer(&mut self, slot: u32) {
        let (errand, (body, steering)) = (&self.errands[slot], self.store.wake_quietly(slot));
        let (group, stop) = (&self.groups[body.group].settings, errand.stop);
        let party = stop.party.max(self.goals[body.order].users);
        let spot = if self.level.has_height() { stop.position } else { stop.position.with_y(0.0) };
        let air = if self.level.is_flat() { 0.0 } else { stop.position.y.max(spot.y) };
        self.errands.bearings[slot as usize] = match errand.means {
            Means::Route => errand.bearing(group, party),
            _ => {
                SteeringTarget { aim: Aim::at_stop(spot, air, stop.radius, crowd(party)), ..SteeringTarget::default() }
            }
        };
        let errand = &self.errands[slot];
        let steered = matches!(errand.means, Means::Route | Means::Straight);
        let goes = steered && !body.flags.has(Flags::HELD | Flags::ASLEEP);
        body.flags.set(Flags::ROUTED, errand.means != Means::Field);
        if body.marks & Body::ENGAGED != 0 {
            return;
        }
        steering.intent = if goes { Intent::Route } else { Intent::Hold };
        steering.goal = if steered {
            GoalId::OWN
        } else if errand.means == Means::Field {
            body.order
        } else {
            GoalId::ANY
        };
        steering.think *= u16::from(errand.means != Means::Field);
        steering.status = if steering.status == Status::Falling || body.flags.has(Flags::ARRIVED) {
            steering.status
        } else {
            Status::Moving
        };
        steering.nav_cache.forget();
    }

    /// An agent has reached a point of its route.
    pub(super) fn pass(&mut self, slot: u32) {
        if self.errands.get(slot).is_none_or(|errand| errand.means != Means::Route) {
            return;
        }
        let body = self.store.get(slot).0;
        match self.errands[slot].pass(body.position, &self.groups[body.group].settings, self.level.frame.cell) {
            Passing::NotYet => {}
            Passing::Onward => self.steer(slot),
            Passing::Link([start, end]) => {
                let graph = &self.nav.networks[self.groups[body.group].graph].graph;
                match graph.passage(&self.level, start, end).copied() {
                    Some(passage) => self.board(slot, passage),
                    None => self.set_out(slot),
                }
            }
            Passing::Astray => self.set_out(slot),
        }
    }

    /// A crowd slows an agent on its way to a corner.
    pub(super) fn widen(&mut self, slot: u32) {
        let (body, errand) = (self.store.get(slot).0, &mut self.errands.all[slot as usize]);
        let group = &self.groups[body.group];
        let (graph, radius) = (&self.nav.networks[group.graph].graph, group.settings.radius);
        if errand.means == Means::Route && graph.is_ready() {
            let (ground, steps) = (Ground::new(&self.level, graph, radius), WIDENING.map(|radii| radii * radius));
            if ground.widen(&mut errand.route.corners, errand.corner as usize, body.position, steps).is_some() {
                errand.point = 0;
                self.steer(slot);
            }
        }
    }

    pub(super) fn arrive(&mut self, slot: u32) {
        let (id, reached) = (self.store.slots.id(slot), self.errands[slot].failure.is_none());
        if let Some(next) = self.errands[slot].next_stop(reached) {
            self.pending.waypoints.extend(reached.then_some(id));
            return self.begin(slot, next);
        }
        if reached && self.end_walk(slot, Ok(())) {
            self.pending.arrivals.push(id);
        }
        let (body, steering) = self.store.wake_quietly(slot);
        body.flags.set(Flags::ARRIVED, true);
        body.flags.set(Flags::ONWARD, false);
        (steering.status, steering.stall) = (Status::Arrived, 0);
        if body.order != GoalId::OWN {
            self.goals.count(body.order, 0, 1);
        }
        // One that has joined the crowd short of its last leg makes do with where it is.
        let (errand, position) = (&mut self.errands.all[slot as usize], body.position);
        let bearing = &mut self.errands.bearings[slot as usize];
        if errand.means == Means::Route && bearing.aim.is_on_the_way() {
            *bearing =
                SteeringTarget { aim: Aim::at_stop(position, position.y, 0.0, crowd(1)), ..SteeringTarget::default() };
        }
        // One that others have kept from its own spot does not fight them for it.
        let radius = self.groups[body.group].settings.radius;
        if body.order == GoalId::OWN && position.distance(bearing.aim.spot()) > 0.5 * radius + bearing.aim.radius() {
            *bearing = SteeringTarget {
                aim: Aim::at_stop(bearing.aim.spot(), *bearing.aim.air(), *bearing.aim.radius(), crowd(12)),
                ..*bearing
            };
        }
        errand.route.corners = Vec::new();
        if errand.means == Means::Route {
            (errand.means, errand.ticket) = (Means::Straight, None);
        }
    }

    /// Reports, once, that an agent cannot reach its stop. Unless it `goes_near`, it goes on to its next stop or halts.
    pub(super) fn fail(&mut self, slot: u32, reason: Failure, goes_near: bool) {
        if self.errands[slot].failure.replace(reason).is_none() && self.end_walk(slot, Err(reason)) {
            self.pending.failures.push(Failed { id: self.store.slots.id(slot), reason });
        }
        if !goes_near {
            let errand = &mut self.errands[slot];
            (errand.means, errand.route.corners, errand.ticket) = (Means::Halted, Vec::new(), None);
            self.steer(slot);
            // On the next tick, so that a long list of bad stops is never one long wait.
            if self.errands[slot].can_go_on() {
                self.planner.queue.push(&mut self.errands, slot, Urgency::Order(i8::MAX));
            }
        }
    }

    /// An agent can reach its stop, which it perhaps could not before.
    pub(super) fn recover(&mut self, slot: u32) {
        if self.errands[slot].failure.take().is_some() {
            let body = self.store.wake(slot).0;
            if body.flags.has(Flags::ARRIVED) && body.order != GoalId::OWN {
                self.goals.count(body.order, 0, -1);
            }
            body.flags.set(Flags::ARRIVED | Flags::RESIGNED, false);
        }
    }
}
