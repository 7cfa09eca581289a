//! Climb correction: bridges gaps of one cell, such as the slits between planks.

use super::window::{Mark, Window};

pub(super) fn run(window: &mut Window) {
    window.add_walls(|window, at| {
        [0, 2, 4].into_iter().find_map(|way| {
            let (before, after) = (window.next(at, way), window.next(at, way + 1));
            let both = window.is(before, Mark::WALL) && window.is(after, Mark::WALL);
            let (a, b) = (window.normals[before], window.normals[after]);
            // Two walls that face each other across the cell are not one wall with a gap.
            (both && a.dot(b) > 0.0).then_some(a + b)
        })
    });
}
