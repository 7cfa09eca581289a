//! The fine half of a field: which way to go from each node of one chunk.
//!
//! A tile is solved by fast marching from its exits, with the distances that the coarse search gives beyond them. It
//! depends on no other tile, so tiles are built in any order, on any thread, and only where agents are.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::buckets::Buckets;
use super::goals::Goals;
use super::graph::{Graph, NO_SECTOR, Parts, WayOut};
use super::patch::{Footing, NONE, Patch};
use super::search::{Chart, Reach};
use super::shelf::Shelved;
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::level::{Level, SIDE, WAYS_3D};
use crate::math::{Direction, max, min, unit};

/// How much longer than an open floor a step counts.
pub(super) const TIGHT_COST: f32 = 3.0;
const WALL_COST: f32 = 1.2;
/// What leaving the chunk by a squeeze adds, in chunk sides. Walls push a body back from there, so it is a last resort.
const TIGHT_EXIT: f32 = 2.0;
/// A tile is kept while the distances at its exits change by less than this many chunk sides, a turn of about 10°.
const TOLERANCE: f32 = 0.17;
/// The most goals that one tile tells apart.
const PALETTE: usize = 8;

/// The way on from one node.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Flow {
    pub direction: Direction,
    /// The flags below, and in the top three bits the goal's place in the tile's palette.
    pub bits: u8,
}

impl Flow {
    /// Something is known of this node.
    pub const KNOWN: u8 = 1;
    /// The way leads over an edge, to drop or to climb.
    pub const EDGE: u8 = 1 << 1;
    /// The way ends here.
    pub const END: u8 = 1 << 2;
    /// The way does not reach the goal.
    pub const NO_ROUTE: u8 = 1 << 3;
    /// The class does not fit here, and the way leads to where it does.
    pub const SQUEEZED: u8 = 1 << 4;
    /// Both of these: the way goes on by a passage that starts here.
    pub const PASSAGE: u8 = Self::EDGE | Self::END;
    const GOAL_SHIFT: u8 = 5;
    pub const FLAGS: u8 = (1 << Self::GOAL_SHIFT) - 1;
    /// Never stored: an agent's tile is not built yet.
    pub const WAITING: u8 = 1 << Self::GOAL_SHIFT;
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Flows {
    /// One for each node; or none, if the way from everywhere is straight to `anchor`.
    pub nodes: Vec<Flow>,
    pub anchor: Vec3,
    /// The bits of a straight tile's every node.
    pub bits: u8,
    palette: [u16; PALETTE],
    /// What the chart said at the chunk's exits when it was solved; see [`outline`].
    outline: Vec<Contour>,
    /// And of the ways that end in it; see [`ends`].
    ends: u64,
}

impl Flows {
    /// The way from `position` in a tile that is straight.
    #[inline(always)]
    pub fn straight(&self, position: Vec3) -> Direction {
        Direction::new(unit((self.anchor - position).with_y(0.0)))
    }

    #[inline(always)]
    pub fn goal(&self, bits: u8) -> GoalId {
        GoalId(self.palette[usize::from(bits >> Flow::GOAL_SHIFT)])
    }

    /// The bits of a node that leads to `goal`.
    fn bits_for(&mut self, goal: GoalId, routed: bool) -> u8 {
        let place = self.palette.iter().position(|&known| known == goal.0 || known == GoalId::ANY.0);
        place.into_iter().for_each(|place| self.palette[place] = goal.0);
        (place.unwrap_or(0) as u8) << Flow::GOAL_SHIFT | Flow::KNOWN | if routed { 0 } else { Flow::NO_ROUTE }
    }

    /// Any flow is safe to follow, and a node without one counts as straight.
    pub(super) fn validate(&self, goals: &Goals) -> Result<(), Invalid> {
        require(self.anchor.is_finite(), "a tile's anchor is finite")?;
        require(self.palette.iter().all(|&goal| goals.contains(GoalId(goal))), "a tile leads to known goals")
    }
}

/// The reach of `chunk`'s one sector, if the way from all of it is a straight line to its anchor.
pub(super) fn straight<'a>(graph: &Graph, chart: &'a Chart, chunk: u32) -> Option<&'a Reach> {
    let parts =
        Some(&graph.parts[chunk as usize]).filter(|parts| parts.open && graph.passages_from(chunk).is_empty())?;
    let (sector, reach) = (&graph.sectors[parts.ids[0] as usize], chart.get(parts.ids[0])?);
    let outside = sector.bounds.nearest(reach.anchor).xz() != reach.anchor.xz();
    let agreed = sector.portals.iter().all(|portal| {
        let side = (portal.bounds.center() - sector.center).xz();
        let side = if side.x.abs() > side.y.abs() { side.with_y(0.0) } else { side.with_x(0.0) };
        let beyond = (reach.anchor - sector.center).xz().dot(side) > 0.9 * side.length_squared();
        !beyond || chart.get(portal.from).is_some_and(|next| next.rank < reach.rank && next.anchor == reach.anchor)
    });
    (outside && agreed && sector.portals.len() == 4).then_some(reach)
}

