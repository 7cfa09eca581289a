//! A chunk and a margin round it as whole cells, 64 layers at a time, for the passes that find where climbers can be.
//!
//! A column's cells are the bits of a word, from the bottom up, so a pass decides a whole column in a few operations.

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use glam::{IVec2, IVec3, Vec3};

use super::strata::{MARGIN, PLACES, STRIDES, Strata, is_within, place};
use super::vicinity::Vicinity;
use crate::level::chunk::{MAX_RUN, Stacks, Wall};
use crate::level::frame::{DOWN, Frame, SIDE, UP, WAYS, offset};
use crate::math::Direction;

/// Layers of margin, below and above.
const OVERLAP: i32 = 4;
/// The layers that one window decides.
pub(super) const LAYERS: i32 = 64 - 2 * OVERLAP;

/// Which way is away from a surface, in ten bits an axis, so that up to seven add as one number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Normal(pub i32);

impl Normal {
    /// `direction` may have any length.
    pub fn new(direction: Vec3) -> Self {
        let [x, y, z] = Direction::new(crate::math::unit(direction) * (72.0 / 127.0)).0.map(i32::from);
        Self(x + (y << 10) + (z << 20))
    }

    pub fn get(self) -> Vec3 {
        let raised = self.0 + (512 | 512 << 10 | 512 << 20);
        Vec3::from_array([0, 10, 20].map(|shift| ((raised >> shift & 1023) - 512) as f32))
    }
}

/// A sum of directions with whole parts from -4 to 4, as one number. Such numbers add as the directions do.
#[derive(Clone, Copy)]
pub(super) struct Away(i32);

impl Away {
    pub const fn new(direction: IVec3) -> Self {
        Self(direction.x + 9 * direction.y + 81 * direction.z)
    }
}

/// The normal of each [`Away`], with that of no direction in the middle.
static NORMALS: LazyLock<[Normal; 729]> = LazyLock::new(|| {
    std::array::from_fn(|index| Normal::new(Vec3::from_array([1, 9, 81].map(|unit| (index / unit % 9) as f32 - 4.0))))
});

/// The columns along a side of the square that a chunk's cells look across for their room.
const ROOM_WIDTH: i32 = SIDE + 2 * MAX_RUN as i32;

/// What is known of a column's cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    /// The first empty cell over a usable floor.
    pub floor: u64,
    /// Empty and within one cell of something solid, with something solid further down and no floor of its own.
    pub air: u64,
    /// The air where a wall cell may be, which is not at the window's edge.
    candidates: u64,
    pub wall: u64,
    /// For each of the six ways, the cells that have something to climb next to them.
    pub faces: [u64; 6],
}

pub(super) struct Window<'a> {
    strata: &'a Strata,
    /// The layer of bit 0.
    base: i32,
    /// These three are by the places of the strata.
    solid: [u64; PLACES],
    pub columns: Vec<Column>,
    /// Only those of wall cells are meant.
    pub normals: Vec<[i32; 64]>,
    /// The columns that have candidates.
    active: Vec<usize>,
}

/// The numbers of the bits that are set, ascending.
pub(super) fn bits(mut cells: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (cells != 0).then(|| cells.trailing_zeros() as usize);
        cells &= cells.wrapping_sub(1);
        bit
    })
}

/// The column next to `at` along one of the six ways, which is itself for the last two.
#[inline(always)]
pub(super) fn next(at: usize, way: usize) -> usize {
    at.wrapping_add_signed(STRIDES[way])
}

/// Moves the cells of the column that lies along `way` to the bits of the cells that they are next to.
#[inline(always)]
fn align(cells: u64, way: usize) -> u64 {
    match way {
        DOWN => cells << 1,
        UP => cells >> 1,
        _ => cells,
    }
}

impl<'a> Window<'a> {
    pub fn new(strata: &'a Strata) -> Self {
        let (columns, normals) = (vec![Column::default(); PLACES], vec![[0; 64]; PLACES]);
        Self { strata, base: 0, solid: [0; PLACES], columns, normals, active: Vec::with_capacity(PLACES) }
    }

    /// The cells of `layers`.
    #[inline(always)]
    fn cells(&self, layers: Range<i32>) -> u64 {
        let from = |layer: i32| u64::MAX.checked_shl((layer - self.base).max(0) as u32).unwrap_or(0);
        from(layers.start) & !from(layers.end)
    }

    /// Starts over with the [`LAYERS`] layers from `first`.
    pub fn draw(&mut self, first: i32) {
        (self.base, self.solid) = (first - OVERLAP, [0; PLACES]);
        self.active.clear();
        for stratum in &self.strata.all {
            self.solid[usize::from(stratum.place)] |= self.cells(stratum.start..stratum.end);
        }
        for column in self.strata.all.chunk_by(|a, b| a.place == b.place).filter(|column| column[0].depth > 0) {
            let (at, mut floor, mut air) = (usize::from(column[0].place), 0, 0);
            for stratum in column {
                let empty = self.cells(stratum.end..stratum.ceiling);
                let lowest = empty
                    & empty.wrapping_neg()
                    & 0_u64.wrapping_sub((stratum.is_floor && stratum.end >= self.base).into());
                (floor, air) = (floor | lowest, air | empty & !lowest);
            }
            let row = |middle: usize| self.solid[middle - 1..middle + 2].iter().fold(0, |all, cells| all | cells);
            let near = row(next(at, 2)) | row(at) | row(next(at, 3));
            air &= near | near << 1 | near >> 1;
            let (candidates, mut faces) = (if column[0].depth > 1 { air } else { 0 }, [0; 6]);
            if air != 0 {
                let low = column.iter().fold(0, |all, own| all | self.cells(own.end..own.low_end.min(own.ceiling)));
                let solid = |way| align(self.solid[next(at, way)], way);
                faces = [solid(0) & !low, solid(1) & !low, solid(2) & !low, solid(3) & !low, solid(DOWN), solid(UP)];
                if candidates != 0 {
                    self.active.push(at);
                }
            }
            self.columns[at] = Column { floor, air, candidates, wall: 0, faces };
        }
    }

