//! Characters that between them have every action and every kind of term in a condition.

use throng::{Action, Behavior, Character, Need, Place, State, Transition};

/// Each is its states, where it leads, and when. The first has the highest priority.
fn transitions(list: &[(&str, &str, &str)]) -> Vec<Transition> {
    list.iter().map(|&(from, to, when)| Transition::new(from, to, when, 0)).collect()
}

/// A state whose rounds last about `hours`.
fn timed(name: &str, action: Action, hours: f64) -> State {
    State { duration: hours, jitter: 0.3, ..State::new(name, action) }
}

/// Reports every state.
fn reporting(behavior: Behavior) -> Character {
    let reported = behavior.states.iter().map(|state| state.name.clone()).collect();
    Character { behavior: Some(behavior), fields: vec![("gold".into(), 0.0)], reported }
}

pub fn farmer() -> Character {
    reporting(Behavior::farmer())
}

/// Cuts and hauls wood, or by its job mills or builds. It eats at an inn, sleeps at home, and runs from enemies.
pub fn villager() -> Character {
    let bands = vec![("tired".into(), 0.0), ("fresh".into(), 40.0)];
    let needs = vec![
        Need { initial: [25.0, 100.0], bands, ..Need::new("energy", -5.0) },
        Need { initial: [20.0, 90.0], ..Need::new("food", -4.0) },
    ];
    let rest = vec![("energy".to_owned(), 60.0)];
    let states = vec![
        timed("idle", Action::Wait, 0.05),
        State {
            good: "wood".into(),
            amount: 3.0,
            other_kind: "store".into(),
            ..timed("chopping", Action::Take, 0.15).at(Place::Nearest, "tree")
        },
        timed("hauling", Action::Deliver, 0.05).at(Place::Nearest, "store"),
        State { amount: 1.5, ..timed("milling", Action::Work, 0.4).at(Place::Workplace, "mill") },
        State::new("building", Action::Work).at(Place::Nearest, "scaffold"),
        State {
            good: "food".into(),
            need: "food".into(),
            gain: 25.0,
            ..timed("dining", Action::Eat, 0.1).at(Place::Nearest, "inn")
        },
        State { need: "energy".into(), gain: 10.0, ..timed("snacking", Action::Eat, 0.05) },
        State { rates: rest.clone(), ..timed("napping", Action::Sleep, 0.5) },
        State { rates: rest, ..State::new("sleeping", Action::Sleep).at(Place::Home, "home") },
        State { range: 6.0, think_interval: 3, ..timed("strolling", Action::Wander, 0.05).at(Place::Home, "") },
        State::new("visiting", Action::Go).at(Place::Nearest, "desk"),
        State { range: 8.0, ..State::new("fleeing", Action::Flee) },
        State::new("summoned", Action::Script),
    ];
    let transitions = transitions(&[
        ("*, !sleeping, !fleeing", "fleeing", "enemy within 4 or attacked and health < 90"),
        ("strolling", "fleeing", "target within 6"),
        ("fleeing", "idle", "done or after 6 s"),
        ("*", "summoned", "told summon"),
        ("summoned", "idle", "done or arrived or after 8 s"),
        ("idle, strolling, milling", "sleeping", "time 22:00-05:00"),
        ("sleeping", "idle", "not time 22:00-05:00"),
        ("idle", "hauling", "carrying wood and carried >= 1"),
        ("idle", "dining", "food < 30 and stock food in inn > 0"),
        ("dining", "idle", "food >= 70 or after 150 min"),
        ("idle", "napping", "energy is tired and chance 0.5"),
        ("idle", "snacking", "energy <= 45"),
        ("snacking", "idle", "energy > 60"),
        ("idle", "milling", "job is miller and not carrying"),
        ("milling", "strolling", "has workplace and at workplace and stock plank in workplace >= 9 or after 3 h"),
        ("idle", "building", "job is builder"),
        ("idle", "visiting", "gold != 0"),
        ("visiting", "strolling", "arrived and at site"),
        ("idle", "strolling", "has home and stock wood in home > 2 or not has home and chance 0.2"),
        ("idle", "chopping", "done"),
        ("chopping", "hauling", "done and carrying"),
        ("chopping", "idle", "has site and stock wood in site == 0 and not carrying"),
        ("strolling", "idle", "after 40 min or at home"),
        ("hauling, napping, building", "idle", "done"),
        ("*", "idle", "failed"),
    ]);
    let site_kinds = ["home", "tree", "store", "mill", "scaffold", "inn", "desk"].map(String::from).to_vec();
    reporting(Behavior {
        needs,
        states,
        transitions,
        site_kinds,
        job: "woodcutter".into(),
        cooldown: 0.3,
        ..Behavior::default()
    })
}

/// A [`villager`] with its states and values in another order, one state changed, one gone, and another job.
pub fn reformed_villager() -> Character {
    let mut behavior = villager().behavior.expect("a villager has a behaviour");
    behavior.states.retain(|state| state.name != "snacking");
    behavior.transitions.retain(|transition| transition.to != "snacking" && transition.from != ["snacking"]);
    behavior.states[1].amount = 2.0;
    behavior.states[1..].reverse();
    behavior.needs.insert(0, Need::new("faith", -1.0));
    behavior.transitions.insert(0, Transition::new("idle", "visiting", "told pray", 5));
    behavior.job = "forester".into();
    reporting(behavior)
}

/// Stands guard, charges when it is told to or a target is near, and retreats when it is badly hurt.
pub fn soldier() -> Character {
    let states = vec![
        timed("guarding", Action::Attack, 0.05),
        State::new("charging", Action::Chase),
        State::new("retreating", Action::Flee),
        State::new("recovering", Action::Wait),
        State::new("ordered", Action::Script),
    ];
    let transitions = transitions(&[
        ("guarding, charging", "retreating", "health < 40 and attacked"),
        ("retreating", "recovering", "done or failed or after 3 s"),
        ("recovering", "guarding", "health >= 50 or after 3 s"),
        ("*", "ordered", "told rally"),
        ("ordered", "guarding", "done or after 5 s"),
        ("guarding", "charging", "told charge or done and not fighting and target within 25"),
        ("charging", "guarding", "fighting and after 4 s"),
    ]);
    reporting(Behavior { states, transitions, job: "soldier".into(), cooldown: 0.2, ..Behavior::default() })
}
