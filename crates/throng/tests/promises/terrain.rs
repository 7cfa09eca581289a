//! Terrain is packed small, and reads, carries agents and takes edits like any other level.

use throng::glam::{Affine3A, Vec3};
use throng::*;
use throng_bench::scenes::{Site, lattice};

use crate::{Stage, v, walker};

const SIDE: usize = 129;

fn height(x: f32, z: f32) -> f32 {
    2.0 * glam::Vec2::from_angle(x * 0.2).y * glam::Vec2::from_angle(z * 0.17).x + 0.05 * x
}

fn hills() -> Site {
    raised_hills(0.0)
}

fn raised_hills(rise: f32) -> Site {
    let at = |place: usize| [place % SIDE, place / SIDE].map(|part| (part as f32 - 64.0) / 4.0);
    let heights = Vec::from_iter((0..SIDE * SIDE).map(at).map(|[x, z]| height(x, z) + rise));
    Site::default().mesh(&shapes::height_map(SIDE, &heights), Affine3A::from_scale(v(0.25, 1.0, 0.25)), Role::Solid)
}

#[test]
fn it_takes_under_twelve_bytes_a_cell_and_keeps_its_heights() {
    let baked = hills().bake();
    for level in [&baked, &Level::from_bytes(&baked.to_bytes(), 1).unwrap()] {
        let stats = level.stats();
        assert!(stats.floor_cells == 128 * 128 && stats.bytes < 12 * stats.floor_cells, "{stats:?}");
        for point in lattice([-15.875, 0.0, -15.875], 26, 26 * 26, 1.25) {
            let found = Vec::from_iter(level.floor_heights(point));
            assert!(found.len() == 1 && (found[0] - height(point.x, point.z)).abs() < 0.015, "{found:?} at {point}");
        }
    }
}

#[test]
fn agents_cross_it_and_an_obstacle_leaves_no_trace() {
    let (site, on) = (hills(), |point: Vec3| point.with_y(height(point.x, point.z)));
    let mut stage = Stage::new(&site);
    let before = stage.world.level().unwrap().clone();
    let wall = Site::default().block([-0.5, -5.0, -8.0], [0.5, 2.0, 8.0]).geometry;
    stage.world.apply(Command::Edit(Edit::Fixture { key: 0, fixture: Some(Fixture::Obstacle(wall)) })).unwrap();
    let ids = stage.spawn(walker(), Vec::from_iter(lattice([-13.0, 0.0, -2.0], 4, 16, 1.0).into_iter().map(on)));
    let (goal, mut widest) = (on(v(12.0, 0.0, 0.0)), 0.0_f32);
    stage.world.add_target(Target::at(goal)).unwrap();
    let all_came = stage.run_until(30.0, |world| {
        widest = widest.max(world.agent(ids[0]).unwrap().position.z.abs());
        world.query_radius(goal, 4.0, &[]).unwrap().len() == 16
    });
    assert!(all_came && widest > 8.0, "{widest}");

    let mut loaded = crate::saves::reloaded(&stage.world, &before);
    for world in [&mut loaded, &mut stage.world] {
        world.apply(Command::Edit(Edit::Fixture { key: 0, fixture: None })).unwrap();
        (0..30).for_each(|_| _ = world.step());
        assert_eq!(world.level().unwrap().to_bytes(), before.to_bytes());
        assert!(world.level().unwrap().stats().bytes < 2 * before.stats().bytes);
    }
    assert_eq!(loaded.checksum(), stage.world.checksum());
}

#[test]
fn it_is_baked_again_above_its_old_top_and_saved_so() {
    let (mut world, region) = (hills().world(), Bounds { min: Vec3::splat(-16.0), max: Vec3::splat(16.0) });
    world.apply(Command::Edit(Edit::Rebake { region, geometry: raised_hills(10.0).geometry })).unwrap();
    for world in [&crate::saves::reloaded(&world, &hills().bake()), &world] {
        for point in lattice([-15.875, 0.0, -15.875], 26, 26 * 26, 1.25) {
            let found = Vec::from_iter(world.level().unwrap().floor_heights(point));
            assert!(
                found.len() == 1 && (found[0] - 10.0 - height(point.x, point.z)).abs() < 0.015,
                "{found:?} at {point}"
            );
        }
    }
}

#[test]
fn a_cost_that_changes_nothing_leaves_it_packed() {
    let mut world = hills().world();
    let before = world.level().unwrap().stats();
    world
        .apply(Command::Edit(Edit::Costs(vec![(Bounds { min: Vec3::splat(-16.0), max: Vec3::splat(16.0) }, 1)])))
        .unwrap();
    assert_eq!(world.level().unwrap().stats(), before);
}
