//! Where one agent is in its animation. A pose is only brought up to date when it is drawn.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::style::{Act, Clip, Style};
use crate::math::{clamp, max};

/// Drawing's time, in 4,096ths of a second. It wraps, so only differences count.
pub(super) type Moment = u32;
pub(super) const MOMENTS: f32 = 4096.0;

/// Over this many seconds a bob swells or dies away.
const BOB_TIME: f32 = 0.25;
/// The shares of its top speed at which an agent is seen to start, and to stop.
const STIRS: [f32; 2] = [0.15, 0.07];
/// The slowest and fastest that a clip is played to match a speed.
const PACES: [f32; 2] = [0.4, 2.5];
/// A sprite keeps its direction until its agent has turned this much nearer to another.
const STEADY: f32 = 0.15;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pose {
    /// That of its agent's id. A pose with another is of an earlier agent in the slot.
    pub generation: u32,
    pub at: Moment,
    /// The share of the clip that has played, and the pace of one that a script or an attack has started.
    pub phase: f32,
    pub pace: f32,
    pub clip: u16,
    /// The clip that fades out, its phase, and the share that it still has; each out of 65,535.
    pub fading: [u16; 3],
    pub bob: u16,
    /// How far from its agent a wall last hid it, in quarters of a metre; or 0.
    pub blocker: u16,
    pub mode: u8,
    pub moves: u8,
    pub direction: u8,
    /// Whether it has been drawn.
    pub begun: u8,
}

/// A pose that the one thread which draws its agent may change.
#[derive(Default)]
#[repr(align(32))]
pub(super) struct Shared([AtomicU64; 4]);

impl Shared {
    #[inline(always)]
    pub fn touch(&self) -> u32 {
        self.0[0].load(Relaxed) as u32
    }

    #[inline(always)]
    pub fn get(&self, generation: u32) -> Pose {
        let pose: Pose = bytemuck::cast(self.0.each_ref().map(|word| word.load(Relaxed)));
        if pose.generation == generation { pose } else { Pose { generation, ..Pose::default() } }
    }

    #[inline(always)]
    pub fn set(&self, pose: Pose) {
        self.0.iter().zip(bytemuck::cast::<_, [u64; 4]>(pose)).for_each(|(word, bits)| word.store(bits, Relaxed));
    }
}

/// What an agent is doing, as far as its clip depends on that.
pub(super) struct Doing {
    pub speed: f32,
    pub top_speed: f32,
    pub climbs: bool,
    pub flies: bool,
    /// It has its target in range, and no attack whose timing could be followed.
    pub attacks: bool,
    /// The clips of its behaviour's state.
    pub state: [Option<u16>; 2],
    /// Whether its looping clips stand still, and whether it then bobs.
    pub frozen: bool,
    pub bobs: bool,
    /// Where in a loop it starts.
    pub offset: f32,
}

impl Pose {
    /// Of its modes: the clip follows what the agent does; it plays once; it loops; it stops at its end.
    pub const AUTOMATIC: u8 = 0;
    pub const ONCE: u8 = 1;
    pub const LOOP: u8 = 2;
    pub const HOLD: u8 = 3;
    /// Like `ONCE`, for an attack, which does not break into a script's clip.
    pub const SWING: u8 = 4;

    /// Begins `clip` at `now`.
    pub fn start(&mut self, clip: u16, mode: u8, pace: f32, now: Moment) {
        let is_fresh = self.begun != 0 && self.seconds_until(now) < BOB_TIME;
        self.switch(clip, 0.0, is_fresh);
        (self.mode, self.pace, self.at, self.begun) = (mode, pace, now, 1);
    }

    #[inline(always)]
    fn seconds_until(&self, now: Moment) -> f32 {
        (now.wrapping_sub(self.at) as i32).max(0) as f32 / MOMENTS
    }

    #[inline(always)]
    fn switch(&mut self, clip: u16, phase: f32, fades: bool) {
        // In the middle of a fade, whichever shows more is the one to fade from.
        if !fades || self.fading[2] < u16::MAX / 2 {
            self.fading = [self.clip, (self.phase * 65_535.0) as u16, if fades { u16::MAX } else { 0 }];
        }
        (self.clip, self.phase) = (clip, phase);
    }

