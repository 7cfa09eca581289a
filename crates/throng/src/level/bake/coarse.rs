//! Coarse grids for sight and flight: a block is solid if any of its cells is.

use std::ops::Range;

use glam::IVec2;

use crate::level::Level;
use crate::level::chunk::{Blocks, Span, Stacks};
use crate::level::frame::{local, offset};

/// The grids for sight and for flight.
pub(super) fn run(level: &Level, chunk: u32) -> [Blocks; 2] {
    let (settings, spans) = (&level.settings, &level.chunks[chunk as usize].spans);
    let layers = Vec::from_iter(spans.items.iter().map(|span| span.layers(&level.frame)));
    [(settings.passes.sight, settings.sight_factor), (settings.passes.flight, settings.flight_factor)].map(
        |(on, factor)| if on && !layers.is_empty() { blocks(spans, &layers, factor as i32) } else { Blocks::default() },
    )
}

/// A column of blocks is stored under the first column of cells that it covers. `factor` is a power of two.
fn blocks(spans: &Stacks<Span>, layers: &[Range<i32>], factor: i32) -> Blocks {
    let (mut ranges, shift) = (Vec::<[u16; 2]>::new(), factor.trailing_zeros());
    Blocks::build(|column, blocks| {
        let min = offset(column);
        if min & (factor - 1) != IVec2::ZERO {
            return;
        }
        for row in (0..factor).map(|z| local(min + IVec2::Y * z)) {
            for layers in &layers[spans.range(row).start..spans.range(row + factor as usize - 1).end] {
                let range =
                    [layers.start.max(0) >> shift, (layers.end + factor - 1) >> shift].map(|layer| layer as u16);
                match ranges.iter_mut().find(|kept| range[0] <= kept[1] && kept[0] <= range[1]) {
                    Some(kept) => *kept = [kept[0].min(range[0]), kept[1].max(range[1])],
                    None => ranges.push(range),
                }
            }
        }
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let overlaps = next[0] <= kept[1];
            kept[1] = if overlaps { kept[1].max(next[1]) } else { kept[1] };
            overlaps
        });
        blocks.append(&mut ranges);
    })
}
