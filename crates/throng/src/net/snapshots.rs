//! Saves for those who join, made on a thread of their own from a copy of the world.

use super::Mode;
use super::wire::{Down, framed};
use crate::task::Task;
use crate::world::World;

/// How hard it is compressed. That takes far less time than sending what it saves.
const EFFORT: u8 = 5;

/// One that is being made.
pub(super) struct Snapshot {
    pub mode: Mode,
    task: Task<Vec<u8>>,
}

impl Snapshot {
    /// A corrected client's has no agents: those come one by one, the nearest first.
    pub fn begin(world: &World, mode: Mode, notes: Vec<u8>) -> Option<Self> {
        let copy = if mode == Mode::Exact { world.fork() } else { world.fork_without_agents() };
        let work = move || framed(&Down::Snapshot(&copy.save_with_effort(&notes, EFFORT)));
        Some(Self { mode, task: Task::start("throng snapshot", work).ok()? })
    }

    pub fn is_finished(&self) -> bool {
        self.task.is_finished()
    }

    /// Its message. Blocks until that is made.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        self.task.finish()?.ok()
    }
}
