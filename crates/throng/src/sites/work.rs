//! Work and regrowth at a site. Neither costs anything until the moment that it comes to something.

use super::site::Work;
use super::{Amount, News, Offer, Site, Sites, Terms};
use crate::event::{Events, Failure};
use crate::id::SiteId;
use crate::names::Name;
use crate::time::{HOUR, Millis};

/// An hour of one worker.
const WORKER_HOUR: f64 = 1000.0 * HOUR as f64;
/// The most completions of one site in a tick. Any more come with the next.
const MOST_COMPLETIONS: usize = 1000;

fn sum(parts: &[(Name, Amount)]) -> Amount {
    parts.iter().fold(0, |sum, part| sum.saturating_add(part.1))
}

impl Work {
    /// In thousandths of a worker.
    pub fn hands(&self) -> u64 {
        self.hands
    }

    fn at(&self, now: Millis) -> u128 {
        self.done + u128::from(self.hands) * u128::from(now - self.since)
    }

    fn settle(&mut self, now: Millis) {
        (self.done, self.since) = (self.at(now), now);
    }
}

impl Site {
    /// The hours of work that it has had since it was last completed.
    pub fn progress(&self, now: Millis) -> f64 {
        let (done, needed) = (self.work.at(now) as f64 / WORKER_HOUR, self.terms.settings.work);
        if self.work.finished || (needed > 0.0 && done > needed) { needed } else { done }
    }

    fn needed(&self) -> Option<u128> {
        (self.terms.settings.work > 0.0).then(|| ((self.terms.settings.work * WORKER_HOUR) as u128).max(1))
    }

    /// The inputs that a completion uses up make room too.
    pub(super) fn has_room_for_its_outputs(&self, now: Millis) -> bool {
        let Terms { inputs, outputs, .. } = &*self.terms;
        outputs.iter().all(|&(good, made)| self.room_of_its_own(good, now) >= made)
            && self.total_room(now) >= sum(outputs) - sum(inputs)
    }

    /// Notes what has regrown.
    pub(super) fn regrow(&mut self, now: Millis) {
        for stock in self.stocks.iter_mut().filter(|stock| stock.is_growing()) {
            stock.add(0, now);
            self.restocked = true;
        }
    }

    /// When it next comes to something by itself.
    pub(super) fn next_moment(&self, now: Millis, can_work: bool) -> Option<Millis> {
        let levels = self.stocks.iter().filter(|stock| stock.is_growing()).flat_map(|stock| {
            let input = self.terms.inputs.iter().find(|input| input.0 == stock.good).map_or(0, |input| input.1);
            [stock.least(), stock.least() + stock.outgoing, input + stock.outgoing, stock.limit]
                .map(|level| stock.reaches(level, now))
        });
        let left = self.needed().filter(|_| can_work).map(|needed| needed.saturating_sub(self.work.at(now)));
        let wait = left.and_then(|left| {
            if left == 0 { Some(0) } else { (self.work.hands > 0).then(|| left.div_ceil(self.work.hands.into())) }
        });
        levels.flatten().chain(wait.and_then(|wait| now.checked_add(wait.try_into().ok()?))).min()
    }
}

impl Sites {
    /// Adds thousandths of a worker to a site, or takes them away.
    pub fn staff(&mut self, id: SiteId, hands: i64, now: Millis) {
        self.change(id, |site| {
            site.work.settle(now);
            site.work.hands = site.work.hands.saturating_add_signed(hands);
        });
    }

    /// Sets the hours of work that a site has had. That starts finished work again.
    pub fn set_progress(&mut self, id: SiteId, hours: f64, now: Millis) {
        self.change(id, |site| {
            site.work = Work { done: (hours * WORKER_HOUR) as u128, since: now, finished: false, ..site.work }
        });
    }

    /// Why work at `site` could not be completed now.
    pub fn obstacle_to_work(&self, site: &Site, now: Millis) -> Option<Failure> {
        let lacks = |&(good, needed): &(Name, Amount)| {
            site.stock(good).map_or(0, |stock| stock.at(now) - stock.outgoing) < needed
        };
        if site.work.finished {
            Some(Failure::Finished)
        } else if site.terms.inputs.iter().any(lacks) {
            Some(Failure::Empty)
        } else {
            self.outlet(site, now).is_none().then_some(Failure::Full)
        }
    }

    /// The site that has room for all of `site`'s outputs.
    fn outlet(&self, site: &Site, now: Millis) -> Option<SiteId> {
        let has_room = |outlet: &Site| {
            site.terms.outputs.iter().all(|&(good, made)| outlet.room(good, now) >= made)
                && outlet.total_room(now) >= sum(&site.terms.outputs)
        };
        match site.terms.output_kind {
            kind if kind == Name::NONE || site.terms.outputs.is_empty() => {
                site.has_room_for_its_outputs(now).then_some(site.id)
            }
            kind => self.find(kind, site.position, Offer::PRESENT, has_room).0,
        }
    }

    /// Runs a site's recipe as often as its work has been done.
    pub(super) fn complete(&mut self, id: SiteId, now: Millis, events: &mut Events) {
        for _ in 0..MOST_COMPLETIONS {
            let Some((site, needed)) = self.get(id).and_then(|site| Some((site, site.needed()?))) else { return };
            if site.work.at(now) < needed {
                return;
            }
            let (terms, outlet) =
                (site.terms.clone(), self.outlet(site, now).filter(|_| self.obstacle_to_work(site, now).is_none()));
            self.change(id, |site| {
                site.work.settle(now);
                // Work that could not be completed is not saved up.
                site.work.done = if outlet.is_some() { site.work.done - needed } else { needed };
                site.work.finished |= outlet.is_some() && !terms.settings.repeats;
            });
            let Some(outlet) = outlet else { return };
            terms.inputs.iter().for_each(|&(good, used)| _ = self.stock(id, good, -used, now));
            terms.outputs.iter().for_each(|&(good, made)| _ = self.stock(outlet, good, made, now));
            events.completed.push(id);
            self.news.push((id, News::Completed));
        }
    }
}
