//! Spans in whole layers, from which each [`Window`](super::window::Window) is drawn.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use glam::IVec2;

use super::vicinity::{chunks_round, part_of};
use crate::level::Level;
use crate::level::chunk::Border;
use crate::level::frame::{COLUMNS, SIDE, WAYS, local};

/// The ceiling of a column's highest span.
const SKY: i32 = i32::MAX / 2;
const UNKNOWN: i32 = i32::MIN;

/// A span, and the empty layers over it.
pub(super) struct Stratum {
    pub start: i32,
    pub end: i32,
    /// Where the next span starts.
    pub ceiling: i32,
    /// Its column's place along x in its own chunk.
    pub x: u8,
    pub is_floor: bool,
    links: [Border; 4],
    /// [`Strata::low_end`], once any window has asked for it.
    low_end: AtomicI32,
}

/// The strata of some chunks. Each chunk's are made when first asked for, and then serve its neighbours too.
pub(super) struct Store(BTreeMap<u32, OnceLock<Vec<Stratum>>>);

impl Store {
    pub fn new(chunks: &[u32]) -> Self {
        Self(chunks.iter().map(|&chunk| (chunk, OnceLock::new())).collect())
    }

    /// The store must have `chunk` and the eight round it.
    pub fn round<'a>(&'a self, level: &'a Level, chunk: u32) -> Strata<'a> {
        Strata(chunks_round(&level.frame, chunk).map(|near| match near {
            Some(near) => Part {
                starts: &level.chunks[near as usize].spans.starts,
                strata: self.0[&near].get_or_init(|| strata_of(level, near)),
            },
            None => Part { starts: &[0; COLUMNS + 1], strata: &[] },
        }))
    }
}

fn strata_of(level: &Level, chunk: u32) -> Vec<Stratum> {
    let data = &level.chunks[chunk as usize];
    let mut strata = Vec::from_iter(data.spans.items.iter().zip(&*data.floors).map(|(span, floor)| {
        let Range { start, end } = span.layers(&level.frame);
        Stratum {
            start,
            end,
            ceiling: SKY,
            x: 0,
            is_floor: floor.usable(),
            links: floor.links,
            low_end: UNKNOWN.into(),
        }
    }));
    for column in 0..COLUMNS {
        let mut ceiling = SKY;
        for stratum in strata[data.spans.range(column)].iter_mut().rev() {
            (stratum.x, stratum.ceiling) = ((column % SIDE as usize) as u8, ceiling);
            ceiling = stratum.start;
        }
    }
    strata
}

/// The strata of a chunk and the eight round it. Columns count from the corner of the middle chunk.
pub(super) struct Strata<'a>([Part<'a>; 9]);

struct Part<'a> {
    starts: &'a [u32; COLUMNS + 1],
    strata: &'a [Stratum],
}

impl<'a> Strata<'a> {
    #[inline(always)]
    pub fn at(&self, column: IVec2) -> &'a [Stratum] {
        self.along_x(column, 1)
    }

    /// Those of `count` columns from `first`, which are all in one chunk.
    #[inline(always)]
    fn along_x(&self, first: IVec2, count: i32) -> &'a [Stratum] {
        let (part, at) = (&self.0[part_of(first)], local(first));
        &part.strata[part.starts[at] as usize..part.starts[at + count as usize] as usize]
    }

    /// Calls `read` with each row of the chunk and of a `margin` round it, in a piece for each chunk that the row
    /// crosses. It is also given the column from which that piece's `x` counts.
    #[inline(always)]
    pub fn for_each_row(&self, margin: i32, mut read: impl FnMut(IVec2, &[Stratum])) {
        for z in -margin..SIDE + margin {
            for (origin, first, count) in [(-SIDE, -margin, margin), (0, 0, SIDE), (SIDE, SIDE, margin)] {
                read(IVec2::new(origin, z), self.along_x(IVec2::new(first, z), count));
            }
        }
    }

    /// The layers where the chunk can have wall cells: from its lowest top to the highest in or next to it.
    pub fn climbable_layers(&self) -> Range<i32> {
        let own = self.0[part_of(IVec2::ZERO)].strata;
        let (lowest, mut highest) = (own.iter().map(|stratum| stratum.end).min().unwrap_or(SKY), 0);
        self.for_each_row(1, |_, row| highest = row.iter().fold(highest, |top, stratum| top.max(stratum.end)));
        lowest..highest + 1
    }

    /// Below this layer, whatever is solid beside the floor `own` in `column` is a step or a slope.
    #[inline(always)]
    pub fn low_end(&self, column: IVec2, own: &Stratum) -> i32 {
        if own.low_end.load(Relaxed) == UNKNOWN {
            own.low_end.store(self.walkable_height(column, own).unwrap_or(own.end).min(own.ceiling), Relaxed);
        }
        own.low_end.load(Relaxed)
    }

    /// The first layer above every floor that the floor `own` steps to, straight or round a corner. Beside a wall
    /// there is none, so that the wall is climbable from its foot.
    fn walkable_height(&self, column: IVec2, own: &Stratum) -> Option<i32> {
        let step = |from: &Stratum, way: usize, to: IVec2| Some(&self.at(to)[from.links[way].as_step()?]);
        let height = |reached: Option<&Stratum>, at: IVec2| {
            let is_open = || !self.at(at).iter().any(|next| (next.start..next.end).contains(&own.end));
            reached.map(|floor| floor.end).or_else(|| is_open().then_some(own.end))
        };
        let mut highest = own.end;
        for (way, beside) in WAYS.map(|way| column + way).into_iter().enumerate() {
            let next = step(own, way, beside);
            highest = highest.max(height(next, beside)?);
            for turn in if way < 2 { 2..4 } else { 0..0 } {
                let corner = beside + WAYS[turn];
                highest = highest.max(height(next.and_then(|next| step(next, turn, corner)), corner)?);
            }
        }
        Some(highest)
    }
}
