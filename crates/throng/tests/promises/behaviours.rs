//! A behaviour changes state when its conditions say so, and costs nothing in between.

use proptest::prelude::*;
use throng::glam::Vec3;
use throng::{
    Action, Behavior, Census, Character, Command, Failure, Good, Need, Place, SiteSettings, State, Status, Target,
    Transition, World, WorldSettings,
};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::lattice;

use crate::yard::{Yard, behavior};
use crate::{cases, v, walker};

fn wait(name: &str) -> State {
    State::new(name, Action::Wait)
}

fn village() -> (Yard, Vec<throng::AgentId>) {
    let mut yard = Yard::colony(Map::open(80, 40));
    let house = SiteSettings {
        capacity: 4,
        footprint: Vec3::splat(3.0),
        door: Some(v(2.5, 0.0, 0.0)),
        hides: true,
        ..SiteSettings::of_kind("home")
    };
    let crop = SiteSettings {
        capacity: 10,
        radius: 4.0,
        work: 2.0,
        outputs: vec![("food".into(), 1.0)],
        output_kind: "store".into(),
        ..SiteSettings::of_kind("field")
    };
    yard.world.add_sites(house, lattice([5.5, 0.0, 5.5], 1, 5, 7.0)).unwrap();
    yard.world.add_sites(crop, [[30, 10], [30, 30]].map(middle)).unwrap();
    yard.site(SiteSettings { goods: vec![Good::new("food", 10.0)], ..SiteSettings::of_kind("store") }, [20, 20]);
    let ids = yard.settle(Behavior::farmer(), lattice([12.0, 0.0, 10.0], 2, 20, 2.0));
    (yard, ids)
}

#[test]
fn a_farmer_works_eats_and_is_in_bed_by_night() {
    let (mut yard, ids) = village();
    let group = yard.agent(ids[0]).group;
    yard.world.trace(ids[0]);
    let (mut least, count) = (100.0_f64, |yard: &Yard, state| {
        yard.world.census(group, Census { state, ..Census::default() }).unwrap().len()
    });
    yard.run_until(500.0, |yard| {
        least = yard.world.values(&ids, "food").unwrap().into_iter().fold(least, f64::min);
        let date = yard.world.date();
        if date.day() > 1 && (2..7).contains(&date.hour()) {
            assert!(count(yard, "sleeping") >= 18, "{date:?}");
        }
        assert!(!(8..22).contains(&date.hour()) || count(yard, "sleeping") == 0);
        false
    });
    assert!((10.0..30.0).contains(&least), "{least}");
    let visited = std::collections::BTreeSet::from_iter(yard.world.traced().map(|change| &*change.to));
    assert_eq!(visited.len(), 8, "{visited:?}");
    let meal = yard.world.traced().find(|change| change.from == "eating").unwrap();
    assert!(meal.reason == "food is full" && meal.gains[0].1 > 55.0 && meal.hours > 0.2, "{meal:?}");
    assert!(yard.events.arrivals.is_empty() && yard.events.failures.is_empty() && yard.events.completed.len() > 100);
}

#[test]
fn sleepers_cost_nothing_are_found_and_wake_when_hurt() {
    let (mut yard, ids) = village();
    yard.apply(Command::SetTimeOfDay(22.0));
    yard.run(15.0);
    let group = yard.agent(ids[0]).group;
    assert_eq!((yard.world.stats().asleep, yard.world.drawn_count(group)), (20, 0));
    assert!(!yard.run_until(40.0, |yard| yard.world.stats().thoughts + yard.world.stats().active > 0));
    assert!(yard.world.query_radius(yard.agent(ids[3]).position, 0.1, &[]).unwrap().contains(&ids[3]));
    yard.apply(Command::Damage { ids: vec![ids[3]], amount: 1.0, source: 0 });
    assert_eq!((yard.world.drawn_count(group), yard.life(ids[3]).failure), (1, Some(Failure::Disturbed)));
    assert!(yard.run_until(2.0, |yard| yard.life(ids[3]).state == "waking_up"));
    assert!(yard.run_until(15.0, |yard| yard.world.drawn_count(group) == 0));
}

