//! Randomness without state: a number is a hash of the seed, what it is for, whose it is and when.

/// Keeps the numbers drawn for different things apart.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Part = 1,
    Escape,
    Facing,
    FloorPoint,
    Whim,
    Review,
    Need,
    Chance,
    Duration,
    Spot,
    Strafe,
    Critical,
    Pile,
}

/// 64 random bits.
#[derive(Clone, Copy)]
pub(crate) struct Random(u64);

impl Random {
    #[inline]
    pub fn new(seed: u64, purpose: Purpose, who: u64, when: u64) -> Self {
        let key = who.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ when.wrapping_mul(0xd1b5_4a32_d192_ed03);
        Self(mix(seed.wrapping_mul(0xa076_1d64_78bd_642f).wrapping_add((purpose as u64) << 56) ^ key))
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    /// Another number, unrelated to this one.
    pub fn next(self) -> Self {
        Self(mix(self.0.wrapping_add(0x9e37_79b9_7f4a_7c15)))
    }

    /// From -1 up to 1.
    #[inline]
    pub fn signed(self) -> f32 {
        (self.0 >> 40) as i32 as f32 / (1 << 23) as f32 - 1.0
    }

    /// From 0 up to 1.
    pub fn share(self) -> f32 {
        0.5 * self.signed() + 0.5
    }

    /// From 0 up to `count`.
    pub fn below(self, count: u64) -> u64 {
        ((u128::from(self.0) * u128::from(count)) >> 64) as u64
    }

    /// A direction on the ground plane.
    pub fn heading(self) -> glam::Vec2 {
        glam::Vec2::from_angle(self.signed() * std::f32::consts::PI)
    }
}

/// 32 random bits for `key`, for a loop that cannot afford a [`Random`].
#[inline(always)]
pub(crate) fn scramble(key: u32) -> u32 {
    let mixed = key.wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

/// Random `bits` as a number from 0 up to 1.
#[inline(always)]
pub(crate) fn share_of(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}

/// `hash` with one more word in it.
#[inline(always)]
pub(crate) fn hash_in(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The finaliser of SplitMix64.
#[inline]
pub(super) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
