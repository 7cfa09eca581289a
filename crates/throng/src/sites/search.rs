//! Searching the sites of some kinds for the one with the lowest score.

use glam::Vec3;

use super::index::{Search, score};
use super::{Site, Sites};
use crate::id::SiteId;
use crate::names::Name;

/// The bits that a search can ask for. Goods share bits, so the search must still look.
pub(crate) struct Offer;

/// How many bits goods have for each purpose.
const GOODS: u16 = 20;
/// The most routes that one search measures.
const MOST_WAYS: usize = 256;

impl Offer {
    /// Loaded and enabled.
    pub const PRESENT: u64 = 1 << 63;
    /// Not fully claimed.
    pub const VACANT: u64 = 1 << 62;
    /// It may have room for a user, for a hauler or in its line.
    pub const OPEN: u64 = 1 << 61;
    /// Its work may be able to go on. This and the bits for haulers are set only once the sites advertise.
    pub const WORK: u64 = 1 << 60;
    pub const ANY_SURPLUS: u64 = ((1 << GOODS) - 1) << GOODS;
    pub const ANY_DEMAND: u64 = Self::ANY_SURPLUS << GOODS;

    /// It may have some of `good`.
    pub fn good(good: Name) -> u64 {
        if good == Name::NONE { 0 } else { 1 << (good.0 % GOODS) }
    }

    /// It may have some for a hauler.
    pub fn surplus(good: Name) -> u64 {
        Self::good(good) << GOODS
    }

    /// It may ask for some.
    pub fn demand(good: Name) -> u64 {
        Self::demand_for(Self::surplus(good))
    }

    /// The demand for the goods of which `offers` have a surplus.
    pub fn demand_for(offers: u64) -> u64 {
        (offers & Self::ANY_SURPLUS) << GOODS
    }
}

/// Which sites a search looks at.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub kinds: &'a [Name],
    pub from: Vec3,
    /// They have all of these offers, and one of those.
    pub all: u64,
    pub any: u64,
    /// In a straight line.
    pub range: f32,
}

impl<'a> Wanted<'a> {
    pub fn new(kinds: &'a [Name], from: Vec3, all: u64) -> Self {
        Self { kinds, from, all, any: u64::MAX, range: f32::INFINITY }
    }
}

impl Sites {
    /// The site of `kind` with the lowest score among those that offer `wants` and that `accept` takes; and how many
    /// were scored.
    #[inline]
    pub fn find(
        &self,
        kind: Name,
        from: Vec3,
        wants: u64,
        mut accept: impl FnMut(&Site) -> bool,
    ) -> (Option<SiteId>, usize) {
        let judge = |id, score| self.get(id).is_some_and(&mut accept).then_some(score);
        let (best, scored) = self.search(&Wanted::new(&[kind], from, wants), f64::INFINITY, judge);
        (best.map(|best| best.1), scored)
    }

    /// The best site with its score, and how many were scored. `penalty` refuses a site, or gives what it adds to its score.
    #[inline]
    pub fn find_by_distance(
        &self,
        wanted: &Wanted,
        mut penalty: impl FnMut(&Site) -> Option<f64>,
    ) -> (Option<(f64, SiteId)>, usize) {
        self.search(wanted, f64::INFINITY, |id, score| Some(score + penalty(self.get(id)?)?))
    }

    /// The same by the length of the `way` to each. The straight distance is its lower bound, so the way to the nearest
    /// site leaves few others to be measured.
    pub fn find_by_way(
        &self,
        wanted: &Wanted,
        mut penalty: impl FnMut(&Site) -> Option<f64>,
        mut way: impl FnMut(&Site) -> Option<f32>,
    ) -> (Option<(f64, SiteId)>, usize) {
        let (nearest, scored) = self.find_by_distance(wanted, &mut penalty);
        let Some((_, nearest)) = nearest else { return (None, scored) };
        let mut left = MOST_WAYS;
        let mut measure = |id| {
            let site = self.get(id)?;
            let penalty = penalty(site)?;
            left = left.checked_sub(1)?;
            let length = way(site).filter(|&length| length <= wanted.range)?;
            Some(
                self.score(site, f64::from(length).max(site.position.as_dvec3().distance(wanted.from.as_dvec3())))
                    + penalty,
            )
        };
        let bound = measure(nearest);
        let judge = |id, _| if id == nearest { bound } else { measure(id) };
        let (best, more) = self.search(wanted, bound.unwrap_or(f64::INFINITY), judge);
        (best.or(bound.map(|bound| (bound, nearest))), scored + more)
    }

    /// Those of `offers` that the index knows of.
    pub fn advertised(&self, offers: u64) -> u64 {
        if self.is_advertising { offers } else { offers & !Offer::WORK }
    }

    /// The best score up to `most` with its site, and how many were scored. `judge` is asked about each site that would
    /// be the best so far. It refuses it, or gives a score that is no lower.
    #[inline]
    pub fn search(
        &self,
        wanted: &Wanted,
        most: f64,
        judge: impl FnMut(SiteId, f64) -> Option<f64>,
    ) -> (Option<(f64, SiteId)>, usize) {
        let &Wanted { kinds, from, all, any, range } = wanted;
        let none = (most, SiteId(u64::MAX));
        let wants = all | Offer::PRESENT;
        let mut search = Search { from, weights: self.weights, wants, any, range, judge, best: none, scored: 0 };
        for index in kinds.iter().filter_map(|kind| self.indices.get(usize::from(kind.0))) {
            index.search(&mut search);
        }
        (Some(search.best).filter(|best| best.1 != none.1), search.scored)
    }

    /// The score of `site` at this `distance`.
    pub fn score(&self, site: &Site, distance: f64) -> f64 {
        let settings = &site.terms.settings;
        score([settings.risk, settings.comfort, settings.priority], distance, self.weights)
    }

    /// All that any site of `kinds` offers.
    pub fn offers_of(&self, kinds: &[Name]) -> u64 {
        kinds.iter().filter_map(|kind| self.indices.get(usize::from(kind.0))).fold(0, |all, index| all | index.offers())
    }

    /// Whether there is a site of `kinds`, loaded and enabled or not.
    pub fn has_any(&self, kinds: &[Name]) -> bool {
        kinds.iter().any(|kind| self.counts.get(usize::from(kind.0)).is_some_and(|&count| count > 0))
    }
}