#[test]
fn a_starving_farmer_drops_everything_and_a_hungry_one_ends_its_spell() {
    let (mut yard, ids) = village();
    assert!(yard.run_until(60.0, |yard| ids[..2].iter().all(|&id| yard.life(id).state == "working")));
    yard.apply(Command::Despawn(ids[2..].to_vec()));
    yard.world.sites("field").into_iter().for_each(|field| drop(yard.apply(Command::SetProgress(field, 0.0))));
    yard.apply(Command::SetState { ids: ids[..2].to_vec(), state: "working".into() });
    yard.run(2.5);
    yard.apply(Command::SetValues { ids: ids[..2].to_vec(), name: "food".into(), values: vec![5.0, 28.0], add: false });
    yard.run(1.1);
    assert_eq!([0, 1].map(|index| yard.life(ids[index]).state.to_owned()), ["walking_home", "working"]);
    let census = Census { job: "farmer", band: ("food", "starving"), ..Census::default() };
    assert_eq!(yard.world.census(yard.agent(ids[0]).group, census).unwrap(), ids[..1]);
    assert!(yard.run_until(12.0, |yard| yard.life(ids[1]).state == "walking_home"));
}

#[test]
fn the_morning_is_spread_over_ticks_and_keeps_to_its_budget() {
    let mut yard = Yard::colony(Map::open(128, 128));
    let states = vec![State::new("asleep", Action::Sleep), wait("up")];
    let ids = yard.settle(
        Character { reported: vec!["up".into()], ..behavior(states, &[("asleep", "up", "time 07:00-22:00")]).into() },
        lattice([1.0, 0.0, 1.0], 100, 10_000, 1.2),
    );
    yard.run(9.9);
    assert!(yard.events.entered.is_empty());
    yard.run(1.2);
    assert!(
        yard.events.entered.len() == 20
            && yard.events.entered.iter().all(|entered| entered.ids.len() == 500 && entered.state == "up")
    );
    yard.configure(WorldSettings { think_budget: 100, ..yard.world.settings().clone() });
    yard.apply(Command::SetState { ids, state: "asleep".into() });
    assert!(!yard.run_until(2.0, |yard| yard.world.stats().thoughts > 107) && yard.world.stats().thoughts >= 100);
}

#[test]
fn every_kind_of_condition_fires_when_it_comes_true_and_not_before() {
    type Cause = fn(&mut Yard, Vec<throng::AgentId>);
    fn store(yard: &Yard) -> throng::SiteId {
        yard.world.sites("store")[0]
    }
    let cases: [(&str, Cause); 15] = [
        ("energy<=60", |yard, _| yard.run(1.5)),
        ("after 4s", |yard, _| yard.run(1.0)),
        ("after 24 min", |yard, _| yard.run(1.0)),
        ("time 23:30-00:30", |yard, _| drop(yard.apply(Command::SkipTime(17.4)))),
        ("not time 06:00-06:30", |yard, _| yard.run(2.0)),
        ("health < 50", |yard, ids| drop(yard.apply(Command::Damage { ids, amount: 60.0, source: 0 }))),
        ("target within 5", |yard, _| drop(yard.world.add_target(Target::at(middle([8, 5]))))),
        ("job is \"night watch\"", |yard, ids| drop(yard.apply(Command::SetJob { ids, job: "night watch".into() }))),
        ("carrying wood and carried >= 2", |yard, ids| {
            drop(yard.apply(Command::SetCargo { ids, good: "wood".into(), amount: 2.0 }))
        }),
        ("rank == 3 or rank > 9", |yard, ids| {
            drop(yard.apply(Command::SetValues { ids, name: "rank".into(), values: vec![2.0], add: true }))
        }),
        ("told alarm", |yard, ids| drop(yard.apply(Command::Tell { ids, word: "alarm".into() }))),
        ("has home", |yard, ids| drop(yard.apply(Command::SetHomes(vec![(ids[0], store(yard))])))),
        ("stock ore in workplace > 1", |yard, _| {
            drop(yard.apply(Command::AddStock { site: store(yard), good: "ore".into(), amount: 2.0 }))
        }),
        ("stock moss in workplace >= 4", |yard, _| yard.run(1.0)),
        ("stock moss in store >= 4", |yard, _| yard.run(8.0)),
    ];
    for (when, cause) in cases {
        let mut yard = Yard::colony(Map::open(20, 20));
        let moss = Good { regrowth: 10.0, ..Good::new("moss", 0.0) };
        let site =
            yard.site(SiteSettings { goods: vec![moss], capacity: 2, ..SiteSettings::of_kind("store") }, [15, 15]);
        let behavior = Behavior {
            needs: vec![Need::new("energy", -100.0)],
            ..behavior(vec![wait("before"), wait("after")], &[("before", "after", when)])
        };
        let ids = yard.settle(Character { fields: vec![("rank".into(), 1.0)], ..behavior.into() }, [middle([5, 5])]);
        yard.apply(Command::SetWorkplaces(vec![(ids[0], site)]));
        yard.run(3.5);
        assert_eq!(yard.life(ids[0]).state, "before", "{when}");
        cause(&mut yard, ids.clone());
        yard.run(1.05);
        assert_eq!((yard.life(ids[0]).state, yard.life(ids[0]).reason), ("after", when));
    }
}

