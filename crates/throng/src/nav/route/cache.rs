//! The routes that all agents share, each under the sectors that it starts and ends in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Corner, Route};
use crate::error::{Invalid, require};
use crate::level::Level;
use crate::math::MAX_COUNT;
use crate::time::Tick;

/// What an entry takes besides its corners.
const OVERHEAD: usize = 160;

/// What a route is kept under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Key {
    /// Its graph's number, the bits of its margin, a hash of its imperfection, and its two sectors.
    Sectors(u32, u32, u64, [u32; 2]),
    /// The same graph and margin, and the order that sent a group along it.
    Order(u32, u32, u32),
}

impl Key {
    pub fn graph(self) -> u32 {
        let (Self::Sectors(graph, ..) | Self::Order(graph, ..)) = self;
        graph
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    route: Route,
    used: (Tick, u64),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Cache {
    entries: BTreeMap<Key, Entry>,
    /// The same keys, by when they were last used, and in which turn.
    by_use: BTreeMap<(Tick, u64), Key>,
    turns: u64,
    pub bytes: usize,
}

fn bytes(route: &Route) -> usize {
    OVERHEAD + route.corners.len() * size_of::<Corner>()
}

impl Cache {
    pub fn get(&self, key: Key) -> Option<&Route> {
        self.entries.get(&key).map(|entry| &entry.route)
    }

    pub fn insert(&mut self, key: Key, route: Route, tick: Tick) {
        self.remove(key);
        (self.turns, self.bytes) = (self.turns + 1, self.bytes + bytes(&route));
        self.by_use.insert((tick, self.turns), key);
        self.entries.insert(key, Entry { route, used: (tick, self.turns) });
    }

    pub fn remove(&mut self, key: Key) -> Option<Route> {
        let entry = self.entries.remove(&key)?;
        self.by_use.remove(&entry.used);
        self.bytes -= bytes(&entry.route);
        Some(entry.route)
    }

    /// Drops the routes that have not been used since `oldest`, and more until the rest fit in `limit` bytes.
    pub fn trim(&mut self, oldest: Tick, limit: usize) {
        /// The most in one call, unless the memory is needed.
        const MOST: usize = 1024;
        for dropped in 0.. {
            match self.by_use.first_key_value() {
                Some((&(used, _), &key)) if self.bytes > limit || (used < oldest && dropped < MOST) => self.remove(key),
                _ => return,
            };
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The routes between sectors, the latest used first, each with its graph's number.
    pub fn routes(&self) -> impl Iterator<Item = (u32, &Route)> {
        let keys = self.by_use.values().rev().filter(|key| matches!(key, Key::Sectors(..)));
        keys.filter_map(|&key| Some((key.graph(), self.get(key)?)))
    }

    /// Its routes may be blocked, or of graphs that have gone.
    pub fn validate(&self, level: &Level) -> Result<(), Invalid> {
        require(self.turns < MAX_COUNT, "the cache's turns are in range")?;
        require(self.by_use.len() == self.entries.len(), "the cache orders no more than its routes")?;
        let mut total = 0;
        for (key, entry) in &self.entries {
            require(self.by_use.get(&entry.used) == Some(key), "a cached route is ordered by its use")?;
            require(entry.used.1 <= self.turns, "a cached route has had its turn")?;
            entry.route.validate_found(level)?;
            total += bytes(&entry.route);
        }
        require(total == self.bytes, "the cache's bytes are counted")
    }
}
