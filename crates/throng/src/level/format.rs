//! A baked level as bytes. Only the spans are stored; the rest is derived again on loading, so the format does not
//! change when the passes improve.
//!
//! | Bytes | Content |
//! | --- | --- |
//! | 8 | `THRNGLVL` |
//! | 4 | format version, little-endian |
//! | 8 | XXH3-64 of everything after it |
//! | 4 | size of the payload when unpacked |
//! | rest | [`Stored`] in postcard, and [`Extras`] if it has any, as one LZ4 block |

use std::borrow::Cow;

use glam::IVec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use twox_hash::XxHash3_64;

use super::bake::{BakeProgress, MAX_CHUNKS, MAX_HEIGHT, Solids, flat};
use super::chunk::{Chunk, MAX_LAYERS, Span, Stacks};
use super::frame::{COLUMNS, Frame, SIDE};
use super::surface::Paint;
use super::{BakeSettings, Door, Grid, Level};
use crate::error::{Error, MAX_COORDINATE, check_vector};
use crate::versions;
use crate::workers::Workers;

const MAGIC: &[u8; 8] = b"THRNGLVL";
/// LZ4 cannot pack tighter than this, so a larger stated size is false.
const MAX_RATIO: usize = 256;

/// For each chunk that has spans: its number, the count of spans in each column, and the spans.
pub(super) type StoredSpans = Vec<(u32, Vec<u8>, Vec<Span>)>;

#[derive(Serialize, Deserialize)]
struct Stored {
    frame: Frame,
    /// The size of a flat level's grid.
    grid_size: Option<IVec2>,
    settings: BakeSettings,
    fingerprint: u64,
    fixed: StoredSpans,
    doors: Vec<(bool, StoredSpans)>,
}

/// From version 2 on.
#[derive(Default, Serialize, Deserialize)]
struct Extras {
    paints: Vec<(u32, Vec<Paint>)>,
    /// The doors that have a mask.
    door_access: Vec<(u32, u32)>,
}

impl Level {
    /// The level as bytes for [`Level::from_bytes`], without its fixtures.
    pub fn to_bytes(&self) -> Vec<u8> {
        let packed = lz4_flex::compress_prepend_size(&self.payload());
        [MAGIC, &versions::LEVEL.to_le_bytes()[..], &XxHash3_64::oneshot(&packed).to_le_bytes(), &packed].concat()
    }

    /// A hash of what it was made from, which is never 0.
    pub(crate) fn source_hash(&self) -> u64 {
        if self.is_flat() {
            self.hash()
        } else {
            XxHash3_64::oneshot(&crate::packing::to_postcard(&(self.frame, self.fingerprint))) | 1
        }
    }

    /// A hash of its cells. It does not depend on how the level is compressed, and is never 0.
    pub(crate) fn hash(&self) -> u64 {
        XxHash3_64::oneshot(&self.payload()) | 1
    }

    fn payload(&self) -> Vec<u8> {
        let fixed = (0..self.chunks.len() as u32).map(|chunk| (chunk, self.fixed(chunk)));
        let door = |door: &Door| (door.open, store_solids(&door.spans));
        let stored = Stored {
            frame: self.frame,
            grid_size: self.grid_size(),
            settings: self.settings.clone(),
            fingerprint: self.fingerprint,
            fixed: store(fixed),
            doors: self.doors.iter().map(door).collect(),
        };
        let mut payload = crate::packing::to_postcard(&stored);
        let paints = self.stored_paints(self.paints.keys().copied());
        let extras = Extras { paints, door_access: self.locked_doors() };
        if !extras.paints.is_empty() || !extras.door_access.is_empty() {
            payload.extend(crate::packing::to_postcard(&extras));
        }
        payload
    }

    fn stored_paints(&self, chunks: impl Iterator<Item = u32>) -> Vec<(u32, Vec<Paint>)> {
        chunks.map(|chunk| (chunk, self.paints.get(&chunk).map(|own| own.to_vec()).unwrap_or_default())).collect()
    }

    fn locked_doors(&self) -> Vec<(u32, u32)> {
        (0..).zip(&self.doors).map(|(number, door)| (number, door.access)).filter(|door| door.1 != 0).collect()
    }

    fn take_extras(&mut self, extras: &Extras) -> Option<()> {
        for &(door, access) in &extras.door_access {
            self.doors.get_mut(door as usize)?.access = access;
        }
        self.restore_paints(&extras.paints)
    }

