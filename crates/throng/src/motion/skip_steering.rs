//! Ticking more slowly, as an option. On three ticks of four, a block that nobody is watching closely keeps its course
//! and ignores its neighbours. Walls hold as ever.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::Scene;
use super::block::{Block, Lanes};
use crate::agents::{Body, Flags};
use crate::id::GoalId;
use crate::math::lanes::{LANES, Rows, Wide3, load};

const INTERVAL: u64 = 4;

/// Who may coast.
#[derive(Clone, Copy)]
pub(crate) struct Slack {
    /// Those farther than this from every target; none at 0.
    pub range: f32,
    pub crowds: bool,
}

impl Block {
    /// `batch` spreads the full ticks of different blocks.
    #[inline(always)]
    pub fn may_coast(&self, scene: &Scene, bodies: &[Body], batch: usize) -> bool {
        let Slack { range, crowds } = scene.slack;
        if (range == 0.0 && !crowds) || (scene.tick + batch as u64).is_multiple_of(INTERVAL) {
            return false;
        }
        let is_far = |body: &Body| {
            range > 0.0 && scene.goals.nearest(GoalId::ANY, body.position).is_none_or(|near| near.1 > range)
        };
        bodies.iter().enumerate().all(|(lane, body)| {
            let has_room = self.distance[lane] > self.speed[lane] * scene.dt * (2 * INTERVAL) as f32;
            has_room && !body.flags.has(Flags::KNOCKED) && ((crowds && body.marks & Body::BURIED != 0) || is_far(body))
        })
    }

    /// Stands in for meeting the neighbours and steering.
    #[inline(always)]
    pub fn coast<S: Simd>(&mut self, simd: S, scene: &Scene, bodies: &[Body]) {
        let (drive, zero) = (self.drive.load(simd), f32x8::splat(simd, 0.0));
        let drift = Wide3 { x: load(simd, &self.drift[0]), y: zero, z: load(simd, &self.drift[1]) };
        let lanes =
            |has: fn(&Body) -> bool| bodies.iter().rev().fold(0, |lanes: Lanes, body| lanes << 1 | u8::from(has(body)));
        (self.delta, self.push) = ((drive * f32x8::splat(simd, scene.dt) + drift).store(), Rows::default());
        self.buried = lanes(|body| body.marks & Body::BURIED != 0);
        (self.pushed, self.near_resting) =
            (lanes(|body| body.flags.has(Flags::PUSHED)), lanes(|body| body.flags.has(Flags::NEAR_RESTING)));
        (self.allowed, self.unmet, self.carry) = (drive.length().to_array(), [0.0; LANES], [0.0; LANES]);
        (self.last_facing, self.turning, self.quiet) = (self.facing, 0, [u32::MAX; LANES]);
    }
}
