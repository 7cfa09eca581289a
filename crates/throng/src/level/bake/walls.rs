//! Climbable walls: the empty cells that face something solid, with a normal from which neighbours are solid, and the
//! cells that lead round its outer edges.

use std::array::from_fn;

use super::window::{Away, Window};
use crate::level::frame::WAYS_3D;

pub(super) fn run(window: &mut Window) {
    window.add_walls::<6>(|window, at| from_fn(|way| (window.columns[at].faces[way], Away::new(-WAYS_3D[way]))));
    window.add_walls(round_edges);
}

/// The cells that lie diagonally off an outer edge, between two faces. Edges that end on a floor are left to the
/// ledges pass, and the mouths of slits to the correction pass.
#[inline(always)]
fn round_edges(window: &Window, at: usize) -> [(u64, Away); 12] {
    // Written out, so that each way is a constant.
    let holds = [
        one_sided(window, at, 0),
        one_sided(window, at, 1),
        one_sided(window, at, 2),
        one_sided(window, at, 3),
        one_sided(window, at, 4),
        one_sided(window, at, 5),
    ];
    let edge = |first: usize, second: usize| {
        (holds[first][second] & holds[second][first], Away::new(-WAYS_3D[first] - WAYS_3D[second]))
    };
    // Every two ways that are at a right angle.
    [
        edge(0, 2),
        edge(0, 3),
        edge(0, 4),
        edge(0, 5),
        edge(1, 2),
        edge(1, 3),
        edge(1, 4),
        edge(1, 5),
        edge(2, 4),
        edge(2, 5),
        edge(3, 4),
        edge(3, 5),
    ]
}

/// For each of the six faces, the cells whose neighbour along `way` is air that has that face and not the opposite one.
#[inline(always)]
fn one_sided(window: &Window, at: usize, way: usize) -> [u64; 6] {
    from_fn(|face| window.beside(at, way, |next| next.air & next.faces[face] & !next.faces[face ^ 1]))
}
