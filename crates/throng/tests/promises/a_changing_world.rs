//! Edits hold at once, and routes follow them.

use proptest::prelude::*;
use throng::glam::{Affine3A, IVec2, Vec2, Vec3};
use throng::{Bounds, Command, Destination, Edit, Error, Fixture, Geometry, Grid, Level, Order, Role, Status, shapes};
use throng_bench::map::{Map, length, middle};
use throng_bench::scenes::{Site, lattice};

use crate::yard::{Yard, trip};
use crate::{Stage, cases, v, walker};

fn obstacle(key: u32, center: Vec3, size: Vec3) -> Edit {
    let mut geometry = Geometry::default();
    geometry.add(&shapes::cuboid(size), Affine3A::from_translation(center), Role::Solid).unwrap();
    Edit::Fixture { key, fixture: Some(Fixture::Obstacle(geometry)) }
}

#[test]
fn walls_hold_and_routes_refresh_under_ten_edits_a_tick() {
    let mut yard = Yard::new(Map::open(512, 512));
    let starts = lattice([6.5, 0.0, 6.5], 71, 5000, 7.0);
    let goals =
        Vec::from_iter(starts.iter().map(|&start| start.lerp(v(256.5, 0.0, 256.5), 0.12).floor() + v(0.5, 0.0, 0.5)));
    let ids = yard.spawn(walker(), starts);
    yard.send(&ids, Destination::Each(goals.clone()), Order::default());
    let mut dice = 1_u64;
    for _ in 0..600 {
        for _ in 0..10 {
            dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let [x, y] = [33, 48].map(|shift| (dice >> shift) as i32 % 508);
            yard.paint([x, y], if dice >> 63 == 0 { [x + 3, y] } else { [x, y + 3] }, 0);
        }
        yard.step();
    }
    let open =
        Vec::from_iter(ids.iter().zip(&goals).filter(|&(_, &goal)| yard.map.cost_at(goal) > 0).map(|(&id, _)| id));
    let clipped =
        open.iter().filter(|&&id| yard.map.clips(yard.world.route_of(id).get(1..).unwrap_or(&[]), 0.0)).count();
    assert!(clipped < 100 && yard.world.stats().routes_searched > 2000, "{clipped}: {:?}", yard.world.stats());
    yard.run(20.0);
    let late = open.iter().filter(|id| !yard.events.arrivals.contains(id)).map(|&id| yard.agent(id));
    let late = Vec::from_iter(late.filter(|agent| yard.map.cheapest(agent.position, agent.goal.unwrap()).is_some()));
    assert!(late.is_empty(), "{}: {:?}", late.len(), late.first());
}

#[test]
fn a_shut_door_a_shortcut_and_an_opened_room_each_tell_within_three_ticks() {
    let map =
        Map::open(200, 100).with([100, 0], [100, 99], 0).with([100, 60], [100, 62], 1).with([100, 95], [100, 97], 1);
    let mut yard = Yard::new(map.with([170, 10], [180, 20], 0).with([171, 11], [179, 19], 1));
    let ids = yard.spawn(walker(), lattice([4.5, 0.0, 36.5], 2, 4, 3.0));
    let (goal, room) = (middle([190, 40]), middle([175, 15]));
    yard.move_to(&ids[..1], goal);
    yard.move_to(&ids[3..], room);
    let expect = |yard: &mut Yard, newcomer: usize, goal: Vec3| {
        yard.move_to(&ids[newcomer..=newcomer], goal + Vec3::Z * newcomer as f32);
        yard.run(0.05);
        for route in [0, newcomer].map(|agent| yard.world.route_of(ids[agent])) {
            let best = yard.map.cheapest(route[0], route[route.len() - 1]).unwrap();
            assert!(length(&route) < best * 1.01 && !yard.map.clips(&route, 0.3), "{route:?}");
        }
    };
    expect(&mut yard, 0, goal);
    yard.paint([100, 60], [100, 62], 0);
    expect(&mut yard, 1, goal);
    yard.paint([100, 39], [100, 41], 1);
    expect(&mut yard, 2, goal);
    assert_eq!(yard.agent(ids[3]).status, Status::NoRoute);
    yard.paint([170, 15], [170, 15], 1);
    yard.run(0.05);
    assert_eq!((yard.agent(ids[3]).status, yard.world.route_of(ids[3]).last()), (Status::Moving, Some(&room)));
    yard.expect_arrivals(&ids, 70.0);
}

