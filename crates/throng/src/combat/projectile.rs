//! Projectiles, and what each meets in a tick.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Arena, Enemy, is_prey};
use crate::agents::{Blow, check_team};
use crate::error::{Error, check, check_position, check_vector};
use crate::id::AgentId;
use crate::spatial::Cylinder;

/// A homing projectile with nothing to follow looks round once in this many ticks.
const LOOKS: u64 = 6;
/// The highest speed that gravity brings one to.
const MAX_SPEED: f32 = 10_000.0;

/// One kind of projectile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectileSettings {
    /// What each hit does.
    pub blow: Blow,
    /// The speed at which it is fired.
    pub speed: f32,
    /// The radius of the ball that hits bodies. Walls stop its middle.
    pub radius: f32,
    /// The seconds that it flies for at most.
    pub lifetime: f32,
    /// Its acceleration. Agents and towers allow for it.
    pub gravity: Vec3,
    /// The degrees a second by which it turns towards its victim.
    pub homing: f32,
    /// How far a homing one with no victim looks for one.
    pub homing_range: f32,
    /// How many bodies it passes through. The next one stops it.
    pub pierce: u32,
    /// Wherever it hits or ends, its blow reaches every enemy this near that no wall shields.
    pub area: f32,
    /// The share of that which is lost by the rim.
    pub falloff: f32,
    /// The most that fly at once.
    pub capacity: u32,
}

impl Default for ProjectileSettings {
    fn default() -> Self {
        Self {
            blow: Blow::default(),
            speed: 20.0,
            radius: 0.1,
            lifetime: 3.0,
            gravity: Vec3::ZERO,
            homing: 0.0,
            homing_range: 10.0,
            pierce: 0,
            area: 0.0,
            falloff: 0.5,
            capacity: 32_768,
        }
    }
}

impl ProjectileSettings {
    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        self.blow.validate()?;
        check_vector("gravity", self.gravity, 10_000.0)?;
        check("speed", self.speed, 0.01, MAX_SPEED.into())?;
        check("radius", self.radius, 0.0, 16.0)?;
        check("lifetime", self.lifetime, 0.001, 3600.0)?;
        check("homing", self.homing, 0.0, 1e6)?;
        check("homing_range", self.homing_range, 0.0, 100.0)?;
        check("pierce", self.pierce, 0.0, 1000.0)?;
        check("area_radius", self.area, 0.0, 100.0)?;
        check("area_falloff", self.falloff, 0.0, 1.0)?;
        check("max_count", self.capacity, 0.0, 1e6)
    }

    /// The direction that hits what is at `offset` and moves at `velocity`, in the lower arc; or that gets nearest.
    pub(crate) fn aim(&self, offset: Vec3, velocity: Vec3) -> Vec3 {
        let (gravity, speed) = (self.gravity, self.speed);
        let mut time = offset.length() / speed;
        let mut way = offset;
        for _ in 0..3 {
            let ahead = offset + velocity * time.min(self.lifetime);
            // |ahead − ½ gravity t²| = speed t is a quadratic in t².
            let (a, b) = (0.25 * gravity.length_squared(), ahead.dot(gravity) + speed * speed);
            let root = (b * b - 4.0 * a * ahead.length_squared()).max(0.0).sqrt();
            let squared =
                (2.0 * ahead.length_squared() / (b + root).max(1e-6)).min(ahead.length() / a.sqrt().max(1e-9));
            (time, way) = (squared.sqrt(), ahead - 0.5 * gravity * squared);
        }
        way.normalize_or(Vec3::X)
    }
}

/// Who fires projectiles, and from where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// For each, where it starts and the direction that it flies in.
    pub rays: Vec<(Vec3, Vec3)>,
    /// They hit what is hostile to this.
    pub team: u8,
    /// What their damage is credited to.
    pub source: i64,
}

