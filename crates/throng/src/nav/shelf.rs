//! The patches of tiles near goals, which are solved again each time a goal moves. Unpacking one is a third of that work.

use std::sync::{Mutex, MutexGuard};

use super::patch::Patch;
use crate::level::{Level, SIDE};

/// Chunks have their places by their positions in squares of this many.
const ACROSS: i32 = 16;

/// A patch that is ready for solving, and the chunk that it is of.
pub(super) type Shelved = (Option<u32>, Patch);

/// It changes no result, and is empty in a copy.
pub(super) struct Shelf(Box<[Mutex<Shelved>]>);

impl Default for Shelf {
    fn default() -> Self {
        Self((0..ACROSS * ACROSS).map(|_| Mutex::default()).collect())
    }
}

impl Shelf {
    /// The place of `chunk`, unless another thread is using it.
    pub fn place(&self, level: &Level, chunk: u32) -> Option<MutexGuard<'_, Shelved>> {
        let place = (level.frame.corner(chunk) / SIDE) % ACROSS;
        self.0[(place.y * ACROSS + place.x) as usize].try_lock().ok()
    }

    /// After an edit.
    pub fn forget(&mut self) {
        for place in self.0.iter_mut().filter_map(|place| place.get_mut().ok()) {
            place.0 = None;
        }
    }
}
