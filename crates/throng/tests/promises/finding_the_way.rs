//! Agents take short ways that their bodies fit, by floor, wall and air, and say so when there is none.

use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::{Command, GroupSettings, Movement, Status, Target, WorldSettings};
use throng_bench::scenes::{self, Site, TOWER_TOP, WINDOW_ROOM, lattice};

use crate::{Stage, moving_by, v, walker};

#[test]
fn paths_over_open_ground_are_within_four_percent_of_straight() {
    for (radius, goal) in [(15.0, v(0.0, 0.0, 0.0)), (60.0, v(1.3, 0.0, -2.1))] {
        let mut stage = Stage::new(&Site::ground(140.0));
        let ring = (0..360).map(|degree| Vec2::from_angle((degree as f32).to_radians()) * radius);
        let starts: Vec<_> = ring.map(|at| goal + v(at.x, 0.0, at.y)).collect();
        // They pass through each other, so that each path is the field's alone.
        let lone = GroupSettings { direct_range: 0.0, separation: 0.0, alignment: 0.0, cohesion: 0.0, ..walker() };
        let ids = stage.spawn(lone, starts.clone());
        stage.world.add_target(Target::at(goal)).unwrap();
        let (mut last, mut walked) = (starts, vec![0.0; 360]);
        for _ in 0..(radius * 16.0) as u32 + 60 {
            stage.world.step();
            for ((at, last), walked) in stage.positions(&ids).into_iter().zip(&mut last).zip(&mut walked) {
                *walked += at.distance(std::mem::replace(last, at));
            }
        }
        for (at, walked) in last.iter().zip(walked) {
            assert!(at.distance(goal) < 1.5);
            assert!(walked + at.distance(goal) <= radius * 1.04, "{walked} m for {radius}");
        }
    }
}

#[test]
fn each_body_takes_the_opening_it_fits() {
    let mut stage = Stage::new(&scenes::door_and_gate());
    let small = stage.spawn(walker(), [v(-2.0, 0.0, -8.0)])[0];
    let large = stage.spawn(GroupSettings { radius: 1.5, ..walker() }, [v(2.0, 0.0, -8.0)])[0];
    stage.world.add_target(Target::at(v(0.0, 0.0, 8.0))).unwrap();
    stage.run(8.0);
    assert!(stage.agent(small).attacking);
    assert_eq!(stage.agent(large).status, Status::NoRoute);
    assert!(stage.agent(large).position.distance(v(0.0, 0.0, -1.75)) < 1.0, "it gets as near as it can");
    assert_eq!(stage.world.stats().active, 0);

    stage.world.apply(Command::Edit(throng::Edit::Door { door: 0, open: true })).unwrap();
    stage.world.apply(Command::Teleport(vec![(small, v(-6.0, 0.0, -8.0))])).unwrap();
    stage.watch.reset();
    let mut crossed = [None; 2];
    assert!(stage.run_until(20.0, |world| {
        let agents = [small, large].map(|id| world.agent(id).unwrap());
        for (agent, crossed) in agents.iter().zip(&mut crossed) {
            *crossed = crossed.or((agent.position.z > 0.0).then_some(agent.position.x));
        }
        agents.iter().all(|agent| agent.attacking)
    }));
    assert!(crossed[0].unwrap().abs() < 0.5 && (crossed[1].unwrap() - 20.0).abs() < 0.7, "{crossed:?}");
}

#[test]
fn a_tall_body_goes_round_a_low_arch() {
    let site = Site::ground(40.0).block([-20.0, 2.0, -1.0], [10.0, 6.0, 1.0]);
    let mut stage = Stage::new(&site);
    let ids = [1.8, 3.0].map(|height| stage.spawn(GroupSettings { height, ..walker() }, [v(-height, 0.0, -8.0)])[0]);
    stage.world.add_target(Target::at(v(0.0, 0.0, 8.0))).unwrap();
    let mut widest = [f32::MIN; 2];
    assert!(stage.run_until(12.0, |world| {
        let agents = ids.map(|id| world.agent(id).unwrap());
        widest = [0, 1].map(|i| widest[i].max(agents[i].position.x));
        agents.iter().all(|agent| agent.attacking)
    }));
    assert!(widest[0] < 2.0 && widest[1] > 10.0, "{widest:?}");
}

