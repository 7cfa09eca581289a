//! What scripts can ask. None of it changes the simulation's future.

use godot::meta::PackedElement;
use throng::{Agent, GroupId};

use crate::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// How many ticks have run.
    #[func]
    fn get_tick(&self) -> i64 {
        self.sim.tick() as i64
    }

    /// A hash of the whole state. Two worlds that have had the same calls between the same ticks agree on it.
    #[func]
    fn get_checksum(&self) -> i64 {
        self.sim.checksum() as i64
    }

    /// How many agents are alive.
    #[func]
    fn get_agent_count(&self) -> i64 {
        self.sim.agent_count() as i64
    }

    /// The ids of all living agents, ascending.
    #[func]
    fn get_agents(&self) -> PackedInt64Array {
        from_ids(&self.sim.agents(&[]))
    }

    /// Whether [param id] names a living agent.
    #[func]
    fn is_alive(&self, id: i64) -> bool {
        self.sim.is_alive(to_id(id))
    }

    /// The agents whose bodies touch a {sphere|circle}, ascending by id. [method ThrongGroupND.query_radius] finds one group's.
    #[func]
    fn query_radius(&self, center: VectorN, radius: f32) -> PackedInt64Array {
        self.find_within(center, radius, &[])
    }

    /// The [param count] agents whose {feet|centres} are nearest to [param center], nearest first and then by id; only those
    /// within [param max_distance], unless that is 0. [method ThrongGroupND.query_nearest] finds one group's.
    #[func]
    fn query_nearest(
        &self,
        center: VectorN,
        #[opt(default = 1)] count: i64,
        #[opt(default = 0.0)] max_distance: f32,
    ) -> PackedInt64Array {
        self.find_nearest(center, count, max_distance, &[])
    }

    /// Where each agent's {feet are|centre is}. A dead id reads as NaN.
    #[func]
    fn get_positions(&self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.read(&ids, SpaceND::NOWHERE, |agent| self.space().vector(agent.position))
    }

    /// Each agent's velocity. A dead id reads as zero.
    #[func]
    fn get_velocities(&self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.read(&ids, VectorN::ZERO, |agent| self.space().vector(agent.velocity))
    }

    /// The unit direction that each agent faces. A dead id reads as zero.
    #[func]
    fn get_facings(&self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.read(&ids, VectorN::ZERO, |agent| SpaceND::direction(agent.facing))
    }

    /// The unit direction from each agent's feet to its head: up, or out from the wall that it climbs. A dead id reads
    /// as zero. {|In 2D it is always zero.}
    #[func]
    fn get_up_directions(&self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.read(&ids, VectorN::ZERO, |agent| SpaceND::direction(agent.up))
    }

    /// Each agent's health. A dead id reads as 0.
    #[func]
    fn get_healths(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.read(&ids, 0.0, |agent| agent.health)
    }

    /// The target that each agent chases, or null.
    #[func]
    fn get_targets(&self, ids: PackedInt64Array) -> Array<Option<Gd<ThrongTargetND>>> {
        let node = |agent: Agent| {
            self.roster.targets.iter().find(|member| Some(member.1) == agent.target).map(|member| member.0)
        };
        ids.as_slice().iter().map(|&id| live(self.sim.agent(to_id(id)).and_then(node))).collect()
    }

    /// Where each agent is heading: its target's position, or the point that it was sent to. NaN if nowhere.
    #[func]
    fn get_target_positions(&self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.read(&ids, SpaceND::NOWHERE, |agent| agent.goal.map_or(SpaceND::NOWHERE, |goal| self.space.vector(goal)))
    }

    /// Each agent's group, or null for a dead id.
    #[func]
    fn get_agent_groups(&self, ids: PackedInt64Array) -> Array<Option<Gd<ThrongGroupND>>> {
        let node =
            |agent: Agent| self.roster.groups.iter().find(|member| member.1 == agent.group).map(|member| member.0);
        ids.as_slice().iter().map(|&id| live(self.sim.agent(to_id(id)).and_then(node))).collect()
    }

    /// Why each agent does what it does, as one of the [code]STATUS[/code] constants.
    #[func]
    fn get_statuses(&self, ids: PackedInt64Array) -> PackedInt32Array {
        self.read(&ids, Self::STATUS_DEAD, |agent| agent.status as i32)
    }

    /// 1 for each agent whose [code]moving[/code] flag is set, which it is until [method set_moving] clears it.
    #[func]
    fn get_moving(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.moving.into())
    }

    /// 1 for each agent whose target is within its attack range, with nothing solid between.
    #[func]
    fn get_attacking(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.attacking.into())
    }

    /// 1 for each agent that a heavier one is shoving.
    #[func]
    fn get_pushed(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.pushed.into())
    }

    /// 1 for each agent that is on a wall or a ceiling.
    #[func]
    fn get_climbing(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.climbing.into())
    }

    /// The age in ticks of the oldest target position that any agent within [param distance] of its goal is following a
    /// flow field to. It looks at every moving agent.
    #[func]
    fn get_field_age(&self, distance: f32) -> i64 {
        self.sim.field_age(distance / self.space.unit) as i64
    }
}

#[twins]
impl ThrongWorldND {
    pub(super) fn read<T: PackedElement + Copy>(
        &self,
        ids: &PackedInt64Array,
        dead: T,
        get: impl Fn(Agent) -> T,
    ) -> PackedArray<T> {
        packed(ids.as_slice().iter().map(|&id| self.sim.agent(to_id(id)).map_or(dead, &get)))
    }

    pub(crate) fn find_within(&self, center: VectorN, radius: f32, groups: &[GroupId]) -> PackedInt64Array {
        let found = self.sim.query_radius(self.space.point(center), radius / self.space.unit, groups);
        from_ids(&report(&self.base(), "query_radius", self.space.told(found)).unwrap_or_default())
    }

    pub(crate) fn find_nearest(
        &self,
        center: VectorN,
        count: i64,
        max_distance: f32,
        groups: &[GroupId],
    ) -> PackedInt64Array {
        let range = if max_distance == 0.0 { f32::MAX } else { max_distance / self.space.unit };
        let find =
            |count| self.space.told(self.sim.query_nearest(self.space.point(center), count as usize, range, groups));
        from_ids(&report(&self.base(), "query_nearest", to_count("count", count).and_then(find)).unwrap_or_default())
    }
}
