//! Each pass of the bake does what it says, and a bake survives being stored.

use proptest::prelude::*;
use throng::glam::{Affine3A, Quat, Vec3};
use throng::view::{VoxelKind, voxels};
use throng::{
    BakeProgress, BakeSettings, Bounds, Error, FloorPoints, Geometry, Level, Movement, Passes, Role, Target, World,
    shapes,
};
use throng_bench::scenes::{self, Site};

use crate::{cases, moving_by, v};

fn bake(site: &Site, change: impl FnOnce(&mut Passes)) -> Level {
    let mut settings = BakeSettings::default();
    change(&mut settings.passes);
    Level::bake(&site.geometry, &settings).unwrap()
}

fn floors(level: &Level, x: f32, z: f32) -> Vec<f32> {
    level.floor_heights(v(x, 0.0, z)).collect()
}

fn climbs_to(level: Level, goal: Vec3) -> bool {
    let mut world = World::new();
    world.set_level(level);
    let group = world.add_group(moving_by(Movement::Climb)).unwrap();
    let id = world.spawn(group, [v(-6.0, 0.0, 0.0)]).unwrap().ids[0];
    world.add_target(Target::at(goal)).unwrap();
    (0..600).for_each(|_| _ = world.step());
    world.agent(id).is_some_and(|agent| agent.position.y == goal.y && !agent.climbing)
}

#[test]
fn solids_are_filled_under_any_transform_and_rooms_are_not() {
    let (cube, lifted) = (shapes::cuboid(Vec3::splat(6.0)), Affine3A::from_translation(Vec3::Y * 3.0));
    for transform in [lifted, lifted * Affine3A::from_scale(v(-1.0, 1.0, 1.5)), lifted * Affine3A::from_rotation_y(0.7)]
    {
        let solid = Site::ground(20.0).mesh(&cube, transform, Role::Solid);
        assert_eq!(floors(&solid.bake(), 0.1, 0.1), [6.0]);
        assert_eq!(floors(&bake(&solid, |passes| passes.fill = false), 0.1, 0.1), [-1.0, 0.0, 6.0]);
    }
    let inwards: Vec<_> = shapes::cuboid(Vec3::splat(4.0)).into_iter().map(|[a, b, c]| [a, c, b]).collect();
    let hollow = Site::ground(20.0).mesh(&[cube, inwards.clone()].concat(), lifted, Role::Solid);
    assert_eq!(floors(&hollow.bake(), 0.1, 0.1), [1.0, 6.0]);
    assert_eq!(floors(&Site::default().mesh(&inwards, lifted, Role::Solid).bake(), 0.1, 0.1), [1.0, 5.0]);
    let sealed =
        Site::ground(20.0).walls([-3.0, 0.0, -3.0], [3.0, 3.0, 3.0], 0.5).block([-4.0, 3.0, -4.0], [4.0, 4.0, 4.0]);
    assert_eq!(floors(&sealed.bake(), 0.1, 0.1), [0.0, 4.0]);
}

#[test]
fn floors_need_a_gentle_slope_headroom_and_small_steps() {
    let site = Site::ground(40.0)
        .ramp([-15.0, 0.0, -10.0], [-10.0, 5.0, -10.0], 3.0)
        .ramp([-15.0, 0.0, -4.0], [-12.0, 5.0, -4.0], 3.0)
        .block([0.0, 0.8, 0.0], [4.0, 1.2, 4.0]);
    let level = site.bake();
    assert!((floors(&level, -12.125, -10.0)[1] - 2.875).abs() < 0.01, "45° is a floor, at its true height");
    assert_eq!(floors(&level, -13.1, -4.0), [0.0], "59° is not");
    assert!(floors(&level, 2.0, 2.0).len() == 1 && floors(&level, 2.0, 2.0)[0] > 1.0);
    for (rise, joined) in [(0.5, true), (0.6, false)] {
        let terraces = Site::ground(20.0).block([2.0, 0.0, -10.0], [10.0, rise, 10.0]);
        assert_eq!(FloorPoints::new(&terraces.bake()).unwrap().area() > 390.0, joined);
    }
}

