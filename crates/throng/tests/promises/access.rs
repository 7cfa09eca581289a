//! Zones, doors and links admit only those with the right, and the ground has its own speeds.

use proptest::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{
    Action, AgentId, Bounds, Command, Destination, Edit, Failure, Fixture, GroupSettings, Link, LinkKind, Order, Place,
    SiteSettings, State, Target, Terrain, Zone, ZoneRules,
};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::{Site, lattice};

use crate::yard::{Yard, behavior, trip};
use crate::{Stage, cases, v, walker};

fn zone(key: u32, min: Vec3, max: Vec3, rules: ZoneRules) -> Command {
    let transform = Affine3A::from_translation((min + max) / 2.0) * Affine3A::from_scale((max - min).with_y(2.0));
    Command::Edit(Edit::Fixture {
        key,
        fixture: Some(Fixture::RuledZone(Zone { transform, cost: None, room: false }, rules)),
    })
}

fn locked(access: u32) -> ZoneRules {
    ZoneRules { access, ..ZoneRules::default() }
}

fn idler() -> GroupSettings {
    GroupSettings { chases: false, ..walker() }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn nobody_enters_a_zone_that_does_not_admit_it(
        zones in prop::collection::vec((6.0..28.0_f32, 6.0..28.0_f32, 0.3..9.0_f32, 0.3..9.0_f32, 1..4_u32), 1..5),
        deeds in prop::collection::vec((0..5, 0..40, 0..40), 6),
        is_flat: bool,
    ) {
        let ground = || Site::default().block([0.0, -1.0, 0.0], [40.0, 0.0, 40.0]).world();
        let mut yard = Yard::colony(Map::open(40, 40));
        if !is_flat {
            let settings = yard.world.settings().clone();
            yard.world = ground();
            yard.configure(settings);
        }
        let zones = Vec::from_iter(zones.into_iter().map(|(x, z, width, depth, mask)| (v(x, 0.0, z), v(x + width, 0.0, z + depth), mask)));
        for (key, &(min, max, mask)) in (0..).zip(&zones) {
            yard.apply(zone(key, min, max, locked(mask)));
        }
        let target = yard.world.add_target(Target::at(middle([38, 38]))).unwrap();
        let mut ids = yard.spawn(GroupSettings { access: 1, speed: 9.0, ..walker() }, lattice([1.5, 0.0, 1.5], 30, 60, 1.0));
        let stroll = State { range: 20.0, ..State::new("strolling", Action::Wander) };
        ids.extend(yard.settle(behavior(vec![stroll], &[]), lattice([1.5, 0.0, 4.5], 30, 30, 1.0)));
        yard.apply(Command::SetAccess { ids: ids.iter().copied().step_by(3).collect(), access: Some(2) });
        for (deed, x, y) in deeds {
            let point = middle([x, y]);
            match deed {
                0 => _ = yard.apply(Command::SetTarget(target, Target::at(point))),
                1 => yard.send(&ids[..40], Destination::Point(point), Order { nearby: true, ..Order::default() }),
                2 => _ = yard.apply(Command::Impulse { ids: ids.clone(), velocity: (middle([20, 20]) - point).normalize_or_zero() * 12.0 }),
                3 => _ = yard.apply(Command::SetTarget(target, Target::at(zones[0].0.midpoint(zones[0].1)))),
                _ => _ = yard.apply(Command::Release(ids.clone())),
            }
            for _ in 0..80 {
                yard.world.step();
                for (id, agent) in ids.iter().filter_map(|&id| Some((id, yard.world.agent(id)?))) {
                    let (access, place) = (yard.world.access_of(id).unwrap(), agent.position.with_y(0.0));
                    let is_in = |min: Vec3, max: Vec3| place.cmpge(min).all() && place.cmple(max).all();
                    prop_assert!(!zones.iter().any(|&(min, max, mask)| mask & access == 0 && is_in(min, max)), "{agent:?}");
                }
            }
        }
    }
}

#[test]
fn one_who_is_put_in_a_zone_or_loses_its_right_there_can_leave_and_not_come_back() {
    let mut yard = Yard::colony(Map::open(40, 40));
    yard.apply(zone(0, v(10.0, 0.0, 10.0), v(30.0, 0.0, 30.0), locked(4)));
    let ids = yard.spawn(GroupSettings { access: 4, ..idler() }, [middle([20, 20]), middle([2, 2])]);
    yard.apply(Command::SetAccess { ids: ids.clone(), access: Some(0) });
    yard.apply(Command::Teleport(vec![(ids[1], middle([15, 25]))]));
    yard.move_to(&ids, middle([36, 20]));
    yard.expect_arrivals(&ids, 20.0);
    yard.move_to(&ids, middle([20, 20]));
    yard.run(10.0);
    assert!(ids.iter().all(|&id| yard.agent(id).position.x > 30.0 && yard.agent(id).failure.is_some()));
    let others = yard.world.add_group(GroupSettings { access: 12, ..idler() }).unwrap();
    yard.apply(Command::Regroup { ids: ids.clone(), group: others });
    assert_eq!(yard.world.access_of(ids[0]), Some(0));
    yard.apply(Command::SetAccess { ids: ids.clone(), access: None });
    yard.move_to(&ids, middle([20, 20]));
    yard.expect_arrivals(&ids, 20.0);
}

