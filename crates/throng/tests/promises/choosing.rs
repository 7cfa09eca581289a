//! Agents take the state with the best score and the best job that is open, and can say why.

use proptest::prelude::*;
use throng::{
    Action, AgentId, Behavior, Character, Command, Failure, Need, Place, SiteSettings, State, Transition, WorldSettings,
};
use throng_bench::map::{self, Map, middle};
use throng_bench::scenes::MARKET;

use crate::cases;
use crate::yard::{Yard, chooser, pairs, trip};

fn idle() -> State {
    State::new("idle", Action::Wait)
}

fn job(kind: &str, job_priority: u8) -> State {
    State { job_priority, ..State::new(kind, Action::Work).at(Place::Nearest, kind) }
}

fn scored(name: &str, scores: &[(&str, f64)]) -> State {
    State { scores: pairs(scores), ..State::new(name, Action::Wait) }
}

/// A wall with a gap at its end, and a room with no door.
fn walled() -> Map {
    Map::open(60, 40).with([25, 0], [25, 35], 0).with([50, 30], [50, 39], 0).with([50, 30], [59, 30], 0)
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn the_job_and_the_site_are_those_that_a_scan_finds(
        sites in prop::collection::vec((0..3_usize, 0..60, 0..40, 0..8, 0.0..10.0_f32), 1..25),
        priorities in [0..4_u8, 0..4_u8, 0..4_u8],
        start in (0..24, 0..40),
        range in prop::option::of(10.0..50.0_f32),
        sites_by_route: bool,
    ) {
        const KINDS: [&str; 3] = ["mill", "forge", "loom"];
        let mut yard = Yard::colony(walled());
        yard.configure(WorldSettings { sites_by_route, ..yard.world.settings().clone() });
        let from = middle(start);
        let mut open = Vec::new();
        for (kind, x, y, fault, priority) in sites {
            if yard.map.cost_at(middle([x, y])) == 0 {
                continue;
            }
            let inputs = if fault == 0 { pairs(&[("ore", 1.0)]) } else { Vec::new() };
            let settings = SiteSettings {
                work: 9.0, inputs, enabled: fault != 1, priority, radius: 0.0, ..SiteSettings::of_kind(KINDS[kind])
            };
            let id = yard.site(settings, [x, y]);
            if fault == 2 {
                yard.apply(Command::Claim(id, AgentId::NONE));
            }
            let route = yard.world.find_route(&trip(from, middle([x, y])), false).unwrap();
            let distance = if sites_by_route { map::length(&route) } else { from.distance(middle([x, y])) };
            if fault > 2 && !route.is_empty() && priorities[kind] > 0 && range.is_none_or(|range| distance <= range) {
                // With no comfort distance, every metre counts twice.
                open.push((priorities[kind], 2.0 * distance - priority, id));
            }
        }
        let jobs = KINDS.map(|kind| State { search_range: range.unwrap_or(0.0), ..job(kind, 1) });
        let ids = yard.settle(chooser([&[idle()], &jobs[..]].concat(), "mill, forge, loom"), [from]);
        let own = KINDS.iter().map(|&kind| kind.into()).zip(priorities).collect();
        yard.apply(Command::SetPriorities { ids: ids.clone(), priorities: own });
        yard.run_until(1.1, |yard| yard.life(ids[0]).state != "idle");
        let chosen = open.iter().find(|site| site.2 == yard.life(ids[0]).site);
        match open.iter().min_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1))) {
            Some(best) => prop_assert!(chosen.is_some_and(|own| own.0 == best.0 && own.1 < best.1 + 0.01), "{chosen:?} of {open:?}"),
            None => prop_assert_eq!((yard.life(ids[0]).state, yard.life(ids[0]).failure), ("idle", Some(Failure::NoJob))),
        }
    }
}

