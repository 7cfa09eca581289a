//! Wandering and fleeing, which are walks with no site at their end.

use glam::{Vec3, Vec3Swizzles};

use super::actions::Acted;
use super::prospects::own_claim;
use super::{Action, BehaviorContext, CompiledState};
use crate::error::MAX_COORDINATE;
use crate::event::Failure;
use crate::math::{Purpose, Random, lift};

/// How many points a wanderer or a fugitive tries.
const TRIES: u64 = 8;
/// A wanderer gives up a point whose route takes more steps than this to find.
const LONGEST_SEARCH: usize = 2000;
/// Routes are dear, so one stroll in this many tries a point round a corner. The rest go straight if they can.
const EXPLORING: u64 = 4;
/// The metres by which a route may exceed the range.
const SLACK: f32 = 0.5;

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
        let own_site =
            own_claim(state.source.place).and_then(|claim| self.sites.get(self.behaviors[slot].claims[claim as usize]));
        let center = own_site.map_or(position, |site| site.position);
        let id = self.store.slots.id(slot);
        let point = |attempt: u64| {
            let dice = Random::new(self.settings.seed, Purpose::Spot, id.0, self.tick * TRIES + attempt);
            let Some(threat) = threat else {
                // In a small room most points are behind walls, so the later tries stay nearer.
                let range = range / (1 << attempt.saturating_sub(3)) as f32;
                return center + lift(dice.heading() * range * dice.next().share().sqrt(), 0.0);
            };
            // Each try turns farther aside, and goes less far.
            let way = (position - threat).xz().normalize_or_zero() + dice.heading() * (0.2 + 0.2 * attempt as f32);
            position + lift(way.normalize_or(dice.heading()) * range / (1.0 + 0.3 * attempt as f32), 0.0)
        };
        let points = (0..TRIES).map(point).filter(|point| point.abs().max_element() < MAX_COORDINATE);
        let access = self.access();
        let origin = own_site.and_then(|site| access.entrance(slot, site)).map_or(position, |(entrance, _)| entrance);
        let is_in_range = |&spot: &Vec3| {
            let (length, work) = access.way_between(slot, origin, (spot, 0.0), LONGEST_SEARCH);
            self.add_effort(work);
            length.is_some_and(|length| length <= range.max(origin.distance(spot)) + SLACK)
        };
        let spots = points.filter_map(|point| access.reachable_floor(slot, point));
        let mut explores = Random::new(self.settings.seed, Purpose::Whim, id.0, self.tick).below(EXPLORING) == 0;
        let is_usable = |spot: &Vec3| {
            threat.is_some()
                || access.can_walk_straight(slot, origin, *spot)
                || (std::mem::take(&mut explores) && is_in_range(spot))
        };
        let spot = spots.clone().find(is_usable).or_else(|| spots.clone().find(is_in_range)).ok_or(Failure::NoRoute)?;
        self.walk_to(slot, spot, 0.5);
        Ok(())
    }
}
