//! Running a world's tick in the background.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Command, Outcome, World};
use crate::error::Error;

/// Owns a world, and reads as that world. While a tick runs in the background, it reads as a snapshot from just before.
#[doc(hidden)]
#[derive(Default)]
pub struct Runner {
    /// The world, or while that is away its snapshot.
    shown: Box<World>,
    /// While the world is here, the snapshot that it last had.
    snapshot: Option<Box<World>>,
    away: Option<Away>,
}

struct Away {
    /// A lock and not the thread's result, so that the world comes back even if its tick panics.
    world: Arc<Mutex<Option<Box<World>>>>,
    /// None if no thread could be started.
    thread: Option<JoinHandle<Duration>>,
}

fn step(world: &Mutex<Option<Box<World>>>, start: Instant) -> Duration {
    if let Some(world) = &mut *world.lock().unwrap_or_else(PoisonError::into_inner) {
        world.step();
    }
    start.elapsed()
}

impl Runner {
    pub fn is_away(&self) -> bool {
        self.away.is_some()
    }

    /// Whether [`Self::finish`] would have to wait.
    pub fn is_busy(&self) -> bool {
        self.away.as_ref().and_then(|away| away.thread.as_ref()).is_some_and(|thread| !thread.is_finished())
    }

    /// The world itself, which must not be away.
    pub fn world(&mut self) -> &mut World {
        assert!(!self.is_away(), "the world is running a tick");
        &mut self.shown
    }

    /// Starts a tick and returns, once the snapshot is made.
    pub fn start(&mut self) {
        let start = Instant::now();
        let mut snapshot = self.snapshot.take().unwrap_or_default();
        self.world().update_snapshot(&mut snapshot);
        let world = Arc::new(Mutex::new(Some(std::mem::replace(&mut self.shown, snapshot))));
        let shared = world.clone();
        let thread = std::thread::Builder::new().name("throng-tick".into()).spawn(move || step(&shared, start));
        self.away = Some(Away { world, thread: thread.ok() });
    }

    /// Waits for the tick, if one was started, and returns how long it took with its snapshot.
    pub fn finish(&mut self) -> Option<Duration> {
        let Away { world, thread } = self.away.take()?;
        let took = thread.map_or_else(|| Ok(step(&world, Instant::now())), JoinHandle::join);
        let world = world.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        let mut snapshot = std::mem::replace(&mut self.shown, world);
        snapshot.release_snapshot(&mut self.shown);
        self.snapshot = Some(snapshot);
        Some(took.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }

    /// Frees the memory of the snapshot, unless that is in use.
    pub fn forget_snapshot(&mut self) {
        self.snapshot = None;
    }

    /// While the world is away, answers a command whose [policy](Command::policy) is to be queued. Returns also what
    /// must be applied once the tick has finished.
    pub fn preview(&mut self, command: Command) -> Result<(Outcome, Command), Error> {
        assert!(self.is_away() && command.policy().is_queued, "only a snapshot previews, and only what can be queued");
        self.shown.preview(command)
    }

    /// While the world is away, its snapshot, for a co-op client to show its own shots in.
    pub fn snapshot(&mut self) -> Option<&mut World> {
        self.away.is_some().then_some(&mut self.shown)
    }
}

impl Deref for Runner {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        &self.shown
    }
}

impl Drop for Runner {
    /// No thread may outlive its owner: a game engine can unload this library right afterwards.
    fn drop(&mut self) {
        if let Some(thread) = self.away.take().and_then(|away| away.thread) {
            // A panic has been printed already.
            let _ = thread.join();
        }
    }
}
