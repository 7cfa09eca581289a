//! Calls that are too large for one tick are spread over several, or done in bulk, and mean what small ones do.

use std::collections::BTreeSet;

use throng::glam::{Vec3, Vec3Swizzles};
use throng::*;
use throng_bench::map::{Map, middle};
use throng_bench::scenes::lattice;

use crate::yard::{Yard, trip};
use crate::{v, walker};

/// More than an order reaches at once.
const MANY: usize = 9000;

fn crowd(map: Map, count: usize) -> (Yard, Vec<AgentId>) {
    let mut yard = Yard::new(map);
    let ids = yard.spawn(walker(), lattice([10.5, 0.0, 10.5], 100, count, 2.0));
    (yard, ids)
}

fn steps(world: &mut World, ticks: usize) {
    for _ in 0..ticks {
        world.step();
    }
}

fn goals(world: &World, ids: &[AgentId]) -> Vec<Option<Vec3>> {
    ids.iter().map(|&id| world.agent(id).unwrap().goal).collect()
}

fn loaded(map: &Map, bytes: &[u8], is_exact: bool) -> World {
    let mut world = map.world();
    assert_eq!(world.load(bytes).unwrap().exact, is_exact);
    world
}

#[test]
fn a_large_order_reads_as_given_at_once_and_what_comes_after_it_wins() {
    let (mut yard, ids) = crowd(Map::open(256, 256), MANY);
    let (far, aside) = (middle([240, 240]), middle([5, 240]));
    yard.move_to(&ids, far);
    assert!(ids.iter().all(|&id| (yard.agent(id).goal, yard.agent(id).status) == (Some(far), Status::WaitingForRoute)));

    let [sent, held, gone, queued, asleep] = [8990, 8991, 8992, 8993, 8994].map(|place| ids[place]);
    let post = yard.agent(held).position;
    yard.move_to(&[sent], aside);
    yard.apply(Command::Hold(vec![held]));
    yard.apply(Command::Despawn(vec![gone]));
    yard.send(&[queued], Destination::Point(aside), Order { queued: true, ..Order::default() });
    yard.apply(Command::SetSleeping { ids: vec![asleep], sleeping: true });
    let heir = yard.world.spawn(yard.agent(sent).group, [middle([250, 5])]).unwrap().ids[0];
    yard.world.validate().unwrap();
    yard.run(0.5);

    assert_eq!(
        goals(&yard.world, &[sent, held, queued, asleep, heir]),
        [Some(aside), None, Some(far), Some(far), None]
    );
    assert!(yard.agent(held).position.distance(post) < 0.1);
    assert_eq!(yard.agent(asleep).status, Status::Asleep);
    assert!(ids[..8990].iter().all(|&id| yard.agent(id).velocity.dot(far - yard.agent(id).position) > 0.0));
    yard.apply(Command::Teleport(vec![(queued, far)]));
    yard.run(0.2);
    assert_eq!((yard.agent(queued).goal, &yard.events.waypoints[..]), (Some(aside), &[queued][..]));
}

#[test]
fn no_arrival_is_reported_for_an_order_that_a_large_one_has_replaced() {
    let (mut yard, ids) = crowd(Map::open(256, 256), MANY);
    let last = ids[MANY - 1];
    let here = yard.agent(last).position;
    yard.move_to(&[last], here);
    yard.send(&ids, Destination::Ranks(Formation::at(middle([150, 150]))), Order::default());
    yard.run(0.2);
    assert!(!yard.events.arrivals.contains(&last));
}

#[test]
fn a_large_order_to_a_point_that_moves_on_every_tick_reaches_everyone() {
    for is_formation in [false, true] {
        let (mut yard, ids) = crowd(Map::open(512, 256), 12_000);
        let point = |tick: usize| v(420.0 + 0.05 * tick as f32, 0.0, 128.0);
        for tick in 0..40 {
            let rows = Destination::Ranks(Formation::at(point(tick)));
            yard.send(&ids, if is_formation { rows } else { Destination::Point(point(tick)) }, Order::default());
            yard.world.step();
        }
        let going = ids.iter().filter(|&&id| yard.agent(id).velocity.x > 1.0).count();
        assert!(going > ids.len() * if is_formation { 1 } else { 9 } / 10, "{going} are on their way");
        steps(&mut yard.world, 24);
        let places = goals(&yard.world, &ids);
        let center = places.iter().map(|place| place.unwrap().as_dvec3()).sum::<glam::DVec3>() / ids.len() as f64;
        assert!(center.as_vec3().distance(point(39)) < 0.7, "{center}");
    }
}

