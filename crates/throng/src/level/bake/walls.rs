//! Climbable walls: the empty cells that face something solid, with a normal from which neighbours are solid, and the
//! cells that lead round its outer edges.

use std::array::from_fn;

use glam::IVec3;

use super::window::Window;
use crate::level::frame::WAYS_3D;

/// Every two ways that are at a right angle.
const PAIRS: [[usize; 2]; 12] =
    [[0, 2], [0, 3], [0, 4], [0, 5], [1, 2], [1, 3], [1, 4], [1, 5], [2, 4], [2, 5], [3, 4], [3, 5]];

pub(super) fn run(window: &mut Window) {
    window.add_walls::<6>(|window, at| from_fn(|way| (window.columns[at].faces[way], -WAYS_3D[way])));
    window.add_walls(round_edges);
}

/// The cells that lie diagonally off an outer edge, between two faces. Edges that end on a floor are left to the
/// ledges pass, and the mouths of slits to the correction pass.
#[inline(always)]
fn round_edges(window: &Window, at: usize) -> [(u64, IVec3); PAIRS.len()] {
    let holds = |way, face: usize| window.beside(at, way, |next| next.air & next.faces[face] & !next.faces[face ^ 1]);
    let mut edges = [(0, IVec3::ZERO); PAIRS.len()];
    for (edge, [first, second]) in edges.iter_mut().zip(PAIRS) {
        *edge = (holds(first, second) & holds(second, first), -WAYS_3D[first] - WAYS_3D[second]);
    }
    edges
}
