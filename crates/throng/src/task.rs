//! Work in the background.

use std::thread::JoinHandle;

use crate::machine::HAS_THREADS;

/// Work that runs on a thread of its own, or at once where there are no threads.
#[doc(hidden)]
pub struct Task<T> {
    thread: Option<JoinHandle<T>>,
    result: Option<T>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(name: &str, work: impl FnOnce() -> T + Send + 'static) -> std::io::Result<Self> {
        if !HAS_THREADS {
            return Ok(Self { thread: None, result: Some(work()) });
        }
        Ok(Self { thread: Some(std::thread::Builder::new().name(name.into()).spawn(work)?), result: None })
    }
}

impl<T> Task<T> {
    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the result, or for the work's panic. It is given once.
    pub fn finish(&mut self) -> Option<std::thread::Result<T>> {
        self.thread.take().map(JoinHandle::join).or_else(|| self.result.take().map(Ok))
    }
}

impl<T> Drop for Task<T> {
    /// No thread may outlive its owner: a game engine can unload this library right afterwards.
    fn drop(&mut self) {
        // A panic has been printed already.
        self.finish();
    }
}
