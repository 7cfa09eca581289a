//! Routes and fields wait for a platform and use it, and nobody on it enters a wall.

use proptest::prelude::*;
use throng::glam::{Vec2, Vec3};
use throng::{Command, Edit, Fixture, GroupSettings, Outcome, Platform, Status, Target, WorldSettings};
use throng_bench::scenes::{Site, lattice};

use crate::combat::dummy;
use crate::{Stage, cases, v};

fn run_platform(stage: &mut Stage, platform: Platform) {
    stage.apply(Command::Edit(Edit::Fixture { key: 1, fixture: Some(Fixture::Platform(platform)) }));
}

proptest! {
    #![proptest_config(cases(10))]

    /// The stage checks every agent against the triangles on every tick.
    #[test]
    fn a_crowd_rides_a_lift_or_a_ferry_and_enters_no_wall(
        is_lift: bool,
        is_sent: bool,
        side in 2.5_f32..6.0,
        length in 4.0_f32..9.0,
        tick_rate in prop::sample::select(vec![20, 30, 60]),
    ) {
        let (site, stops) = if is_lift {
            let x = -0.5 * side - 0.1;
            (Site::ground(50.0).block([0.0, 0.0, -10.0], [20.0, length, 10.0]), [v(x, 0.0, 0.0), v(x, length, 0.0)])
        } else {
            let banks = Site::default().block([-25.0, -1.0, -10.0], [-side - length, 0.0, 10.0]).block([0.0, -1.0, -10.0], [20.0, 0.0, 10.0]);
            (banks, [v(-0.5 * side - length, 0.0, 0.0), v(-0.5 * side, 0.0, 0.0)])
        };
        let mut stage = Stage::new(&site);
        stage.apply(Command::Configure(WorldSettings { tick_rate, ..WorldSettings::default() }));
        let mut platform = Platform::between(stops[0], stops[1]);
        platform.size = Vec2::splat(side);
        platform.speed = 3.0;
        run_platform(&mut stage, platform);
        let ids = stage.spawn(GroupSettings::default(), lattice([-23.0, 0.0, -2.0], 4, 16, 1.0));
        let goal = v(12.0, stops[1].y, 0.0);
        if is_sent {
            stage.apply(Command::MoveTo { ids: ids.clone(), position: goal });
        } else {
            stage.world.add_target(Target::at(goal)).unwrap();
        }
        let are_there = stage.run_until(75.0, |world| {
            let deck = world.platform_position(1, 1.0).unwrap();
            let agents = Vec::from_iter(ids.iter().map(|&id| world.agent(id).unwrap()));
            for agent in agents.iter().filter(|_| stops.iter().all(|stop| stop.distance(deck) > 2.0)) {
                let offset = (agent.position - deck).abs();
                assert!(agent.status != Status::OnLink || (offset.y < 0.01 && offset.max_element() < 0.5 * side), "{agent:?} {deck}");
            }
            assert!(world.events().falls.is_empty());
            agents.iter().all(|agent| agent.position.distance(goal) < 5.0)
        });
        prop_assert!(are_there, "{:?}", stage.positions(&ids));
    }
}

#[test]
fn those_put_aboard_ride_until_they_are_sent_and_fall_when_it_goes() {
    let mut stage = Stage::new(&Site::ground(50.0).block([0.0, 0.0, -10.0], [20.0, 6.0, 10.0]));
    run_platform(&mut stage, Platform::between(v(-2.1, 0.0, 0.0), v(-2.1, 6.0, 0.0)));
    let ids = stage.spawn(dummy(0), lattice([-12.0, 0.0, 0.0], 6, 30, 1.0));
    let Outcome::Aboard(aboard) = stage.apply(Command::Board { ids: ids.clone(), platform: 1 }) else { unreachable!() };
    assert_eq!(aboard, ids[..16]);
    stage.run(15.5);
    assert!(stage.positions(&aboard).iter().all(|own| own.y == 6.0 && own.x < 0.0));
    stage.apply(Command::MoveTo { ids: aboard[..8].to_vec(), position: v(10.0, 6.0, 0.0) });
    stage.run(8.0);
    assert!(
        stage.positions(&aboard[..8]).iter().all(|own| own.distance(v(10.0, 6.0, 0.0)) < 3.0),
        "{:?}",
        stage.positions(&aboard)
    );
    stage.apply(Command::Edit(Edit::Fixture { key: 1, fixture: None }));
    stage.run(2.0);
    assert!(stage.positions(&aboard[8..]).iter().all(|own| own.y == 0.0));
    assert!(stage.world.apply(Command::Board { ids, platform: 1 }).is_err());
    assert!(Fixture::Platform(Platform::between(Vec3::NAN, Vec3::ZERO)).validate().is_err());
}

#[test]
fn those_put_aboard_get_off_where_their_target_is() {
    let mut stage = Stage::new(&Site::ground(50.0).block([0.0, 0.0, -10.0], [20.0, 6.0, 10.0]));
    run_platform(&mut stage, Platform::between(v(-2.1, 0.0, 0.0), v(-2.1, 6.0, 0.0)));
    let ids = stage.spawn(dummy(1), [v(-6.0, 0.0, 0.0)]);
    let target = stage.world.add_target(Target::at(v(10.0, 6.0, 0.0))).unwrap();
    stage.apply(Command::Board { ids: ids.clone(), platform: 1 });
    stage.apply(Command::Chase { ids: ids.clone(), target });
    assert!(stage.run_until(25.0, |world| world.agent(ids[0]).unwrap().position.x > 8.0));
}

#[test]
fn on_a_flat_level_nobody_gets_on_through_a_wall() {
    let cost = |cell: i32| u8::from(!matches!((cell % 30, cell / 30), (12..18, _) | (9, 5..15)));
    let size = throng::glam::IVec2::new(30, 20);
    let grid = throng::Grid { origin: Vec2::ZERO, cell_size: 1.0, size, costs: (0..600).map(cost).collect() };
    let mut world = throng::World::new();
    world.set_level(throng::Level::flat(&grid, &Default::default()).unwrap());
    let mut ferry = Platform::between(v(12.0, 0.0, 10.0), v(18.0, 0.0, 10.0));
    ferry.size = Vec2::splat(2.0);
    world.apply(Command::Edit(Edit::Fixture { key: 1, fixture: Some(Fixture::Platform(ferry)) })).unwrap();
    world.add_target(Target::at(v(26.0, 0.0, 10.0))).unwrap();
    let group = world.add_group(GroupSettings::default()).unwrap();
    let ids = world.spawn(group, lattice([7.4, 0.0, 9.0], 2, 6, 1.0)).unwrap().ids;
    for _ in 0..3600 {
        world.step();
        let mut cells = ids.iter().map(|&id| world.agent(id).unwrap().position.as_ivec3());
        assert!(cells.all(|cell| cell.x != 9 || !(5..15).contains(&cell.z)));
    }
    assert!(ids.iter().any(|&id| world.agent(id).unwrap().position.x > 20.0));
}
