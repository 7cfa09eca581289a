//! A coarse grid of how many walkers there are and which way they want to go. It tells an agent whether others are
//! about to cross its way, so that only such agents pay for looking ahead.

use bytemuck::NoUninit;
use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::agents::{Body, Flags, Gait, Groups, SteeringState};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::math::lanes::{Wide3, bits, gather, map_lanes};
use crate::math::{floor_small, is_length, prefetch, prefetch_whole};
use crate::spatial::Movers;

/// The side of a cell, in radii of the most common body.
const CELL: f32 = 10.0;
/// Cells are stacked this many metres apart.
const STOREY: f32 = 3.0;
/// The table has this many places for each cell that was in use, so that few cells are lost to another's place.
const ROOM: usize = 4;
const FEWEST_PLACES: usize = 1024;
/// Up to this many places stay in the cache from tick to tick.
const CACHED_PLACES: usize = 16_384;
/// An agent with this many in its cell looks at this many cells far ahead.
const IN_A_CROWD: f32 = 3.0;
const FAR_LOOKS: u8 = 5;
/// The cells of this many walkers are fetched from memory together.
const AT_A_TIME: usize = 32;
/// These scatter the lines of cells over the table.
const LINE_MIXER: u32 = 0x9e37_79b1;
const SALT_MIXER: u32 = 0x85eb_ca6b;
const START_MIXER: u32 = 0xc2b2_ae35;

/// Agents of one stream follow one field, so they never meet head-on.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, NoUninit)]
#[repr(transparent)]
pub(super) struct Stream(pub u16);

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

/// The walkers in one cell. Lanes read it as four words.
#[derive(Clone, Copy, Serialize, Deserialize, NoUninit)]
#[repr(C)]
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

/// Eight walkers that read the traffic.
pub(super) struct Readers<S: Simd> {
    pub position: Wide3<S>,
    /// Their desired directions, as x and z.
    pub wish: [f32x8<S>; 2],
    pub streams: u32x8<S>,
    /// The lanes that count.
    pub are_reading: mask32x8<S>,
}

/// The tallies of eight cells. One that is empty, or all of its reader's stream, has no walkers.
struct Tallies<S: Simd> {
    /// With those of the reader's stream.
    all: f32x8<S>,
    count: f32x8<S>,
    /// How far their desired directions lead along the reader's, in sum.
    agreement: f32x8<S>,
    teams: u32x8<S>,
}