#[test]
fn thousands_sent_into_a_sealed_room_fail_once_and_wait_for_the_map_to_change() {
    for own_goals in [false, true] {
        let mut yard = Yard::new(Map::open(256, 128).with([160, 20], [240, 100], 0).with([161, 21], [239, 99], 1));
        let (ids, places) = (
            yard.spawn(walker(), lattice([1.5, 0.0, 1.5], 100, 5000, 1.5)),
            lattice([162.5, 0.0, 22.5], 75, 5000, 1.0),
        );
        yard.send(
            &ids,
            if own_goals { Destination::Each(places) } else { Destination::Point(places[2000]) },
            Order::default(),
        );
        yard.step();
        assert_eq!(Vec::from_iter(yard.events.failures.iter().map(|failed| failed.id)), ids);
        assert!(!yard.run_until(2.0, |yard| yard.world.stats().route_work > 0));
        yard.paint([5, 120], [5, 120], 0);
        yard.run(1.0);
        let stats = yard.world.stats();
        assert_eq!((yard.events.failures.len(), stats.routes_searched, stats.active), (5000, 0, 0));
        yard.paint([160, 50], [160, 70], 1);
        assert!(yard.run_until(5.0, |yard| ids.iter().all(|&id| yard.agent(id).failure.is_none())));
    }
}

#[test]
fn a_tower_that_would_seal_the_way_is_foreseen_and_one_on_an_agent_moves_it_out() {
    let flat = Map::open(40, 20).with([20, 0], [20, 8], 0).with([20, 11], [20, 19], 0).world();
    let site = Site::default().block([0.0, -1.0, 0.0], [40.0, 0.0, 20.0]).block([20.0, 0.0, 0.0], [21.0, 4.0, 9.0]);
    for mut world in [flat, site.block([20.0, 0.0, 11.0], [21.0, 4.0, 20.0]).world()] {
        let (across, size) = (trip(v(5.0, 0.0, 10.0), v(35.0, 0.0, 10.0)), v(2.0, 4.0, 2.0));
        let group = world.add_group(walker()).unwrap();
        let id = world.spawn(group, [v(10.2, 0.0, 10.1)]).unwrap().ids[0];
        world.step();
        let (before, [sealing, harmless]) =
            (world.checksum(), [20.0, 10.0].map(|x| obstacle(1, v(x, 2.0, 10.0), size)));
        assert!(world.would_cut_off(&across, &sealing).unwrap() && !world.would_cut_off(&across, &harmless).unwrap());
        assert!(world.checksum() == before && world.is_reachable(&across).unwrap());

        world.apply(Command::Edit(harmless)).unwrap();
        let away = (world.agent(id).unwrap().position - v(10.0, 0.0, 10.0)).abs();
        assert!((1.0..2.0).contains(&away.max_element()) && away.y < 0.01, "{away}");
        world.apply(Command::Edit(sealing)).unwrap();
        assert!(!world.is_reachable(&across).unwrap() && world.find_route(&across, true).unwrap().is_empty());
        world.apply(Command::Edit(Edit::Fixture { key: 1, fixture: None })).unwrap();
        assert_eq!(length(&world.find_route(&across, false).unwrap()), 30.0);
    }
}

