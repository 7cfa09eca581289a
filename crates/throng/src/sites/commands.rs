//! Scripts' dealings with stocks, work and pipes, and the checks on them.

use super::{MAX_AMOUNT, Pipe, Site, Sites, amount, units};
use crate::error::{Error, check};
use crate::id::{PipeId, SiteId};
use crate::names::Names;
use crate::time::Millis;

const MAX_STOCKS: f64 = 1024.0;
const UNKNOWN: Error = Error::Unknown { what: "site" };

impl Site {
    /// The name of every good that it has held, and how much it holds.
    pub fn named_stocks<'a>(&'a self, names: &'a Names, now: Millis) -> impl Iterator<Item = (&'a str, f64)> {
        self.stocks.iter().map(move |stock| (names.text(stock.good), units(stock.at(now))))
    }
}

impl Sites {
    pub fn known(&self, id: SiteId) -> Result<&Site, Error> {
        self.get(id).ok_or(UNKNOWN)
    }

    /// Returns the change that there was room or stock for.
    pub fn add_stock(
        &mut self,
        id: SiteId,
        good: &str,
        change: f64,
        names: &mut Names,
        now: Millis,
    ) -> Result<f64, Error> {
        check("the amount", change, -MAX_AMOUNT, MAX_AMOUNT)?;
        self.change_stock(id, good, change.min(units(self.known(id)?.total_room(now))), names, now)
    }

    /// The same, with no heed to the site's total capacity.
    fn change_stock(
        &mut self,
        id: SiteId,
        good: &str,
        change: f64,
        names: &mut Names,
        now: Millis,
    ) -> Result<f64, Error> {
        check("the amount", change, -MAX_AMOUNT, MAX_AMOUNT)?;
        let site = self.known(id)?;
        if good.is_empty() {
            return Err(Error::BadSite { reason: "the good has no name; give it one" });
        }
        let good = names.add(good)?;
        let count = site.stocks.len() + usize::from(site.stock(good).is_none());
        check("the number of goods at a site", count as f64, 0.0, MAX_STOCKS)?;
        Ok(units(self.stock(id, good, amount(change), now)))
    }

    /// Sets the hours of work that a site has had, up to those that it needs.
    pub fn change_progress(&mut self, id: SiteId, hours: f64, now: Millis) -> Result<(), Error> {
        check("progress", hours, 0.0, 1e9)?;
        let needed = self.known(id)?.terms.settings.work;
        self.set_progress(id, if needed > 0.0 { hours.min(needed) } else { hours }, now);
        Ok(())
    }

    /// Gives a site the stocks and the work that a save or a host says it has.
    pub fn restock(
        &mut self,
        id: SiteId,
        stocks: &[(String, f64)],
        progress: f64,
        finished: bool,
        names: &mut Names,
        now: Millis,
    ) -> Result<(), Error> {
        for (good, amount) in stocks {
            self.change_stock(id, good, -MAX_AMOUNT, names, now)?;
            self.change_stock(id, good, *amount, names, now)?;
        }
        self.change_progress(id, progress, now)?;
        self.get_mut(id).ok_or(UNKNOWN)?.work.finished = finished;
        Ok(())
    }

    pub fn lay_pipe(&mut self, pipe: &Pipe, names: &mut Names) -> Result<PipeId, Error> {
        check("rate", pipe.rate, 0.0, MAX_AMOUNT)?;
        for end in pipe.ends {
            self.known(end)?;
        }
        if pipe.ends[0] == pipe.ends[1] || pipe.good.is_empty() {
            return Err(Error::BadSite { reason: "a pipe needs two different sites and the name of a good" });
        }
        let good = names.add(&pipe.good)?;
        Ok(self.add_pipe(pipe, good))
    }
}
