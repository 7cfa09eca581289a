//! Agents that are sent somewhere get there, say so once, and then rest.

use throng::glam::{Vec3, Vec3Swizzles};
use throng::{
    Command, Destination, Edit, Error, Failure, Fixture, GroupSettings, Link, LinkKind, Movement, Order, Status,
    Target, World, WorldSettings,
};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::{Site, lattice};

use crate::yard::Yard;
use crate::{Stage, nearest_neighbors, v, walker};

#[test]
fn a_crowd_crosses_a_bridge_arrives_once_and_rests() {
    for count in [40, 300] {
        let mut yard = Yard::new(Map::open(100, 60).with([45, 0], [55, 27], 0).with([45, 32], [55, 59], 0));
        let ids = yard.spawn(walker(), lattice([5.5, 0.0, 5.5], 15, count, 1.2));
        yard.move_to(&ids, middle([80, 12]));
        yard.run(0.2);
        assert!(yard.world.stats().routes_searched <= 1, "the group searches once");
        yard.expect_arrivals(&ids, 90.0);
        assert!(yard.run_until(30.0, |yard| yard.world.stats().active == 0));
        assert!(yard.events.arrivals.is_empty() && ids.iter().all(|&id| yard.agent(id).position.x > 60.0));
    }
}

#[test]
fn a_zigzag_is_walked_without_doubling_back_at_any_speed_and_rate() {
    let map = (0..8).fold(Map::open(36, 16), |map, wall| {
        map.with([wall * 4 + 3, wall % 2 * 3], [wall * 4 + 3, 12 + wall % 2 * 3], 0)
    });
    let (from, to) = (middle([1, 1]), middle([34, 14]));
    let whole = map.cheapest(from, to).unwrap();
    for (times, tick_rate) in [(1.0, 10), (1.0, 60), (50.0, 10), (50.0, 60)] {
        for acceleration in [20.0, 20.0 * times * times] {
            let mut yard = Yard::new(map.clone());
            yard.configure(WorldSettings { tick_rate, ..WorldSettings::default() });
            let ids = yard.spawn(GroupSettings { speed: 4.0 * times, acceleration, ..walker() }, [from]);
            yard.move_to(&ids, to);
            let (mut least, mut last, mut walked) = (whole, from, 0.0);
            let arrived = yard.run_until(45.0, |yard| {
                let at = yard.agent(ids[0]).position;
                let left = yard.map.cheapest(at, to).unwrap();
                assert!(left < least + 1.1, "{times} times at {tick_rate}: back to {at}");
                (least, walked, last) = (least.min(left), walked + at.distance(last), at);
                !yard.events.arrivals.is_empty()
            });
            assert!(arrived && walked < whole * 1.05, "{times} times at {tick_rate}: {walked} of {whole}");
        }
    }
}

#[test]
fn a_door_is_passed_through_idlers_and_from_both_sides() {
    let map = Map::open(60, 40).with([29, 0], [31, 18], 0).with([29, 21], [31, 39], 0);
    let (west, east) =
        (|count| lattice([8.5, 0.0, 14.5], 10, count, 1.3), |count| lattice([40.5, 0.0, 14.5], 10, count, 1.3));
    for own_goals in [true, false] {
        let to = |points: Vec<Vec3>| if own_goals { Destination::Each(points) } else { Destination::Point(points[25]) };
        let mut yard = Yard::new(map.clone());
        yard.spawn(walker(), lattice([28.9, 0.0, 19.5], 5, 10, 0.8));
        yard.run(2.0);
        let ids = yard.spawn(walker(), west(100));
        yard.send(&ids, to(east(100)), Order::default());
        yard.expect_arrivals(&ids, 70.0);

        let mut yard = Yard::new(map.clone());
        let ids = yard.spawn(walker(), [west(50), east(50)].concat());
        yard.send(&ids[..50], to(east(50)), Order::default());
        yard.send(&ids[50..], to(west(50)), Order::default());
        yard.expect_arrivals(&ids, 70.0);
        assert!(ids.iter().enumerate().all(|(index, &id)| (yard.agent(id).position.x > 30.0) == (index < 50)));
    }
}

#[test]
fn two_streams_round_the_end_of_one_wall_do_not_lock() {
    let mut yard = Yard::new(Map::open(100, 70).with([49, 0], [50, 45], 0));
    let [west, east] = [4.5, 60.5].map(|x| lattice([x, 0.0, 2.5], 20, 400, 1.8));
    let ids = yard.spawn(walker(), [&west[..], &east].concat());
    yard.send(&ids, Destination::Each([east, west].concat()), Order { radius: 1.0, ..Order::default() });
    yard.expect_arrivals(&ids, 130.0);
}

