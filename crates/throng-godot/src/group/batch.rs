//! The one MultiMesh that draws a group, or a kind of projectile.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Mesh, MultiMesh, MultiMeshInstance2D, MultiMeshInstance3D, RenderingServer};
use throng::glam::Affine3A;
use throng::view::{self, Canvas};
use throng::{GroupId, ProjectileId, World};

use crate::prelude::*;

#[twins]
pub struct BatchND {
    node: Option<InstanceId>,
    multimesh: Gd<MultiMesh>,
    buffer: PackedFloat32Array,
    model: Affine3A,
    turns: bool,
    count: usize,
}

#[twins]
impl BatchND {
    pub fn new() -> Self {
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_ND);
        Self { node: None, multimesh, buffer: Default::default(), model: Affine3A::IDENTITY, turns: true, count: 0 }
    }

    pub fn node(&self) -> Option<Gd<MultiMeshInstanceND>> {
        live(self.node)
    }

    /// A node that draws the batch in global space, for the caller to add to the tree; unless there is one already.
    pub fn new_node(&mut self) -> Option<Gd<MultiMeshInstanceND>> {
        let mut node = self.node().is_none().then(MultiMeshInstanceND::new_alloc)?;
        node.set_multimesh(&self.multimesh);
        in_3d! { node.set_as_top_level(true); }
        in_2d! { node.set_use_parent_material(true); }
        // Rows change owner from frame to frame, so the engine must not blend them.
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        self.node = Some(node.instance_id());
        Some(node)
    }

    pub fn multimesh(&self) -> Gd<MultiMesh> {
        self.multimesh.clone()
    }

    pub fn dress(&mut self, mesh: &Gd<Mesh>, model: TransformND, turns: bool) {
        self.multimesh.set_mesh(mesh);
        (self.model, self.turns) = (SpaceND { unit: 1.0 }.affine(model), turns);
    }

    /// Room for the `count` agents of `group`.
    pub fn canvas(&mut self, group: GroupId, count: usize) -> Canvas<'_> {
        self.make_room(count);
        Canvas { group, floats: self.buffer.as_mut_slice(), model: self.model, turns: self.turns }
    }

    #[allow(unused_variables, reason = "only 2D has a unit")]
    pub fn write_projectiles(&mut self, world: &World, id: ProjectileId, blend: f32, space: SpaceND) {
        self.make_room(world.projectiles(id).len());
        in_3d! { view::write_projectiles(world, id, blend, self.model, self.buffer.as_mut_slice()); }
        in_2d! { view::write_flat_projectiles(world, id, blend, space.unit, self.model, self.buffer.as_mut_slice()); }
    }

    fn make_room(&mut self, count: usize) {
        // The whole buffer is uploaded however much is used, so it is kept close to the count.
        let capacity = self.buffer.len() / Self::FLOATS;
        if count > capacity || capacity > count + count / 4 + 64 {
            let capacity = count + count / 16 + 16;
            self.multimesh.set_instance_count(capacity as i32);
            self.buffer.resize(capacity * Self::FLOATS);
        }
        self.count = count;
    }

    /// Draws nothing, until the next upload.
    pub fn clear(&mut self) {
        self.multimesh.set_visible_instance_count(0);
    }

    /// Hands the transforms to the renderer. Giving it `bounds` spares it a pass over them.
    pub fn upload(&mut self, bounds: RegionND) {
        let aabb = self.confine(bounds);
        if self.multimesh.get_custom_aabb() != aabb {
            self.multimesh.set_custom_aabb(aabb);
        }
        if self.count > 0 {
            self.multimesh.set_buffer(&self.buffer);
        }
        self.multimesh.set_visible_instance_count(self.count as i32);
    }
}

impl Batch3D {
    const FLOATS: usize = view::FLOATS_PER_INSTANCE;

    pub fn write(world: &World, blend: f32, _: Space3D, canvases: &mut [Canvas]) {
        view::write_instances(world, blend, canvases);
    }

    fn confine(&self, bounds: Aabb) -> Aabb {
        bounds
    }
}

impl Batch2D {
    const FLOATS: usize = view::FLOATS_PER_FLAT_INSTANCE;

    pub fn write(world: &World, blend: f32, space: Space2D, canvases: &mut [Canvas]) {
        view::write_flat_instances(world, blend, space.unit, canvases);
    }

    /// The engine would go on culling by the first rectangle that it found.
    fn confine(&self, bounds: Rect2) -> Aabb {
        if let Some(node) = self.node() {
            RenderingServer::singleton()
                .canvas_item_set_custom_rect_ex(node.get_canvas_item(), true)
                .rect(bounds)
                .done();
        }
        let flat = |vector: Vector2| Vector3::new(vector.x, vector.y, 0.0);
        Aabb::new(flat(bounds.position), flat(bounds.size) + Vector3::BACK)
    }

    /// Undoes its parent's transform. A top-level node would also escape the parent's place in the drawing order.
    pub fn stay_in_place(&self, parent: Transform2D) {
        if let Some(mut node) = self.node().filter(|_| parent.determinant() != 0.0) {
            node.set_transform(parent.affine_inverse());
        }
    }
}
