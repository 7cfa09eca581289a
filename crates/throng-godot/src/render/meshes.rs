//! The meshes that stand in for a game's own, and copies of those.

use godot::classes::mesh::{ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, CapsuleMesh, Material, Mesh, SphereMesh, Texture2D};
use godot::obj::EngineBitfield;

use crate::prelude::*;

/// The corners of the disc that stands in for a picture.
const CORNERS: usize = 10;
/// The bits of a surface's format that say what its custom channels hold.
const CUSTOM_FORMATS: u64 = 0xfff << 13;

pub fn capsule(radius: f32, height: f32) -> Gd<Mesh> {
    let mut capsule = CapsuleMesh::new_gd();
    capsule.set_radial_segments(8);
    capsule.set_rings(1);
    capsule.set_radius(radius);
    capsule.set_height(height);
    capsule.upcast()
}

pub fn ball(radius: f32) -> Gd<Mesh> {
    let mut ball = SphereMesh::new_gd();
    ball.set_radial_segments(6);
    ball.set_rings(2);
    ball.set_radius(radius);
    ball.set_height(2.0 * radius);
    ball.upcast()
}

pub fn rectangle(size: Vector2) -> Gd<Mesh> {
    fan(&[Vector2::ZERO, Vector2::RIGHT, Vector2::ONE, Vector2::DOWN].map(|corner| corner - Vector2::splat(0.5)), size)
}

/// A rectangle of the size of `texture`, or else a disc.
pub fn flat_mesh(texture: Option<&Gd<Texture2D>>, radius: f32) -> Gd<Mesh> {
    if let Some(texture) = texture {
        return rectangle(texture.get_size());
    }
    let corner = |index| Vector2::from_angle(index as f32 * std::f32::consts::TAU / CORNERS as f32) * 0.5;
    let mut corners: [Vector2; CORNERS] = std::array::from_fn(corner);
    // A nose shows which way it faces.
    corners[0] *= 1.3;
    fan(&corners, Vector2::splat(2.0 * radius))
}

/// A convex polygon whose `corners` are shares of `size`, and of its texture, from the middle.
pub fn fan(corners: &[Vector2], size: Vector2) -> Gd<Mesh> {
    let indices = PackedInt32Array::from_iter((2..corners.len() as i32).flat_map(|last| [0, last - 1, last]));
    let arrays = surface_arrays([
        (ArrayType::VERTEX, packed(corners.iter().map(|&corner| corner * size)).to_variant()),
        (ArrayType::TEX_UV, packed(corners.iter().map(|&corner| corner + Vector2::splat(0.5))).to_variant()),
        (ArrayType::INDEX, indices.to_variant()),
    ]);
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh.upcast()
}

/// A copy of `mesh` with no skin. `patch` gives each surface's material in place of its own, and says whether that uses
/// vertex colours. A MultiMesh can override no single surface's material, and multiplies those colours into the tint.
pub fn with_materials(
    mesh: &Gd<Mesh>,
    mut patch: impl FnMut(Option<Gd<Material>>) -> (Gd<Material>, bool),
) -> Gd<Mesh> {
    let (mut copy, known) = (ArrayMesh::new_gd(), mesh.clone().try_cast::<ArrayMesh>().ok());
    for surface in 0..mesh.get_surface_count() {
        let (mut arrays, (material, has_colors)) =
            (mesh.surface_get_arrays(surface).duplicate_shallow(), patch(mesh.surface_get_material(surface)));
        let unused =
            [ArrayType::BONES, ArrayType::WEIGHTS].into_iter().chain((!has_colors).then_some(ArrayType::COLOR));
        for kind in unused {
            arrays.set(kind.ord() as usize, &Variant::nil());
        }
        let (primitive, format) = known.as_ref().map_or((PrimitiveType::TRIANGLES, 0), |mesh| {
            (mesh.surface_get_primitive_type(surface), mesh.surface_get_format(surface).ord() & CUSTOM_FORMATS)
        });
        copy.add_surface_from_arrays_ex(primitive, &arrays).flags(ArrayFormat::from_ord(format)).done();
        copy.surface_set_material(surface, &material);
    }
    copy.upcast()
}
