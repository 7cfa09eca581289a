//! Running one pass over many chunks. Chunks that share all that a pass reads share its result too, so level ground
//! and the inside of a large edit cost little.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use super::BakeProgress;
use super::share::{Recent, storage_of};
use super::vicinity::chunks_round;
use crate::error::Error;
use crate::level::Level;
use crate::level::chunk::Chunk;
use crate::workers::Workers;

/// What a pass reads, beside the level's settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reads {
    /// The spans and floors of its chunk.
    Own,
    /// Those, and the zones over them.
    OwnAndZones,
    /// Those of its chunk and the eight round it.
    Vicinity,
}

pub(super) struct Sweeper<'a> {
    pub level: &'a mut Level,
    pub workers: &'a Workers,
    pub progress: &'a BakeProgress,
}

impl Sweeper<'_> {
    /// Runs `pass` on each of `chunks`, and only then stores the results.
    pub fn sweep<R: Send + Clone + PartialEq>(
        &mut self,
        chunks: &[u32],
        reads: Reads,
        pass: impl Fn(&Level, u32) -> R + Sync,
        store: impl Fn(&mut Chunk, R),
    ) -> Result<(), Error> {
        let (firsts, places) = self.group_alike(chunks, reads);
        self.progress.done.fetch_add((chunks.len() - firsts.len()) as u32, Relaxed);
        let results = self.progress.sweep(self.workers, &firsts, |&chunk| pass(self.level, chunk))?;
        let mut recent = Recent::new();
        let results = Vec::from_iter(results.into_iter().map(|result| recent.share(result)));
        for (&chunk, place) in chunks.iter().zip(places) {
            store(&mut self.level.chunks[chunk as usize], results[place].clone());
        }
        Ok(())
    }

    /// The first chunk of each set that is alike in what is read, and for each of `chunks` the place of its set.
    fn group_alike(&self, chunks: &[u32], reads: Reads) -> (Vec<u32>, Vec<usize>) {
        let mut firsts = Vec::new();
        let mut known = BTreeMap::new();
        let mut places = Vec::with_capacity(chunks.len());
        for &chunk in chunks {
            let place = match self.inputs(chunk, reads) {
                Some(inputs) => *known.entry(inputs).or_insert(firsts.len()),
                None => firsts.len(),
            };
            if place == firsts.len() {
                firsts.push(chunk);
            }
            places.push(place);
        }
        (firsts, places)
    }

    /// Where all that is read for `chunk` is stored, unless no other chunk can have the same.
    fn inputs(&self, chunk: u32, reads: Reads) -> Option<[[usize; 3]; 9]> {
        let Level { frame, chunks, .. } = &*self.level;
        let own = &chunks[chunk as usize];
        let has_zones = reads == Reads::OwnAndZones && self.level.zones_in(chunk).next().is_some();
        if has_zones || std::sync::Arc::strong_count(&own.spans.items) == 1 {
            return None;
        }
        let storage = |near: Option<u32>| near.map_or([0; 3], |near| storage_of(&chunks[near as usize]));
        Some(if reads == Reads::Vicinity { chunks_round(frame, chunk).map(storage) } else { [storage_of(own); 9] })
    }
}
