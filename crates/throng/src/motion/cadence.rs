//! How often agents steer. Every agent moves on every tick, and the rows take turns to steer.
//!
//! In a round of ticks each share of the rows steers once. Woken agents join the rows, and those are sorted, on its last
//! tick, whose number is a multiple of the interval. They are sorted sooner only if one has moved farther than a cell,
//! and later if they are many and far apart.

use std::ops::Range;

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};

use super::batch::ROWS_PER_BATCH;
use crate::agents::NavCache;
use crate::time::{Tick, ticks};

/// Seconds of quiet before an agent rests, of no headway before it is stuck, and of working itself free.
const REST_AFTER: f32 = 0.5;
const STUCK_AFTER: f32 = 1.5;
const ESCAPE_FOR: f32 = 0.75;
/// The seconds after which an agent reads its field again, though it is in the same cell.
pub(crate) const FIELD_READ_EVERY: f32 = 0.1;
/// It does so after this many ticks too, for which a new tile is marked as such.
const MOST_TICKS_UNREAD: u32 = NavCache::MOST_STEERINGS as u32 + 1;
/// An agent looks ahead, and for resting agents while it has none near, this often in a second.
const LOOK_RATE: f64 = 7.5;

const WHOLE: u32 = 1 << 31;

/// Times here are counted in steerings.
pub(super) struct Cadence {
    /// The ticks from one steering to the next, and the seconds.
    pub interval: u32,
    pub seconds: f32,
    /// The number of the round, and of the tick in it.
    pub round: Tick,
    phase: usize,
    batches: usize,
    pub rest: u8,
    /// The stall counts at which an agent is stuck, and at which its escape ends.
    pub stall: [u16; 2],
    /// For how many further steerings a reading of its field holds.
    pub field_reads: u8,
    /// The share of steerings in which an agent looks, in 2³¹ parts.
    look_share: u32,
    half_a_look: f32,
}

impl Cadence {
    pub fn new(tick: Tick, tick_rate: u32, interval: u32, sorted_rows: usize) -> Self {
        let steerings = |seconds: f32| ticks(seconds / interval as f32, tick_rate);
        let seconds = interval as f32 / tick_rate as f32;
        let look_share = ((LOOK_RATE * f64::from(interval) / f64::from(tick_rate)).min(1.0) * f64::from(WHOLE)) as u32;
        Self {
            interval,
            seconds,
            round: tick.div_ceil(interval.into()),
            phase: (tick % Tick::from(interval)) as usize,
            batches: sorted_rows.div_ceil(ROWS_PER_BATCH),
            rest: steerings(REST_AFTER) as u8,
            stall: [STUCK_AFTER, STUCK_AFTER + ESCAPE_FOR].map(|seconds| steerings(seconds) as u16),
            field_reads: (steerings(FIELD_READ_EVERY).min(MOST_TICKS_UNREAD / interval) - 1) as u8,
            look_share,
            half_a_look: 0.5 * seconds * WHOLE.div_ceil(look_share) as f32,
        }
    }

    /// The seconds until half way to the next look.
    #[inline(always)]
    pub fn look_ahead(&self) -> f32 {
        self.half_a_look
    }

    /// Which of the agents in `slots` look in this round. Each one's turns are evenly spaced.
    #[inline(always)]
    pub fn looks<S: Simd>(&self, slots: u32x8<S>) -> mask32x8<S> {
        (((slots + self.round as u32) * self.look_share) & (WHOLE - 1)).simd_lt(self.look_share)
    }

    /// Every second one of those turns.
    #[inline(always)]
    pub fn looks_seldom<S: Simd>(&self, slots: u32x8<S>) -> mask32x8<S> {
        ((slots + self.round as u32) * self.look_share).simd_lt(self.look_share)
    }

    /// The rows that steer on this tick. They are whole batches, and the last share has the unsorted rows too.
    pub fn steering_rows(&self) -> Range<usize> {
        let interval = self.interval as usize;
        let end_of = |share: usize| share * self.batches / interval * ROWS_PER_BATCH;
        match self.phase {
            0 => end_of(interval - 1)..usize::MAX,
            phase => end_of(phase - 1)..end_of(phase),
        }
    }
}
