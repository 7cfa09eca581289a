//! Between Godot's types and the simulation's.

use std::fmt::Display;

use godot::classes::{Node, Node3D};
use godot::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{AgentId, Bounds, Triangle};

pub fn to_vec3(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn to_vector3(vector: Vec3) -> Vector3 {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn to_points(points: &PackedVector3Array) -> Vec<Vec3> {
    points.as_slice().iter().copied().map(to_vec3).collect()
}

pub fn to_affine(transform: Transform3D) -> Affine3A {
    let [x, y, z] = transform.basis.to_cols().map(|axis| to_vec3(axis).into());
    Affine3A::from_cols(x, y, z, to_vec3(transform.origin).into())
}

pub fn to_aabb(bounds: Bounds) -> Aabb {
    Aabb::new(to_vector3(bounds.min), to_vector3(bounds.max - bounds.min))
}

/// Godot's front faces are clockwise.
pub fn to_triangles(faces: &PackedVector3Array) -> Vec<Triangle> {
    faces.as_slice().as_chunks().0.iter().map(|&[a, b, c]| [a, c, b].map(to_vec3)).collect()
}

/// A negative id becomes one that names no agent.
pub fn to_id(id: i64) -> AgentId {
    AgentId(id as u64)
}

pub fn to_ids(ids: &PackedInt64Array) -> Vec<AgentId> {
    ids.as_slice().iter().copied().map(to_id).collect()
}

pub fn from_ids(ids: &[AgentId]) -> PackedInt64Array {
    packed(ids.iter().map(|id| id.0 as i64))
}

/// Collects in one allocation and without a call into the engine for each element.
pub fn packed<T: godot::meta::PackedElement>(items: impl ExactSizeIterator<Item = T>) -> PackedArray<T> {
    let mut array = PackedArray::new();
    array.resize(items.len());
    array.as_mut_slice().iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    array
}

/// A count from a script, or why it is none.
pub fn to_count(name: &str, value: i64) -> Result<u32, String> {
    u32::try_from(value).map_err(|_| format!("{name} is {value}; use a whole number from 0 to {}", u32::MAX))
}

/// Works outside the tree too, where the engine's own getter is an error.
pub fn global_transform(node: &Node3D) -> Transform3D {
    if node.is_inside_tree() {
        return node.get_global_transform();
    }
    let parent =
        node.get_parent().and_then(|parent| parent.try_cast::<Node3D>().ok()).filter(|_| !node.is_set_as_top_level());
    parent.map_or(Transform3D::IDENTITY, |parent| global_transform(&parent)) * node.get_transform()
}

/// Shows a refusal as an engine error that names `node` and the `call` that was refused.
pub fn report<T>(node: &Node, call: &str, result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|error| godot_error!("{}: {call}: {error}.", describe(node))).ok()
}

pub fn describe(node: &Node) -> String {
    match node.get_name().to_string() {
        name if name.is_empty() || name.starts_with('@') => node.get_class().to_string(),
        name => format!("{} \"{name}\"", node.get_class()),
    }
}
