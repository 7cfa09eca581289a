//! The parts of a behaviour: needs, states and transitions. They hold anything, and the behaviour is checked as a
//! whole.

use throng::{Action, Need, Place, State, Transition};

use super::note_edit;
use crate::prelude::*;

const ACTIONS: [Action; 12] = {
    use Action::{Attack, Chase, Deliver, Eat, Flee, Go, Script, Sleep, Take, Wait, Wander, Work};
    [Wait, Wander, Go, Work, Eat, Sleep, Take, Deliver, Chase, Flee, Script, Attack]
};
const PLACES: [Place; 3] = [Place::Nearest, Place::Home, Place::Workplace];

fn usual() -> State {
    State::new("", Action::Wait)
}

fn number_of<T: PartialEq>(choice: T, choices: &[T]) -> i64 {
    choices.iter().position(|own| *own == choice).unwrap_or_default() as i64
}

fn dictionary_of(pairs: &[(String, f64)]) -> VarDictionary {
    from_pairs(pairs.iter().map(|pair| (&*pair.0, pair.1)))
}

checked_class! {
    /// A value such as food or rest, which changes steadily on the game's clock and costs no time meanwhile.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongNeed {
        base: Base<Resource>,
    }
    properties {
        /// What conditions and scripts call it.
        #[export]
        name, set_need_name: GString = GString::new();
        /// It runs from 0 to this.
        #[export(range = (0.01, 1000.0, 0.01, or_greater))]
        maximum, set_maximum: f64 = 100.0;
        /// A new agent's value is a share of the maximum between these two.
        #[export]
        initial, set_initial: Vector2 = Vector2::ONE;
        /// What it gains in an hour, unless a state says otherwise. Most needs lose.
        #[export(range = (-100.0, 100.0, 0.01, or_less, or_greater, suffix = "/h"))]
        rate, set_rate: f64 = 0.0;
        /// Names for its ranges, each with the value at which it starts: [code]{"hungry": 0, "fed": 30}[/code].
        #[export]
        bands, set_bands: VarDictionary = VarDictionary::new();
    }
    impl {}
}

impl ThrongNeed {
    fn accept(&mut self, _: &str) -> bool {
        self.base().clone().set_name(&self.name);
        note_edit()
    }

    pub(super) fn of(need: &Need) -> Gd<Self> {
        let [least, most] = need.initial.map(|value| (value / need.max) as f32);
        let (name, maximum, rate, bands) = ((&need.name).into(), need.max, need.rate, dictionary_of(&need.bands));
        Gd::from_init_fn(|base| Self { base, name, maximum, initial: Vector2::new(least, most), rate, bands })
    }

    pub(super) fn define(&self) -> Result<Need, String> {
        if !self.initial.to_array().iter().all(|share| (0.0..=1.0).contains(share)) {
            return Err(format!("initial is {}; use two shares of the maximum, from 0 to 1", self.initial));
        }
        let (initial, bands) =
            (self.initial.to_array().map(|share| decimal(share) * self.maximum), to_pairs("bands", &self.bands)?);
        Ok(Need { name: self.name.to_string(), max: self.maximum, initial, rate: self.rate, bands })
    }
}

