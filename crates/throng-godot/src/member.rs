//! How a level, a group or a target finds its world.

use godot::classes::{Engine, Node, Node3D};
use godot::prelude::*;

use crate::group::ThrongGroup3D;
use crate::level::ThrongLevel3D;
use crate::target::ThrongTarget3D;
use crate::world::ThrongWorld3D;

/// The scene-tree groups that hold every world, and every node that wants one.
pub const WORLDS: &str = "_throng_worlds";
const MEMBERS: &str = "_throng_members";

pub const NO_WORLD: &str =
    "it has no world; put it under a ThrongWorld3D, or set its `world`, or have just one world in the tree";

/// A node's tie to a world. It holds ids and not objects, because either end may be freed first.
#[derive(Default)]
pub struct Membership {
    /// The node's `world` property.
    pub chosen: Option<InstanceId>,
    joined: Option<InstanceId>,
}

pub fn live<T: GodotClass>(id: Option<InstanceId>) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id?).ok()
}

impl Membership {
    /// The world that `node` belongs to now: the chosen one, the one above it, or the tree's only one.
    pub fn find(&self, node: &Node) -> Option<Gd<ThrongWorld3D>> {
        let above =
            || std::iter::successors(node.get_parent(), |node| node.get_parent()).find_map(|node| node.try_cast().ok());
        let in_tree = || {
            let worlds = node.is_inside_tree().then(|| node.get_tree().get_nodes_in_group(WORLDS))?;
            // A world that is on its way out does not make its successor ambiguous.
            let mut staying = worlds.iter_shared().filter(|world| !world.is_queued_for_deletion());
            let only = staying.next().filter(|_| staying.next().is_none());
            worlds.iter_shared().find(|world| Some(world.instance_id()) == self.joined).or(only)?.try_cast().ok()
        };
        live(self.chosen).or_else(above).or_else(in_tree)
    }

    /// Like [`Self::find`], and remembers the world. In the editor nothing is simulated, so there is none.
    pub fn join(&mut self, node: &Gd<Node3D>) -> Option<Gd<ThrongWorld3D>> {
        let found = self.find(node).filter(|_| !Engine::singleton().is_editor_hint());
        let left = live::<ThrongWorld3D>(self.joined).filter(|left| found.as_ref().is_some_and(|found| found != left));
        left.into_iter().for_each(|mut left| left.bind_mut().dismiss(node.instance_id()));
        self.joined = found.as_ref().map(Gd::instance_id).or(self.joined);
        found
    }

    /// Takes `node` out of its world at once.
    pub fn leave(&mut self, node: InstanceId) {
        live::<ThrongWorld3D>(self.joined.take()).into_iter().for_each(|mut world| world.bind_mut().dismiss(node));
    }
}

/// Lets a world that enters the tree later find `node`.
pub fn enlist(node: &mut Node) {
    node.add_to_group(MEMBERS);
}

/// Has each member in `tree` look for its world again.
pub fn rally(tree: &Gd<SceneTree>) {
    for node in tree.get_nodes_in_group(MEMBERS).iter_shared() {
        match_class! { node,
            mut level @ ThrongLevel3D => drop(level.bind_mut().join()),
            mut group @ ThrongGroup3D => drop(group.bind_mut().join()),
            mut target @ ThrongTarget3D => drop(target.bind_mut().join()),
            _ => {}
        }
    }
}

/// Whether the member `node` still belongs to `world`.
pub fn belongs(node: InstanceId, world: InstanceId) -> bool {
    let Some(node) = live::<Node>(Some(node)) else { return false };
    let found = match_class! { node.clone(),
        level @ ThrongLevel3D => level.bind().membership.find(&node),
        group @ ThrongGroup3D => group.bind().membership.find(&node),
        target @ ThrongTarget3D => target.bind().membership.find(&node),
        _ => None,
    };
    found.is_some_and(|found| found.instance_id() == world)
}
