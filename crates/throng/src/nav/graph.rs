//! The coarse graph of one size class: sectors, which are the connected parts of a chunk, and the portals between them.
//!
//! A sector also ends where a room does, and where the cost of its floor doubles.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::{IVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::class::{Airspace, Class, Node};
use super::history::History;
use super::islands::Islands;
use super::passages::Passage;
use super::patch::{Footing, NONE, Patch, cells};
use super::route::{Sheet, Table};
use super::stored_sector::StoredSector;
use crate::agents::{Gait, GroupSettings, Movement, SteeringState};
use crate::level::{COLUMNS, Level, SIDE};
use crate::math::{Bounds, SimdLevel};
use crate::workers::{Spares, Workers};

/// Marks a node on which the class does not fit.
pub(super) const NO_SECTOR: u16 = u16::MAX;
/// What a portal adds to a route, in chunk sides, if it can only be climbed through or only squeezed through.
const WALL_TOLL: f32 = 0.5;
const TIGHT_TOLL: f32 = 2.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "StoredSector", into = "StoredSector")]
pub(super) struct Sector {
    pub chunk: u32,
    /// Its nodes; none if the id is free.
    pub size: u32,
    pub center: Vec3,
    pub bounds: Bounds,
    /// The mean cost of its nodes.
    pub cost: f32,
    /// The ways in from other sectors.
    pub portals: Vec<Portal>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    pub from: u32,
    pub bounds: Bounds,
    /// In metres.
    pub toll: f32,
    /// Whether it is a drop, with no way back.
    pub one_way: bool,
    /// Whether both its sectors are in one chunk.
    pub inner: bool,
}

/// A portal, as the chunk that it leads out of knows it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct WayOut {
    pub from: u32,
    pub to: u32,
    /// A save has these once, with the portal.
    #[serde(skip, default = "no_bounds")]
    pub bounds: Bounds,
    pub one_way: bool,
}

fn no_bounds() -> Bounds {
    Bounds::of([Vec3::ZERO])
}

/// The sectors of one chunk.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Parts {
    /// For each node, its place in `ids`. Empty if all are in the first.
    pub of_node: Vec<u16>,
    pub ids: Vec<u32>,
    pub nodes: u32,
    /// The portals that lead out of its sectors, ordered by `from`.
    pub exits: Vec<WayOut>,
    /// Whether any two of its sectors touch.
    divided: bool,
    /// Whether the chunk is one floor of one cost, with room for the class everywhere and no edge.
    pub open: bool,
}

impl Parts {
    #[inline(always)]
    pub fn part(&self, index: usize) -> u16 {
        self.of_node.get(index).copied().unwrap_or(if self.of_node.is_empty() { 0 } else { NO_SECTOR })
    }

    #[inline(always)]
    pub fn sector(&self, index: usize) -> Option<u32> {
        self.ids.get(usize::from(self.part(index))).copied()
    }

    /// Readies `patch` so that its links stay within sectors, or lead to nodes that have none.
    pub fn cut(&self, patch: &mut Patch, chunk: u32) {
        if self.divided {
            patch.cut(chunk, |a, b| self.part(a) != self.part(b) && self.part(a).max(self.part(b)) != NO_SECTOR);
        }
    }
}

/// Atomic so that a tick can set them while a snapshot shares the graph. Only one thread does.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Marks(pub Vec<AtomicBool>);

