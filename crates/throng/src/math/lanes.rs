//! Eight numbers, or eight vectors, worked on at once. The width is fixed, so every SIMD level gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};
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

/// Turns eight rows into eight columns.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, rows: [&Row; LANES]) -> [Row; LANES] {
    let mut vectors = [load(simd, rows[0]); LANES];
    for lane in 1..LANES {
        vectors[lane] = load(simd, rows[lane]);
    }
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..LANES / 2 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = before[pair].interleave(before[pair + LANES / 2]);
        }
    }
    let mut columns = [[0.0; LANES]; LANES];
    for lane in 0..LANES {
        columns[lane] = vectors[lane].to_array();
    }
    columns
}

/// Byte number `place` of each lane, as a signed number.
#[inline(always)]
pub(crate) fn byte<S: Simd>(words: u32x8<S>, place: u32) -> f32x8<S> {
    ((words << (24 - 8 * place)).bitcast::<i32x8<S>>() >> 24).to_float()
}
