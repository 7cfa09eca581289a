//! Joins overlapping pieces of solid into the spans of a chunk.

use crate::error::Error;
use crate::level::BakeSettings;
use crate::level::chunk::{MAX_LAYERS, Span, Stacks};
use crate::level::frame::{COLUMNS, Frame, offset};
use crate::math::lift;

/// A column of a chunk, and something solid in it.
pub(super) type Piece = (u8, Span);

/// Gaps thinner than this share of a cell are closed.
const CRACK: f32 = 0.25;

pub(super) fn run(pieces: &[Piece], frame: &Frame, chunk: u32, settings: &BakeSettings) -> Result<Stacks<Span>, Error> {
    let (mut sorted, starts) = by_column(pieces);
    let mut crowded = None;
    let stacks = Stacks::build(|column, spans| {
        let (start, pieces) = (spans.len(), &mut sorted[starts[column]..starts[column + 1]]);
        if let [only] = pieces {
            return spans.push(*only);
        }
        pieces.sort_by(|a, b| a.bottom.total_cmp(&b.bottom));
        let mut pieces = pieces.iter().copied().peekable();
        let mut next_below = |y: f32| pieces.next_if(|span| span.bottom <= y);
        while let Some(mut span) = next_below(f32::INFINITY) {
            let mut highest_gentle = span.gentle.then_some(span);
            while let Some(piece) = next_below(span.top + CRACK * frame.cell) {
                if piece.gentle && highest_gentle.is_none_or(|other| piece.top > other.top) {
                    highest_gentle = Some(piece);
                }
                if piece.top > span.top {
                    span = Span { bottom: span.bottom, ..piece };
                }
            }
            // A kerb or a bevel that stands less than a step above a floor is part of that floor.
            match highest_gentle.filter(|floor| span.top - floor.top <= settings.max_step.max(frame.cell * 0.01)) {
                Some(floor) => spans.push(Span { slope: floor.slope, gentle: true, cost: floor.cost, ..span }),
                None => spans.push(span),
            }
        }
        if spans.len() - start > MAX_LAYERS {
            crowded = Some(lift(frame.center(frame.corner(chunk) + offset(column)), spans[start].top));
        }
    });
    crowded.map_or(Ok(stacks), |position| Err(Error::TooManyLayers { position, limit: MAX_LAYERS }))
}

/// The spans of `pieces` by column, otherwise in the same order, and where each column starts.
fn by_column(pieces: &[Piece]) -> (Vec<Span>, [usize; COLUMNS + 1]) {
    let mut starts = [0; COLUMNS + 1];
    pieces.iter().for_each(|&(column, _)| starts[usize::from(column)] += 1);
    (0..COLUMNS).for_each(|column| starts[column + 1] += starts[column]);
    let mut sorted = Vec::from_iter(pieces.iter().map(|piece| piece.1));
    for &(column, span) in pieces.iter().rev() {
        starts[usize::from(column)] -= 1;
        sorted[starts[usize::from(column)]] = span;
    }
    (sorted, starts)
}
