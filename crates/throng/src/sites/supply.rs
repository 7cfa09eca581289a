//! What a site asks haulers for, and what it has for them.

use super::{Amount, MAX_AMOUNT, Offer, Site, Sites, amount};
use crate::id::SiteId;
use crate::names::Name;
use crate::time::Millis;

/// A workshop with no limit for an input asks for this many completions' worth.
const BATCHES: Amount = 10;

impl Site {
    /// How much of `good` one completion takes, if any more are to come.
    pub fn input(&self, good: Name) -> Option<Amount> {
        self.terms.inputs.iter().find(|input| input.0 == good && !self.work.finished).map(|input| input.1)
    }

    fn limit(&self, good: Name) -> Option<Amount> {
        self.stock(good).map(|stock| stock.limit).filter(|&limit| limit < amount(MAX_AMOUNT))
    }

    /// Whether it is a store that does not say what it accepts: it has no work, and nothing grows there.
    fn is_plain_store(&self) -> bool {
        let settings = &self.terms.settings;
        settings.accepts.is_empty()
            && settings.work == 0.0
            && !settings.temporary
            && self.terms.inputs.is_empty()
            && settings.goods.iter().all(|good| good.regrowth == 0.0)
    }

    /// The goods that it asks for by name. A plain store asks for those that it has limits for.
    pub fn wanted_goods(&self) -> impl Iterator<Item = Name> {
        let limited = if self.is_plain_store() { &self.terms.goods[..] } else { &[] };
        let limited = limited.iter().copied().filter(|&good| self.limit(good).is_some());
        self.terms.inputs.iter().map(|input| input.0).chain(self.terms.accepts.iter().copied()).chain(limited)
    }

    pub fn wants_any_good(&self) -> bool {
        self.is_plain_store() && self.wanted_goods().next().is_none()
    }

    /// How much of `good` it would hold if it were full.
    pub fn target(&self, good: Name) -> Amount {
        let settings = &self.terms.settings;
        let total = amount(if settings.stock_capacity > 0.0 { settings.stock_capacity } else { MAX_AMOUNT });
        let is_stored = || {
            self.terms.accepts.contains(&good)
                || (self.is_plain_store() && self.limit(good).is_some())
                || self.wants_any_good()
        };
        match self.input(good) {
            Some(needed) if !settings.repeats => needed,
            Some(needed) => self.limit(good).unwrap_or(needed.saturating_mul(BATCHES)).min(self.share(needed, total)),
            None if is_stored() => self.limit(good).unwrap_or(total).min(total),
            None => 0,
        }
    }

    /// The part of its `total` room that is for an input of which it takes `needed`, so that none crowds out another.
    fn share(&self, needed: Amount, total: Amount) -> Amount {
        let [inputs, outputs] = [&self.terms.inputs, &self.terms.outputs]
            .map(|parts| parts.iter().map(|part| i128::from(part.1)).sum::<i128>());
        let room = i128::from(total) - (outputs - inputs).max(0);
        ((room / inputs.max(1)).max(1) as Amount).saturating_mul(needed)
    }

    /// What it holds of `good`, with what is on its way.
    pub fn expected(&self, good: Name, now: Millis) -> Amount {
        self.stock(good).map_or(0, |stock| stock.at(now) + stock.incoming)
    }

    /// Whether its work waits for `good`, with too little on its way.
    pub fn lacks(&self, good: Name, now: Millis) -> bool {
        self.input(good).is_some_and(|needed| self.expected(good, now) < needed)
    }

    /// How much of `good` it asks for now.
    pub fn demand(&self, good: Name, now: Millis) -> Amount {
        let (target, expected) = (self.target(good), self.expected(good, now));
        let is_low = (expected as f64) < self.terms.settings.refill_below * target as f64 || self.lacks(good, now);
        if is_low { (target - expected).min(self.room(good, now)).max(0) } else { 0 }
    }

    /// The same, if that is worth a trip for one who carries up to `load`. While the good is being drawn on, a site waits
    /// until it has room for half a load.
    pub fn useful_demand(&self, good: Name, load: Amount, now: Millis) -> Amount {
        let demand = self.demand(good, now);
        let is_falling = self.stock(good).is_some_and(|stock| stock.is_falling);
        if is_falling && demand < load.min(self.target(good)) / 2 && !self.lacks(good, now) { 0 } else { demand }
    }

    /// How much of its inputs a blueprint still lacks, if it has had some. Scarce goods then finish one before they start all.
    pub fn left_to_finish(&self, now: Millis) -> Amount {
        let inputs = || self.terms.inputs.iter().map(|&(good, needed)| (self.expected(good, now), needed));
        let is_begun = !self.terms.settings.repeats && inputs().any(|(expected, _)| expected > 0);
        let lack =
            || inputs().fold(0, |lack: Amount, (expected, needed)| lack.saturating_add((needed - expected).max(0)));
        if is_begun { lack() } else { Amount::MAX }
    }

    /// The number of the last haul that was bound for it.
    pub fn last_haul(&self) -> u64 {
        self.visitors.as_ref().map_or(0, |visitors| visitors.last_haul)
    }

    /// How much of `good` a hauler may take. A workshop keeps its inputs.
    pub fn surplus(&self, good: Name, now: Millis) -> Amount {
        if self.input(good).is_some() { 0 } else { self.spare(good, now) }
    }

    /// Whether a hauler had better wait with taking its `surplus`, because it is making more for a `load`.
    pub fn is_filling(&self, good: Name, surplus: Amount, load: Amount) -> bool {
        let is_made = self.work.hands() > 0 && self.terms.outputs.iter().any(|output| output.0 == good);
        let grows = self.stock(good).is_some_and(|stock| stock.is_growing());
        (is_made || grows) && surplus < load.min(self.limit(good).unwrap_or(load)) / 2
    }

    /// The offers that it may have for workers and haulers. They hold until it next changes, whatever regrows.
    pub(super) fn advertisement(&self) -> u64 {
        let mut offers = 0;
        for stock in self.stocks.iter().filter(|stock| self.input(stock.good).is_none()) {
            if stock.is_growing() || stock.spare(0) > 0 {
                offers |= Offer::surplus(stock.good);
            }
        }
        if self.wants_any_good() && self.total_room(0) > 0 {
            offers |= Offer::ANY_DEMAND;
        }
        for good in self.wanted_goods().filter(|&good| self.demand(good, 0) > 0) {
            offers |= Offer::demand(good);
        }
        let has_input = |&(good, needed): &(Name, Amount)| {
            needed == 0 || self.stock(good).is_some_and(|stock| stock.is_growing() || stock.at(0) >= needed)
        };
        let has_room = self.terms.output_kind != Name::NONE || self.has_room_for_its_outputs(0);
        if !self.work.finished && has_room && self.terms.inputs.iter().all(has_input) {
            offers |= Offer::WORK;
        }
        offers
    }
}

impl Sites {
    /// From now on the index knows what each site offers to workers and haulers, and each change is news.
    pub fn advertise(&mut self) {
        if !std::mem::replace(&mut self.is_advertising, true) {
            for id in Vec::from_iter(self.iter().map(|site| site.id)) {
                self.change(id, |site| site.brief.is_advertised = true);
            }
        }
    }

    /// A hauler has set out for a site, which puts that last among those who wait for one.
    pub fn note_haul(&mut self, id: SiteId) {
        self.hauls = self.hauls.wrapping_add(1);
        let number = self.hauls;
        if let Some(site) = self.get_mut(id) {
            site.visitors_mut().last_haul = number;
        }
    }
}
