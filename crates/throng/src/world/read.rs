//! Reading a world. Nothing here changes its future.

use glam::Vec3;

use super::{Reported, Timings, World};
use crate::agents::{Body, Flags, Gait, GroupSettings, Stat, SteeringState};
use crate::behavior::{AgentBehavior, Stage};
use crate::combat::Enemy;
use crate::error::Error;
use crate::event::Failure;
use crate::id::{AgentId, GroupId, ProjectileId, TargetId};
use crate::intent::{Intent, Status};
use crate::level::Level;
use crate::motion::FIELD_READ_EVERY;
use crate::nav::{Bend, Kind};
use crate::orders::{Guidance, MoveOrder};
use crate::settings::WorldSettings;
use crate::spatial::Store;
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

impl Agent {
    /// As it reads while an order to go to `point` is on its way to it.
    #[cold]
    fn awaiting(self, point: Vec3) -> Self {
        let has_stopped = matches!(self.status, Status::Idle | Status::Arrived | Status::NoRoute | Status::Busy);
        let status = if has_stopped { Status::WaitingForRoute } else { self.status };
        Self { target: None, goal: Some(point), failure: None, status, ..self }
    }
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
        &self.state.settings
    }

    /// What the last tick reported.
    pub fn events(&self) -> &crate::event::Events {
        &self.events
    }

    /// A number that changes whenever the clock's hands are turned.
    #[doc(hidden)]
    pub fn clock_turns(&self) -> i64 {
        self.state.clock.offset
    }

    /// How many ticks have run.
    pub fn tick(&self) -> Tick {
        self.state.tick
    }

    /// Its level, as it has been edited.
    pub fn level(&self) -> Option<&Level> {
        Some(&self.level).filter(|level| !level.is_endless())
    }

    /// A group's settings.
    pub fn group(&self, id: GroupId) -> Result<&GroupSettings, Error> {
        Ok(&self.state.groups.get(id)?.settings)
    }

    /// How many agents are alive.
    pub fn agent_count(&self) -> usize {
        self.state.store.slots.alive()
    }

    /// How many agents `group` has.
    pub fn group_count(&self, group: GroupId) -> usize {
        self.state.groups.get(group).map_or(0, |group| group.count as usize)
    }

    /// How many of those are drawn: all that are not inside sites.
    #[doc(hidden)]
    pub fn drawn_count(&self, group: GroupId) -> usize {
        self.state.groups.get(group).map_or(0, |group| (group.count - group.hidden) as usize)
    }

    /// Whether `id` names a living agent.
    pub fn is_alive(&self, id: AgentId) -> bool {
        self.state.store.slots.find(id).is_some()
    }

    /// The group of `id`, if it is alive.
    #[doc(hidden)]
    pub fn group_of(&self, id: AgentId) -> Option<GroupId> {
        let slots = &self.state.store.slots;
        Some(slots.group(slots.find(id)?))
    }

    /// The agents of `groups`, or of all groups if it is empty, ascending.
    pub fn agents(&self, groups: &[GroupId]) -> Vec<AgentId> {
        let slots = &self.state.store.slots;
        let wanted = slots.used().filter(|&slot| groups.is_empty() || groups.contains(&slots.groups[slot as usize]));
        let mut ids: Vec<_> = wanted.map(|slot| slots.id(slot)).collect();
        ids.sort_unstable();
        ids
    }

    /// The agents that a scene stands in for, ascending by slot.
    pub fn puppets(&self) -> Vec<AgentId> {
        let store = &self.state.store;
        let swapped = store.slots.used().filter(|&slot| store.body(slot).has_mark(Body::SWAPPED));
        swapped.map(|slot| store.slots.id(slot)).collect()
    }

    /// Each of `ids` in turn, with the coming agents fetched from memory meanwhile.
    #[doc(hidden)]
    #[inline]
    pub fn reading<'a>(&'a self, ids: &'a [AgentId]) -> impl ExactSizeIterator<Item = AgentId> + 'a {
        ids.iter().enumerate().map(move |(place, &id)| {
            self.state.store.prefetch_after(ids, place);
            id
        })
    }

    /// The agent `id`, if it is alive.
    #[inline]
    pub fn agent(&self, id: AgentId) -> Option<Agent> {
        let state = &self.state;
        let slot = state.store.slots.find(id)?;
        let (body, steering) = state.store.get(slot);
        let chosen = match state.combat.enemy_of(slot, body) {
            Enemy::Target(target) => target,
            _ => steering.goal,
        };
        let goal = Some(&state.goals[chosen]).filter(|goal| goal.enabled);
        let order = state.orders.moves.get(slot);
        let behavior = state.behaviors.get(slot);
        let agent = Agent {
            group: body.group,
            position: body.position,
            velocity: if body.flags.has(Flags::STRUCK) { steering.kinematics.drive } else { body.velocity },
            facing: steering.kinematics.facing,
            up: steering.up.get().normalize_or(Vec3::Y),
            health: state.store.slots.healths[slot as usize],
            target: goal.filter(|goal| goal.kind == Kind::Target).map(|_| TargetId(chosen)),
            goal: order.map(|order| order.waypoint.position).or(goal.map(|goal| goal.position)),
            failure: order.and_then(|order| order.failure).or(behavior.and_then(AgentBehavior::cause_of_idleness)),
            status: self.status_of(body, steering, order, behavior),
            moving: !body.flags.has(Flags::HELD),
            attacking: body.flags.has(Flags::ATTACKING) && (body.is_engaged() || goal.is_some()),
            pushed: body.flags.has(Flags::PUSHED),
            climbing: steering.gait == Gait::Climb,
        };
        let agent = state.orders.awaited_point(slot).map_or(agent, |point| agent.awaiting(point));
        Some(self.overlay.reported(slot).map_or(agent, |reported| self.as_reported(agent, reported)))
    }

    /// The first that applies.
    #[inline]
    fn status_of(
        &self,
        body: &Body,
        steering: &SteeringState,
        order: Option<&MoveOrder>,
        behavior: Option<&AgentBehavior>,
    ) -> Status {
        match steering.status {
            _ if body.has_mark(Body::SWAPPED) => Status::Swapped,
            _ if body.flags.has(Flags::CARRIED) => Status::OnLink,
            Status::Falling => Status::Falling,
            _ if body.flags.has(Flags::ASLEEP) => Status::Asleep,
            _ if self.state.combat.is_stunned(steering.slot, body, self.state.tick) => Status::Stunned,
            _ if body.is_engaged() => Status::Fighting,
            _ if body.flags.has(Flags::HELD) => Status::Held,
            _ if self.state.goals[steering.goal].kind == Kind::Breach => Status::NoRoute,
            _ if order.is_some_and(|order| order.failure.is_some()) => Status::NoRoute,
            _ if behavior.is_some_and(|own| own.stage == Stage::Queuing) => Status::Queuing,
            _ if order.is_some_and(|order| order.guidance == Guidance::Waiting) => Status::WaitingForRoute,
            _ if behavior.is_some_and(|own| own.failure == Some(Failure::NoRoute)) => Status::NoRoute,
            _ if behavior.is_some_and(|own| own.stage == Stage::Failed) => Status::WaitingForSite,
            _ if behavior.is_some_and(|own| own.stage == Stage::Doing && own.present) => Status::Busy,
            Status::Moving | Status::Blocked | Status::Idle if self.is_with_leader(body) => Status::Arrived,
            Status::Asleep | Status::Held => Status::Idle,
            status => status,
        }
    }

    #[inline]
    fn is_with_leader(&self, body: &Body) -> bool {
        self.state.orders.leads.get(&body.order).is_some_and(|lead| {
            let (goal, own) = (&self.state.goals[body.order], self.state.groups[body.group].settings.radius);
            goal.ground.distance(body.position) <= lead.radius.max(goal.radius + 2.0 * own)
        })
    }

    /// The leader that `id` follows, numbered like a source.
    pub fn leader_of(&self, id: AgentId) -> Option<i64> {
        let order = self.state.store.body(self.state.store.slots.find(id)?).order;
        Some(self.state.orders.leads.get(&order)?.leader)
    }

    /// The agent that `id` is attached to.
    pub fn carrier_of(&self, id: AgentId) -> Option<AgentId> {
        Some(self.state.orders.rider(self.state.store.slots.find(id)?)?.carrier)
    }

    /// Whether `id` is in a pile or on one.
    pub fn is_piled(&self, id: AgentId) -> bool {
        let carriage = self.state.store.slots.find(id).and_then(|slot| self.state.orders.carried.get(slot));
        matches!(carriage, Some(crate::orders::Carriage::Piled(_)))
    }

    /// How many are.
    pub fn piled_count(&self) -> usize {
        self.state.orders.carried.iter().filter(|own| matches!(own.1, crate::orders::Carriage::Piled(_))).count()
    }

    /// What the body of `id` is scaled by, if it is alive.
    pub fn body_scale(&self, id: AgentId) -> Option<f32> {
        Some(self.state.store.features.scale(self.state.store.slots.find(id)?))
    }

    /// Whether `point` is within the range and the view of `id`, with no wall between.
    pub fn can_see(&self, id: AgentId, point: Vec3) -> Result<bool, Error> {
        crate::error::check_position("position", point)?;
        let (groups, store) = (&self.state.groups, &self.state.store);
        let sees = |slot| crate::combat::Gaze { level: &self.level, groups, store, slot }.sees_point(point);
        Ok(store.slots.find(id).is_some_and(sees))
    }

    /// The type of the damage of one of its hits.
    pub fn type_of(&self, hit: &crate::event::Hit) -> &str {
        self.state.names.text(hit.kind)
    }

    /// `agent` with what only the host knows of it.
    #[cold]
    fn as_reported(&self, agent: Agent, reported: &Reported) -> Agent {
        let Reported { status, attacking, pushed, purpose, failure, .. } = *reported;
        // Packets have one number for both. The agent's stage tells them apart.
        let status =
            if (status, agent.status) == (Status::WaitingForSite, Status::Queuing) { agent.status } else { status };
        let chased = purpose.target.and_then(|id| self.target(id).ok());
        let target = purpose.target.filter(|_| chased.is_some());
        let goal = purpose.point.or(chased.map(|target| target.position));
        Agent { target, goal, failure, status, attacking, pushed, ..agent }
    }

    /// The level, stats and enemy of `id`, if it is alive.
    pub fn standing(&self, id: AgentId) -> Option<Standing> {
        let state = &self.state;
        let slot = state.store.slots.find(id)?;
        let body = state.store.body(slot);
        let group = &state.groups[body.group].settings;
        let record = state.combat.record(slot);
        let mut standing = Standing {
            level: record.level,
            experience: record.experience,
            upgrade_cost: group.growth.cost_at(record.level),
            max_health: state.combat.max_health(slot, group),
            factors: Stat::ALL.map(|stat| record.factor(stat, &group.growth)),
            last_hit: record.last_hit,
            foe: state.combat.enemy_of(slot, body).source(&state.goals),
            effects: record.effects().map(|effect| effect.at(state.tick) > 0.0),
        };
        if let Some(reported) = self.overlay.reported(slot) {
            standing.foe = reported.purpose.enemy;
            standing.effects = reported.effects;
        }
        Some(standing)
    }

    /// How many projectiles are in flight.
    pub fn projectile_count(&self) -> usize {
        self.state.combat.pools.iter().flatten().map(|pool| pool.shots.len()).sum()
    }

    /// The position and velocity of each projectile of one kind, the oldest first. A co-op client has those that it shows.
    pub fn projectiles(&self, id: ProjectileId) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.shown_shots(id).map(|shot| (shot.position, shot.velocity))
    }

    /// The rest of the route that `id` follows, from where it is. Empty if it follows none.
    pub fn route_of(&self, id: AgentId) -> Vec<Vec3> {
        let slot = self.state.store.slots.find(id);
        let order =
            slot.and_then(|slot| self.state.orders.moves.get(slot)).filter(|order| order.guidance == Guidance::Route);
        let (Some(slot), Some(order)) = (slot, order) else { return Vec::new() };
        let corners = &order.route.corners;
        let ahead = (order.corner as usize..corners.len()).flat_map(|index| Bend::at(corners, index).points().to_vec());
        [self.state.store.get(slot).0.position].into_iter().chain(ahead.skip(order.point.into())).collect()
    }

    /// Counts and costs.
    pub fn stats(&self) -> Stats {
        if let Some(stats) = self.runtime.stats {
            return stats;
        }
        let (resting, asleep) = self.state.store.at_rest();
        let active = self.agent_count() - resting - asleep;
        Stats {
            active,
            resting,
            asleep,
            stuck: self.state.stuck,
            field_bytes: self.state.nav.bytes,
            routes_waiting: self.state.orders.planner.queue.len()
                + self.state.orders.planner.jobs.len()
                + self.state.orders.backlog.counts().sum::<u32>() as usize,
            routes_searched: self.state.orders.planner.searched,
            routes_shared: self.state.orders.planner.joined,
            routes_cached: self.state.nav.cache.len(),
            route_bytes: self.state.nav.cache.bytes,
            route_work: self.state.orders.planner.work,
            thoughts: self.state.behaviors.work,
            pipes_flowing: self.state.sites.pipes_flowing(),
            projectiles: self.projectile_count(),
            fighting: self.state.combat.turns.len(),
            timings: self.runtime.timings,
        }
    }

    /// For how long in all more than one of its threads has had work.
    #[doc(hidden)]
    pub fn shared_time(&self) -> std::time::Duration {
        self.runtime.workers.shared_time()
    }

    /// The age in ticks of the oldest goal position that any agent within `range` of its goal is following a field to.
    /// It looks at every moving agent.
    #[doc(hidden)]
    pub fn field_age(&self, range: f32) -> Tick {
        let level = &self.level;
        let rows = self.state.store.movers.bodies.iter().zip(&self.state.store.movers.steerings);
        let following =
            rows.filter(|(body, steering)| steering.intent == Intent::Field && !body.flags.has(Flags::GONE));
        let ages = following.filter_map(|(body, steering)| {
            self.state.goals.of(body.order).find(|(_, goal)| goal.position.distance(body.position) <= range)?;
            let group = &self.state.groups[body.group];
            let network = &self.state.nav.networks[self.state.groups.graph_for(group, steering.slot)];
            let node = network.graph.node_of(level, &group.settings, body.position, steering)?;
            // It may still be steering by what it read before the tile was last built.
            let field = network.field(self.state.goals.field_for(body.order, group.settings.team, steering.goal))?;
            Some(field.age(node.chunk, self.state.tick, self.state.settings.ticks(FIELD_READ_EVERY)))
        });
        ages.max().unwrap_or(0)
    }
}
