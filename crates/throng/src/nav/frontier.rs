//! The priority queue of every search over sectors, gates or cells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

/// A min-heap of (non-negative number, index) pairs, which break ties by index.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Frontier(BinaryHeap<Reverse<u64>>);

impl Frontier {
    #[inline(always)]
    pub fn push(&mut self, key: f32, index: u32) {
        self.0.push(Reverse(u64::from(key.to_bits()) << 32 | u64::from(index)));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(f32, u32)> {
        self.0.pop().map(|Reverse(entry)| (f32::from_bits((entry >> 32) as u32), entry as u32))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether `test` holds for every index in it.
    pub fn all(&self, test: impl Fn(usize) -> bool) -> bool {
        self.0.iter().all(|&Reverse(entry)| test(entry as u32 as usize))
    }
}
