//! Leaving out agents behind walls. Casting rays is dear, so an answer stands until the agent or the camera has had
//! time to move enough to change it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;

use super::culling::{Culler, Rule};
use super::eye::Eye;
use super::playback::Moment;
use crate::id::AgentId;
use crate::level::Level;
use crate::math::prefetch;

/// A hidden agent within [`NEAR`] metres is tried again after this many moments, and twice as many for each doubling of
/// its distance, up to [`MOST_DOUBLINGS`]. It is drawn a little before it comes round a corner, which covers a near one.
const PERIOD: u32 = 256;
const NEAR: f32 = 40.0;
const MOST_DOUBLINGS: u32 = 3;
/// One that is seen costs only its drawing, so it waits this many times as long.
const SEEN_FACTOR: u32 = 4;
/// While the game stands still, each frame counts as this many moments.
const LEAST_FRAME: u32 = 68;
/// A hidden agent is also tried again once the line to it may have moved this many metres where it meets its wall.
const SHIFT: f32 = 0.3;
const STEPS_IN_A_SHIFT: u32 = 256;
/// That is assumed after the camera has moved 2 to this power times as far, however near the wall is to the agent.
const MOST_LEVERAGE: u32 = 5;

/// A count that rises from frame to frame, before and after the last.
#[derive(Clone, Copy, Default)]
struct Meter([u32; 2]);

impl Meter {
    fn add(&mut self, steps: u32) {
        self.0 = [self.0[1], self.0[1].wrapping_add(steps)];
    }

    /// Whether the last frame passed a multiple of `period`, a power of two. `stagger` is added to the count.
    #[inline(always)]
    fn has_passed(self, period: u32, stagger: u32) -> bool {
        (self.0[0].wrapping_add(stagger) ^ self.0[1].wrapping_add(stagger)) >= period
    }
}

#[derive(Default)]
pub(super) struct Occlusion {
    /// For each slot: the low half of its generation, and how far from its agent a wall hides it, in quarters of a
    /// metre, or 0.
    blockers: Vec<AtomicU32>,
    time: Meter,
    /// How far the camera has moved.
    travel: Meter,
    last_frame: Moment,
    last_eye: Option<Vec3>,
}

impl Occlusion {
    pub fn begin_frame(&mut self, slots: usize, eyes: &[Eye], now: Moment) {
        self.blockers.resize_with(self.blockers.len().max(slots), AtomicU32::default);
        self.time.add(now.wrapping_sub(self.last_frame).clamp(LEAST_FRAME, 1 << 16));
        self.last_frame = now;
        // With several cameras, an answer may be another's.
        let eye = if let [eye] = eyes { Some(eye.position) } else { None };
        let metres = eye.zip(self.last_eye).map_or(f32::MAX, |(now, before)| now.distance(before));
        self.travel.add(((metres / SHIFT * STEPS_IN_A_SHIFT as f32).ceil() as u32).min(1 << 16));
        self.last_eye = eye;
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch(&self.blockers, slot as usize);
    }

    /// Whether walls hide an agent from every camera that has it in view.
    #[inline(always)]
    pub fn hides(&self, level: &Level, culler: &Culler, rule: &Rule, id: AgentId, feet: Vec3) -> bool {
        if let [eye] = culler.eyes {
            return self.hides_from(level, eye, rule, id, feet);
        }
        let mut eyes = culler.eyes.iter().enumerate().filter(|&(number, _)| culler.masks[number] & rule.layers != 0);
        eyes.all(|(number, eye)| {
            culler.padding.depth(number, eye, feet) + rule.reach < 0.0 || self.hides_from(level, eye, rule, id, feet)
        })
    }

    #[inline(always)]
    fn hides_from(&self, level: &Level, eye: &Eye, rule: &Rule, id: AgentId, feet: Vec3) -> bool {
        let memory = &self.blockers[id.slot() as usize];
        let known = memory.load(Relaxed);
        let quarters = if known >> 16 == id.generation() & 0xffff { known & 0xffff } else { 0 };
        let was = (quarters != 0).then(|| quarters as f32 / 4.0);

        let stagger = id.slot().wrapping_mul(0x9e37_79b9) >> 16;
        let period = PERIOD << doublings(4.0 * eye.farness(feet) / (NEAR * NEAR)).min(MOST_DOUBLINGS);
        let is_due = match was {
            None => self.time.has_passed(period * SEEN_FACTOR, stagger),
            Some(blocker) => {
                let leverage = doublings(eye.position.distance_squared(feet) / (blocker * blocker)).min(MOST_LEVERAGE);
                self.time.has_passed(period, stagger) || self.travel.has_passed(STEPS_IN_A_SHIFT << leverage, stagger)
            }
        };
        if !is_due {
            return was.is_some();
        }
        let blocker = eye.blocker(level, feet, [rule.style.reach * rule.scale, rule.style.top * rule.scale], was);
        let quarters = blocker.map_or(0, |distance| ((distance * 4.0) as u16).max(1));
        memory.store(id.generation() << 16 | u32::from(quarters), Relaxed);
        blocker.is_some()
    }
}

/// How often 1 can be doubled within the root of `squared`.
#[inline(always)]
fn doublings(squared: f32) -> u32 {
    (squared.to_bits() >> 23).saturating_sub(127) / 2
}
