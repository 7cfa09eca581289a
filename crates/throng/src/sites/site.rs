//! One site's state: its stocks, its claims and its work.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::holders::Holders;
use super::index::Entry;
use super::stock::{Amount, Stock, amount};
use super::{Offer, Role, SiteSettings, Visitors};
use crate::id::{AgentId, PipeId, SiteId};
use crate::names::{Name, Names};
use crate::time::Millis;

/// Settings with their names looked up. Sites that were added together share one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub settings: SiteSettings,
    pub kind: Name,
    pub output_kind: Name,
    pub goods: Vec<Name>,
    pub inputs: Vec<(Name, Amount)>,
    pub outputs: Vec<(Name, Amount)>,
    pub accepts: Vec<Name>,
}

impl Terms {
    pub fn new(settings: SiteSettings, names: &mut Names) -> Result<Arc<Self>, crate::error::Error> {
        settings.validate()?;
        settings.names().try_for_each(|name| names.add(name).map(drop))?;
        let name = |text: &str| names.find(text).unwrap_or_default();
        let [inputs, outputs] = [&settings.inputs, &settings.outputs]
            .map(|parts| parts.iter().map(|part| (name(&part.0), amount(part.1))).collect());
        let goods = settings.goods.iter().map(|good| name(&good.name)).collect();
        Ok(Arc::new(Self {
            kind: name(&settings.kind),
            output_kind: name(&settings.output_kind),
            goods,
            inputs,
            outputs,
            accepts: settings.accepts.iter().map(|good| name(good)).collect(),
            settings,
        }))
    }
}

/// Progress is a value, a rate and a start time, like a need.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Work {
    /// In thousandths of a worker's millisecond, at `since`.
    pub(super) done: u128,
    pub(super) since: Millis,
    /// In thousandths of a worker.
    pub(super) hands: u64,
    pub finished: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Brief {
    pub kind: Name,
    present: bool,
    capacity: u32,
    risk: f32,
    comfort: f32,
    priority: f32,
    /// Whether it has `accepts` or a total capacity, and whether any visitors have places of their own.
    limits_goods: bool,
    pub(super) has_other_places: bool,
    /// Whether the index is to know what it offers to workers and haulers.
    pub(super) is_advertised: bool,
}

impl Brief {
    pub fn of(terms: &Terms, is_advertised: bool) -> Self {
        let settings = &terms.settings;
        let SiteSettings { enabled, loaded, capacity, risk, comfort, priority, .. } = *settings;
        Self {
            kind: terms.kind,
            present: enabled && loaded,
            capacity,
            risk,
            comfort,
            priority,
            limits_goods: !settings.accepts.is_empty() || settings.stock_capacity > 0.0,
            has_other_places: !settings.accepts.is_empty() || settings.haul_capacity > 0 || settings.queue_length > 0,
            is_advertised,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Site {
    pub id: SiteId,
    pub position: Vec3,
    pub terms: Arc<Terms>,
    pub stocks: Vec<Stock>,
    /// One for each claim. A script's own is [`AgentId::NONE`].
    pub holders: Holders,
    pub visitors: Option<Box<Visitors>>,
    /// Copied from its terms, so that a claim reads nothing but the site.
    pub(super) brief: Brief,
    /// Agents that think again when its stock changes.
    pub watchers: Vec<AgentId>,
    pub work: Work,
    pub(super) pipes: Vec<PipeId>,
    /// What it last offered, in the index and when its stock was last looked at.
    pub(super) listed: u64,
    pub(super) able: u64,
    pub(super) armed: Millis,
    /// Whether it is on the list of those to look at, and whether that is for a change of stock.
    pub(super) stirred: bool,
    pub(super) restocked: bool,
}

impl Site {
    pub fn is_present(&self) -> bool {
        self.brief.present
    }

    /// What the index has it offer.
    pub fn offers(&self) -> u64 {
        self.listed
    }

    /// How many more claims it takes.
    pub fn vacancies(&self) -> usize {
        if self.is_present() { (self.brief.capacity as usize).saturating_sub(self.holders.len()) } else { 0 }
    }

    pub fn stock(&self, good: Name) -> Option<&Stock> {
        self.stocks.iter().find(|stock| stock.good == good)
    }

    pub(super) fn stock_mut(&mut self, good: Name) -> &mut Stock {
        let place = self.stocks.iter().position(|stock| stock.good == good).unwrap_or_else(|| {
            self.stocks.push(Stock::new(good));
            self.stocks.len() - 1
        });
        &mut self.stocks[place]
    }

    pub fn amount(&self, good: Name, now: Millis) -> Amount {
        self.stock(good).map_or(0, |stock| stock.at(now))
    }

    /// See [`Stock::spare`].
    pub fn spare(&self, good: Name, now: Millis) -> Amount {
        self.stock(good).map_or(0, |stock| stock.spare(now))
    }

    /// The room for a good that nobody has claimed.
    #[inline]
    pub fn room(&self, good: Name, now: Millis) -> Amount {
        let own = self.room_of_its_own(good, now);
        if !self.brief.limits_goods {
            own
        } else if self.terms.accepts.is_empty() || self.terms.accepts.contains(&good) || self.input(good).is_some() {
            own.min(self.total_room(now))
        } else {
            0
        }
    }

    /// The same by that good's limit alone.
    #[inline]
    pub(super) fn room_of_its_own(&self, good: Name, now: Millis) -> Amount {
        self.stock(good).map_or_else(|| Stock::new(good).limit, |stock| stock.room(now))
    }

    /// The room for all goods together that nobody has claimed.
    pub(super) fn total_room(&self, now: Millis) -> Amount {
        if !self.brief.limits_goods || self.terms.settings.stock_capacity == 0.0 {
            return Amount::MAX;
        }
        let held = self.stocks.iter().fold(0, |held: Amount, own| held.saturating_add(own.at(now) + own.incoming));
        (amount(self.terms.settings.stock_capacity) - held).max(0)
    }

    /// What the index is to hold of it.
    pub(super) fn entry(&self) -> Option<Entry> {
        let Brief { risk, comfort, priority, .. } = self.brief;
        let mut offers = Offer::PRESENT;
        if self.vacancies() > 0 {
            offers |= Offer::VACANT | Offer::OPEN;
        } else if self.brief.has_other_places && (self.has_hauler_places() || self.has_room(Role::Queuer)) {
            offers |= Offer::OPEN;
        }
        for stock in self.stocks.iter().filter(|stock| stock.is_growing() || stock.at(0) > 0) {
            offers |= Offer::good(stock.good);
        }
        if self.brief.is_advertised {
            offers |= self.advertisement();
        }
        self.is_present().then_some(Entry { id: self.id, position: self.position, risk, comfort, priority, offers })
    }
}