#[test]
fn a_large_formation_that_is_dragged_fast_reaches_the_last_of_its_agents() {
    let mut yard = Yard::new(Map::open(8, 8));
    yard.apply(Command::SetLevel(None));
    let ids = yard.spawn(walker(), lattice([0.0; 3], 200, 30_000, 1.5));
    for tick in 0..30 {
        let destination = Destination::Ranks(Formation::at(v(900.0, 0.0, 3.0 * tick as f32)));
        yard.send(&ids, destination, Order::default());
        yard.world.step();
    }
    assert!(ids.iter().all(|&id| yard.agent(id).velocity.x > 0.0));
}

#[test]
fn a_large_crowd_keeps_to_its_field_while_its_point_moves_and_across_a_save() {
    let map = Map::open(512, 256);
    let (mut yard, ids) = crowd(map.clone(), 12_000);
    yard.paint([300, 0], [302, 200], 0);
    yard.move_to(&ids, middle([450, 20]));
    yard.run(1.5);
    for tick in 0..30 {
        yard.move_to(&ids, middle([450, 20]) + Vec3::Z * 0.1 * tick as f32);
        yard.world.step();
        let waiting = ids.iter().filter(|&&id| yard.agent(id).status == Status::WaitingForRoute).count();
        assert!(waiting < 100, "{waiting} wait at tick {tick}");
        if tick > 26 {
            assert_eq!(loaded(&map, &yard.world.save(&[]), true).checksum(), yard.world.checksum());
        }
    }
}

#[test]
fn a_point_that_is_reached_before_a_large_queued_order_comes_is_a_waypoint() {
    let (mut yard, ids) = crowd(Map::open(256, 256), MANY);
    let last = ids[MANY - 1];
    yard.move_to(&[last], yard.agent(last).position);
    let rows = Destination::Ranks(Formation::at(middle([150, 150])));
    yard.send(&ids, rows, Order { queued: true, ..Order::default() });
    yard.run(0.3);
    assert!(!yard.events.arrivals.contains(&last) && yard.events.waypoints.contains(&last));
}

#[test]
fn an_agent_that_is_called_back_from_a_large_order_reports_its_arrival() {
    let (mut yard, ids) = crowd(Map::open(256, 560), 3 * MANY);
    let last = ids[MANY];
    let here = yard.agent(last).position;
    yard.move_to(&[last], here);
    yard.send(&ids, Destination::Ranks(Formation::at(middle([150, 150]))), Order::default());
    yard.run(0.05);
    yard.move_to(&[last], here);
    yard.run(0.2);
    assert!(yard.events.arrivals.contains(&last));
}

#[test]
fn a_march_stands_while_a_large_edit_is_mended_and_then_goes_round_it() {
    let mut yard = Yard::new(Map::open(512, 512));
    let ids = yard.spawn(walker(), lattice([20.5, 0.0, 210.5], 4, 16, 1.5));
    let mut rows = Formation::at(middle([500, 212]));
    rows.keeps_shape = true;
    yard.send(&ids, Destination::Ranks(rows), Order::default());
    yard.run(1.0);
    yard.paint([32, 200], [480, 511], 0);
    yard.run(15.0);
    assert!(ids.iter().all(|&id| yard.agent(id).position.x > 34.0 && yard.agent(id).position.z < 200.0));
}

#[test]
fn a_large_formation_has_a_free_place_for_each_and_survives_a_save_at_any_tick() {
    let map = Map::open(400, 256).with([300, 100], [310, 140], 0);
    let mut yard = Yard::new(map.clone());
    let ids = yard.spawn(walker(), lattice([10.5, 0.0, 10.5], 120, 14_000, 2.0));
    steps(&mut yard.world, 1);
    yard.send(&ids, Destination::Ranks(Formation::at(middle([320, 128]))), Order::default());
    let mut saves = Vec::new();
    for _ in 0..7 {
        saves.push((yard.world.tick(), yard.world.save(&[])));
        steps(&mut yard.world, 1);
    }
    steps(&mut yard.world, 6);
    let places = goals(&yard.world, &ids);
    assert!(places.iter().all(|place| map.cost_at(place.unwrap()) > 0));
    let distinct = BTreeSet::from_iter(places.iter().map(|place| (place.unwrap().xz() * 2.0).as_ivec2().to_array()));
    assert_eq!(distinct.len(), ids.len());
    for (tick, save) in saves {
        let mut exact = loaded(&map, &save, true);
        steps(&mut exact, (yard.world.tick() - tick) as usize);
        assert_eq!(exact.checksum(), yard.world.checksum());
        assert!(goals(&loaded(&map, &World::without_resume(&save).unwrap(), false), &ids) == places);
    }
}

