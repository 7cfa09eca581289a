//! Solving a [tile](super::tile) by fast marching from its exits, with the distances that the coarse search gives beyond
//! them.

use std::hint::select_unpredictable;

use glam::Vec3;
use smallvec::SmallVec;

use super::buckets::Buckets;
use super::graph::{Graph, NO_SECTOR, Parts};
use super::open_tile;
use super::patch::{Footing, NONE, Patch};
use super::search::Chart;
use super::shelf::Shelved;
use super::tile::{Flow, Flows};
use crate::level::{Level, SIDE, WAYS_3D};
use crate::math::{Direction, max, min, unit};

/// How much longer than an open floor a step counts.
pub(super) const TIGHT_COST: f32 = 3.0;
const WALL_COST: f32 = 1.2;
/// What leaving the chunk by a squeeze adds, in chunk sides. Walls push a body back from there, so it is a last resort.
const TIGHT_EXIT: f32 = 2.0;

/// A drop between two nodes of one sector.
#[derive(Clone, Copy)]
struct Ledge {
    top: u32,
    way: usize,
    foot: u32,
}

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Solver {
    patch: Patch,
    /// For each node, then for a node that stands for no link, then for what lies beyond each exit.
    distances: Vec<f32>,
    /// The distance that each has whatever its neighbours' are, or infinity.
    seeds: Vec<f32>,
    bits: Vec<u8>,
    /// What a step on each node costs, or 0 where the class does not fit.
    costs: Vec<f32>,
    /// The same until a node is queued, and then 0. Like `distances`, it goes on beyond the nodes.
    steps: Vec<f32>,
    /// The node from which each exit leaves, in the order of the entries beyond them.
    entrances: Vec<u32>,
    drops: Vec<Ledge>,
    /// The nodes at which a passage leads on, with the distance by it and its bits.
    boardings: Vec<(u32, f32, u8)>,
    frontier: Buckets,
    /// For each sector of the chunk, the least distance beyond its exits. Its distances are counted from there.
    bases: Vec<f32>,
    queue: Vec<u32>,
}

impl Solver {
    pub fn solve(
        &mut self,
        level: &Level,
        graph: &Graph,
        chart: &Chart,
        chunk: u32,
        mut shelved: Option<&mut Shelved>,
        flows: &mut Flows,
    ) {
        if !flows.begin(graph, chart, chunk) {
            return;
        }
        if let Some(own) = open_tile::reach(level, graph, chart, chunk) {
            return open_tile::solve(level, graph, chart, chunk, own, flows);
        }
        let parts = &graph.parts[chunk as usize];
        let is_unpacked = shelved.as_mut().is_some_and(|(known, patch)| {
            std::mem::swap(patch, &mut self.patch);
            known.replace(chunk) == Some(chunk)
        });
        self.unpack(level, graph, chunk, is_unpacked);
        self.load(graph, chart, chunk);
        self.seed_exits(level, graph, chart, chunk, flows);
        self.seed_ends(parts, chart, chunk, flows);
        self.steps.resize(self.distances.len(), 0.0);
        self.march(&mut flows.nodes);
        if graph.class.movement != crate::agents::Movement::Fly {
            self.lead_out_of_squeezes(&mut flows.nodes);
        }
        if let Some((_, patch)) = shelved {
            std::mem::swap(patch, &mut self.patch);
        }
    }

    /// Makes its patch that of `chunk`. A link that leads nowhere, or out of its sector, names the node after the last.
    fn unpack(&mut self, level: &Level, graph: &Graph, chunk: u32, is_unpacked: bool) {
        let patch = &mut self.patch;
        if is_unpacked {
            let count = patch.links.len() as u32;
            return patch.exits.iter().for_each(|exit| patch.links[exit.from as usize][exit.way] = count);
        }
        patch.load(level, &graph.class, chunk);
        graph.parts[chunk as usize].cut(patch, chunk);
        let count = patch.links.len() as u32;
        patch.links.as_flattened_mut().iter_mut().for_each(|link| *link = (*link).min(count));
    }