    /// Loads what [`Level::to_bytes`] wrote, on `threads` threads (0 is one per big core).
    pub fn from_bytes(bytes: &[u8], threads: u32) -> Result<Self, Error> {
        let bad = |reason| Error::BadLevelData { reason };
        let rest = bytes.strip_prefix(MAGIC).ok_or(bad("it is not a baked level"))?;
        let (version, rest) = rest.split_first_chunk().ok_or(bad("it is cut short"))?;
        let (checksum, packed) = rest.split_first_chunk().ok_or(bad("it is cut short"))?;
        if !(1..=versions::LEVEL).contains(&u32::from_le_bytes(*version)) {
            return Err(bad("it comes from a newer version of Throng"));
        }
        if u64::from_le_bytes(*checksum) != XxHash3_64::oneshot(packed) {
            return Err(bad("it is cut short or damaged"));
        }
        let (stored, extras) = unpack(packed).ok_or(bad("it is damaged"))?;
        let mut level = stored.into_level().ok_or(bad("it holds impossible values"))?;
        level.derive_all(&Workers::new(threads)?, &BakeProgress::default())?;
        level.take_extras(&extras).ok_or(bad("it holds impossible values"))?;
        level.resurface(&[level.frame.whole()]);
        Ok(level)
    }
}

fn unpack(packed: &[u8]) -> Option<(Stored, Extras)> {
    let (size, block) = packed.split_first_chunk()?;
    let size = Some(u32::from_le_bytes(*size) as usize).filter(|&size| size / MAX_RATIO <= block.len())?;
    let payload = lz4_flex::decompress(block, size).ok()?;
    let (stored, rest) = postcard::take_from_bytes(&payload).ok()?;
    Some((stored, if rest.is_empty() { Extras::default() } else { postcard::from_bytes(rest).ok()? }))
}

pub(super) fn store_solids(solids: &Solids) -> StoredSpans {
    store(solids.iter().map(|(&chunk, spans)| (chunk, Cow::Borrowed(spans))))
}

fn store<'a>(chunks: impl Iterator<Item = (u32, Cow<'a, Stacks<Span>>)>) -> StoredSpans {
    let counts = |spans: &Stacks<Span>| (0..COLUMNS).map(|column| spans.range(column).len() as u8).collect();
    let filled = chunks.filter(|(_, spans)| !spans.items.is_empty());
    filled.map(|(index, spans)| (index, counts(&spans), spans.items.to_vec())).collect()
}

/// The inverse of [`store`], or nothing if the spans are not ordered and inside the frame.
pub(super) fn restore(stored: StoredSpans, frame: &Frame) -> Option<Solids> {
    let heights = frame.bounds().min.y..=frame.bounds().max.y;
    let chunk = |(index, counts, spans): (u32, Vec<u8>, Vec<Span>)| {
        let total: usize = counts.iter().map(|&count| usize::from(count)).sum();
        if index as usize >= frame.chunk_count() || counts.len() != COLUMNS || total != spans.len() {
            return None;
        }
        let mut spans = spans.into_iter();
        let stacks = Stacks::build(|column, out| out.extend(spans.by_ref().take(counts[column].into())));
        let sound = (0..COLUMNS).map(|column| stacks.column(column)).all(|spans| {
            let ends = || spans.iter().flat_map(|span| [span.bottom, span.top]);
            spans.len() <= MAX_LAYERS && ends().is_sorted() && ends().all(|y| heights.contains(&y))
        });
        sound.then_some((index, stacks))
    };
    stored.into_iter().map(chunk).collect()
}

impl Stored {
    fn into_level(self) -> Option<Level> {
        let Self { frame, grid_size, settings, fingerprint, .. } = self;
        settings.validate().ok()?;
        let sized = (1..=1 << 24).contains(&frame.chunks.min_element())
            && frame.chunks.max_element() <= 1 << 24
            && (1..=MAX_HEIGHT as i32).contains(&frame.layers)
            && frame.chunk_count() <= MAX_CHUNKS.min(crate::machine::bytes_in(settings.memory_limit_mb) / Chunk::BYTES);
        if !sized || frame.cell != settings.cell_size || frame.scale != 1.0 / frame.cell {
            return None;
        }
        check_vector("origin", frame.origin, MAX_COORDINATE * 2.0).ok()?;
        let door = |(open, spans)| Some(Door { open, spans: restore(spans, &frame)?, access: 0 });
        let doors = self.doors.into_iter().map(door).collect::<Option<_>>()?;
        let fixed = restore(self.fixed, &frame)?;
        if let Some(size) = grid_size {
            Grid::cells_in(size).ok()?;
            let cells = fixed.values().all(are_cells);
            (cells && fixed.len() == frame.chunk_count() && (size + SIDE - 1) / SIDE == frame.chunks).then_some(())?;
        }
        Level::assemble(frame, grid_size, settings, fingerprint, fixed, doors).ok()
    }
}

impl Serialize for Level {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bytes().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// The name lets the schema's tracer give it bytes that it can read.
        #[derive(Deserialize)]
        struct LevelBytes(Vec<u8>);
        Self::from_bytes(&LevelBytes::deserialize(deserializer)?.0, 0).map_err(serde::de::Error::custom)
    }
}

/// How a level differs from the one that it began as, fixtures aside.
#[derive(Serialize, Deserialize)]
pub(crate) struct Changes {
    /// Every chunk whose own spans differ, and which of those have none left.
    spans: StoredSpans,
    emptied: Vec<u32>,
    doors: Vec<bool>,
    revision: u64,
    /// The height of its frame, which edits raise and never lower.
    #[serde(default)]
    layers: i32,
    /// The paint of those chunks, and the doors that have a mask.
    #[serde(default)]
    paints: Vec<(u32, Vec<Paint>)>,
    #[serde(default)]
    door_access: Vec<(u32, u32)>,
}

