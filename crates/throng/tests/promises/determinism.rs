//! The same start and the same commands give the same bits, whatever the threads, the SIMD level or the reading.

use throng::glam::Vec3;
use throng::view::{self, Frame, Looks, Style};
use throng::{
    AttackKind, Behavior, Blast, Command, Destination, Effects, FloorPoints, GroupSettings, Level, Movement, Order,
    ProjectileSettings, SimdLevel, SiteSettings, Target, TowerSettings, World, WorldSettings,
};
use throng_bench::scenes;

use crate::combat::armed;
use crate::{moving_by, v, walker};

/// The checksum at the end of [`play`]. Changing it means raising `SIMULATION_VERSION` once there has been a release.
const CHECKSUM: u64 = 0xe409_167f_7575_bbb7;

/// Four seconds of everything, among 4,400 agents. Each command goes through its serialised form.
fn play(level: &Level, seed: u64, threads: u32, simd: SimdLevel, mut between: impl FnMut(&mut World)) -> u64 {
    let mut world = World::new();
    world.set_threads(threads).unwrap();
    world.set_simd_level(simd);
    world.set_level(level.clone());
    let floor = FloorPoints::new(level).unwrap();
    let kinds =
        [walker(), moving_by(Movement::Climb), moving_by(Movement::Fly), GroupSettings { chases: false, ..walker() }];
    let groups = kinds.map(|settings| world.add_group(settings).unwrap());
    let giants = world.add_group(GroupSettings { radius: 2.0, mass: 30.0, ..walker() }).unwrap();
    world.spawn(giants, floor.sample(3, 9).unwrap()).unwrap();
    let bolts = ProjectileSettings { homing: 90.0, area: 1.0, gravity: Vec3::NEG_Y, ..ProjectileSettings::default() };
    let projectile = Some(world.add_projectiles(bolts).unwrap());
    let mut archer = GroupSettings { attack_range: 8.0, ..armed(2, AttackKind::Projectile) };
    (archer.attack.projectile, archer.attack.strafe, archer.drops) = (projectile, 0.5, Some(groups[3]));
    let armies = [archer, armed(3, AttackKind::Melee)].map(|settings| world.add_group(settings).unwrap());
    let targets = [v(0.0, 3.0, 0.0), v(22.0, 0.0, 22.0)].map(|at| world.add_target(Target::at(at)).unwrap());
    for tick in 0..240_u64 {
        let some =
            |step: usize| world.agents(&[]).into_iter().skip(tick as usize % 7).step_by(step).collect::<Vec<_>>();
        let blast = Blast { center: v(-8.0, 0.0, 8.0), radius: 9.0, falloff: 1.0, walls: false };
        let command = match tick {
            0 => Command::Configure(WorldSettings { seed, ..WorldSettings::default() }),
            1..=4 => Command::Spawn { group: groups[tick as usize - 1], positions: floor.sample(750, tick).unwrap() },
            10 => Command::Spawn { group: groups[0], positions: vec![v(5.0, 0.0, 10.0); 200] },
            40 => Command::MoveTo { ids: some(9), position: v(-22.0, 0.0, 22.0) },
            60 | 200 => Command::Edit(throng::Edit::Door { door: 0, open: tick == 60 }),
            50 => Command::Send {
                destination: Destination::Each(floor.sample(some(5).len(), 3).unwrap()),
                ids: some(5),
                order: Order::default(),
            },
            55 => Command::Send {
                ids: some(70),
                destination: Destination::Formation { center: v(9.0, 0.0, -9.0), columns: 0, spacing: 0.0 },
                order: Order::default(),
            },
            70 => Command::Edit(throng::Edit::Costs(vec![(
                throng::Bounds::of([v(-9.0, -1.0, 4.0), v(9.0, 1.0, 5.0)]),
                0,
            )])),
            80 => Command::ImpulseBlast { blast, speed: 20.0, lift: 6.0 },
            90 => Command::DamageBlast { blast, amount: 200.0, source: 1 },
            100 => Command::SetSleeping { ids: some(11), sleeping: true },
            110 => Command::SetMoving { ids: some(13), moving: false },
            120 => Command::Teleport(some(50).into_iter().zip(floor.sample(99, 5).unwrap()).collect()),
            20 => Command::AddSites {
                settings: Box::new(SiteSettings { capacity: 9, hides: true, ..SiteSettings::of_kind("home") }),
                positions: floor.sample(60, 7).unwrap(),
            },
            21 => Command::SetCharacter(groups[3], Box::new(Behavior::farmer().into())),
            22 => Command::SetTimeOfDay(23.0),
            140 | 141 => {
                Command::Spawn { group: armies[tick as usize % 2], positions: floor.sample(600, tick).unwrap() }
            }
            142 => {
                Command::AddTower(TowerSettings { projectile, cooldown: 0.1, ..TowerSettings::at(v(9.0, 3.0, 9.0)) })
            }
            150 => {
                let effects = Effects {
                    slow: 0.5,
                    slow_time: 1.0,
                    stun_time: 0.2,
                    burn: 90.0,
                    burn_time: 1.2,
                    ..Effects::default()
                };
                Command::Afflict { ids: some(9), effects, source: 0 }
            }
            130 => Command::SetGroup(groups[0], GroupSettings { radius: 0.55, ..walker() }),
            _ => Command::SetTarget(targets[0], Target::at(v(tick as f32 * 0.04, 3.0, 0.0))),
        };
        world.apply(postcard::from_bytes(&postcard::to_stdvec(&command).unwrap()).unwrap()).unwrap();
        between(&mut world);
        world.step();
    }
    world.checksum()
}

