//! Agents that a node stands in for.

use crate::driver::refuses_thread;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Puts a new instance of [param scene] in an agent's place, under the world, and returns it. See
    /// [method swap_to_node]. [method swap_back] and [method despawn] free it.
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

    /// Moves [param node] to an agent and has it stand in: a boss, a ragdoll, someone to talk to. The agent is no longer
    /// drawn and does nothing, but keeps its id, health and fields, follows the node, and can be found and hurt.
    /// Freeing the node swaps it back. If the agent dies, the node is left to you.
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

    /// Brings an agent back where its node is, to do as its group does.
    #[func]
    fn swap_back(&mut self, id: i64) {
        if !self.driver.refuses_thread("swap_back") {
            self.driver.swap_back(to_id(id));
        }
    }

    /// The node that stands in for an agent, or null. It still answers during [signal agents_died].
    #[func]
    pub(super) fn get_agent_node(&mut self, id: i64) -> Option<Gd<NodeND>> {
        live(self.driver.swapped_node(to_id(id)))
    }

    /// The agent that [param node] stands in for, or 0. It is known by the time that the node enters the tree.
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
