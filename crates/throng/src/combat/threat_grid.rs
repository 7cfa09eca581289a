//! Who is where, by team, as of a few ticks ago. Looking for an enemy then passes over friends and empty ground, and
//! agents that are far from every enemy are passed over a square at a time.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::agents::{Body, Flags, Groups};
use crate::error::{Invalid, require};
use crate::math::tree::{self, Point};
use crate::math::{Bounds, Lookup, floor, is_length, is_position, lift};
use crate::spatial::Store;

/// The side of a square, in metres.
const SIDE: f32 = 8.0;
/// A square with more agents than this holds them as a tree. A search visits no more than this many of them.
const THRONGED: usize = 192;
/// Agents are in a heap if there are this many times as many as have room side by side.
const HEAPED: f32 = 2.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub position: Vec3,
    pub slot: u32,
}

impl Point for Seen {
    #[inline(always)]
    fn position(&self) -> Vec3 {
        self.position
    }

    #[inline(always)]
    fn rank(&self) -> u32 {
        self.slot
    }
}

/// The agents of one team in one square.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Square {
    pub team: u8,
    /// The corners of what they cover.
    low: Vec2,
    high: Vec2,
    /// The farthest that any of them looks.
    pub sight: f32,
    start: u32,
    end: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ThreatGrid {
    pub squares: Vec<Square>,
    seen: Vec<Seen>,
    lookup: Lookup,
    teams: u32,
}

fn square_of(point: Vec2) -> IVec2 {
    IVec2::new(floor(point.x / SIDE), floor(point.y / SIDE))
}

fn key(team: u8, square: IVec2) -> u64 {
    u64::from(team) << 48 | u64::from(square.y as u32 & 0xff_ffff) << 24 | u64::from(square.x as u32 & 0xff_ffff)
}

impl Square {
    /// The distance on the ground plane from what it covers to a box.
    fn distance(&self, low: Vec2, high: Vec2) -> f32 {
        (self.low - high).max(low - self.high).max(Vec2::ZERO).length()
    }
}

impl ThreatGrid {
    /// Lists the agents of `teams`. `unsorted` is a buffer.
    pub fn scan(&mut self, store: &Store, groups: &Groups, teams: u32, unsorted: &mut Vec<(u32, Seen)>) {
        self.squares.clear();
        unsorted.clear();
        self.lookup.clear();
        self.teams = 0;
        // Neighbouring rows are mostly in one square, and of one team or the other.
        let mut recent = [(u64::MAX, 0); 2];
        for (bodies, steerings) in store.runs(usize::MAX).take(if teams == 0 { 0 } else { usize::MAX }) {
            for (body, steering) in bodies.iter().zip(steerings) {
                let group = &groups[body.group];
                let (team, at) = (group.settings.team, body.position.xz());
                let absent = body.flags.has(Flags::GONE) || body.marks & Body::HIDDEN != 0;
                if teams >> team & 1 == 0 || group.settings.pickup || absent {
                    continue;
                }
                let (key, recent) = (key(team, square_of(at)), &mut recent[usize::from(team & 1)]);
                if recent.0 != key {
                    let add = || {
                        self.squares.push(Square { team, low: at, high: at, sight: 0.0, start: 0, end: 0 });
                        self.squares.len() as u32 - 1
                    };
                    (*recent, self.teams) = ((key, self.lookup.get_or_insert_with(key, add)), self.teams | 1 << team);
                }
                let square = &mut self.squares[recent.1 as usize];
                (square.low, square.high) = (square.low.min(at), square.high.max(at));
                (square.sight, square.end) = (square.sight.max(group.sight()), square.end + 1);
                unsorted.push((recent.1, Seen { position: body.position, slot: steering.slot }));
            }
        }
        let mut start = 0;
        for square in &mut self.squares {
            (square.start, square.end, start) = (start, start, start + square.end);
        }
        self.seen.resize(unsorted.len(), Seen::default());
        for &(square, seen) in unsorted.iter() {
            let end = &mut self.squares[square as usize].end;
            (self.seen[*end as usize], *end) = (seen, *end + 1);
        }
        for square in self.squares.iter().filter(|square| (square.end - square.start) as usize > THRONGED) {
            tree::arrange(&mut self.seen[square.start as usize..square.end as usize]);
        }
    }

