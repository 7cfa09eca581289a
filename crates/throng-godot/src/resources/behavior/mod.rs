//! `ThrongBehavior`. Its needs, states and transitions hold anything, and it is checked as a whole.

mod need;
mod state;
mod transition;

use godot::classes::ClassDb;
use need::ThrongNeed;
use state::ThrongState;
use throng::{Behavior, Transition};
use transition::ThrongTransition;

use super::note_edit;
use crate::prelude::*;

fn dictionary_of(pairs: &[(String, f64)]) -> VarDictionary {
    from_pairs(pairs.iter().map(|pair| (&*pair.0, pair.1)))
}

checked_class! {
    /// A state machine for the agents of a group. No script runs for an agent, and one that waits costs no time.
    /// [codeblock]
    /// var cutter := ThrongBehavior.new()
    /// cutter.add_state("cutting", ThrongState.ACTION_TAKE, {"kind": "tree", "good": "wood", "other_kind": "store"})
    /// cutter.add_state("hauling", ThrongState.ACTION_DELIVER, {"kind": "store"})
    /// cutter.add_transition("cutting", "hauling", "done")
    /// cutter.add_transition("hauling", "cutting", "done")
    /// group.behavior = cutter
    /// [/codeblock]
    /// A group refuses a behaviour that names an unknown state, need or kind of site, and in the editor shows a
    /// warning. Changes during play take effect with the next tick. After changing an array or dictionary in place,
    /// assign it again.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongBehavior {
        base: Base<Resource>,
    }
    properties {
        /// Up to 32.
        #[export]
        needs, set_needs: Array<Option<Gd<ThrongNeed>>> = Array::new();
        /// Up to 64. A new agent starts in the first.
        #[export]
        states, set_states: Array<Option<Gd<ThrongState>>> = Array::new();
        /// Up to 1,024.
        #[export]
        transitions, set_transitions: Array<Option<Gd<ThrongTransition>>> = Array::new();
        /// The kinds of site that its states and conditions may name. Add your own here.
        #[export]
        site_kinds, set_site_kinds: PackedStringArray = Behavior::default().site_kinds.iter().map(GString::from).collect();
        /// A new agent's job.
        #[export]
        job, set_job: GString = GString::new();
        /// The least time between two changes of an agent's state.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        cooldown, set_cooldown: f64 = Behavior::default().cooldown.into();
        /// How many different goods an agent takes at once, besides a load that it hauls. Up to 64.
        #[export(range = (1.0, 64.0))]
        inventory_size, set_inventory_size: i64 = 1;

        /// What the present state's score is raised by, so that an agent does not swing between two. See
        /// [member ThrongState.scores].
        #[export_group(name = "Choosing")]
        #[export(range = (0.0, 100.0, 0.1, or_greater))]
        inertia, set_inertia: f64 = Behavior::default().inertia;
        /// The score of doing a job, as in [member ThrongState.scores]. If empty, it is 50.
        #[export]
        job_scores, set_job_scores: VarDictionary = VarDictionary::new();
        /// Hours of the day, each with the word that holds from then on: [code]{7: "work", 22: "sleep"}[/code]. The condition
        /// [code]scheduled work[/code] reads it. [method ThrongWorld3D.set_timetable] gives agents their own.
        #[export]
        timetable, set_timetable: VarDictionary = VarDictionary::new();
    }
    impl {
        /// A new behaviour that chases the nearest target, as a group with none does.
        #[func]
        fn chase() -> Gd<Self> {
            Self::of(&Behavior::chase())
        }

        /// A new behaviour that sleeps at a "home" from 22:00 to 07:00, works in a "field", and when hungry eats "food"
        /// from a "store" at home. Its states are idle, sleeping, waking_up, eating, working, walking_home,
        /// walking_to_field and going_to_bed.
        #[func]
        fn farmer() -> Gd<Self> {
            Self::of(&Behavior::farmer())
        }

        /// A new behaviour that stands guard, and attacks the enemies that it notices or that hit it. Its one state is
/// guarding.
        #[func]
        fn guard() -> Gd<Self> {
            Self::of(&Behavior::guard())
        }

        /// Adds a need that gains [param rate] in an hour. [param options] sets its other properties by name.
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

        /// Adds a state with one of [ThrongState]'s actions. [param options] sets its other properties by name.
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

        /// Adds a [ThrongTransition].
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

        /// The state of this name, or null.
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
        let behavior = Behavior {
            needs: self.needs.iter_shared().flatten().map(|need| need.bind().define()).collect::<Result<_, _>>()?,
            states: self.states.iter_shared().flatten().map(|state| state.bind().define()).collect::<Result<_, _>>()?,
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
        };
        Ok(Some(behavior).filter(|behavior| !behavior.states.is_empty()))
    }
}