#[test]
fn the_points_of_a_patrol_are_stored_once() {
    let (mut yard, ids) = crowd(Map::open(256, 256), 2000);
    let round = |count: i32| Vec::from_iter((0..count).map(|place| middle([20 + place % 200, 220 + place / 200])));
    let bytes = [4, 1024].map(|count| {
        yard.send(&ids, Destination::Patrol(round(count)), Order::default());
        yard.world.save(&[]).len()
    });
    assert!(bytes[1] < bytes[0] + 30_000, "{bytes:?}");
    // Rounds that nobody walks any more do not pile up.
    for count in 500..800 {
        yard.send(&ids[..2], Destination::Patrol(round(count)), Order::default());
    }
    yard.send(&ids, Destination::Patrol(round(1024)), Order::default());
    assert!(yard.world.save(&[]).len() < bytes[1] + 400_000);
}

#[test]
fn a_patrol_keeps_its_order_with_a_point_added_on_the_way_and_across_a_save() {
    let map = Map::open(32, 32);
    let mut yard = Yard::new(map.clone());
    let ids = yard.spawn(walker(), [middle([2, 2])]);
    let [a, b, c, added] = [[6, 2], [6, 6], [2, 6], [12, 12]].map(middle);
    yard.send(&ids, Destination::Patrol(vec![a, b, c]), Order::default());
    assert!(yard.run_until(5.0, |yard| yard.agent(ids[0]).goal == Some(b)));
    yard.send(&ids, Destination::Patrol(vec![c, a, b]), Order::default());
    assert_eq!(yard.agent(ids[0]).goal, Some(b));
    yard.send(&ids, Destination::Point(added), Order { queued: true, ..Order::default() });
    let save = World::without_resume(&yard.world.save(&[])).unwrap();
    for mut world in [yard.world, loaded(&map, &save, false)] {
        let mut visited = Vec::new();
        for _ in 0..1500 {
            visited.extend(world.agent(ids[0]).unwrap().goal);
            world.step();
        }
        visited.dedup();
        assert_eq!(visited[..9], [b, c, a, added, b, c, a, added, b]);
    }
}

#[test]
fn agents_that_are_spawned_and_teleported_in_bulk_are_found_at_once_and_keep_their_orders() {
    let (mut yard, ids) = crowd(Map::open(256, 256).with([0, 200], [240, 200], 0), 4000);
    let check = |world: &World| {
        world.validate().unwrap();
        for center in [v(20.0, 0.0, 20.0), v(100.0, 0.0, 60.0), v(50.0, 0.0, 220.0)] {
            let is_near = |id: &AgentId| world.agent(*id).unwrap().position.distance(center) <= 9.4;
            assert_eq!(
                world.query_radius(center, 9.0, &[]).unwrap(),
                Vec::from_iter(ids.iter().copied().filter(is_near))
            );
        }
    };
    check(&yard.world);
    let goal = middle([10, 190]);
    yard.move_to(&ids[..3000], goal);
    yard.move_to(&ids[3000..3001], middle([20, 190]));
    yard.run(1.0);
    let beyond = lattice([10.5, 0.0, 205.5], 200, ids.len(), 1.0);
    yard.apply(Command::Teleport(ids.iter().copied().zip(beyond).collect()));
    check(&yard.world);
    yard.run(2.0);
    // The way round the wall is to the right.
    let going = ids[..=3000].iter().filter(|&&id| yard.agent(id).velocity.x > 0.5).count();
    assert!(going > 2800, "{going}");
    assert!(!yard.world.route_of(ids[3000]).is_empty());
}

