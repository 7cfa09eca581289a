//! What a bake can be told.

use serde::{Deserialize, Serialize};

use crate::error::{Error, check};

/// The settings of a bake. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BakeSettings {
    /// The side of a cell.
    pub cell_size: f32,
    /// The steepest floor, in degrees.
    pub max_slope: f32,
    /// The least room above a floor. Each group also needs room for its own height.
    pub min_headroom: f32,
    /// The highest step that a walker takes.
    pub max_step: f32,
    /// The deepest drop that a walker chooses to take.
    pub max_drop: f32,
    /// Cells along the side of a block of the sight grid: 1, 2, 4, 8 or 16.
    pub sight_factor: u32,
    /// Cells along the side of a block of the flight grid: 1, 2, 4, 8 or 16.
    pub flight_factor: u32,
    /// A bake that would need more megabytes than this is refused before it starts.
    pub memory_limit_mb: u32,
    /// Which passes run.
    pub passes: Passes,
}

/// A switch for each pass of the bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passes {
    /// Make every cell that a triangle touches solid.
    pub rasterize: bool,
    /// Make the insides of closed solids solid.
    pub fill: bool,
    /// Find the floors.
    pub floors: bool,
    /// Find the walls and ceilings that climbers use.
    pub walls: bool,
    /// Average each wall cell's normal with its neighbours'.
    pub climb_smoothing: bool,
    /// Bridge gaps of one cell in a wall.
    pub climb_correction: bool,
    /// Join the tops of walls to floors.
    pub ledges: bool,
    /// Remove floor and wall cells that lead nowhere.
    pub dangling: bool,
    /// Keep doors apart, so that they can open. Without it they are baked shut.
    pub dynamic: bool,
    /// Build the coarse grid for sight. Without it nothing blocks sight.
    pub sight: bool,
    /// Build the coarse grid for flight. Without it flyers head straight for their goal.
    pub flight: bool,
}

impl Default for Passes {
    fn default() -> Self {
        Self {
            rasterize: true,
            fill: true,
            floors: true,
            walls: true,
            climb_smoothing: true,
            climb_correction: true,
            ledges: true,
            dangling: true,
            dynamic: true,
            sight: true,
            flight: true,
        }
    }
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self {
            cell_size: 0.25,
            max_slope: 50.0,
            min_headroom: 1.0,
            max_step: 0.5,
            max_drop: 2.5,
            sight_factor: 2,
            flight_factor: 4,
            memory_limit_mb: 1024,
            passes: Passes::default(),
        }
    }
}

impl BakeSettings {
    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("cell_size", self.cell_size, 0.01, 1000.0)?;
        check("max_slope", self.max_slope, 0.0, 75.0)?;
        check("min_headroom", self.min_headroom, 0.01, 100.0)?;
        check("max_step", self.max_step, 0.0, 100.0)?;
        check("max_drop", self.max_drop, 0.0, 10_000.0)?;
        check("memory_limit_mb", self.memory_limit_mb, 1.0, 65_536.0)?;
        for (name, value) in [("sight_factor", self.sight_factor), ("flight_factor", self.flight_factor)] {
            if !value.is_power_of_two() || value > 16 {
                return Err(Error::BadFactor { name, value });
            }
        }
        Ok(())
    }
}
