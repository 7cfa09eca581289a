//! The one MultiMesh that draws a group.

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{CapsuleMesh, Material, Mesh, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use throng::glam::Affine3A;
use throng::view::FLOATS_PER_INSTANCE;

use crate::convert::to_affine;
use crate::member::live;

pub struct Batch {
    node: Option<InstanceId>,
    multimesh: Gd<MultiMesh>,
    buffer: PackedFloat32Array,
    model: Affine3A,
    count: usize,
}

impl Batch {
    pub fn new() -> Self {
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        Self { node: None, multimesh, buffer: PackedFloat32Array::new(), model: Affine3A::IDENTITY, count: 0 }
    }

    /// A node that draws the batch in global space, for the caller to add to the tree; unless there is one already.
    pub fn new_node(&mut self) -> Option<Gd<MultiMeshInstance3D>> {
        if live::<MultiMeshInstance3D>(self.node).is_some() {
            return None;
        }
        let mut node = MultiMeshInstance3D::new_alloc();
        node.set_multimesh(&self.multimesh);
        node.set_as_top_level(true);
        // Rows change owner from frame to frame, so the engine must not blend them.
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        self.node = Some(node.instance_id());
        Some(node)
    }

    pub fn multimesh(&self) -> Gd<MultiMesh> {
        self.multimesh.clone()
    }

    /// With no `mesh` it draws a capsule of the body's radius and height.
    pub fn dress(
        &mut self,
        mesh: Option<&Gd<Mesh>>,
        model: Transform3D,
        [radius, height]: [f32; 2],
        material: Option<&Gd<Material>>,
        shadows: bool,
    ) {
        let capsule = || {
            let mut capsule = CapsuleMesh::new_gd();
            capsule.set_radial_segments(8);
            capsule.set_rings(1);
            capsule.set_radius(radius);
            capsule.set_height(height);
            (capsule.upcast(), model.translated_local(Vector3::UP * height * 0.5))
        };
        let (mesh, model) = mesh.map_or_else(capsule, |mesh| (mesh.clone(), model));
        self.multimesh.set_mesh(&mesh);
        self.model = to_affine(model);
        if let Some(mut node) = live::<MultiMeshInstance3D>(self.node) {
            node.set_material_override(material);
            node.set_cast_shadows_setting(if shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF });
        }
    }

    /// Room for `count` transforms, and the model's own transform.
    pub fn canvas(&mut self, count: usize) -> (&mut [f32], Affine3A) {
        // The whole buffer is uploaded however much is used, so it is kept close to the count.
        let capacity = self.buffer.len() / FLOATS_PER_INSTANCE;
        if count > capacity || capacity > count + count / 4 + 64 {
            let capacity = count + count / 16 + 16;
            self.multimesh.set_instance_count(capacity as i32);
            self.buffer.resize(capacity * FLOATS_PER_INSTANCE);
        }
        self.count = count;
        (self.buffer.as_mut_slice(), self.model)
    }

    /// Draws nothing, until the next upload.
    pub fn clear(&mut self) {
        self.multimesh.set_visible_instance_count(0);
    }

    /// Hands the transforms to the renderer. Giving it `bounds` spares it a pass over them.
    pub fn upload(&mut self, bounds: Aabb) {
        if self.multimesh.get_custom_aabb() != bounds {
            self.multimesh.set_custom_aabb(bounds);
        }
        if self.count > 0 {
            self.multimesh.set_buffer(&self.buffer);
        }
        self.multimesh.set_visible_instance_count(self.count as i32);
    }
}
