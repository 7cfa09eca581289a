//! An afternoon, a night and a morning of farmers and villagers, whose sites and orders keep changing.

use throng::glam::Vec3;
use throng::{
    AgentId, Attack, AttackKind, Character, Command, Good, GroupSettings, Handle, Level, Pipe, PipeId, SiteId,
    SiteSettings, Status, Target, Weights,
};

use super::characters::{farmer, reformed_villager, villager};
use super::lattice;
use super::script::{Scene, Script, at, idler, obstacle};
use crate::map::Map;

pub const COLONY: Scene = Scene { name: "colony", ticks: 1300, level, script };

/// A wall with two gaps, a marsh, and a walled garden that nobody can enter.
fn map() -> Map {
    Map::open(72, 72)
        .with([0, 30], [71, 30], 0)
        .with([14, 30], [21, 30], 1)
        .with([44, 30], [51, 30], 1)
        .with([30, 32], [36, 38], 4)
        .with([62, 34], [68, 40], 0)
        .with([63, 35], [67, 39], 1)
}

fn level() -> Level {
    map().level()
}

fn site(kind: &str, capacity: u32) -> SiteSettings {
    SiteSettings { capacity, radius: 2.0, ..SiteSettings::of_kind(kind) }
}

fn good(name: &str, amount: f64, limit: f64, regrowth: f64) -> Good {
    Good { name: name.into(), amount, limit, regrowth }
}

fn granary() -> SiteSettings {
    SiteSettings { key: "granary".into(), goods: vec![Good::new("food", 300.0)], ..site("store", 40) }
}

fn build(script: &mut Script) {
    let house = SiteSettings { hides: true, footprint: Vec3::splat(2.0), ..site("home", 10) };
    script.add_sites(house.clone(), lattice([6.0, 0.0, 6.0], 10, 20, 6.0));
    let cottage = SiteSettings { door: Some(at(0.0, 2.2)), rotation: 0.4, ..house };
    script.add_sites(cottage, lattice([6.0, 0.0, 19.0], 9, 9, 7.0));
    script.add_sites(site("home", 6), lattice([6.0, 0.0, 66.0], 8, 8, 8.0));

    let crop = vec![("food".to_owned(), 4.0)];
    let field = SiteSettings { work: 3.0, outputs: crop, output_kind: "store".into(), ..site("field", 14) };
    script.add_sites(field, lattice([8.0, 0.0, 35.0], 8, 8, 6.5));
    script.add_sites(granary(), vec![at(26.0, 26.0)]);
    let shed = SiteSettings { goods: vec![good("wood", 0.0, 90.0, 0.0)], ..site("store", 25) };
    script.add_sites(shed, lattice([14.0, 0.0, 44.0], 3, 3, 16.0));

    let tree = SiteSettings { goods: vec![good("wood", 7.0, 9.0, 1.5)], radius: 1.0, ..site("tree", 2) };
    script.add_sites(tree.clone(), lattice([6.5, 0.0, 54.5], 15, 30, 4.0));
    script.add_sites(SiteSettings { priority: 30.0, ..tree.clone() }, vec![at(65.5, 37.5), at(62.5, 37.5)]);
    script.add_sites(SiteSettings { risk: 8.0, comfort: 5.0, ..tree }, vec![at(24.0, 48.0)]);

    let mill = SiteSettings {
        work: 1.0,
        goods: vec![Good::new("wood", 6.0), good("plank", 0.0, 12.0, 0.0)],
        inputs: vec![("wood".into(), 1.0)],
        outputs: vec![("plank".into(), 2.0)],
        ..site("mill", 12)
    };
    script.add_sites(mill, vec![at(22.0, 42.0), at(38.0, 42.0)]);
    let scaffold = SiteSettings { work: 5.0, repeats: false, ..site("scaffold", 4) };
    script.add_sites(scaffold, vec![at(8.0, 47.0), at(40.0, 49.0), at(54.0, 47.0)]);
    let inn = SiteSettings { hides: true, goods: vec![good("food", 25.0, 40.0, 3.0)], ..site("inn", 8) };
    script.add_sites(inn, vec![at(18.0, 49.0), at(48.0, 50.0)]);
    script.add_sites(site("desk", 5), vec![at(34.0, 48.0), at(58.0, 44.0)]);

    let ends = [script.site("store", 1), script.site("mill", 0)];
    script.apply(Command::AddPipe(Pipe { ends, good: "wood".into(), rate: 4.0, pump: true }));
    let ends = [script.site("store", 0), script.site("inn", 0)];
    script.apply(Command::AddPipe(Pipe { ends, good: "food".into(), rate: 6.0, pump: false }));
}

