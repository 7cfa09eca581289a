//! A chunk and the eight round it, which is all that a pass reads.

use glam::IVec2;

use crate::level::Level;
use crate::level::chunk::{Floor, Span};
use crate::level::frame::{COLUMNS, Frame, SIDE, WAYS, local};

/// `chunk` and the eight round it, row by row. There are none outside the level.
pub(super) fn chunks_round(frame: &Frame, chunk: u32) -> [Option<u32>; 9] {
    let corner = frame.corner(chunk);
    std::array::from_fn(|place| frame.chunk(corner + (IVec2::new(place as i32 % 3, place as i32 / 3) - 1) * SIDE))
}

/// Which of [`chunks_round`] has `column`, which counts from the corner of the middle one.
#[inline(always)]
pub(super) fn part_of(column: IVec2) -> usize {
    ((column.y >> 4) * 3 + (column.x >> 4) + 4) as usize
}

/// Its columns count from the corner of the middle chunk. Those outside the level are empty.
pub(super) struct Vicinity<'a>([Part<'a>; 9]);

#[derive(Clone, Copy)]
struct Part<'a> {
    starts: &'a [u32; COLUMNS + 1],
    spans: &'a [Span],
    floors: &'a [Floor],
}

impl<'a> Vicinity<'a> {
    /// All nine chunks must be open, and have their floors.
    pub fn of(level: &'a Level, chunk: u32) -> Self {
        Self(chunks_round(&level.frame, chunk).map(|near| {
            near.map_or(Part { starts: &[0; COLUMNS + 1], spans: &[], floors: &[] }, |near| {
                let data = &level.chunks[near as usize];
                Part { starts: &data.spans.starts, spans: &data.spans.items, floors: &data.floors }
            })
        }))
    }

    #[inline(always)]
    fn part(&self, column: IVec2) -> &Part<'a> {
        &self.0[part_of(column)]
    }

    /// The spans of `column`, and the floor on each.
    #[inline(always)]
    pub fn column(&self, column: IVec2) -> (&'a [Span], &'a [Floor]) {
        let (part, at) = (self.part(column), local(column));
        let range = part.starts[at] as usize..part.starts[at + 1] as usize;
        (&part.spans[range.clone()], &part.floors[range])
    }

    /// The floor that one step along `way` leads to from `floor` in `column`.
    #[inline(always)]
    pub fn step(&self, column: IVec2, floor: &Floor, way: usize) -> Option<(IVec2, &'a Floor)> {
        let (layer, next) = (floor.links[way].as_step()?, column + WAYS[way]);
        let part = self.part(next);
        Some((next, &part.floors[part.starts[local(next)] as usize + layer]))
    }

    /// All the floors of the chunk that `column` is in.
    pub fn floors_of(&self, column: IVec2) -> &'a [Floor] {
        self.part(column).floors
    }

    /// Whether any of its floors passes `test`. Chunks that share their floors are looked at once.
    pub fn has_floor(&self, test: impl Fn(&Floor) -> bool) -> bool {
        let is_new =
            |place: usize| self.0[..place].iter().all(|other| !std::ptr::eq(other.floors, self.0[place].floors));
        (0..self.0.len()).any(|place| is_new(place) && self.0[place].floors.iter().any(&test))
    }
}