#[test]
fn climbers_get_over_a_lip_and_flyers_use_a_window() {
    let mut stage = Stage::new(&scenes::tower_and_room());
    let walkers = stage.spawn(walker(), lattice([-4.0, 0.0, 12.0], 5, 20, 1.0));
    let climbers = stage.spawn(moving_by(Movement::Climb), lattice([-4.0, 0.0, -18.0], 5, 20, 1.0));
    let flyers = stage.spawn(moving_by(Movement::Fly), lattice([-4.0, 0.0, 20.0], 5, 20, 1.0));
    let target = stage.world.add_target(Target::at(TOWER_TOP)).unwrap();

    let (mut highest, mut hung) = (vec![0.0_f32; 20], false);
    assert!(
        stage.run_until(40.0, |world| {
            for (&id, highest) in climbers.iter().zip(&mut highest) {
                let agent = world.agent(id).unwrap();
                *highest = highest.max(agent.position.y);
                assert!(*highest - agent.position.y < 1.0, "it slid back or looped: {agent:?}");
                hung |= agent.climbing && agent.up.y < -0.9;
            }
            climbers.iter().all(|&id| world.agent(id).unwrap().position.y == TOWER_TOP.y)
        }),
        "{:?}",
        climbers.iter().map(|&id| stage.agent(id)).filter(|agent| agent.position.y != 13.0).collect::<Vec<_>>()
    );
    assert!(hung, "under the overhang a climber is upside down");
    stage.run(5.0);
    assert!(stage.positions(&flyers).iter().all(|at| at.distance(TOWER_TOP) < 5.0));
    assert!(stage.positions(&walkers).iter().all(|at| at.y == 0.0 && at.xz().distance(TOWER_TOP.xz()) < 7.0));
    for &id in &walkers {
        assert_eq!(stage.agent(id).status, Status::NoRoute, "{:?}", stage.agent(id));
    }

    stage.world.apply(Command::SetTarget(target, Target::at(WINDOW_ROOM))).unwrap();
    let in_room = |at: Vec3| at.cmpgt(v(9.0, -0.5, -5.0)).all() && at.cmplt(v(19.0, 8.0, 5.0)).all();
    let all_in = stage
        .run_until(60.0, |world| flyers.iter().chain(&climbers).all(|&id| in_room(world.agent(id).unwrap().position)));
    assert!(all_in, "{:?} {:?}", stage.positions(&flyers), stage.positions(&climbers));
    stage.run(10.0);
    let far: Vec<_> = walkers
        .iter()
        .map(|&id| stage.agent(id))
        .filter(|agent| in_room(agent.position) || agent.position.distance(WINDOW_ROOM) >= 10.0)
        .collect();
    assert!(far.is_empty(), "{far:?}");
}

#[test]
fn a_climber_scales_a_wall_of_any_height_facing_its_normal() {
    let mut stage = Stage::new(&Site::ground(20.0).block([0.0, 0.0, -3.0], [6.0, 300.0, 3.0]));
    let id = stage.spawn(GroupSettings { climb_speed: 10.0, ..moving_by(Movement::Climb) }, [v(-6.0, 0.0, 0.0)])[0];
    stage.world.add_target(Target::at(v(1.0, 300.0, 0.0))).unwrap();
    stage.run(15.0);
    let agent = stage.agent(id);
    assert!(
        agent.climbing
            && agent.up.y.abs() < 0.1
            && agent.up.dot(agent.position - v(3.0, 0.0, 0.0)) > 2.9
            && agent.facing.y > 0.9,
        "{agent:?}"
    );
    assert!(stage.run_until(22.0, |world| world.agent(id).unwrap().attacking));
}

#[test]
fn walkers_use_ramps_stairs_bridges_and_drops() {
    let mut stage = Stage::new(&scenes::courtyard());
    let ids = stage.spawn(walker(), [v(-8.0, 0.0, 8.0), v(9.0, 0.0, 9.0), v(0.0, 0.0, 0.0), v(-22.0, 2.0, -22.0)]);
    let target = stage.world.add_target(Target::at(v(0.0, 3.0, 0.0))).unwrap();
    assert!(stage.run_until(20.0, |world| {
        let agents: Vec<_> = ids.iter().map(|&id| world.agent(id).unwrap()).collect();
        for at in agents
            .iter()
            .map(|agent| agent.position)
            .filter(|at| (-19.5..-10.5).contains(&at.x) && at.z.abs() < 1.7 && at.y > 0.0)
        {
            assert!((at.y - (at.x + 20.0) * 0.3).abs() < 0.02, "{at} is not on the ramp's true surface");
        }
        assert!(agents.iter().all(|agent| !agent.attacking || agent.position.y == 3.0), "an attack through the bridge");
        agents.iter().all(|agent| agent.position.distance(v(0.0, 3.0, 0.0)) < 2.5)
    }));
    stage.world.apply(Command::SetTarget(target, Target::at(v(0.0, 0.0, 0.0)))).unwrap();
    assert!(stage.run_until(20.0, |world| ids.iter().all(|&id| world.agent(id).unwrap().position.length() < 2.5)));
}