#[test]
fn a_hundred_thousand_with_goals_of_their_own_get_routes_a_budget_at_a_time() {
    let mut world =
        (0..20).fold(Map::open(700, 700), |map, wall| map.with([350, wall * 35], [350, wall * 35 + 30], 0)).world();
    let group = world.add_group(walker()).unwrap();
    let ids = world.spawn(group, lattice([1.5, 0.0, 1.5], 230, 100_000, 1.5)).unwrap().ids;
    let destination = Destination::Each(lattice([352.5, 0.0, 1.5], 230, 100_000, 1.5));
    world.apply(Command::Send { ids: ids.clone(), destination, order: Order::default() }).unwrap();
    for _ in 0..30 {
        world.step();
        assert!(world.stats().route_work < 2 * world.settings().route_budget as usize);
    }
    let (stats, routed) = (world.stats(), ids.iter().filter(|&&id| !world.route_of(id).is_empty()).count());
    assert!(routed > 1000 && routed + stats.routes_waiting == 100_000, "{routed}: {stats:?}");
}

#[test]
fn an_agent_slows_for_a_bend_and_stops_at_its_goals_edge() {
    let mut yard = Yard::new(Map::open(60, 9).with([0, 4], [55, 4], 0));
    let ids = yard.spawn(GroupSettings { speed: 10.0, ..walker() }, [middle([2, 2])]);
    let goal = middle([10, 6]);
    yard.send(&ids, Destination::Point(goal), Order { radius: 3.0, ..Order::default() });
    let (mut fastest, mut at_the_turn) = (0.0_f32, 0.0);
    assert!(yard.run_until(20.0, |yard| {
        let agent = yard.agent(ids[0]);
        fastest = fastest.max(agent.velocity.length());
        at_the_turn = if agent.position.z < 4.5 { agent.velocity.length() } else { at_the_turn };
        yard.world.stats().active == 0
    }));
    assert!(fastest > 9.9 && (0.5..6.0).contains(&at_the_turn), "{fastest}, {at_the_turn}");
    assert!((2.9..3.7).contains(&yard.agent(ids[0]).position.distance(goal)) && yard.events.arrivals == ids);
}

#[test]
fn a_formation_ends_at_rest_in_rows_and_leaves_out_walls() {
    for map in [Map::open(120, 40), Map::open(120, 40).with([99, 19], [100, 20], 0).with([60, 5], [60, 39], 0)] {
        let (open, mut yard) = (map.cost_at(middle([60, 20])) > 0, Yard::new(map));
        let ids = yard.spawn(walker(), lattice([5.0, 0.0, 17.0], 6, 36, 1.2));
        yard.send(
            &ids,
            Destination::Formation { center: v(102.0, 0.0, 20.0), columns: 9, spacing: 2.0 },
            Order::default(),
        );
        yard.run(0.2);
        assert!(yard.world.stats().routes_searched <= 1);
        yard.expect_arrivals(&ids, 50.0);
        assert!(yard.run_until(10.0, |yard| yard.world.stats().active == 0));
        let places = Vec::from_iter(ids.iter().map(|&id| yard.agent(id).position));
        assert!(nearest_neighbors(&places).iter().all(|gap| (1.2..2.3).contains(gap)), "{places:?}");
        let bounds = throng::Bounds::of(places);
        assert!(!open || (bounds.max - bounds.min).xz().abs_diff_eq([6.0, 16.0].into(), 0.9), "{bounds:?}");
    }
}

#[test]
fn waypoints_are_taken_in_turn_and_a_patrol_goes_on() {
    let mut yard = Yard::new(Map::open(40, 40).with([10, 10], [29, 29], 0));
    let (ids, corners) = (yard.spawn(walker(), [middle([5, 5])]), [[35, 5], [35, 35], [5, 35]].map(middle));
    for point in [corners[0], middle([20, 20]), corners[1], corners[2]] {
        yard.send(&ids, Destination::Point(point), Order { queued: true, ..Order::default() });
    }
    for (passed, corner) in corners.into_iter().enumerate() {
        assert!(yard.run_until(12.0, |yard| yard.events.waypoints.len() + yard.events.arrivals.len() > passed));
        assert!(yard.agent(ids[0]).position.distance(corner) < 1.0);
    }
    assert_eq!((yard.events.arrivals.len(), yard.events.failures.len()), (1, 1));
    yard.events = Default::default();

    yard.send(&ids, Destination::Patrol(corners.to_vec()), Order::default());
    assert!(yard.run_until(90.0, |yard| yard.events.waypoints.len() == 7));
    assert!(yard.agent(ids[0]).position.distance(corners[0]) < 1.0 && yard.events.arrivals.is_empty());
}

