//! The coarse searches under way, taken out of their fields so that they can go on while agents read those.

use super::search::Search;
use super::{Nav, SEARCH_BUDGET};
use crate::level::Level;
use crate::time::per_tick;
use crate::workers::Workers;

#[derive(Clone)]
struct Lent {
    network: usize,
    field: usize,
    search: Search,
    is_finished: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Searches {
    lent: Vec<Lent>,
    /// The sectors that each may rank in this tick.
    budget: usize,
}

impl Searches {
    pub fn is_empty(&self) -> bool {
        self.lent.is_empty()
    }

    /// Does one tick's work.
    pub fn advance(&mut self, level: &Level, nav: &Nav, workers: &Workers) {
        workers.for_each(self.lent.iter_mut(), |lent| {
            lent.is_finished = lent.search.advance(level, &nav.networks[lent.network], self.budget);
        });
    }
}

impl Nav {
    /// Takes out the searches that agents are waiting for, or else the others.
    pub fn lend_searches(&mut self, tick_rate: u32, awaited: bool) -> Searches {
        let mut searches = std::mem::take(&mut self.searches);
        let mut running = 0;
        for (network, own) in self.networks.iter_mut().enumerate().filter(|(_, own)| own.graph.is_ready()) {
            for (field, own) in own.fields.iter_mut().enumerate().filter(|(_, own)| own.searching) {
                running += 1;
                if own.is_awaited() == awaited {
                    searches.lent.push(Lent { network, field, search: own.lend_search(), is_finished: false });
                }
            }
        }
        searches.budget = per_tick(SEARCH_BUDGET, tick_rate) / running.max(1);
        searches
    }

    /// No field may have come or gone since they were lent.
    pub fn take_back(&mut self, mut searches: Searches) {
        for Lent { network, field, search, is_finished } in searches.lent.drain(..) {
            self.networks[network].fields[field].take_back(search, is_finished);
        }
        self.searches = searches;
    }
}