    fn load(&mut self, graph: &Graph, chart: &Chart, chunk: u32) {
        let (parts, patch) = (&graph.parts[chunk as usize], &self.patch);
        let count = patch.links.len();
        self.costs.resize(count, 0.0);
        let mut dearest = 1;
        for (node, (cost, &factor)) in self.costs.iter_mut().zip(&patch.costs).enumerate() {
            dearest = factor.max(dearest);
            *cost = match patch.footings[node] {
                _ if parts.part(node) == NO_SECTOR => 0.0,
                Footing::Open => patch.spacing * f32::from(factor),
                Footing::Tight => patch.spacing * f32::from(factor) * TIGHT_COST,
                Footing::Wall => patch.spacing * WALL_COST,
            };
        }
        let factors = SmallVec::<[f32; 8]>::from_iter(parts.ids.iter().map(|&sector| chart.congestion(graph, sector)));
        let busiest = factors.iter().copied().fold(1.0, max);
        if let [factor] = factors[..] {
            self.costs.iter_mut().for_each(|cost| *cost *= factor);
        } else if busiest > 1.0 {
            for (node, cost) in self.costs.iter_mut().enumerate() {
                *cost *= factors.get(usize::from(parts.part(node))).unwrap_or(&1.0);
            }
        }
        self.steps.clone_from(&self.costs);
        for column in [&mut self.distances, &mut self.seeds] {
            column.clear();
            column.resize(count + 1, f32::INFINITY);
        }
        self.bits.clear();
        self.bits.resize(count + 1, 0);
        self.frontier.reset(patch.spacing * (f32::from(dearest) * busiest / 8.0).ceil());
        self.bases.clear();
        self.bases.resize(parts.ids.len(), f32::INFINITY);
        self.entrances.clear();
        self.drops.clear();
        self.boardings.clear();
    }

    /// Links each exit that leads to a sector of lower rank to an entry with the distance from there.
    fn seed_exits(&mut self, level: &Level, graph: &Graph, chart: &Chart, chunk: u32, flows: &mut Flows) {
        let parts = &graph.parts[chunk as usize];
        let squeeze = TIGHT_EXIT * level.frame.cell * SIDE as f32;
        for exit in &self.patch.exits {
            let (Some(from), Some(to)) = (parts.sector(exit.from as usize), graph.sector(exit.to)) else { continue };
            let link = &mut self.patch.links[exit.from as usize][exit.way];
            if from == to {
                *link = exit.to.index;
                self.drops.push(Ledge { top: exit.from, way: exit.way, foot: exit.to.index });
            } else if let Some(beyond) = chart.leads_on(from, to) {
                let tight = exit.footing == Footing::Tight && !exit.drop;
                let edge = exit.drop || exit.footing == Footing::Wall;
                *link = self.distances.len() as u32;
                let distance = beyond.distance(exit.position) + if tight { squeeze } else { 0.0 };
                let base = &mut self.bases[usize::from(parts.part(exit.from as usize))];
                *base = min(*base, distance);
                self.seeds.push(distance);
                self.distances.push(f32::INFINITY);
                self.bits.push(flows.bits_for(beyond.goal, beyond.routed) | if edge { Flow::EDGE } else { 0 });
                self.entrances.push(exit.from);
            }
        }
        for passage in graph.passages_from(chunk) {
            if let Some(beyond) = chart.leads_on(passage.sectors[0], passage.sectors[1]) {
                let (node, distance) = (passage.cells[0].index, beyond.distance(passage.ends[1]) + passage.cost);
                let base = &mut self.bases[usize::from(parts.part(node as usize))];
                *base = min(*base, distance);
                self.boardings.push((node, distance, flows.bits_for(beyond.goal, beyond.routed) | Flow::PASSAGE));
            }
        }
        // Where a goal lies in the sector too, distances are from that.
        let base = |node: u32| {
            let part = usize::from(parts.part(node as usize));
            if chart.get(parts.ids[part]).is_some_and(|reach| reach.is_end) { 0.0 } else { self.bases[part] }
        };
        for (entry, &from) in (self.costs.len() + 1..).zip(&self.entrances) {
            self.seeds[entry] -= base(from);
            self.frontier.push(self.seeds[entry], entry as u32);
        }
        for (node, distance, _) in &mut self.boardings {
            *distance -= base(*node);
            self.seeds[*node as usize] = min(self.seeds[*node as usize], *distance);
            self.frontier.push(*distance, *node);
        }
    }

