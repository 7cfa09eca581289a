//! Reading a world. Nothing here changes its future.

use glam::Vec3;

use super::{Filter, Timings, World, WorldSettings};
use crate::agents::Stat;
use crate::agents::{Body, Flags, Gait, GroupSettings, NavCache};
use crate::behavior::{Mind, Stage};
use crate::combat::Foe;
use crate::error::Error;
use crate::event::Failure;
use crate::id::ProjectileId;
use crate::id::{AgentId, GroupId, TargetId};
use crate::intent::{Intent, Status};
use crate::level::Level;
use crate::nav::{Bend, Kind};
use crate::orders::Means;
use crate::spatial::{Shape, Store};
use crate::time::Tick;

/// One agent, as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Its group.
    pub group: GroupId,
    /// Its feet.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// The unit direction that it faces.
    pub facing: Vec3,
    /// The unit direction from its feet to its head: up, or away from the wall that it climbs.
    pub up: Vec3,
    /// Above 0.
    pub health: f32,
    /// The target that it has chosen or was ordered to chase.
    pub target: Option<TargetId>,
    /// Where it is heading: that target's position, or the point it was ordered to.
    pub goal: Option<Vec3>,
    /// Why it cannot get to that point, or do what its state asks.
    pub failure: Option<Failure>,
    /// Why it does what it does.
    pub status: Status,
    /// False while it is held.
    pub moving: bool,
    /// Whether its target is within attack range, with nothing solid between.
    pub attacking: bool,
    /// Whether a heavier agent is shoving it.
    pub pushed: bool,
    /// Whether it is on a wall or a ceiling.
    pub climbing: bool,
}

/// An agent's standing in a fight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Its level.
    pub level: u32,
    /// The experience that it has not spent.
    pub experience: f64,
    /// What its next level costs.
    pub upgrade_cost: f64,
    /// The most health that it can have.
    pub max_health: f32,
    /// For each [`Stat`], what its level and its own multiplier come to.
    pub factors: [f32; 4],
    /// The source of the last hit on it.
    pub last_hit: i64,
    /// Whom it is fighting, numbered like a source; or 0.
    pub foe: i64,
    /// Whether it is slowed, stunned and burning.
    pub effects: [bool; 3],
}

/// Counts and costs, as of now and of the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Agents that the next tick steps.
    pub active: usize,
    /// Agents that have come to rest.
    pub resting: usize,
    /// Agents that were put to sleep.
    pub asleep: usize,
    /// Active agents that are stuck and working themselves free.
    pub stuck: usize,
    /// The memory that flow fields take.
    pub field_bytes: usize,
    /// Requests for a route that are not answered yet. A few may have been withdrawn.
    pub routes_waiting: usize,
    /// Routes that have been searched for, and routes that the cache has served, since the world began.
    pub routes_searched: u64,
    /// See [`Self::routes_searched`].
    pub routes_shared: u64,
    /// The routes in the cache.
    pub routes_cached: usize,
    /// The memory that they take.
    pub route_bytes: usize,
    /// The steps that the last tick spent on routes.
    pub route_work: usize,
    /// The thoughts of the last tick. A change of state, or a long search for a site, counts as several.
    pub thoughts: usize,
    /// The pipes in which something flows.
    pub pipes_flowing: usize,
    /// The projectiles in flight.
    pub projectiles: usize,
    /// Agents that have an enemy, or are looking for one.
    pub fighting: usize,
    /// How long the last tick took.
    pub timings: Timings,
}

impl World {
    /// The bytes that one agent takes in the columns.
    pub const STATE_BYTES_PER_AGENT: usize = Store::BYTES_PER_AGENT;

    /// Its settings.
    pub fn settings(&self) -> &WorldSettings {
        &self.settings
    }

    /// What the last tick reported.
    pub fn events(&self) -> &crate::Events {
        &self.events
    }

    /// A number that changes whenever the clock's hands are turned.
    #[doc(hidden)]
    pub fn clock_turns(&self) -> i64 {
        self.clock.offset
    }

    /// How many ticks have run.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Its level, as it has been edited.
    pub fn level(&self) -> Option<&Level> {
        Some(&self.level).filter(|level| !level.is_endless())
    }

    /// A group's settings.
    pub fn group(&self, id: GroupId) -> Result<&GroupSettings, Error> {
        Ok(&self.groups.get(id)?.settings)
    }

    /// How many agents are alive.
    pub fn agent_count(&self) -> usize {
        self.store.slots.alive()
    }

    /// How many agents `group` has.
    pub fn group_count(&self, group: GroupId) -> usize {
        self.groups.get(group).map_or(0, |group| group.count as usize)
    }

    /// How many of those are drawn: all that are not inside sites.
    #[doc(hidden)]
    pub fn drawn_count(&self, group: GroupId) -> usize {
        self.groups.get(group).map_or(0, |group| (group.count - group.hidden) as usize)
    }

