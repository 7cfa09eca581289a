//! The fine half of a field: which way to go from each node of one chunk.
//!
//! A tile depends on no other, so tiles are [solved](super::solver) in any order, on any thread, and only where agents are.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::goals::Goals;
use super::graph::{Graph, WayOut};
use super::search::{Chart, Reach};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::level::{Level, SIDE};
use crate::math::{Direction, hash_in, unit};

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

    /// Makes it an empty tile of `chunk`. Returns whether that has nodes to solve, and is not straight.
    pub(super) fn begin(&mut self, graph: &Graph, chart: &Chart, chunk: u32) -> bool {
        self.nodes.clear();
        self.outline.clear();
        self.palette = [GoalId::ANY.0; PALETTE];
        if let Some(reach) = straight(graph, chart, chunk) {
            self.anchor = reach.anchor;
            self.bits = self.bits_for(reach.goal, reach.routed);
            self.nodes.shrink_to_fit();
            return false;
        }
        let nodes = graph.parts[chunk as usize].nodes as usize;
        self.bits = 0;
        self.ends = ends(graph, chart, chunk);
        self.outline.extend(outline(graph, chart, chunk));
        self.nodes.reserve_exact(nodes);
        self.nodes.resize(nodes, Flow::default());
        true
    }

    /// The bits of a node that leads to `goal`.
    pub(super) fn bits_for(&mut self, goal: GoalId, routed: bool) -> u8 {
        let place = self.palette.iter().position(|&known| known == goal.0 || known == GoalId::ANY.0);
        place.into_iter().for_each(|place| self.palette[place] = goal.0);
        (place.unwrap_or(0) as u8) << Flow::GOAL_SHIFT | Flow::KNOWN | if routed { 0 } else { Flow::NO_ROUTE }
    }

    /// Rounds each way to one of a few, and makes sure that the tile is solved again.
    pub(super) fn coarsen(&mut self) {
        for flow in &mut self.nodes {
            flow.direction.0 = flow.direction.0.map(|part| ((i16::from(part) + 32) & !63).clamp(-127, 127) as i8);
        }
        self.outline.clear();
        self.ends = 0;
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
    let mix = |hash: u64, word: u32| hash_in(hash, word.into());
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
