//! `ThrongBehavior`. Its needs, states and transitions hold anything, and it is checked as a whole.

mod faults;
mod need;
mod state;
mod transition;

use godot::classes::ClassDb;
use need::ThrongNeed;
use state::ThrongState;
use throng::{Behavior, Need, State, Transition};
use transition::ThrongTransition;

use super::note_edit;
use crate::prelude::*;

fn dictionary_of(pairs: &[(String, f64)]) -> VarDictionary {
    from_pairs(pairs.iter().map(|pair| (&*pair.0, pair.1)))
}

checked_class! {
    /// A state machine for the agents of a group. No script runs for each agent, and an agent that is waiting costs no
    /// CPU time.
    ///
    /// ```gdscript
    /// var cutter := ThrongBehavior.new()
    /// cutter.add_state("cutting", ThrongState.ACTION_TAKE, {"kind": "tree", "good": "wood", "other_kind": "store"})
    /// cutter.add_state("hauling", ThrongState.ACTION_DELIVER, {"kind": "store"})
    /// cutter.add_transition("cutting", "hauling", "done")
    /// cutter.add_transition("hauling", "cutting", "done")
    /// group.behavior = cutter
    /// ```
    ///
    /// A group refuses a behaviour that names an unknown state, need or kind of site. In the editor, the group shows a
    /// warning. Changes during play take effect with the next tick. After changing an array or a dictionary in place,
    /// assign it again.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongBehavior {
        base: Base<Resource>,
    }
    properties {
        /// The needs that each agent has, such as food or rest. A behaviour has up to 32.
        #[export]
        needs, set_needs: Array<Option<Gd<ThrongNeed>>> = Array::new();
        /// The states that an agent can be in. A new agent starts in the first. A behaviour has up to 64.
        #[export]
        states, set_states: Array<Option<Gd<ThrongState>>> = Array::new();
        /// The rules that move an agent from one state to another. A behaviour has up to 1,024.
        #[export]
        transitions, set_transitions: Array<Option<Gd<ThrongTransition>>> = Array::new();
        /// The kinds of site that the behaviour's states and conditions may name. Add your own kinds here.
        #[export]
        site_kinds, set_site_kinds: PackedStringArray = Behavior::default().site_kinds.iter().map(GString::from).collect();
        /// The job name that a new agent starts with, which a condition such as [code]job is guard[/code] can test.
        /// [method ThrongWorld3D.set_job] changes it.
        #[export]
        job, set_job: GString = GString::new();
        /// The shortest time between two changes of an agent's state, in seconds.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        cooldown, set_cooldown: f64 = Behavior::default().cooldown.into();
        /// How many different goods an agent can carry at once, up to 64. A load that it hauls does not count.
        #[export(range = (1.0, 64.0))]
        inventory_size, set_inventory_size: i64 = 1;

        /// A bonus to the score of an agent's present state, so that the agent does not swing between two states. See
        /// [member ThrongState.scores].
        #[export_group(name = "Choosing")]
        #[export(range = (0.0, 100.0, 0.1, or_greater))]
        inertia, set_inertia: f64 = Behavior::default().inertia;
        /// The score of doing a job, written like [member ThrongState.scores]. All states with a
        /// [member ThrongState.job_priority] share this score when they compete with the other states. If empty, the
        /// score is 50.
        #[export]
        job_scores, set_job_scores: VarDictionary = VarDictionary::new();
        /// A daily schedule, which maps hours to words of your choice: [code]{7: "work", 22: "sleep"}[/code]. Each word
        /// applies from its hour until the next entry. A condition such as [code]scheduled work[/code] tests the
        /// present word. [method ThrongWorld3D.set_timetable] gives single agents their own timetable.
        #[export]
        timetable, set_timetable: VarDictionary = VarDictionary::new();
    }
    impl {
        /// Returns a new behaviour in which agents chase the nearest target, as they do in a group with no behaviour.
        #[func]
        fn chase() -> Gd<Self> {
            Self::of(&Behavior::chase())
        }

        /// Returns a new behaviour for farmers. Agents sleep at a "home" from 22:00 to 07:00, and work in a "field".
        /// When hungry, they go home and eat "food" from a "store". The states are idle, sleeping, waking_up, eating,
        /// working, walking_home, walking_to_field and going_to_bed.
        #[func]
        fn farmer() -> Gd<Self> {
            Self::of(&Behavior::farmer())
        }

        /// Returns a new behaviour in which agents stand guard. They attack the enemies that they notice or that hit
        /// them. The only state is "guarding".
        #[func]
        fn guard() -> Gd<Self> {
            Self::of(&Behavior::guard())
        }

        /// Adds a [ThrongNeed], and returns it. The need changes by [param rate] per hour of the game's clock.
        /// [param options] sets its other properties by name. Returns null if an option is invalid.
        #[func]
        fn add_need(
            &mut self,
            name: GString,
            rate: f64,
            #[opt(default = Options::default())] options: Options,
        ) -> Option<Gd<ThrongNeed>> {
            let need =
                self.with_options("add_need", ThrongNeed::of(&throng::Need::new(&name.to_string(), rate)), &options)?;
            self.needs.push(Some(&need));
            Some(need)
        }

        /// Adds a [ThrongState], and returns it. [param action] is one of that class's [code]ACTION[/code] constants.
        /// [param options] sets the state's other properties by name. Returns null if an option is invalid.
        #[func]
        fn add_state(
            &mut self,
            name: GString,
            action: i64,
            #[opt(default = Options::default())] options: Options,
        ) -> Option<Gd<ThrongState>> {
            let mut state = ThrongState::new_gd();
            state.set("name", &name.to_variant());
            state.set("action", &action.to_variant());
            let state = self.with_options("add_state", state, &options)?;
            self.states.push(Some(&state));
            Some(state)
        }

        /// Adds a [ThrongTransition], and returns it. An agent in one of the states [param from] changes to the state
        /// [param to] when [param condition] is true. [member ThrongTransition.condition] shows how to write
        /// conditions.
        #[func]
        fn add_transition(
            &mut self,
            from: GString,
            to: GString,
            #[opt(default = "")] condition: GString,
            #[opt(default = 0)] priority: i32,
        ) -> Gd<ThrongTransition> {
            let transition = ThrongTransition::of(&Transition::new(
                &from.to_string(),
                &to.to_string(),
                &condition.to_string(),
                priority,
            ));
            self.transitions.push(Some(&transition));
            note_edit();
            transition
        }

        /// The state called [param name], or null if there is none.
        #[func]
        fn get_state(&self, name: GString) -> Option<Gd<ThrongState>> {
            self.states.iter_shared().flatten().find(|state| state.get("name").to_string() == name.to_string())
        }
    }
}