#[test]
fn a_condition_means_the_same_however_it_is_typed() {
    let holding = [
        "job is 'guard'",
        "job is ‘guard’",
        "job is “guard”",
        "job is „guard“;",
        "Job IS Guard",
        "job is cook||job is guard",
        "job is guard&&!failed",
        "NOT job is cook AND After 1 Second",
        "job is cook Or after 1 S",
        "time 6.00-7.30",
        "time 7.25-7.5",
        "time 7:00 - 8:00 and job is not cook",
        "after 1 secs",
    ];
    let failing = [
        "job is 'Guard'",
        "job is guard && job is cook",
        "!job is guard",
        "job is not guard",
        "job is not",
        "time 7.30-8.00",
        "time 6-7.25",
        "time 7.00-7.19",
        "carrying Or",
    ];
    for (when, state) in holding.map(|when| (when, "after")).into_iter().chain(failing.map(|when| (when, "before"))) {
        let mut yard = Yard::new(Map::open(20, 20));
        let seven_twenty = (7.0 + 20.0 / 60.0 + 24.0 - yard.world.date().time_of_day()) % 24.0;
        yard.apply(Command::SkipTime(seven_twenty));
        let guard = Behavior {
            job: "guard".into(),
            ..behavior(vec![wait("before"), wait("after")], &[("before", "after", when)])
        };
        let ids = yard.settle(guard, [middle([5, 5])]);
        yard.run(2.2);
        assert_eq!(yard.life(ids[0]).state, state, "{when}");
    }
}

#[test]
fn chance_picks_its_share_and_the_cooldown_stops_flapping() {
    let mut yard = Yard::colony(Map::open(64, 64));
    let rules = [("start", "left", "chance 0.25"), ("start", "ping", ""), ("ping", "pong", ""), ("pong", "ping", "")];
    let quick = |name| State { think_interval: 1, ..wait(name) };
    let ids = yard.settle(
        behavior(["start", "left", "ping", "pong"].map(quick).to_vec(), &rules),
        lattice([1.0, 0.0, 1.0], 50, 2000, 1.2),
    );
    yard.run(0.2);
    let lefts = ids.iter().filter(|&&id| yard.life(id).state == "left").count();
    yard.world.trace(*ids.iter().find(|&&id| yard.life(id).state == "ping").unwrap());
    yard.run(10.0);
    assert!((440..560).contains(&lefts) && yard.world.traced().len() == 10, "{lefts}, {}", yard.world.traced().len());
}

