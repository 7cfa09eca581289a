//! Reading and steering agents that have a behaviour.

use godot::meta::PackedElement;
use throng::{AgentId, Command, Life, SiteId};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The name of each agent's state. A dead id reads as empty.
    #[func]
    fn get_states(&self, ids: PackedInt64Array) -> PackedStringArray {
        self.read_lives(&ids, |life| life.state.into())
    }

    /// Makes agents enter [param state] when they next think, whatever the cooldown. It ends an interruption.
    #[func]
    fn set_state(&mut self, ids: PackedInt64Array, state: GString) {
        self.send("set_state", Command::SetState { ids: to_ids(&ids), state: state.to_string() });
    }

    /// Makes the condition [code]told WORD[/code] hold for agents, until they have next chosen what to do.
    #[func]
    fn tell(&mut self, ids: PackedInt64Array, word: GString) {
        self.send("tell", Command::Tell { ids: to_ids(&ids), word: word.to_string() });
    }

    /// Takes agents from their behaviour until [method release], as any order does. They stand and give up their
    /// claims, but keep their home, workplace and cargo. Their needs go on.
    #[func]
    fn interrupt(&mut self, ids: PackedInt64Array) {
        self.send("interrupt", Command::Interrupt(to_ids(&ids)));
    }

    /// One need, or one of [member ThrongGroupND.fields], of each agent. NaN for one that is dead or has no such value.
    #[func]
    fn get_values(&self, ids: PackedInt64Array, name: GString) -> PackedFloat64Array {
        let name = name.to_string();
        let values = report(&self.base(), "get_values", self.sim.values(&to_ids(&ids), &name));
        let last = |id| Some(self.remains(id)?.values.iter().find(|value| value.0 == name)?.1);
        let values = values.unwrap_or_else(|| vec![f64::NAN; ids.len()]).into_iter().zip(ids.as_slice());
        packed(values.map(|(value, &id)| if value.is_nan() { last(id).unwrap_or(value) } else { value }))
    }

    /// Sets one need or field. [param values] holds one for each id, or one for all. A need keeps to its range.
    #[func]
    fn set_values(&mut self, ids: PackedInt64Array, name: GString, values: PackedFloat64Array) {
        self.send(
            "set_values",
            Command::SetValues { ids: to_ids(&ids), name: name.to_string(), values: values.to_vec(), add: false },
        );
    }

    /// Like [method set_values], but adds.
    #[func]
    fn add_values(&mut self, ids: PackedInt64Array, name: GString, values: PackedFloat64Array) {
        self.send(
            "add_values",
            Command::SetValues { ids: to_ids(&ids), name: name.to_string(), values: values.to_vec(), add: true },
        );
    }

    /// Each agent's job.
    #[func]
    fn get_jobs(&self, ids: PackedInt64Array) -> PackedStringArray {
        self.read_lives(&ids, |life| life.job.into())
    }

    /// Changes agents' job, which conditions can ask about. They give up a workplace that they chose themselves.
    #[func]
    fn set_job(&mut self, ids: PackedInt64Array, job: GString) {
        self.send("set_job", Command::SetJob { ids: to_ids(&ids), job: job.to_string() });
    }

    /// The site that is each agent's home, or 0.
    #[func]
    fn get_homes(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_lives(&ids, |life| life.home.0 as i64)
    }

    /// Gives agents a home, or with 0 none. [param sites] holds one for each id, or one for all. A home is a claim, and
    /// one too many for any site refuses the whole call.
    #[func]
    fn set_homes(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.assign("set_homes", &ids, &sites, Command::SetHomes);
    }

    /// The site that is each agent's workplace, or 0.
    #[func]
    fn get_workplaces(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_lives(&ids, |life| life.workplace.0 as i64)
    }

    /// Like [method set_homes], for workplaces.
    #[func]
    fn set_workplaces(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.assign("set_workplaces", &ids, &sites, Command::SetWorkplaces);
    }

    /// The site that each agent is using or going to, or 0.
    #[func]
    fn get_claims(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_lives(&ids, |life| life.site.0 as i64)
    }

    /// The good that each agent carries, or an empty string.
    #[func]
    fn get_carried_goods(&self, ids: PackedInt64Array) -> PackedStringArray {
        self.read_lives(&ids, |life| life.cargo.0.into())
    }

    /// How much each agent carries.
    #[func]
    fn get_carried_amounts(&self, ids: PackedInt64Array) -> PackedFloat64Array {
        self.read_lives(&ids, |life| life.cargo.1)
    }

    /// Replaces what agents carry.
    #[func]
    fn set_carried(&mut self, ids: PackedInt64Array, good: GString, amount: f64) {
        self.send("set_carried", Command::SetCargo { ids: to_ids(&ids), good: good.to_string(), amount });
    }

    /// All about one agent, or nothing if it is dead: its [code]state[/code], the [code]reason[/code] that it entered
    /// it and the [code]hours[/code] since; its [code]status[/code] and last [code]failure[/code]; whether it is
    /// [code]interrupted[/code] or [code]hidden[/code]; its [code]job[/code], [code]home[/code],
    /// [code]workplace[/code], [code]claim[/code] and [code]destination[/code]; the [code]good[/code] and
    /// [code]amount[/code] that it carries; and dictionaries of its [code]values[/code] and its needs'
    /// [code]bands[/code].
    #[func]
    fn get_agent_info(&self, id: i64) -> VarDictionary {
        let Some((life, agent)) = self.sim.life(to_id(id)).zip(self.sim.agent(to_id(id))) else {
            return VarDictionary::new();
        };
        let (values, mut bands) = (self.sim.values_of(to_id(id)), VarDictionary::new());
        values.iter().filter_map(|value| Some((value.0, value.2?))).for_each(|(need, band)| bands.set(need, band));
        vdict! {
            "state" => life.state,
            "reason" => life.reason,
            "hours" => life.hours,
            "status" => agent.status as i32,
            "failure" => agent.failure.or(life.failure).map_or(Self::FAILURE_NONE, |failure| failure as i32),
            "interrupted" => life.interrupted,
            "hidden" => life.hidden,
            "job" => life.job,
            "home" => life.home.0 as i64,
            "workplace" => life.workplace.0 as i64,
            "claim" => life.site.0 as i64,
            "destination" => life.destination.0 as i64,
            "good" => life.cargo.0,
            "amount" => life.cargo.1,
            "values" => &from_pairs(values.iter().map(|value| (value.0, value.1))),
            "bands" => &bands,
        }
    }

    /// Logs each change of one agent's state from now on, in place of any other's. 0 stops it.
    #[func]
    fn trace_agent(&mut self, id: i64) {
        self.sim.trace(to_id(id));
    }

    /// The traced agent's last 1,024 changes, the earliest first. Each has its [code]tick[/code], [code]day[/code] and
    /// [code]time_of_day[/code]; the states [code]from[/code] and [code]to[/code]; the [code]reason[/code]; and the
    /// [code]hours[/code] that it had spent in the first, with each need's [code]gains[/code] there.
    #[func]
    fn get_trace(&self) -> Array<VarDictionary> {
        let entry = |change: &throng::Traced| {
            vdict! {
                "tick" => change.tick as i64,
                "day" => change.date.day() as i64,
                "time_of_day" => change.date.time_of_day(),
                "from" => &*change.from,
                "to" => &*change.to,
                "reason" => &*change.reason,
                "hours" => change.hours,
                "gains" => &from_pairs(change.gains.iter().map(|gain| (&*gain.0, gain.1))),
            }
        };
        self.sim.traced().map(entry).collect()
    }
}

#[twins]
impl ThrongWorldND {
    fn read_lives<T: PackedElement>(&self, ids: &PackedInt64Array, get: impl Fn(Life) -> T) -> PackedArray<T> {
        packed(ids.as_slice().iter().map(|&id| get(self.sim.life(to_id(id)).unwrap_or_default())))
    }

    fn assign(
        &mut self,
        call: &str,
        ids: &PackedInt64Array,
        sites: &PackedInt64Array,
        command: fn(Vec<(AgentId, SiteId)>) -> Command,
    ) {
        let assigned = match sites.len() {
            count if count != 1 && count != ids.len() => {
                Err(throng::Error::UnequalValues { ids: ids.len(), values: count }.to_string())
            }
            _ => self.apply(command(
                to_ids(ids).into_iter().zip(sites.as_slice().iter().copied().map(to_site).cycle()).collect(),
            )),
        };
        report(&self.base(), call, assigned);
    }
}
