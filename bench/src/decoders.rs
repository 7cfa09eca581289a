//! A small world to save and record, and the means to change those bytes past the checksum that would refuse them.

use throng::glam::Vec3;
use throng::*;

use crate::map::Map;
use crate::scenes::lattice;

const HEADER: usize = 20;

/// A small map with a wall that has a gap.
pub fn level() -> Level {
    let row = |y: usize| if y == 12 { "@@@@@@@@@@..@@@@@@@@@@@@" } else { "........................" };
    Map::parse(&format!("type octile\nheight 24\nwidth 24\nmap\n{}\n", Vec::from_iter((0..24).map(row)).join("\n")))
        .level()
}

/// What happens at each tick of a village on that [`level`], which has a little of everything that a save holds.
pub fn village(world: &World) -> Vec<Command> {
    let (at, all) = (|x: f32, z: f32| Vec3::new(x, 0.0, z), world.agents(&[]));
    let group = |key: &str| if let Some(Handle::Group(id)) = world.keyed(key) { id } else { panic!("no {key}") };
    let site = |kind: &str, change: fn(&mut SiteSettings), positions: Vec<Vec3>| {
        let mut settings = Box::new(SiteSettings { capacity: 6, ..SiteSettings::of_kind(kind) });
        change(&mut settings);
        Command::AddSites { settings, positions }
    };
    let send = |ids: &[AgentId], destination| Command::Send { ids: ids.into(), destination, order: Order::default() };
    match world.tick() {
        0 => vec![
            Command::Configure(WorldSettings {
                tick_rate: 20,
                day_length: 48.0,
                route_budget: 100,
                ..WorldSettings::default()
            }),
            Command::SetCharacter(group("farmers"), Box::new(Behavior::farmer().into())),
            site("home", |own| (own.hides, own.footprint) = (true, Vec3::ONE), lattice([3.5, 0.0, 2.5], 3, 3, 4.0)),
            site(
                "field",
                |own| (own.work, own.repeats, own.outputs) = (2.0, true, vec![("food".into(), 1.0)]),
                vec![at(4.0, 20.0), at(9.0, 20.0)],
            ),
            site(
                "store",
                |own| own.goods = vec![Good { name: "food".into(), amount: 500.0, limit: 900.0, regrowth: 2.0 }],
                vec![at(8.0, 7.0), at(2.0, 9.0)],
            ),
            Command::Spawn { group: group("farmers"), positions: lattice([3.0, 0.0, 5.0], 6, 12, 1.0) },
            Command::Spawn { group: group("guards"), positions: lattice([15.0, 0.0, 3.0], 4, 8, 1.0) },
            Command::AddTower(TowerSettings { cooldown: 3.0, ..TowerSettings::at(at(20.0, 20.0)) }),
        ],
        3 => vec![
            Command::AddPipe(Pipe {
                ends: [world.sites("store")[0], world.sites("store")[1]],
                good: "food".into(),
                rate: 3.0,
                pump: true,
            }),
            send(&all[12..15], Destination::Patrol(vec![at(21.0, 21.0), at(21.0, 2.0), at(14.0, 8.0)])),
            Command::Hold(all[15..17].into()),
            Command::SetLevels { ids: all[15..].into(), level: 3 },
            Command::Despawn(vec![all[2]]),
        ],
        40 => {
            vec![Command::Edit(Edit::Costs(vec![(Bounds::of([at(17.5, 12.5)]), 3), (Bounds::of([at(6.5, 16.5)]), 0)]))]
        }
        tick if tick % 90 == 10 => {
            vec![Command::Spawn { group: group("raiders"), positions: lattice([14.0, 0.0, 17.0], 3, 3, 1.0) }]
        }
        _ => Vec::new(),
    }
}

