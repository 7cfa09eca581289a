//! What saves need of the sites.

use std::sync::Arc;

use super::site::Terms;
use super::{Pipe, Sites, units};
use crate::id::{PipeId, SiteId};
use crate::names::Names;

impl Sites {
    /// How many sites and pipes there have been.
    pub fn issued(&self) -> [u64; 2] {
        [self.added, self.pipes.laid]
    }

    /// Raises those counts to these.
    pub fn resume_issuing(&mut self, [sites, pipes]: [u64; 2]) {
        (self.added, self.pipes.laid) = (self.added.max(sites), self.pipes.laid.max(pipes));
    }

    /// Makes `ids` the next to be given out, unless one of their slots is in use.
    pub fn offer(&mut self, ids: &[SiteId]) -> Option<()> {
        for id in ids {
            self.free.extend(self.all.len()..=id.slot());
            self.all.grow_to(id.slot() + 1);
            self.free.remove(self.free.iter().rposition(|&slot| slot == id.slot())?);
            self.added = self.added.max(id.0 / SiteId::SLOTS as u64);
        }
        self.offered = ids.iter().rev().copied().collect();
        Some(())
    }

    pub fn pipes_as_laid(&self, names: &Names) -> Vec<(PipeId, Pipe)> {
        let pipe = |laid: &super::pipes::Laid| Pipe {
            ends: laid.ends,
            good: names.text(laid.good).into(),
            rate: units(laid.rate),
            pump: laid.pump,
        };
        self.pipes.all.iter().map(|(&id, laid)| (id, pipe(laid))).collect()
    }

    /// Has neighbours with the same terms share them again, after each was read with its own.
    pub fn share_terms(&mut self) {
        let mut last = None::<Arc<Terms>>;
        for site in self.all.all_mut().iter_mut().flatten() {
            site.terms = last.take().filter(|last| last.settings == site.terms.settings).unwrap_or(site.terms.clone());
            last = Some(site.terms.clone());
        }
    }
}
