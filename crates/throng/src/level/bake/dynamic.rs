//! Dynamic cells: the spans of doors are kept apart from the rest, and merged in while the door is shut.

use std::collections::BTreeMap;

use super::{BakeProgress, merge};
use crate::error::Error;
use crate::level::chunk::{Chunk, Span, Stacks};
use crate::level::frame::{Area, Frame, offset};
use crate::level::{BakeSettings, Door, Level};
use crate::workers::Workers;

impl Level {
    /// A level with its spans in place and nothing derived from them yet.
    pub(in crate::level) fn assemble(
        frame: Frame,
        settings: BakeSettings,
        fingerprint: u64,
        spans: BTreeMap<u32, Stacks<Span>>,
        doors: Vec<Door>,
    ) -> Result<Self, Error> {
        let mut chunks = vec![Chunk::default(); frame.chunk_count()];
        spans.into_iter().for_each(|(chunk, spans)| chunks[chunk as usize].spans = spans);
        let with_doors = doors.iter().flat_map(|door| door.spans.keys());
        let fixed: BTreeMap<_, _> = with_doors.map(|&chunk| (chunk, chunks[chunk as usize].spans.clone())).collect();
        let mut level = Self { frame, settings, chunks, fixed, doors, fingerprint };
        for &chunk in level.fixed.keys() {
            level.chunks[chunk as usize].spans = level.with_shut_doors(chunk)?;
        }
        Ok(level)
    }

    /// The spans that shut doors have in `chunk`.
    pub(crate) fn shut_doors(&self, chunk: u32) -> impl Iterator<Item = &Stacks<Span>> {
        self.doors.iter().filter(|door| !door.open).filter_map(move |door| door.spans.get(&chunk))
    }

    fn with_shut_doors(&self, chunk: u32) -> Result<Stacks<Span>, Error> {
        let shut = self.shut_doors(chunk);
        let pieces = [&self.fixed[&chunk]]
            .into_iter()
            .chain(shut)
            .flat_map(|stacks| stacks.places().map(|(column, index)| (column as u8, stacks.items[index])));
        merge::run(pieces.collect(), &self.frame, chunk, &self.settings)
    }

    /// Opens or shuts a door. Returns the columns whose cells may differ, if any do.
    pub(crate) fn set_door(&mut self, index: usize, open: bool, workers: &Workers) -> Result<Option<Area>, Error> {
        let count = self.doors.len();
        let door = self.doors.get_mut(index).ok_or(Error::NoSuchDoor { index, count })?;
        if std::mem::replace(&mut door.open, open) == open {
            return Ok(None);
        }
        let spans = door.spans.clone();
        let merged: Result<Vec<_>, _> = spans.keys().map(|&chunk| self.with_shut_doors(chunk)).collect();
        let merged = merged.inspect_err(|_| self.doors[index].open = !open)?;
        let mut changed = Area::EMPTY;
        for ((&chunk, own), merged) in spans.iter().zip(merged) {
            self.chunks[chunk as usize].spans = merged;
            let corner = self.frame.corner(chunk);
            changed = own.places().fold(changed, |area, (column, _)| area.union(Area::at(corner + offset(column))));
        }
        self.derive(changed, workers, &BakeProgress::default()).map(Some)
    }
}
