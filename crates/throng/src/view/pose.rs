//! Which clip one agent plays. A pose is looked at only when its agent is drawn, and written only when it has to change.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::playback::{BOB_TIME, Effect, FULL_BOB, MOMENTS, Moment, Playback, Start};
use super::reels::ReelTable;
use super::style::{Act, Clip, Style};
use crate::math::{clamp, max};

/// The shares of its top speed at which an agent is seen to start, and to stop.
const STIRS: [f32; 2] = [0.15, 0.07];
/// The slowest and fastest that a clip is played to match a speed.
const PACES: [f32; 2] = [0.4, 2.5];
/// A clip keeps its pace until its agent's speed is off by this factor.
const PACE_SLACK: f32 = 1.25;
/// After a change of pace, it is matched again this many seconds later and no sooner. In a crowd, speeds never settle.
const SETTLING_TIME: f32 = 0.25;
/// Every pose is looked at again after this many seconds.
const LONGEST: f32 = 256.0;
/// A sprite keeps its direction until its agent has turned this much nearer to another.
const STEADY: f32 = 0.15;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pose {
    /// Its [`Playback`].
    pub words: [u32; 4],
    /// The low half of its agent's generation. A pose with another is of an earlier agent in the slot.
    generation: u16,
    /// It holds while its agent's [`Doing::situation`] is this, its [`speed_class`] is within these, and until then.
    situation: u16,
    speeds: [u16; 2],
    until: Moment,
    pub clip: u16,
    pub mode: u8,
    direction: u8,
}

/// A pose that the one thread which draws its agent may change.
#[derive(Default)]
#[repr(align(32))]
pub(super) struct Shared([AtomicU64; 4]);

impl Shared {
    /// Whatever it holds, which may be of an earlier agent.
    #[inline(always)]
    pub fn load(&self) -> Pose {
        let [a, b, c, d] = &self.0;
        bytemuck::cast([a.load(Relaxed), b.load(Relaxed), c.load(Relaxed), d.load(Relaxed)])
    }

    /// [`Pose::words`].
    #[inline(always)]
    pub fn playback(&self) -> [u64; 2] {
        [self.0[0].load(Relaxed), self.0[1].load(Relaxed)]
    }

    #[inline(always)]
    pub fn get(&self, generation: u32) -> Pose {
        let pose = self.load();
        let generation = generation as u16;
        if pose.generation == generation { pose } else { Pose { generation, ..Pose::default() } }
    }

    #[inline(always)]
    pub fn set(&self, pose: Pose) {
        for (word, bits) in self.0.iter().zip(bytemuck::cast::<_, [u64; 4]>(pose)) {
            word.store(bits, Relaxed);
        }
    }

    /// Has it brought up to date when it is next drawn.
    pub fn outdate(&self) {
        self.set(Pose { situation: Pose::OUTDATED, ..self.load() });
    }
}

/// A number that rises with the `squared` speed.
#[inline(always)]
pub(super) fn speed_class(squared: f32) -> u16 {
    (squared.to_bits() >> 16) as u16
}

/// How an agent goes about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Plain,
    Stunned,
    Strafes,
    Presses,
}

/// What an agent is doing, as far as its clip depends on that.
pub(super) struct Doing {
    /// Differs whenever anything here does, other than the speed. It is never [`Pose::OUTDATED`].
    pub situation: u16,
    pub speed: f32,
    pub top_speed: f32,
    /// A larger agent takes longer strides.
    pub scale: f32,
    pub climbs: bool,
    pub flies: bool,
    pub falls: bool,
    pub manner: Manner,
    /// It has its target in range, and no attack whose timing could be followed.
    pub attacks: bool,
    /// The clips of its behaviour's state.
    pub state: [Option<u16>; 2],
    /// Whether its looping clips stand still, and whether it then bobs even if it does not move.
    pub frozen: bool,
    pub is_buried: bool,
    /// Where in a loop it starts.
    pub offset: f32,
}

/// How fast a loop plays.
enum Pace {
    Fixed(f32),
    /// At its own pace when its agent has this speed.
    BySpeed(f32),
}

impl Pose {
    /// Of its modes: it has never been drawn; the clip follows what the agent does; it plays once; it loops; it stops
    /// at its end.
    pub const NEW: u8 = 0;
    pub const AUTOMATIC: u8 = 1;
    pub const ONCE: u8 = 2;
    pub const LOOP: u8 = 3;
    pub const HOLD: u8 = 4;
    /// Like `ONCE`, for an attack, which does not break into a script's clip.
    pub const SWING: u8 = 5;

    pub const OUTDATED: u16 = 0;

    /// Whether [`Self::update`] would leave it playing as it does.
    #[inline(always)]
    pub fn holds(&self, generation: u32, situation: u16, speed_class: u16, now: Moment) -> bool {
        (self.generation == generation as u16)
            & (self.situation == situation)
            & (self.speeds[0] <= speed_class)
            & (speed_class <= self.speeds[1])
            & (self.until.wrapping_sub(now) as i32 > 0)
    }

