//! Finding the way: for each size class a graph of sectors, and on it a flow field for each goal that many share
//! and a route for each goal of an agent's own.
//!
//! All of it is built a fixed amount of work each tick, so a result never depends on how fast the machine is.

mod buckets;
mod class;
mod congestion;
mod field;
mod floor_points;
mod footing;
mod frontier;
mod goals;
mod graph;
mod groundwork;
mod handover;
mod history;
mod islands;
mod network;
mod open_tile;
mod openings;
mod passages;
mod patch;
mod permit;
mod query_graphs;
mod repair;
mod route;
mod search;
mod searches;
mod shelf;
mod siblings;
mod sides;
mod solver;
mod stored_sector;
mod target_trees;
mod tile;
mod validate;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use class::{Airspace, Class, Node};
pub(crate) use congestion::{Congestion, Guard, SURVEY_PERIOD as CONGESTION_PERIOD, Straggler};
pub(crate) use field::Field;
pub use floor_points::FloorPoints;
pub(crate) use footing::{step_towards, way_to};
pub(crate) use goals::{FASTEST, Goal, Goals, Kind, floor_of};
pub(crate) use graph::Graph;
pub use groundwork::Groundwork;
pub(crate) use history::Revision;
pub(crate) use network::Network;
pub(crate) use passages::Passage;
use patch::Patch;
pub(crate) use permit::Permit;
use query_graphs::QueryGraphs;
pub(crate) use route::{
    Answer, Bend, Cache, Ends, Ground, Leg, Query, Request as RouteRequest, Route, Scratch, TABLE_WORK,
};
use searches::Searches;
use solver::Solver;
pub(crate) use tile::{Flow, Flows};
pub(crate) use validate::Checked;

use crate::agents::{Group, Groups, Movement};
use crate::id::GoalId;
use crate::level::{Change, Level};
use crate::math::SimdLevel;
use crate::time::{Tick, per_tick};
use crate::workers::{Spares, Workers};

/// The work of a sixtieth of a second, and the least of one tick: chunks of a new graph, sectors of coarse searches, and nodes of fine tiles.
const GRAPH_BUDGET: usize = 96;
const SEARCH_BUDGET: usize = 8192;
const TILE_BUDGET: usize = 22_000;
/// The most chunks, of all graphs together, that are mended at once: after an edit, or to make a graph from a similar one.
const MENDED_AT_ONCE: usize = 160;
/// If large edits have kept graphs stale for this many ticks, the next ones are mended at once until they pause as long.
const LONGEST_STALE: Tick = 60;
/// The most searches that share one tick's budget.
const MAX_SEARCHES: usize = 4;
/// Tiles far from goals are sure to get one part in this many of the tile budget.
const FAR_SHARE: usize = 7;
/// What any tile costs, in nodes, besides its own.
const TILE_OVERHEAD: usize = 8;
/// Seconds between searches while a goal keeps moving.
const SEARCH_PERIOD: f32 = 0.22;
/// Tiles that nobody has read for this many ticks are dropped, and a field with its last tile.
const UNUSED_TICKS: Tick = 64;

/// An agent's call for the tile it stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub graph: u16,
    pub order: GoalId,
    pub chunk: u32,
}

