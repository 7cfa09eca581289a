//! The passes that find where climbers can be, in their order. They share a window of whole cells round the chunk.

use glam::IVec2;

use super::strata::Strata;
use super::vicinity::Vicinity;
use super::window::{LAYERS, Window};
use super::{correction, dangling, ledges, smoothing, walls};
use crate::level::Level;
use crate::level::chunk::{Stacks, Wall};
use crate::level::frame::{Area, SIDE, WAYS};

pub(super) fn run(level: &Level, chunk: u32) -> Stacks<Wall> {
    let (passes, vicinity) = (level.settings.passes, Vicinity::of(level, chunk));
    let mut columns = Area { min: IVec2::NEG_ONE, max: IVec2::splat(SIDE) }.columns();
    if !passes.walls || level.chunks[chunk as usize].floors.is_empty() || columns.all(|at| is_plain(&vicinity, at)) {
        return Stacks::default();
    }
    let strata = Strata::new(&vicinity, &level.frame);
    let (mut window, averages) = (Window::new(&strata), smoothing::Averages::new());
    let mut storeys = Vec::from_iter(strata.tops.clone().step_by(LAYERS as usize).map(|first| {
        window.draw(first);
        walls::run(&mut window);
        if passes.ledges {
            ledges::run(&mut window);
        }
        if passes.climb_correction {
            correction::run(&mut window);
        }
        if passes.dangling {
            dangling::walls(&mut window);
        }
        window.walls(&vicinity, &level.frame, |at| smoothing::normals(&window, at, passes.climb_smoothing, &averages))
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
