//! Crowds spread, pass and come to rest, and weight counts.

use throng::glam::Vec3;
use throng::{Command, GroupSettings, Movement, Status, Target, WorldSettings};
use throng_bench::scenes::{self, Site, lattice};
use throng_bench::trials::{Setup, TRIALS};

use crate::{Stage, moving_by, nearest_neighbors, v, walker};

fn idler() -> GroupSettings {
    GroupSettings { chases: false, ..walker() }
}

#[test]
fn a_crowd_round_a_target_spreads_and_comes_to_rest() {
    for resting in [true, false] {
        let mut stage = Stage::new(&Site::ground(160.0));
        stage.world.apply(Command::Configure(WorldSettings { resting, ..WorldSettings::default() })).unwrap();
        let ids = stage.spawn(walker(), lattice([25.0, 0.0, -25.0], 40, 2000, 1.0));
        stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
        (0..60 * 100).for_each(|_| _ = stage.world.step());

        let settled = stage.positions(&ids);
        let roomy = nearest_neighbors(&settled).into_iter().filter(|&gap| gap >= 0.7 * 0.8).count();
        assert!(roomy >= 1900, "{roomy} of 2,000 have room");
        // Packed into a disc they would fill a radius of 19 m.
        let farthest = settled.iter().map(|at| at.length()).fold(0.0, f32::max);
        assert!(farthest < 22.0, "the farthest is {farthest} m away");
        let mut path = 0.0;
        for _ in 0..60 {
            stage.world.step();
            path += ids.iter().map(|&id| stage.agent(id).velocity.length() / 60.0).sum::<f32>() / 2000.0;
        }
        assert!(path <= if resting { 0.0 } else { 0.02 }, "they move {path} m a second, {:?}", stage.world.stats());
    }
}

#[test]
fn a_resting_crowd_closes_the_gap_that_deaths_leave() {
    let mut stage = Stage::new(&Site::ground(60.0));
    stage.spawn(walker(), lattice([-10.0, 0.0, -10.0], 20, 400, 1.0));
    stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
    assert!(stage.run_until(40.0, |world| world.stats().active == 0));
    let ids = stage.world.query_radius(Vec3::ZERO, 3.0, &[]).unwrap();
    stage.world.apply(Command::Damage { ids: ids.clone(), amount: 100.0, source: 0 }).unwrap();
    stage.run(6.0);
    assert!(stage.world.query_radius(Vec3::ZERO, 3.0, &[]).unwrap().len() * 10 >= ids.len() * 8);
}

#[test]
fn agents_spawned_on_one_spot_part() {
    for (movement, count) in [(Movement::Walk, 2), (Movement::Walk, 1000), (Movement::Fly, 50)] {
        let mut stage = Stage::new(&Site::ground(80.0));
        let ids = stage.spawn(moving_by(movement), vec![v(1.0, 0.0, 1.0); count]);
        stage.run(20.0);
        let least = nearest_neighbors(&stage.positions(&ids)).into_iter().fold(f32::MAX, f32::min);
        assert!(least > 0.7 * 0.8, "{count}: {least}");
    }
}

#[test]
fn agents_that_meet_head_on_pass() {
    for count in [1, 100] {
        let mut stage = Stage::new(&Site::ground(100.0));
        let sides = [-1.0, 1.0].map(|side: f32| {
            let starts = lattice([0.0, 0.0, 6.0], 10, count, 1.0).into_iter().map(|at| at * v(1.0, 1.0, side));
            let ids = stage.spawn(walker(), starts.collect::<Vec<_>>());
            stage.world.apply(Command::MoveTo { ids: ids.clone(), position: v(0.0, 0.0, -side * 45.0) }).unwrap();
            (side, ids)
        });
        let passed = stage.run_until(if count == 1 { 3.5 } else { 30.0 }, |world| {
            sides.iter().all(|(side, ids)| ids.iter().all(|&id| world.agent(id).unwrap().position.z * side < -5.0))
        });
        assert!(passed, "{count} each way");
    }
}

