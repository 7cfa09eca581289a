//! A wrapped table that tells in one read that nobody rests near a point, which is so for most points.

use fearless_simd::{Simd, i32x8, mask32x8, prelude::*, u32x8};
use glam::IVec2;

use crate::math::lanes::map_lanes;

/// The table repeats after this many buckets along x and z.
const SIDE: i32 = 256;
const PLACES: usize = (SIDE * SIDE) as usize;

/// For each bucket, how many are occupied of the square of four that it is the low corner of. It follows from the buckets
/// and changes no result. While it is not known, any may be occupied.
#[derive(Clone, Default)]
pub(super) struct Presence(Option<Box<[u16; PLACES]>>);

impl Presence {
    pub fn of(occupied: impl Iterator<Item = IVec2>) -> Self {
        let mut presence = Self(vec![0; PLACES].try_into().ok());
        for bucket in occupied {
            presence.count(bucket, 1);
        }
        presence
    }

    pub fn is_known(&self) -> bool {
        self.0.is_some()
    }

    /// A count that reaches the top stays there.
    pub fn count(&mut self, bucket: IVec2, change: i16) {
        let Some(counts) = &mut self.0 else { return };
        for corner in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let count = &mut counts[place(bucket - corner)];
            if *count != u16::MAX {
                *count = count.saturating_add_signed(change);
            }
        }
    }

    /// Whether a bucket from `low` to `high` may be occupied.
    #[inline(always)]
    pub fn may_have(&self, low: IVec2, high: IVec2) -> bool {
        let Some(counts) = self.0.as_ref().filter(|_| (high - low).max_element() < 4) else { return true };
        let far = (high - 1).max(low);
        counts[place(low)] | counts[place(far)] | counts[place(low.with_x(far.x))] | counts[place(far.with_x(low.x))]
            != 0
    }

    /// For eight buckets, whether one of its square of four may be occupied.
    #[inline(always)]
    pub fn may_have_in_squares<S: Simd>(&self, simd: S, x: i32x8<S>, z: i32x8<S>) -> mask32x8<S> {
        let Some(counts) = &self.0 else { return mask32x8::splat(simd, true) };
        let places = ((z & (SIDE - 1)) << SIDE.ilog2() | x & (SIDE - 1)).to_array();
        u32x8::load_array(simd, map_lanes(places, |place| counts[place as usize % PLACES].into())).simd_ne(0)
    }
}

#[inline(always)]
fn place(bucket: IVec2) -> usize {
    ((bucket.y & (SIDE - 1)) * SIDE + (bucket.x & (SIDE - 1))) as usize % PLACES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_misses_no_bucket_and_forgets_those_that_are_left() {
        let bucket = IVec2::new(-1, 255);
        let mut presence = Presence::of([bucket].into_iter());
        for (corner, size) in (0..81).flat_map(|corner| (0..25).map(move |size| (corner, size))) {
            let low = bucket + IVec2::new(corner % 9, corner / 9) - 5;
            let high = low + IVec2::new(size % 5, size / 5);
            let holds_it = bucket.clamp(low, high) == bucket;
            assert!(presence.may_have(low, high) || !holds_it);
        }
        assert!(!presence.may_have(bucket + 1, bucket + 3));
        presence.count(bucket, -1);
        assert!(!presence.may_have(bucket, bucket));
    }
}