#[derive(Clone)]
struct Job {
    network: usize,
    field: usize,
    chunk: u32,
    flows: Flows,
    far: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Nav {
    pub networks: Vec<Network>,
    /// Requests made in the last move phase.
    pub requests: Vec<Request>,
    /// The memory that fields take, as last counted and since added to.
    pub bytes: usize,
    pub cache: Cache,
    #[serde(skip)]
    query_graphs: QueryGraphs,
    /// How many graphs have been begun.
    graphs: u32,
    /// Since when large edits have kept a graph stale, and until when they are mended at once.
    stale_since: Option<Tick>,
    urgent_until: Tick,
    loan: Option<handover::Loan>,
    /// For searches that are answered at once.
    #[serde(skip)]
    pub questions: Spares<Scratch>,
    #[serde(skip)]
    jobs: Vec<Job>,
    #[serde(skip)]
    searches: Searches,
    #[serde(skip)]
    patches: Spares<Patch>,
    #[serde(skip)]
    solvers: Spares<Solver>,
    #[serde(skip, default = "SimdLevel::best")]
    simd: SimdLevel,
}

impl Default for Nav {
    fn default() -> Self {
        Self {
            networks: Vec::new(),
            requests: Vec::new(),
            bytes: 0,
            cache: Cache::default(),
            query_graphs: QueryGraphs::default(),
            graphs: 0,
            stale_since: None,
            urgent_until: 0,
            loan: None,
            questions: Spares::default(),
            jobs: Vec::new(),
            searches: Searches::default(),
            patches: Spares::default(),
            solvers: Spares::default(),
            simd: SimdLevel::best(),
        }
    }
}

/// The class and the graph of `group`, and of each of its rights.
fn graphs_of(group: &Group, level: &Level) -> impl Iterator<Item = (Class, usize)> {
    let others = group.rights.iter().map(|own| (Class::with_access(&group.settings, own.access, level), own.graph));
    std::iter::once((Class::new(&group.settings, level), group.graph)).chain(others)
}

impl Nav {
    /// Sets the vector instructions that solve route tables, for its present and future graphs. It is not saved.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.simd = level;
        self.query_graphs.set_simd_level(level);
        for network in &mut self.networks {
            network.graph_mut().simd = level;
        }
    }

    /// Gives each group the graph of its class, and drops the graphs that no group needs any more.
    pub fn assign(&mut self, groups: &mut Groups, level: &Level, workers: &Workers) {
        let classes = Vec::from_iter(groups.iter().flat_map(|group| graphs_of(group, level).map(|(class, _)| class)));
        let place =
            |networks: &[Network], class: Class| networks.iter().position(|network| network.graph.class == class);
        for &class in &classes {
            if place(&self.networks, class).is_none() {
                let others = self.networks.iter().map(|network| &*network.graph);
                let mut graph = Graph::like(class, others, level, (MENDED_AT_ONCE, self.simd), &self.patches, workers);
                self.graphs = self.graphs.wrapping_add(1);
                graph.number = self.graphs;
                self.networks.push(Network::new(Arc::new(graph)));
            }
        }
        let before = self.networks.len();
        self.networks.retain(|network| classes.contains(&network.graph.class));
        if self.networks.len() != before {
            // They name graphs by their places.
            self.requests.clear();
        }
        let graphs = groups.iter_mut().flat_map(|group| {
            std::iter::once(&mut group.graph).chain(group.rights.iter_mut().map(|rights| &mut rights.graph))
        });
        for (graph, class) in graphs.zip(classes) {
            *graph = place(&self.networks, class).expect("each class has a graph by now");
        }
    }

    /// The level as the agents of `group` that have this `graph` find it.
    pub fn ground<'a>(&'a self, level: &'a Level, group: &Group, graph: usize) -> Ground<'a> {
        Ground::new(level, &self.networks[graph].graph, group.settings.radius)
    }

    /// Finishes every graph at once, and if it is to `chart` them, all that walkers' routes need.
    pub fn prepare(&mut self, level: &Level, chart: bool, tick: Tick, workers: &Workers) {
        for network in &mut self.networks {
            network.build(level, usize::MAX, tick, &self.patches, workers);
            let graph = network.graph_mut();
            if chart && graph.class.movement == Movement::Walk {
                graph.chart(level, workers);
            }
        }
    }

    /// Whether a graph has stale chunks.
    pub fn is_mending(&self) -> bool {
        self.networks.iter().any(|network| network.graph.is_stale())
    }

    /// Rebuilds what depends on the cells that have changed.
    pub fn repair(&mut self, level: &Level, change: &Change, tick: Tick, workers: &Workers) {
        let most = MENDED_AT_ONCE / self.networks.len().max(1);
        let is_large = level.frame.chunks_in_any(change.areas.iter().copied()).len() > most;
        let is_urgent = is_large
            && (tick.saturating_sub(*self.stale_since.get_or_insert(tick)) >= LONGEST_STALE
                || tick < self.urgent_until);
        if is_urgent {
            self.urgent_until = tick + LONGEST_STALE;
        }
        for network in &mut self.networks {
            let graph = network.graph_mut();
            let mut touched =
                graph.repair(level, change, if is_large { 0 } else { usize::MAX }, &self.patches, workers);
            if is_urgent && graph.is_built() {
                touched.extend(graph.build(level, usize::MAX, &self.patches, workers));
            }
            network.spoil(&touched, tick);
        }
        self.query_graphs.repair(level, change, &self.patches, workers);
    }

