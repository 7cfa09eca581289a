//! The choice of vector instructions, made at run time.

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
            (Some(Level::fallback()), "scalar"),
        ];
        levels.into_iter().filter_map(|(level, name)| Some(Self { level: level?, name })).collect()
    }

    /// Its usual name, such as "AVX2".
    pub fn name(self) -> &'static str {
        self.name
    }
}