impl ThrongBehavior {
    fn accept(&mut self, _: &str) -> bool {
        note_edit()
    }

    fn of(behavior: &Behavior) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            base,
            needs: behavior.needs.iter().map(|need| Some(ThrongNeed::of(need))).collect(),
            states: behavior.states.iter().map(|state| Some(ThrongState::of(state))).collect(),
            transitions: behavior.transitions.iter().map(|transition| Some(ThrongTransition::of(transition))).collect(),
            site_kinds: behavior.site_kinds.iter().map(GString::from).collect(),
            job: (&behavior.job).into(),
            cooldown: decimal(behavior.cooldown),
            inventory_size: behavior.inventory_size.into(),
            inertia: behavior.inertia,
            job_scores: VarDictionary::new(),
            timetable: from_timetable(&behavior.timetable),
        })
    }

    fn with_options<T: Inherits<Object>>(&self, call: &str, part: Gd<T>, options: &Options) -> Option<Gd<T>> {
        let mut object = part.clone().upcast::<Object>();
        let properties = ClassDb::singleton()
            .class_get_property_list_ex(&object.get_class().to_string())
            .no_inheritance(true)
            .done();
        let known = Vec::from_iter(
            properties.iter_shared().map(|property| property.at("name").to_string()).filter(|name| !name.contains(' ')),
        );
        for (key, value) in options.0.iter_shared() {
            let (key, kind) = (key.to_string(), value.get_type());
            let wanted = known.contains(&key).then(|| object.get(&key).get_type());
            let value = match (wanted, kind) {
                (Some(VariantType::FLOAT), VariantType::INT) => {
                    to_number(&key, &value).map(|number| number.to_variant())
                }
                (Some(VariantType::STRING), _) => to_text(&key, &value).map(|text| text.to_variant()),
                (Some(wanted), _) => (wanted == kind)
                    .then(|| value.clone())
                    .ok_or(format!("{key} is {value:?}; use a value of the type {wanted:?}")),
                (None, _) => Err(format!("there is no option \"{key}\"; use one of: {}", known.join(", "))),
            };
            object.set(&key, &value.map_err(|error| godot_error!("ThrongBehavior: {call}: {error}.")).ok()?);
        }
        note_edit().then_some(part)
    }

    /// None while it has no states, so that it can be given to a group and then filled.
    pub(crate) fn define(&self) -> Result<Option<Behavior>, String> {
        let needs = self.needs.iter_shared().flatten().map(|need| need.bind().define()).collect::<Result<_, _>>()?;
        let states =
            self.states.iter_shared().flatten().map(|state| state.bind().define()).collect::<Result<_, _>>()?;
        Ok(Some(self.define_with(needs, states)?).filter(|behavior| !behavior.states.is_empty()))
    }

    fn define_with(&self, needs: Vec<Need>, states: Vec<State>) -> Result<Behavior, String> {
        Ok(Behavior {
            needs,
            states,
            transitions: self
                .transitions
                .iter_shared()
                .flatten()
                .map(|transition| transition.bind().define())
                .collect(),
            site_kinds: self.site_kinds.as_slice().iter().map(GString::to_string).collect(),
            job: self.job.to_string(),
            cooldown: self.cooldown as f32,
            inertia: self.inertia,
            job_scores: if self.job_scores.is_empty() {
                Behavior::default().job_scores
            } else {
                to_pairs("job_scores", &self.job_scores)?
            },
            timetable: to_timetable(&self.timetable)?,
            inventory_size: to_count("inventory_size", self.inventory_size)?,
        })
    }
}
