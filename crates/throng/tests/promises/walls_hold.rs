//! No speed, crowd pressure, impulse or edit puts an agent inside or through solid geometry.

use proptest::prelude::*;
use throng::glam::{Affine3A, Quat, Vec3};
use throng::{
    Blast, Command, Error, FloorPoints, GroupSettings, Movement, Role, Status, Target, WorldSettings, shapes,
};
use throng_bench::scenes::{self, Site, lattice};

use crate::{Stage, cases, moving_by, v, walker};

#[test]
fn a_crowd_rounds_a_thin_bend_through_a_blast() {
    let mut stage = Stage::new(&scenes::l_bend());
    let ids = stage.spawn(walker(), lattice([-99.0, 0.0, 0.8], 110, 2000, 0.8));
    stage.world.add_target(Target::at(v(8.0, 0.0, 55.0))).unwrap();
    let inside = |at: Vec3| at.x < 16.0 && at.z > 0.0 && at.z < 60.0 && at.x > -100.0 && (at.z < 16.0 || at.x > 0.0);
    for second in 0..60 {
        if second % 5 == 4 && second < 20 {
            let blast = Blast { center: v(1.0, 0.0, 13.0), radius: 25.0, falloff: 0.5, walls: false };
            let speed = if second == 9 { 300.0 } else { 30.0 };
            stage.world.apply(Command::ImpulseBlast { blast, speed, lift: (second % 2) as f32 * 8.0 }).unwrap();
        }
        assert!(!stage.run_until(1.0, |world| ids.iter().any(|&id| !inside(world.agent(id).unwrap().position))));
    }
    assert!(stage.positions(&ids).iter().filter(|at| at.z > 16.0).count() > 500);
}

#[test]
fn nothing_slips_between_two_walls_that_touch_at_a_corner() {
    let site = Site::ground(20.0).block([-10.0, 0.0, 0.0], [0.0, 9.0, 10.0]).block([0.0, 0.0, -10.0], [10.0, 9.0, 0.0]);
    let mut stage = Stage::new(&site);
    let tiny = GroupSettings { radius: 0.02, ..walker() };
    let ids = stage.spawn(tiny, lattice([-2.0, 0.0, -2.0], 10, 100, 0.2));
    stage.world.add_target(Target::at(v(1.0, 0.0, 1.0))).unwrap();
    for speed in [1.0, 7.0, 15.0, 100.0, 1000.0] {
        stage.world.apply(Command::Impulse { ids: ids.clone(), velocity: v(speed, 0.0, speed) }).unwrap();
        stage.run(1.0);
    }
    assert!(stage.positions(&ids).iter().all(|at| at.x < 0.0 && at.z < 0.0));
}

#[test]
fn a_body_keeps_clear_of_walls_and_corners() {
    let mut stage = Stage::new(&Site::ground(40.0).block([-5.0, 0.0, -5.0], [5.0, 5.0, 5.0]));
    let radii = [0.4, 1.5];
    let ids =
        radii.map(|radius| stage.spawn(GroupSettings { radius, ..walker() }, [v(-12.0, 0.0, radius * 4.0 - 3.0)])[0]);
    stage.world.add_target(Target::at(v(9.0, 0.0, 0.0))).unwrap();
    assert!(stage.run_until(12.0, |world| {
        for (id, radius) in ids.into_iter().zip(radii) {
            let at = world.agent(id).unwrap().position;
            let room = at.distance(at.clamp(v(-5.0, 0.0, -5.0), v(5.0, 5.0, 5.0)));
            assert!(room > radius * 0.85, "{room} m from the wall with a radius of {radius}");
        }
        ids.iter().all(|&id| world.agent(id).unwrap().attacking)
    }));
}

#[test]
fn misplaced_agents_land_are_moved_or_are_refused() {
    let site =
        Site::ground(40.0).block([4.0, 0.0, -1.0], [6.0, 6.0, 1.0]).block([-18.0, 0.0, -18.0], [-6.0, 8.0, -6.0]);
    let mut stage = Stage::new(&site);
    let group = stage.group(walker());
    stage.world.add_target(Target::at(v(10.0, 0.0, 10.0))).unwrap();
    let spots = [v(0.0, 30.0, 0.0), v(5.2, 0.5, 0.0), v(-12.0, 4.0, -12.0), v(90.0, 0.0, 0.0), v(-7.0, 8.0, -7.0)];
    let placed = stage.world.spawn(group, spots).unwrap();
    assert_eq!(placed.refused, 2);
    assert_eq!(placed.reason, Some(Error::NoFloorNear { position: spots[2] }));
    let [high, walled, _, _, on_cliff] = placed.ids[..] else { panic!() };
    assert_eq!(stage.agent(high).status, Status::Falling);
    assert!(stage.agent(walled).position.x > 6.0);

    stage.run(2.0);
    assert_eq!(stage.agent(on_cliff).position.y, 8.0, "a walker does not jump off a cliff by choice");
    stage.world.apply(Command::Impulse { ids: vec![on_cliff], velocity: v(9.0, 0.0, 0.0) }).unwrap();
    stage.world.apply(Command::Teleport(vec![(walled, v(-15.0, 1.0, 15.0))])).unwrap();
    assert_eq!(stage.agent(walled).position, v(-15.0, 0.0, 15.0));
    stage.watch.reset();
    assert!(
        stage.run_until(12.0, |world| [high, walled, on_cliff].iter().all(|&id| world.agent(id).unwrap().attacking))
    );

    // Knocked right out of the level, it comes back to the nearest floor.
    stage.world.apply(Command::Impulse { ids: vec![high], velocity: v(40.0, 3.0, 0.0) }).unwrap();
    let mut lowest = 0.0_f32;
    for _ in 0..600 {
        stage.world.step();
        lowest = lowest.min(stage.agent(high).position.y);
    }
    assert!(lowest < -5.0 && stage.agent(high).attacking);
}