impl Changes {
    /// The chunks whose spans they replace.
    pub fn chunks(&self) -> impl Iterator<Item = u32> {
        self.spans.iter().map(|chunk| chunk.0).chain(self.emptied.iter().copied())
    }
}

impl Level {
    pub(crate) fn changes_since(&self, base: &Self) -> Changes {
        let differs = |&chunk: &u32| {
            let is_overlaid = [self, base].iter().any(|level| level.overlays.contains_key(&chunk));
            let is_shared = !is_overlaid && self.chunks[chunk as usize].shares_spans(&base.chunks[chunk as usize]);
            (!is_shared && self.fixed(chunk) != base.fixed(chunk)) || self.paints.get(&chunk) != base.paints.get(&chunk)
        };
        let changed = Vec::from_iter((0..self.chunks.len() as u32).filter(differs));
        Changes {
            spans: store(changed.iter().map(|&chunk| (chunk, self.fixed(chunk)))),
            paints: self.stored_paints(changed.iter().copied().filter(|chunk| self.paints.contains_key(chunk))),
            door_access: self.locked_doors(),
            emptied: changed.into_iter().filter(|&chunk| self.fixed(chunk).items.is_empty()).collect(),
            doors: self.doors.iter().map(|door| door.open).collect(),
            revision: self.revision,
            layers: self.frame.layers,
        }
    }

    /// A hash of each chunk's own spans and paint.
    pub(crate) fn chunk_hashes(&self) -> Vec<u64> {
        let hash = |chunk: u32| {
            let mut bytes = crate::packing::to_postcard(&store([(chunk, self.fixed(chunk))].into_iter()));
            bytes.extend(self.paints.get(&chunk).map(crate::packing::to_postcard).unwrap_or_default());
            XxHash3_64::oneshot(&bytes)
        };
        (0..self.chunks.len() as u32).map(hash).collect()
    }

    /// A hash of all that `changes` leave as it is, given its [`Self::chunk_hashes`]. Two levels with the same one are
    /// equal after `changes`.
    pub(crate) fn hash_beside(&self, changes: &Changes, chunk_hashes: &[u64]) -> u64 {
        let mut kept = chunk_hashes.to_vec();
        for chunk in changes.chunks() {
            if let Some(hash) = kept.get_mut(chunk as usize) {
                *hash = 0;
            }
        }
        let frame = Frame { layers: self.frame.layers.max(changes.layers), ..self.frame };
        let doors = self.doors.iter().map(|door| store_solids(&door.spans));
        let all = (frame, self.grid_size(), &self.settings, Vec::from_iter(doors), kept);
        XxHash3_64::oneshot(&crate::packing::to_postcard(&all))
    }

    /// Itself after `changes`, which [`Self::resume_at`] must follow once it has its fixtures.
    pub(crate) fn changed(&self, changes: &Changes, workers: &Workers) -> Option<Self> {
        let mut level = self.clone();
        if self.has_height() {
            level.frame.layers =
                Some(changes.layers.max(self.frame.layers)).filter(|&layers| layers <= MAX_HEIGHT as i32)?;
        }
        let mut fixed = restore(changes.spans.clone(), &level.frame)?;
        fixed.extend(changes.emptied.iter().map(|&chunk| (chunk, Stacks::default())));
        let is_inside = fixed.keys().all(|&chunk| (chunk as usize) < self.chunks.len());
        (is_inside && changes.doors.len() == self.doors.len() && (!self.is_flat() || fixed.values().all(are_cells)))
            .then_some(())?;
        let areas = fixed.keys().map(|&chunk| self.frame.chunk_area(chunk)).collect();
        level.paints.retain(|chunk, _| !fixed.contains_key(chunk));
        level.restore_paints(&changes.paints)?;
        level.set_fixed(fixed).ok()?;
        level.settle(super::Change { areas, ..Default::default() }, workers);
        for (door, &open) in changes.doors.iter().enumerate() {
            level.apply(&super::Edit::Door { door, open }, workers).ok()?;
            let access = changes.door_access.iter().find(|own| own.0 as usize == door).map_or(0, |own| own.1);
            level.apply(&super::Edit::DoorAccess { door, access }, workers).ok()?;
        }
        Some(level)
    }

    /// Counts its edits on from those of `changes`, or with none from 0.
    pub(crate) fn resume_at(&mut self, changes: Option<&Changes>) {
        self.revision = changes.map_or(0, |changes| changes.revision.min(1 << 62));
    }
}

/// Whether each column is one cell of a flat level.
fn are_cells(spans: &Stacks<Span>) -> bool {
    (0..COLUMNS).all(|column| matches!(spans.column(column), [span] if *span == flat::span(span.cost)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_that_of_its_version() {
        let mut schema = crate::schema::Schema::default();
        schema.trace::<(Stored, Extras)>();
        schema.check("LEVEL", versions::LEVEL);
    }
}
