//! The boxes and arrows that a debug view is made of.

use throng::glam::{Affine3A, Quat, Vec3};
use throng::view::{Arrow, SectorCell, Voxel};

use crate::nodes::prelude::*;

/// The width of a route's line, in metres.
const LINE: f32 = 0.18;

/// A unit mesh's transform and colour.
pub type Mark = (Affine3A, Vec3);

pub fn voxel(Voxel { bounds, normal, .. }: Voxel) -> Mark {
    let (size, center) = (bounds.max - bounds.min, bounds.center());
    if normal == Vec3::ZERO {
        let (shade, size) = (0.6 + 0.4 * (bounds.max.y * 0.37).fract().abs(), size * Vec3::new(0.9, 1.0, 0.9) + 0.02);
        return (
            Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, center),
            Vec3::new(0.9, 0.5, 0.2) * shade,
        );
    }
    let (plate, turn) =
        (Vec3::new(size.x * 0.8, 0.02, size.x * 0.8), Quat::from_rotation_arc(Vec3::Y, normal.normalize()));
    (
        Affine3A::from_scale_rotation_translation(plate, turn, center + normal * 0.03),
        normal * 0.45 + Vec3::new(0.45, 0.45, 0.5),
    )
}

pub fn arrow(Arrow { position, direction, routed, .. }: Arrow) -> Mark {
    let size = Vec3::new(0.35, 0.9, 0.35) * direction.length();
    let turn = Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y));
    let color = if routed { Vec3::new(0.1, 0.9, 0.3) } else { Vec3::new(1.0, 0.15, 0.1) };
    (Affine3A::from_scale_rotation_translation(size, turn, position + Vec3::Y * 0.1), color)
}

pub fn sector(SectorCell { position, sector, .. }: SectorCell, cell: f32) -> Mark {
    // Steps of the golden ratio keep the hues of near numbers apart.
    let Color { r, g, b, .. } = Color::from_hsv((f64::from(sector) * 0.618_034).fract(), 0.6, 0.9);
    let plate = Vec3::new(cell, 0.02, cell);
    (Affine3A::from_scale_rotation_translation(plate, Quat::IDENTITY, position + Vec3::Y * 0.03), Vec3::new(r, g, b))
}

pub fn route(points: &[Vec3]) -> impl Iterator<Item = Mark> {
    points.windows(2).map(|leg| {
        let along = leg[1] - leg[0];
        let side = Vec3::Y.cross(along).normalize_or(Vec3::X) * LINE;
        let up = along.cross(side).normalize_or(Vec3::Y) * LINE;
        let middle = leg[0].midpoint(leg[1]) + Vec3::Y * LINE;
        (Affine3A::from_cols(side.into(), up.into(), along.into(), middle.into()), Vec3::new(1.0, 0.95, 0.6))
    })
}
