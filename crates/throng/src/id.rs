//! The handles that name things in a world.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Names one agent for ever: the id of a dead agent never names a newer one. Fits a positive `i64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AgentId(pub u64);

impl AgentId {
    /// Names no agent. A refused spawn returns it.
    pub const NONE: Self = Self(0);

    pub(crate) fn new(slot: u32, generation: u32) -> Self {
        Self(u64::from(generation) << 32 | u64::from(slot))
    }

    pub(crate) fn slot(self) -> u32 {
        self.0 as u32
    }

    pub(crate) fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// Names one site for ever. Ids ascend in the order that sites were added, and fit a positive `i64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SiteId(pub u64);

impl SiteId {
    /// Names no site.
    pub const NONE: Self = Self(0);
    pub(crate) const SLOTS: usize = 1 << 22;

    pub(crate) fn new(slot: usize, serial: u64) -> Self {
        Self(serial * Self::SLOTS as u64 + slot as u64)
    }

    pub(crate) fn slot(self) -> usize {
        self.0 as usize % Self::SLOTS
    }
}

/// Names a pipe between two sites for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PipeId(pub u64);

/// Names a kind of projectile until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectileId(pub(crate) u16);

/// Names a tower for ever. The number is negative, and is the source of its damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TowerId(pub i64);

/// Names a group until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct GroupId(pub(crate) u16);

impl GroupId {
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// Names a target until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TargetId(pub(crate) GoalId);

/// Names something to head for: a target, a point that agents were ordered to, or whichever target is nearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct GoalId(pub u16);

impl GoalId {
    /// As an order, chase the nearest target. As the goal that an agent has chosen, none.
    pub const ANY: Self = Self(0);
    /// The agent's own move order says where. As an order, no other agent shares that place.
    pub const OWN: Self = Self(1);
    /// The enemy that it is fighting.
    pub const ENEMY: Self = Self(2);
    /// How many priorities a target can have.
    pub const PRIORITIES: u8 = 8;
    /// The ids below this name no one place.
    pub const FIRST: usize = 3 + 32 * Self::PRIORITIES as usize;

    /// Whichever is nearest of the targets of one priority that `team` is hostile to.
    #[inline(always)]
    pub fn hunt(team: u8, priority: u8) -> Self {
        Self(3 + u16::from(team) * u16::from(Self::PRIORITIES) + u16::from(priority))
    }

    /// The team and the priority that [`Self::hunt`] was given.
    pub fn as_hunt(self) -> Option<(u8, u8)> {
        let number = u8::try_from(self.0.checked_sub(3)?).ok()?;
        Some((number / Self::PRIORITIES, number % Self::PRIORITIES))
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}