/// What lies round a point, for an agent that would pass it. Each walker there counts less the farther off it is.
pub(super) struct Outlook<S: Simd> {
    pub count: f32x8<S>,
    /// One that crosses the agent's way or stands adds 1, and one that comes against it 2.
    pub opposition: f32x8<S>,
    pub teams: u32x8<S>,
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
        for (bodies, steerings) in movers.bodies.chunks(AT_A_TIME).zip(movers.steerings.chunks(AT_A_TIME)) {
            let mut cells = [(0, 0); AT_A_TIME];
            for (body, cell) in bodies.iter().zip(&mut cells) {
                let at = body.position.xz() * self.scale;
                *cell = self.locate(IVec2::new(floor_small(at.x), floor_small(at.y)), storey(body.position));
                prefetch(&self.tallies, cell.0);
            }
            prefetch_whole(steerings, AT_A_TIME..2 * AT_A_TIME);
            for ((body, steering), cell) in bodies.iter().zip(steerings).zip(cells) {
                let settings = &groups[body.group].settings;
                if steering.gait == Gait::Walk && !body.flags.has(Flags::GONE | Flags::ASLEEP) && !settings.pickup {
                    self.add(body, steering, settings.team, cell);
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, body: &Body, steering: &SteeringState, team: u8, (place, check): (usize, u8)) {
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
        let line = (cell.y as u32).wrapping_add((storey as u32) << 20).wrapping_mul(LINE_MIXER);
        let start = (line ^ self.salt.wrapping_mul(SALT_MIXER)).wrapping_mul(START_MIXER);
        let key = (start >> 8).wrapping_add(cell.x as u32) as usize;
        (key & (self.tallies.len() - 1), (line >> 24) as u8 ^ (cell.x >> 8) as u8)
    }

    /// Whether the table outgrows the processor's nearer caches.
    #[inline(always)]
    pub(super) fn is_large(&self) -> bool {
        self.tallies.len() > CACHED_PLACES
    }

    /// Starts to fetch the cells that a reader at `position` needs first, if it looks `ahead`. The table must be in use.
    #[inline(always)]
    pub(super) fn prefetch(&self, position: Vec3, ahead: Vec2) {
        let cell_of = |at: Vec2| IVec2::new(floor_small(at.x), floor_small(at.y));
        let corner = cell_of((position.xz() + ahead) * self.scale - 0.5);
        for cell in [corner, corner + IVec2::Y] {
            let place = self.locate(cell, storey(position)).0;
            prefetch(&self.tallies, place);
            prefetch(&self.tallies, place + 1);
        }
        prefetch(&self.tallies, self.locate(cell_of(position.xz() * self.scale), storey(position)).0);
    }

    /// [`Self::locate`] for eight cells, and what is there.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, readers: &Readers<S>, x: f32x8<S>, z: f32x8<S>) -> Tallies<S> {
        let (zero, none) = (f32x8::splat(simd, 0.0), u32x8::splat(simd, 0));
        let (x, z, storey) = (whole(x), whole(z), whole(readers.position.y * (1.0 / STOREY) + 0.5));
        let line = (z + (storey << 20)) * LINE_MIXER;
        let start = (line ^ self.salt.wrapping_mul(SALT_MIXER)) * START_MIXER;
        let last = self.tallies.len() - 1;
        let places = readers.are_reading.select((start >> 8) + x, none).to_array();
        let [wish_x, wish_z, teams, rest] =
            gather(simd, map_lanes(places, |place| &self.tallies[place as usize & last]), 0);
        let (rest, streams) = (bits(rest), bits(rest) >> 16);
        let is_right = ((rest ^ line >> 24 ^ x >> 8) & 0xff).simd_eq(0);
        let is_other = streams.simd_ne(readers.streams) | streams.simd_eq(u32::from(Stream::MIXED.0));
        let count = (rest >> 8 & 0xff).bitcast::<i32x8<S>>().to_float::<f32x8<S>>();
        Tallies {
            all: is_right.select(count, zero),
            count: (is_right & is_other).select(count, zero),
            agreement: (is_right & is_other).select(wish_x * readers.wish[0] + wish_z * readers.wish[1], zero),
            teams: (is_right & is_other).select(bits(teams), none),
        }
    }

    /// What each reader would meet round the point that is `ahead` of it.
    #[inline(always)]
    pub(super) fn outlook<S: Simd>(&self, simd: S, readers: &Readers<S>, ahead: f32x8<S>) -> Outlook<S> {
        let zero = f32x8::splat(simd, 0.0);
        let mut outlook = Outlook { count: zero, opposition: zero, teams: u32x8::splat(simd, 0) };
        if self.is_uniform() {
            return outlook;
        }
        let x = (readers.position.x + readers.wish[0] * ahead) * self.scale - 0.5;
        let z = (readers.position.z + readers.wish[1] * ahead) * self.scale - 0.5;
        let (share_x, share_z) = (x - x.floor(), z - z.floor());
        for (z, weight_z) in [(z.floor(), -share_z + 1.0), (z.floor() + 1.0, share_z)] {
            for (x, weight_x) in [(x.floor(), -share_x + 1.0), (x.floor() + 1.0, share_x)] {
                let tallies = self.read(simd, readers, x, z);
                let weight = weight_x * weight_z;
                outlook.count += tallies.count * weight;
                outlook.opposition += (tallies.count - tallies.agreement) * weight;
                outlook.teams |= tallies.teams;
            }
        }
        outlook
    }

    /// How many come against each reader at the next few multiples of `stride`. It is 0 unless the reader is in a crowd
    /// itself, since one alone needs no early warning.
    #[inline(always)]
    pub(super) fn oncoming<S: Simd>(&self, simd: S, readers: &Readers<S>, stride: f32x8<S>) -> f32x8<S> {
        let zero = f32x8::splat(simd, 0.0);
        if self.is_uniform() {
            return zero;
        }
        let Wide3 { x, z, .. } = readers.position;
        let own = self.read(simd, readers, x * self.scale, z * self.scale);
        let readers = Readers { are_reading: readers.are_reading & own.all.simd_ge(IN_A_CROWD), ..*readers };
        let mut oncoming = zero;
        if readers.are_reading.any_true() {
            for strides in 1..=FAR_LOOKS {
                let ahead = stride * f32::from(strides);
                let (x, z) = (x + readers.wish[0] * ahead, z + readers.wish[1] * ahead);
                oncoming += (-self.read(simd, &readers, x * self.scale, z * self.scale).agreement).max(0.0);
            }
        }
        readers.are_reading.select(oncoming, zero)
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

/// [`floor_small`] for each lane.
#[inline(always)]
fn whole<S: Simd>(numbers: f32x8<S>) -> u32x8<S> {
    numbers.max(-4e6).min(4e6).floor().to_int::<i32x8<S>>().bitcast()
}
