//! The commands of a fight that choose their agents by a query, or that change what single agents are.

use super::{Filter, SavedState, World};
use crate::combat::{Blast, CombatContext, Explosion};
use crate::error::Error;
use crate::id::{AgentId, GoalId, GroupId, TargetId};
use crate::physique::{Outfit, check_scale};

impl World {
    fn reached_by(&self, blast: Blast, filter: &Filter) -> Result<Vec<AgentId>, Error> {
        self.query(&blast.sphere()?, &Filter { walls: blast.walls, ..filter.clone() })
    }

    pub(super) fn impulse_blast(&mut self, blast: Blast, speed: f32, lift: f32) -> Result<(), Error> {
        let ids = self.reached_by(blast, &Filter::default())?;
        self.combat().impulse_blast(blast, &ids, speed, lift)
    }

    /// A filter's teams hold for targets too.
    pub(super) fn explode(
        &mut self,
        (blast, explosion): (Blast, Explosion),
        source: i64,
        filter: &Filter,
        hits_targets: bool,
    ) -> Result<(), Error> {
        let ids = self.reached_by(blast, filter)?;
        if hits_targets {
            self.state.goals.index_targets();
        }
        let goals = &self.state.goals;
        let targets = goals.of(GoalId::ANY).filter(|(_, goal)| {
            hits_targets
                && filter.team.is_none_or(|team| goal.team == team)
                && filter.hostile_to.is_none_or(|team| goals.is_hunted(goal, team))
        });
        let targets = Vec::from_iter(targets.map(|(id, _)| TargetId(id)));
        self.combat().explode(blast, (&ids, &targets), explosion, source)
    }

    pub(super) fn regroup(&mut self, ids: &[AgentId], group: GroupId) -> Result<(), Error> {
        self.state.groups.get(group)?;
        let mut by_access = std::collections::BTreeMap::<u32, Vec<AgentId>>::new();
        let SavedState { store, groups, .. } = &self.state;
        for &id in ids.iter().filter(|_| groups.has_own_access()) {
            if let Some(access) = store.slots.find(id).and_then(|slot| groups.own_access(store.slots.group(slot), slot))
            {
                by_access.entry(access).or_default().push(id);
            }
        }
        groups.check_room_for(group, by_access.keys().copied())?;
        let regroup = |context: &mut CombatContext, slot| context.regroup(slot, group);
        self.in_bulk(ids.len(), |world, _| world.combat().for_living(ids, regroup));
        by_access.into_iter().try_for_each(|(access, ids)| self.set_access(&ids, Some(access)))
    }

    pub(super) fn set_body_scales(&mut self, ids: &[AgentId], scales: &[f32]) -> Result<(), Error> {
        if scales.len() != 1 && scales.len() != ids.len() {
            return Err(Error::UnequalValues { ids: ids.len(), values: scales.len() });
        }
        scales.iter().try_for_each(|&scale| check_scale(scale))?;
        let store = &mut self.state.store;
        for (&id, &scale) in ids.iter().zip(scales.iter().cycle()) {
            if let Some(slot) = store.slots.find(id) {
                store.features.set_scale(slot, scale);
            }
        }
        Ok(())
    }

    pub(super) fn set_hidden(&mut self, ids: &[AgentId], hidden: bool) {
        let store = &mut self.state.store;
        for slot in ids.iter().filter_map(|&id| store.slots.find(id)) {
            store.features.hidden.set(slot, hidden.then_some(()));
        }
    }

    pub(super) fn change_outfits(&mut self, ids: &[AgentId], change: Outfit) {
        let store = &mut self.state.store;
        for slot in ids.iter().filter_map(|&id| store.slots.find(id)) {
            let outfit = change.over(store.features.outfit(slot));
            store.features.outfits.set(slot, (outfit.decided != 0).then_some(outfit));
        }
    }
}
