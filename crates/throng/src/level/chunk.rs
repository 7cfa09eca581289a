//! What a level stores for each chunk: solid spans, the floors on top of them, and the walls beside them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::frame::{COLUMNS, Frame, GRAZE};
use super::packed::Packed;
use crate::math::Direction;

/// The most spans in one column.
pub(crate) const MAX_LAYERS: usize = 126;
/// Steps of a stored slope that make a rise of 1 in 1.
pub(crate) const SLOPE_STEPS: f32 = 32.0;
/// Steps of a stored headroom that make a cell.
pub(crate) const HEADROOM_STEPS: f32 = 4.0;
/// The longest stored run to a wall. It stands for "no wall this way".
pub(crate) const MAX_RUN: u8 = 15;

/// A solid stretch of one column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub bottom: f32,
    pub top: f32,
    /// The rise of the top surface along x and z.
    pub slope: [i8; 2],
    /// Whether the top surface is gentle enough to stand on.
    pub gentle: bool,
    /// What that surface multiplies a route's cost by. At 0 it cannot be stood on.
    pub cost: u8,
}

impl Span {
    /// The layers of cells that the span touches: at least one.
    pub fn layers(&self, frame: &Frame) -> Range<i32> {
        let end = frame.layer_above(self.top);
        frame.layer(self.bottom + GRAZE * frame.cell).min(end - 1)..end
    }
}

/// Items of a chunk, ordered by column and then upwards. Clones share their storage.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stacks<T> {
    pub(super) starts: Arc<[u32; COLUMNS + 1]>,
    pub items: Arc<[T]>,
}

/// Open ground has one item in each column. Sharing its table keeps that table in the cache.
static ONE_EACH: LazyLock<Arc<[u32; COLUMNS + 1]>> =
    LazyLock::new(|| Arc::new(std::array::from_fn(|column| column as u32)));

impl<T> Default for Stacks<T> {
    fn default() -> Self {
        static NONE: LazyLock<Arc<[u32; COLUMNS + 1]>> = LazyLock::new(|| Arc::new([0; COLUMNS + 1]));
        Self { starts: NONE.clone(), items: Arc::default() }
    }
}

impl<T> Stacks<T> {
    /// Calls `fill` for each column in turn to push that column's items.
    pub fn build(mut fill: impl FnMut(usize, &mut Vec<T>)) -> Self {
        let (mut starts, mut items) = ([0; COLUMNS + 1], Vec::with_capacity(COLUMNS));
        for column in 0..COLUMNS {
            fill(column, &mut items);
            starts[column + 1] = items.len() as u32;
        }
        if items.is_empty() {
            return Self::default();
        }
        Self { starts: if starts == **ONE_EACH { ONE_EACH.clone() } else { Arc::new(starts) }, items: items.into() }
    }

    #[inline(always)]
    pub fn range(&self, column: usize) -> Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    /// Starts to fetch what [`Self::range`] reads.
    #[inline(always)]
    pub fn prefetch(&self, column: usize) {
        crate::math::prefetch(&self.starts[..], column);
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> &[T] {
        &self.items[self.range(column)]
    }

    pub fn has_one_each(&self) -> bool {
        Arc::ptr_eq(&self.starts, &ONE_EACH)
    }

    /// The column and index of every item, in order.
    pub fn places(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        (0..COLUMNS).flat_map(|column| self.range(column).map(move |index| (column, index)))
    }

    /// Its storage, as [`Chunk::storage`] gives it.
    fn storage(&self) -> [(usize, usize); 2] {
        [storage(&self.starts), storage(&self.items)]
    }
}

fn storage<T: ?Sized>(shared: &Arc<T>) -> (usize, usize) {
    (Arc::as_ptr(shared).addr(), size_of_val(&**shared))
}

/// What lies one column away from a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Border(u8);

impl Border {
    /// Solid, too steep or too low to enter.
    pub const WALL: Self = Self(127);
    /// Open air with no floor near enough below.
    pub const CLIFF: Self = Self(126);

