//! The resume part of a save: all of the [`SavedState`], in postcard. Any change to its layout raises
//! [`versions::RESUME`](crate::versions::RESUME).
//!
//! Its three sections are the agents' rows, navigation, and the remainder.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::durable::{Durable, SavedAgent};
use crate::agents::{Groups, Known, ROW_BYTES, Roster, row_from_bytes, row_to_bytes};
use crate::behavior::Behaviors;
use crate::combat::Combat;
use crate::event::Events;
use crate::id::GoalId;
use crate::level::{Fixture, Level};
use crate::math::Lookup;
use crate::motion::Traffic;
use crate::names::Names;
use crate::nav::{Goals, Nav};
use crate::orders::{Backlog, Carriage, Lead, LinkRide, Marches, MoveOrders, Orders, Piles, Planner, RouteValidation};
use crate::packing::{Section, from_planes, to_planes, to_postcard};
use crate::settings::WorldSettings;
use crate::sites::Sites;
use crate::spatial::Store;
use crate::time::{Clock, Tick};
use crate::world::{FOOTPRINTS, Fog, Handle, SavedState, World};

#[derive(Serialize, Deserialize)]
struct Navigation<'a> {
    nav: Cow<'a, Nav>,
    planner: Cow<'a, Planner>,
    traffic: Cow<'a, Traffic>,
}

#[derive(Serialize, Deserialize)]
struct Remainder<'a> {
    settings: Cow<'a, WorldSettings>,
    tick: Tick,
    keys: Cow<'a, BTreeMap<String, Handle>>,
    fixtures: Cow<'a, BTreeMap<u32, Fixture>>,
    groups: Cow<'a, Groups>,
    store: Cow<'a, Store>,
    goals: Cow<'a, Goals>,
    moves: Cow<'a, MoveOrders>,
    combat: Cow<'a, Combat>,
    clock: Cow<'a, Clock>,
    names: Cow<'a, Names>,
    sites: Cow<'a, Sites>,
    behaviors: Cow<'a, Behaviors>,
    destinations: Cow<'a, Lookup>,
    next_order_id: u32,
    validation: Cow<'a, RouteValidation>,
    rides: Cow<'a, [LinkRide]>,
    marches: Cow<'a, Marches>,
    backlog: Cow<'a, Backlog>,
    leads: Cow<'a, BTreeMap<GoalId, Lead>>,
    carried: Cow<'a, Roster<Carriage>>,
    piles: Cow<'a, Piles>,
    births: Cow<'a, Roster<Tick>>,
    fog: Cow<'a, Fog>,
    pending: Cow<'a, Events>,
    stuck: usize,
    /// How the rows are shared out among the movers and the buckets.
    row_counts: Vec<u32>,
}

pub(super) fn rows(world: &World) -> Vec<u8> {
    let rows = world
        .state
        .store
        .rows()
        .map(|(body, steering)| row_to_bytes(body, steering, world.level.first_cell(body.position)));
    to_planes(Vec::from_iter(rows).as_flattened(), ROW_BYTES)
}

pub(super) fn navigation(state: &SavedState) -> Vec<u8> {
    let navigation = Navigation {
        nav: Cow::Borrowed(&state.nav),
        planner: Cow::Borrowed(&state.orders.planner),
        traffic: Cow::Borrowed(&state.traffic),
    };
    to_postcard(&navigation)
}

pub(super) fn remainder(state: &SavedState) -> Vec<u8> {
    let remainder = Remainder {
        settings: Cow::Borrowed(&state.settings),
        tick: state.tick,
        keys: Cow::Borrowed(&state.keys),
        fixtures: Cow::Borrowed(&state.fixtures),
        groups: Cow::Borrowed(&state.groups),
        store: Cow::Borrowed(&state.store),
        goals: Cow::Borrowed(&state.goals),
        moves: Cow::Borrowed(&state.orders.moves),
        combat: Cow::Borrowed(&state.combat),
        clock: Cow::Borrowed(&state.clock),
        names: Cow::Borrowed(&state.names),
        sites: Cow::Borrowed(&state.sites),
        behaviors: Cow::Borrowed(&state.behaviors),
        destinations: Cow::Borrowed(&state.orders.destinations),
        next_order_id: state.orders.next_order_id,
        validation: Cow::Borrowed(&state.orders.validation),
        rides: Cow::Borrowed(&state.orders.rides),
        marches: Cow::Borrowed(&state.orders.marches),
        backlog: Cow::Borrowed(&state.orders.backlog),
        leads: Cow::Borrowed(&state.orders.leads),
        carried: Cow::Borrowed(&state.orders.carried),
        piles: Cow::Borrowed(&state.orders.piles),
        births: Cow::Borrowed(&state.orders.births),
        fog: Cow::Borrowed(&state.fog),
        pending: Cow::Borrowed(&state.pending),
        stuck: state.stuck,
        row_counts: state.store.lengths(),
    };
    to_postcard(&remainder)
}

