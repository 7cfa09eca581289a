//! The search from gate to gate. It can be stopped after any number of steps and taken up again.

use serde::{Deserialize, Serialize};

use super::gates::{Gate, Solver, Table, octile};
use super::sheets::Verdict;
use super::{Ground, Leg, Point};
use crate::level::{Cell, LinkKind};
use crate::math::{Purpose, Random, are_distinct};
use crate::nav::frontier::Frontier;

/// The estimate of the way left counts this many times. That spares most of the search, and pulling the way tight
/// afterwards takes out nearly all that it adds to the length.
const GREED: f32 = 1.3;
/// With more teleporters than this, the estimate no longer tells them apart.
const TELEPORTERS: usize = 8;
/// The floors of a way through up to this many gates stay in the cache while it is traced and straightened.
const SHORT_WAY: usize = 12;
const START: u32 = u32::MAX;

/// What may be left of a way at the least, in cells.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Estimate {
    /// The goal and each teleporter's start, with the least that is left from there.
    beacons: Vec<(Cell, f32)>,
    most: f32,
}

impl Estimate {
    pub fn aim(&mut self, ground: &Ground, goal: Cell) {
        let teleporters = ground.graph.passages.iter().filter(|passage| passage.kind == LinkKind::Teleport);
        let last = teleporters.clone().map(|passage| octile(passage.cells[1], goal)).fold(f32::INFINITY, f32::min);
        self.beacons.clear();
        self.beacons.push((goal, 0.0));
        self.beacons
            .extend(teleporters.map(|passage| (passage.cells[0], last + passage.cost * ground.level.frame.scale)));
        self.most = f32::INFINITY;
        if self.beacons.len() > TELEPORTERS + 1 {
            self.most = self.beacons.drain(1..).map(|beacon| beacon.1).fold(f32::INFINITY, f32::min);
        }
    }

    #[inline(always)]
    pub fn left_from(&self, cell: Cell) -> f32 {
        self.beacons
            .iter()
            .fold(self.most, |least, &(beacon, rest)| crate::math::min(least, octile(cell, beacon) + rest))
    }
}

/// Makes some parts of the level seem dearer than they are, by up to `amount` of their cost.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Whim {
    pub amount: f32,
    pub seed: u64,
}

/// The best way found through one gate.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Record {
    cost: f32,
    /// The record of the gate before it.
    before: u32,
    chunk: u32,
    gate: u16,
    closed: bool,
}

pub(super) enum Progress {
    Found,
    Paused,
    Failed,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Search {
    /// For each chunk, the first record of its gates, if it is among `visited`.
    firsts: Vec<u32>,
    pub visited: Vec<u32>,
    /// The first is the goal's.
    records: Vec<Record>,
    frontier: Frontier,
    estimate: Estimate,
    /// The way to the goal within its sector.
    last: Table,
    #[serde(skip)]
    solver: Solver,
    ends: Option<[Point; 2]>,
    whim: Option<Whim>,
    /// For each sector, whether the search has gone on from it; and the sectors for which it has.
    #[serde(skip)]
    is_entered: Vec<bool>,
    #[serde(skip)]
    entered: Vec<u32>,
    /// Whether it was started or resumed here. All that a save says of it is unchecked until then.
    #[serde(skip)]
    pub is_checked: bool,
}

impl Search {
    pub fn start(&mut self, ground: &Ground, from: Point, to: Point, whim: Option<Whim>) {
        if !self.is_checked {
            self.visited.clear();
            self.firsts.clear();
            self.is_checked = true;
        }
        self.visited.drain(..).for_each(|chunk| self.firsts[chunk as usize] = 0);
        self.firsts.resize(ground.level.chunks.len(), 0);
        self.records.clear();
        self.records.push(Record { cost: f32::INFINITY, before: START, chunk: to.cell.chunk, gate: 0, closed: false });
        self.frontier.clear();
        self.estimate.aim(ground, to.cell);
        self.last = Table::towards(ground.level, ground.graph, to.cell, &mut self.solver);
        (self.ends, self.whim) = (Some([from, to]), whim);
        self.forget_entries(ground);
        self.go_on(ground, from.cell, START, 0.0);
    }

    fn forget_entries(&mut self, ground: &Ground) {
        for sector in self.entered.drain(..) {
            self.is_entered[sector as usize] = false;
        }
        self.is_entered.resize(ground.graph.sectors.len(), false);
    }

