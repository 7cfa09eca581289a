//! Joins overlapping pieces of solid into the spans of a chunk.

use crate::error::Error;
use crate::level::BakeSettings;
use crate::level::chunk::{MAX_LAYERS, Span, Stacks};
use crate::level::frame::{Frame, offset};
use crate::math::lift;

/// A column of a chunk, and something solid in it.
pub(super) type Piece = (u8, Span);

/// Gaps thinner than this share of a cell are closed.
const CRACK: f32 = 0.25;

pub(super) fn run(
    mut pieces: Vec<Piece>,
    frame: &Frame,
    chunk: u32,
    settings: &BakeSettings,
) -> Result<Stacks<Span>, Error> {
    pieces.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.bottom.total_cmp(&b.1.bottom)));
    let mut pieces = pieces.into_iter().peekable();
    let mut crowded = None;
    let stacks = Stacks::build(|column, spans| {
        let start = spans.len();
        let mut next_below = |y: f32| pieces.next_if(|(at, span)| usize::from(*at) == column && span.bottom <= y);
        while let Some((_, mut span)) = next_below(f32::INFINITY) {
            let mut highest_gentle = span.gentle.then_some(span);
            while let Some((_, piece)) = next_below(span.top + CRACK * frame.cell) {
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
