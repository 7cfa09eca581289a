//! Acting, in row order, on what the movement phase could not do from many threads.

use super::World;
use crate::motion::Report;

/// The most agents in a tick that look for a wider way round a crowded corner.
const MOST_WIDENED: usize = 96;

impl World {
    pub(super) fn act_on_reports(&mut self) {
        let mut reports = std::mem::take(&mut self.scratch.motion.reports);
        self.state.stuck = reports.iter_mut().map(|report| std::mem::take(&mut report.stuck) as usize).sum();
        self.rest_and_wake(&mut reports);
        self.widen_corners(&mut reports);
        // These may end orders, whose requests for tiles must be in by then.
        self.advance_orders(&mut reports);
        let mut behavior = self.behavior();
        for slot in reports.iter_mut().flat_map(|report| report.jostled.drain(..)) {
            behavior.return_if_displaced(slot);
        }
        let mut combat = self.combat();
        for slot in reports.iter_mut().flat_map(|report| report.attackers.drain(..)) {
            combat.reach_target(slot);
        }
        // Last, since a fall may kill.
        for slot in reports.iter_mut().flat_map(|report| report.lost.drain(..)) {
            combat.recover(slot);
        }
        self.scratch.motion.reports = reports;
    }

    fn rest_and_wake(&mut self, reports: &mut [Report]) {
        let mut orders = self.orders();
        for report in reports {
            orders.nav.requests.append(&mut report.requests);
            for (slot, watches) in report.settled.drain(..) {
                orders.rest(slot, watches);
            }
            for slot in report.woken.drain(..) {
                orders.store.wake_quietly(slot);
            }
        }
    }

    /// Those who are crowded take turns.
    fn widen_corners(&mut self, reports: &mut [Report]) {
        let crowded = reports.iter().map(|report| report.crowded.len()).sum::<usize>();
        let stride = crowded.div_ceil(MOST_WIDENED).max(1) as u64;
        let mut orders = self.orders();
        for (slot, turn) in reports.iter_mut().flat_map(|report| report.crowded.drain(..)).zip(orders.tick..) {
            if turn % stride == 0 {
                orders.widen(slot);
            }
        }
    }

    fn advance_orders(&mut self, reports: &mut [Report]) {
        let mut orders = self.orders();
        for report in reports {
            for &slot in &report.arrivals {
                orders.store.prefetch(slot);
                orders.orders.moves.prefetch_order(slot);
            }
            for slot in report.strays.drain(..) {
                orders.reroute(slot);
            }
            for slot in report.arrivals.drain(..) {
                orders.arrive(slot);
            }
            for &slot in &report.passed {
                orders.store.prefetch(slot);
                orders.orders.moves.prefetch_order(slot);
            }
            orders.orders.moves.prefetch(&report.passed);
            for slot in report.passed.drain(..) {
                orders.pass(slot);
            }
            for slot in report.boarding.drain(..) {
                orders.board_by_field(slot);
            }
            for slot in report.displaced.drain(..) {
                orders.return_to_post(slot);
            }
            for (slot, guard) in report.blockaded.drain(..) {
                orders.avoid_guard(slot, guard);
            }
        }
    }
}
