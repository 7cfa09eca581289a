//! A group's behaviour and fields, and finding its agents by what they are about.

use godot::classes::Engine;
use throng::{Character, Command, GroupId};

use crate::nodes::prelude::*;
use crate::resources::{self, ThrongBehavior};

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// The ids of the group's agents that match every given filter, in ascending order. [param state] is a behaviour
    /// state, and [param job] is a job name. [param need] and [param band] select the agents whose need is in that one
    /// of its [member ThrongNeed.bands]. An empty filter matches every agent. The call looks at every agent.
    #[func]
    fn find_agents(
        &mut self,
        #[opt(default = "")] state: GString,
        #[opt(default = "")] job: GString,
        #[opt(default = "")] need: GString,
        #[opt(default = "")] band: GString,
    ) -> PackedInt64Array {
        self.handle().find_agents(&state, &job, &need, &band)
    }

    /// The number of agents that [method find_agents] would return for the same filters.
    #[func]
    fn count_agents(
        &mut self,
        #[opt(default = "")] state: GString,
        #[opt(default = "")] job: GString,
        #[opt(default = "")] need: GString,
        #[opt(default = "")] band: GString,
    ) -> i64 {
        self.find_agents(state, job, need, band).len() as i64
    }
}

#[twins]
impl ThrongGroupND {
    pub(crate) fn character(&self) -> Result<Character, String> {
        to_character(self.behavior.as_ref(), &self.fields, &self.reported_states)
    }

    /// The options of its behaviour that have no effect.
    pub(crate) fn advice(&self) -> Vec<String> {
        let behavior = self.behavior.as_ref().and_then(|behavior| behavior.bind().define().ok()?);
        behavior.map(|behavior| behavior.advice()).unwrap_or_default()
    }

    /// Before a tick, by when a script has finished with the behaviour.
    pub(crate) fn report_advice(&mut self) {
        if std::mem::take(&mut self.is_advice_due) {
            let advice = self.advice();
            for new in advice.iter().filter(|new| !self.advice.contains(new)) {
                godot_warn!("{}: behavior: {new}.", describe(&self.base()));
            }
            self.advice = advice;
        }
    }

    pub(super) fn state_names(&self) -> Vec<String> {
        let behavior = self.character().ok().and_then(|character| character.behavior);
        behavior.into_iter().flat_map(|behavior| behavior.states).map(|state| state.name).collect()
    }

    /// The editor takes anything, and warns, so that a behaviour can be built up step by step.
    pub(super) fn check_character(&mut self, name: &str) -> bool {
        if !Engine::singleton().is_editor_hint() && report(&self.base(), name, self.character()).is_none() {
            return false;
        }
        self.edits = 0;
        self.style_revision += 1;
        self.join();
        true
    }

    /// Gives `driver` its behaviour and settings, if those may have changed. One that has gone wrong is reported, and
    /// the last stays.
    pub(crate) fn send_character(&mut self, driver: &mut Driver, id: GroupId) {
        let edits = resources::edits();
        let home = Some((driver.node_id(), id));
        if self.edits == edits && self.sent_to == home {
            return;
        }
        self.edits = edits;
        self.sent_to = home;
        self.is_advice_due = true;
        let sent = self.character().and_then(|character| driver.apply(Command::SetCharacter(id, Box::new(character))));
        report(&self.base(), "behavior", sent);
        if let Ok(settings) = self.settings() {
            self.send_settings(driver, id, settings);
        }
    }

    /// It has been taken out of its world, or that has been loaded.
    pub(crate) fn forget_sent(&mut self) {
        self.sent_to = None;
    }
}

fn to_character(
    behavior: Option<&Gd<ThrongBehavior>>,
    fields: &VarDictionary,
    reported_states: &PackedStringArray,
) -> Result<Character, String> {
    let behavior = behavior.map(|behavior| behavior.bind().define()).transpose()?.flatten();
    let reported = reported_states.as_slice().iter().filter(|_| behavior.is_some()).map(GString::to_string).collect();
    let character = Character { behavior, fields: to_pairs("fields", fields)?, reported };
    character.validate().map(|()| character).map_err(|error| error.to_string())
}
