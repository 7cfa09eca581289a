//! A flow field: the latest coarse search for one order and class, and the fine tiles that agents have asked for.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::class::Node;
use super::goals::Goals;
use super::graph::Graph;
use super::passages::Passage;
use super::search::{Chart, Search};
use super::tile::{Flow, Flows};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::level::{Cell, Level};
use crate::math::{MAX_COUNT, prefetch_whole};
use crate::time::{Tick, ticks};
use crate::workers::Workers;

/// Tiles within this many metres of a goal are rebuilt after every search.
const NEAR: f32 = 33.0;
/// Farther ones may grow older by this many seconds for each further metre, between these limits, but only while the
/// goals keep moving and the level stays as it is.
const AGE_PER_METRE: f32 = 0.125;
const FAR_AGES: [f32; 2] = [0.75, 12.0];
/// A tile in use is marked so at least once in this many ticks.
pub(super) const USE_MARKS: Tick = 8;
/// Agents are stepped in the order of the tiles, so the one this far on is fetched from memory when one is read.
const TILES_AHEAD: usize = 4;
const NO_TILE: u32 = u32::MAX;

#[derive(Serialize, Deserialize)]
pub(super) struct Tile {
    pub chunk: u32,
    /// The stamp of the chart that it was built from. None while it waits to be built.
    pub stamp: Option<Tick>,
    /// When it was last built, and its stamp until then.
    replaced: (Tick, Option<Tick>),
    /// A recent tick on which an agent read it. Every thread that writes it in a tick writes the same value.
    used: AtomicU64,
    pub flows: Flows,
}

/// What a tile counts against the fields' memory. That decides which tiles are kept, so it is the same on every machine.
const TILE_BYTES: usize = 144;
const _: () = assert!(size_of::<Tile>() == TILE_BYTES || cfg!(target_pointer_width = "32"));

impl Clone for Tile {
    fn clone(&self) -> Self {
        Self { used: self.used.load(Relaxed).into(), flows: self.flows.clone(), ..*self }
    }
}

/// What a field tells an agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guide {
    /// Of unit length, or zero.
    pub direction: Vec3,
    /// The flags of [`Flow`].
    pub bits: u8,
}

/// A tile that waits its turn. The least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Turn {
    due: Tick,
    distance: u32,
    chunk: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(super) order: GoalId,
    pub(super) chart: Chart,
    search: Search,
    pub(super) searching: bool,
    /// The goal's version when the latest search started. None before the first.
    version: Option<u32>,
    /// The same of the congestion.
    congestion: u32,
    /// When the first search for the goals and the level as they are started. Later ones only follow congestion.
    since: Tick,
    /// Whether `chart` is of the goals as they are now.
    fresh: bool,
    /// Whether it has been so for a while, so that the goals seem to have stopped.
    still: bool,
    /// The first tick after the level last changed.
    edited: Tick,
    /// Whether it has changed since the latest search started.
    stale: bool,
    places: Vec<u32>,
    pub(super) tiles: Vec<Tile>,
    /// The tiles near goals and the rest, each with the next to build last.
    queues: [Vec<Turn>; 2],
    /// Whether the queues must be made again.
    requeue: bool,
}

impl Field {
    pub(super) fn new(order: GoalId, level: &Level, tick: Tick) -> Self {
        Self {
            order,
            chart: Chart::empty(tick),
            search: Search::default(),
            searching: false,
            version: None,
            congestion: 0,
            since: tick,
            fresh: false,
            still: false,
            edited: 0,
            stale: false,
            places: vec![NO_TILE; level.chunks.len()],
            tiles: Vec::new(),
            queues: Default::default(),
            requeue: false,
        }
    }

    #[inline(always)]
    pub(super) fn tile(&self, chunk: u32) -> Option<&Tile> {
        self.tiles.get(self.places[chunk as usize] as usize)
    }

