//! Reading agents in bulk. Results line up with their ids.

use godot::meta::PackedElement;
use throng::{Agent, Remains};

use crate::driver::Driver;
use crate::driver::registry::node_of;
use crate::prelude::*;

pub const STATUS_DEAD: i32 = -1;
pub const FAILURE_NONE: i32 = 0;

impl Driver {
    /// One value of each agent, or `dead`.
    pub fn read<T: PackedElement + Copy>(
        &self,
        ids: &PackedInt64Array,
        dead: T,
        get: impl Fn(Agent) -> T,
    ) -> PackedArray<T> {
        packed(ids.as_slice().iter().map(|&id| self.sim.agent(to_id(id)).map_or(dead, &get)))
    }

    pub fn get_healths(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.read(&ids, 0.0, |agent| agent.health)
    }

    pub fn get_statuses(&self, ids: PackedInt64Array) -> PackedInt32Array {
        self.read(&ids, STATUS_DEAD, |agent| agent.status as i32)
    }

    pub fn get_moving(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.moving.into())
    }

    pub fn get_attacking(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.attacking.into())
    }

    pub fn get_pushed(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.pushed.into())
    }

    pub fn get_climbing(&self, ids: PackedInt64Array) -> PackedByteArray {
        self.read(&ids, 0, |agent| agent.climbing.into())
    }

    pub fn get_failures(&self, ids: PackedInt64Array) -> PackedInt32Array {
        self.read(&ids, FAILURE_NONE, |agent| agent.failure.map_or(FAILURE_NONE, |reason| reason as i32))
    }

    /// The node of the target that an agent chases.
    pub fn target_node_of(&self, id: i64) -> Option<InstanceId> {
        node_of(&self.registry.targets, self.sim.agent(to_id(id))?.target?)
    }

    pub fn group_node_of(&self, id: i64) -> Option<InstanceId> {
        let group = self.sim.agent(to_id(id)).map(|agent| agent.group).or_else(|| Some(self.remains(id)?.group));
        node_of(&self.registry.groups, group?)
    }

    /// What is left of an agent that died or was collected, while the tick's signals go out.
    pub(super) fn remains(&self, id: i64) -> Option<&Remains> {
        self.sim.events().remains_of(to_id(id)).filter(|_| self.frames.is_emitting)
    }
}
