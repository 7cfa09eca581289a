//! `ThrongState`.

use throng::{Action, Place, State};

use super::{dictionary_of, note_edit};
use crate::prelude::*;

const ACTIONS: [Action; 18] = {
    use Action::*;
    [
        Wait,
        Wander,
        Go,
        Work,
        Eat,
        Sleep,
        Take,
        Deliver,
        Chase,
        Flee,
        Script,
        Attack,
        Haul,
        Drop,
        Meet,
        Rescue,
        AwaitRescue,
        Follow,
    ]
};
const PLACES: [Place; 4] = [Place::Nearest, Place::Home, Place::Workplace, Place::Carried];

fn usual() -> State {
    State::new("", Action::Wait)
}

fn number_of<T: PartialEq>(choice: T, choices: &[T]) -> i64 {
    choices.iter().position(|own| *own == choice).unwrap_or_default() as i64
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
        #[export(enum = (
            Wait, Wander, Go, Work, Eat, Sleep, Take, Deliver, Chase, Flee, Script, Attack, Haul, Drop, Meet, Rescue,
            AwaitRescue, Follow
        ))]
        action, set_action: i64 = Self::ACTION_WAIT;
        /// Which site it uses, as one of the [code]PLACE[/code] constants.
        #[export(enum = (Nearest, Home, Workplace, Carried))]
        place, set_place: i64 = Self::PLACE_NEAREST;
        /// The kind of that site, or several with commas between. Each must be among [member ThrongBehavior.site_kinds], or be
        /// "ground", which is that of dropped goods.
        #[export]
        kind, set_kind: GString = GString::new();
        /// How far it looks for a site, a patient or a leader. 0 is no limit, but 100 m for a leader.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        search_range, set_search_range: f64 = 0.0;
        /// How long one round of the action takes.
        #[export(range = (0.0, 24.0, 0.01, or_greater, suffix = "h"))]
        duration, set_duration: f64 = usual().duration;
        /// The share by which each round may be shorter or longer.
        #[export(range = (0.0, 1.0, 0.01))]
        jitter, set_jitter: f64 = usual().jitter;
        /// How far it wanders, flees or looks for someone to meet; or how near it keeps to a leader.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        range, set_range: f64 = decimal(usual().range);
        /// It thinks at most once in this many ticks. 0 is 1 for chasing and fleeing, 5 while walking, and otherwise
        /// 20.
        #[export(range = (0.0, 600.0, 1.0, or_greater))]
        think_interval, set_think_interval: i64 = 0;
        /// For [constant ACTION_FOLLOW], the job of those whom it follows. See [method ThrongWorld3D.set_job].
        #[export]
        leader, set_leader: GString = GString::new();

        /// With any entry, agents choose it when it has the best score and can be carried out. The score is the sum of
        /// each key times its weight: [code]{"always": 100, "food": -1, "distance": -0.1, "time 12:00-13:00": 20}[/code].
        /// A key is [code]always[/code], the [code]distance[/code] to its site in metres, a need, a field, or a condition,
        /// which counts 1 while it holds.
        #[export_group(name = "Choosing")]
        #[export]
        scores, set_scores: VarDictionary = VarDictionary::new();
        /// Above 0 it is a job, and this is a new agent's priority for it. An agent takes its open job with the highest
        /// priority, and of equals the nearest. See [method ThrongWorld3D.set_priorities].
        #[export(range = (0.0, 255.0))]
        job_priority, set_job_priority: i64 = 0;
        /// It can be chosen by its score, or as a job, only while this holds. An agent that is in it already stays, so use
        /// [member scores] for what should end it. See [member ThrongTransition.condition].
        #[export]
        condition, set_condition: GString = GString::new();
        /// Names, with commas between, that stand for it and other states in [member ThrongTransition.from]. All jobs are
        /// in the group "jobs".
        #[export]
        groups, set_groups: GString = GString::new();

        /// What is taken, eaten, hauled or dropped. With none, it hauls or drops any good.
        #[export_group(name = "Goods and Needs")]
        #[export]
        good, set_good: GString = GString::new();
        /// How much is taken or hauled, or eaten in a round. For work, how many workers it counts as.
        #[export(range = (0.001, 100.0, 0.001, or_greater))]
        amount, set_amount: f64 = usual().amount;
        /// For taking and hauling, the kinds of site that the goods are for. For eating, those whose stock is drawn on from
        /// afar.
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
        /// The need or field that multiplies the pace of its work, loading and unloading. A need with a rate in
        /// [member rates] grows with practice. It is read at the start of each round.
        #[export]
        skill, set_skill: GString = GString::new();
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
        /// Carries one load of up to [member amount] from a site of [member kind] to one of [member other_kind] that asks
        /// for it. Loading and unloading each take [member duration].
        #[constant]
        const ACTION_HAUL: i64 = 12;
        /// Puts [member good] on the ground, or with none all that it carries.
        #[constant]
        const ACTION_DROP: i64 = 13;
        /// Goes to another within [member range] who wants to meet, or waits for one. They face each other for
        /// [member duration].
        #[constant]
        const ACTION_MEET: i64 = 14;
        /// Carries an agent in [constant ACTION_AWAIT_RESCUE] to a site of [member kind].
        #[constant]
        const ACTION_RESCUE: i64 = 15;
        /// Stays where it is until it is carried to a site, and sleeps there.
        #[constant]
        const ACTION_AWAIT_RESCUE: i64 = 16;
        /// Keeps within [member range] of the nearest agent whose job is [member leader].
        #[constant]
        const ACTION_FOLLOW: i64 = 17;

        /// The site that it has just used if that suits, or else the best available one of [member kind].
        #[constant]
        const PLACE_NEAREST: i64 = 0;
        /// Its home. With none, it takes the best available site of [member kind] for good.
        #[constant]
        const PLACE_HOME: i64 = 1;
        /// Its workplace, likewise.
        #[constant]
        const PLACE_WORKPLACE: i64 = 2;
        /// For eating: no site, but what it carries.
        #[constant]
        const PLACE_CARRIED: i64 = 3;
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
            search_range: decimal(state.search_range),
            leader: (&state.leader).into(),
            scores: dictionary_of(&state.scores),
            job_priority: state.job_priority.into(),
            condition: (&state.condition).into(),
            groups: (&state.groups.join(", ")).into(),
            skill: (&state.skill).into(),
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
        let groups = self.groups.to_string();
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
            scores: to_pairs("scores", &self.scores)?,
            condition: self.condition.to_string(),
            groups: groups.split(',').map(str::trim).filter(|group| !group.is_empty()).map(String::from).collect(),
            job_priority: to_byte("job_priority", self.job_priority)?,
            skill: self.skill.to_string(),
            search_range: self.search_range as f32,
            leader: self.leader.to_string(),
        })
    }
}