    #[inline(always)]
    pub fn playback(&self) -> Playback {
        Playback::from_words(self.words)
    }

    /// Begins one of the clips of `style` at `now`.
    pub fn start(&mut self, style: &Style, reels: &ReelTable, (clip, mode, pace): (u16, u8, f32), now: Moment) {
        let mut playback = self.playback();
        self.fade_out(&mut playback, style, now);
        let rate = style.clips.get(usize::from(clip)).map_or(0, |clip| Playback::rate_of(clip, pace));
        if mode == Self::LOOP {
            playback.loop_from(0.0, rate, now);
        } else {
            playback.play_from(rate, now);
        }
        self.clip = clip;
        self.mode = mode;
        self.situation = Self::OUTDATED;
        self.store(playback, style, reels);
    }

    /// Has its clips follow what its agent does again.
    pub fn stop(&mut self) {
        self.mode = self.mode.min(Self::AUTOMATIC);
        self.situation = Self::OUTDATED;
    }

    fn store(&mut self, mut playback: Playback, style: &Style, reels: &ReelTable) {
        playback.frames = match style.clips.get(usize::from(self.clip)) {
            Some(clip) if clip.reels.is_empty() => clip.first | clip.steps << 15,
            Some(_) => reels.place_of(self.clip, self.direction),
            None => 0,
        };
        self.words = playback.to_words();
    }

    /// Lets its present frame fade. In the middle of a fade, whichever shows more is the one to fade from.
    fn fade_out(&self, playback: &mut Playback, style: &Style, now: Moment) {
        playback.effect = match playback.effect {
            _ if self.mode == Self::NEW || style.fade_time == 0.0 => Effect::None,
            Effect::Fade { start, .. } if start.share_of(style.fade_time, now) < 0.5 && !self.has_lapsed(now) => {
                playback.effect
            }
            _ => Effect::Fade { frame: ((playback.frame(now) + 16) / 32).min(0x7fff), start: Start::at(now) },
        };
    }

    /// Whether it has gone undrawn for so long that its effect is over, whatever that says.
    fn has_lapsed(&self, now: Moment) -> bool {
        self.situation != Self::OUTDATED && now.wrapping_sub(self.until) as i32 > MOMENTS as i32
    }

    /// Whether a script's or an attack's clip has ended or gone.
    pub fn has_ended(&self, style: &Style, now: Moment) -> bool {
        let is_over = matches!(self.mode, Self::ONCE | Self::SWING) && self.playback().phase(now) >= 1.0;
        is_over || usize::from(self.clip) >= style.clips.len()
    }

    /// Makes it play what its agent is `doing` from `now` on, and works out for how long that holds.
    pub fn update(&mut self, style: &Style, reels: &ReelTable, doing: &Doing, now: Moment) {
        let mut playback = self.playback();
        if self.has_lapsed(now) && !matches!(playback.effect, Effect::Bob { .. }) {
            playback.effect = Effect::None;
        }
        let [starts, stops] = STIRS.map(|share| (doing.top_speed * share + 0.01) * doing.scale);
        let moves = doing.speed > if self.speeds[0] > 0 { stops } else { starts };
        let mut speeds = if moves { [stops, f32::INFINITY] } else { [0.0, starts] };
        let mut seconds = LONGEST;

        let was_falling = self.mode == Self::AUTOMATIC && Some(self.clip) == style.clip_of(Act::Fall);
        if let Some(clip) = style.clip_of(Act::Land).filter(|_| was_falling && !doing.falls && !doing.frozen) {
            self.start(style, reels, (clip, Self::SWING, 1.0), now);
            playback = self.playback();
        }
        let is_cut_short = self.mode == Self::SWING && doing.manner == Manner::Stunned;
        if self.mode <= Self::AUTOMATIC || is_cut_short || self.has_ended(style, now) {
            let (clip, pace) = choose(style, doing, moves);
            let pace = match pace {
                _ if doing.frozen => 0.0,
                Pace::Fixed(pace) => pace,
                Pace::BySpeed(own) => match_speed(doing.speed, own, &mut speeds),
            };
            let rate = Playback::rate_of(&style.clips[usize::from(clip)], pace);
            if rate.abs_diff(playback.rate) > rate / 32 && !doing.frozen && moves {
                seconds = SETTLING_TIME;
                speeds = [stops, f32::INFINITY];
            }
            let goes_on = clip == self.clip && self.mode != Self::NEW;
            let phase = if goes_on { playback.phase(now) } else { doing.offset };
            if !goes_on && !doing.frozen {
                self.fade_out(&mut playback, style, now);
            }
            playback.loop_from(phase, rate, now);
            self.clip = clip;
            self.mode = Self::AUTOMATIC;
        } else if playback.holds && playback.phase(now) >= 1.0 {
            // Its start must not fall so far behind that the clock wraps round to it.
            playback.play_from(
                Playback::rate_of(&Clip { seconds: 1.0, ..Clip::default() }, 1.0),
                now.wrapping_sub(1 << 20),
            );
        } else if playback.holds {
            seconds = seconds.min(playback.moments_left(now) / MOMENTS);
        }

        let bobs = self.mode == Self::AUTOMATIC && doing.frozen && (moves || doing.is_buried);
        let (effect, effect_seconds) = next_effect(playback.effect, bobs, style, now);
        playback.effect = effect;
        self.until = now.wrapping_add((seconds.min(effect_seconds) * MOMENTS) as u32 + 1);
        self.speeds = speeds.map(|speed| speed_class(speed * speed));
        self.situation = doing.situation;
        self.store(playback, style, reels);
    }

