//! What floors are like beyond their cost: how fast they are walked on, their terrain, and who may enter them.
//!
//! That is derived from paint, zones and doors, and only for the chunks that have any.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::edit::Change;
use super::frame::{Area, COLUMNS, GRAZE, local, offset};
use super::{Cell, Level};
use crate::error::{Error, check};
use crate::math::{Bounds, lift, prefetch, prefetch_whole};

/// A road, a ford or a patch of mud.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terrain {
    /// What it multiplies a walker's speed by, from 0.05 to 10.
    pub speed: f32,
    /// A number below [`Self::KINDS`], for which groups can have a cost and a speed of their own. 0 is plain ground.
    pub kind: u8,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { speed: 1.0, kind: 0 }
    }
}

impl Terrain {
    /// How many kinds there are.
    pub const KINDS: u8 = 16;

    /// Refuses a number outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("speed", self.speed, 0.05, 10.0)?;
        check("terrain", self.kind, 0.0, f64::from(Self::KINDS - 1))
    }
}

/// What a [`Zone`](super::Zone) does to those in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ZoneRules {
    /// It admits only agents whose access shares a bit with this. At 0 it admits all.
    pub access: u32,
    /// With a speed of 1, or a kind of 0, its floors keep their own.
    pub terrain: Terrain,
}

/// The terrain that was painted on one floor: its column in the chunk, its height, and a speed and a kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Paint(u8, f32, f32, u8);

/// For each chunk that has any, ordered by column.
pub(super) type Paints = BTreeMap<u32, Arc<Vec<Paint>>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Surface {
    pub terrain: Terrain,
    /// The masks of the zones and doors over it. An agent needs a bit of each.
    pub locks: SmallVec<[u32; 2]>,
}

/// Those of one chunk.
#[derive(Debug)]
pub(crate) struct Surfaces {
    pub kinds: SmallVec<[Surface; 4]>,
    /// Whether any of those has a lock.
    pub has_locks: bool,
    /// For each floor, its place among those. Most chunks have no more floors than columns, and the first so many
    /// can be fetched without following a pointer.
    of_first_floors: [u16; COLUMNS],
    of_other_floors: Vec<u16>,
}

/// The place of a floor that is not there.
const NO_KIND: u16 = u16::MAX;

impl Level {
    /// Whether any floor may have a surface.
    #[inline(always)]
    pub(crate) fn has_surfaces(&self) -> bool {
        !self.surfaces.is_empty()
    }

    #[inline(always)]
    pub(crate) fn surfaces_of(&self, chunk: u32) -> Option<&Surfaces> {
        self.surfaces.get(chunk as usize)?.as_deref()
    }

    /// The surface of the floor numbered `index` in `chunk`, unless its whole chunk is plain.
    #[inline]
    pub(crate) fn surface(&self, chunk: u32, index: u32) -> Option<&Surface> {
        let surfaces = self.surfaces_of(chunk)?;
        let first = surfaces.of_first_floors.get(index as usize);
        let kind = first.or_else(|| surfaces.of_other_floors.get(index as usize - COLUMNS))?;
        surfaces.kinds.get(usize::from(*kind))
    }

    /// Starts to fetch that from memory.
    #[inline(always)]
    pub(crate) fn prefetch_surface(&self, chunk: u32, index: u32) {
        if let Some(surfaces) = self.surfaces_of(chunk) {
            prefetch(&surfaces.of_first_floors, index as usize % COLUMNS);
            prefetch_whole(std::slice::from_ref(&surfaces.kinds), 0..1);
        }
    }

    /// That of the floor that something at `point` stands on or would fall to.
    pub(crate) fn surface_under(&self, point: Vec3) -> Option<&Surface> {
        let Cell { chunk, index, .. } = self.has_surfaces().then(|| self.floor_under(point))??;
        self.surface(chunk, index)
    }

