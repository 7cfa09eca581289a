//! Experiments that have been made with people.

use throng::glam::Vec3;
use throng::{BakeSettings, Level, World};

use super::Setup;
use super::crowd::{Crowd, block, ground};
use crate::scenes::Site;

fn finely_baked(site: &Site) -> World {
    let settings = BakeSettings { cell_size: 0.1, ..BakeSettings::default() };
    let mut world = World::new();
    world.set_level(Level::bake(&site.geometry, &settings).expect("the scene bakes"));
    world
}

/// People a second who leave by a door of `width`.
pub fn door_flow(setup: &Setup, width: f32) -> f32 {
    let site = ground(14.0, 7.0).block([-0.2, 0.0, -7.0], [0.2, 4.0, -width / 2.0]);
    let site = site.block([-0.2, 0.0, width / 2.0], [0.2, 4.0, 7.0]);
    let mut crowd = Crowd::in_world(finely_baked(&site), &block(Vec3::X * -6.0, setup.count(12), 10, 0.6), setup);
    crowd.chase(Vec3::X * 12.0);
    crowd.flow(|place| place.x > 0.0)
}

/// The mean speed in a long corridor that is filled to `density` people a square metre. It is measured well behind the
/// front, from where the crowd thins out, and only while the density there holds.
pub fn walking_speed(setup: &Setup, density: f32) -> f32 {
    const LENGTH: f32 = 50.0;
    const WIDTH: f32 = 4.0;
    let site = ground(LENGTH, WIDTH).block([-LENGTH, 0.0, -WIDTH], [LENGTH, 2.0, -WIDTH / 2.0]);
    let site = site.block([-LENGTH, 0.0, WIDTH / 2.0], [LENGTH, 2.0, WIDTH]);
    // The golden section spreads them evenly and in no pattern of rows.
    let count = (density * LENGTH * WIDTH) as usize;
    let start = |number: usize| {
        let across = ((number as u64 + setup.world.seed) as f32 * 0.618_034).fract() - 0.5;
        Vec3::new((number as f32 / count as f32 - 0.9) * LENGTH, 0.0, across * (WIDTH - 2.0 * setup.group.radius))
    };
    let mut crowd = Crowd::in_world(finely_baked(&site), &Vec::from_iter((0..count).map(start)), setup);
    crowd.chase(Vec3::X * (LENGTH - 1.0));
    let mut until = |seconds: f32| {
        while crowd.seconds() < seconds - 0.01 {
            crowd.advance();
        }
        crowd.places()
    };
    let before = until(4.0);
    let after = until(10.0);
    let middle = count * 2 / 10..count * 5 / 10;
    middle.clone().map(|agent| after[agent].x - before[agent].x).sum::<f32>() / middle.len() as f32 / 6.0
}
