//! Measuring the opening that a floor lies in: along both axes, and along both diagonals for gaps between corners.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::IVec2;

use crate::level::{Cell, Level, MAX_RUN, WAYS};

/// A floor that knows of no wall has none within this many cells along a diagonal.
const CLEAR_DIAGONAL: i32 = 5;
/// So a gap that is narrower than this has no such floor in its middle.
pub(super) const SEEN_GAP: i32 = 15;
/// A wall is followed for this many cells each way, to see whether it slants.
const STAIR_LINES: usize = 4;

/// Whether a body that needs `width` cells fits on the floor `cell`.
pub(super) fn admits(level: &Level, cell: Cell, width: i32) -> bool {
    // A slanted wall is baked as stairs, which take up to two cells from an opening. With height, one is allowed for.
    let allowance = if level.has_height() { 1 } else { 2 };
    is_as_wide_as(level, cell, width)
        || (width > 2 && is_as_wide_as(level, cell, width - allowance) && is_near_stairs(level, cell, width))
}

fn is_as_wide_as(level: &Level, cell: Cell, width: i32) -> bool {
    let across = |way: usize| {
        let before = run(level, cell, way, width - 1);
        before + run(level, cell, way + 1, width - 1 - before) + 1 >= width
    };
    let diagonal = |[x, z]: [usize; 2]| {
        let needed = ((width - 1) as f32 * FRAC_1_SQRT_2).ceil() as i32;
        let before = diagonal_run(level, cell, [x, z], needed - 1);
        before + diagonal_run(level, cell, [x ^ 1, z ^ 1], needed - 1 - before) + 1 >= needed
    };
    let has_no_corners = width <= 2 || (width <= SEEN_GAP && level.floor(cell).nearest_wall().is_none());
    across(0) && across(2) && (has_no_corners || (diagonal([0, 2]) && diagonal([0, 3])))
}

/// The floors between `cell` and a wall along `way`, or `most` if that is less. An edge with no wall is open.
#[inline]
fn run(level: &Level, mut cell: Cell, way: usize, most: i32) -> i32 {
    let mut length = 0;
    loop {
        let known = level.floor(cell).run(way);
        length += i32::from(known);
        if known < MAX_RUN || length >= most {
            return length.min(most);
        }
        let Some(next) = leap(level, cell, WAYS[way] * i32::from(MAX_RUN)) else { return most };
        cell = next;
    }
}

/// The same along the diagonal between two ways.
fn diagonal_run(level: &Level, mut cell: Cell, [x, z]: [usize; 2], most: i32) -> i32 {
    let mut length = 0;
    while length < most {
        let wall = level.floor(cell).nearest_wall();
        let via = |first, second| level.step(level.step(cell, first)?, second);
        let (next, stride) = match wall {
            None => (leap(level, cell, (WAYS[x] + WAYS[z]) * CLEAR_DIAGONAL), CLEAR_DIAGONAL),
            Some(_) => (via(x, z).or_else(|| via(z, x)), 1),
        };
        match next {
            Some(next) => cell = next,
            None if wall.is_some_and(|wall| wall.length_squared() <= 2) => return length,
            None => return most,
        }
        length += stride;
    }
    most
}

/// The floor at `offset` from `cell`, with no wall between: the one that is nearest in height, if a slope explains that.
fn leap(level: &Level, cell: Cell, offset: IVec2) -> Option<Cell> {
    let own = level.floor(cell);
    let expected = own.height_at(offset.as_vec2() * level.frame.cell);
    let floors = level.floors_in(cell.column + offset).filter(|(_, floor)| floor.usable());
    let rises = floors.map(|(cell, floor)| (cell, (floor.height - expected).abs()));
    let (next, rise) = rises.min_by(|a, b| a.1.total_cmp(&b.1))?;
    (rise <= offset.abs().max_element() as f32 * level.frame.cell).then_some(next)
}

/// Whether a wall that is baked as stairs lies within `width` of `cell`, or of a floor beside it.
fn is_near_stairs(level: &Level, cell: Cell, width: i32) -> bool {
    let mut cells = [cell].into_iter().chain((0..4).filter_map(|way| level.step(cell, way)));
    cells.any(|cell| {
        (0..4).any(|way| stairs(level, cell, [way, way ^ 2], width) + stairs(level, cell, [way, way ^ 3], width) >= 2)
    })
}

/// How often the wall that lies `towards` from `cell` steps aside by one cell, as it is followed `along`.
fn stairs(level: &Level, mut cell: Cell, [towards, along]: [usize; 2], width: i32) -> u32 {
    let most = width + STAIR_LINES as i32;
    let wall = |cell: Cell| cell.column.dot(WAYS[towards]) + run(level, cell, towards, most);
    if run(level, cell, towards, width) == width {
        return 0;
    }
    let mut last = wall(cell);
    let mut count = 0;
    for _ in 0..STAIR_LINES {
        let aside = |way: usize| level.step(level.step(cell, way)?, along);
        let Some(next) = level.step(cell, along).or_else(|| aside(towards ^ 1)).or_else(|| aside(towards)) else {
            break;
        };
        let here = wall(next);
        if (here - last).abs() > 1 {
            break;
        }
        count += u32::from(here != last);
        cell = next;
        last = here;
    }
    count
}
