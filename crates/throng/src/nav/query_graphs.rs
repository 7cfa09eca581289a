//! Graphs for questions from outside, about bodies that the simulation has no finished graph for.

use std::sync::{Arc, Mutex, PoisonError};

use super::class::Class;
use super::graph::Graph;
use crate::level::{Change, Level};
use crate::math::SimdLevel;
use crate::workers::{Spares, Workers};

/// How many are kept. The one that was asked for longest ago goes first.
const KEPT: usize = 8;

#[derive(Default)]
pub(super) struct QueryGraphs(Mutex<Vec<Arc<Graph>>>);

crate::workers::clones_empty!(QueryGraphs);

impl QueryGraphs {
    /// Runs `read` on the graph of `class`, which is built first if it is new: from one of `others` if it can be.
    pub fn with<'a, R>(
        &self,
        level: &Level,
        class: Class,
        others: impl Iterator<Item = &'a Graph>,
        simd: SimdLevel,
        workers: &Workers,
        read: impl FnOnce(&Graph) -> R,
    ) -> R {
        let mut graphs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = graphs.iter().position(|graph| graph.class == class).map(|place| graphs.remove(place));
        graphs.truncate(KEPT - 1);
        let new = || Graph::like(class, others, level, (0, simd), &Spares::default(), workers);
        graphs.insert(0, known.unwrap_or_else(|| Arc::new(new())));
        if !graphs[0].is_ready() {
            Arc::make_mut(&mut graphs[0]).build(level, usize::MAX, &Spares::default(), workers);
        }
        read(&graphs[0])
    }

    /// The same graphs, for a snapshot.
    pub fn share(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }

    pub fn set_simd_level(&mut self, level: SimdLevel) {
        for graph in self.0.get_mut().unwrap_or_else(PoisonError::into_inner) {
            Arc::make_mut(graph).simd = level;
        }
    }

    /// They are mended when they are next asked.
    pub fn repair(&mut self, level: &Level, change: &Change, patches: &Spares<super::Patch>, workers: &Workers) {
        for graph in self.0.get_mut().unwrap_or_else(PoisonError::into_inner) {
            Arc::make_mut(graph).repair(level, change, 0, patches, workers);
        }
    }
}