#[test]
fn twelve_empty_jobs_cost_no_time_and_a_job_that_opens_wakes_a_worker_who_was_not_polling() {
    let kinds = Vec::from_iter((0..13).map(|number| format!("bench {number}")));
    let jobs = (1..).zip(&kinds).map(|(priority, kind)| job(kind, priority));
    let mut yard = Yard::colony(Map::open(30, 30));
    let ids = yard.settle(chooser([idle()].into_iter().chain(jobs).collect(), &kinds.join(", ")), [middle([3, 3])]);
    yard.run(3.0);
    assert!(!yard.run_until(10.0, |yard| yard.world.stats().thoughts > 0));
    let bench = yard.site(SiteSettings::of_kind("bench 0"), [20, 20]);
    assert!(yard.run_until(1.1, |yard| yard.life(ids[0]).site == bench));
    assert_eq!((yard.life(ids[0]).reason, yard.life(ids[0]).failure), ("job", None));
}

#[test]
fn a_state_wins_when_its_score_passes_the_present_one_by_the_inertia() {
    let states =
        vec![idle(), scored("playing", &[("always", 30.0)]), scored("cooking", &[("always", 100.0), ("food", -1.0)])];
    let mut yard = Yard::colony(Map::open(10, 10));
    let needs = vec![Need::new("food", -10.0)];
    let id = yard.settle(Behavior { needs, inertia: 15.0, ..chooser(states, "") }, [middle([3, 3])])[0];
    yard.run(2.0);
    assert_eq!(yard.life(id).state, "playing");
    assert!(yard.run_until(60.0, |yard| yard.life(id).state == "cooking"));
    assert!((53.5..=55.0).contains(&yard.value(id, "food")), "{}", yard.value(id, "food"));
}

#[test]
fn conditions_compare_values_and_follow_a_derived_one_through_a_group_of_states() {
    let mood = Need { derived_from: pairs(&[("food", 0.5), ("fun", 0.25), ("always", 5.0)]), ..Need::new("mood", 0.0) };
    let needs = vec![Need::new("food", -10.0), Need { initial: [60.0; 2], ..Need::new("fun", 0.0) }, mood];
    let calm = |name| State { groups: vec!["calm".into()], ..State::new(name, Action::Wait) };
    let states = vec![calm("idle"), calm("peckish"), State::new("raging", Action::Wait)];
    let transitions =
        vec![Transition::new("idle", "peckish", "food < fun", 0), Transition::new("calm", "raging", "mood < 35", 0)];
    let mut yard = Yard::colony(Map::open(10, 10));
    let id = yard.settle(Behavior { needs, transitions, ..chooser(states, "") }, [middle([3, 3])])[0];
    for (state, food) in [("peckish", 60.0), ("raging", 30.0)] {
        assert!(yard.run_until(60.0, |yard| yard.life(id).state == state));
        assert!((food - 1.5..=food).contains(&yard.value(id, "food")), "{state}: {}", yard.value(id, "food"));
    }
    assert!(
        yard.world
            .apply(Command::SetValues { ids: vec![id], name: "mood".into(), values: vec![1.0], add: false })
            .is_err()
    );
}

#[test]
fn each_shift_keeps_its_own_timetable() {
    let states = vec![idle(), scored("working", &[("scheduled work", 50.0)])];
    let timetable = vec![(8.0, "work".into()), (12.0, "free".into())];
    let mut yard = Yard::colony(Map::open(10, 10));
    let ids = yard.settle(Behavior { timetable, ..chooser(states, "") }, [middle([3, 3]), middle([6, 6])]);
    yard.apply(Command::SetTimetable {
        ids: vec![ids[1]],
        timetable: vec![(22.0, "work".into()), (2.0, "free".into())],
    });
    for _ in 0..48 {
        yard.run(5.0);
        let hour = yard.world.date().time_of_day();
        if (0.2..0.8).contains(&hour.fract()) {
            let working = ids.iter().map(|&id| yard.life(id).state == "working");
            assert!(working.eq([(8.0..12.0).contains(&hour), !(2.0..22.0).contains(&hour)]), "at {hour}");
        }
    }
}

