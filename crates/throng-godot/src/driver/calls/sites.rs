//! Sites and pipes, by their ids.

use throng::glam::Vec3;
use throng::{AgentId, Command, Outcome, Pipe, SiteSettings};

use super::FAILURE_NONE;
use crate::driver::site_options::{describe_site, read_site};
use crate::driver::{Driver, WorldHandle, follow_site_parents};
use crate::prelude::*;

/// The best site, or 0.
pub fn find_site(mut world: WorldHandle, kind: &GString, position: Vec3, good: &GString, agent: i64) -> i64 {
    follow_site_parents(&mut world);
    let mut driver = world.dyn_bind_mut();
    let agent = Some(to_id(agent)).filter(|&agent| agent != AgentId::NONE);
    let found = driver.whole_sim().find_site(&kind.to_string(), position, &good.to_string(), agent);
    driver.answer("find_site", found).site.unwrap_or_default().0 as i64
}

impl Driver {
    pub fn add_sites(&mut self, kind: &GString, positions: Vec<Vec3>, options: &VarDictionary) -> PackedInt64Array {
        let count = positions.len();
        let settings = read_site(self.space, SiteSettings::of_kind(&kind.to_string()), options).map(Box::new);
        let added = settings.and_then(|settings| self.apply(Command::AddSites { settings, positions }));
        match self.report("add_sites", added) {
            Some(Outcome::Sites(ids)) => from_sites(&ids),
            _ => vec![0; count].into(),
        }
    }

    pub fn move_sites(&mut self, sites: &PackedInt64Array, positions: Vec<Vec3>) {
        if sites.len() != positions.len() {
            self.show_error("move_sites", &throng::Error::Unequal { ids: sites.len(), positions: positions.len() });
            return;
        }
        let moves = sites.as_slice().iter().zip(positions).map(|(&id, position)| (to_site(id), position, None));
        let moved = self.apply(Command::SetSites(moves.collect()));
        self.report("move_sites", moved);
    }

    pub fn configure_sites(&mut self, sites: PackedInt64Array, options: VarDictionary) {
        self.finish_tick();
        let present = sites.as_slice().iter().filter_map(|&id| Some((to_site(id), self.sim.site(to_site(id))?)));
        let changes = present.map(|(id, site)| {
            Ok((id, site.position(), Some(read_site(self.space, site.settings().clone(), &options)?)))
        });
        let changed = changes.collect::<Result<_, String>>().and_then(|changes| self.apply(Command::SetSites(changes)));
        self.report("configure_sites", changed);
    }

    pub fn get_site_info(&mut self, site: i64) -> VarDictionary {
        self.finish_tick();
        let Some(view) = self.sim.site(to_site(site)) else { return VarDictionary::new() };
        let mut info = describe_site(self.space, view.settings());
        info.set("stocks", &from_pairs(view.stocks()));
        info.set("position", &self.space.vector(view.position()));
        info.set("progress", view.progress());
        info.set("failure", view.obstacle().map_or(FAILURE_NONE, |failure| failure as i32));
        info.set("node", &live::<Node>(self.registry.sites.get(&to_site(site)).copied()).to_variant());
        info.set("holders", &from_ids(view.holders()));
        info.set("queue", &from_ids(view.line()));
        info
    }

    pub fn get_stocks(&self, sites: PackedInt64Array, good: GString) -> PackedFloat64Array {
        let good = good.to_string();
        packed(sites.as_slice().iter().map(|&id| self.sim.site(to_site(id)).map_or(0.0, |site| site.stock(&good))))
    }

    pub fn add_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.change_stock("add_stock", site, &good, amount, 1.0)
    }

    pub fn take_stock(&mut self, site: i64, good: GString, amount: f64) -> f64 {
        self.change_stock("take_stock", site, &good, amount, -1.0)
    }

    pub fn get_progress(&self, sites: PackedInt64Array) -> PackedFloat64Array {
        packed(sites.as_slice().iter().map(|&id| self.sim.site(to_site(id)).map_or(0.0, |site| site.progress())))
    }

    pub fn add_pipe(&mut self, from: i64, to: i64, good: GString, rate: f64, pump: bool) -> i64 {
        match self.send(
            "add_pipe",
            Command::AddPipe(Pipe { ends: [from, to].map(to_site), good: good.to_string(), rate, pump }),
        ) {
            Some(Outcome::Pipe(id)) => id.0 as i64,
            _ => 0,
        }
    }

    fn change_stock(&mut self, call: &str, site: i64, good: &GString, amount: f64, sign: f64) -> f64 {
        let changed = if amount < 0.0 {
            Err(format!("the amount is {amount}; use a number from 0 on"))
        } else {
            self.apply(Command::AddStock { site: to_site(site), good: good.to_string(), amount: amount * sign })
        };
        if let Some(Outcome::Amount(change)) = self.report(call, changed) { change.abs() } else { 0.0 }
    }
}
