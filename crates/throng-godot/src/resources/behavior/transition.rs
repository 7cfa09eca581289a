//! `ThrongTransition`.

use throng::Transition;

use super::note_edit;
use crate::prelude::*;

checked_class! {
    /// A rule of a [ThrongBehavior] that moves an agent from one state to another when a condition is true.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongTransition {
        base: Base<Resource>,
    }
    properties {
        /// The states that the transition leads from, separated by commas. A name from [member ThrongState.groups]
        /// stands for all the states in that group. [code]*[/code] means every state except [member to], and
        /// [code]!name[/code] leaves a state out.
        #[export]
        from, set_from: GString = "*".into();
        /// The name of the state that the transition leads to.
        #[export]
        to, set_to: GString = GString::new();
        /// The condition that triggers the transition. If empty, it is always true. Join terms with [code]and[/code]
        /// and [code]or[/code], and negate a term with [code]not[/code]. These are examples of terms:
        ///
        /// ```text
        /// food < 30      food is hungry      health <= 20      time 22:00-07:00
        /// after 5s       after 30min         after 2h          chance 0.25
        /// arrived        done                failed            told alarm
        /// job is guard   carrying wood       carried >= 5      target within 10
        /// at home        has workplace       stock wood in site > 0
        /// fighting       attacked            enemy within 10
        /// sees enemy     heard
        /// food < fun     scheduled sleep     carried wood >= 5
        /// available canteen with bread within 50
        /// ```
        #[export]
        condition, set_condition: GString = GString::new();
        /// When the conditions of several transitions are true, the one with the highest priority is taken. On a tie,
        /// the first in [member ThrongBehavior.transitions] is taken.
        #[export(range = (0.0, 100.0, 1.0, or_less, or_greater))]
        priority, set_priority: i32 = 0;
    }
    impl {}
}

impl ThrongTransition {
    fn accept(&mut self, _: &str) -> bool {
        self.base().clone().set_name(&format!("{} → {}", self.from, self.to));
        note_edit()
    }

    pub(super) fn of(transition: &Transition) -> Gd<Self> {
        let named = transition.from.iter().cloned().chain(transition.from.is_empty().then(|| "*".into()));
        let from = Vec::from_iter(named.chain(transition.except.iter().map(|name| format!("!{name}")))).join(", ");
        let [from, to, condition] = [&from, &transition.to, &transition.when].map(GString::from);
        Gd::from_init_fn(|base| Self { base, from, to, condition, priority: transition.priority })
    }

    pub(super) fn define(&self) -> Transition {
        Transition::new(&self.from.to_string(), &self.to.to_string(), &self.condition.to_string(), self.priority)
    }
}
