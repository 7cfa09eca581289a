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
        packed(self.sim.reading(&to_ids(ids)).map(|id| self.sim.agent(id).map_or(dead, &get)))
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

    /// The node of the target that each agent chases.
    pub fn target_nodes(&self, ids: &PackedInt64Array) -> Vec<Option<InstanceId>> {
        let node = |id| node_of(&self.registry.targets, self.sim.agent(id)?.target?);
        self.sim.reading(&to_ids(ids)).map(node).collect()
    }

    pub fn group_nodes(&self, ids: &PackedInt64Array) -> Vec<Option<InstanceId>> {
        let group = |id: i64| self.sim.group_of(to_id(id)).or_else(|| Some(self.remains(id)?.group));
        ids.as_slice().iter().map(|&id| node_of(&self.registry.groups, group(id)?)).collect()
    }

    /// What is left of an agent that died or was collected, while the tick's signals go out.
    pub(super) fn remains(&self, id: i64) -> Option<&Remains> {
        self.sim.events().remains_of(to_id(id)).filter(|_| self.frames.is_emitting)
    }
}
