//! The two hot columns. They are split by who reads them: a [`Body`] is read by every neighbour and so is double
//! buffered, while a [`SteeringState`] is read by its agent alone and changes in place.

use bytemuck::{Contiguous, NoUninit, Pod, Zeroable};
use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::id::{GoalId, GroupId};
use crate::intent::{Intent, Status};
use crate::math::lanes::bits;
use crate::math::{Direction, bit_flags};

/// The step reads it sixteen bytes at a time, so the order of its fields matters.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Body {
    /// The feet.
    pub position: Vec3,
    /// The last tick's true displacement per second, so that the position before it need not be stored.
    pub velocity: Vec3,
    /// The unit direction on the ground plane that it is trying to go in, or zero.
    pub wish: Vec2,
    pub group: GroupId,
    /// What it was told to head for.
    pub order: GoalId,
    pub flags: Flags,
    /// Steerings since it, or any agent that it has heard of through a chain of touching bodies, last stirred. A packed
    /// crowd therefore rests and wakes as a whole.
    pub quiet: u8,
    pub marks: u8,
}

/// The step reads it sixteen bytes at a time, so the order of its fields matters.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(C)]
pub(crate) struct SteeringState {
    pub kinematics: Kinematics,
    pub nav_cache: NavCache,
    /// Steerings for which it has tried to move, with no agent blocking it, since it was at `mark`. Past a limit it is
    /// stuck, and this times its escape.
    pub stall: u16,
    pub gait: Gait,
    pub intent: Intent,
    /// What it is heading for now.
    pub goal: GoalId,
    pub slot: u32,
    pub manner: Manner,
    /// Its cell's number within the chunk that its position lies in. Has no meaning in the air.
    pub cell: u32,
    /// For drawing: the way its head points.
    pub up: Direction,
    /// A position, coarsely, and wrapped to a byte along each axis.
    pub mark: [u8; 3],
    /// Ticks until it next chooses a goal and an intent.
    pub think: u16,
    /// For drawing: its facing a tick ago.
    pub last_facing: Direction,
    pub status: Status,
}

/// How an agent deals with those in its way. Lanes read it as one word.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Manner {
    /// How far it turns to the right of its way: the tangent of half the angle, times [`Self::RIGHT_ANGLE`].
    pub swerve: i8,
    /// How much of a stream it meets, up to [`Self::MOST`].
    pub caution: u8,
    /// For how many looks it has been going round others that stand.
    pub detoured: u8,
    /// It grows while those who come against it hold it up, up to [`Self::MOST`].
    pub impatience: u8,
}

impl Manner {
    pub const RIGHT_ANGLE: f32 = 64.0;
    pub const MOST: u8 = 127;
    /// The bits that looking ahead sets.
    pub const OF_A_LOOK: u32 = 0x00ff_ffff;

    /// The cosine and sine of its swerve.
    #[inline(always)]
    pub fn turn(self) -> Vec2 {
        Self::turn_of(self.swerve)
    }

    #[inline(always)]
    pub const fn turn_of(swerve: i8) -> Vec2 {
        let half = swerve as f32 / Self::RIGHT_ANGLE;
        let scale = 1.0 / (1.0 + half * half);
        Vec2::new((1.0 - half * half) * scale, 2.0 * half * scale)
    }
}

/// The part of a [`SteeringState`] that is stepped eight agents at a time.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Kinematics {
    /// The velocity of its own doing and of impulses, before the crowd and walls have their say.
    pub drive: Vec3,
    /// Two velocities, along x and along z, as the high halves of floats. In the high half of each word is its drift,
    /// with which the crowd's flow carries it. In the low half is the push that parts it from others.
    pub jostle: [u32; 2],
    pub facing: Vec3,
}

impl Kinematics {
    pub fn drift(&self) -> Vec2 {
        self.jostle.map(|word| f32::from_bits(word & 0xffff_0000)).into()
    }

    pub fn push(&self) -> Vec2 {
        self.jostle.map(|word| f32::from_bits(word << 16)).into()
    }

    pub fn set_drift(&mut self, drift: Vec2) {
        for (word, part) in self.jostle.iter_mut().zip(drift.to_array()) {
            *word = part.to_bits() & 0xffff_0000 | *word & 0xffff;
        }
    }

    /// A word of [`Self::jostle`], with `more` added to its push.
    pub fn with_more_push(word: u32, more: f32) -> u32 {
        word & 0xffff_0000 | ((f32::from_bits(word << 16) + more).to_bits() + 0x8000) >> 16
    }

    /// Eight agents' drift and push along one axis, as words of [`Self::jostle`].
    #[inline(always)]
    pub fn pack<S: Simd>(drift: f32x8<S>, push: f32x8<S>) -> u32x8<S> {
        (bits(drift) + 0x8000) & 0xffff_0000 | (bits(push) + 0x8000) >> 16
    }

    #[inline(always)]
    pub fn unpack<S: Simd>(words: u32x8<S>) -> [f32x8<S>; 2] {
        [(words & 0xffff_0000).bitcast(), (words << 16).bitcast()]
    }
}

/// What an agent last read of its floor and its field. Those reads miss the processor's cache, and most ticks find the
/// agent in the same cell, so it reads again only in a new cell or after a few steerings.
#[derive(Clone, Copy, Debug, Default, NoUninit)]
#[repr(C)]
pub(crate) struct NavCache {
    /// The floor's slope and nearest wall.
    pub shape: [u8; 4],

