//! A tick's events, as a corrected client is told them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::watcher::Viewer;
use crate::event::{Attacked, Cast, Collected, Damage, Death, Dropped, Entered, Failed, Fired, Impact, Remains};
use crate::id::{AgentId, GroupId, ProjectileId, SiteId};
use crate::world::{Goods, Mirrored, World, heading_of, heading_to_vector};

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
}

/// Declares the news that is a list of events of the same name.
macro_rules! news {
    (always { $($all:ident $all_field:ident: $all_type:ty,)* } near { $($near:ident $near_field:ident: $near_type:ty,)* }) => {
        #[derive(Serialize, Deserialize)]
        pub(super) enum News {
            Ends(Vec<End>),
            Shots(ProjectileId, Vec<Mirrored>),
            Goods(Vec<Goods>),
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
                    Self::Shots(kind, shots) => world.mirror_shots(kind, &shots)?,
                    Self::Goods(all) => all.iter().try_for_each(|goods| world.mirror_goods(goods))?,
                    $(Self::$all(events) => world.pending().$all_field.extend(events),)*
                    $(Self::$near(events) => world.pending().$near_field.extend(events),)*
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
    }
    near {
        Damage damage: Damage,
        Swings swings: AgentId,
        Impacts impacts: Impact,
        Fired fired: Fired,
    }
}

impl End {
    fn tell(self, world: &mut World) -> Option<()> {
        let Self { id, group, level, values, position, heading, killer } = self;
        let (id, facing) = (AgentId::new(id.0, id.1), heading_to_vector(heading.unwrap_or(0)));
        crate::error::check_vector("position", position, 2.0 * crate::MAX_COORDINATE).ok()?;
        world.banish(id);
        world.pending().deaths.extend(killer.map(|source| Death { id, position, source }));
        world.pending().remains.push(Remains {
            id,
            group,
            level,
            values,
            position,
            facing,
            was_drawn: heading.is_some(),
        });
        Some(())
    }
}

fn some<T>(list: impl Iterator<Item = T>, news: impl FnOnce(Vec<T>) -> News) -> Option<News> {
    Some(Vec::from_iter(list)).filter(|list| !list.is_empty()).map(news)
}

impl News {
    /// What a client must hear of the last tick.
    pub fn essential(world: &World) -> impl Iterator<Item = Self> {
        let events = world.events();
        let end = |remains: &Remains, killer| {
            let Remains { id, group, level, ref values, position, facing, was_drawn } = *remains;
            let (id, heading) = ((id.slot(), id.generation()), was_drawn.then(|| heading_of(facing)));
            End { id, group, level, values: values.clone(), position, heading, killer }
        };
        let dead = events.deaths.iter().filter_map(|death| Some(end(events.remains_of(death.id)?, Some(death.source))));
        let taken = events.collected.iter().filter_map(|pickup| Some(end(events.remains_of(pickup.id)?, None)));
        let sites = events.stocks.iter().chain(&events.completed).filter_map(|&site| world.goods_of(site));

        let all = [some(dead.chain(taken), Self::Ends), some(sites, Self::Goods)];
        all.into_iter().flatten().chain(Self::lists(world))
    }

    /// What it would see and hear of the last tick. It has shown its `echoes` already.
    pub fn nearby(world: &World, viewer: &Viewer, echoes: &[(ProjectileId, i64)]) -> Vec<Self> {
        let (events, slots) = (world.events(), &world.store.slots);
        let sees = |id: AgentId| {
            let place = slots.find(id).map(|slot| world.store.body(slot).position);
            place.or(events.remains_of(id).map(|remains| remains.position)).is_some_and(|place| viewer.sees(place))
        };
        let damage = events.damage.iter().filter(|hit| !viewer.sources.contains(&hit.source) && sees(hit.id));
        let own = events.damage.iter().filter(|hit| viewer.sources.contains(&hit.source));
        let impacts = events.impacts.iter().filter(|impact| viewer.sees(impact.position));
        let fired = events.fired.iter().filter(|fired| viewer.sees(fired.position));
        let lists = [
            some(own.take(MOST_OWN).chain(damage.take(MOST_SHOWN)).copied(), Self::Damage),
            some(events.swings.iter().copied().filter(|&id| sees(id)).take(MOST_SHOWN), Self::Swings),
            some(impacts.take(MOST_SHOWN).copied(), Self::Impacts),
            some(fired.take(MOST_SHOWN).copied(), Self::Fired),
        ];
        let shots = (0..world.combat.pools.len() as u16).map(ProjectileId).filter_map(|kind| {
            let new = world.shots(kind).iter().rev().take_while(|shot| shot.age <= 1);
            let seen = new.filter(|shot| viewer.sees(shot.position) && !echoes.contains(&(kind, shot.source)));
            some(seen.take(MOST_SHOWN).map(Mirrored::of), |shots| Self::Shots(kind, shots))
        });
        lists.into_iter().flatten().chain(shots).collect()
    }
}