    /// Starts the march from each goal in the chunk, and from the nearest node to a goal in each dead end.
    fn seed_ends(&mut self, parts: &Parts, chart: &Chart, chunk: u32, flows: &mut Flows) {
        let goals = chart.sources.iter().filter_map(|source| Some((source.node?, source.goal)));
        let goals = goals.filter(|(node, _)| node.chunk == chunk).map(|(node, goal)| (node.index as usize, goal, true));
        let dead_ends = (0..).zip(&parts.ids).filter_map(|(part, &sector)| {
            let goal = chart.get(sector).filter(|reach| reach.is_dead_end())?.goal;
            let aim = chart.sources.iter().find(|source| source.goal == goal)?.position;
            let is_tight = |node: usize| self.patch.footings[node] == Footing::Tight;
            let score = |node: usize| (is_tight(node), self.patch.positions[node].distance(aim).to_bits());
            Some((
                (0..self.costs.len()).filter(|&node| parts.part(node) == part).min_by_key(|&node| score(node))?,
                goal,
                false,
            ))
        });
        // After an edit, a search that was under way may name a node that has gone.
        for (node, goal, routed) in goals.filter(|end| self.costs.get(end.0) > Some(&0.0)).chain(dead_ends) {
            self.seeds[node] = 0.0;
            self.bits[node] = flows.bits_for(goal, routed) | Flow::END;
            self.frontier.push(0.0, node as u32);
        }
    }

    /// Each node is queued once, a step after the first of its neighbours is finished, and solved when its turn comes.
    /// In that order every neighbour that a straight front passes sooner is finished by then.
    fn march(&mut self, flows: &mut [Flow]) {
        let count = flows.len();
        while let Some(node) = self.frontier.pop() {
            let node = node as usize;
            if self.distances[node] != f32::INFINITY {
                continue;
            }
            if node > count {
                self.distances[node] = self.seeds[node];
                self.enqueue(self.entrances[node - count - 1], self.seeds[node]);
                continue;
            }
            let links = self.patch.links[node];
            let around = links.map(|next| self.distances[next as usize]);
            let distance = min(self.seeds[node], arrival(around, self.costs[node]));
            debug_assert!(distance.is_finite(), "a node is queued by a neighbour that it can step to");
            if let Some(boarding) =
                self.boardings.iter().find(|boarding| (boarding.0, boarding.1) == (node as u32, distance))
            {
                self.bits[node] = if self.bits[node] & Flow::END != 0 { self.bits[node] } else { boarding.2 };
            }
            flows[node] = self.flow(node, distance, around);
            self.distances[node] = distance;
            self.steps[node] = 0.0;
            let is_wall = self.patch.footings[node] == Footing::Wall;
            self.bits[node] = flows[node].bits & !(Flow::END | Flow::EDGE) | if is_wall { Flow::EDGE } else { 0 };
            // Listed first, without a branch, because which are new cannot be predicted.
            let mut new = 0_u32;
            for (way, &next) in links.iter().enumerate() {
                new |= u32::from(self.steps[next as usize] > 0.0) << way;
            }
            // The front goes up a drop, and never down it.
            for drop in 0..self.drops.len() {
                let Ledge { top, way, foot } = self.drops[drop];
                new &= !(u32::from(top == node as u32) << way);
                if foot == node as u32 {
                    self.enqueue(top, distance);
                }
            }
            while new != 0 {
                self.enqueue(links[new.trailing_zeros() as usize], distance);
                new &= new - 1;
            }
        }
    }

