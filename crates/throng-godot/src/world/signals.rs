//! Turning a tick's events into signals.

use crate::prelude::*;

/// A signal to emit once nothing is borrowed.
pub(super) struct Emission {
    pub node: InstanceId,
    pub signal: &'static str,
    pub arguments: Vec<Variant>,
}

#[twins]
impl ThrongWorldND {
    pub(super) fn emissions(&mut self) -> Vec<Emission> {
        let (events, space, world, mut all) = (self.sim.events(), self.space, self.base().instance_id(), Vec::new());
        let mut emit =
            |signal, arguments: &[Variant]| all.push(Emission { node: world, signal, arguments: arguments.to_vec() });

        let (now, before) = (self.sim.date(), self.announced);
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
            ("stocks_changed", "stock_changed", &events.stocks),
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
}
