//! Groups, and agents coming, going and being put elsewhere.

use glam::Vec3;

use super::{Placed, World};
use crate::agents::{Body, Flags, Gait, GroupSettings, Kinematics, SteeringState};
use crate::error::{Error, check_position};
use crate::id::{AgentId, GroupId};
use crate::intent::Status;
use crate::math::{Purpose, Random, lift};
use crate::motion::{self, Placing};

impl World {
    pub(super) fn create_group(&mut self, settings: GroupSettings) -> Result<GroupId, Error> {
        settings.validate()?;
        let id = self.groups.add(settings)?;
        self.groups[id].tune(self.settings.tick_rate);
        self.groups[id].chases = self.groups[id].settings.chases;
        self.assign_graphs();
        Ok(id)
    }

    pub(super) fn change_group(&mut self, id: GroupId, settings: GroupSettings) -> Result<(), Error> {
        settings.validate()?;
        if self.groups.get(id)?.settings == settings {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.groups[id].settings, settings.clone());
        self.groups[id].tune(self.settings.tick_rate);
        self.assign_graphs();
        let character = self.minds.troupe(id).map(|troupe| troupe.program.source.clone());
        self.set_character(id, character.unwrap_or_default())?;
        let reshaped = (old.movement, old.height, old.radius) != (settings.movement, settings.height, settings.radius);
        for slot in self.slots_of(id) {
            let (most, health) = (self.max_health(slot), &mut self.store.slots.healths[slot as usize]);
            *health = health.min(most);
            self.repace(slot);
            if reshaped {
                self.place_again(slot);
            }
            self.store.wake(slot).1.think = 0;
        }
        Ok(())
    }

    pub(super) fn remove_group(&mut self, id: GroupId) -> Result<(), Error> {
        self.groups.get(id)?;
        self.slots_of(id).into_iter().for_each(|slot| self.despawn(slot));
        self.groups[id].exists = false;
        self.groups.iter_mut().for_each(|group| _ = group.settings.drops.take_if(|drops| *drops == id));
        self.minds.troupes.get_mut(id.index()).map(Option::take);
        self.assign_graphs();
        Ok(())
    }

    pub(super) fn slots_of(&self, group: GroupId) -> Vec<u32> {
        let slots = &self.store.slots;
        slots
            .used()
            .filter(|&slot| slots.groups[slot as usize] == group)
            .take(self.groups[group].count as usize)
            .collect()
    }

    pub(super) fn spawn_agents(&mut self, group: GroupId, positions: &[Vec3]) -> Result<Placed, Error> {
        self.groups.get(group)?;
        positions.iter().try_for_each(|&position| check_position("a spawn position", position))?;

        let spawn = |&position| {
            let (settings, limit) = (&self.groups[group].settings, self.settings.max_agents);
            if self.store.slots.alive() >= limit as usize {
                return Err(Error::TooManyAgents { limit });
            }
            let Placing { position, gait, cell } = motion::place(&self.level, settings, position)?;
            let id = self.store.slots.allocate(group, settings.max_health);
            let facing = lift(Random::new(self.settings.seed, Purpose::Facing, id.0, 0).heading(), 0.0);
            self.store.insert(
                Body::new(position, group),
                SteeringState::new(id.slot(), gait, cell, facing),
                &self.groups,
            );
            self.groups[group].count += 1;
            self.give_mind(id.slot());
            Ok(id)
        };
        Ok(positions.iter().map(spawn).collect())
    }

    pub(super) fn despawn(&mut self, slot: u32) {
        self.take_mind(slot);
        self.dismiss(slot);
        self.mark(slot, Body::SWAPPED, false);
        self.combat.vacate(slot);
        let body = self.lift_out(slot).0;
        self.store.slots.release(slot);
        self.groups[body.group].count -= 1;
    }

