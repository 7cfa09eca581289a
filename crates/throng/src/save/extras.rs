//! The durable lists of what few agents have: leaders, carriers, scales, lifetimes, baggage and habits; and the fog.

use super::durable::{Lists, SavedFeatures};
use super::rebuild::id_at;
use crate::behavior::{Action, Stage};
use crate::error::Error;
use crate::names::Name;
use crate::orders::{Carriage, Lead, Rider};
use crate::physique::Outfit;
use crate::world::{Command, Habits, SavedState, World};

pub(super) fn list(state: &SavedState, lists: &mut Lists) {
    let SavedState { store, orders, combat, behaviors, names, fog, .. } = state;
    for slot in store.slots.used() {
        lists.baggage.extend(behaviors.baggage(slot, names).map(|baggage| (slot, baggage)));
        match (Habits::of(state, slot), lists.habits.last_mut()) {
            (habits, Some((last, slots))) if habits == *last => slots.push(slot),
            (habits, _) if habits != Habits::default() => lists.habits.push((habits, vec![slot])),
            _ => {}
        }
        // A behaviour finds its leader again.
        let is_chosen = behaviors.of(slot, store.slots.group(slot)).is_some_and(|(agent, group)| {
            agent.stage != Stage::Interrupted && group.state(agent).source.action == Action::Follow
        });
        let order = (!orders.leads.is_empty() && !is_chosen).then(|| store.body(slot).order);
        if let Some(&Lead { leader, radius, leash }) = order.and_then(|order| orders.leads.get(&order)) {
            lists.followers.push((slot, leader, radius, leash));
        }
        let (scale, is_hidden) = (store.features.scale(slot), store.features.hidden.has(slot));
        let Outfit { decided, worn } = store.features.outfit(slot);
        if scale != 1.0 || is_hidden || decided != 0 {
            lists.features.push(SavedFeatures { slot, scale, is_hidden, outfit: [decided, worn] });
        }
        let burn_type = combat.record(slot).burn_type;
        lists.burn_types.extend((burn_type != Name::NONE).then(|| (slot, names.text(burn_type).into())));
    }
    for (slot, carriage) in orders.carried.iter() {
        match *carriage {
            Carriage::Rider(Rider { carrier, .. }) if behaviors.extras(slot).partner == carrier => {}
            Carriage::Rider(Rider { carrier, offset }) => lists.riders.push((slot, carrier, offset)),
            Carriage::Passenger(own) if own.stays_aboard() => lists.passengers.push((slot, own.platform)),
            Carriage::Passenger(_) | Carriage::Piled(_) => {}
        }
    }
    lists.births.extend(orders.births.iter().map(|(slot, &tick)| (slot, tick)));
    lists.explored.extend(fog.teams.iter().map(|(&team, [_, explored])| (team, explored.clone())));
}

/// A leader, a carrier or a platform may have gone since the last tick. Its agents are then on their own.
pub(super) fn restore(world: &mut World, lists: &Lists) -> Result<(), Error> {
    let unless_gone = |result| match result {
        Ok(_) | Err(Error::Unknown { .. } | Error::TooMany { .. }) => Ok(()),
        Err(error) => Err(error),
    };
    for &(slot, leader, radius, leash) in &lists.followers {
        unless_gone(world.apply(Command::Follow { ids: vec![id_at(world, slot)?], leader, radius, leash }))?;
    }
    for &(slot, carrier, offset) in &lists.riders {
        unless_gone(world.apply(Command::Attach { ids: vec![id_at(world, slot)?], carrier, offset }))?;
    }
    for &(slot, platform) in &lists.passengers {
        unless_gone(world.apply(Command::Board { ids: vec![id_at(world, slot)?], platform }))?;
    }
    for &SavedFeatures { slot, scale, is_hidden, outfit: [decided, worn] } in &lists.features {
        let ids = vec![id_at(world, slot)?];
        world.apply(Command::SetBodyScales { ids: ids.clone(), scales: vec![scale] })?;
        world.apply(Command::SetHidden { ids: ids.clone(), hidden: is_hidden })?;
        world.apply(Command::ChangeOutfits { ids, outfit: Outfit { decided, worn } })?;
    }
    for (slot, baggage) in &lists.baggage {
        let slot = id_at(world, *slot)?.slot();
        world.state.behaviors.set_baggage(slot, baggage, &mut world.state.names)?;
    }
    for (habits, slots) in &lists.habits {
        slots.iter().try_for_each(|&slot| habits.give(world, id_at(world, slot)?))?;
    }
    for &(slot, tick) in &lists.births {
        world.state.orders.births.insert(id_at(world, slot)?.slot(), tick);
    }
    for (slot, kind) in &lists.burn_types {
        let slot = id_at(world, *slot)?.slot();
        world.state.combat.record_mut(slot).burn_type = world.state.names.add(kind)?;
    }
    world.state.fog.teams.clear();
    world.lift_fog();
    for (team, saved) in &lists.explored {
        if let Some([_, explored]) = world.state.fog.teams.get_mut(team).filter(|own| own[1].len() == saved.len()) {
            explored.iter_mut().zip(saved).for_each(|(explored, saved)| *explored |= saved);
        }
    }
    Ok(())
}
