//! Passages: a level's links as one class can take them, each way on its own.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::footing;
use super::graph::Graph;
use crate::agents::Movement;
use crate::level::{Cell, Level, LinkKind};

/// A link's end counts as on a floor this many metres away at most, beyond the class's own width.
const REACH: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Passage {
    /// Where it starts and where it ends.
    pub cells: [Cell; 2],
    pub sectors: [u32; 2],
    pub ends: [Vec3; 2],
    pub kind: LinkKind,
    /// In metres, its length included.
    pub cost: f32,
}

/// The passages of `graph`, ordered by the chunk that they start in.
pub(super) fn resolve(level: &Level, graph: &Graph) -> Vec<Passage> {
    let reach = REACH + f32::from(graph.class.width) * level.frame.cell;
    let mut passages = Vec::new();
    for link in level.links.values().filter(|_| graph.class.movement != Movement::Fly) {
        // A wall keeps a body from the foot of a ladder, so it is taken from where the body has room.
        let roomy = |end| footing::beside(level, graph, end, reach);
        let (Some(start), Some(end)) = (roomy(link.start), roomy(link.end)) else { continue };
        for cells in [[start, end], [end, start]].into_iter().take(1 + usize::from(link.both_ways)) {
            let ends = cells.map(|cell| level.position(cell));
            let length = if link.kind == LinkKind::Teleport { 0.0 } else { ends[0].distance(ends[1]) };
            let sectors = cells.map(|cell| graph.sector(cell.into()).expect("the body fits there"));
            let cost = (length + link.cost).max(level.frame.cell);
            if start != end {
                passages.push(Passage { cells, sectors, ends, kind: link.kind, cost });
            }
        }
    }
    passages.sort_by_key(|passage| passage.cells[0].chunk);
    passages
}

impl Graph {
    /// The passages that start in `chunk`.
    pub fn passages_from(&self, chunk: u32) -> &[Passage] {
        let first = self.passages.partition_point(|passage| passage.cells[0].chunk < chunk);
        &self.passages[first..self.passages.partition_point(|passage| passage.cells[0].chunk <= chunk)]
    }

    /// The cheapest passage from the floor at `start` to the floor at `end`.
    pub fn passage(&self, level: &Level, start: Vec3, end: Vec3) -> Option<&Passage> {
        let cells = [level.floor_at(start)?, level.floor_at(end)?];
        let found = self.passages_from(cells[0].chunk).iter().filter(|passage| passage.cells == cells);
        found.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}