    /// Whether `id` names a living agent.
    pub fn is_alive(&self, id: AgentId) -> bool {
        self.store.slots.find(id).is_some()
    }

    /// The agents of `groups`, or of all groups if it is empty, ascending.
    pub fn agents(&self, groups: &[GroupId]) -> Vec<AgentId> {
        let slots = &self.store.slots;
        let wanted = slots.used().filter(|&slot| groups.is_empty() || groups.contains(&slots.groups[slot as usize]));
        let mut ids: Vec<_> = wanted.map(|slot| slots.id(slot)).collect();
        ids.sort_unstable();
        ids
    }

    /// The agent `id`, if it is alive.
    #[inline]
    pub fn agent(&self, id: AgentId) -> Option<Agent> {
        let slot = self.store.slots.find(id)?;
        let (body, steering) = self.store.get(slot);
        let engaged = body.marks & Body::ENGAGED != 0;
        let chosen = match engaged.then(|| self.combat.fighters[slot as usize].foe) {
            Some(Foe::Target(target)) => target,
            _ => steering.goal,
        };
        let (goal, errand) = (Some(&self.goals[chosen]).filter(|goal| goal.enabled), self.errands.get(slot));
        let mind = self.minds.get(slot);
        let is_busy = |mind: &Mind| mind.stage == Stage::Doing && mind.present;
        let agent = Agent {
            group: body.group,
            position: body.position,
            velocity: if body.flags.has(Flags::STRUCK) { steering.kinematics.drive } else { body.velocity },
            facing: steering.kinematics.facing,
            up: steering.up.get().normalize_or(Vec3::Y),
            health: self.store.slots.healths[slot as usize],
            target: goal.filter(|goal| goal.kind == Kind::Target).map(|_| TargetId(chosen)),
            goal: errand.map(|errand| errand.stop.position).or(goal.map(|goal| goal.position)),
            failure: errand.and_then(|errand| errand.failure).or(mind.and_then(|mind| mind.failure)),
            status: match steering.status {
                _ if body.marks & Body::SWAPPED != 0 => Status::Swapped,
                _ if body.flags.has(Flags::CARRIED) => Status::OnLink,
                Status::Falling => Status::Falling,
                _ if body.flags.has(Flags::ASLEEP) => Status::Asleep,
                _ if body.marks & Body::PACED != 0 && self.combat.record(slot).stun.at(self.tick) > 0.0 => {
                    Status::Stunned
                }
                _ if engaged => Status::Fighting,
                _ if body.flags.has(Flags::HELD) => Status::Held,
                _ if self.goals[steering.goal].kind == Kind::Breach => Status::NoRoute,
                _ if errand.is_some_and(|errand| errand.failure.is_some()) => Status::NoRoute,
                _ if errand.is_some_and(|errand| errand.means == Means::Waiting) => Status::WaitingForRoute,
                _ if mind.is_some_and(|mind| mind.failure == Some(Failure::NoRoute)) => Status::NoRoute,
                _ if mind.is_some_and(|mind| mind.stage == Stage::Failed) => Status::WaitingForSite,
                _ if mind.is_some_and(is_busy) => Status::Busy,
                Status::Asleep | Status::Held => Status::Idle,
                status => status,
            },
            moving: !body.flags.has(Flags::HELD),
            attacking: body.flags.has(Flags::ATTACKING) && (engaged || goal.is_some()),
            pushed: body.flags.has(Flags::PUSHED),
            climbing: steering.gait == Gait::Climb,
        };
        Some(self.shadow_of(slot).map_or(agent, |shadow| self.as_told(agent, shadow)))
    }

    /// The level, stats and enemy of `id`, if it is alive.
    pub fn standing(&self, id: AgentId) -> Option<Standing> {
        let slot = self.store.slots.find(id)?;
        let (body, record) = (self.store.body(slot), self.combat.record(slot));
        let growth = &self.groups[body.group].settings.growth;
        let foe = (body.marks & Body::ENGAGED != 0).then(|| self.combat.fighters[slot as usize].foe);
        let effects = [record.slow, record.stun, record.burn].map(|effect| effect.at(self.tick) > 0.0);
        let own = (foe.map_or(0, |foe| self.source_of(foe)), effects);
        let (foe, effects) = self.shadow_of(slot).map_or(own, |shadow| (shadow.purpose.foe, shadow.effects));
        Some(Standing {
            level: record.level,
            experience: record.experience,
            upgrade_cost: growth.cost_at(record.level),
            max_health: self.max_health(slot),
            factors: [Stat::Health, Stat::Damage, Stat::Speed, Stat::AttackRate]
                .map(|stat| record.factor(stat, growth)),
            last_hit: record.last_hit.0,
            foe,
            effects,
        })
    }

