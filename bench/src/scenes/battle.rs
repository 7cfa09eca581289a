//! Two armies with every kind of attack, and a siege of a fort with towers.

use throng::glam::Vec3;
use throng::{
    Attack, AttackKind, Blast, Blow, Choice, Command, Destination, Effects, GroupSettings, Growth, Launch, Movement,
    Order, ProjectileSettings, Stat, Status, Target, TowerSettings,
};

use super::characters::soldier;
use super::script::{Scene, Script, at, idler, obstacle};
use super::{Site, lattice};

pub const BATTLE: Scene = Scene { name: "battle", ticks: 1000, level: || field().bake(), script };

/// Inside the fort.
const KEEP: Vec3 = Vec3::new(0.0, 0.0, -24.0);
const GATE: u32 = 1;
const POSTERN: u32 = 2;

fn frost() -> Effects {
    Effects { slow: 0.5, slow_time: 1.5, ..Effects::default() }
}

fn fire() -> Effects {
    Effects { burn: 12.0, burn_time: 2.0, ..Effects::default() }
}

fn shock() -> Effects {
    Effects { stun_time: 1.0, ..Effects::default() }
}

/// Open ground with two rocks, and a fort whose front wall has two openings.
fn field() -> Site {
    Site::ground(64.0)
        .block([-8.0, 0.0, -30.0], [8.0, 3.0, -29.5])
        .block([-8.0, 0.0, -30.0], [-7.5, 3.0, -18.0])
        .block([7.5, 0.0, -30.0], [8.0, 3.0, -18.0])
        .block([-8.0, 0.0, -18.5], [-5.0, 3.0, -18.0])
        .block([-1.0, 0.0, -18.5], [3.0, 3.0, -18.0])
        .block([6.0, 0.0, -18.5], [8.0, 3.0, -18.0])
        .block([-12.0, 0.0, 2.0], [-9.0, 3.0, 5.0])
        .block([9.0, 0.0, 0.0], [12.0, 1.0, 3.0])
}

fn blow(damage: f32, effects: Effects) -> Blow {
    Blow { damage, effects, ..Blow::default() }
}

fn armed(team: u8, kind: AttackKind, attack_range: f32) -> GroupSettings {
    let attack = Attack { kind, ..Attack::default() };
    let growth = Growth { value: 6.0, cost_growth: 1.3, scaled: [true; 4], ..Growth::default() };
    GroupSettings { team, attack, attack_range, growth, ..GroupSettings::default() }
}

fn arrows() -> ProjectileSettings {
    ProjectileSettings { gravity: Vec3::NEG_Y * 9.8, pierce: 1, ..ProjectileSettings::default() }
}

fn fortify(script: &mut Script) {
    script.place(GATE, obstacle([-5.5, 0.0, -18.5], [-0.5, 3.0, -17.75]));
    script.place(POSTERN, obstacle([2.5, 0.0, -18.5], [6.5, 3.0, -17.75]));
    script.apply(Command::SetBreakable(GATE, true));
    script.apply(Command::SetBreakable(POSTERN, true));
    script.add_target("king", Target::at(KEEP));
    script.add_target("warlord", Target { team: 1, radius: 1.0, ..Target::at(at(0.0, 26.0)) });
    script.add_target("collector", Target { team: 3, ..Target::at(at(0.0, 4.0)) });
    // Only the gems, of team 4, go for the collector.
    for teams in [[0, 3], [1, 3], [0, 4], [1, 4]] {
        script.apply(Command::SetHostile { teams, hostile: false });
    }

    let projectile = Some(script.projectiles("fireballs"));
    let mortar = TowerSettings::at(Vec3::new(-7.75, 4.0, -18.25));
    script.add_tower("mortar", TowerSettings { projectile, range: 25.0, choice: Choice::Strongest, ..mortar });
    let coil = TowerSettings::at(Vec3::new(7.75, 2.5, -18.25));
    script.add_tower("coil", TowerSettings { blow: blow(8.0, shock()), cooldown: 0.5, range: 20.0, ..coil });
}

