//! A baked level as bytes. Only the spans are stored; the rest is derived again on loading, so the format does not
//! change when the passes improve.
//!
//! | Bytes | Content |
//! | --- | --- |
//! | 8 | `THRNGLVL` |
//! | 4 | format version, little-endian |
//! | 8 | XXH3-64 of everything after it |
//! | 4 | size of the payload when unpacked |
//! | rest | [`Stored`] in postcard, as one LZ4 block |

use glam::IVec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use twox_hash::XxHash3_64;

use super::bake::{BakeProgress, MAX_HEIGHT, Solids, flat};
use super::chunk::{Chunk, MAX_LAYERS, Span, Stacks};
use super::frame::{COLUMNS, Frame, SIDE};
use super::{BakeSettings, Door, Grid, Level};
use crate::error::{Error, MAX_COORDINATE, check_vector};
use crate::workers::Workers;

const MAGIC: &[u8; 8] = b"THRNGLVL";
const VERSION: u32 = 1;
/// LZ4 cannot pack tighter than this, so a larger stated size is false.
const MAX_RATIO: usize = 256;

/// For each chunk that has spans: its number, the count of spans in each column, and the spans.
type StoredSpans = Vec<(u32, Vec<u8>, Vec<Span>)>;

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

impl Level {
    /// The level as bytes for [`Level::from_bytes`], without its fixtures.
    pub fn to_bytes(&self) -> Vec<u8> {
        let fixed = (0..self.chunks.len() as u32).map(|chunk| (chunk, self.fixed(chunk)));
        let door = |door: &Door| (door.open, store(door.spans.iter().map(|(&index, spans)| (index, spans))));
        let stored = Stored {
            frame: self.frame,
            grid_size: self.grid_size(),
            settings: self.settings.clone(),
            fingerprint: self.fingerprint,
            fixed: store(fixed),
            doors: self.doors.iter().map(door).collect(),
        };
        let packed = lz4_flex::compress_prepend_size(&postcard::to_stdvec(&stored).expect("a level is plain numbers"));
        [MAGIC, &VERSION.to_le_bytes()[..], &XxHash3_64::oneshot(&packed).to_le_bytes(), &packed].concat()
    }

    /// Loads what [`Level::to_bytes`] wrote, on `threads` threads (0 is one per core).
    pub fn from_bytes(bytes: &[u8], threads: u32) -> Result<Self, Error> {
        let bad = |reason| Error::BadLevelData { reason };
        let rest = bytes.strip_prefix(MAGIC).ok_or(bad("it is not a baked level"))?;
        let (version, rest) = rest.split_first_chunk().ok_or(bad("it is cut short"))?;
        let (checksum, packed) = rest.split_first_chunk().ok_or(bad("it is cut short"))?;
        if u32::from_le_bytes(*version) != VERSION {
            return Err(bad("it comes from a newer version of Throng"));
        }
        if u64::from_le_bytes(*checksum) != XxHash3_64::oneshot(packed) {
            return Err(bad("it is cut short or damaged"));
        }
        let stored = unpack(packed).ok_or(bad("it is damaged"))?;
        let mut level = stored.into_level().ok_or(bad("it holds impossible values"))?;
        level.derive_all(&Workers::new(threads)?, &BakeProgress::default())?;
        Ok(level)
    }
}

fn unpack(packed: &[u8]) -> Option<Stored> {
    let (size, block) = packed.split_first_chunk()?;
    let size = Some(u32::from_le_bytes(*size) as usize).filter(|&size| size / MAX_RATIO <= block.len())?;
    postcard::from_bytes(&lz4_flex::decompress(block, size).ok()?).ok()
}

fn store<'a>(chunks: impl Iterator<Item = (u32, &'a Stacks<Span>)>) -> StoredSpans {
    let counts = |spans: &Stacks<Span>| (0..COLUMNS).map(|column| spans.range(column).len() as u8).collect();
    let filled = chunks.filter(|(_, spans)| !spans.items.is_empty());
    filled.map(|(index, spans)| (index, counts(spans), spans.items.to_vec())).collect()
}

/// The inverse of [`store`], or nothing if the spans are not ordered and inside the frame.
fn restore(stored: StoredSpans, frame: &Frame) -> Option<Solids> {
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
            && frame.chunk_count() <= ((settings.memory_limit_mb as usize) << 20) / size_of::<Chunk>();
        if !sized || frame.cell != settings.cell_size || frame.scale != 1.0 / frame.cell {
            return None;
        }
        check_vector("origin", frame.origin, MAX_COORDINATE * 2.0).ok()?;
        let door = |(open, spans)| Some(Door { open, spans: restore(spans, &frame)? });
        let doors = self.doors.into_iter().map(door).collect::<Option<_>>()?;
        let fixed = restore(self.fixed, &frame)?;
        if let Some(size) = grid_size {
            Grid::cells_in(size).ok()?;
            let is_cell = |spans: &[Span]| matches!(spans, [span] if *span == flat::span(span.cost));
            let cells = fixed.values().all(|spans| (0..COLUMNS).all(|column| is_cell(spans.column(column))));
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
        Self::from_bytes(&Vec::<u8>::deserialize(deserializer)?, 0).map_err(serde::de::Error::custom)
    }
}