    /// The terrain of the floor that something at `point` stands on or would fall to.
    pub fn terrain_at(&self, point: Vec3) -> Terrain {
        self.surface_under(point).map(|surface| surface.terrain).unwrap_or_default()
    }

    /// The mask of `door`. At 0 it admits all.
    pub fn door_access(&self, door: usize) -> u32 {
        self.doors.get(door).map_or(0, |door| door.access)
    }

    pub(super) fn lock_door(&mut self, index: usize, access: u32) -> Result<Change, Error> {
        let count = self.doors.len();
        let door = self.doors.get_mut(index).ok_or(Error::NoSuchDoor { index, count })?;
        if std::mem::replace(&mut door.access, access) == access {
            return Ok(Change::default());
        }
        let areas = door.spans.keys().map(|&chunk| self.frame.chunk_area(chunk)).collect();
        Ok(Change { areas, eases: true, keeps_cells: true, ..Change::default() })
    }

    pub(super) fn paint_terrain(&mut self, boxes: &[(Bounds, Terrain)]) -> Result<Change, Error> {
        let areas = boxes.iter().map(|(bounds, terrain)| terrain.validate().and(self.columns_under(*bounds)));
        let areas: Vec<Area> = areas.collect::<Result<_, _>>()?;
        let mut touched = BTreeMap::<u32, Area>::new();
        let slack = GRAZE * self.frame.cell;
        for (&(bounds, terrain), area) in boxes.iter().zip(areas) {
            for column in area.columns() {
                let floors = self.floors_in(column).map(|(cell, _)| (cell.chunk, self.painted_height(cell)));
                let is_inside =
                    |height| self.is_flat() || (bounds.min.y - slack..=bounds.max.y + slack).contains(&height);
                let floors = SmallVec::<[_; 4]>::from_iter(floors.filter(|&(_, height)| is_inside(height)));
                for (chunk, height) in floors {
                    if self.paint_floor(chunk, Paint(local(column) as u8, height, terrain.speed, terrain.kind)) {
                        let touched = touched.entry(chunk).or_insert(Area::EMPTY);
                        *touched = touched.union(Area::at(column));
                    }
                }
            }
        }
        Ok(Change { areas: touched.into_values().collect(), eases: true, keeps_cells: true, ..Change::default() })
    }

    /// On a flat level, paint stays under a wall.
    fn painted_height(&self, cell: Cell) -> f32 {
        if self.is_flat() { 0.0 } else { self.top_of(cell) }
    }

    /// The place of the paint of a floor, or else the place where it would go.
    fn find_paint(&self, paints: &[Paint], column: u8, height: f32) -> Result<usize, usize> {
        let first = paints.partition_point(|paint| paint.0 < column);
        let mut own = paints[first..].iter().take_while(|paint| paint.0 == column);
        own.position(|paint| (paint.1 - height).abs() <= self.settings.max_step).map(|place| first + place).ok_or(first)
    }

    /// Returns whether that has changed anything.
    fn paint_floor(&mut self, chunk: u32, paint: Paint) -> bool {
        let known = self.paints.get(&chunk).map_or(&[][..], |paints| paints);
        let found = self.find_paint(known, paint.0, paint.1);
        let is_plain = paint.terrain() == Terrain::default();
        if found.map_or(is_plain, |place| known[place].terrain() == paint.terrain()) {
            return false;
        }
        let paints = Arc::make_mut(self.paints.entry(chunk).or_default());
        match found {
            Ok(place) if is_plain => drop(paints.remove(place)),
            Ok(place) => paints[place] = paint,
            Err(place) => paints.insert(place, paint),
        }
        if paints.is_empty() {
            self.paints.remove(&chunk);
        }
        true
    }

