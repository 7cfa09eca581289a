//! A sector as a save holds it. Its points are differences from its own corner, so sectors that are alike have the same
//! bytes wherever they lie, and pack well.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::graph::{Portal, Sector};
use crate::math::Bounds;

/// The difference in bits along each axis.
type Offset = [i32; 3];

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSector {
    chunk: u32,
    corner: Vec3,
    size: u32,
    far_corner: Offset,
    center: Offset,
    cost: f32,
    portals: Vec<StoredPortal>,
    /// For each portal, the sector that it comes from less that of the portal before.
    sources: Vec<i32>,
}

#[derive(Serialize, Deserialize)]
struct StoredPortal {
    corners: [Offset; 2],
    toll: f32,
    one_way: bool,
    inner: bool,
}

fn offset(from: Vec3, to: Vec3) -> Offset {
    [0, 1, 2].map(|axis| to[axis].to_bits().wrapping_sub(from[axis].to_bits()) as i32)
}

fn shifted(from: Vec3, offset: Offset) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| f32::from_bits(from[axis].to_bits().wrapping_add_signed(offset[axis]))))
}

impl From<Sector> for StoredSector {
    fn from(Sector { chunk, size, center, bounds, cost, portals }: Sector) -> Self {
        let corner = bounds.min;
        let stored = |&Portal { bounds, toll, one_way, inner, .. }: &Portal| StoredPortal {
            corners: [offset(corner, bounds.min), offset(bounds.min, bounds.max)],
            toll,
            one_way,
            inner,
        };
        let mut last = 0;
        let source = |portal: &Portal| portal.from.wrapping_sub(std::mem::replace(&mut last, portal.from)) as i32;
        Self {
            chunk,
            corner,
            size,
            far_corner: offset(corner, bounds.max),
            center: offset(corner, center),
            cost,
            portals: portals.iter().map(stored).collect(),
            sources: portals.iter().map(source).collect(),
        }
    }
}

impl From<StoredSector> for Sector {
    fn from(StoredSector { chunk, corner, size, far_corner, center, cost, portals, sources }: StoredSector) -> Self {
        let mut from = 0_u32;
        let portal = |(StoredPortal { corners, toll, one_way, inner }, source): (StoredPortal, i32)| {
            from = from.wrapping_add_signed(source);
            let min = shifted(corner, corners[0]);
            Portal { from, bounds: Bounds { min, max: shifted(min, corners[1]) }, toll, one_way, inner }
        };
        let portals = portals.into_iter().zip(sources).map(portal).collect();
        let bounds = Bounds { min: corner, max: shifted(corner, far_corner) };
        Self { chunk, size, center: shifted(corner, center), bounds, cost, portals }
    }
}