#[test]
fn obstacles_that_are_far_apart_or_slanted_give_the_cells_of_a_fresh_bake() {
    let mut geometry = Geometry::default();
    let slant = Affine3A::from_rotation_translation(throng::glam::Quat::from_rotation_y(0.8), v(0.0, 1.0, 0.0));
    geometry.add(&shapes::cuboid(v(50.0, 2.0, 0.5)), slant, Role::Solid).unwrap();
    for at in [v(-25.0, 1.0, -25.0), v(-22.0, 1.0, -25.0), v(25.0, 1.0, 25.0)] {
        geometry.add(&shapes::cuboid(Vec3::splat(2.0)), Affine3A::from_translation(at), Role::Solid).unwrap();
    }
    let mut world = Site::ground(60.0).world();
    let place = Edit::Fixture { key: 0, fixture: Some(Fixture::Obstacle(geometry.clone())) };
    world.apply(Command::Edit(place)).unwrap();
    let mut whole = Site::ground(60.0).world();
    geometry
        .add(&shapes::cuboid(v(60.0, 1.0, 60.0)), Affine3A::from_translation(v(0.0, -0.5, 0.0)), Role::Solid)
        .unwrap();
    whole
        .apply(Command::Edit(Edit::Rebake { region: Bounds::of([Vec3::splat(-30.0), Vec3::splat(30.0)]), geometry }))
        .unwrap();
    let counts =
        |world: &throng::World| world.level().map(Level::stats).map(|stats| (stats.floor_cells, stats.wall_cells));
    assert_eq!(counts(&world), counts(&whole));
    for at in lattice([-29.9, 0.0, -29.9], 120, 120 * 120, 0.5) {
        let fits = |world: &throng::World| world.sector_at(at, 1.2, 1.8).unwrap().is_some();
        assert_eq!(fits(&world), fits(&whole), "{at}");
    }
}

#[test]
fn an_obstacle_that_slides_to_a_wall_pushes_nobody_through_it() {
    let room =
        Site::ground(30.0).walls([-5.0, 0.0, -5.0], [5.0, 4.0, 5.0], 0.3).block([-5.0, 4.0, -5.0], [5.0, 4.3, 5.0]);
    for (movement, y) in [(throng::Movement::Walk, 0.0), (throng::Movement::Fly, 1.0)] {
        let mut stage = Stage::new(&room);
        let ids = stage.spawn(crate::moving_by(movement), lattice([0.0, y, -3.0], 4, 28, 1.0));
        for tick in 0..150 {
            let piston = obstacle(0, v(-3.0 + 0.05 * tick as f32, 2.0, 0.0), v(2.0, 4.0, 10.0));
            stage.world.apply(Command::Edit(piston)).unwrap();
            stage.world.step();
        }
        let places = stage.positions(&ids);
        assert!(places.iter().all(|at| at.abs().max_element() < 5.0 && at.y < 4.0), "{movement:?}: {places:?}");
    }
}

#[test]
fn a_rebake_as_columns_is_the_same_edit_and_fits_no_smaller_level() {
    let after = Site::ground(40.0).block([10.0, 0.0, 10.0], [12.0, 9.0, 12.0]);
    let rebake = Edit::Rebake { region: Bounds::of([v(9.0, 0.0, 9.0), v(13.0, 1.0, 13.0)]), geometry: after.geometry };
    let [mut by_geometry, mut by_columns] = [(); 2].map(|()| Site::ground(40.0).bake());
    let columns = by_columns.rasterize(rebake.clone()).unwrap();
    by_geometry.edit(&rebake).unwrap();
    by_columns.edit(&columns).unwrap();
    assert!(matches!(columns, Edit::Columns(_)) && by_columns.to_bytes() == by_geometry.to_bytes());
    assert!(matches!(Site::ground(10.0).bake().edit(&columns), Err(Error::BadLevelData { .. })));
}

#[test]
fn a_region_baked_again_equals_a_fresh_bake_and_is_walked_round() {
    let (before, goal) = (Site::ground(40.0), v(10.0, 0.0, 0.0));
    let after = before.clone().block([-0.5, 0.0, -8.0], [0.5, 3.0, 8.0]).ramp([4.0, 0.0, 5.0], [9.0, 2.0, 5.0], 2.0);
    let mut stage = Stage { world: before.world(), ..Stage::new(&after) };
    let ids = stage.spawn(walker(), [v(-10.0, 0.0, 0.0)]);
    stage.world.apply(Command::MoveTo { ids: ids.clone(), position: goal }).unwrap();
    stage.run(1.0);
    let region = Bounds { min: v(-1.0, -1.0, -9.0), max: v(10.0, 4.0, 9.0) };
    stage.world.apply(Command::Edit(Edit::Rebake { region, geometry: after.geometry.clone() })).unwrap();
    let (edited, fresh) = (stage.world.level().unwrap(), after.bake());
    assert!(
        lattice([-19.9, 0.0, -19.9], 160, 160 * 160, 0.25)
            .into_iter()
            .all(|at| edited.floor_heights(at).eq(fresh.floor_heights(at)))
    );
    assert!(stage.run_until(8.0, |world| world.agent(ids[0]).unwrap().position.distance(goal) < 0.2));
}

