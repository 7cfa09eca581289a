//! Everything that is wrong with a behaviour, part by part. [`Character::validate`] stops at the first fault.

use super::conditions::RESERVED;
use super::{Action, Behavior, Character, Need, State};
use crate::error::Error;

/// A part of a [`Behavior`], by its place in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The behaviour's own settings, or its group's fields.
    Whole,
    /// One of its needs.
    Need(usize),
    /// One of its states.
    State(usize),
    /// One of its transitions.
    Transition(usize),
}

/// One reason why a behaviour is refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// Where it is.
    pub part: Part,
    /// The cause and the remedy.
    pub reason: String,
}

impl Character {
    /// The first fault of each part that has one. There are none if [`Self::validate`] passes.
    pub fn faults(&self) -> Vec<Fault> {
        let Err(first) = self.validate() else { return Vec::new() };
        let faults = self.behavior.as_ref().map(|behavior| self.faults_in_parts(behavior)).unwrap_or_default();
        if faults.is_empty() { vec![Fault { part: Part::Whole, reason: first.to_string() }] } else { faults }
    }

    /// Each part is tried alone in an outline, which has every name and nothing else that can be wrong.
    fn faults_in_parts(&self, behavior: &Behavior) -> Vec<Fault> {
        let outline = self.outline(behavior);
        let trial = |change: &dyn Fn(&mut Behavior)| {
            let mut behavior = outline.clone();
            change(&mut behavior);
            Self { behavior: Some(behavior), fields: self.fields.clone(), reported: Vec::new() }.validate().err()
        };
        if let Some(error) = trial(&|_| {}) {
            return vec![Fault { part: Part::Whole, reason: error.to_string() }];
        }
        let mut faults = Vec::new();
        let mut note = |part, error: Option<Error>| {
            let reason = match error {
                None => return,
                Some(Error::BadBehavior { reason, .. }) if part != Part::Whole => reason,
                Some(error) => error.to_string(),
            };
            faults.push(Fault { part, reason });
        };
        for (place, need) in behavior.needs.iter().enumerate() {
            note(Part::Need(place), trial(&|outline| outline.needs[place] = need.clone()));
        }
        for (place, state) in behavior.states.iter().enumerate() {
            note(Part::State(place), trial(&|outline| outline.states[place] = state.clone()));
        }
        for (place, transition) in behavior.transitions.iter().enumerate() {
            note(Part::Transition(place), trial(&|outline| outline.transitions = vec![transition.clone()]));
        }
        let with_own_settings = |outline: &mut Behavior| {
            outline.job_scores = behavior.job_scores.clone();
            outline.cooldown = behavior.cooldown;
            outline.inertia = behavior.inertia;
            outline.inventory_size = behavior.inventory_size;
        };
        note(Part::Whole, trial(&with_own_settings));
        faults
    }

    fn outline(&self, behavior: &Behavior) -> Behavior {
        let mut taken = Vec::from_iter(self.fields.iter().map(|field| field.0.as_str()).chain(RESERVED));
        let mut needs = Vec::new();
        for (place, need) in behavior.needs.iter().enumerate() {
            let mut bands = need.bands.clone();
            bands.retain(|band| !band.0.is_empty());
            bands.iter_mut().for_each(|band| band.1 = 0.0);
            needs.push(Need { bands, ..Need::new(&own_name(&need.name, place, &mut taken), 0.0) });
        }
        let mut taken = Vec::new();
        let mut states = Vec::new();
        for (place, state) in behavior.states.iter().enumerate() {
            states.push(State {
                good: state.good.clone(),
                groups: state.groups.clone(),
                job_priority: state.job_priority,
                ..State::new(&own_name(&state.name, place, &mut taken), Action::Wait)
            });
        }
        Behavior {
            needs,
            states,
            site_kinds: behavior.site_kinds.clone(),
            job: behavior.job.clone(),
            timetable: behavior.timetable.clone(),
            ..Behavior::default()
        }
    }
}

/// `name`, or a stand-in if that is empty or `taken`.
fn own_name<'a>(name: &'a str, place: usize, taken: &mut Vec<&'a str>) -> String {
    if name.is_empty() || taken.contains(&name) {
        return format!("(number {})", place + 1);
    }
    taken.push(name);
    name.to_owned()
}
