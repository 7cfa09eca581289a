//! What scripts are told of a baked level.

use throng::glam::Vec3;
use throng::{FloorPoints, Level};

use crate::prelude::*;

/// A level's largest connected floor, which is slow to find.
pub struct Floor {
    points: FloorPoints,
    /// The space that the level was in.
    pub space: Space,
}

impl Floor {
    /// That of `level`, which is `known` unless the level or its space has changed since.
    pub fn find(known: Option<Self>, level: &Level, space: Space) -> Result<Self, String> {
        match known.filter(|known| known.points.revision() == level.revision() && known.space == space) {
            Some(known) => Ok(known),
            None => Ok(Self { points: space.explained(FloorPoints::new(level))?, space }),
        }
    }

    pub fn sample(&self, count: u32, seed: i64) -> Result<Vec<Vec3>, String> {
        self.space.explained(self.points.sample(count as usize, seed as u64))
    }

    /// In the scene's units.
    pub fn area(&self) -> f32 {
        self.points.area() * self.space.unit * self.space.unit
    }
}

pub fn bake_info(level: &Level, space: Space) -> VarDictionary {
    let stats = level.stats();
    vdict! {
                "floor_cells" => stats.floor_cells as i64,
                "wall_cells" => stats.wall_cells as i64,
                "doors" => level.door_count() as i64,
                "bytes" => stats.bytes as i64,
                "bounds" => &space.region(level.bounds()),
    }
}
