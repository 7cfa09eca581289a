//! A small world with something of all that is saved or sent. The committed samples were made of it, and are read
//! against its level and its script, so neither may change.

use throng::glam::Vec3;
use throng::{
    AgentId, Attack, AttackKind, Blow, Bounds, Command, Destination, Edit, Effects, Good, GroupSettings, Handle,
    Launch, Level, LinkKind, Order, Pipe, ProjectileSettings, SiteSettings, Stat, Target, TowerSettings,
};

use super::characters::{soldier, villager};
use super::flat::level_with_door;
use super::lattice;
use super::script::{Scene, Script, at, idler, link, obstacle, zone};
use crate::map::Map;

pub const HAMLET: Scene = Scene { name: "hamlet", ticks: 200, level, script };

/// A wall with a gap and a door.
fn level() -> Level {
    let map = Map::open(32, 32).with([0, 16], [31, 16], 0).with([6, 16], [9, 16], 1).with([24, 16], [26, 16], 1);
    level_with_door(map, [24.1, 0.0, 16.1], [26.9, 2.0, 16.9])
}

fn build(script: &mut Script) {
    let site = |kind, capacity| SiteSettings { capacity, ..SiteSettings::of_kind(kind) };
    let stocked = |kind, good, amount| SiteSettings { goods: vec![Good::new(good, amount)], ..site(kind, 8) };
    let house = SiteSettings { hides: true, footprint: Vec3::splat(2.0), ..site("home", 6) };
    script.add_sites(house, lattice([3.0, 0.0, 29.0], 3, 3, 5.0));
    script.add_sites(site("desk", 1), vec![at(1.5, 1.5)]);
    let wood = Good { name: "wood".into(), amount: 20.0, limit: 30.0, regrowth: 2.0 };
    script.add_sites(SiteSettings { goods: vec![wood], ..site("tree", 4) }, lattice([2.5, 0.0, 11.5], 3, 3, 3.0));
    script.add_sites(SiteSettings { key: "barn".into(), ..stocked("store", "food", 50.0) }, vec![at(12.5, 23.5)]);
    script.add_sites(stocked("inn", "food", 10.0), vec![at(3.5, 21.5)]);
    let mill = SiteSettings { work: 2.0, outputs: vec![("plank".into(), 1.0)], ..site("mill", 4) };
    script.add_sites(mill, vec![at(8.5, 25.5)]);
    script.add_sites(SiteSettings { work: 0.5, repeats: false, ..site("scaffold", 2) }, vec![at(5.5, 24.5)]);
    script.add_sites(site("shrine", 3), vec![at(18.5, 29.5)]);
    script.apply(Command::RemoveSites(vec![script.site("desk", 0)]));
    let ends = [script.site("store", 0), script.site("inn", 0)];
    script.apply(Command::AddPipe(Pipe { ends, good: "food".into(), rate: 2.0, pump: true }));

    script.place(1, obstacle([14.0, 0.0, 11.0], [16.0, 2.0, 12.0]));
    script.apply(Command::SetBreakable(1, true));
    script.place(2, zone(at(20.0, 22.0), 4.0, 3, true));
    script.place(3, link(LinkKind::Teleport, at(29.5, 13.5), at(29.5, 19.5)));
    script.apply(Command::SetKey("fence".into(), Some(Handle::Fixture(1))));
    script.apply(Command::SetKey("shrine".into(), Some(Handle::Site(script.site("shrine", 0)))));
}

fn people(script: &mut Script) {
    let effects = Effects { burn: 2.0, burn_time: 4.0, ..Effects::default() };
    let blow = Blow { effects, ..Blow::default() };
    script.add_projectiles("arrows", ProjectileSettings { speed: 5.0, blow, ..ProjectileSettings::default() });
    let projectile = Some(script.projectiles("arrows"));
    let armed = |team, kind, attack_range| GroupSettings {
        team,
        attack_range,
        max_health: 400.0,
        attack: Attack { kind, projectile, ..Attack::default() },
        ..GroupSettings::default()
    };
    // Its removal leaves a gap among the ids.
    script.add_group("gone", idler());
    script.add_group("guards", armed(0, AttackKind::Projectile, 8.0));
    script.add_group("raiders", armed(1, AttackKind::Melee, 0.5));
    script.add_group("folk", GroupSettings { team: 2, max_health: 1000.0, ..GroupSettings::default() });
    script.add_group("scouts", GroupSettings { team: 2, ..idler() });
    script.apply(Command::RemoveGroup(script.group("gone")));
    for teams in [[0, 2], [1, 2]] {
        script.apply(Command::SetHostile { teams, hostile: false });
    }
    script.set_character("guards", soldier());
    script.set_character("folk", villager());
    script.add_target("hero", Target::at(at(20.0, 3.0)));
    script.add_target("cart", Target { team: 2, priority: 2, radius: 0.8, ..Target::at(at(16.0, 20.0)) });
    script.add_tower("tower", TowerSettings { projectile, cooldown: 2.0, ..TowerSettings::at(at(28.0, 3.0)) });
    script.spawn("folk", lattice([4.5, 0.0, 19.5], 8, 16, 1.0));
    script.spawn("guards", lattice([17.5, 0.0, 4.5], 6, 6, 1.0));
    script.spawn("scouts", lattice([20.5, 0.0, 26.5], 6, 12, 1.0));
}