#[test]
fn a_locked_door_and_a_locked_link_part_the_staff_from_the_rest_who_say_why() {
    let rooms = Site::default().block([0.0, -1.0, 0.0], [30.0, 0.0, 20.0]).block([15.0, 0.0, 0.0], [16.0, 4.0, 8.0]);
    let rooms = rooms.block([15.0, 0.0, 11.0], [16.0, 4.0, 20.0]);
    let link =
        Link { start: v(13.0, 0.0, 3.0), end: v(18.0, 0.0, 3.0), kind: LinkKind::Jump, both_ways: true, cost: 0.0 };
    for edits in [
        vec![Edit::Door { door: 0, open: true }, Edit::DoorAccess { door: 0, access: 6 }],
        vec![Edit::Fixture { key: 0, fixture: Some(Fixture::LockedLink(link, 6)) }],
    ] {
        let mut stage = Stage::new(&rooms);
        stage.world = rooms.clone().door(0, [15.0, 0.0, 8.0], [16.0, 4.0, 11.0]).world();
        for edit in edits {
            stage.world.apply(Command::Edit(edit)).unwrap();
        }
        let (near, far) = (v(5.0, 0.0, 10.0), v(25.0, 0.0, 10.0));
        stage.world.add_sites(SiteSettings { capacity: 2, ..SiteSettings::of_kind("desk") }, [far]).unwrap();
        let ids = stage.spawn(idler(), [near, near + Vec3::Z]);
        let clerk = behavior(vec![State::new("going", Action::Go).at(Place::Nearest, "desk")], &[]);
        stage.world.apply(Command::SetCharacter(stage.agent(ids[0]).group, Box::new(clerk.into()))).unwrap();
        stage.world.apply(Command::SetAccess { ids: vec![ids[0]], access: Some(3) }).unwrap();
        assert_eq!(
            [1, 2].map(|access| stage.world.is_reachable_with(&trip(near, far), access).unwrap()),
            [false, true]
        );
        // The link leads through the wall, so this does without the stage's watch.
        (0..900).for_each(|_| _ = stage.world.step());
        assert!(stage.agent(ids[0]).position.distance(far) < 2.0);
        assert!(stage.agent(ids[1]).position.x < 15.0);
        assert_eq!(stage.world.life(ids[1]).unwrap().failure, Some(Failure::NoAccess));
    }
}

#[test]
fn a_floor_multiplies_speed_and_each_group_has_its_own_speeds_and_costs() {
    let mut yard = Yard::colony(Map::open(80, 40));
    let lane = |z: f32, speed, kind| (Bounds::of([v(0.5, 0.0, z), v(79.5, 0.0, z + 4.0)]), Terrain { speed, kind });
    yard.apply(Command::Edit(Edit::Terrain(vec![lane(0.5, 2.0, 0), lane(10.5, 0.5, 3)])));
    yard.apply(zone(
        0,
        v(0.0, 0.0, 30.0),
        v(80.0, 0.0, 35.0),
        ZoneRules { access: 0, terrain: Terrain { speed: 0.25, kind: 0 } },
    ));
    let mut ids = yard.spawn(idler(), [2, 11, 22, 32].map(|y| middle([2, y])));
    ids.extend(yard.spawn(GroupSettings { terrain_speeds: vec![(3, 1.5)], ..idler() }, [middle([2, 14])]));
    let ends = ids.iter().map(|&id| yard.agent(id).position + Vec3::X * 75.0).collect();
    yard.send(&ids, Destination::Each(ends), Order::default());
    yard.run(4.0);
    let pace = |id: AgentId| yard.agent(id).velocity.length() / walker().speed;
    for (&id, wanted) in ids.iter().zip([2.0, 0.5, 1.0, 0.25, 1.5]) {
        assert!((pace(id) / wanted - 1.0).abs() < 0.05, "{} and not {wanted}", pace(id));
    }

    let mut yard = Yard::colony(Map::open(40, 40));
    let river = Bounds::of([middle([18, 0]), middle([22, 34])]);
    yard.apply(Command::Edit(Edit::Terrain(vec![(river, Terrain { speed: 1.0, kind: 1 })])));
    for (cost, wades) in [(1, true), (0, false), (40, false)] {
        let ids = yard.spawn(GroupSettings { terrain_costs: vec![(1, cost)], ..idler() }, [middle([10, 5])]);
        yard.move_to(&ids, middle([30, 5]));
        let is_wet = |yard: &Yard| yard.world.level().unwrap().terrain_at(yard.agent(ids[0]).position).kind == 1;
        assert_eq!(yard.run_until(3.0, is_wet), wades, "at a cost of {cost}");
        yard.expect_arrivals(&ids, 40.0);
        yard.apply(Command::Despawn(ids));
    }
}
