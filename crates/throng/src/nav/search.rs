//! The coarse half of a field: a search outwards from the goals over sectors and portals.
//!
//! Each sector gets an anchor, the farthest point towards the goal that seems to be in a straight line from it, so
//! distances do not depend on how the chunks lie. It also gets a rank, the order in which it was reached. Fine tiles
//! lead only to lower ranks, so following them can never loop.

use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::class::{Airspace, Node};
use super::frontier::Frontier;
use super::goals::{Goal, Goals};
use super::graph::{Graph, Portal};
use super::{Network, sides};
use crate::agents::Movement;
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::level::Level;
use crate::math::tree::{Nearest, Point, arrange};
use crate::math::{Bounds, MAX_COUNT, is_position};
use crate::time::Tick;

const UNRANKED: u32 = u32::MAX;
/// How far from a goal a node that fits the class may be, in metres, beyond the class's own width.
const SOURCE_REACH: f32 = 1.0;
/// Flyers head for a block about this many metres over a goal.
const HOVER: f32 = 1.0;

/// What a search knows of one sector.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Reach {
    pub anchor: Vec3,
    /// The distance from the anchor to the goal. Like all distances here, each stretch counts times its floor's cost.
    pub rest: f32,
    /// The cost of the sector's floor, and of all up to the anchor.
    pub rate: f32,
    /// The distance from the sector's centre to the goal.
    cost: f32,
    pub rank: u32,
    pub goal: GoalId,
    /// Whether the way ends at the goal, and not merely as near to it as the class can get.
    pub routed: bool,
    /// Whether the way ends in this sector.
    pub is_end: bool,
    /// Whether it is in the crowd round the goal. That is no queue to get round, and adds no cost.
    is_piled: bool,
}

impl Reach {
    const UNKNOWN: Self = Self {
        anchor: Vec3::ZERO,
        rest: 0.0,
        rate: 1.0,
        cost: f32::INFINITY,
        rank: UNRANKED,
        goal: GoalId::ANY,
        routed: false,
        is_end: false,
        is_piled: true,
    };

    /// Whether a way that does not reach the goal ends in this sector.
    pub fn is_dead_end(&self) -> bool {
        self.is_end && !self.routed
    }

    /// Itself with the rate of `sector`, from which a way leads into its own.
    #[inline]
    fn extended_to(&self, sector: u32, network: &Network) -> Self {
        let factor = network.congestion.factor(sector);
        let is_piled = self.is_piled && factor > 1.0;
        let rate = network.graph.sectors[sector as usize].cost * if is_piled { 1.0 } else { factor };
        Self { rate, is_piled, ..*self }
    }

    /// The estimated distance to the goal from `position` in the sector.
    #[inline]
    pub fn distance(&self, position: Vec3) -> f32 {
        self.rest + position.distance(self.anchor) * self.rate
    }
}

/// Where a goal is, for one class.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Source {
    pub goal: GoalId,
    pub position: Vec3,
    pub node: Option<Node>,
}

impl Point for Source {
    #[inline(always)]
    fn position(&self) -> Vec3 {
        self.position
    }

    #[inline(always)]
    fn rank(&self) -> u32 {
        self.goal.0.into()
    }
}

/// The result of a search, whole or in part.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Chart {
    reaches: Vec<Reach>,
    /// Arranged as a tree.
    pub sources: Vec<Source>,
    /// When the goals' positions were taken.
    pub stamp: Tick,
}

impl Chart {
    pub fn empty(stamp: Tick) -> Self {
        Self { stamp, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, sector: u32) -> Option<&Reach> {
        self.reaches.get(sector as usize).filter(|reach| reach.rank != UNRANKED)
    }

    /// The reach of the sector `to`, if the way from the sector `from` may go on into it.
    #[inline]
    pub fn leads_on(&self, from: u32, to: u32) -> Option<&Reach> {
        let (own, beyond) = (self.get(from)?, self.get(to)?);
        (beyond.rank < own.rank && beyond.routed == own.routed && !own.is_dead_end()).then_some(beyond)
    }

    /// The source nearest to `bounds`, and the distance to it.
    pub fn nearest_source(&self, bounds: Bounds) -> Option<(&Source, f32)> {
        let mut nearest = Nearest::new(bounds, f32::MAX);
        nearest.search(&self.sources);
        Some((nearest.found?, nearest.squared.sqrt()))
    }

    /// What congestion multiplied the cost of `sector` by.
    #[inline]
    pub fn congestion(&self, graph: &Graph, sector: u32) -> f32 {
        self.get(sector).map_or(1.0, |reach| (reach.rate / graph.sectors[sector as usize].cost).clamp(1.0, 64.0))
    }

    pub fn bytes(&self) -> usize {
        self.reaches.len() * size_of::<Reach>()
    }

    /// After an edit it may name sectors and nodes that have gone, and lack new ones. Its readers allow for that.
    pub fn validate(&self, goals: &Goals) -> Result<(), Invalid> {
        require(self.stamp < MAX_COUNT, "a chart's stamp is in range")?;
        for source in &self.sources {
            require(goals.contains(source.goal), "a chart starts from known goals")?;
            require(is_position(source.position), "a chart's sources lie in range")?;
        }
        for reach in &self.reaches {
            require(goals.contains(reach.goal), "a chart leads to known goals")?;
            require(reach.anchor.is_finite(), "a chart's anchors are finite")?;
        }
        Ok(())
    }
}

/// A search that can be stopped after any number of sectors and taken up again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Search {
    pub chart: Chart,
    frontier: Frontier,
    /// Sectors that no route reaches, by their straight distance to a goal, and how many have been looked at for it.
    stranded: Frontier,
    scanned: usize,
    ranked: u32,
}