    pub direction: Direction,
    /// The flags of its flow, and above them the steerings for which all this is still good.
    pub bits: u8,
    /// The floor's runs.
    pub runs: [u8; 2],
}

impl NavCache {
    pub const MOST_STEERINGS: u8 = 7;
    pub const ONE_STEERING: u8 = 1 << 5;

    #[inline(always)]
    pub fn forget(&mut self) {
        self.bits = 0;
    }
}

/// What carries an agent now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, NoUninit, Contiguous)]
#[repr(u8)]
pub(crate) enum Gait {
    Walk,
    Climb,
    Fall,
    Fly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Flags(pub u16);

bit_flags!(Flags: u16 {
    /// The row is empty: its agent has died or come to rest since the last sort.
    GONE,
    ASLEEP,
    /// The `moving` flag is cleared.
    HELD,
    ATTACKING,
    /// It has reached the point it was ordered to.
    ARRIVED,
    /// A heavier agent is shoving it.
    PUSHED,
    /// An impulse still carries it, over an edge too.
    KNOCKED,
    /// It has had an impulse since the last tick; or without `KNOCKED`, it was given its velocity for this one.
    STRUCK,
    /// A resting agent was near at the last look.
    NEAR_RESTING,
    /// It rests, and is on the list of those to wake.
    WAKING,
    /// It has no route to its goal.
    STRANDED,
    /// Its wish may change although no goal moves, because its field is still being built.
    UNSETTLED,
    /// It has arrived or has no route, and has stopped trying to get any nearer.
    RESIGNED,
    /// A link, a platform, a pile or another agent carries it.
    CARRIED,
    /// Its move order says where it heads, and no field.
    ROUTED,
    /// Its move order has more stops after this one.
    ONWARD,
});

impl Flags {
    /// A body with any of these is in nobody's way, and minds nobody.
    pub const INTANGIBLE: u16 = Self::GONE | Self::ASLEEP | Self::CARRIED;

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(self, flags: u16) -> bool {
        self.0 & flags != 0
    }

    #[inline(always)]
    pub fn set(&mut self, flags: u16, on: bool) {
        self.0 = self.0 & !flags | (flags * u16::from(on));
    }
}

// Its marks.
bit_flags!(Body: u8 {
    /// It is inside a site, and not drawn.
    HIDDEN,
    /// It is deep in a crowd.
    BURIED,
    /// It heads for its enemy.
    ENGAGED,
    /// Its speed is not its group's.
    PACED,
    /// A scene stands in for it.
    SWAPPED,
    /// It turns that way as fast as it can, until it next steers.
    TURNS_LEFT,
    TURNS_RIGHT,
    /// It holds a post, and gives way only to heavier bodies.
    BRACED,
});

impl Body {
    /// A row that is empty.
    pub const NOBODY: Self = Self { flags: Flags(Flags::GONE), ..Self::new(Vec3::ZERO, GroupId(0)) };

    #[inline(always)]
    pub fn is_drawn(&self) -> bool {
        !self.flags.has(Flags::GONE) && self.marks & (Self::HIDDEN | Self::SWAPPED) == 0
    }

    /// Whether it has any of `marks`.
    #[inline(always)]
    pub fn has_mark(&self, marks: u8) -> bool {
        self.marks & marks != 0
    }

    #[inline(always)]
    pub fn set_mark(&mut self, mark: u8, on: bool) {
        self.marks = if on { self.marks | mark } else { self.marks & !mark };
    }

    #[inline(always)]
    pub fn is_engaged(&self) -> bool {
        self.has_mark(Self::ENGAGED)
    }

    /// Whether it holds a post, or is held still.
    #[inline(always)]
    pub fn is_firm(&self) -> bool {
        self.has_mark(Self::BRACED) || self.flags.has(Flags::HELD)
    }

    /// Its position, velocity and wish.
    #[inline(always)]
    pub fn floats(&self) -> &[f32; 8] {
        bytemuck::from_bytes(&bytemuck::bytes_of(self)[..32])
    }

    #[inline(always)]
    pub fn floats_mut(&mut self) -> &mut [f32; 8] {
        bytemuck::from_bytes_mut(&mut bytemuck::bytes_of_mut(self)[..32])
    }

    pub const fn new(position: Vec3, group: GroupId) -> Self {
        Self {
            position,
            velocity: Vec3::ZERO,
            wish: Vec2::ZERO,
            group,
            order: GoalId::ANY,
            flags: Flags(0),
            quiet: 0,
            marks: 0,
        }
    }
}

impl SteeringState {
    /// Turns it at once to the unit direction `way`, unless it is on a wall.
    pub fn face(&mut self, way: Vec2) {
        if self.gait != Gait::Climb {
            self.kinematics.facing = crate::math::lift(way, 0.0);
            self.last_facing = Direction::new(self.kinematics.facing);
        }
    }

    pub fn new(slot: u32, gait: Gait, cell: u32, facing: Vec3) -> Self {
        Self {
            slot,
            manner: Manner::default(),
            cell,
            kinematics: Kinematics { drive: Vec3::ZERO, jostle: [0; 2], facing },
            nav_cache: NavCache::default(),
            goal: GoalId::ANY,
            think: 0,
            stall: 0,
            mark: [0; 3],
            gait,
            intent: Intent::Hold,
            status: if gait == Gait::Fall { Status::Falling } else { Status::Idle },
            last_facing: Direction::new(facing),
            up: Direction::UP,
        }
    }
}
