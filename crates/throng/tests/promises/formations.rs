//! Formations face as they are told, and keep their shape on the march.

use throng::glam::Vec3;
use throng::{AgentId, AttackKind, Command, Destination, Edit, Formation, GroupSettings, Order, World};
use throng_bench::scenes::{Site, lattice, obstacle};

use crate::combat::{armed, dummy};
use crate::saves::reloaded;
use crate::{Stage, v, walker};

const SPACING: f32 = 1.5;

fn marching_to(center: Vec3) -> Formation {
    let mut rows = Formation::at(center);
    rows.columns = 8;
    rows.spacing = SPACING;
    rows.keeps_shape = true;
    rows
}

fn send(ids: &[AgentId], rows: Formation, order: Order) -> Command {
    Command::Send { ids: ids.to_vec(), destination: Destination::Ranks(rows), order }
}

/// Four rows of eight round (-30, 0), which face along x.
fn ranks(stage: &mut Stage, settings: GroupSettings) -> Vec<AgentId> {
    let ids = stage.spawn(settings, lattice([-32.25, 0.0, -5.25], 4, 32, SPACING));
    stage.apply(Command::SetFacings(ids.iter().map(|&id| (id, Vec3::X)).collect()));
    ids
}

fn places(world: &World, ids: &[AgentId]) -> Vec<Vec3> {
    ids.iter().map(|&id| world.agent(id).unwrap().position).collect()
}

fn middle(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}

/// How far the agent that is most out of place is from where it would be, had all moved alike.
fn distortion(before: &[Vec3], now: &[Vec3]) -> f32 {
    let moved = middle(now) - middle(before);
    before.iter().zip(now).map(|(&before, now)| now.distance(before + moved)).fold(0.0, f32::max)
}

fn span(points: &[Vec3], axis: Vec3) -> f32 {
    let along = || points.iter().map(|point| point.dot(axis));
    along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min)
}

/// Runs until all have arrived, and lets them turn.
#[track_caller]
fn arrive(stage: &mut Stage, ids: &[AgentId], seconds: f32, mut watch: impl FnMut(&World)) {
    let mut arrived = Vec::new();
    for _ in 0..(60.0 * seconds) as u32 {
        arrived.extend_from_slice(&stage.world.step().arrivals);
        watch(&stage.world);
        if stage.world.level().is_some() {
            stage.watch.check(&stage.world);
        }
        if arrived.len() >= ids.len() {
            break;
        }
    }
    arrived.sort();
    assert_eq!(arrived, ids, "{:?}", stage.positions(ids));
    (0..120).for_each(|_| _ = stage.world.step());
}

#[track_caller]
fn assert_formed(stage: &Stage, ids: &[AgentId], center: Vec3, facing: Vec3) {
    let points = stage.positions(ids);
    assert!(middle(&points).distance(center) < 0.4, "{points:?}");
    assert!((span(&points, facing) - 3.0 * SPACING).abs() < 0.7, "{points:?}");
    assert!((span(&points, facing.cross(Vec3::Y)) - 7.0 * SPACING).abs() < 0.7, "{points:?}");
    assert!(ids.iter().all(|&id| stage.agent(id).facing.dot(facing) > 0.99));
}

#[test]
fn a_formation_faces_as_it_is_told_or_the_way_it_came() {
    for (keeps_shape, given, facing) in [
        (false, Vec3::ZERO, Vec3::X),
        (false, v(0.0, 5.0, 2.0), Vec3::Z),
        (true, Vec3::NEG_Z, Vec3::NEG_Z),
        (true, Vec3::NEG_X, Vec3::NEG_X),
    ] {
        let mut stage = Stage::new(&Site::ground(90.0));
        let ids = ranks(&mut stage, walker());
        let mut rows = marching_to(Vec3::ZERO);
        rows.keeps_shape = keeps_shape;
        rows.facing = given;
        stage.apply(send(&ids, rows, Order::default()));
        arrive(&mut stage, &ids, 30.0, |_| {});
        assert_formed(&stage, &ids, Vec3::ZERO, facing);
        assert_eq!(stage.world.stats().active, 0);
    }
}

