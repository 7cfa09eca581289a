//! The behaviours that come with Throng. They use nothing that a game's own cannot.

use super::{Action, Behavior, Need, Place, State, Transition};

impl Behavior {
    /// Chases the nearest target, as a group with no behaviour does.
    pub fn chase() -> Self {
        Self { states: vec![State::new("chasing", Action::Chase)], ..Self::default() }
    }

    /// Waits for orders, as a group with no behaviour does if it does not chase.
    pub fn idle() -> Self {
        Self { states: vec![State::new("idle", Action::Wait)], ..Self::default() }
    }

    /// Stands guard, and fights the enemies that it notices.
    pub fn guard() -> Self {
        Self { states: vec![State::new("guarding", Action::Attack)], job: "guard".into(), ..Self::default() }
    }

    /// Sleeps at a "home" from 22:00 to 07:00, works in a "field", and eats "food" from a "store" at home.
    pub fn farmer() -> Self {
        let bands = [("starving", 0.0), ("hungry", 10.0), ("satisfied", 30.0), ("full", 90.0)];
        let food = Need {
            initial: [55.0, 90.0],
            bands: bands.map(|(name, from)| (name.into(), from)).to_vec(),
            ..Need::new("food", -4.0)
        };
        let at_home = |name, action| State::new(name, action).at(Place::Home, "home");
        let at_work = |name, action| State::new(name, action).at(Place::Workplace, "field");
        let hunger = |rate| vec![("food".into(), rate)];
        let states = vec![
            State::new("idle", Action::Wait),
            State { rates: hunger(-2.0), ..at_home("sleeping", Action::Sleep) },
            State { duration: 0.15, jitter: 0.9, ..State::new("waking_up", Action::Wait) },
            State {
                good: "food".into(),
                need: "food".into(),
                other_kind: "store".into(),
                duration: 0.1,
                ..at_home("eating", Action::Eat)
            },
            State { duration: 1.0, jitter: 0.2, rates: hunger(-7.0), ..at_work("working", Action::Work) },
            at_home("walking_home", Action::Go),
            at_work("walking_to_field", Action::Go),
            at_home("going_to_bed", Action::Go),
        ];
        let transitions = [
            ("*, !eating", "walking_home", "food is starving and has home and stock food in store > 0", 50),
            ("walking_home, going_to_bed", "eating", "arrived and food < 30 and stock food in store > 0", 40),
            ("idle, working, walking_to_field", "going_to_bed", "time 22:00-07:00", 30),
            ("idle, walking_to_field", "walking_home", "food < 30 and has home and stock food in store > 0", 20),
            ("idle", "walking_home", "not has home", 20),
            ("working", "walking_home", "done and food < 30 and has home and stock food in store > 0", 20),
            ("going_to_bed", "sleeping", "arrived", 10),
            ("walking_to_field", "working", "arrived", 10),
            ("sleeping", "waking_up", "time 07:00-22:00 or failed", 10),
            ("idle", "walking_to_field", "time 07:00-22:00", 10),
            ("eating", "idle", "food is full", 10),
            ("waking_up, walking_home", "idle", "done", 0),
            ("*", "idle", "failed", 0),
        ];
        let transitions =
            transitions.map(|(from, to, when, priority)| Transition::new(from, to, when, priority)).to_vec();
        Self { needs: vec![food], states, transitions, job: "farmer".into(), ..Self::default() }
    }
}
