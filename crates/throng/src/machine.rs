//! What the machine offers in threads, cores and memory.

use std::thread::JoinHandle;

/// WebAssembly has none, unless it is built with shared memory.
pub(crate) const HAS_THREADS: bool = !cfg!(target_family = "wasm") || cfg!(target_feature = "atomics");

/// Past this many, an automatic count gains little and starves the game's own threads.
const MAX_AUTOMATIC: usize = 16;

/// How many threads a world starts when it is left to choose: one for each big core, and at most 16.
///
/// Every phase of a tick waits for its last piece, which takes a little core three times as long.
#[doc(hidden)]
pub fn automatic_threads() -> usize {
    let usable = std::thread::available_parallelism().map_or(1, usize::from);
    usable.min(big_cores().unwrap_or(usable)).clamp(1, MAX_AUTOMATIC)
}

/// Linux and Android rate each core against the fastest.
#[cfg(not(target_vendor = "apple"))]
fn big_cores() -> Option<usize> {
    if !cfg!(any(target_os = "linux", target_os = "android")) {
        return None;
    }
    let capacity = |core| std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu{core}/cpu_capacity")).ok();
    count_big(&Vec::from_iter((0..).map_while(|core: u32| capacity(core)?.trim().parse().ok())))
}

#[cfg(target_vendor = "apple")]
fn big_cores() -> Option<usize> {
    use sysctl::Sysctl;
    // With its type given, it is read by name, as the sandbox of iOS demands.
    let count = sysctl::Ctl::new_with_type("hw.perflevel0.logicalcpu", sysctl::CtlType::Int, "I").ok()?;
    count.value_string().ok()?.parse().ok()
}

/// A core is big if it has two fifths of the fastest one's capacity.
#[cfg(not(target_vendor = "apple"))]
fn count_big(capacities: &[u32]) -> Option<usize> {
    let fastest = capacities.iter().max()?;
    Some(capacities.iter().filter(|&capacity| capacity * 5 >= fastest * 2).count())
}

/// The bytes in so many megabytes, or all that a 32-bit machine can count.
pub(crate) fn bytes_in(megabytes: u32) -> usize {
    (megabytes as usize).saturating_mul(1 << 20)
}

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

#[cfg(all(test, not(target_vendor = "apple")))]
mod tests {
    use super::count_big;

    #[test]
    fn little_cores_are_left_out() {
        assert_eq!(count_big(&[280, 280, 280, 280, 855, 855, 855, 1024]), Some(4));
        assert_eq!(count_big(&[160, 160, 160, 160, 498, 498, 1024, 1024]), Some(4));
        assert_eq!(count_big(&[1024; 6]), Some(6));
        assert_eq!(count_big(&[]), None);
    }
}
