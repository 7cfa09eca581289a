//! What scripts can ask. None of it changes the simulation's future.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// How many ticks have run.
    #[func]
    fn get_tick(&mut self) -> i64 {
        self.driver.sim().tick() as i64
    }

    /// A hash of the whole simulation state. Two worlds have the same checksum if they have had the same calls between
    /// the same ticks.
    #[func]
    fn get_checksum(&mut self) -> i64 {
        self.driver.whole_sim().checksum() as i64
    }

    /// How many agents are alive.
    #[func]
    fn get_agent_count(&mut self) -> i64 {
        self.driver.sim().agent_count() as i64
    }

    /// The ids of all living agents, ascending.
    #[func]
    fn get_agents(&mut self) -> PackedInt64Array {
        from_ids(&self.driver.sim().agents(&[]))
    }

    /// Whether [param id] names a living agent.
    #[func]
    fn is_alive(&mut self, id: i64) -> bool {
        self.driver.sim().is_alive(to_id(id))
    }

    /// The global position of each agent's {feet|centre}. A dead id reads as NaN.
    #[func]
    fn get_positions(&mut self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.driver.read(&ids, SpaceND::NOWHERE, |agent| self.space().vector(agent.position))
    }

    /// The global position at which each agent is drawn in this frame, after interpolation between two ticks. Use it
    /// for a camera, a label or an effect that follows an agent. A dead id reads as NaN.
    #[func]
    fn get_drawn_positions(&mut self, ids: PackedInt64Array) -> PackedVectorNArray {
        let (space, blend) = (self.space(), self.driver.blend());
        let (sim, ids) = (self.driver.sim(), to_ids(&ids));
        let drawn = sim.reading(&ids).map(|id| throng::view::drawn_position(sim, id, blend));
        packed(drawn.map(|drawn| drawn.map_or(SpaceND::NOWHERE, |position| space.vector(position))))
    }

    /// Each agent's velocity, in {metres|pixels} per second. A dead id reads as zero.
    #[func]
    fn get_velocities(&mut self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.driver.read(&ids, VectorN::ZERO, |agent| self.space().vector(agent.velocity))
    }

    /// The unit direction that each agent faces. A dead id reads as zero.
    #[func]
    fn get_facings(&mut self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.driver.read(&ids, VectorN::ZERO, |agent| SpaceND::direction(agent.facing))
    }

    /// The unit direction from each agent's feet to its head. That is up, or out from the wall for an agent that is
    /// climbing. A dead id reads as zero. {|In 2D the direction is always zero.}
    #[func]
    fn get_up_directions(&mut self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.driver.read(&ids, VectorN::ZERO, |agent| SpaceND::direction(agent.up))
    }

    /// Each agent's health. A dead id reads as 0.
    #[func]
    fn get_healths(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_healths(ids)
    }

    /// The target that each agent chases, or null.
    #[func]
    fn get_targets(&mut self, ids: PackedInt64Array) -> Array<Option<Gd<ThrongTargetND>>> {
        each_live(self.driver.target_nodes(&ids))
    }

    /// Where each agent is heading: its target's position, or the point that it was sent to. An agent with no goal
    /// reads as NaN.
    #[func]
    fn get_target_positions(&mut self, ids: PackedInt64Array) -> PackedVectorNArray {
        self.driver
            .read(&ids, SpaceND::NOWHERE, |agent| agent.goal.map_or(SpaceND::NOWHERE, |goal| self.space().vector(goal)))
    }

    /// Each agent's group, or null for a dead id.
    #[func]
    fn get_agent_groups(&mut self, ids: PackedInt64Array) -> Array<Option<Gd<ThrongGroupND>>> {
        each_live(self.driver.group_nodes(&ids))
    }

    /// What each agent is doing, as one of the [code]STATUS[/code] constants.
    #[func]
    fn get_statuses(&mut self, ids: PackedInt64Array) -> PackedInt32Array {
        self.driver.get_statuses(ids)
    }

    /// 0 for each agent that [method set_moving] holds in place, and 1 for each that is free to move. This does not say
    /// whether an agent is walking; for that, use [method get_velocities].
    #[func]
    fn get_moving(&mut self, ids: PackedInt64Array) -> PackedByteArray {
        self.driver.get_moving(ids)
    }

    /// 1 for each agent whose target is within its attack range, with nothing solid between them. 0 for the rest.
    #[func]
    fn get_attacking(&mut self, ids: PackedInt64Array) -> PackedByteArray {
        self.driver.get_attacking(ids)
    }

    /// 1 for each agent that a heavier agent is shoving, and 0 for the rest.
    #[func]
    fn get_pushed(&mut self, ids: PackedInt64Array) -> PackedByteArray {
        self.driver.get_pushed(ids)
    }

    /// 1 for each agent that is on a wall or a ceiling, and 0 for the rest.
    #[func]
    fn get_climbing(&mut self, ids: PackedInt64Array) -> PackedByteArray {
        self.driver.get_climbing(ids)
    }

    /// The age in ticks of the oldest target position that any agent within [param distance] of its goal is following a
    /// flow field to. It looks at every moving agent.
    #[func]
    fn _get_field_age(&mut self, distance: f32) -> i64 {
        let metres = distance / self.space().unit;
        self.driver.whole_sim().field_age(metres) as i64
    }

    /// For how many milliseconds in all more than one of its threads has had work.
    #[func]
    fn _get_shared_time(&mut self) -> f64 {
        self.driver.whole_sim().shared_time().as_secs_f64() * 1e3
    }
}
