//! Groups, and agents coming, going and being put elsewhere.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{Vec3, Vec3Swizzles};

use super::{SavedState, World};
use crate::agents::{Body, Flags, GroupSettings, Movement};
use crate::combat::CombatContext;
use crate::error::{Error, check_position};
use crate::id::{AgentId, GroupId};
use crate::motion::{self, Placing};
use crate::nav::Class;
use crate::orders::Placed;
use crate::spatial::{AHEAD, ROWS_PER_PIECE};
use crate::workers::Workers;

impl World {
    pub(super) fn create_group(&mut self, settings: GroupSettings) -> Result<GroupId, Error> {
        settings.validate()?;
        let id = self.state.groups.add(settings)?;
        let group = &mut self.state.groups[id];
        group.tune(self.state.settings.tick_rate);
        group.chases = group.settings.chases;
        self.assign_graphs();
        Ok(id)
    }

    pub(super) fn change_group(&mut self, id: GroupId, settings: GroupSettings) -> Result<(), Error> {
        settings.validate()?;
        let old = &self.state.groups.get(id)?.settings;
        if *old == settings {
            return Ok(());
        }
        // A body that fits the same cells as before stays where it is, and keeps its route.
        let is_refitted = !Class::new(old, &self.level).fits_like(&Class::new(&settings, &self.level));
        let is_displaced = old.movement != settings.movement || (is_refitted && old.movement == Movement::Fly);
        let concerns_each = !old.differs_only_in_steering(&settings);
        self.state.groups[id].settings = settings;
        self.state.groups[id].tune(self.state.settings.tick_rate);
        if !concerns_each {
            return Ok(());
        }
        self.assign_graphs();
        let character = self.state.behaviors.character(id);
        self.behavior().set_character(id, character)?;
        if is_displaced {
            self.place_again(Some(id));
        }
        self.for_slots(&self.state.store.slots.of_group(id, &self.state.groups), |world, slot| {
            world.combat().refit(slot);
            let mut orders = world.orders();
            orders.begin_lifetime(slot);
            if is_refitted && !is_displaced {
                orders.renew_way(slot);
            }
            orders.reconsider(slot);
        });
        Ok(())
    }

    pub(super) fn remove_group(&mut self, id: GroupId) -> Result<(), Error> {
        self.state.groups.get(id)?;
        let slots = &self.state.store.slots;
        let ids = Vec::from_iter(slots.of_group(id, &self.state.groups).into_iter().map(|slot| slots.id(slot)));
        self.in_bulk(ids.len(), |world, _| world.combat().for_living(&ids, CombatContext::remove_agent));
        self.state.groups[id].exists = false;
        for group in self.state.groups.iter_mut().filter(|group| group.settings.drops == Some(id)) {
            group.settings.drops = None;
        }
        if let Some(behavior) = self.state.behaviors.groups.get_mut(id.index()) {
            *behavior = None;
        }
        self.assign_graphs();
        Ok(())
    }

    pub(super) fn teleport(&mut self, moves: &[(AgentId, Vec3)]) -> Result<Placed, Error> {
        moves.iter().try_for_each(|&(_, position)| check_position("a teleport position", position))?;
        Ok(self.in_bulk(moves.len(), |world, workers| {
            let placings = world.place_each(moves, workers);
            let ids = Vec::from_iter(moves.iter().map(|&(id, _)| id));
            let teleport = |(place, (&(id, position), found))| {
                world.behavior().prefetch_after(&ids, place);
                world.teleport_one(id, position, found)
            };
            moves.iter().zip(placings).enumerate().map(teleport).collect()
        }))
    }

    /// Where each living agent can be at its position.
    pub(super) fn place_each(&self, moves: &[(AgentId, Vec3)], workers: &Workers) -> Vec<Option<Placing>> {
        let (slots, groups) = (&self.state.store.slots, &self.state.groups);
        let wanted =
            |&(id, position): &(AgentId, Vec3)| Some((&groups[slots.group(slots.find(id)?)].settings, position));
        motion::place_each(&self.level, moves, wanted, workers)
    }