#[test]
fn a_goal_that_cannot_be_reached_says_why_and_may_be_neared() {
    let map = Map::open(40, 20).with([20, 4], [30, 14], 0).with([23, 7], [27, 11], 1);
    let cases =
        [([25, 9], Failure::NoRoute, 6.5), ([21, 9], Failure::InsideWall, 2.5), ([60, 9], Failure::OutsideLevel, 21.5)];
    for ((goal, reason, gap), nearby) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let mut yard = Yard::new(map.clone());
        let ids = yard.spawn(walker(), [middle([2, 9])]);
        yard.send(&ids, Destination::Point(middle(goal)), Order { nearby, ..Order::default() });
        yard.step();
        assert_eq!(Vec::from_iter(yard.events.failures.iter().map(|failed| failed.reason)), [reason]);
        yard.run(15.0);
        let agent = yard.agent(ids[0]);
        assert!(
            if nearby { agent.position.distance(middle(goal)) < gap } else { agent.position == middle([2, 9]) },
            "{agent:?}"
        );
        assert_eq!(
            (agent.status, yard.events.failures.len(), yard.events.arrivals.len(), yard.world.stats().active),
            (Status::NoRoute, 1, 0, 0)
        );
    }
    let ids = vec![throng::AgentId::NONE];
    let unequal = Command::Send { ids, destination: Destination::Each(Vec::new()), order: Order::default() };
    assert_eq!(map.world().apply(unequal), Err(Error::Unequal { ids: 1, positions: 0 }));
}

#[test]
fn each_kind_of_link_carries_routes_and_fields() {
    let site = Site::ground(40.0).block([5.0, 0.0, -6.0], [17.0, 6.0, 6.0]);
    let (start, end, goal) = (v(4.0, 0.0, 0.0), v(6.0, 6.0, 0.0), v(14.0, 6.0, 3.0));
    for (kind, by_field) in [LinkKind::Ladder, LinkKind::Jump, LinkKind::Teleport]
        .into_iter()
        .flat_map(|kind| [(kind, false), (kind, true)])
    {
        let mut stage = Stage::new(&site);
        let ids = stage.spawn(walker(), lattice([-10.0, 0.0, -2.0], 3, 9, 1.0));
        match by_field {
            true => drop(stage.world.add_target(Target::at(goal)).unwrap()),
            false => drop(stage.world.apply(Command::MoveTo { ids: ids.clone(), position: goal }).unwrap()),
        }
        stage.run(1.0);
        assert!(ids.iter().all(|&id| stage.agent(id).status == Status::NoRoute));
        let link = Link { start, end, kind, both_ways: false, cost: 0.0 };
        stage.world.apply(Command::Edit(Edit::Fixture { key: 0, fixture: Some(Fixture::Link(link)) })).unwrap();
        let mut rode = false;
        for _ in 0..20 * 60 {
            stage.world.step();
            rode |= stage.agent(ids[0]).status == Status::OnLink;
        }
        assert!(
            stage.positions(&ids).iter().all(|at| at.distance(goal) < 3.0),
            "{kind:?}, {by_field}: {:?}",
            stage.positions(&ids)
        );
        assert_eq!(rode, kind != LinkKind::Teleport);
        assert!(!stage.world.is_reachable(&crate::yard::trip(goal, start)).unwrap());
    }
}

#[test]
fn with_no_level_the_ground_has_no_end() {
    let mut world = World::new();
    let group = world.add_group(walker()).unwrap();
    let ids = world.spawn(group, lattice([-5000.0, 0.0, 3000.0], 10, 100, 1.0)).unwrap().ids;
    let (point, target) = (v(-4970.0, 0.0, 3000.0), v(-5000.0, 0.0, 3040.0));
    world.apply(Command::MoveTo { ids: ids[..50].to_vec(), position: point }).unwrap();
    world.add_target(Target::at(target)).unwrap();
    assert_eq!((0..1800).map(|_| world.step().arrivals.len()).sum::<usize>(), 50);
    let near = |ids: &[_], goal: Vec3| ids.iter().all(|&id| world.agent(id).unwrap().position.distance(goal) < 6.0);
    assert!(near(&ids[..50], point) && near(&ids[50..], target));
    assert_eq!(world.find_route(&throng::Trip::new(point, target), false).unwrap(), [point, target]);
}