impl Clone for Marks {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|mark| mark.load(Relaxed).into()).collect())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Graph {
    pub class: Class,
    /// Tells it from the other graphs of its level, past ones too.
    pub number: u32,
    pub(super) parts: Vec<Parts>,
    pub(super) sectors: Vec<Sector>,
    pub(super) free: Vec<u32>,
    /// How many chunks have had their sectors found, plus how many have then been joined to their neighbours.
    pub(super) built: usize,
    /// The chunks whose sectors are those from before a large edit.
    pub(super) stale: BTreeSet<u32>,
    /// The layers of blocks that flyers had when it was begun.
    pub(super) layers: i32,
    pub(super) passages: Vec<Passage>,
    /// Whether those have been found since it was last not ready.
    pub(super) is_linked: bool,
    pub(super) history: History,
    /// These follow from the rest alone, so whoever needs one first works it out, and no result shows who that was.
    #[serde(skip)]
    pub(super) islands: OnceLock<Islands>,
    #[serde(skip)]
    pub(super) arrivals: OnceLock<Vec<(u32, u32)>>,
    #[serde(skip)]
    pub(super) tables: Vec<OnceLock<Arc<Table>>>,
    #[serde(skip)]
    pub(super) sheets: Vec<OnceLock<Box<Sheet>>>,
    /// For each chunk, whether the simulation has counted the work of its table.
    pub(super) charted: Marks,
    /// The vector instructions that solve its tables.
    #[serde(skip, default = "SimdLevel::best")]
    pub(super) simd: SimdLevel,
}

impl Graph {
    /// A graph that [`Self::build`] has yet to fill.
    pub(super) fn new(class: Class, level: &Level, simd: SimdLevel) -> Self {
        let chunks = level.chunks.len();
        Self {
            class,
            number: 0,
            parts: vec![Parts::default(); chunks],
            sectors: Vec::new(),
            free: Vec::new(),
            built: 0,
            stale: BTreeSet::new(),
            layers: Airspace::new(level).layers,
            passages: Vec::new(),
            is_linked: false,
            arrivals: OnceLock::new(),
            history: History::new(level),
            islands: OnceLock::new(),
            tables: vec![OnceLock::new(); chunks],
            sheets: vec![OnceLock::new(); chunks],
            charted: Marks((0..chunks).map(|_| AtomicBool::new(false)).collect()),
            simd,
        }
    }

    /// The graph must be ready, as for all that follows from it.
    #[inline]
    pub(super) fn islands(&self) -> &Islands {
        self.islands.get_or_init(|| Islands::new(self))
    }

    /// Whether there is a way from `from` to `to`, unless the class does not fit on one of them.
    #[inline]
    pub fn joins(&self, from: Node, to: Node) -> Option<bool> {
        Some(self.islands().joins(self.sector(from)?, self.sector(to)?))
    }

    /// Starts to fetch from memory where the table and the parts of `chunk` are.
    #[inline(always)]
    pub(super) fn prefetch(&self, chunk: u32) {
        crate::math::prefetch(&self.parts, chunk as usize);
        if let Some(table) = self.tables[chunk as usize].get() {
            crate::math::prefetch_whole(std::slice::from_ref::<Table>(table), 0..1);
        }
    }

    /// Starts to fetch from memory the floors that a walk over `chunk` reads. Each of its reads would wait for the one before.
    pub(super) fn prefetch_floors(&self, level: &Level, chunk: u32) {
        let (data, parts) = (&level.chunks[chunk as usize], &self.parts[chunk as usize]);
        if !parts.open {
            crate::math::prefetch_whole(&data.floors, 0..data.floors.len().min(COLUMNS));
            crate::math::prefetch_whole(&parts.of_node, 0..parts.of_node.len().min(COLUMNS));
        }
        if let Some(sheet) = self.sheets[chunk as usize].get() {
            crate::math::prefetch_whole(std::slice::from_ref::<Sheet>(sheet), 0..1);
        }
    }

    #[inline(always)]
    pub(super) fn table(&self, level: &Level, chunk: u32) -> &Table {
        self.tables[chunk as usize].get_or_init(|| Arc::new(Table::new(level, self, chunk)))
    }

    #[inline(always)]
    pub(super) fn sheet(&self, level: &Level, chunk: u32) -> &Sheet {
        self.sheets[chunk as usize].get_or_init(|| Box::new(Sheet::new(level, self, chunk)))
    }

    #[inline]
    pub(super) fn is_charted(&self, chunk: u32) -> bool {
        self.charted.0[chunk as usize].load(Relaxed)
    }

    /// Returns whether that is news.
    pub fn mark_charted(&self, chunk: u32) -> bool {
        let is_new = !self.is_charted(chunk);
        self.charted.0[chunk as usize].store(true, Relaxed);
        is_new
    }