impl Search {
    pub fn start(&mut self, order: GoalId, goals: &Goals, level: &Level, graph: &Graph, tick: Tick) {
        self.frontier.clear();
        self.stranded.clear();
        (self.scanned, self.ranked, self.chart.stamp) = (0, 0, tick);
        self.chart.reaches.clear();
        self.chart.reaches.resize(graph.sectors.len(), Reach::UNKNOWN);
        self.chart.sources.clear();
        for (id, goal) in goals.of(order) {
            let source = source(id, goal, level, graph);
            self.chart.sources.push(source);
            if let Some(sector) = source.node.and_then(|node| graph.sector(node)) {
                self.offer(
                    sector,
                    Reach {
                        anchor: source.position,
                        rate: graph.sectors[sector as usize].cost,
                        cost: 0.0,
                        goal: id,
                        routed: true,
                        is_end: true,
                        ..Reach::UNKNOWN
                    },
                );
            }
        }
        arrange(&mut self.chart.sources);
    }

    fn offer(&mut self, sector: u32, reach: Reach) {
        let known = &mut self.chart.reaches[sector as usize];
        if known.rank == UNRANKED && reach.cost < known.cost {
            *known = reach;
            self.frontier.push(reach.cost, sector);
        }
    }

    /// Ranks up to `budget` sectors. Returns whether the search is finished.
    pub fn advance(&mut self, level: &Level, network: &Network, mut budget: usize) -> bool {
        let graph = &*network.graph;
        self.chart.reaches.resize(graph.sectors.len(), Reach::UNKNOWN);
        while budget > 0 {
            if let Some((_, sector)) = self.frontier.pop() {
                budget -= usize::from(self.settle(sector, level, network));
            } else if let Some(sector) = graph.sectors.get(self.scanned) {
                if sector.size > 0 && self.chart.reaches[self.scanned].rank == UNRANKED {
                    let nearest = self.chart.nearest_source(sector.bounds);
                    nearest.into_iter().for_each(|(_, distance)| self.stranded.push(distance, self.scanned as u32));
                    budget -= 1;
                }
                self.scanned += 1;
            } else if let Some((_, sector)) = self.stranded.pop() {
                self.end_ways_near_goal(sector, level, graph);
            } else {
                return true;
            }
        }
        false
    }

    /// Each part of the level that is cut off from the goals leads to its own nearest point to them, which is in
    /// `nearest`. Round a roof or a fort it leads to every side, so that a crowd does not all go to one.
    fn end_ways_near_goal(&mut self, nearest: u32, level: &Level, graph: &Graph) {
        let bounds = graph.sectors[nearest as usize].bounds;
        let is_new = self.chart.reaches[nearest as usize].rank == UNRANKED;
        let Some((&source, least)) = self.chart.nearest_source(bounds).filter(|_| is_new) else { return };
        for sector in [nearest].into_iter().chain(sides::round(level, graph, source.position, nearest, least)) {
            let anchor = graph.sectors[sector as usize].bounds.nearest(source.position);
            self.offer(sector, Reach { anchor, cost: 0.0, goal: source.goal, is_end: true, ..Reach::UNKNOWN });
        }
    }

    /// Ranks `sector` and offers its neighbours a way through it, unless it has a rank already.
    fn settle(&mut self, sector: u32, level: &Level, network: &Network) -> bool {
        let graph = &*network.graph;
        let reach = &mut self.chart.reaches[sector as usize];
        if reach.rank != UNRANKED {
            return false;
        }
        reach.rank = self.ranked;
        self.ranked += 1;
        let reach = *reach;
        for portal in &graph.sectors[sector as usize].portals {
            if self.chart.reaches[portal.from as usize].rank != UNRANKED {
                continue;
            }
            let from = &graph.sectors[portal.from as usize];
            let next = reach.extended_to(portal.from, network);
            let anchor = anchor_through(portal, from.center, reach.anchor, next.rate == reach.rate, level, graph);
            self.offer_by(portal.from, anchor, reach.distance(anchor) + portal.toll, next, graph);
        }
        let first = graph.arrivals().partition_point(|arrival| arrival.0 < sector);
        for &(_, place) in graph.arrivals()[first..].iter().take_while(|arrival| arrival.0 == sector) {
            let passage = &graph.passages[place as usize];
            self.offer_by(
                passage.sectors[0],
                passage.ends[0],
                reach.distance(passage.ends[1]) + passage.cost,
                reach.extended_to(passage.sectors[0], network),
                graph,
            );
        }
        true
    }

