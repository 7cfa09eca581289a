//! Sites: places with stocks, claims and work, and the pipes between them. They know nothing of how agents get there.

mod commands;
mod holders;
mod index;
mod pipes;
mod restoring;
mod search;
mod settings;
mod site;
mod stock;
mod supply;
mod validate;
mod visitors;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use index::Index;
pub use pipes::Pipe;
use pipes::Pipes;
pub(crate) use search::{Offer, Wanted};
use serde::{Deserialize, Serialize};
pub use settings::{Good, SiteSettings, SiteSlot, Weights};
pub(crate) use site::{Site, Terms};
pub(crate) use stock::{Amount, MAX_AMOUNT, UNIT, amount, units};
pub(crate) use visitors::{Role, Visitors};

use crate::agents::Column;
use crate::event::Events;
use crate::id::{AgentId, SiteId};
use crate::names::Name;
use crate::time::{Millis, Wheel};

/// What a site has to tell agents.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum News {
    /// Its stock has changed.
    Stock,
    /// It may serve one that it could not before.
    Eased,
    Completed,
    /// Its work cannot go on.
    Stalled,
    /// It has changed, and the sites advertise.
    Changed,
    /// The first in its line can be served.
    Serves,
    /// It is temporary, and empty.
    Spent,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sites {
    all: Column<Option<Site>>,
    free: Vec<usize>,
    /// How many have ever been added.
    added: u64,
    /// While a world is rebuilt, the ids that the next sites get, the last first.
    #[serde(skip)]
    offered: Vec<SiteId>,
    by_key: BTreeMap<String, SiteId>,
    /// For each kind.
    indices: Vec<Index>,
    counts: Vec<u32>,
    /// See [`Self::advertise`].
    is_advertising: bool,
    /// How many hauls there have been.
    hauls: u64,
    weights: Weights,
    pipes: Pipes,
    timers: Wheel,
    fired: Vec<(u64, u32)>,
    /// The sites that have changed since they were last looked at.
    stirred: Vec<SiteId>,
    pub news: Vec<(SiteId, News)>,
}

impl Sites {
    #[inline]
    pub fn get(&self, id: SiteId) -> Option<&Site> {
        self.all.get(id.slot())?.as_ref().filter(|site| site.id == id)
    }

    /// Starts to fetch a site from memory.
    #[inline]
    pub fn prefetch(&self, id: SiteId) {
        if id.slot() < self.all.len() {
            crate::math::prefetch_whole(&self.all, id.slot()..id.slot() + 1);
        }
    }

