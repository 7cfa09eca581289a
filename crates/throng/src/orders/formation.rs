//! Formations: a place in rows and columns for each agent of a group.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::level::{Crossing, Level, WAYS};
use crate::math::{Lookup, is_position, lift};
use crate::nav::{Class, floor_of};

/// Places in a row differ by less than this many metres in how far ahead they are.
const SAME_ROW: f32 = 0.01;

/// Rows round a point, and how a group goes there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Formation {
    /// The middle of the rows.
    pub center: Vec3,
    /// The places in a row. 0 makes a square.
    pub columns: u32,
    /// The distance between places. 0 is three times the largest radius.
    pub spacing: f32,
    /// The way that the rows face. Zero is the way that the group comes, or with `keeps_facing` the way it faces now.
    pub facing: Vec3,
    /// Whether walkers keep the shape on the way, at the pace of the slowest.
    pub keeps_shape: bool,
    /// Whether they face so on the way too, and so step back or sideways without turning.
    pub keeps_facing: bool,
}

impl Formation {
    /// A square round `center`.
    pub fn at(center: Vec3) -> Self {
        Self { center, ..Self::default() }
    }
}

pub(super) fn mean(vectors: impl ExactSizeIterator<Item = Vec3>) -> Vec2 {
    let count = vectors.len().max(1) as f64;
    (vectors.map(|vector| vector.xz().as_dvec2()).sum::<glam::DVec2>() / count).as_vec2()
}

/// The search for a place round a point for each agent. Places that walls cut off from the rest are left out, and the
/// formation grows longer, or else wider, instead.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Arrangement {
    /// With none, nothing is in the way.
    class: Option<Class>,
    starts: Vec<Vec3>,
    pub center: Vec3,
    forward: Vec2,
    /// The columns and the rows.
    size: IVec2,
    spacing: f32,
    /// The places that can be walked to, and for each its number among them.
    found: Vec<(IVec2, Vec3)>,
    seen: Lookup,
    /// Their numbers: those that may yet be taken with the best first, and those that are.
    frontier: BinaryHeap<Reverse<(Precedence, u32)>>,
    taken: Vec<u32>,
    stage: Stage,
}

