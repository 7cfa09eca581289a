//! The passes that find where climbers can be, in their order. They share a window of whole cells round the chunk.

use glam::IVec2;

use super::smoothing::Averages;
use super::strata::{Store, Strata};
use super::vicinity::Vicinity;
use super::window::{LAYERS, Window};
use super::{correction, dangling, ledges, smoothing, walls};
use crate::level::chunk::{Stacks, Wall};
use crate::level::frame::{Area, SIDE, WAYS};
use crate::level::{Level, Passes};
use crate::workers::Spares;

/// What the passes keep from one chunk to the next.
pub(super) struct Climbable {
    strata: Store,
    spares: Spares<(Window, Averages)>,
}

impl Climbable {
    /// It may run on those of `chunks` whose neighbours are among them too.
    pub fn new(chunks: &[u32]) -> Self {
        Self { strata: Store::new(chunks), spares: Spares::default() }
    }

    pub fn run(&self, level: &Level, chunk: u32) -> Stacks<Wall> {
        let (passes, vicinity) = (level.settings.passes, Vicinity::of(level, chunk));
        let mut columns = Area { min: IVec2::NEG_ONE, max: IVec2::splat(SIDE) }.columns();
        if !passes.walls || level.chunks[chunk as usize].floors.is_empty() || columns.all(|at| is_plain(&vicinity, at))
        {
            return Stacks::default();
        }
        let strata = self.strata.round(level, chunk);
        self.spares.with(|(window, averages)| walls_in(&strata, passes, window, averages))
    }
}

fn walls_in(strata: &Strata, passes: Passes, window: &mut Window, averages: &Averages) -> Stacks<Wall> {
    let mut storeys = Vec::from_iter(strata.climbable_layers().step_by(LAYERS as usize).map(|first| {
        window.draw(strata, first);
        walls::run(window);
        if passes.ledges {
            ledges::run(window);
        }
        if passes.climb_correction {
            correction::run(window);
        }
        if passes.dangling {
            dangling::walls(window);
        }
        window.walls(strata, |at| smoothing::normals(window, at, passes.climb_smoothing, averages))
    }));
    storeys.retain(|storey| !storey.items.is_empty());
    match storeys.len() {
        0 | 1 => storeys.pop().unwrap_or_default(),
        _ => Stacks::build(|column, all| storeys.iter().for_each(|storey| all.extend(storey.column(column)))),
    }
}

/// Whether `column` holds nothing, or one floor with no wall or drop beside it.
fn is_plain(vicinity: &Vicinity, column: IVec2) -> bool {
    match vicinity.column(column).1 {
        [] => true,
        [floor] => {
            (0..4).all(|way| floor.links[way].as_step().is_some() || vicinity.column(column + WAYS[way]).0.is_empty())
        }
        _ => false,
    }
}
