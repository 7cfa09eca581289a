//! `ThrongState`.

use godot::classes::{Engine, IResource};
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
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
    /// One state of a [ThrongBehavior]: something that an agent can be doing. If the action happens at a site, the
    /// agent first claims the site and walks there.
    ///
    /// Hours are on the game's clock. Ranges are in metres. In 2D, a metre is [member ThrongWorld2D.pixels_per_unit]
    /// pixels.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongState {
        base: Base<Resource>,
    }
    properties {
        /// The state's name, by which transitions and scripts refer to it.
        #[export]
        name, set_state_name: GString = GString::new();
        /// What an agent does in this state, as one of the [code]ACTION[/code] constants.
        #[export(enum = (
            Wait, Wander, Go, Work, Eat, Sleep, Take, Deliver, Chase, Flee, Script, Attack, Haul, Drop, Meet, Rescue,
            AwaitRescue, Follow
        ))]
        action, set_action: i64 = Self::ACTION_WAIT;
        /// Which site an agent uses in this state, as one of the [code]PLACE[/code] constants.
        #[export(enum = (Nearest, Home, Workplace, Carried))]
        place, set_place: i64 = Self::PLACE_NEAREST;
        /// The kind of site that an agent uses in this state, or several kinds separated by commas. Each must be in
        /// [member ThrongBehavior.site_kinds], or be "ground", which is the kind for dropped goods.
        #[export]
        kind, set_kind: GString = GString::new();
        /// How far an agent looks for a site, a patient to rescue or a leader to follow, in metres. 0 means no limit,
        /// except that a leader must then be within 100 m.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        search_range, set_search_range: f64 = 0.0;
        /// How long one round of the action takes, in hours of the game's clock.
        #[export(range = (0.0, 24.0, 0.01, or_greater, suffix = "h"))]
        duration, set_duration: f64 = usual().duration;
        /// The fraction by which each round may be shorter or longer than [member duration], at random.
        #[export(range = (0.0, 1.0, 0.01))]
        jitter, set_jitter: f64 = usual().jitter;
        /// How far an agent wanders, flees or looks for someone to meet, in metres. For [constant ACTION_FOLLOW], how
        /// near the agent stays to its leader.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        range, set_range: f64 = decimal(usual().range);
        /// The fewest ticks between two evaluations of an agent's behaviour in this state. At 0 the interval is
        /// automatic: 1 tick for chasing, fleeing and attacking, 5 while walking or queuing, and otherwise 20.
        #[export(range = (0.0, 600.0, 1.0, or_greater))]
        think_interval, set_think_interval: i64 = 0;
        /// For [constant ACTION_FOLLOW], the job name of the agents to follow. [method ThrongWorld3D.set_job] gives
        /// agents a job name.
        #[export]
        leader, set_leader: GString = GString::new();

        /// Utility AI: an agent chooses the state with the best score, among those that it can carry out. If empty,
        /// this state has no score.
        ///
        /// The score is the sum of each key's value times its weight:
        /// [code]{"always": 100, "food": -1, "distance": -0.1, "time 12:00-13:00": 20}[/code]. The key
        /// [code]always[/code] counts as 1, and [code]distance[/code] is the metres to the state's site. A need or a
        /// field counts as its value. A condition counts as 1 while it is true.
        #[export_group(name = "Choosing")]
        #[export]
        scores, set_scores: VarDictionary = VarDictionary::new();
        /// Above 0, makes this state a job, and sets each new agent's priority for that job. Of the jobs that an agent
        /// can do now, it takes the one with the highest priority, and on a tie the nearest.
        /// [method ThrongWorld3D.set_priorities] gives single agents their own priorities.
        #[export(range = (0.0, 255.0))]
        job_priority, set_job_priority: i64 = 0;
        /// A condition that must be true for an agent to choose this state by its score or as a job.
        /// [member ThrongTransition.condition] shows how to write conditions. An agent that is already in the state
        /// stays when the condition turns false, so put what should end the state in [member scores].
        #[export]
        condition, set_condition: GString = GString::new();
        /// The names of the state groups that this state belongs to, separated by commas. In
        /// [member ThrongTransition.from], such a name stands for all the states in that group. Every job is in the
        /// group "jobs".
        #[export]
        groups, set_groups: GString = GString::new();

        /// The good that an agent takes, eats, hauls or drops. If empty, the agent hauls or drops any good.
        #[export_group(name = "Goods and Needs")]
        #[export]
        good, set_good: GString = GString::new();
        /// How much of the good an agent takes, hauls, or eats in one round. For [constant ACTION_WORK], how many
        /// workers the agent counts as.
        #[export(range = (0.001, 100.0, 0.001, or_greater))]
        amount, set_amount: f64 = usual().amount;
        /// For taking and hauling, the kinds of site that the goods are destined for. For eating, the kinds of site
        /// that supply the food, without the agent going there.
        #[export]
        other_kind, set_other_kind: GString = GString::new();
        /// For [constant ACTION_EAT], the name of the need that eating fills.
        #[export]
        need, set_need: GString = GString::new();
        /// For [constant ACTION_EAT], how much one round of eating adds to the [member need].
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        gain, set_gain: f64 = usual().gain;
        /// Overrides how much needs change per hour in this state: [code]{"rest": 12}[/code]. For most actions, the
        /// rates apply only once the agent has reached its place. For going, wandering, fleeing, hauling and rescuing,
        /// they apply on the way too.
        #[export]
        rates, set_rates: VarDictionary = VarDictionary::new();
        /// The name of a need or a field that multiplies an agent's speed at working, loading and unloading. Its value
        /// is read at the start of each round. For a skill that grows with practice, use a need and give it a rate in
        /// [member rates].
        #[export]
        skill, set_skill: GString = GString::new();
    }
    impl {
        /// The agent stands still. The state is [code]done[/code] after [member duration], unless that is 0.
        #[constant]
        const ACTION_WAIT: i64 = 0;
        /// The agent walks to a random point, stands there for [member duration], and repeats. The points are within
        /// [member range] of its home or workplace, as [member place] says, or else of the agent itself.
        #[constant]
        const ACTION_WANDER: i64 = 1;
        /// The agent walks to a site. The state is [code]done[/code] when it arrives.
        #[constant]
        const ACTION_GO: i64 = 2;
        /// The agent adds work progress to a site. The state is [code]done[/code] at each completion of the site's
        /// work, and after each [member duration].
        #[constant]
        const ACTION_WORK: i64 = 3;
        /// In each round, the agent uses up [member amount] of [member good], and adds [member gain] to its
        /// [member need]. It repeats until the need is full.
        #[constant]
        const ACTION_EAT: i64 = 4;
        /// The agent sleeps, so it costs no CPU time and does not block other agents. Damage ends the state as
        /// [code]failed[/code].
        #[constant]
        const ACTION_SLEEP: i64 = 5;
        /// The agent picks up [member good] at a site, to a maximum of [member amount].
        #[constant]
        const ACTION_TAKE: i64 = 6;
        /// The agent puts the goods that it carries into a site.
        #[constant]
        const ACTION_DELIVER: i64 = 7;
        /// The agent chases the nearest target.
        #[constant]
        const ACTION_CHASE: i64 = 8;
        /// The agent runs from the nearest hostile target or agent. The state is [code]done[/code] while no enemy is
        /// within [member range].
        #[constant]
        const ACTION_FLEE: i64 = 9;
        /// The agent does only what scripts order. Entering the state always emits
        /// [signal ThrongWorld3D.agents_entered_state]. [method ThrongWorld3D.release] makes the state
        /// [code]done[/code].
        #[constant]
        const ACTION_SCRIPT: i64 = 10;
        /// The agent fights the enemies that it notices, with its group's attack.
        #[constant]
        const ACTION_ATTACK: i64 = 11;
        /// The agent carries one load of up to [member amount]. It takes the load from a site of [member kind] to a
        /// site of [member other_kind] that asks for the good. Loading and unloading each take [member duration].
        #[constant]
        const ACTION_HAUL: i64 = 12;
        /// The agent drops [member good] on the ground. If no good is named, it drops everything that it carries.
        #[constant]
        const ACTION_DROP: i64 = 13;
        /// The agent walks to another agent within [member range] that wants to meet, or else waits for one. The two
        /// face each other for [member duration].
        #[constant]
        const ACTION_MEET: i64 = 14;
        /// The agent carries another agent that is in [constant ACTION_AWAIT_RESCUE] to a site of [member kind].
        #[constant]
        const ACTION_RESCUE: i64 = 15;
        /// The agent stays where it is until a rescuer carries it to a site, and then sleeps there. See
        /// [constant ACTION_RESCUE].
        #[constant]
        const ACTION_AWAIT_RESCUE: i64 = 16;
        /// The agent stays within [member range] of the nearest agent whose job name is [member leader].
        #[constant]
        const ACTION_FOLLOW: i64 = 17;

        /// The agent uses the best available site of [member kind]. If the site that it has just used is suitable, it
        /// keeps that one.
        #[constant]
        const PLACE_NEAREST: i64 = 0;
        /// The agent uses its home. An agent with no home takes the best available site of [member kind] as its
        /// permanent home.
        #[constant]
        const PLACE_HOME: i64 = 1;
        /// The agent uses its workplace. An agent with no workplace takes the best available site of [member kind] as
        /// its permanent workplace.
        #[constant]
        const PLACE_WORKPLACE: i64 = 2;
        /// For [constant ACTION_EAT]: the agent eats the goods that it carries, and uses no site.
        #[constant]
        const PLACE_CARRIED: i64 = 3;
    }
}

#[godot_api]
impl IResource for ThrongState {
    /// The inspector shows only the options that the action uses, and any other that has been set.
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if self.define().is_ok_and(|state| state.needless_options().contains(&name.as_str())) {
            property.usage = PropertyUsageFlags::NO_EDITOR;
        }
    }
}

impl ThrongState {
    fn accept(&mut self, name: &str) -> bool {
        self.base().clone().set_name(&self.name);
        if ["action", "place"].contains(&name) && Engine::singleton().is_editor_hint() {
            self.base().clone().call_deferred("notify_property_list_changed", &[]);
        }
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
