//! Options that have no effect where they are set.

use super::{Action, Behavior, Place, State};

impl State {
    /// The names of the options that differ from their defaults, and that it makes no use of.
    pub fn ignored_options(&self) -> Vec<&'static str> {
        self.options().into_iter().filter(|&(_, is_set, is_used)| is_set && !is_used).map(|option| option.0).collect()
    }

    /// The names of the options that are at their defaults, and that its action has no use for at its place.
    pub fn needless_options(&self) -> Vec<&'static str> {
        // These give a use to the options that depend on them.
        let scores = vec![(String::new(), 0.0)];
        let eager = Self { duration: 1.0, scores, job_priority: 0, ..self.clone() };
        let options = self.options().into_iter().zip(eager.options());
        options.filter(|&((_, is_set, _), (_, _, is_used))| !is_set && !is_used).map(|(own, _)| own.0).collect()
    }

    /// Each option that not every state uses: its name, whether it is set, and whether it is used.
    fn options(&self) -> [(&'static str, bool, bool); 15] {
        use Action::*;
        let usual = Self::new(&self.name, self.action);
        let is = |actions: &[Action]| actions.contains(&self.action);
        let is_carried = self.place == Place::Carried;
        let visits = is(&[Go, Work, Eat, Sleep, Take, Deliver]) && !is_carried;
        let is_job = self.job_priority > 0;
        [
            ("place", self.place != usual.place, is(&[Go, Work, Eat, Sleep, Take, Deliver, Wander])),
            ("kind", self.kind != usual.kind, visits || is(&[Haul, Rescue])),
            ("other_kind", self.other_kind != usual.other_kind, is(&[Take, Eat, Haul]) && !is_carried),
            ("good", self.good != usual.good, is(&[Take, Eat, Deliver, Haul, Drop])),
            ("amount", self.amount != usual.amount, is(&[Work, Take, Eat, Haul])),
            ("need", self.need != usual.need, is(&[Eat])),
            ("gain", self.gain != usual.gain, is(&[Eat])),
            ("duration", self.duration != usual.duration, !is(&[Go, Rescue])),
            ("jitter", self.jitter != usual.jitter, !is(&[Go, Rescue]) && self.duration > 0.0),
            ("range", self.range != usual.range, is(&[Wander, Flee, Meet, Follow])),
            ("scores", self.scores != usual.scores, !is_job),
            ("condition", self.condition != usual.condition, is_job || !self.scores.is_empty()),
            ("skill", self.skill != usual.skill, is(&[Work, Take, Deliver, Haul])),
            ("search_range", self.search_range != usual.search_range, visits || is(&[Haul, Rescue, Follow])),
            ("leader", self.leader != usual.leader, is(&[Follow])),
        ]
    }
}

impl Behavior {
    /// A sentence for each state that has options which it ignores.
    pub fn advice(&self) -> Vec<String> {
        let advice = |state: &State| {
            let mut ignored = state.ignored_options();
            // One that takes a single good delivers whichever it has.
            let names_a_good = state.action == Action::Deliver && !state.good.is_empty();
            if names_a_good && self.inventory_size == 1 {
                ignored.push("good");
            }
            if ignored.is_empty() {
                return None;
            }
            Some(format!(
                "the state \"{}\" ignores its {}; leave that out, or change its action",
                state.name,
                ignored.join(" and ")
            ))
        };
        self.states.iter().filter_map(advice).collect()
    }
}
