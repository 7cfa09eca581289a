//! Writing the durable part of a save.

use std::collections::BTreeSet;

use glam::Vec3;

use super::EFFORT;
use super::durable::{
    Lists, SavedAgent, SavedBehavior, SavedRank, SavedRecord, SavedShot, SavedSite, SavedStretch, SavedWaypoint, Setup,
};
use crate::agents::{Body, Flags, SteeringState, TEAMS};
use crate::behavior::{Claim, Stage};
use crate::combat::{Record, Shot};
use crate::id::{AgentId, GroupId, SiteId, TargetId};
use crate::math::heading_of;
use crate::orders::{Rank, Stop, Stretch, Waypoint};
use crate::packing::{add_cbor, pack, to_planes, to_postcard};
use crate::sites::{SiteSettings, units};
use crate::versions::{self, SIMULATION_VERSION};
use crate::world::{FOOTPRINTS, SavedState, World};

/// The first two sections.
pub(super) fn setup_and_lists(world: &World, notes: &[u8]) -> Vec<u8> {
    let state = &world.state;
    let mut lists =
        Lists { generations: state.store.slots.generations().to_vec(), notes: notes.to_vec(), ..Lists::default() };
    let site_settings = list_sites(state, &mut lists);
    for slot in state.store.slots.used() {
        list_order(state, slot, &mut lists);
        lists.behaviors.extend(saved_behavior(state, slot));
        lists.records.extend(saved_record(state, slot));
    }
    for number in BTreeSet::from_iter(lists.stretches.iter().map(|stretch| stretch.round)) {
        let waypoints = &state.orders.moves.rounds.all[&number].waypoints;
        lists.rounds.push((number, waypoints.iter().map(saved_waypoint).collect()));
    }
    for (kind, pool) in state.combat.kinds() {
        for &Shot { position, velocity, source, power, team, age, .. } in &pool.shots {
            lists.shots.push(SavedShot { kind, position, velocity, source, power, team, age });
        }
    }
    super::extras::list(state, &mut lists);
    let mut bytes = Vec::new();
    add_cbor(&mut bytes, &setup(world, site_settings));
    [pack(&bytes, EFFORT), pack(&to_postcard(&lists), EFFORT)].concat()
}

/// The third, not yet packed. Who controls each agent is read from `settled`.
pub(super) fn agents(world: &World, settled: &World) -> Vec<u8> {
    let living = world.state.store.rows().filter(|(body, _)| !body.flags.has(Flags::GONE));
    let agents =
        Vec::from_iter(living.map(|(body, steering)| saved_agent(&settled.state, body.position, steering).to_bytes()));
    to_planes(agents.as_flattened().as_flattened(), SavedAgent::BYTES)
}

fn setup(world: &World, site_settings: Vec<SiteSettings>) -> Setup {
    let SavedState { groups, goals, behaviors, combat, clock, sites, pending, .. } = &world.state;
    let groups = (0..groups.len() as u16)
        .map(GroupId)
        .filter_map(|id| Some((id, groups.get(id).ok()?.settings.clone(), behaviors.character(id))));
    let fixtures = world.state.fixtures.range(..FOOTPRINTS);
    let [sites_issued, pipes_issued] = sites.issued();
    let changes = world.level.changes_since(world.base.level.as_ref().unwrap_or(&world.level));
    Setup {
        simulation: SIMULATION_VERSION,
        resume: versions::RESUME,
        level: [world.base.source_hash(), world.base.hash()],
        unchanged: world.base.hash_beside(&changes),
        changes,
        fixtures: fixtures.map(|(&key, fixture)| (key, fixture.clone(), combat.is_breakable(key))).collect(),
        settings: world.state.settings.clone(),
        tick: world.state.tick,
        clock: [clock.now, clock.date().0],
        hostility: (0..TEAMS).map(|team| goals.hostile_teams(team)).collect(),
        groups: groups.collect(),
        targets: world.targets().map(|(id, target)| (id, target, goals[id.0].source)).collect(),
        projectiles: combat.kinds().map(|(id, pool)| (id, pool.settings.clone())).collect(),
        towers: combat.towers.iter().map(|(&id, tower)| (id, tower.settings.clone())).collect(),
        site_settings,
        pipes: sites.pipes_as_laid(&world.state.names),
        issued: [combat.sources as u64, sites_issued, pipes_issued],
        keys: world.keys().map(|(key, handle)| (key.into(), handle)).collect(),
        unreported: (pending.deaths.clone(), pending.remains.clone()),
        break_costs: combat.barriers.costs().collect(),
    }
}

/// Returns the sites' settings, each once for a run of sites that share it.
fn list_sites(state: &SavedState, lists: &mut Lists) -> Vec<SiteSettings> {
    let now = state.clock.now;
    let mut settings = Vec::new();
    for site in state.sites.iter() {
        if settings.last() != Some(&site.terms.settings) {
            settings.push(site.terms.settings.clone());
        }
        lists.sites.push(SavedSite {
            id: site.id,
            settings: settings.len() as u32 - 1,
            position: site.position,
            stocks: site.named_stocks(&state.names, now).map(|(good, amount)| (good.into(), amount)).collect(),
            progress: site.progress(now),
            finished: site.work.finished,
            claims: site.holders.iter().filter(|&&holder| holder == AgentId::NONE).count() as u32,
        });
    }
    settings
}

