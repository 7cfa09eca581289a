//! The choice of vector instructions, made at run time.

// 32-bit ARM has only scalar code.
#[cfg_attr(target_arch = "arm", allow(unused_imports))]
use fearless_simd::{Level, Simd};

/// Compiles `body` with the instructions of `simd`. All that it calls with vectors must be `#[inline(always)]`.
macro_rules! vectorized {
    ($simd:ident, $body:block) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}

pub(crate) use vectorized;

/// Starts to bring an item into the cache, and does not wait for it. The `index` may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    prefetch_at(items.as_ptr().wrapping_add(index));
}

/// The same for every cache line of some items.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(items: &[T], places: std::ops::Range<usize>) {
    const LINE: usize = 64;
    let first = items.as_ptr().wrapping_add(places.start).cast::<u8>();
    for line in 0..(places.len() * size_of::<T>()).div_ceil(LINE) {
        prefetch_at(first.wrapping_add(line * LINE));
    }
}

#[inline(always)]
pub(crate) fn prefetch_at<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = Level::baseline().as_sse2() {
        prefetch_line(sse2, address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_line(sse2: Sse2, address: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
);

/// A set of vector instructions that this processor has. Every one gives the same results.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    pub(crate) level: Level,
    name: &'static str,
}

impl SimdLevel {
    /// The widest that this processor has, which a new world uses.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// All that this processor has, the widest first and plain scalar code last.
    #[cfg_attr(target_arch = "arm", allow(unused_variables))]
    pub fn available() -> Vec<Self> {
        let found = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (found.as_avx512().map(Simd::level), "AVX-512"),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (found.as_avx2().map(Simd::level), "AVX2"),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (found.as_sse4_2().map(Simd::level), "SSE4.2"),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (found.as_sse2().map(Simd::level), "SSE2"),
            #[cfg(target_arch = "aarch64")]
            (found.as_neon().map(Simd::level), "NEON"),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            (found.as_wasm_simd128().map(Simd::level), "SIMD128"),
            (Some(Level::fallback()), "scalar"),
        ];
        levels.into_iter().filter_map(|(level, name)| Some(Self { level: level?, name })).collect()
    }

    /// Its usual name, such as "AVX2".
    pub fn name(self) -> &'static str {
        self.name
    }
}