#[test]
fn climbing_needs_walls_and_ledges_and_slits_need_correction() {
    let tower = Site::ground(20.0).block([0.0, 0.0, -3.0], [6.0, 6.0, 3.0]);
    let top = v(3.0, 6.0, 0.0);
    assert!(climbs_to(tower.bake(), top));
    assert!(!climbs_to(bake(&tower, |passes| passes.walls = false), top));
    assert!(!climbs_to(bake(&tower, |passes| passes.ledges = false), top));
    let slit = Site::ground(20.0).block([0.0, 0.0, -3.0], [6.0, 3.0, 3.0]).block([0.0, 3.25, -3.0], [6.0, 6.0, 3.0]);
    let bridged = |level: &Level| {
        voxels(level, VoxelKind::Wall, v(-0.1, 0.0, 0.1), 0.0).iter().any(|cell| cell.bounds.min.y == 3.0)
    };
    assert!(bridged(&slit.bake()) && climbs_to(slit.bake(), top));
    assert!(!bridged(&bake(&slit, |passes| passes.climb_correction = false)));
}

#[test]
fn smoothing_brings_a_round_towers_normals_nearer_the_true_ones() {
    let tower =
        Site::ground(20.0).mesh(&shapes::cylinder(4.0, 8.0), Affine3A::from_translation(Vec3::Y * 4.0), Role::Solid);
    let error = |smooth| {
        let cells = voxels(&bake(&tower, |passes| passes.climb_smoothing = smooth), VoxelKind::Wall, Vec3::ZERO, 9.0);
        let ring: Vec<_> = cells.into_iter().filter(|cell| cell.bounds.min.y == 4.0).collect();
        ring.iter().map(|cell| cell.normal.angle_between(cell.bounds.center().with_y(0.0))).sum::<f32>()
            / ring.len() as f32
    };
    assert!(error(true) < 0.8 * error(false) && error(true) < 0.25, "{} against {}", error(true), error(false));
}

#[test]
fn the_other_passes_have_switches() {
    let site = scenes::door_and_gate().block([5.0, 0.0, 5.0], [5.25, 2.0, 5.25]);
    let count = |level: &Level, kind| voxels(level, kind, v(20.0, 0.0, 0.0), 4.0).len();
    let all = site.bake();
    assert_eq!(
        (floors(&all, 5.1, 5.1), floors(&bake(&site, |passes| passes.dangling = false), 5.1, 5.1)),
        (vec![], vec![2.0])
    );
    assert_eq!(
        (count(&all, VoxelKind::Door), count(&bake(&site, |passes| passes.dynamic = false), VoxelKind::Door)),
        (32, 0)
    );
    assert!(count(&all, VoxelKind::Sight) > 3 * count(&all, VoxelKind::Flight) && count(&all, VoxelKind::Flight) > 0);
    assert_eq!(count(&bake(&site, |passes| passes.sight = false), VoxelKind::Sight), 0);
    assert_eq!(count(&bake(&site, |passes| passes.flight = false), VoxelKind::Flight), 0);
    assert_eq!(bake(&site, |passes| passes.floors = false).stats().floor_cells, 0);
    let unseen = BakeSettings { passes: Passes { rasterize: false, ..Passes::default() }, ..BakeSettings::default() };
    assert_eq!(Level::bake(&site.geometry, &unseen).err(), Some(Error::NoFloor));
}

#[test]
fn bounds_clip_the_bake() {
    let mut site = Site::ground(100.0).block([-2.0, 0.0, -2.0], [2.0, 30.0, 2.0]);
    site.geometry.clip = Some(Bounds { min: v(-10.0, -5.0, -10.0), max: v(10.0, 10.0, 10.0) });
    assert_eq!(site.bake().stats().floor_cells, 80 * 80 - 16 * 16);
}

