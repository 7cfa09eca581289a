//! A tick's share of finding routes, and of checking the errands that an edit may concern.

use serde::{Deserialize, Serialize};

use super::World;
use crate::agents::{Flags, Movement};
use crate::event::Failure;
use crate::id::GoalId;
use crate::math::{Purpose, Random};
use crate::nav::{Answer, Ends, Ground, Node, Revision, RouteRequest};
use crate::orders::{Means, Ticket, Urgency};
use crate::time::ticks;
use crate::workers::Workers;

/// The most errands that are checked in a tick after an edit, and the most cells of route; in pieces of this many.
const AUDITS: usize = 2048;
const AUDITED_CELLS: f32 = 150_000.0;
const PIECE: usize = 64;
/// The most requests that are passed over in one round, for a graph that is not built or a group order's first route.
const PASSED_OVER: usize = 64;
/// The steps that a request counts as when it needs no search, and when a goal's node must be found for it.
const CHECK: usize = 4;
const LOCATE: usize = 200;
/// One request in this many is searched although a route is known.
const AFRESH: u64 = 64;
/// How many imperfect routes there are between two sectors.
const VARIANTS: u64 = 4;

/// How far the errands have been checked against the level.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Audit {
    /// The next slot, and the level's revision when this sweep began.
    slot: usize,
    revision: Revision,
}

#[derive(Clone, Copy)]
enum Verdict {
    Sound,
    Ask(Urgency),
    Restart,
}

impl World {
    pub(super) fn plan(&mut self, workers: &Workers) {
        let lifetime = ticks(self.settings.route_lifetime, self.settings.tick_rate);
        self.audit(workers);
        let budget = self.settings.route_budget as usize;
        let (mut spent, mut located) = (self.planner.debt, None);
        while spent < budget {
            while self.planner.take(|job| self.errands[job.slot].ticket != Some(job.ticket)).is_some() {}
            spent += self.take_requests(budget - spent, &mut located);
            if self.planner.jobs.is_empty() {
                break;
            }
            spent +=
                self.planner.run_round(&self.level, &self.groups, &mut self.nav, budget.saturating_sub(spent), workers);
            while let Some((slot, Some(answer))) = self.planner.take(|job| job.answer.is_some()) {
                self.adopt(slot, answer);
            }
        }
        (self.planner.work, self.planner.debt) = (spent - self.planner.debt, spent.saturating_sub(budget));
        self.nav.cache.trim(self.tick.saturating_sub(lifetime.into()), (self.settings.route_memory_mb as usize) << 20);
    }

    /// Fills the planner's round, and settles the requests that need no search. Returns the steps that those took.
    fn take_requests(&mut self, budget: usize, located: &mut Option<(usize, GoalId, Option<Node>)>) -> usize {
        let (mut spent, mut passed) = (0, Vec::new());
        while self.planner.has_room() && spent < budget && passed.len() < PASSED_OVER {
            let Some((ticket, slot)) = self.planner.queue.pop(&self.errands) else { break };
            let (errand, body) = (&self.errands[slot], self.store.get(slot).0);
            let ready = self.nav.networks[self.groups[body.group].graph].graph.is_ready();
            if !ready || body.flags.has(Flags::CARRIED) || self.planner.is_leading(errand.stop.order_id) {
                passed.push((ticket, slot));
                continue;
            }
            self.errands[slot].ticket = None;
            spent += CHECK;
            match self.errands[slot].means {
                Means::Halted if self.errands[slot].can_go_on() => {
                    let next = self.errands[slot].next_stop(false);
                    next.into_iter().for_each(|stop| self.begin(slot, stop));
                }
                Means::Halted | Means::Field if self.store.get(slot).0.order != GoalId::OWN => {
                    spent += self.check_field(slot, located)
                }
                Means::Waiting | Means::Route => self.ask(slot, ticket.take()),
                _ => {}
            }
        }
        passed.into_iter().for_each(|entry| self.planner.queue.put_back(entry));
        spent
    }

    fn ask(&mut self, slot: u32, ticket: Ticket) {
        self.errands[slot].ticket = Some(ticket);
        let (body, stop, seed) = (self.store.get(slot).0, self.errands[slot].stop, self.settings.seed);
        let id = self.store.slots.id(slot).0;
        let request = RouteRequest {
            start: body.position,
            goal: stop.position,
            reach: stop.radius,
            nearby: stop.nearby,
            imperfection: self.groups[body.group].settings.imperfection,
            variant: Random::new(seed, Purpose::Whim, Random::new(seed, Purpose::Whim, id, 0).below(VARIANTS), 1)
                .bits(),
            order_id: stop.order_id,
            afresh: stop.order_id == 0 && Random::new(seed, Purpose::Review, id, self.tick).below(AFRESH) == 0,
            shortest: false,
        };
        self.planner.add(slot, ticket, body.group, request);
    }

