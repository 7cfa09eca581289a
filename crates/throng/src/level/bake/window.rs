//! A chunk and a margin round it as whole cells, 64 layers at a time, for the passes that find where climbers can be.
//!
//! A column's cells are the bits of a word, from the bottom up, so a pass decides a whole column in a few operations.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{IVec2, IVec3, Vec3};

use super::rooms;
use super::strata::Strata;
use crate::level::chunk::{Stacks, Wall};
use crate::level::frame::{DOWN, SIDE, UP, offset};
use crate::math::Direction;

/// Columns of margin. Each pass reads one cell further than the one before it, and none reads past the margin.
const MARGIN: i32 = 4;
const WIDTH: usize = (SIDE + 2 * MARGIN) as usize;
const PLACES: usize = WIDTH * WIDTH;
/// From a place to the next along each of the six ways.
const STRIDES: [isize; 6] = [-1, 1, -(WIDTH as isize), WIDTH as isize, 0, 0];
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

/// A column's cells as its strata give them.
#[derive(Clone, Copy, Default)]
struct Shaft {
    solid: u64,
    /// Empty, with something solid further down.
    empty: u64,
    /// Those of the empty cells that are over a usable floor, and the lowest over each.
    over_floor: u64,
    floor: u64,
}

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

pub(super) struct Window {
    /// The layer of bit 0.
    base: i32,
    /// These three are by [`place`].
    shafts: Vec<Shaft>,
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

/// The place of a column, which counts from the chunk's corner.
#[inline(always)]
fn place(column: IVec2) -> usize {
    ((column.y + MARGIN) * WIDTH as i32 + column.x + MARGIN) as usize
}

/// Whether `column` is in the chunk or within `margin` of it.
#[inline(always)]
fn is_within(column: IVec2, margin: i32) -> bool {
    column.min_element() >= -margin && column.max_element() < SIDE + margin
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

impl Default for Window {
    fn default() -> Self {
        let (shafts, columns) = (vec![Shaft::default(); PLACES], vec![Column::default(); PLACES]);
        Self { base: 0, shafts, columns, normals: vec![[0; 64]; PLACES], active: Vec::with_capacity(PLACES) }
    }
}

impl Window {
    /// The cells from `layer` up.
    #[inline(always)]
    fn from(&self, layer: i32) -> u64 {
        let bit = layer - self.base;
        // Each is all ones or all zeros. Branches here would often be guessed wrong.
        let (is_below, is_below_top) = (i64::from(bit >> 31) as u64, i64::from((bit - 64) >> 31) as u64);
        (u64::MAX.wrapping_shl(bit as u32) | is_below) & is_below_top
    }

    #[inline(always)]
    pub fn cells(&self, layers: Range<i32>) -> u64 {
        self.from(layers.start) & !self.from(layers.end)
    }

    /// Starts over with the [`LAYERS`] layers from `first`.
    pub fn draw(&mut self, strata: &Strata, first: i32) {
        self.base = first - OVERLAP;
        self.draw_shafts(strata);
        self.active.clear();
        for z in 1 - MARGIN..SIDE + MARGIN - 1 {
            for column in (1 - MARGIN..SIDE + MARGIN - 1).map(|x| IVec2::new(x, z)) {
                let at = place(column);
                self.columns[at] = self.column(strata, column);
                if self.columns[at].candidates != 0 {
                    self.active.push(at);
                }
            }
        }
    }

    fn draw_shafts(&mut self, strata: &Strata) {
        self.shafts.fill(Shaft::default());
        strata.for_each_row(MARGIN, |origin, row| {
            for stratum in row {
                let (solid, empty) = (self.cells(stratum.start..stratum.end), self.cells(stratum.end..stratum.ceiling));
                let over_floor = empty * u64::from(stratum.is_floor);
                let lowest = (over_floor & over_floor.wrapping_neg()) * u64::from(stratum.end >= self.base);
                let shaft = &mut self.shafts[place(origin + IVec2::X * i32::from(stratum.x))];
                (shaft.solid, shaft.empty) = (shaft.solid | solid, shaft.empty | empty);
                (shaft.over_floor, shaft.floor) = (shaft.over_floor | over_floor, shaft.floor | lowest);
            }
        });
    }

    #[inline(always)]
    fn column(&self, strata: &Strata, column: IVec2) -> Column {
        let at = place(column);
        let Shaft { empty, over_floor, floor, .. } = self.shafts[at];
        let row = |middle: usize| self.shafts[middle - 1..middle + 2].iter().fold(0, |all, shaft| all | shaft.solid);
        let near = row(next(at, 2)) | row(at) | row(next(at, 3));
        let air = empty & !floor & (near | near << 1 | near >> 1);
        let solid = |way| align(self.shafts[next(at, way)].solid, way);
        let flanked = over_floor & (solid(0) | solid(1) | solid(2) | solid(3));
        let low = if flanked != 0 && air != 0 { self.beside_steps(strata, column, flanked) } else { 0 };
        let faces = [solid(0) & !low, solid(1) & !low, solid(2) & !low, solid(3) & !low, solid(DOWN), solid(UP)];
        Column { floor, air, candidates: if is_within(column, MARGIN - 2) { air } else { 0 }, wall: 0, faces }
    }

    /// The cells of `column` whose solid neighbours are steps or slopes, over the floors that have `flanked` cells.
    fn beside_steps(&self, strata: &Strata, column: IVec2, flanked: u64) -> u64 {
        let floors = strata.at(column).iter().filter(|own| flanked & self.cells(own.end..own.ceiling) != 0);
        floors.fold(0, |all, own| all | self.cells(own.end..strata.low_end(column, own)))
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
    pub fn walls<N: Fn(usize) -> Direction>(&self, strata: &Strata, normals: impl Fn(usize) -> N) -> Stacks<Wall> {
        Stacks::build(|local, walls| {
            let (column, at) = (offset(local), place(offset(local)));
            let cells = self.columns[at].wall & u64::MAX << OVERLAP & u64::MAX >> OVERLAP;
            if cells != 0 {
                let rooms = rooms::measure(self, strata, column, self.columns[at].faces.map(|faces| faces & cells));
                let normal = normals(at);
                let wall = |bit| Wall { layer: (self.base + bit as i32) as u16, normal: normal(bit), room: rooms[bit] };
                bits(cells).for_each(|bit| walls.push(wall(bit)));
            }
        })
    }

    /// The solid cells of any column of the `strata`.
    #[inline(always)]
    pub fn solid(&self, strata: &Strata, column: IVec2) -> u64 {
        if is_within(column, MARGIN) {
            return self.shafts[place(column)].solid;
        }
        strata.at(column).iter().fold(0, |all, stratum| all | self.cells(stratum.start..stratum.end))
    }
}
