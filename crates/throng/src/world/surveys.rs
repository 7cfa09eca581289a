//! What is measured a few times a second for agents to steer by: the targets' velocities, traffic and congestion.

use glam::Vec3Swizzles;

use super::{SavedState, World};
use crate::agents::{Body, Flags, Gait, SteeringState};
use crate::nav::{CONGESTION_PERIOD, Straggler};
use crate::time::{Tick, ticks};

/// In seconds.
const TARGET_PERIOD: f32 = 0.1;
const TRAFFIC_PERIOD: f32 = 0.2;
/// A walker straggles below this share of its speed.
const STRAGGLING: f32 = 0.8;

impl World {
    pub(super) fn survey(&mut self) {
        let SavedState { settings, tick, groups, store, goals, traffic, .. } = &mut self.state;
        let period = |seconds: f32| Tick::from(ticks(seconds, settings.tick_rate));
        if tick.is_multiple_of(period(TARGET_PERIOD)) {
            goals.time_targets(period(TARGET_PERIOD) as f32 / settings.tick_rate as f32);
        }
        // One tick after a round, so that it does not add to the tick that sorts.
        if (*tick + period(TRAFFIC_PERIOD) - 1).is_multiple_of(period(TRAFFIC_PERIOD)) {
            traffic.survey(&store.movers, groups);
        }
        if (*tick + 1).is_multiple_of(period(CONGESTION_PERIOD)) && !self.level.is_endless() {
            self.survey_congestion();
        }
    }

    fn survey_congestion(&mut self) {
        let level = &self.level;
        let SavedState { groups, store, nav, combat, .. } = &mut self.state;
        let straggler = |(body, steering): (&Body, &SteeringState)| {
            let settings = &groups[body.group].settings;
            let pace = if body.has_mark(Body::PACED) { combat.paces[steering.slot as usize] } else { 1.0 };
            let speed = settings.speed * pace;
            let made = body.velocity.xz().dot(body.wish);
            let is_going = body.wish != glam::Vec2::ZERO && steering.gait == Gait::Walk && !body.flags.has(Flags::GONE);
            if made >= STRAGGLING * speed || !is_going || speed <= 0.0 {
                return None;
            }
            let node = level.cell_at(body.position, steering.cell)?.into();
            let width = 2.0 * settings.radius * level.frame.scale;
            Some(Straggler { node, area: width * width, headway: made.max(0.0) / speed })
        };
        nav.survey_congestion(store.movers.bodies.iter().zip(&store.movers.steerings).filter_map(straggler));
    }
}
