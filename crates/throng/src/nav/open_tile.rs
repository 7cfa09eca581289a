//! Solving a [tile](super::tile) of open ground. Each way there is a straight line to a goal or through a side, so it needs
//! no marching, and takes a tenth of the time.

use glam::{Vec2, Vec3Swizzles};

use super::graph::{Graph, WayOut};
use super::search::{Chart, Reach};
use super::tile::{Flow, Flows};
use crate::level::{COLUMNS, Level, SIDE, offset};
use crate::math::{Direction, clamp, lift, max, unit};

/// The best way so far from each node.
struct Ways {
    /// The nodes' x and z.
    nodes: [[f32; COLUMNS]; 2],
    costs: [f32; COLUMNS],
    /// The x and z that it heads for, and the bits of its flow.
    aims: [[f32; COLUMNS]; 2],
    bits: [u32; COLUMNS],
}

/// The reach of the one sector of `chunk`, if [`solve`] applies: whole sides lead out of it, to floors that cost the same.
pub(super) fn reach<'a>(level: &Level, graph: &Graph, chart: &'a Chart, chunk: u32) -> Option<&'a Reach> {
    let parts = &graph.parts[chunk as usize];
    if !parts.open || parts.exits.len() != 4 || !graph.passages_from(chunk).is_empty() {
        return None;
    }
    let own = chart.get(parts.ids[0]).filter(|own| !own.is_dead_end())?;
    let is_plain = |exit: &WayOut| {
        let is_whole = (exit.bounds.max - exit.bounds.min).xz().max_element() > (SIDE as f32 - 1.5) * level.frame.cell;
        chart.leads_on(exit.from, exit.to).is_none_or(|beyond| is_whole && !exit.one_way && beyond.rate == own.rate)
    };
    parts.exits.iter().all(is_plain).then_some(own)
}

/// Fills the nodes of `flows`. `own` is what [`reach`] gave.
pub(super) fn solve(level: &Level, graph: &Graph, chart: &Chart, chunk: u32, own: &Reach, flows: &mut Flows) {
    let corner = level.frame.corner(chunk);
    let nodes = [0, 1].map(|axis| std::array::from_fn(|node| level.frame.center(corner + offset(node))[axis]));
    let mut ways = Ways { nodes, costs: [f32::INFINITY; COLUMNS], aims: nodes, bits: [0; COLUMNS] };
    for exit in &graph.parts[chunk as usize].exits {
        if let Some(beyond) = chart.leads_on(exit.from, exit.to) {
            ways.offer_side(exit, beyond, flows.bits_for(beyond.goal, beyond.routed));
        }
    }
    for source in &chart.sources {
        // After an edit, a search that was under way may name a node that has gone.
        if let Some(node) = source.node.filter(|node| node.chunk == chunk && (node.index as usize) < COLUMNS) {
            ways.offer_goal(node.index as usize, own.rate, flows.bits_for(source.goal, true));
        }
    }
    for (node, flow) in flows.nodes.iter_mut().enumerate().take(COLUMNS) {
        let way = Vec2::new(ways.aims[0][node] - nodes[0][node], ways.aims[1][node] - nodes[1][node]);
        *flow = Flow { direction: Direction::new(unit(lift(way, 0.0))), bits: ways.bits[node] as u8 };
    }
}

impl Ways {
    /// Offers the way through the point of `exit` that lies nearest to the line to the anchor `beyond` it.
    fn offer_side(&mut self, exit: &WayOut, beyond: &Reach, bits: u8) {
        let (low, high, anchor) = (exit.bounds.min.xz(), exit.bounds.max.xz(), beyond.anchor.xz());
        let along = usize::from(high.y - low.y > high.x - low.x);
        let across = 1 - along;
        let rise = beyond.anchor.y - exit.bounds.center().y;
        let depth = anchor[across] - low[across];
        let (anchor_along, low_along, high_along, side) = (anchor[along], low[along], high[along], low[across]);
        let Ok([aims_along, aims_across]) = self.aims.get_disjoint_mut([along, across]) else { return };
        for node in 0..COLUMNS {
            let (gap, from) = ((side - self.nodes[across][node]).abs(), self.nodes[along][node]);
            let through =
                clamp(from + (anchor_along - from) * gap / max(gap + depth.abs(), 1e-6), low_along, high_along);
            let [near, far] = [through - from, anchor_along - through];
            let length = (near * near + gap * gap).sqrt() + (far * far + depth * depth + rise * rise).sqrt();
            let cost = beyond.rest + length * beyond.rate;
            let is_better = cost < self.costs[node];
            self.costs[node] = if is_better { cost } else { self.costs[node] };
            self.bits[node] = if is_better { bits.into() } else { self.bits[node] };
            aims_along[node] = if is_better { through } else { aims_along[node] };
            aims_across[node] = if is_better { side } else { aims_across[node] };
        }
    }

    /// Offers the way to a goal on the node `end`.
    fn offer_goal(&mut self, end: usize, rate: f32, bits: u8) {
        let goal = [self.nodes[0][end], self.nodes[1][end]];
        for node in 0..COLUMNS {
            let [x, z] = [goal[0] - self.nodes[0][node], goal[1] - self.nodes[1][node]];
            let cost = (x * x + z * z).sqrt() * rate;
            let is_better = cost < self.costs[node];
            self.costs[node] = if is_better { cost } else { self.costs[node] };
            self.bits[node] = if is_better { bits.into() } else { self.bits[node] };
            self.aims[0][node] = if is_better { goal[0] } else { self.aims[0][node] };
            self.aims[1][node] = if is_better { goal[1] } else { self.aims[1][node] };
        }
        self.bits[end] |= u32::from(Flow::END);
    }
}
