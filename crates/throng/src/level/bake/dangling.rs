//! Dangling cells: floors and wall cells that lead nowhere are removed, so that nothing is sent to them.

use super::window::{Mark, Window};
use crate::level::Level;
use crate::level::chunk::{Border, Floor};

/// Removes floors that cannot be stepped off, such as the top of a post.
pub(super) fn floors(level: &Level, chunk: u32) -> Vec<Floor> {
    let keep = |floor: &Floor| {
        let joined = floor.links.iter().any(|link| link.as_step().is_some());
        if joined { *floor } else { Floor { cost: 0, links: [Border::WALL; 4], ..*floor } }
    };
    level.chunks[chunk as usize].floors.iter().map(keep).collect()
}

/// Removes wall cells that have no second neighbour to go on to.
pub(super) fn walls(window: &mut Window) {
    let neighbors = |at| window.around_cell(at).filter(|&next| window.is(next, Mark::WALL | Mark::FLOOR)).count();
    let dangling: Vec<usize> = window.walls().filter(|&at| neighbors(at) < 2).collect();
    dangling.into_iter().for_each(|at| window.remove_wall(at));
}
