//! A clip as a function of time. The vertex shader plays it from these four words, so they change only when the clip
//! or its pace does. `instances.gdshaderinc` in the addon is the twin of what reads them here.

use fearless_simd::{Simd, u32x8};

use super::style::Clip;

/// Drawing's time, in 4,096ths of a second. It wraps, so only differences count.
pub(super) type Moment = u32;
pub(super) const MOMENTS: f32 = 4096.0;
/// Over this many seconds a bob swells or dies away.
pub(super) const BOB_TIME: f32 = 0.25;
/// The height of a whole bob.
pub(super) const FULL_BOB: u32 = 31;

/// A whole clip, as a phase. Phases wrap here exactly, so a loop does not drift however long it plays.
const CYCLE: u32 = 1 << 30;
/// The fastest rate, and in the word that holds a rate, the mark of a clip that stops at its end.
const MAX_RATE: u32 = HOLDS - 1;
const HOLDS: u32 = 1 << 29;
/// An effect's start is kept in 13 bits, each step of which is this many moments.
const EFFECT_STEP: u32 = 16;

/// `payload`, which has 30 bits, as a finite, normal float. A texture of floats may change any other.
#[inline(always)]
pub(super) fn to_word(payload: u32) -> u32 {
    payload & (HOLDS - 1) | HOLDS | (payload & HOLDS) << 2
}

/// The same for eight.
#[inline(always)]
pub(super) fn to_words<S: Simd>(payloads: u32x8<S>) -> u32x8<S> {
    payloads & (HOLDS - 1) | HOLDS | (payloads & HOLDS) << 2
}

#[inline(always)]
pub(super) fn from_word(word: u32) -> u32 {
    word & (HOLDS - 1) | word >> 31 << 29
}

/// The moments from `then` to `now`, by their lowest 30 bits.
#[inline(always)]
fn elapsed(then: Moment, now: Moment) -> i32 {
    (now.wrapping_sub(then) << 2) as i32 >> 2
}

/// What is laid over the clip.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Effect {
    #[default]
    None,
    /// A frame of the last clip fades out.
    Fade {
        frame: u32,
        start: Start,
    },
    /// A bob swells to its full height, or dies away from it.
    Swell {
        start: Start,
    },
    Subside {
        start: Start,
    },
    /// It bobs to a height out of [`FULL_BOB`].
    Bob {
        height: u32,
    },
}

/// When an effect began, if that was within 16 seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Start(u32);

impl Start {
    pub fn at(now: Moment) -> Self {
        Self(now.div_ceil(EFFECT_STEP) & 0x1fff)
    }

    /// The share of `seconds` that has passed since.
    pub fn share_of(self, seconds: f32, now: Moment) -> f32 {
        let moments = (now.wrapping_sub(self.0 * EFFECT_STEP) << 15) as i32 >> 15;
        (moments as f32 / (seconds * MOMENTS).max(1.0)).clamp(0.0, 1.0)
    }
}

impl Effect {
    /// Two bits of kind, 15 of value and 13 of start.
    #[inline(always)]
    pub fn to_word(self) -> u32 {
        let (kind, value, start) = match self {
            Self::None => (0, 0, 0),
            Self::Fade { frame, start } => (1, frame, start.0),
            Self::Bob { height } => (2, height, 0),
            Self::Swell { start } => (3, 1, start.0),
            Self::Subside { start } => (3, 0, start.0),
        };
        to_word(kind << 28 | value << 13 | start)
    }

