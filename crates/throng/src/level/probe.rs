//! Questions about points and lines in a level.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::chunk::{Blocks, Cell, Chunk, HEADROOM_STEPS, Span, Stacks};
use super::frame::{Area, Crossing, SIDE, local};
use super::{Change, Level};
use crate::math::{floor, lift};

/// The cells round a point in which its nearest floor is looked for first.
const CLOSE_CELLS: f32 = 2.5;

/// An empty stretch of one column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// The top of the span below, or minus infinity over the void.
    pub bottom: f32,
    /// The bottom of the span above, or infinity under the sky.
    pub top: f32,
    /// The top of the span below, usable or not.
    pub ground: Option<Cell>,
}

impl Level {
    #[inline]
    pub(crate) fn spans(&self, column: IVec2) -> impl DoubleEndedIterator<Item = Span> {
        let chunk = self.frame.chunk(column).map(|chunk| &self.chunks[chunk as usize]);
        let places = chunk.map_or(0..0, |chunk| chunk.spans.range(local(column)));
        places.filter_map(move |index| Some(chunk?.span(index)))
    }

    /// The gap in `column` that holds height `y`, unless it is solid there. Outside the level all is one gap.
    #[inline(always)]
    pub(crate) fn gap(&self, column: IVec2, y: f32) -> Option<Gap> {
        let mut gap = Gap { bottom: f32::NEG_INFINITY, top: f32::INFINITY, ground: None };
        let Some(chunk) = self.frame.chunk(column) else {
            return Some(if self.is_endless() { Gap { bottom: 0.0, ..gap } } else { gap });
        };
        let data = &self.chunks[chunk as usize];
        for index in data.spans.range(local(column)) {
            let span = data.span(index);
            if y < span.top {
                return (y < span.bottom).then_some(Gap { top: span.bottom, ..gap });
            }
            (gap.bottom, gap.ground) = (span.top, Some(Cell { column, chunk, index: index as u32 }));
        }
        Some(gap)
    }

    /// The height of `point`, or of the top of the span that it is in.
    pub(crate) fn lowest_open(&self, point: Vec3) -> f32 {
        let mut spans = self.spans(self.frame.column(point));
        spans.find(|span| (span.bottom..span.top).contains(&point.y)).map_or(point.y, |span| span.top)
    }

    /// The stored headroom that a body of `height` needs.
    pub(crate) fn headroom_for(&self, height: f32) -> u8 {
        (height * self.frame.scale * HEADROOM_STEPS).ceil() as u8
    }

    /// `point` moved up or down on to the floor `cell`.
    #[inline]
    pub(crate) fn on_floor(&self, cell: Cell, point: Vec3) -> Vec3 {
        point.with_y(self.floor(cell).height_at(point.xz() - self.frame.center(cell.column)))
    }

    /// The usable floor that something at `point` stands on or would fall to. Feet may be up to a step too low.
    #[inline]
    pub(crate) fn floor_under(&self, point: Vec3) -> Option<Cell> {
        let column = self.frame.column(point);
        let reach = self.settings.max_step.min(self.settings.min_headroom);
        let chunk = self.frame.chunk(column)?;
        let data = &self.chunks[chunk as usize];
        let mut highest = None;
        for index in data.spans.range(local(column)) {
            let span = data.span(index);
            if span.bottom < point.y && point.y + reach < span.top {
                return None;
            }
            if let Some(floor) = data.floor(index).filter(|floor| floor.height <= point.y + reach) {
                highest = floor.usable().then_some(Cell { column, chunk, index: index as u32 });
            }
        }
        highest
    }

    /// The usable floor in `point`'s column that is nearest to it, if that is within a cell and a step.
    #[inline]
    pub(crate) fn floor_at(&self, point: Vec3) -> Option<Cell> {
        let gap = |floor: super::Floor| (floor.height - point.y).abs();
        let floors = self.floors_in(self.frame.column(point)).filter(|(_, floor)| floor.usable());
        let (cell, floor) = floors.min_by(|a, b| gap(a.1).total_cmp(&gap(b.1)))?;
        (gap(floor) <= 2.0 * self.frame.cell + self.settings.max_step).then_some(cell)
    }

    /// The floor within `reach` of `point` that is nearest to it and that `accept` takes, and the nearest spot on it.
    pub(crate) fn nearest_floor(
        &self,
        point: Vec3,
        reach: f32,
        mut accept: impl FnMut(Cell) -> bool,
    ) -> Option<(Cell, Vec3)> {
        // It is mostly close by, where there are few columns to look at.
        let close = CLOSE_CELLS * self.frame.cell;
        let found = (reach > 2.0 * close).then(|| self.search_for_floor(point, close, &mut accept)).flatten();
        found.or_else(|| self.search_for_floor(point, reach, &mut accept))
    }