fn set_up(script: &mut Script) {
    // An hour takes four seconds.
    script.configure(|settings| {
        settings.tick_rate = 20;
        settings.seed = 13;
        settings.day_length = 96.0;
        settings.think_budget = 200;
    });
    script.apply(Command::SetTimeOfDay(14.0));
    build(script);
    script.add_group("farmers", GroupSettings { team: 0, ..GroupSettings::default() });
    script.add_group("villagers", GroupSettings { team: 0, ..GroupSettings::default() });
    script.add_group("settlers", GroupSettings { team: 0, ..idler() });
    let attack = Attack { kind: AttackKind::Melee, ..Attack::default() };
    script.add_group("wolves", GroupSettings { attack, speed: 5.0, ..GroupSettings::default() });
    script.set_character("farmers", farmer());
    script.set_character("villagers", villager());
    script.spawn("farmers", lattice([8.0, 0.0, 23.5], 40, 130, 1.2));
    script.spawn("villagers", lattice([8.0, 0.0, 46.0], 40, 180, 1.2));
    script.spawn("settlers", lattice([20.0, 0.0, 62.0], 20, 40, 1.0));

    let homes = script.world().sites("home");
    script.apply(Command::SetHomes(script.every("farmers", 4).into_iter().zip(homes.clone()).collect()));
    script.apply(Command::SetHomes(script.every("villagers", 5).into_iter().zip(homes.into_iter().rev()).collect()));
    script.apply(Command::SetJob { ids: script.every("villagers", 9), job: "miller".into() });
    script.apply(Command::SetJob { ids: script.every("villagers", 14), job: "builder".into() });
    script.apply(Command::SetKey("town hall".into(), Some(Handle::Site(script.site("desk", 0)))));
}

/// A villager in each state, and a farmer at work and in bed.
fn one_of_each(script: &Script) -> Vec<AgentId> {
    let mut ids = Vec::new();
    for state in ["chopping", "hauling", "milling", "building", "dining", "napping", "sleeping", "strolling"] {
        ids.extend(script.in_state("villagers", state, 1));
    }
    for state in ["working", "sleeping"] {
        ids.extend(script.in_state("farmers", state, 1));
    }
    ids
}

/// Does something different on each turn to agents in the midst of every state.
fn disturb(script: &mut Script, turn: u64) {
    let ids = one_of_each(script);
    let command = match turn % 12 {
        0 => Command::Interrupt(ids),
        1 => Command::MoveTo { ids, position: at(30.0, 52.0) },
        2 => Command::Release(script.world().agents(&[])),
        3 => Command::Damage { ids, amount: 15.0, source: 1 },
        4 => Command::Impulse { ids, velocity: Vec3::X * 5.0 },
        5 => Command::Damage { ids, amount: 500.0, source: 2 },
        6 => Command::Teleport(ids.into_iter().zip(script.floors(10)).collect()),
        7 => Command::SetCargo { ids, good: "stone".into(), amount: 2.0 },
        8 => Command::SetHomes(ids.into_iter().map(|id| (id, SiteId::NONE)).collect()),
        9 => Command::SetJob { ids, job: "miller".into() },
        10 => Command::SetState { ids, state: "idle".into() },
        _ => Command::Despawn(ids),
    };
    script.apply(command);
}

fn change_sites(script: &mut Script, tick: u64) {
    match tick {
        70 => {
            let desk = script.site("desk", 1);
            script.apply(Command::Claim(desk, AgentId::NONE));
            for id in script.every("villagers", 25) {
                script.apply(Command::Claim(desk, id));
            }
        }
        110 => script.apply(Command::AddStock { site: script.site("home", 36), good: "wood".into(), amount: 5.0 }),
        150 => script.apply(Command::SetProgress(script.site("scaffold", 1), 4.8)),
        190 => script.change_site(script.site("field", 2), |settings| settings.enabled = false),
        210 => script.change_site(script.site("field", 3), |settings| settings.capacity = 3),
        230 => script.apply(Command::SetSites(vec![(script.site("mill", 1), at(41.0, 40.0), None)])),
        250 => script.apply(Command::RemoveSites(script.world().sites("tree").into_iter().step_by(5).collect())),
        270 => {
            let desk = script.site("desk", 1);
            let holders = script.world().site(desk).expect("it exists").holders().to_vec();
            for holder in holders.into_iter().step_by(2) {
                script.apply(Command::Unclaim(desk, holder));
            }
        }
        290 => script.apply(Command::AddStock { site: script.site("inn", 1), good: "food".into(), amount: -99.0 }),
        310 => script.change_site(script.site("store", 0), |settings| settings.loaded = false),
        330 => script.apply(Command::RemoveSites(vec![script.site("store", 2), script.site("field", 5)])),
        350 => script.add_sites(granary(), vec![at(28.0, 26.0)]),
        370 => script.change_site(script.site("field", 2), |settings| settings.enabled = true),
        390 => script.place(1, obstacle([14.0, 0.0, 30.0], [22.0, 2.0, 31.0])),
        410 => script.apply(Command::AddStock { site: script.site("mill", 1), good: "wood".into(), amount: 20.0 }),
        430 => script.apply(Command::SetProgress(script.site("scaffold", 1), 0.0)),
        450 => script.apply(Command::RemovePipe(PipeId(1))),
        470 => script.change_site(script.site("desk", 1), |settings| settings.kind = "scaffold".into()),
        490 => script.place(2, obstacle([44.0, 0.0, 30.0], [52.0, 2.0, 31.0])),
        560 => script.take_away(1),
        590 => script.add_sites(site("tree", 3), vec![at(30.0, 50.0)]),
        760 => script.apply(Command::RemoveSites(vec![script.site("home", 22), script.site("inn", 0)])),
        780 => script.apply(Command::SetSites(vec![(script.site("home", 23), at(36.0, 25.0), None)])),
        790 => script.change_site(script.site("home", 24), |settings| settings.capacity = 1),
        1100 => script.apply(Command::AddStock { site: script.site("store", 0), good: "food".into(), amount: -1e4 }),
        1200 => script.apply(Command::AddStock { site: script.site("store", 0), good: "food".into(), amount: 50.0 }),
        _ => {}
    }
}

