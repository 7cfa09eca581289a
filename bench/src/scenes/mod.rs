//! Levels made of boxes, and worlds set up on them.

mod battle;
mod characters;
mod colony;
mod flat;
mod hamlet;
mod horde;
mod levels;
mod market;
mod plains;
mod routes;
mod script;
mod siege;

pub use battle::BATTLE;
pub use colony::COLONY;
pub use flat::FLAT;
pub use hamlet::HAMLET;
pub use horde::HORDE;
pub use levels::{TOWER_TOP, WINDOW_ROOM, courtyard, door_and_gate, l_bend, tower_and_room, town};
pub use market::MARKET;
pub use plains::{among_resting, peers};
pub use routes::ROUTES;
pub use script::{Applied, Scene, Script, obstacle};
pub use siege::SIEGE;
use throng::glam::{Affine3A, Quat, Vec3};
use throng::{BakeSettings, Geometry, Level, Role, Triangle, World, shapes};

/// A level under construction, which remembers its triangles for the oracle.
#[derive(Clone, Default)]
pub struct Site {
    pub geometry: Geometry,
    /// Of everything but doors.
    pub triangles: Vec<Triangle>,
}

impl Site {
    /// A square of flat ground round the origin, with its top at height 0.
    pub fn ground(side: f32) -> Self {
        Self::default().block([-side / 2.0, -1.0, -side / 2.0], [side / 2.0, 0.0, side / 2.0])
    }

    pub fn mesh(mut self, triangles: &[Triangle], transform: Affine3A, role: Role) -> Self {
        self.geometry.add(triangles, transform, role).expect("the scene is finite");
        if !matches!(role, Role::Door(_)) {
            self.triangles
                .extend(triangles.iter().map(|corners| corners.map(|corner| transform.transform_point3(corner))));
        }
        self
    }

    fn cuboid(self, min: [f32; 3], max: [f32; 3], role: Role) -> Self {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        self.mesh(&shapes::cuboid(max - min), Affine3A::from_translation((min + max) / 2.0), role)
    }

    /// A solid box between two corners.
    pub fn block(self, min: [f32; 3], max: [f32; 3]) -> Self {
        self.cuboid(min, max, Role::Solid)
    }

    pub fn door(self, door: u16, min: [f32; 3], max: [f32; 3]) -> Self {
        self.cuboid(min, max, Role::Door(door))
    }

    /// A slab of `width` whose top surface runs straight from `from` to `to`.
    pub fn ramp(self, from: [f32; 3], to: [f32; 3], width: f32) -> Self {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        let along = (to - from).normalize();
        let turn = Quat::from_rotation_y(along.x.atan2(along.z)) * Quat::from_rotation_x(-along.y.asin());
        let transform = Affine3A::from_rotation_translation(turn, (from + to) / 2.0 - turn * Vec3::Y * 0.15);
        self.mesh(&shapes::cuboid(Vec3::new(width, 0.3, from.distance(to))), transform, Role::Solid)
    }

    /// Four walls of `thickness` round the inside from `min` to `max`.
    pub fn walls(self, min: [f32; 3], max: [f32; 3], thickness: f32) -> Self {
        let ([x0, y0, z0], [x1, y1, z1], t) = (min, max, thickness);
        self.block([x0 - t, y0, z0 - t], [x1 + t, y1, z0])
            .block([x0 - t, y0, z1], [x1 + t, y1, z1 + t])
            .block([x0 - t, y0, z0], [x0, y1, z1])
            .block([x1, y0, z0], [x1 + t, y1, z1])
    }

    pub fn bake(&self) -> Level {
        Level::bake(&self.geometry, &BakeSettings { memory_limit_mb: 4096, ..BakeSettings::default() })
            .expect("the scene bakes")
    }

    /// A world with default settings on this level.
    pub fn world(&self) -> World {
        let mut world = World::new();
        world.set_level(self.bake());
        world
    }
}

/// `count` points in rows of `columns`, `spacing` apart, from `corner` along x and then z.
pub fn lattice(corner: [f32; 3], columns: usize, count: usize, spacing: f32) -> Vec<Vec3> {
    (0..count)
        .map(|i| Vec3::from(corner) + Vec3::new((i % columns) as f32, 0.0, (i / columns) as f32) * spacing)
        .collect()
}