    /// Takes stored paint in place of that of its chunks, unless it is impossible.
    pub(super) fn restore_paints(&mut self, stored: &[(u32, Vec<Paint>)]) -> Option<()> {
        for (chunk, paints) in stored {
            let is_possible = |paint: &Paint| paint.1.is_finite() && paint.terrain().validate().is_ok();
            let is_sound = paints.iter().all(is_possible) && paints.is_sorted_by_key(|paint| paint.0);
            if !is_sound || *chunk as usize >= self.chunks.len() {
                return None;
            }
            if paints.is_empty() {
                self.paints.remove(chunk);
            } else {
                self.paints.insert(*chunk, Arc::new(paints.clone()));
            }
        }
        Some(())
    }

    /// Derives the surfaces of the chunks that `areas` reach into.
    pub(super) fn resurface(&mut self, areas: &[Area]) {
        let has_any = !self.paints.is_empty()
            || self.doors.iter().any(|door| door.access != 0)
            || self.zones.values().any(|zone| zone.rules != ZoneRules::default());
        if !has_any {
            self.surfaces = Vec::new();
            return;
        }
        self.surfaces.resize(self.chunks.len(), None);
        for chunk in self.frame.chunks_in_any(areas.iter().map(|area| area.grown(1))) {
            self.surfaces[chunk as usize] = self.derive_surfaces(chunk).map(Arc::new);
        }
    }

    fn derive_surfaces(&self, chunk: u32) -> Option<Surfaces> {
        let zones = Vec::from_iter(self.zones_in(chunk).filter(|zone| zone.rules != ZoneRules::default()));
        let locked = self.doors.iter().filter(|door| door.access != 0);
        let doors = Vec::from_iter(locked.filter_map(|door| Some((door.access, door.spans.get(&chunk)?))));
        let paints = self.paints.get(&chunk).map_or(&[][..], |paints| paints);
        if zones.is_empty() && doors.is_empty() && paints.is_empty() {
            return None;
        }
        let mut surfaces = Surfaces {
            kinds: SmallVec::new(),
            has_locks: false,
            of_first_floors: [NO_KIND; COLUMNS],
            of_other_floors: Vec::new(),
        };
        let sill = self.settings.max_step + self.frame.cell;
        for column in 0..COLUMNS {
            for (cell, _) in self.floors_in(self.frame.corner(chunk) + offset(column)) {
                let height = self.painted_height(cell);
                let painted = self.find_paint(paints, column as u8, height).map(|place| paints[place].terrain());
                let mut surface = Surface { terrain: painted.unwrap_or_default(), locks: SmallVec::new() };
                let middle =
                    lift(self.frame.center(cell.column), if self.is_flat() { 0.0 } else { self.floor(cell).height });
                for zone in &zones {
                    let ZoneRules { access, terrain } = zone.rules;
                    if zone.holds(middle) {
                        let own = &mut surface.terrain;
                        own.speed = if terrain.speed == 1.0 { own.speed } else { terrain.speed };
                        own.kind = if terrain.kind == 0 { own.kind } else { terrain.kind };
                    }
                    if access != 0 && zone.reaches_into(middle, self.frame.cell) {
                        surface.locks.push(access);
                    }
                }
                for &(access, spans) in &doors {
                    let is_over =
                        |span: &super::Span| self.is_flat() || (span.bottom - sill..span.top).contains(&height);
                    if spans.column(column).iter().any(is_over) {
                        surface.locks.push(access);
                    }
                }
                let known = surfaces.kinds.iter().rposition(|own| *own == surface);
                let kind = known.unwrap_or(surfaces.kinds.len()) as u16;
                match surfaces.of_first_floors.get_mut(cell.index as usize) {
                    Some(first) => *first = kind,
                    None => surfaces.of_other_floors.push(kind),
                }
                if known.is_none() {
                    surfaces.has_locks |= !surface.locks.is_empty();
                    surfaces.kinds.push(surface);
                }
            }
        }
        Some(surfaces)
    }
}

impl Paint {
    fn terrain(self) -> Terrain {
        Terrain { speed: self.2, kind: self.3 }
    }
}
