//! What is measured a few times a second for agents to steer by: the targets' velocities, traffic and congestion.

use super::{SavedState, World};
use crate::nav::{CONGESTION_PERIOD, Guard};
use crate::orders::guarded_node;
use crate::time::{Tick, ticks};

/// In seconds.
const TARGET_PERIOD: f32 = 0.1;
const TRAFFIC_PERIOD: f32 = 0.2;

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
        if self.surveys_congestion() {
            self.survey_congestion();
        }
    }

    fn survey_congestion(&mut self) {
        let SavedState { store, nav, .. } = &mut self.state;
        let reports = &mut self.scratch.motion.reports;
        let is_standing = |guard: &Guard| {
            let node = store.slots.find(guard.id).and_then(|slot| guarded_node(store, &self.level, slot));
            node.is_some_and(|node| node.chunk == guard.node.chunk)
        };
        nav.survey_congestion(reports.iter().flat_map(|report| &report.stragglers), is_standing);
        for report in reports {
            report.stragglers.clear();
        }
    }

    /// Whether this tick does.
    pub(super) fn surveys_congestion(&self) -> bool {
        let period = Tick::from(ticks(CONGESTION_PERIOD, self.state.settings.tick_rate));
        (self.state.tick + 1).is_multiple_of(period) && !self.level.is_endless()
    }
}
