//! Fill: the insides of solids become solid.
//!
//! A flood over the mesh finds its watertight parts. Each column is then filled from where it enters such a part to
//! where it leaves. A room is never filled, sealed or not, because its walls face into it.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use twox_hash::XxHash3_64;

use super::merge::Piece;
use super::rasterize::Canvas;
use crate::level::chunk::Span;
use crate::level::frame::Area;
use crate::level::geometry::{Mesh, Role};
use crate::level::{BakeSettings, Triangle};

/// Where in its column the test line stands: near the middle, but off every edge that a modeller would draw.
const LINE: DVec2 = DVec2::new(0.500_137_035_9, 0.499_728_171_8);
/// Corners are joined when they round to the same multiple of this many metres.
const WELD: f64 = 1.0 / 8192.0;

/// For each triangle of `mesh`, whether it belongs to a watertight part that is to be filled.
pub(super) fn closed_triangles(mesh: &Mesh, settings: &BakeSettings) -> Vec<bool> {
    let count = mesh.triangles.len();
    if !settings.passes.fill || mesh.role == Role::Surface {
        return vec![false; count];
    }
    let mut edges = Vec::with_capacity(count * 3);
    for (index, triangle) in (0_u32..).zip(&mesh.triangles) {
        let [a, b, c] = triangle.map(|corner| {
            let steps = (corner.as_dvec3() / WELD).to_array().map(|part| (part + 0.5_f64.copysign(part)) as i64);
            XxHash3_64::oneshot(bytemuck::cast_slice(&steps.map(i64::to_le_bytes)))
        });
        // An edge is known by a sum of hashes, which no two share short of billions of edges.
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            edges.push((from.wrapping_add(to), from < to, index));
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);

    let mut parts: Vec<u32> = (0..count as u32).collect();
    let mut leaks = Vec::new();
    for shared in edges.chunk_by(|a, b| a.0 == b.0) {
        let first = root(&mut parts, shared[0].2);
        for edge in shared {
            let other = root(&mut parts, edge.2);
            parts[other as usize] = first;
        }
        if shared.iter().filter(|edge| edge.1).count() * 2 != shared.len() {
            leaks.push(first);
        }
    }
    let mut closed = vec![true; count];
    leaks.into_iter().for_each(|leak| closed[root(&mut parts, leak) as usize] = false);
    (0..count as u32).map(|index| closed[root(&mut parts, index) as usize]).collect()
}

fn root(parts: &mut [u32], mut index: u32) -> u32 {
    while parts[index as usize] != index {
        parts[index as usize] = parts[parts[index as usize] as usize];
        index = parts[index as usize];
    }
    index
}

/// Fills between the watertight `triangles` of one mesh.
pub(super) fn run<'a>(canvas: &Canvas, triangles: impl Iterator<Item = &'a Triangle>, pieces: &mut Vec<Piece>) {
    // Each time a column's line passes through a triangle: where, and whether it goes into the solid on its way up.
    let mut passes: Vec<(IVec2, f32, bool)> = Vec::new();
    for triangle in triangles {
        let [a, b, c] = canvas.project(triangle);
        let area = Area { min: a.min(b).min(c).xz().floor().as_ivec2(), max: a.max(b).max(c).xz().as_ivec2() };
        for column in area.intersection(canvas.area).columns() {
            let line = column.as_dvec2() + LINE;
            let side = |from: DVec3, to: DVec3| (from.xz() - line).perp_dot(to.xz() - line);
            let weights = DVec3::new(side(b, c), side(c, a), side(a, b));
            if weights.min_element() > 0.0 || weights.max_element() < 0.0 {
                let y = weights.dot(DVec3::new(a.y, b.y, c.y)) / weights.element_sum();
                passes.push((column, y as f32, weights.x > 0.0));
            }
        }
    }
    // At equal heights the way in comes first, so that a sheet with two faces encloses nothing.
    passes.sort_by(|a, b| a.0.to_array().cmp(&b.0.to_array()).then(a.1.total_cmp(&b.1)).then(b.2.cmp(&a.2)));
    for line in passes.chunk_by(|a, b| a.0 == b.0) {
        let (mut depth, mut bottom) = (0_u32, 0.0);
        for &(column, y, enters) in line {
            match (enters, depth) {
                (true, 0) => bottom = y,
                (false, 1) => {
                    canvas.push(column, Span { bottom, top: y, slope: [0; 2], gentle: false, cost: 1 }, pieces)
                }
                _ => {}
            }
            depth = if enters { depth + 1 } else { depth.saturating_sub(1) };
        }
    }
}
