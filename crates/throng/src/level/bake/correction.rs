//! Climb correction: bridges gaps of one cell, such as the slits between planks.

use super::window::{Normal, Window, bits};

pub(super) fn run(window: &mut Window) {
    let mut bridges = Vec::new();
    for (at, mut free) in window.free() {
        for way in [0, 2, 4] {
            let walls = |way| window.beside(at, way, |next| next.wall);
            for bit in bits(free & walls(way) & walls(way + 1)) {
                let (a, b) = (window.normal_beside(at, bit, way).get(), window.normal_beside(at, bit, way + 1).get());
                // Two walls that face each other across the cell are not one wall with a gap.
                if a.dot(b) > 0.01 * a.length_squared() {
                    bridges.push((at, bit, Normal::new(a + b)));
                    free &= !(1 << bit);
                }
            }
        }
    }
    for (at, bit, normal) in bridges {
        window.columns[at].wall |= 1 << bit;
        window.normals[at][bit] = normal.0;
    }
}
