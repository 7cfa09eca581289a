//! A wrapped table that tells in one read whether anybody rests near a point, and in which bucket.
//!
//! Its places lie in the order in which moving agents are stepped, so most reads hit the cache. It follows from the
//! buckets and changes no result.

use fearless_simd::{Simd, i32x8, mask32x8, prelude::*, u32x8};
use glam::IVec2;

use crate::math::lanes::map_lanes;

/// The fewest and the most buckets after which the table repeats along x and z.
pub(super) const SIDES: [usize; 2] = [64, 1024];
/// It grows when it has fewer places than this for each occupied bucket.
const ROOM: usize = 12;
/// A bucket has `1 << PATCH_BITS` patches along each side. Their sixteen bits fill [`Occupants::patches`].
pub(super) const PATCH_BITS: i32 = 2;
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// The occupied buckets that share one place.
#[derive(Clone, Copy, Default)]
pub(super) struct Occupants {
    /// Their indices, combined by exclusive or.
    indices: u32,
    /// It stays at the top once it is there.
    count: u16,
    /// A bit for each patch in which an agent has come to rest since the place was empty.
    patches: u16,
}

impl Occupants {
    /// The index of the bucket, if there is just one.
    #[inline(always)]
    pub fn only(self) -> Option<u32> {
        (self.count == 1).then_some(self.indices)
    }

    /// Whether anybody may rest in the part of `bucket` that lies from the patch `low` to the patch `high`.
    #[inline(always)]
    pub fn may_be_within(self, bucket: IVec2, [low, high]: [IVec2; 2]) -> bool {
        let first = bucket << PATCH_BITS;
        let (low, high) = ((low - first).max(IVec2::ZERO), (high - first).min(IVec2::splat(3)));
        let along_x: u32 = (2 << high.x) - (1 << low.x);
        let along_z: u32 = (16 << (4 * high.y)) - (1 << (4 * low.y));
        u32::from(self.patches) & (along_x * 0x1111) & along_z != 0
    }
}

/// It is empty while it is not known.
#[derive(Default)]
pub(super) struct Presence {
    side: i32,
    places: Vec<Occupants>,
    /// A bit for each place that is occupied, and for each that is the low corner of a square of four with one that is.
    /// These are small enough to stay in the cache, and rule out most reads of the places.
    occupied: Vec<u64>,
    squares: Vec<u64>,
}

crate::workers::clones_empty!(Presence);

impl Presence {
    /// An empty table with room for twice as many `buckets`.
    pub fn new(buckets: usize) -> Self {
        let side = (2 * ROOM * buckets).isqrt().next_power_of_two().clamp(SIDES[0], SIDES[1]);
        let (places, bits) = (vec![Occupants::default(); side * side], vec![0; side * side / 64]);
        Self { side: side as i32, places, occupied: bits.clone(), squares: bits }
    }

    #[inline(always)]
    pub fn is_known(&self) -> bool {
        !self.places.is_empty()
    }

    pub fn has_room_for(&self, buckets: usize) -> bool {
        (ROOM * buckets).min(SIDES[1] * SIDES[1]) <= self.places.len()
    }

    /// Notes that the bucket at `index` has been occupied, or with a `change` of -1 that it has been left.
    pub fn count(&mut self, bucket: IVec2, index: u32, change: i16) {
        let place = self.place(bucket);
        let Some(occupants) = self.places.get_mut(place) else { return };
        if occupants.count != u16::MAX {
            occupants.count = occupants.count.saturating_add_signed(change);
        }
        occupants.indices ^= index;
        occupants.patches *= u16::from(occupants.count > 0);
        set_bit(&mut self.occupied, place, occupants.count > 0);
        for low in CORNERS.map(|corner| bucket - corner) {
            let is_occupied = CORNERS.iter().any(|corner| self.may_have(low + corner));
            let place = self.place(low);
            set_bit(&mut self.squares, place, is_occupied);
        }
    }

    /// Notes an agent in `patch`, whose bucket has been counted.
    #[inline]
    pub fn mark(&mut self, patch: IVec2) {
        let place = self.place(patch >> PATCH_BITS);
        if let Some(occupants) = self.places.get_mut(place) {
            occupants.patches |= 1 << (4 * (patch.y & 3) + (patch.x & 3));
        }
    }

    #[inline(always)]
    pub fn may_have(&self, bucket: IVec2) -> bool {
        bit(&self.occupied, self.place(bucket))
    }

    /// Those at the place of `bucket`, if they are known.
    #[inline(always)]
    pub fn at(&self, bucket: IVec2) -> Option<Occupants> {
        self.places.get(self.place(bucket)).copied()
    }

    /// For eight buckets, whether one of its square of four may be occupied.
    #[inline(always)]
    pub fn may_have_in_squares<S: Simd>(&self, simd: S, x: i32x8<S>, z: i32x8<S>) -> mask32x8<S> {
        let places = ((z & (self.side - 1)) * self.side + (x & (self.side - 1))).to_array();
        u32x8::load_array(simd, map_lanes(places, |place| bit(&self.squares, place as usize).into())).simd_ne(0)
    }

    #[inline(always)]
    fn place(&self, bucket: IVec2) -> usize {
        let wrapped = bucket & (self.side - 1);
        (wrapped.y * self.side + wrapped.x) as usize
    }
}

/// A bit that is not known is set.
#[inline(always)]
fn bit(bits: &[u64], place: usize) -> bool {
    bits.get(place / 64).is_none_or(|word| word >> (place % 64) & 1 != 0)
}

fn set_bit(bits: &mut [u64], place: usize, is_set: bool) {
    bits[place / 64] = bits[place / 64] & !(1 << (place % 64)) | u64::from(is_set) << (place % 64);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_an_agent_in_just_the_boxes_that_hold_its_patch() {
        let bucket = IVec2::new(-1, 63);
        let patches = || (0..16).map(|place| (bucket << PATCH_BITS) + IVec2::new(place % 4, place / 4));
        for patch in patches() {
            let mut presence = Presence::new(1);
            presence.count(bucket, 7, 1);
            presence.mark(patch);
            let occupants = presence.at(bucket).unwrap();
            for (low, high) in patches().flat_map(|low| patches().map(move |high| (low, high.max(low)))) {
                assert_eq!(occupants.may_be_within(bucket, [low, high]), patch.clamp(low, high) == patch);
            }
            assert!(occupants.may_be_within(bucket, [patch - 9, patch + 9]));
        }
    }

    #[test]
    fn it_names_the_bucket_that_is_left_of_two_that_shared_a_place() {
        let (first, second) = (IVec2::new(3, 5), IVec2::new(67, -59));
        let mut presence = Presence::new(1);
        presence.count(first, 7, 1);
        presence.count(second, 12, 1);
        assert_eq!(presence.at(first).unwrap().only(), None);
        presence.count(first, 7, -1);
        assert_eq!(presence.at(second).unwrap().only(), Some(12));
        presence.count(second, 12, -1);
        assert!(!presence.may_have(second));
    }
}