    /// Whether two teams are enemies.
    pub fn is_hostile(&self, teams: [u8; 2]) -> Result<bool, Error> {
        teams.into_iter().try_for_each(crate::agents::check_team)?;
        Ok(self.goals.hostile_teams(teams[0]) >> teams[1] & 1 != 0)
    }

    /// The negative number that stands for a target wherever a source does.
    pub fn target_source(&self, id: TargetId) -> Result<i64, Error> {
        Ok(self.goals[self.goals.target(id)?].source)
    }

    /// How many projectiles are in flight.
    pub fn projectile_count(&self) -> usize {
        self.combat.pools.iter().flatten().map(|pool| pool.shots.len()).sum()
    }

    /// The position and velocity of each projectile of one kind, the oldest first. A co-op client has those that it shows.
    pub fn projectiles(&self, id: ProjectileId) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.shown_shots(id).map(|shot| (shot.position, shot.velocity))
    }

    pub(crate) fn shots(&self, id: ProjectileId) -> &[crate::combat::Shot] {
        self.combat.pools.get(usize::from(id.0)).and_then(Option::as_ref).map_or(&[], |pool| &pool.shots)
    }

    /// The rest of the route that `id` follows, from where it is. Empty if it follows none.
    pub fn route_of(&self, id: AgentId) -> Vec<Vec3> {
        let slot = self.store.slots.find(id);
        let errand = slot.and_then(|slot| self.errands.get(slot)).filter(|errand| errand.means == Means::Route);
        let (Some(slot), Some(errand)) = (slot, errand) else { return Vec::new() };
        let corners = &errand.route.corners;
        let ahead =
            (errand.corner as usize..corners.len()).flat_map(|index| Bend::at(corners, index).points().to_vec());
        [self.store.get(slot).0.position].into_iter().chain(ahead.skip(errand.point.into())).collect()
    }

    /// The agents of `groups` (of all, if it is empty) whose bodies touch a sphere, ascending.
    pub fn query_radius(&self, center: Vec3, radius: f32, groups: &[GroupId]) -> Result<Vec<AgentId>, Error> {
        self.query(&Shape::Sphere { center, radius }, &among(groups))
    }

    /// The `count` agents of `groups` (of all, if it is empty) whose feet are nearest to `center` and within `range` of
    /// it; nearest first, and then by id.
    pub fn query_nearest(
        &self,
        center: Vec3,
        count: usize,
        range: f32,
        groups: &[GroupId],
    ) -> Result<Vec<AgentId>, Error> {
        self.query_nearest_by(center, count, range, &among(groups))
    }

    /// Counts and costs.
    pub fn stats(&self) -> Stats {
        let (resting, asleep) = self.store.at_rest();
        let active = self.agent_count() - resting - asleep;
        Stats {
            active,
            resting,
            asleep,
            stuck: self.stuck,
            field_bytes: self.nav.bytes,
            routes_waiting: self.planner.queue.len() + self.planner.jobs.len(),
            routes_searched: self.planner.searched,
            routes_shared: self.planner.joined,
            routes_cached: self.nav.cache.len(),
            route_bytes: self.nav.cache.bytes,
            route_work: self.planner.work,
            thoughts: self.minds.thoughts,
            pipes_flowing: self.sites.pipes_flowing(),
            projectiles: self.projectile_count(),
            fighting: self.combat.engaged.len(),
            timings: self.timings,
        }
    }

    /// The age in ticks of the oldest goal position that any agent within `range` of its goal is following a field to.
    /// It looks at every moving agent.
    #[doc(hidden)]
    pub fn field_age(&self, range: f32) -> Tick {
        let level = &self.level;
        let rows = self.store.movers.bodies.iter().zip(&self.store.movers.steerings);
        let following =
            rows.filter(|(body, steering)| steering.intent == Intent::Field && !body.flags.has(Flags::GONE));
        let ages = following.filter_map(|(body, steering)| {
            self.goals.nearest(body.order, body.position).filter(|&(_, distance)| distance <= range)?;
            let group = &self.groups[body.group];
            let network = &self.nav.networks[group.graph];
            let node = network.graph.node_of(level, &group.settings, body.position, steering)?;
            // It may still be steering by what it read before the tile was last built.
            let field = network.field(self.goals.field_for(body.order, group.settings.team, steering.goal))?;
            Some(field.age(
                node.chunk,
                self.tick,
                (NavCache::TICKS - steering.nav_cache.bits / NavCache::ONE_TICK).into(),
            ))
        });
        ages.max().unwrap_or(0)
    }
}

fn among(groups: &[GroupId]) -> Filter {
    Filter { groups: (!groups.is_empty()).then(|| groups.to_vec()), ..Filter::default() }
}
