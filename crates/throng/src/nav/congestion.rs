//! Congestion: how much longer each sector takes to cross for the crowd that is held up in it.

use serde::{Deserialize, Serialize};

use super::class::Node;
use super::graph::Graph;
use crate::error::{Invalid, require};
use crate::math::{is_length, max, min};

/// The seconds between two surveys.
pub(crate) const SURVEY_PERIOD: f32 = 0.5;
/// Delays are told in steps of this much, so that a slight change starts no search.
const STEP: f32 = 0.25;
/// A delay is this much, times the share of the floor that stragglers cover beyond the least, over their headway.
const WEIGHT: f32 = 1.3;
const LEAST_COVER: f32 = 0.5;
const LEAST_HEADWAY: f32 = 0.1;
/// The share of the way that a delay rises or falls in a survey, towards what that found.
const RISE: f32 = 0.25;
const FALL: f32 = 0.2;

/// A walker that makes less than its speed.
pub(crate) struct Straggler {
    pub node: Node,
    /// The square of its width, in cells.
    pub area: f32,
    /// The share of its speed that it makes.
    pub headway: f32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Queue {
    sector: u32,
    /// The time that crossing takes beyond the usual, as a multiple of that.
    delay: f32,
    /// Sums over the stragglers, during a survey.
    #[serde(skip)]
    area: f32,
    #[serde(skip)]
    headway: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Congestion {
    queues: Vec<Queue>,
    /// For each sector, one more than its place in `queues`, or 0. Empty until there is a queue.
    places: Vec<u32>,
    /// Rises whenever a factor changes.
    pub version: u32,
}

impl Congestion {
    /// What the cost of `sector` is multiplied by.
    #[inline]
    pub fn factor(&self, sector: u32) -> f32 {
        match self.places.get(sector as usize) {
            Some(&place) if place > 0 => factor_of(self.queues[place as usize - 1].delay),
            _ => 1.0,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, graph: &Graph, straggler: &Straggler) {
        let Some(sector) = graph.sector(straggler.node) else { return };
        if self.places.len() < graph.sectors.len() {
            self.places.resize(graph.sectors.len(), 0);
        }
        let place = &mut self.places[sector as usize];
        if *place == 0 {
            self.queues.push(Queue { sector, ..Queue::default() });
            *place = self.queues.len() as u32;
        }
        let queue = &mut self.queues[*place as usize - 1];
        queue.area += straggler.area;
        queue.headway += straggler.area * straggler.headway;
    }

    /// Ends a survey. A delay changes slowly, so that a crowd does not swing between two ways.
    pub(super) fn finish_survey(&mut self, graph: &Graph) {
        let mut has_changed = false;
        for queue in &mut self.queues {
            let mut delay = 0.0;
            if queue.area > 0.0 {
                let size = graph.sectors[queue.sector as usize].size as f32;
                let cover = min(queue.area / max(size, 64.0), 1.0);
                let slowness = queue.area / max(queue.headway, LEAST_HEADWAY * queue.area);
                delay = WEIGHT * max(cover - LEAST_COVER, 0.0) * slowness;
            }
            let before = factor_of(queue.delay);
            queue.delay += (delay - queue.delay) * if delay > queue.delay { RISE } else { FALL };
            has_changed |= factor_of(queue.delay) != before;
            queue.area = 0.0;
            queue.headway = 0.0;
            self.places[queue.sector as usize] = 0;
        }
        self.queues.retain(|queue| queue.delay > 0.05 * STEP);
        for (place, queue) in (1..).zip(&self.queues) {
            self.places[queue.sector as usize] = place;
        }
        self.version = self.version.wrapping_add(has_changed.into());
    }

    pub(super) fn validate(&self, graph: &Graph) -> Result<(), Invalid> {
        require(self.places.len() <= graph.sectors.len(), "congestion is of a graph's sectors")?;
        let placed = self.places.iter().filter(|&&place| place > 0).count();
        require(placed == self.queues.len(), "congestion places no more than its queues")?;
        for (place, queue) in (1..).zip(&self.queues) {
            require(self.places.get(queue.sector as usize) == Some(&place), "a queue is found by its sector")?;
            require(is_length(queue.delay), "a queue's delay is in range")?;
        }
        Ok(())
    }
}

#[inline]
fn factor_of(delay: f32) -> f32 {
    1.0 + (delay * (1.0 / STEP)) as u32 as f32 * STEP
}
