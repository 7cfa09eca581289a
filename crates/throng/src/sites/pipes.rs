//! Pipes, along which a good levels out or is pumped. Only those in which something flows are looked at.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::stock::{AMOUNT_BOUND, flow};
use super::{Amount, Sites, amount};
use crate::error::{Invalid, require};
use crate::id::{PipeId, SiteId};
use crate::math::MAX_COUNT;
use crate::names::{Name, Names};
use crate::time::Millis;

/// Levels that differ by no more than this are equal: a thousandth of a unit.
const LEVEL: Amount = 1000;

/// A long tick, or skipped time, is run in slices of this length; or in this many, if that makes them longer.
const SLICE: Millis = 15_000;
const MOST_SLICES: u64 = 2048;

/// A pipe between two sites. It flows while they are unloaded too, but not while either is disabled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipe {
    /// Its two sites.
    pub ends: [SiteId; 2],
    /// What flows.
    pub good: String,
    /// The most that flows in an hour.
    pub rate: f64,
    /// Whether it fills the second site from the first. Otherwise the two amounts level out.
    pub pump: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Laid {
    pub ends: [SiteId; 2],
    pub good: Name,
    pub rate: Amount,
    pub pump: bool,
    flowing: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pipes {
    pub all: BTreeMap<PipeId, Laid>,
    pub laid: u64,
    flowing: Vec<PipeId>,
    /// When they last ran.
    ran: Millis,
}

impl Pipes {
    pub fn wake(&mut self, pipes: &[PipeId]) {
        let woken = pipes
            .iter()
            .filter(|id| self.all.get_mut(id).is_some_and(|pipe| !std::mem::replace(&mut pipe.flowing, true)));
        self.flowing.extend(woken);
    }
}

impl Sites {
    pub fn add_pipe(&mut self, pipe: &Pipe, good: Name) -> PipeId {
        self.pipes.laid += 1;
        let (id, &Pipe { ends, pump, .. }) = (PipeId(self.pipes.laid), pipe);
        self.pipes.all.insert(id, Laid { ends, good, rate: amount(pipe.rate), pump, flowing: false });
        ends.into_iter().for_each(|end| self.get_mut(end).into_iter().for_each(|site| site.pipes.push(id)));
        self.pipes.wake(&[id]);
        id
    }

    pub fn remove_pipe(&mut self, id: PipeId) -> Option<()> {
        let ends = self.pipes.all.remove(&id)?.ends;
        ends.into_iter()
            .for_each(|end| self.get_mut(end).into_iter().for_each(|site| site.pipes.retain(|&own| own != id)));
        Some(())
    }

    pub fn pipes_flowing(&self) -> usize {
        self.pipes.flowing.len()
    }

    pub(super) fn run_pipes(&mut self, now: Millis) {
        let ran = std::mem::replace(&mut self.pipes.ran, now);
        let slices = (now - ran).div_ceil(SLICE).min(MOST_SLICES);
        for slice in 0..slices {
            let [from, to] = [slice, slice + 1].map(|slice| ran + (now - ran) * slice / slices);
            // One that another's flow wakes is added behind these.
            let count = self.pipes.flowing.len();
            let mut kept = 0;
            for place in 0..count {
                let id = self.pipes.flowing[place];
                let flows = self.run_pipe(id, from, to).unwrap_or(false);
                self.pipes.all.get_mut(&id).into_iter().for_each(|pipe| pipe.flowing = flows);
                (self.pipes.flowing[kept], kept) = (id, kept + usize::from(flows));
            }
            self.pipes.flowing.drain(kept..count);
        }
    }

    /// Returns whether anything may flow in the next tick too.
    fn run_pipe(&mut self, id: PipeId, ran: Millis, now: Millis) -> Option<bool> {
        let &Laid { ends, good, rate, pump, .. } = self.pipes.all.get(&id)?;
        let sites = [self.get(ends[0])?, self.get(ends[1])?];
        let [first, second] = sites.map(|site| site.amount(good, now));
        let [from, to] = if pump || first > second { sites } else { [sites[1], sites[0]] };
        let wanted = if pump {
            first
        } else {
            Some(first.abs_diff(second) as Amount).filter(|&apart| apart > LEVEL).unwrap_or(0) / 2
        };
        let enabled = sites.iter().all(|site| site.terms.settings.enabled) && rate > 0;
        let possible =
            wanted.min(to.room(good, now)).min(from.stock(good).map_or(0, |stock| stock.at(now) - stock.outgoing));
        let grows = sites
            .iter()
            .any(|site| site.stock(good).is_some_and(|stock| stock.regrowth > 0 && stock.at(now) < stock.limit));
        let (from, to, moved) = (from.id, to.id, possible.min(flow(rate, ran, now)));
        if enabled && moved > 0 {
            for (end, change) in [(from, -moved), (to, moved)] {
                self.stock(end, good, change, now);
                self.all[end.slot()].iter().for_each(|site| self.pipes.wake(&site.pipes));
            }
        }
        Some(enabled && (possible > 0 || grows))
    }

    pub(super) fn validate_pipes(&self, names: &Names, now: Millis) -> Result<(), Invalid> {
        let Pipes { all, laid, flowing, ran } = &self.pipes;
        require(*laid < MAX_COUNT, "the count of pipes is in range")?;
        // The time since is multiplied by the number of slices.
        require(*ran <= now && now - *ran < u64::MAX / MOST_SLICES / 2, "the pipes last ran in the past")?;
        for (id, pipe) in all {
            require(id.0 <= *laid, "a pipe's id has been given out")?;
            require(names.contains(pipe.good), "a pipe's good has a name")?;
            require((0..AMOUNT_BOUND).contains(&pipe.rate), "a pipe's rate is in range")?;
        }

        let mut ends = 0;
        for site in self.iter() {
            require(site.pipes.is_sorted_by(|a, b| a < b), "a site's pipes ascend")?;
            let ends_here = |id: &PipeId| all.get(id).is_some_and(|pipe| pipe.ends.contains(&site.id));
            require(site.pipes.iter().all(ends_here), "a site's pipes end at it")?;
            ends += site.pipes.len();
        }
        require(ends == 2 * all.len(), "a pipe is listed by its two sites")?;

        // A pipe that has been removed stays on the list until the pipes next run.
        let listed = flowing.iter().filter_map(|id| all.get(id));
        require(listed.clone().all(|pipe| pipe.flowing), "a listed pipe is marked as flowing")?;
        require(listed.count() == all.values().filter(|pipe| pipe.flowing).count(), "a flowing pipe is listed")
    }
}
