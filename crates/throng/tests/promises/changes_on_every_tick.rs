//! Orders and properties may change on every tick, and agents still find their way.

use throng::glam::{Vec2, Vec3};
use throng::{AgentId, Command, Destination, GroupSettings, Movement, Order, Status, Target, WorldSettings};
use throng_bench::scenes::{Site, lattice};

use crate::{Stage, moving_by, v, walker};

fn walled() -> Stage {
    Stage::new(&Site::ground(90.0).block([-0.5, 0.0, -20.0], [0.5, 6.0, 20.0]))
}

fn past_the_wall(stage: &Stage, ids: &[AgentId]) -> usize {
    stage.positions(ids).iter().filter(|at| at.x > 1.0).count()
}

fn drift(tick: u32) -> Vec3 {
    Vec3::Z * 3.0 * Vec2::from_angle(tick as f32 / 60.0).y
}

#[test]
fn agents_that_are_sent_to_a_moving_point_get_there() {
    for (movement, count) in [(Movement::Walk, 10), (Movement::Walk, 200), (Movement::Fly, 1), (Movement::Climb, 1)] {
        let mut stage = walled();
        let ids = stage.spawn(moving_by(movement), lattice([-20.0, 0.0, -5.0], 10, count, 1.0));
        for tick in 0..60 * 30 {
            stage.apply(Command::MoveTo { ids: ids.clone(), position: v(30.0, 0.0, 0.0) + drift(tick) });
            stage.run(1.0 / 60.0);
        }
        assert_eq!(past_the_wall(&stage, &ids), count, "{movement:?}");
    }
}

#[test]
fn walkers_follow_points_of_their_own_on_a_small_budget() {
    let mut stage = walled();
    stage.apply(Command::Configure(WorldSettings { route_budget: 1000, ..WorldSettings::default() }));
    let starts = lattice([-25.0, 0.0, -15.0], 10, 150, 2.0);
    let ids = stage.spawn(walker(), starts.clone());
    let goals = |tick| Vec::from_iter(starts.iter().map(|&start| start + v(45.0, 0.0, 0.0) + drift(tick)));
    for tick in 0..60 * 45 {
        stage.apply(Command::Send {
            ids: ids.clone(),
            destination: Destination::Each(goals(tick)),
            order: Order::default(),
        });
        stage.run(1.0 / 60.0);
    }
    assert_eq!(past_the_wall(&stage, &ids), ids.len());
    stage.run(10.0);
    let farthest =
        stage.positions(&ids).iter().zip(goals(60 * 45 - 1)).map(|(at, goal)| at.distance(goal)).fold(0.0, f32::max);
    assert!(farthest < 1.0, "{farthest}");
}

#[test]
fn an_agent_does_not_arrive_where_its_point_used_to_be() {
    let mut stage = walled();
    let ids = stage.spawn(walker(), [v(-6.0, 0.0, 0.0)]);
    stage.apply(Command::MoveTo { ids: ids.clone(), position: v(-2.0, 0.0, 0.0) });
    stage.run(0.8);
    stage.apply(Command::MoveTo { ids: ids.clone(), position: v(2.0, 0.0, 0.0) });
    assert!(stage.run_until(20.0, |world| !world.events().arrivals.is_empty()));
    assert!(stage.agent(ids[0]).position.distance(v(2.0, 0.0, 0.0)) < 0.5);
}

#[test]
fn a_horde_finds_its_way_while_any_property_is_tweened() {
    let tweens: [fn(&mut GroupSettings, f32); 4] = [
        |group, share| group.speed = 4.0 + share,
        |group, share| group.radius = 0.4 + 0.02 * share,
        |group, share| group.max_health = 100.0 + share,
        |group, share| group.target_range = 500.0 + share,
    ];
    for (number, tween) in tweens.into_iter().enumerate() {
        let mut stage = walled();
        let ids = stage.spawn(walker(), lattice([-20.0, 0.0, -5.0], 10, 100, 1.0));
        let group = stage.agent(ids[0]).group;
        stage.world.add_target(Target::at(v(30.0, 0.0, 0.0))).unwrap();
        for tick in 0..60 * 20 {
            let mut settings = walker();
            tween(&mut settings, tick as f32 / 1200.0);
            stage.apply(Command::SetGroup(group, settings));
            stage.run(1.0 / 60.0);
        }
        assert_eq!(past_the_wall(&stage, &ids), 100, "tween {number}");
        assert!(ids.iter().all(|&id| stage.agent(id).status != Status::WaitingForRoute));
    }
}

#[test]
fn agents_at_rest_set_out_when_their_speed_is_tweened_up_from_nothing() {
    let mut stage = walled();
    let ids = stage.spawn(GroupSettings { speed: 0.0, ..walker() }, [v(-20.0, 0.0, 0.0)]);
    stage.world.add_target(Target::at(v(-5.0, 0.0, 0.0))).unwrap();
    stage.run(3.0);
    for tick in 0..600 {
        stage.apply(Command::SetGroup(
            stage.agent(ids[0]).group,
            GroupSettings { speed: tick as f32 / 150.0, ..walker() },
        ));
        stage.run(1.0 / 60.0);
    }
    assert!(stage.agent(ids[0]).attacking);
}

#[test]
fn a_walker_keeps_its_pace_while_its_radius_is_tweened() {
    let mut stage = walled();
    let ids = stage.spawn(walker(), [v(-40.0, 0.0, 0.0)]);
    stage.apply(Command::MoveTo { ids: ids.clone(), position: v(-5.0, 0.0, 0.0) });
    for tick in 0..300 {
        let settings = GroupSettings { radius: 0.4 + tick as f32 * 1e-4, ..walker() };
        stage.apply(Command::SetGroup(stage.agent(ids[0]).group, settings));
        stage.run(1.0 / 60.0);
    }
    assert!(stage.agent(ids[0]).position.x > -22.0);
}
