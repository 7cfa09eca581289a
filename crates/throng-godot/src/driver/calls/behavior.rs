//! Reading and steering agents that have a behaviour.

use std::collections::BTreeMap;

use godot::meta::PackedElement;
use throng::{AgentId, Command, Life, SiteId};

use super::FAILURE_NONE;
use crate::driver::Driver;
use crate::prelude::*;

impl Driver {
    pub fn get_states(&self, ids: PackedInt64Array) -> PackedStringArray {
        self.read_names(&ids, |life| life.state)
    }

    pub fn get_values(&self, ids: PackedInt64Array, name: GString) -> PackedFloat64Array {
        let name = name.to_string();
        let values = self.report("get_values", self.sim.values(&to_ids(&ids), &name));
        let last = |id| Some(self.remains(id)?.values.iter().find(|value| value.0 == name)?.1);
        let values = values.unwrap_or_else(|| vec![f64::NAN; ids.len()]).into_iter().zip(ids.as_slice());
        packed(values.map(|(value, &id)| if value.is_nan() { last(id).unwrap_or(value) } else { value }))
    }

    pub fn get_jobs(&self, ids: PackedInt64Array) -> PackedStringArray {
        self.read_names(&ids, |life| life.job)
    }

    pub fn get_homes(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_lives(&ids, |life| life.home.0 as i64)
    }

    pub fn set_homes(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.assign("set_homes", &ids, &sites, Command::SetHomes);
    }

    pub fn get_workplaces(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_lives(&ids, |life| life.workplace.0 as i64)
    }

    pub fn set_workplaces(&mut self, ids: PackedInt64Array, sites: PackedInt64Array) {
        self.assign("set_workplaces", &ids, &sites, Command::SetWorkplaces);
    }

    pub fn get_claims(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_lives(&ids, |life| life.site.0 as i64)
    }

    pub fn get_carried_goods(&self, ids: PackedInt64Array) -> PackedStringArray {
        self.read_names(&ids, |life| life.cargo.0)
    }

    pub fn get_carried_amounts(&self, ids: PackedInt64Array, good: &str) -> PackedFloat64Array {
        if good.is_empty() {
            return self.read_lives(&ids, |life| life.cargo.1);
        }
        let amount = |id| self.sim.goods_of(id).filter(|own| own.0 == good).fold(0.0, |total, own| total + own.1);
        packed(self.sim.reading(&to_ids(&ids)).map(amount))
    }

    pub fn explain(&mut self, id: i64) -> GString {
        self.finish_tick();
        (&self.sim.world().explain(to_id(id)).join("\n")).into()
    }

    pub fn get_agent_info(&self, id: i64) -> VarDictionary {
        let Some((life, agent)) = self.sim.life(to_id(id)).zip(self.sim.agent(to_id(id))) else {
            return VarDictionary::new();
        };
        let values = self.sim.values_of(to_id(id));
        let mut bands = VarDictionary::new();
        for &(need, _, band) in &values {
            if let Some(band) = band {
                bands.set(need, band);
            }
        }
        let mut goods = BTreeMap::<&str, f64>::new();
        self.sim.goods_of(to_id(id)).for_each(|(good, amount)| *goods.entry(good).or_default() += amount);
        vdict! {
            "state" => life.state,
            "reason" => life.reason,
            "hours" => life.hours,
            "status" => agent.status as i32,
            "failure" => agent.failure.or(life.failure).map_or(FAILURE_NONE, |failure| failure as i32),
            "interrupted" => life.interrupted,
            "hidden" => life.hidden,
            "job" => life.job,
            "home" => life.home.0 as i64,
            "workplace" => life.workplace.0 as i64,
            "claim" => life.site.0 as i64,
            "destination" => life.destination.0 as i64,
            "good" => life.cargo.0,
            "amount" => life.cargo.1,
            "goods" => &from_pairs(goods),
            "partner" => life.partner.0 as i64,
            "values" => &from_pairs(values.iter().map(|value| (value.0, value.1))),
            "bands" => &bands,
        }
    }

    pub fn trace_agent(&mut self, id: i64) {
        self.finish_tick();
        self.sim.world().trace(to_id(id));
    }

    pub fn get_trace(&mut self) -> Array<VarDictionary> {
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
        self.whole_sim().traced().map(entry).collect()
    }

    fn read_lives<T: PackedElement>(&self, ids: &PackedInt64Array, get: impl Fn(Life) -> T) -> PackedArray<T> {
        packed(self.sim.reading(&to_ids(ids)).map(|id| get(self.sim.life(id).unwrap_or_default())))
    }

    fn read_names<'a>(&'a self, ids: &PackedInt64Array, get: impl Fn(Life<'a>) -> &'a str) -> PackedStringArray {
        packed_names(self.sim.reading(&to_ids(ids)).map(|id| get(self.sim.life(id).unwrap_or_default())))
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
        self.report(call, assigned);
    }
}
