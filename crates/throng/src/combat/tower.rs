//! Towers, which stand still and choose their own victims.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::choosing::rank;
use super::{Arena, Combat, CombatContext, Enemy, Shooter, Sighting};
use crate::agents::{Blow, Choice, Critical, check_team};
use crate::error::{Error, check, check_position};
use crate::event::Fired;
use crate::id::{ProjectileId, TowerId};
use crate::level::Level;
use crate::time::Tick;

const MAX_TOWERS: usize = 16_384;
/// The seconds after which a tower that found nobody looks again.
const WATCH: f32 = 0.1;
/// One that stands on a floor, such as its roof, also looks from this many metres above that.
const LOOKOUT: f32 = 1.6;
const UNKNOWN: Error = Error::Unknown { what: "tower" };

/// A tower or a guard post.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "TowerSettings::at_origin")]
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
    /// The critical hits of all damage that is credited to it.
    pub critical: Critical,
    /// How far it lifts its team's fog of war.
    pub vision_range: f32,
}

impl TowerSettings {
    /// A tower of team 0 with the default settings.
    pub fn at(position: Vec3) -> Self {
        let (choice, projectile, blow, critical) = Default::default();
        Self {
            position,
            team: 0,
            range: 15.0,
            cooldown: 1.0,
            choice,
            projectile,
            blow,
            enabled: true,
            critical,
            vision_range: 20.0,
        }
    }

    fn at_origin() -> Self {
        Self::at(Vec3::ZERO)
    }

    /// Where it looks from, if that is above its position.
    pub(crate) fn lookout(&self, level: &Level) -> Option<Vec3> {
        let gap = level.gap(level.frame.column(self.position), self.position.y + level.frame.cell)?;
        let height = (gap.bottom + LOOKOUT).min(gap.top - 0.1);
        (level.has_height() && height > self.position.y).then(|| self.position.with_y(height))
    }

    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_position("a tower's position", self.position)?;
        check_team(self.team).and(self.blow.validate()).and(self.critical.validate())?;
        check("vision_range", self.vision_range, 0.0, 1000.0)?;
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
    fn victim_of(&self, tower: &TowerSettings) -> Option<(Enemy, Vec3)> {
        let (mut best, mut least) = (None, ((i16::MAX, 0.0, 0.0), Enemy::None));
        let lookout = tower.lookout(self.level);
        self.enemies_near(tower.position, tower.range, tower.team, |enemy, body| {
            let (priority, health) = match enemy {
                Enemy::Agent(id) => (0, Some(self.store.slots.healths[id.slot() as usize])),
                Enemy::Target(id) => (self.goals[id].priority, None),
                _ => return,
            };
            let own = (rank(tower.choice, priority, health, body.distance(tower.position)), enemy);
            if own.0.2 <= tower.range && own < least {
                let mut muzzles = [self.level.leave_solid(tower.position, body.middle())].into_iter().chain(lookout);
                if let Some(muzzle) = muzzles.find(|&muzzle| self.is_exposed(muzzle, enemy, body)) {
                    (best, least) = (Some((enemy, muzzle)), own);
                }
            }
        });
        best
    }
}

impl Combat {
    pub fn add_tower(&mut self, settings: TowerSettings) -> Result<TowerId, Error> {
        settings.validate()?;
        if self.towers.len() == MAX_TOWERS {
            return Err(Error::TooMany { what: "towers", limit: MAX_TOWERS });
        }
        let id = TowerId(self.new_source());
        self.towers.insert(id, Tower { settings, ready: 0 });
        Ok(id)
    }

    pub fn change_tower(&mut self, id: TowerId, settings: TowerSettings) -> Result<(), Error> {
        settings.validate()?;
        self.towers.get_mut(&id).ok_or(UNKNOWN)?.settings = settings;
        Ok(())
    }

    pub fn remove_tower(&mut self, id: TowerId) -> Result<(), Error> {
        self.towers.remove(&id).map(drop).ok_or(UNKNOWN)
    }
}

impl CombatContext<'_> {
    /// The towers that are ready fire, the oldest first.
    pub(super) fn fire_towers(&mut self) {
        let mut due = std::mem::take(&mut self.scratch.towers);
        let towers = self.combat.towers.iter().rev();
        due.extend(towers.filter(|(_, tower)| tower.settings.enabled && tower.ready <= self.tick).map(|(&id, _)| id));
        for id in due.drain(..) {
            let settings = self.combat.towers[&id].settings.clone();
            let has_fired = self.fire_tower(id, &settings);
            let ready = self.after(if has_fired { settings.cooldown } else { WATCH });
            self.combat.towers.insert(id, Tower { settings, ready });
        }
        self.scratch.towers = due;
    }

    /// Returns whether it found a victim.
    fn fire_tower(&mut self, id: TowerId, settings: &TowerSettings) -> bool {
        let arena = self.arena();
        let Some((enemy, muzzle)) = arena.victim_of(settings) else { return false };
        let Some((body, velocity)) = arena.find(enemy, settings.team, muzzle) else { return false };
        self.events.fired.push(Fired { tower: id, victim: enemy.source(self.goals), position: body.middle() });
        match settings.projectile {
            Some(kind) => {
                let shooter = Shooter { team: settings.team, source: id.0, power: 1.0 };
                let sighting = Sighting { enemy, body, velocity, in_range: true, line: None };
                self.shoot(kind, [muzzle, body.middle()], sighting, shooter);
            }
            None => {
                let harm = self.harm(id.0, settings.blow.damage_type);
                self.land(enemy, &settings.blow, 1.0, &harm, muzzle);
            }
        }
        true
    }
}
