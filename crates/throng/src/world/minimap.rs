//! A picture of where agents are, from above.

use glam::{UVec2, Vec2, Vec3Swizzles};

use super::World;
use crate::error::{Error, check, check_position};
use crate::id::GroupId;
use crate::math::lift;

/// What a minimap shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Minimap {
    /// Its first and last corner on the ground plane.
    pub area: [Vec2; 2],
    /// Its pixels along x and z, up to 4,096 each.
    pub size: UVec2,
    /// The groups that it shows. Where they meet, a later one covers an earlier.
    pub colors: Vec<(GroupId, [u8; 4])>,
    /// The team from which the fog hides enemies.
    pub seen_by: Option<u8>,
}

impl World {
    /// Four bytes for each pixel, row by row. One with no agent is all zeros.
    pub fn minimap(&self, map: &Minimap) -> Result<Vec<u8>, Error> {
        let Minimap { area: [first, last], size, seen_by, .. } = *map;
        check_position("area", lift(first, 0.0)).and(check_position("area", lift(last, 0.0)))?;
        check("the size of the area", (last - first).min_element(), 1e-3, 1e7)?;
        size.to_array().into_iter().try_for_each(|side| check("size", side, 1.0, 4096.0))?;
        let mut ranks = vec![0_u16; self.state.groups.len()];
        for (rank, &(group, _)) in (1..).zip(&map.colors) {
            self.state.groups.get(group)?;
            ranks[group.index()] = rank;
        }
        let (scale, mut pixels) = (size.as_vec2() / (last - first), vec![0_u16; size.element_product() as usize]);
        for (body, steering) in self.state.store.rows().filter(|(body, _)| body.is_drawn()) {
            let (place, rank) = ((body.position.xz() - first) * scale, ranks[body.group.index()]);
            if (place.cmpge(Vec2::ZERO) & place.cmplt(size.as_vec2())).all() {
                let pixel = &mut pixels[(place.y as u32 * size.x + place.x as u32) as usize];
                if rank > *pixel && self.shows(body, steering.slot, seen_by) {
                    *pixel = rank;
                }
            }
        }
        let palette = Vec::from_iter([[0; 4]].into_iter().chain(map.colors.iter().map(|own| own.1)));
        Ok(Vec::from_iter(pixels.into_iter().map(|rank| palette[usize::from(rank)])).into_flattened())
    }
}
