//! A coarse grid of how many walkers there are and which way they want to go. It tells an agent whether others are
//! about to cross its way, so that only such agents pay for looking ahead.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::agents::{Body, Flags, Gait, Groups, SteeringState};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::math::{floor_small, is_length, max};
use crate::spatial::Movers;

/// The side of a cell, in radii of the most common body.
const CELL: f32 = 10.0;
/// Cells are stacked this many metres apart.
const STOREY: f32 = 3.0;
/// The table has this many places for each cell that was in use, so that few cells are lost to another's place.
const ROOM: usize = 4;
const FEWEST_PLACES: usize = 1024;
/// An agent with this many in its cell looks at this many cells far ahead.
const IN_A_CROWD: u8 = 3;
const FAR_LOOKS: u8 = 5;

/// Agents of one stream follow one field, so they never meet head-on.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stream(u16);

impl Stream {
    /// An agent with a way of its own, or agents of several streams.
    const MIXED: Self = Self(u16::MAX);

    #[inline(always)]
    pub fn of(body: &Body, team: u8) -> Self {
        if body.flags.has(Flags::ROUTED | Flags::HELD) {
            Self::MIXED
        } else if body.order == GoalId::ANY {
            Self(GoalId::hunt(team, 0).0)
        } else {
            Self(body.order.0)
        }
    }

    #[inline(always)]
    pub fn joins(self, other: Self) -> bool {
        self == other && self != Self::MIXED
    }
}

/// The walkers in one cell.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Tally {
    /// The sum of their desired directions.
    wishes: Vec2,
    /// Their teams, a bit for each.
    teams: u32,
    /// Tells the cell from others that have its place.
    check: u8,
    count: u8,
    stream: Stream,
}

impl Tally {
    const EMPTY: Self = Self { wishes: Vec2::ZERO, teams: 0, check: 0, count: 0, stream: Stream::MIXED };
}

/// What lies round a point, for an agent that would pass it. Each walker there counts less the farther off it is.
#[derive(Clone, Copy, Default)]
pub(super) struct Outlook {
    pub count: f32,
    /// One that crosses the agent's way or stands adds 1, and one that comes against it 2.
    pub opposition: f32,
    pub teams: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Traffic {
    /// Empty while all walkers are of one stream.
    tallies: Vec<Tally>,
    /// Cells in a metre.
    scale: f32,
    /// Changes which cells share a place from one survey to the next.
    salt: u32,
    used: u32,
}

impl Traffic {
    pub(super) fn is_uniform(&self) -> bool {
        self.tallies.is_empty()
    }