    fn search_for_floor(&self, point: Vec3, reach: f32, accept: &mut dyn FnMut(Cell) -> bool) -> Option<(Cell, Vec3)> {
        let frame = &self.frame;
        let inside = Vec2::splat(frame.cell * 0.25);
        let middle = frame.column(frame.bounds().nearest(point));
        let outside = frame.bounds().nearest(point).xz().distance(point.xz());
        let (mut best, mut limit, mut candidates) = (None, reach, Vec::new());
        let mut chunks = Vec::new();
        // Chunks that are alike share their floors, so one that has none to stand on answers for the next.
        let mut barren: Option<&Chunk> = None;
        // Rings of chunks, until a ring can hold nothing nearer.
        for ring in 0..frame.chunks.max_element() + 1 {
            if ((ring - 1) as f32 * SIDE as f32 * frame.cell).max(outside) > limit {
                break;
            }
            for chunk in frame.ring_of_chunks(middle, ring) {
                let data = &self.chunks[chunk as usize];
                if barren.is_some_and(|barren| barren.shares_floors(data)) {
                    continue;
                }
                let distance = frame.space_over(frame.chunk_area(chunk)).nearest(point).distance(point);
                if distance <= limit && data.has_floor(|floor| floor.usable()) {
                    chunks.push((distance, chunk));
                } else if distance <= limit {
                    barren = Some(data);
                }
            }
            chunks.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (distance, chunk) in chunks.drain(..) {
                if distance > limit {
                    continue;
                }
                let [min, max] =
                    [point - limit, point + limit].map(|corner| frame.column(frame.bounds().nearest(corner)));
                let area = frame.chunk_area(chunk).intersection(Area { min, max }.grown(1));
                candidates.clear();
                for column in area.columns() {
                    let center = frame.center(column);
                    let over = point.xz().clamp(center - inside, center + inside);
                    if over.distance(point.xz()) > limit {
                        continue;
                    }
                    for (cell, _) in self.floors_in(column).filter(|(_, floor)| floor.usable()) {
                        let spot = self.on_floor(cell, lift(over, 0.0));
                        let distance = spot.distance(point);
                        let is_nearer = distance < limit || (best.is_none() && distance == limit);
                        if is_nearer {
                            candidates.push((distance, cell, spot));
                        }
                    }
                }
                // Accepting may be dear, so the nearest is asked about first.
                let nearest = candidates.iter().min_by(|a, b| a.0.total_cmp(&b.0)).copied();
                let found = nearest.filter(|nearest| accept(nearest.1)).or_else(|| {
                    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
                    candidates.iter().skip(1).copied().find(|other| accept(other.1))
                });
                if let Some((distance, cell, spot)) = found {
                    (best, limit) = (Some((cell, spot)), distance);
                }
            }
        }
        best
    }

    /// Whether the segment from `from` to `to` touches nothing solid.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear_of(from, to, |_| None)
    }

    /// Whether it did before `change`.
    pub(crate) fn was_clear(&self, change: &Change, from: Vec3, to: Vec3) -> bool {
        self.is_clear_of(from, to, |chunk| change.before.get(&chunk))
    }

    /// Whether it would without the obstacle that `change` has moved, if there is one.
    pub(crate) fn is_clear_but_for_mover(&self, change: &Change, from: Vec3, to: Vec3) -> bool {
        change.moved.as_ref().is_some_and(|(key, spans)| {
            let spans = spans.get_or_init(|| self.without_obstacle(*key));
            self.is_clear_of(from, to, |chunk| spans.get(&chunk))
        })
    }

    /// `other` gives a chunk's spans where they are not the level's own.
    #[inline(always)]
    fn is_clear_of<'a>(&self, from: Vec3, to: Vec3, other: impl Fn(u32) -> Option<&'a Stacks<Span>>) -> bool {
        let mut crossing = Crossing::new(self.frame.flat(from), self.frame.flat(to));
        let mut entered = from.y;
        let (mut chunk, mut spans) = (None, None);
        loop {
            let column = crossing.column;
            if chunk != self.frame.chunk(column) {
                chunk = self.frame.chunk(column);
                spans = chunk.and_then(&other);
            }
            let next = crossing.next();
            let left = next.map_or(to.y, |(_, share)| from.y + (to.y - from.y) * share);
            let (low, high) = (entered.min(left), entered.max(left));
            let blocks = |span: Span| span.bottom <= high && low < span.top;
            let is_blocked = match spans {
                Some(spans) => spans.column(local(column)).iter().copied().any(blocks),
                None => self.spans(column).any(blocks),
            };
            if is_blocked {
                return false;
            }
            if next.is_none() {
                return true;
            }
            entered = left;
        }
    }

    /// Whether `to` can be seen from `from` on the coarse grid. The first and last columns of blocks do not count, so
    /// that standing beside a wall does not blind.
    pub(crate) fn in_sight(&self, from: Vec3, to: Vec3) -> bool {
        let factor = self.settings.sight_factor as i32;
        let in_blocks = |point| self.frame.flat(point) / factor as f32;
        let mut crossing = Crossing::new(in_blocks(from), in_blocks(to));
        let Some((_, mut entered)) = crossing.next() else { return true };
        loop {
            let block = crossing.column;
            let Some((_, left)) = crossing.next() else { return true };
            let y = from.y + (to.y - from.y) * (entered + left) * 0.5;
            let layer = floor((y - self.frame.origin.y) * self.frame.scale / factor as f32);
            if self.is_blocked(|chunk| &chunk.sight, block * factor, layer) {
                return false;
            }
            entered = left;
        }
    }

    /// Whether the block of a coarse grid that starts at `column` holds anything solid in its layer `layer`.
    #[inline]
    pub(crate) fn is_blocked(&self, grid: impl Fn(&Chunk) -> &Blocks, column: IVec2, layer: i32) -> bool {
        self.frame.chunk(column).is_some_and(|chunk| {
            let ranges = grid(&self.chunks[chunk as usize]).column(local(column));
            ranges.iter().any(|&[start, end]| (start.into()..end.into()).contains(&layer))
        })
    }
}
