//! Gates, the ways out of a sector, and for each chunk a table of the way from every floor to every gate of its sector.
//!
//! A search steps from gate to gate by reading one row of a table, and a found way is traced by reading one lane. A
//! table is solved for sixteen gates at once, by sweeping its floors forwards and backwards until nothing changes.

use std::ops::Range;

use fearless_simd::{Simd, dispatch, prelude::*, u32x16};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Leg;
use crate::level::{Cell, Level, SIDE, WAYS, local, offset};
use crate::math::{Bounds, prefetch, prefetch_whole};
use crate::nav::graph::{Graph, NO_SECTOR};
use crate::nav::patch::{Exit, NONE, Patch};
use crate::nav::solver::TIGHT_COST;

const LANES: usize = 16;
/// An opening has a gate for every so many cells of its width.
const SPACING: f32 = 8.0;
/// The costs of a step along an axis and of a diagonal one, on a floor of cost 1.
const STEPS: [u32; 2] = [10, 14];
/// The four diagonals, each as a way along x and a way along z. They are ways 4 to 7.
pub(super) const DIAGONALS: [[usize; 2]; 4] = [[0, 2], [1, 2], [0, 3], [1, 3]];
/// An entry of a table is a distance, above this many bits for the way.
const WAY_BITS: u32 = 4;
const NO_WAY: u16 = 8;
const FAR: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Gate {
    pub from: Cell,
    pub to: Cell,
    /// The sector that it leads to.
    pub sector: u32,
    /// In cells.
    pub cost: f32,
    pub leg: Leg,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Table {
    /// Ordered by sector.
    pub(super) gates: Vec<Gate>,
    /// For each sector of the chunk, its first gate; and then their number.
    firsts: Vec<u32>,
    /// For each floor, an entry for each gate of its sector. Those of a sector that was not solved lead nowhere. Open
    /// ground needs none.
    entries: Vec<u16>,
    lanes: usize,
    /// The cost in cells of one step of a stored distance, or of one cell of open ground.
    unit: f32,
}

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Solver {
    patch: Patch,
    /// The floors that are solved for, ascending.
    members: Vec<u32>,
    /// What a step on each floor costs, or 0 if it is none of those.
    rates: Vec<u32>,
    /// At each member's index, the floor of the same sector that each way along an axis leads to.
    links: Vec<[u32; 4]>,
    /// For each member and way, the floor that it leads to and its cost.
    ways: Vec<[(u32, u32); 8]>,
    distances: Vec<[u32; LANES]>,
    chosen: Vec<[u32; LANES]>,
}

/// The cost in cells of a step on `cell`.
pub(super) fn rate(level: &Level, graph: &Graph, cell: Cell) -> f32 {
    let floor = level.floor(cell);
    f32::from(graph.class.cost(level, cell, floor)) * if graph.class.is_tight(floor) { TIGHT_COST } else { 1.0 }
}

/// The length of the shortest way over open cells, by steps along the axes and diagonals.
#[inline(always)]
pub(super) fn octile(from: Cell, to: Cell) -> f32 {
    let apart = (from.column - to.column).abs();
    apart.max_element() as f32 + 0.4 * apart.min_element() as f32
}

impl Table {
    /// The table of `chunk`'s own gates.
    pub fn new(level: &Level, graph: &Graph, chunk: u32) -> Self {
        thread_local!(static SOLVER: std::cell::RefCell<Solver> = Default::default());
        SOLVER.with_borrow_mut(|solver| {
            solver.patch.load(level, &graph.class, chunk);
            graph.parts[chunk as usize].cut(&mut solver.patch, chunk);
            let gates = gates(level, graph, chunk, &solver.patch);
            solver.solve(level, graph, chunk, gates, |part| part != NO_SECTOR)
        })
    }

    /// A table of one sector with one gate, which is at `goal` and leads nowhere.
    pub(super) fn towards(level: &Level, graph: &Graph, goal: Cell, solver: &mut Solver) -> Self {
        let gate = Gate { from: goal, to: goal, sector: u32::MAX, cost: 0.0, leg: Leg::Walk };
        graph.prefetch_floors(level, goal.chunk);
        let own = graph.parts[goal.chunk as usize].part(goal.index as usize);
        solver.solve(level, graph, goal.chunk, vec![gate], |part| part == own)
    }

    /// Starts to fetch from memory what a search reads to go on from `cell`.
    #[inline(always)]
    pub(super) fn prefetch(&self, cell: Cell) {
        prefetch(&self.firsts, 0);
        prefetch(&self.entries, cell.index as usize * self.lanes);
        prefetch_whole(&self.gates, 0..self.gates.len().min(LANES));
    }

    /// The gates of the sector that is `part` of its chunk.
    #[inline(always)]
    pub(super) fn gates_of(&self, part: u16) -> Range<usize> {
        self.firsts[usize::from(part)] as usize..self.firsts[usize::from(part) + 1] as usize
    }

    /// The cost in cells from `cell` to `gate`, which is number `lane` among those of its sector.
    #[inline(always)]
    pub(super) fn distance(&self, cell: Cell, gate: &Gate, lane: usize) -> f32 {
        let entry = self.entries.get(cell.index as usize * self.lanes + lane);
        entry.map_or_else(|| octile(cell, gate.from), |&entry| f32::from(entry >> WAY_BITS)) * self.unit
    }

    /// The next floor from `cell` towards that gate, unless it is there.
    #[inline]
    pub(super) fn next(&self, level: &Level, cell: Cell, gate: &Gate, lane: usize) -> Option<Cell> {
        let way = match self.entries.get(cell.index as usize * self.lanes + lane) {
            Some(entry) => usize::from(entry % (1 << WAY_BITS)),
            None => {
                let towards = (gate.from.column - cell.column).signum() + 1;
                [[4, 2, 5], [0, 8, 1], [6, 3, 7]][towards.y as usize][towards.x as usize]
            }
        };
        match way.checked_sub(4) {
            None => level.step(cell, way),
            Some(diagonal) => DIAGONALS.get(diagonal)?.iter().try_fold(cell, |cell, &way| level.step(cell, way)),
        }
    }
}

/// A gate for each stretch of exits between two sectors, and one for each passage.
fn gates(level: &Level, graph: &Graph, chunk: u32, patch: &Patch) -> Vec<Gate> {
    let (parts, cell) = (&graph.parts[chunk as usize], level.frame.cell);
    let start = |exit: &Exit| patch.positions[exit.from as usize].with_y(0.0);
    let mut stretches: Vec<((u16, u32, bool), Bounds)> = Vec::new();
    let mut members: Vec<(usize, &Exit)> = Vec::with_capacity(patch.exits.len());
    for exit in &patch.exits {
        let (part, Some(to)) = (parts.part(exit.from as usize), graph.sector(exit.to)) else { continue };
        let (key, at) = ((part, to, exit.drop), start(exit));
        let takes = |(own, bounds): &(_, Bounds)| {
            let grown = bounds.with(at);
            *own == key
                && bounds.nearest(at).distance(at) < 1.5 * cell
                && (grown.max - grown.min).max_element() < (SPACING - 0.5) * cell
        };
        if part != NO_SECTOR {
            let stretch = stretches.iter().rposition(takes).unwrap_or(stretches.len());
            stretches.resize(stretches.len().max(stretch + 1), (key, Bounds::EMPTY));
            stretches[stretch].1 = stretches[stretch].1.with(at);
            members.push((stretch, exit));
        }
    }
    let cell_at = |position: Vec3, chunk, index| Cell { column: level.frame.column(position), chunk, index };
    let mut best = vec![(f32::INFINITY, None); stretches.len()];
    for (stretch, exit) in members {
        let (from, to) = (cell_at(start(exit), chunk, exit.from), cell_at(exit.position, exit.to.chunk, exit.to.index));
        let cost = 0.5 * (rate(level, graph, from) + rate(level, graph, to));
        let score = cost * SPACING * cell + start(exit).distance(stretches[stretch].1.center());
        if score < best[stretch].0 {
            let (_, sector, _) = stretches[stretch].0;
            let leg = if exit.drop { Leg::Drop } else { Leg::Walk };
            best[stretch] = (score, Some(Gate { from, to, sector, cost, leg }));
        }
    }
    let links = graph.passages_from(chunk).iter().map(|passage| {
        let [from, to] = passage.cells;
        Gate { from, to, sector: passage.sectors[1], cost: passage.cost * level.frame.scale, leg: Leg::Link }
    });
    best.into_iter().filter_map(|best| best.1).chain(links).collect()
}

crate::workers::clones_empty!(Solver);

impl Solver {
    /// The table of `gates`, for the sectors whose parts are `wanted`.
    fn solve(
        &mut self,
        level: &Level,
        graph: &Graph,
        chunk: u32,
        mut gates: Vec<Gate>,
        wanted: impl Fn(u16) -> bool,
    ) -> Table {
        let parts = &graph.parts[chunk as usize];
        let part = |gate: &Gate| usize::from(parts.part(gate.from.index as usize));
        gates.sort_by_key(part);
        let firsts =
            Vec::from_iter((0..=parts.ids.len()).map(|own| gates.partition_point(|gate| part(gate) < own) as u32));
        let lanes = firsts.windows(2).map(|pair| (pair[1] - pair[0]) as usize).max().unwrap_or(0);
        if parts.open || lanes == 0 {
            let unit = level.chunks[chunk as usize].floor(0).map_or(1.0, |floor| floor.cost.into());
            return Table { gates, firsts, entries: Vec::new(), lanes, unit };
        }

        self.read_floors(level, graph, chunk, wanted);
        self.link();
        let (nodes, batches) = (self.rates.len(), lanes.div_ceil(LANES));
        self.distances.clear();
        self.distances.resize(nodes * batches, [FAR; LANES]);
        self.chosen.resize(nodes * batches, [0; LANES]);
        for (index, gate) in gates.iter().enumerate() {
            let lane = index - firsts[part(gate)] as usize;
            self.distances[lane / LANES * nodes + gate.from.index as usize][lane % LANES] = 0;
        }
        let rows = self.distances.chunks_mut(nodes).zip(self.chosen.chunks_mut(nodes));
        let farthest = rows.map(|(distances, chosen)| {
            dispatch!(graph.simd.level, simd => sweep(simd, &self.members, &self.ways, distances, chosen))
        });
        let shift = (farthest.max().unwrap_or(0) >> (u16::BITS - WAY_BITS)).checked_ilog2().map_or(0, |bits| bits + 1);
        let mut entries = vec![NO_WAY; nodes * lanes];
        for node in self.members.iter().map(|&node| node as usize) {
            for (batch, row) in entries[node * lanes..][..lanes].chunks_mut(LANES).enumerate() {
                let (distances, ways) = (&self.distances[batch * nodes + node], &self.chosen[batch * nodes + node]);
                let packed: [u16; LANES] =
                    std::array::from_fn(|lane| (distances[lane] >> shift << WAY_BITS | ways[lane]) as u16);
                row.copy_from_slice(&packed[..row.len()]);
            }
        }
        Table { gates, firsts, entries, lanes, unit: (1_u32 << shift) as f32 / STEPS[0] as f32 }
    }

    /// Fills the members, the rates and the links.
    fn read_floors(&mut self, level: &Level, graph: &Graph, chunk: u32, wanted: impl Fn(u16) -> bool) {
        let (data, parts) = (&level.chunks[chunk as usize], &graph.parts[chunk as usize]);
        self.members.clear();
        self.rates.clear();
        self.rates.resize(parts.nodes as usize, 0);
        self.links.resize(parts.nodes as usize, [NONE; 4]);
        for (column, index) in data.spans.places().filter(|&(_, index)| wanted(parts.part(index))) {
            let Some(floor) = data.floor(index) else { continue };
            let cell = Cell { column: level.frame.corner(chunk) + offset(column), chunk, index: index as u32 };
            let squeeze = if graph.class.is_tight(floor) { TIGHT_COST as u32 } else { 1 };
            self.members.push(cell.index);
            self.rates[index] = u32::from(graph.class.cost(level, cell, floor)) * squeeze;
            self.links[index] = std::array::from_fn(|way| {
                let beside = offset(column) + WAYS[way];
                let layer = floor.links[way].as_step().filter(|_| beside.as_uvec2().max_element() < SIDE as u32);
                let next = layer.map(|layer| data.spans.range(local(beside)).start + layer);
                next.filter(|&next| parts.part(next) == parts.part(index)).map_or(NONE, |next| next as u32)
            });
        }
    }

    /// Lists the eight ways from each member. One that is shut leads back to the floor itself.
    fn link(&mut self) {
        let rate = |node: u32| self.rates.get(node as usize).copied().unwrap_or(0);
        self.ways.clear();
        self.ways.extend(self.members.iter().map(|&node| {
            let (mut ways, own, links) = ([(node, FAR); 8], rate(node), self.links[node as usize]);
            let sides = links.map(|next| rate(next) * u32::from(own != 0));
            for way in (0..4).filter(|&way| sides[way] != 0) {
                ways[way] = (links[way], (own + sides[way]) * (STEPS[0] / 2));
            }
            for (way, &[x, z]) in (4..).zip(&DIAGONALS).filter(|&(_, &[x, z])| sides[x] != 0 && sides[z] != 0) {
                let opposite = self.links[links[x] as usize][z];
                if rate(opposite) != 0 && opposite == self.links[links[z] as usize][x] {
                    ways[way] = (opposite, own.max(rate(opposite)).max(sides[x]).max(sides[z]) * STEPS[1]);
                }
            }
            ways
        }));
    }
}

/// Lowers the `distances` of `members` to the true ones, notes the first way of each in `chosen`, and returns the
/// greatest that is finite. `ways` are those of the members.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    members: &[u32],
    ways: &[[(u32, u32); 8]],
    distances: &mut [[u32; LANES]],
    chosen: &mut [[u32; LANES]],
) -> u32 {
    let none = u32x16::splat(simd, 0);
    for pass in 0.. {
        let mut changes = none;
        for step in 0..ways.len() {
            let place = if pass % 2 == 0 { step } else { ways.len() - 1 - step };
            let node = members[place] as usize;
            let own = u32x16::load_array_ref(simd, &distances[node]);
            let mut least = own;
            // Along x last: that neighbour has only just been written.
            for &(next, cost) in ways[place].iter().rev() {
                least = least.min(u32x16::load_array_ref(simd, &distances[next as usize]) + cost);
            }
            changes |= least ^ own;
            distances[node] = least.to_array();
        }
        if changes.to_array() == [0; LANES] {
            break;
        }
    }
    let mut farthest = none;
    for (&node, ways) in members.iter().zip(ways) {
        let (own, mut way) = (u32x16::load_array_ref(simd, &distances[node as usize]), none + u32::from(NO_WAY));
        for (number, &(next, cost)) in (0..8).zip(ways) {
            let leads = (u32x16::load_array_ref(simd, &distances[next as usize]) + cost).simd_eq(own);
            way = leads.select(none + number, way);
        }
        chosen[node as usize] = way.to_array();
        farthest = farthest.max(own & (FAR - 1));
    }
    farthest.to_array().into_iter().max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Purpose, Random, SimdLevel};

    const NODES: usize = 150;

    /// The distances to `gate` and the first way from each node, by plain relaxation.
    fn relax(ways: &[[(u32, u32); 8]], gate: usize) -> (Vec<u32>, Vec<u32>) {
        let mut distances = vec![FAR; NODES];
        distances[gate] = 0;
        loop {
            let before = distances.clone();
            for (distance, ways) in distances.iter_mut().zip(ways) {
                for &(next, cost) in ways {
                    *distance = (*distance).min(before[next as usize] + cost);
                }
            }
            if distances == before {
                break;
            }
        }
        let first_way = |node: usize| {
            let leads = |&(next, cost): &(u32, u32)| distances[next as usize] + cost == distances[node];
            ways[node].iter().rposition(leads).unwrap_or(8) as u32
        };
        let chosen = Vec::from_iter((0..NODES).map(first_way));
        (distances, chosen)
    }

    #[test]
    fn the_sweep_agrees_with_plain_relaxation_at_every_simd_level() {
        for seed in 0..12 {
            let dice = |node: usize, what: usize| Random::new(seed, Purpose::Whim, node as u64, what as u64);
            // Few different costs make ties, and few open ways leave some nodes cut off.
            let way = |node: usize, way: usize| {
                let roll = dice(node, way);
                let next = roll.next().below(NODES as u64) as u32;
                let cost = 10 + 2 * roll.next().next().below(4) as u32;
                if roll.below(16) < 2 + seed { (next, cost) } else { (node as u32, FAR) }
            };
            let ways: [[(u32, u32); 8]; NODES] =
                std::array::from_fn(|node| std::array::from_fn(|number| way(node, number)));
            let gates: [usize; LANES] = std::array::from_fn(|lane| dice(lane, 8).below(NODES as u64) as usize);
            let expected = gates.map(|gate| relax(&ways, gate));
            let greatest = expected.iter().flat_map(|lane| &lane.0).copied().filter(|&distance| distance < FAR).max();

            for level in SimdLevel::available() {
                let mut distances = [[FAR; LANES]; NODES];
                let mut chosen = [[0; LANES]; NODES];
                for (lane, &gate) in gates.iter().enumerate() {
                    distances[gate][lane] = 0;
                }
                let distance_rows = &mut distances[..];
                let chosen_rows = &mut chosen[..];
                let members = Vec::from_iter(0..NODES as u32);
                let farthest = dispatch!(level.level, simd => sweep(simd, &members, &ways, distance_rows, chosen_rows));
                assert_eq!(Some(farthest), greatest, "{}", level.name());
                for (lane, expected) in expected.iter().enumerate() {
                    let found = (distances.map(|row| row[lane]).to_vec(), chosen.map(|row| row[lane]).to_vec());
                    assert_eq!(&found, expected, "{}", level.name());
                }
            }
        }
    }
}
