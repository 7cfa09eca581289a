//! What a group's agents look like.

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, CapsuleMesh, Mesh, Texture2D};

use crate::prelude::*;

/// The corners of the disc that stands in for a picture.
const CORNERS: usize = 10;

impl ThrongGroup3D {
    pub(super) fn dress(&mut self) {
        let (Some(batch), height) = (&mut self.batch, self.height as f32) else { return };
        let capsule = || {
            let mut capsule = CapsuleMesh::new_gd();
            capsule.set_radial_segments(8);
            capsule.set_rings(1);
            capsule.set_radius(self.radius as f32);
            capsule.set_height(height);
            (capsule.upcast(), self.mesh_transform.translated_local(Vector3::UP * height * 0.5))
        };
        let (mesh, model) = self.mesh.clone().map_or_else(capsule, |mesh| (mesh, self.mesh_transform));
        batch.dress(&mesh, model, true);
        if let Some(mut node) = batch.node() {
            node.set_material_override(self.material.as_ref());
            node.set_cast_shadows_setting(if self.cast_shadow {
                ShadowCastingSetting::ON
            } else {
                ShadowCastingSetting::OFF
            });
        }
    }
}

impl ThrongGroup2D {
    pub(super) fn dress(&mut self) {
        let Some(batch) = &mut self.batch else { return };
        let plain = || flat_mesh(self.texture.as_ref(), self.radius as f32);
        batch.dress(&self.mesh.clone().unwrap_or_else(plain), self.mesh_transform, self.rotates);
        batch.node().into_iter().for_each(|mut node| node.set_texture(self.texture.as_ref()));
    }
}

/// A rectangle of the size of `texture`, or else a disc.
pub(crate) fn flat_mesh(texture: Option<&Gd<Texture2D>>, radius: f32) -> Gd<Mesh> {
    if let Some(texture) = texture {
        let corners = [Vector2::ZERO, Vector2::RIGHT, Vector2::ONE, Vector2::DOWN];
        return fan(&corners.map(|corner| corner - Vector2::splat(0.5)), texture.get_size());
    }
    let corner = |index| Vector2::from_angle(index as f32 * std::f32::consts::TAU / CORNERS as f32) * 0.5;
    let mut corners: [Vector2; CORNERS] = std::array::from_fn(corner);
    // A nose shows which way it faces.
    corners[0] *= 1.3;
    fan(&corners, Vector2::splat(2.0 * radius))
}

/// A convex polygon whose `corners` are shares of `size`, and of its texture, from the middle.
pub(crate) fn fan(corners: &[Vector2], size: Vector2) -> Gd<Mesh> {
    let indices = PackedInt32Array::from_iter((2..corners.len() as i32).flat_map(|last| [0, last - 1, last]));
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (kind, values) in [
        (ArrayType::VERTEX, packed(corners.iter().map(|&corner| corner * size)).to_variant()),
        (ArrayType::TEX_UV, packed(corners.iter().map(|&corner| corner + Vector2::splat(0.5))).to_variant()),
        (ArrayType::INDEX, indices.to_variant()),
    ] {
        arrays.set(kind.ord() as usize, &values);
    }
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh.upcast()
}
