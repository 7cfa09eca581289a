//! Making a world from the durable part of a save alone. All goes in by the rules of commands, so any value may come.
//! Ids stay. Agents stand still at first, begin their states anew, and find their routes again.

use glam::Vec3;

use super::durable::{Durable, SavedAgent, SavedBehavior, SavedRecord, SavedShot, SavedSite, Setup};
use super::rebuild_orders::restore_move_orders;
use crate::agents::{Effects, Gait, GroupSettings, Movement, Stat, TEAMS, check_team};
use crate::behavior::Claim;
use crate::combat::{Enemy, Shot, Tower};
use crate::error::{Error, MAX_COORDINATE, check, check_position, check_vector};
use crate::id::{AgentId, GroupId, ProjectileId, SiteId};
use crate::level::Level;
use crate::math::heading_to_vector;
use crate::motion::{self, Placing};
use crate::time::Clock;
use crate::world::{Command, World};

/// The latest tick, and time on the clock.
const MAX_TIME: f64 = 1e15;

/// `world` must be new, but for its level and fixtures.
pub(super) fn rebuild(world: &mut World, Durable { setup, mut lists, agents }: Durable) -> Result<(), Error> {
    for count in [setup.tick].into_iter().chain(setup.clock).chain(setup.issued) {
        check("time", count as f64, 0.0, MAX_TIME)?;
    }
    world.apply(Command::Configure(setup.settings.clone()))?;
    world.list_platforms();
    world.state.tick = setup.tick;
    world.state.clock = Clock::at(setup.clock);
    for (team, hostile) in (0..TEAMS).zip(&setup.hostility) {
        for other in 0..TEAMS {
            world.state.goals.set_hostile([team, other], hostile >> other & 1 != 0);
        }
    }
    add_members(world, &setup)?;
    add_sites(world, &setup, &lists.sites)?;
    add_agents(world, std::mem::take(&mut lists.generations), &agents)?;
    lists.records.iter().try_for_each(|record| restore_record(world, record))?;
    lists.behaviors.iter().try_for_each(|behavior| restore_behavior(world, behavior))?;
    for &(slot, target) in &lists.chases {
        world.apply(Command::Chase { ids: vec![id_at(world, slot)?], target })?;
    }
    restore_move_orders(world, &lists)?;
    super::extras::restore(world, &lists)?;
    for agent in &agents {
        restore_flags(world, agent);
    }
    lists.shots.iter().try_for_each(|shot| restore_shot(world, shot))?;
    for (key, _, is_breakable) in setup.fixtures {
        if is_breakable {
            world.apply(Command::SetBreakable(key, true))?;
        }
    }
    for (key, cost) in setup.break_costs {
        world.apply(Command::SetBreakCost(key, cost))?;
    }
    for (key, handle) in setup.keys {
        world.apply(Command::SetKey(key, Some(handle)))?;
    }
    let (deaths, remains) = setup.unreported;
    remains.iter().all(crate::event::Remains::is_possible).then_some(()).ok_or(Error::Unknown { what: "remains" })?;
    world.state.behaviors.entered.clear();
    world.state.pending.clear();
    world.state.pending.deaths = deaths;
    world.state.pending.remains = remains;
    Ok(())
}

pub(super) fn id_at(world: &World, slot: u32) -> Result<AgentId, Error> {
    let slots = &world.state.store.slots;
    if (slot as usize) < slots.len() && slots.is_used(slot) {
        Ok(slots.id(slot))
    } else {
        Err(Error::Unknown { what: "agent" })
    }
}

/// An id that is not in use is filled, and freed again once those after it have been given out.
fn add_members(world: &mut World, setup: &Setup) -> Result<(), Error> {
    let mut removals = Vec::new();
    for (id, settings) in &setup.projectiles {
        check("id", id.0, world.state.combat.pools.len() as f64, 1e4)?;
        while world.add_projectiles(settings.clone())? != *id {
            removals.push(Command::RemoveProjectiles(ProjectileId(world.state.combat.pools.len() as u16 - 1)));
        }
    }
    for (id, settings, character) in &setup.groups {
        check("id", id.0, world.state.groups.len() as f64, 1e4)?;
        while world.add_group(settings.clone())? != *id {
            removals.push(Command::RemoveGroup(GroupId(world.state.groups.len() as u16 - 1)));
        }
        world.behavior().set_character(*id, character.clone())?;
    }
    for removal in removals {
        world.apply(removal)?;
    }
    for &(id, target, source) in &setup.targets {
        world.state.goals.offer(id.0).ok_or(Error::Unknown { what: "target" })?;
        world.add_target(target)?;
        world.state.goals[id.0].source = source;
    }
    for (id, settings) in &setup.towers {
        settings.validate()?;
        world.state.combat.towers.insert(*id, Tower { settings: settings.clone(), ready: 0 });
    }
    world.state.combat.sources = setup.issued[0] as i64;
    Ok(())
}

fn add_sites(world: &mut World, setup: &Setup, sites: &[SavedSite]) -> Result<(), Error> {
    let [_, sites_issued, pipes_issued] = setup.issued;
    for alike in sites.chunk_by(|a, b| a.settings == b.settings) {
        let settings =
            setup.site_settings.get(alike[0].settings as usize).ok_or(Error::Unknown { what: "site settings" })?;
        let (ids, positions): (Vec<_>, Vec<_>) = alike.iter().map(|site| (site.id, site.position)).unzip();
        world.state.sites.offer(&ids).ok_or(Error::Unknown { what: "site id" })?;
        if world.add_sites(settings.clone(), positions)? != ids {
            return Err(Error::Unknown { what: "site" });
        }
    }
    for SavedSite { id, stocks, progress, finished, claims, .. } in sites {
        let state = &mut world.state;
        state.sites.restock(*id, stocks, *progress, *finished, &mut state.names, state.clock.now)?;
        for _ in 0..(*claims).min(1 << 16) {
            world.behavior().claim_for_script(*id, AgentId::NONE)?;
        }
    }
    let state = &mut world.state;
    for (id, pipe) in &setup.pipes {
        check("id", id.0 as f64, state.sites.issued()[1] as f64 + 1.0, pipes_issued as f64)?;
        state.sites.resume_issuing([0, id.0 - 1]);
        state.sites.lay_pipe(pipe, &mut state.names)?;
    }
    state.sites.resume_issuing([sites_issued, pipes_issued]);
    state.sites.news.clear();
    Ok(())
}

