//! Kinds of projectile, towers, and firing.

use glam::Vec3;
use smallvec::SmallVec;

use super::World;
use crate::combat::{Flight, Foe, Launch, Pool, ProjectileSettings, Shot, Sighting, Tower, TowerSettings};
use crate::error::Error;
use crate::event::{Fired, Impact};
use crate::id::{ProjectileId, TowerId};
use crate::workers::Workers;

const MAX_KINDS: usize = 1024;
const MAX_TOWERS: usize = 16_384;
const SHOTS_PER_PIECE: usize = 512;
/// The seconds after which a tower that found nobody looks again.
const WATCH: f32 = 0.1;

/// A shooter's team and source, and what its damage is multiplied by.
pub(super) type Shooter = (u8, i64, f32);

impl World {
    pub(super) fn add_pool(&mut self, settings: ProjectileSettings) -> Result<ProjectileId, Error> {
        settings.validate()?;
        let pools = &mut self.combat.pools;
        let index = pools.iter().position(Option::is_none).unwrap_or(pools.len());
        if index == MAX_KINDS {
            return Err(Error::TooMany { what: "kinds of projectile", limit: MAX_KINDS });
        }
        pools.resize_with(pools.len().max(index + 1), || None);
        pools[index] = Some(Pool { settings, shots: Vec::new(), refused: 0 });
        Ok(ProjectileId(index as u16))
    }

    pub(super) fn pool(&mut self, id: ProjectileId) -> Result<&mut Pool, Error> {
        let pool = self.combat.pools.get_mut(usize::from(id.0)).and_then(Option::as_mut);
        pool.ok_or(Error::Unknown { what: "kind of projectile" })
    }

    pub(super) fn remove_pool(&mut self, id: ProjectileId) -> Result<(), Error> {
        self.pool(id)?;
        self.combat.pools[usize::from(id.0)] = None;
        let groups = self.groups.iter_mut().map(|group| &mut group.settings.attack.projectile);
        groups.for_each(|own| _ = own.take_if(|own| *own == id));
        self.combat.towers.values_mut().for_each(|tower| _ = tower.settings.projectile.take_if(|own| *own == id));
        Ok(())
    }

    /// Returns how many there was room for.
    pub(super) fn launch(&mut self, id: ProjectileId, launch: &Launch) -> Result<usize, Error> {
        launch.validate()?;
        let (pool, shooter) = (self.pool(id)?, (launch.team, launch.source, 1.0));
        Ok(launch.rays.iter().filter(|ray| add_shot(pool, ray.0, ray.1.normalize(), Foe::None, shooter)).count())
    }

    pub(super) fn shoot(&mut self, id: ProjectileId, from: Vec3, at: Sighting, shooter: Shooter) {
        if let Ok(pool) = self.pool(id) {
            let lead = if pool.settings.homing > 0.0 { Vec3::ZERO } else { at.velocity };
            add_shot(pool, from, pool.settings.aim(at.body.middle() - from, lead), at.foe, shooter);
        }
    }

    pub(super) fn fly_projectiles(&mut self, workers: &Workers) {
        let mut flights = std::mem::take(&mut self.combat.flights);
        for id in (0..self.combat.pools.len() as u16).map(ProjectileId) {
            let Ok(pool) = self.pool(id) else { continue };
            let (settings, mut shots, refused) =
                (pool.settings.clone(), std::mem::take(&mut pool.shots), std::mem::take(&mut pool.refused));
            self.pending.overflows.extend((refused > 0).then_some((id, refused)));
            flights.resize_with(flights.len().max(shots.len().div_ceil(SHOTS_PER_PIECE)), Flight::default);
            let arena = self.arena();
            workers.for_each(
                shots.chunks_mut(SHOTS_PER_PIECE).zip(&mut flights).enumerate(),
                |(piece, (shots, flight))| arena.fly(&settings, piece * SHOTS_PER_PIECE, shots, flight),
            );
            for touch in flights.iter_mut().flat_map(|flight| flight.0.drain(..)) {
                let shot = &mut shots[touch.shot as usize];
                // One that an earlier projectile has killed is no longer in the way.
                if shot.spent || matches!(touch.foe, Foe::Agent(id) if !self.is_alive(id)) {
                    continue;
                }
                shot.spent = touch.foe == Foe::None || shot.pierced.len() >= settings.pierce as usize;
                shot.pierced.extend((!shot.spent).then_some(touch.foe));
                if !touch.expired || settings.area > 0.0 {
                    let victim = self.source_of(touch.foe);
                    self.pending.impacts.push(Impact { projectile: id, position: touch.point, victim });
                    self.burst(&settings, shot, touch.foe, touch.point);
                }
            }
            shots.retain(|shot| !shot.spent);
            self.pool(id).into_iter().for_each(|pool| pool.shots = std::mem::take(&mut shots));
        }
        self.combat.flights = flights;
    }