    /// `slots` is how many slots there are.
    pub(super) fn validate(&self, slots: usize) -> Result<(), Invalid> {
        for square in &self.squares {
            require(
                square.start <= square.end && square.end as usize <= self.seen.len(),
                "a square's agents are listed",
            )?;
            let has_extent = is_position(lift(square.low, 0.0)) && is_position(lift(square.high, 0.0));
            require(has_extent && is_length(square.sight), "a square's extent is in range")?;
            require(
                square.low.cmple(square.high).all() && (square.high - square.low).max_element() <= 2.0 * SIDE,
                "a square is of its size",
            )?;
        }
        let is_possible = |seen: &Seen| (seen.slot as usize) < slots && is_position(seen.position);
        require(self.seen.iter().all(is_possible), "a listed threat has a slot and a place")?;
        require(self.lookup.all(|_, square| (square as usize) < self.squares.len()), "a square's key leads to it")
    }

    pub fn members(&self, square: &Square) -> &[Seen] {
        &self.seen[square.start as usize..square.end as usize]
    }

    /// Visits the squares of `teams` within `reach` of a box, roughly from the middle outwards. `visit` returns the reach
    /// that still matters.
    #[inline]
    fn near(&self, [low, high]: [Vec2; 2], mut reach: f32, teams: u32, mut visit: impl FnMut(&Square) -> f32) {
        let (teams, middle) = (teams & self.teams, square_of(low));
        let mut look = |square: &Square, reach: &mut f32| {
            if square.distance(low, high) <= *reach {
                *reach = visit(square).min(*reach);
            }
        };
        let rings = (reach / SIDE) as usize + 2;
        if 4 * rings * rings * teams.count_ones() as usize >= 4 * self.squares.len() {
            return self
                .squares
                .iter()
                .filter(|square| teams >> square.team & 1 != 0)
                .for_each(|at| look(at, &mut reach));
        }
        for ring in 0_i32.. {
            let (first, last) = (square_of(low - reach) - middle, square_of(high + reach) - middle);
            if reach < 0.0 || teams == 0 || ring > (-first).max(last).max_element() {
                return;
            }
            for z in first.y.max(-ring)..=last.y.min(ring) {
                let stride = if z.abs() == ring { 1 } else { 2 * ring as usize };
                for x in (-ring..=ring).step_by(stride).filter(|x| (first.x..=last.x).contains(x)) {
                    let mut left = teams;
                    while left != 0 {
                        let found = self.lookup.get(key(left.trailing_zeros() as u8, middle + IVec2::new(x, z)));
                        found.into_iter().for_each(|square| look(&self.squares[square as usize], &mut reach));
                        left &= left - 1;
                    }
                }
            }
        }
    }

    /// Whether agents of `teams` near `center` stand on each other in a heap, even if each has only `radius`.
    pub fn is_heaped(&self, center: Vec3, reach: f32, teams: u32, radius: impl Fn() -> f32) -> bool {
        let mut is_heaped = false;
        self.near([center.xz(); 2], reach, teams, |square| {
            let count = self.members(square).len();
            if count > THRONGED {
                let width = 2.0 * radius();
                is_heaped |=
                    count as f32 * width * width > HEAPED * (square.high - square.low + width).element_product();
            }
            reach
        });
        is_heaped
    }

    /// Whether any agent of `teams` may be within `reach` of one in `square`.
    pub fn is_near(&self, square: &Square, reach: f32, teams: u32) -> bool {
        let mut found = false;
        self.near([square.low, square.high], reach, teams, |_| {
            found = true;
            -1.0
        });
        found
    }

    /// Visits the agents of `teams` within `reach` of `center`, with their distances. `visit` returns the reach that
    /// still matters.
    #[inline]
    pub fn each(&self, center: Vec3, mut reach: f32, teams: u32, mut visit: impl FnMut(&Seen, f32) -> f32) {
        self.near([center.xz(); 2], reach, teams, |square| {
            if self.members(square).len() > THRONGED {
                let mut left = THRONGED;
                tree::search(self.members(square), Bounds::of([center]), reach * reach, |seen, squared| {
                    reach = visit(seen, squared.sqrt()).min(reach);
                    left -= 1;
                    if left == 0 || reach < 0.0 { -1.0 } else { reach * reach }
                });
                return reach;
            }
            for seen in self.members(square) {
                let squared = seen.position.distance_squared(center);
                if reach >= 0.0 && squared <= reach * reach {
                    reach = visit(seen, squared.sqrt()).min(reach);
                }
            }
            reach
        });
    }
}
