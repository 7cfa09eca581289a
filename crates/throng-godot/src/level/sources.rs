//! Gathers the triangles of a branch of the scene tree.

use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CsgShape3D,
    CylinderShape3D, GridMap, HeightMapShape3D, Mesh, MeshInstance3D, MultiMeshInstance3D, Node, Node3D, PhysicsBody3D,
    Shape3D, SphereShape3D, StaticBody3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use throng::{Geometry, Role, Triangle, shapes};

use crate::convert::{describe, global_transform, to_affine, to_points, to_triangles, to_vec3};

/// The most doors in a level.
const MAX_DOORS: usize = u16::MAX as usize;

/// What to gather.
#[derive(Clone, Copy)]
pub struct Filter {
    pub collision: bool,
    pub meshes: bool,
    /// Collision on any of these layers is part of the level, and on any of those is a door.
    pub layers: u32,
    pub door_layers: u32,
}

#[derive(Default)]
pub struct Sources {
    pub geometry: Geometry,
    pub doors: Vec<Gd<Node>>,
}

impl Sources {
    /// Gathers `root` and everything under it, in tree order.
    pub fn gather(root: Gd<Node>, filter: Filter) -> Result<Self, String> {
        let (mut sources, mut stack) = (Self::default(), vec![(root, None)]);
        while let Some((node, door)) = stack.pop() {
            if node.is_queued_for_deletion() {
                continue;
            }
            let door =
                sources.add_node(&node, door, filter).map_err(|error| format!("{}: {error}", describe(&node)))?;
            let first = stack.len();
            stack.extend(node.get_children().iter_shared().map(|child| (child, door)));
            stack[first..].reverse();
        }
        Ok(sources)
    }

    /// `door` is the door that the node is under, if any. Returns the one that its children are under.
    fn add_node(&mut self, node: &Gd<Node>, door: Option<Role>, filter: Filter) -> Result<Option<Role>, throng::Error> {
        let Ok(spatial) = node.clone().try_cast::<Node3D>() else { return Ok(door) };
        let (layers, is_static) = match_class! { node.clone(),
            body @ StaticBody3D => (body.get_collision_layer(), true),
            body @ PhysicsBody3D => (body.get_collision_layer(), false),
            csg @ CsgShape3D => (csg.get_collision_layer() * u32::from(csg.is_using_collision() && csg.is_root_shape()), true),
            map @ GridMap => (map.get_collision_layer(), true),
            _ => (0, false),
        };
        let is_door = layers & filter.door_layers != 0;
        if is_door && self.doors.len() == MAX_DOORS {
            return Err(throng::Error::TooMany { what: "doors", limit: MAX_DOORS });
        }
        let own_door = is_door.then_some(Role::Door(self.doors.len() as u16));
        self.doors.extend(is_door.then(|| node.clone()));

        let collides = filter.collision && (is_door || (is_static && layers & filter.layers != 0));
        let shows = filter.meshes && spatial.is_visible();
        let (role, transform) =
            (own_door.or(door.filter(|_| layers == 0)).unwrap_or(Role::Solid), global_transform(&spatial));
        match_class! { node.clone(),
            body @ CollisionObject3D => if collides { self.add_body(&body, transform, role)? },
            csg @ CsgShape3D => if (collides || shows) && csg.is_root_shape() { self.add_csg(csg, transform, role)? },
            map @ GridMap => self.add_grid_map(&map, transform, role, [collides, shows])?,
            instance @ MeshInstance3D => if shows { self.add_mesh(instance.get_mesh(), transform, role)? },
            instance @ MultiMeshInstance3D => {
                if let Some(multimesh) = instance.get_multimesh().filter(|_| shows) {
                    let count = Some(multimesh.get_visible_instance_count()).filter(|&count| count >= 0);
                    for index in 0..count.unwrap_or(multimesh.get_instance_count()) {
                        self.add_mesh(multimesh.get_mesh(), transform * multimesh.get_instance_transform(index), role)?;
                    }
                }
            },
            _ => {}
        }
        Ok(own_door.or(door))
    }