#[test]
fn an_agent_wanders_flees_and_chases_by_turns() {
    let mut yard = Yard::colony(Map::open(100, 100));
    let states = vec![
        State { range: 4.0, ..State::new("grazing", Action::Wander).at(Place::Home, "") },
        State { range: 15.0, ..State::new("fleeing", Action::Flee) },
        State::new("charging", Action::Chase),
    ];
    let rules =
        [("*", "charging", "health < 100"), ("grazing", "fleeing", "target within 6"), ("fleeing", "grazing", "done")];
    let (ids, den) =
        (yard.settle(behavior(states, &rules), [middle([50, 50])]), yard.site(SiteSettings::of_kind("home"), [50, 50]));
    yard.apply(Command::SetHomes(vec![(ids[0], den)]));
    let (target, mut walked) = (yard.world.add_target(Target::at(middle([5, 5]))).unwrap(), 0.0);
    assert!(!yard.run_until(20.0, |yard| {
        walked += yard.agent(ids[0]).velocity.length() / 20.0;
        yard.agent(ids[0]).position.distance(middle([50, 50])) > 4.5
    }));
    yard.apply(Command::SetTarget(target, Target::at(middle([50, 50]))));
    assert!(walked > 10.0 && yard.run_until(7.0, |yard| yard.agent(ids[0]).position.distance(middle([50, 50])) > 14.9));
    assert!(yard.run_until(2.0, |yard| yard.life(ids[0]).state == "grazing"));
    yard.apply(Command::Damage { ids: ids.clone(), amount: 1.0, source: 0 });
    assert!(yard.run_until(8.0, |yard| yard.agent(ids[0]).attacking));
}

#[test]
fn the_chase_preset_moves_exactly_as_no_behaviour_does_and_never_thinks() {
    let [plain, preset] = [Character::default(), Behavior::chase().into()].map(|character| {
        let mut yard = Yard::new(Map::open(60, 60).with([30, 0], [30, 50], 0));
        let ids = yard.settle(character, lattice([2.0, 0.0, 2.0], 20, 300, 1.0));
        yard.world.add_target(Target::at(middle([50, 5]))).unwrap();
        assert!(!yard.run_until(5.0, |yard| yard.world.stats().thoughts > 0));
        Vec::from_iter(ids.iter().map(|&id| (yard.agent(id).position, yard.life(id).state.to_owned())))
    });
    assert!(plain == preset && plain[0].0.z > 10.0);
}

#[test]
fn scripts_interrupt_order_and_release_and_a_state_hands_over() {
    let (mut yard, ids) = village();
    assert!(
        yard.run_until(60.0, |yard| yard.agent(ids[0]).status == Status::Busy && yard.life(ids[0]).state == "working")
    );
    yard.move_to(&ids[..1], middle([70, 20]));
    yard.expect_arrivals(&ids[..1], 20.0);
    yard.run(20.0);
    assert!(yard.life(ids[0]).interrupted && yard.agent(ids[0]).position.x > 69.0);
    yard.apply(Command::Release(ids.clone()));
    assert!(yard.run_until(30.0, |yard| yard.agent(ids[0]).position.x < 35.0));

    let rules = [("yours", "mine", "arrived or done")];
    let guests = yard.settle(
        behavior(vec![State::new("yours", Action::Script), wait("mine")], &rules),
        [[70, 5], [75, 5], [78, 5]].map(middle),
    );
    yard.run(1.0);
    assert_eq!(Vec::from_iter(yard.events.entered.iter().flat_map(|entered| entered.ids.clone())), guests);
    yard.move_to(&guests[..1], middle([70, 12]));
    yard.apply(Command::Release(guests[1..2].to_vec()));
    yard.run(5.0);
    assert_eq!(Vec::from_iter(guests.iter().map(|&id| yard.life(id).state)), ["mine", "mine", "yours"]);
    assert_eq!(yard.events.arrivals, guests[..1]);
}

#[test]
fn a_new_behaviour_keeps_what_has_the_same_name() {
    let (mut yard, ids) = village();
    yard.run(40.0);
    let (group, before) =
        (yard.agent(ids[0]).group, (yard.life(ids[0]).state.to_owned(), yard.world.values(&ids, "food").unwrap()));
    let mut changed = Behavior::farmer();
    changed.states.reverse();
    changed.needs.insert(0, Need::new("cheer", 0.0));
    yard.apply(Command::SetCharacter(group, Box::new(changed.into())));
    assert_eq!((yard.life(ids[0]).state.to_owned(), yard.world.values(&ids, "food").unwrap()), before);
    yard.run(3.0);
    assert_eq!(yard.agent(ids[0]).status, Status::Busy);
    yard.apply(Command::SetCharacter(group, Box::default()));
    yard.world.add_target(Target::at(middle([70, 20]))).unwrap();
    assert!(yard.run_until(30.0, |yard| ids.iter().all(|&id| yard.agent(id).position.x > 60.0)));
}