    /// Finds out whether an agent's field leads to its goal. `located` is the last goal that was looked for.
    fn check_field(&mut self, slot: u32, located: &mut Option<(usize, GoalId, Option<Node>)>) -> usize {
        let ((body, steering), stop) = (self.store.get(slot), self.errands[slot].stop);
        let (group, goal) = (&self.groups[body.group], &self.goals[body.order]);
        let network = &self.nav.networks[group.graph];
        let known = located.filter(|known| (known.0, known.1) == (group.graph, body.order));
        let end =
            located.insert(known.unwrap_or_else(|| (group.graph, body.order, network.source(&self.level, goal)))).2;
        let start = network.graph.node_of(&self.level, &group.settings, body.position, steering);
        let reachable = end.map_or(Some(false), |end| network.graph.joins(start?, end));
        let off_the_floor = goal.floor.is_none() && group.settings.movement != Movement::Fly;
        let reason = if off_the_floor { Failure::of_point(&self.level, stop.position) } else { Failure::NoRoute };
        // An agent that is off the graph, or whose goal has an edge to reach, may yet get there.
        let unknown = stop.radius > self.level.bounds().nearest(stop.position).distance(stop.position);
        let beyond = !self.level.frame.whole().contains(self.level.frame.column(stop.position));
        let reason = if beyond { Failure::OutsideLevel } else { reason };
        match reachable.filter(|&reachable| reachable || !unknown) {
            Some(false) => self.fail(slot, reason, stop.nearby),
            Some(true) if self.errands[slot].means == Means::Halted => self.set_out(slot),
            Some(true) => self.recover(slot),
            None => {}
        }
        LOCATE * usize::from(known.is_none())
    }

    fn adopt(&mut self, slot: u32, mut answer: Answer) {
        answer.tell(&mut self.nav.cache, self.tick);
        self.errands[slot].ticket = None;
        match answer.failure {
            Some(reason) => self.fail(slot, reason, answer.route.is_some()),
            None => self.recover(slot),
        }
        if let Some(route) = answer.route {
            let errand = &mut self.errands[slot];
            (errand.corner, errand.point) = (u32::from(route.corners.len() > 1), 0);
            (errand.means, errand.route) = (Means::Route, route);
            self.store.wake(slot).1.stall = 0;
            self.steer(slot);
        }
    }

    /// An agent cannot get on along its route, or back to its place.
    pub(super) fn reroute(&mut self, slot: u32) {
        match self.errands.get(slot).map(|errand| (errand.means, errand.stop.priority)) {
            Some((Means::Route, priority)) => {
                self.planner.queue.push(&mut self.errands, slot, Urgency::Order(priority))
            }
            Some((Means::Field, _)) if self.errands[slot].failure.is_none() => self.fail(slot, Failure::NoRoute, true),
            Some((Means::Straight, _)) if !self.level.is_endless() => self.set_out(slot),
            _ => {}
        }
    }

    /// Goes on checking errands, until all have been checked since the last edit.
    fn audit(&mut self, workers: &Workers) {
        let (revision, count) = (self.level.revision(), self.errands.all.len());
        if self.audit.slot >= count && self.audit.revision != revision {
            self.audit = Audit { slot: 0, revision };
        }
        let (mut due, mut cells) = (Vec::new(), 0.0);
        while self.audit.slot < count && due.len() < AUDITS && cells < AUDITED_CELLS {
            if let Some(errand) = self.errands.get(self.audit.slot as u32) {
                cells += errand.route.length_from(0) * self.level.frame.scale;
                due.push(self.audit.slot as u32);
            }
            self.audit.slot += 1;
        }
        // Slots that are first used after a sweep has ended need no check.
        self.audit.slot = if self.audit.slot < count { self.audit.slot } else { usize::MAX };
        let verdicts = workers.map(&Vec::from_iter(due.chunks(PIECE)), |piece| {
            Vec::from_iter(piece.iter().map(|&slot| self.judge(slot)))
        });
        for (slot, verdict) in due.into_iter().zip(verdicts.into_iter().flatten()) {
            self.errands[slot].route.revision = revision;
            match verdict {
                Verdict::Sound => {}
                Verdict::Ask(urgency) => self.planner.queue.push(&mut self.errands, slot, urgency),
                Verdict::Restart => self.set_out(slot),
            }
        }
    }

    fn judge(&self, slot: u32) -> Verdict {
        let (errand, body) = (&self.errands[slot], self.store.get(slot).0);
        let (group, route, stop) = (&self.groups[body.group], &errand.route, errand.stop);
        let graph = &self.nav.networks[group.graph].graph;
        let done = body.flags.has(Flags::ARRIVED) && errand.failure.is_none();
        if route.revision == self.level.revision() || done || errand.means == Means::Waiting {
            return Verdict::Sound;
        }
        let (ground, urgent) =
            (Ground::new(&self.level, graph, group.settings.radius), Verdict::Ask(Urgency::Order(stop.priority)));
        let plainly = || self.is_plainly_reachable(slot);
        match errand.means {
            _ if !graph.is_ready() => urgent,
            Means::Field if plainly() == Some(errand.failure.is_none()) => Verdict::Sound,
            Means::Field => urgent,
            Means::Halted if graph.class.movement != Movement::Walk => urgent,
            _ if errand.failure.is_some()
                && Ends::new(&ground, body.position, stop.position, stop.radius, false).is_ok() =>
            {
                Verdict::Restart
            }
            Means::Route if !ground.is_open(route, (errand.corner as usize).saturating_sub(1)) => urgent,
            Means::Route => {
                let (next, end) = (route.corners[errand.corner as usize], route.corners[route.corners.len() - 1]);
                let left = next.position.distance(body.position) + route.length_from(errand.corner as usize);
                let cost = left * route.cost / route.length_from(0).max(1e-6);
                if graph.may_improve(body.position, end.position, cost, route.revision) {
                    Verdict::Ask(Urgency::Review)
                } else {
                    Verdict::Sound
                }
            }
            _ => Verdict::Sound,
        }
    }
}