    fn add_body(
        &mut self,
        body: &Gd<CollisionObject3D>,
        transform: Transform3D,
        role: Role,
    ) -> Result<(), throng::Error> {
        let owners = body.clone().get_shape_owners();
        for owner in
            owners.as_slice().iter().map(|&owner| owner as u32).filter(|&owner| !body.is_shape_owner_disabled(owner))
        {
            // A shape node tells its body that it has moved only at the end of the frame.
            let node = body.shape_owner_get_owner(owner).and_then(|node| node.try_cast::<Node3D>().ok());
            let node =
                node.filter(|node| node.get_parent().is_some_and(|parent| parent.instance_id() == body.instance_id()));
            let local = node.map_or_else(|| body.shape_owner_get_transform(owner), |node| node.get_transform());
            for index in 0..body.shape_owner_get_shape_count(owner) {
                self.add_shape(body.shape_owner_get_shape(owner, index), transform * local, role)?;
            }
        }
        Ok(())
    }

    fn add_csg(&mut self, mut csg: Gd<CsgShape3D>, transform: Transform3D, role: Role) -> Result<(), throng::Error> {
        // Left alone, CSG is built at the end of the frame, which is too late for a bake in `_ready`.
        csg.call("_update_shape", &[]);
        let faces = csg.bake_collision_shape().map(|shape| to_triangles(&shape.get_faces()));
        self.add(&faces.unwrap_or_default(), transform, role)
    }

    fn add_grid_map(
        &mut self,
        map: &Gd<GridMap>,
        transform: Transform3D,
        role: Role,
        [collides, shows]: [bool; 2],
    ) -> Result<(), throng::Error> {
        let Some(library) = map.get_mesh_library().filter(|_| collides || shows) else { return Ok(()) };
        let (items, mut cells) = (library.get_item_list(), Vec::from_iter(map.get_used_cells().iter_shared()));
        // The engine's order changes when the scene is saved.
        cells.sort_by_key(|cell| (cell.x, cell.y, cell.z));
        for cell in cells {
            let item = map.get_cell_item(cell);
            if !items.as_slice().contains(&item) {
                continue;
            }
            let basis = map.get_cell_item_basis(cell).scaled(Vector3::ONE * map.get_cell_scale());
            let placed = transform * Transform3D::new(basis, map.map_to_local(cell));
            if shows {
                self.add_mesh(library.get_item_mesh(item), placed * library.get_item_mesh_transform(item), role)?;
            }
            let parts = Vec::from_iter(library.get_item_shapes(item).iter_shared().filter(|_| collides));
            for [shape, local] in parts.as_chunks().0 {
                self.add_shape(shape.try_to().ok(), placed * local.try_to::<Transform3D>().unwrap_or_default(), role)?;
            }
        }
        Ok(())
    }

    fn add_mesh(&mut self, mesh: Option<Gd<Mesh>>, transform: Transform3D, role: Role) -> Result<(), throng::Error> {
        mesh.map_or(Ok(()), |mesh| self.add(&to_triangles(&mesh.get_faces()), transform, role))
    }

    fn add_shape(
        &mut self,
        shape: Option<Gd<Shape3D>>,
        transform: Transform3D,
        mut role: Role,
    ) -> Result<(), throng::Error> {
        let Some(shape) = shape else { return Ok(()) };
        let mut surface = || role = if role == Role::Solid { Role::Surface } else { role };
        let triangles = match_class! { shape,
            shape @ BoxShape3D => shapes::cuboid(to_vec3(shape.get_size())),
            shape @ SphereShape3D => shapes::capsule(shape.get_radius(), 0.0),
            shape @ CapsuleShape3D => shapes::capsule(shape.get_radius(), shape.get_height()),
            shape @ CylinderShape3D => shapes::cylinder(shape.get_radius(), shape.get_height()),
            shape @ ConvexPolygonShape3D => shapes::convex_hull(&to_points(&shape.get_points())),
            shape @ ConcavePolygonShape3D => {
                // What collides from the inside is meant to be stood in.
                if shape.is_backface_collision_enabled() {
                    surface();
                }
                to_triangles(&shape.get_faces())
            },
            shape @ HeightMapShape3D => {
                surface();
                shapes::height_map(shape.get_map_width() as usize, shape.get_map_data().as_slice())
            },
            shape @ WorldBoundaryShape3D => {
                let plane = transform * shape.get_plane();
                return self.geometry.add_plane(to_vec3(plane.normal * plane.d), to_vec3(plane.normal));
            },
            // A separation ray has no volume.
            _ => return Ok(()),
        };
        self.add(&triangles, transform, role)
    }

    fn add(&mut self, triangles: &[Triangle], transform: Transform3D, role: Role) -> Result<(), throng::Error> {
        self.geometry.add(triangles, to_affine(transform), role)
    }
}
