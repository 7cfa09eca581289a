//! What a client shows that is no part of the simulation: shots that hurt nobody.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::World;
use super::shooting::add_shot;
use crate::combat::{Flight, Foe, Launch, Pool, Shot};
use crate::error::{Error, check_position, check_vector};
use crate::id::{AgentId, ProjectileId};
use crate::time::{Tick, ticks};

/// The most volleys that are hidden at once.
const MAX_HIDDEN: usize = 65_536;

#[derive(Default)]
pub(crate) struct Echoes {
    pools: BTreeMap<ProjectileId, Pool>,
    /// The real shots that those stand in for, by kind, source and the tick before which they were fired.
    hidden: BTreeSet<(ProjectileId, i64, Tick)>,
}

/// A shot of the host's, one tick old.
#[derive(Serialize, Deserialize)]
pub(crate) struct Mirrored {
    position: Vec3,
    velocity: Vec3,
    source: i64,
    team: u8,
}

impl Mirrored {
    pub fn of(&Shot { position, velocity, source, team, .. }: &Shot) -> Self {
        Self { position, velocity, source, team }
    }
}

impl World {
    fn echo_pool(&mut self, kind: ProjectileId) -> Result<&mut Pool, Error> {
        let settings = self.pool(kind)?.settings.clone();
        Ok(self.echoes.pools.entry(kind).or_insert(Pool { settings, shots: Vec::new(), refused: 0 }))
    }

    /// Whether a client is showing shots that the simulation does not have.
    #[doc(hidden)]
    pub fn has_echoes(&self) -> bool {
        !self.echoes.pools.is_empty()
    }

    /// Returns how many there was room for.
    pub(crate) fn echo(&mut self, kind: ProjectileId, launch: &Launch) -> Result<usize, Error> {
        let (pool, shooter) = (self.echo_pool(kind)?, (launch.team, launch.source, 0.0));
        Ok(launch.rays.iter().filter(|ray| add_shot(pool, ray.0, ray.1.normalize(), Foe::None, shooter)).count())
    }

    pub(crate) fn mirror_shots(&mut self, kind: ProjectileId, shots: &[Mirrored]) -> Option<()> {
        let (dt, pool) = (1.0 / self.settings.tick_rate as f32, self.echo_pool(kind).ok()?);
        for &Mirrored { position, velocity, source, team } in shots {
            check_position("position", position).and(check_vector("velocity", velocity, 2e4)).ok()?;
            let (from, way) = (position - velocity * dt, velocity / pool.settings.speed);
            add_shot(pool, from, way, Foe::None, (team, source, 0.0));
        }
        Some(())
    }

    /// Leaves the shots that `source` fires before the next tick out of the drawing.
    pub(crate) fn hide_shots(&mut self, kind: ProjectileId, source: i64) {
        self.echoes.hidden.extend((self.echoes.hidden.len() < MAX_HIDDEN).then_some((kind, source, self.tick)));
    }

    /// The shots of one kind that are to be seen.
    pub(crate) fn shown_shots(&self, kind: ProjectileId) -> impl Iterator<Item = &Shot> {
        let Echoes { pools, hidden } = &self.echoes;
        let is_hidden =
            move |shot: &Shot| hidden.contains(&(kind, shot.source, self.tick.wrapping_sub(shot.age.into())));
        let real = self.shots(kind).iter().filter(move |shot| hidden.is_empty() || !is_hidden(shot));
        real.chain(pools.get(&kind).into_iter().flat_map(|pool| &pool.shots))
    }

    pub(crate) fn fly_echoes(&mut self) {
        let (Echoes { mut pools, mut hidden }, mut flight) = (std::mem::take(&mut self.echoes), Flight::default());
        let (arena, settings) =
            (self.arena(), |kind: ProjectileId| Some(&self.combat.pools.get(usize::from(kind.0))?.as_ref()?.settings));
        pools.retain(|&kind, pool| {
            let Some(settings) = settings(kind) else { return false };
            arena.fly(settings, 0, &mut pool.shots, &mut flight);
            for touch in flight.0.drain(..) {
                let shot = &mut pool.shots[touch.shot as usize];
                shot.spent |= touch.foe == Foe::None || shot.pierced.len() >= settings.pierce as usize;
                shot.pierced.push(touch.foe);
            }
            pool.shots.retain(|shot| !shot.spent);
            !pool.shots.is_empty()
        });
        let life = |kind| settings(kind).map_or(0, |own| ticks(own.lifetime, self.settings.tick_rate));
        hidden.retain(|&(kind, _, fired)| self.tick <= fired + Tick::from(life(kind)));
        self.echoes = Echoes { pools, hidden };
    }

    /// Takes the ends of the `mourned` out of the last tick's events, and adds the others to them.
    pub(crate) fn report_once(&mut self, mourned: &mut BTreeSet<AgentId>) {
        self.events.deaths.retain(|death| !mourned.contains(&death.id));
        self.events.collected.retain(|pickup| !mourned.contains(&pickup.id));
        mourned.extend(self.events.remains.iter().map(|remains| remains.id));
    }
}
