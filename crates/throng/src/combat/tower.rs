//! Towers, which stand still and choose their own victims.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::choosing::rank;
use super::{Arena, Foe};
use crate::agents::{Blow, Choice, check_team};
use crate::error::{Error, check, check_position};
use crate::id::ProjectileId;
use crate::time::Tick;

/// A tower or a guard post.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TowerSettings {
    /// Where it fires from. That may be inside its own walls.
    pub position: Vec3,
    /// It fires at what is hostile to this.
    pub team: u8,
    /// How far from there a body may be.
    pub range: f32,
    /// The seconds between shots.
    pub cooldown: f32,
    /// Whom it fires at.
    pub choice: Choice,
    /// What it fires. With none, its blow lands at once.
    pub projectile: Option<ProjectileId>,
    /// See [`Self::projectile`].
    pub blow: Blow,
    /// Whether it fires at all.
    pub enabled: bool,
}

impl TowerSettings {
    /// A tower of team 0 with the default settings.
    pub fn at(position: Vec3) -> Self {
        let (choice, projectile, blow) = Default::default();
        Self { position, team: 0, range: 15.0, cooldown: 1.0, choice, projectile, blow, enabled: true }
    }

    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_position("a tower's position", self.position)?;
        check_team(self.team).and(self.blow.validate())?;
        check("attack_range", self.range, 0.0, 1000.0).and(check("cooldown", self.cooldown, 0.0, 3600.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tower {
    pub settings: TowerSettings,
    /// When it next looks for a victim.
    pub ready: Tick,
}

impl Arena<'_> {
    /// The best victim that `tower` can see, and the point at which its shot leaves its walls.
    pub fn victim_of(&self, tower: &TowerSettings) -> Option<(Foe, Vec3)> {
        let (mut best, mut least) = (None, ((i16::MAX, 0.0, 0.0), Foe::None));
        self.foes_near(tower.position, tower.range, tower.team, |foe, body| {
            let (priority, health) = match foe {
                Foe::Agent(id) => (0, Some(self.store.slots.healths[id.slot() as usize])),
                Foe::Target(id) => (self.goals[id].priority, None),
                _ => return,
            };
            let own = (rank(tower.choice, priority, health, body.distance(tower.position)), foe);
            if own.0.2 <= tower.range && own < least {
                let muzzle = self.level.leave_solid(tower.position, body.middle());
                if self.is_exposed(muzzle, foe, body) {
                    (best, least) = (Some((foe, muzzle)), own);
                }
            }
        });
        best
    }
}
