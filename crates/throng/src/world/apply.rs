//! The one entry point for every change from outside, and short forms of the commands that return something.

use glam::Vec3;

use super::{Command, Filter, Outcome, World};
use crate::agents::{DamageType, GroupSettings};
use crate::behavior::{BehaviorContext, Claim};
use crate::combat::{CombatContext, Explosion, ProjectileSettings, TowerSettings};
use crate::error::Error;
use crate::id::{GroupId, ProjectileId, SiteId, TargetId, TowerId};
use crate::level::Level;
use crate::orders::{Destination, Order, Placed, Target};
use crate::sites::SiteSettings;

impl World {
    /// Carries out `command` at once, or refuses it whole and changes nothing.
    pub fn apply(&mut self, command: Command) -> Result<Outcome, Error> {
        let state = &mut self.state;
        let now = state.clock.now;
        match command {
            // The world and its level.
            Command::Configure(settings) => self.configure(settings)?,
            Command::SetLevel(level) => self.replace_level(level.map(|level| *level)),
            Command::SetPreparedLevel(level) => self.replace_level_prepared(*level),
            Command::Prepare => self.prepare(self.level.is_flat()),
            Command::PrepareRoutes => self.prepare(true),
            Command::Coarsen => self.coarsen(),
            Command::Edit(edit) => {
                // A fixture can change and leave every cell as it is.
                self.runtime.copied_level = None;
                self.edit(edit)?
            }
            Command::SetKey(key, handle) => self.set_key(key, handle)?,

            // Groups, agents and targets.
            Command::AddGroup(settings) => return self.create_group(settings).map(Outcome::Group),
            Command::SetGroup(group, settings) => self.change_group(group, settings)?,
            Command::RemoveGroup(group) => self.remove_group(group)?,
            Command::Spawn { group, positions } => {
                let spawn = |world: &mut Self, workers: &_| world.behavior().spawn_all(group, &positions, workers);
                return self.in_bulk(positions.len(), spawn).map(Outcome::Placed);
            }
            Command::SpawnAs { group, agents } => {
                let spawn = |world: &mut Self, workers: &_| world.behavior().spawn_as(group, &agents, workers);
                return self.in_bulk(agents.len(), spawn).map(Outcome::Placed);
            }
            Command::Despawn(ids) => {
                self.in_bulk(ids.len(), |world, _| world.combat().for_living(&ids, CombatContext::remove_agent))
            }
            Command::Teleport(moves) => return self.teleport(&moves).map(Outcome::Placed),
            Command::SetFacings(facings) => self.set_facings(&facings)?,
            Command::Regroup { ids, group } => self.regroup(&ids, group)?,
            Command::SetAccess { ids, access } => self.set_access(&ids, access)?,
            Command::SetBodyScales { ids, scales } => self.set_body_scales(&ids, &scales)?,
            Command::SetHidden { ids, hidden } => self.set_hidden(&ids, hidden),
            Command::ChangeOutfits { ids, outfit } => self.change_outfits(&ids, outfit),
            Command::Attach { ids, carrier, offset } => self.orders().attach(&ids, carrier, offset)?,
            Command::Detach(ids) => self.behavior().for_living(&ids, |context, slot| context.orders().detach(slot)),
            Command::Board { ids, platform } => return self.orders().put_aboard(&ids, platform).map(Outcome::Aboard),
            Command::AddTarget(target) => return self.create_target(target).map(Outcome::Target),
            Command::SetTarget(id, target) => self.change_target(id, target)?,
            Command::RemoveTarget(id) => self.remove_target(id)?,
            Command::SetHostile { teams, hostile } => self.set_hostile(teams, hostile)?,

            // Orders, which take an agent from its behaviour.
            Command::MoveTo { ids, position } => {
                self.behavior().send(&ids, &Destination::Point(position), Order::default())?
            }
            Command::Send { ids, destination, order } => self.behavior().send(&ids, &destination, order)?,
            Command::Chase { ids, target } => {
                let target = state.goals.target(target)?;
                self.behavior().for_living(&ids, |context, slot| context.chase(slot, target));
            }
            Command::Follow { ids, leader, radius, leash } => self.behavior().follow(&ids, leader, radius, leash)?,
            Command::Hold(ids) => self.behavior().for_living(&ids, BehaviorContext::hold_position),
            Command::Interrupt(ids) => self.behavior().for_living(&ids, BehaviorContext::interrupt),
            Command::Release(ids) => self.behavior().for_living(&ids, BehaviorContext::release),
            Command::SetMoving { ids, moving } => {
                self.behavior().for_living(&ids, |context, slot| context.orders().set_held(slot, !moving))
            }
            Command::SetSleeping { ids, sleeping: true } => {
                self.behavior().for_living(&ids, BehaviorContext::put_to_sleep)
            }
            Command::SetSleeping { ids, sleeping: false } => {
                self.behavior().for_living(&ids, |context, slot| context.disturb(slot, false))
            }
            Command::SetPuppet(id, swapped) => {
                self.behavior().for_living(&[id], |context, slot| context.set_swapped(slot, swapped))
            }

            // Behaviours.
            Command::SetCharacter(group, character) => self.behavior().set_character(group, *character)?,
            Command::SetState { ids, state } => self.behavior().set_state(&ids, &state)?,
            Command::Tell { ids, word } => self.behavior().tell(&ids, &word)?,
            Command::SetValues { ids, name, values, add } => self.behavior().set_values(&ids, &name, &values, add)?,
            Command::SetJob { ids, job } => self.behavior().set_job(&ids, &job)?,
            Command::SetHomes(homes) => self.behavior().assign(Claim::Home, &homes)?,
            Command::SetWorkplaces(workplaces) => self.behavior().assign(Claim::Workplace, &workplaces)?,
            Command::SetCargo { ids, good, amount } => self.behavior().set_cargo(&ids, &good, amount)?,
            Command::AddCargo { ids, good, amount } => self.behavior().add_cargo(&ids, &good, amount)?,
            Command::DropGoods { ids, good } => self.behavior().drop_goods(&ids, &good),
            Command::SetTimetable { ids, timetable } => self.behavior().set_timetable(&ids, &timetable)?,
            Command::SetPriorities { ids, priorities } => self.behavior().set_priorities(&ids, &priorities)?,
            Command::SetTimeOfDay(hours) => self.behavior().set_time_of_day(hours)?,
            Command::SkipTime(hours) => self.behavior().skip_time(hours)?,

            // Sites.
            Command::AddSites { settings, positions } => {
                return self.create_sites(*settings, &positions).map(Outcome::Sites);
            }
            Command::SetSites(changes) => self.change_sites(changes)?,
            Command::RemoveSites(ids) => self.remove_sites(&ids),
            Command::AddStock { site, good, amount } => {
                return state.sites.add_stock(site, &good, amount, &mut state.names, now).map(Outcome::Amount);
            }
            Command::SetProgress(site, hours) => state.sites.change_progress(site, hours, now)?,
            Command::Claim(site, holder) => {
                return self.behavior().claim_for_script(site, holder).map(Outcome::Claimed);
            }
            Command::Unclaim(site, holder) => self.behavior().release_for_script(site, holder),
            Command::AddPipe(pipe) => return state.sites.lay_pipe(&pipe, &mut state.names).map(Outcome::Pipe),
            Command::RemovePipe(pipe) => state.sites.remove_pipe(pipe).ok_or(Error::Unknown { what: "pipe" })?,

            // Combat.
            Command::Damage { ids, amount, source } => {
                self.combat().damage(&ids, &[amount], source, DamageType::default())?
            }
            Command::DamageEach { ids, amounts, source, damage_type } => {
                self.combat().damage(&ids, &amounts, source, damage_type)?
            }
            Command::Hit { ids, amount, source, weapon, delay } => {
                return self
                    .combat()
                    .hit(&ids, amount, (source, DamageType::default()), &weapon, delay)
                    .map(Outcome::Hit);
            }
            Command::TypedHit { ids, amount, source, weapon, delay, damage_type } => {
                return self.combat().hit(&ids, amount, (source, damage_type), &weapon, delay).map(Outcome::Hit);
            }
            Command::Heal { ids, amount } => self.combat().heal(&ids, amount)?,
            Command::Afflict { ids, effects, source } => self.combat().afflict_all(&ids, &effects, source)?,
            Command::Impulse { ids, velocity } => self.combat().impulse(&ids, velocity)?,
            Command::DamageBlast { blast, amount, source } => {
                self.explode((blast, Explosion { amount, ..Explosion::default() }), source, &Filter::default(), false)?
            }
            Command::TypedBlast { blast, amount, source, damage_type } => {
                let explosion = Explosion { amount, damage_type, ..Explosion::default() };
                self.explode((blast, explosion), source, &Filter::default(), false)?
            }
            Command::ImpulseBlast { blast, speed, lift } => self.impulse_blast(blast, speed, lift)?,
            Command::Explode { blast, amount, speed, lift, source } => {
                let explosion = Explosion { amount, speed, lift, ..Explosion::default() };
                self.explode((blast, explosion), source, &Filter::default(), false)?
            }
            Command::FilteredExplosion { blast, explosion, source, filter, targets } => {
                self.explode((blast, explosion), source, &filter, targets)?
            }
            Command::SetVelocities { ids, velocities, seconds } => {
                self.combat().set_velocities(&ids, &velocities, seconds)?
            }
            Command::Leap { ids, positions, height } => self.combat().leap_all(&ids, &positions, height)?,
            Command::Charge { ids, positions, speed } => self.combat().charge_all(&ids, &positions, speed)?,
            Command::MakeNoise { position, radius, source } => self.combat().make_noise(position, radius, source)?,
            Command::SetBreakCost(key, cost) => state.combat.barriers.set_cost(key, cost)?,
            Command::Shove(props) => self.combat().shove(&props)?,
            Command::AddExperience { ids, amount } => self.combat().add_experience(&ids, amount)?,
            Command::Upgrade(ids) => self.combat().for_living(&ids, |context, slot| context.upgrade(slot, 1)),
            Command::SetLevels { ids, level } => self.combat().set_levels(&ids, level)?,
            Command::SetMultiplier { ids, stat, factor } => self.combat().set_multiplier(&ids, stat, factor)?,
            Command::AddProjectiles(settings) => return state.combat.add_pool(settings).map(Outcome::Projectiles),
            Command::SetProjectiles(id, settings) => state.combat.change_pool(id, settings)?,
            Command::RemoveProjectiles(id) => self.combat().remove_pool(id)?,
            Command::Fire(id, launch) => return state.combat.launch(id, &launch).map(Outcome::Fired),
            Command::AddTower(settings) => return state.combat.add_tower(settings).map(Outcome::Tower),
            Command::SetTower(id, settings) => state.combat.change_tower(id, settings)?,
            Command::RemoveTower(id) => state.combat.remove_tower(id)?,
            Command::SetBreakable(key, breakable) => {
                state.combat.set_breakable(key, state.fixtures.get(&key), breakable)?
            }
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
}
