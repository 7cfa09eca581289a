//! What scripts are told of a baked level.

use throng::glam::Vec3;
use throng::{FloorPoints, Level};

use crate::prelude::*;

/// A level's largest connected floor, which is slow to find, and the last other one that was asked for.
pub struct Floor {
    points: FloorPoints,
    other: Option<FloorPoints>,
    /// The space that the level was in.
    pub space: Space,
}

impl Floor {
    /// That of `level`, which is `known` unless the level or its space has changed since.
    pub fn find(known: Option<Self>, level: &Level, space: Space) -> Result<Self, String> {
        match known.filter(|known| known.points.revision() == level.revision() && known.space == space) {
            Some(known) => Ok(known),
            None => Ok(Self { points: space.explained(FloorPoints::new(level))?, other: None, space }),
        }
    }

    /// Points of the floor that `point` is on, or with none of the largest.
    pub fn sample(&mut self, count: u32, seed: i64, point: Option<Vec3>) -> Result<Vec<Vec3>, String> {
        if let Some(point) = point
            && let Some(found) = self.space.explained(self.other.as_ref().unwrap_or(&self.points).other_at(point))?
        {
            self.other = Some(found);
        }
        let points = point.and(self.other.as_ref()).unwrap_or(&self.points);
        self.space.explained(points.sample(count as usize, seed as u64))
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
