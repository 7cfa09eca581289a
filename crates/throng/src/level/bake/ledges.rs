//! Ledges: a cell beside each floor that a wall leads up to, so that climbers get over the lip.

use glam::IVec3;

use super::window::{Away, Window};
use crate::level::frame::{DOWN, WAYS_3D};

pub(super) fn run(window: &mut Window) {
    window.add_walls::<DOWN>(|window, at| {
        std::array::from_fn(|way| {
            let lips = window.beside(at, way, |next| next.floor) & window.beside(at, DOWN, |below| below.faces[way]);
            (lips, Away::new(IVec3::Y - WAYS_3D[way]))
        })
    });
}