fn give_orders(script: &mut Script) {
    let scouts = script.all("scouts");
    let round = vec![at(22.5, 9.5), at(12.5, 19.5), at(28.5, 29.5)];
    script.send(scouts[..3].to_vec(), Destination::Patrol(round), Order::default());
    script.apply(Command::Chase { ids: scouts[3..5].to_vec(), target: script.target("cart") });
    script.apply(Command::SetSleeping { ids: vec![scouts[5]], sleeping: true });
    script.apply(Command::SetMoving { ids: vec![scouts[6]], moving: false });
    script.apply(Command::SetPuppet(scouts[7], true));
    script.apply(Command::Despawn(vec![scouts[8]]));
    script.apply(Command::SetCargo { ids: scouts[..2].to_vec(), good: "letters".into(), amount: 2.5 });
    script.apply(Command::Claim(script.site("shrine", 0), scouts[9]));
    script.apply(Command::Claim(script.site("shrine", 0), AgentId::NONE));

    let folk = script.all("folk");
    script.apply(Command::SetHomes(folk.iter().copied().zip(script.world().sites("home")).collect()));
    script.apply(Command::SetJob { ids: folk[3..6].to_vec(), job: "miller".into() });
    script.apply(Command::SetWorkplaces(vec![(folk[3], script.site("mill", 0))]));
    script.apply(Command::SetJob { ids: folk[6..8].to_vec(), job: "builder".into() });
    script.apply(Command::SetValues { ids: script.all("guards"), name: "gold".into(), values: vec![9.0], add: false });
    script.apply(Command::SetLevels { ids: script.every("guards", 2), level: 2 });
    script.apply(Command::SetMultiplier { ids: script.every("guards", 3), stat: Stat::Speed, factor: 1.25 });
}

fn script(script: &mut Script, tick: u64) {
    match tick {
        0 => {
            script.configure(|settings| {
                settings.tick_rate = 20;
                settings.seed = 16;
                settings.day_length = 96.0;
            });
            script.apply(Command::SetTimeOfDay(9.5));
            build(script);
            people(script);
        }
        3 => give_orders(script),
        20 | 110 | 170 => script.spawn("raiders", lattice([19.5, 0.0, 12.5], 4, 4, 1.0)),
        105 => script.set_door(true),
        115 => {
            let wall = Bounds::of([at(17.5, 24.5), at(17.5, 26.5)]);
            let mud = Bounds::of([at(2.5, 5.5), at(5.5, 6.5)]);
            script.apply(Command::Edit(Edit::Costs(vec![(wall, 0), (mud, 4)])));
        }
        125 => script.add_sites(SiteSettings::of_kind("desk"), vec![at(14.5, 27.5)]),
        135 => script.apply(Command::AddStock { site: script.site("store", 0), good: "salt".into(), amount: 1.5 }),
        145 => script.apply(Command::Damage { ids: script.every("raiders", 3), amount: 900.0, source: 5 }),
        155 => script.apply(Command::AddExperience { ids: script.all("guards"), amount: 13.0 }),
        165 => script.apply(Command::Interrupt(script.every("folk", 8))),
        190 => {
            let effects =
                Effects { slow: 0.4, slow_time: 5.0, stun_time: 2.0, burn: 1.0, burn_time: 3.0, ..Effects::default() };
            script.apply(Command::Afflict { ids: script.every("raiders", 3), effects, source: 6 });
        }
        195 => {
            let rays = vec![(Vec3::new(2.0, 1.0, 2.0), Vec3::X), (Vec3::new(2.0, 1.0, 3.0), Vec3::Z)];
            script.apply(Command::Fire(script.projectiles("arrows"), Launch { rays, team: 0, source: 7 }));
        }
        _ => {}
    }
    if tick.is_multiple_of(4) {
        script.change_target("cart", |target| target.position.x += 0.2);
    }
}
