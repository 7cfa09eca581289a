//! Ledges: a cell beside each floor that a wall leads up to, so that climbers get over the lip.

use glam::Vec3;

use super::window::{Mark, Window};
use crate::level::frame::{DOWN, WAYS_3D};

pub(super) fn run(window: &mut Window) {
    window.add_walls(|window, at| {
        let below = window.next(at, DOWN);
        let lips = (0..DOWN).filter(|&way| window.is(window.next(at, way), Mark::FLOOR) && window.faces(below, way));
        lips.map(|way| Vec3::Y - WAYS_3D[way].as_vec3()).reduce(|sum, away| sum + away)
    });
}
