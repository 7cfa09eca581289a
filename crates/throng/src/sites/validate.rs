//! Checking that the sites, their index, their keys and their lists agree.

use std::sync::Arc;

use super::index::Entry;
use super::site::Brief;
use super::{Amount, Site, Sites, Terms, Weights, amount};
use crate::error::{Invalid, require};
use crate::id::SiteId;
use crate::math::{are_distinct, is_position};
use crate::names::{Name, Names};
use crate::time::Millis;

/// With more sites than this ever added, ids would not fit a positive `i64`.
const MAX_ADDED: u64 = (1 << 63) / SiteId::SLOTS as u64;
/// Above the work that any number of hands can do in the range of the clock.
const MAX_DONE: u128 = 1 << 125;

impl Sites {
    /// Checks all but what follows from the agents: holders, watchers, hands, and what is claimed of stocks.
    pub fn validate(&self, names: &Names, now: Millis) -> Result<(), Invalid> {
        require(self.all.len() <= SiteId::SLOTS && self.added < MAX_ADDED, "the sites are within their limits")?;
        let Weights { risk, comfort, priority } = self.weights;
        require([risk, comfort, priority].into_iter().all(f32::is_finite), "the sites' weights are finite")?;
        let mut checked: Option<&Arc<Terms>> = None;
        for (slot, site) in self.all.iter().enumerate() {
            let Some(site) = site else { continue };
            require(site.id.slot() == slot, "a site is in the slot of its id")?;
            let serial = site.id.0 / SiteId::SLOTS as u64;
            require(site.id != SiteId::NONE && serial <= self.added, "a site's id has been given out")?;
            if checked.is_none_or(|terms| !Arc::ptr_eq(terms, &site.terms)) {
                site.terms.validate(names)?;
                checked = Some(&site.terms);
            }
            require(site.brief == Brief::of(&site.terms, self.is_advertising), "a site's brief is of its terms")?;
            site.validate(names, now)?;
        }

        require(are_distinct(self.free.iter().copied(), self.all.len()), "a site's free slot is listed once")?;
        require(self.free.iter().all(|&slot| self.all[slot].is_none()), "a site's free slot is empty")?;
        let accounted = self.iter().count() + self.free.len() + self.offered.len();
        require(accounted == self.all.len(), "every empty slot for a site is free")?;

        let has_key = |(key, id): (&String, &SiteId)| {
            !key.is_empty() && self.get(*id).is_some_and(|site| site.terms.settings.key == *key)
        };
        require(self.by_key.iter().all(has_key), "a key leads to its site")?;
        let keyed = self.iter().filter(|site| !site.terms.settings.key.is_empty()).count();
        require(keyed == self.by_key.len(), "every site's key is known")?;

        // A site that has been removed stays on the list until the next tick.
        let stirred = self.stirred.iter().filter_map(|&id| self.get(id));
        require(stirred.clone().all(|site| site.stirred), "a listed site is marked as stirred")?;
        require(stirred.count() >= self.iter().filter(|site| site.stirred).count(), "a stirred site is listed")?;

        self.timers.validate(self.all.len())?;
        require(self.timers.now() <= now, "the sites' timers are not ahead of the clock")?;
        require(self.fired.is_empty(), "the sites' timers that went off have been acted on")?;
        self.validate_indices()?;
        self.validate_pipes(names, now)
    }

    fn validate_indices(&self) -> Result<(), Invalid> {
        let has_index = |site: &Site| usize::from(site.brief.kind.0) < self.indices.len();
        require(self.iter().all(has_index), "a site's kind has an index")?;
        let mut counts = vec![0; self.indices.len()];
        self.iter().for_each(|site| counts[usize::from(site.brief.kind.0)] += 1);
        require(counts == self.counts, "the sites of each kind are counted")?;
        let mut entries = 0;
        for (kind, index) in self.indices.iter().enumerate() {
            let is_true = |entry: &Entry| {
                let site = self.get(entry.id);
                site.is_some_and(|site| usize::from(site.brief.kind.0) == kind && site.entry() == Some(*entry))
            };
            entries += index.validate(&is_true)?;
        }
        require(entries == self.iter().filter(|site| site.is_present()).count(), "a present site is in the index")
    }
}

impl Site {
    fn validate(&self, names: &Names, now: Millis) -> Result<(), Invalid> {
        require(is_position(self.position), "a site's position is in range")?;
        let spots = self.visitors.iter().flat_map(|visitors| &visitors.spots);
        require(spots.copied().all(is_position), "a site's line lies in range")?;
        for stock in &self.stocks {
            require(names.contains(stock.good), "a stock's good has a name")?;
            stock.validate(now)?;
        }
        require(self.work.since <= now && self.work.done < MAX_DONE, "a site's work is in range")?;
        require(self.listed == self.entry().map_or(0, |entry| entry.offers), "a site is listed with what it offers")
    }
}

impl Terms {
    fn validate(&self, names: &Names) -> Result<(), Invalid> {
        let settings = &self.settings;
        require(settings.validate().is_ok(), "a site's settings are in range")?;
        let is_named = |name: Name, text: &str| names.contains(name) && names.text(name) == text;
        let is_recipe = |parts: &[(Name, Amount)], given: &[(String, f64)]| {
            parts.len() == given.len()
                && parts.iter().zip(given).all(|(part, given)| is_named(part.0, &given.0) && part.1 == amount(given.1))
        };
        let agree = is_named(self.kind, &settings.kind)
            && is_named(self.output_kind, &settings.output_kind)
            && self.goods.len() == settings.goods.len()
            && self.goods.iter().zip(&settings.goods).all(|(&name, good)| is_named(name, &good.name))
            && self.accepts.len() == settings.accepts.len()
            && self.accepts.iter().zip(&settings.accepts).all(|(&name, good)| is_named(name, good))
            && is_recipe(&self.inputs, &settings.inputs)
            && is_recipe(&self.outputs, &settings.outputs);
        require(agree, "a site's terms follow from its settings")
    }
}
