//! Clearance: how far each floor is from walls, so that bodies keep clear of them and large ones know where they fit.

use glam::IVec2;

use crate::level::Level;
use crate::level::chunk::{Border, Cell, Floor, MAX_RUN};
use crate::level::frame::{WAYS, offset};

/// How many columns away a change of spans can change a floor: a run, after a link and the removal of a floor.
pub(super) const REACH: i32 = MAX_RUN as i32 + 2;
/// The nearest wall is looked for within this many columns.
pub(super) const NEAREST: i32 = 8;

/// For each floor and way, the columns that lie between it and a wall.
pub(super) fn runs(level: &Level, chunk: u32) -> Vec<Floor> {
    let (data, corner) = (&level.chunks[chunk as usize], level.frame.corner(chunk));
    let mut floors = data.floors.to_vec();
    if !near_walls(level, chunk) {
        return floors;
    }
    for way in 0..4 {
        // In this order, a floor's neighbour along `way` is done before it.
        let visit = |(column, index): (usize, usize)| {
            let mut cell = Cell { column: corner + offset(column), chunk, index: index as u32 };
            let mut run = 0;
            while run < MAX_RUN && level.floor(cell).links[way] != Border::WALL {
                match level.step(cell, way) {
                    Some(next) if next.chunk != chunk => (cell, run) = (next, run + 1),
                    Some(next) => {
                        run = MAX_RUN.min(floors[next.index as usize].run(way) + 1);
                        break;
                    }
                    None => run = MAX_RUN,
                }
            }
            floors[index].runs = floors[index].runs & !(u16::from(MAX_RUN) << (way * 4)) | u16::from(run) << (way * 4);
        };
        if way % 2 == 0 { data.spans.places().for_each(visit) } else { data.spans.places().rev().for_each(visit) }
    }
    floors
}

/// For each floor, its nearest wall column: the best of the runs along z from each floor along x.
pub(super) fn nearest_walls(level: &Level, chunk: u32) -> Vec<Floor> {
    let (data, corner) = (&level.chunks[chunk as usize], level.frame.corner(chunk));
    let mut floors = data.floors.to_vec();
    if !near_walls(level, chunk) {
        return floors;
    }
    for (column, index) in data.spans.places().filter(|&(_, index)| data.floors[index].usable()) {
        let start = Cell { column: corner + offset(column), chunk, index: index as u32 };
        let (mut best, mut least) = (IVec2::ZERO, NEAREST * NEAREST + 1);
        for along in 0..2 {
            let mut next = Some(start);
            while let Some(cell) = next.filter(|cell| (cell.column - start.column).length_squared() < least) {
                for way in [along, 2, 3] {
                    let wall = cell.column - start.column + WAYS[way] * (i32::from(level.floor(cell).run(way)) + 1);
                    if wall.length_squared() < least {
                        (best, least) = (wall, wall.length_squared());
                    }
                }
                next = level.step(cell, along);
            }
        }
        floors[index].wall = [best.x as i8, best.y as i8];
    }
    floors
}

/// Whether any floor in or next to `chunk` touches a wall. Most of a terrain does not.
fn near_walls(level: &Level, chunk: u32) -> bool {
    let mut floors = level
        .frame
        .chunks_in(level.frame.chunk_area(chunk).grown(1))
        .flat_map(|near| level.chunks[near as usize].all_floors());
    floors.any(|floor| floor.usable() && floor.links.contains(&Border::WALL))
}
