//! Reading and steering agents that have a behaviour.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The name of each agent's state. A dead id reads as empty.
    #[func]
    fn get_states(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_states(ids)
    }

    /// Makes agents enter [param state] when they next think, whatever the cooldown. It ends an interruption.
    #[func]
    fn set_state(&mut self, ids: PackedInt64Array, state: GString) {
        self.driver.send("set_state", Command::SetState { ids: to_ids(&ids), state: state.to_string() });
    }

    /// Makes the condition [code]told WORD[/code] hold for agents, until they have next chosen what to do.
    #[func]
    fn tell(&mut self, ids: PackedInt64Array, word: GString) {
        self.driver.send("tell", Command::Tell { ids: to_ids(&ids), word: word.to_string() });
    }

    /// Takes agents from their behaviour until [method release], as any order does. They stand and give up their
    /// claims, but keep their home, workplace and cargo. Their needs go on.
    #[func]
    fn interrupt(&mut self, ids: PackedInt64Array) {
        self.driver.send("interrupt", Command::Interrupt(to_ids(&ids)));
    }

    /// One need, or one of [member ThrongGroupND.fields], of each agent. NaN for one that is dead or has no such value.
    #[func]
    fn get_values(&mut self, ids: PackedInt64Array, name: GString) -> PackedFloat64Array {
        self.driver.get_values(ids, name)
    }

    /// Sets one need or field. [param values] holds one for each id, or one for all. A need keeps to its range.
    #[func]
    fn set_values(&mut self, ids: PackedInt64Array, name: GString, values: PackedFloat64Array) {
        self.driver.send(
            "set_values",
            Command::SetValues { ids: to_ids(&ids), name: name.to_string(), values: values.to_vec(), add: false },
        );
    }

    /// Like [method set_values], but adds.
    #[func]
    fn add_values(&mut self, ids: PackedInt64Array, name: GString, values: PackedFloat64Array) {
        self.driver.send(
            "add_values",
            Command::SetValues { ids: to_ids(&ids), name: name.to_string(), values: values.to_vec(), add: true },
        );
    }

    /// Each agent's job.
    #[func]
    fn get_jobs(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_jobs(ids)
    }

    /// Changes agents' job, which conditions can ask about. They give up a workplace that they chose themselves.
    #[func]
    fn set_job(&mut self, ids: PackedInt64Array, job: GString) {
        self.driver.send("set_job", Command::SetJob { ids: to_ids(&ids), job: job.to_string() });
    }

    /// The site that is each agent's home, or 0.
    #[func]
    fn get_homes(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_homes(ids)
    }

    /// Gives agents a home, or with 0 none. [param sites] holds one for each id, or one for all. A home is a claim, and
    /// one too many for any site refuses the whole call.
    #[func]
    fn set_homes(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.driver.set_homes(ids, sites);
    }

    /// The site that is each agent's workplace, or 0.
    #[func]
    fn get_workplaces(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_workplaces(ids)
    }

    /// Like [method set_homes], for workplaces.
    #[func]
    fn set_workplaces(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.driver.set_workplaces(ids, sites);
    }

    /// The site that each agent is using or going to, or 0.
    #[func]
    fn get_claims(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_claims(ids)
    }

    /// All about one agent, or nothing if it is dead: its [code]state[/code], the [code]reason[/code] that it entered
    /// it and the [code]hours[/code] since; its [code]status[/code] and last [code]failure[/code]; whether it is
    /// [code]interrupted[/code] or [code]hidden[/code]; its [code]job[/code], [code]home[/code],
    /// [code]workplace[/code], [code]claim[/code], [code]destination[/code] and [code]partner[/code]; the
    /// [code]good[/code] and [code]amount[/code] in its hands; and dictionaries of all its [code]goods[/code], its
    /// [code]values[/code] and its needs' [code]bands[/code].
    #[func]
    fn get_agent_info(&mut self, id: i64) -> VarDictionary {
        self.driver.get_agent_info(id)
    }

    /// Why an agent is in its state, and what each other choice scores or why it is passed over, with a sentence on each
    /// line. Empty if it is dead. It changes nothing, but waits for a running tick.
    #[func]
    fn explain(&mut self, id: i64) -> GString {
        self.driver.explain(id)
    }

    /// Logs each change of one agent's state from now on, in place of any other's. 0 stops it.
    #[func]
    fn trace_agent(&mut self, id: i64) {
        self.driver.trace_agent(id);
    }

    /// The traced agent's last 1,024 changes, the earliest first. Each has its [code]tick[/code], [code]day[/code] and
    /// [code]time_of_day[/code]; the states [code]from[/code] and [code]to[/code]; the [code]reason[/code]; and the
    /// [code]hours[/code] that it had spent in the first, with each need's [code]gains[/code] there.
    #[func]
    fn get_trace(&mut self) -> Array<VarDictionary> {
        self.driver.get_trace()
    }
}
