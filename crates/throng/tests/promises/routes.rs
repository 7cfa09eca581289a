//! Routes are short, clear of walls, shared, and found within a budget.

use std::num::NonZeroU8;

use proptest::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{
    Command, Destination, Edit, Fixture, GroupSettings, Order, Role, Status, Target, Trip, WorldSettings, Zone,
};
use throng_bench::data;
use throng_bench::map::{self, Map, length, middle};
use throng_bench::scenes::{self, Site, lattice};

use crate::yard::{Yard, trip};
use crate::{Stage, cases, v, walker};

/// 160 m of ground with two walls across it, whose gaps are at opposite ends.
fn slalom() -> Map {
    Map::open(160, 64).with([50, 0], [51, 55], 0).with([110, 8], [111, 63], 0)
}

#[test]
fn routes_on_published_maps_are_near_their_optimum_and_clip_nothing() {
    for name in ["8room_000", "Berlin_0_512", "Paris_0_1024", "maze512-8-0", "random512-10-0"] {
        let Some(path) = data::find(&format!("maps/{name}.map")) else { return };
        let read = |extension| std::fs::read_to_string(path.with_extension(extension)).unwrap();
        let (mut yard, mut ratios) = (Yard::new(Map::parse(&read("map"))), Vec::new());
        yard.spawn(walker(), []);
        for (index, scenario) in map::scenarios(&read("map.scen"), 40).into_iter().enumerate() {
            let route = yard.world.find_route(&trip(scenario.from, scenario.to), false).unwrap();
            assert_eq!((route.first(), route.last()), (Some(&scenario.from), Some(&scenario.to)), "{name}");
            assert!(!yard.map.clips(&route, 0.39), "{name}: {route:?}");
            if scenario.length > 20.0 {
                ratios.push(length(&route) / scenario.length);
            }
            if index % 8 == 1 {
                let shortest = yard.world.find_route(&trip(scenario.from, scenario.to), true).unwrap();
                assert!(length(&shortest) <= scenario.length * 1.0001 && !yard.map.clips(&shortest, 0.39), "{name}");
            }
        }
        let (mean, max) =
            (ratios.iter().sum::<f32>() / ratios.len() as f32, ratios.iter().copied().fold(0.0, f32::max));
        assert!(mean <= 1.02 && max <= 1.2, "{name}: {mean}, {max}");
    }
}

#[test]
fn shared_routes_keep_the_body_clear_where_they_are_joined() {
    let dice = |index: usize| (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23).wrapping_mul(31) >> 40;
    let mut map = Map::open(200, 64);
    (0..1400).for_each(|index| map.costs[dice(index) as usize % (200 * 64)] = 0);
    let (floors, mut yard) = (map.floors(), Yard::new(map));
    let side =
        |from: f32| Vec::from_iter(floors.iter().copied().filter(|at| (from..from + 16.0).contains(&at.x)).step_by(3));
    let (starts, goals) = (side(0.0), side(176.0));
    let ids = yard.spawn(walker(), &starts[..200]);
    yard.send(&ids, Destination::Each(goals[..200].to_vec()), Order::default());
    yard.run(0.5);
    assert!(yard.world.stats().routes_shared > 130, "{:?}", yard.world.stats());
    for (from, to) in starts.into_iter().zip(goals) {
        assert!(!yard.map.clips(&yard.world.find_route(&trip(from, to), false).unwrap(), 0.39), "{from} to {to}");
    }
}

#[test]
fn the_published_pairs_are_walked_or_have_no_route() {
    let Some(path) = data::find("levels/recast/nav_mesh_test.txt") else { return };
    let site =
        Site::default().mesh(&data::load_obj(&path.with_file_name("nav_test.obj")), Affine3A::IDENTITY, Role::Solid);
    let (mut stage, text) = (Stage::new(&site), std::fs::read_to_string(path).unwrap());
    let group = stage.group(walker());
    let (mut walked, mut routeless) = (0, 0);
    for line in text.lines().filter_map(|line| line.strip_prefix("pf")) {
        let numbers = Vec::from_iter(line.split_whitespace().take(6).map(|word| word.parse().unwrap()));
        let (from, to) = (Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..]));
        let ids = stage.world.spawn(group, [from]).unwrap().ids;
        let route = stage.world.find_route(&trip(from, to), false).unwrap();
        stage.world.apply(Command::MoveTo { ids: ids.clone(), position: to }).unwrap();
        let ended =
            |world: &throng::World| matches!(world.agent(ids[0]).unwrap().status, Status::Arrived | Status::NoRoute);
        assert!(stage.run_until(5.0 + length(&route) / 3.0, ended), "{line}: {:?}", stage.agent(ids[0]));
        if route.is_empty() {
            let joined = throng_bench::oracle::NearestFloor::new(stage.world.level().unwrap(), from, f32::MAX);
            assert!(stage.agent(ids[0]).failure.is_some() && !joined.holds(to), "{line}");
            routeless += 1;
        } else {
            assert!(stage.agent(ids[0]).position.distance(to) < 0.75, "{line}: {:?}", stage.agent(ids[0]));
            walked += 1;
        }
        stage.world.apply(Command::Despawn(ids)).unwrap();
    }
    assert!(walked + routeless == 21 && walked >= 15, "{walked} walked and {routeless} had no route");
}