    /// Returns whether to go on through `gate`. Only the first gate into a sector counts, which is the most promising.
    /// The others lead on much as it does.
    fn enter(&mut self, gate: &Gate) -> bool {
        // The goal's chunk may be entered by every gate, since the last leg is not judged by the estimate.
        if gate.to.chunk == self.records[0].chunk {
            return true;
        }
        let is_first = !std::mem::replace(&mut self.is_entered[gate.sector as usize], true);
        if is_first {
            self.entered.push(gate.sector);
        }
        is_first
    }

    /// Takes up a search that was loaded, and returns whether it can go on over `ground`.
    #[cold]
    pub fn resume(&mut self, ground: &Ground) -> bool {
        let Some([from, to]) = self.ends else { return false };
        self.is_checked = from.is_on(ground)
            && to.is_on(ground)
            && self.whim.is_none_or(|whim| whim.amount.is_finite())
            && self.has_a_record_for_each_gate(ground)
            && self.has_joined_ways(ground, from.cell, to.cell)
            && !self.has_a_loop();
        if self.is_checked {
            // These follow from the goal, and are sooner made again than checked.
            self.estimate.aim(ground, to.cell);
            self.last = Table::towards(ground.level, ground.graph, to.cell, &mut self.solver);
            self.forget_entries(ground);
            for index in 0..self.records.len() {
                let Record { chunk, gate, closed, .. } = self.records[index];
                if closed {
                    self.enter(&ground.graph.table(ground.level, chunk).gates[usize::from(gate)]);
                }
            }
        }
        self.is_checked
    }

    /// Whether the records are the goal's, and then those of the gates of each visited chunk.
    fn has_a_record_for_each_gate(&self, ground: &Ground) -> bool {
        let chunks = ground.level.chunks.len();
        let noted = self.firsts.iter().filter(|&&first| first != 0).count();
        let visited = self.visited.iter().map(|&chunk| chunk as usize);
        if self.firsts.len() != chunks || noted != self.visited.len() || !are_distinct(visited, chunks) {
            return false;
        }
        let mut next = 1;
        for &chunk in &self.visited {
            let gates = ground.graph.table(ground.level, chunk).gates.len();
            let Some(records) = self.records.get(next..next + gates) else { return false };
            let is_own = |(gate, record): (usize, &Record)| record.chunk == chunk && usize::from(record.gate) == gate;
            if self.firsts[chunk as usize] as usize != next || !records.iter().enumerate().all(is_own) {
                return false;
            }
            next += gates;
        }
        next == self.records.len()
    }

    /// Whether each record that is in use was reached from the start, or through a closed gate into its chunk.
    fn has_joined_ways(&self, ground: &Ground, from: Cell, to: Cell) -> bool {
        let goal = self.records[0];
        if goal.closed || goal.chunk != to.chunk {
            return false;
        }
        let is_reached = |record: &Record| {
            if record.before == START {
                return record.cost.is_finite() && record.chunk == from.chunk;
            }
            self.records.get(record.before as usize).is_some_and(|before| {
                let gates = || &ground.graph.table(ground.level, before.chunk).gates;
                before.closed && gates()[usize::from(before.gate)].to.chunk == record.chunk
            })
        };
        self.frontier.all(|index| self.records.get(index).is_some_and(is_reached))
            && self.records.iter().filter(|record| record.closed).all(is_reached)
    }

    /// Whether going back from some record never ends.
    fn has_a_loop(&self) -> bool {
        // For each record, the one from which it was first come to.
        let mut origins = vec![usize::MAX; self.records.len()];
        for origin in 0..self.records.len() {
            let mut index = origin;
            while origins.get(index) == Some(&usize::MAX) {
                origins[index] = origin;
                index = self.records[index].before as usize;
            }
            if origins.get(index) == Some(&origin) {
                return true;
            }
        }
        false
    }

    /// Goes on until `work` reaches `limit`. A step is 1, and `surcharge` says what a chunk's first visit adds.
    pub fn advance(
        &mut self,
        ground: &Ground,
        work: &mut usize,
        limit: usize,
        surcharge: impl Fn(u32) -> usize,
    ) -> Progress {
        while *work < limit {
            let Some((_, index)) = self.frontier.pop() else { return Progress::Failed };
            if index == 0 {
                return Progress::Found;
            }
            let record = self.records[index as usize];
            let gate = &ground.graph.table(ground.level, record.chunk).gates[usize::from(record.gate)];
            if !record.closed && self.enter(gate) {
                self.records[index as usize].closed = true;
                let to = gate.to;
                *work += 1 + if self.firsts[to.chunk as usize] == 0 { surcharge(to.chunk) } else { 0 };
                self.go_on(ground, to, index, record.cost);
            }
        }
        Progress::Paused
    }

