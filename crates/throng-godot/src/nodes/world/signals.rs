//! Turning a tick's events into signals.

use throng::Victim;

use super::roster::node_of;

use crate::nodes::prelude::*;

/// A signal to emit once nothing is borrowed.
pub(super) struct Emission {
    pub node: InstanceId,
    pub signal: &'static str,
    pub arguments: Vec<Variant>,
}

#[twins]
impl ThrongWorldND {
    pub(super) fn emissions(&mut self) -> Vec<Emission> {
        let (events, space, world) = (self.sim.events(), self.space, self.base().instance_id());
        let mut all = self.combat_emissions();
        let mut emit =
            |signal, arguments: &[Variant]| all.push(Emission { node: world, signal, arguments: arguments.to_vec() });

        // A host or a replay may have turned the hands, which passes no hours.
        let is_turned = std::mem::replace(&mut self.turns, self.sim.clock_turns()) != self.sim.clock_turns();
        let (now, before) = (self.sim.date(), if is_turned { self.sim.date() } else { self.announced });
        for hour in now.hours_since(before) {
            if hour.hour() == 0 {
                emit("day_started", vslice![hour.day() as i64]);
            }
            emit("hour_started", vslice![hour.hour()]);
        }
        if (now.day(), now.hour(), now.minute()) != (before.day(), before.hour(), before.minute()) {
            emit("minute_started", vslice![now.hour(), now.minute()]);
        }
        if let deaths @ [_, ..] = &events.deaths[..] {
            let ids = packed(deaths.iter().map(|death| death.id.0 as i64));
            let positions = packed(deaths.iter().map(|death| space.vector(death.position)));
            emit("agents_died", vslice![ids, positions, packed(deaths.iter().map(|death| death.source))]);
        }
        if let dropped @ [_, ..] = &events.dropped[..] {
            let positions = packed(dropped.iter().map(|dropped| space.vector(dropped.position)));
            let goods = packed(dropped.iter().map(|dropped| GString::from(&dropped.good)));
            emit("goods_dropped", vslice![positions, goods, packed(dropped.iter().map(|dropped| dropped.amount))]);
        }
        if let failures @ [_, ..] = &events.failures[..] {
            let ids = packed(failures.iter().map(|failed| failed.id.0 as i64));
            emit("agents_failed", vslice![ids, packed(failures.iter().map(|failed| failed.reason as i32))]);
        }
        for (signal, ids) in [("waypoints_reached", &events.waypoints), ("agents_arrived", &events.arrivals)] {
            if !ids.is_empty() {
                emit(signal, vslice![from_ids(ids)]);
            }
        }
        events.entered.iter().for_each(|entered| {
            emit("agents_entered_state", vslice![from_ids(&entered.ids), GString::from(&entered.state)])
        });

        for (signal, own, sites) in [
            ("stocks_changed", "stocks_changed", &events.stocks),
            ("sites_depleted", "depleted", &events.depleted),
            ("work_completed", "work_completed", &events.completed),
        ] {
            all.extend((!sites.is_empty()).then(|| Emission {
                node: world,
                signal,
                arguments: vec![from_sites(sites).to_variant()],
            }));
            let nodes = sites.iter().filter_map(|site| self.roster.sites.get(site));
            all.extend(nodes.map(|&node| Emission { node, signal: own, arguments: Vec::new() }));
        }
        self.announced = now;
        all
    }

    /// These come before the deaths that they cause.
    fn combat_emissions(&self) -> Vec<Emission> {
        let (events, space, mut all) = (self.sim.events(), self.space, Vec::new());
        let world = Some(self.base().instance_id());
        let mut emit = |node: Option<InstanceId>, signal, arguments: &[Variant]| {
            all.extend(node.map(|node| Emission { node, signal, arguments: arguments.to_vec() }));
        };
        let (pools, targets) = (&self.arsenal.pools, &self.roster.targets);

        if !events.swings.is_empty() {
            emit(world, "agents_attacked", vslice![from_ids(&events.swings)]);
        }
        if let casts @ [_, ..] = &events.casts[..] {
            let (ids, victims) = (casts.iter().map(|cast| cast.id.0 as i64), casts.iter().map(|cast| cast.victim));
            let positions = packed(casts.iter().map(|cast| space.vector(cast.position)));
            emit(world, "agents_cast", vslice![packed(ids), packed(victims), positions]);
        }
        for fired in &events.fired {
            let tower = self.arsenal.sources.get(&fired.tower.0).copied();
            emit(tower, "fired", vslice![fired.victim, space.vector(fired.position)]);
        }
        events.overflows.iter().for_each(|&(id, count)| emit(node_of(pools, id), "overflowed", vslice![count]));
        for impacts in events.impacts.chunk_by(|a, b| a.projectile == b.projectile) {
            let victims = packed(impacts.iter().map(|impact| impact.victim));
            let positions = packed(impacts.iter().map(|impact| space.vector(impact.position)));
            emit(node_of(pools, impacts[0].projectile), "hit", vslice![victims, positions]);
        }
        for attacks in events.attacks.chunk_by(|a, b| a.victim == b.victim) {
            let node = match attacks[0].victim {
                Victim::Target(id) => node_of(targets, id),
                Victim::Obstacle(key) => self.roster.breakable.get(&key).copied(),
                _ => None,
            };
            let total: f64 = attacks.iter().map(|attack| f64::from(attack.amount)).sum();
            let (sources, amounts) = (attacks.iter().map(|it| it.source), attacks.iter().map(|it| it.amount));
            emit(node, "attacked", vslice![total, packed(sources), packed(amounts)]);
        }
        for pickups in events.collected.chunk_by(|a, b| a.target == b.target) {
            let total: f64 = pickups.iter().map(|pickup| pickup.experience).sum();
            let ids = packed(pickups.iter().map(|pickup| pickup.id.0 as i64));
            emit(node_of(targets, pickups[0].target), "collected", vslice![total, ids]);
        }
        if let hits @ [_, ..] = &events.damage[..] {
            let (ids, amounts) = (hits.iter().map(|hit| hit.id.0 as i64), hits.iter().map(|hit| hit.amount));
            let sources = packed(hits.iter().map(|hit| hit.source));
            emit(world, "agents_damaged", vslice![packed(ids), packed(amounts), sources]);
        }
        if let risen @ [_, ..] = &events.promotions[..] {
            let (ids, levels) = (risen.iter().map(|it| it.0.0 as i64), risen.iter().map(|it| it.1 as i32));
            emit(world, "agents_leveled", vslice![packed(ids), packed(levels)]);
        }
        all
    }
}
