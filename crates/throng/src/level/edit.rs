//! Changing a level in place. An edit changes spans, and only what depends on those is derived again.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::{IVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::bake::{self, BakeProgress, Prop, Solids, flat};
use super::columns::Columns;
use super::fixture::{Fixture, PlacedZone};
use super::frame::{Area, GRAZE, local};
use super::geometry::Geometry;
use super::{Level, Terrain, ZoneRules};
use crate::error::{Error, check_position};
use crate::math::Bounds;
use crate::workers::Workers;

/// The most zones in a level, and the most links.
const MAX_ZONES: usize = 4096;
const MAX_LINKS: usize = 4096;
/// Touched chunks count as one rectangle if that holds at most this many times as many.
const SPREAD: usize = 2;

/// A change to a level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "fields are described by their variants")]
pub enum Edit {
    /// Opens or shuts one of its doors.
    Door { door: usize, open: bool },
    /// Gives a cost to the floors in each box: those of every cell that it reaches into. At 0 they cannot be stood on,
    /// and on a flat level become walls. A box that lies wholly outside the level is refused.
    Costs(Vec<(Bounds, u8)>),
    /// Bakes the columns over `region` again, from all of the `geometry` that reaches into them. Doors stay as they
    /// are.
    Rebake { region: Bounds, geometry: Geometry },
    /// Places a fixture, in place of any other with this `key`, or takes that away.
    Fixture { key: u32, fixture: Option<Fixture> },
    /// A rebake whose geometry [`Level::rasterize`] has turned into columns. Its size follows its region.
    Columns(Columns),
    /// Gives a terrain to the floors in each box, which counts as those of `Costs` do.
    Terrain(Vec<(Bounds, Terrain)>),
    /// Has a door admit only agents whose access shares a bit with this mask. At 0 it admits all.
    DoorAccess { door: usize, access: u32 },
}

/// What an edit came to.
#[derive(Debug, Default)]
pub(crate) struct Change {
    /// The columns whose cells may differ.
    pub areas: Vec<Area>,
    /// Whether some route may now have a cheaper rival. One that only adds walls gives none.
    pub eases: bool,
    pub relinked: Vec<Relinked>,
    /// The spans that the changed chunks had.
    pub(super) before: Solids,
    /// Whether it changes only how floors are divided into sectors.
    pub(super) keeps_cells: bool,
    /// The key of the obstacle that it has moved, and the spans of that one's chunks without it.
    pub(super) moved: Option<(u32, OnceLock<Solids>)>,
}

/// A link that an edit has placed, moved or removed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relinked {
    pub key: u32,
    /// Whether none had that key before.
    pub is_new: bool,
}

