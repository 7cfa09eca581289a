//! Scenes that run, but cannot do what they were made for. Each is reported once.

use throng::glam::Vec3;
use throng::{AgentId, AttackKind, GroupId, Movement, Status};

use super::Driver;
use super::registry::node_of;
use crate::prelude::*;

/// Routes are checked for a spawn of at least this many agents, this many seconds after it.
const LEAST_SPAWN: usize = 16;
const SPAWN_WAIT: u32 = 2;
/// A tick's step is four of the least steps of a coordinate that is this many times as large.
const STEPS_IN_RANGE: f32 = (1 << 21) as f32;

#[derive(Default)]
pub(super) struct Advice {
    lacks_level: bool,
    is_far: bool,
    /// The spawns that are yet to be checked, each with the tick at which it is due.
    spawns: Vec<(GroupId, u64, Vec<AgentId>)>,
    /// The groups whose first large spawn has been seen.
    spawned: Vec<GroupId>,
}

impl Driver {
    /// Before each tick.
    pub(super) fn advise(&mut self) {
        let is_on_plane = self.sim.level().is_none() && !self.awaits_a_bake();
        let lacks_level = is_on_plane && !self.registry.fixtures.is_empty();
        if !std::mem::replace(&mut self.advice.lacks_level, lacks_level) && lacks_level {
            let level = self.space.dimension.class("ThrongLevel");
            self.show_error(
                "ticking",
                &format!("its obstacles, zones and links do nothing without a level; add a {level} and bake it"),
            );
        }
        let tick = self.sim.tick();
        for (group, _, ids) in Vec::from_iter(self.advice.spawns.extract_if(.., |spawn| spawn.1 <= tick)) {
            self.check_routes(group, ids);
        }
    }

    pub(super) fn note_spawn(&mut self, group: GroupId, ids: &[AgentId]) {
        if ids.len() >= LEAST_SPAWN && !self.advice.spawned.contains(&group) {
            self.advice.spawned.push(group);
            self.check_routes_later(group, ids.to_vec());
        }
    }

    fn check_routes_later(&mut self, group: GroupId, ids: Vec<AgentId>) {
        let due = self.sim.tick() + u64::from(SPAWN_WAIT * self.sim.settings().tick_rate);
        self.advice.spawns.push((group, due, ids));
    }

    fn check_routes(&mut self, group: GroupId, ids: Vec<AgentId>) {
        let besieges = self.sim.group(group).is_ok_and(|group| {
            group.movement == Movement::Pile || (group.attack.obstacles && group.attack.kind != AttackKind::None)
        });
        let mut statuses = ids.iter().filter_map(|&id| self.sim.agent(id)).map(|agent| agent.status).peekable();
        let is_any = statuses.peek().is_some();
        match statuses.find(|&status| status != Status::NoRoute) {
            Some(Status::WaitingForRoute) => self.check_routes_later(group, ids),
            None if is_any && !besieges => {
                let Some(node) = live::<Node>(node_of(&self.registry.groups, group)) else { return };
                godot_warn!(
                    "{}: none of the {} agents that it spawned has a route to its goal; give the goal's position to \
                     get_random_points as `connected_to`, use get_spawn_points, or move its spawner.",
                    describe(&node),
                    ids.len()
                );
            }
            _ => {}
        }
    }

    /// Warns if the agent `id`, which was put at `position`, is too far out for its steps to be stored.
    pub(super) fn check_range(&mut self, id: AgentId, position: Vec3) {
        let Some(group) = self.sim.agent(id).and_then(|agent| self.sim.group(agent.group).ok()) else { return };
        let range = group.speed / self.sim.settings().tick_rate as f32 * STEPS_IN_RANGE;
        if range > 0.0 && position.abs().max_element() > range && !std::mem::replace(&mut self.advice.is_far, true) {
            self.warn(&format!(
                "agents of that speed move wrongly beyond {:.0} from the origin; keep the game nearer, or lower tick_rate",
                range * self.space.unit
            ));
        }
    }
}