/// What a chart says of one way out of a chunk, if it is a way on.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Contour {
    /// Its place among the chunk's exits, the goal beyond it, and whether that is reached.
    key: (u16, GoalId, bool),
    /// The distances from its two ends, less that of the first way on from the same sector, over that sector's rate.
    distances: [f32; 2],
}

/// All that a tile depends on besides its cells, its passages and the ways that end in it.
fn outline<'a>(graph: &'a Graph, chart: &'a Chart, chunk: u32) -> impl Iterator<Item = Contour> + 'a {
    let mut base = (u32::MAX, 0.0);
    (0..).zip(&graph.parts[chunk as usize].exits).filter_map(move |(place, &WayOut { from, to, bounds, .. })| {
        let (own, beyond) = (chart.get(from)?, chart.get(to)?);
        let distances = [bounds.min, bounds.max].map(|end| beyond.distance(end));
        (beyond.rank < own.rank).then(|| {
            base = if base.0 == from { base } else { (from, if own.is_end { 0.0 } else { distances[0] }) };
            Contour {
                key: (place, beyond.goal, beyond.routed),
                distances: distances.map(|distance| (distance - base.1) / own.rate),
            }
        })
    })
}

/// Whether solving `chunk` again would give what `flows` holds, to within a slight turn. Round a corner from a moving
/// goal it mostly would.
pub(super) fn still_holds(level: &Level, graph: &Graph, chart: &Chart, chunk: u32, flows: &Flows) -> bool {
    let slack = TOLERANCE * level.frame.cell * SIDE as f32;
    let mut then = flows.outline.iter();
    let same = |now: Contour| {
        then.next().is_some_and(|then| {
            then.key == now.key && (0..2).all(|end| (then.distances[end] - now.distances[end]).abs() <= slack)
        })
    };
    !flows.nodes.is_empty()
        && outline(graph, chart, chunk).all(same)
        && then.next().is_none()
        && graph.passages_from(chunk).is_empty()
        && flows.ends == ends(graph, chart, chunk)
}

