//! Clearance: how far each floor is from walls, so that bodies keep clear of them and large ones know where they fit.

use std::sync::Arc;

use glam::IVec2;

use super::floors::changed;
use super::vicinity::Vicinity;
use crate::level::Level;
use crate::level::chunk::{Border, Floor, MAX_RUN};
use crate::level::frame::{COLUMNS, SIDE, WAYS, local, offset};

/// How many columns away a change of spans can change a floor: a run, after a link and the removal of a floor.
pub(super) const REACH: i32 = MAX_RUN as i32 + 2;
/// The nearest wall is looked for within this many columns.
pub(super) const NEAREST: i32 = 8;

/// For each floor and way, the columns that lie between it and a wall.
pub(super) fn runs(level: &Level, chunk: u32) -> Arc<[Floor]> {
    let spans = &level.chunks[chunk as usize].spans;
    near_walls(level, chunk, |vicinity, floors| {
        for (way, step) in WAYS.into_iter().enumerate() {
            // A run is shorter than a chunk, so it ends in the next one or not at all.
            let is_walled = vicinity.floors_of(step * SIDE).iter().any(touches_wall);
            // In this order, a floor's neighbour along `way` is done before it.
            for place in 0..COLUMNS {
                let column = if way % 2 == 0 { place } else { COLUMNS - 1 - place };
                for index in spans.range(column) {
                    let (floor, next) = (&floors[index], offset(column) + step);
                    let run = match floor.links[way].as_step().filter(|_| next & (SIDE - 1) == next) {
                        Some(layer) => MAX_RUN.min(floors[spans.range(local(next)).start + layer].run(way) + 1),
                        None if !is_walled && floor.links[way] != Border::WALL => MAX_RUN,
                        None => walk(vicinity, (offset(column), floor), way),
                    };
                    floors[index].runs = floor.runs & !(u16::from(MAX_RUN) << (way * 4)) | u16::from(run) << (way * 4);
                }
            }
        }
    })
}

#[inline(always)]
fn walk<'a>(vicinity: &Vicinity<'a>, (mut column, mut floor): (IVec2, &'a Floor), way: usize) -> u8 {
    for run in 0..MAX_RUN {
        match vicinity.step(column, floor, way) {
            Some(next) => (column, floor) = next,
            None => return if floor.links[way] == Border::WALL { run } else { MAX_RUN },
        }
    }
    MAX_RUN
}

/// For each floor, its nearest wall column: the best of the runs along z from each floor along x.
pub(super) fn nearest_walls(level: &Level, chunk: u32) -> Arc<[Floor]> {
    let spans = &level.chunks[chunk as usize].spans;
    near_walls(level, chunk, |vicinity, floors| {
        let mut is_done = vec![false; floors.len()];
        spans.places().for_each(|(column, mut index)| {
            if is_done[index] || !floors[index].usable() {
                return;
            }
            let row = Row::new(vicinity, offset(column), &floors[index]);
            for column in column..=column | (SIDE as usize - 1) {
                (floors[index].wall, is_done[index]) = (row.nearest_wall(offset(column).x, &floors[index]), true);
                match floors[index].links[1].as_step().filter(|_| offset(column).x < SIDE - 1) {
                    Some(layer) => index = spans.range(column + 1).start + layer,
                    None => break,
                }
            }
        })
    })
}

/// Floors that step to one another along x, from [`NEAREST`] columns before a chunk to as many after it.
struct Row {
    /// How far along z the nearer wall of each is.
    across: [i8; Self::LENGTH],
    ranks: [i16; Self::LENGTH],
}

impl Row {
    const LENGTH: usize = (SIDE + 2 * NEAREST) as usize;
    /// A rank is a squared distance and, in these low bits, which of the equally near comes first.
    const ORDER_BITS: u32 = 5;
    const TOO_FAR: i16 = ((NEAREST * NEAREST + 1) as i16) << Self::ORDER_BITS;
    /// Where each order lies along x. The two without a place are the row's own ends.
    const ORDERS: [i8; 19] = [0, 0, -1, -2, -3, -4, -5, -6, -7, -8, 0, 1, 2, 3, 4, 5, 6, 7, 8];
    const ENDS: [i16; 2] = [0, 10];
    /// What a floor's place adds to its rank.
    const ALONG: [i16; 2 * NEAREST as usize + 1] = {
        let (mut ranks, mut order) = ([0; 2 * NEAREST as usize + 1], 1);
        while order < Self::ORDERS.len() as i16 {
            let x = Self::ORDERS[order as usize] as i16;
            if order != Self::ENDS[1] {
                ranks[(x + NEAREST as i16) as usize] = (x * x) << Self::ORDER_BITS | order;
            }
            order += 1;
        }
        ranks
    };

    fn new(vicinity: &Vicinity, start: IVec2, own: &Floor) -> Self {
        let mut row = Self { across: [0; Self::LENGTH], ranks: [Self::TOO_FAR; Self::LENGTH] };
        for (way, last) in [(0, start.x - NEAREST), (1, SIDE - 1 + NEAREST)] {
            let mut next = Some((start, own));
            while let Some((column, floor)) = next {
                let (at, [back, front]) =
                    ((column.x + NEAREST) as usize, [2, 3].map(|way| i16::from(floor.run(way)) + 1));
                let across = if front < back { front } else { -back };
                (row.across[at], row.ranks[at]) = (across as i8, (across * across) << Self::ORDER_BITS);
                next = vicinity.step(column, floor, way).filter(|_| column.x != last);
            }
        }
        row
    }

    #[inline(always)]
    fn nearest_wall(&self, x: i32, floor: &Floor) -> [i8; 2] {
        let ends = [0, 1].map(|way| i16::from(floor.run(way)) + 1);
        let end = |way: usize| (ends[way] * ends[way]) << Self::ORDER_BITS | Self::ENDS[way];
        let beside = &self.ranks[x as usize..][..Self::ALONG.len()];
        let rank = |place: usize| beside[place] + Self::ALONG[place];
        // All but the last fill two vectors.
        let halves: [i16; 8] = std::array::from_fn(|place| rank(place).min(rank(place + 8)));
        let best = halves.into_iter().fold(rank(16), i16::min).min(end(0)).min(end(1));
        match best & ((1 << Self::ORDER_BITS) - 1) {
            _ if best >= Self::TOO_FAR => [0; 2],
            order if order == Self::ENDS[0] => [-ends[0] as i8, 0],
            order if order == Self::ENDS[1] => [ends[1] as i8, 0],
            order => {
                let along = Self::ORDERS[order as usize];
                [along, self.across[(x + NEAREST + i32::from(along)) as usize]]
            }
        }
    }
}

/// Like [`changed`], if any floor in or next to `chunk` touches a wall. Most of a terrain does not.
fn near_walls(level: &Level, chunk: u32, change: impl FnOnce(&Vicinity, &mut [Floor])) -> Arc<[Floor]> {
    changed(level, chunk, |vicinity, floors| {
        if floors.iter().any(Floor::usable) && (floors.iter().any(touches_wall) || vicinity.has_floor(touches_wall)) {
            change(vicinity, floors);
        }
    })
}

fn touches_wall(floor: &Floor) -> bool {
    floor.usable() && floor.links.contains(&Border::WALL)
}