#[test]
fn a_door_that_shuts_on_agents_moves_them_out() {
    let mut stage = Stage::new(&scenes::door_and_gate());
    stage.world.apply(Command::Edit(throng::Edit::Door { door: 0, open: true })).unwrap();
    let mut ids = stage.spawn(walker(), lattice([18.6, 0.0, 0.1], 3, 3, 1.0));
    ids.extend(stage.spawn(moving_by(Movement::Fly), [v(20.0, 1.0, -0.1)]));
    stage.run(1.0);
    stage.world.apply(Command::Edit(throng::Edit::Door { door: 0, open: false })).unwrap();
    assert!(stage.positions(&ids).iter().all(|at| at.z.abs() > 0.25), "{:?}", stage.positions(&ids));
}

fn obstacle() -> impl Strategy<Value = (Vec3, Affine3A)> {
    let size = (0.02..6.0_f32, 0.2..5.0_f32, 0.02..6.0_f32).prop_map(Vec3::from);
    let place =
        (-9.0..9.0_f32, 0.0..3.0_f32, -9.0..9.0_f32, 0.0..6.3_f32, -0.7..0.7_f32).prop_map(|(x, y, z, yaw, tilt)| {
            Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw) * Quat::from_rotation_x(tilt), v(x, y, z))
        });
    (size, place)
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn walls_hold_among_any_boxes_at_any_tick_rate(
        boxes in prop::collection::vec(obstacle(), 4..14),
        tick_rate in prop::sample::select(vec![30, 60, 120]),
        seed in 0..1000_u64,
    ) {
        let yard = Site::ground(28.0).walls([-12.0, 0.0, -12.0], [12.0, 14.0, 12.0], 0.01);
        let site = boxes.iter().fold(yard, |site, &(size, place)| site.mesh(&shapes::cuboid(size), place, Role::Solid));
        let mut stage = Stage::new(&site);
        stage.world.apply(Command::Configure(WorldSettings { tick_rate, seed, ..WorldSettings::default() })).unwrap();
        let floor = FloorPoints::new(stage.world.level().unwrap()).unwrap();
        for (number, movement) in (0..).zip([Movement::Walk, Movement::Climb, Movement::Fly]) {
            stage.spawn(moving_by(movement), floor.sample(40, seed + number).unwrap());
        }
        let target = stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
        for (center, (_, place)) in floor.sample(4, seed + 9).unwrap().into_iter().zip(&boxes) {
            stage.world.apply(Command::SetTarget(target, Target::at(place.transform_point3(Vec3::Y * 3.0)))).unwrap();
            stage.run(1.4);
            let blast = Blast { center, radius: 12.0, falloff: 1.0, walls: false };
            stage.world.apply(Command::ImpulseBlast { blast, speed: 7.0, lift: 0.0 }).unwrap();
        }
    }
}

#[test]
fn an_agent_that_outgrows_its_room_stays_under_the_ceiling() {
    let mut stage = Stage::new(&Site::ground(30.0).block([-8.0, 2.2, -8.0], [8.0, 2.4, 8.0]));
    let id = stage.spawn(walker(), [Vec3::ZERO])[0];
    stage.world.apply(Command::SetGroup(stage.agent(id).group, GroupSettings { height: 2.6, ..walker() })).unwrap();
    assert_eq!(stage.agent(id).position, Vec3::ZERO);
}

#[test]
fn a_door_that_moves_nearby_does_not_cut_an_impulse_short() {
    let ends = [false, true].map(|open| {
        let mut stage = Stage::new(&scenes::door_and_gate());
        let ids = stage.spawn(walker(), [v(20.0, 0.0, -2.0)]);
        stage.world.apply(Command::Impulse { ids: ids.clone(), velocity: v(0.0, 0.0, -15.0) }).unwrap();
        stage.world.apply(Command::Edit(throng::Edit::Door { door: 0, open })).unwrap();
        stage.run(2.0);
        stage.agent(ids[0]).position
    });
    assert!(ends[0] == ends[1] && ends[0].z < -7.0, "{ends:?}");
}
