//! Bad input gets an error that names its cause, and changes nothing.

use proptest::prelude::*;
use throng::glam::Vec3;
use throng::{AgentId, Blast, Command, Error, GroupSettings, Level, Movement, Target, World, WorldSettings};
use throng_bench::scenes::{self, Site};

use crate::{cases, moving_by, v, walker};

#[test]
fn a_number_that_is_not_finite_refuses_the_whole_call() {
    let mut world = Site::ground(20.0).world();
    let group = world.add_group(walker()).unwrap();
    let target = world.add_target(Target::at(Vec3::ZERO)).unwrap();
    let ids = world.spawn(group, [Vec3::X, Vec3::Z]).unwrap().ids;
    let before = world.checksum();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let (at, fine) = (v(0.0, bad, 0.0), Blast { center: Vec3::ZERO, radius: 5.0, falloff: 1.0, walls: false });
        let commands = [
            Command::Spawn { group, positions: vec![Vec3::ZERO, at] },
            Command::Teleport(vec![(ids[0], Vec3::ZERO), (ids[1], at)]),
            Command::Damage { ids: ids.clone(), amount: bad, source: 0 },
            Command::Damage { ids: ids.clone(), amount: -1.0, source: 0 },
            Command::DamageBlast { blast: Blast { center: at, ..fine }, amount: 1.0, source: 0 },
            Command::DamageBlast { blast: Blast { radius: bad, ..fine }, amount: 1.0, source: 0 },
            Command::DamageBlast { blast: Blast { falloff: bad, ..fine }, amount: 1.0, source: 0 },
            Command::Impulse { ids: ids.clone(), velocity: at },
            Command::ImpulseBlast { blast: fine, speed: 1.0, lift: bad },
            Command::MoveTo { ids: ids.clone(), position: at },
            Command::SetTarget(target, Target::at(at)),
            Command::AddTarget(Target { radius: bad, ..Target::at(Vec3::ZERO) }),
            Command::SetGroup(group, GroupSettings { speed: bad, ..walker() }),
            Command::AddGroup(GroupSettings { radius: bad, ..walker() }),
            Command::Configure(WorldSettings { tick_rate: 0, ..WorldSettings::default() }),
        ];
        for command in commands {
            assert!(world.apply(command.clone()).is_err() && world.checksum() == before, "{command:?}");
        }
        assert!(world.query_radius(at, 1.0, &[]).is_err() && world.query_nearest(Vec3::ZERO, 1, bad, &[]).is_err());
    }
    let error = world.add_group(GroupSettings { radius: -0.4, ..walker() }).unwrap_err();
    assert_eq!(error.to_string(), "radius is -0.4; use a number from 0.01 to 16");
}

#[test]
fn a_dead_id_never_reaches_a_newer_agent() {
    let mut world = Site::ground(20.0).world();
    let group = world.add_group(walker()).unwrap();
    let dead = world.spawn(group, [Vec3::X]).unwrap().ids[0];
    world.apply(Command::Despawn(vec![dead, dead])).unwrap();
    let newer = world.spawn(group, [Vec3::X]).unwrap().ids[0];
    let (ids, before) = (vec![dead, AgentId::NONE, AgentId(u64::MAX), AgentId(newer.0 + 1)], world.checksum());
    world.apply(Command::Damage { ids: ids.clone(), amount: 1e9, source: 0 }).unwrap();
    world.apply(Command::MoveTo { ids: ids.clone(), position: Vec3::ZERO }).unwrap();
    world.apply(Command::Despawn(ids)).unwrap();
    assert!(world.checksum() == before && world.agent(dead).is_none() && world.step().deaths.is_empty());
}

