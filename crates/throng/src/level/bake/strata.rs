//! The spans round a chunk in whole layers, from which each [`Window`](super::window::Window) is drawn.

use std::ops::Range;

use glam::IVec2;

use super::vicinity::Vicinity;
use crate::level::Frame;
use crate::level::chunk::Border;
use crate::level::frame::{SIDE, WAYS};

/// Columns of margin. Each pass reads one cell further than the one before it, and none reads past the margin.
pub(super) const MARGIN: i32 = 4;
const WIDTH: usize = (SIDE + 2 * MARGIN) as usize;
pub(super) const PLACES: usize = WIDTH * WIDTH;
/// From a place to the next along each of the six ways.
pub(super) const STRIDES: [isize; 6] = [-1, 1, -(WIDTH as isize), WIDTH as isize, 0, 0];

/// The place of a column, which counts from the chunk's corner.
#[inline(always)]
pub(super) fn place(column: IVec2) -> usize {
    (column.y + MARGIN) as usize * WIDTH + (column.x + MARGIN) as usize
}

/// Whether `column` is in the chunk or within `margin` of it.
#[inline(always)]
pub(super) fn is_within(column: IVec2, margin: i32) -> bool {
    column.min_element() >= -margin && column.max_element() < SIDE + margin
}

/// A span, and the empty layers over it.
pub(super) struct Stratum {
    pub place: u16,
    /// How many columns it is from the edge, up to 2.
    pub depth: u8,
    pub start: i32,
    pub end: i32,
    /// Where the next span starts.
    pub ceiling: i32,
    /// Below this layer, whatever is solid beside the floor is a step or a slope.
    pub low_end: i32,
    pub is_floor: bool,
    links: [Border; 4],
}

pub(super) struct Strata {
    starts: [u32; PLACES + 1],
    pub all: Vec<Stratum>,
    /// From the lowest top of a span to the highest.
    pub tops: Range<i32>,
}

impl Strata {
    pub fn new(vicinity: &Vicinity, frame: &Frame) -> Self {
        let (all, tops) = (Vec::with_capacity(3 * PLACES), Range { start: i32::MAX, end: 0 });
        let mut strata = Self { starts: [0; PLACES + 1], all, tops };
        for z in -MARGIN..SIDE + MARGIN {
            for column in (-MARGIN..SIDE + MARGIN).map(|x| IVec2::new(x, z)) {
                strata.add(vicinity, frame, column);
                strata.starts[place(column) + 1] = strata.all.len() as u32;
            }
        }
        for index in 0..strata.all.len() {
            let own = &strata.all[index];
            strata.tops = strata.tops.start.min(own.end)..strata.tops.end.max(own.end + 1);
            if own.is_floor && own.depth > 0 && strata.is_flanked(own) {
                strata.all[index].low_end = strata.walkable_height(own).unwrap_or(own.end);
            }
        }
        strata
    }

    #[inline(always)]
    fn add(&mut self, vicinity: &Vicinity, frame: &Frame, column: IVec2) {
        let ((spans, floors), first) = (vicinity.column(column), self.all.len());
        let depth = u8::from(is_within(column, MARGIN - 1)) + u8::from(is_within(column, MARGIN - 2));
        for (span, floor) in spans.iter().zip(floors) {
            let (Range { start, end }, place) = (span.layers(frame), place(column) as u16);
            if let Some(under) = self.all[first..].last_mut() {
                under.ceiling = start;
            }
            let (is_floor, links) = (floor.usable(), floor.links);
            self.all.push(Stratum { place, depth, start, end, ceiling: i32::MAX / 2, low_end: end, is_floor, links });
        }
    }

    #[inline(always)]
    fn range(&self, place: usize) -> Range<usize> {
        self.starts[place] as usize..self.starts[place + 1] as usize
    }

    #[inline(always)]
    pub fn at(&self, place: usize) -> &[Stratum] {
        &self.all[self.range(place)]
    }

    #[inline(always)]
    fn beside(&self, own: &Stratum, stride: isize) -> &[Stratum] {
        self.at(usize::from(own.place).wrapping_add_signed(stride))
    }

    /// Whether anything solid is beside the empty layers over `own`.
    #[inline(always)]
    fn is_flanked(&self, own: &Stratum) -> bool {
        let flanks = |next: &Stratum| (next.end > own.end) & (next.start < own.ceiling);
        // The columns before and after lie round its own, whose strata never flank it.
        let at = usize::from(own.place);
        let row = &self.all[self.starts[at - 1] as usize..self.starts[at + 2] as usize];
        row.iter().any(flanks) || STRIDES[2..4].iter().any(|&way| self.beside(own, way).iter().any(flanks))
    }

    /// The first layer above every floor that the floor `own` steps to, straight or round a corner. Beside a wall
    /// there is none, so that the wall is climbable from its foot.
    fn walkable_height(&self, own: &Stratum) -> Option<i32> {
        let step = |from: &Stratum, way: usize| Some(&self.beside(from, STRIDES[way])[from.links[way].as_step()?]);
        let height = |reached: Option<&Stratum>, stride: isize| {
            let is_open = || !self.beside(own, stride).iter().any(|next| (next.start..next.end).contains(&own.end));
            reached.map(|floor| floor.end).or_else(|| is_open().then_some(own.end))
        };
        let mut highest = own.end;
        for (way, &stride) in STRIDES[..WAYS.len()].iter().enumerate() {
            let next = step(own, way);
            highest = highest.max(height(next, stride)?);
            for turn in if way < 2 { 2..4 } else { 0..0 } {
                highest = highest.max(height(next.and_then(|next| step(next, turn)), stride + STRIDES[turn])?);
            }
        }
        Some(highest)
    }
}
