//! How a level, a group or any other node finds its world.

use std::marker::PhantomData;

use godot::classes::Engine;
use godot::obj::WithBaseField;

use crate::nodes::prelude::*;

/// The scene-tree group that holds every node that wants a world.
const MEMBERS: &str = "_throng_members";

/// A world of either kind.
pub trait Host: WithBaseField + Inherits<Node> {
    /// The scene-tree group that holds every world of its kind.
    const WORLDS: &str;
    const MISSING: &str;

    /// Takes a member out of the world.
    fn dismiss(&mut self, node: InstanceId);
}

/// A node that wants a world.
pub trait Member {
    /// The world that it belongs to now.
    fn home(&self) -> Option<InstanceId>;
    /// Looks for its world again, and brings that up to date.
    fn rejoin(&mut self);
}

/// A node's tie to a world. It holds ids and not objects, because either end may be freed first.
pub struct Membership<W> {
    /// The node's `world` property.
    pub chosen: Option<InstanceId>,
    joined: Option<InstanceId>,
    kind: PhantomData<W>,
}

impl<W> Default for Membership<W> {
    fn default() -> Self {
        Self { chosen: None, joined: None, kind: PhantomData }
    }
}

impl<W: Host> Membership<W> {
    /// The world that `node` belongs to now: the chosen one, the one above it, or the tree's only one.
    pub fn find(&self, node: &Node) -> Option<Gd<W>> {
        let above =
            || std::iter::successors(node.get_parent(), |node| node.get_parent()).find_map(|node| node.try_cast().ok());
        let in_tree = || {
            let worlds = node.is_inside_tree().then(|| node.get_tree().get_nodes_in_group(W::WORLDS))?;
            // A world that is on its way out does not make its successor ambiguous.
            let mut staying = worlds.iter_shared().filter(|world| !world.is_queued_for_deletion());
            let only = staying.next().filter(|_| staying.next().is_none());
            worlds.iter_shared().find(|world| Some(world.instance_id()) == self.joined).or(only)?.try_cast().ok()
        };
        live(self.chosen).or_else(above).or_else(in_tree)
    }

    /// Remembers that `node` is in `world`, and takes it out of any other. In the editor nothing is simulated.
    pub fn join(&mut self, node: InstanceId, world: Gd<W>) -> Option<Gd<W>> {
        if Engine::singleton().is_editor_hint() {
            return None;
        }
        if self.joined != Some(world.instance_id()) {
            self.leave(node);
        }
        self.joined = Some(world.instance_id());
        Some(world)
    }

    /// Takes `node` out of its world at once.
    pub fn leave(&mut self, node: InstanceId) {
        live::<W>(self.joined.take()).into_iter().for_each(|mut world| world.bind_mut().dismiss(node));
    }

    /// Lets a world that enters the tree later find `node`, and warns if it cannot tell which of several is meant.
    pub fn enlist(&self, node: &mut Node) {
        node.add_to_group(MEMBERS);
        let several = node.get_tree().get_node_count_in_group(W::WORLDS) > 1;
        if several && self.find(node).is_none() && !Engine::singleton().is_editor_hint() {
            godot_warn!("{}: the tree has several worlds; set its `world` to one of them.", describe(node));
        }
    }
}

fn member(node: InstanceId) -> Option<DynGd<Node, dyn Member>> {
    live::<Node>(Some(node))?.try_dynify().ok()
}

/// Every member in `tree`.
pub fn all(tree: &Gd<SceneTree>) -> Vec<InstanceId> {
    tree.get_nodes_in_group(MEMBERS).iter_shared().map(|node| node.instance_id()).collect()
}

/// The worlds of both kinds in `tree`, but for those on their way out.
pub fn worlds(tree: &Gd<SceneTree>) -> Vec<InstanceId> {
    let all = [ThrongWorld2D::WORLDS, ThrongWorld3D::WORLDS].map(|group| tree.get_nodes_in_group(group));
    let staying = all.iter().flat_map(Array::iter_shared).filter(|world| !world.is_queued_for_deletion());
    staying.map(|world| world.instance_id()).collect()
}

/// Has each of `members` look for its world again.
pub fn rally(members: Vec<InstanceId>) {
    members.into_iter().filter_map(member).for_each(|mut member| member.dyn_bind_mut().rejoin());
}

/// Whether the member `node` still belongs to `world`.
pub fn belongs(node: InstanceId, world: InstanceId) -> bool {
    member(node).is_some_and(|member| member.dyn_bind().home() == Some(world))
}