#[test]
fn a_route_changes_storey_and_a_wide_body_takes_the_wide_opening() {
    let mut stage = Stage::new(&scenes::courtyard());
    let (under, over) = (v(0.0, 0.0, 0.0), v(0.0, 3.0, 0.0));
    let route = stage.world.find_route(&trip(under, over), false).unwrap();
    assert!((25.0..45.0).contains(&length(&route)), "{route:?}");
    let ids = stage.spawn(walker(), [under]);
    stage.world.apply(Command::MoveTo { ids: ids.clone(), position: over }).unwrap();
    assert!(stage.run_until(14.0, |world| world.agent(ids[0]).unwrap().position.distance(over) < 0.2));

    let mut world = scenes::door_and_gate().world();
    let across = |radius| Trip { radius, ..trip(v(0.0, 0.0, -8.0), v(0.0, 0.0, 8.0)) };
    assert!(length(&world.find_route(&across(0.4), false).unwrap()) < 16.5);
    assert!(world.find_route(&across(1.5), false).unwrap().is_empty());
    world.apply(Command::Edit(Edit::Door { door: 0, open: true })).unwrap();
    assert!((42.0..48.0).contains(&length(&world.find_route(&across(1.5), false).unwrap())));
}

#[test]
fn routes_and_fields_both_go_round_mud() {
    let map = Map::open(64, 48).with([20, 0], [40, 36], 10);
    let (from, to) = (middle([5, 24]), middle([58, 24]));
    for by_field in [false, true] {
        let mut yard = Yard::new(map.clone());
        let ids = yard.spawn(walker(), [from]);
        match by_field {
            true => drop(yard.world.add_target(Target::at(to)).unwrap()),
            false => yard.move_to(&ids, to),
        }
        let mut track = vec![from];
        assert!(yard.run_until(25.0, |yard| {
            track.push(yard.agent(ids[0]).position);
            yard.agent(ids[0]).status == Status::Arrived
        }));
        assert!(map.cost_along(&track) < 1.15 * map.cheapest(from, to).unwrap(), "{}", map.cost_along(&track));
    }
}

#[test]
fn a_zone_makes_a_room_or_a_cost() {
    let mut world = Map::open(32, 32).world();
    let sectors =
        |world: &throng::World| [[2, 2], [7, 7], [12, 12]].map(|at| world.sector_at(middle(at), 0.4, 1.8).unwrap());
    assert!(sectors(&world).iter().all(|&sector| sector == sectors(&world)[0]));
    let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(6.0), Default::default(), v(7.0, 0.0, 7.0));
    let zone = Zone { transform, cost: NonZeroU8::new(50), room: true };
    world.apply(Command::Edit(Edit::Fixture { key: 1, fixture: Some(Fixture::Zone(zone)) })).unwrap();
    let ([before, inside, after], across) = (sectors(&world), trip(middle([1, 7]), middle([13, 7])));
    assert!(before == after && inside != before && inside.is_some());
    assert!(length(&world.find_route(&across, false).unwrap()) > 14.0);
    world.apply(Command::Edit(Edit::Fixture { key: 1, fixture: None })).unwrap();
    assert_eq!(length(&world.find_route(&across, false).unwrap()), 12.0);
}

#[test]
fn one_search_serves_all_between_two_sectors_until_it_expires() {
    let mut yard = Yard::new(slalom());
    yard.configure(WorldSettings { route_lifetime: 5.0, ..WorldSettings::default() });
    let ids = yard.spawn(walker(), lattice([2.5, 0.0, 2.5], 6, 30, 2.0));
    let (first, goals) = (&ids[..1], lattice([146.5, 0.0, 50.5], 6, 30, 2.0));
    yard.move_to(first, goals[0]);
    yard.step();
    yard.send(&ids, Destination::Each(goals.clone()), Order::default());
    yard.run(0.2);
    let stats = yard.world.stats();
    assert!(stats.routes_searched <= 3 && stats.routes_shared + stats.routes_searched == 30, "{stats:?}");
    for (&id, goal) in ids.iter().zip(goals) {
        let route = yard.world.route_of(id);
        assert!(route.last() == Some(&goal) && !yard.map.clips(&route, 0.3));
        assert!(length(&route) < 1.03 * yard.map.cheapest(route[0], goal).unwrap());
    }
    yard.run(4.0);
    assert_eq!(yard.world.stats().routes_cached, 1);
    yard.run(1.5);
    assert_eq!((yard.world.stats().routes_cached, yard.world.stats().route_bytes), (0, 0));
    yard.expect_arrivals(&ids, 80.0);
}