    /// In 2D, takes the reel for an agent that faces `facing`. Returns whether that is another.
    #[inline]
    pub fn turn(&mut self, style: &Style, reels: &ReelTable, facing: Vec2) -> bool {
        const SLANT: f32 = std::f32::consts::FRAC_1_SQRT_2;
        const WAYS: [[f32; 2]; 4] = [[1.0, 0.0], [SLANT, SLANT], [0.0, 1.0], [-SLANT, SLANT]];
        let directions = style.clips.get(usize::from(self.clip)).map_or(0, |clip| clip.reels.len());
        if directions <= 1 {
            return false;
        }
        let stride = 8 / directions;
        let nearness = |way: usize| facing.dot(WAYS[way % 4].into()) * if way < 4 { 1.0 } else { -1.0 };
        let way = usize::from(self.direction) / stride * stride;
        let best =
            (0..8).step_by(stride).fold(way, |best, way| if nearness(way) > nearness(best) { way } else { best });
        let turns = nearness(best) > nearness(way) + STEADY * stride as f32 / 2.0;
        if turns {
            self.direction = best as u8;
            self.store(self.playback(), style, reels);
        }
        turns
    }
}

/// The clip for what an agent is doing, and its pace.
fn choose(style: &Style, doing: &Doing, moves: bool) -> (u16, Pace) {
    let idle = doing.state[0].or(style.clip_of(Act::Idle));
    let moving = doing.state[1].or(style.clip_of(Act::Move));
    let moving = if doing.climbs { style.clip_of(Act::Climb).or(moving) } else { moving };
    let moving = if doing.manner == Manner::Strafes { style.clip_of(Act::Strafe).or(moving) } else { moving };
    let special = match doing.manner {
        _ if doing.falls => style.clip_of(Act::Fall),
        Manner::Stunned => style.clip_of(Act::Stun),
        Manner::Presses if !doing.attacks => style.clip_of(Act::Press),
        _ => None,
    };
    match (special.or(style.clip_of(Act::Attack).filter(|_| doing.attacks)), moving) {
        (Some(clip), _) => (clip, Pace::Fixed(1.0)),
        (_, Some(clip)) if doing.flies && (moves || idle.is_none()) => (clip, Pace::Fixed(1.0)),
        (_, Some(clip)) if moves => {
            let known = [style.clip_speed, style.clips[usize::from(clip)].speed].into_iter().find(|&own| own > 0.0);
            (clip, Pace::BySpeed(max(known.unwrap_or(doing.top_speed), 1e-3) * doing.scale))
        }
        (_, Some(clip)) if doing.climbs || idle.is_none() => (clip, Pace::Fixed(0.0)),
        _ => (idle.unwrap_or(0), Pace::Fixed(1.0)),
    }
}

/// The pace for `speed` of a clip that shows `own`. Narrows `speeds` to those for which that is near enough.
fn match_speed(speed: f32, own: f32, speeds: &mut [f32; 2]) -> f32 {
    let pace = clamp(speed / own, PACES[0], PACES[1]);
    if pace / PACE_SLACK > PACES[0] {
        speeds[0] = max(speeds[0], own * pace / PACE_SLACK);
    }
    if pace * PACE_SLACK < PACES[1] {
        speeds[1] = own * pace * PACE_SLACK;
    }
    pace
}

/// What follows `effect` for an agent that `bobs` or does not, and the seconds until that is over.
fn next_effect(effect: Effect, bobs: bool, style: &Style, now: Moment) -> (Effect, f32) {
    let or_after = |start: Start, seconds: f32, after: Effect| match start.share_of(seconds, now) {
        1.0 => (after, f32::INFINITY),
        share => (effect, (1.0 - share) * seconds),
    };
    match effect {
        Effect::Bob { .. } if bobs => (effect, f32::INFINITY),
        Effect::Swell { start } if bobs => or_after(start, BOB_TIME, Effect::Bob { height: FULL_BOB }),
        _ if bobs => (Effect::Swell { start: Start::at(now) }, BOB_TIME),
        Effect::Bob { .. } | Effect::Swell { .. } => (Effect::Subside { start: Start::at(now) }, BOB_TIME),
        Effect::Subside { start } => or_after(start, BOB_TIME, Effect::None),
        Effect::Fade { start, .. } => or_after(start, style.fade_time, Effect::None),
        Effect::None => (effect, f32::INFINITY),
    }
}
