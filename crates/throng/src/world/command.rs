//! Every way that a world can be changed from outside. The same start and the same commands between the same ticks
//! give the same bits.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Destination, Order, Prop, World, WorldSettings};
use crate::agents::{Effects, Flags, GroupSettings, Stat};
use crate::behavior::{Character, Hold};
use crate::combat::{Launch, ProjectileSettings, TowerSettings};
use crate::error::{Error, check};
use crate::id::{AgentId, GroupId, PipeId, ProjectileId, SiteId, TargetId, TowerId};
use crate::level::{Edit, Level};
use crate::sites::{Pipe, SiteSettings};
use crate::time::millis;

/// The state of a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Where it is: at its feet or anywhere above them.
    pub position: Vec3,
    /// Agents stop short of this.
    pub radius: f32,
    /// A disabled target is ignored.
    pub enabled: bool,
    /// Groups of hostile teams chase and attack it.
    pub team: u8,
    /// From 0 to 7. Of the targets in range, agents go for one of the highest.
    pub priority: u8,
}

impl Target {
    /// The largest radius.
    pub const MAX_RADIUS: f32 = 1000.0;

    /// An enabled target of the default size.
    pub fn at(position: Vec3) -> Self {
        Self { position, radius: 0.5, enabled: true, team: 0, priority: 0 }
    }
}

/// A sphere whose effect weakens outwards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blast {
    /// Its middle.
    pub center: Vec3,
    /// It reaches every body that touches the sphere.
    pub radius: f32,
    /// The share of the effect that is lost by the rim, from 0 to 1.
    pub falloff: f32,
    /// Whether walls and floors shield from it.
    pub walls: bool,
}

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
    SetKey(String, Option<super::Handle>),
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
}

/// The result of a spawn or a teleport, which may be refused for some positions and not others.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Placed {
    /// For each position, its agent, or [`AgentId::NONE`] if it was refused.
    pub ids: Vec<AgentId>,
    /// How many were refused.
    pub refused: usize,
    /// Why the first of those was.
    pub reason: Option<Error>,
}

impl FromIterator<Result<AgentId, Error>> for Placed {
    fn from_iter<I: IntoIterator<Item = Result<AgentId, Error>>>(results: I) -> Self {
        let (mut refused, mut reason) = (0, None);
        let mut note = |error| {
            refused += 1;
            reason.get_or_insert(error);
            AgentId::NONE
        };
        let ids = results.into_iter().map(|result| result.unwrap_or_else(&mut note)).collect();
        Self { ids, refused, reason }
    }
}

