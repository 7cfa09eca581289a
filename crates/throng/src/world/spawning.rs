//! Groups, and agents coming, going and being put elsewhere.

use glam::{Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{Body, GroupSettings};
use crate::error::{Error, check_position};
use crate::id::{AgentId, GroupId};
use crate::motion::{self, Placing};
use crate::nav::Class;
use crate::orders::Placed;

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
        let reshaped =
            old.movement != settings.movement || Class::new(old, &self.level) != Class::new(&settings, &self.level);
        let concerns_each = !old.differs_only_in_steering(&settings);
        self.state.groups[id].settings = settings;
        self.state.groups[id].tune(self.state.settings.tick_rate);
        if !concerns_each {
            return Ok(());
        }
        self.assign_graphs();
        let character = self.state.behaviors.character(id);
        self.behavior().set_character(id, character)?;
        for slot in self.state.store.slots.of_group(id, &self.state.groups) {
            self.combat().refit(slot);
            if reshaped {
                self.orders().place_again(slot);
            }
            self.orders().reconsider(slot);
        }
        Ok(())
    }

    pub(super) fn remove_group(&mut self, id: GroupId) -> Result<(), Error> {
        self.state.groups.get(id)?;
        for slot in self.state.store.slots.of_group(id, &self.state.groups) {
            self.combat().remove_agent(slot);
        }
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
        Ok(moves.iter().map(|&(id, position)| self.teleport_one(id, position)).collect())
    }

    pub(super) fn set_facings(&mut self, facings: &[(AgentId, Vec3)]) -> Result<(), Error> {
        facings.iter().try_for_each(|&(_, facing)| check_position("a facing", facing))?;
        let mut orders = self.orders();
        for &(id, facing) in facings {
            if let (Some(slot), Some(way)) = (orders.store.slots.find(id), facing.xz().try_normalize()) {
                orders.face(slot, way);
            }
        }
        Ok(())
    }

    fn teleport_one(&mut self, id: AgentId, position: Vec3) -> Result<AgentId, Error> {
        let Some(slot) = self.state.store.slots.find(id) else { return Ok(AgentId::NONE) };
        let body = self.state.store.body(slot);
        let placing = if body.has_mark(Body::SWAPPED) {
            Placing::falling(position)
        } else {
            motion::place(&self.level, &self.state.groups[body.group].settings, position)?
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
