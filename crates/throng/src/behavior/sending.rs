//! A script's move orders, which take agents from their behaviours: at once, or through the backlog.

use super::BehaviorContext;
use crate::error::Error;
use crate::id::AgentId;
use crate::orders::{Destination, Errand, Order};
use crate::spatial::AHEAD;
use crate::time::per_tick;

/// The work of a sixtieth of a second: the agents that an order reaches, or the places of a formation that are found.
const AGENTS_BUDGET: usize = 4096;
const PLACES_BUDGET: usize = 10_240;

impl BehaviorContext<'_> {
    pub fn send(&mut self, ids: &[AgentId], destination: &Destination, order: Order) -> Result<(), Error> {
        let Some((mut dispatch, slots)) = self.orders().prepare_dispatch(ids, destination, order)? else {
            return Ok(());
        };
        if self.orders.backlog.must_take(&dispatch, &slots) {
            self.orders.backlog.add(dispatch, &slots);
            return Ok(());
        }
        dispatch.finish_arranging(self.level);
        self.orders.moves.reserve(self.store.slots.len());
        self.for_slots(&slots, |context, place, slot| {
            context.orders.backlog.withdraw(slot);
            context.give(slot, dispatch.errand(place));
        });
        Ok(())
    }

    fn give(&mut self, slot: u32, errand: Errand) {
        self.make_way_for_order(slot);
        self.orders().dispatch(slot, errand);
    }

    fn for_slots(&mut self, slots: &[u32], action: impl Fn(&mut Self, usize, u32)) {
        for (place, &slot) in slots.iter().enumerate() {
            if let Some(&later) = slots.get(place + AHEAD) {
                self.prefetch(later);
            }
            action(self, place, slot);
        }
    }

    /// One tick's share of the orders that wait.
    pub fn work_off_backlog(&mut self) {
        let budget = per_tick(AGENTS_BUDGET, self.settings.tick_rate);
        let left = budget - self.orders().renew_ways(budget);
        if !self.orders.backlog.has_orders() {
            return;
        }
        // The rest get on while a formation is arranged, but slowly.
        let has_arranged = self.orders.backlog.arrange(self.level, per_tick(PLACES_BUDGET, self.settings.tick_rate));
        let turns = self.orders.backlog.next_turns(if has_arranged { budget / 8 } else { left.max(budget / 8) });
        self.for_slots(&turns, |context, _, slot| {
            // What is queued after its first order comes with it.
            let mut next = context.orders.backlog.take(slot, |_| true);
            while let Some(errand) = next {
                context.give(slot, errand);
                next = context.orders.backlog.take(slot, |errand| errand.queued);
            }
        });
    }

    /// Gives an agent at once all the orders that wait for it.
    pub fn give_waiting_orders(&mut self, slot: u32) {
        self.orders.backlog.arrange_for(self.level, slot);
        while let Some(errand) = self.orders.backlog.take(slot, |_| true) {
            self.give(slot, errand);
        }
    }
}
