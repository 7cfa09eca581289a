//! One surface of a source mesh, read into plain arrays.

use godot::classes::mesh::{ArrayType, BlendShapeMode, PrimitiveType};
use godot::classes::{ArrayMesh, Material, MeshInstance3D};
use godot::meta::PackedElement;
use throng::glam::Vec3;
use throng::view::skinning::Vertex;

use crate::prelude::*;

pub struct Surface {
    pub material: Option<Gd<Material>>,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<i32>,
    /// Each of these is empty, or has a value for each vertex. A side is the sign of the binormal.
    pub sides: Vec<f32>,
    pub uvs: [Vec<Vector2>; 2],
    pub colors: Vec<Color>,
    /// Each vertex has the same number of binds, with their weights.
    pub binds: Vec<(usize, f32)>,
    /// For each blend shape, what it adds to each vertex's position and normal.
    pub shapes: Vec<Vec<[Vec3; 2]>>,
}

fn channel<T: PackedElement>(arrays: &VarArray, kind: ArrayType) -> Vec<T> {
    let values = arrays.get(kind.ord() as usize).and_then(|values| values.try_to::<PackedArray<T>>().ok());
    values.map(|values| values.to_vec()).unwrap_or_default()
}

/// Of `values`, which has as many for each of `count` vertices or none, those of the vertices in `order`.
fn picked<T: Copy>(values: Vec<T>, count: usize, order: &[usize]) -> Vec<T> {
    let each = values.len() / count;
    order.iter().flat_map(|&vertex| &values[vertex * each..][..each]).copied().collect()
}

impl Surface {
    /// The surfaces of `node` that are made of triangles.
    pub fn all_of(node: &MeshInstance3D) -> Vec<Self> {
        (0..node.get_mesh().map_or(0, |mesh| mesh.get_surface_count()))
            .filter_map(|index| Self::read(node, index))
            .collect()
    }

    fn read(node: &MeshInstance3D, index: i32) -> Option<Self> {
        let mesh = node.get_mesh()?;
        let (arrays, known) = (mesh.surface_get_arrays(index), mesh.try_cast::<ArrayMesh>().ok());
        let vectors = |arrays: &VarArray, kind| Vec::from_iter(channel(arrays, kind).into_iter().map(to_vec3));
        let (positions, normals) = (vectors(&arrays, ArrayType::VERTEX), vectors(&arrays, ArrayType::NORMAL));
        let (count, mut indices) = (positions.len(), channel::<i32>(&arrays, ArrayType::INDEX));
        indices = if indices.is_empty() { (0..count as i32).collect() } else { indices };
        indices.truncate(indices.len() / 3 * 3);
        let has_triangles =
            known.as_ref().is_none_or(|mesh| mesh.surface_get_primitive_type(index) == PrimitiveType::TRIANGLES);
        if !has_triangles || indices.is_empty() || indices.iter().any(|&vertex| vertex as usize >= count) {
            return None;
        }
        // With no normals each triangle is flat, and so needs vertices of its own.
        let order = match normals.is_empty() {
            true => (0..).zip(&mut indices).map(|(new, vertex)| std::mem::replace(vertex, new) as usize).collect(),
            false => Vec::from_iter(0..count),
        };
        let tangents = channel::<f32>(&arrays, ArrayType::TANGENT);
        let tangents: &[[f32; 4]] = tangents.as_chunks().0;
        let vertices = order.iter().enumerate().map(|(new, &vertex)| {
            let flat = || {
                let [a, b, c] = [0, 1, 2].map(|corner| positions[order[new / 3 * 3 + corner]]);
                (c - a).cross(b - a).normalize_or(Vec3::Y)
            };
            let tangent = tangents.get(vertex).map_or(Vec3::X, |tangent| Vec3::from_slice(tangent));
            Vertex { position: positions[vertex], normal: normals.get(vertex).copied().unwrap_or_else(flat), tangent }
        });

        let is_relative = known.as_ref().is_some_and(|mesh| mesh.get_blend_shape_mode() == BlendShapeMode::RELATIVE);
        let shapes =
            known.iter().flat_map(|mesh| Vec::from_iter(mesh.surface_get_blend_shape_arrays(index).iter_shared()));
        let shapes = shapes.map(|shape| {
            let changes = [(ArrayType::VERTEX, &positions), (ArrayType::NORMAL, &normals)].map(|(kind, rest)| {
                Vec::from_iter(
                    vectors(&shape, kind)
                        .iter()
                        .zip(rest)
                        .map(|(&own, &rest)| if is_relative { own } else { own - rest }),
                )
            });
            order
                .iter()
                .map(|&vertex| changes.each_ref().map(|all| all.get(vertex).copied().unwrap_or_default()))
                .collect()
        });
        let binds = channel::<i32>(&arrays, ArrayType::BONES).into_iter().map(|bind| bind as usize);
        Some(Self {
            material: node.get_active_material(index),
            vertices: vertices.collect(),
            indices,
            sides: picked(tangents.iter().map(|tangent| tangent[3]).collect(), count, &order),
            uvs: [ArrayType::TEX_UV, ArrayType::TEX_UV2].map(|kind| picked(channel(&arrays, kind), count, &order)),
            colors: picked(channel(&arrays, ArrayType::COLOR), count, &order),
            binds: picked(binds.zip(channel::<f32>(&arrays, ArrayType::WEIGHTS)).collect(), count, &order),
            shapes: shapes.collect(),
        })
    }

    /// Turns it inside out, for a part that is mirrored.
    pub fn mirror(&mut self) {
        self.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self.sides.iter_mut().for_each(|side| *side = -*side);
    }
}
