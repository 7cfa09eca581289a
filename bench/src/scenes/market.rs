//! A small town that lives by scores and jobs: hauling, a queue, a locked bakery, roads, a rescue and a fever.

use throng::glam::Vec3;
use throng::{
    Action, Behavior, Bounds, Character, Command, Edit, Fixture, Good, GroupSettings, Level, Link, LinkKind, Need,
    Place, SiteSettings, SiteSlot, State, Terrain, Transition, ZoneRules,
};

use super::flat::level_with_door;
use super::lattice;
use super::script::{Scene, Script, at, idler, zone};
use crate::map::Map;

pub const MARKET: Scene = Scene { name: "market", ticks: 1600, level, script };

const STAFF: u32 = 2;

/// A green, and behind a wall with a door, the bakery.
fn level() -> Level {
    let map = Map::open(48, 32).with([38, 0], [38, 31], 0).with([38, 14], [38, 16], 1).with([12, 8], [12, 20], 0);
    level_with_door(map, [38.1, 0.0, 14.1], [38.9, 2.0, 16.9])
}

fn pairs(pairs: &[(&str, f64)]) -> Vec<(String, f64)> {
    pairs.iter().map(|&(name, number)| (name.into(), number)).collect()
}

fn townsfolk() -> Character {
    let scored = |state: State, scores: &[(&str, f64)]| State { scores: pairs(scores), ..state };
    let job =
        |name, action, kind, job_priority| State { job_priority, ..State::new(name, action).at(Place::Nearest, kind) };
    let bite = |name, place, kind| State {
        good: "bread".into(),
        need: "food".into(),
        gain: 40.0,
        duration: 0.3,
        ..State::new(name, Action::Eat).at(place, kind)
    };
    let states = vec![
        State { range: 4.0, duration: 0.2, ..State::new("idle", Action::Wander) },
        scored(bite("dining", Place::Nearest, "inn"), &[("always", 110.0), ("food", -1.5), ("distance", -0.1)]),
        scored(bite("snacking", Place::Carried, ""), &[("food < fever or food < 45", 90.0)]),
        scored(State::new("resting", Action::Sleep).at(Place::Nearest, "bed"), &[("scheduled rest", 70.0)]),
        scored(State { duration: 0.3, ..State::new("talking", Action::Meet) }, &[("mood", 0.2)]),
        State { skill: "craft".into(), rates: pairs(&[("craft", 0.2)]), ..job("baking", Action::Work, "oven", 3) },
        State { other_kind: "oven, inn".into(), amount: 4.0, ..job("hauling", Action::Haul, "field, oven, ground", 2) },
        State { search_range: 30.0, ..job("farming", Action::Work, "field", 1) },
        job("tending", Action::Rescue, "bed", 4),
        State::new("ill", Action::AwaitRescue),
        State::new("littering", Action::Drop),
    ];
    let needs = vec![
        Need { initial: [30.0, 90.0], ..Need::new("food", -6.0) },
        Need { initial: [0.0; 2], spread: 30.0, ..Need::new("fever", -8.0) },
        Need { max: 3.0, initial: [1.0; 2], ..Need::new("craft", 0.0) },
        Need { derived_from: pairs(&[("food", 0.5), ("fever", -0.5), ("always", 20.0)]), ..Need::new("mood", 0.0) },
    ];
    let transitions = vec![
        Transition::new("*", "ill", "fever > 80", 2),
        Transition::new("ill", "idle", "fever < 30", 0),
        Transition::new("jobs, idle", "littering", "told litter and available inn", 1),
    ];
    let reported = states.iter().map(|state| state.name.clone()).collect();
    let behavior = Behavior {
        needs,
        states,
        transitions,
        site_kinds: ["inn", "bed", "oven", "field"].map(String::from).to_vec(),
        job_scores: pairs(&[("scheduled work", 50.0)]),
        timetable: vec![(0.0, "work".into())],
        inventory_size: 2,
        ..Behavior::default()
    };
    Character { reported, ..behavior.into() }
}

