//! How a level, a group or any other node finds its world.

use godot::classes::Engine;

use super::{Classes, WorldHandle};
use crate::prelude::*;

/// The scene-tree group that holds every node that wants a world.
const MEMBERS: &str = "_throng_members";

/// The scene-tree group that holds every world of `dimension`.
pub fn world_group(dimension: Dimension) -> &'static str {
    dimension.pick("_throng_worlds_2d", "_throng_worlds_3d")
}

/// The error of a call that needs a world.
pub fn no_world(dimension: Dimension) -> &'static str {
    if !godot::init::is_main_thread() {
        return "it has no world that this thread may use";
    }
    dimension.pick(
        "it has no world; put it under a ThrongWorld2D, or set its `world`, or have just one world in the tree",
        "it has no world; put it under a ThrongWorld3D, or set its `world`, or have just one world in the tree",
    )
}

/// A node that wants a world.
pub trait Member {
    /// The world that it belongs to now.
    fn home(&self) -> Option<InstanceId>;
    /// Looks for its world again, and brings that up to date.
    fn rejoin(&mut self);
}

/// A node's tie to a world. It holds ids and not objects, because either end may be freed first.
pub struct Membership {
    classes: &'static dyn Classes,
    /// The node's `world` property.
    pub chosen: Option<InstanceId>,
    joined: Option<InstanceId>,
}

impl Membership {
    pub fn new(classes: &'static dyn Classes) -> Self {
        Self { classes, chosen: None, joined: None }
    }

    /// The world that `node` belongs to now: the chosen one, the one above it, or the tree's only one.
    pub fn find_id(&self, node: &Node) -> Option<InstanceId> {
        let chosen = self.chosen.filter(|chosen| chosen.lookup_validity());
        chosen.or_else(|| self.find_above(node)).or_else(|| self.find_in_tree(node))
    }

    pub fn find(&self, node: &Node) -> Option<WorldHandle> {
        self.classes.world(self.find_id(node)?)
    }

    fn find_above(&self, node: &Node) -> Option<InstanceId> {
        let mut above = std::iter::successors(node.get_parent(), |node| node.get_parent());
        above.find(|node| self.classes.is_world(node.clone())).map(|world| world.instance_id())
    }

    fn find_in_tree(&self, node: &Node) -> Option<InstanceId> {
        if !node.is_inside_tree() {
            return None;
        }
        let worlds = node.get_tree().get_nodes_in_group(self.world_group());
        // A world that is on its way out does not make its successor ambiguous.
        let mut staying = worlds.iter_shared().filter(|world| !world.is_queued_for_deletion());
        let only = staying.next().filter(|_| staying.next().is_none());
        let world = worlds.iter_shared().find(|world| Some(world.instance_id()) == self.joined).or(only)?;
        let id = world.instance_id();
        self.classes.is_world(world).then_some(id)
    }

    fn world_group(&self) -> &'static str {
        world_group(self.classes.usual_space().dimension)
    }

    /// Remembers that `node` is in `world`, and takes it out of any other. In the editor only previews are simulated.
    pub fn join(&mut self, node: InstanceId, world: WorldHandle) -> Option<WorldHandle> {
        if Engine::singleton().is_editor_hint() && !world.dyn_bind().is_preview {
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
        if let Some(joined) = self.joined.take()
            && let Some(mut world) = self.classes.world(joined)
        {
            world.dyn_bind_mut().remove_node(node);
        }
    }

    /// Lets a world that enters the tree later find `node`, and warns if it cannot tell which of several is meant.
    pub fn enlist(&self, node: &mut Node) {
        node.add_to_group(MEMBERS);
        let several = node.get_tree().get_node_count_in_group(self.world_group()) > 1;
        if several && self.find_id(node).is_none() && !Engine::singleton().is_editor_hint() {
            godot_warn!("{}: the tree has several worlds; set its `world` to one of them.", describe(node));
        }
    }
}

fn member(node: InstanceId) -> Option<DynGd<Node, dyn Member>> {
    live::<Node>(Some(node))?.try_dynify().ok()
}

pub fn all_members(tree: &Gd<SceneTree>) -> Vec<InstanceId> {
    tree.get_nodes_in_group(MEMBERS).iter_shared().map(|node| node.instance_id()).collect()
}

/// The worlds of both dimensions in `tree`, but for those on their way out.
pub fn all_worlds(tree: &Gd<SceneTree>) -> Vec<InstanceId> {
    let all = [Dimension::Two, Dimension::Three].map(|dimension| tree.get_nodes_in_group(world_group(dimension)));
    let staying = all.iter().flat_map(Array::iter_shared).filter(|world| !world.is_queued_for_deletion());
    staying.map(|world| world.instance_id()).collect()
}

/// Has each of `members` look for its world again. That world must not be borrowed.
pub fn rejoin(members: Vec<InstanceId>) {
    for mut node in members.into_iter().filter_map(member) {
        node.dyn_bind_mut().rejoin();
    }
}

/// Whether the member `node` still belongs to `world`.
pub(super) fn belongs(node: InstanceId, world: InstanceId) -> bool {
    member(node).is_some_and(|member| member.dyn_bind().home() == Some(world))
}