    /// Runs `read` on a finished graph of `class`, with the cache if that is the simulation's own. It may have to be
    /// built first, and the simulation never sees that.
    pub fn with_graph<R>(
        &self,
        level: &Level,
        class: Class,
        workers: &Workers,
        read: impl FnOnce(&Graph, Option<&Cache>) -> R,
    ) -> R {
        let own = self.networks.iter().map(|network| &*network.graph);
        match own.clone().find(|graph| graph.class == class && graph.is_ready()) {
            Some(graph) => read(graph, Some(&self.cache)),
            None => self.query_graphs.with(level, class, own, self.simd, workers, |graph| read(graph, None)),
        }
    }

    /// `graph` as it would be after `change` to its level.
    pub fn foresee(&self, level: &Level, graph: &Graph, change: &Change, workers: &Workers) -> Graph {
        let mut graph = graph.clone();
        graph.forget_tables();
        graph.repair(level, change, usize::MAX, &self.patches, workers);
        graph
    }

    /// A snapshot shares the graphs that are built, for questions from outside. They are not in their groups' places.
    pub fn update_snapshot(&self, copy: &mut Self) {
        let finished = self.networks.iter().filter(|network| network.graph.is_built());
        copy.networks.clear();
        copy.networks.extend(finished.map(|network| Network::new(network.graph.clone())));
        copy.query_graphs = self.query_graphs.share();
    }

    /// Lets go of a snapshot's graphs. Those that it has built for questions go to `heir`, which keeps them repaired.
    pub fn release_snapshot(&mut self, heir: Option<&mut Self>) {
        self.networks.clear();
        let graphs = std::mem::take(&mut self.query_graphs);
        if let Some(heir) = heir {
            heir.query_graphs = graphs;
        }
    }

    /// Rounds the fields, so that they take few bytes in a save.
    pub fn coarsen(&mut self, tick: Tick, workers: &Workers) {
        for field in self.networks.iter_mut().flat_map(|network| &mut network.fields) {
            field.coarsen(tick, workers);
        }
    }

