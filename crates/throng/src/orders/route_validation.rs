//! Checking move orders against the level after an edit, a budget at a time.

use serde::{Deserialize, Serialize};

use super::queue::Urgency;
use super::{Guidance, OrderContext};
use crate::agents::{Flags, Movement};
use crate::nav::{Ends, Revision};
use crate::workers::Workers;

/// The most move orders that are checked in a tick.
const MAX_ORDERS: usize = 2048;
/// The most cells of route that are checked in a tick.
const MAX_CELLS: f32 = 150_000.0;
const ORDERS_PER_PIECE: usize = 64;

/// How far the move orders have been checked against the level.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RouteValidation {
    next_slot: u64,
    /// The level's, when this sweep began.
    revision: Revision,
}

#[derive(Clone, Copy)]
enum Verdict {
    Sound,
    Request(Urgency),
    Restart,
}

impl OrderContext<'_> {
    /// Goes on checking move orders, until all have been checked since the last edit.
    pub(super) fn validate_routes(&mut self, workers: &Workers) {
        if self.nav.is_mending() {
            return;
        }
        let due = self.next_to_validate();
        let verdicts = workers.map(&Vec::from_iter(due.chunks(ORDERS_PER_PIECE)), |piece| {
            Vec::from_iter(piece.iter().map(|&slot| self.judge(slot)))
        });
        for (slot, verdict) in due.into_iter().zip(verdicts.into_iter().flatten()) {
            self.orders.moves[slot].route.revision = self.level.revision();
            match verdict {
                Verdict::Sound => {}
                Verdict::Request(urgency) => self.request_route(slot, urgency),
                Verdict::Restart => self.set_out(slot),
            }
        }
    }

    /// The slots that are this tick's share of the sweep.
    fn next_to_validate(&mut self) -> Vec<u32> {
        let revision = self.level.revision();
        let count = self.orders.moves.all.len() as u64;
        let sweep = &mut self.orders.validation;
        if sweep.next_slot >= count && sweep.revision != revision {
            *sweep = RouteValidation { next_slot: 0, revision };
        }
        let mut due = Vec::new();
        let mut cells = 0.0;
        while sweep.next_slot < count && due.len() < MAX_ORDERS && cells < MAX_CELLS {
            if let Some(order) = self.orders.moves.get(sweep.next_slot as u32) {
                cells += order.route.length_from(0) * self.level.frame.scale;
                due.push(sweep.next_slot as u32);
            }
            sweep.next_slot += 1;
        }
        // Slots that are first used after a sweep has ended need no check.
        if sweep.next_slot >= count {
            sweep.next_slot = u64::MAX;
        }
        due
    }

    fn judge(&self, slot: u32) -> Verdict {
        let order = &self.orders.moves[slot];
        let body = self.store.body(slot);
        let route = &order.route;
        let is_done = body.flags.has(Flags::ARRIVED) && order.failure.is_none();
        if route.revision == self.level.revision() || is_done || order.guidance == Guidance::Waiting {
            return Verdict::Sound;
        }
        let group = &self.groups[body.group];
        let graph = &self.nav.networks[self.groups.graph_for(group, slot)].graph;
        let ground = self.nav.ground(self.level, group, self.groups.graph_for(group, slot));
        let waypoint = order.waypoint;
        let urgent = Verdict::Request(Urgency::Order(waypoint.priority));
        let has_way = || Ends::new(&ground, body.position, waypoint.position, waypoint.radius, false).is_ok();
        match order.guidance {
            _ if !graph.is_ready() => urgent,
            Guidance::Field if self.is_plainly_reachable(slot) == Some(order.failure.is_none()) => Verdict::Sound,
            Guidance::Field => urgent,
            Guidance::Halted if graph.class.movement != Movement::Walk => urgent,
            _ if order.failure.is_some() && has_way() => Verdict::Restart,
            Guidance::Route if !ground.is_open(route, (order.corner as usize).saturating_sub(1)) => urgent,
            Guidance::Route => {
                let next = route.corners[order.corner as usize];
                let end = route.corners[route.corners.len() - 1];
                let left = next.position.distance(body.position) + route.length_from(order.corner as usize);
                let cost = left * route.cost / route.length_from(0).max(1e-6);
                if graph.may_improve(body.position, end.position, cost, route.revision) {
                    Verdict::Request(Urgency::Review)
                } else {
                    Verdict::Sound
                }
            }
            _ => Verdict::Sound,
        }
    }
}