impl Level {
    /// Makes an edit to a level that is in no world. Blocks.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        self.apply(edit, &Workers::inline()).map(drop)
    }

    pub(crate) fn apply(&mut self, edit: &Edit, workers: &Workers) -> Result<Change, Error> {
        let change = self.alter(edit, workers)?;
        Ok(self.settle(change, workers))
    }

    /// Places or removes many fixtures, and derives what they touch once. One that does not fit this level is left out.
    pub(crate) fn furnish<'a>(
        &mut self,
        fixtures: impl Iterator<Item = (u32, Option<&'a Fixture>)>,
        workers: &Workers,
    ) -> Change {
        let mut all = Change::default();
        for change in fixtures.filter_map(|(key, fixture)| self.set_fixture(key, fixture, workers).ok()) {
            all.areas.extend(change.areas);
            all.eases |= change.eases;
            all.relinked.extend(change.relinked);
        }
        self.settle(all, workers)
    }

    pub(super) fn settle(&mut self, mut change: Change, workers: &Workers) -> Change {
        change.before = std::mem::take(&mut self.replaced);
        change.areas.retain(|area| !area.intersection(self.frame.whole()).is_empty());
        let whole = change.areas.iter().copied().fold(Area::EMPTY, Area::union);
        let touched = self.frame.chunks_in_any(change.areas.iter().copied()).len();
        if touched > 0 && self.frame.chunks_in(whole).nth(SPREAD * touched).is_none() {
            change.areas = vec![whole];
        }
        if !change.keeps_cells {
            flat::note_walls(self, &change.areas);
            self.derive(&mut change.areas, workers, &BakeProgress::default()).expect("nothing can cancel it");
        }
        self.resurface(&change.areas);
        self.revision += u64::from(!change.areas.is_empty() || !change.relinked.is_empty());
        change
    }

    /// Changes spans, zones and links, or nothing.
    fn alter(&mut self, edit: &Edit, workers: &Workers) -> Result<Change, Error> {
        match *edit {
            Edit::Door { door: index, open } => {
                let count = self.doors.len();
                let door = self.doors.get(index).ok_or(Error::NoSuchDoor { index, count })?;
                if door.open == open {
                    return Ok(Change::default());
                }
                let (spans, none) = (door.spans.clone(), Solids::new());
                let (old, new) = if open { (&spans, &none) } else { (&none, &spans) };
                let areas = self.swap_prop(Prop::Door(index), old, new)?;
                self.doors[index].open = open;
                Ok(Change { areas, eases: open, ..Change::default() })
            }
            Edit::Costs(ref boxes) => self.paint(boxes),
            Edit::Terrain(ref boxes) => self.paint_terrain(boxes),
            Edit::DoorAccess { door, access } => self.lock_door(door, access),
            Edit::Rebake { region, ref geometry } => self.lay_columns(&self.columns_of(region, geometry, workers)?),
            Edit::Columns(ref columns) => self.lay_columns(columns),
            Edit::Fixture { key, ref fixture } => self.set_fixture(key, fixture.as_ref(), workers),
        }
    }

    /// The level's own columns that `bounds` reaches into.
    pub(super) fn columns_under(&self, bounds: Bounds) -> Result<Area, Error> {
        check_position("a corner of the region", bounds.min)?;
        check_position("a corner of the region", bounds.max)?;
        let inset = ((bounds.max - bounds.min) * 0.5).min(Vec3::splat(GRAZE * self.frame.cell));
        let area = Area { min: self.frame.column(bounds.min + inset), max: self.frame.column(bounds.max - inset) };
        let own = self.grid_size().map_or(self.frame.whole(), |size| Area { min: IVec2::ZERO, max: size - 1 });
        Some(area.intersection(own))
            .filter(|area| !area.is_empty())
            .ok_or(Error::OutsideLevel { position: bounds.center() })
    }

    fn paint(&mut self, boxes: &[(Bounds, u8)]) -> Result<Change, Error> {
        let (mut fixed, mut areas, mut eases) = (Solids::new(), BTreeMap::<u32, Area>::new(), false);
        for &(bounds, cost) in boxes {
            let (area, slack) = (self.columns_under(bounds)?, GRAZE * self.frame.cell);
            for chunk in self.frame.chunks_in(area) {
                let spans = fixed.entry(chunk).or_insert_with(|| self.fixed(chunk).into_owned());
                for column in area.intersection(self.frame.chunk_area(chunk)).columns() {
                    for index in spans.range(local(column)) {
                        let span = spans.items[index];
                        let inside = (bounds.min.y - slack..=bounds.max.y + slack).contains(&span.top);
                        if span.cost != cost && (inside || self.is_flat()) {
                            let painted = if self.is_flat() { flat::span(cost) } else { super::Span { cost, ..span } };
                            Arc::make_mut(&mut spans.items)[index] = painted;
                            let touched = areas.entry(chunk).or_insert(Area::EMPTY);
                            (*touched, eases) = (touched.union(Area::at(column)), eases || cost != 0);
                        }
                    }
                }
            }
        }
        fixed.retain(|chunk, _| areas.contains_key(chunk));
        self.set_fixed(fixed)?;
        Ok(Change { areas: areas.into_values().collect(), eases, ..Change::default() })
    }

    /// The spans of `geometry` over `area`, and the layers that the level needs to hold them. It grows only upwards.
    pub(super) fn solids_of(&self, geometry: &Geometry, area: Area, workers: &Workers) -> Result<(Solids, i32), Error> {
        geometry.validate()?;
        let (frame, space) = (&self.frame, self.frame.space_over(area));
        let geometry = if self.has_height() { geometry.near(space) } else { geometry.flattened() };
        let top = geometry.clip.map_or(f32::MAX, |clip| clip.max.y).min(geometry.bounds().max.y).max(frame.origin.y);
        let layers = frame.layers.max(if self.has_height() { frame.layer_above(top).saturating_add(1) } else { 0 });
        if layers > bake::MAX_HEIGHT as i32 {
            return Err(Error::LevelTooTall { cells: layers as u64, limit: bake::MAX_HEIGHT });
        }
        let frame = &super::Frame { layers, ..*frame };
        let bounds = space.intersection(frame.bounds());
        let bounds = geometry.clip.map_or(bounds, |clip| clip.intersection(bounds));
        let solids = match bounds.is_empty() {
            true => Solids::new(),
            false => bake::parts(&geometry, frame, bounds, &self.settings, workers, &BakeProgress::default())?.0,
        };
        Ok((solids, layers))
    }

    fn set_fixture(&mut self, key: u32, fixture: Option<&Fixture>, workers: &Workers) -> Result<Change, Error> {
        fixture.map_or(Ok(()), Fixture::validate)?;
        let (mut solids, mut layers) = (Solids::new(), self.frame.layers);
        match fixture {
            Some(Fixture::Obstacle(geometry)) => {
                (solids, layers) = self.solids_of(&geometry.without_doors(), self.frame.whole(), workers)?;
                solids.retain(|_, spans| !spans.items.is_empty());
            }
            Some(Fixture::Zone(_) | Fixture::RuledZone(..))
                if self.zones.len() == MAX_ZONES && !self.zones.contains_key(&key) =>
            {
                return Err(Error::TooMany { what: "zones", limit: MAX_ZONES });
            }
            Some(Fixture::Link(_) | Fixture::LockedLink(..) | Fixture::Platform(_))
                if self.links.len() == MAX_LINKS && !self.links.contains_key(&key) =>
            {
                return Err(Error::TooMany { what: "links", limit: MAX_LINKS });
            }
            _ => {}
        }
        let (old, mut change) = (self.obstacles.get(&key).cloned().unwrap_or_default(), Change::default());
        if old != solids {
            change.areas.extend(self.swap_prop(Prop::Obstacle(key), &old, &solids)?);
            (change.eases, self.frame.layers) = (!old.is_empty(), layers);
            change.moved = (!old.is_empty()).then(|| (key, OnceLock::new()));
            self.obstacles.remove(&key);
            if !solids.is_empty() {
                self.obstacles.insert(key, solids);
            }
        }

        let zone = match fixture {
            Some(Fixture::Zone(zone)) => Some(PlacedZone::new(key, zone, ZoneRules::default())),
            Some(Fixture::RuledZone(zone, rules)) => Some(PlacedZone::new(key, zone, *rules)),
            _ => None,
        };
        let old = self.zones.remove(&key);
        let [before, after] = [&old, &zone].map(|own| own.as_ref().map(|placed| (&placed.zone, placed.rules)));
        if before != after {
            let area = |placed: &PlacedZone| Area {
                min: self.frame.column(placed.bounds.min),
                max: self.frame.column(placed.bounds.max),
            };
            change.keeps_cells =
                change.areas.is_empty() && old.iter().chain(&zone).all(|placed| placed.zone.cost.is_none());
            change.areas.extend(old.iter().chain(&zone).map(|placed| area(placed).intersection(self.frame.whole())));
            change.eases = true;
            for chunk in old.iter().flat_map(|placed| self.frame.chunks_in(area(placed).grown(1))) {
                self.zoned.remove(&(chunk, key));
            }
            let chunks = zone.iter().flat_map(|placed| self.frame.chunks_in(area(placed).grown(1)));
            self.zoned.extend(chunks.map(|chunk| (chunk, key)));
        }
        self.zones.extend(zone.map(|zone| (key, zone)));

        let link = match fixture {
            Some(&(Fixture::Link(link) | Fixture::LockedLink(link, _))) => Some(link),
            Some(Fixture::Platform(platform)) => Some(platform.link()),
            _ => None,
        };
        let old = self.links.remove(&key);
        let access = if let Some(&Fixture::LockedLink(_, access @ 1..)) = fixture { Some(access) } else { None };
        let old_access = self.link_access.remove(&key);
        if let Some(access) = access {
            self.link_access.insert(key, access);
        }
        if (old, old_access) != (link, access) {
            change.relinked.push(Relinked { key, is_new: old.is_none() });
        }
        self.links.extend(link.map(|link| (key, link)));
        Ok(change)
    }

    /// The zones that may hold floors of `chunk`, by key.
    pub(crate) fn zones_in(&self, chunk: u32) -> impl Iterator<Item = &PlacedZone> {
        let space = self.frame.space_over(self.frame.chunk_area(chunk));
        let keys = self.zoned.range((chunk, 0)..=(chunk, u32::MAX));
        keys.filter_map(|(_, key)| self.zones.get(key)).filter(move |placed| {
            placed.bounds.min.xz().cmple(space.max.xz()).all() && placed.bounds.max.xz().cmpge(space.min.xz()).all()
        })
    }
}