    /// Measures congestion anew, for the classes that heed it.
    pub fn survey_congestion<'a>(
        &mut self,
        stragglers: impl Iterator<Item = &'a Straggler> + Clone,
        is_standing: impl Fn(&Guard) -> bool,
    ) {
        for Network { graph, congestion, .. } in &mut self.networks {
            if graph.class.avoids_congestion && graph.is_ready() && graph.class.movement != Movement::Fly {
                for straggler in stragglers.clone() {
                    congestion.add(graph, straggler);
                }
                congestion.finish_survey(graph, &is_standing);
            }
        }
    }

    /// Has the class of a `network` avoid a guard, if it heeds congestion. Returns whether that is news.
    pub fn add_guard(&mut self, network: usize, guard: Guard) -> bool {
        let Network { graph, congestion, .. } = &mut self.networks[network];
        graph.class.avoids_congestion && graph.is_ready() && congestion.add_guard(graph, guard)
    }

    /// One tick's work. `limit` is the most bytes that fields may take.
    pub fn advance(&mut self, level: &Level, goals: &Goals, clock: (Tick, u32), limit: usize, workers: &Workers) {
        let (tick, tick_rate) = clock;
        let unready = self.networks.iter_mut().filter(|network| !network.graph.is_ready());
        if let Some(network) = unready.min_by_key(|network| !network.graph.is_built()) {
            network.build(level, per_tick(GRAPH_BUDGET, tick_rate), tick, &self.patches, workers);
        }
        self.stale_since = self.stale_since.filter(|_| self.is_mending());
        self.end_loan_if(|loan| tick >= loan.until);
        if tick.is_multiple_of(8) {
            self.evict(tick.saturating_sub(if self.bytes > limit { 2 * field::USE_MARKS } else { UNUSED_TICKS }));
        }
        self.take_requests(level, tick, limit);
        self.start_searches(level, goals, tick, ((SEARCH_PERIOD * tick_rate as f32) as Tick).max(1));
        let mut searches = self.lend_searches(tick_rate, true);
        searches.advance(level, self, workers);
        self.take_back(searches);
        for Network { graph, fields, .. } in &mut self.networks {
            for field in fields {
                field.queue(level, graph, tick_rate);
            }
        }
        self.choose_tiles(level, tick, per_tick(TILE_BUDGET, tick_rate), limit);
        workers.for_each(self.jobs.iter_mut(), |job| {
            let network = &self.networks[job.network];
            let chart = &network.fields[job.field].chart;
            let mut shelved = if job.far { None } else { network.shelf.place(level, job.chunk) };
            let shelved = shelved.as_deref_mut();
            self.solvers.with(|solver| solver.solve(level, &network.graph, chart, job.chunk, shelved, &mut job.flows));
        });
        for job in self.jobs.drain(..) {
            self.networks[job.network].fields[job.field].put(job.chunk, job.flows, tick);
        }
    }

    fn evict(&mut self, oldest: Tick) {
        for network in &mut self.networks {
            network.fields.iter_mut().for_each(|field| field.evict(oldest));
            network.retain_fields(|field| !field.tiles.is_empty());
        }
        self.bytes = self.networks.iter().flat_map(|network| &network.fields).map(Field::bytes).sum();
    }

    fn take_requests(&mut self, level: &Level, tick: Tick, limit: usize) {
        for Request { graph, order, chunk } in self.requests.drain(..) {
            let network = &mut self.networks[usize::from(graph)];
            if network.field(order).is_none() {
                // Half the memory is kept for tiles, without which a field is no use.
                let bytes = Field::least_bytes(level, &network.graph);
                if !network.graph.is_ready()
                    || (order.as_hunt().is_none() && self.bytes + bytes > limit / 2 && self.bytes > 0)
                {
                    continue;
                }
                self.bytes += bytes;
                network.places.resize(network.places.len().max(order.index() + 1), u32::MAX);
                network.places[order.index()] = network.fields.len() as u32;
                network.fields.push(Field::new(order, level, tick));
            }
            network.fields[network.places[order.index()] as usize].ask(level, chunk, tick);
        }
    }

    fn start_searches(&mut self, level: &Level, goals: &Goals, tick: Tick, period: Tick) {
        let mut running =
            self.networks.iter().flat_map(|network| &network.fields).filter(|field| field.searching).count();
        // Fields that have never been searched go first, and then each has its turn.
        for first in [true, false] {
            for network in &mut self.networks {
                let turn = (tick % network.fields.len().max(1) as u64) as usize;
                let (before, after) = network.fields.split_at_mut(turn);
                for field in after.iter_mut().chain(before).filter(|field| field.is_new() == first) {
                    let is_due = field.check(goals, network.congestion.version, tick, period);
                    if is_due && running < MAX_SEARCHES && network.graph.is_ready() {
                        field.start(goals, level, &network.graph, network.congestion.version, tick);
                        running += 1;
                    }
                }
            }
        }
    }

    /// Fills `jobs` with this tick's tiles, one from each field in turn.
    fn choose_tiles(&mut self, level: &Level, tick: Tick, budget: usize, limit: usize) {
        let mut spent = 0;
        for (far, budget) in [(true, budget / FAR_SHARE), (false, budget), (true, budget)] {
            let mut before = None;
            while before.replace(self.jobs.len()) != Some(self.jobs.len()) {
                for (network, Network { graph, fields, .. }) in self.networks.iter_mut().enumerate() {
                    let count = if graph.is_ready() { fields.len() } else { 0 };
                    for field in (0..count).map(|place| ((place as u64 + tick) % count as u64) as usize) {
                        // Past the memory limit only tiles near goals are added.
                        let may_grow = !far || self.bytes < limit;
                        let Some((chunk, flows)) =
                            (spent < budget).then(|| fields[field].take(far, may_grow, tick)).flatten()
                        else {
                            continue;
                        };
                        if tile::still_holds(level, graph, &fields[field].chart, chunk, &flows) {
                            fields[field].put(chunk, flows, tick);
                            (spent, before) = (spent + TILE_OVERHEAD, None);
                            continue;
                        }
                        let straight = tile::straight(graph, &fields[field].chart, chunk).is_some();
                        let nodes = if straight { 0 } else { graph.parts[chunk as usize].nodes as usize };
                        spent += nodes + TILE_OVERHEAD;
                        self.bytes += nodes.saturating_sub(flows.nodes.len()) * size_of::<Flow>();
                        self.jobs.push(Job { network, field, chunk, flows, far });
                    }
                }
            }
        }
    }
}
