//! Steering still less often, as an option. For most steerings, a block that nobody is watching closely keeps its
//! course and ignores its neighbours. Walls hold as ever.

use fearless_simd::Simd;

use super::Scene;
use super::block::{Block, Lanes};
use crate::agents::{Body, Flags};
use crate::math::lanes::LANES;

const INTERVAL: u32 = 4;

/// Who may skip steerings.
#[derive(Clone, Copy)]
pub(crate) struct Slack {
    /// Those farther than this from every target; none at 0.
    pub range: f32,
    pub crowds: bool,
}

impl Block {
    /// `batch` spreads the full steerings of different blocks.
    #[inline(always)]
    pub fn may_skip(&self, scene: &Scene, bodies: &[Body], batch: usize) -> bool {
        let Slack { range, crowds } = scene.slack;
        let rounds = (INTERVAL / scene.cadence.interval).max(2);
        if (range == 0.0 && !crowds) || (scene.cadence.round + batch as u64).is_multiple_of(rounds.into()) {
            return false;
        }
        let is_far = |body: &Body| range > 0.0 && !scene.goals.has_target_within(body.position, range);
        bodies.iter().enumerate().all(|(lane, body)| {
            let has_room = self.distance[lane] > self.speed[lane] * scene.cadence.seconds * (2 * rounds) as f32;
            has_room && !body.flags.has(Flags::KNOCKED) && ((crowds && body.marks & Body::BURIED != 0) || is_far(body))
        })
    }

    /// Stands in for meeting the neighbours and steering.
    #[inline(always)]
    pub fn skip<S: Simd>(&mut self, simd: S, scene: &Scene, bodies: &[Body]) {
        let lanes =
            |has: fn(&Body) -> bool| bodies.iter().rev().fold(0, |lanes: Lanes, body| lanes << 1 | u8::from(has(body)));
        // With no neighbours to go by, a push would go on for too long.
        self.jostle = self.jostle.map(|words| words.map(|word| word & 0xffff_0000));
        self.keep_course(simd, scene);
        self.wheeling = [0; 2];
        self.buried = lanes(|body| body.marks & Body::BURIED != 0);
        (self.pushed, self.near_resting) =
            (lanes(|body| body.flags.has(Flags::PUSHED)), lanes(|body| body.flags.has(Flags::NEAR_RESTING)));
        (self.allowed, self.unmet) = (self.drive.load(simd).length().into(), [0.0; LANES]);
        (self.last_facing, self.turning, self.quiet) = (self.facing, 0, [u32::MAX; LANES]);
    }
}
