//! The lines that show a node's extent in the editor, in global space and the scene's own units.

use std::f32::consts::TAU;

use throng::glam::{Affine3A, Vec3};
use throng::view::{self, VoxelKind};

#[twins]
use crate::nodes::fixtures::{ThrongLinkND, ThrongObstacleND, ThrongZoneND};
#[twins]
use crate::nodes::platform::ThrongPlatformND;
use crate::nodes::prelude::*;
#[twins]
use crate::nodes::site::ThrongSiteND;
#[twins]
use crate::nodes::spawner::ThrongSpawnerND;
#[twins]
use crate::nodes::tower::ThrongTowerND;

/// A level's cells are shown up to this many from the middle of the view, and no more than this many of them.
const CELLS: f32 = 48.0;
const MOST_CELLS: usize = 20_000;
pub const COLORS: [Color; 3] =
    [Color::from_rgb(1.0, 0.62, 0.2), Color::from_rgb(0.3, 0.85, 0.55), Color::from_rgb(0.4, 0.7, 1.0)];

/// For each of [`COLORS`], the ends of its lines: extents, floors, and doors and links.
#[derive(Default)]
pub struct Outline(pub [Vec<Vec3>; 3]);

impl Outline {
    fn ring(&mut self, color: usize, points: &[Vec3]) {
        self.0[color].extend((0..points.len()).flat_map(|place| [points[place], points[(place + 1) % points.len()]]));
    }

    fn circle(&mut self, color: usize, center: Vec3, radius: f32) {
        let point = |step: u8| (f32::from(step) / 48.0 * TAU).sin_cos();
        self.ring(color, &Vec::from_iter((0..48).map(point).map(|(x, z)| center + Vec3::new(x, 0.0, z) * radius)));
    }

    /// The cube of side 1 round the origin, as `placed`.
    fn cuboid(&mut self, placed: Affine3A) {
        let [low, high] = [-0.5, 0.5].map(|y| square(y).map(|corner| placed.transform_point3(corner)));
        [low, high].iter().for_each(|ring| self.ring(0, ring));
        self.0[0].extend(low.into_iter().zip(high).flat_map(|(low, high)| [low, high]));
    }
}

fn square(y: f32) -> [Vec3; 4] {
    [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, z)| Vec3::new(x, y, z))
}

/// Nothing, for a node that has no extent. A level shows its floors if there is a `focus` to show them round.
#[twins]
pub fn outline_nd(node: &Gd<NodeND>, focus: Option<Vec3>) -> Option<Outline> {
    let (space, mut lines) = (SpaceND { unit: 1.0 }, Outline::default());
    let (placed, any) = (space.affine(SpaceND::global_transform(node)), node.clone());
    let (origin, boxed) =
        (Vec3::from(placed.translation), |size: VectorN| placed * Affine3A::from_scale(space.point(size)));
    if let Ok(level) = any.clone().try_cast::<ThrongLevelND>() {
        let level = level.bind();
        let own = (level.bounds != RegionND::default()).then(|| space.bounds(level.bounds));
        if let Some(bounds) = own.or(level.with_level(|level, _| level.bounds())) {
            lines.cuboid(Affine3A::from_translation(bounds.center()) * Affine3A::from_scale(bounds.max - bounds.min));
        }
        let floors = focus.and_then(|focus| {
            level
                .with_level(|level, _| view::voxels(level, VoxelKind::Floor, focus, CELLS * level.settings().cell_size))
        });
        for view::Voxel { bounds, .. } in floors.into_iter().flatten().take(MOST_CELLS) {
            let (top, side) = (bounds.center().with_y(bounds.max.y + 0.02), 0.8 * (bounds.max.x - bounds.min.x));
            lines.ring(1, &square(0.0).map(|corner| top + corner * side));
        }
    } else if let Ok(site) = any.clone().try_cast::<ThrongSiteND>() {
        let site = site.bind();
        match site.footprint == VectorN::ZERO {
            true => lines.circle(0, origin, site.radius as f32),
            false => lines.cuboid(boxed(site.footprint) * Affine3A::from_translation(Vec3::Y * 0.5)),
        }
        if site.door != VectorN::ZERO {
            let door = placed.transform_point3(space.point(site.door));
            lines.0[2].extend([origin, door]);
            lines.circle(2, door, 0.3 * site.space().unit);
        }
    } else if let Ok(link) = any.clone().try_cast::<ThrongLinkND>() {
        let ends = [origin, placed.transform_point3(space.point(link.bind().end))];
        lines.0[2].extend(ends);
        ends.into_iter().for_each(|end| lines.circle(2, end, 0.3 * link.bind().space().unit));
    } else if let Ok(platform) = any.clone().try_cast::<ThrongPlatformND>() {
        let platform = platform.bind();
        let size = Vec3::new(platform.width as f32, 0.0, platform.depth as f32);
        let stops = [origin, placed.transform_point3(space.point(platform.end))];
        lines.0[2].extend(stops);
        for stop in stops {
            lines.ring(0, &square(0.0).map(|corner| stop + placed.transform_vector3(corner * size)));
        }
    } else if let Ok(obstacle) = any.clone().try_cast::<ThrongObstacleND>() {
        let obstacle = obstacle.bind();
        match obstacle.shape.as_ref().and_then(crate::bake::shapes::triangles_nd) {
            Some(triangles) => {
                triangles.iter().for_each(|it| lines.ring(0, &it.map(|corner| placed.transform_point3(corner))))
            }
            None => lines.cuboid(boxed(obstacle.size)),
        }
    } else if let Ok(zone) = any.clone().try_cast::<ThrongZoneND>() {
        lines.cuboid(boxed(zone.bind().size));
    } else if let Ok(spawner) = any.clone().try_cast::<ThrongSpawnerND>() {
        let spawner = spawner.bind();
        lines.cuboid(boxed(spawner.size));
        if spawner.min_distance > 0.0 {
            lines.circle(2, origin, spawner.min_distance as f32);
        }
    } else if let Ok(tower) = any.clone().try_cast::<ThrongTowerND>() {
        lines.circle(0, origin, tower.bind().attack_range as f32);
    } else {
        let target = any.try_cast::<ThrongTargetND>().ok()?;
        lines.circle(0, origin, target.bind().sample(false).radius * target.bind().space().unit);
    }
    Some(lines)
}
