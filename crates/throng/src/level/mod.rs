//! Baked geometry: which space is solid, where agents can stand or cling, and how those places join.
//!
//! A level is a grid of columns. Each column holds a list of solid spans with true heights, so memory follows the
//! surface and not the volume. Everything else is derived from the spans, chunk by chunk, by the passes in [`bake`].

mod bake;
mod cells;
mod chunk;
mod format;
mod frame;
mod geometry;
mod probe;
mod settings;
pub mod shapes;

use std::collections::BTreeMap;

pub use bake::BakeProgress;
pub(crate) use chunk::{Cell, Chunk, Floor, Link, MAX_RUN, SLOPE_STEPS};
use chunk::{Span, Stacks};
pub(crate) use frame::{Area, COLUMNS, Crossing, DOWN, Frame, SIDE, UP, WAYS, WAYS_3D, local, offset};
pub use geometry::{Geometry, Role, Triangle};
pub(crate) use probe::Gap;
pub use settings::{BakeSettings, Passes};

use crate::math::Bounds;

/// A baked level. Clones share their cells until a door moves.
#[derive(Clone, Debug)]
pub struct Level {
    pub(crate) frame: Frame,
    pub(crate) settings: BakeSettings,
    pub(crate) chunks: Vec<Chunk>,
    /// The spans without any door, for each chunk that a door touches.
    fixed: BTreeMap<u32, Stacks<Span>>,
    doors: Vec<Door>,
    fingerprint: u64,
}

/// Spans that can be taken out of the level and put back.
#[derive(Clone, Debug, Default)]
struct Door {
    open: bool,
    spans: BTreeMap<u32, Stacks<Span>>,
}

/// The size of a baked level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LevelStats {
    /// Cells that can be stood on.
    pub floor_cells: usize,
    /// Cells that can be climbed.
    pub wall_cells: usize,
    /// Memory in use.
    pub bytes: usize,
}

impl Level {
    /// The box that the level's cells cover.
    pub fn bounds(&self) -> Bounds {
        self.frame.bounds()
    }

    /// The settings it was baked with.
    pub fn settings(&self) -> &BakeSettings {
        &self.settings
    }

    /// [`Geometry::fingerprint`] at the time of the bake. If that has changed, the bake is out of date.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// How many doors it has.
    pub fn door_count(&self) -> usize {
        self.doors.len()
    }

    /// Whether `door` exists and is open.
    pub fn is_door_open(&self, door: usize) -> bool {
        self.doors.get(door).is_some_and(|door| door.open)
    }

    /// The heights of the floors at the middle of the column that holds `point`, from the bottom up.
    pub fn floor_heights(&self, point: glam::Vec3) -> impl Iterator<Item = f32> {
        self.floors_in(self.frame.column(point)).filter(|(_, floor)| floor.usable).map(|(_, floor)| floor.height)
    }

    /// Counts its cells and memory.
    pub fn stats(&self) -> LevelStats {
        let storage: BTreeMap<_, _> = self.chunks.iter().flat_map(Chunk::storage).collect();
        LevelStats {
            floor_cells: self.chunks.iter().flat_map(|chunk| chunk.floors.iter()).filter(|floor| floor.usable).count(),
            wall_cells: self.chunks.iter().map(|chunk| chunk.walls.items.len()).sum(),
            bytes: size_of_val(&*self.chunks) + storage.values().sum::<usize>(),
        }
    }
}
