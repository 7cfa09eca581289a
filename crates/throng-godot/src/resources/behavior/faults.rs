//! What is wrong with a behaviour, for the editor to show on the part that it is in.

use throng::{Action, Character, Need, Part, State};

use super::ThrongBehavior;
use crate::prelude::*;
use crate::resources::edits;

fn entry(part: Variant, text: &str, is_error: bool) -> VarDictionary {
    vdict! { "part" => &part, "text" => text, "is_error" => is_error }
}

#[godot_api(secondary)]
impl ThrongBehavior {
    /// Each fault for a group with these [param fields]: its [code]part[/code], which is null for the behaviour itself,
    /// its [code]text[/code], and whether it [code]is_error[/code] or only an option that has no effect.
    #[func]
    fn _get_faults(&self, fields: VarDictionary) -> Array<VarDictionary> {
        let mut faults = Array::new();
        let need_parts = Vec::from_iter(self.needs.iter_shared().flatten());
        let state_parts = Vec::from_iter(self.states.iter_shared().flatten());
        let transition_parts = Vec::from_iter(self.transitions.iter_shared().flatten());
        let mut needs = Vec::new();
        for part in &need_parts {
            needs.push(part.bind().define().unwrap_or_else(|error| {
                faults.push(&entry(part.to_variant(), &error, true));
                Need::new(&part.bind().name.to_string(), 0.0)
            }));
        }
        let mut states = Vec::new();
        for part in &state_parts {
            let state = part.bind().define().unwrap_or_else(|error| {
                faults.push(&entry(part.to_variant(), &error, true));
                State::new(&part.bind().name.to_string(), Action::Wait)
            });
            let ignored = state.ignored_options().join(" and ");
            if !ignored.is_empty() {
                let advice = format!("it ignores its {ignored}; revert that, or change its action");
                faults.push(&entry(part.to_variant(), &advice, false));
            }
            states.push(state);
        }
        let character = self.define_with(needs, states).and_then(|behavior| {
            let behavior = Some(behavior).filter(|behavior| !behavior.states.is_empty());
            Ok(Character { behavior, fields: to_pairs("fields", &fields)?, ..Character::default() })
        });
        if let Err(error) = &character {
            faults.push(&entry(Variant::nil(), error, true));
        }
        for fault in character.iter().flat_map(Character::faults) {
            let part = match fault.part {
                Part::Need(place) => need_parts[place].to_variant(),
                Part::State(place) => state_parts[place].to_variant(),
                Part::Transition(place) => transition_parts[place].to_variant(),
                _ => Variant::nil(),
            };
            faults.push(&entry(part, &fault.reason, true));
        }
        faults
    }

    /// A number that rises whenever any behaviour or one of its parts is changed.
    #[func]
    fn _get_edits() -> i64 {
        edits() as i64
    }
}
