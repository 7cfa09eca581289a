//! Passages: a level's links as one class can take them, each way on its own.

use std::collections::BTreeSet;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::footing;
use super::graph::Graph;
use crate::agents::Movement;
use crate::level::{Area, Cell, LARGEST_DECK, Level, LinkKind, Relinked};

/// A link's end counts as on a floor this many metres away at most, beyond the class's own width.
const REACH: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Passage {
    /// The key of its link.
    pub link: u32,
    /// Where it starts and where it ends.
    pub cells: [Cell; 2],
    pub sectors: [u32; 2],
    pub ends: [Vec3; 2],
    pub kind: LinkKind,
    /// In metres, its length included.
    pub cost: f32,
}

impl Graph {
    fn link_reach(&self, level: &Level, kind: LinkKind) -> f32 {
        let deck = if kind == LinkKind::Platform { 0.5 * LARGEST_DECK } else { 0.0 };
        REACH + deck + f32::from(self.class.width) * level.frame.cell
    }

    /// The passages of the link with this `key`.
    fn resolve(&self, level: &Level, key: u32) -> SmallVec<[Passage; 2]> {
        let mut passages = SmallVec::new();
        let is_open = level.link_access.get(&key).is_none_or(|&mask| self.class.permit.opens(mask));
        let Some(link) = level.links.get(&key).filter(|_| is_open && self.class.movement != Movement::Fly) else {
            return passages;
        };
        // A wall keeps a body from the foot of a ladder, so it is taken from where the body has room.
        let roomy = |end| footing::beside(level, self, end, self.link_reach(level, link.kind));
        let (Some(start), Some(end)) = (roomy(link.start), roomy(link.end)) else { return passages };
        for cells in [[start, end], [end, start]].into_iter().take(1 + usize::from(link.both_ways)) {
            let ends = cells.map(|cell| level.position(cell));
            let length = if link.kind == LinkKind::Teleport { 0.0 } else { ends[0].distance(ends[1]) };
            let sectors = cells.map(|cell| self.sector(cell.into()).expect("the body fits there"));
            let cost = (length + link.cost).max(level.frame.cell);
            if start != end {
                passages.push(Passage { link: key, cells, sectors, ends, kind: link.kind, cost });
            }
        }
        passages
    }

    /// Finds again the passages of the `changed` links, and of those that end near the `mended` chunks. A graph that is
    /// not ready has none. Returns the chunks in which they have changed.
    pub(super) fn relink(&mut self, level: &Level, mended: &[u32], changed: &[Relinked]) -> Vec<u32> {
        let was_linked = self.is_linked;
        self.is_linked = self.is_ready();
        let (mut due, mut old) = (BTreeSet::from_iter(changed.iter().map(|link| link.key)), Vec::new());
        if !self.is_linked {
            due.clear();
            old = std::mem::take(&mut self.passages);
        } else if !was_linked {
            due.extend(level.links.keys());
        } else if !mended.is_empty() || changed.iter().any(|link| !link.is_new) {
            due.extend(self.links_near(level, mended));
            old.extend(self.passages.extract_if(.., |passage| due.contains(&passage.link)));
        }
        let order = |passage: &Passage| (passage.cells[0].chunk, passage.link);
        let mut new = Vec::from_iter(due.into_iter().flat_map(|key| self.resolve(level, key)));
        new.sort_by_key(order);
        for passage in &new {
            let place = self.passages.partition_point(|other| order(other) <= order(passage));
            self.passages.insert(place, *passage);
        }
        let mut chunks = Vec::from_iter(old.iter().chain(&new).map(|passage| passage.cells[0].chunk));
        chunks.retain(|&chunk| starting_in(&old, chunk) != starting_in(&new, chunk));
        if !chunks.is_empty() {
            self.arrivals.take();
            self.islands.take();
        }
        chunks
    }

    /// The keys of the links that may be taken from a floor of `chunks`, which ascend.
    fn links_near(&self, level: &Level, chunks: &[u32]) -> Vec<u32> {
        let frame = &level.frame;
        let all = chunks.iter().map(|&chunk| frame.chunk_area(chunk)).fold(Area::EMPTY, Area::union);
        // First to the nearest floor, and then on to where there is room.
        let is_near = |end: Vec3, kind: LinkKind| {
            let columns = (2.0 * self.link_reach(level, kind) * frame.scale) as i32 + 2;
            let area = Area::at(frame.column(end)).grown(columns).intersection(all);
            !area.is_empty() && frame.chunks_in(area).any(|chunk| chunks.binary_search(&chunk).is_ok())
        };
        level
            .links
            .iter()
            .filter(|(_, link)| is_near(link.start, link.kind) || is_near(link.end, link.kind))
            .map(|(&key, _)| key)
            .collect()
    }

    /// For each passage, the sector that it ends in and its place; ascending.
    pub(super) fn arrivals(&self) -> &[(u32, u32)] {
        self.arrivals.get_or_init(|| {
            let mut arrivals = Vec::from_iter(self.passages.iter().map(|passage| passage.sectors[1]).zip(0..));
            arrivals.sort_unstable();
            arrivals
        })
    }

    /// The passages of the link with this `key`.
    pub fn passages_of(&self, key: u32) -> impl Iterator<Item = &Passage> {
        self.passages.iter().filter(move |passage| passage.link == key)
    }

    /// The passages that start in `chunk`.
    pub fn passages_from(&self, chunk: u32) -> &[Passage] {
        starting_in(&self.passages, chunk)
    }

    /// The cheapest passage from the floor at `start` to the floor at `end`.
    pub fn passage(&self, level: &Level, start: Vec3, end: Vec3) -> Option<&Passage> {
        let cells = [level.floor_at(start)?, level.floor_at(end)?];
        let found = self.passages_from(cells[0].chunk).iter().filter(|passage| passage.cells == cells);
        found.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

fn starting_in(passages: &[Passage], chunk: u32) -> &[Passage] {
    let first = passages.partition_point(|passage| passage.cells[0].chunk < chunk);
    &passages[first..passages.partition_point(|passage| passage.cells[0].chunk <= chunk)]
}