    /// Offers the way from `cell` to each gate of its sector, and to the goal if that is in it.
    #[inline]
    fn go_on(&mut self, ground: &Ground, cell: Cell, before: u32, cost: f32) {
        let (chunk, table) = (cell.chunk, ground.graph.table(ground.level, cell.chunk));
        table.prefetch(cell);
        if self.firsts[chunk as usize] == 0 {
            self.firsts[chunk as usize] = self.records.len() as u32;
            self.visited.push(chunk);
            let record = |gate| Record { cost: f32::INFINITY, before: START, chunk, gate: gate as u16, closed: false };
            self.records.extend((0..table.gates.len()).map(record));
        }
        let dearer = self.whim.map_or(1.0, |Whim { amount, seed }| {
            let place = (cell.column >> 5_i32).as_uvec2();
            1.0 + amount * Random::new(seed, Purpose::Whim, place.x.into(), place.y.into()).signed().abs()
        });
        let crowding =
            ground.congestion.and_then(|congestion| Some(congestion.factor(ground.graph.sector(cell.into())?)));
        let dearer = dearer * crowding.unwrap_or(1.0);
        let part = ground.graph.parts[chunk as usize].part(cell.index as usize);
        let (gates, first) = (table.gates_of(part), self.firsts[chunk as usize] as usize);
        let records = self.records[first + gates.start..first + gates.end].iter_mut();
        for (lane, (gate, record)) in table.gates[gates.clone()].iter().zip(records).enumerate() {
            if self.is_entered[gate.sector as usize] {
                continue;
            }
            let cost = cost + (table.distance(cell, gate, lane) + gate.cost) * dearer;
            if cost < record.cost && !record.closed {
                (record.cost, record.before) = (cost, before);
                ground.graph.prefetch(gate.to.chunk);
                self.frontier
                    .push(cost + GREED * self.estimate.left_from(gate.to), (first + gates.start + lane) as u32);
            }
        }
        let goal = &mut self.records[0];
        if chunk == goal.chunk && !self.last.gates_of(part).is_empty() {
            let cost = cost + self.last.distance(cell, &self.last.gates[0], 0) * dearer;
            if cost < goal.cost {
                (goal.cost, goal.before) = (cost, before);
                self.frontier.push(cost, 0);
            }
        }
    }

    /// Fills `way` with the floors of the way that was found, between its exact ends. Those of a plain line are left out.
    pub fn trace(&self, ground: &Ground, way: &mut Vec<Point>) {
        let Some([from, to]) = self.ends else { return };
        let before = |record: &Record| self.records.get(record.before as usize);
        let passed = Vec::from_iter(std::iter::successors(before(&self.records[0]), |record| before(record)));
        if passed.len() <= SHORT_WAY {
            passed.iter().for_each(|record| ground.graph.prefetch_floors(ground.level, record.chunk));
        }
        way.clear();
        way.push(Point::middle_of(from.cell));
        let follow = |way: &mut Vec<Point>, table: &Table, gate: &Gate, lane: usize| {
            let (here, there) = (way[way.len() - 1], Point::middle_of(gate.from));
            if here.cell != there.cell && matches!(ground.sweep(here.at, there.at), Verdict::Plain(1)) {
                return way.push(there);
            }
            while let Some(next) = table.next(ground.level, way[way.len() - 1].cell, gate, lane) {
                way.push(Point::middle_of(next));
            }
        };
        for record in passed.into_iter().rev() {
            let (table, number) = (ground.graph.table(ground.level, record.chunk), usize::from(record.gate));
            let gate = &table.gates[number];
            let part = ground.graph.parts[record.chunk as usize].part(gate.from.index as usize);
            follow(way, table, gate, number - table.gates_of(part).start);
            way.last_mut().into_iter().for_each(|last| last.onward = gate.leg);
            way.push(Point::middle_of(gate.to));
        }
        follow(way, &self.last, &self.last.gates[0], 0);
        pin(way, from, to);
    }
}

/// Adds the exact ends to a way. The middles of their cells stay: a line straight to the next may graze a corner.
pub(super) fn pin(way: &mut Vec<Point>, from: Point, to: Point) {
    if way[0].at != from.at || way[0].onward != Leg::Walk {
        way.insert(0, from);
    }
    if way[way.len() - 1].at != to.at || way.len() == 1 || way[way.len() - 2].onward != Leg::Walk {
        way.push(to);
    }
}
