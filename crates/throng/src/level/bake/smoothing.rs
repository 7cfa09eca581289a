//! Climb smoothing: averages each wall cell's normal with its neighbours', so that a round tower does not feel like
//! the staircase of cells that it is baked as.

use glam::Vec3;

use super::window::{Mark, Window};

pub(super) fn run(window: &mut Window) {
    let averaged = |at: usize| {
        let cells = window.around_cell(at).filter(|&next| window.is(next, Mark::WALL)).chain([at]);
        (at, cells.map(|cell| window.normals[cell].normalize_or_zero()).sum::<Vec3>())
    };
    let smoothed: Vec<_> = window.walls().map(averaged).collect();
    smoothed.into_iter().for_each(|(at, normal)| window.normals[at] = normal);
}
