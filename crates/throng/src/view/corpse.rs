//! The dead who are still to be seen. Where one comes down is worked out as it dies.

use glam::{Vec3, Vec3Swizzles};

use super::instance::Texel;
use super::looks::InstanceData;
use super::playback::Moment;
use crate::id::AgentId;
use crate::level::Level;
use crate::math::lift;

/// A flight is traced in steps of this many seconds, for at most this many.
const STEP: f32 = 0.05;
const LONGEST: f32 = 4.0;
/// One that was knocked along the floor slides for this many seconds.
const SLIDE: f32 = 0.2;
/// Walls stop the point this many metres above its feet.
const LIFT: f32 = 0.4;

pub(super) struct Corpse {
    pub id: AgentId,
    pub facing: Vec3,
    pub flight: Flight,
    pub died: Moment,
    pub leaves: Moment,
    pub instance: InstanceData,
    pub parts_left_off: u32,
    pub playback: Texel,
}

impl Corpse {
    #[inline]
    pub fn stays(&self, now: Moment) -> bool {
        self.leaves.wrapping_sub(now) as i32 > 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Flight {
    from: Vec3,
    velocity: Vec3,
    gravity: f32,
    /// The seconds for which it moves sideways, and the height that it then falls to.
    stops: f32,
    floor: f32,
    /// Away from the ground that it lies on.
    pub up: Vec3,
}

impl Flight {
    pub fn trace(level: &Level, from: Vec3, velocity: Vec3, gravity: f32) -> Self {
        let velocity = if level.is_flat() { velocity.with_y(0.0) } else { velocity };
        let mut flight = Self { from, velocity, gravity, stops: LONGEST, floor: f32::MIN, up: Vec3::Y };
        let ground = |point: Vec3| {
            let cell = level.floor_under(point + Vec3::Y * LIFT);
            cell.map(|cell| level.on_floor(cell, point).y).or((level.is_endless() || level.is_flat()).then_some(0.0))
        };
        let (mut place, mut seconds) = (from, 0.0);
        while velocity.xz() != glam::Vec2::ZERO && seconds < LONGEST {
            let free = flight.at(seconds + STEP);
            let floor = ground(free.with_y(place.y.max(free.y))).filter(|&floor| floor >= free.y);
            let next = free.with_y(floor.unwrap_or(free.y));
            if level.cast(place + Vec3::Y * LIFT, next + Vec3::Y * LIFT).is_some() {
                break;
            }
            (place, seconds) = (next, seconds + STEP);
            if floor.is_some() && seconds >= SLIDE {
                break;
            }
        }
        flight.stops = seconds;
        flight.floor = ground(place).unwrap_or(if seconds > 0.0 { place.y - 100.0 } else { place.y });
        if seconds == 0.0 {
            flight.floor = flight.floor.min(from.y);
        }
        if let Some(cell) = level.floor_under(place + Vec3::Y * LIFT).filter(|_| level.has_height()) {
            flight.up = lift(-level.floor(cell).gradient(), 1.0).normalize();
        }
        flight
    }

    /// Where it is `seconds` after its death.
    pub fn at(&self, seconds: f32) -> Vec3 {
        let height = self.from.y + (self.velocity.y - 0.5 * self.gravity * seconds) * seconds;
        // On its way to higher ground it is not lifted all at once.
        let risen = if seconds < self.stops { seconds / self.stops } else { 1.0 };
        let floor = self.floor.min(self.from.y + (self.floor.max(self.from.y) - self.from.y) * risen);
        lift(self.from.xz() + self.velocity.xz() * seconds.min(self.stops), height.max(floor))
    }

    /// Where culling takes it to be.
    pub fn resting_place(&self) -> Vec3 {
        self.at(self.stops)
    }
}
