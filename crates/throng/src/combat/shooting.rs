//! Kinds of projectile, firing them, and landing their hits.

use glam::Vec3;

use super::attacks::Splash;
use super::projectile::Touch;
use super::{Combat, CombatContext, Enemy, Flight, Launch, Pool, ProjectileSettings, Shooter, Shot, Sighting};
use crate::error::Error;
use crate::event::Impact;
use crate::id::ProjectileId;
use crate::workers::Workers;

pub(super) const MAX_KINDS: usize = 1024;
const SHOTS_PER_PIECE: usize = 512;
const UNKNOWN: Error = Error::Unknown { what: "kind of projectile" };

impl Combat {
    pub fn add_pool(&mut self, settings: ProjectileSettings) -> Result<ProjectileId, Error> {
        settings.validate()?;
        let index = self.pools.iter().position(Option::is_none).unwrap_or(self.pools.len());
        if index == MAX_KINDS {
            return Err(Error::TooMany { what: "kinds of projectile", limit: MAX_KINDS });
        }
        self.pools.resize_with(self.pools.len().max(index + 1), || None);
        self.pools[index] = Some(Pool::new(settings));
        Ok(ProjectileId(index as u16))
    }

    pub fn pool(&self, id: ProjectileId) -> Result<&Pool, Error> {
        self.pools.get(usize::from(id.0)).and_then(Option::as_ref).ok_or(UNKNOWN)
    }

    pub fn pool_mut(&mut self, id: ProjectileId) -> Result<&mut Pool, Error> {
        self.pools.get_mut(usize::from(id.0)).and_then(Option::as_mut).ok_or(UNKNOWN)
    }

    /// Each kind that exists, ascending.
    pub fn kinds(&self) -> impl Iterator<Item = (ProjectileId, &Pool)> {
        (0..).map(ProjectileId).zip(&self.pools).filter_map(|(id, pool)| Some((id, pool.as_ref()?)))
    }

    /// Every projectile in flight, kind by kind.
    pub fn shots(&self) -> impl Iterator<Item = &Shot> {
        self.pools.iter().flatten().flat_map(|pool| &pool.shots)
    }

    pub fn change_pool(&mut self, id: ProjectileId, settings: ProjectileSettings) -> Result<(), Error> {
        settings.validate()?;
        self.pool_mut(id)?.settings = settings;
        Ok(())
    }

    /// Returns how many there was room for.
    pub fn launch(&mut self, id: ProjectileId, launch: &Launch) -> Result<usize, Error> {
        launch.validate()?;
        Ok(self.pool_mut(id)?.launch(launch, 1.0))
    }
}

impl CombatContext<'_> {
    /// Removes a kind of projectile, and takes it from the groups and towers that fire it.
    pub fn remove_pool(&mut self, id: ProjectileId) -> Result<(), Error> {
        self.combat.pool(id)?;
        self.combat.pools[usize::from(id.0)] = None;
        let of_groups = self.groups.iter_mut().map(|group| &mut group.settings.attack.projectile);
        let of_towers = self.combat.towers.values_mut().map(|tower| &mut tower.settings.projectile);
        for projectile in of_groups.chain(of_towers).filter(|projectile| **projectile == Some(id)) {
            *projectile = None;
        }
        Ok(())
    }

    pub(super) fn shoot(&mut self, id: ProjectileId, [from, to]: [Vec3; 2], at: Sighting, shooter: Shooter) {
        if let Ok(pool) = self.combat.pool_mut(id) {
            let lead = if pool.settings.homing > 0.0 { Vec3::ZERO } else { at.velocity };
            pool.fire(from, pool.settings.aim(to - from, lead), at.enemy, shooter);
        }
    }

    pub(super) fn fly_projectiles(&mut self, workers: &Workers) {
        let mut flights = std::mem::take(&mut self.scratch.flights);
        for index in 0..self.combat.pools.len() {
            let Some(mut pool) = self.combat.pools[index].take() else { continue };
            self.fly_pool(ProjectileId(index as u16), &mut pool, &mut flights, workers);
            self.combat.pools[index] = Some(pool);
        }
        self.scratch.flights = flights;
    }

    fn fly_pool(&mut self, id: ProjectileId, pool: &mut Pool, flights: &mut Vec<Flight>, workers: &Workers) {
        let Pool { settings, shots, refused } = pool;
        if *refused > 0 {
            self.events.overflows.push((id, std::mem::take(refused)));
        }
        flights.resize_with(flights.len().max(shots.len().div_ceil(SHOTS_PER_PIECE)), Flight::default);
        let arena = self.arena();
        let pieces = shots.chunks_mut(SHOTS_PER_PIECE).zip(flights.iter_mut()).enumerate();
        workers
            .for_each(pieces, |(piece, (shots, flight))| arena.fly(settings, piece * SHOTS_PER_PIECE, shots, flight));
        for touch in flights.iter_mut().flat_map(|flight| flight.0.drain(..)) {
            self.hit_with(id, settings, &mut shots[touch.shot as usize], touch);
        }
        shots.retain(|shot| !shot.spent);
    }

    fn hit_with(&mut self, id: ProjectileId, settings: &ProjectileSettings, shot: &mut Shot, touch: Touch) {
        // One that an earlier projectile has killed is no longer in the way.
        if shot.spent || matches!(touch.enemy, Enemy::Agent(id) if self.store.slots.find(id).is_none()) {
            return;
        }
        shot.spent = touch.enemy == Enemy::None || shot.pierced.len() >= settings.pierce as usize;
        if !shot.spent {
            shot.pierced.push(touch.enemy);
        }
        if !touch.expired || settings.area > 0.0 {
            let victim = touch.enemy.source(self.goals);
            self.events.impacts.push(Impact { projectile: id, position: touch.point, victim });
            self.burst(settings, shot, touch.enemy, touch.point);
        }
    }

    /// Lands a projectile's blow on `enemy`, and on the others in its area.
    fn burst(&mut self, settings: &ProjectileSettings, shot: &Shot, mut enemy: Enemy, point: Vec3) {
        // An obstacle is part of the level, and so is met as a wall.
        if enemy == Enemy::None
            && matches!(shot.victim, Enemy::Barrier(_))
            && let Some((body, _)) = self.arena().find(shot.victim, shot.team, point)
            && body.distance(point) <= 0.5 + settings.area
        {
            enemy = shot.victim;
        }
        let behind = point - shot.velocity.normalize_or_zero() * 100.0;
        let harm = self.harm(shot.source, settings.blow.damage_type);
        self.land(enemy, &settings.blow, shot.power, &harm, behind);
        if settings.area > 0.0 {
            let splash = Splash { center: point, radius: settings.area, falloff: settings.falloff };
            let shooter = Shooter { team: shot.team, source: shot.source, power: shot.power };
            self.splash(splash, enemy, &settings.blow, shooter, &harm);
        }
    }
}