    /// A floor that can be walked to and back from, by its place in its column.
    pub fn step(layer: usize) -> Self {
        Self(layer as u8)
    }

    /// A floor that can be dropped to.
    pub fn drop(layer: usize) -> Self {
        Self(layer as u8 | 128)
    }

    #[inline(always)]
    pub fn as_step(self) -> Option<usize> {
        (usize::from(self.0) < MAX_LAYERS).then_some(self.0.into())
    }

    #[inline(always)]
    pub fn as_drop(self) -> Option<usize> {
        (self.0 >= 128).then_some(usize::from(self.0 & 127))
    }
}

/// The top of a span, as a walker needs it: all in a quarter of a cache line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(16))]
pub(crate) struct Floor {
    /// The true height at the middle of the column.
    pub height: f32,
    pub links: [Border; 4],
    pub slope: [i8; 2],
    /// The nearest wall column, from this one; zero if none is near.
    pub wall: [i8; 2],
    /// For each way, in four bits, the columns between this one and a wall.
    pub runs: u16,
    /// Room above, in [`HEADROOM_STEPS`], rounded up. 255 is any amount.
    pub headroom: u8,
    /// What it multiplies a route's cost by, or 0 if nothing can stand here.
    pub cost: u8,
}

impl Floor {
    /// Nowhere to stand.
    pub const NONE: Self = Self {
        height: 0.0,
        links: [Border::WALL; 4],
        slope: [0; 2],
        wall: [0; 2],
        runs: u16::MAX,
        headroom: 0,
        cost: 0,
    };

    /// Whether anything can stand here.
    #[inline(always)]
    pub fn usable(&self) -> bool {
        self.cost != 0
    }

    #[inline(always)]
    pub fn run(&self, way: usize) -> u8 {
        (self.runs >> (way * 4)) as u8 & MAX_RUN
    }

    /// Its slope and nearest wall, as four bytes.
    #[inline(always)]
    pub fn shape(&self) -> u32 {
        u32::from_le_bytes([self.slope[0], self.slope[1], self.wall[0], self.wall[1]].map(|part| part as u8))
    }

    /// Itself with the height of its middle, if it has that of its highest corner.
    #[inline]
    pub fn lowered(self, cell: f32) -> Self {
        Self { height: self.height - self.gradient().abs().element_sum() * cell * 0.5, ..self }
    }

    /// Whether all four links are steps.
    #[inline(always)]
    pub fn steps_every_way(&self) -> bool {
        let links = u32::from_le_bytes(self.links.map(|link| link.0));
        // A byte is a step if neither it nor it plus two has the top bit set.
        (links | links.wrapping_add(0x0202_0202)) & 0x8080_8080 == 0
    }

    #[inline(always)]
    pub fn gradient(&self) -> Vec2 {
        Vec2::from_array(self.slope.map(f32::from)) * (1.0 / SLOPE_STEPS)
    }

    /// The height at `from_center` metres from the middle of the column.
    #[inline(always)]
    pub fn height_at(&self, from_center: Vec2) -> f32 {
        self.height + self.gradient().dot(from_center)
    }

    #[inline(always)]
    pub fn nearest_wall(&self) -> Option<IVec2> {
        (self.wall != [0; 2]).then(|| IVec2::from_array(self.wall.map(i32::from)))
    }
}

/// An empty cell beside, under or round the edge of something solid, where a climber can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wall {
    pub layer: u16,
    /// Points away from the surface.
    pub normal: Direction,
    /// Empty cells from the surface to whatever faces it, up to [`MAX_RUN`] + 1.
    pub room: u8,
}

/// The blocks of a coarse grid that hold anything solid, as ranges of block layers for each column of blocks.
pub(crate) type Blocks = Stacks<[u16; 2]>;

/// Only the passes of a bake, which open it first, and what has no use for terrain read its spans and floors directly.
#[derive(Clone, Debug, Default)]
pub(crate) struct Chunk {
    pub spans: Stacks<Span>,
    /// One for each span.
    pub floors: Arc<[Floor]>,
    /// Terrain holds both here instead. Its spans then have their table, and no items.
    pub(super) packed: Option<Arc<Packed>>,
    pub walls: Stacks<Wall>,
    pub sight: Blocks,
    pub flight: Blocks,
}