#[test]
fn a_bake_that_cannot_be_done_is_refused_with_the_remedy() {
    let (site, usual) = (Site::ground(300.0), BakeSettings { memory_limit_mb: 8, ..BakeSettings::default() });
    let Err(Error::BakeTooLarge { fitting_cell_size, .. }) = Level::bake(&site.geometry, &usual) else { panic!() };
    let level = Level::bake(&site.geometry, &BakeSettings { cell_size: fitting_cell_size, ..usual.clone() }).unwrap();
    assert!(level.stats().bytes < 8 << 20);
    assert!(
        Level::estimate(&site.geometry, &BakeSettings { cell_size: fitting_cell_size * 0.85, ..usual.clone() })
            .is_err()
    );
    assert_eq!(Level::bake(&Geometry::default(), &usual).err(), Some(Error::NoGeometry));
    let zero = Level::bake(&site.geometry, &BakeSettings { cell_size: 0.0, ..usual });
    assert!(matches!(zero, Err(Error::OutOfRange { name: "cell_size", .. })));
    assert!(Geometry::default().add(&[[Vec3::NAN; 3]], Affine3A::IDENTITY, Role::Solid).is_err());
    let progress = BakeProgress::default();
    progress.cancel();
    assert_eq!(Level::bake_with(&site.geometry, &BakeSettings::default(), 1, &progress).err(), Some(Error::Cancelled));
}

#[test]
fn a_door_that_opens_leaves_the_cells_of_a_bake_without_it() {
    let site = scenes::door_and_gate();
    let mut world = site.world();
    world.apply(throng::Command::Edit(throng::Edit::Door { door: 0, open: true })).unwrap();
    let without = site
        .triangles
        .chunks(12)
        .fold(Site::default(), |site, solid| site.mesh(solid, Affine3A::IDENTITY, Role::Solid));
    for kind in [VoxelKind::Solid, VoxelKind::Floor, VoxelKind::Wall, VoxelKind::Sight, VoxelKind::Flight] {
        assert!(
            voxels(world.level().unwrap(), kind, Vec3::ZERO, 40.0) == voxels(&without.bake(), kind, Vec3::ZERO, 40.0),
            "{kind:?}"
        );
    }
}

#[test]
fn a_damaged_bake_is_refused() {
    let bytes = scenes::door_and_gate().bake().to_bytes();
    assert_eq!(Level::from_bytes(&bytes, 1).unwrap().to_bytes(), bytes);
    for at in (0..bytes.len()).step_by(7) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        assert!(Level::from_bytes(&damaged, 1).is_err() && Level::from_bytes(&bytes[..at], 1).is_err());
    }
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn a_hull_bakes_like_the_box_whose_corners_it_is_given(
        size in (1.0..6.0_f32, 1.0..6.0_f32),
        turn in (0.0..6.3_f32, 0.0..0.6_f32),
    ) {
        let cube = shapes::cuboid(v(size.0, 3.0, size.1));
        let points: Vec<_> = cube.as_flattened().iter().flat_map(|&corner| [corner * 0.5, corner]).collect();
        let place =
            Affine3A::from_rotation_translation(Quat::from_rotation_y(turn.0) * Quat::from_rotation_x(turn.1), Vec3::Y);
        let [boxed, hull] = [cube, shapes::convex_hull(&points)].map(|mesh| {
            voxels(&Site::ground(16.0).mesh(&mesh, place, Role::Solid).bake(), VoxelKind::Solid, Vec3::ZERO, 8.0)
        });
        prop_assert_eq!(boxed.len(), hull.len());
        prop_assert!(boxed.iter().zip(&hull).all(|(a, b)| a.bounds.max.distance(b.bounds.max) < 0.02));
    }
}
