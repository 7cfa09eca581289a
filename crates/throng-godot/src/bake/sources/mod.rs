//! Gathers what a bake reads from a branch of the scene tree. It is all in the scene's own units.

mod flat;
mod runtime_tiles;
mod spatial;

use flat::TileLayer;
use godot::classes::{CollisionObject2D, CollisionObject3D};
use throng::{Error, Geometry, Role};

use crate::prelude::*;

/// The most doors in a level.
const MAX_DOORS: usize = u16::MAX as usize;

/// What to gather.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    pub collision: bool,
    pub meshes: bool,
    /// Collision on any of these layers is part of the level, and on any of those is a door.
    pub layers: u32,
    pub door_layers: u32,
    /// Tiles that are far from this may be left out.
    pub tiles_near: Option<Rect2>,
}

/// What a node takes from those above it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// The door that it is under.
    door: Option<Role>,
    is_hidden: bool,
}

#[derive(Default)]
pub struct Sources3D {
    pub geometry: Geometry,
    pub doors: Vec<Gd<Node>>,
}

#[derive(Default)]
pub struct Sources2D {
    pub geometry: Geometry,
    pub doors: Vec<Gd<Node>>,
    tile_layers: Vec<TileLayer>,
}

#[twins]
impl SourcesND {
    /// Gathers `root` and everything under it, in tree order.
    pub fn gather(root: Gd<Node>, filter: Filter) -> Result<Self, String> {
        in_2d! { flat::make_scene_tiles(&root); }
        let mut sources = Self::default();
        let mut stack = vec![(root.clone(), Inherited::default())];
        while let Some((node, inherited)) = stack.pop() {
            if !node.is_instance_valid() || node.is_queued_for_deletion() || node.is_class("ThrongPlatformND") {
                continue;
            }
            let added = SpaceND { unit: 1.0 }.explained(sources.add_node(&node, inherited, filter));
            let mut inherited = added.map_err(|error| format!("{}: {error}", describe(&node)))?;
            // A game may keep its whole level hidden while it loads.
            inherited.is_hidden &= node != root;
            // The layers of a `TileMap` are internal nodes.
            let children = node.get_children_ex().include_internal(node.is_class("TileMap")).done();
            let first = stack.len();
            stack.extend(children.iter_shared().map(|child| (child, inherited)));
            stack[first..].reverse();
        }
        Ok(sources)
    }

    /// Makes `node` a door if its collision `layers` say so.
    fn door_for(&mut self, node: &Gd<Node>, layers: u32, filter: Filter) -> Result<Option<Role>, Error> {
        if layers & filter.door_layers == 0 {
            return Ok(None);
        }
        if self.doors.len() == MAX_DOORS {
            return Err(Error::TooMany { what: "doors", limit: MAX_DOORS });
        }
        self.doors.push(node.clone());
        Ok(Some(Role::Door(self.doors.len() as u16 - 1)))
    }

    fn add_body(&mut self, body: &Gd<CollisionObjectND>, transform: TransformND, role: Role) -> Result<(), Error> {
        if role == Role::Solid && body.is_class("AnimatableBodyND") {
            godot_warn!(
                "{}: it is baked as a wall where it stands now; put it under a ThrongPlatformND to carry agents, or on \
                 one of the level's door layers.",
                describe(body)
            );
        }
        let owners = body.clone().get_shape_owners();
        for owner in
            owners.as_slice().iter().map(|&owner| owner as u32).filter(|&owner| !body.is_shape_owner_disabled(owner))
        {
            // A shape node tells its body that it has moved only at the end of the frame.
            let node = body.shape_owner_get_owner(owner).and_then(|node| node.try_cast::<NodeND>().ok());
            let node =
                node.filter(|node| node.get_parent().is_some_and(|parent| parent.instance_id() == body.instance_id()));
            let local = node.map_or_else(|| body.shape_owner_get_transform(owner), |node| node.get_transform());
            for index in 0..body.shape_owner_get_shape_count(owner) {
                self.add_shape(body.shape_owner_get_shape(owner, index), transform * local, role)?;
            }
        }
        Ok(())
    }
}
