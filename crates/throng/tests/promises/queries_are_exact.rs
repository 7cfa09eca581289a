//! Queries equal a scan of every agent, however they lie and whatever has just been done to them.

use proptest::prelude::*;
use throng::glam::Vec3;
use throng::view::{Frame, Looks, Style};
use throng::{AgentId, Blast, Command, GroupId, GroupSettings, Movement, Target, World};
use throng_bench::scenes::{Site, lattice};

use crate::{cases, moving_by, v, walker};

fn scan_radius(world: &World, center: Vec3, radius: f32, groups: &[GroupId]) -> Vec<AgentId> {
    let touches = |&id: &AgentId| {
        let agent = world.agent(id).unwrap();
        let (body, offset) = (world.group(agent.group).unwrap(), center - agent.position);
        let nearest = offset.with_y(0.0).clamp_length_max(body.radius).with_y(offset.y.clamp(0.0, body.height));
        nearest.distance(offset) <= radius
    };
    world.agents(groups).into_iter().filter(touches).collect()
}

fn scan_nearest(world: &World, center: Vec3, count: usize, range: f32, groups: &[GroupId]) -> Vec<AgentId> {
    let distance = |id: AgentId| world.agent(id).unwrap().position.distance(center);
    let mut ids: Vec<_> = world.agents(groups).into_iter().filter(|&id| distance(id) <= range).collect();
    ids.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    ids.into_iter().take(count).collect()
}

fn point() -> impl Strategy<Value = Vec3> {
    (-19.0..19.0_f32, 0.0..1.9_f32, -19.0..19.0_f32).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn queries_equal_a_scan(
        steps in prop::collection::vec((0..9_u8, point(), point(), 0.001..30.0_f32, 0..60_usize), 30),
    ) {
        let mut world = Site::ground(40.0).world();
        let kinds =
            [walker(), moving_by(Movement::Fly), GroupSettings { radius: 2.5, height: 6.0, chases: false, ..walker() }];
        let groups = kinds.map(|settings| world.add_group(settings).unwrap());
        world.add_target(Target::at(v(3.0, 0.0, 3.0))).unwrap();
        for (action, at, center, radius, count) in steps {
            let ids: Vec<_> = world.agents(&[]).into_iter().skip(count % 3).step_by(3).collect();
            let command = match action {
                0 => Command::Spawn { group: groups[0], positions: vec![at; count * 5] },
                1 => Command::Spawn { group: groups[1], positions: lattice((at * 300.0).to_array(), 8, count, 70.0) },
                2 => Command::Spawn { group: groups[2], positions: vec![at; count % 3] },
                3 => Command::Despawn(ids),
                4 => Command::Teleport(ids.into_iter().map(|id| (id, at)).collect()),
                5 => Command::SetSleeping { ids, sleeping: count % 2 == 0 },
                6 => Command::Spawn { group: groups[1], positions: lattice(at.to_array(), 8, count, 0.5) },
                _ => Command::SetMoving { ids, moving: count % 2 == 0 },
            };
            world.apply(command).unwrap();
            for ticks in [0, count] {
                (0..ticks).for_each(|_| _ = world.step());
                for (filter, radius) in
                    [(&[][..], radius), (&groups[..1], radius / 10.0), (&groups[1..], radius * 400.0)]
                {
                    prop_assert_eq!(
                        world.query_radius(center, radius, filter).unwrap(),
                        scan_radius(&world, center, radius, filter)
                    );
                    for range in [radius, f32::MAX] {
                        prop_assert_eq!(
                            world.query_nearest(center, count, range, filter).unwrap(),
                            scan_nearest(&world, center, count, range, filter)
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_blast_falls_off_and_each_death_is_reported_once_with_the_next_tick() {
    let mut world = Site::ground(40.0).world();
    let group = world.add_group(walker()).unwrap();
    let ids = world.spawn(group, [0.0, 5.4, 8.4, 11.0].map(|x| v(x, 0.0, 0.0))).unwrap().ids;
    let blast = Blast { center: Vec3::ZERO, radius: 10.0, falloff: 1.0, walls: false };
    world.apply(Command::DamageBlast { blast, amount: 150.0, source: 7 }).unwrap();
    world.apply(Command::Damage { ids: vec![ids[0], ids[0]], amount: 500.0, source: 8 }).unwrap();
    let healths: Vec<_> = ids.iter().map(|&id| world.agent(id).map_or(0.0, |agent| agent.health.round())).collect();
    assert_eq!(healths, [0.0, 25.0, 70.0, 100.0]);
    let deaths = Vec::from_iter(world.step().deaths.iter().map(|death| (death.id, death.position, death.source)));
    assert_eq!(deaths, [(ids[0], Vec3::ZERO, 7)]);
    assert!(world.step().deaths.is_empty());

    world.apply(Command::ImpulseBlast { blast, speed: 10.0, lift: 4.0 }).unwrap();
    assert!(world.agent(ids[1]).unwrap().velocity.abs_diff_eq(v(5.0, 2.0, 0.0), 1e-4));
}

#[test]
fn every_agent_is_drawn_once_between_its_last_two_positions() {
    let mut world = Site::ground(200.0).world();
    world.set_threads(2).unwrap();
    let groups =
        [walker(), GroupSettings { chases: false, ..walker() }].map(|settings| world.add_group(settings).unwrap());
    for (group, z) in groups.into_iter().zip([-95.0, 10.0]) {
        world.spawn(group, lattice([-95.0, 0.0, z], 150, 9000, 1.2)).unwrap();
    }
    world.add_target(Target::at(Vec3::ZERO)).unwrap();
    (0..45).for_each(|_| _ = world.step());
    world.apply(Command::Despawn(world.agents(&[]).into_iter().step_by(3).collect())).unwrap();
    let before = groups.map(|group| {
        world.agents(&[group]).into_iter().map(|id| world.agent(id).unwrap().position).collect::<Vec<_>>()
    });
    world.step();
    assert!(world.stats().resting > 5000);

    let (mut buffers, mut looks, mut frame) =
        ([(); 2].map(|()| vec![f32::NAN; 20 * 6000]), Looks::default(), Frame::default());
    looks.set_styles(groups.map(Style::new).into());
    assert_eq!(frame.sift(&world, &mut looks, &[], 0.25), [6000, 0, 6000, 0, 0]);
    let [first, second] = &mut buffers;
    frame.write(&world, &looks, &mut [first, &mut [], second]);
    for ((buffer, group), before) in buffers.iter().zip(groups).zip(before) {
        let rows = buffer.as_chunks::<20>().0;
        for (id, before) in world.agents(&[group]).into_iter().zip(before).step_by(20) {
            let agent = world.agent(id).unwrap();
            let drawn: Vec<_> = rows
                .iter()
                .filter(|row| v(row[3], row[7], row[11]).distance(before.lerp(agent.position, 0.25)) < 1e-3)
                .collect();
            assert!(drawn.len() == 1 && v(-drawn[0][2], -drawn[0][6], -drawn[0][10]).dot(agent.facing) > 0.95);
        }
        assert!(buffer.iter().all(|float| float.is_finite()));
    }
}