    /// Queues `node`, unless it is queued or closed, beside one that is finished at `distance`.
    #[inline(always)]
    fn enqueue(&mut self, node: u32, distance: f32) {
        let step = std::mem::take(&mut self.steps[node as usize]);
        if step > 0.0 {
            self.frontier.push(distance + step, node);
        }
    }

    /// The way down the slope of distances from `node`.
    #[inline(always)]
    fn flow(&self, node: usize, distance: f32, around: [f32; 6]) -> Flow {
        if self.bits[node] & Flow::END != 0 {
            return Flow { direction: Direction::default(), bits: self.bits[node] };
        }
        let links = &self.patch.links[node];
        let (mut slope, mut steepest, mut bits, mut edge) = ([0.0; 3], -1.0, 0, 0);
        for (axis, slope) in slope.iter_mut().enumerate() {
            let (back, ahead) = (around[axis * 2], around[axis * 2 + 1]);
            let is_ahead = usize::from(ahead < back);
            let (fall, theirs) = (distance - min(ahead, back), self.bits[links[axis * 2 + is_ahead] as usize]);
            *slope = max(fall, 0.0) * [-1.0, 1.0][is_ahead];
            edge |= select_unpredictable(fall > 0.0, theirs & Flow::EDGE, 0);
            bits = select_unpredictable(fall > steepest, theirs, bits);
            steepest = max(fall, steepest);
        }
        if self.drops.iter().any(|drop| drop.top == node as u32 && self.distances[drop.foot as usize] < distance) {
            edge = Flow::EDGE;
        }
        Flow { direction: Direction::new(unit(Vec3::new(slope[0], slope[2], slope[1]))), bits: bits | edge }
    }

    /// Gives each floor on which the class does not fit the way to the nearest one on which it does.
    fn lead_out_of_squeezes(&mut self, flows: &mut [Flow]) {
        self.queue.clear();
        let is_squeeze = |node: &usize| self.costs[*node] == 0.0 && self.patch.footings[*node] != Footing::Wall;
        let lead = |node: usize, flows: &mut [Flow]| {
            let known =
                |&way: &usize| flows.get(self.patch.links[node][way] as usize).is_some_and(|flow| flow.bits != 0);
            let way = (0..4).find(known).filter(|_| flows[node].bits == 0)?;
            let bits = flows[self.patch.links[node][way] as usize].bits & !(Flow::END | Flow::EDGE) | Flow::SQUEEZED;
            flows[node] = Flow { direction: Direction::new(WAYS_3D[way].as_vec3()), bits };
            Some(node as u32)
        };
        let fits = |next: u32| next != NONE && self.costs.get(next as usize) > Some(&0.0);
        let rim = (0..flows.len()).filter(is_squeeze).filter(|&node| self.patch.links[node].into_iter().any(fits));
        self.queue.extend(rim.filter_map(|node| lead(node, flows)));
        let mut done = 0;
        while let Some(&node) = self.queue.get(done) {
            let around = self.patch.links[node as usize].map(|next| next as usize);
            let around = around.into_iter().filter(|&next| next < self.costs.len()).filter(is_squeeze);
            self.queue.extend(around.filter_map(|next| lead(next, flows)));
            done += 1;
        }
    }
}

/// When a front reaches a node that takes `step` to cross, by the eikonal equation. `around` has the distances of its
/// neighbours, two for each axis. Those that the front has not passed by then drop out.
#[inline(always)]
fn arrival(around: [f32; 6], step: f32) -> f32 {
    let [x, z, y] = [0, 2, 4].map(|first| min(around[first], around[first + 1]));
    let (low, high) = (min(x, z), max(x, z));
    let (least, middle, most) = (min(low, y), max(low, min(high, y)), max(high, y));
    let second = min(middle - least, step);
    let ahead = 0.5 * (second + (2.0 * step * step - second * second).sqrt());
    let third = most - least;
    if third < ahead {
        let sum = second + third;
        let root = max(sum * sum - 3.0 * (second * second + third * third - step * step), 0.0).sqrt();
        return least + (sum + root) * (1.0 / 3.0);
    }
    least + ahead
}
