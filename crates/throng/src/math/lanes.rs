//! Eight numbers, or eight vectors, worked on at once. The width is fixed, so every SIMD level gives the same bits.

use std::ops::{Add, Mul, Sub};

use bytemuck::NoUninit;
use fearless_simd::{Simd, f32x4, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use glam::Vec3;

pub(crate) const LANES: usize = 8;

/// One number for each lane, in memory.
pub(crate) type Row = [f32; LANES];

/// One vector for each lane, in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rows(pub [Row; 3]);

impl Rows {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = vector.into();
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide3<S> {
        Wide3 { x: load(simd, &self.0[0]), y: load(simd, &self.0[1]), z: load(simd, &self.0[2]) }
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, row: &Row) -> f32x8<S> {
    f32x8::load_array_ref(simd, row)
}

/// One vector for each lane, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Wide3<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

impl<S: Simd> Wide3<S> {
    #[inline(always)]
    pub fn store(self) -> Rows {
        Rows([self.x.to_array(), self.y.to_array(), self.z.to_array()])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    /// At unit length, or still next to nothing if it was.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * self.length().max(1e-9).recip()
    }

    /// With its length cut to `limit`.
    #[inline(always)]
    pub fn limit(self, limit: f32x8<S>) -> Self {
        self * (limit / self.length().max(1e-12)).min(1.0)
    }

    /// The same, where it is seldom too long.
    #[inline(always)]
    pub fn limit_seldom(self, limit: f32x8<S>) -> Self {
        if self.dot(self).simd_lt(limit * limit * 0.98).all_true() { self } else { self.limit(limit) }
    }

    #[inline(always)]
    pub fn select(mask: mask32x8<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y), z: mask.select(yes.z, no.z) }
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f32x8<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

/// Like `array::map`, which the compiler may leave as a call.
#[inline(always)]
pub(crate) fn map_lanes<T, U>([a, b, c, d, e, f, g, h]: [T; LANES], map: impl Fn(T) -> U) -> [U; LANES] {
    [map(a), map(b), map(c), map(d), map(e), map(f), map(g), map(h)]
}

/// The four words from byte `offset` of each of `records`, as a vector for each word.
#[inline(always)]
pub(crate) fn gather<S: Simd, T: NoUninit>(simd: S, records: [&T; LANES], offset: usize) -> [f32x8<S>; 4] {
    const { assert!(cfg!(target_endian = "little"), "lanes take small fields apart by shifting") };
    let mut quads = [f32x4::splat(simd, 0.0); LANES];
    for lane in 0..LANES {
        let bytes = &bytemuck::bytes_of(records[lane])[offset..offset + 16];
        quads[lane] = f32x4::load_array(simd, bytemuck::pod_read_unaligned(bytes));
    }
    let [a, b, c, d, e, f, g, h] = quads;
    // Lanes four apart share a vector, so that no shuffle crosses the halves of a wide register.
    let ((a, b), (c, d)) =
        (interleave_halves(a.combine(e), c.combine(g)), interleave_halves(b.combine(f), d.combine(h)));
    let ((x, y), (z, w)) = (interleave_halves(a, c), interleave_halves(b, d));
    [x, y, z, w]
}

/// Interleaves the low halves of `a` and `b`, and apart from them the high halves.
#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let [low, high] = unpack(avx2, a.to_array(), b.to_array());
        return (f32x8::load_array(a.simd, low), f32x8::load_array(a.simd, high));
    }
    let (a, b) = (a.split(), b.split());
    let (first, second) = (a.0.interleave(b.0), a.1.interleave(b.1));
    (first.0.combine(second.0), first.1.combine(second.1))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn unpack(avx2: Avx2, a: Row, b: Row) -> [Row; 2] {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let (a, b) = (bytemuck::cast(a), bytemuck::cast(b));
        [bytemuck::cast(_mm256_unpacklo_ps(a, b)), bytemuck::cast(_mm256_unpackhi_ps(a, b))]
    }
);

/// Turns eight rows into eight columns.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, rows: [&Row; LANES]) -> [Row; LANES] {
    let (low, high) = (gather(simd, rows, 0), gather(simd, rows, 16));
    let mut columns = [[0.0; LANES]; LANES];
    for part in 0..4 {
        (columns[part], columns[part + 4]) = (low[part].to_array(), high[part].to_array());
    }
    columns
}

#[inline(always)]
pub(crate) fn bits<S: Simd>(words: f32x8<S>) -> u32x8<S> {
    words.bitcast()
}

/// Byte number `place` of each lane, as a signed number.
#[inline(always)]
pub(crate) fn byte<S: Simd>(words: u32x8<S>, place: u32) -> f32x8<S> {
    ((words << (24 - 8 * place)).bitcast::<i32x8<S>>() >> 24).to_float()
}

/// Each lane as the bytes of a [`Direction`](super::Direction).
#[inline(always)]
pub(crate) fn pack_directions<S: Simd>(way: Wide3<S>) -> u32x8<S> {
    to_byte(way.x) | to_byte(way.y) << 8 | to_byte(way.z) << 16
}

#[inline(always)]
fn to_byte<S: Simd>(part: f32x8<S>) -> u32x8<S> {
    // Adding 1.5 × 2²³ leaves the nearest integer in the low bits.
    bits(part * 127.0 + 12_582_912.0) & 0xff
}

/// [`scramble`](super::scramble) for each lane.
#[inline(always)]
pub(crate) fn scramble<S: Simd>(keys: u32x8<S>) -> u32x8<S> {
    let mixed = keys * 0x9e37_79b9;
    (mixed ^ mixed >> 15) * 0x85eb_ca6b
}

/// The first eight of `rows`. If there are fewer, the last is repeated.
#[inline(always)]
pub(crate) fn whole_block<'a, T: Copy>(rows: &'a [T], spare: &'a mut Option<[T; LANES]>) -> &'a [T; LANES] {
    rows.first_chunk().unwrap_or_else(|| spare.insert(std::array::from_fn(|lane| rows[lane.min(rows.len() - 1)])))
}

/// The same, as one for each lane.
#[inline(always)]
pub(crate) fn filled<'a, T: Copy>(rows: &'a [T], spare: &'a mut Option<[T; LANES]>) -> [&'a T; LANES] {
    whole_block(rows, spare).each_ref()
}

/// The places of the set bits, ascending.
#[inline(always)]
pub(crate) fn each(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
