//! The goods that agents carry, and those that lie on the ground.
//!
//! An agent has one good in its hands, perhaps others in its pack, and perhaps a load that it hauls.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Action, BehaviorContext, Behaviors, Cargo, CompiledState, Inputs};
use crate::error::{Error, check, check_position};
use crate::event::Dropped;
use crate::id::{AgentId, SiteId};
use crate::names::{Name, Names};
use crate::sites::{Amount, MAX_AMOUNT, SiteSettings, Terms, Wanted, amount, units};

/// The most different goods that an agent can have.
pub(super) const MAX_CARRIED: usize = 64;
/// Goods that are dropped within this many metres of a heap join it.
const HEAP_REACH: f32 = 1.0;

/// What an agent carries besides the good in its hands, as it is saved and sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Baggage {
    pack: Vec<(String, f64)>,
    load: Option<(String, f64)>,
}

impl Behaviors {
    /// What is in an agent's hands and its pack.
    fn belongings(&self, slot: u32) -> impl Iterator<Item = Cargo> {
        let held = self.agents.get(slot as usize).map(|agent| agent.cargo);
        held.into_iter().chain(self.extras(slot).pack.iter().copied()).filter(|own| own.amount > 0)
    }

    /// All that it carries, its load first.
    pub fn goods(&self, slot: u32) -> impl Iterator<Item = Cargo> {
        Some(self.extras(slot).load).filter(|load| load.amount > 0).into_iter().chain(self.belongings(slot))
    }

    /// How much of `good` it has, besides its load.
    pub(super) fn own(&self, slot: u32, good: Name) -> Amount {
        self.belongings(slot).find(|own| own.good == good).map_or(0, |own| own.amount)
    }

    /// How much of `good` it carries, or with no name how much of all.
    pub fn carried(&self, slot: u32, good: Name) -> Amount {
        let counted = self.goods(slot).filter(|own| good == Name::NONE || own.good == good);
        counted.fold(0, |total, own| total.saturating_add(own.amount))
    }

    /// Takes `good` into its hands. What they held goes into its pack.
    pub(super) fn take_in_hand(&mut self, slot: u32, good: Name) {
        let held = self[slot].cargo;
        if held.good == good || (held.amount == 0 && self.extras(slot).pack.is_empty()) {
            return;
        }
        let pack = &mut self.extras_mut(slot).pack;
        let taken =
            pack.iter().position(|own| own.good == good).map_or(Cargo { good, amount: 0 }, |place| pack.remove(place));
        if held.amount > 0 {
            pack.push(held);
        }
        self[slot].cargo = taken;
    }

    /// Adds to what it has of `good`, or takes from that. Returns the change.
    pub(super) fn change_own(&mut self, slot: u32, good: Name, change: Amount) -> Amount {
        let before = self.own(slot, good);
        let after = (before + change).clamp(0, amount(MAX_AMOUNT).max(before));
        let held = &mut self[slot].cargo;
        if held.good == good || (held.amount == 0 && before == 0) {
            *held = Cargo { good, amount: after };
        } else {
            let pack = &mut self.extras_mut(slot).pack;
            pack.retain(|own| own.good != good);
            if after > 0 {
                pack.push(Cargo { good, amount: after });
            }
        }
        after - before
    }

    pub fn baggage(&self, slot: u32, names: &Names) -> Option<Baggage> {
        let (extras, named) = (self.extras(slot), |own: &Cargo| (names.text(own.good).into(), units(own.amount)));
        let load = (extras.load.amount > 0).then(|| named(&extras.load));
        Some(Baggage { pack: extras.pack.iter().map(named).collect(), load }).filter(|own| *own != Baggage::default())
    }

    /// Replaces an agent's pack and its load.
    pub fn set_baggage(&mut self, slot: u32, baggage: &Baggage, names: &mut Names) -> Result<(), Error> {
        check("the number of goods", baggage.pack.len() as f64, 0.0, MAX_CARRIED as f64)?;
        let mut cargo = |(good, load): &(String, f64)| {
            check("the amount", *load, 0.0, MAX_AMOUNT)?;
            Ok(Cargo { good: names.add(good)?, amount: amount(*load) })
        };
        let pack = baggage.pack.iter().map(&mut cargo).collect::<Result<_, Error>>()?;
        let load = baggage.load.as_ref().map_or(Ok(Cargo::default()), cargo)?;
        if *baggage != Baggage::default() || (slot as usize) < self.extras.len() {
            let extras = self.extras_mut(slot);
            (extras.pack, extras.load) = (pack, load);
        }
        Ok(())
    }
}