impl World {
    /// Carries out `command` at once, or refuses it whole and changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<Outcome, Error> {
        match command {
            Command::AddGroup(settings) => return self.create_group(settings).map(Outcome::Group),
            Command::AddTarget(target) => return self.create_target(target).map(Outcome::Target),
            Command::Spawn { group, positions } => return self.spawn_agents(group, &positions).map(Outcome::Placed),
            Command::Teleport(moves) => return self.teleport(&moves).map(Outcome::Placed),
            Command::Configure(settings) => self.configure(settings)?,
            Command::SetLevel(level) => self.replace_level(level.map(|level| *level)),
            Command::Prepare => self.nav.prepare(&self.level, self.level.is_flat(), &self.workers),
            Command::PrepareRoutes => self.nav.prepare(&self.level, true, &self.workers),
            Command::Edit(edit) => self.edit(edit)?,
            Command::SetGroup(group, settings) => self.change_group(group, settings)?,
            Command::RemoveGroup(group) => self.remove_group(group)?,
            Command::SetTarget(id, target) => self.change_target(id, target)?,
            Command::RemoveTarget(id) => self.remove_target(id)?,
            Command::Despawn(ids) => self.for_living(&ids, Self::despawn),
            Command::Damage { ids, amount, source } => self.damage(&ids, amount, source)?,
            Command::DamageBlast { blast, amount, source } => self.damage_blast(blast, amount, source)?,
            Command::Impulse { ids, velocity } => self.impulse(&ids, velocity)?,
            Command::ImpulseBlast { blast, speed, lift } => self.impulse_blast(blast, speed, lift)?,
            Command::MoveTo { ids, position } => self.send(&ids, &Destination::Point(position), Order::default())?,
            Command::Send { ids, destination, order } => self.send(&ids, &destination, order)?,
            Command::Chase { ids, target } => {
                let target = self.goals.target(target)?;
                self.for_living(&ids, |world, slot| world.order(slot, target));
            }
            Command::Release(ids) => self.for_living(&ids, Self::release),
            Command::SetMoving { ids, moving } => {
                self.for_living(&ids, |world, slot| world.set_flag(slot, Flags::HELD, !moving))
            }
            Command::SetSleeping { ids, sleeping: true } => {
                self.for_living(&ids, |world, slot| world.set_flag(slot, Flags::ASLEEP, true))
            }
            Command::SetSleeping { ids, sleeping: false } => {
                self.for_living(&ids, |world, slot| world.disturb(slot, false))
            }
            Command::SetCharacter(group, character) => self.set_character(group, *character)?,
            Command::Interrupt(ids) => self.for_living(&ids, |world, slot| world.interrupt(slot, false)),
            Command::SetState { ids, state } => self.set_state(&ids, &state)?,
            Command::Tell { ids, word } => self.tell(&ids, &word)?,
            Command::SetValues { ids, name, values, add } => self.set_values(&ids, &name, &values, add)?,
            Command::SetJob { ids, job } => self.set_job(&ids, &job)?,
            Command::SetHomes(homes) => self.assign(Hold::Home, &homes)?,
            Command::SetWorkplaces(workplaces) => self.assign(Hold::Workplace, &workplaces)?,
            Command::SetCargo { ids, good, amount } => self.set_cargo(&ids, &good, amount)?,
            Command::SetTimeOfDay(hours) => self.set_time_of_day(hours)?,
            Command::SkipTime(hours) => check("hours", hours, 0.0, 8760.0).map(|()| self.clock.skip(millis(hours)))?,
            Command::AddSites { settings, positions } => {
                return self.create_sites(*settings, &positions).map(Outcome::Sites);
            }
            Command::SetSites(changes) => self.change_sites(changes)?,
            Command::RemoveSites(ids) => self.remove_sites(&ids),
            Command::AddStock { site, good, amount } => {
                return self.change_stock(site, &good, amount).map(Outcome::Amount);
            }
            Command::SetProgress(site, hours) => self.set_progress(site, hours)?,
            Command::Claim(site, holder) => return self.claim_for_script(site, holder).map(Outcome::Claimed),
            Command::Unclaim(site, holder) => self.release_for_script(site, holder),
            Command::AddPipe(pipe) => return self.lay_pipe(&pipe).map(Outcome::Pipe),
            Command::RemovePipe(pipe) => self.sites.remove_pipe(pipe).ok_or(Error::Unknown { what: "pipe" })?,
            Command::SetHostile { teams, hostile } => self.set_hostile(teams, hostile)?,
            Command::Hold(ids) => self.for_living(&ids, Self::hold_ground),
            Command::Hit { ids, amount, source, weapon, delay } => {
                return self.hit(&ids, amount, source, &weapon, delay).map(Outcome::Hit);
            }
            Command::Explode { blast, amount, speed, lift, source } => {
                self.explode(blast, amount, [speed, lift], source)?
            }
            Command::Heal { ids, amount } => self.heal(&ids, amount)?,
            Command::Afflict { ids, effects, source } => {
                effects.validate()?;
                self.for_living(&ids, |world, slot| world.afflict(slot, &effects, source));
            }
            Command::AddExperience { ids, amount } => {
                check("the amount of experience", amount, 0.0, 1e15)?;
                self.for_living(&ids, |world, slot| world.earn(slot, amount));
            }
            Command::Upgrade(ids) => self.for_living(&ids, |world, slot| world.upgrade(slot, 1)),
            Command::SetLevels { ids, level } => self.set_levels(&ids, level)?,
            Command::SetMultiplier { ids, stat, factor } => self.set_multiplier(&ids, stat, factor)?,
            Command::AddProjectiles(settings) => return self.add_pool(settings).map(Outcome::Projectiles),
            Command::SetProjectiles(id, settings) => {
                settings.validate()?;
                self.pool(id)?.settings = settings;
            }
            Command::RemoveProjectiles(id) => self.remove_pool(id)?,
            Command::Fire(id, launch) => return self.launch(id, &launch).map(Outcome::Fired),
            Command::AddTower(settings) => return self.build_tower(settings).map(Outcome::Tower),
            Command::SetTower(id, settings) => {
                settings.validate()?;
                self.tower(id)?.settings = settings;
            }
            Command::RemoveTower(id) => self.tower(id).map(drop).map(|()| _ = self.combat.towers.remove(&id))?,
            Command::SetBreakable(key, breakable) => self.set_breakable(key, breakable)?,
            Command::Shove(props) => self.shove(&props)?,
            Command::SetKey(key, handle) => self.set_key(key, handle)?,
            Command::SetPuppet(id, puppet) => self.for_living(&[id], |world, slot| world.set_puppet(slot, puppet)),
        }
        Ok(Outcome::Done)
    }

    /// Applies [`Command::SetLevel`] and [`Command::Prepare`].
    pub fn set_level(&mut self, level: Level) {
        for command in [Command::SetLevel(Some(Box::new(level))), Command::Prepare] {
            self.apply(command).expect("neither command can be refused");
        }
    }

    /// Applies [`Command::AddGroup`].
    pub fn add_group(&mut self, settings: GroupSettings) -> Result<GroupId, Error> {
        let Outcome::Group(id) = self.apply(Command::AddGroup(settings))? else { unreachable!() };
        Ok(id)
    }

    /// Applies [`Command::AddTarget`].
    pub fn add_target(&mut self, target: Target) -> Result<TargetId, Error> {
        let Outcome::Target(id) = self.apply(Command::AddTarget(target))? else { unreachable!() };
        Ok(id)
    }

    /// Applies [`Command::Spawn`].
    pub fn spawn(&mut self, group: GroupId, positions: impl Into<Vec<Vec3>>) -> Result<Placed, Error> {
        let Outcome::Placed(placed) = self.apply(Command::Spawn { group, positions: positions.into() })? else {
            unreachable!()
        };
        Ok(placed)
    }

    /// Applies [`Command::AddProjectiles`].
    pub fn add_projectiles(&mut self, settings: ProjectileSettings) -> Result<ProjectileId, Error> {
        let Outcome::Projectiles(id) = self.apply(Command::AddProjectiles(settings))? else { unreachable!() };
        Ok(id)
    }

    /// Applies [`Command::AddTower`].
    pub fn add_tower(&mut self, settings: TowerSettings) -> Result<TowerId, Error> {
        let Outcome::Tower(id) = self.apply(Command::AddTower(settings))? else { unreachable!() };
        Ok(id)
    }

    /// Applies [`Command::AddSites`].
    pub fn add_sites(&mut self, settings: SiteSettings, positions: impl Into<Vec<Vec3>>) -> Result<Vec<SiteId>, Error> {
        let command = Command::AddSites { settings: Box::new(settings), positions: positions.into() };
        let Outcome::Sites(ids) = self.apply(command)? else { unreachable!() };
        Ok(ids)
    }

    /// Calls `action` with the slot of each of `ids` that is alive when its turn comes.
    pub(super) fn for_living(&mut self, ids: &[AgentId], mut action: impl FnMut(&mut Self, u32)) {
        for &id in ids {
            if let Some(slot) = self.store.slots.find(id) {
                action(self, slot);
            }
        }
    }
}