#[test]
fn a_heavy_agent_parts_light_ones_which_know_it() {
    for radius in [0.4, 3.0] {
        let mut stage = Stage::new(&Site::ground(80.0));
        let light = stage.spawn(idler(), lattice([-8.0, 0.0, -8.0], 18, 324, 0.9));
        let heavy = stage.spawn(GroupSettings { mass: 200.0, radius, ..walker() }, [v(0.1, 0.0, -20.0)])[0];
        stage.world.add_target(Target::at(v(0.0, 0.0, 35.0))).unwrap();
        let (mut pushed, mut deepest) = (false, 0.0_f32);
        stage.run_until(10.0, |world| {
            let giant = world.agent(heavy).unwrap();
            assert!(!giant.pushed);
            for agent in light.iter().map(|&id| world.agent(id).unwrap()) {
                pushed |= agent.pushed;
                deepest = deepest.max(radius + 0.4 - agent.position.distance(giant.position));
            }
            false
        });
        assert!(stage.agent(heavy).position.z > 15.0, "it was hardly slowed: {:?}", stage.agent(heavy));
        assert!(pushed && deepest < 0.75, "radius {radius}: {deepest}");
    }
}

#[test]
fn a_pushed_agent_slows() {
    let mut stage = Stage::new(&Site::ground(80.0));
    let light = stage.spawn(GroupSettings { pushed_speed: 0.5, separation: 0.0, ..walker() }, [v(0.0, 0.0, -30.0)])[0];
    stage.spawn(GroupSettings { mass: 50.0, radius: 4.0, speed: 0.0, ..idler() }, [v(0.0, 0.0, -20.0)]);
    stage.world.add_target(Target::at(v(0.0, 0.0, 30.0))).unwrap();
    stage.run(1.0);
    assert!((stage.agent(light).velocity.length() - 4.0).abs() < 0.05);
    stage.run(1.5);
    assert!(stage.agent(light).pushed && (stage.agent(light).velocity.length() - 0.5).abs() < 0.05);
}

#[test]
fn a_crowd_gets_through_a_door_that_idlers_stand_in() {
    let mut stage = Stage::new(&scenes::door_and_gate());
    stage.spawn(idler(), lattice([-0.4, 0.0, -1.8], 2, 10, 0.8));
    stage.run(3.0);
    let ids = stage.spawn(walker(), lattice([-5.0, 0.0, -16.0], 10, 100, 1.0));
    stage.world.add_target(Target::at(v(0.0, 0.0, 20.0))).unwrap();
    assert!(stage.run_until(80.0, |world| ids.iter().all(|&id| world.agent(id).unwrap().position.z > 0.0)));
}

#[test]
fn a_held_agent_stays_put_and_others_go_round_it() {
    let mut stage = Stage::new(&Site::ground(60.0));
    let ids = stage.spawn(walker(), lattice([0.0, 0.0, -20.0], 1, 10, 1.0));
    stage.world.add_target(Target::at(v(0.0, 0.0, 20.0))).unwrap();
    stage.world.apply(Command::SetMoving { ids: vec![ids[9]], moving: false }).unwrap();
    stage.run(6.0);
    let held = stage.agent(ids[9]);
    assert_eq!((held.position, held.status, held.moving), (v(0.0, 0.0, -11.0), Status::Held, false));
    assert!(stage.positions(&ids[..9]).iter().all(|at| at.z > -5.0));
    stage.world.apply(Command::SetMoving { ids: vec![ids[9]], moving: true }).unwrap();
    stage.run(1.0);
    assert!(stage.agent(ids[9]).position.z > -9.0);
}

#[test]
fn a_wedged_agent_is_counted_as_stuck_and_freed() {
    // A slot that is open at one end, and far too narrow for the body put at its other.
    let site = Site::ground(40.0)
        .block([-3.0, 0.0, -9.0], [-0.25, 4.0, 3.0])
        .block([0.25, 0.0, -9.0], [3.0, 4.0, 3.0])
        .block([-3.0, 0.0, 3.0], [3.0, 4.0, 4.0]);
    let mut world = site.world();
    let group = world.add_group(GroupSettings { radius: 1.0, ..walker() }).unwrap();
    let id = world.spawn(group, [v(0.0, 0.0, 2.0)]).unwrap().ids[0];
    world.add_target(Target::at(v(0.0, 0.0, 15.0))).unwrap();
    let mut counted = false;
    for _ in 0..60 * 20 {
        world.step();
        counted |= world.stats().stuck == 1 && world.agent(id).unwrap().status == Status::Stuck;
    }
    assert!(counted && world.agent(id).unwrap().attacking && world.stats().stuck == 0, "{:?}", world.agent(id));
}