    /// Runs a `job` that adds, moves or removes `count` agents, and asks for none by its place.
    pub(super) fn in_bulk<R>(&mut self, count: usize, job: impl FnOnce(&mut Self, &Workers) -> R) -> R {
        let workers = self.runtime.workers.clone();
        self.state.store.begin_bulk(count);
        let result = job(self, &workers);
        if self.state.store.end_bulk() {
            self.sort_movers(&workers);
        }
        result
    }

    /// Finds a place again for each agent, or for those of `only` one group, after the level or its way of moving has changed.
    pub(super) fn place_again(&mut self, only: Option<GroupId>) {
        let chosen = |group: GroupId| only.is_none_or(|only| only == group);
        let SavedState { store, groups, .. } = &mut self.state;
        let (level, groups) = (&self.level, &*groups);
        let is_settled = Vec::from_iter((0..store.slots.len()).map(|_| AtomicBool::new(false)));
        // Most who move can stay exactly as they are, and in the order of their rows the level is in the cache.
        let movers = &mut store.movers;
        let pieces = movers.bodies.chunks_mut(ROWS_PER_PIECE).zip(movers.steerings.chunks_mut(ROWS_PER_PIECE));
        self.runtime.workers.for_each(pieces, |(bodies, steerings)| {
            for (body, steering) in bodies.iter_mut().zip(steerings) {
                let may_stay = chosen(body.group) && !body.flags.has(Flags::GONE | Flags::CARRIED);
                if may_stay && motion::stay(level, &groups[body.group].settings, body, steering) {
                    is_settled[steering.slot as usize].store(true, Relaxed);
                }
            }
        });
        let slots = Vec::from_iter(store.slots.used().filter(|&slot| chosen(store.slots.group(slot))));
        self.for_slots(&slots, |world, slot| {
            if is_settled[slot as usize].load(Relaxed) || world.state.orders.rider(slot).is_some() {
                world.orders().renew_way(slot);
            } else {
                world.orders().place_again(slot);
            }
        });
    }

    /// Calls such a job with each of `slots`.
    pub(super) fn for_slots(&mut self, slots: &[u32], job: impl Fn(&mut Self, u32)) {
        self.in_bulk(slots.len(), |world, _| {
            for (place, &slot) in slots.iter().enumerate() {
                if let Some(&later) = slots.get(place + AHEAD) {
                    world.state.store.prefetch(later);
                }
                job(world, slot);
            }
        });
    }

    pub(super) fn set_facings(&mut self, facings: &[(AgentId, Vec3)]) -> Result<(), Error> {
        facings.iter().try_for_each(|&(_, facing)| check_position("a facing", facing))?;
        let mut orders = self.orders();
        let ids = Vec::from_iter(facings.iter().map(|&(id, _)| id));
        for (place, &(id, facing)) in facings.iter().enumerate() {
            orders.store.prefetch_after(&ids, place);
            if let (Some(slot), Some(way)) = (orders.store.slots.find(id), facing.xz().try_normalize()) {
                orders.face(slot, way);
            }
        }
        Ok(())
    }

    fn teleport_one(&mut self, id: AgentId, position: Vec3, found: Option<Placing>) -> Result<AgentId, Error> {
        let Some(slot) = self.state.store.slots.find(id) else { return Ok(AgentId::NONE) };
        let body = self.state.store.body(slot);
        let placing = if body.has_mark(Body::SWAPPED) {
            Placing::falling(position)
        } else {
            found.map_or_else(|| motion::place(&self.level, &self.state.groups[body.group].settings, position), Ok)?
        };
        if self.state.behaviors.get(slot).is_some() {
            self.behavior().disturb(slot, true);
        }
        let mut orders = self.orders();
        let had_post = orders.has_post(slot);
        if had_post {
            orders.stand(slot);
        }
        orders.put(slot, placing);
        if had_post {
            orders.take_post(slot);
        }
        Ok(id)
    }
}
