//! Climbable walls: the empty cells that face something solid, with a normal from which neighbours are solid, and the
//! cells that lead round its outer edges.

use glam::Vec3;

use super::window::{Mark, Window};
use crate::level::frame::{DOWN, WAYS_3D};

pub(super) fn run(window: &mut Window) {
    window.add_walls(|window, at| {
        (0..6).filter(|&way| window.faces(at, way)).map(|way| -WAYS_3D[way].as_vec3()).reduce(|sum, away| sum + away)
    });
    window.add_walls(round_an_edge);
}

/// The normal at `at` if it lies diagonally off an outer edge, between two faces. Edges that end on a floor are left
/// to the ledges pass, and the mouths of slits to the correction pass.
fn round_an_edge(window: &Window, at: usize) -> Option<Vec3> {
    let pairs = (0..DOWN).flat_map(|first| ((first | 1) + 1..6).map(move |second| (first, second)));
    let edges = pairs.filter(|&(first, second)| {
        let (a, b) = (window.next(at, first), window.next(at, second));
        let holds = |cell: usize, way: usize| window.is(cell, Mark::AIR) && window.faces(cell, way);
        holds(a, second) && holds(b, first) && !window.faces(a, second ^ 1) && !window.faces(b, first ^ 1)
    });
    edges.map(|(first, second)| -(WAYS_3D[first] + WAYS_3D[second]).as_vec3()).reduce(|sum, away| sum + away)
}