#[test]
fn speed_acceleration_and_turn_rate_are_as_set_and_can_change() {
    let mut stage = Stage::new(&Site::ground(100.0));
    let slow = GroupSettings { speed: 6.0, strafe_speed: 6.0, acceleration: 3.0, turn_rate: 90.0, ..walker() };
    let id = stage.spawn(slow.clone(), [v(-45.0, 0.0, 0.0)])[0];
    stage.world.add_target(Target::at(v(45.0, 0.0, 0.0))).unwrap();
    let mut facing = stage.agent(id).facing;
    stage.run_until(1.0, |world| {
        let now = world.agent(id).unwrap().facing;
        assert!(std::mem::replace(&mut facing, now).distance(now) <= 1.51_f32.to_radians());
        false
    });
    assert!((stage.agent(id).velocity.length() - 3.0).abs() < 0.06);
    stage.run(2.0);
    assert!((stage.agent(id).velocity.length() - 6.0).abs() < 0.06 && stage.agent(id).facing.x > 0.98);
    stage
        .world
        .apply(Command::SetGroup(stage.agent(id).group, GroupSettings { speed: 1.0, radius: 1.0, ..slow }))
        .unwrap();
    stage.run(2.0);
    assert!((stage.agent(id).velocity.length() - 1.0).abs() < 0.02);
}

#[test]
fn alignment_and_cohesion_draw_a_flock_together() {
    let width = |weight: f32| {
        let mut stage = Stage::new(&Site::ground(120.0));
        let boid =
            GroupSettings { neighbor_radius: 6.0, alignment: weight, cohesion: weight, aim_spread: 12.0, ..walker() };
        let ids = stage.spawn(boid, lattice([-7.0, 0.0, -55.0], 8, 32, 2.0));
        stage.world.add_target(Target::at(v(0.0, 0.0, 55.0))).unwrap();
        stage.run(8.0);
        nearest_neighbors(&stage.positions(&ids)).iter().sum::<f32>() / 32.0
    };
    assert!(width(1.0) < 0.75 * width(0.0));
}

#[test]
fn crowds_move_and_settle_at_lower_rates_as_they_do_at_sixty() {
    for (name, trial) in TRIALS {
        let run = |tick_rate, steering_rate| {
            trial(&Setup {
                world: WorldSettings { tick_rate, steering_rate, ..Default::default() },
                ..Setup::default()
            })
        };
        let full = run(60, 60);
        for tick_rate in [60, 30, 20] {
            let own = run(tick_rate, 30);
            // When the last of a pile stops stirring is largely chance.
            let slack = if name == "pile" { 1.8 } else { 1.35 };
            let is_alike = own.seconds < slack * full.seconds && own.overlap < full.overlap + 0.1;
            assert!(is_alike, "{name} at {tick_rate} Hz: {own:?} against {full:?}");
        }
    }
}

#[test]
fn a_stiff_crowd_does_not_shake_itself_apart_at_any_rate() {
    for tick_rate in [10, 20, 60] {
        let mut stage = Stage::new(&Site::ground(80.0));
        stage.world.apply(Command::Configure(WorldSettings { tick_rate, ..WorldSettings::default() })).unwrap();
        let ids = stage.spawn(GroupSettings { separation: 2.0, ..walker() }, lattice([-8.0, 0.0, -8.0], 20, 400, 0.8));
        stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
        stage.run(20.0);
        let farthest = stage.positions(&ids).iter().map(|at| at.length()).fold(0.0, f32::max);
        assert!(farthest < 14.0, "at {tick_rate} Hz one is {farthest} m out");
    }
}
