//! Shots that a co-op client shows at once, and that hurt nobody. They are no part of the simulation.

use std::collections::{BTreeMap, BTreeSet};

use super::{Arena, Combat, Enemy, Flight, Pool, Shot};
use crate::error::Error;
use crate::id::ProjectileId;
use crate::time::{Tick, ticks};

/// The most volleys that are hidden at once.
const MAX_HIDDEN: usize = 65_536;

#[derive(Clone, Default)]
pub(crate) struct PredictedShots {
    pools: BTreeMap<ProjectileId, Pool>,
    /// The real shots that those stand in for, by kind, source and the tick before which they were fired.
    hidden: BTreeSet<(ProjectileId, i64, Tick)>,
}

impl PredictedShots {
    pub fn is_empty(&self) -> bool {
        self.pools.is_empty()
    }

    /// The pool to fire predicted shots of `kind` from.
    pub fn pool(&mut self, kind: ProjectileId, combat: &Combat) -> Result<&mut Pool, Error> {
        let settings = &combat.pool(kind)?.settings;
        Ok(self.pools.entry(kind).or_insert_with(|| Pool::new(settings.clone())))
    }

    /// Leaves the real shots that `source` fires before `tick` runs out of the drawing.
    pub fn hide(&mut self, kind: ProjectileId, source: i64, tick: Tick) {
        if self.hidden.len() < MAX_HIDDEN {
            self.hidden.insert((kind, source, tick));
        }
    }

    /// The shots of one kind that are to be seen at `tick`, real and predicted.
    pub fn shown<'a>(&'a self, kind: ProjectileId, combat: &'a Combat, tick: Tick) -> impl Iterator<Item = &'a Shot> {
        let is_shown = move |shot: &&Shot| {
            self.hidden.is_empty() || !self.hidden.contains(&(kind, shot.source, tick.wrapping_sub(shot.age.into())))
        };
        let real = combat.pool(kind).map_or(&[][..], |pool| &pool.shots);
        let predicted = self.pools.get(&kind).map_or(&[][..], |pool| &pool.shots);
        real.iter().filter(is_shown).chain(predicted)
    }

    /// Moves them by a tick, and ends those that would have been stopped.
    pub fn fly(&mut self, arena: &Arena) {
        let mut flight = Flight::default();
        self.pools.retain(|&kind, pool| {
            let Ok(Pool { settings, .. }) = arena.combat.pool(kind) else { return false };
            arena.fly(settings, 0, &mut pool.shots, &mut flight);
            for touch in flight.0.drain(..) {
                let shot = &mut pool.shots[touch.shot as usize];
                shot.spent |= touch.enemy == Enemy::None || shot.pierced.len() >= settings.pierce as usize;
                shot.pierced.push(touch.enemy);
            }
            pool.shots.retain(|shot| !shot.spent);
            !pool.shots.is_empty()
        });
        let life = |kind| arena.combat.pool(kind).map_or(0, |pool| ticks(pool.settings.lifetime, arena.tick_rate));
        self.hidden.retain(|&(kind, _, fired)| arena.tick <= fired + Tick::from(life(kind)));
    }
}
