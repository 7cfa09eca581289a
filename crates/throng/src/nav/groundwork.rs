//! Graphs that are built beside a bake, so that agents need not wait for them when its level comes into use.

use std::sync::Arc;

use super::{Class, Graph, Nav};
use crate::agents::{GroupSettings, Groups};
use crate::level::{BakeProgress, Level};
use crate::math::SimdLevel;
use crate::workers::{Spares, Workers};

/// The chunks that are built between two looks at whether the bake was cancelled.
const PIECE: usize = 1024;

/// A world's groups, and once it is laid their graphs of a level. It saves time and changes no result.
#[doc(hidden)]
#[derive(Default)]
pub struct Groundwork {
    bodies: Vec<GroupSettings>,
    fingerprint: u64,
    graphs: Vec<Graph>,
}

impl Groundwork {
    pub(crate) fn new(groups: &Groups) -> Self {
        Self { bodies: groups.iter().map(|group| group.settings.clone()).collect(), ..Self::default() }
    }

    /// Builds the graphs of `level`, which has not been edited, on the calling thread.
    pub fn lay(&mut self, level: &Level, progress: &BakeProgress) {
        self.fingerprint = level.fingerprint();
        let patches = Spares::default();
        for class in self.bodies.iter().map(|body| Class::new(body, level)) {
            if self.graphs.iter().all(|graph| graph.class != class) {
                let mut graph = Graph::new(class, level, SimdLevel::best());
                while !graph.is_ready() && !progress.is_cancelled() {
                    graph.build(level, PIECE, &patches, &Workers::inline());
                }
                self.graphs.push(graph);
            }
        }
    }
}

impl Nav {
    /// Takes the graphs of `groundwork` in place of those that it has not begun, if they are of `level`.
    pub fn build_on(&mut self, groundwork: Groundwork, level: &Level) {
        let is_of_level = groundwork.fingerprint == level.fingerprint();
        for mut graph in groundwork.graphs.into_iter().filter(|graph| is_of_level && graph.is_ready()) {
            let fits = |own: &Graph| own.class == graph.class && own.built == 0 && own.parts.len() == graph.parts.len();
            if let Some(network) = self.networks.iter_mut().find(|network| fits(&network.graph)) {
                graph.number = network.graph.number;
                graph.simd = self.simd;
                network.graph = Arc::new(graph);
            }
        }
    }
}
