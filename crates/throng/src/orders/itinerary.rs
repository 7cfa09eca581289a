//! The waypoints that an agent has yet to go to. The points of a patrol are stored once, for all who walk it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::Waypoint;
use crate::math::hash_in;

/// Rounds that nobody walks are dropped when there are this many more than twice as many as were last kept.
const SPARE_ROUNDS: usize = 64;

/// The points of one patrol.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Round {
    pub waypoints: Vec<Waypoint>,
    /// The same for rounds of the same places in the same order, whichever comes first.
    key: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rounds {
    pub all: BTreeMap<u32, Round>,
    kept: usize,
}

impl Rounds {
    /// Returns its number.
    pub fn add(&mut self, waypoints: Vec<Waypoint>) -> u32 {
        let legs = waypoints.iter().zip(waypoints.iter().cycle().skip(1));
        let key = legs.fold(0, |sum: u64, (from, to)| sum.wrapping_add(hash_in(hash_in(1, from.key()), to.key())));
        let mut number = self.all.last_key_value().map_or(0, |(last, _)| last.wrapping_add(1));
        while self.all.contains_key(&number) {
            number = number.wrapping_add(1);
        }
        self.all.insert(number, Round { waypoints, key });
        number
    }

    pub(super) fn has_many_unused(&self) -> bool {
        self.all.len().saturating_sub(SPARE_ROUNDS) / 2 >= self.kept.max(1)
    }

    pub(super) fn keep_only(&mut self, used: &BTreeSet<u32>) {
        self.all.retain(|number, _| used.contains(number));
        self.kept = self.all.len();
    }

    /// The points of `stretch`, if there are such.
    pub fn get(&self, Stretch { round, start, end }: Stretch) -> Option<&[Waypoint]> {
        self.all.get(&round)?.waypoints.get(start as usize..end as usize).filter(|points| !points.is_empty())
    }

    /// All the points of a round.
    pub(super) fn whole(&self, round: u32) -> Stretch {
        Stretch { round, start: 0, end: self.all[&round].waypoints.len() as u32 }
    }

    pub(super) fn first(&self, stretch: Stretch) -> Waypoint {
        self.all[&stretch.round].waypoints[stretch.start as usize]
    }
}

/// Points in a row of one round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stretch {
    pub round: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Stop {
    Own(Waypoint),
    Shared(Stretch),
}

/// The waypoints after the present one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Itinerary {
    pub stops: VecDeque<Stop>,
    /// Which point of a round the present waypoint is, if it is one.
    pub present: Option<Stretch>,
    /// How many waypoints, counted from the end of the list, are a patrol: each goes back there once it is done.
    pub patrol: usize,
    /// How many in a row lead nowhere: those that could not be reached, and the one that it stands at.
    pub misses: usize,
}

impl Itinerary {
    /// How many waypoints it has.
    pub fn len(&self) -> usize {
        let count = |stop: &Stop| match stop {
            Stop::Own(_) => 1,
            Stop::Shared(stretch) => (stretch.end - stretch.start) as usize,
        };
        self.stops.iter().map(count).sum()
    }

    pub fn push(&mut self, stop: Stop) {
        match (self.stops.back_mut(), stop) {
            (Some(Stop::Shared(last)), Stop::Shared(next)) if last.round == next.round && last.end == next.start => {
                last.end = next.end;
            }
            _ => self.stops.push_back(stop),
        }
    }

    /// Takes the next waypoint, to be the present one.
    pub(super) fn pop(&mut self, rounds: &Rounds) -> Option<Waypoint> {
        match self.stops.pop_front()? {
            Stop::Own(waypoint) => {
                self.present = None;
                Some(waypoint)
            }
            Stop::Shared(stretch) => {
                let next = stretch.start + 1;
                self.present = Some(Stretch { end: next, ..stretch });
                if next < stretch.end {
                    self.stops.push_front(Stop::Shared(Stretch { start: next, ..stretch }));
                }
                Some(rounds.first(stretch))
            }
        }
    }

    pub(super) fn last(&self, rounds: &Rounds) -> Option<Waypoint> {
        match *self.stops.back()? {
            Stop::Own(waypoint) => Some(waypoint),
            Stop::Shared(stretch) => rounds.get(stretch)?.last().copied(),
        }
    }

    /// Those of its stops, and the present one.
    pub fn stretches(&self) -> impl Iterator<Item = Stretch> {
        let shared = |stop: &Stop| if let Stop::Shared(stretch) = *stop { Some(stretch) } else { None };
        self.present.into_iter().chain(self.stops.iter().filter_map(shared))
    }

    /// Whether it is somewhere on a patrol of the same places as `round`, and has no others to go to.
    pub(super) fn is_on(&self, round: u32, rounds: &Rounds) -> bool {
        let Round { waypoints, key } = &rounds.all[&round];
        self.patrol == waypoints.len()
            && self.len() + 1 == self.patrol
            && self.stretches().count() == self.stops.len() + 1
            && self.stretches().all(|stretch| rounds.all[&stretch.round].key == *key)
    }
}
