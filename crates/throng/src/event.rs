//! What a tick reports.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::id::{AgentId, GroupId, ProjectileId, SiteId, TargetId, TowerId};
use crate::names::Name;

/// An agent whose health ran out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Death {
    /// The agent, already gone from the world.
    pub id: AgentId,
    /// Where its feet were.
    pub position: Vec3,
    /// The source of the last blow.
    pub source: i64,
}

/// What can still be read of an agent that has died or was collected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remains {
    /// The agent.
    pub id: AgentId,
    /// Its group.
    pub group: GroupId,
    /// Its level.
    pub level: u32,
    /// Its needs and fields.
    pub values: Vec<(String, f64)>,
    /// Where its feet were.
    pub position: Vec3,
    /// The way that it faced.
    pub facing: Vec3,
    /// Whether it was to be seen, and not inside a site or swapped.
    pub was_drawn: bool,
    /// The velocity at which an impulse or a fall was carrying it.
    #[serde(default)]
    pub velocity: Vec3,
    /// What its body was scaled by, if it was.
    #[serde(default)]
    pub scale: Option<f32>,
    /// The parts that were chosen for it.
    #[serde(default)]
    pub outfit: crate::physique::Outfit,
}

impl Remains {
    pub(crate) fn is_possible(&self) -> bool {
        let is_scale = |scale| crate::physique::check_scale(scale).is_ok();
        [self.position, self.velocity].into_iter().all(crate::math::is_position) && self.scale.is_none_or(is_scale)
    }
}

/// A hit on an agent, a target or an obstacle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// What was hit, numbered like a source. An obstacle is 0.
    pub victim: i64,
    /// The damage after defences, which may be none, or more than the victim had.
    pub amount: f32,
    /// The health that an agent lost.
    pub taken: f32,
    /// As in [`Damage`].
    pub source: i64,
    /// See [`World::type_of`](crate::World::type_of).
    pub(crate) kind: Name,
    /// Where the victim stands.
    pub position: Vec3,
    /// Whether it was critical.
    pub is_critical: bool,
    /// Whether an agent died of it.
    pub is_fatal: bool,
}

/// Health that an agent lost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Damage {
    /// The agent, which may have died of it.
    pub id: AgentId,
    /// How much, which is never more than it had.
    pub amount: f32,
    /// An agent's id, the negative number of a target or a tower, or a number of the game's own.
    pub source: i64,
}

/// Something whose health the game keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Victim {
    /// A target.
    Target(TargetId),
    /// A breakable obstacle, by its fixture's key.
    Obstacle(u32),
}

/// A hit on a target or an obstacle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attacked {
    /// What was hit.
    pub victim: Victim,
    /// The damage.
    pub amount: f32,
    /// As in [`Damage`].
    pub source: i64,
}

/// An attack that the game is to carry out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cast {
    /// The caster.
    pub id: AgentId,
    /// Its enemy, numbered like a source. An obstacle is 0.
    pub victim: i64,
    /// Where that stands.
    pub position: Vec3,
}

/// A pickup that has reached a target, and is gone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collected {
    /// The pickup.
    pub id: AgentId,
    /// The target.
    pub target: TargetId,
    /// What it is worth.
    pub experience: f64,
}

/// A projectile's hit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Impact {
    /// Its kind.
    pub projectile: ProjectileId,
    /// Where it was.
    pub position: Vec3,
    /// What it hit, numbered like a source. A wall is 0, and so is the end of a flight.
    pub victim: i64,
}

/// A tower's shot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fired {
    /// The tower.
    pub tower: TowerId,
    /// What it fired at, numbered like a source.
    pub victim: i64,
    /// The middle of that.
    pub position: Vec3,
}

/// Why an agent cannot get to where it was sent, or do what its state asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Failure {
    /// No way there is open to its body.
    NoRoute = 1,
    /// The place is inside a wall.
    InsideWall,
    /// The place is beyond the level, or over nothing.
    OutsideLevel,
    /// It climbs or flies, and the world already holds as many fields' goals as it can.
    TooManyGoals,
    /// The sites that would serve it are fully claimed.
    NoSiteFree,
    /// It has no home, workplace or other site for what it is to do.
    NoSite,
    /// Its site was removed, disabled or unloaded.
    SiteGone,
    /// The goods that it needs are not there.
    Empty,
    /// There is no room for its goods.
    Full,
    /// The work at its site is finished.
    Finished,
    /// It was hurt, thrown, woken or put elsewhere.
    Disturbed,
    /// The leader that it followed has died or was removed.
    LeaderGone,
    /// There is no site of the kind.
    NoSiteExists,
    /// All sites of the kind are disabled or unloaded.
    SiteDisabled,
    /// No way leads to the site.
    SiteUnreachable,
    /// The site is beyond its state's search range.
    OutOfRange,
    /// The site lies where it is not admitted.
    NoAccess,
    /// The site's line is full.
    QueueFull,
    /// None of its jobs is open.
    NoJob,
    /// There is nobody to meet, to rescue or to follow.
    NoPartner,
}

