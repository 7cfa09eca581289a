//! Reading and steering agents that have a behaviour.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The name of each agent's behaviour state. A dead id reads as an empty string.
    #[func]
    fn get_states(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_states(ids)
    }

    /// Makes agents enter [param state] when their behaviour is next evaluated, ignoring
    /// [member ThrongBehavior.cooldown]. This also ends an [method interrupt].
    #[func]
    fn set_state(&mut self, ids: PackedInt64Array, state: GString) {
        self.driver.send("set_state", Command::SetState { ids: to_ids(&ids), state: state.to_string() });
    }

    /// Sends agents a [param word] that their behaviour can react to. After [code]tell(ids, "alarm")[/code], the
    /// condition [code]told alarm[/code] is true for each agent until it has next chosen what to do.
    #[func]
    fn tell(&mut self, ids: PackedInt64Array, word: GString) {
        self.driver.send("tell", Command::Tell { ids: to_ids(&ids), word: word.to_string() });
    }

    /// Suspends agents' behaviour until [method release], as any order does. The agents stand still and give up their
    /// claims on sites. They keep their home, workplace and carried goods. Their needs go on changing.
    #[func]
    fn interrupt(&mut self, ids: PackedInt64Array) {
        self.driver.send("interrupt", Command::Interrupt(to_ids(&ids)));
    }

    /// Each agent's value of the need or field called [param name]. Fields are declared in
    /// [member ThrongGroupND.fields]. An agent that is dead, or has no such need or field, reads as NaN.
    #[func]
    fn get_values(&mut self, ids: PackedInt64Array, name: GString) -> PackedFloat64Array {
        self.driver.get_values(ids, name)
    }

    /// Sets agents' value of the need or field called [param name]. [param values] holds one number for each id, or one
    /// for all. A need is clamped to its range.
    #[func]
    fn set_values(&mut self, ids: PackedInt64Array, name: GString, values: PackedFloat64Array) {
        self.driver.send(
            "set_values",
            Command::SetValues { ids: to_ids(&ids), name: name.to_string(), values: values.to_vec(), add: false },
        );
    }

    /// Adds to agents' value of the need or field called [param name]. [param values] holds one number for each id, or
    /// one for all. A need is clamped to its range.
    #[func]
    fn add_values(&mut self, ids: PackedInt64Array, name: GString, values: PackedFloat64Array) {
        self.driver.send(
            "add_values",
            Command::SetValues { ids: to_ids(&ids), name: name.to_string(), values: values.to_vec(), add: true },
        );
    }

    /// Each agent's job name, from [method set_job] or else [member ThrongBehavior.job].
    #[func]
    fn get_jobs(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_jobs(ids)
    }

    /// Sets agents' job name, which a condition such as [code]job is guard[/code] can test. The agents give up a
    /// workplace that they chose themselves. The name is separate from the job priorities of [method set_priorities].
    #[func]
    fn set_job(&mut self, ids: PackedInt64Array, job: GString) {
        self.driver.send("set_job", Command::SetJob { ids: to_ids(&ids), job: job.to_string() });
    }

    /// The id of each agent's home site, or 0 for none.
    #[func]
    fn get_homes(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_homes(ids)
    }

    /// Gives agents a home. [param sites] holds one site id for each agent, or one for all, and 0 means no home. Each
    /// resident takes one place of the site's [member ThrongSiteND.capacity]. If any site would be over its capacity,
    /// the whole call is refused.
    #[func]
    fn set_homes(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.driver.set_homes(ids, sites);
    }

    /// The id of each agent's workplace site, or 0 for none.
    #[func]
    fn get_workplaces(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_workplaces(ids)
    }

    /// Gives agents a workplace. [param sites] holds one site id for each agent, or one for all, and 0 means no
    /// workplace. Each worker takes one place of the site's [member ThrongSiteND.capacity]. If any site would be over
    /// its capacity, the whole call is refused.
    #[func]
    fn set_workplaces(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.driver.set_workplaces(ids, sites);
    }

    /// The id of the site that each agent is using or going to, or 0 for none.
    #[func]
    fn get_claims(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_claims(ids)
    }

    /// Returns a dictionary that describes one agent. It is empty if the agent is dead.
    ///
    /// Behaviour: the agent's [code]state[/code], the [code]reason[/code] that it entered that state, and the
    /// [code]hours[/code] since it did. [code]status[/code] is one of the [code]STATUS[/code] constants, and
    /// [code]failure[/code] is its last [code]FAILURE[/code] constant. [code]interrupted[/code] says whether a script
    /// has taken over, and [code]hidden[/code] whether the agent is inside a site. [code]job[/code] is its job name,
    /// and [code]partner[/code] the other agent in a meeting or a rescue.
    ///
    /// Sites: the agent's [code]home[/code] and [code]workplace[/code], the [code]claim[/code] that it is using or
    /// going to, and the [code]destination[/code] of its goods.
    ///
    /// Goods: the [code]good[/code] and the [code]amount[/code] in its hands, and a dictionary of all its
    /// [code]goods[/code].
    ///
    /// Needs: a dictionary of the [code]values[/code] of its needs and fields, and one of the [code]bands[/code] that
    /// its needs are in.
    #[func]
    fn get_agent_info(&mut self, id: i64) -> VarDictionary {
        self.driver.get_agent_info(id)
    }

    /// Explains an agent's behaviour as text, with one sentence on each line. The text says why the agent is in its
    /// state, and what each other choice scores or why it is passed over. It is empty if the agent is dead. The call
    /// changes nothing, but waits for a running background tick.
    #[func]
    fn explain(&mut self, id: i64) -> GString {
        self.driver.explain(id)
    }

    /// Starts to log each change of one agent's state, for [method get_trace]. Only one agent is traced at a time. An
    /// [param id] of 0 stops the tracing.
    #[func]
    fn trace_agent(&mut self, id: i64) {
        self.driver.trace_agent(id);
    }

    /// The last 1,024 state changes of the agent given to [method trace_agent], oldest first.
    ///
    /// Each dictionary has the [code]tick[/code], [code]day[/code] and [code]time_of_day[/code] of the change, the
    /// states [code]from[/code] and [code]to[/code], and the [code]reason[/code]. [code]hours[/code] is the time that
    /// the agent spent in the old state, and [code]gains[/code] is how much each need changed in that time.
    #[func]
    fn get_trace(&mut self) -> Array<VarDictionary> {
        self.driver.get_trace()
    }
}