fn build(script: &mut Script) {
    let site = |kind, capacity| SiteSettings { capacity, ..SiteSettings::of_kind(kind) };
    let slots = Vec::from_iter([-1.0, 1.0].map(|x| SiteSlot { position: Vec3::X * x, facing: Vec3::Z }));
    let inn = SiteSettings {
        accepts: vec!["bread".into()],
        goods: vec![Good { limit: 30.0, ..Good::new("bread", 24.0) }],
        refill_below: 0.8,
        queue_length: 5,
        slots: slots.clone(),
        ..site("inn", 2)
    };
    script.add_sites(inn, vec![at(24.5, 5.5)]);
    script.add_sites(SiteSettings { slots, ..site("bed", 2) }, lattice([3.5, 0.0, 28.5], 5, 5, 4.0));
    let (wheat, bread) = (pairs(&[("wheat", 1.0)]), pairs(&[("bread", 2.0)]));
    let field =
        SiteSettings { work: 1.5, outputs: wheat.clone(), stock_capacity: 12.0, radius: 2.0, ..site("field", 4) };
    script.add_sites(field, lattice([5.5, 0.0, 4.5], 1, 4, 6.0));
    let oven = SiteSettings { work: 0.3, inputs: wheat, outputs: bread, haul_capacity: 2, ..site("oven", 1) };
    script.add_sites(oven, vec![at(43.5, 12.5), at(43.5, 19.5)]);

    script.set_door(true);
    script.apply(Command::Edit(Edit::DoorAccess { door: 0, access: STAFF }));
    let road = Bounds::of([at(14.5, 14.5), at(36.5, 16.5)]);
    script.apply(Command::Edit(Edit::Terrain(vec![(road, Terrain { speed: 1.5, kind: 1 })])));
    let (start, end) = (at(36.5, 28.5), at(40.5, 28.5));
    script.place(1, Fixture::LockedLink(Link { start, end, kind: LinkKind::Jump, both_ways: true, cost: 0.0 }, STAFF));
}

fn set_up(script: &mut Script) {
    script.configure(|settings| {
        settings.tick_rate = 20;
        settings.seed = 17;
        settings.day_length = 120.0;
        settings.keeps_goods = true;
    });
    build(script);
    script.add_group("folk", idler());
    script.set_character("folk", townsfolk());
    script.add_group("geese", GroupSettings { terrain_costs: vec![(1, 4)], terrain_speeds: vec![(2, 2.0)], ..idler() });
    let follow = State { leader: "herder".into(), range: 3.0, ..State::new("following", Action::Follow) };
    script.set_character("geese", Behavior { states: vec![follow], ..Behavior::default() }.into());
    script.spawn("folk", lattice([16.5, 0.0, 18.5], 8, 40, 1.0));
    script.spawn("geese", lattice([28.5, 0.0, 24.5], 3, 6, 1.0));
    let folk = script.all("folk");
    script.apply(Command::SetAccess { ids: folk[..8].to_vec(), access: Some(STAFF) });
    script.apply(Command::SetJob { ids: vec![folk[9]], job: "herder".into() });
    script.apply(Command::SetPriorities { ids: folk[6..8].to_vec(), priorities: vec![("baking".into(), 0)] });
    let timetable = vec![(9.0, "free".into()), (12.0, "rest".into()), (15.0, "work".into())];
    script.apply(Command::SetTimetable { ids: folk[30..].to_vec(), timetable });
}

fn script(script: &mut Script, tick: u64) {
    let give = |script: &mut Script, good: &str, amount| {
        script.apply(Command::AddCargo { ids: script.every("folk", 5), good: good.into(), amount });
    };
    match tick {
        0 => set_up(script),
        30 | 900 => give(script, "bread", 2.0),
        100 | 430 => give(script, "wheat", 3.0),
        110 => script.apply(Command::DropGoods { ids: script.all("folk"), good: "wheat".into() }),
        200 => {
            let Fixture::Zone(pond) = zone(at(28.0, 22.0), 5.0, 0, false) else { unreachable!() };
            script
                .place(2, Fixture::RuledZone(pond, ZoneRules { access: 4, terrain: Terrain { speed: 0.5, kind: 2 } }));
        }
        300 | 1000 => {
            let ids = script.every("folk", 14);
            script.apply(Command::SetValues { ids, name: "fever".into(), values: vec![100.0], add: false });
        }
        450 => script.apply(Command::Tell { ids: script.all("folk"), word: "litter".into() }),
        600 => script.configure(|settings| settings.sites_by_route = true),
        700 => script.apply(Command::Damage { ids: script.in_state("folk", "hauling", 1), amount: 1e3, source: 0 }),
        850 => script.apply(Command::SetAccess { ids: script.every("folk", 4), access: None }),
        1100 => {
            script.apply(Command::AddStock { site: script.site("field", 0), good: "wheat".into(), amount: 2.0 });
            script.apply(Command::RemoveSites(vec![script.site("field", 0)]));
        }
        1200 => script.apply(Command::Impulse { ids: script.every("folk", 2), velocity: Vec3::X * 8.0 }),
        _ => {}
    }
}