#[test]
fn the_nearest_target_is_the_nearest_by_route_unless_one_is_chosen() {
    let mut stage = Stage::new(&Site::ground(60.0).block([-25.0, 0.0, 0.0], [30.0, 4.0, 0.5]));
    let ids = stage.spawn(walker(), [v(10.0, 0.0, -2.0), v(12.0, 0.0, -2.0)]);
    let behind_wall = stage.world.add_target(Target::at(v(10.0, 0.0, 2.0))).unwrap();
    let in_the_open = stage.world.add_target(Target::at(v(10.0, 0.0, -25.0))).unwrap();
    stage.world.apply(Command::Chase { ids: vec![ids[1]], target: behind_wall }).unwrap();
    stage.run(1.0);
    assert_eq!([0, 1].map(|i| stage.agent(ids[i]).target), [Some(in_the_open), Some(behind_wall)]);
    assert!(stage.run_until(25.0, |world| ids.iter().all(|&id| world.agent(id).unwrap().attacking)));
    assert!(stage.agent(ids[1]).position.z > 0.5);

    stage.world.apply(Command::RemoveTarget(behind_wall)).unwrap();
    stage.run(0.5);
    assert_eq!(stage.agent(ids[1]).target, Some(in_the_open));
}

#[test]
fn a_visible_target_across_a_chasm_is_reached_by_the_bridge() {
    let site = Site::default()
        .block([-10.0, -1.0, -10.0], [20.0, 0.0, -1.0])
        .block([-10.0, -1.0, 1.0], [20.0, 0.0, 10.0])
        .block([16.0, -1.0, -1.0], [18.0, 0.0, 1.0]);
    let mut stage = Stage::new(&site);
    let id = stage.spawn(walker(), [v(0.0, 0.0, -3.0)])[0];
    stage.world.add_target(Target::at(v(0.0, 0.0, 3.0))).unwrap();
    assert!(stage.run_until(11.0, |world| world.agent(id).unwrap().attacking));
}

#[test]
fn a_wall_is_passed_wherever_it_lies_against_the_chunks() {
    for step in 0..20 {
        let z = step as f32 * 0.21;
        let site =
            Site::ground(40.0).block([-20.0, 0.0, z], [9.3, 4.0, z + 0.3]).block([13.0, 0.0, z], [20.0, 4.0, z + 0.3]);
        let mut stage = Stage::new(&site);
        let ids = [0.4, 1.2]
            .map(|radius| stage.spawn(GroupSettings { radius, ..walker() }, [v(-radius * 5.0, 0.0, -8.0)])[0]);
        stage.world.add_target(Target::at(v(-6.0, 0.0, 12.0))).unwrap();
        // The shortest way is about 41 m, or 10.3 s.
        let arrived = stage.run_until(13.0, |world| {
            ids.iter().all(|&id| world.agent(id).unwrap().position.distance(v(-6.0, 0.0, 12.0)) < 3.5)
        });
        assert!(arrived, "wall at {z}: {:?}", stage.positions(&ids));
    }
}

#[test]
fn far_agents_fan_out_and_close_in_again() {
    let width_at = |aim_spread: f32| {
        let mut stage = Stage::new(&Site::ground(140.0));
        let ids = stage
            .spawn(GroupSettings { aim_spread, separation: 0.0, ..walker() }, lattice([0.0, 0.0, -65.0], 1, 30, 1.0));
        stage.world.add_target(Target::at(v(0.0, 0.0, 60.0))).unwrap();
        [18.0, 16.0].map(|seconds| {
            stage.run(seconds);
            stage.positions(&ids).iter().map(|at| at.x.abs()).fold(0.0, f32::max)
        })
    };
    let (straight, spread) = (width_at(0.0), width_at(8.0));
    assert!(straight[0] < 0.3 && spread[0] > 2.0 && spread[1] < 1.5, "{straight:?} {spread:?}");
}