#[test]
fn fast_and_slow_keep_their_ranks_with_a_level_or_none() {
    for (has_level, keeps_shape) in [(true, true), (false, true), (true, false)] {
        let mut stage = Stage::new(&Site::ground(90.0));
        if !has_level {
            stage.apply(Command::SetLevel(None));
        }
        let mut ids =
            stage.spawn(GroupSettings { speed: 6.0, ..walker() }, lattice([-32.25, 0.0, -5.25], 4, 16, SPACING));
        ids.extend(stage.spawn(GroupSettings { speed: 2.5, ..walker() }, lattice([-32.25, 0.0, 0.75], 4, 16, SPACING)));
        let before = stage.positions(&ids);
        let mut rows = marching_to(v(30.0, 0.0, 0.0));
        rows.keeps_shape = keeps_shape;
        stage.apply(send(&ids, rows, Order::default()));
        let mut worst = 0.0_f32;
        arrive(&mut stage, &ids, 33.0, |world| worst = worst.max(distortion(&before, &places(world, &ids))));
        assert!(if keeps_shape { worst < 0.6 } else { worst > 10.0 }, "{worst}");
    }
}

#[test]
fn a_march_narrows_at_a_gap_and_forms_again() {
    for (half, thickness) in [(1.5, 0.25), (3.0, 4.0)] {
        let site = Site::ground(90.0).block([-thickness, 0.0, half], [thickness, 4.0, 45.0]);
        let mut stage = Stage::new(&site.block([-thickness, 0.0, -45.0], [thickness, 4.0, -half]));
        let ids = ranks(&mut stage, walker());
        let before = stage.positions(&ids);
        stage.apply(send(&ids, marching_to(v(38.0, 0.0, 0.0)), Order::default()));
        assert!(stage.run_until(40.0, |world| middle(&places(world, &ids)).x > 28.0));
        // A gap may change who has which place.
        let now = stage.positions(&ids);
        let moved = middle(&now) - middle(&before);
        let vacancy = |&place: &Vec3| now.iter().map(|at| at.distance(place + moved)).fold(f32::MAX, f32::min);
        let after = before.iter().map(vacancy).fold(0.0, f32::max);
        assert!(after < 1.0, "{after} after a gap of {}", 2.0 * half);
        arrive(&mut stage, &ids, 10.0, |_| {});
        assert_formed(&stage, &ids, v(38.0, 0.0, 0.0), Vec3::X);
    }
}

#[test]
fn a_march_stays_together_round_a_wall_even_one_that_is_built_meanwhile() {
    for is_built_meanwhile in [false, true] {
        let mut stage = Stage::new(&Site::ground(90.0));
        let wall =
            Command::Edit(Edit::Fixture { key: 1, fixture: Some(obstacle([-1.0, 0.0, -45.0], [1.0, 4.0, 15.0])) });
        let ids = ranks(&mut stage, walker());
        stage.apply(send(&ids, marching_to(v(30.0, 0.0, 0.0)), Order::default()));
        stage.run(if is_built_meanwhile { 3.0 } else { 0.0 });
        stage.apply(wall);
        let mut widest = 0.0_f32;
        arrive(&mut stage, &ids, 50.0, |world| {
            let points = places(world, &ids);
            widest = points.iter().map(|point| point.distance(middle(&points))).fold(widest, f32::max);
        });
        assert!(widest < 12.0, "{widest}");
        assert_formed(&stage, &ids, v(30.0, 0.0, 0.0), Vec3::X);
    }
}

#[test]
fn ranks_step_back_and_aside_without_turning() {
    for (keeps_shape, step) in [(true, v(-9.0, 0.0, 0.0)), (false, v(-9.0, 0.0, 0.0)), (true, v(0.0, 0.0, 20.0))] {
        let mut stage = Stage::new(&Site::ground(90.0));
        let ids = ranks(&mut stage, walker());
        let before = stage.positions(&ids);
        let mut rows = marching_to(middle(&before) + step);
        rows.keeps_shape = keeps_shape;
        rows.keeps_facing = true;
        stage.apply(send(&ids, rows, Order::default()));
        arrive(&mut stage, &ids, 15.0, |world| {
            assert!(ids.iter().all(|&id| world.agent(id).unwrap().facing.x > 0.99));
            assert!(distortion(&before, &places(world, &ids)) < 0.6);
        });
        assert_formed(&stage, &ids, rows.center, Vec3::X);
    }
}

