//! How the agents of a group fight and grow stronger.

use serde::{Deserialize, Serialize};

use super::{Critical, DamageType};
use crate::error::{Error, check};
use crate::id::ProjectileId;

/// How many teams there are.
pub const TEAMS: u8 = 32;
/// The highest level.
pub const MAX_LEVEL: u32 = 10_000;

pub(crate) fn check_team(team: u8) -> Result<(), Error> {
    check("team", team, 0.0, (TEAMS - 1).into())
}

pub(crate) fn check_damage(amount: f32) -> Result<(), Error> {
    check("the amount of damage", amount, 0.0, 1e38)
}

/// What happens when an attack lands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AttackKind {
    /// It does not attack.
    #[default]
    None,
    /// It hits every enemy in range, within an arc in front.
    Melee,
    /// It hits every enemy in range, on any side and with no wind-up.
    Contact,
    /// It fires a projectile, which carries a blow of its own.
    Projectile,
    /// It is an event, and the game does the rest.
    Cast,
    /// It leaps at its enemy, and hits every enemy in its area where it lands.
    Leap,
    /// It runs straight at its enemy, and hits every enemy in its area where it meets one or stops.
    Charge,
    /// It hits every enemy in its area, and dies.
    Explode,
}

/// Which of several enemies is attacked. Of equals it is the nearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Choice {
    /// The nearest.
    #[default]
    Nearest,
    /// The one with the least health.
    Weakest,
    /// The one with the most.
    Strongest,
}

/// What lasts after a hit. A new effect replaces one of its kind that is no stronger, and never shortens an equal one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effects {
    /// The share of its speed that the victim loses, from 0 to 1.
    pub slow: f32,
    /// For how many seconds.
    pub slow_time: f32,
    /// The seconds for which it neither walks nor attacks.
    pub stun_time: f32,
    /// The damage that it takes in a second.
    pub burn: f32,
    /// For how many seconds.
    pub burn_time: f32,
    /// The type of that damage.
    pub burn_type: DamageType,
}

impl Effects {
    /// Refuses a number outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("the share of a slow", self.slow, 0.0, 1.0)?;
        check("the damage of a burn", self.burn, 0.0, 1e30)?;
        [self.slow_time, self.stun_time, self.burn_time]
            .into_iter()
            .try_for_each(|time| check("the duration of an effect", time, 0.0, 1e6))
    }
}

/// What one hit does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Blow {
    /// The health that it takes.
    pub damage: f32,
    /// The speed at which it throws a body of mass 1. A heavier one goes slower in proportion.
    pub knockback: f32,
    /// What lasts.
    pub effects: Effects,
    /// The type of its damage.
    pub damage_type: DamageType,
}

impl Default for Blow {
    fn default() -> Self {
        Self { damage: 10.0, knockback: 0.0, effects: Effects::default(), damage_type: DamageType::default() }
    }
}

impl Blow {
    /// Refuses a number outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("damage", self.damage, 0.0, 1e30)?;
        check("the speed of knockback", self.knockback, 0.0, 1000.0)?;
        self.effects.validate()
    }
}

/// How a group attacks. The range is [`GroupSettings::attack_range`](crate::GroupSettings::attack_range).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attack {
    /// What happens when it lands.
    pub kind: AttackKind,
    /// What melee and contact do.
    pub blow: Blow,
    /// What it fires.
    pub projectile: Option<ProjectileId>,
    /// The seconds from its start until it lands.
    pub wind_up: f32,
    /// The seconds from then until the next can start.
    pub cooldown: f32,
    /// The whole width of a melee attack, in degrees.
    pub arc: f32,
    /// The share of its strafing speed at which it circles its enemy between attacks.
    pub strafe: f32,
    /// Whom it attacks.
    pub choice: Choice,
    /// How far it notices enemies, if that is farther than it can attack them.
    pub aggro_range: f32,
    /// How far it follows them from where it was. 0 is no limit.
    pub leash: f32,
    /// Whether a walker with no route goes for a breakable obstacle in its way.
    pub obstacles: bool,
    /// The critical hits of all damage that is credited to one of its agents.
    pub critical: Critical,
    /// How far beyond its body a leap, a charge or an explosion hits.
    pub area: f32,
    /// The speed of a charge.
    pub charge_speed: f32,
    /// Between attacks it backs away from an enemy that is nearer than this.
    pub keep_distance: f32,
}

impl Default for Attack {
    fn default() -> Self {
        Self {
            kind: AttackKind::None,
            blow: Blow::default(),
            projectile: None,
            wind_up: 0.3,
            cooldown: 0.7,
            arc: 90.0,
            strafe: 0.0,
            choice: Choice::Nearest,
            aggro_range: 8.0,
            leash: 20.0,
            obstacles: true,
            critical: Critical::default(),
            area: 1.5,
            charge_speed: 12.0,
            keep_distance: 0.0,
        }
    }
}

impl Attack {
    pub(super) fn validate(&self) -> Result<(), Error> {
        self.blow.validate()?;
        self.critical.validate()?;
        check("attack_radius", self.area, 0.0, 100.0)?;
        check("attack_charge_speed", self.charge_speed, 0.1, 1000.0)?;
        check("keep_distance", self.keep_distance, 0.0, 1000.0)?;
        check("wind_up", self.wind_up, 0.0, 3600.0)?;
        check("cooldown", self.cooldown, 0.0, 3600.0)?;
        check("arc", self.arc, 1.0, 360.0)?;
        check("strafe", self.strafe, 0.0, 1.0)?;
        check("aggro_range", self.aggro_range, 0.0, 1000.0)?;
        check("the leash's distance", self.leash, 0.0, 1e6)
    }
}

/// What a level or a multiplier scales.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stat {
    /// The most health.
    Health,
    /// The damage of attacks.
    Damage,
    /// The top speed.
    Speed,
    /// How fast wind-ups and cooldowns pass.
    AttackRate,
}

impl Stat {
    pub(crate) const ALL: [Self; 4] = [Self::Health, Self::Damage, Self::Speed, Self::AttackRate];
}

/// Experience and levels. An agent starts at level 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Growth {
    /// The experience that killing one of its agents gives.
    pub value: f64,
    /// Stats scale by the level plus 1, to this power.
    pub exponent: f32,
    /// For each [`Stat`], whether it does.
    pub scaled: [bool; 4],
    /// The next level costs the whole part of this, times `cost_growth` to the power of the level.
    pub cost: f64,
    /// See [`Self::cost`].
    pub cost_growth: f64,
    /// Whether an agent buys each level as soon as it can.
    pub automatic: bool,
}

impl Default for Growth {
    fn default() -> Self {
        let scaled = [true, true, false, false];
        Self { value: 1.0, exponent: 0.5, scaled, cost: 10.0, cost_growth: 1.001, automatic: true }
    }
}

impl Growth {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check("experience_value", self.value, 0.0, 1e15)?;
        check("level_exponent", self.exponent, 0.0, 2.0)?;
        check("upgrade_cost", self.cost, 1.0, 1e15)?;
        check("upgrade_cost_growth", self.cost_growth, 1.0, 100.0)
    }

    /// The experience that going on from `level` takes.
    pub fn cost_at(&self, level: u32) -> f64 {
        (self.cost * libm::pow(self.cost_growth, level.into())).floor()
    }

    pub(crate) fn scale(&self, stat: Stat, level: u32) -> f32 {
        if level > 0 && self.scaled[stat as usize] { libm::powf(level as f32 + 1.0, self.exponent) } else { 1.0 }
    }
}