fn muster(script: &mut Script) {
    script.add_group("gems", GroupSettings { pickup: true, team: 4, radius: 0.2, ..GroupSettings::default() });

    let mut pikes = armed(0, AttackKind::Melee, 1.2);
    pikes.attack.blow.knockback = 3.0;
    pikes.attack.leash = 6.0;
    pikes.chases = false;
    script.add_group("pikes", pikes);
    script.add_group("knights", armed(0, AttackKind::Melee, 0.6));
    script.set_character("knights", soldier());
    let mut archers = armed(0, AttackKind::Projectile, 14.0);
    archers.attack.projectile = Some(script.projectiles("arrows"));
    archers.attack.choice = Choice::Weakest;
    archers.attack.strafe = 0.6;
    archers.growth.automatic = false;
    archers.chases = false;
    script.add_group("archers", archers);
    script.add_group("peasants", GroupSettings { team: 0, max_health: 20.0, ..idler() });

    let mut orcs = armed(1, AttackKind::Melee, 0.5);
    orcs.drops = Some(script.group("gems"));
    script.add_group("orcs", orcs);
    script.add_group("rams", GroupSettings { max_health: 3000.0, ..armed(1, AttackKind::Melee, 0.8) });
    let mut bats = armed(1, AttackKind::Contact, 0.3);
    bats.movement = Movement::Fly;
    bats.attack.blow = blow(3.0, frost());
    script.add_group("bats", bats);
    script.add_group("spiders", GroupSettings { movement: Movement::Climb, ..armed(1, AttackKind::Melee, 0.5) });
    script.add_group("shamans", armed(1, AttackKind::Cast, 9.0));
    let mut slingers = armed(1, AttackKind::Projectile, 7.0);
    slingers.attack.projectile = Some(script.projectiles("arrows"));
    script.add_group("slingers", slingers);

    script.spawn("pikes", lattice([-15.0, 0.0, -3.0], 30, 90, 1.0));
    script.spawn("knights", lattice([-15.0, 0.0, -6.0], 30, 60, 1.0));
    script.spawn("archers", lattice([-15.0, 0.0, -9.0], 30, 60, 1.0));
    script.spawn("peasants", lattice([16.0, 0.0, 4.0], 5, 20, 1.0));
    script.spawn("orcs", lattice([-15.0, 0.0, 12.0], 30, 210, 1.0));
    script.spawn("rams", lattice([-22.0, 0.0, -24.0], 3, 9, 1.2));
    script.spawn("bats", lattice([-10.0, 3.0, 20.0], 20, 40, 1.0));
    script.spawn("spiders", lattice([16.0, 0.0, -26.0], 5, 20, 1.0));
    script.spawn("shamans", lattice([-8.0, 0.0, 22.0], 15, 15, 1.0));
    script.spawn("slingers", lattice([20.0, 0.0, -18.0], 5, 20, 1.0));
}

fn set_up(script: &mut Script) {
    script.configure(|settings| {
        settings.tick_rate = 30;
        settings.seed = 14;
    });
    script.add_projectiles("arrows", arrows());
    let fireballs = ProjectileSettings {
        blow: Blow { knockback: 4.0, ..blow(15.0, fire()) },
        speed: 10.0,
        homing: 120.0,
        area: 2.0,
        capacity: 12,
        ..ProjectileSettings::default()
    };
    script.add_projectiles("fireballs", fireballs);
    fortify(script);
    muster(script);
}

fn volley(script: &mut Script, key: &str) {
    let rays = lattice([-10.0, 1.2, -11.0], 20, 20, 1.0).into_iter().map(|from| (from, Vec3::Z)).collect();
    script.apply(Command::Fire(script.projectiles(key), Launch { rays, team: 0, source: 9 }));
}

/// Does something different on each turn to agents that are fighting.
fn disturb(script: &mut Script, turn: u64) {
    let ids = script.with_status(Status::Fighting, 6);
    let command = match turn % 9 {
        0 => Command::MoveTo { ids, position: at(20.0, 10.0) },
        1 => Command::Hold(ids),
        2 => Command::Release(ids),
        3 => Command::Afflict { ids, effects: shock(), source: 4 },
        4 => Command::SetSleeping { ids, sleeping: true },
        5 => Command::Teleport(ids.into_iter().zip(script.floors(6)).collect()),
        6 => Command::SetMoving { ids, moving: false },
        7 => Command::Interrupt(ids),
        _ => Command::Despawn(ids),
    };
    script.apply(command);
}

