//! Turning a tick's events into signals, in the order in which scripts get them.

use throng::{Date, Victim, World};

use super::Driver;
use super::registry::node_of;
use crate::prelude::*;

pub const HIT_CRITICAL: u8 = 1;
pub const HIT_FATAL: u8 = 2;

/// A signal to emit once nothing is borrowed.
pub(super) struct Emission {
    pub node: InstanceId,
    pub signal: &'static str,
    pub arguments: Vec<Variant>,
    /// What the driver does first, once the signals before this one have gone out.
    pub prelude: Option<fn(&mut Driver)>,
}

impl Emission {
    pub fn new(node: InstanceId, signal: &'static str, arguments: Vec<Variant>) -> Self {
        Self { node, signal, arguments, prelude: None }
    }
}

/// How far the signals of the game's clock have got.
pub(super) struct Announced {
    date: Date,
    /// How the clock's hands had been turned by then.
    turns: i64,
    /// How far they had got a tick earlier.
    pub before: Date,
}

impl Announced {
    pub fn now(sim: &World) -> Self {
        Self::at(sim.date(), sim)
    }

    pub fn at(date: Date, sim: &World) -> Self {
        Self { date, turns: sim.clock_turns(), before: date }
    }
}

/// The signals of one tick.
struct Outbox {
    world: InstanceId,
    all: Vec<Emission>,
}

impl Outbox {
    fn emit(&mut self, signal: &'static str, arguments: &[Variant]) {
        self.emit_on(Some(self.world), signal, arguments);
    }

    #[inline(never)]
    fn emit_on(&mut self, node: Option<InstanceId>, signal: &'static str, arguments: &[Variant]) {
        if let Some(node) = node {
            self.all.push(Emission::new(node, signal, arguments.to_vec()));
        }
    }
}

impl Driver {
    /// Turns the clock's hands, which passes no hours.
    pub fn set_time_of_day(&mut self, hours: f64) {
        if self.send("time_of_day", throng::Command::SetTimeOfDay(hours)).is_some() {
            self.announced = Announced::now(&self.sim);
        }
    }

    pub(super) fn emissions(&mut self) -> Vec<Emission> {
        let spawns = if self.follows() { Vec::new() } else { self.spawners.emissions() };
        let mut out = Outbox { world: self.node, all: spawns };
        // Hits come before the deaths that they cause.
        self.emit_combat(&mut out);
        self.emit_clock(&mut out);
        self.emit_agents(&mut out);
        self.emit_sites(&mut out);
        out.emit("ticked", vslice![self.sim.tick() as i64]);
        self.announced = Announced { before: self.announced.date, ..Announced::now(&self.sim) };
        out.all
    }

    fn emit_combat(&self, out: &mut Outbox) {
        let events = self.sim.events();
        let space = self.space;
        let registry = &self.registry;
        if !events.swings.is_empty() {
            out.emit("agents_attacked", vslice![from_ids(&events.swings)]);
        }
        if !events.casts.is_empty() {
            let ids = packed(events.casts.iter().map(|cast| cast.id.0 as i64));
            let victims = packed(events.casts.iter().map(|cast| cast.victim));
            let positions = space.vectors(events.casts.iter().map(|cast| cast.position));
            out.emit("agents_cast", vslice![ids, victims, positions]);
        }
        for fired in &events.fired {
            out.emit_on(self.source_node(fired.tower.0), "fired", vslice![fired.victim, space.vector(fired.position)]);
        }
        for &(id, count) in &events.overflows {
            out.emit_on(node_of(&registry.projectiles, id), "overflowed", vslice![count]);
        }
        for impacts in events.impacts.chunk_by(|a, b| a.projectile == b.projectile) {
            let victims = packed(impacts.iter().map(|impact| impact.victim));
            let positions = space.vectors(impacts.iter().map(|impact| impact.position));
            out.emit_on(node_of(&registry.projectiles, impacts[0].projectile), "hit", vslice![victims, positions]);
        }
        for attacks in events.attacks.chunk_by(|a, b| a.victim == b.victim) {
            let node = match attacks[0].victim {
                Victim::Target(id) => node_of(&registry.targets, id),
                Victim::Obstacle(key) => registry.breakable.get(&key).copied(),
                _ => None,
            };
            let total: f64 = attacks.iter().map(|attack| f64::from(attack.amount)).sum();
            let sources = packed(attacks.iter().map(|attack| attack.source));
            let amounts = packed(attacks.iter().map(|attack| attack.amount));
            out.emit_on(node, "attacked", vslice![total, sources, amounts]);
        }
        for pickups in events.collected.chunk_by(|a, b| a.target == b.target) {
            let total: f64 = pickups.iter().map(|pickup| pickup.experience).sum();
            let ids = packed(pickups.iter().map(|pickup| pickup.id.0 as i64));
            out.emit_on(node_of(&registry.targets, pickups[0].target), "collected", vslice![total, ids]);
        }
        if !events.damage.is_empty() {
            let ids = packed(events.damage.iter().map(|hit| hit.id.0 as i64));
            let amounts = packed(events.damage.iter().map(|hit| hit.amount));
            let sources = packed(events.damage.iter().map(|hit| hit.source));
            out.emit("agents_damaged", vslice![ids, amounts, sources]);
        }
        self.emit_hits(out);
        if !events.promotions.is_empty() {
            let ids = packed(events.promotions.iter().map(|&(id, _)| id.0 as i64));
            let levels = packed(events.promotions.iter().map(|&(_, level)| level as i32));
            out.emit("agents_leveled", vslice![ids, levels]);
        }
    }