#[test]
fn the_cache_keeps_to_its_memory() {
    let map = (0..31).fold(Map::open(512, 512), |map, wall| {
        map.with([wall * 16 + 8, wall % 2 * 8], [wall * 16 + 8, 503 + wall % 2 * 8], 0)
    });
    let (floors, mut yard) = (map.floors(), Yard::new(map));
    yard.configure(WorldSettings { route_memory_mb: 1, route_budget: 100_000_000, ..WorldSettings::default() });
    let pick = |stride: usize| Vec::from_iter((1..2500).map(|index| floors[index * stride % floors.len()]));
    let ids = yard.spawn(walker(), pick(7919));
    yard.send(&ids, Destination::Each(pick(104_729)), Order::default());
    yard.step();
    assert!((1_000_000..=1 << 20).contains(&yard.world.stats().route_bytes), "{:?}", yard.world.stats());
}

#[test]
fn requests_wait_under_the_budget_and_the_urgent_go_first() {
    let mut yard = Yard::new(slalom());
    yard.configure(WorldSettings { route_budget: 500, route_memory_mb: 0, ..WorldSettings::default() });
    let ids = yard.spawn(walker(), lattice([1.5, 0.0, 1.5], 20, 400, 2.0));
    yard.send(&ids[..399], Destination::Each(lattice([116.5, 0.0, 1.5], 20, 399, 2.0)), Order::default());
    yard.send(&ids[399..], Destination::Point(middle([150, 60])), Order { priority: 1, ..Order::default() });
    let waiting = |yard: &Yard| ids.iter().filter(|&&id| yard.agent(id).status == Status::WaitingForRoute).count();
    assert!(
        yard.run_until(1.0, |yard| yard.agent(ids[399]).status == Status::Moving) && waiting(&yard) > 360,
        "{}",
        waiting(&yard)
    );
    let (start, mut work) = (yard.world.tick(), 0);
    assert!(yard.run_until(10.0, |yard| {
        work += yard.world.stats().route_work as u64;
        waiting(yard) == 0
    }));
    assert!(work <= 500 * (yard.world.tick() - start + 6) && yard.world.tick() > 60, "{work}");
}

#[test]
fn imperfect_routes_differ_and_keep_to_their_bound() {
    let map = (0..100).fold(Map::open(200, 200), |map, at| {
        map.with([at % 10 * 20 + 4, at / 10 * 20 + 4], [at % 10 * 20 + 17, at / 10 * 20 + 17], 0)
    });
    let lengths = |imperfection| {
        let mut yard = Yard::new(map.clone());
        let ids = yard.spawn(GroupSettings { imperfection, separation: 0.0, ..walker() }, [middle([1, 60]); 12]);
        ids.iter().for_each(|&id| yard.move_to(&[id], middle([199, 120])));
        yard.run(0.1);
        Vec::from_iter(ids.iter().map(|&id| length(&yard.world.route_of(id))))
    };
    let (perfect, loose) = (lengths(0.0), lengths(0.25));
    assert!(perfect.iter().all(|own| (own - perfect[0]).abs() < 1.0));
    assert!(
        loose.iter().all(|&own| own <= perfect[0] * 1.25) && loose.iter().any(|&own| own > perfect[0] + 2.0),
        "{loose:?}"
    );
    assert_eq!(loose, lengths(0.25));
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn on_any_costs_a_route_is_near_the_cheapest(
        patches in prop::collection::vec((0..70, 0..50, 0..20, 0..20, 0..6_u8), 0..24),
        ends in prop::array::uniform2((0..70, 0..50)),
    ) {
        let map = patches.into_iter().fold(Map::open(70, 50), |map, (x, y, width, height, cost)| {
            map.with([x, y], [69.min(x + width), 49.min(y + height)], cost)
        });
        let ([from, to], world) = (ends.map(middle), map.world());
        prop_assume!(map.cost_at(from) > 0);
        for (shortest, bound) in [(false, 1.35), (true, 1.1)] {
            let route = world.find_route(&trip(from, to), shortest).unwrap();
            prop_assert_eq!(route.is_empty(), map.cheapest(from, to).is_none());
            prop_assert!(!map.clips(&route, 0.39));
            prop_assert!(
                map.cost_along(&route) <= bound * map.cheapest(from, to).unwrap_or(0.0) + 3.0,
                "{} against {:?}",
                map.cost_along(&route),
                map.cheapest(from, to)
            );
        }
    }
}