    /// The way on from `node` for an agent at `position`, if its tile is built. Reading changes nothing.
    pub fn peek(&self, node: Node, position: Vec3) -> Option<Guide> {
        let flows = &self.tile(node.chunk).filter(|tile| tile.stamp.is_some())?.flows;
        let straight = || Flow { direction: flows.straight(position), bits: flows.bits };
        let Flow { direction, bits } = flows.nodes.get(node.index as usize).copied().unwrap_or_else(straight);
        Some(Guide { direction: direction.get(), bits })
    }

    /// The tile of `node` if it is built, its flow unless the tile is straight, and whether that will hold until a goal
    /// moves or the level changes. Keeps the tile in use.
    #[inline(always)]
    pub fn follow(&self, node: Node, tick: Tick) -> Option<(&Flows, Option<&Flow>, bool)> {
        let place = self.places[node.chunk as usize] as usize;
        let tile = self.tiles.get(place)?;
        prefetch_whole(&self.tiles, place + TILES_AHEAD..place + TILES_AHEAD + 1);
        // Written seldom, so that threads do not fight over the cache line.
        if tile.used.load(Relaxed) + USE_MARKS <= tick {
            tile.used.store(tick, Relaxed);
        }
        // A new tile counts as unsettled for long enough that every agent in it hears so.
        let is_new = (tile.replaced.0 + USE_MARKS > tick) & (tile.replaced.1 < Some(self.since));
        let settled = self.fresh & (tile.stamp? >= self.since) & !is_new;
        Some((&tile.flows, tile.flows.nodes.get(node.index as usize), settled))
    }

    pub fn has_asked(&self, chunk: u32) -> bool {
        self.tile(chunk).is_some()
    }

    /// Where an agent on `node` should head until its tile is built.
    pub fn anchor(&self, graph: &Graph, node: Node) -> Option<Vec3> {
        Some(self.chart.get(graph.sector(node)?)?.anchor)
    }

    /// About how far the goal is by way from `position` on `node`, if there is a way.
    pub fn distance(&self, graph: &Graph, node: Node, position: Vec3) -> Option<f32> {
        let reach = self.chart.get(graph.sector(node)?).filter(|reach| reach.routed)?;
        Some(reach.distance(position))
    }