#[test]
fn changing_one_state_disturbs_no_other_and_timers_keep_their_seconds() {
    let mut yard = Yard::colony(Map::open(40, 10));
    let mut own = behavior(
        vec![State::new("yours", Action::Script), wait("mine"), wait("later")],
        &[("yours", "mine", "arrived or told go"), ("mine", "later", "after 10s")],
    );
    let ids = yard.settle(own.clone(), [[1, 1], [1, 5]].map(middle));
    yard.move_to(&ids[..1], middle([20, 1]));
    yard.run(1.0);
    yard.apply(Command::Tell { ids: ids[1..].to_vec(), word: "go".into() });
    for range in 0..8 {
        own.states[2].range = range as f32;
        yard.apply(Command::SetCharacter(yard.agent(ids[0]).group, Box::new(own.clone().into())));
        yard.run(1.0);
    }
    yard.configure(WorldSettings { tick_rate: 10, ..yard.world.settings().clone() });
    assert_eq!((yard.life(ids[0]).state, yard.life(ids[1]).state), ("mine", "mine"));
    assert!(yard.run_until(5.0, |yard| yard.life(ids[1]).state == "later") && yard.life(ids[0]).state == "mine");
}

#[test]
fn farmers_eat_large_bites_leave_a_closed_field_and_work_on_with_no_home() {
    let (mut yard, ids) = village();
    let (mut glutton, homes, fields) = (Behavior::farmer(), yard.world.sites("home"), yard.world.sites("field"));
    glutton.states[3].gain = 60.0;
    yard.apply(Command::SetCharacter(yard.agent(ids[0]).group, Box::new(glutton.into())));
    yard.run(60.0);
    let tramp = yard.world.site(homes[0]).unwrap().holders()[0];
    let field = |enabled, capacity| {
        Some(SiteSettings { enabled, capacity, ..yard.world.site(fields[0]).unwrap().settings().clone() })
    };
    let changes = vec![(fields[0], middle([30, 10]), field(false, 10)), (fields[1], middle([30, 30]), field(true, 20))];
    yard.apply(Command::SetSites(changes));
    yard.apply(Command::RemoveSites(homes[..1].to_vec()));
    yard.world.trace(tramp);
    yard.run(490.0);
    assert!(ids.iter().map(|&id| (id, yard.life(id))).all(|(id, life)| {
        life.workplace == fields[1]
            && (life.home == throng::SiteId::NONE || yard.world.values(&[id], "food").unwrap()[0] > 10.0)
    }));
    assert!(yard.world.traced().len() < 40, "{}", yard.world.traced().len());
}