    /// A battle has thousands in a tick, so they are not listed unless a script listens.
    fn emit_hits(&self, out: &mut Outbox) {
        let hits = &self.sim.events().hits;
        if hits.is_empty() || !self.node().has_connections("hits_dealt") {
            return;
        }
        let victims = packed(hits.iter().map(|hit| hit.victim));
        let amounts = packed(hits.iter().map(|hit| hit.amount));
        let sources = packed(hits.iter().map(|hit| hit.source));
        let types = packed_names(hits.iter().map(|hit| self.sim.type_of(hit)));
        let positions = self.space.vectors(hits.iter().map(|hit| hit.position));
        let flags = |hit: &throng::Hit| HIT_CRITICAL * u8::from(hit.is_critical) + HIT_FATAL * u8::from(hit.is_fatal);
        out.emit("hits_dealt", vslice![victims, amounts, sources, types, positions, packed(hits.iter().map(flags))]);
    }

    fn emit_clock(&self, out: &mut Outbox) {
        let now = self.sim.date();
        // A host or a replay may have turned the hands, which passes no hours.
        let before = if self.announced.turns == self.sim.clock_turns() { self.announced.date } else { now };
        for hour in now.hours_since(before) {
            if hour.hour() == 0 {
                out.emit("day_started", vslice![hour.day() as i64]);
            }
            out.emit("hour_started", vslice![hour.hour()]);
        }
        if (now.day(), now.hour(), now.minute()) != (before.day(), before.hour(), before.minute()) {
            out.emit("minute_started", vslice![now.hour(), now.minute()]);
        }
    }

    fn emit_agents(&self, out: &mut Outbox) {
        let events = self.sim.events();
        for (signal, places) in
            [("agents_landed", &events.landings), ("agents_fell", &events.falls), ("agents_expired", &events.expired)]
        {
            if !places.is_empty() {
                let ids = packed(places.iter().map(|(id, _)| id.0 as i64));
                out.emit(signal, vslice![ids, self.space.vectors(places.iter().map(|&(_, position)| position))]);
            }
        }
        if !events.deaths.is_empty() {
            let ids = packed(events.deaths.iter().map(|death| death.id.0 as i64));
            let positions = self.space.vectors(events.deaths.iter().map(|death| death.position));
            let sources = packed(events.deaths.iter().map(|death| death.source));
            out.emit("agents_died", vslice![ids, positions, sources]);
        }
        if !events.dropped.is_empty() {
            let positions = self.space.vectors(events.dropped.iter().map(|dropped| dropped.position));
            let goods = packed(events.dropped.iter().map(|dropped| GString::from(&dropped.good)));
            let amounts = packed(events.dropped.iter().map(|dropped| dropped.amount));
            out.emit("goods_dropped", vslice![positions, goods, amounts]);
        }
        if !events.failures.is_empty() {
            let ids = packed(events.failures.iter().map(|failed| failed.id.0 as i64));
            let reasons = packed(events.failures.iter().map(|failed| failed.reason as i32));
            out.emit("agents_failed", vslice![ids, reasons]);
        }
        for (signal, ids) in [("waypoints_reached", &events.waypoints), ("agents_arrived", &events.arrivals)] {
            if !ids.is_empty() {
                out.emit(signal, vslice![from_ids(ids)]);
            }
        }
        for entered in &events.entered {
            out.emit("agents_entered_state", vslice![from_ids(&entered.ids), GString::from(&entered.state)]);
        }
    }

    fn emit_sites(&self, out: &mut Outbox) {
        let events = self.sim.events();
        if !events.completed_by.is_empty() {
            let sites = packed(events.completed_by.iter().map(|(site, _)| site.0 as i64));
            out.emit(
                "work_completed_by",
                vslice![sites, packed(events.completed_by.iter().map(|(_, id)| id.0 as i64))],
            );
        }
        if !events.heaps.is_empty() {
            out.emit("heaps_appeared", vslice![from_sites(&events.heaps)]);
        }
        for (world_signal, node_signal, sites) in [
            ("stocks_changed", "stocks_changed", &events.stocks),
            ("sites_depleted", "depleted", &events.depleted),
            ("work_completed", "work_completed", &events.completed),
        ] {
            if !sites.is_empty() {
                out.emit(world_signal, vslice![from_sites(sites)]);
            }
            for site in sites {
                out.emit_on(self.registry.sites.get(site).copied(), node_signal, &[]);
            }
        }
        if !events.spent.is_empty() {
            out.emit("sites_spent", vslice![from_sites(&events.spent)]);
        }
        if !events.removed_stocks.is_empty() {
            let sites = packed(events.removed_stocks.iter().map(|(site, _)| site.0 as i64));
            let positions = self.space.vectors(events.removed_stocks.iter().map(|(_, stock)| stock.position));
            let goods = packed(events.removed_stocks.iter().map(|(_, stock)| GString::from(&stock.good)));
            let amounts = packed(events.removed_stocks.iter().map(|(_, stock)| stock.amount));
            out.emit("stocks_removed", vslice![sites, positions, goods, amounts]);
        }
    }
}