    /// The passage that the field leads on by from `cell`.
    pub fn passage<'a>(&self, graph: &'a Graph, cell: Cell) -> Option<&'a Passage> {
        let onward =
            graph.passages_from(cell.chunk).iter().filter(|passage| passage.cells[0] == cell).filter_map(|passage| {
                let beyond = self.chart.leads_on(passage.sectors[0], passage.sectors[1])?;
                Some((passage, beyond.distance(passage.ends[1]) + passage.cost))
            });
        onward.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(passage, _)| passage)
    }

    /// How many ticks old the goal positions are that an agent in `chunk` steers by, if it read its tile at most `lag`
    /// ticks ago; none if they still hold.
    pub fn age(&self, chunk: u32, tick: Tick, lag: Tick) -> Tick {
        let tile = self.tile(chunk).filter(|tile| tile.stamp.is_some());
        let stamp = tile.and_then(|tile| if tile.replaced.0 + lag > tick { tile.replaced.1 } else { tile.stamp });
        let stamp = stamp.unwrap_or(self.chart.stamp);
        if self.fresh && stamp >= self.since { 0 } else { tick.saturating_sub(stamp) }
    }

    pub(super) fn ask(&mut self, level: &Level, chunk: u32, tick: Tick) {
        if self.places[chunk as usize] == NO_TILE {
            self.places[chunk as usize] = self.tiles.len() as u32;
            self.tiles.push(Tile {
                chunk,
                stamp: None,
                replaced: (0, None),
                used: AtomicU64::new(tick),
                flows: Flows::default(),
            });
            if let Some(distance) = self.distance_to(level, chunk) {
                let turn = Turn { due: 0, distance: distance.to_bits(), chunk };
                let queue = &mut self.queues[usize::from(distance > NEAR)];
                queue.insert(queue.partition_point(|&other| other > turn), turn);
            }
        }
    }

    /// Notes an edit, and forgets what the tiles of `chunks` say, because their nodes have changed.
    pub(super) fn spoil(&mut self, chunks: impl Iterator<Item = u32>, tick: Tick) {
        (self.edited, self.stale) = (tick, true);
        for chunk in chunks {
            if let Some(tile) = self.tiles.get_mut(self.places[chunk as usize] as usize) {
                (tile.stamp, tile.flows, self.requeue) = (None, Flows::default(), true);
            }
        }
    }

    /// Makes it take few bytes in a save. It is searched and solved again over the next ticks.
    pub(super) fn coarsen(&mut self, tick: Tick, workers: &Workers) {
        self.spoil([].into_iter(), tick);
        self.search = Search::default();
        self.searching = false;
        workers.for_each(self.tiles.chunks_mut(64), |tiles| {
            for tile in tiles {
                tile.flows.coarsen();
            }
        });
    }

    /// Drops the tiles that no agent has read since `oldest`.
    pub(super) fn evict(&mut self, oldest: Tick) {
        let before = self.tiles.len();
        self.tiles.retain_mut(|tile| {
            self.places[tile.chunk as usize] = NO_TILE;
            *tile.used.get_mut() >= oldest
        });
        // Agents are stepped in order of place, so in this order their tiles come from memory sooner.
        self.tiles.sort_unstable_by_key(|tile| tile.chunk);
        (0..).zip(&self.tiles).for_each(|(place, tile)| self.places[tile.chunk as usize] = place);
        if self.tiles.len() != before {
            for queue in &mut self.queues {
                queue.retain(|turn| self.places[turn.chunk as usize] != NO_TILE);
            }
        }
    }

    /// Whether no search has been started yet.
    pub(super) fn is_new(&self) -> bool {
        self.version.is_none()
    }

    /// Notes whether the goals have changed, and says whether a search should start: not within `period` ticks of the
    /// last one's start.
    pub(super) fn check(&mut self, goals: &Goals, congestion: u32, tick: Tick, period: Tick) -> bool {
        let outdated = self.is_outdated(goals);
        let fresh = !outdated && self.chart.stamp >= self.since && !self.chart.sources.is_empty() | !self.searching;
        let still = fresh && tick >= self.since + 2 * period;
        self.requeue |= still && !self.still;
        (self.fresh, self.still) = (fresh, still);
        let is_due = outdated || congestion != self.congestion;
        is_due && !self.searching && (self.is_new() || tick >= self.chart.stamp + period)
    }

    fn is_outdated(&self, goals: &Goals) -> bool {
        self.stale || self.version != Some(goals[self.order].version)
    }

    /// Makes it the field of another goal.
    pub(super) fn redirect(&mut self, order: GoalId) {
        self.order = order;
        self.stale = true;
    }

    pub(super) fn start(&mut self, goals: &Goals, level: &Level, graph: &Graph, congestion: u32, tick: Tick) {
        if self.is_outdated(goals) {
            self.since = tick;
        }
        self.congestion = congestion;
        self.search.start(self.order, goals, level, graph, tick);
        (self.searching, self.stale, self.version) = (true, false, Some(goals[self.order].version));
    }

    /// Takes out its search, for [`Self::take_back`] to return.
    pub(super) fn lend_search(&mut self) -> Search {
        std::mem::take(&mut self.search)
    }

    pub(super) fn take_back(&mut self, search: Search, is_finished: bool) {
        self.search = search;
        if is_finished {
            std::mem::swap(&mut self.chart, &mut self.search.chart);
            (self.searching, self.requeue) = (false, true);
        }
    }

    /// Whether agents are waiting for the search under way. Otherwise they have an older chart to go by.
    pub(super) fn is_awaited(&self) -> bool {
        self.chart.sources.is_empty() || self.chart.stamp < self.edited
    }

    fn distance_to(&self, level: &Level, chunk: u32) -> Option<f32> {
        Some(self.chart.nearest_source(level.frame.space_over(level.frame.chunk_area(chunk)))?.1)
    }

    /// Puts the tiles that are missing or out of date in the order they are to be built, unless they are in it.
    pub(super) fn queue(&mut self, level: &Level, graph: &Graph, tick_rate: u32) {
        if !std::mem::take(&mut self.requeue) {
            return;
        }
        self.queues.iter_mut().for_each(Vec::clear);
        for tile in self.tiles.iter().filter(|tile| tile.stamp != Some(self.chart.stamp)) {
            let Some(distance) = self.distance_to(level, tile.chunk) else { return };
            let far = distance > NEAR;
            let is_congested =
                || graph.parts[tile.chunk as usize].ids.iter().any(|&id| self.chart.congestion(graph, id) > 1.0);
            let mut age = (FAR_AGES[0] + (distance - NEAR) * AGE_PER_METRE).min(FAR_AGES[1]);
            if far && graph.class.avoids_congestion && is_congested() {
                age = FAR_AGES[0];
            }
            let allowed = if far { ticks(age, tick_rate).into() } else { 0 };
            let due =
                tile.stamp.map_or(0, |stamp| if self.still || stamp < self.edited { stamp } else { stamp + allowed });
            self.queues[usize::from(far)].push(Turn { due, distance: distance.to_bits(), chunk: tile.chunk });
        }
        self.queues.iter_mut().for_each(|queue| queue.sort_unstable_by(|a, b| b.cmp(a)));
    }

    /// Takes the next tile that is due, near the goals or `far` from them, for [`Self::put`] to return. Unless the
    /// field `may_grow`, tiles that have never been built are passed over.
    pub(super) fn take(&mut self, far: bool, may_grow: bool, tick: Tick) -> Option<(u32, Flows)> {
        loop {
            let chunk = self.queues[usize::from(far)].pop_if(|turn| turn.due <= tick)?.chunk;
            let tile = &mut self.tiles[self.places[chunk as usize] as usize];
            if may_grow || tile.stamp.is_some() {
                return Some((chunk, std::mem::take(&mut tile.flows)));
            }
            self.requeue = true;
        }
    }

    pub(super) fn put(&mut self, chunk: u32, flows: Flows, tick: Tick) {
        let tile = &mut self.tiles[self.places[chunk as usize] as usize];
        (tile.flows, tile.replaced) = (flows, (tick, tile.stamp.replace(self.chart.stamp)));
    }

    /// What a field takes before it has any tiles.
    pub(super) fn least_bytes(level: &Level, graph: &Graph) -> usize {
        level.chunks.len() * size_of::<u32>() + 2 * graph.sectors.len() * size_of::<super::search::Reach>()
    }

    pub(super) fn bytes(&self) -> usize {
        let flows: usize = self.tiles.iter().map(|tile| tile.flows.nodes.len() * size_of::<Flow>()).sum();
        flows
            + self.tiles.len() * TILE_BYTES
            + size_of_val(&*self.places)
            + self.chart.bytes()
            + self.search.chart.bytes()
    }

    pub(super) fn validate(&self, level: &Level, graph: &Graph, goals: &Goals) -> Result<(), Invalid> {
        require(self.since < MAX_COUNT, "a field's ticks are in range")?;
        require(goals.contains(self.order), "a field leads to a known goal")?;
        self.chart.validate(goals)?;
        self.search.validate(graph, goals)?;
        require(self.places.len() == level.chunks.len(), "a field has a place for each chunk")?;
        let placed = self.places.iter().filter(|&&place| place != NO_TILE).count();
        require(placed == self.tiles.len(), "a field places no more than its tiles")?;
        for (place, tile) in self.tiles.iter().enumerate() {
            require(self.places.get(tile.chunk as usize) == Some(&(place as u32)), "a tile is found by its chunk")?;
            let ticks = [tile.stamp, Some(tile.replaced.0), tile.replaced.1, Some(tile.used.load(Relaxed))];
            require(ticks.into_iter().flatten().all(|tick| tick < MAX_COUNT), "a tile's ticks are in range")?;
            tile.flows.validate(goals)?;
        }
        let has_tile = |turn: &Turn| self.places.get(turn.chunk as usize).is_some_and(|&place| place != NO_TILE);
        require(self.queues.iter().flatten().all(has_tile), "a field queues only its tiles")
    }
}