    /// Makes again what a save leaves out.
    pub fn finish_loading(&mut self) {
        self.forget_tables();
        for exit in self.parts.iter_mut().flat_map(|parts| &mut parts.exits) {
            let portals = self.sectors.get(exit.to as usize).map_or(&[][..], |sector| &sector.portals);
            if let Some(portal) = portals.iter().find(|portal| portal.from == exit.from) {
                exit.bounds = portal.bounds;
            }
        }
    }

    /// The tables are made again where they are needed. No result depends on whether one is there.
    pub fn forget_tables(&mut self) {
        self.tables = vec![OnceLock::new(); self.charted.0.len()];
        self.sheets = vec![OnceLock::new(); self.charted.0.len()];
    }

    pub fn has_passage_near(&self, level: &Level, point: Vec3, reach: f32) -> bool {
        let area =
            || crate::level::Area { min: level.frame.column(point - reach), max: level.frame.column(point + reach) };
        !self.passages.is_empty()
            && level
                .frame
                .chunks_in(area())
                .flat_map(|chunk| self.passages_from(chunk))
                .any(|passage| passage.ends[0].distance(point) <= reach)
    }

    /// Works out now all that routes need.
    pub(super) fn chart(&mut self, level: &Level, workers: &Workers) {
        workers.for_each(0..self.parts.len() as u32, |chunk| _ = self.table(level, chunk));
        self.charted.0.fill_with(|| true.into());
        self.islands();
    }

    /// Whether an edit after `since` may have opened a way from `from` to `to` that costs less than `cost`.
    pub fn may_improve(&self, from: Vec3, to: Vec3, cost: f32, since: super::Revision) -> bool {
        self.history.may_improve(from, to, cost, since)
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        self.is_built() && self.stale.is_empty()
    }

    /// Whether it has been built once. It may have stale chunks.
    #[inline]
    pub fn is_built(&self) -> bool {
        self.built == 2 * self.parts.len()
    }

    #[inline]
    pub fn sector(&self, node: Node) -> Option<u32> {
        self.parts[node.chunk as usize].sector(node.index as usize)
    }

    /// Whether the class fits on `node`.
    #[inline]
    pub fn has(&self, node: Node) -> bool {
        self.sector(node).is_some()
    }

    /// Whether the box between two columns is all one open floor of one cost. It looks only at whole chunks.
    #[inline]
    pub fn is_open_between(&self, level: &Level, from: IVec2, to: IVec2) -> bool {
        self.open_cost_between(level, from, to).is_some()
    }

    /// That cost.
    #[inline]
    pub fn open_cost_between(&self, level: &Level, from: IVec2, to: IVec2) -> Option<f32> {
        let (low, high) = (from.min(to) >> 4_i32, from.max(to) >> 4_i32);
        let cost = |x: i32, z: i32| {
            let parts = &self.parts[level.frame.chunk(IVec2::new(x, z) * SIDE)? as usize];
            parts.open.then(|| self.sectors[parts.ids[0] as usize].cost)
        };
        let first = cost(low.x, low.y);
        first.filter(|_| (low.y..high.y + 1).all(|z| (low.x..high.x + 1).all(|x| cost(x, z) == first)))
    }

    /// The node that an agent with its feet at `position` is on, unless it is falling or outside the level.
    #[inline]
    pub fn node_of(
        &self,
        level: &Level,
        group: &GroupSettings,
        position: Vec3,
        steering: &SteeringState,
    ) -> Option<Node> {
        match steering.gait {
            Gait::Walk | Gait::Climb => level.cell_at(position, steering.cell).map(Node::from),
            Gait::Fall => None,
            Gait::Fly => {
                let air = Airspace::new(level);
                air.node(air.block(position + Vec3::Y * group.height * 0.5))
            }
        }
    }