#[test]
fn a_bad_behaviour_is_refused_with_the_name_at_fault() {
    let with = |from, to, when| behavior(vec![wait("idle")], &[(from, to, when)]);
    let state = |state| behavior(vec![state], &[]);
    for (behavior, words) in [
        (with("idle", "nap", ""), "no state named \"nap\"; use one of: idle"),
        (with("idle, nop", "idle", ""), "no state named \"nop\""),
        (with("*", "idle", "thirst < 3"), "no need or field named \"thirst\""),
        (with("*", "idle", "stock ore in mine > 0"), "no site kind named \"mine\""),
        (with("*", "idle", "time 25:00-03:00"), "not a stretch of time"),
        (with("*", "idle", "done done"), "join terms"),
        (with("*", "idle", "health < nan"), "not a number"),
        (with("*", "idle", "after 5 and"), "no unit"),
        (with("*", "idle", "told \"é"), "never closed"),
        (with("*", "idle", "job is 'guard"), "quote of 'guard is never closed"),
        (with("*", "idle", "job is guard, done"), "\"guard,\" ends in ,"),
        (with("*", "idle", "job is guard)"), "ends in )"),
        (with("*", "idle", "job is guard & done"), "join terms"),
        (state(wait("a").at(Place::Home, "hoem")), "no site kind named \"hoem\""),
        (state(State { rates: vec![("rest".into(), 1.0)], ..wait("a") }), "no need named \"rest\""),
        (state(State { duration: f64::NAN, ..wait("a") }), "duration is NaN"),
        (behavior(vec![wait("a"), wait("a")], &[]), "a name of its own"),
        (Behavior::default(), "number of states is 0"),
    ] {
        let error = Character::from(behavior).validate().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn slow_ticks_are_an_option_under_which_walls_hold_and_all_arrive() {
    let sums = [(0.0, false), (10.0, false), (0.0, true)].map(|(slow_range, slow_crowds)| {
        let mut yard = Yard::new(Map::open(80, 40).with([40, 0], [40, 33], 0));
        yard.configure(WorldSettings { slow_range, slow_crowds, ..WorldSettings::default() });
        let ids = yard.spawn(walker(), lattice([2.0, 0.0, 2.0], 30, 600, 0.7));
        yard.world.add_target(Target::at(middle([60, 10]))).unwrap();
        assert!(
            yard.run_until(120.0, |yard| ids.iter().all(|&id| yard.agent(id).position.x > 41.0)),
            "{slow_range}, {slow_crowds}"
        );
        yard.world.checksum()
    });
    assert!(sums[0] != sums[1] && sums[0] != sums[2]);
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn scheduled_needs_equal_polling_every_tick(
        rates in prop::array::uniform3(-300.0..300.0_f64),
        limits in prop::array::uniform3((0.5..99.5_f64, any::<bool>())),
        changes in prop::collection::vec((0..600_u64, -50.0..150.0_f64, 0.0..3.0_f64), 0..6),
    ) {
        let name = |state: usize| format!("s{}", state % 3);
        let states = (0..3).map(|state| State {
            rates: vec![("n".into(), rates[state])],
            think_interval: 1,
            ..wait(&name(state))
        });
        let rule = |state: usize| {
            Transition::new(
                &name(state),
                &name(state + 1),
                &format!("n {} {}", if limits[state].1 { ">" } else { "<" }, limits[state].0),
                0,
            )
        };
        let need = Need { initial: [50.0; 2], ..Need::new("n", 0.0) };
        let behavior = Behavior {
            needs: vec![need],
            states: states.collect(),
            transitions: (0..3).map(rule).collect(),
            cooldown: 0.25,
            ..Behavior::default()
        };
        let (mut world, settings) =
            (World::new(), WorldSettings { tick_rate: 20, day_length: 240.0, ..WorldSettings::default() });
        world.apply(Command::Configure(settings.clone())).unwrap();
        let group = world.add_group(walker()).unwrap();
        world.apply(Command::SetCharacter(group, Box::new(behavior.into()))).unwrap();
        let ids = world.spawn(group, [Vec3::ZERO]).unwrap().ids;
        let (mut state, mut value, mut cooled) = (0, 50.0_f64, 0);
        for tick in 0..600 {
            for &(_, to, clock_speed) in changes.iter().filter(|change| change.0 == tick) {
                world
                    .apply(Command::SetValues { ids: ids.clone(), name: "n".into(), values: vec![to], add: false })
                    .unwrap();
                world.apply(Command::Configure(WorldSettings { clock_speed, ..settings.clone() })).unwrap();
                value = to.clamp(0.0, 100.0);
            }
            let before = world.date().hours();
            world.step();
            value = (value + if tick == 0 { 0.0 } else { rates[state] } * (world.date().hours() - before))
                .clamp(0.0, 100.0);
            if tick >= cooled && (value > limits[state].0) == limits[state].1 {
                (state, cooled) = ((state + 1) % 3, tick + 5);
            }
            prop_assert_eq!(world.life(ids[0]).unwrap().state, name(state), "tick {}", tick);
            prop_assert!((world.values(&ids, "n").unwrap()[0] - value).abs() < 1e-6);
        }
    }
}
