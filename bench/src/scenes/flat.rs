//! A 2D game: a swarm round a hero on a tile map, then on the endless plane, and then on another map.

use throng::glam::{Vec2, Vec3};
use throng::{
    Attack, AttackKind, Blast, Bounds, Command, Destination, Edit, Grid, GroupSettings, Launch, Level, LinkKind,
    Movement, Order, ProjectileSettings, SiteSettings, Target,
};

use super::characters::villager;
use super::script::{Scene, Script, at, idler, link, obstacle, zone};
use super::{Site, lattice};
use crate::map::Map;

pub const FLAT: Scene = Scene { name: "flat", ticks: 1200, level, script };

/// A flat level of `map`, with door 0 in the box between two corners.
pub(super) fn level_with_door(map: Map, min: [f32; 3], max: [f32; 3]) -> Level {
    let grid = Grid { origin: Vec2::ZERO, cell_size: 1.0, size: map.size, costs: map.costs };
    Level::flat(&grid, &Site::default().door(0, min, max).geometry).expect("the grid is sound")
}

/// A hall with pillars and a swamp, and beyond a wall with a gap and a door, a second hall.
fn level() -> Level {
    let mut map = Map::open(96, 64).with([60, 0], [60, 63], 0).with([60, 4], [60, 6], 1).with([60, 30], [60, 33], 1);
    map = map.with([20, 40], [34, 50], 5);
    for x in (10..90).step_by(14) {
        for y in [14, 24, 54] {
            map = map.with([x, y], [x + 2, y + 1], 0);
        }
    }
    level_with_door(map, [60.1, 0.0, 30.1], [60.9, 2.0, 33.9])
}

fn set_up(script: &mut Script) {
    script.configure(|settings| settings.seed = 15);
    script.add_projectiles("knives", ProjectileSettings { pierce: 2, speed: 15.0, ..ProjectileSettings::default() });
    script.add_group("gems", GroupSettings { pickup: true, target_range: 8.0, speed: 9.0, ..GroupSettings::default() });
    let swarm = GroupSettings {
        radius: 0.3,
        max_health: 20.0,
        attack: Attack { kind: AttackKind::Contact, ..Attack::default() },
        drops: Some(script.group("gems")),
        ..GroupSettings::default()
    };
    script.add_group("swarm", swarm.clone());
    script.add_group("ghosts", GroupSettings { movement: Movement::Fly, ..swarm });
    script.add_group("traders", GroupSettings { team: 1, speed: 7.0, imperfection: 0.3, ..idler() });
    script.add_group("hermits", GroupSettings { team: 1, ..idler() });
    script.set_character("hermits", villager());
    script.add_target("hero", Target::at(at(40.0, 32.0)));
    script.add_sites(SiteSettings { capacity: 9, ..SiteSettings::of_kind("home") }, vec![at(84.0, 44.0)]);
    script.place(1, link(LinkKind::Jump, at(58.5, 44.5), at(62.5, 44.5)));
    script.spawn("swarm", script.floors(600));
    script.spawn("ghosts", lattice([64.0, 0.0, 34.0], 10, 80, 1.0));
    script.spawn("traders", lattice([44.0, 0.0, 42.0], 10, 50, 1.0));
    script.spawn("hermits", lattice([76.0, 0.0, 40.0], 5, 20, 1.0));
}

fn script(script: &mut Script, tick: u64) {
    let plain = Order::default();
    let hero = at(40.0, 28.0 + (tick % 600).abs_diff(300) as f32 * 0.03);
    let blast = Blast { center: hero, radius: 5.0, falloff: 0.3, walls: true };
    let cells = |from, to, cost| Command::Edit(Edit::Costs(vec![(Bounds::of([from, to]), cost)]));
    match tick {
        0 => set_up(script),
        10 => script.send(script.all("traders"), Destination::Patrol(vec![at(70.0, 46.0), at(50.0, 46.0)]), plain),
        120 | 500 => script.set_door(true),
        200 => script.apply(cells(at(44.5, 26.5), at(44.5, 38.5), 0)),
        260 => script.place(2, obstacle([34.0, 0.0, 28.0], [36.0, 2.0, 36.0])),
        300 | 700 | 1100 => script.apply(Command::explode(blast, 25.0, 9.0, 1)),
        340 => script.set_door(false),
        380 => script.place(3, zone(at(52.0, 32.0), 8.0, 9, true)),
        420 => script.scatter(script.all("traders"), plain),
        450 => script.apply(Command::ImpulseBlast { blast, speed: -6.0, lift: 3.0 }),
        470 => script.send(script.every("ghosts", 3), Destination::Point(at(80.0, 8.0)), plain),
        540 => script.apply(cells(at(44.5, 30.5), at(44.5, 34.5), 2)),
        580 => script.spawn("swarm", script.floors(300)),
        720 => script.apply(Command::Coarsen),
        760 => script.apply(Command::SetLevel(None)),
        780 => {
            let rows = Destination::Formation { center: at(70.0, 30.0), columns: 10, spacing: 0.0 };
            script.send(script.all("traders"), rows, plain);
        }
        900 => {
            let smaller = level().scaled(0.75).expect("the factor is sound");
            script.apply(Command::SetPreparedLevel(Box::new(smaller)));
        }
        940 => script.apply(Command::PrepareRoutes),
        960 => script.scatter(script.all("traders"), Order { nearby: true, ..plain }),
        _ => {}
    }
    script.change_target("hero", |target| target.position = hero);
    if tick % 20 == 5 {
        let rays = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|way| (hero.with_y(0.9), way)).to_vec();
        let source = script.world().target_source(script.target("hero")).expect("the hero exists");
        script.apply(Command::Fire(script.projectiles("knives"), Launch { rays, team: 0, source }));
        let ids = script.world().query_radius(hero, 1.5, &[script.group("swarm")]).expect("the sphere is sound");
        script.apply(Command::Hit { ids, amount: 8.0, source, weapon: "aura".into(), delay: 0.5 });
    }
}