checked_class! {
    /// One thing that an agent can be doing. An action that happens at a site begins with claiming it and going there.
    ///
    /// Hours are on the game's clock. Ranges are in metres, which in 2D are [member ThrongWorld2D.pixels_per_unit].
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongState {
        base: Base<Resource>,
    }
    properties {
        /// What transitions and scripts call it.
        #[export]
        name, set_state_name: GString = GString::new();
        /// What it does, as one of the [code]ACTION[/code] constants.
        #[export(enum = (Wait, Wander, Go, Work, Eat, Sleep, Take, Deliver, Chase, Flee, Script, Attack))]
        action, set_action: i64 = Self::ACTION_WAIT;
        /// Which site it uses, as one of the [code]PLACE[/code] constants.
        #[export(enum = (Nearest, Home, Workplace))]
        place, set_place: i64 = Self::PLACE_NEAREST;
        /// The kind of that site, which must be among [member ThrongBehavior.site_kinds].
        #[export]
        kind, set_kind: GString = GString::new();
        /// How long one round of the action takes.
        #[export(range = (0.0, 24.0, 0.01, or_greater, suffix = "h"))]
        duration, set_duration: f64 = usual().duration;
        /// The share by which each round may be shorter or longer.
        #[export(range = (0.0, 1.0, 0.01))]
        jitter, set_jitter: f64 = usual().jitter;
        /// How far it wanders or flees.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        range, set_range: f64 = decimal(usual().range);
        /// It thinks at most once in this many ticks. 0 is 1 for chasing and fleeing, 5 while walking, and otherwise
        /// 20.
        #[export(range = (0.0, 600.0, 1.0, or_greater))]
        think_interval, set_think_interval: i64 = 0;

        /// What is taken or eaten.
        #[export_group(name = "Goods and Needs")]
        #[export]
        good, set_good: GString = GString::new();
        /// How much is taken, or eaten in a round. For work, how many workers it counts as.
        #[export(range = (0.001, 100.0, 0.001, or_greater))]
        amount, set_amount: f64 = usual().amount;
        /// For taking, the kind of site that the goods are for, which is claimed too. For eating, the kind whose stock
        /// is drawn on from afar.
        #[export]
        other_kind, set_other_kind: GString = GString::new();
        /// The need that eating fills.
        #[export]
        need, set_need: GString = GString::new();
        /// By how much in a round.
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        gain, set_gain: f64 = usual().gain;
        /// What needs gain in an hour while it is doing this, and not just on its way: [code]{"rest": 12}[/code].
        #[export]
        rates, set_rates: VarDictionary = VarDictionary::new();
    }
    impl {
        /// Stands. It is [code]done[/code] after [member duration], if that is not 0.
        #[constant]
        const ACTION_WAIT: i64 = 0;
        /// Walks to a random point within [member range] of its home or workplace, or else of itself, and stands for
        /// [member duration]; over and over.
        #[constant]
        const ACTION_WANDER: i64 = 1;
        /// Goes to a site.
        #[constant]
        const ACTION_GO: i64 = 2;
        /// Adds progress to a site. It is [code]done[/code] with each completion, and after each [member duration].
        #[constant]
        const ACTION_WORK: i64 = 3;
        /// Uses up [member amount] of [member good] for [member gain] in [member need], round by round until full.
        #[constant]
        const ACTION_EAT: i64 = 4;
        /// Costs no time and is in nobody's way. Damage ends it as [code]failed[/code].
        #[constant]
        const ACTION_SLEEP: i64 = 5;
        /// Picks up as much as [member amount] of [member good].
        #[constant]
        const ACTION_TAKE: i64 = 6;
        /// Puts down what it carries.
        #[constant]
        const ACTION_DELIVER: i64 = 7;
        /// Chases the nearest target.
        #[constant]
        const ACTION_CHASE: i64 = 8;
        /// Runs from the nearest hostile target or agent. It is [code]done[/code] while that is out of [member range].
        #[constant]
        const ACTION_FLEE: i64 = 9;
        /// Does only what scripts order. Entering it is always reported, and releasing it makes it [code]done[/code].
        #[constant]
        const ACTION_SCRIPT: i64 = 10;
        /// Fights the enemies that it notices, with its group's attack.
        #[constant]
        const ACTION_ATTACK: i64 = 11;

        /// The site that it has just used if that suits, or else the best available one of [member kind].
        #[constant]
        const PLACE_NEAREST: i64 = 0;
        /// Its home. With none, it takes the best available site of [member kind] for good.
        #[constant]
        const PLACE_HOME: i64 = 1;
        /// Its workplace, likewise.
        #[constant]
        const PLACE_WORKPLACE: i64 = 2;
    }
}

impl ThrongState {
    fn accept(&mut self, _: &str) -> bool {
        self.base().clone().set_name(&self.name);
        note_edit()
    }

    pub(super) fn of(state: &State) -> Gd<Self> {
        let [name, kind, good, other_kind, need] =
            [&state.name, &state.kind, &state.good, &state.other_kind, &state.need].map(GString::from);
        let &State { duration, jitter, amount, gain, .. } = state;
        let (action, place) = (number_of(state.action, &ACTIONS), number_of(state.place, &PLACES));
        let (range, think_interval, rates) =
            (decimal(state.range), state.think_interval.into(), dictionary_of(&state.rates));
        Gd::from_init_fn(|base| Self {
            base,
            name,
            action,
            place,
            kind,
            duration,
            jitter,
            range,
            think_interval,
            good,
            amount,
            other_kind,
            need,
            gain,
            rates,
        })
    }

    pub(super) fn define(&self) -> Result<State, String> {
        let [name, kind, good, other_kind, need] =
            [&self.name, &self.kind, &self.good, &self.other_kind, &self.need].map(GString::to_string);
        let &Self { duration, jitter, amount, gain, .. } = self;
        let (action, place) =
            (to_choice("action", self.action, "ACTION", &ACTIONS)?, to_choice("place", self.place, "PLACE", &PLACES)?);
        let (think_interval, rates) =
            (to_count("think_interval", self.think_interval)?, to_pairs("rates", &self.rates)?);
        Ok(State {
            name,
            action,
            place,
            kind,
            other_kind,
            good,
            amount,
            need,
            gain,
            duration,
            jitter,
            range: self.range as f32,
            rates,
            think_interval,
        })
    }
}

checked_class! {
    /// When an agent changes its state.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongTransition {
        base: Base<Resource>,
    }
    properties {
        /// The states that it applies in, with commas between. [code]*[/code] is every state but [member to], and
        /// [code]!name[/code] leaves one out.
        #[export]
        from, set_from: GString = "*".into();
        /// The state that it leads to.
        #[export]
        to, set_to: GString = GString::new();
        /// Terms joined by [code]and[/code] and [code]or[/code], each perhaps after [code]not[/code]. If empty, it
        /// holds.
        /// [codeblock lang=text]
        /// food < 30      food is hungry      health <= 20      time 22:00-07:00
        /// after 5s       after 30min         after 2h          chance 0.25
        /// arrived        done                failed            told alarm
        /// job is guard   carrying wood       carried >= 5      target within 10
        /// at home        has workplace       stock wood in site > 0
        /// fighting       attacked            enemy within 10
        /// [/codeblock]
        #[export]
        condition, set_condition: GString = GString::new();
        /// Of those that hold, the highest is taken, and of equals the first.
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
