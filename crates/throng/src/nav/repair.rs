//! Bringing a graph up to date with an edit. Only the touched chunks, and those that lead into them, are looked at.
//!
//! After a large edit those chunks are stale, and are mended over the next ticks. Until then the graph is not ready:
//! routes wait, no link can be taken, and its fields lead as they last did, except in the stale chunks.

use std::collections::BTreeSet;

use super::class::Airspace;
use super::graph::{Graph, Parts};
use super::patch::Patch;
use crate::agents::Movement;
use crate::level::{Area, Change, Level, Relinked, SIDE, WAYS};
use crate::workers::{Spares, Workers};

impl Graph {
    pub fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Mends the touched chunks, if there are at `most` so many. Returns those whose sectors, or the ways out of them, may
    /// differ.
    pub(super) fn repair(
        &mut self,
        level: &Level,
        change: &Change,
        most: usize,
        patches: &Spares<Patch>,
        workers: &Workers,
    ) -> BTreeSet<u32> {
        let air = Airspace::new(level);
        if self.class.movement == Movement::Fly && self.layers != air.layers {
            let number = self.number;
            *self = Self::new(self.class, level, self.simd);
            self.number = number;
            return (0..self.parts.len() as u32).collect();
        }
        let blocks = if self.class.movement == Movement::Fly { SIDE / air.across } else { 1 };
        let mut touched = BTreeSet::new();
        for area in &change.areas {
            // Whether a wide body fits depends on cells some way off.
            let area = area.grown((self.class.dependence() + 1) * blocks);
            self.history.note(level, area, change.eases);
            touched.extend(level.frame.chunks_in(area));
        }
        if !change.relinked.is_empty() {
            self.history.note_links(level);
        }
        self.mend_or_defer(level, touched, &change.relinked, most, patches, workers)
    }

    pub(super) fn mend_or_defer(
        &mut self,
        level: &Level,
        mut chunks: BTreeSet<u32>,
        links: &[Relinked],
        most: usize,
        patches: &Spares<Patch>,
        workers: &Workers,
    ) -> BTreeSet<u32> {
        if chunks.len() <= most || !self.is_built() {
            return self.mend(level, &Vec::from_iter(chunks), links, patches, workers);
        }
        self.stale.extend(&chunks);
        chunks.extend(self.relink(level, &[], &[]));
        chunks
    }

    /// Brings `chunks`, which ascend, up to date. Returns them with the others whose ways out may differ.
    pub(super) fn mend(
        &mut self,
        level: &Level,
        chunks: &[u32],
        links: &[Relinked],
        patches: &Spares<Patch>,
        workers: &Workers,
    ) -> BTreeSet<u32> {
        for &chunk in chunks {
            self.stale.remove(&chunk);
            for near in level.frame.chunks_in(level.frame.chunk_area(chunk).grown(1)) {
                self.sheets[near as usize].take();
            }
        }
        let mut touched = self.rebuild(level, chunks, patches, workers);
        touched.extend(self.relink(level, chunks, links));

        let solved = touched.iter().copied().filter(|&chunk| self.tables[chunk as usize].take().is_some());
        let solved: Vec<u32> = solved.collect();
        if self.is_ready() {
            workers.for_each(solved.iter(), |&chunk| _ = self.table(level, chunk));
        }
        touched
    }

    /// Finds the sectors of `changed` again. They keep their ids where they can, so older searches stay roughly true.
    fn rebuild(&mut self, level: &Level, changed: &[u32], patches: &Spares<Patch>, workers: &Workers) -> BTreeSet<u32> {
        let count = self.parts.len();
        let changed = &changed[..changed.partition_point(|&chunk| (chunk as usize) < self.built)];
        let old = self.divide(level, changed, patches, workers);
        let beside = |chunk: u32, way: usize| level.frame.chunk(level.frame.corner(chunk) + WAYS[way] * SIDE);

        // A portal is kept by the sector that it leads to, so a chunk that leads into other sectors is joined again.
        let mut joined = BTreeSet::from_iter(changed.iter().copied());
        for (&chunk, old) in changed.iter().zip(&old) {
            let differs = |&way: &usize| !level.is_flat() || !same_rim(old, &self.parts[chunk as usize], way);
            joined.extend((0..4).filter(differs).filter_map(|way| beside(chunk, way)));
        }
        let due = Vec::from_iter(joined.iter().copied().filter(|&chunk| count + (chunk as usize) < self.built));
        let around = due.iter().flat_map(|&chunk| (0..4).filter_map(move |way| beside(chunk, way)).chain([chunk]));
        for chunk in around.collect::<BTreeSet<u32>>() {
            for &id in &self.parts[chunk as usize].ids {
                let mut portals = std::mem::take(&mut self.sectors[id as usize].portals);
                portals.retain(|portal| {
                    let from = &self.sectors[portal.from as usize];
                    from.size > 0 && due.binary_search(&from.chunk).is_err()
                });
                self.sectors[id as usize].portals = portals;
            }
        }

        let shape = |parts: &Parts| {
            let mut ways = Vec::from_iter(parts.exits.iter().map(|exit| (exit.from, exit.to, exit.one_way)));
            ways.sort_unstable();
            (parts.ids.clone(), ways)
        };
        let before =
            |chunk: &u32| changed.binary_search(chunk).map_or(&self.parts[*chunk as usize], |place| &old[place]);
        let before = Vec::from_iter(due.iter().map(before).map(shape));
        self.join(level, &due, patches, workers);
        // Most edits leave every sector joined to the same others.
        if !due.iter().map(|&chunk| shape(&self.parts[chunk as usize])).eq(before) {
            self.islands.take();
        }
        joined
    }
}

/// Whether the cells along one side of a flat chunk are in the sectors that they were in.
fn same_rim(old: &Parts, new: &Parts, way: usize) -> bool {
    let (whole, edge) = (Area { min: glam::IVec2::ZERO, max: glam::IVec2::splat(SIDE - 1) }, WAYS[way] * (SIDE - 1));
    let rim = whole.intersection(Area { min: whole.min + edge, max: whole.max + edge });
    rim.columns().map(crate::level::local).all(|node| old.sector(node) == new.sector(node))
}