#[test]
fn a_wrong_grid_or_an_edit_outside_it_is_refused_whole() {
    let grid = Grid { origin: Vec2::ZERO, cell_size: 1.0, size: IVec2::new(4, 3), costs: vec![1; 11] };
    assert_eq!(Level::flat(&grid, &Geometry::default()).err(), Some(Error::GridLength { size: grid.size, length: 11 }));
    assert!(matches!(Grid::cells_in(IVec2::splat(5000)), Err(Error::GridTooLarge { .. })));
    let mut world = Map::open(4, 3).world();
    let cells = [[1, 1], [4, 1]].map(|cell| (Bounds::of([middle(cell)]), 0)).to_vec();
    assert!(matches!(world.apply(Command::Edit(Edit::Costs(cells))), Err(Error::OutsideLevel { .. })));
    assert_eq!(world.level().unwrap().cost_at(middle([1, 1])), 1);
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn after_any_edits_reach_equals_a_flood_fill_and_no_route_crosses_a_wall(
        edits in prop::collection::vec((0..100, 0..60, 0..60, any::<bool>(), prop::sample::select(vec![0, 0, 0, 1, 3])), 1..40),
        pairs in prop::collection::vec(prop::array::uniform2((0..100, 0..60)), 12),
    ) {
        let mut yard = Yard::new(Map::open(100, 60));
        let ids = yard.spawn(walker(), Vec::from_iter(pairs.iter().map(|pair| middle(pair[0]))));
        yard.send(&ids, Destination::Each(pairs.iter().map(|pair| middle(pair[1])).collect()), Order::default());
        for (x, y, long, upright, cost) in edits {
            yard.paint([x, y], if upright { [x, 59.min(y + long)] } else { [99.min(x + long), y] }, cost);
            yard.run(0.05);
            for (&id, pair) in ids.iter().zip(&pairs) {
                let (agent, to) = (yard.agent(id), middle(pair[1]));
                let reachable = yard.map.cheapest(agent.position, to).is_some();
                let route = yard.world.find_route(&trip(agent.position, to), false).unwrap();
                prop_assert_eq!(yard.world.is_reachable(&trip(agent.position, to)).unwrap(), reachable);
                prop_assert_eq!(!route.is_empty(), reachable);
                prop_assert!(agent.failure.is_none() == reachable || yard.events.arrivals.contains(&id), "{agent:?}");
                prop_assert!(
                    !yard.map.clips(&route, 0.0)
                        && !yard.map.clips(yard.world.route_of(id).get(1..).unwrap_or(&[]), 0.0)
                );
            }
        }
    }
}

#[test]
fn a_level_that_edits_have_raised_is_loaded_as_high() {
    let ground = Site::ground(40.0);
    let geometry = ground.clone().block([-0.5, 0.0, -8.0], [0.5, 6.0, 8.0]).geometry;
    let tower = Fixture::Obstacle(Site::default().block([5.0, 0.0, 5.0], [6.0, 30.0, 6.0]).geometry);
    let rebake = Edit::Rebake { region: Bounds { min: v(-1.0, -1.0, -9.0), max: v(1.0, 7.0, 9.0) }, geometry };
    let tower = [Some(tower), None].map(|fixture| Edit::Fixture { key: 0, fixture });
    for edits in [vec![rebake], tower.to_vec()] {
        let mut stage = Stage::new(&ground);
        stage.spawn(
            throng::GroupSettings { movement: throng::Movement::Fly, ..walker() },
            [v(-10.0, 20.0, 0.0), v(-9.0, 2.0, 0.0)],
        );
        stage.world.add_target(throng::Target::at(v(15.0, 0.0, 0.0))).unwrap();
        for edit in edits {
            stage.world.apply(Command::Edit(edit)).unwrap();
            stage.run(0.2);
        }
        let mut loaded = crate::saves::reloaded(&stage.world, &ground.bake());
        assert_eq!(loaded.level().unwrap().bounds(), stage.world.level().unwrap().bounds());
        [&mut loaded, &mut stage.world].into_iter().for_each(|world| (0..120).for_each(|_| _ = world.step()));
        assert_eq!(loaded.checksum(), stage.world.checksum());
    }
}
