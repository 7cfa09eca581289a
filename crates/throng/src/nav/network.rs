//! What one size class finds its way by.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::patch::Patch;
use super::shelf::Shelf;
use super::{Congestion, Field, Goal, Graph, Node, search};
use crate::id::GoalId;
use crate::level::Level;
use crate::time::Tick;
use crate::workers::{Spares, Workers};

/// A graph and the fields on it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Network {
    /// Shared with a snapshot while a tick runs in the background.
    pub graph: Arc<Graph>,
    pub(super) fields: Vec<Field>,
    /// For each goal, its field's place in `fields`, or something past the end.
    pub(super) places: Vec<u32>,
    pub congestion: Congestion,
    #[serde(skip)]
    pub(super) shelf: Shelf,
}

/// A copy has a graph of its own.
impl Clone for Network {
    fn clone(&self) -> Self {
        Self {
            graph: Arc::new(Graph::clone(&self.graph)),
            fields: self.fields.clone(),
            places: self.places.clone(),
            congestion: self.congestion.clone(),
            shelf: Default::default(),
        }
    }
}

impl Network {
    pub(super) fn new(graph: Arc<Graph>) -> Self {
        Self {
            graph,
            fields: Vec::new(),
            places: Vec::new(),
            congestion: Congestion::default(),
            shelf: Default::default(),
        }
    }

    pub fn graph_mut(&mut self) -> &mut Graph {
        Arc::make_mut(&mut self.graph)
    }

    #[inline(always)]
    pub fn field(&self, order: GoalId) -> Option<&Field> {
        self.fields.get(*self.places.get(order.index())? as usize)
    }

    /// The node at which a field to `goal` ends, if there is one that the class fits on.
    pub fn source(&self, level: &Level, goal: &Goal) -> Option<Node> {
        search::source(GoalId::ANY, goal, level, &self.graph).node
    }

    /// Forgets what was worked out from `chunks` of its graph.
    pub(super) fn spoil(&mut self, chunks: &BTreeSet<u32>, tick: Tick) {
        self.shelf.forget();
        for field in &mut self.fields {
            field.spoil(chunks.iter().copied(), tick);
        }
        // A flyer's graph starts again when the level grows taller.
        let is_built = self.graph.is_built();
        self.retain_fields(|_| is_built);
    }

    /// Goes on building or mending its graph.
    pub(super) fn build(
        &mut self,
        level: &Level,
        budget: usize,
        tick: Tick,
        patches: &Spares<Patch>,
        workers: &Workers,
    ) {
        let mended = self.graph_mut().build(level, budget, patches, workers);
        if !mended.is_empty() {
            self.spoil(&mended, tick);
        }
    }

    pub(super) fn retain_fields(&mut self, keep: impl Fn(&Field) -> bool) {
        if !self.fields.iter().all(&keep) {
            self.fields.retain(keep);
            self.places.fill(u32::MAX);
            (0..).zip(&self.fields).for_each(|(place, field)| self.places[field.order.index()] = place);
        }
    }
}
