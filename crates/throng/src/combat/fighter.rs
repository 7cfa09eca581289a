//! What each agent remembers of fighting.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::agents::{Growth, Stat};
use crate::id::{AgentId, GoalId};
use crate::time::Tick;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Foe {
    #[default]
    None,
    Agent(AgentId),
    Target(GoalId),
    /// A breakable obstacle, by its key.
    Barrier(u32),
}

/// Of an agent that attacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fighter {
    pub foe: Foe,
    /// What it was chasing when it was engaged.
    pub chased: GoalId,
    /// Whether it is on the list of the engaged.
    pub listed: bool,
    /// Where its leash is tied.
    pub anchor: Vec3,
    /// When its present wind-up ends, or 0; and when the next may start.
    pub lands: Tick,
    pub ready: Tick,
    /// When it next makes sure of its enemy, and looks for a better.
    pub checks: Tick,
    /// Until when it follows an attacker at any distance, and until when it follows nobody.
    pub provoked: Tick,
    pub leashed: Tick,
}

/// An effect: its strength, and the tick at which it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lasting(pub f32, pub Tick);

impl Lasting {
    pub fn at(self, tick: Tick) -> f32 {
        if tick < self.1 { self.0 } else { 0.0 }
    }

    /// Returns whether `new` has taken its place.
    pub fn renew(&mut self, new: Self, tick: Tick) -> bool {
        let wins = new.at(tick) > 0.0 && (new.0, new.1) > (self.at(tick), self.1);
        *self = if wins { new } else { *self };
        wins
    }
}

/// Of an agent that has been hit or has grown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The source of the last hit, and one more than its tick.
    pub last_hit: (i64, Tick),
    pub level: u32,
    pub experience: f64,
    /// For each [`Stat`].
    pub multipliers: [f32; 4],
    pub slow: Lasting,
    pub stun: Lasting,
    pub burn: Lasting,
    /// Who lit the burn, and the damage that it has yet to deal out.
    pub burner: i64,
    pub embers: f32,
    pub afflicted: bool,
}

impl Record {
    pub const NEW: Self = Self {
        last_hit: (0, 0),
        level: 0,
        experience: 0.0,
        multipliers: [1.0; 4],
        slow: Lasting(0.0, 0),
        stun: Lasting(0.0, 0),
        burn: Lasting(0.0, 0),
        burner: 0,
        embers: 0.0,
        afflicted: false,
    };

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