    /// Lands a projectile's blow on `foe`, and on the others in its area.
    fn burst(&mut self, settings: &ProjectileSettings, shot: &Shot, foe: Foe, point: Vec3) {
        let (arena, mut victims) = (self.arena(), Vec::new());
        if settings.area > 0.0 {
            arena.foes_near(point, settings.area, shot.team, |other, body| {
                let share = body.distance(point) / settings.area;
                let reached = other != foe && share <= 1.0 && arena.is_exposed(point, other, body);
                victims.extend(reached.then_some((other, 1.0 - settings.falloff * share)));
            });
            victims.sort_unstable_by_key(|victim| victim.0);
        }
        // An obstacle is part of the level, and so is met as a wall.
        let is_struck = |body: crate::spatial::Cylinder| body.distance(point) <= 0.5 + settings.area;
        let barrier = Some(shot.victim).filter(|&victim| foe == Foe::None && matches!(victim, Foe::Barrier(_)));
        let barrier = barrier.filter(|&victim| arena.find(victim, shot.team, point).is_some_and(|it| is_struck(it.0)));
        let behind = point - shot.velocity.normalize_or_zero() * 100.0;
        self.land(barrier.unwrap_or(foe), &settings.blow, shot.power, shot.source, behind);
        for (other, share) in victims {
            self.land(other, &settings.blow, shot.power * share, shot.source, point);
        }
    }

    pub(super) fn build_tower(&mut self, settings: TowerSettings) -> Result<TowerId, Error> {
        settings.validate()?;
        if self.combat.towers.len() == MAX_TOWERS {
            return Err(Error::TooMany { what: "towers", limit: MAX_TOWERS });
        }
        let id = TowerId(self.new_source());
        self.combat.towers.insert(id, Tower { settings, ready: 0 });
        Ok(id)
    }

    pub(super) fn tower(&mut self, id: TowerId) -> Result<&mut Tower, Error> {
        self.combat.towers.get_mut(&id).ok_or(Error::Unknown { what: "tower" })
    }

    /// Targets and towers are sources with negative numbers, each used once.
    pub(super) fn new_source(&mut self) -> i64 {
        self.combat.sources += 1;
        -self.combat.sources
    }

    pub(super) fn fire_towers(&mut self) {
        let mut towers = std::mem::take(&mut self.combat.towers);
        for (&id, Tower { settings, ready }) in towers.iter_mut().rev() {
            if !settings.enabled || *ready > self.tick {
                continue;
            }
            let arena = self.arena();
            let aimed = arena.victim_of(settings).and_then(|(foe, muzzle)| {
                let (body, velocity) = arena.find(foe, settings.team, muzzle)?;
                Some((Sighting { foe, body, velocity, in_range: true }, muzzle))
            });
            *ready = self.after(if aimed.is_some() { settings.cooldown } else { WATCH });
            let Some((at, muzzle)) = aimed else { continue };
            self.pending.fired.push(Fired { tower: id, victim: self.source_of(at.foe), position: at.body.middle() });
            match settings.projectile {
                Some(kind) => self.shoot(kind, muzzle, at, (settings.team, id.0, 1.0)),
                None => self.land(at.foe, &settings.blow, 1.0, id.0, muzzle),
            }
        }
        self.combat.towers = towers;
    }
}

pub(super) fn add_shot(
    pool: &mut Pool,
    position: Vec3,
    direction: Vec3,
    victim: Foe,
    (team, source, power): Shooter,
) -> bool {
    let (fits, velocity) = (pool.shots.len() < pool.settings.capacity as usize, direction * pool.settings.speed);
    let shot =
        || Shot { position, velocity, source, victim, power, team, age: 0, spent: false, pierced: SmallVec::new() };
    pool.shots.extend(fits.then(shot));
    pool.refused = pool.refused.saturating_add(u32::from(!fits));
    fits
}