    fn from_word(word: u32) -> Self {
        let payload = from_word(word);
        let value = payload >> 13 & 0x7fff;
        let start = Start(payload & 0x1fff);
        match payload >> 28 {
            0 => Self::None,
            1 => Self::Fade { frame: value, start },
            2 => Self::Bob { height: value },
            _ if value == 1 => Self::Swell { start },
            _ => Self::Subside { start },
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Playback {
    /// In 3D, the clip's first frame and above it its steps, in 15 bits each. In 2D, its reel's place in the table.
    pub frames: u32,
    /// A loop's phase at moment 0, or when a clip that `holds` began.
    origin: u32,
    /// The phase that a moment adds.
    pub rate: u32,
    /// Whether it stops at its end.
    pub holds: bool,
    pub effect: Effect,
}

impl Playback {
    #[inline(always)]
    pub fn to_words(self) -> [u32; 4] {
        let rate = self.rate | if self.holds { HOLDS } else { 0 };
        [to_word(self.frames), to_word(self.origin), to_word(rate), self.effect.to_word()]
    }

    #[inline(always)]
    pub fn from_words([frames, origin, rate, effect]: [u32; 4]) -> Self {
        let rate = from_word(rate);
        Self {
            frames: from_word(frames),
            origin: from_word(origin),
            rate: rate & MAX_RATE,
            holds: rate & HOLDS != 0,
            effect: Effect::from_word(effect),
        }
    }

    /// The rate at which `clip` plays at `pace` times its own speed.
    #[inline(always)]
    pub fn rate_of(clip: &Clip, pace: f32) -> u32 {
        ((pace / clip.seconds * (CYCLE as f32 / MOMENTS) + 0.5) as u32).min(MAX_RATE)
    }

    /// Loops from `phase` at `now`.
    #[inline(always)]
    pub fn loop_from(&mut self, phase: f32, rate: u32, now: Moment) {
        self.origin = ((phase * CYCLE as f32) as u32).wrapping_sub(rate.wrapping_mul(now));
        self.rate = rate;
        self.holds = false;
    }

    /// Plays once from `now`.
    pub fn play_from(&mut self, rate: u32, now: Moment) {
        self.origin = now;
        self.rate = rate;
        self.holds = true;
    }

    /// The share of the clip that has played.
    #[inline(always)]
    pub fn phase(&self, now: Moment) -> f32 {
        if self.holds {
            (elapsed(self.origin, now) as f32 * self.rate as f32 / CYCLE as f32).clamp(0.0, 1.0)
        } else {
            (self.origin.wrapping_add(self.rate.wrapping_mul(now)) % CYCLE) as f32 / CYCLE as f32
        }
    }

    /// In 3D, its frame in 32nds.
    pub fn frame(&self, now: Moment) -> u32 {
        (self.frames & 0x7fff) * 32 + (self.phase(now) * (self.frames >> 15) as f32 * 32.0 + 0.5) as u32
    }

    /// The moments until a clip that holds reaches its end.
    pub fn moments_left(&self, now: Moment) -> f32 {
        CYCLE as f32 / self.rate as f32 - elapsed(self.origin, now) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_words_are_normal_floats_and_lose_nothing() {
        let start = Start::at(u32::MAX - 40);
        let effects = [
            Effect::None,
            Effect::Fade { frame: 32_767, start },
            Effect::Swell { start },
            Effect::Subside { start },
            Effect::Bob { height: FULL_BOB },
        ];
        for (effect, frames) in effects.into_iter().zip([0, CYCLE - 1, 1, HOLDS, 77]) {
            let playback = Playback { frames, origin: frames, rate: frames & MAX_RATE, holds: frames > 1, effect };
            assert!(playback.to_words().into_iter().all(|word| f32::from_bits(word).is_normal()));
            assert_eq!(Playback::from_words(playback.to_words()), playback);
        }
    }

    #[test]
    fn a_loop_keeps_time_across_the_wrap_of_the_clock() {
        let mut playback = Playback::default();
        let start = u32::MAX - 1000;
        playback.loop_from(0.25, Playback::rate_of(&Clip { seconds: 2.0, ..Clip::default() }, 1.0), start);
        let playback = Playback::from_words(playback.to_words());
        let an_hour_and_a_second = 3601 * MOMENTS as u32;
        assert_eq!(playback.phase(start.wrapping_add(an_hour_and_a_second)), 0.75);
    }
}
