//! What scripts give single agents for good: an access, a timetable and priorities among jobs.

use serde::{Deserialize, Serialize};

use super::{SavedState, World};
use crate::error::Error;
use crate::id::AgentId;
use crate::math::hash_in;

/// Those of one agent, as they are saved and sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Habits {
    access: Option<u32>,
    timetable: Vec<(f64, String)>,
    priorities: Vec<(String, u8)>,
}

impl Habits {
    pub fn of(state: &SavedState, slot: u32) -> Self {
        let (extras, names) = (state.behaviors.extras(slot), &state.names);
        let priorities = extras.priorities.iter().flat_map(|all| all.iter());
        Self {
            access: state.groups.own_access(state.store.slots.group(slot), slot),
            timetable: extras.timetable.as_ref().map(|own| own.entries(names)).unwrap_or_default(),
            priorities: priorities.map(|&(job, priority)| (names.text(job).into(), priority)).collect(),
        }
    }

    /// A hash that is 0 for an agent with none.
    pub fn digest(state: &SavedState, slot: u32) -> u64 {
        let extras = state.behaviors.extras(slot);
        let access = state.groups.own_access(state.store.slots.group(slot), slot).map(|access| !u64::from(access));
        let times =
            extras.timetable.iter().flat_map(|own| &own.0).map(|&(time, word)| !(time << 16 | u64::from(word.0)));
        let priorities = extras.priorities.iter().flat_map(|all| all.iter());
        let priorities = priorities.map(|&(job, priority)| u64::from(job.0) << 8 | u64::from(priority));
        access.into_iter().chain(times).chain(priorities).fold(0, hash_in)
    }

    pub fn give(&self, world: &mut World, id: AgentId) -> Result<(), Error> {
        world.set_access(&[id], self.access)?;
        world.behavior().set_timetable(&[id], &self.timetable)?;
        world.behavior().change_priorities(&[id], &self.priorities)
    }
}

impl World {
    /// One that is no longer admitted where it stands finds its way out.
    pub(super) fn set_access(&mut self, ids: &[AgentId], access: Option<u32>) -> Result<(), Error> {
        let SavedState { store, groups, .. } = &mut self.state;
        let living = ids.iter().filter_map(|&id| store.slots.find(id)).map(|slot| (slot, store.slots.group(slot)));
        let changed = Vec::from_iter(living.filter(|&(slot, group)| groups.own_access(group, slot) != access));
        let mut places = vec![None; groups.len()];
        for &(_, group) in &changed {
            if let Some(access) = access.filter(|_| places[group.index()].is_none()) {
                places[group.index()] = Some((access, groups.place_for(group, access)?));
            }
        }
        for &(slot, group) in &changed {
            match places[group.index()] {
                Some((access, place)) => groups.grant(group, slot, access, place),
                None => groups.revoke(group, slot),
            }
        }
        if !changed.is_empty() {
            self.assign_graphs();
        }
        self.for_slots(&Vec::from_iter(changed.iter().map(|changed| changed.0)), |world, slot| {
            let mut orders = world.orders();
            orders.renew_way(slot);
            orders.store.wake(slot).1.nav_cache.forget();
            orders.reconsider(slot);
            world.behavior().try_again(slot);
        });
        Ok(())
    }

    /// The access of `id`, if it is alive.
    pub fn access_of(&self, id: AgentId) -> Option<u32> {
        let (slot, groups) = (self.state.store.slots.find(id)?, &self.state.groups);
        let group = self.state.store.slots.group(slot);
        Some(groups.own_access(group, slot).unwrap_or(groups[group].settings.access))
    }

    /// The timetable that `id` goes by, ascending.
    pub fn timetable_of(&self, id: AgentId) -> Vec<(f64, String)> {
        let SavedState { store, behaviors, names, .. } = &self.state;
        let Some(slot) = store.slots.find(id) else { return Vec::new() };
        let usual = behaviors.group(store.slots.group(slot)).map(|group| &group.program.timetable);
        behaviors.extras(slot).timetable.as_deref().or(usual).map(|own| own.entries(names)).unwrap_or_default()
    }

    /// Each job of the behaviour of `id`, with its priority for that.
    pub fn priorities_of(&self, id: AgentId) -> Vec<(&str, u8)> {
        let SavedState { store, behaviors, .. } = &self.state;
        let Some(slot) = store.slots.find(id) else { return Vec::new() };
        let states = behaviors.group(store.slots.group(slot)).into_iter().flat_map(|group| &group.program.states);
        states
            .filter(|state| state.is_a_job())
            .map(|job| (job.source.name.as_str(), behaviors.priority(slot, job)))
            .collect()
    }
}
