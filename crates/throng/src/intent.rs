//! What `orders` asks of `motion`, and how `motion` says it went.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::math::is_length;

/// A loose disc of agents has a radius of this many of theirs, times the root of their number.
const PACKING: f32 = 1.15;
/// A point of a route is passed when the agent is less than this many radii short of being level with it.
pub(crate) const PASSED: f32 = 0.25;

/// Nearing its stop, an agent covers this share of the distance left in a second, if its brakes allow.
pub(crate) const APPROACH: f32 = 6.0;

/// An agent that is held up takes a link from within this many radii of its start.
pub(crate) const BOARDING: f32 = 3.0;

/// The radius of the disc that `count` agents fill, in their radii.
pub(crate) fn crowd(count: u32) -> f32 {
    PACKING * (count.max(1) as f32).sqrt()
}

/// Names the numbers of a type that is an array of them.
macro_rules! named {
    ($type:ident { $($index:literal $(#[$doc:meta])* $name:ident,)* }) => {
        impl<T> $type<T> {
            $($(#[$doc])* #[inline(always)] pub fn $name(&self) -> &T { &self.0[$index] })*
        }
    };
}

pub(crate) use named;

/// What is headed for, as a step needs it: `T` is one number for one goal, and a row for eight.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Aim<T>(pub [T; 8]);

named!(Aim {
    0 /** The spot on the floor. */ x,
    1 y,
    2 z,
    3 /** The height that flyers make for. */ air,
    4 radius,
    5 /** 1 for an enabled target, -1 for a point, and 0 for no goal. */ kind,
    6 /** The radius of the disc that those who have arrived fill, in their radii; or the speed of circling a foe. */ crowd,
    7 /** The speed at which a point of a route is passed; 0 for a place to stop at. */ pace,
});

impl Aim<f32> {
    pub fn at_target(spot: Vec3, air: f32, radius: f32) -> Self {
        Self([spot.x, spot.y, spot.z, air, radius, 1.0, 0.0, 0.0])
    }

    pub fn at_enemy(spot: Vec3, radius: f32, sidestep: f32) -> Self {
        Self([spot.x, spot.y, spot.z, spot.y, radius, 1.0, sidestep, 0.0])
    }

    pub fn at_stop(spot: Vec3, air: f32, radius: f32, crowd: f32) -> Self {
        Self([spot.x, spot.y, spot.z, air, radius, -1.0, crowd, 0.0])
    }

    pub fn on_the_way(point: Vec3, pace: f32) -> Self {
        Self([point.x, point.y, point.z, point.y, 0.0, -1.0, 0.0, pace])
    }

    pub fn spot(&self) -> Vec3 {
        Vec3::from_slice(&self.0)
    }

    /// Whether a step can work with its numbers.
    pub fn is_possible(&self) -> bool {
        self.0.iter().all(|number| is_length(number.abs()))
    }

    pub fn is_on_the_way(&self) -> bool {
        *self.pace() > 0.0
    }
}

/// Where an agent's own move order leads it next. These are read in no order, so each has a cache line to itself.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(64))]
pub(crate) struct SteeringTarget {
    pub aim: Aim<f32>,
    /// The unit direction of the leg that leads there, and whether that is over an edge. For an enemy, its velocity.
    pub heading: Vec2,
    pub drops: bool,
    /// The way to face, or zero; and within how many metres of the spot.
    pub facing: Vec2,
    pub facing_range: f32,
}

impl SteeringTarget {
    /// Whether a step can work with its numbers.
    pub fn is_possible(&self) -> bool {
        let lengths = [self.heading.length(), self.facing.length(), self.facing_range];
        self.aim.is_possible() && lengths.into_iter().all(is_length)
    }
}

/// How an agent means to move this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, bytemuck::NoUninit, bytemuck::Contiguous)]
#[repr(u8)]
pub(crate) enum Intent {
    /// Stay, and give way when pushed.
    Hold,
    /// Follow the field of its order.
    Field,
    /// Steer straight at its goal's live position.
    Direct,
    /// Steer at its [`SteeringTarget`].
    Route,
}

/// How far an agent's orders and state let it fight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stance {
    #[default]
    Passive,
    /// It attacks what comes in range.
    Stand,
    /// It goes for what it notices.
    Free,
    /// It attacks the target that it was told to chase.
    Only(crate::id::GoalId),
}

/// Why an agent is doing what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, bytemuck::NoUninit, bytemuck::Contiguous)]
#[repr(u8)]
#[non_exhaustive]
pub enum Status {
    /// It has no order, and no target is in range.
    Idle,
    /// It is on its way.
    Moving,
    /// Its route is not found yet, and it stands; or its part of the field is not built, and it heads for its goal.
    WaitingForRoute,
    /// Its body cannot reach the goal. It stands, or gets as near as it can.
    NoRoute,
    /// Other agents stand in its way.
    Blocked,
    /// It has made no headway although no agent blocks it, and is working itself free.
    Stuck,
    /// It has reached its target or the point it was ordered to.
    Arrived,
    /// Its `moving` flag is cleared.
    Held,
    /// It is in the air and cannot fly.
    Falling,
    /// It was put to sleep.
    Asleep,
    /// A link, a platform, a pile or another agent carries it.
    OnLink,
    /// Its state needs a site or goods that it cannot have yet.
    WaitingForSite,
    /// It is working, eating, taking or delivering.
    Busy,
    /// It is attacking an enemy, or going for one.
    Fighting,
    /// It is stunned.
    Stunned,
    /// A scene of the game's stands in for it.
    Swapped,
    /// It waits in a line, or for someone to meet.
    Queuing,
}