#[test]
fn a_march_goes_on_through_queued_points_and_without_its_dead() {
    let mut stage = Stage::new(&Site::ground(90.0));
    let mut ids = ranks(&mut stage, walker());
    stage.apply(send(&ids, marching_to(Vec3::ZERO), Order::default()));
    stage.apply(send(&ids, marching_to(v(0.0, 0.0, 35.0)), Order { queued: true, ..Order::default() }));
    stage.run(3.0);
    stage.apply(Command::Despawn(ids.drain(13..19).collect()));
    assert!(stage.run_until(25.0, |world| middle(&places(world, &ids)).z > 25.0));
    let points = stage.positions(&ids);
    assert!(span(&points, Vec3::Z) < 3.0 * SPACING + 1.0 && span(&points, Vec3::X) > 6.0 * SPACING, "{points:?}");
    arrive(&mut stage, &ids, 10.0, |_| {});
}

#[test]
fn a_march_follows_a_point_that_moves_on_every_tick() {
    let mut stage = Stage::new(&Site::ground(90.0));
    let ids = ranks(&mut stage, walker());
    let before = stage.positions(&ids);
    for tick in 0..1200 {
        stage.apply(send(&ids, marching_to(v(-15.0 + tick as f32 / 30.0, 0.0, 0.0)), Order::default()));
        stage.run(1.0 / 60.0);
    }
    let now = stage.positions(&ids);
    assert!(middle(&now).x > 15.0 && distortion(&before, &now) < 1.0, "{now:?}");
}

#[test]
fn one_that_a_new_order_leaves_out_of_a_march_goes_on_to_its_own_place() {
    let mut stage = Stage::new(&Site::ground(90.0));
    let mut ids = ranks(&mut stage, walker());
    stage.apply(send(&ids, marching_to(v(0.0, 0.0, 0.0)), Order::default()));
    ids.extend(stage.spawn(walker(), [v(-34.0, 0.0, 0.0)]));
    stage.run(2.0);
    stage.apply(send(&ids[1..], marching_to(v(9.0, 0.0, 0.0)), Order::default()));
    arrive(&mut stage, &ids, 40.0, |_| {});
}

#[test]
fn a_march_that_is_sent_on_over_a_drop_takes_it() {
    let site = Site::ground(90.0).block([-40.0, 0.0, -12.0], [0.0, 1.5, 12.0]);
    let mut stage = Stage::new(&site);
    let ids = stage.spawn(walker(), lattice([-32.25, 1.5, -5.25], 4, 32, SPACING));
    stage.apply(send(&ids, marching_to(v(-4.0, 1.5, 0.0)), Order::default()));
    stage.run(2.0);
    stage.apply(send(&ids, marching_to(v(5.0, 0.0, 0.0)), Order::default()));
    arrive(&mut stage, &ids, 40.0, |_| {});
    assert!(stage.positions(&ids).iter().all(|at| at.y < 0.1));
}

#[test]
fn a_march_does_not_wait_for_one_that_cannot_walk_or_make_room_for_one_that_is_named_twice() {
    let mut stage = Stage::new(&Site::ground(90.0));
    let ids = ranks(&mut stage, walker());
    stage.apply(send(&ids.repeat(2), marching_to(v(30.0, 0.0, 0.0)), Order::default()));
    stage.run(1.0);
    let lame = |factor| Command::SetMultiplier { ids: vec![ids[0]], stat: throng::Stat::Speed, factor };
    stage.apply(lame(0.0));
    stage.run(20.0);
    assert!(middle(&stage.positions(&ids[1..])).x > 28.0);
    stage.apply(lame(1.0));
    stage.run(25.0);
    assert_formed(&stage, &ids, v(30.0, 0.0, 0.0), Vec3::X);
}

#[test]
fn a_march_that_fights_on_the_way_goes_on_afterwards() {
    let mut stage = Stage::new(&Site::ground(90.0));
    let ids = ranks(&mut stage, armed(0, AttackKind::Melee));
    let enemies = stage.spawn(dummy(1), lattice([0.0, 0.0, -3.0], 1, 6, 1.2));
    stage.apply(send(&ids, marching_to(v(30.0, 0.0, 0.0)), Order { fights: true, ..Order::default() }));
    arrive(&mut stage, &ids, 60.0, |_| {});
    assert_eq!(stage.healths(&enemies), [0.0; 6]);
    assert_formed(&stage, &ids, v(30.0, 0.0, 0.0), Vec3::X);
}

