//! Godot's collision shapes as triangles. A 2D shape lies flat, along x and z.

use godot::classes::{
    BoxShape3D, CapsuleShape2D, CapsuleShape3D, CircleShape2D, ConcavePolygonShape2D, ConcavePolygonShape3D,
    ConvexPolygonShape2D, ConvexPolygonShape3D, CylinderShape3D, Geometry2D, HeightMapShape3D, RectangleShape2D,
    SegmentShape2D, Shape2D, Shape3D, SphereShape3D,
};
use throng::glam::Vec3;
use throng::{Triangle, shapes};

use crate::prelude::*;

/// The corners of each half of a circle.
const ARC: usize = 12;
/// A line is a wall this many pixels thick.
const LINE: f32 = 1.0;

/// None for a shape that has no end or no inside.
pub fn triangles_3d(shape: &Gd<Shape3D>) -> Option<Vec<Triangle>> {
    Some(match_class! { shape.clone(),
        shape @ BoxShape3D => shapes::cuboid(to_vec3(shape.get_size())),
        shape @ SphereShape3D => shapes::capsule(shape.get_radius(), 0.0),
        shape @ CapsuleShape3D => shapes::capsule(shape.get_radius(), shape.get_height()),
        shape @ CylinderShape3D => shapes::cylinder(shape.get_radius(), shape.get_height()),
        shape @ ConvexPolygonShape3D => shapes::convex_hull(&to_points(&shape.get_points())),
        shape @ ConcavePolygonShape3D => to_triangles(&shape.get_faces()),
        shape @ HeightMapShape3D => shapes::height_map(shape.get_map_width() as usize, shape.get_map_data().as_slice()),
        _ => return None,
    })
}

/// See [`triangles_3d`].
pub fn triangles_2d(shape: &Gd<Shape2D>) -> Option<Vec<Triangle>> {
    Some(match_class! { shape.clone(),
        shape @ RectangleShape2D => shapes::cuboid(flat(shape.get_size())),
        shape @ CircleShape2D => stadium(shape.get_radius(), 0.0),
        shape @ CapsuleShape2D => stadium(shape.get_radius(), 0.5 * shape.get_height() - shape.get_radius()),
        shape @ ConvexPolygonShape2D => convex(shape.get_points().as_slice()),
        shape @ SegmentShape2D => line(&[shape.get_a(), shape.get_b()]),
        shape @ ConcavePolygonShape2D => shape.get_segments().as_slice().as_chunks().0.iter().flat_map(line).collect(),
        _ => return None,
    })
}

/// Any polygon that does not cross itself. One that does is filled to its hull.
pub fn polygon(corners: &PackedVector2Array) -> Vec<Triangle> {
    match Geometry2D::singleton().triangulate_polygon(corners).as_slice() {
        [] => convex(Geometry2D::singleton().convex_hull(corners).as_slice()),
        indices => indices.as_chunks().0.iter().map(|three| three.map(|index| flat(corners[index as usize]))).collect(),
    }
}

fn flat(point: Vector2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

fn convex(corners: &[Vector2]) -> Vec<Triangle> {
    corners.windows(2).skip(1).map(|side| [corners[0], side[0], side[1]].map(flat)).collect()
}

/// Two half circles, each `apart` from the middle along y.
fn stadium(radius: f32, apart: f32) -> Vec<Triangle> {
    let corner =
        |step| Vector2::from_angle(std::f32::consts::PI * step as f32 / ARC as f32) * radius + Vector2::DOWN * apart;
    convex(&Vec::from_iter((0..=ARC).map(corner).chain((0..=ARC).map(|step| -corner(step)))))
}

fn line(&[from, to]: &[Vector2; 2]) -> Vec<Triangle> {
    let side = (to - from).normalized_or_zero().orthogonal() * (0.5 * LINE);
    convex(&[from - side, from + side, to + side, to - side])
}