    /// Plays on until `now`.
    #[inline(always)]
    pub fn advance(&mut self, style: &Style, doing: &Doing, now: Moment) {
        let (seconds, is_new) = (self.seconds_until(now), self.begun == 0);
        let share_of = |time: f32| (seconds * 65_535.0 / time.max(1e-6)) as u16;
        (self.at, self.begun) = (if seconds > 0.0 || is_new { now } else { self.at }, 1);
        if self.fading[2] > 0 {
            self.fading[2] = self.fading[2].saturating_sub(share_of(style.fade_time));
        }
        self.moves = u8::from(doing.speed > doing.top_speed * STIRS[usize::from(self.moves)] + 0.01);

        if self.mode != Self::AUTOMATIC {
            let clip = style.clips.get(usize::from(self.clip));
            self.phase += clip.map_or(1.0, |clip| seconds * self.pace / clip.seconds);
            match self.mode {
                Self::LOOP if clip.is_some() => self.phase = fraction(self.phase),
                Self::HOLD if clip.is_some() => self.phase = self.phase.min(1.0),
                _ if self.phase >= 1.0 => (self.mode, self.phase) = (Self::AUTOMATIC, 1.0),
                _ => {}
            }
        }
        let bobs = self.mode == Self::AUTOMATIC && doing.frozen && doing.bobs;
        if bobs {
            self.bob = self.bob.saturating_add(share_of(BOB_TIME));
        } else if self.bob > 0 {
            self.bob = self.bob.saturating_sub(share_of(BOB_TIME));
        }
        if self.mode == Self::AUTOMATIC {
            let (clip, pace) = self.choose(style, doing);
            if clip != self.clip || is_new {
                self.switch(
                    clip,
                    doing.offset,
                    !is_new && !doing.frozen && seconds < BOB_TIME && style.fade_time > 0.0,
                );
            } else if !doing.frozen {
                self.phase = fraction(self.phase + pace * (seconds / style.clips[usize::from(clip)].seconds));
            }
        }
    }

    /// The clip for what its agent is doing, and its pace.
    #[inline(always)]
    fn choose(&self, style: &Style, doing: &Doing) -> (u16, f32) {
        let (idle, moving) = (doing.state[0].or(style.clip_of(Act::Idle)), doing.state[1].or(style.clip_of(Act::Move)));
        let moving = if doing.climbs { style.clip_of(Act::Climb).or(moving) } else { moving };
        match (style.clip_of(Act::Attack).filter(|_| doing.attacks), moving) {
            (Some(attack), _) => (attack, 1.0),
            (_, Some(clip)) if doing.flies && (self.moves != 0 || idle.is_none()) => (clip, 1.0),
            (_, Some(clip)) if self.moves != 0 => {
                let known = [style.clip_speed, style.clips[usize::from(clip)].speed].into_iter().find(|&own| own > 0.0);
                (clip, clamp(doing.speed * (1.0 / max(known.unwrap_or(doing.top_speed), 1e-3)), PACES[0], PACES[1]))
            }
            (_, Some(clip)) if doing.climbs || idle.is_none() => (clip, 0.0),
            _ => (idle.unwrap_or(0), 1.0),
        }
    }

    /// Its frame, in 32nds.
    #[inline(always)]
    pub fn frame(clip: &Clip, phase: f32) -> u32 {
        clip.first * 32 + (phase * clip.steps as f32 * 32.0 + 0.5) as u32
    }

    /// Its picture, and whether that is mirrored, for an agent that faces `facing`.
    #[inline(always)]
    pub fn picture(&mut self, clip: &Clip, facing: Vec2) -> (u16, bool) {
        const SLANT: f32 = std::f32::consts::FRAC_1_SQRT_2;
        const WAYS: [[f32; 2]; 4] = [[1.0, 0.0], [SLANT, SLANT], [0.0, 1.0], [-SLANT, SLANT]];
        let stride = 8 / clip.reels.len();
        let nearness = |way: usize| facing.dot(WAYS[way % 4].into()) * if way < 4 { 1.0 } else { -1.0 };
        let mut way = usize::from(self.direction) / stride * stride;
        let best =
            (0..8).step_by(stride).fold(way, |best, way| if nearness(way) > nearness(best) { way } else { best });
        if stride < 8 && nearness(best) > nearness(way) + STEADY * stride as f32 / 2.0 {
            (way, self.direction) = (best, best as u8);
        }
        let reel = &clip.reels[way / stride];
        let place = reel.pictures.partition_point(|picture| picture.1 <= self.phase).min(reel.pictures.len() - 1);
        (reel.pictures[place].0, reel.mirrored)
    }
}

#[inline(always)]
pub(super) fn fraction(number: f32) -> f32 {
    if number < 1.0 { number } else { number - (number as i32) as f32 }
}
