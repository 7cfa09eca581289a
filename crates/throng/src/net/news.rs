//! A tick's events, as a corrected client is told them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::client_view::Viewer;
use super::replica::{self, SiteGoods};
use crate::agents::DamageType;
use crate::combat::{Enemy, Shooter, Shot};
use crate::error::{check_position, check_vector};
use crate::event::{Attacked, Cast, Collected, Damage, Death, Dropped, Entered, Failed, Fired, Hit, Impact, Remains};
use crate::id::{AgentId, GroupId, ProjectileId, SiteId};
use crate::math::{heading_of, heading_to_vector};
use crate::physique::Outfit;
use crate::world::World;

/// The most hits, swings, shots and the like in one tick, of each kind.
const MOST_SHOWN: usize = 16;
/// And of the client's own hits.
const MOST_OWN: usize = 256;

/// An agent that has died or was collected.
#[derive(Serialize, Deserialize)]
pub(super) struct End {
    id: (u32, u32),
    group: GroupId,
    level: u32,
    values: Vec<(String, f64)>,
    position: Vec3,
    /// The way that it faced, unless it was out of sight.
    heading: Option<u8>,
    /// The source of its death.
    killer: Option<i64>,
    /// Its velocity, scale and outfit, unless they are as usual.
    extras: Option<(Vec3, Option<f32>, Outfit)>,
}

/// A hit, less what the client can work out.
#[derive(Serialize, Deserialize)]
pub(super) struct HostHit {
    /// The halves of its number.
    victim: (u32, u32),
    amount: f32,
    source: i64,
    /// Unless the victim is an agent.
    position: Option<Vec3>,
    /// The health that it lost, its type, and whether it was critical and fatal; unless it is a plain wound.
    details: Option<(f32, DamageType, bool, bool)>,
}

impl HostHit {
    fn of(world: &World, hit: &Hit) -> Self {
        let Hit { victim, amount, taken, source, position, is_critical, is_fatal, .. } = *hit;
        let details = (taken, DamageType::new(world.type_of(hit)).unwrap_or_default(), is_critical, is_fatal);
        Self {
            victim: (victim as u32, (victim >> 32) as u32),
            amount,
            source,
            position: (victim <= 0).then_some(position),
            details: (details != (amount, DamageType::default(), false, false)).then_some(details),
        }
    }

    fn tell(&self, world: &mut World) {
        let (&Self { amount, source, .. }, id) = (self, AgentId::new(self.victim.0, self.victim.1));
        let (taken, kind, is_critical, is_fatal) =
            self.details.unwrap_or((amount, DamageType::default(), false, false));
        if id.0 as i64 > 0 && taken > 0.0 {
            world.state.pending.damage.push(Damage { id, amount: taken, source });
        }
        let known = || world.state.store.slots.find(id).map(|slot| world.state.store.body(slot).position);
        if let Some(position) = self.position.or_else(known) {
            let kind = world.state.names.add(kind.as_str()).unwrap_or_default();
            let hit = Hit { victim: id.0 as i64, amount, taken, source, kind, position, is_critical, is_fatal };
            world.state.pending.hits.push(hit);
        }
    }
}

/// A shot of the host's, one tick old.
#[derive(Serialize, Deserialize)]
pub(super) struct HostShot {
    position: Vec3,
    velocity: Vec3,
    source: i64,
    team: u8,
}

impl HostShot {
    fn of(&Shot { position, velocity, source, team, .. }: &Shot) -> Self {
        Self { position, velocity, source, team }
    }

    /// Fires one like it that hurts nobody.
    fn show(&self, world: &mut World, kind: ProjectileId) -> Option<()> {
        let Self { position, velocity, source, team } = *self;
        check_position("position", position).ok()?;
        check_vector("velocity", velocity, 2e4).ok()?;
        let from = position - velocity * (1.0 / world.state.settings.tick_rate as f32);
        let pool = world.overlay.predicted.pool(kind, &world.state.combat).ok()?;
        pool.fire(from, velocity / pool.settings.speed, Enemy::None, Shooter { team, source, power: 0.0 });
        Some(())
    }
}

/// Declares the news that is a list of events of the same name.
macro_rules! news {
    (always { $($all:ident $all_field:ident: $all_type:ty,)* } near { $($near:ident $near_field:ident: $near_type:ty,)* }) => {
        #[derive(Serialize, Deserialize)]
        pub(super) enum News {
            Ends(Vec<End>),
            Shots(ProjectileId, Vec<HostShot>),
            Goods(Vec<SiteGoods>),
            Hits(Vec<HostHit>),
            /// The temporary sites that have gone, and then the heaps that have come.
            Heaps(Vec<SiteId>, Vec<(SiteId, Vec3)>),
            $($all(Vec<$all_type>),)*
            $($near(Vec<$near_type>),)*
        }

        impl News {
            /// The events that every client gets, however far from it they were.
            fn lists(world: &World) -> impl Iterator<Item = Self> {
                let events = world.events();
                [$((!events.$all_field.is_empty()).then(|| Self::$all(events.$all_field.clone())),)*].into_iter().flatten()
            }

            pub fn tell(self, world: &mut World) -> Option<()> {
                match self {
                    Self::Ends(ends) => ends.into_iter().try_for_each(|end| end.tell(world))?,
                    Self::Shots(kind, shots) => shots.iter().try_for_each(|shot| shot.show(world, kind))?,
                    Self::Hits(hits) => hits.iter().for_each(|hit| hit.tell(world)),
                    Self::Heaps(spent, heaps) => replica::change_heaps(world, spent, &heaps)?,
                    Self::Goods(all) => all.iter().try_for_each(|goods| goods.apply(&mut world.state))?,
                    $(Self::$all(events) => world.state.pending.$all_field.extend(events),)*
                    $(Self::$near(events) => world.state.pending.$near_field.extend(events),)*
                }
                Some(())
            }
        }
    };
}