    pub fn survey(&mut self, movers: &Movers, groups: &Groups) {
        self.tallies.clear();
        let mut streams = movers.bodies.iter().filter(|body| !body.flags.has(Flags::GONE));
        let stream_of = |body: &Body| Stream::of(body, groups[body.group].settings.team);
        let Some(first) = streams.next().map(stream_of) else { return };
        if streams.all(|body| stream_of(body).joins(first)) {
            return;
        }
        let commonest = groups.peopled().filter(|group| !group.settings.pickup).max_by_key(|group| group.count);
        self.scale = 1.0 / (CELL * commonest.map_or(1.0, |group| group.settings.radius));
        self.salt = self.salt.wrapping_add(1);
        let expected = if self.used == 0 { movers.bodies.len() / ROOM } else { self.used as usize };
        self.tallies.resize((ROOM * expected).next_power_of_two().max(FEWEST_PLACES), Tally::EMPTY);
        self.used = 0;
        for (body, steering) in movers.bodies.iter().zip(&movers.steerings) {
            let settings = &groups[body.group].settings;
            if steering.gait == Gait::Walk && !body.flags.has(Flags::GONE | Flags::ASLEEP) && !settings.pickup {
                self.add(body, steering, settings.team);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, body: &Body, steering: &SteeringState, team: u8) {
        let at = body.position.xz() * self.scale;
        let (place, check) = self.locate(IVec2::new(floor_small(at.x), floor_small(at.y)), storey(body.position));
        let stream = Stream::of(body, team);
        let tally = &mut self.tallies[place];
        if tally.count == 0 {
            tally.check = check;
            tally.stream = stream;
            self.used += 1;
        } else if tally.check != check || tally.count == u8::MAX {
            return;
        } else if tally.stream != stream {
            tally.stream = Stream::MIXED;
        }
        // Where it would go if it did not swerve.
        let turn = steering.manner.turn();
        tally.wishes += body.wish.rotate(Vec2::new(turn.x, -turn.y));
        tally.teams |= 1 << team;
        tally.count += 1;
    }

    /// A cell's place and its check. Cells along x lie side by side, in the order in which agents are stepped.
    #[inline(always)]
    fn locate(&self, cell: IVec2, storey: i32) -> (usize, u8) {
        let line = (cell.y as u32).wrapping_add((storey as u32) << 20).wrapping_mul(0x9e37_79b1);
        let start = (line ^ self.salt.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0xc2b2_ae35);
        let key = (start >> 8).wrapping_add(cell.x as u32) as usize;
        (key & (self.tallies.len() - 1), (line >> 24) as u8 ^ (cell.x >> 8) as u8)
    }

    /// What an agent of `stream` that goes along `wish` would meet round `point`.
    #[inline(always)]
    pub(super) fn outlook(&self, point: Vec3, wish: Vec2, stream: Stream) -> Outlook {
        let mut outlook = Outlook::default();
        if self.is_uniform() {
            return outlook;
        }
        let at = point.xz() * self.scale - 0.5;
        let first = IVec2::new(floor_small(at.x), floor_small(at.y));
        let share = at - first.as_vec2();
        let storey = storey(point);
        for (z, weight_z) in [(0, 1.0 - share.y), (1, share.y)] {
            for (x, weight_x) in [(0, 1.0 - share.x), (1, share.x)] {
                let (place, check) = self.locate(first + IVec2::new(x, z), storey);
                let tally = &self.tallies[place];
                if tally.count == 0 || tally.check != check || tally.stream.joins(stream) {
                    continue;
                }
                let opposition = f32::from(tally.count) - tally.wishes.dot(wish);
                let weight = weight_x * weight_z;
                outlook.count += f32::from(tally.count) * weight;
                outlook.opposition += opposition * weight;
                outlook.teams |= tally.teams;
            }
        }
        outlook
    }

    /// How many come against an agent of `stream` at `position`, at the next few multiples of `stride` along `way`. It is 0
    /// unless the agent is in a crowd itself, since one alone needs no early warning.
    #[inline(always)]
    pub(super) fn oncoming(&self, position: Vec3, way: Vec2, stride: f32, stream: Stream) -> f32 {
        if self.is_uniform() {
            return 0.0;
        }
        let storey = storey(position);
        let tally_at = |strides: f32| {
            let at = (position.xz() + way * (stride * strides)) * self.scale;
            let (place, check) = self.locate(IVec2::new(floor_small(at.x), floor_small(at.y)), storey);
            Some(&self.tallies[place]).filter(|tally| tally.check == check)
        };
        if tally_at(0.0).is_none_or(|own| own.count < IN_A_CROWD) {
            return 0.0;
        }
        let tallies = (1..=FAR_LOOKS).filter_map(|strides| tally_at(f32::from(strides)));
        tallies.filter(|tally| !tally.stream.joins(stream)).map(|tally| max(-tally.wishes.dot(way), 0.0)).sum()
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        require(self.is_uniform() || self.tallies.len().is_power_of_two(), "the traffic's table wraps")?;
        require(is_length(self.scale) && self.used < 1 << 24, "the traffic's scale is in range")?;
        require(self.tallies.iter().all(|tally| tally.wishes.length() < 512.0), "the traffic's sums are in range")
    }
}

#[inline(always)]
fn storey(position: Vec3) -> i32 {
    floor_small(position.y * (1.0 / STOREY) + 0.5)
}
