//! Baked geometry: which space is solid, where agents can stand or cling, and how those places join.
//!
//! A level is a grid of columns. Each column holds a list of solid spans with true heights, so memory follows the
//! surface and not the volume. Everything else is derived from the spans, chunk by chunk, by the passes in [`bake`].

mod bake;
mod cells;
mod chunk;
mod columns;
mod edit;
mod fixture;
mod format;
mod frame;
mod geometry;
mod grid;
mod packed;
mod platform;
mod probe;
mod settings;
pub mod shapes;
mod sight;
mod surface;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use bake::BakeProgress;
use bake::flat::WallBits;
use bake::{Overlay, Solids};
use chunk::Span;
pub(crate) use chunk::{Border, Cell, Chunk, Floor, MAX_RUN, SLOPE_STEPS};
pub use columns::Columns;
pub use edit::Edit;
pub(crate) use edit::{Change, Relinked};
pub(crate) use fixture::PlacedZone;
pub use fixture::{Fixture, Link, LinkKind, Zone};
pub(crate) use format::Changes;
pub(crate) use frame::{Area, COLUMNS, Crossing, DOWN, Frame, SIDE, UP, WAYS, WAYS_3D, local, offset};
pub use geometry::{Geometry, Role, Triangle};
pub use grid::Grid;
pub(crate) use platform::LARGEST_DECK;
pub use platform::Platform;
pub(crate) use probe::Gap;
pub use settings::{BakeSettings, Passes};
pub(crate) use surface::{Surface, Surfaces};
pub use surface::{Terrain, ZoneRules};

/// A baked level. Clones share their cells until one is edited.
#[derive(Clone, Debug)]
pub struct Level {
    pub(crate) frame: Frame,
    pub(crate) settings: BakeSettings,
    pub(crate) chunks: Vec<Chunk>,
    layout: Layout,
    /// For each chunk that a shut door or an obstacle touches.
    overlays: BTreeMap<u32, Overlay>,
    doors: Vec<Door>,
    /// Its fixtures, by key.
    obstacles: BTreeMap<u32, Solids>,
    zones: BTreeMap<u32, PlacedZone>,
    /// Each chunk that a zone may reach into, with that zone's key.
    zoned: BTreeSet<(u32, u32)>,
    pub(crate) links: BTreeMap<u32, Link>,
    /// The masks of those links that have one.
    pub(crate) link_access: BTreeMap<u32, u32>,
    paints: surface::Paints,
    /// For each chunk; or empty, while all floors are plain.
    surfaces: Vec<Option<Arc<Surfaces>>>,
    /// During an edit, the spans that it has replaced.
    replaced: Solids,
    fingerprint: u64,
    revision: u64,
}

#[derive(Clone, Debug)]
enum Layout {
    Baked,
    Flat { size: glam::IVec2, walls: Vec<WallBits> },
    Endless,
}

/// Spans that can be taken out of the level and put back.
#[derive(Clone, Debug, Default)]
struct Door {
    open: bool,
    spans: Solids,
    /// As in [`ZoneRules`].
    access: u32,
}

/// The size of a baked level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelStats {
    /// Cells that can be stood on.
    pub floor_cells: usize,
    /// Cells that can be climbed.
    pub wall_cells: usize,
    /// Memory in use.
    pub bytes: usize,
}

impl Level {
    /// A level with no spans.
    fn bare(frame: Frame, layout: Layout, settings: BakeSettings, fingerprint: u64) -> Self {
        let (overlays, doors, obstacles, zones, links, replaced) = Default::default();
        let chunks = vec![Chunk::default(); frame.chunk_count()];
        Self {
            frame,
            settings,
            chunks,
            layout,
            overlays,
            doors,
            obstacles,
            zones,
            zoned: BTreeSet::new(),
            links,
            link_access: BTreeMap::new(),
            paints: BTreeMap::new(),
            surfaces: Vec::new(),
            replaced,
            fingerprint,
            revision: 0,
        }
    }

    /// How many edits have changed it.
    pub fn revision(&self) -> u64 {
        self.revision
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
        self.floors_in(self.frame.column(point)).filter(|(_, floor)| floor.usable()).map(|(_, floor)| floor.height)
    }

    /// The cost of the floor that something at `point` stands on or would fall to, or 0 if there is none.
    pub fn cost_at(&self, point: glam::Vec3) -> u8 {
        self.floor_under(point).map_or(0, |cell| self.floor(cell).cost)
    }

    /// Counts its cells and memory.
    pub fn stats(&self) -> LevelStats {
        let storage: BTreeMap<_, _> = self.chunks.iter().flat_map(Chunk::storage).collect();
        LevelStats {
            floor_cells: self.chunks.iter().flat_map(Chunk::all_floors).filter(|floor| floor.usable()).count(),
            wall_cells: self.chunks.iter().map(|chunk| chunk.walls.items.len()).sum(),
            bytes: size_of_val(&*self.chunks) + storage.values().sum::<usize>(),
        }
    }
}