#[test]
fn a_march_outlasts_a_save_in_either_part() {
    let site = Site::ground(90.0);
    let mut stage = Stage::new(&site);
    let ids = ranks(&mut stage, walker());
    let mut rows = marching_to(v(10.0, 0.0, 0.0));
    rows.facing = Vec3::Z;
    stage.apply(send(&ids, rows, Order::default()));
    stage.run(4.0);
    let mut exact = reloaded(&stage.world, &site.bake());
    let mut durable = Stage::new(&site);
    assert!(!durable.world.load(&World::without_resume(&stage.world.save(&[])).unwrap()).unwrap().exact);
    arrive(&mut stage, &ids, 20.0, |_| {});
    while exact.tick() < stage.world.tick() {
        exact.step();
    }
    assert_eq!(exact.checksum(), stage.world.checksum());
    arrive(&mut durable, &ids, 20.0, |_| {});
    assert_formed(&durable, &ids, rows.center, Vec3::Z);
}

#[test]
fn agents_that_are_turned_stay_so_and_bad_facings_turn_nobody() {
    let mut stage = Stage::new(&Site::ground(90.0));
    let ids = ranks(&mut stage, walker());
    stage.apply(send(&ids[..16], marching_to(v(-20.0, 0.0, 20.0)), Order::default()));
    arrive(&mut stage, &ids[..16], 20.0, |_| {});
    stage.apply(Command::SetFacings(ids.iter().map(|&id| (id, v(0.0, 3.0, -2.0))).collect()));
    assert!(stage.world.apply(Command::SetFacings(vec![(ids[0], Vec3::X), (ids[1], Vec3::NAN)])).is_err());
    stage.apply(Command::SetFacings(vec![(ids[2], Vec3::ZERO)]));
    stage.apply(Command::Impulse { ids: ids.clone(), velocity: Vec3::NEG_Z * 0.1 });
    stage.run(2.0);
    assert!(ids.iter().all(|&id| stage.agent(id).facing.z < -0.99));
}

#[test]
fn a_march_that_is_ordered_again_and_again_gets_round_a_wall_and_then_stands() {
    for ticks_between in [1, 7, 40] {
        let mut stage = Stage::new(&Site::ground(90.0).block([-1.0, 0.0, -45.0], [1.0, 4.0, 15.0]));
        let ids = ranks(&mut stage, walker());
        let mut before = Vec::new();
        for tick in 0..1800 {
            if tick % ticks_between == 0 {
                stage.apply(send(&ids, marching_to(v(30.0, 0.0, tick as f32 / 600.0)), Order::default()));
            }
            stage.run(1.0 / 60.0);
            let points = stage.positions(&ids);
            assert!(points.iter().all(|point| point.distance(middle(&points)) < 12.0), "{points:?}");
            if tick == 1600 {
                before = points;
            }
        }
        let now = stage.positions(&ids);
        assert!(middle(&now).distance(v(30.0, 0.0, 3.0)) < 0.6 && distortion(&before, &now) < 0.6, "{now:?}");
    }
}

#[test]
fn a_march_goes_round_friends_and_enemies_who_stand_and_forms_again() {
    for team in [0, 1] {
        let mut stage = Stage::new(&Site::ground(90.0));
        let ids = ranks(&mut stage, walker());
        let line =
            stage.spawn(GroupSettings { team, chases: false, ..walker() }, lattice([0.0, 0.0, -6.0], 3, 45, 0.85));
        stage.apply(Command::Hold(line));
        stage.apply(send(&ids, marching_to(v(30.0, 0.0, 0.0)), Order::default()));
        let mut went_through = std::collections::BTreeSet::<AgentId>::new();
        arrive(&mut stage, &ids, 32.0, |world| {
            let is_inside = |at: Vec3| (at.x - 0.85).abs() < 0.3 && at.z.abs() < 5.5;
            went_through.extend(ids.iter().filter(|&&id| is_inside(world.agent(id).unwrap().position)));
        });
        assert!(went_through.len() <= 3, "{went_through:?}");
        assert_formed(&stage, &ids, v(30.0, 0.0, 0.0), Vec3::X);
    }
}

#[test]
fn a_march_keeps_its_pace_however_close_its_places_are_asked_to_be() {
    let mut stage = Stage::new(&Site::ground(90.0));
    let ids = ranks(&mut stage, walker());
    let mut rows = marching_to(v(30.0, 0.0, 0.0));
    rows.spacing = 0.3;
    stage.apply(send(&ids, rows, Order::default()));
    arrive(&mut stage, &ids, 20.0, |_| {});
}
