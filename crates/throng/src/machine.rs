//! What the machine offers in threads, cores and memory.

use std::sync::LazyLock;

/// WebAssembly has none, unless it is built with shared memory.
pub(crate) const HAS_THREADS: bool = !cfg!(target_family = "wasm") || cfg!(target_feature = "atomics");

/// Past this many, an automatic count gains little and starves the game's own threads.
const MAX_AUTOMATIC: usize = 16;

/// How many threads a world starts when it is left to choose: one for each big core, and at most 16.
///
/// Every phase of a tick waits for its last piece, which takes a little core three times as long.
#[doc(hidden)]
pub fn automatic_threads() -> usize {
    static BIG_CORES: LazyLock<Option<usize>> = LazyLock::new(big_cores);
    let usable = std::thread::available_parallelism().map_or(1, usize::from);
    usable.min(BIG_CORES.unwrap_or(usable)).clamp(1, MAX_AUTOMATIC)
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