#[test]
fn a_large_edit_holds_at_once_and_is_mended_over_the_next_ticks() {
    let map = Map::open(512, 512);
    let mut yard = Yard::new(map.clone());
    let herd = yard.spawn(walker(), lattice([20.5, 0.0, 240.5], 10, 100, 1.0));
    let lone = yard.spawn(walker(), [middle([28, 300])]);
    let goal = middle([500, 250]);
    yard.move_to(&herd, goal);
    yard.run(0.5);
    yard.move_to(&lone, goal + Vec3::Z);
    yard.paint([32, 200], [480, 511], 0);
    let route = yard.world.find_route(&trip(middle([20, 250]), goal), false).unwrap();
    assert!(!route.is_empty() && !yard.map.clips(&route, 0.3));

    yard.run(0.05);
    assert_eq!(yard.agent(lone[0]).status, Status::WaitingForRoute);
    let mut twin = loaded(&map, &yard.world.save(&[]), true);
    yard.run(3.0);
    steps(&mut twin, 180);
    assert_eq!(twin.checksum(), yard.world.checksum());
    assert!(herd.iter().chain(&lone).all(|&id| yard.agent(id).velocity.z < -1.0));
    assert_eq!(yard.events.failures, []);
}

#[test]
fn large_edits_on_every_tick_do_not_keep_routes_waiting() {
    let mut yard = Yard::new(Map::open(320, 320));
    let ids = yard.spawn(walker(), [middle([5, 5])]);
    yard.step();
    for tick in 0..90 {
        yard.paint([40, 40], [300, 300], 2 + tick % 2);
        yard.move_to(&ids, middle([5, 300]));
        yard.step();
    }
    assert!(yard.agent(ids[0]).velocity.z > 1.0);
}

#[test]
fn a_prepared_level_has_one_future_with_or_without_groundwork_and_nobody_waits_for_it() {
    let level = Map::open(512, 512).with([100, 0], [100, 200], 0).level();
    let worlds = [false, true].map(|is_laid| {
        let mut yard = Yard::new(Map::open(256, 256));
        let ids = yard.spawn(walker(), [middle([90, 20])]);
        let link =
            Link { start: middle([5, 5]), end: middle([9, 9]), kind: LinkKind::Jump, both_ways: true, cost: 0.0 };
        yard.apply(Command::Edit(Edit::Fixture { key: 1, fixture: Some(Fixture::Link(link)) }));
        yard.move_to(&ids, middle([110, 20]));
        yard.step();
        if is_laid {
            let mut groundwork = yard.world.groundwork();
            groundwork.lay(&level, &BakeProgress::default());
            yard.world.offer_groundwork(groundwork);
        }
        yard.apply(Command::SetPreparedLevel(Box::new(level.clone())));
        steps(&mut yard.world, 2);
        assert!(yard.world.route_of(ids[0]).iter().any(|corner| corner.z > 200.0));
        yard.world.save(&[])
    });
    assert!(worlds[0] == worlds[1]);
}

#[test]
fn a_sparse_crowd_that_is_seldom_sorted_still_meets_its_neighbours_and_is_found() {
    let mut yard = Yard::new(Map::open(900, 500));
    yard.configure(WorldSettings { tick_rate: 20, ..WorldSettings::default() });
    // Pairs that walk straight at each other.
    let lefts = lattice([10.5, 0.0, 10.5], 40, 1600, 1.0)
        .into_iter()
        .map(|at| (at - 10.5) * v(21.0, 0.0, 12.0) + v(10.5, 0.0, 10.5));
    let starts = Vec::from_iter(lefts.flat_map(|left| [left, left + Vec3::X * 12.0]));
    let ends = Vec::from_iter(starts.chunks(2).flat_map(|pair| [pair[1], pair[0]]));
    let ids = yard.spawn(GroupSettings { look_ahead: 0.0, ..walker() }, starts);
    yard.send(&ids, Destination::Each(ends), Order::default());
    let mut nearest = f32::MAX;
    for tick in 0..120 {
        yard.world.step();
        for pair in ids.chunks(2) {
            nearest = nearest.min(yard.agent(pair[0]).position.distance(yard.agent(pair[1]).position));
        }
        let probe = ids[tick * 7];
        assert!(yard.world.query_radius(yard.agent(probe).position, 0.01, &[]).unwrap().contains(&probe));
    }
    assert!(nearest > 0.3, "{nearest}");
}
