//! Moving platforms and lifts. Where one is follows from the time alone.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Link, LinkKind};
use crate::error::{Error, check, check_position};

/// The longest side of a deck, in metres.
pub(crate) const LARGEST_DECK: f32 = 12.0;
/// Routes count each second of waiting and riding as this many metres.
const WALKING_SPEED: f32 = 4.0;

/// A deck that goes to and fro between two stops. It is not solid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Platform {
    /// The middle of the deck's top at each stop. That must lie on a floor, or have one within 1 m of its edge.
    pub stops: [Vec3; 2],
    /// The deck's two sides.
    pub size: Vec2,
    /// The unit direction of the first of those, on the ground plane.
    pub axis: Vec2,
    /// Its mean speed.
    pub speed: f32,
    /// The seconds that it stays at each stop.
    pub wait: f32,
}

impl Platform {
    /// A platform with the default settings. At the time 0 it has just reached `start`.
    pub fn between(start: Vec3, end: Vec3) -> Self {
        Self { stops: [start, end], size: Vec2::splat(4.0), axis: Vec2::X, speed: 2.0, wait: 2.0 }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.stops.into_iter().try_for_each(|stop| check_position("a stop of the platform", stop))?;
        for side in self.size.to_array() {
            check("the distance across the platform", side, 0.1, LARGEST_DECK.into())?;
        }
        self.axis.is_normalized().then_some(()).ok_or(Error::NoDirection)?;
        check("speed", self.speed, 0.01, 100.0)?;
        check("wait_time", self.wait, 0.1, 3600.0)
    }

    fn trip_time(&self) -> f32 {
        self.stops[0].distance(self.stops[1]) / self.speed
    }

    /// The stop that it last reached by the time `seconds`, and how long ago that was.
    fn leg_at(&self, seconds: f64) -> (usize, f32) {
        let leg = f64::from(self.wait + self.trip_time());
        ((seconds / leg) as usize % 2, seconds.max(0.0).rem_euclid(leg) as f32)
    }

    /// The middle of the deck after `seconds` of game time. It starts and stops gently.
    pub fn position_at(&self, seconds: f64) -> Vec3 {
        let (stop, since) = self.leg_at(seconds);
        let share = ((since - self.wait) / self.trip_time().max(1e-6)).clamp(0.0, 1.0);
        self.stops[stop].lerp(self.stops[1 - stop], share * share * (3.0 - 2.0 * share))
    }

    /// The stop at which it stands at that time, and the seconds until it leaves.
    pub(crate) fn docked_at(&self, seconds: f64) -> Option<(usize, f32)> {
        let (stop, since) = self.leg_at(seconds);
        (since < self.wait).then_some((stop, self.wait - since))
    }

    /// How far from a stop its floor may be, beyond what a link allows.
    pub(crate) fn reach(&self) -> f32 {
        0.5 * self.size.max_element()
    }

    /// The way that it offers to routes. Its cost is the ride and the mean wait.
    pub(super) fn link(&self) -> Link {
        let [start, end] = self.stops;
        let cost = (2.0 * self.trip_time() + self.wait) * WALKING_SPEED - start.distance(end);
        Link { start, end, kind: LinkKind::Platform, both_ways: true, cost: cost.clamp(0.0, 1e6) }
    }
}
