//! Wandering and fleeing, which are walks with no site at their end.

use glam::Vec3Swizzles;

use super::actions::Acted;
use super::{Action, BehaviorContext, CompiledState, Place};
use crate::error::MAX_COORDINATE;
use crate::event::Failure;
use crate::math::{Purpose, Random, lift};

/// How many points a wanderer or a fugitive tries.
const TRIES: u64 = 8;

impl BehaviorContext<'_> {
    /// Sets out for a random point, or for one away from the nearest enemy.
    pub(super) fn roam(&mut self, slot: u32, state: &CompiledState) -> Acted {
        let position = self.store.body(slot).position;
        let range = state.source.range;
        let mut threat = None;
        if state.source.action == Action::Flee {
            threat = self.nearest_enemy(slot, range);
            if threat.is_none() {
                return self.succeed(slot);
            }
        }
        let center = match state.source.place {
            Place::Nearest => position,
            place => self.sites.get(self.behaviors[slot].site_at(place)).map_or(position, |site| site.position),
        };
        let id = self.store.slots.id(slot);
        let point = |attempt: u64| {
            let dice = Random::new(self.settings.seed, Purpose::Spot, id.0, self.tick * TRIES + attempt);
            let Some(threat) = threat else {
                return center + lift(dice.heading() * range * dice.next().share().sqrt(), 0.0);
            };
            // Each try turns farther aside, and goes less far.
            let way = (position - threat).xz().normalize_or_zero() + dice.heading() * (0.2 + 0.2 * attempt as f32);
            position + lift(way.normalize_or(dice.heading()) * range / (1.0 + 0.3 * attempt as f32), 0.0)
        };
        let mut points = (0..TRIES).map(point).filter(|point| point.abs().max_element() < MAX_COORDINATE);
        let spot = points.find_map(|point| self.access().reachable_floor(slot, point)).ok_or(Failure::NoRoute)?;
        self.walk_to(slot, spot, 0.5);
        Ok(())
    }
}