/// Agents of one group that entered one state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entered {
    /// Their group.
    pub group: GroupId,
    /// The state's name.
    pub state: String,
    /// Ascending.
    pub ids: Vec<AgentId>,
}

/// What an agent carried when it died or was despawned, or what a site held when it was removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dropped {
    /// Where.
    pub position: Vec3,
    /// What.
    pub good: String,
    /// How much.
    pub amount: f64,
}

/// An agent that cannot get to where it was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failed {
    /// The agent. It keeps its order, and sets out if an edit opens a way.
    pub id: AgentId,
    /// Why.
    pub reason: Failure,
}

/// Everything that happened up to the end of one tick, each thing reported once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Events {
    /// Deaths, in the order they happened.
    pub deaths: Vec<Death>,
    /// Of the dead and the collected, ascending by id.
    pub remains: Vec<Remains>,
    /// Damage to agents, in the order that it was dealt.
    pub damage: Vec<Damage>,
    /// Hits on targets and obstacles, victim by victim.
    pub attacks: Vec<Attacked>,
    /// Agents that began an attack.
    pub swings: Vec<AgentId>,
    /// Casts whose wind-up is over.
    pub casts: Vec<Cast>,
    /// Pickups, target by target.
    pub collected: Vec<Collected>,
    /// Agents that bought levels, with their new level.
    pub promotions: Vec<(AgentId, u32)>,
    /// Projectiles' hits, kind by kind and for each projectile in order.
    pub impacts: Vec<Impact>,
    /// How many projectiles of each kind were not fired because too many were in flight.
    pub overflows: Vec<(ProjectileId, u32)>,
    /// Towers' shots.
    pub fired: Vec<Fired>,
    /// Agents that reached the last point that they were sent to, ascending.
    pub arrivals: Vec<AgentId>,
    /// Agents that reached a point with more to follow, ascending.
    pub waypoints: Vec<AgentId>,
    /// Agents that found they cannot reach a point, ascending.
    pub failures: Vec<Failed>,
    /// Agents that entered a state which their group reports.
    pub entered: Vec<Entered>,
    /// Goods whose carriers have left the world.
    pub dropped: Vec<Dropped>,
    /// Sites whose stock was added to or taken from, or has regrown to one unit or to its limit.
    pub stocks: Vec<SiteId>,
    /// Sites that ran out of a good.
    pub depleted: Vec<SiteId>,
    /// Sites whose work was completed, once for each time.
    pub completed: Vec<SiteId>,
    /// Every hit, in the order that they were dealt.
    pub hits: Vec<Hit>,
    /// Agents whose leap or charge has ended, and where.
    pub landings: Vec<(AgentId, Vec3)>,
    /// Agents that fell out of the level, and where. Those that died of it are among the deaths too.
    pub falls: Vec<(AgentId, Vec3)>,
    /// Agents that were removed at the end of their lifetime, and where.
    pub expired: Vec<(AgentId, Vec3)>,
    /// Agents that were moved to another group.
    pub regrouped: Vec<AgentId>,
    /// For each completion, its site with each agent that was working there.
    pub completed_by: Vec<(SiteId, AgentId)>,
    /// What sites held when they were removed.
    pub removed_stocks: Vec<(SiteId, Dropped)>,
    /// Sites that were made for goods on the ground, and temporary sites that have gone.
    pub heaps: Vec<SiteId>,
    /// See [`Self::heaps`].
    pub spent: Vec<SiteId>,
}

impl Events {
    /// What is left of `id`, if it died or was collected in this tick.
    pub fn remains_of(&self, id: AgentId) -> Option<&Remains> {
        self.remains.binary_search_by_key(&id, |remains| remains.id).ok().map(|place| &self.remains[place])
    }

    /// Puts the lists in the order that their descriptions give.
    pub(crate) fn sort(&mut self) {
        self.remains.sort_unstable_by_key(|remains| remains.id);
        self.attacks.sort_by_key(|attack| attack.victim);
        self.collected.sort_by_key(|collected| collected.target);
        self.arrivals.sort_unstable();
        self.waypoints.sort_unstable();
        self.failures.sort_by_key(|failed| failed.id);
    }

    pub(crate) fn clear(&mut self) {
        self.deaths.clear();
        self.remains.clear();
        self.damage.clear();
        self.attacks.clear();
        self.swings.clear();
        self.casts.clear();
        self.collected.clear();
        self.promotions.clear();
        self.impacts.clear();
        self.overflows.clear();
        self.fired.clear();
        self.hits.clear();
        self.landings.clear();
        self.falls.clear();
        self.expired.clear();
        self.regrouped.clear();
        self.completed_by.clear();
        self.removed_stocks.clear();
        self.heaps.clear();
        self.spent.clear();
        self.arrivals.clear();
        self.waypoints.clear();
        self.failures.clear();
        self.entered.clear();
        self.dropped.clear();
        [&mut self.stocks, &mut self.depleted, &mut self.completed].into_iter().for_each(Vec::clear);
    }
}
