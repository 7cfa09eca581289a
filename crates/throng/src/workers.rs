//! The threads that a world or a bake owns. Work is cut into the same pieces at any thread count and each piece
//! writes only its own output, so the count never shows in a result.

use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::error::{Error, check};
use crate::machine::{HAS_THREADS, automatic_threads};

/// The most threads that may be asked for.
const MAX_THREADS: u32 = 256;

pub(crate) struct Workers {
    pool: Option<rayon::ThreadPool>,
    handles: Vec<JoinHandle<()>>,
    activity: Mutex<Activity>,
}

/// How many threads have work, and for how long in all more than one has had.
struct Activity {
    busy: usize,
    shared_since: Option<Instant>,
    shared: Duration,
}

impl Workers {
    /// Runs everything on the calling thread.
    pub fn inline() -> Self {
        let activity = Mutex::new(Activity { busy: 0, shared_since: None, shared: Duration::ZERO });
        Self { pool: None, handles: Vec::new(), activity }
    }

    /// Starts `threads` threads; 0 means one for each big core. Where there are no threads, it starts none.
    pub fn new(threads: u32) -> Result<Self, Error> {
        check("threads", threads, 0.0, MAX_THREADS.into())?;
        let count = match threads {
            0 => automatic_threads(),
            _ => threads as usize,
        };
        let mut workers = Self::inline();
        if HAS_THREADS && count > 1 {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
                let builder = std::thread::Builder::new().name(format!("throng-{}", thread.index()));
                workers.handles.push(builder.spawn(|| thread.run())?);
                Ok(())
            });
            workers.pool = Some(pool.build().map_err(|error| Error::Threads { threads, reason: error.to_string() })?);
        }
        Ok(workers)
    }

    pub fn count(&self) -> usize {
        self.handles.len().max(1)
    }

    /// Runs `job` on the pool, so that the calls to [`Self::for_each`] inside it do not each wake the pool anew.
    pub fn enter<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }

    /// Calls `job` once for each piece, on whichever thread is free.
    pub fn for_each<I: Iterator + Send>(&self, pieces: I, job: impl Fn(I::Item) + Sync) {
        self.share(pieces, I::next, job);
    }

    fn share<I: Iterator + Send>(
        &self,
        pieces: I,
        take: impl Fn(&mut I) -> Option<I::Item> + Sync,
        job: impl Fn(I::Item) + Sync,
    ) {
        let threads = self.count().min(pieces.size_hint().1.unwrap_or(usize::MAX));
        if threads <= 1 {
            return pieces.for_each(job);
        }
        let pieces = Mutex::new(pieces);
        let next = || take(&mut pieces.lock().unwrap_or_else(PoisonError::into_inner));
        let work = || {
            self.count_busy(1);
            std::iter::from_fn(next).for_each(&job);
            self.count_busy(-1);
        };
        self.enter(|| fork(threads, &work));
    }

    /// Like [`Self::for_each`], but half of the threads take pieces from the far end. From one pass to the next a piece
    /// then mostly stays with the cache that has it.
    pub fn for_each_from_both_ends<I: DoubleEndedIterator + Send>(&self, pieces: I, job: impl Fn(I::Item) + Sync) {
        let take = |pieces: &mut I| match rayon::current_thread_index() {
            Some(index) if index % 2 == 1 => pieces.next_back(),
            _ => pieces.next(),
        };
        self.share(pieces, take, job);
    }

    /// Runs a job that needs one thread beside one that shares its work among the rest.
    pub fn beside(&self, single: impl FnOnce() + Send, shared: impl FnOnce() + Send) {
        let counted = || {
            self.count_busy(1);
            single();
            self.count_busy(-1);
        };
        self.join(counted, shared);
    }

    /// Starts `longer` at once, and leaves `shorter` to a thread that is free.
    pub fn join<A: Send, B: Send>(
        &self,
        longer: impl FnOnce() -> A + Send,
        shorter: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match &self.pool {
            Some(pool) => pool.join(longer, shorter),
            None => (longer(), shorter()),
        }
    }

    fn count_busy(&self, change: isize) {
        let activity = &mut *self.activity.lock().unwrap_or_else(PoisonError::into_inner);
        activity.busy = activity.busy.wrapping_add_signed(change);
        if activity.busy > 1 {
            activity.shared_since.get_or_insert_with(Instant::now);
        } else if let Some(since) = activity.shared_since.take() {
            activity.shared += since.elapsed();
        }
    }

    /// For how long in all more than one thread has had work.
    pub fn shared_time(&self) -> Duration {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner).shared
    }

    /// The results of `job`, in the order of `inputs`.
    pub fn map<T: Sync, R: Send>(&self, inputs: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let mut results: Vec<Option<R>> = inputs.iter().map(|_| None).collect();
        self.for_each(inputs.iter().zip(&mut results), |(input, result)| *result = Some(job(input)));
        results.into_iter().flatten().collect()
    }
}

fn fork(threads: usize, job: &(impl Fn() + Sync)) {
    if threads == 1 {
        job();
    } else {
        rayon::join(|| fork(threads / 2, job), || fork(threads - threads / 2, job));
    }
}

impl Drop for Workers {
    /// No thread may outlive its owner: a game engine can unload this library right afterwards.
    fn drop(&mut self) {
        self.pool = None;
        for handle in self.handles.drain(..) {
            // A worker that panicked has already passed its panic to the caller.
            let _ = handle.join();
        }
    }
}

/// Buffers that pieces of work borrow and return, so that a warm tick does not allocate them again.
#[derive(Default)]
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T: Default> Spares<T> {
    pub fn with<R>(&self, job: impl FnOnce(&mut T) -> R) -> R {
        let shelf = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spare = shelf().pop().unwrap_or_default();
        let result = job(&mut spare);
        shelf().push(spare);
        result
    }
}

/// Makes a copy of working memory an empty one.
macro_rules! clones_empty {
    ($type:ty $(, $parameter:ident)?) => {
        impl$(<$parameter: Default>)? Clone for $type {
            fn clone(&self) -> Self {
                Self::default()
            }
        }
    };
}

pub(crate) use clones_empty;

clones_empty!(Spares<T>, T);