/// One of each thing that a client may ask for in the [`village`], by turns.
pub fn deed(world: &World, turn: u32) -> Command {
    let (ids, center) = (Vec::from_iter(world.agents(&[]).into_iter().take(3)), Vec3::new(15.0, 0.0, 4.0));
    let (blast, amount, source) = (Blast { center, radius: 3.0, falloff: 1.0, walls: true }, 4.0, 0);
    let arrows = world.keyed("arrows");
    match (turn % 8, arrows) {
        (0, _) => Command::Damage { ids, amount, source },
        (1, _) => Command::Hit { ids, amount, source, weapon: "sword".into(), delay: 0.5 },
        (2, _) => Command::Afflict { ids, effects: Effects { stun_time: 0.2, ..Effects::default() }, source },
        (3, _) => Command::Impulse { ids, velocity: Vec3::X },
        (4, _) => Command::DamageBlast { blast, amount, source },
        (5, _) => Command::ImpulseBlast { blast, speed: 2.0, lift: 0.0 },
        (6, Some(Handle::Projectiles(id))) => {
            Command::Fire(id, Launch { rays: vec![(center, Vec3::Z)], team: 1, source })
        }
        _ => Command::Explode { blast, amount, speed: 1.0, lift: 0.0, source },
    }
}

/// The [`village`] before its first tick. Its first group has been removed, so that ids have a gap.
pub fn founded() -> World {
    let mut world = World::new();
    world.set_level(level());
    let effects = Effects { burn: 2.0, burn_time: 4.0, ..Effects::default() };
    let arrows =
        ProjectileSettings { speed: 4.0, blow: Blow { effects, ..Blow::default() }, ..ProjectileSettings::default() };
    let projectile = world.add_projectiles(arrows).ok();
    world.apply(Command::SetKey("arrows".into(), projectile.map(Handle::Projectiles))).expect("it is there");
    let armed = |team, kind, attack_range| GroupSettings {
        team,
        attack_range,
        attack: Attack { kind, projectile, ..Attack::default() },
        ..GroupSettings::default()
    };
    let kinds = [
        ("gone", 0, AttackKind::None),
        ("farmers", 0, AttackKind::None),
        ("guards", 0, AttackKind::Projectile),
        ("raiders", 1, AttackKind::Melee),
    ];
    let groups = kinds.map(|(key, team, kind)| {
        let id = world
            .add_group(armed(team, kind, if kind == AttackKind::Projectile { 9.0 } else { 0.5 }))
            .expect("valid settings");
        world.apply(Command::SetKey(key.into(), Some(Handle::Group(id)))).map(|_| id).expect("it is there")
    });
    world.apply(Command::RemoveGroup(groups[0])).expect("it is there");
    world.add_target(Target::at(Vec3::new(20.0, 0.0, 4.0))).expect("a valid target");
    world
}

/// Runs the [`village`] for `ticks`, and tells `recorder` of all that happens.
pub fn live(world: &mut World, ticks: u64, mut recorder: Option<&mut Recorder>) {
    for _ in 0..ticks {
        for command in village(world) {
            world.apply(command.clone()).expect("the village's commands are valid");
            recorder.iter_mut().for_each(|recorder| recorder.note(command.clone()));
        }
        world.step();
        recorder.iter_mut().for_each(|recorder| _ = recorder.tick(world, Vec::new));
    }
}

/// The sections of a save or a replay, unpacked.
pub fn sections(sealed: &[u8]) -> Vec<Vec<u8>> {
    let mut rest = &sealed[HEADER..];
    let next = || {
        let length = u32::from_le_bytes(rest.split_off(..8)?[4..].try_into().ok()?);
        miniz_oxide::inflate::decompress_to_vec(rest.split_off(..length as usize)?).ok()
    };
    std::iter::from_fn(next).collect()
}

/// The inverse of [`sections`].
pub fn seal(magic: &[u8], sections: &[Vec<u8>]) -> Vec<u8> {
    let packed = Vec::from_iter(sections.iter().flat_map(|section| {
        let packed = miniz_oxide::deflate::compress_to_vec(section, 0);
        [&(section.len() as u32).to_le_bytes()[..], &(packed.len() as u32).to_le_bytes(), &packed].concat()
    }));
    [magic, &1_u32.to_le_bytes(), &twox_hash::XxHash3_64::oneshot(&packed).to_le_bytes(), &packed].concat()
}
