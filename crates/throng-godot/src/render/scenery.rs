//! The nodes that the engine sorts by y together with a 2D crowd, and where each is.
//!
//! The engine does not say when a node moves, and reading thousands on each frame is slow. So a frame reads those that
//! have moved or are likely to, and a few of the rest in turn.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, sync_channel};

use godot::classes::{CanvasItem, Engine, TileMapLayer};

use crate::prelude::*;

/// How many still nodes a frame reads.
const TURNS: usize = 128;
/// A node is read on every frame for this many after it has moved.
const WATCHED_FRAMES: u64 = 600;
/// The most new nodes that wait for a frame. With that many, all are read again.
const BACKLOG: usize = 4096;

struct Item {
    id: InstanceId,
    y: f32,
    /// Whether it sorts its children.
    sorts: bool,
    /// The last frame in which it was read, and the one from which it counts as still.
    read: u64,
    still_from: u64,
    is_tile_map: bool,
    /// A body that is made to move.
    is_mobile: bool,
}

pub struct Scenery {
    root: Gd<CanvasItem>,
    items: Vec<Item>,
    places: HashMap<InstanceId, usize>,
    frame: u64,
    turn: usize,
    added: Receiver<InstanceId>,
    /// The tree, and what is connected to its `node_added`.
    listener: Option<(InstanceId, Callable)>,
}

fn for_any_thread(name: &'static str, function: impl FnMut(&[&Variant]) + Send + Sync + 'static) -> Callable {
    #[cfg(target_family = "wasm")]
    return Callable::from_fn(name, function);
    #[cfg(not(target_family = "wasm"))]
    Callable::from_sync_fn(name, function)
}

impl Scenery {
    /// That under `root`, which is in the tree and sorts by y.
    pub fn new(root: Gd<CanvasItem>) -> Self {
        let (sender, added) = sync_channel(BACKLOG);
        // The bindings warn of a closure that is connected in the editor.
        let listener = (!Engine::singleton().is_editor_hint()).then(|| {
            let note = for_any_thread("note_node", move |arguments| {
                let item = arguments.first().and_then(|node| node.try_to::<Gd<CanvasItem>>().ok());
                item.map(|item| sender.try_send(item.instance_id()));
            });
            root.get_tree().connect("node_added", &note);
            (root.get_tree().instance_id(), note)
        });
        Self { root, items: Vec::new(), places: HashMap::new(), frame: 0, turn: 0, added, listener }
    }

    pub fn is_under(&self, root: &Gd<CanvasItem>) -> bool {
        self.root.instance_id_unchecked() == root.instance_id()
    }

    /// The global y of each node.
    pub fn heights(&self) -> impl Iterator<Item = f32> {
        self.items.iter().map(|item| item.y)
    }

    /// The tile maps that sort their tiles.
    pub fn tile_maps(&self) -> impl Iterator<Item = Gd<TileMapLayer>> {
        let maps = self.items.iter().filter(|item| item.is_tile_map && item.sorts);
        maps.filter_map(|item| live(Some(item.id)))
    }

    /// Call this once in a frame, while its root is in the tree.
    pub fn update(&mut self) {
        self.frame += 1;
        let mut due = Vec::from_iter(self.added.try_iter());
        if due.len() >= BACKLOG {
            self.items.clear();
            self.places.clear();
        }
        self.read(&self.root.clone());
        let is_lively = |item: &&Item| item.is_mobile || item.is_tile_map || self.frame < item.still_from;
        due.extend(self.items.iter().filter(is_lively).map(|item| item.id));
        for _ in 0..TURNS.min(self.items.len()) {
            self.turn = (self.turn + 1) % self.items.len();
            due.push(self.items[self.turn].id);
        }
        for id in due {
            match live::<CanvasItem>(Some(id)).filter(|node| self.is_sorted(node)) {
                Some(node) => self.read(&node),
                None => self.forget(id),
            }
        }
    }

    fn is_sorted(&self, node: &Gd<CanvasItem>) -> bool {
        let parent = || node.get_parent().and_then(|parent| self.places.get(&parent.instance_id()));
        node.is_inside_tree() && (*node == self.root || parent().is_some_and(|&place| self.items[place].sorts))
    }

    fn forget(&mut self, id: InstanceId) {
        if let Some(place) = self.places.remove(&id) {
            self.items.swap_remove(place);
            self.places.extend(self.items.get(place).map(|moved| (moved.id, place)));
        }
    }

    /// Reads its children too, if it has moved or has begun to sort them.
    fn read(&mut self, node: &Gd<CanvasItem>) {
        let id = node.instance_id();
        let place = *self.places.entry(id).or_insert(self.items.len());
        let is_new = place == self.items.len();
        if is_new {
            let is_mobile =
                ["CharacterBody2D", "RigidBody2D", "AnimatableBody2D"].iter().any(|&class| node.is_class(class));
            let is_tile_map = node.is_class("TileMapLayer");
            self.items.push(Item { id, y: f32::NAN, sorts: false, read: 0, still_from: 0, is_tile_map, is_mobile });
        }
        let item = &mut self.items[place];
        if std::mem::replace(&mut item.read, self.frame) == self.frame {
            return;
        }
        let y = node.get_global_transform().origin.y;
        let has_moved = std::mem::replace(&mut item.y, y).to_bits() != y.to_bits();
        let is_restless = if is_new { node.is_processing() || node.is_physics_processing() } else { has_moved };
        if is_restless {
            item.still_from = self.frame + WATCHED_FRAMES;
        }
        let sorted = std::mem::replace(&mut item.sorts, node.is_y_sort_enabled());
        if item.sorts && (has_moved || !sorted) {
            for child in node.get_children().iter_shared().filter_map(|child| child.try_cast().ok()) {
                self.read(&child);
            }
        }
    }
}

impl Drop for Scenery {
    fn drop(&mut self) {
        if let Some((tree, note)) = self.listener.take()
            && let Some(mut tree) = live::<SceneTree>(Some(tree))
        {
            tree.disconnect("node_added", &note);
        }
    }
}