impl Launch {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_team(self.team)?;
        self.rays.iter().try_for_each(|&(from, direction)| {
            check_position("origin", from).and(check_position("direction", direction))?;
            direction.try_normalize().map(drop).ok_or(Error::NoDirection)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shot {
    pub position: Vec3,
    pub velocity: Vec3,
    pub source: i64,
    pub victim: Enemy,
    /// What its damage is multiplied by.
    pub power: f32,
    pub team: u8,
    /// The ticks that it has flown.
    pub age: u32,
    pub spent: bool,
    pub pierced: SmallVec<[Enemy; 1]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pool {
    pub settings: ProjectileSettings,
    pub shots: Vec<Shot>,
    /// How many have found it full since the last report.
    pub refused: u32,
}

/// Who fires a shot.
#[derive(Clone, Copy)]
pub(crate) struct Shooter {
    pub team: u8,
    pub source: i64,
    /// What the damage is multiplied by.
    pub power: f32,
}

impl Pool {
    pub fn new(settings: ProjectileSettings) -> Self {
        Self { settings, shots: Vec::new(), refused: 0 }
    }

    /// Returns whether there was room.
    pub fn fire(&mut self, position: Vec3, direction: Vec3, victim: Enemy, shooter: Shooter) -> bool {
        if self.shots.len() >= self.settings.capacity as usize {
            self.refused = self.refused.saturating_add(1);
            return false;
        }
        let Shooter { team, source, power } = shooter;
        let velocity = direction * self.settings.speed;
        let pierced = SmallVec::new();
        self.shots.push(Shot { position, velocity, source, victim, power, team, age: 0, spent: false, pierced });
        true
    }

    /// Fires along each ray, with the damage times `power`. Returns how many there was room for.
    pub fn launch(&mut self, launch: &Launch, power: f32) -> usize {
        let shooter = Shooter { team: launch.team, source: launch.source, power };
        launch.rays.iter().filter(|(from, way)| self.fire(*from, way.normalize(), Enemy::None, shooter)).count()
    }
}

/// Something that a projectile came to. With no enemy it is a wall, or the end of its life.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub shot: u32,
    share: f32,
    pub point: Vec3,
    pub enemy: Enemy,
    pub expired: bool,
}

/// What one piece of projectiles came to, for each in the order of its flight.
#[derive(Clone, Default)]
pub(crate) struct Flight(pub Vec<Touch>);

impl Arena<'_> {
    /// Moves `shots` by a tick. The first has the number `first`.
    pub fn fly(&self, settings: &ProjectileSettings, first: usize, shots: &mut [Shot], Flight(touches): &mut Flight) {
        let dt = 1.0 / self.tick_rate as f32;
        let (life, widest) = (crate::time::ticks(settings.lifetime, self.tick_rate), self.store.widest(self.groups));
        let (turn, prey) = (Vec2::from_angle((settings.homing * dt).min(180.0).to_radians()), self.groups.prey());
        for (number, shot) in (first as u32..).zip(shots) {
            if settings.homing > 0.0 {
                self.home(settings, shot, turn);
            }
            let (from, known) = (shot.position, touches.len());
            let whole = (shot.velocity + settings.gravity * (0.5 * dt)) * dt;
            let (wall, hostile) = (self.level.cast(from, from + whole), self.goals.hostile_teams(shot.team));
            let way = whole * wall.unwrap_or(1.0);
            let mut meet = |enemy: Enemy, body: Cylinder| {
                let at_its_wall = || {
                    let is_building = wall.is_some() && matches!(enemy, Enemy::Target(_));
                    (is_building && self.level.is_wall_of(from + way, body.middle(), body.radius)).then_some(1.0)
                };
                let Some(share) = body.meets(from, way, settings.radius).or_else(at_its_wall) else { return };
                let (point, is_shooter) = (from + way * share, enemy == Enemy::Agent(AgentId(shot.source as u64)));
                // A wide ball, or a body that is squeezed against it, reaches through a thin wall.
                let behind = point - way.normalize_or_zero() * (way.length() * share).min(0.01);
                if !is_shooter && !shot.pierced.contains(&enemy) && self.is_exposed(behind, enemy, body) {
                    touches.push(Touch { shot: number, share, point, enemy, expired: false });
                }
            };
            if hostile & prey != 0 {
                self.store.along(from, way, settings.radius + widest, |body, steering| {
                    let shape = self.store.shape(steering.slot, body, self.groups);
                    if is_prey(self.groups, body, hostile) && shape.meets(from, way, settings.radius).is_some() {
                        meet(Enemy::Agent(self.store.slots.id(steering.slot)), shape);
                    }
                });
            }
            self.targets_near(from + 0.5 * way, 0.5 * way.length() + settings.radius, shot.team, meet);
            touches[known..].sort_unstable_by(|a, b| a.share.total_cmp(&b.share).then(a.enemy.cmp(&b.enemy)));

            shot.velocity = crate::math::limit(shot.velocity + settings.gravity * dt, MAX_SPEED);
            (shot.position, shot.age) = (from + way, shot.age + 1);
            if wall.is_some() || shot.age >= life || shot.position.abs().max_element() > crate::error::MAX_COORDINATE {
                let point = shot.position - way.normalize_or_zero() * way.length().min(0.01);
                touches.push(Touch { shot: number, share: 1.0, point, enemy: Enemy::None, expired: wall.is_none() });
            }
        }
    }

    fn home(&self, settings: &ProjectileSettings, shot: &mut Shot, turn: Vec2) {
        let is_new =
            |enemy: Enemy| !shot.pierced.contains(&enemy) && enemy != Enemy::Agent(AgentId(shot.source as u64));
        let mut body = self.find(shot.victim, shot.team, shot.position).filter(|_| is_new(shot.victim)).map(|it| it.0);
        if body.is_none() && u64::from(shot.age).is_multiple_of(LOOKS) {
            let mut best = (settings.homing_range, Enemy::None);
            self.enemies_near(shot.position, best.0, shot.team, |enemy, found| {
                if (found.distance(shot.position), enemy) < best && is_new(enemy) {
                    (best, body) = ((found.distance(shot.position), enemy), Some(found));
                }
            });
            shot.victim = best.1;
        }
        let Some(wanted) = body.and_then(|body| (body.middle() - shot.position).try_normalize()) else { return };
        let (now, speed) = (shot.velocity.normalize_or(wanted), shot.velocity.length());
        let across = (wanted - now * now.dot(wanted)).normalize_or(Vec3::new(-now.z, 0.0, now.x));
        shot.velocity = if now.dot(wanted) >= turn.x { wanted } else { now * turn.x + across * turn.y } * speed;
    }
}
