//! Agents that a node stands in for.

use crate::driver::refuses_thread;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Replaces an agent with a new instance of [param scene], and returns the instance. The instance becomes a child
    /// of the world. [method swap_back] and [method despawn] free it. [method swap_to_node] describes what happens to
    /// the agent meanwhile.
    #[func(gd_self)]
    fn swap_to_scene(mut this: Gd<Self>, id: i64, scene: Option<Gd<PackedScene>>) -> Option<Gd<NodeND>> {
        if refuses_thread(this.upcast_ref(), this.upcast_ref(), "swap_to_scene") {
            return None;
        }
        this.bind().driver.swappable("swap_to_scene", id)?;
        let root = scene.filter(|scene| scene.can_instantiate()).and_then(|scene| scene.instantiate());
        let node = root.and_then(|root| root.try_cast::<NodeND>().map_err(Gd::free).ok());
        let mut node = report(&this, "swap_to_scene", node.ok_or("the scene's root must be a NodeND"))?;
        // Its scripts have run, and may have done anything.
        let Some(placed) = Self::swap(this.clone(), "swap_to_scene", id, &node, true) else {
            node.free();
            return None;
        };
        node.set_transform(SpaceND::global_transform(&this.clone().upcast::<NodeND>()).affine_inverse() * placed);
        this.add_child(&node);
        Some(node).filter(Gd::is_instance_valid)
    }

    /// Replaces an agent with a node of yours, such as a boss, a ragdoll or someone to talk to. [param node] is moved
    /// to the agent's position.
    ///
    /// The agent is no longer drawn and does nothing by itself, and its position follows the node. It keeps its id,
    /// health and fields, and can still be found and damaged.
    ///
    /// [method swap_back], or freeing the node, returns the agent to the crowd. If the agent dies, the node is yours to
    /// free.
    #[func(gd_self)]
    fn swap_to_node(this: Gd<Self>, id: i64, node: Option<Gd<NodeND>>) {
        if refuses_thread(this.upcast_ref(), this.upcast_ref(), "swap_to_node") {
            return;
        }
        let node = node.filter(Gd::is_instance_valid).ok_or("node is null; give the node that is to stand in");
        let Some(mut node) = report(&this, "swap_to_node", node) else { return };
        if let Some(placed) = Self::swap(this, "swap_to_node", id, &node, false) {
            if node.is_inside_tree() { node.set_global_transform(placed) } else { node.set_transform(placed) }
        }
    }

    /// Undoes [method swap_to_scene] or [method swap_to_node]. The agent reappears at its node's position, and goes
    /// back to its group's behaviour.
    #[func]
    fn swap_back(&mut self, id: i64) {
        if !self.driver.refuses_thread("swap_back") {
            self.driver.swap_back(to_id(id));
        }
    }

    /// The node that an agent is swapped for, or null. This still works for a dead agent during [signal agents_died].
    /// See [method swap_to_node].
    #[func]
    pub(super) fn get_agent_node(&mut self, id: i64) -> Option<Gd<NodeND>> {
        live(self.driver.swapped_node(to_id(id)))
    }

    /// The id of the agent that is swapped for [param node], or 0 for none. An instance from [method swap_to_scene] can
    /// call this as soon as it enters the tree.
    #[func]
    fn get_node_agent(&mut self, node: Option<Gd<Node>>) -> i64 {
        node.and_then(|node| self.driver.swapped_agent(node.instance_id_unchecked())).map_or(0, |id| id.0 as i64)
    }
}

#[twins]
impl ThrongWorldND {
    /// Ties the agent to `node`, and says where that is to go.
    fn swap(mut this: Gd<Self>, call: &str, id: i64, node: &Gd<NodeND>, is_own: bool) -> Option<TransformND> {
        let mut world = this.is_instance_valid().then(|| this.bind_mut())?;
        let agent = world.driver.swap(call, id, node.instance_id(), is_own)?;
        let position = world.space().vector(agent.position);
        let facing = agent.facing;
        in_3d! { let turned = Transform3D::new(Basis::from_axis_angle(Vector3::UP, (-facing.x).atan2(-facing.z)), position); }
        in_2d! { let turned = Transform2D::from_angle_origin(facing.z.atan2(facing.x), position); }
        Some(turned.scaled_local(node.get_scale()))
    }
}
