//! Climb smoothing: averages each wall cell's normal with its neighbours', so that a round tower does not feel like
//! the staircase of cells that it is baked as.

use glam::Vec3;

use super::window::{Normal, Window};
use crate::math::Direction;

/// The normals of the column `at`, by their bits, averaged if `smooths`.
#[inline(always)]
pub(super) fn normals(window: &Window, at: usize, smooths: bool) -> impl FnMut(usize) -> Direction {
    let walls = [0, 1, 2, 3, 4, 5].map(|way| if smooths { window.beside(at, way, |next| next.wall) } else { 0 });
    // Up a wall, most cells have the same sum as the one before.
    let (mut known, mut average) = (0, Direction::UP);
    move |bit| {
        let mut sum = window.normals[at][bit];
        for (way, walls) in walls.into_iter().enumerate() {
            sum += window.normal_beside(at, bit, way).0 & -((walls >> bit & 1) as i32);
        }
        if sum != known {
            (known, average) = (sum, Direction::new(Normal(sum).get().normalize_or(Vec3::Y)));
        }
        average
    }
}