#[test]
fn one_checksum_holds_at_every_thread_count_and_simd_level() {
    let level = scenes::courtyard().bake();
    for threads in [1, 2, 8] {
        assert_eq!(play(&level, 1, threads, SimdLevel::best(), |_| {}), CHECKSUM, "{threads} threads");
    }
    for simd in SimdLevel::available() {
        assert_eq!(play(&level, 1, 2, simd, |_| {}), CHECKSUM, "{}", simd.name());
    }
    assert_ne!(play(&level, 2, 1, SimdLevel::best(), |_| {}), CHECKSUM, "the seed counts");
}

#[test]
fn reading_and_saving_the_level_change_nothing() {
    let level = Level::from_bytes(&scenes::courtyard().bake().to_bytes(), 1).unwrap();
    let mut floats = vec![0.0; 12 * 4000];
    let read = |world: &mut World| {
        let world = &*world;
        let dice = world.checksum();
        let center = Vec3::from_array([8, 16, 24].map(|shift| (dice >> shift) as i8 as f32 / 4.0)).with_y(1.0);
        let found = match dice % 4 {
            0 => world.query_radius(center, 9.0, &[]).unwrap(),
            _ => world.query_nearest(center, 20, 50.0, &[]).unwrap(),
        };
        if let Some(agent) = found.first().and_then(|&id| world.agent(id)) {
            view::field_arrows(world, agent.group, center, 8.0);
            let (mut looks, mut frame) = (Looks::default(), Frame::default());
            looks.set_styles(vec![Style::new(agent.group)]);
            frame.sift(world, &mut looks, &[], 0.5);
            frame.write(world, &looks, &mut [&mut floats]);
        }
        world.field_age(30.0);
        world.find_route(&crate::yard::trip(center, v(-20.0, 0.0, 20.0)), false).unwrap();
    };
    assert_eq!(play(&level, 1, 2, SimdLevel::best(), read), CHECKSUM);
}

#[test]
fn a_world_that_is_saved_and_loaded_over_and_over_has_the_same_future() {
    let level = scenes::courtyard().bake();
    let reload = |world: &mut World| {
        if world.tick() % 10 < 2 || world.checksum().is_multiple_of(9) {
            *world = crate::saves::reloaded(world, &level);
        }
    };
    assert_eq!(play(&level, 1, 1, SimdLevel::best(), reload), CHECKSUM);
}
