//! The triangles of 3D nodes.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{
    CollisionObject3D, ConcavePolygonShape3D, CsgShape3D, GridMap, HeightMapShape3D, Mesh, MeshInstance3D,
    MultiMeshInstance3D, PhysicsBody3D, Shape3D, StaticBody3D, WorldBoundaryShape3D,
};
use throng::{Role, Triangle};

use super::{Filter, Inherited, Sources3D};
use crate::bake::shapes::triangles_3d;
use crate::prelude::*;

impl Sources3D {
    /// Returns what the node's children inherit.
    pub(super) fn add_node(
        &mut self,
        node: &Gd<Node>,
        Inherited { door, is_hidden }: Inherited,
        filter: Filter,
    ) -> Result<Inherited, throng::Error> {
        // Godot hands visibility down only from one 3D node to the next.
        let Ok(spatial) = node.clone().try_cast::<Node3D>() else { return Ok(Inherited { door, is_hidden: false }) };
        let is_hidden = is_hidden || !spatial.is_visible();
        let (layers, is_static) = match_class! { node.clone(),
            body @ StaticBody3D => (body.get_collision_layer(), true),
            body @ PhysicsBody3D => (body.get_collision_layer(), false),
            csg @ CsgShape3D => (csg.get_collision_layer() * u32::from(csg.is_using_collision() && csg.is_root_shape()), true),
            map @ GridMap => (map.get_collision_layer(), true),
            _ => (0, false),
        };
        let own_door = self.door_for(node, layers, filter)?;
        let is_door = own_door.is_some();
        let collides = filter.collision && (is_door || (is_static && layers & filter.layers != 0));
        let shows = filter.meshes && !is_hidden;
        let (role, transform) =
            (own_door.or(door.filter(|_| layers == 0)).unwrap_or(Role::Solid), Space3D::global_transform(&spatial));
        match_class! { node.clone(),
            body @ CollisionObject3D => if collides { self.add_body(&body, transform, role)? },
            csg @ CsgShape3D => if (collides || shows) && csg.is_root_shape() { self.add_csg(csg, transform, role)? },
            map @ GridMap => self.add_grid_map(&map, transform, role, [collides, shows])?,
            instance @ MeshInstance3D => if shows { self.add_mesh(instance.get_mesh(), transform, role)? },
            instance @ MultiMeshInstance3D => if shows { self.add_multimesh(&instance, transform, role)? },
            _ => {}
        }
        Ok(Inherited { door: own_door.or(door), is_hidden })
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

    /// It reads the buffer, since with no display the engine answers for no single instance.
    fn add_multimesh(
        &mut self,
        node: &MultiMeshInstance3D,
        transform: Transform3D,
        role: Role,
    ) -> Result<(), throng::Error> {
        let multimesh = node.get_multimesh().filter(|it| it.get_transform_format() == TransformFormat::TRANSFORM_3D);
        let Some(multimesh) = multimesh else { return Ok(()) };
        let Some(mesh) = multimesh.get_mesh() else { return Ok(()) };
        let all = multimesh.get_instance_count() as usize;
        let count = usize::try_from(multimesh.get_visible_instance_count()).unwrap_or(all);
        let floats =
            12 + 4 * usize::from(multimesh.is_using_colors()) + 4 * usize::from(multimesh.is_using_custom_data());
        let buffer = multimesh.get_buffer();
        if buffer.len() < count * floats {
            godot_warn!(
                "{}: it is not baked, since with no display Godot forgets set_instance_transform; set its buffer.",
                describe(node)
            );
            return Ok(());
        }
        let triangles = to_triangles(&mesh.get_faces());
        for row in buffer.as_slice().chunks_exact(floats).take(count) {
            let [x, y, z, origin] = [0, 1, 2, 3].map(|axis| Vector3::new(row[axis], row[4 + axis], row[8 + axis]));
            self.add(&triangles, transform * Transform3D::from_cols(x, y, z, origin), role)?;
        }
        Ok(())
    }

    fn add_mesh(&mut self, mesh: Option<Gd<Mesh>>, transform: Transform3D, role: Role) -> Result<(), throng::Error> {
        mesh.map_or(Ok(()), |mesh| self.add(&to_triangles(&mesh.get_faces()), transform, role))
    }

    pub(super) fn add_shape(
        &mut self,
        shape: Option<Gd<Shape3D>>,
        transform: Transform3D,
        role: Role,
    ) -> Result<(), throng::Error> {
        let Some(shape) = shape else { return Ok(()) };
        let is_surface = match_class! { shape.clone(),
            // What collides from the inside is meant to be stood in.
            shape @ ConcavePolygonShape3D => shape.is_backface_collision_enabled(),
            _ @ HeightMapShape3D => true,
            shape @ WorldBoundaryShape3D => {
                let plane = transform * shape.get_plane();
                return self.geometry.add_plane(to_vec3(plane.normal * plane.d), to_vec3(plane.normal));
            },
            _ => false,
        };
        let role = if is_surface && role == Role::Solid { Role::Surface } else { role };
        triangles_3d(&shape).map_or(Ok(()), |triangles| self.add(&triangles, transform, role))
    }

    fn add(&mut self, triangles: &[Triangle], transform: Transform3D, role: Role) -> Result<(), throng::Error> {
        self.geometry.add(triangles, to_affine(transform), role)
    }
}
