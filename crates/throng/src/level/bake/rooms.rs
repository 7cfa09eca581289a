//! How much room a climber has in front of a wall cell.

use glam::IVec2;

use super::strata::Strata;
use super::window::{Window, bits};
use crate::level::chunk::MAX_RUN;
use crate::level::frame::{DOWN, UP, WAYS};

/// For each cell of `column` that has any of `faces`, the least number of empty cells in a row from there, away from
/// anything that it faces.
#[inline]
pub(super) fn measure(window: &Window, strata: &Strata, column: IVec2, faces: [u64; 6]) -> [u8; 64] {
    let mut rooms = [MAX_RUN + 1; 64];
    for (way, mut open) in faces.into_iter().take(DOWN).enumerate() {
        let (mut distance, mut ahead) = (1, column - WAYS[way]);
        while open != 0 && distance <= MAX_RUN {
            let met = open & window.solid(strata, ahead);
            bits(met).for_each(|bit| rooms[bit] = rooms[bit].min(distance));
            (open, distance, ahead) = (open & !met, distance + 1, ahead - WAYS[way]);
        }
    }
    // Air that faces down or up is at an end of a gap.
    if faces[DOWN] | faces[UP] != 0 {
        for gap in strata.at(column).iter().map(|stratum| stratum.end..stratum.ceiling) {
            for bit in bits((faces[DOWN] | faces[UP]) & window.cells(gap.clone())) {
                rooms[bit] = i32::from(rooms[bit]).min(gap.end - gap.start) as u8;
            }
        }
    }
    rooms
}
