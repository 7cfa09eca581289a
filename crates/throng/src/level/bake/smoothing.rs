//! Climb smoothing: averages each wall cell's normal with its neighbours', so that a round tower does not feel like
//! the staircase of cells that it is baked as.

use std::cell::Cell;

use glam::Vec3;

use super::window::{Normal, Window};
use crate::math::Direction;

/// The directions of sums of normals that were met lately. Most walls are straight, so few sums differ.
pub(super) struct Averages(Box<[Cell<(i32, Direction)>]>);

impl Default for Averages {
    fn default() -> Self {
        Self(vec![Cell::new((0, Direction::UP)); 1 << Self::BITS].into())
    }
}

impl Averages {
    const BITS: u32 = 12;

    #[inline(always)]
    fn of(&self, sum: i32) -> Direction {
        let known = &self.0[((sum as u32).wrapping_mul(0x9e37_79b9) >> (32 - Self::BITS)) as usize];
        if known.get().0 != sum {
            known.set((sum, Direction::new(Normal(sum).get().normalize_or(Vec3::Y))));
        }
        known.get().1
    }
}

/// The normals of the column `at`, by their bits, averaged if `smooths`.
#[inline(always)]
pub(super) fn normals(window: &Window, at: usize, smooths: bool, averages: &Averages) -> impl Fn(usize) -> Direction {
    let walls = [0, 1, 2, 3, 4, 5].map(|way| if smooths { window.beside(at, way, |next| next.wall) } else { 0 });
    move |bit| {
        let mut sum = window.normals[at][bit];
        for (way, walls) in walls.into_iter().enumerate() {
            sum += window.normal_beside(at, bit, way).0 & -((walls >> bit & 1) as i32);
        }
        averages.of(sum)
    }
}