#[test]
fn a_skill_multiplies_work_and_grows_with_it_and_completions_name_their_workers() {
    let craft = Need { max: 5.0, initial: [1.0; 2], ..Need::new("craft", 0.0) };
    let work = State { skill: "craft".into(), rates: pairs(&[("craft", 0.01)]), ..job("loom", 1) };
    let mut yard = Yard::colony(Map::open(30, 10));
    let looms = [5, 25].map(|x| yard.site(SiteSettings { work: 0.5, ..SiteSettings::of_kind("loom") }, [x, 5]));
    let ids = yard.settle(
        Behavior { needs: vec![craft], ..chooser(vec![idle(), work], "loom") },
        [middle([5, 4]), middle([25, 4])],
    );
    yard.set_value(&ids[1..], "craft", 3.0);
    yard.run(102.0);
    let done =
        [0, 1].map(|own| yard.events.completed_by.iter().filter(|&&pair| pair == (looms[own], ids[own])).count());
    assert!((20..=21).contains(&done[0]) && (60..=62).contains(&done[1]), "{done:?}");
    assert_eq!(done[0] + done[1], yard.events.completed.len());
    assert!((yard.value(ids[0], "craft") - 1.1).abs() < 0.005);
}

#[test]
fn each_cause_of_idleness_has_its_own_failure_which_ends_with_the_cause() {
    let mill = || SiteSettings { work: 9.0, ..SiteSettings::of_kind("mill") };
    for (failure, site) in [
        (Failure::NoSiteExists, None),
        (Failure::SiteDisabled, Some((SiteSettings { enabled: false, ..mill() }, [40, 25]))),
        (Failure::NoSiteFree, Some((SiteSettings { capacity: 0, ..mill() }, [40, 25]))),
        (Failure::Empty, Some((SiteSettings { inputs: pairs(&[("wheat", 1.0)]), ..mill() }, [40, 25]))),
        (Failure::SiteUnreachable, Some((mill(), [55, 35]))),
        (Failure::OutOfRange, Some((mill(), [2, 2]))),
    ] {
        for scores in [Vec::new(), pairs(&[("always", 9.0)])] {
            let mut yard = Yard::colony(walled());
            site.clone().map(|(settings, cell)| yard.site(settings, cell));
            let first = (!scores.is_empty()).then(idle);
            let grind = State { search_range: 20.0, scores, ..job("mill", 0) };
            let id = yard.settle(chooser(first.into_iter().chain([grind]).collect(), "mill"), [middle([45, 28])])[0];
            yard.run(3.0);
            assert_eq!(yard.life(id).failure, Some(failure));
            let sound = yard.site(mill(), [44, 26]);
            yard.run(2.2);
            assert_eq!((yard.life(id).site, yard.life(id).failure), (sound, None), "after {failure:?}");
        }
    }
}

#[test]
fn explaining_names_every_choice_and_changes_nothing() {
    let (mut asked, mut left) = (MARKET.world(), MARKET.world());
    for tick in (10..900).step_by(45) {
        MARKET.run_to(&mut asked, tick);
        MARKET.run_to(&mut left, tick);
        for id in asked.agents(&[]).into_iter().take(30) {
            let text = asked.explain(id).join(" ");
            for name in [asked.life(id).unwrap().state, "dining", "snacking", "resting", "baking", "farming"] {
                assert!(text.contains(&format!("\"{name}\"")), "{name} is not in: {text}");
            }
        }
    }
    assert!(asked.save(&[]) == left.save(&[]));
}

#[test]
fn an_option_that_an_action_ignores_is_named_and_the_presets_have_none() {
    let state = State { good: "wood".into(), range: 3.0, ..job("mill", 1) };
    assert_eq!(state.ignored_options(), ["good", "range"]);
    for preset in [Behavior::farmer(), Behavior::guard(), Behavior::chase(), Behavior::idle()] {
        assert_eq!(preset.advice(), [""; 0]);
    }
    let bad = chooser(vec![scored("sulking", &[("hapiness", 1.0)])], "");
    assert!(Character::from(bad).validate().unwrap_err().to_string().contains("hapiness"));
}

#[test]
fn a_job_that_is_forbidden_just_after_it_was_taken_ends_and_a_chaser_chooses_too() {
    let mut yard = Yard::colony(Map::open(30, 30));
    yard.site(SiteSettings::of_kind("mill"), [20, 20]);
    let ids =
        yard.settle(chooser(vec![State::new("chasing", Action::Chase), job("mill", 1)], "mill"), [middle([3, 3])]);
    assert!(yard.run_until(1.1, |yard| yard.life(ids[0]).state == "mill"));
    yard.apply(Command::SetPriorities { ids: ids.clone(), priorities: vec![("mill".into(), 0)] });
    yard.run(2.5);
    assert_eq!(yard.life(ids[0]).state, "chasing");
}