    pub(super) fn teleport(&mut self, moves: &[(AgentId, Vec3)]) -> Result<Placed, Error> {
        moves.iter().try_for_each(|&(_, position)| check_position("a teleport position", position))?;
        let teleport = |&(id, position)| {
            let Some(slot) = self.store.slots.find(id) else { return Ok(AgentId::NONE) };
            let settings = &self.groups[self.store.slots.groups[slot as usize]].settings;
            let placing = match self.store.body(slot).marks & Body::SWAPPED {
                0 => motion::place(&self.level, settings, position)?,
                _ => Placing { position, gait: Gait::Fall, cell: 0 },
            };
            if self.minds.get(slot).is_some() {
                self.disturb(slot, true);
            }
            self.put(slot, placing);
            Ok(id)
        };
        Ok(moves.iter().map(teleport).collect())
    }

    /// Finds an agent a place where it is or as near as can be, after the level or its body has changed.
    pub(super) fn place_again(&mut self, slot: u32) {
        let (level, (body, steering)) = (&self.level, self.store.get(slot));
        let (settings, position) = (&self.groups[body.group].settings, body.position);
        let kept = motion::keep_place(level, settings, position, steering.gait);
        let placing = kept.or_else(|| motion::place_anywhere(level, settings, position));
        let (before, kinematics) = (*body, steering.kinematics);
        self.put(slot, placing.unwrap_or(Placing { position, gait: Gait::Fall, cell: 0 }));
        if kept.is_some() {
            let (body, steering) = self.store.wake(slot);
            body.flags.0 |= before.flags.0 & (Flags::KNOCKED | Flags::STRUCK | Flags::ATTACKING);
            (body.velocity, steering.kinematics) = (before.velocity, kinematics);
        }
    }

    /// Frees an agent that has fallen out of the level, landed where it cannot stand, or is wedged where it does not
    /// fit.
    pub(super) fn rescue(&mut self, slot: u32) {
        let (level, (body, steering)) = (&self.level, self.store.get(slot));
        let (group, position) = (&self.groups[body.group], body.position);
        let placing = match steering.gait {
            Gait::Walk => {
                let graph = &self.nav.networks[group.graph].graph;
                level.cell_at(position, steering.cell).and_then(|cell| motion::way_out(level, graph, cell))
            }
            Gait::Climb => Some(Placing { position, gait: Gait::Fall, cell: 0 }),
            Gait::Fall | Gait::Fly => motion::nearest_floor(level, &group.settings, position),
        };
        placing.into_iter().for_each(|placing| self.put(slot, placing));
    }

    /// Puts an agent elsewhere. Its move order starts again from there.
    pub(super) fn put(&mut self, slot: u32, Placing { position, gait, cell }: Placing) {
        let (mut body, steering) = self.lift_out(slot);
        body.flags.set(Flags::KNOCKED | Flags::STRUCK | Flags::ATTACKING | Flags::RESIGNED | Flags::CARRIED, false);
        let status = if gait == Gait::Fall { Status::Falling } else { steering.status };
        let steering = SteeringState {
            gait,
            cell,
            status,
            kinematics: Kinematics { facing: steering.kinematics.facing, ..bytemuck::Zeroable::zeroed() },
            nav_cache: Default::default(),
            think: 0,
            stall: 0,
            ..steering
        };
        self.store.insert(Body { position, velocity: Vec3::ZERO, ..body }, steering, &self.groups);
        if self.errands.get(slot).is_some() {
            self.set_out(slot);
        }
    }

    /// Takes an agent out of the index, and wakes those that were queueing behind it.
    fn lift_out(&mut self, slot: u32) -> (Body, SteeringState) {
        let taken = self.store.take(slot);
        self.wake_behind(&taken.0);
        taken
    }

    /// Wakes the resting agents that `body` may have been holding up.
    pub(super) fn wake_behind(&mut self, body: &Body) {
        if self.store.at_rest().0 > 0 {
            let reach = 1.5 * self.groups[body.group].settings.radius;
            self.store.wake_near(body.position, reach, |other| other.wish != glam::Vec2::ZERO);
        }
    }
}
