//! The envelope that saves and replays share, and ways to lay out numbers so that they compress.
//!
//! | Bytes | Content |
//! | --- | --- |
//! | 8 | what it is |
//! | 4 | format version, little-endian like all numbers here |
//! | 8 | XXH3-64 of everything after it |
//! | rest | sections, each its size when unpacked (4), its size (4), and that much raw DEFLATE |

use std::cell::Cell;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use twox_hash::XxHash3_64;

use crate::error::Error;

/// The most bytes of a save or a replay, and of all that is unpacked of one at a time.
pub const MAX_STORED_BYTES: usize = 2000 << 20;
/// DEFLATE cannot pack tighter than this, so a larger stated size is false.
const MAX_RATIO: usize = 1032;
const HEADER: usize = 20;
/// The deepest that a stored tree goes.
const MAX_DEPTH: u32 = 64;

/// One kind of stored data.
pub(crate) struct Envelope {
    pub what: &'static str,
    pub magic: &'static [u8; 8],
    pub version: u32,
}

/// What an envelope held.
pub(crate) struct Opened<'a> {
    /// The format version that it was sealed with, which is at most the envelope's own.
    pub version: u32,
    pub sections: Vec<Section<'a>>,
}

/// A section that is still packed.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub size: usize,
    pub packed: &'a [u8],
}

/// `bytes` as a section. At `effort` 0 they are stored as they are.
pub(crate) fn pack(bytes: &[u8], effort: u8) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec(bytes, effort);
    [&(bytes.len() as u32).to_le_bytes()[..], &(packed.len() as u32).to_le_bytes(), &packed].concat()
}

impl Section<'_> {
    pub fn unpack(self) -> Option<Vec<u8>> {
        let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(self.packed, self.size).ok();
        bytes.filter(|bytes| bytes.len() == self.size)
    }
}

impl Envelope {
    pub fn bad(&self, reason: &'static str) -> Error {
        Error::BadData { what: self.what, reason }
    }

    pub fn damaged(&self) -> Error {
        self.bad("it holds impossible values")
    }

    /// Joins what [`pack`] has made.
    pub fn seal<'a>(&self, sections: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<u8> {
        let mut all = [&self.magic[..], &self.version.to_le_bytes(), &[0; 8]].concat();
        sections.into_iter().for_each(|section| all.extend(section));
        let checksum = XxHash3_64::oneshot(&all[HEADER..]);
        all[HEADER - 8..HEADER].copy_from_slice(&checksum.to_le_bytes());
        all
    }

    /// Checks all that can be checked without unpacking.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<Opened<'a>, Error> {
        let (short, large) = (|| self.bad("it is cut short"), || self.bad("it is over the limit of 2,000 MB"));
        let rest = bytes.strip_prefix(self.magic).ok_or_else(|| self.bad("it is some other kind of data"))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(short)?;
        let (checksum, mut rest) = rest.split_first_chunk().ok_or_else(short)?;
        let version = u32::from_le_bytes(*version);
        if version > self.version {
            return Err(self.bad("it comes from a newer version of Throng"));
        }
        if bytes.len() > MAX_STORED_BYTES {
            return Err(large());
        }
        if version == 0 || u64::from_le_bytes(*checksum) != XxHash3_64::oneshot(rest) {
            return Err(self.bad("it is cut short or damaged"));
        }
        let mut sections = Vec::new();
        while !rest.is_empty() {
            let [size, length] = [(); 2].map(|()| {
                rest.split_off(..4).map(|word| u32::from_le_bytes([word[0], word[1], word[2], word[3]]) as usize)
            });
            let (size, packed) = size.zip(length.and_then(|length| rest.split_off(..length))).ok_or_else(short)?;
            if size > MAX_STORED_BYTES || size / MAX_RATIO > packed.len() {
                return Err(large());
            }
            sections.push(Section { size, packed });
        }
        Ok(Opened { version, sections })
    }
}

pub(crate) fn to_postcard(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the simulation holds plain data")
}

/// CBOR names its fields and variants, so that it can be read after more have been added.
pub(crate) fn add_cbor(bytes: &mut Vec<u8>, value: &impl Serialize) {
    ciborium::into_writer(value, bytes).expect("the simulation holds plain data");
}

/// Reads one value from the front of `bytes`. All CBOR is read here, so that each type's reader is compiled once.
pub(crate) fn take_cbor<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    ciborium::from_reader(bytes).ok()
}

/// The first byte of each of `records`, then the second of each, and so on. Like bytes then lie together.
pub(crate) fn to_planes(records: &[u8], width: usize) -> Vec<u8> {
    transposed(records, records.len() / width.max(1), width)
}

pub(crate) fn from_planes(planes: &[u8], width: usize) -> Option<Vec<u8>> {
    (width > 0 && planes.len().is_multiple_of(width)).then(|| transposed(planes, width, planes.len() / width))
}

fn transposed(bytes: &[u8], rows: usize, columns: usize) -> Vec<u8> {
    const TILE: usize = 128;
    let mut turned = vec![0; bytes.len()];
    for (top, left) in (0..rows).step_by(TILE).flat_map(|top| (0..columns).step_by(TILE).map(move |left| (top, left))) {
        for column in left..columns.min(left + TILE) {
            (top..rows.min(top + TILE)).for_each(|row| turned[column * rows + row] = bytes[row * columns + column]);
        }
    }
    turned
}

/// For a field that holds many similar values: each is padded to the longest, and they are stored as planes.
pub(crate) mod columns {
    use std::ops::Deref;

    use super::*;

    pub fn serialize<S: Serializer, T: Serialize>(all: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        let (mut bytes, mut ends) = (Vec::new(), vec![0]);
        for value in all {
            bytes = postcard::to_extend(value, bytes).expect("the simulation holds plain data");
            ends.push(bytes.len());
        }
        let width = ends.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(1);
        let mut records = vec![0; width * all.len()];
        for (record, ends) in records.chunks_exact_mut(width).zip(ends.windows(2)) {
            record[..ends[1] - ends[0]].copy_from_slice(&bytes[ends[0]..ends[1]]);
        }
        (width, to_planes(&records, width)).serialize(serializer)
    }

    pub fn deserialize<'de, D, T, All>(deserializer: D) -> Result<All, D::Error>
    where
        D: Deserializer<'de>,
        T: DeserializeOwned,
        All: FromIterator<T> + Deref<Target = [T]>,
    {
        let (width, planes) = <(usize, &[u8])>::deserialize(deserializer)?;
        // Turning the planes takes time in proportion to the width, even if they are empty.
        if width > 4096 {
            return Err(D::Error::custom("too wide columns"));
        }
        let records = from_planes(planes, width).ok_or(D::Error::custom("ragged columns"))?;
        records.chunks_exact(width).map(|record| postcard::from_bytes(record).map_err(D::Error::custom)).collect()
    }
}

/// For a field of ascending numbers, which are stored as the steps between them.
pub(crate) mod steps {
    use super::*;

    pub fn serialize<S: Serializer>(all: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        let mut last = 0;
        Vec::from_iter(all.iter().map(|&own| own.wrapping_sub(std::mem::replace(&mut last, own)))).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        let mut all = Vec::<u32>::deserialize(deserializer)?;
        (1..all.len()).for_each(|place| all[place] = all[place].wrapping_add(all[place - 1]));
        Ok(all)
    }
}

/// Reads a branch of a tree, unless it lies so deep that the stack could run out.
pub(crate) fn nested<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let branch = if depth < MAX_DEPTH { T::deserialize(deserializer) } else { Err(D::Error::custom("too deep")) };
    DEPTH.set(depth);
    branch
}
