//! The triangles that a bake reads.

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::settings::BakeSettings;
use crate::error::{Error, check_position};
use crate::math::Bounds;

/// Three corners, counter-clockwise when seen from outside.
pub type Triangle = [Vec3; 3];

/// What a set of triangles is to the bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// Part of the level. Where the triangles close round a volume and face out of it, that volume is solid.
    Solid,
    /// Part of the level, never filled.
    Surface,
    /// Like `Solid`, but part of the door with this number, counted from 0, and gone while that door is open.
    Door(u16),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mesh {
    pub triangles: Vec<Triangle>,
    pub role: Role,
}

/// Everything that one bake reads, in world space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    pub(crate) meshes: Vec<Mesh>,
    /// A point on each endless plane, and its normal.
    planes: Vec<(Vec3, Vec3)>,
    /// Bake only what lies in this box. Without one, everything is baked.
    pub clip: Option<Bounds>,
}

impl Geometry {
    /// Adds `triangles`, moved by `transform`. A mirroring transform does not turn them inside out.
    pub fn add(&mut self, triangles: &[Triangle], transform: Affine3A, role: Role) -> Result<(), Error> {
        let order = if transform.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        let moved = |triangle: &Triangle| order.map(|corner| transform.transform_point3(triangle[corner]));
        let triangles: Vec<Triangle> = triangles.iter().map(moved).collect();
        triangles.as_flattened().iter().try_for_each(|&corner| check_position("a corner of the geometry", corner))?;
        self.meshes.push(Mesh { triangles, role });
        Ok(())
    }

    /// Adds all of `other`, but for its clip box.
    pub fn extend(&mut self, other: &Self) {
        self.meshes.extend_from_slice(&other.meshes);
        self.planes.extend_from_slice(&other.planes);
    }

    /// Whether nothing has been added.
    pub fn is_empty(&self) -> bool {
        self.meshes.is_empty() && self.planes.is_empty()
    }

    /// Adds an endless plane. It is baked as far as the other geometry, or the clip box, reaches.
    pub fn add_plane(&mut self, point: Vec3, normal: Vec3) -> Result<(), Error> {
        check_position("a plane's position", point)?;
        check_position("a plane's normal", normal)?;
        self.planes.extend(normal.try_normalize().map(|normal| (point, normal)));
        Ok(())
    }

    /// Changes whenever a bake of this geometry with `settings` could give a different level. Corners count to about a
    /// millimetre, so that the rounding of a saved scene does not.
    pub fn fingerprint(&self, settings: &BakeSettings) -> u64 {
        let settings = BakeSettings { memory_limit_mb: 0, ..settings.clone() };
        let mut bytes = postcard::to_stdvec(&settings).expect("settings are plain numbers");
        let mut hash = 0;
        let mut absorb = |tag: u32, points: &[Vec3]| {
            bytes.extend(tag.to_le_bytes());
            let parts = points.iter().flat_map(|point| point.to_array());
            bytes.extend(
                parts.flat_map(|part| crate::math::floor((part * 1024.0 + 0.37).max(i32::MIN as f32)).to_le_bytes()),
            );
            hash = XxHash3_64::oneshot_with_seed(hash, &bytes);
            bytes.clear();
        };
        absorb(0, self.clip.map(|clip| [clip.min, clip.max]).as_slice().as_flattened());
        self.planes.iter().for_each(|&(point, normal)| absorb(1, &[point, normal]));
        for mesh in &self.meshes {
            let tag = match mesh.role {
                Role::Solid => 2,
                Role::Surface => 3,
                Role::Door(door) => 4 + u32::from(door),
            };
            absorb(tag, mesh.triangles.as_flattened());
        }
        hash
    }

    /// The box round its triangles.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.meshes.iter().flat_map(|mesh| mesh.triangles.as_flattened()).copied())
    }

    /// Refuses what [`Self::add`] would have, in geometry that was read from bytes.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let planes = self.planes.iter().flat_map(|(point, normal)| [point, normal]);
        let clip = self.clip.iter().flat_map(|clip| [&clip.min, &clip.max]);
        let mut points = self.meshes.iter().flat_map(|mesh| mesh.triangles.as_flattened()).chain(planes).chain(clip);
        points.try_for_each(|&point| check_position("a corner of the geometry", point))
    }

    fn keeping(&self, keep: impl Fn(&Mesh) -> bool) -> Self {
        Self {
            meshes: self.meshes.iter().filter(|mesh| keep(mesh)).cloned().collect(),
            planes: self.planes.clone(),
            clip: self.clip,
        }
    }

    /// All of it but its doors.
    pub fn without_doors(&self) -> Self {
        self.keeping(|mesh| !matches!(mesh.role, Role::Door(_)))
    }

    /// Its planes, and the meshes that reach into `space`.
    pub fn near(&self, space: Bounds) -> Self {
        self.keeping(|mesh| !Bounds::of(mesh.triangles.as_flattened().iter().copied()).intersection(space).is_empty())
    }

    /// Its triangles pressed flat, at a height that lies within the walls of a flat level.
    pub(crate) fn flattened(&self) -> Self {
        let mut meshes = self.meshes.clone();
        meshes.iter_mut().flat_map(|mesh| mesh.triangles.as_flattened_mut()).for_each(|corner| corner.y = 1.0);
        Self { meshes, ..Self::default() }
    }

    /// The box that a bake covers.
    pub(crate) fn extent(&self, cell: f32) -> Result<Bounds, Error> {
        // A margin, so that a wall on the very edge of the geometry has a column behind it.
        let of_meshes = self.bounds().grown(Vec3::new(cell, 0.0, cell));
        if let Some(clip) = self.clip {
            check_position("a corner of the bounds", clip.min)?;
            check_position("a corner of the bounds", clip.max)?;
        }
        let mut bounds = match self.clip {
            Some(clip) if self.planes.is_empty() => clip.intersection(of_meshes),
            Some(clip) => clip,
            None => of_meshes,
        };
        if bounds.is_empty() {
            return Err(Error::NoGeometry);
        }
        let center = bounds.center();
        for &(point, normal) in self.planes.iter().filter(|(_, normal)| self.clip.is_none() && normal.y > 0.5) {
            bounds = bounds.with(center.with_y(center.y - normal.y * normal.dot(center - point)));
        }
        Ok(bounds)
    }

    /// The planes as triangles that cover `bounds`.
    pub(crate) fn planes_in(&self, bounds: Bounds) -> Mesh {
        let (center, reach) = (bounds.center(), bounds.min.distance(bounds.max));
        let triangles = self.planes.iter().flat_map(|&(point, normal)| {
            let middle = center - normal * normal.dot(center - point);
            let u = normal.any_orthonormal_vector() * reach;
            let v = normal.cross(u);
            [[middle - u, middle - v, middle + u], [middle + u, middle + v, middle - u]]
        });
        Mesh { triangles: triangles.collect(), role: Role::Surface }
    }
}
