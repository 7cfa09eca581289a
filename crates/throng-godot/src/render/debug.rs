//! The boxes and arrows that a debug view is made of, and the MultiMesh that shows them.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{BoxMesh, Mesh, MultiMesh, PrismMesh};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::view::{self, Arrow, Reach, SectorCell, Strip, Voxel, VoxelKind};
use throng::{GroupId, Level, World};

use super::meshes::fan;
use crate::prelude::*;

/// A view reaches at most this many cells from its middle, and has at most this many routes.
const MOST_CELLS: f32 = 400.0;
const MOST_ROUTES: usize = 256;
/// The width of a route's line, in metres.
const LINE: f32 = 0.18;

/// A unit mesh's transform and colour.
pub type Mark = (Affine3A, Vec3);

/// What can be shown of a group.
#[derive(Clone, Copy)]
pub enum GroupView {
    Field,
    Sectors,
    Routes,
}

/// The cells of `kind` within `radius` metres of `center`.
pub fn level_marks(level: &Level, kind: VoxelKind, center: Vec3, radius: f32) -> Vec<Mark> {
    let radius = radius.min(MOST_CELLS * level.settings().cell_size);
    let is_ground = |cell: &Voxel| level.grid_size().is_some() && cell.bounds.max.y <= 0.0 && kind != VoxelKind::Floor;
    view::voxels(level, kind, center, radius).into_iter().filter(|cell| !is_ground(cell)).map(voxel).collect()
}

/// Likewise for a group. A world with no level has nothing to show.
pub fn group_marks(sim: &World, group: GroupId, shown: GroupView, center: Vec3, radius: f32) -> Vec<Mark> {
    let Some(level) = sim.level() else { return Vec::new() };
    let cell = level.settings().cell_size;
    let radius = radius.min(MOST_CELLS * cell);
    match shown {
        GroupView::Field => view::field_arrows(sim, group, center, radius).into_iter().map(arrow).collect(),
        GroupView::Sectors => {
            view::sectors(sim, group, center, radius).into_iter().map(|floor| sector(floor, cell)).collect()
        }
        GroupView::Routes => {
            view::cached_routes(sim, group, MOST_ROUTES).iter().flat_map(|points| route(points)).collect()
        }
    }
}

/// Green where a group can go, yellow where it is cut off, and red where it is barred.
pub fn reach_marks(strips: &[Strip]) -> Vec<Mark> {
    let mark = |&Strip { corner, length, width, reach, .. }: &Strip| {
        let size = Vec3::new(length, 0.02, width);
        let color = match reach {
            Reach::Reached => Vec3::new(0.1, 0.8, 0.35),
            Reach::CutOff => Vec3::new(1.0, 0.8, 0.1),
            Reach::Barred => Vec3::new(0.95, 0.15, 0.15),
        };
        (Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, corner + 0.5 * size + 0.05 * Vec3::Y), color)
    };
    strips.iter().map(mark).collect()
}

/// The square metres of each of those colours.
pub fn reach_areas(strips: &[Strip]) -> [f64; 3] {
    let mut areas = [0.0; 3];
    for strip in strips {
        areas[strip.reach as usize] += f64::from(strip.length * strip.width);
    }
    areas
}

/// Shows `marks` in `space`, as boxes or as `arrows`.
pub fn multimesh_of(marks: &[Mark], space: Space, arrows: bool) -> Gd<MultiMesh> {
    let mut multimesh = MultiMesh::new_gd();
    multimesh.set_transform_format(space.dimension.pick(TransformFormat::TRANSFORM_2D, TransformFormat::TRANSFORM_3D));
    multimesh.set_use_colors(true);
    let mesh = if space.is_2d() { mesh_2d(arrows) } else { mesh_3d(arrows) };
    multimesh.set_mesh(&mesh);
    multimesh.set_instance_count(marks.len() as i32);
    let mut rows: Vec<f32> = Vec::new();
    for &(transform, color) in marks {
        let scaled = Affine3A::from_scale(Vec3::splat(space.unit)) * transform;
        if space.is_2d() {
            rows.extend(row_2d(scaled, arrows));
        } else {
            rows.extend(row_3d(scaled));
        }
        rows.extend(color.extend(1.0).to_array());
    }
    if !marks.is_empty() {
        multimesh.set_buffer(&packed(rows.into_iter()));
    }
    multimesh
}

fn mesh_3d(arrows: bool) -> Gd<Mesh> {
    if arrows { PrismMesh::new_gd().upcast() } else { BoxMesh::new_gd().upcast() }
}

fn mesh_2d(arrows: bool) -> Gd<Mesh> {
    let corners: &[_] = match arrows {
        true => &[(-0.5, -0.5), (0.5, -0.5), (0.0, 0.5)],
        false => &[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    };
    fan(&Vec::from_iter(corners.iter().map(|&(x, y)| Vector2::new(x, y))), Vector2::ONE)
}

fn row_3d(transform: Affine3A) -> [f32; 12] {
    let [x, y, z, w] = transform.to_cols_array_2d();
    [x[0], y[0], z[0], w[0], x[1], y[1], z[1], w[1], x[2], y[2], z[2], w[2]]
}

/// A mark seen from above. An arrow points along its own y.
fn row_2d(transform: Affine3A, arrow: bool) -> [f32; 8] {
    let [x, y, z, w] = transform.to_cols_array_2d();
    let [x, z] = if arrow { [[y[2] * 0.5, 0.0, -y[0] * 0.5], y] } else { [x, z] };
    [x[0], z[0], 0.0, w[0], x[2], z[2], 0.0, w[2]]
}

fn voxel(Voxel { bounds, normal, .. }: Voxel) -> Mark {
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

fn arrow(Arrow { position, direction, routed, .. }: Arrow) -> Mark {
    let size = Vec3::new(0.35, 0.9, 0.35) * direction.length();
    let turn = Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y));
    let color = if routed { Vec3::new(0.1, 0.9, 0.3) } else { Vec3::new(1.0, 0.15, 0.1) };
    (Affine3A::from_scale_rotation_translation(size, turn, position + Vec3::Y * 0.1), color)
}

fn sector(SectorCell { position, sector, .. }: SectorCell, cell: f32) -> Mark {
    // Steps of the golden ratio keep the hues of near numbers apart.
    let Color { r, g, b, .. } = Color::from_hsv((f64::from(sector) * 0.618_034).fract(), 0.6, 0.9);
    let plate = Vec3::new(cell, 0.02, cell);
    (Affine3A::from_scale_rotation_translation(plate, Quat::IDENTITY, position + Vec3::Y * 0.03), Vec3::new(r, g, b))
}

fn route(points: &[Vec3]) -> impl Iterator<Item = Mark> {
    points.windows(2).map(|leg| {
        let along = leg[1] - leg[0];
        let side = Vec3::Y.cross(along).normalize_or(Vec3::X) * LINE;
        let up = along.cross(side).normalize_or(Vec3::Y) * LINE;
        let middle = leg[0].midpoint(leg[1]) + Vec3::Y * LINE;
        (Affine3A::from_cols(side.into(), up.into(), along.into(), middle.into()), Vec3::new(1.0, 0.95, 0.6))
    })
}
