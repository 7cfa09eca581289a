//! Coarse grids for sight and flight: a block is solid if any of its cells is.

use glam::IVec2;

use crate::level::Level;
use crate::level::chunk::Blocks;
use crate::level::frame::{Area, local, offset};

/// The grids for sight and for flight.
pub(super) fn run(level: &Level, chunk: u32) -> [Blocks; 2] {
    let settings = &level.settings;
    [(settings.passes.sight, settings.sight_factor), (settings.passes.flight, settings.flight_factor)]
        .map(|(on, factor)| if on { blocks(level, chunk, factor as i32) } else { Blocks::default() })
}

/// A column of blocks is stored under the first column of cells that it covers.
fn blocks(level: &Level, chunk: u32, factor: i32) -> Blocks {
    let spans = &level.chunks[chunk as usize].spans;
    let mut ranges: Vec<[u16; 2]> = Vec::new();
    Blocks::build(|column, blocks| {
        let min = offset(column);
        if min % factor != IVec2::ZERO {
            return;
        }
        let covered = Area { min, max: min + (factor - 1) }.columns().flat_map(|cell| spans.column(local(cell)));
        ranges.extend(covered.map(|span| span.layers(&level.frame)).map(|layers| {
            [layers.start.max(0) / factor, (layers.end + factor - 1) / factor].map(|layer| layer as u16)
        }));
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let overlaps = next[0] <= kept[1];
            kept[1] = if overlaps { kept[1].max(next[1]) } else { kept[1] };
            overlaps
        });
        blocks.append(&mut ranges);
    })
}