    /// The cells of the column `at` whose neighbour along `way` is among the `cells` of its own column.
    #[inline(always)]
    pub fn beside(&self, at: usize, way: usize, cells: impl Fn(&Column) -> u64) -> u64 {
        align(cells(&self.columns[next(at, way)]), way)
    }

    /// The normal of the cell next to `bit` of the column `at`, along `way`.
    #[inline(always)]
    pub fn normal_beside(&self, at: usize, bit: usize, way: usize) -> Normal {
        Normal(self.normals[next(at, way)][bit.wrapping_add_signed([0, 0, 0, 0, -1, 1][way]) % 64])
    }

    /// Each column that has candidates which are no walls yet, with those cells.
    pub fn free(&self) -> impl Iterator<Item = (usize, u64)> {
        let all = self.active.iter().map(|&at| (at, self.columns[at].candidates & !self.columns[at].wall));
        all.filter(|&(_, free)| free != 0)
    }

    /// Each column that has wall cells.
    pub fn walled(&self) -> impl Iterator<Item = usize> {
        self.active.iter().copied().filter(|&at| self.columns[at].wall != 0)
    }

    /// Makes wall cells of the free candidates in any of a column's `sets`, with the sum of those sets' normals.
    #[inline(always)]
    pub fn add_walls<const N: usize>(&mut self, sets: impl Fn(&Self, usize) -> [(u64, Away); N]) {
        let table = &*NORMALS;
        for &at in &self.active {
            let free = self.columns[at].candidates & !self.columns[at].wall;
            if free == 0 {
                continue;
            }
            let sets = sets(self, at);
            let mut left = free & sets.iter().fold(0, |all, set| all | set.0);
            self.columns[at].wall |= left;
            // Up a wall, most cells are in the same sets as the first.
            while left != 0 {
                let (first, mut alike, mut sum) = (left.trailing_zeros(), left, table.len() as i32 / 2);
                for (cells, away) in &sets {
                    // All ones, or all zeros.
                    let is_in = -((cells >> first & 1) as i64);
                    (alike, sum) = (alike & !(cells ^ is_in as u64), sum + (away.0 & is_in as i32));
                }
                let (normals, normal) = (&mut self.normals[at], table[sum as usize]);
                bits(alike).for_each(|bit| normals[bit] = normal.0);
                left &= !alike;
            }
        }
    }

    /// The wall cells of the chunk itself. `normals` gives those of a column, by their bits.
    pub fn walls<N: Fn(usize) -> Direction>(
        &self,
        vicinity: &Vicinity,
        frame: &Frame,
        normals: impl Fn(usize) -> N,
    ) -> Stacks<Wall> {
        // Many columns look at the same ones beyond the margin.
        let beyond = vec![Cell::new(None); ROOM_WIDTH.pow(2) as usize];
        let solid = |column: IVec2| {
            if is_within(column, MARGIN) {
                return self.solid[place(column)];
            }
            let known = &beyond[(column + i32::from(MAX_RUN)).dot(IVec2::new(1, ROOM_WIDTH)) as usize];
            let find = || vicinity.column(column).0.iter().fold(0, |all, span| all | self.cells(span.layers(frame)));
            let cells = known.get().unwrap_or_else(find);
            known.set(Some(cells));
            cells
        };
        Stacks::build(|local, walls| {
            let (column, at) = (offset(local), place(offset(local)));
            let cells = self.columns[at].wall & u64::MAX << OVERLAP & u64::MAX >> OVERLAP;
            if cells != 0 {
                let (rooms, normal) = (self.rooms(column, cells, solid), normals(at));
                walls.reserve(cells.count_ones() as usize);
                for bit in bits(cells) {
                    walls.push(Wall { layer: (self.base + bit as i32) as u16, normal: normal(bit), room: rooms[bit] });
                }
            }
        })
    }

    /// For each of `cells`, the least number of empty cells in a row from there, away from anything that it faces.
    fn rooms(&self, column: IVec2, cells: u64, solid: impl Fn(IVec2) -> u64) -> [u8; 64] {
        let at = place(column);
        let (mut rooms, faces) = ([MAX_RUN + 1; 64], self.columns[at].faces.map(|faces| faces & cells));
        for (way, mut open) in faces.into_iter().take(DOWN).enumerate() {
            let (mut distance, mut ahead) = (1, column - WAYS[way]);
            while open != 0 && distance <= MAX_RUN {
                let met = open & solid(ahead);
                bits(met).for_each(|bit| rooms[bit] = rooms[bit].min(distance));
                (open, distance, ahead) = (open & !met, distance + 1, ahead - WAYS[way]);
            }
        }
        // Air that faces down or up is at an end of a gap.
        for bit in bits(faces[DOWN] | faces[UP]) {
            let layer = self.base + bit as i32;
            let mut gaps = self.strata.at(at).iter().map(|stratum| stratum.end..stratum.ceiling);
            let Range { start, end } = gaps.find(|gap| gap.contains(&layer)).expect("air is in a gap");
            rooms[bit] = i32::from(rooms[bit]).min(end - start) as u8;
        }
        rooms
    }
}
