//! Primitive shapes as closed meshes, centred on the origin with their axis along y.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, Vec2, Vec3};

use super::geometry::Triangle;

/// Sides round a curved shape, and rings from its equator to a pole. The mesh is within 0.6% of the radius.
const SEGMENTS: usize = 32;
const RINGS: usize = 8;

/// A box of `size`.
pub fn cuboid(size: Vec3) -> Vec<Triangle> {
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner = |bits: u8| (Vec3::from_array([1, 2, 4].map(|bit| f32::from(bits & bit != 0))) - 0.5) * size;
    faces.into_iter().flat_map(|face| quad(face.map(corner))).collect()
}

/// A cylinder.
pub fn cylinder(radius: f32, height: f32) -> Vec<Triangle> {
    let half = height / 2.0;
    lathe(&[Vec2::new(0.0, -half), Vec2::new(radius, -half), Vec2::new(radius, half), Vec2::new(0.0, half)])
}

/// A capsule whose `height` includes its caps. With a height of two radii or less it is a sphere.
pub fn capsule(radius: f32, height: f32) -> Vec<Triangle> {
    let half = (height / 2.0 - radius).max(0.0);
    let arc = (0..RINGS).map(|ring| Vec2::from_angle(ring as f32 * FRAC_PI_2 / RINGS as f32));
    let upper: Vec<Vec2> = arc.chain([Vec2::Y]).map(|point| point * radius + Vec2::Y * half).collect();
    let lower = upper.iter().rev().map(|point| Vec2::new(point.x, -point.y));
    lathe(&lower.chain(upper.iter().copied()).collect::<Vec<_>>())
}

/// A grid of `heights`, row by row with `width` in a row, one unit apart. A NaN height leaves a hole.
pub fn height_map(width: usize, heights: &[f32]) -> Vec<Triangle> {
    let depth = heights.len().checked_div(width).unwrap_or(0);
    let middle = Vec3::new(width as f32 - 1.0, 0.0, depth as f32 - 1.0) / 2.0;
    let point = |x: usize, z: usize| Vec3::new(x as f32, heights[z * width + x], z as f32) - middle;
    let squares = (1..depth).flat_map(|z| (1..width).map(move |x| (x, z)));
    let triangles =
        squares.flat_map(|(x, z)| quad([point(x - 1, z), point(x, z), point(x, z - 1), point(x - 1, z - 1)]));
    triangles.filter(|triangle| triangle.iter().all(|corner| !corner.is_nan())).collect()
}

/// The convex hull of `points`, built by adding one point at a time. Points in one plane give a slab a millimetre
/// thick.
pub fn convex_hull(points: &[Vec3]) -> Vec<Triangle> {
    let mut points: Vec<DVec3> = points.iter().map(|point| point.as_dvec3()).collect();
    let farthest =
        |points: &[DVec3], by: &dyn Fn(DVec3) -> f64| points.iter().copied().max_by(|&a, &b| by(a).total_cmp(&by(b)));
    let Some(&a) = points.first() else { return Vec::new() };
    let b = farthest(&points, &|point| point.distance(a)).unwrap_or(a);
    let c = farthest(&points, &|point| (b - a).cross(point - a).length()).unwrap_or(a);
    let Some(normal) = (b - a).cross(c - a).try_normalize() else { return Vec::new() };
    points.push(
        (a + b + c) / 3.0 - normal * 1e-3 * f64::from(points.iter().all(|&point| normal.dot(point - a).abs() < 1e-4)),
    );
    points.extend(farthest(&points, &|point| normal.dot(point - a).abs()));

    let mut faces = vec![[a, b, c], [a, c, b]];
    for &point in points.iter().rev() {
        let sees = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).normalize_or_zero().dot(point - a) > 1e-7;
        let edges: Vec<_> =
            faces.extract_if(.., |face| sees(face)).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        let horizon = edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from)));
        faces.extend(horizon.map(|&(from, to)| [from, to, point]));
    }
    faces.into_iter().map(|face| face.map(|corner| corner.as_vec3())).collect()
}

fn quad([a, b, c, d]: [Vec3; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

/// Turns a profile of (radius, height) points, from bottom to top, about the y axis.
fn lathe(profile: &[Vec2]) -> Vec<Triangle> {
    let point = |at: Vec2, segment: usize| {
        let around = Vec2::from_angle((segment % SEGMENTS) as f32 * TAU / SEGMENTS as f32) * at.x;
        Vec3::new(around.x, at.y, around.y)
    };
    let bands = profile.windows(2).flat_map(|pair| (0..SEGMENTS).map(move |segment| (pair[0], pair[1], segment)));
    bands
        .flat_map(|(low, high, at)| quad([point(low, at), point(high, at), point(high, at + 1), point(low, at + 1)]))
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .collect()
}