    /// Offers `sector` the way by `anchor`, with the rate and the goal of `next`.
    fn offer_by(&mut self, sector: u32, anchor: Vec3, rest: f32, next: Reach, graph: &Graph) {
        let cost = (rest + graph.sectors[sector as usize].center.distance(anchor) * next.rate).max(next.cost);
        self.offer(sector, Reach { anchor, rest, cost, rank: UNRANKED, is_end: false, ..next });
    }

    /// A graph that has fields never loses a sector's id, so those in the queues stay in range.
    pub fn validate(&self, graph: &Graph, goals: &Goals) -> Result<(), Invalid> {
        let sectors = graph.sectors.len();
        require(self.scanned <= sectors && self.ranked as usize <= sectors, "a search counts its graph's sectors")?;
        let is_sector = |sector: usize| sector < sectors;
        require(self.frontier.all(is_sector) && self.stranded.all(is_sector), "a search queues its graph's sectors")?;
        self.chart.validate(goals)
    }
}

/// `anchor` if the line to it from `from` goes through `portal` and the floors cost `alike`, and otherwise the point of
/// the portal where it bends.
fn anchor_through(portal: &Portal, from: Vec3, anchor: Vec3, alike: bool, level: &Level, graph: &Graph) -> Vec3 {
    let flies = graph.class.movement == Movement::Fly;
    let half = 0.501 * if flies { Airspace::new(level).side } else { level.frame.cell };
    // On the ground, a line that is straight on the map is straight enough.
    let opening = portal.bounds.grown(Vec3::new(half, if flies { half } else { 1e7 }, half));
    let line = anchor - from;
    let scale = 1.0 / Vec3::select(line.abs().cmplt(Vec3::splat(1e-9)), Vec3::splat(1e-9), line);
    let (near, far) = ((opening.min - from) * scale, (opening.max - from) * scale);
    if alike && (flies || !portal.inner) && near.min(far).max_element().max(0.0) <= near.max(far).min_element().min(1.0)
    {
        return anchor;
    }
    (0..2).fold(portal.bounds.center(), |bend, _| {
        let share = ((bend - from).dot(line) / line.length_squared().max(1e-9)).clamp(0.0, 1.0);
        portal.bounds.nearest(from + line * share)
    })
}

/// The node nearest to `goal` that fits the class and has nothing between it and the goal.
pub(super) fn source(id: GoalId, goal: &Goal, level: &Level, graph: &Graph) -> Source {
    if graph.class.movement == Movement::Fly {
        let air = Airspace::new(level);
        let eye = goal.position.max(goal.ground) + Vec3::Y * 0.25 * level.frame.cell;
        let eye = Some(eye).filter(|&eye| level.is_clear(eye, eye)).unwrap_or(goal.ground + Vec3::Y * level.frame.cell);
        let (hover, reach) = (eye + Vec3::Y * HOVER, i32::from(graph.class.width.max(graph.class.height)).min(3) + 1);
        let span = || -reach..=reach;
        let around = span().flat_map(|y| span().flat_map(move |z| span().map(move |x| IVec3::new(x, y, z))));
        let mut best = (f32::INFINITY, None);
        for block in around.map(|offset| air.block(hover) + offset) {
            let (distance, node) = (air.center(block).distance(hover), air.node(block));
            if distance < best.0 && node.is_some_and(|node| graph.has(node)) && level.is_clear(eye, air.center(block)) {
                best = (distance, node);
            }
        }
        return Source { goal: id, position: hover, node: best.1 };
    }
    let beside = || {
        let waist = Vec3::Y * 0.75 * level.settings.min_headroom;
        let reach = SOURCE_REACH + f32::from(graph.class.width) * level.frame.cell;
        let fits = |cell: crate::level::Cell| {
            graph.has(cell.into()) && level.is_clear(goal.ground + waist, level.position(cell) + waist)
        };
        Some(level.nearest_floor(goal.ground, reach, fits)?.0)
    };
    let cell = goal.floor.filter(|&cell| graph.has(cell.into())).or_else(beside);
    Source { goal: id, position: goal.ground, node: cell.map(Node::from) }
}