/// What a behaviour has told an agent to do is left out, since that behaviour tells it again.
fn list_order(state: &SavedState, slot: u32, lists: &mut Lists) {
    if state.behaviors.in_charge(slot).is_some() {
        return;
    }
    let target = TargetId(state.store.body(slot).order);
    if let Some(order) = state.orders.moves.get(slot) {
        let mut own = vec![order.waypoint];
        if let Some(later) = &order.later {
            lists.stretches.extend(later.present.map(|stretch| saved_stretch(slot, 0, stretch)));
            for &stop in &later.stops {
                match stop {
                    Stop::Own(waypoint) => own.push(waypoint),
                    Stop::Shared(stretch) => lists.stretches.push(saved_stretch(slot, own.len(), stretch)),
                }
            }
        }
        for (stop, waypoint) in (0..).zip(&own).filter(|(_, waypoint)| waypoint.rank != Rank::default()) {
            let Rank { facing, keeps_facing, marchers } = waypoint.rank;
            lists.ranks.push(SavedRank { slot, stop, facing, keeps_facing, marchers });
        }
        let waypoints = own.iter().map(saved_waypoint).collect();
        lists.move_orders.push((slot, waypoints, order.later.as_ref().map_or(0, |later| later.patrol as u32)));
    } else if state.goals.target(target).is_ok() {
        lists.chases.push((slot, target));
    }
}

fn saved_waypoint(waypoint: &Waypoint) -> SavedWaypoint {
    let Waypoint { position, radius, party, order_id, formation, priority, nearby, fights, is_post, .. } = *waypoint;
    SavedWaypoint { position, radius, party, order_id, formation, priority, nearby, fights, is_post }
}

fn saved_stretch(slot: u32, after: usize, Stretch { round, start, end }: Stretch) -> SavedStretch {
    SavedStretch { slot, after: after as u32, round, start, end }
}

/// Nothing is saved of an agent that is as a new one would be.
fn saved_behavior(state: &SavedState, slot: u32) -> Option<SavedBehavior> {
    let agent = state.behaviors.agents.get(slot as usize)?;
    let group = state.store.slots.group(slot);
    let saved = SavedBehavior {
        slot,
        state: agent.wanted.unwrap_or(agent.state),
        job: state.names.text(agent.job).into(),
        cargo: (state.names.text(agent.cargo.good).into(), units(agent.cargo.amount)),
        claims: [Claim::Home, Claim::Workplace, Claim::Script].map(|claim| agent.claims[claim as usize]),
        adopted: agent.adopted,
        values: state.behaviors.values(slot, group, state.clock.now).map(|(_, value)| value).collect(),
    };
    let usual_job = state.behaviors.group(group).map(|behavior| behavior.program.job).unwrap_or_default();
    let is_plain = saved.state == 0
        && agent.job == usual_job
        && agent.cargo.amount == 0
        && saved.claims == [SiteId::NONE; 3]
        && saved.values.is_empty();
    (!is_plain).then_some(saved)
}

fn saved_record(state: &SavedState, slot: u32) -> Option<SavedRecord> {
    let record = state.combat.record(slot);
    let seconds_until = |ends: u64| ends.saturating_sub(state.tick) as f32 / state.settings.tick_rate as f32;
    (*record != Record::NEW).then(|| SavedRecord {
        slot,
        level: record.level,
        experience: record.experience,
        multipliers: record.multipliers,
        effects: record.effects().map(|effect| [effect.strength, seconds_until(effect.ends)]),
        last_hit: record.last_hit,
        burner: record.burner,
    })
}

fn saved_agent(state: &SavedState, position: Vec3, steering: &SteeringState) -> SavedAgent {
    let slot = steering.slot;
    let body = state.store.body(slot);
    let is_swapped = body.has_mark(Body::SWAPPED);
    let is_ordered = state.behaviors.in_charge(slot).is_none();
    let flags = [
        (SavedAgent::HELD, body.flags.has(Flags::HELD)),
        (SavedAgent::ASLEEP, body.flags.has(Flags::ASLEEP) && is_ordered && !is_swapped),
        (SavedAgent::STANDS, body.flags.has(Flags::ROUTED) && is_ordered && state.orders.moves.get(slot).is_none()),
        (SavedAgent::INTERRUPTED, state.behaviors.get(slot).is_some_and(|agent| agent.stage == Stage::Interrupted)),
        (SavedAgent::SWAPPED, is_swapped),
    ];
    SavedAgent {
        slot,
        position,
        health: state.store.slots.healths[slot as usize],
        group: body.group,
        heading: heading_of(steering.kinematics.facing),
        flags: flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum(),
    }
}