/// A hash of the goals in `chunk`, and of those that its dead ends lead towards.
fn ends(graph: &Graph, chart: &Chart, chunk: u32) -> u64 {
    let mix = |hash: u64, word: u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut hash = 1;
    for &sector in &graph.parts[chunk as usize].ids {
        let reach = chart.get(sector);
        hash = mix(hash, reach.map_or(0, |reach| 1 + u32::from(reach.is_end) + 2 * u32::from(reach.routed)));
        let Some(reach) = reach.filter(|reach| reach.is_end) else { continue };
        for source in &chart.sources {
            if let Some(node) = source.node.filter(|node| node.chunk == chunk) {
                hash = [node.index, source.goal.0.into()].into_iter().fold(hash, mix);
            }
            if reach.is_dead_end() && source.goal == reach.goal {
                let [x, y, z] = (source.position + Vec3::ZERO).to_array().map(f32::to_bits);
                hash = [x, y, z, source.goal.0.into()].into_iter().fold(hash, mix);
            }
        }
    }
    hash
}

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Solver {
    patch: Patch,
    /// For each node, then for a node that stands for no link, then for what lies beyond each exit.
    distances: Vec<f32>,
    trials: Vec<f32>,
    bits: Vec<u8>,
    /// What a step on each node costs, or 0 where the class does not fit.
    costs: Vec<f32>,
    /// The same until a node is finished, and then 0.
    steps: Vec<f32>,
    /// The node from which each exit leaves, in the order of the entries beyond them.
    entrances: Vec<u32>,
    /// Drops within a sector, as (to, from).
    drops: Vec<(u32, u32)>,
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
        flows.nodes.clear();
        flows.outline.clear();
        flows.palette = [GoalId::ANY.0; PALETTE];
        if let Some(reach) = straight(graph, chart, chunk) {
            (flows.anchor, flows.bits) = (reach.anchor, flows.bits_for(reach.goal, reach.routed));
            return flows.nodes.shrink_to_fit();
        }
        let parts = &graph.parts[chunk as usize];
        flows.bits = 0;
        flows.ends = ends(graph, chart, chunk);
        flows.outline.extend(outline(graph, chart, chunk));
        flows.nodes.reserve_exact(parts.nodes as usize);
        flows.nodes.resize(parts.nodes as usize, Flow::default());
        let is_unpacked = shelved.as_mut().is_some_and(|(known, patch)| {
            std::mem::swap(patch, &mut self.patch);
            known.replace(chunk) == Some(chunk)
        });
        self.unpack(level, graph, chunk, is_unpacked);
        self.load(graph, chart, chunk);
        self.seed_exits(level, graph, chart, chunk, flows);
        self.seed_ends(parts, chart, chunk, flows);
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
        for column in [&mut self.distances, &mut self.trials] {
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
                self.drops.push((exit.to.index, exit.from));
            } else if let Some(beyond) = chart.leads_on(from, to) {
                let tight = exit.footing == Footing::Tight && !exit.drop;
                let edge = exit.drop || exit.footing == Footing::Wall;
                *link = self.distances.len() as u32;
                let distance = beyond.distance(exit.position) + if tight { squeeze } else { 0.0 };
                let base = &mut self.bases[usize::from(parts.part(exit.from as usize))];
                *base = min(*base, distance);
                self.trials.push(distance);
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
            self.trials[entry] -= base(from);
            self.frontier.push(self.trials[entry], entry as u32);
        }
        for (node, distance, _) in &mut self.boardings {
            *distance -= base(*node);
            self.trials[*node as usize] = min(self.trials[*node as usize], *distance);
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
            self.trials[node] = 0.0;
            self.bits[node] = flows.bits_for(goal, routed) | Flow::END;
            self.frontier.push(0.0, node as u32);
        }
    }

    fn march(&mut self, flows: &mut [Flow]) {
        let count = flows.len();
        while let Some(node) = self.frontier.pop() {
            let (node, distance) = (node as usize, self.trials[node as usize]);
            if self.distances[node] != f32::INFINITY {
                continue;
            }
            if node > count {
                self.distances[node] = distance;
                self.relax(self.entrances[node - count - 1] as usize);
                continue;
            }
            if let Some(boarding) =
                self.boardings.iter().find(|boarding| (boarding.0, boarding.1) == (node as u32, distance))
            {
                self.bits[node] = if self.bits[node] & Flow::END != 0 { self.bits[node] } else { boarding.2 };
            }
            flows[node] = self.flow(node, distance);
            self.distances[node] = distance;
            self.steps[node] = 0.0;
            let is_wall = self.patch.footings[node] == Footing::Wall;
            self.bits[node] = flows[node].bits & !(Flow::END | Flow::EDGE) | if is_wall { Flow::EDGE } else { 0 };
            for next in self.patch.links[node] {
                self.relax(next as usize);
            }
            for drop in 0..self.drops.len() {
                if self.drops[drop].0 == node as u32 {
                    self.relax(self.drops[drop].1 as usize);
                }
            }
        }
    }

    /// Lowers the trial distance of `node` to what a front through its finished neighbours gives.
    #[inline(always)]
    fn relax(&mut self, node: usize) {
        let Some(&step) = self.steps.get(node).filter(|&&step| step > 0.0) else { return };
        let links = &self.patch.links[node];
        let along =
            |axis: usize| min(self.distances[links[axis * 2] as usize], self.distances[links[axis * 2 + 1] as usize]);
        let (x, z, y) = (along(0), along(1), along(2));
        let (low, high) = (min(x, z), max(x, z));
        let (least, middle, most) = (min(low, y), max(low, min(high, y)), max(high, y));
        // The eikonal equation, measured from the nearest neighbour. Neighbours that the front has not passed drop out.
        let second = min(middle - least, step);
        let mut ahead = 0.5 * (second + (2.0 * step * step - second * second).sqrt());
        let third = most - least;
        if third < ahead {
            let sum = second + third;
            ahead = (sum + max(sum * sum - 3.0 * (second * second + third * third - step * step), 0.0).sqrt()) / 3.0;
        }
        if least + ahead < self.trials[node] {
            self.trials[node] = least + ahead;
            self.frontier.push(least + ahead, node as u32);
        }
    }

    /// The way down the slope of distances from `node`.
    #[inline(always)]
    fn flow(&self, node: usize, distance: f32) -> Flow {
        if self.bits[node] & Flow::END != 0 {
            return Flow { direction: Direction::default(), bits: self.bits[node] };
        }
        let links = &self.patch.links[node];
        let (mut slope, mut steepest, mut bits, mut edge) = ([0.0; 3], -1.0, 0, 0);
        for (axis, slope) in slope.iter_mut().enumerate() {
            let (back, ahead) = (links[axis * 2] as usize, links[axis * 2 + 1] as usize);
            let (next, sign) = if self.distances[ahead] < self.distances[back] { (ahead, 1.0) } else { (back, -1.0) };
            let fall = distance - self.distances[next];
            *slope = max(fall, 0.0) * sign;
            edge |= if fall > 0.0 { self.bits[next] & Flow::EDGE } else { 0 };
            (steepest, bits) = if fall > steepest { (fall, self.bits[next]) } else { (steepest, bits) };
        }
        if self.drops.iter().any(|&(to, from)| from == node as u32 && self.distances[to as usize] < distance) {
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