fn add_agents(world: &mut World, generations: Vec<u32>, agents: &[SavedAgent]) -> Result<(), Error> {
    world
        .state
        .store
        .slots
        .expect(generations, agents.iter().map(|agent| agent.slot))
        .ok_or(Error::Unknown { what: "agent slot" })?;
    for &SavedAgent { position, health, group, heading, .. } in agents {
        let settings = &world.state.groups.get(group)?.settings;
        check_vector("position", position, 2.0 * MAX_COORDINATE)?;
        check("health", health, 1e-38, 1e38)?;
        let placing = place(&world.level, settings, position);
        let slot = world.state.store.slots.allocate(group, health).slot();
        world.orders().insert(slot, placing, heading_to_vector(heading));
        world.behavior().start_behavior(slot);
    }
    Ok(())
}

/// Where an agent was, in whichever way it can be there; or else as near as can be.
fn place(level: &Level, settings: &GroupSettings, position: Vec3) -> Placing {
    let gaits: &[Gait] = match settings.movement {
        Movement::Walk | Movement::Pile => &[Gait::Walk],
        Movement::Climb => &[Gait::Walk, Gait::Climb],
        Movement::Fly => &[Gait::Fly],
    };
    gaits
        .iter()
        .find_map(|&gait| motion::keep_place(level, settings, position, gait))
        .or_else(|| motion::place(level, settings, position).ok())
        .or_else(|| motion::place_anywhere(level, settings, position))
        .unwrap_or(Placing::falling(position))
}

fn restore_record(world: &mut World, saved: &SavedRecord) -> Result<(), Error> {
    let ids = [id_at(world, saved.slot)?];
    let mut combat = world.combat();
    let health = combat.store.slots.healths[saved.slot as usize];
    combat.set_levels(&ids, saved.level)?;
    for (stat, factor) in Stat::ALL.into_iter().zip(saved.multipliers) {
        combat.set_multiplier(&ids, stat, factor)?;
    }
    let [[slow, slow_time], [_, stun_time], [burn, burn_time]] = saved.effects;
    combat.afflict_all(
        &ids,
        &Effects { slow, slow_time, stun_time, burn, burn_time, ..Effects::default() },
        saved.burner,
    )?;
    check("experience", saved.experience, 0.0, 1e15)?;
    let record = combat.combat.record_mut(saved.slot);
    record.experience = saved.experience;
    record.last_hit = saved.last_hit;
    combat.store.slots.healths[saved.slot as usize] = health;
    Ok(())
}

fn restore_behavior(world: &mut World, saved: &SavedBehavior) -> Result<(), Error> {
    let slot = saved.slot;
    let ids = [id_at(world, slot)?];
    let mut context = world.behavior();
    context.behaviors.reserve(context.store.slots.len());
    if let Some(program) = context.behaviors.group(context.store.slots.group(slot)).map(|own| own.program.clone()) {
        context.restore_values(slot, &saved.values)?;
        let state = program.states.get(usize::from(saved.state)).ok_or(Error::Unknown { what: "state" })?;
        if saved.state > 0 {
            context.set_state(&ids, &state.source.name)?;
        }
    }
    context.set_job(&ids, &saved.job)?;
    let (good, amount) = &saved.cargo;
    if *amount > 0.0 {
        context.set_cargo(&ids, good, *amount)?;
    }
    for (claim, site) in [Claim::Home, Claim::Workplace, Claim::Script].into_iter().zip(saved.claims) {
        if site != SiteId::NONE && context.sites.get(site).is_some() {
            context.claim(slot, claim, site);
        }
    }
    context.behaviors[slot].adopted = saved.adopted;
    Ok(())
}

fn restore_flags(world: &mut World, agent: &SavedAgent) {
    let has = |flag: u8| agent.flags & flag != 0;
    let mut context = world.behavior();
    if has(SavedAgent::STANDS) {
        context.hold_position(agent.slot);
    } else if has(SavedAgent::INTERRUPTED) {
        context.interrupt(agent.slot);
    }
    if has(SavedAgent::HELD) {
        context.orders().set_held(agent.slot, true);
    }
    if has(SavedAgent::ASLEEP) {
        context.orders().set_asleep(agent.slot, true);
    }
    context.set_swapped(agent.slot, has(SavedAgent::SWAPPED));
}

fn restore_shot(world: &mut World, saved: &SavedShot) -> Result<(), Error> {
    let SavedShot { kind, position, velocity, source, power, team, age } = *saved;
    check_team(team)?;
    check("power", power, 0.0, 1e38)?;
    check("age", age, 0.0, 1e7)?;
    // One that has flown out of all bounds can hit nothing any more.
    if check_position("position", position).is_ok() && velocity.abs().cmplt(Vec3::splat(2e4)).all() {
        let pierced = Default::default();
        let shot = Shot { position, velocity, source, victim: Enemy::None, power, team, age, spent: false, pierced };
        world.state.combat.pool_mut(kind)?.shots.push(shot);
    }
    Ok(())
}
