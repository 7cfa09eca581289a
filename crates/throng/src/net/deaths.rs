//! Deaths across a snapshot. A client that is repaired, or comes back, skips the ticks in which some agents died. So the
//! host sends its recent deaths after each snapshot, and the client reports those that it has not.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{HOPELESS, PeerId};
use crate::event::Death;
use crate::id::AgentId;

/// The most deaths that a host keeps, and the most clients, past and present, that it keeps them for.
const KEPT: usize = 1 << 16;
const MAX_CREDITORS: usize = 1024;
/// A client may have taken this many seconds of messages, and not have played them.
const UNPLAYED: f64 = HOPELESS + 10.0;

/// How many times the host's world has been replaced. After that an id may live and die again.
type Era = u32;

/// What follows each snapshot.
#[derive(Serialize, Deserialize)]
pub(super) struct RecentDeaths {
    era: Era,
    deaths: Vec<(Era, Death)>,
}

/// The host's end. Times are its seconds of real time.
#[derive(Default)]
pub(super) struct DeathLog {
    era: Era,
    deaths: VecDeque<(f64, Era, Death)>,
    /// For each client that has had a snapshot, the time from which it may have missed some.
    owed_from: BTreeMap<PeerId, f64>,
}

impl DeathLog {
    pub fn begin_era(&mut self) {
        self.era = self.era.wrapping_add(1);
    }

    pub fn note(&mut self, deaths: &[Death], now: f64) {
        if !self.owed_from.is_empty() {
            self.deaths.extend(deaths.iter().map(|&death| (now, self.era, death)));
            self.deaths.drain(..self.deaths.len().saturating_sub(KEPT));
        }
    }

    /// `peer` was last heard from at `time`.
    pub fn note_heard(&mut self, peer: PeerId, time: f64) {
        if let Some(from) = self.owed_from.get_mut(&peer) {
            *from = from.max(time - UNPLAYED);
        }
    }

    /// For a snapshot that is made `now`.
    pub fn recent(&mut self, peer: PeerId, now: f64) -> RecentDeaths {
        let from = *self.owed_from.entry(peer).or_insert(now);
        if self.owed_from.len() > MAX_CREDITORS
            && let Some((&oldest, _)) = self.owed_from.iter().min_by(|a, b| a.1.total_cmp(b.1))
        {
            self.owed_from.remove(&oldest);
        }
        let first = self.deaths.partition_point(|entry| entry.0 < from);
        RecentDeaths {
            era: self.era,
            deaths: self.deaths.range(first..).map(|&(_, era, death)| (era, death)).collect(),
        }
    }
}

/// A client's end.
#[derive(Default)]
pub(super) struct DeathReports {
    /// None before its first snapshot.
    era: Option<Era>,
    /// The last that it has reported, as a set and in their order.
    reported: BTreeSet<(Era, AgentId)>,
    order: VecDeque<(Era, AgentId)>,
    missed: Vec<Death>,
}

impl DeathReports {
    pub fn take_recent(&mut self, recent: RecentDeaths) {
        // Those who died before its first snapshot were never in its world.
        let has_followed = self.era.replace(recent.era).is_some();
        for (era, death) in recent.deaths.into_iter().take(KEPT) {
            if self.remember(era, death.id) && has_followed && self.missed.len() < KEPT {
                self.missed.push(death);
            }
        }
    }

    /// Notes the `deaths` of a tick, and puts those that were missed before them.
    pub fn report(&mut self, deaths: &mut Vec<Death>) {
        for death in deaths.iter() {
            self.remember(self.era.unwrap_or_default(), death.id);
        }
        deaths.splice(..0, self.missed.drain(..));
    }

    /// Returns whether it is news.
    fn remember(&mut self, era: Era, id: AgentId) -> bool {
        let is_new = self.reported.insert((era, id));
        if is_new {
            self.order.push_back((era, id));
        }
        // It keeps more than the host does, since a world that has drifted has deaths of its own.
        if self.order.len() > 2 * KEPT
            && let Some(oldest) = self.order.pop_front()
        {
            self.reported.remove(&oldest);
        }
        is_new
    }
}