impl BehaviorContext<'_> {
    /// Whether an agent has some of `good` already, or room for one more.
    pub(super) fn can_take(&self, slot: u32, good: Name) -> bool {
        let size = self.behavior_of(slot).map_or(1, |(_, group)| group.program.inventory_size);
        self.behaviors.belongings(slot).filter(|own| own.good != good).count() < size
    }

    /// What it would put down in `state`. One that takes several goods delivers only the one that is named.
    pub(super) fn to_deliver(&self, slot: u32, state: &CompiledState) -> Cargo {
        let is_choosy = self.behavior_of(slot).is_some_and(|(_, group)| group.program.inventory_size > 1);
        let is_meant = |own: &Cargo| !is_choosy || state.good == Name::NONE || own.good == state.good;
        self.behaviors.belongings(slot).find(is_meant).unwrap_or_default()
    }

    /// Adds to what agents have of a good, or takes from it. An action that counts on that begins again.
    pub fn add_cargo(&mut self, ids: &[AgentId], good: &str, change: f64) -> Result<(), Error> {
        check("the amount", change, -MAX_AMOUNT, MAX_AMOUNT)?;
        if good.is_empty() {
            return Err(Error::BadSite { reason: "the good has no name; give it one" });
        }
        let good = self.names.add(good)?;
        let is_full = |slot| self.behaviors.belongings(slot).filter(|own| own.good != good).count() >= MAX_CARRIED;
        if change > 0.0 && ids.iter().filter_map(|&id| self.store.slots.find(id)).any(is_full) {
            return Err(Error::TooMany { what: "goods that one agent carries", limit: MAX_CARRIED });
        }
        self.behaviors.reserve(self.store.slots.len());
        self.for_living(ids, |context, slot| {
            context.expect_other_goods(slot, false);
            context.behaviors.change_own(slot, good, amount(change));
        });
        Ok(())
    }

    /// Has agents put `good` on the ground, or with no name all that they carry.
    pub fn drop_goods(&mut self, ids: &[AgentId], good: &str) {
        let Some(good) = self.names.find(good) else { return };
        self.for_living(ids, |context, slot| {
            if context.behaviors.carried(slot, good) > 0 {
                context.expect_other_goods(slot, true);
                context.put_down(slot, good);
            }
        });
    }

    /// A script is about to change what an agent carries, and perhaps its `load`.
    pub(super) fn expect_other_goods(&mut self, slot: u32, load: bool) {
        match self.action_of(slot) {
            Some(Action::Take | Action::Deliver) => self.restart(slot),
            Some(Action::Haul) if load => self.restart(slot),
            _ => {}
        }
        self.notify(slot, Inputs::CARGO);
    }

    /// Takes `good` from an agent, or with no name all that it carries.
    fn unload(&mut self, slot: u32, good: Name) -> Vec<Cargo> {
        let is_meant = |own: &Cargo| good == Name::NONE || own.good == good;
        let goods = Vec::from_iter(self.behaviors.goods(slot).filter(is_meant));
        if self.behaviors.extras(slot).load.amount > 0 && is_meant(&self.behaviors.extras(slot).load) {
            self.behaviors.extras_mut(slot).load = Cargo::default();
        }
        for own in &goods {
            self.behaviors.change_own(slot, own.good, -self.behaviors.own(slot, own.good));
        }
        goods
    }

    pub(super) fn put_down(&mut self, slot: u32, good: Name) {
        for cargo in self.unload(slot, good) {
            self.heap_up(self.store.body(slot).position, cargo);
        }
    }

    /// An agent leaves the world.
    pub(super) fn leave_goods(&mut self, slot: u32) {
        for cargo in self.unload(slot, Name::NONE) {
            let position = self.store.body(slot).position;
            if !self.is_replica {
                self.events.dropped.push(self.dropped(position, cargo));
            }
            if self.settings.keeps_goods {
                self.heap_up(position, cargo);
            }
        }
    }

    /// Removes a site that has no claims, and reports what it held.
    pub(super) fn leave_stock(&mut self, id: SiteId) {
        let Some(site) = self.sites.get(id) else { return };
        let (position, stays) = (site.position, self.settings.keeps_goods && !site.terms.settings.temporary);
        let held = site.stocks.iter().map(|stock| Cargo { good: stock.good, amount: stock.at(self.clock.now) });
        let held = Vec::from_iter(held.filter(|cargo| cargo.amount > 0));
        self.sites.remove(id);
        for cargo in held {
            self.events.removed_stocks.push((id, self.dropped(position, cargo)));
            if stays {
                self.heap_up(position, cargo);
            }
        }
    }

    fn dropped(&self, position: Vec3, cargo: Cargo) -> Dropped {
        Dropped { position, good: self.names.text(cargo.good).into(), amount: units(cargo.amount) }
    }

    /// Puts goods on the ground. With no room for another site, they are reported as having left the world.
    pub(super) fn heap_up(&mut self, position: Vec3, cargo: Cargo) {
        if self.is_replica {
            return;
        }
        let ground = self.level.floor_under(position).map_or(position, |cell| self.level.on_floor(cell, position));
        let heap = self.heap_at(ground);
        let laid = heap.map_or(0, |heap| self.sites.stock(heap, cargo.good, cargo.amount, self.clock.now));
        if laid < cargo.amount {
            self.events.dropped.push(self.dropped(position, Cargo { amount: cargo.amount - laid, ..cargo }));
        }
    }

    fn heap_at(&mut self, position: Vec3) -> Option<SiteId> {
        let kinds = [self.names.add(SiteSettings::GROUND).ok()?];
        let wanted = Wanted { range: HEAP_REACH, ..Wanted::new(&kinds, position, 0) };
        let is_beside = |heap: Vec3| self.access().is_in_sight(position, heap);
        if let (Some((_, heap)), _) =
            self.sites.find_by_distance(&wanted, |heap| is_beside(heap.position).then_some(0.0))
        {
            return Some(heap);
        }
        check_position("position", position).ok().filter(|()| self.sites.len() < SiteId::SLOTS)?;
        let heap = self.sites.add(Terms::new(SiteSettings::of_a_heap(), self.names).ok()?, position, self.clock.now);
        self.events.heaps.push(heap);
        Some(heap)
    }

    /// Removes a temporary site, unless it has gained goods since it was found empty.
    pub(super) fn clear_away(&mut self, id: SiteId) {
        if self.sites.get(id).is_some_and(|site| site.stocks.iter().all(|stock| stock.at(self.clock.now) == 0)) {
            self.remove_site(id);
            self.events.spent.push(id);
        }
    }
}