const _: () = assert!(size_of::<Chunk>() <= Chunk::BYTES);

impl Chunk {
    /// What an empty one counts as against a memory limit. Machines of 32 and 64 bits then accept the same levels.
    pub const BYTES: usize = 120;

    #[inline(always)]
    pub fn floor_count(&self) -> usize {
        if self.packed.is_some() { COLUMNS } else { self.floors.len() }
    }

    #[inline(always)]
    pub fn floor(&self, index: usize) -> Option<Floor> {
        match self.floors.get(index) {
            Some(floor) => Some(*floor),
            None => Some(self.packed.as_ref().filter(|_| index < COLUMNS)?.floor(index)),
        }
    }

    /// Where a floor's links, walls and runs lie, and its slope, without reading them.
    #[inline(always)]
    pub fn locate(&self, index: usize) -> Option<(&Floor, &[i8; 2])> {
        match self.floors.get(index) {
            Some(floor) => Some((floor, &floor.slope)),
            None => Some(self.packed.as_ref().filter(|_| index < COLUMNS)?.parts(index)),
        }
    }

    pub fn all_floors(&self) -> impl Iterator<Item = Floor> {
        (0..self.floor_count()).filter_map(|index| self.floor(index))
    }

    /// Whether any floor passes `test`, which must not look at its height or its slope.
    pub fn has_floor(&self, test: impl Fn(&Floor) -> bool) -> bool {
        self.floors.iter().any(&test) || self.packed.as_ref().is_some_and(|packed| packed.kinds_of_floor().any(test))
    }

    #[inline(always)]
    pub fn span(&self, index: usize) -> Span {
        match self.spans.items.get(index) {
            Some(span) => *span,
            None => self.packed.as_ref().expect("the index is of a span").span(index),
        }
    }

    pub fn all_spans(&self) -> Cow<'_, Stacks<Span>> {
        let unpacked =
            |packed: &Arc<Packed>| Cow::Owned(Stacks::build(|column, spans| spans.push(packed.span(column))));
        self.packed.as_ref().map_or(Cow::Borrowed(&self.spans), unpacked)
    }

    /// Whether it has the very storage of `other`, and so the same spans.
    pub fn shares_spans(&self, other: &Self) -> bool {
        let packed = |chunk: &Self| chunk.packed.as_ref().map(Arc::as_ptr);
        Arc::ptr_eq(&self.spans.items, &other.spans.items) && packed(self) == packed(other)
    }

    /// Whether it has the very floors of `other`.
    pub fn shares_floors(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.floors, &other.floors) && self.packed.is_none() && other.packed.is_none()
    }

    /// Lays its spans and floors out plainly.
    pub fn open(&mut self) {
        if self.packed.is_some() {
            (self.spans, self.floors, self.packed) = (self.all_spans().into_owned(), self.all_floors().collect(), None);
        }
    }

    pub fn pack(&mut self, cell: f32) {
        if let Some(packed) = self.packed.is_none().then(|| Packed::new(&self.spans, &self.floors, cell)).flatten() {
            (self.spans.items, self.floors, self.packed) = (Arc::default(), Arc::default(), Some(Arc::new(packed)));
        }
    }

    /// The address and size of each of its allocations, which other chunks may share.
    pub fn storage(&self) -> impl Iterator<Item = (usize, usize)> {
        let stacks = [self.spans.storage(), self.walls.storage(), self.sight.storage(), self.flight.storage()];
        let packed = self.packed.as_ref().map(|packed| (Arc::as_ptr(packed).addr(), packed.bytes()));
        stacks.into_iter().flatten().chain([storage(&self.floors)]).chain(packed)
    }
}

/// A floor or a wall cell. Within a chunk the floors are numbered first and the walls after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub column: IVec2,
    pub chunk: u32,
    pub index: u32,
}
