//! Agents that a node stands in for.

use throng::{Agent, AgentId, Command};

use crate::nodes::prelude::*;

pub(super) struct Puppet {
    node: InstanceId,
    /// Whether the world made the node, and so frees it.
    is_own: bool,
    /// Whether the agent has died, which leaves the node to the game.
    has_died: bool,
}

impl Puppet {
    /// Frees its node if that is the world's own, and returns false.
    pub fn discard(&self) -> bool {
        live::<Node>((self.is_own && !self.has_died).then_some(self.node))
            .into_iter()
            .for_each(|mut node| node.queue_free());
        false
    }
}

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Puts a new instance of [param scene] in an agent's place, under the world, and returns it. See
    /// [method swap_to_node]. [method swap_back] and [method despawn] free it.
    #[func(gd_self)]
    fn swap_to_scene(mut this: Gd<Self>, id: i64, scene: Option<Gd<PackedScene>>) -> Option<Gd<NodeND>> {
        let swappable = this.bind().swappable(id);
        report(&this, "swap_to_scene", swappable)?;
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
        let node = node.filter(Gd::is_instance_valid).ok_or("node is null; give the node that is to stand in");
        let Some(mut node) = report(&this, "swap_to_node", node) else { return };
        if let Some(placed) = Self::swap(this, "swap_to_node", id, &node, false) {
            if node.is_inside_tree() { node.set_global_transform(placed) } else { node.set_transform(placed) }
        }
    }

    /// Brings an agent back where its node is, to do as its group does.
    #[func]
    fn swap_back(&mut self, id: i64) {
        self.follow_puppet(to_id(id));
        let Some(puppet) = self.arsenal.puppets.remove(&to_id(id)) else { return };
        if !self.follows() {
            self.send("swap_back", Command::SetPuppet(to_id(id), false));
        }
        puppet.discard();
    }

    /// The node that stands in for an agent, or null. It still answers during [signal agents_died].
    #[func]
    pub(super) fn get_agent_node(&self, id: i64) -> Option<Gd<NodeND>> {
        live(self.arsenal.puppets.get(&to_id(id)).map(|puppet| puppet.node))
    }

    /// The agent that [param node] stands in for, or 0. It is known by the time that the node enters the tree.
    #[func]
    fn get_node_agent(&self, node: Option<Gd<Node>>) -> i64 {
        let node = node.as_ref().map(Gd::instance_id_unchecked);
        self.arsenal.puppets.iter().find(|(_, puppet)| Some(puppet.node) == node).map_or(0, |(id, _)| id.0 as i64)
    }
}

#[twins]
impl ThrongWorldND {
    fn swappable(&self, id: i64) -> Result<Agent, String> {
        if self.get_agent_node(id).is_some() {
            return Err(format!("agent {id} is swapped already; call swap_back first"));
        }
        self.sim.agent(to_id(id)).ok_or_else(|| format!("{id} names no living agent"))
    }

    /// Ties the agent to `node`, and says where that is to go.
    fn swap(mut this: Gd<Self>, call: &str, id: i64, node: &Gd<NodeND>, is_own: bool) -> Option<TransformND> {
        let mut world = this.is_instance_valid().then(|| this.bind_mut())?;
        let agent = report(&world.base(), call, world.swappable(id))?;
        if !world.follows() {
            world.send(call, Command::SetPuppet(to_id(id), true))?;
        }
        world.arsenal.puppets.insert(to_id(id), Puppet { node: node.instance_id(), is_own, has_died: false });
        let (position, facing) = (world.space.vector(agent.position), agent.facing);
        in_3d! { let turned = Transform3D::new(Basis::from_axis_angle(Vector3::UP, (-facing.x).atan2(-facing.z)), position); }
        in_2d! { let turned = Transform2D::from_angle_origin(facing.z.atan2(facing.x), position); }
        Some(turned.scaled_local(node.get_scale()))
    }

    fn follow_puppet(&mut self, id: AgentId) {
        let position =
            self.get_agent_node(id.0 as i64).filter(|_| !self.follows()).map(|node| self.space.position_of(&node));
        if let Some(position) =
            position.filter(|&position| self.sim.agent(id).is_some_and(|it| it.position != position))
        {
            _ = self.apply(Command::Teleport(vec![(id, position)]));
        }
    }

    pub(super) fn follow_puppets(&mut self) {
        for id in Vec::from_iter(self.arsenal.puppets.keys().copied()) {
            match (self.sim.is_alive(id), self.get_agent_node(id.0 as i64)) {
                (true, Some(_)) => self.follow_puppet(id),
                (true, None) => self.swap_back(id.0 as i64),
                (false, _) => {}
            }
        }
    }

    /// Forgets the nodes of agents whose deaths have been announced, or that were despawned.
    pub(super) fn bury_puppets(&mut self) {
        let events = self.sim.events();
        self.arsenal.puppets.retain(|&id, puppet| {
            puppet.has_died |= events.remains_of(id).is_some();
            let stays = self.sim.is_alive(id) || events.remains_of(id).is_some();
            stays || puppet.discard()
        });
    }
}