    /// For a change that nothing else need hear of.
    pub fn get_mut(&mut self, id: SiteId) -> Option<&mut Site> {
        self.all.get_mut(id.slot())?.as_mut().filter(|site| site.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Site> {
        self.all.iter().flatten()
    }

    pub fn len(&self) -> usize {
        self.all.len() - self.free.len()
    }

    /// Whether there is a site in `slot`.
    pub fn has_slot(&self, slot: usize) -> bool {
        self.all.get(slot).is_some_and(Option::is_some)
    }

    /// A snapshot has each site and its key, and no index.
    pub fn update_snapshot(&mut self, copy: &mut Self) {
        let identity = |site: &Option<Site>| site.as_ref().map(|site| (site.id, Arc::as_ptr(&site.terms)));
        let mut have_keys_changed = self.by_key.len() != copy.by_key.len();
        self.all.update_copy(&mut copy.all, |to, from| {
            have_keys_changed |= identity(to) != identity(from);
            to.clone_from(from);
        });
        if have_keys_changed {
            copy.by_key.clone_from(&self.by_key);
        }
    }

    pub fn keyed(&self, key: &str) -> Option<SiteId> {
        self.by_key.get(key).copied()
    }

    pub fn add(&mut self, terms: Arc<Terms>, position: Vec3, now: Millis) -> SiteId {
        let id = self.offered.pop().unwrap_or_else(|| {
            let slot = self.free.pop().unwrap_or(self.all.len());
            self.all.grow_to(slot + 1);
            self.added += 1;
            SiteId::new(slot, self.added)
        });
        let (slot, (stocks, holders, watchers, work, pipes)) = (id.slot(), Default::default());
        let (brief, listed, able, armed, stirred, restocked) = Default::default();
        let site = Site {
            id,
            position,
            terms: terms.clone(),
            stocks,
            holders,
            visitors: None,
            brief,
            watchers,
            work,
            pipes,
            listed,
            able,
            armed,
            stirred,
            restocked,
        };
        self.all[slot] = Some(site);
        self.set(id, terms, position, now);
        id
    }

    /// Gives a site new terms and a new place. It keeps its state, and gains the goods that it was never given.
    pub fn set(&mut self, id: SiteId, terms: Arc<Terms>, position: Vec3, now: Millis) {
        self.unlist(id);
        if !terms.settings.key.is_empty() {
            self.by_key.insert(terms.settings.key.clone(), id);
        }
        self.indices.resize_with(self.indices.len().max(usize::from(terms.kind.0) + 1), Index::default);
        self.counts.resize(self.indices.len(), 0);
        self.counts[usize::from(terms.kind.0)] += 1;
        let is_advertised = self.is_advertising;
        self.change(id, |site| {
            if let Some(visitors) = &mut site.visitors {
                visitors.spots.clear();
            }
            for stock in &mut site.stocks {
                stock.add(0, now);
                (stock.limit, stock.regrowth) = (amount(MAX_AMOUNT), 0);
            }
            for (&name, good) in terms.goods.iter().zip(&terms.settings.goods) {
                let was_given = site.terms.settings.goods.iter().any(|old| old.name == good.name && old.amount > 0.0);
                let is_new = site.stock(name).is_none_or(|stock| !was_given && stock.at(now) == 0);
                let first = if is_new { amount(good.amount) } else { 0 };
                let stock = site.stock_mut(name);
                stock.add(first, now);
                (stock.limit, stock.regrowth) = (amount(good.limit), amount(good.regrowth));
            }
            site.work.finished &= !terms.settings.repeats && terms.settings.work <= site.terms.settings.work;
            (site.brief, site.terms, site.position) = (site::Brief::of(&terms, is_advertised), terms, position);
        });
        self.news.push((id, News::Eased));
    }

    /// Its claims must have been ended.
    pub fn remove(&mut self, id: SiteId) {
        self.get(id).map(|site| site.pipes.clone()).into_iter().flatten().for_each(|pipe| _ = self.remove_pipe(pipe));
        if self.unlist(id).is_some() {
            self.all[id.slot()] = None;
            self.free.push(id.slot());
        }
    }

    fn unlist(&mut self, id: SiteId) -> Option<()> {
        let site = self.all.get_mut(id.slot())?.as_mut().filter(|site| site.id == id)?;
        if std::mem::take(&mut site.listed) != 0 {
            self.indices[usize::from(site.brief.kind.0)].set(id, site.position, None, self.weights);
        }
        if site.brief.kind != Name::NONE {
            self.counts[usize::from(site.brief.kind.0)] -= 1;
        }
        self.by_key.remove(&site.terms.settings.key);
        Some(())
    }

    /// Changes a site, and keeps the index true. It is looked at with the next tick.
    fn change<R>(&mut self, id: SiteId, change: impl FnOnce(&mut Site) -> R) -> Option<R> {
        let site = self.all.get_mut(id.slot())?.as_mut().filter(|site| site.id == id)?;
        let (result, entry) = (change(site), site.entry());
        let offers = entry.map_or(0, |entry| entry.offers);
        if std::mem::replace(&mut site.listed, offers) != offers {
            self.indices[usize::from(site.brief.kind.0)].set(id, site.position, entry, self.weights);
        }
        if !std::mem::replace(&mut site.stirred, true) {
            self.stirred.push(id);
        }
        Some(result)
    }

    pub fn set_weights(&mut self, weights: Weights) {
        if std::mem::replace(&mut self.weights, weights) != weights {
            self.indices.fill(Index::default());
            for site in self.all.iter().flatten() {
                self.indices[usize::from(site.brief.kind.0)].set(site.id, site.position, site.entry(), weights);
            }
        }
    }

    /// The caller has seen to it that there is room.
    pub fn claim(&mut self, id: SiteId, holder: AgentId) {
        self.claim_as(id, holder, Role::User);
    }

    /// Returns whether there was such a claim.
    pub fn release(&mut self, id: SiteId, holder: AgentId) -> bool {
        self.release_as(id, holder, Role::User)
    }

    /// Changes what is claimed of a good, and of the room for it.
    pub fn reserve(&mut self, id: SiteId, good: Name, outgoing: Amount, incoming: Amount) {
        self.change(id, |site| {
            let stock = site.stock_mut(good);
            (stock.outgoing, stock.incoming) = (stock.outgoing + outgoing, stock.incoming + incoming);
        });
    }

    /// Adds as much of `wanted` as there is room for, or if it is negative takes as much as there is, and returns that.
    pub fn stock(&mut self, id: SiteId, good: Name, wanted: Amount, now: Millis) -> Amount {
        let add = |site: &mut Site| {
            let (there, limit) = site.stock(good).map_or((0, amount(MAX_AMOUNT)), |stock| (stock.at(now), stock.limit));
            let change = wanted.clamp(-there, (limit - there).max(0));
            if change != 0 {
                site.stock_mut(good).add(change, now);
                site.restocked = true;
            }
            change
        };
        self.change(id, add).unwrap_or(0)
    }

    /// One tick: timers, pipes, and a look at every site that has changed. It leaves [`Self::news`] for the caller.
    pub fn advance(&mut self, now: Millis, events: &mut Events) {
        self.run_pipes(now);
        let mut fired = std::mem::take(&mut self.fired);
        self.timers.advance(now, &mut fired);
        for (at, slot) in fired.drain(..) {
            let id = self.all[slot as usize].as_ref().filter(|site| site.armed == at).map(|site| site.id);
            id.into_iter().for_each(|id| _ = self.change(id, |site| site.regrow(now)));
        }
        self.fired = fired;
        // A completion stirs the site that gets its outputs, which is then looked at too.
        let mut next = 0;
        while let Some(&id) = self.stirred.get(next) {
            self.complete(id, now, events);
            self.look_at(id, now, events);
            next += 1;
        }
        self.stirred.clear();
        [&mut events.stocks, &mut events.depleted, &mut events.completed]
            .into_iter()
            .for_each(|ids| ids.sort_unstable());
        events.stocks.dedup();
    }

    fn look_at(&mut self, id: SiteId, now: Millis, events: &mut Events) {
        let Some(obstacle) = self.get(id).map(|site| self.obstacle_to_work(site, now)) else { return };
        let Some(site) = &mut self.all[id.slot()] else { return };
        // For each good, whether there is any, any spare, and room; and then whether it has room for a claim or work.
        let has = |stock: &stock::Stock| {
            [stock.at(now) >= stock.least(), stock.spare(now) > 0, site.room(stock.good, now) > 0]
        };
        let goods = site
            .stocks
            .iter()
            .zip((0..60).step_by(3).cycle())
            .flat_map(|(stock, bit)| has(stock).into_iter().zip(bit..));
        let has_other_room = |role| site.brief.has_other_places && site.has_room(role);
        let able = goods
            .chain([
                (has_other_room(Role::Hauler), 60),
                (has_other_room(Role::Queuer), 61),
                (site.vacancies() > 0, 62),
                (obstacle.is_none(), 63),
            ])
            .fold(0, |bits, (has, bit)| bits | u64::from(has) << bit);
        let before = std::mem::replace(&mut site.able, able);
        let was_restocked = std::mem::take(&mut site.restocked);
        if was_restocked {
            events.stocks.push(id);
            if before & !able & HAS_ANY != 0 {
                events.depleted.push(id);
            }
            self.news.push((id, News::Stock));
        }
        if able & !before != 0 {
            self.news.push((id, News::Eased));
        }
        if obstacle.is_some() && site.work.hands > 0 {
            self.news.push((id, News::Stalled));
        }
        if site.visitors.is_some() && !site.line().is_empty() && site.vacancies() > 0 {
            self.news.push((id, News::Serves));
        }
        if was_restocked && able & HAS_ANY == 0 && site.terms.settings.temporary {
            self.news.push((id, News::Spent));
        } else if self.is_advertising {
            self.news.push((id, News::Changed));
        }
        site.stirred = false;
        self.pipes.wake(&site.pipes);
        if let Some(at) = site.next_moment(now, obstacle.is_none()) {
            self.timers.arm(&mut site.armed, at, id.slot() as u32);
        }
    }
}

/// Every third bit of the lowest sixty.
const HAS_ANY: u64 = ((1 << 60) - 1) / 7;