news! {
    always {
        Attacks attacks: Attacked,
        Casts casts: Cast,
        Collected collected: Collected,
        Promotions promotions: (AgentId, u32),
        Overflows overflows: (ProjectileId, u32),
        Arrivals arrivals: AgentId,
        Waypoints waypoints: AgentId,
        Failures failures: Failed,
        Entered entered: Entered,
        Dropped dropped: Dropped,
        Stocks stocks: SiteId,
        Depleted depleted: SiteId,
        Completed completed: SiteId,
        Falls falls: (AgentId, Vec3),
        Expired expired: (AgentId, Vec3),
        CompletedBy completed_by: (SiteId, AgentId),
    }
    near {
        Landings landings: (AgentId, Vec3),
        Swings swings: AgentId,
        Impacts impacts: Impact,
        Fired fired: Fired,
    }
}

impl End {
    fn tell(self, world: &mut World) -> Option<()> {
        let Self { id, group, level, values, position, heading, killer, extras } = self;
        let (velocity, scale, outfit) = extras.unwrap_or_default();
        let (id, facing) = (AgentId::new(id.0, id.1), heading_to_vector(heading.unwrap_or(0)));
        let was_drawn = heading.is_some();
        let remains = Remains { id, group, level, values, position, facing, was_drawn, velocity, scale, outfit };
        remains.is_possible().then_some(())?;
        replica::remove_agent(world, id);
        world.state.pending.deaths.extend(killer.map(|source| Death { id, position, source }));
        world.state.pending.remains.push(remains);
        Some(())
    }
}

fn some<T>(list: impl Iterator<Item = T>, news: impl FnOnce(Vec<T>) -> News) -> Option<News> {
    Some(Vec::from_iter(list)).filter(|list| !list.is_empty()).map(news)
}

impl News {
    pub fn goods(world: &World, sites: &[SiteId]) -> Self {
        Self::Goods(sites.iter().filter_map(|&site| SiteGoods::of(&world.state, site)).collect())
    }

    /// What a client must hear of the last tick.
    pub fn essential(world: &World) -> impl Iterator<Item = Self> {
        let events = world.events();
        let end = |remains: &Remains, killer| {
            let Remains { id, group, level, ref values, position, facing, was_drawn, velocity, scale, outfit } =
                *remains;
            let extras = Some((velocity, scale, outfit)).filter(|&extras| extras != Default::default());
            let (id, heading) = ((id.slot(), id.generation()), was_drawn.then(|| heading_of(facing)));
            End { id, group, level, values: values.clone(), position, heading, killer, extras }
        };
        let dead = events.deaths.iter().filter_map(|death| Some(end(events.remains_of(death.id)?, Some(death.source))));
        let taken = events.collected.iter().filter_map(|pickup| Some(end(events.remains_of(pickup.id)?, None)));
        let heaps = Vec::from_iter(events.heaps.iter().filter_map(|&id| Some((id, world.site(id)?.position()))));
        let heaps = (heaps.len() + events.spent.len() > 0).then(|| Self::Heaps(events.spent.clone(), heaps));
        let sites = events
            .stocks
            .iter()
            .chain(&events.completed)
            .chain(&events.heaps)
            .filter_map(|&site| SiteGoods::of(&world.state, site));

        let all = [some(dead.chain(taken), Self::Ends), heaps, some(sites, Self::Goods)];
        all.into_iter().flatten().chain(Self::lists(world))
    }

    /// What it would see and hear of the last tick. It has shown its `predicted` already.
    pub fn nearby(world: &World, viewer: &Viewer, predicted: &[(ProjectileId, i64)]) -> Vec<Self> {
        let (events, slots) = (world.events(), &world.state.store.slots);
        let sees = |id: AgentId| {
            let place = slots.find(id).map(|slot| world.state.store.body(slot).position);
            place.or(events.remains_of(id).map(|remains| remains.position)).is_some_and(|place| viewer.sees(place))
        };
        let hits = events.hits.iter().filter(|hit| !viewer.sources.contains(&hit.source) && viewer.sees(hit.position));
        let own = events.hits.iter().filter(|hit| viewer.sources.contains(&hit.source));
        let landings = events.landings.iter().filter(|landing| viewer.sees(landing.1));
        let impacts = events.impacts.iter().filter(|impact| viewer.sees(impact.position));
        let fired = events.fired.iter().filter(|fired| viewer.sees(fired.position));
        let lists = [
            some(own.take(MOST_OWN).chain(hits.take(MOST_SHOWN)).map(|hit| HostHit::of(world, hit)), Self::Hits),
            some(landings.take(MOST_SHOWN).copied(), Self::Landings),
            some(events.swings.iter().copied().filter(|&id| sees(id)).take(MOST_SHOWN), Self::Swings),
            some(impacts.take(MOST_SHOWN).copied(), Self::Impacts),
            some(fired.take(MOST_SHOWN).copied(), Self::Fired),
        ];
        let shots = world.state.combat.kinds().filter_map(|(kind, pool)| {
            let new = pool.shots.iter().rev().take_while(|shot| shot.age <= 1);
            let seen = new.filter(|shot| viewer.sees(shot.position) && !predicted.contains(&(kind, shot.source)));
            some(seen.take(MOST_SHOWN).map(HostShot::of), |shots| Self::Shots(kind, shots))
        });
        lists.into_iter().flatten().chain(shots).collect()
    }
}
