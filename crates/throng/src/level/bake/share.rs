//! Sharing: chunks with the same cells keep one copy of them. Flat ground and repeated tiles then take next to no
//! memory, and stay in the processor's cache.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use twox_hash::XxHash3_64;

use crate::level::chunk::Chunk;

pub(super) fn hash_of_floors(chunk: &Chunk) -> u64 {
    let words =
        Vec::from_iter(chunk.floors.iter().map(|floor| [floor.height.to_bits(), floor.shape(), floor.runs.into()]));
    XxHash3_64::oneshot(bytemuck::cast_slice(&words))
}

/// `hashes` has each chunk's [`hash_of_floors`].
pub(super) fn run(chunks: &mut [Chunk], hashes: Vec<u64>) {
    let (mut seen, mut tables) = (BTreeMap::new(), BTreeMap::new());
    for (index, hash) in hashes.into_iter().enumerate() {
        // Terrain has nothing else in common, but its coarse grids have one block in each column.
        let Chunk { sight, flight, .. } = &mut chunks[index];
        for starts in [&mut sight.starts, &mut flight.starts] {
            let hash = XxHash3_64::oneshot(bytemuck::cast_slice(&starts[..]));
            share(tables.entry(hash).or_insert_with(|| starts.clone()), starts);
        }
        let first = *seen.entry(hash).or_insert(index);
        if let Ok([first, chunk]) = chunks.get_disjoint_mut([first, index]) {
            share(&first.floors, &mut chunk.floors);
            share(&first.spans, &mut chunk.spans);
            share(&first.walls, &mut chunk.walls);
            share(&first.sight, &mut chunk.sight);
            share(&first.flight, &mut chunk.flight);
        }
    }
}

/// `T` must be cheap to clone, like an `Arc`.
fn share<T: Clone + PartialEq>(first: &T, later: &mut T) {
    if first == later {
        later.clone_from(first);
    }
}

/// The last few different values that have been seen.
pub(super) struct Recent<T>(VecDeque<T>);

impl<T: Clone + PartialEq> Recent<T> {
    const KEPT: usize = 12;

    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    /// `value`, or an equal one that was seen before.
    pub fn share(&mut self, value: T) -> T {
        let known = self.0.iter().position(|known| *known == value).and_then(|place| self.0.remove(place));
        self.0.truncate(Self::KEPT - 1);
        self.0.push_front(known.unwrap_or(value));
        self.0[0].clone()
    }
}

/// Where a chunk's spans and floors are stored. Chunks that agree in this have the same.
pub(super) fn storage_of(chunk: &Chunk) -> [usize; 3] {
    let Chunk { spans, floors, .. } = chunk;
    [Arc::as_ptr(&spans.starts).addr(), Arc::as_ptr(&spans.items).addr(), Arc::as_ptr(floors).addr()]
}