#[test]
fn targets_out_of_range_are_ignored_until_they_come_near() {
    let mut stage = Stage::new(&Site::ground(80.0));
    let id = stage.spawn(GroupSettings { target_range: 15.0, ..walker() }, [v(-30.0, 0.0, 0.0)])[0];
    let target = stage.world.add_target(Target::at(v(30.0, 0.0, 0.0))).unwrap();
    stage.run(2.0);
    assert_eq!(
        (stage.agent(id).status, stage.agent(id).position.x, stage.world.stats().active),
        (Status::Idle, -30.0, 0)
    );
    stage.world.apply(Command::SetTarget(target, Target::at(v(-18.0, 0.0, 0.0)))).unwrap();
    assert!(stage.run_until(4.0, |world| world.agent(id).unwrap().attacking));
    stage.world.apply(Command::SetTarget(target, Target { enabled: false, ..Target::at(v(-18.0, 0.0, 0.0)) })).unwrap();
    stage.run(0.5);
    assert_eq!((stage.agent(id).status, stage.agent(id).attacking), (Status::Idle, false));
}

#[test]
fn ordered_agents_each_arrive_once_and_stay_until_released() {
    for tick_rate in [10, 60] {
        let mut stage = Stage::new(&scenes::courtyard());
        stage.world.apply(Command::Configure(WorldSettings { tick_rate, ..WorldSettings::default() })).unwrap();
        let ids = stage.spawn(walker(), lattice([10.0, 0.0, -28.0], 15, 300, 1.0));
        stage.world.add_target(Target::at(v(20.0, 0.0, -20.0))).unwrap();
        let point = v(-20.0, 0.0, 22.0);
        stage.world.apply(Command::MoveTo { ids: ids.clone(), position: point }).unwrap();
        let mut arrivals = Vec::new();
        for _ in 0..120 * tick_rate {
            arrivals.extend(stage.world.step().arrivals.iter().copied());
        }
        arrivals.sort();
        let late: Vec<_> = ids.iter().filter(|id| !arrivals.contains(id)).map(|&id| stage.agent(id)).collect();
        assert!(late.is_empty(), "{} at {tick_rate}: {late:?}", late.len());
        assert_eq!(arrivals, ids);
        let restless = Vec::from_iter(ids.iter().map(|&id| stage.agent(id)).filter(|own| own.velocity != Vec3::ZERO));
        assert_eq!(stage.world.stats().active, 0, "at {tick_rate}: {restless:?}");
        let far = Vec::from_iter(stage.positions(&ids).into_iter().filter(|at| at.distance(point) >= 20.0));
        assert!(far.is_empty(), "at {tick_rate}: {far:?}");
        stage.world.apply(Command::Release(ids.clone())).unwrap();
        stage.run(2.0);
        assert!(ids.iter().all(|&id| stage.agent(id).target.is_some()));
    }
}

#[test]
fn among_many_targets_each_agent_takes_the_nearest() {
    let mut world = throng::World::new();
    let group = world.add_group(GroupSettings { speed: 0.0, separation: 0.0, ..walker() }).unwrap();
    let spot = |number: usize, side: f64| {
        let share = |step: f64| ((number as f64 * step).fract() * side) as f32;
        v(share(0.754_877_67), 0.0, share(0.569_840_29))
    };
    let targets = Vec::from_iter((0..400).map(|number| spot(number, 300.0)));
    let target_ids = Vec::from_iter(targets.iter().map(|&at| world.add_target(Target::at(at)).unwrap()));
    let ids = world.spawn(group, Vec::from_iter((1000..1500).map(|number| spot(number, 330.0)))).unwrap().ids;
    for _ in 0..60 {
        world.step();
    }
    for agent in ids.into_iter().map(|id| world.agent(id).unwrap()) {
        let nearest = targets.iter().map(|at| at.distance(agent.position)).fold(f32::MAX, f32::min);
        let taken = target_ids.iter().position(|&id| Some(id) == agent.target).unwrap();
        assert!(targets[taken].distance(agent.position) < nearest + 1e-3, "{agent:?}");
    }
}