#[test]
fn a_building_of_any_size_is_reached_at_its_edge_by_any_movement_and_a_roof_is_not() {
    for (side, movement) in [2.1, 2.6, 3.1, 6.0]
        .into_iter()
        .zip([Movement::Walk, Movement::Walk, Movement::Fly, Movement::Climb])
        .chain([(6.0, Movement::Fly)])
    {
        let site = Site::ground(40.0)
            .block([-side / 2.0, 0.0, -side / 2.0], [side / 2.0, 6.0, side / 2.0])
            .block([8.0, 3.0, 8.0], [14.0, 3.3, 14.0]);
        let (mut world, order) = (site.world(), Order { radius: side / 2.0, ..Order::default() });
        let group = world.add_group(crate::moving_by(movement)).unwrap();
        let ids = world.spawn(group, [v(-15.0, 0.0, 3.0), v(-15.0, 0.0, -9.0)]).unwrap().ids;
        world
            .apply(Command::Send { ids: ids.clone(), destination: Destination::Point(v(0.0, 3.0, 0.0)), order })
            .unwrap();
        assert_eq!(
            (0..900).map(|_| world.step().arrivals.len()).sum::<usize>(),
            2,
            "{side}, {movement:?}: {:?}",
            world.agent(ids[0])
        );
        let beyond = if movement == Movement::Walk { v(11.0, 3.3, 11.0) } else { v(90.0, 2.0, 0.0) };
        world.apply(Command::Send { ids, destination: Destination::Point(beyond), order }).unwrap();
        assert_eq!((0..900).map(|_| world.step().failures.len()).sum::<usize>(), 2, "{side}, {movement:?}");
    }
}

#[test]
fn a_hundred_who_share_a_field_get_up_one_ladder() {
    let mut world = Site::ground(40.0).block([5.0, 0.0, -8.0], [20.0, 4.0, 8.0]).world();
    let link =
        Link { start: v(4.2, 0.0, 0.0), end: v(6.0, 4.0, 0.0), kind: LinkKind::Ladder, both_ways: true, cost: 0.0 };
    world.apply(Command::Edit(Edit::Fixture { key: 0, fixture: Some(Fixture::Link(link)) })).unwrap();
    let group = world.add_group(walker()).unwrap();
    let ids = world.spawn(group, lattice([-15.0, 0.0, -5.0], 10, 100, 1.0)).unwrap().ids;
    world.apply(Command::MoveTo { ids, position: v(14.0, 4.0, 0.0) }).unwrap();
    assert_eq!((0..45 * 60).map(|_| world.step().arrivals.len()).sum::<usize>(), 100);
}

#[test]
fn repeated_hopeless_and_crossed_orders_all_fall_quiet() {
    let mut yard = Yard::new(Map::open(60, 30).with([0, 1], [20, 1], 0).with([40, 10], [44, 14], 0));
    let ids = yard.spawn(
        walker(),
        [lattice([5.0, 0.0, 10.0], 4, 16, 1.0), [[30, 25], [0, 0], [12, 0]].map(middle).to_vec()].concat(),
    );
    yard.send(&ids[16..17], Destination::Patrol([[32, 25], [42, 12]].map(middle).to_vec()), Order::default());
    yard.send(&ids[17..], Destination::Each(vec![v(6.75, 0.0, 0.5), v(6.25, 0.0, 0.5)]), Order::default());
    for _ in 0..1200 {
        yard.send(
            &ids[..16],
            Destination::Formation { center: middle([25, 15]), columns: 0, spacing: 0.0 },
            Order::default(),
        );
        yard.step();
    }
    let throng::Events { arrivals, waypoints, failures, .. } = &yard.events;
    assert_eq!((arrivals.len(), waypoints.len(), failures.len(), yard.world.stats().active), (18, 1, 1, 0));
}

#[test]
fn a_patrol_with_no_points_is_refused_after_other_stops_too() {
    let mut world = throng::World::new();
    let group = world.add_group(Default::default()).unwrap();
    let ids = world.spawn(group, vec![v(0.0, 0.0, 0.0)]).unwrap().ids;
    let order = Order { queued: true, ..Order::default() };
    let mut patrol = |points| {
        world.apply(throng::Command::Send { ids: ids.clone(), destination: Destination::Patrol(points), order })
    };
    patrol(vec![v(5.0, 0.0, 0.0), v(5.0, 0.0, 5.0)]).unwrap();
    assert!(matches!(patrol(Vec::new()), Err(throng::Error::OutOfRange { .. })));
}
