//! Saves for those who join, made on a thread of their own from a copy of the world.

use std::thread::JoinHandle;

use super::Mode;
use super::wire::{Down, framed};
use crate::world::World;

/// How hard it is compressed. That takes far less time than sending what it saves.
const EFFORT: u8 = 5;

/// One that is being made.
pub(super) struct Snapshot {
    pub mode: Mode,
    thread: Option<JoinHandle<Vec<u8>>>,
}

impl Snapshot {
    /// A corrected client's has no agents: those come one by one, the nearest first.
    pub fn begin(world: &World, mode: Mode, notes: Vec<u8>) -> Option<Self> {
        let copy = if mode == Mode::Exact { world.fork() } else { world.fork_without_agents() };
        let work = move || framed(&Down::Snapshot(&copy.save_with_effort(&notes, EFFORT)));
        let thread = std::thread::Builder::new().name("throng snapshot".into()).spawn(work).ok()?;
        Some(Self { mode, thread: Some(thread) })
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Its message. Blocks until that is made.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        self.thread.take()?.join().ok()
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        self.finish();
    }
}
