//! A group's behaviour and fields, and finding its agents by what they are about.

use godot::classes::Engine;
use throng::{Census, Character, Command, GroupId};

use crate::nodes::prelude::*;
use crate::resources;

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// Its agents that are in [param state], have [param job], and whose [param need] is in [param band], ascending.
    /// What is left empty does not matter. It looks at every agent.
    #[func]
    fn find_agents(
        &mut self,
        #[opt(default = "")] state: GString,
        #[opt(default = "")] job: GString,
        #[opt(default = "")] need: GString,
        #[opt(default = "")] band: GString,
    ) -> PackedInt64Array {
        let [state, job, need, band] = [state, job, need, band].map(|name| name.to_string());
        let census = Census { state: &state, job: &job, band: (&need, &band) };
        let found = self.join().map(|(world, id)| world.bind().sim().census(id, census));
        from_ids(&found.and_then(|found| report(&self.base(), "find_agents", found)).unwrap_or_default())
    }

    /// How many [method find_agents] would find.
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
        let behavior = self.behavior.as_ref().map(|behavior| behavior.bind().define()).transpose()?.flatten();
        let reported =
            self.reported_states.as_slice().iter().filter(|_| behavior.is_some()).map(GString::to_string).collect();
        let character = Character { behavior, fields: to_pairs("fields", &self.fields)?, reported };
        character.validate().map(|()| character).map_err(|error| error.to_string())
    }

    /// The editor takes anything, and warns, so that a behaviour can be built up step by step.
    pub(super) fn check_character(&mut self, name: &str) -> bool {
        if !Engine::singleton().is_editor_hint() && report(&self.base(), name, self.character()).is_none() {
            return false;
        }
        self.edits = 0;
        self.join();
        true
    }

    /// Gives `world` its behaviour and arms, if those may have changed. One that has gone wrong is reported, and the last stays.
    pub(crate) fn send_character(&mut self, world: &mut ThrongWorldND, id: GroupId) {
        let (edits, home) = (resources::edits(), Some((world.base().instance_id(), id)));
        if (std::mem::replace(&mut self.edits, edits), std::mem::replace(&mut self.sent_to, home)) != (edits, home) {
            let sent =
                self.character().and_then(|character| world.apply(Command::SetCharacter(id, Box::new(character))));
            report(&self.base(), "behavior", sent);
            self.settings().into_iter().for_each(|settings| self.send_settings(world, id, settings));
        }
    }

    /// It has been taken out of its world, or that has been loaded.
    pub(crate) fn be_dismissed(&mut self) {
        self.sent_to = None;
    }
}