#[test]
fn spawns_stop_at_the_limit() {
    let mut world = World::new();
    let group = world.add_group(walker()).unwrap();

    world.set_level(Site::ground(20.0).bake());
    world.apply(Command::Configure(WorldSettings { max_agents: 2, ..WorldSettings::default() })).unwrap();
    let placed = world.spawn(group, [Vec3::ZERO; 3]).unwrap();
    assert_eq!(
        (placed.ids[2], placed.refused, placed.reason),
        (AgentId::NONE, 1, Some(Error::TooManyAgents { limit: 2 }))
    );

    // Agents outlive their level, and move to the next one's nearest floor.
    world.apply(Command::SetLevel(None)).unwrap();
    world.step();
    world.set_level(Site::default().block([100.0, 4.0, 0.0], [110.0, 5.0, 10.0]).bake());
    assert!(world.agent(placed.ids[0]).unwrap().position.distance(v(100.0, 5.0, 0.0)) < 0.2);
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn no_run_of_commands_panics(
        steps in prop::collection::vec((0..20_u8, 0..1000_usize, -40.0..40.0_f32, -3.0..9.0_f32, -40.0..40.0_f32), 60),
    ) {
        static LEVELS: std::sync::LazyLock<[Level; 2]> =
            std::sync::LazyLock::new(|| [scenes::courtyard().bake(), scenes::door_and_gate().bake()]);
        let mut world = World::new();
        world.set_level(LEVELS[0].clone());
        let mut groups = vec![world.add_group(walker()).unwrap()];
        let mut targets = vec![world.add_target(Target::at(Vec3::ZERO)).unwrap()];
        for (action, dice, x, y, z) in steps {
            let (at, group, target) = (v(x, y, z), groups[dice % groups.len()], targets[dice % targets.len()]);
            let ids: Vec<_> = world.agents(&[]).into_iter().step_by(1 + dice % 3).collect();
            let kind = moving_by([Movement::Walk, Movement::Climb, Movement::Fly][dice % 3]);
            let kind = GroupSettings {
                radius: [0.01, 0.4, 1.3, 16.0][dice % 4],
                speed: [0.0, 4.0, 4.0, 60.0, 1000.0][dice % 5],
                height: y.abs() + 0.01,
                ..kind
            };
            let command = match action {
                0..=3 => Command::Spawn { group, positions: scenes::lattice(at.to_array(), 4, 20, 0.3) },
                4 => Command::AddGroup(kind),
                5 => Command::SetGroup(group, kind),
                6 => Command::RemoveGroup(group),
                7 => Command::AddTarget(Target::at(at)),
                8 => Command::SetTarget(target, Target { enabled: dice % 4 > 0, ..Target::at(at) }),
                9 => Command::RemoveTarget(target),
                10 => Command::SetLevel(LEVELS.get(dice % 3).cloned().map(Box::new)),
                11 => Command::Edit(throng::Edit::Door { door: dice % 3 / 2, open: dice % 2 == 0 }),
                12 => Command::MoveTo { ids, position: at },
                13 => Command::Chase { ids, target },
                14 => Command::Impulse { ids, velocity: at * (dice % 25) as f32 },
                15 => Command::Teleport(ids.into_iter().map(|id| (id, at)).collect()),
                16 => Command::SetSleeping { ids, sleeping: dice % 2 == 0 },
                17 => Command::Damage { ids, amount: 60.0, source: 0 },
                18 => Command::Configure(WorldSettings {
                    tick_rate: [1, 30, 480][dice % 3],
                    resting: dice % 2 == 0,
                    ..WorldSettings::default()
                }),
                _ => Command::Release(ids),
            };
            match world.apply(command) {
                Ok(throng::Outcome::Group(id)) => groups.push(id),
                Ok(throng::Outcome::Target(id)) => targets.push(id),
                _ => {}
            }
            (0..dice % 7 * 3).for_each(|_| _ = world.step());
            let stats = world.stats();
            prop_assert_eq!(stats.active + stats.resting + stats.asleep, world.agents(&[]).len());
            for agent in world.agents(&[]).into_iter().filter_map(|id| world.agent(id)) {
                prop_assert!((agent.position + agent.velocity + agent.facing).is_finite(), "{agent:?}");
            }
        }
    }
}

#[test]
fn a_removed_targets_chasers_do_not_arrive_at_the_point_that_takes_its_place() {
    let mut world = Site::ground(20.0).world();
    let group = world.add_group(walker()).unwrap();
    let ids = world.spawn(group, [Vec3::ZERO, v(9.0, 0.0, 9.0)]).unwrap().ids;
    let target = world.add_target(Target::at(v(-9.0, 0.0, 0.0))).unwrap();
    world.step();
    world.apply(Command::RemoveTarget(target)).unwrap();
    world.apply(Command::MoveTo { ids: vec![ids[1]], position: Vec3::ZERO }).unwrap();
    assert!((0..20).all(|_| world.step().arrivals.is_empty()));
}