/// Gives the state in `sections` to a world that has only its level and fixtures, if that state can be read and is
/// valid. Otherwise the world is of no more use.
pub(super) fn read(world: &mut World, sections: &[Section], durable: &Durable) -> Option<()> {
    let unpacked = world.runtime.workers.map(sections, |section| section.unpack());
    let [rows, navigation, remainder] = <[_; 3]>::try_from(unpacked).ok()?;
    let navigation: Navigation = postcard::from_bytes(&navigation?).ok()?;
    let remainder: Remainder = postcard::from_bytes(&remainder?).ok()?;
    let has_same_fixtures = remainder.fixtures.range(..FOOTPRINTS).eq(&world.state.fixtures);
    if !has_same_fixtures || remainder.fixtures.values().any(|fixture| fixture.validate().is_err()) {
        return None;
    }
    world.state.fixtures = remainder.fixtures.into_owned();
    world.furnish(FOOTPRINTS);
    let mut store = remainder.store.into_owned();
    refill(&mut store, &remainder.row_counts, &from_planes(&rows?, ROW_BYTES)?, durable, &world.level)?;
    world.state = SavedState {
        settings: remainder.settings.into_owned(),
        tick: remainder.tick,
        keys: remainder.keys.into_owned(),
        fixtures: std::mem::take(&mut world.state.fixtures),
        groups: remainder.groups.into_owned(),
        store,
        goals: remainder.goals.into_owned(),
        nav: navigation.nav.into_owned(),
        traffic: navigation.traffic.into_owned(),
        orders: Orders {
            moves: remainder.moves.into_owned(),
            destinations: remainder.destinations.into_owned(),
            next_order_id: remainder.next_order_id,
            planner: navigation.planner.into_owned(),
            validation: remainder.validation.into_owned(),
            rides: remainder.rides.into_owned(),
            marches: remainder.marches.into_owned(),
            backlog: remainder.backlog.into_owned(),
            leads: remainder.leads.into_owned(),
            carried: remainder.carried.into_owned(),
            piles: remainder.piles.into_owned(),
            births: remainder.births.into_owned(),
            ..Orders::default()
        },
        behaviors: remainder.behaviors.into_owned(),
        combat: remainder.combat.into_owned(),
        clock: remainder.clock.into_owned(),
        names: remainder.names.into_owned(),
        sites: remainder.sites.into_owned(),
        fog: remainder.fog.into_owned(),
        pending: remainder.pending.into_owned(),
        stuck: remainder.stuck,
    };

    world.list_platforms();
    world.level.resume_at(Some(&durable.setup.changes));
    world.set_simd_level(world.runtime.simd);
    let state = &mut world.state;
    for network in &mut state.nav.networks {
        network.graph_mut().finish_loading();
    }
    state.sites.share_terms();
    state.behaviors.recompile(&state.groups, &mut state.names).ok()?;
    world.validate().ok()
}

/// The durable part has the position, the slot and the heading of each living agent, in the order of the rows.
fn refill(store: &mut Store, counts: &[u32], rows: &[u8], durable: &Durable, level: &Level) -> Option<()> {
    let known = |agent: &SavedAgent| Known {
        position: agent.position,
        slot: agent.slot,
        heading: agent.heading,
        cell: level.first_cell(agent.position),
    };
    let mut agents = durable.agents.iter().map(known);
    let rows = rows.as_chunks().0.iter().map(|bytes| row_from_bytes(bytes, || agents.next()));
    store.refill(counts, rows)
}

#[cfg(test)]
#[test]
fn the_layout_is_that_of_its_version() {
    use crate::agents::{Body, Flags, Gait};
    use crate::intent::{Intent, Status};

    let mut schema = crate::schema::Schema::default();
    schema.trace::<(Navigation, Remainder, crate::behavior::AgentBehavior, Gait, Intent, Status)>();
    schema.note("the bytes of a row", ROW_BYTES);
    schema.note("a row's flags", Flags::BIT_NAMES);
    schema.note("a row's marks", Body::BIT_NAMES);
    schema.check("RESUME", crate::versions::RESUME);
}
