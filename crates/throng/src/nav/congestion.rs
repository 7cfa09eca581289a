//! Congestion: how much longer each sector takes to cross for the crowd that is held up in it.

use serde::{Deserialize, Serialize};

use super::class::Node;
use super::graph::Graph;
use crate::error::{Invalid, require};
use crate::id::AgentId;
use crate::math::{is_length, max, min};

/// The seconds between two surveys.
pub(crate) const SURVEY_PERIOD: f32 = 0.5;
/// Delays are told in steps of this much, so that a slight change starts no search.
const STEP: f32 = 0.25;
/// A delay is this much, times the share of the floor that stragglers cover beyond the least, over their headway.
const WEIGHT: f32 = 1.3;
const LEAST_COVER: f32 = 0.5;
const LEAST_HEADWAY: f32 = 0.1;
/// A jam of this many bodies counts in full, however large its sector is.
const FULL_JAM: f32 = 40.0;
/// A guard that stops walkers delays them as much as a detour of this many of their widths.
const GUARD_DETOUR: f32 = 100.0;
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

/// An agent that holds its ground, and has stopped a walker.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Guard {
    pub id: AgentId,
    pub node: Node,
    /// That of the walker, in cells.
    pub width: f32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Queue {
    sector: u32,
    /// The time that crossing takes beyond the usual, as a multiple of that.
    delay: f32,
    /// It goes on counting after the walkers have left, or they would turn back.
    guard: Option<Guard>,
    /// Sums over the stragglers, during a survey.
    #[serde(skip)]
    count: f32,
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

impl Queue {
    /// What the survey has found, in a sector of `size` cells.
    fn present_delay(&self, size: f32) -> f32 {
        let size = max(size, 64.0);
        let mut delay = 0.0;
        if self.area > 0.0 {
            // In a large sector a jam takes up only part of the way across.
            let room = min(size, max(self.area, FULL_JAM * self.area / self.count));
            let cover = min(self.area / room, 1.0);
            let slowness = self.area / max(self.headway, LEAST_HEADWAY * self.area);
            delay = WEIGHT * max(cover - LEAST_COVER, 0.0) * slowness * (room / size).sqrt();
        }
        self.guard.map_or(delay, |guard| max(delay, GUARD_DETOUR * guard.width / size.sqrt()))
    }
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
    fn queue_at(&mut self, graph: &Graph, node: Node) -> Option<&mut Queue> {
        let sector = graph.sector(node)?;
        if self.places.len() < graph.sectors.len() {
            self.places.resize(graph.sectors.len(), 0);
        }
        let place = &mut self.places[sector as usize];
        if *place == 0 {
            self.queues.push(Queue { sector, ..Queue::default() });
            *place = self.queues.len() as u32;
        }
        Some(&mut self.queues[*place as usize - 1])
    }

    #[inline]
    pub(super) fn add(&mut self, graph: &Graph, straggler: &Straggler) {
        if let Some(queue) = self.queue_at(graph, straggler.node) {
            queue.count += 1.0;
            queue.area += straggler.area;
            queue.headway += straggler.area * straggler.headway;
        }
    }

    /// It counts at once. Returns whether its sector had none.
    pub(super) fn add_guard(&mut self, graph: &Graph, guard: Guard) -> bool {
        let Some(queue) = self.queue_at(graph, guard.node).filter(|queue| queue.guard.is_none()) else { return false };
        queue.guard = Some(guard);
        queue.delay = max(queue.delay, queue.present_delay(graph.sectors[queue.sector as usize].size as f32));
        self.version = self.version.wrapping_add(1);
        true
    }

    /// Ends a survey. A delay changes slowly, so that a crowd does not swing between two ways.
    pub(super) fn finish_survey(&mut self, graph: &Graph, is_standing: impl Fn(&Guard) -> bool) {
        let mut has_changed = false;
        for queue in &mut self.queues {
            queue.guard = queue.guard.filter(&is_standing);
            let delay = queue.present_delay(graph.sectors[queue.sector as usize].size as f32);
            let before = factor_of(queue.delay);
            queue.delay += (delay - queue.delay) * if delay > queue.delay { RISE } else { FALL };
            has_changed |= factor_of(queue.delay) != before;
            queue.count = 0.0;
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
            require(queue.guard.is_none_or(|guard| is_length(guard.width)), "a guard's width is in range")?;
        }
        Ok(())
    }
}

#[inline]
fn factor_of(delay: f32) -> f32 {
    1.0 + (delay * (1.0 / STEP)) as u32 as f32 * STEP
}
