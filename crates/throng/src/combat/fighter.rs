//! What each agent remembers of fighting.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::agents::{GroupSettings, Growth, Stat};
use crate::id::{AgentId, GoalId};
use crate::names::Name;
use crate::nav::Goals;
use crate::spatial::Cylinder;
use crate::time::Tick;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Enemy {
    #[default]
    None,
    Agent(AgentId),
    Target(GoalId),
    /// A breakable obstacle, by its key.
    Barrier(u32),
}

impl Enemy {
    /// How far round the middle of its `body` solid cells are part of it.
    #[inline]
    pub fn solid_radius(self, body: Cylinder) -> f32 {
        if matches!(self, Self::Agent(_)) { 0.0 } else { body.radius }
    }

    /// What damage from it would be credited to.
    pub fn source(self, goals: &Goals) -> i64 {
        match self {
            Self::Agent(id) => id.0 as i64,
            Self::Target(id) => goals[id].source,
            Self::None | Self::Barrier(_) => 0,
        }
    }
}

/// Of an agent that attacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fighter {
    pub enemy: Enemy,
    /// What it was chasing when it was engaged.
    pub chased: GoalId,
    /// Whether it is on the list of the engaged.
    pub listed: bool,
    /// Where its leash is tied.
    pub anchor: Vec3,
    /// The way that it kept watch there, or zero.
    pub watch: Vec2,
    /// When its present wind-up ends, or 0; and when the next may start.
    pub lands: Tick,
    pub ready: Tick,
    /// When it next makes sure of its enemy, and looks for a better.
    pub checks: Tick,
    /// Until when it follows an attacker at any distance, and until when it follows nobody.
    pub provoked: Tick,
    pub leashed: Tick,
}

/// A slow, a stun or a burn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Effect {
    pub strength: f32,
    pub ends: Tick,
}

impl Effect {
    const NONE: Self = Self { strength: 0.0, ends: 0 };

    /// Its strength at `tick`.
    pub fn at(self, tick: Tick) -> f32 {
        if tick < self.ends { self.strength } else { 0.0 }
    }

    /// Returns whether `new` has taken its place.
    pub fn renew(&mut self, new: Self, tick: Tick) -> bool {
        let wins = new.at(tick) > 0.0 && (new.strength, new.ends) > (self.at(tick), self.ends);
        if wins {
            *self = new;
        }
        wins
    }
}

/// Of an agent that has been hit or has grown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The source of the last hit.
    pub last_hit: i64,
    /// One more than its tick, or 0.
    pub after_last_hit: Tick,
    pub level: u32,
    pub experience: f64,
    /// For each [`Stat`].
    pub multipliers: [f32; 4],
    pub slow: Effect,
    pub stun: Effect,
    pub burn: Effect,
    /// Who lit the burn, its type, and the damage that it has yet to deal out.
    pub burner: i64,
    pub burn_type: Name,
    pub embers: f32,
    pub afflicted: bool,
}

impl Record {
    pub const NEW: Self = Self {
        last_hit: 0,
        after_last_hit: 0,
        level: 0,
        experience: 0.0,
        multipliers: [1.0; 4],
        slow: Effect::NONE,
        stun: Effect::NONE,
        burn: Effect::NONE,
        burner: 0,
        burn_type: Name::NONE,
        embers: 0.0,
        afflicted: false,
    };

    /// Its slow, its stun and its burn.
    pub fn effects(&self) -> [Effect; 3] {
        [self.slow, self.stun, self.burn]
    }

    pub fn max_health(&self, group: &GroupSettings) -> f32 {
        (group.max_health * self.factor(Stat::Health, &group.growth)).clamp(1e-6, 1e38)
    }

    /// What a stat is multiplied by in all.
    pub fn factor(&self, stat: Stat, growth: &Growth) -> f32 {
        self.multipliers[stat as usize] * growth.scale(stat, self.level)
    }
}

impl Default for Record {
    fn default() -> Self {
        Self::NEW
    }
}