    /// Visits each node of `chunk` that the class fits on, with its position and the distance between nodes.
    pub fn for_nodes(&self, level: &Level, chunk: u32, mut visit: impl FnMut(Node, Vec3, f32)) {
        let mut patch = Patch::default();
        patch.load(level, &self.class, chunk);
        let nodes = (0..).map(|index| Node { chunk, index }).zip(&patch.positions);
        nodes.filter(|&(node, _)| self.has(node)).for_each(|(node, &position)| visit(node, position, patch.spacing));
    }

    /// Goes on building or mending, over at most `budget` chunks. Returns those that it has mended.
    pub(super) fn build(
        &mut self,
        level: &Level,
        mut budget: usize,
        patches: &Spares<Patch>,
        workers: &Workers,
    ) -> BTreeSet<u32> {
        if !self.stale.is_empty() {
            // Each is divided and joined.
            let next = Vec::from_iter(self.stale.iter().copied().take(budget.div_ceil(2)));
            return self.mend(level, &next, &[], patches, workers);
        }
        let count = self.parts.len();
        while budget > 0 && !self.is_built() {
            let first = self.built % count;
            let chunks: Vec<u32> = (first as u32..count as u32).take(budget).collect();
            if self.built < count {
                self.divide(level, &chunks, patches, workers);
            } else {
                self.join(level, &chunks, patches, workers);
            }
            (self.built, budget) = (self.built + chunks.len(), budget - chunks.len());
            self.relink(level, &[], &[]);
        }
        BTreeSet::new()
    }

    /// Finds the sectors of `chunks`, and returns the parts that they had. A sector keeps the portals of its id.
    pub(super) fn divide(
        &mut self,
        level: &Level,
        chunks: &[u32],
        patches: &Spares<Patch>,
        workers: &Workers,
    ) -> Vec<Parts> {
        let mut before = Vec::with_capacity(chunks.len());

        let found = workers.map(chunks, |&chunk| patches.with(|patch| flood(level, &self.class, chunk, patch)));
        for (&chunk, (mut parts, sectors)) in chunks.iter().zip(found) {
            let mut old = self.parts[chunk as usize].ids.iter().copied();
            for sector in sectors {
                let id = old.next().or_else(|| self.free.pop()).unwrap_or(self.sectors.len() as u32);
                match self.sectors.get_mut(id as usize) {
                    Some(reused) => *reused = Sector { portals: std::mem::take(&mut reused.portals), ..sector },
                    None => self.sectors.push(sector),
                }
                parts.ids.push(id);
            }
            for id in old {
                self.sectors[id as usize].size = 0;
                self.sectors[id as usize].portals.clear();
                self.free.push(id);
            }
            before.push(std::mem::replace(&mut self.parts[chunk as usize], parts));
        }
        before
    }

    /// Adds the portals that lead out of `chunks`.
    pub(super) fn join(&mut self, level: &Level, chunks: &[u32], patches: &Spares<Patch>, workers: &Workers) {
        let found = workers.map(chunks, |&chunk| patches.with(|patch| self.portals_from(level, chunk, patch)));
        for (&chunk, mut portals) in chunks.iter().zip(found) {
            portals.sort_by_key(|(_, portal)| portal.from);
            let way_out =
                |&(to, Portal { from, bounds, one_way, .. }): &(u32, Portal)| WayOut { from, to, bounds, one_way };
            self.parts[chunk as usize].exits = portals.iter().map(way_out).collect();
            portals.into_iter().for_each(|(to, portal)| self.sectors[to as usize].portals.push(portal));
        }
    }

