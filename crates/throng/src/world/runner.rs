//! Running a world's tick in the background.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Command, Outcome, World};
use crate::error::Error;
use crate::task::Task;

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
    /// None if no thread could be started.
    task: Option<Task<Duration>>,
    /// A lock and not the task's result, so that the world comes back even if its tick panics.
    world: Arc<Mutex<Option<Box<World>>>>,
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
        self.away.as_ref().and_then(|away| away.task.as_ref()).is_some_and(|task| !task.is_finished())
    }

    /// The world itself, which must not be away.
    pub fn world(&mut self) -> &mut World {
        assert!(!self.is_away(), "the world is running a tick");
        &mut self.shown
    }

    /// Starts a tick and returns, once the snapshot is made. Where there are no threads, it runs the tick first.
    pub fn start(&mut self) {
        let start = Instant::now();
        let mut snapshot = self.snapshot.take().unwrap_or_default();
        self.world().update_snapshot(&mut snapshot);
        let world = Arc::new(Mutex::new(Some(std::mem::replace(&mut self.shown, snapshot))));
        let shared = world.clone();
        let task = Task::start("throng-tick", move || step(&shared, start));
        self.away = Some(Away { task: task.ok(), world });
    }

    /// Waits for the tick, if one was started, and returns how long it took with its snapshot.
    pub fn finish(&mut self) -> Option<Duration> {
        let Away { task, world } = self.away.take()?;
        let took = task.and_then(|mut task| task.finish()).unwrap_or_else(|| Ok(step(&world, Instant::now())));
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
