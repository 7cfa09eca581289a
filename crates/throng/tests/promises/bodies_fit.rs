//! A body passes the openings that it fits, and no others, at any size and angle.

use throng::glam::{Affine3A, IVec2, Quat, Vec2, Vec3};
use throng::{Command, Edit, Geometry, Grid, GroupSettings, Level, Role, Trip, World, shapes};
use throng_bench::scenes::{Site, obstacle};

use crate::{Stage, v, walker};

/// A wall of `thickness` through the origin, turned by `angle`, with a gap of `width` in its middle.
fn turned_gap(site: Site, width: f32, thickness: f32, angle: f32) -> Site {
    [-1.0, 1.0].into_iter().fold(site, |site, side| {
        let turn = Affine3A::from_translation(v(0.07, 0.0, 0.03)) * Affine3A::from_rotation_y(angle);
        let transform = turn * Affine3A::from_translation(v(0.0, 2.0, side * (40.0 + width / 2.0)));
        site.mesh(&shapes::cuboid(v(thickness, 4.0, 80.0)), transform, Role::Solid)
    })
}

fn flat(walls: &Geometry, cell_size: f32, side: i32) -> World {
    let origin = Vec2::splat(-0.5 * side as f32 * cell_size);
    let grid = Grid { origin, cell_size, size: IVec2::splat(side), costs: vec![1; (side * side) as usize] };
    let mut world = World::new();
    world.set_level(Level::flat(&grid, walls).unwrap());
    world
}

fn passes(world: &World, radius: f32, angle: f32, distance: f32) -> bool {
    let end = Quat::from_rotation_y(angle) * Vec3::X * distance;
    world.is_reachable(&Trip { radius, ..Trip::new(-end, end) }).unwrap()
}

#[test]
fn a_giant_passes_only_a_door_as_wide_as_itself() {
    for (width, angle) in [(4.0, 0.0), (7.0, 0.0), (11.0, 0.0), (6.0, 0.785), (9.0, 0.785)] {
        let world = turned_gap(Site::ground(44.0), width, 1.0, angle).world();
        // The bake's cells are 0.25 m.
        assert!(passes(&world, (width - 0.75) / 2.0, angle, 14.0), "{width} at {angle}");
        for wider in [width + 0.75, 2.5 * width] {
            assert!(!passes(&world, wider / 2.0, angle, 14.0), "{wider} through {width} at {angle}");
        }
    }
}

#[test]
fn an_obstacle_far_to_the_side_shuts_a_giant_out() {
    let mut stage = Stage::new(&turned_gap(Site::ground(44.0), 16.0, 1.0, 0.0));
    stage.group(GroupSettings { radius: 6.0, ..walker() });
    stage.apply(Command::Prepare);
    for (fixture, is_open) in [(Some(obstacle([-0.5, 0.0, 3.0], [0.5, 4.0, 8.0])), false), (None, true)] {
        stage.apply(Command::Edit(Edit::Fixture { key: 1, fixture }));
        assert_eq!(passes(&stage.world, 6.0, 0.0, 14.0), is_open);
    }
}

#[test]
fn a_slanted_corridor_admits_a_body_to_within_two_cells() {
    for degrees in [20.0_f32, 26.57, 35.0, 45.0, 63.43, 116.57, 135.0] {
        for width in [3.58, 4.4, 6.1, 9.0] {
            let angle = degrees.to_radians();
            let world = flat(&turned_gap(Site::default(), width, 16.0, angle).geometry, 1.0, 48);
            assert!(passes(&world, 0.45 * width, angle, 16.0), "{width} at {degrees}");
            assert!(!passes(&world, (width + 2.0) / 2.0, angle, 16.0), "{width} at {degrees}");
        }
    }
}

#[test]
fn a_square_corridor_on_a_grid_admits_a_body_exactly() {
    for cells in 1..=20 {
        let size = IVec2::new(70, 44);
        let is_open =
            |index: i32| !(30..40).contains(&(index % size.x)) || (12..12 + cells).contains(&(index / size.x));
        let costs = (0..size.x * size.y).map(|index| u8::from(is_open(index))).collect();
        let grid = Grid { origin: Vec2::new(-35.0, -22.0), cell_size: 1.0, size, costs };
        let mut world = World::new();
        world.set_level(Level::flat(&grid, &Geometry::default()).unwrap());
        let radius = cells as f32 / 2.0;
        assert!(passes(&world, radius, 0.0, 20.0) && !passes(&world, radius + 0.05, 0.0, 20.0), "{cells}");
    }
}

#[test]
fn a_body_follows_a_winding_way_between_isometric_tiles() {
    let rows = ["#########", "#..#...##", "#....#.##", "#..###..#", "#########"];
    // A tile is 8 by 4, so a way one tile wide measures 3.58.
    let middle = |x: usize, y: usize| v(4.0 * (x as f32 - y as f32) - 8.0, 0.0, 2.0 * (x + y) as f32 - 12.0);
    let shape =
        Affine3A::from_cols(v(4.0, 0.0, 2.0).into(), Vec3::Y.into(), v(-4.0, 0.0, 2.0).into(), Default::default());
    let mut site = Site::default();
    for (y, row) in rows.iter().enumerate() {
        for (x, _) in row.match_indices('#') {
            site = site.mesh(&shapes::cuboid(Vec3::ONE), Affine3A::from_translation(middle(x, y)) * shape, Role::Solid);
        }
    }
    for cell_size in [1.0, 0.5, 0.25] {
        let world = flat(&site.geometry, cell_size, (64.0 / cell_size) as i32);
        let passes = |radius| world.is_reachable(&Trip { radius, ..Trip::new(middle(2, 2), middle(6, 2)) }).unwrap();
        assert!(passes(1.6) && !passes(1.8 + 1.5 * cell_size), "{cell_size}");
    }
}
