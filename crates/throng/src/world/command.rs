//! Every way that a world can be changed from outside. The same start and the same commands between the same ticks
//! give the same bits.
//!
//! Packets store a command by its place in the list, and replays by its name. So a new one goes last, and none is renamed.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Filter, Handle};
use crate::agents::{DamageType, Effects, GroupSettings, Stat};
use crate::behavior::Character;
use crate::combat::{Blast, Explosion, Launch, ProjectileSettings, Prop, TowerSettings};
use crate::id::{AgentId, GroupId, PipeId, ProjectileId, SiteId, TargetId, TowerId};
use crate::level::{Edit, Level};
use crate::orders::{Destination, Order, Placed, Target};
use crate::physique::Outfit;
use crate::settings::WorldSettings;
use crate::sites::{Pipe, SiteSettings};

/// A change to a world. Dead and unknown agent ids are ignored, and an id that is listed twice counts twice.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "fields are described by their variants")]
pub enum Command {
    /// Replaces the world's settings.
    Configure(WorldSettings),
    /// Replaces the level. Agents move to its nearest floor; with no level, that is an endless plane at height 0.
    SetLevel(Option<Box<Level>>),
    /// Finishes at once the navigation graphs that would otherwise be built over the coming ticks, and on a flat
    /// level what routes need too. Blocks.
    Prepare,
    /// Like `Prepare`, and on any level finishes what routes need, which is otherwise worked out where they first go.
    PrepareRoutes,
    /// Changes the level at once. Agents in the way are moved out.
    Edit(Edit),
    /// Adds a group.
    AddGroup(GroupSettings),
    /// Replaces a group's settings.
    SetGroup(GroupId, GroupSettings),
    /// Removes a group and despawns its agents.
    RemoveGroup(GroupId),
    /// Adds a target.
    AddTarget(Target),
    /// Moves or changes a target.
    SetTarget(TargetId, Target),
    /// Removes a target and releases the agents that were ordered to chase it.
    RemoveTarget(TargetId),
    /// Spawns an agent at each position: on a floor within 2 m, or else falling if there is one below.
    Spawn { group: GroupId, positions: Vec<Vec3> },
    /// Removes agents without an event.
    Despawn(Vec<AgentId>),
    /// Puts agents elsewhere, by the rules of a spawn. One that cannot go stays.
    Teleport(Vec<(AgentId, Vec3)>),
    /// Takes `amount` from each agent's health. `source` comes back with the death.
    Damage { ids: Vec<AgentId>, amount: f32, source: i64 },
    /// Damages all in a blast.
    DamageBlast { blast: Blast, amount: f32, source: i64 },
    /// Adds to each agent's velocity.
    Impulse { ids: Vec<AgentId>, velocity: Vec3 },
    /// Throws all in a blast away from its middle at `speed`, and upwards at `lift`.
    ImpulseBlast { blast: Blast, speed: f32, lift: f32 },
    /// Sends agents to a point. Each arrives once and stays, until released.
    MoveTo { ids: Vec<AgentId>, position: Vec3 },
    /// Like `MoveTo`, with every choice.
    Send { ids: Vec<AgentId>, destination: Destination, order: Order },
    /// Makes agents chase one target at any range, until released.
    Chase { ids: Vec<AgentId>, target: TargetId },
    /// Ends agents' orders, and gives them back to their behaviour.
    Release(Vec<AgentId>),
    /// Clearing `moving` holds agents where they are, as obstacles.
    SetMoving { ids: Vec<AgentId>, moving: bool },
    /// Sleeping agents cost nothing and are in nobody's way. Queries find them, and damage and impulses wake them.
    SetSleeping { ids: Vec<AgentId>, sleeping: bool },
    /// Gives a group a behaviour and fields. Its agents keep the state, needs and fields whose names stay.
    SetCharacter(GroupId, Box<Character>),
    /// Takes agents from their behaviour until they are released, as an order does. Their needs go on.
    Interrupt(Vec<AgentId>),
    /// Makes agents enter a state with their next thought, whatever the cooldown.
    SetState { ids: Vec<AgentId>, state: String },
    /// Makes `told WORD` hold for agents until they next choose.
    Tell { ids: Vec<AgentId>, word: String },
    /// Sets a need or a field, or if it is to `add`, adds to it. There is a value for each id, or one for all.
    SetValues { ids: Vec<AgentId>, name: String, values: Vec<f64>, add: bool },
    /// Changes agents' job. They give up a workplace that they chose themselves.
    SetJob { ids: Vec<AgentId>, job: String },
    /// Gives each agent a home, or none. That is a claim, and one too many for a site refuses them all.
    SetHomes(Vec<(AgentId, SiteId)>),
    /// The same for workplaces.
    SetWorkplaces(Vec<(AgentId, SiteId)>),
    /// Replaces what agents carry.
    SetCargo { ids: Vec<AgentId>, good: String, amount: f64 },
    /// Turns the clock's hands within the present day. No time passes.
    SetTimeOfDay(f64),
    /// Lets up to a year's hours pass on the clock at once, for needs, work, regrowth and pipes.
    SkipTime(f64),
    /// Adds a site at each position.
    AddSites { settings: Box<SiteSettings>, positions: Vec<Vec3> },
    /// Moves sites, and with settings changes them. They keep their stocks, claims and progress.
    SetSites(Vec<(SiteId, Vec3, Option<SiteSettings>)>),
    /// Removes sites, with their stocks, claims and pipes.
    RemoveSites(Vec<SiteId>),
    /// Adds to a stock as far as there is room, or with a negative amount takes as far as there is any.
    AddStock { site: SiteId, good: String, amount: f64 },
    /// Sets the hours of work that a site has had, and starts finished work again.
    SetProgress(SiteId, f64),
    /// Claims a site for an agent, in place of any other that a script has claimed for it; or for nobody.
    Claim(SiteId, AgentId),
    /// Ends such a claim.
    Unclaim(SiteId, AgentId),
    /// Joins two sites.
    AddPipe(Pipe),
    /// Removes a pipe.
    RemovePipe(PipeId),
    /// Makes two teams enemies or friends. At first every team is hostile to every other, and none to itself.
    SetHostile { teams: [u8; 2], hostile: bool },
    /// Makes agents stay where they are and attack what comes in range, until released.
    Hold(Vec<AgentId>),
    /// Damages those agents that `weapon` has not hit in the last `delay` seconds.
    Hit { ids: Vec<AgentId>, amount: f32, source: i64, weapon: String, delay: f32 },
    /// Damages all in a blast, and throws them outwards and upwards at those speeds over their mass.
    Explode { blast: Blast, amount: f32, speed: f32, lift: f32, source: i64 },
    /// Gives health back, up to each agent's most.
    Heal { ids: Vec<AgentId>, amount: f32 },
    /// Slows, stuns or burns.
    Afflict { ids: Vec<AgentId>, effects: Effects, source: i64 },
    /// Gives experience.
    AddExperience { ids: Vec<AgentId>, amount: f64 },
    /// Makes each agent buy one level, if it can.
    Upgrade(Vec<AgentId>),
    /// Sets agents' level. They keep their share of their health.
    SetLevels { ids: Vec<AgentId>, level: u32 },
    /// Multiplies one stat, on top of what the level does.
    SetMultiplier { ids: Vec<AgentId>, stat: Stat, factor: f32 },
    /// Adds a kind of projectile.
    AddProjectiles(ProjectileSettings),
    /// Replaces its settings, for those in flight too.
    SetProjectiles(ProjectileId, ProjectileSettings),
    /// Removes it, with those in flight.
    RemoveProjectiles(ProjectileId),
    /// Fires as many as there is room for.
    Fire(ProjectileId, Launch),
    /// Adds a tower.
    AddTower(TowerSettings),
    /// Moves or changes a tower.
    SetTower(TowerId, TowerSettings),
    /// Removes a tower.
    RemoveTower(TowerId),
    /// Says whether agents may attack the obstacle with this key.
    SetBreakable(u32, bool),
    /// Has rigid bodies and characters push the agents that they touch, for one tick.
    Shove(Vec<Prop>),
    /// Takes an agent out of sight and holds it, so that a scene can stand in for it; or brings it back.
    SetPuppet(AgentId, bool),
    /// Gives something a name by which a game finds it again after loading; or takes that name out of use.
    SetKey(String, Option<Handle>),
    /// Like `Spawn`, with ids that a copy of the world gave out. One that the world would not give out is refused.
    SpawnAs { group: GroupId, agents: Vec<(AgentId, Vec3)> },
    /// Turns agents at once, on the ground plane. A direction of zero leaves its agent as it is.
    SetFacings(Vec<(AgentId, Vec3)>),
    /// Like `SetLevel`, with the navigation graphs finished at once. Blocks, unless a bake has laid their groundwork.
    SetPreparedLevel(Box<Level>),
    /// Rounds the moving agents' state and the flow fields, by less than can be seen, so that a save is far smaller.
    Coarsen,
    /// Like `Damage`, with a type. There is an amount for each id, or one for all.
    DamageEach { ids: Vec<AgentId>, amounts: Vec<f32>, source: i64, damage_type: DamageType },
    /// Like `Hit`, with a type.
    TypedHit { ids: Vec<AgentId>, amount: f32, source: i64, weapon: String, delay: f32, damage_type: DamageType },
    /// Like `DamageBlast`, with a type.
    TypedBlast { blast: Blast, amount: f32, source: i64, damage_type: DamageType },
    /// Like `Explode`, for those that `filter` finds, and perhaps for `targets` too. The blast says whether walls count.
    FilteredExplosion { blast: Blast, explosion: Explosion, source: i64, filter: Filter, targets: bool },
    /// Moves agents to another group. They keep their id, place, facing, order, share of health and like-named values.
    Regroup { ids: Vec<AgentId>, group: GroupId },
    /// Keeps agents within `radius` of a leader, which is numbered like a source. They fight within `leash` of it, or at 0
    /// within their group's leash.
    Follow { ids: Vec<AgentId>, leader: i64, radius: f32, leash: f32 },
    /// Has `carrier` carry agents at `offset` from its feet, where it faces -z.
    Attach { ids: Vec<AgentId>, carrier: AgentId, offset: Vec3 },
    /// Lets agents off their carrier or their platform.
    Detach(Vec<AgentId>),
    /// Puts agents on the platform with this key, as far as it has room. They ride until they are sent somewhere.
    Board { ids: Vec<AgentId>, platform: u32 },
    /// Gives agents a velocity for `seconds`, or at 0 for one tick. There is one for each id, or one for all.
    SetVelocities { ids: Vec<AgentId>, velocities: Vec<Vec3>, seconds: f32 },
    /// Makes agents leap to positions, in an arc that rises by `height`. At 0 that follows from the distance.
    Leap { ids: Vec<AgentId>, positions: Vec<Vec3>, height: f32 },
    /// Makes agents run straight to positions at `speed`, or at 0 at their group's speed of a charge.
    Charge { ids: Vec<AgentId>, positions: Vec<Vec3>, speed: f32 },
    /// Makes a noise that agents hear within `radius`. With a `source`, only its enemies heed it.
    MakeNoise { position: Vec3, radius: f32, source: i64 },
    /// Scales agents as they are drawn, found and hit. There is a scale for each id, or one for all.
    SetBodyScales { ids: Vec<AgentId>, scales: Vec<f32> },
    /// Keeps agents from being drawn or shown on a minimap. Nothing else about them changes.
    SetHidden { ids: Vec<AgentId>, hidden: bool },
    /// Decides about some parts of agents' model.
    ChangeOutfits { ids: Vec<AgentId>, outfit: Outfit },
    /// Sets the longest detour that agents prefer to breaking the obstacle with this key. At 0 they prefer any.
    SetBreakCost(u32, f32),
    /// Gives agents an access of their own, or with none their group's again.
    SetAccess { ids: Vec<AgentId>, access: Option<u32> },
    /// Gives agents a timetable of their own: hours, each with the word that holds from then on. With no entries they go
    /// by their behaviour's.
    SetTimetable { ids: Vec<AgentId>, timetable: Vec<(f64, String)> },
    /// Sets agents' priorities for the jobs that are named. The highest comes first, and at 0 a job is never taken.
    SetPriorities { ids: Vec<AgentId>, priorities: Vec<(String, u8)> },
    /// Adds to what agents have of a good, or takes from that.
    AddCargo { ids: Vec<AgentId>, good: String, amount: f64 },
    /// Has agents put a good on the ground, or with no name all that they carry.
    DropGoods { ids: Vec<AgentId>, good: String },
}

impl Command {
    /// A [`Self::Explode`] with the usual lift, which is half its speed.
    pub fn explode(blast: Blast, amount: f32, speed: f32, source: i64) -> Self {
        Self::Explode { blast, amount, speed, lift: 0.5 * speed.abs(), source }
    }
}

/// What a command gives back.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing.
    Done,
    /// The new group.
    Group(GroupId),
    /// The new target.
    Target(TargetId),
    /// The result of a spawn or a teleport.
    Placed(Placed),
    /// The new sites.
    Sites(Vec<SiteId>),
    /// How much a stock has changed.
    Amount(f64),
    /// Whether the site had room for the claim.
    Claimed(bool),
    /// The new pipe.
    Pipe(PipeId),
    /// The agents that were hit.
    Hit(Vec<AgentId>),
    /// The new kind of projectile.
    Projectiles(ProjectileId),
    /// How many were fired.
    Fired(usize),
    /// The new tower.
    Tower(TowerId),
    /// The agents that are on the platform.
    Aboard(Vec<AgentId>),
}