    /// One portal for each pair of sectors, over the easiest kind of crossing between them.
    fn portals_from(&self, level: &Level, chunk: u32, patch: &mut Patch) -> Vec<(u32, Portal)> {
        let parts = &self.parts[chunk as usize];
        patch.load(level, &self.class, chunk);
        parts.cut(patch, chunk);
        let side = level.frame.cell * SIDE as f32;
        let toll = |footing| match footing {
            Footing::Open => 0.0,
            Footing::Wall => WALL_TOLL * side,
            Footing::Tight => TIGHT_TOLL * side,
        };
        let mut portals: Vec<(u32, Portal)> = Vec::new();
        for exit in &patch.exits {
            let (Some(from), Some(to)) = (parts.sector(exit.from as usize), self.sector(exit.to)) else { continue };
            let middle = (patch.positions[exit.from as usize] + exit.position) * 0.5;
            let tolls = [patch.footings[exit.from as usize], exit.footing].map(toll);
            // A drop always lands beside a wall, which is no squeeze.
            let toll = if exit.drop { toll(Footing::Wall) } else { tolls[0].max(tolls[1]) };
            let inner = exit.to.chunk == chunk;
            let portal = Portal { from, bounds: Bounds::of([middle]), toll, one_way: exit.drop, inner };
            match portals.iter_mut().rfind(|(known, portal)| *known == to && portal.from == from) {
                Some((_, known)) => {
                    let one_way = known.one_way && exit.drop;
                    if toll < known.toll {
                        *known = portal;
                    } else if toll == known.toll {
                        known.bounds = known.bounds.with(middle);
                    }
                    known.one_way = one_way;
                }
                None if from != to => portals.push((to, portal)),
                None => {}
            }
        }
        portals
    }
}

/// Flood-fills `chunk` into sectors. Their ids are left to the caller.
fn flood(level: &Level, class: &Class, chunk: u32, patch: &mut Patch) -> (Parts, Vec<Sector>) {
    const UNSEEN: u16 = NO_SECTOR - 1;
    patch.load(level, class, chunk);
    let mark = |fits| if fits { UNSEEN } else { NO_SECTOR };
    let mut of_node: Vec<u16> = match class.movement {
        Movement::Fly => {
            let air = Airspace::new(level);
            air.blocks(chunk).map(|block| mark(class.fits_block(&air, block))).collect()
        }
        _ => cells(level, class, chunk).map(|cell| mark(class.fits(level, cell))).collect(),
    };
    let rooms =
        Vec::from_iter(level.zones_in(chunk).filter(|placed| placed.zone.room && class.movement != Movement::Fly));
    let kind = |node: usize| {
        let room = rooms.iter().rev().find(|placed| placed.holds(patch.positions[node])).map(|placed| placed.key);
        (patch.band(level, class, node), patch.costs[node].saturating_sub(1).leading_zeros(), room)
    };
    let (mut sectors, mut stack, mut divided) = (Vec::new(), Vec::new(), false);
    for first in 0..of_node.len() {
        if of_node[first] != UNSEEN {
            continue;
        }
        let (part, own, mut costs) = (sectors.len() as u16, kind(first), 0);
        let (mut bounds, mut sum, mut size) = (Bounds::EMPTY, Vec3::ZERO, 0);
        of_node[first] = part;
        stack.push(first);
        while let Some(node) = stack.pop() {
            let position = patch.positions[node];
            (bounds, sum, size) = (bounds.with(position), sum + (position - patch.positions[first]), size + 1);
            costs += u32::from(patch.costs[node]);
            for next in patch.links[node].into_iter().filter(|&next| next != NONE).map(|next| next as usize) {
                if of_node[next] == UNSEEN && kind(next) == own {
                    of_node[next] = part;
                    stack.push(next);
                } else {
                    divided |= of_node[next] == UNSEEN;
                }
            }
        }

        let center = patch.positions[first] + sum / size as f32;
        sectors.push(Sector { chunk, size, center, bounds, cost: costs as f32 / size as f32, portals: Vec::new() });
    }
    let nodes = of_node.len() as u32;
    if of_node.iter().all(|&part| part == 0) {
        of_node = Vec::new();
    }
    let data = &level.chunks[chunk as usize];
    let cost = data.floor(0).map(|floor| floor.cost);
    let open = class.movement != Movement::Fly
        && of_node.is_empty()
        && !class.permit.has_costs_in(level.surfaces_of(chunk))
        && nodes as usize == COLUMNS
        && patch.exits.len() == 4 * SIDE as usize
        && data.all_floors().all(|floor| !class.is_tight(floor) && floor.steps_every_way() && Some(floor.cost) == cost);
    (Parts { of_node, ids: Vec::new(), exits: Vec::new(), nodes, divided, open }, sectors)
}
