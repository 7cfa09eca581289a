//! The agents that wait for the planner, the most urgent first and then in the order they came.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::MoveOrders;

/// An order's priority, or less than any for an agent that has a route and may find a better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Urgency {
    Review,
    Order(i8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Ticket {
    urgency: Urgency,
    number: Reverse<u32>,
    /// Whether the planner has begun on it.
    pub taken: bool,
}

impl Ticket {
    pub fn take(self) -> Self {
        Self { taken: true, ..self }
    }
}

/// A ticket that is no longer its move order's is passed over.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Queue {
    heap: BinaryHeap<(Ticket, u32)>,
    issued: u32,
}

impl Queue {
    /// An agent that waits already keeps its place, unless this is more urgent.
    pub fn push(&mut self, moves: &mut MoveOrders, slot: u32, urgency: Urgency) {
        if moves[slot].ticket.is_some_and(|ticket| ticket.urgency >= urgency) {
            return;
        }
        if self.heap.len() > 2 * moves.all.len() + 1024 {
            self.heap.retain(|&(ticket, slot)| moves[slot].ticket == Some(ticket));
        }
        self.issued = self.issued.wrapping_add(1);
        let ticket = Ticket { urgency, number: Reverse(self.issued), taken: false };
        moves[slot].ticket = Some(ticket);
        self.heap.push((ticket, slot));
    }

    pub fn pop(&mut self, moves: &MoveOrders) -> Option<(Ticket, u32)> {
        std::iter::from_fn(|| self.heap.pop()).find(|&(ticket, slot)| moves[slot].ticket == Some(ticket))
    }

    /// Gives back what [`Self::pop`] took.
    pub fn put_back(&mut self, entry: (Ticket, u32)) {
        self.heap.push(entry);
    }

    /// The slots of its entries, in no order.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.heap.iter().map(|entry| entry.1)
    }

    /// A few may no longer be waiting.
    pub fn len(&self) -> usize {
        self.heap.len()
    }
}
