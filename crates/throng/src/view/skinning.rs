//! The arithmetic of baking an animation texture: skinning vertices, and packing a frame of them into texels.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use half::f16;

use crate::math::Bounds;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
}

/// A surface at rest, and what deforms it.
pub struct Skin<'a> {
    pub vertices: &'a [Vertex],
    /// Each vertex has the same number of binds, with their weights.
    pub weights: &'a [(usize, f32)],
    /// For each blend shape, what it adds to each vertex's position and normal.
    pub shapes: &'a [Vec<[Vec3; 2]>],
}

/// How a mesh stands in one frame.
pub struct MeshPose<'a> {
    pub transform: Affine3A,
    /// What each bind does to its vertices. Empty if the mesh has no skeleton.
    pub binds: &'a [Affine3A],
    pub shape_weights: &'a [f32],
    pub is_hidden: bool,
}

/// Adds each vertex of `skin` to `posed`.
pub fn skin(skin: &Skin, pose: &MeshPose, posed: &mut Vec<Vertex>) {
    let each = if pose.binds.is_empty() { 0 } else { skin.weights.len() / skin.vertices.len() };
    posed.extend(skin.vertices.iter().enumerate().map(|(number, &(mut vertex))| {
        for (shape, &weight) in skin.shapes.iter().zip(pose.shape_weights) {
            vertex.position += shape[number][0] * weight;
            vertex.normal += shape[number][1] * weight;
        }
        let moved = if each == 0 { pose.transform } else { blend(pose.binds, &skin.weights[number * each..][..each]) };
        // A hidden part shrinks to a point, and so covers no pixel.
        let position =
            if pose.is_hidden { pose.transform.translation.into() } else { moved.transform_point3(vertex.position) };
        Vertex {
            position,
            normal: turn_normal(moved.matrix3, vertex.normal),
            tangent: moved.transform_vector3(vertex.tangent),
        }
    }));
}

fn blend(binds: &[Affine3A], weights: &[(usize, f32)]) -> Affine3A {
    let mut sum = Affine3A { matrix3: Mat3A::ZERO, translation: Vec3A::ZERO };
    for (bind, weight) in weights.iter().filter(|own| own.1 > 0.0).filter_map(|own| Some((binds.get(own.0)?, own.1))) {
        sum.matrix3 += bind.matrix3 * weight;
        sum.translation += bind.translation * weight;
    }
    sum
}

/// A normal stays square to a surface that is stretched. Its length has no meaning afterwards.
fn turn_normal(Mat3A { x_axis: x, y_axis: y, z_axis: z }: Mat3A, normal: Vec3) -> Vec3 {
    ((y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z) * x.dot(y.cross(z)).signum()).into()
}

/// Takes `travel` out of each position.
pub fn move_back(vertices: &mut [Vertex], travel: Vec3) {
    for vertex in vertices {
        vertex.position -= travel;
    }
}

/// The frames so far, with a texel for each vertex of each.
#[derive(Default)]
pub struct Texels {
    pub first_frame: Vec<Vertex>,
    /// Four half floats of offset from the first frame.
    pub offsets: Vec<u8>,
    /// The folded normal and tangent.
    pub directions: Vec<u8>,
    pub bounds: Option<Bounds>,
    /// Whether an offset was too great for a half float, or not a number.
    pub has_overflowed: bool,
}

impl Texels {
    pub fn add(&mut self, frame: &[Vertex]) {
        if self.first_frame.is_empty() {
            self.first_frame = frame.to_vec();
        }
        for (vertex, first) in frame.iter().zip(&self.first_frame) {
            let offset = (vertex.position - first.position).extend(0.0).to_array().map(f16::from_f32);
            self.has_overflowed |= !offset.iter().all(|part| part.is_finite());
            self.offsets.extend(offset.map(f16::to_le_bytes).as_flattened());
            self.directions.extend([fold(vertex.normal), fold(vertex.tangent)].as_flattened());
        }
        let before = self.bounds.iter().flat_map(|bounds| [bounds.min, bounds.max]);
        self.bounds = Some(Bounds::of(frame.iter().map(|vertex| vertex.position).chain(before)));
    }
}

/// A direction on the faces of an octahedron, laid flat.
fn fold(direction: Vec3) -> [u8; 2] {
    let on = direction.normalize_or(Vec3::Z);
    let on = on / on.abs().element_sum();
    let flat = if on.z >= 0.0 { on.xy() } else { (Vec2::ONE - on.yx().abs()) * on.xy().signum() };
    (flat * 127.5 + 128.0).to_array().map(|part| part as u8)
}