fn script(script: &mut Script, tick: u64) {
    match tick {
        0 => set_up(script),
        20 => {
            let ids = script.every("villagers", 12);
            let values = (0..ids.len()).map(|number| number as f64).collect();
            script.apply(Command::SetValues { ids, name: "gold".into(), values, add: false });
        }
        40 => {
            let mill = script.site("mill", 1);
            script.change_site(mill, |settings| settings.capacity = 30);
            script.apply(Command::SetWorkplaces(script.every("villagers", 30).iter().map(|&id| (id, mill)).collect()));
        }
        60 => script.apply(Command::SetCargo { ids: script.all("settlers"), good: "wood".into(), amount: 2.0 }),
        100 | 520 => script.apply(Command::Tell { ids: script.every("villagers", 10), word: "summon".into() }),
        125 | 545 => {
            script
                .apply(Command::MoveTo { ids: script.in_state("villagers", "summoned", 5), position: at(30.0, 48.0) });
            script
                .apply(Command::MoveTo { ids: script.in_state("villagers", "summoned", 2), position: at(65.5, 36.5) });
        }
        160 => script.set_character("settlers", villager()),
        200 | 980 => {
            let ids = script.every("farmers", 3);
            script.apply(Command::SetValues { ids, name: "food".into(), values: vec![-50.0], add: true });
        }
        240 => script.add_target("bear", Target { team: 1, ..Target::at(at(4.0, 62.0)) }),
        280 | 740 => script.spawn("wolves", lattice([30.0, 0.0, 51.0], 6, 6, 1.0)),
        400 => script.apply(Command::Despawn(script.all("wolves"))),
        440 => script.apply(Command::RemoveTarget(script.target("bear"))),
        480 => script.apply(Command::SetState { ids: script.every("villagers", 8), state: "snacking".into() }),
        500 => script.set_character("villagers", reformed_villager()),
        540 => script.apply(Command::Tell { ids: script.world().agents(&[]), word: "pray".into() }),
        570 => script.configure(|settings| settings.weights = Weights { risk: -1.0, comfort: 3.0, priority: 0.0 }),
        600 => script.spawn("villagers", lattice([20.0, 0.0, 50.0], 20, 40, 1.0)),
        770 => script.apply(Command::SetSleeping { ids: script.with_status(Status::Asleep, 15), sleeping: false }),
        800 => script.apply(Command::RemoveGroup(script.group("wolves"))),
        820 => script.apply(Command::SkipTime(4.5)),
        860 => script.set_character("settlers", Character::default()),
        900 => script.configure(|settings| settings.clock_speed = 0.0),
        930 => script.configure(|settings| settings.clock_speed = 1.5),
        960 => script.apply(Command::SetTimeOfDay(7.5)),
        1000 => script.configure(|settings| settings.tick_rate = 30),
        1030 => script.apply(Command::SetLevel(Some(Box::new(map().with([24, 30], [28, 30], 1).level())))),
        1060 => script.set_character("settlers", farmer()),
        1120 | 1160 => {
            for id in script.all("farmers").into_iter().take(6) {
                script.apply(Command::SetPuppet(id, tick == 1120));
            }
        }
        1180 => script.change_group("farmers", |settings| settings.radius = 0.3),
        1220 => script.apply(Command::SetKey("town hall".into(), None)),
        1240 => script.apply(Command::RemoveGroup(script.group("settlers"))),
        _ => {}
    }
    change_sites(script, tick);
    if (241..440).contains(&tick) {
        script.change_target("bear", |target| target.position.x += 0.3);
    }
    if tick > 100 && tick % 35 == 3 {
        disturb(script, tick / 35);
    }
}
