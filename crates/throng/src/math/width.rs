//! Lets one kernel work on one set of eight lanes, or on two side by side where the processor has sixteen.

use bytemuck::NoUninit;
use fearless_simd::{Select, Simd, f32x8, f32x16, mask32x8, mask32x16, prelude::*, u32x8, u32x16};

use super::lanes::{LANES, Row, gather, load};

pub(crate) trait Width<S: Simd>: Copy {
    type Floats: SimdFloat<S, Element = f32, Mask = Self::Mask, Bits = Self::Words>;
    type Words: SimdInt<S, Element = u32, Mask = Self::Mask>;
    type Mask: SimdMask<S> + Select<Self::Floats> + Select<Self::Words>;
    /// One `T` for each set of lanes.
    type Sets<T: Copy>: Copy;

    /// `row` in every set.
    fn load(simd: S, row: &Row) -> Self::Floats;
    fn bits(floats: Self::Floats) -> Self::Words;
    /// [`gather`] from the record that `part` finds for each of `owners`.
    fn gather<'a, O, T: NoUninit>(
        simd: S,
        owners: Self::Sets<[&'a O; LANES]>,
        part: impl Fn(&'a O) -> &'a T + Copy,
        offset: usize,
    ) -> [Self::Floats; 4];
}

#[derive(Clone, Copy)]
pub(crate) struct Single;

#[derive(Clone, Copy)]
pub(crate) struct Double;

impl<S: Simd> Width<S> for Single {
    type Floats = f32x8<S>;
    type Words = u32x8<S>;
    type Mask = mask32x8<S>;
    type Sets<T: Copy> = T;

    #[inline(always)]
    fn load(simd: S, row: &Row) -> f32x8<S> {
        load(simd, row)
    }

    #[inline(always)]
    fn bits(floats: f32x8<S>) -> u32x8<S> {
        floats.bitcast()
    }

    #[inline(always)]
    fn gather<'a, O, T: NoUninit>(
        simd: S,
        owners: [&'a O; LANES],
        part: impl Fn(&'a O) -> &'a T + Copy,
        offset: usize,
    ) -> [f32x8<S>; 4] {
        gather(simd, super::lanes::map_lanes(owners, part), offset)
    }
}

impl<S: Simd> Width<S> for Double {
    type Floats = f32x16<S>;
    type Words = u32x16<S>;
    type Mask = mask32x16<S>;
    type Sets<T: Copy> = [T; 2];

    #[inline(always)]
    fn load(simd: S, row: &Row) -> f32x16<S> {
        load(simd, row).combine(load(simd, row))
    }

    #[inline(always)]
    fn bits(floats: f32x16<S>) -> u32x16<S> {
        floats.bitcast()
    }

    #[inline(always)]
    fn gather<'a, O, T: NoUninit>(
        simd: S,
        [first, second]: [[&'a O; LANES]; 2],
        part: impl Fn(&'a O) -> &'a T + Copy,
        offset: usize,
    ) -> [f32x16<S>; 4] {
        let [a, b, c, d] = Single::gather(simd, first, part, offset);
        let [e, f, g, h] = Single::gather(simd, second, part, offset);
        [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
    }
}

/// Whether its vectors have sixteen lanes.
#[inline(always)]
pub(crate) fn is_double<S: Simd>() -> bool {
    size_of::<S::f32s>() == size_of::<f32x16<S>>()
}
