//! A copy of what scripts and drawing read, which serves them while the world itself runs a tick on other threads.
//!
//! A snapshot is a [`World`] that is never stepped. It has no flow fields, routes, timers or index of sites.

use glam::Vec3;

use super::{Command, Outcome, World};
use crate::error::{Error, check_position};
use crate::id::{AgentId, GroupId};
use crate::motion;
use crate::orders::Placed;

impl World {
    /// Brings `snapshot` up to date. It must be the one that was last given here, or else a new world.
    pub(super) fn update_snapshot(&mut self, snapshot: &mut World) {
        let revision = Some(self.level.revision());
        let is_stale =
            std::mem::replace(&mut self.runtime.copied_level, revision) != revision || snapshot.runtime.stats.is_none();
        if is_stale || snapshot.runtime.key_changes != self.runtime.key_changes {
            snapshot.state.keys.clone_from(&self.state.keys);
            snapshot.runtime.key_changes = self.runtime.key_changes;
        }
        if is_stale {
            snapshot.level = self.level.clone();
            snapshot.state.fixtures.clone_from(&self.state.fixtures);
            snapshot.state.nav = Default::default();
        }
        let (from, to) = (&mut self.state, &mut snapshot.state);
        to.settings.clone_from(&from.settings);
        to.tick = from.tick;
        to.stuck = from.stuck;
        to.clock.clone_from(&from.clock);
        to.groups.clone_from(&from.groups);
        to.goals.clone_from(&from.goals);
        to.names.clone_from(&from.names);
        from.store.update_snapshot(&mut to.store, &self.runtime.workers);
        from.nav.update_snapshot(&mut to.nav);
        from.orders.moves.update_snapshot(&mut to.orders.moves);
        to.orders.backlog.clone_from(&from.orders.backlog);
        to.orders.leads.clone_from(&from.orders.leads);
        to.orders.carried.clone_from(&from.orders.carried);
        if is_stale || to.fog.revision != from.fog.revision {
            from.fog.update_snapshot(&mut to.fog);
        }
        from.behaviors.update_snapshot(&mut to.behaviors);
        from.combat.update_snapshot(&mut to.combat);
        from.sites.update_snapshot(&mut to.sites);
        snapshot.overlay.predicted.clone_from(&self.overlay.predicted);
        snapshot.base.copy_hash(&self.base);
        snapshot.runtime.simd = self.runtime.simd;
        snapshot.runtime.stats = Some(self.stats());
    }

    /// Lets go of what it shares with its world, which could otherwise not change that in place.
    pub(super) fn release_snapshot(&mut self, world: &mut World) {
        let is_level_alike = self.level.revision() == world.level.revision();
        self.state.nav.release_snapshot(is_level_alike.then_some(&mut world.state.nav));
    }

    /// On a snapshot, answers `command` as well as it can, and returns what its world is to apply after its tick.
    pub(super) fn preview(&mut self, command: Command) -> Result<(Outcome, Command), Error> {
        let state = &mut self.state;
        let outcome = match &command {
            Command::Spawn { group, positions } => return self.preview_spawn(*group, positions),
            Command::Teleport(moves) => Outcome::Placed(self.preview_teleport(moves)?),
            Command::Fire(id, launch) => Outcome::Fired(state.combat.launch(*id, launch)?),
            Command::Hit { ids, amount, weapon, delay, .. } | Command::TypedHit { ids, amount, weapon, delay, .. } => {
                // It will be applied a tick later.
                let mut combat = self.combat();
                combat.tick += 1;
                Outcome::Hit(combat.take_hits(ids, *amount, weapon, *delay, |_, _| {})?)
            }
            // So that an agent that was spawned with a facing is never drawn without it.
            Command::SetFacings(facings) => self.set_facings(facings).map(|()| Outcome::Done)?,
            Command::SetBodyScales { ids, scales } => self.set_body_scales(ids, scales).map(|()| Outcome::Done)?,
            Command::SetHidden { ids, hidden } => {
                self.set_hidden(ids, *hidden);
                Outcome::Done
            }
            Command::ChangeOutfits { ids, outfit } => {
                self.change_outfits(ids, *outfit);
                Outcome::Done
            }
            Command::SetGroup(id, settings) => {
                settings.validate().and(state.groups.get(*id).map(drop))?;
                state.groups[*id].settings = settings.clone();
                Outcome::Done
            }
            _ => Outcome::Done,
        };
        Ok((outcome, command))
    }

    /// A tick takes no free slot but one that it has just freed, so the ids that the snapshot gives out stay free.
    fn preview_spawn(&mut self, group: GroupId, positions: &[Vec3]) -> Result<(Outcome, Command), Error> {
        self.state.groups.get(group)?;
        positions.iter().try_for_each(|&position| check_position("a spawn position", position))?;
        let placed = self.in_bulk(positions.len(), |world, _| {
            Placed::from_iter(positions.iter().map(|&position| world.orders().spawn(group, (position, None), None)))
        });
        let agents = placed.ids.iter().copied().zip(positions.iter().copied()).filter(|agent| agent.0 != AgentId::NONE);
        let command = Command::SpawnAs { group, agents: agents.collect() };
        Ok((Outcome::Placed(placed), command))
    }

    fn preview_teleport(&self, moves: &[(AgentId, Vec3)]) -> Result<Placed, Error> {
        moves.iter().try_for_each(|&(_, position)| check_position("a teleport position", position))?;
        let place = |&(id, position): &(AgentId, Vec3)| {
            let Some(slot) = self.state.store.slots.find(id) else { return Ok(AgentId::NONE) };
            let group = &self.state.groups[self.state.store.slots.group(slot)].settings;
            motion::place(&self.level, group, position).map(|_| id)
        };
        Ok(moves.iter().map(place).collect())
    }
}