fn script(script: &mut Script, tick: u64) {
    let march = Order { fights: true, ..Order::default() };
    let blast = Blast { center: Vec3::new(0.0, 0.5, -2.0), radius: 6.0, falloff: 0.5, walls: true };
    match tick {
        0 => set_up(script),
        10 => script.apply(Command::Hold(script.every("pikes", 3))),
        20 => script.apply(Command::Chase { ids: script.every("rams", 2), target: script.target("king") }),
        30 => script.send(script.every("slingers", 2), Destination::Point(KEEP + Vec3::X * 3.0), march),
        40 => script.apply(Command::SetLevels { ids: script.every("knights", 4), level: 3 }),
        50 => {
            for (step, stat) in [(3, Stat::Health), (4, Stat::Damage), (5, Stat::Speed), (7, Stat::AttackRate)] {
                script.apply(Command::SetMultiplier { ids: script.every("orcs", step), stat, factor: 1.5 });
            }
        }
        60 | 420 => volley(script, "fireballs"),
        70 | 610 => volley(script, "arrows"),
        90 => script.apply(Command::Tell { ids: script.every("knights", 2), word: "charge".into() }),
        110 => script.apply(Command::AddExperience { ids: script.all("archers"), amount: 30.0 }),
        120 | 400 => script.apply(Command::Upgrade(script.all("archers"))),
        130 => script.apply(Command::AddExperience { ids: script.every("pikes", 5), amount: 45.0 }),
        150 | 155 | 180 => {
            let ids = script.all("bats");
            script.apply(Command::Hit { ids, amount: 5.0, source: 5, weapon: "whip".into(), delay: 0.5 });
        }
        170 => {
            for effects in [fire(), frost(), Effects { slow: 0.2, slow_time: 4.0, burn: 30.0, ..fire() }] {
                script.apply(Command::Afflict { ids: script.every("orcs", 8), effects, source: 6 });
            }
        }
        200 => script.apply(Command::Tell { ids: script.every("knights", 3), word: "rally".into() }),
        220 => script.send(script.in_state("knights", "ordered", 10), Destination::Point(at(-18.0, 0.0)), march),
        240 => script.apply(Command::Explode { blast, amount: 60.0, speed: 8.0, lift: 4.0, source: 8 }),
        260 => script.apply(Command::Heal { ids: script.all("knights"), amount: 40.0 }),
        280 => {
            let source = script.all("archers").first().map_or(0, |id| id.0 as i64);
            script.apply(Command::Damage { ids: script.every("orcs", 10), amount: 45.0, source });
        }
        300 => {
            let settings = ProjectileSettings { pierce: 3, area: 0.8, lifetime: 0.6, ..arrows() };
            script.apply(Command::SetProjectiles(script.projectiles("arrows"), settings));
        }
        320 | 640 => {
            script.spawn("orcs", lattice([-15.0, 0.0, 14.0], 30, 90, 1.0));
            script.spawn("knights", lattice([-15.0, 0.0, 8.0], 30, 60, 1.0));
            script.spawn("archers", lattice([14.0, 0.0, 6.0], 5, 20, 1.0));
        }
        340 => script.send(script.all("archers"), Destination::Patrol(vec![at(18.0, 0.0), at(0.0, 10.0)]), march),
        360 => script.apply(Command::SetBreakable(POSTERN, false)),
        380 => script.place(GATE, obstacle([-5.5, 0.0, -18.75], [-0.5, 3.0, -18.0])),
        430 => script.apply(Command::RemoveProjectiles(script.projectiles("fireballs"))),
        450 => {
            let settings = TowerSettings { choice: Choice::Weakest, ..TowerSettings::at(Vec3::new(0.0, 5.0, -15.0)) };
            script.apply(Command::SetTower(script.tower("coil"), settings));
        }
        470 => script.apply(Command::SetHostile { teams: [0, 1], hostile: false }),
        495 => script.apply(Command::SetHostile { teams: [0, 1], hostile: true }),
        560 => script.take_away(GATE),
        590 => script.change_group("orcs", |settings| {
            settings.max_health = 60.0;
            settings.attack.arc = 200.0;
        }),
        620 => script.configure(|settings| settings.tick_rate = 24),
        680 => script.apply(Command::RemoveTower(script.tower("mortar"))),
        700 => script.change_target("warlord", |target| target.position = at(0.0, 10.0)),
        730 => script.set_character("orcs", soldier()),
        760 => script.apply(Command::RemoveTarget(script.target("king"))),
        790 => script.change_group("rams", |settings| settings.team = 0),
        820 => script.apply(Command::RemoveGroup(script.group("gems"))),
        850 => script.change_group("archers", |settings| settings.attack.kind = AttackKind::None),
        880 => script.apply(Command::RemoveGroup(script.group("knights"))),
        920 => script.apply(Command::SetLevel(None)),
        _ => {}
    }
    if tick > 100 && tick < 900 && tick % 30 == 13 {
        disturb(script, tick / 30);
    }
}
