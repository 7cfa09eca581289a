//! Refuses a bake that would be too large, from the area of its triangles alone.

use glam::DVec3;

use super::{MAX_CHUNKS, MAX_HEIGHT};
use crate::error::Error;
use crate::level::chunk::{Chunk, Floor, Span, Wall};
use crate::level::frame::SIDE;
use crate::level::geometry::Mesh;
use crate::level::{BakeSettings, Frame};
use crate::math::Bounds;

/// Bytes for each cell of surface seen from above or below: a span, its floor, the copy of that floor which a pass
/// writes, and its share of the coarse grids.
const FLAT_BYTES: f64 = (size_of::<Span>() + 2 * size_of::<Floor>() + 6) as f64;
/// Bytes for each cell of surface seen from the side, which may be climbed on both faces.
const UPRIGHT_BYTES: f64 = 2.0 * size_of::<Wall>() as f64;
/// Bytes for each chunk of the bounds, empty or not, with a pass's results for it.
const CHUNK_BYTES: f64 = 2.0 * Chunk::BYTES as f64;
const MEGABYTE: f64 = 1_048_576.0;

/// The bytes that baking `meshes` needs.
pub(super) fn run<'a>(
    meshes: impl Iterator<Item = &'a Mesh>,
    bounds: Bounds,
    settings: &BakeSettings,
) -> Result<u64, Error> {
    // The area of the surface as seen along each axis.
    let mut seen = DVec3::ZERO;
    for &[a, b, c] in meshes.flat_map(|mesh| &mesh.triangles) {
        let inside = Bounds::of([a, b, c]).intersection(bounds);
        if !inside.is_empty() {
            let size = (inside.max - inside.min).as_dvec3();
            let most = DVec3::new(size.y * size.z, size.x * size.z, size.x * size.y);
            seen += ((b - a).as_dvec3().cross((c - a).as_dvec3()).abs() / 2.0).min(most);
        }
    }
    let size = (bounds.max - bounds.min).as_dvec3();
    let bytes = |cell: f64| {
        let chunks = size / (cell * f64::from(SIDE)) + 2.0;
        (seen.y * FLAT_BYTES + (seen.x + seen.z) * UPRIGHT_BYTES) / (cell * cell) + chunks.x * chunks.z * CHUNK_BYTES
    };
    let (needed, limit) = (bytes(settings.cell_size.into()), f64::from(settings.memory_limit_mb) * MEGABYTE);
    if needed > limit {
        // Round sizes of two digits, from 0.01 up.
        let scales = [1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3, 1e4];
        let mut sizes = scales.into_iter().flat_map(|scale| (10..100).map(move |digits| f64::from(digits) * scale));
        return Err(Error::BakeTooLarge {
            needed_mb: (needed / MEGABYTE).ceil() as u64,
            limit_mb: settings.memory_limit_mb,
            fitting_cell_size: sizes.find(|&cell| bytes(cell) < limit * 0.999).unwrap_or(f64::INFINITY) as f32,
        });
    }
    let frame = Frame::around(bounds, settings.cell_size);
    if frame.chunk_count() > MAX_CHUNKS {
        return Err(Error::TooMany { what: "squares of 16 by 16 cells in the level's bounds", limit: MAX_CHUNKS });
    }
    let cells = frame.layers as u64;
    if cells > MAX_HEIGHT.into() {
        return Err(Error::LevelTooTall { cells, limit: MAX_HEIGHT });
    }
    Ok(needed as u64)
}