/// What an arrangement does next.
#[derive(Clone, Serialize, Deserialize)]
enum Stage {
    Search,
    SortPlaces,
    SortAgents,
    /// With the agents, the foremost first.
    Deal(Vec<u32>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Precedence {
    is_beside: bool,
    row: i32,
    column: i32,
}

impl Arrangement {
    pub fn new(
        class: Option<Class>,
        starts: Vec<Vec3>,
        (center, forward): (Vec3, Vec2),
        columns: usize,
        spacing: f32,
    ) -> Self {
        let size = IVec2::new(columns as i32, starts.len().div_ceil(columns) as i32);
        let (found, seen, frontier, taken) = Default::default();
        Self { class, starts, center, forward, size, spacing, found, seen, frontier, taken, stage: Stage::Search }
    }

    /// Does the next piece of its work, in which it takes up to `most` places. After the last it returns each agent's.
    pub fn advance(&mut self, level: &Level, most: usize) -> Option<Vec<Vec3>> {
        match &mut self.stage {
            Stage::Search => {
                if self.search(level, most) {
                    self.stage = Stage::SortPlaces;
                }
            }
            Stage::SortPlaces => {
                self.found = self.taken.drain(..).map(|number| self.found[number as usize]).collect();
                self.found.sort_unstable_by_key(|(place, _)| (i64::from(place.y) << 32) + i64::from(place.x));
                (self.seen, self.frontier) = Default::default();
                self.stage = Stage::SortAgents;
            }
            Stage::SortAgents => self.stage = Stage::Deal(foremost_first(&self.starts, self.forward)),
            Stage::Deal(agents) => {
                let rows = self.found.chunk_by(|a, b| a.0.y == b.0.y).map(|row| row.iter().map(|place| place.1));
                return Some(deal(&self.starts, agents, self.forward, rows, self.center));
            }
        }
        None
    }

    /// Returns whether it has all the places that it wants, or all that there are.
    fn search(&mut self, level: &Level, most: usize) -> bool {
        if self.found.is_empty() {
            for near in 0..9 {
                self.offer(level, IVec2::new(near % 3, near / 3) - 1, self.center);
            }
        }
        for _ in 0..most.min(self.starts.len() - self.taken.len()) {
            let Some(Reverse((_, number))) = self.frontier.pop() else { break };
            self.taken.push(number);
            let (place, position) = self.found[number as usize];
            for way in WAYS {
                self.offer(level, place + way, position);
            }
        }
        self.frontier.is_empty() || self.taken.len() == self.starts.len()
    }

    /// Notes `place`, if it is new and can be walked to straight `from` there.
    fn offer(&mut self, level: &Level, place: IVec2, from: Vec3) {
        let key = u64::from(place.y as u32) << 32 | u64::from(place.x as u32);
        if self.seen.get(key).is_some() {
            return;
        }
        let Self { size, forward, .. } = *self;
        // Twice its distance from the middle, in places: to the side, and back.
        let doubled = 2 * place - (1 - size % 2);
        let offset = doubled.as_vec2() * (0.5 * self.spacing);
        let spot = self.center + lift(forward.perp() * offset.x - forward * offset.y, 0.0);
        let Some(position) = self.class.map_or(Some(spot), |class| walk(level, class, from, spot)) else { return };
        let apart = doubled.abs();
        let is_beside = apart.x >= size.x;
        // The rear row is the one left short.
        let row = if apart.y < size.y { place.y + size.y } else { 2 * size.y + apart.y };
        let precedence =
            Precedence { is_beside, row: if is_beside { apart.max_element() } else { row }, column: apart.x };
        let number = self.found.len() as u32;
        self.seen.insert(key, number);
        self.frontier.push(Reverse((precedence, number)));
        self.found.push((place, position));
    }

    /// Whether it can go on for `agents` of them.
    pub fn is_possible(&self, agents: usize) -> bool {
        const MOST: i32 = 1 << 26;
        let is_near = |place: IVec2| place.cmpgt(IVec2::splat(-MOST)).all() && place.max_element() < MOST;
        let mut numbers = self.frontier.iter().map(|entry| &entry.0.1).chain(&self.taken);
        let ranked = if let Stage::Deal(ranked) = &self.stage { &ranked[..] } else { &[] };
        self.starts.len() == agents
            && ranked.iter().all(|&agent| (agent as usize) < agents)
            && self.taken.len() <= agents
            && self.class.is_none_or(|class| class.width > 0)
            && is_position(self.center)
            && self.forward.length() < 1.01
            && (0.0..1e4).contains(&self.spacing)
            && is_near(self.size)
            && self.found.iter().all(|&(place, position)| is_near(place) && position.is_finite())
            && numbers.all(|&number| (number as usize) < self.found.len())
    }
}

/// Where a body of `class` is after walking straight to `to`, if it can and then has room.
fn walk(level: &Level, class: Class, from: Vec3, to: Vec3) -> Option<Vec3> {
    let (start, from) = floor_of(level, from)?;
    let mut crossing = Crossing::new(level.frame.flat(from), level.frame.flat(to));
    let cell = crossing.try_fold(start, |cell, (way, _)| level.step(cell, way))?;
    (class.fits(level, cell) && !class.is_tight(level.floor(cell))).then(|| level.on_floor(cell, to))
}

/// Shares out `places`, which face `facing`, anew among agents at `starts` who set off along `forward`.
pub(super) fn deal_again(starts: &[Vec3], forward: Vec2, mut places: Vec<Vec3>, facing: Vec2) -> Vec<Vec3> {
    let ahead = |place: &Vec3| place.xz().dot(facing);
    places.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));
    let rows = places.chunk_by_mut(|a, b| ahead(a) - ahead(b) < SAME_ROW).map(|row| {
        row.sort_by(|a, b| facing.perp_dot(a.xz()).total_cmp(&facing.perp_dot(b.xz())));
        row.iter().copied()
    });
    deal(starts, &mut foremost_first(starts, forward), forward, rows, Vec3::ZERO)
}

/// A number that rises with how far `point` lies along `axis`.
fn rank_along(axis: Vec2, point: Vec3) -> u32 {
    let bits = point.xz().dot(axis).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

fn foremost_first(starts: &[Vec3], forward: Vec2) -> Vec<u32> {
    let ranked = |(agent, &start): (u64, &Vec3)| u64::from(rank_along(-forward, start)) << 32 | agent;
    let mut ranks = Vec::from_iter((0..).zip(starts).map(ranked));
    ranks.sort_unstable();
    ranks.into_iter().map(|rank| rank as u32).collect()
}

/// The first of `agents` take the front row, each on its own side, so that few paths cross. Any left over get `spare`.
fn deal(
    starts: &[Vec3],
    mut agents: &mut [u32],
    forward: Vec2,
    rows: impl Iterator<Item: ExactSizeIterator<Item = Vec3>>,
    spare: Vec3,
) -> Vec<Vec3> {
    let mut given = vec![spare; starts.len()];
    for row in rows {
        let own = agents.split_off_mut(..row.len()).unwrap_or_default();
        own.sort_by_cached_key(|&agent| rank_along(forward.perp(), starts[agent as usize]));
        for (&agent, position) in own.iter().zip(row) {
            given[agent as usize] = position;
        }
    }
    given
}
