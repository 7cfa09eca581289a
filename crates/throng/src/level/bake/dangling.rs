//! Dangling cells: floors and wall cells that lead nowhere are removed, so that nothing is sent to them.

use super::window::Window;
use crate::level::chunk::{Border, Floor};

/// Removes floors that cannot be stepped off, such as the top of a post.
pub(super) fn floors(floors: &mut [Floor]) {
    for floor in floors.iter_mut().filter(|floor| floor.links.iter().all(|link| link.as_step().is_none())) {
        (floor.cost, floor.links) = (0, [Border::WALL; 4]);
    }
}

/// Removes wall cells that have no second neighbour to go on to.
pub(super) fn walls(window: &mut Window) {
    let with_two_neighbors = |at| {
        let neighbors = (0..6).map(|way| window.beside(at, way, |next| next.wall | next.floor));
        (at, neighbors.fold([0, 0], |[one, two], cells| [one | cells, two | one & cells])[1])
    };
    for (at, kept) in Vec::from_iter(window.walled().map(with_two_neighbors)) {
        window.columns[at].wall &= kept;
    }
}
