//! Large changes of the map, for a corrected client. They go in parts between its other messages, so that no event waits
//! behind them. Later changes of the map do, since their order counts.

use std::collections::{BTreeSet, VecDeque};

use super::news::News;
use super::wire::{Down, framed};
use crate::id::SiteId;
use crate::world::Command;

/// A message of more bytes than this is large.
const LARGE: usize = 2048;
/// The most bytes of one that a client takes.
const LARGEST: usize = 64 << 20;

/// The host's end.
#[derive(Default)]
pub(super) struct BulkSender {
    bytes: VecDeque<u8>,
    has_sites: bool,
    /// The sites that those bytes add, or give other settings or progress.
    changed: BTreeSet<SiteId>,
}

/// Whether `message` changes the level or the sites, or may name a part of them.
pub(super) fn is_of_map(message: &Down) -> bool {
    match message {
        Down::Sites(..) | Down::News(News::Goods(_) | News::Depleted(_) | News::Completed(_)) => true,
        Down::Command(command) => matches!(
            command,
            Command::Edit(_)
                | Command::SetBreakable(..)
                | Command::SetKey(..)
                | Command::SetSites(_)
                | Command::RemoveSites(_)
                | Command::SetProgress(..)
                | Command::AddPipe(_)
                | Command::RemovePipe(_)
        ),
        _ => false,
    }
}

impl BulkSender {
    /// Takes `message`, which is these `bytes` in a stream, if it must go this way. Returns whether it has.
    pub fn offer(&mut self, message: &Down, bytes: &[u8]) -> bool {
        let is_taken = is_of_map(message) && (bytes.len() > LARGE || !self.bytes.is_empty());
        if is_taken {
            self.bytes.extend(bytes);
            self.has_sites |= matches!(message, Down::Sites(..));
            match message {
                Down::Sites(ids, _) => self.changed.extend(ids),
                Down::Command(Command::SetSites(changes)) => self.changed.extend(changes.iter().map(|change| change.0)),
                Down::Command(Command::SetProgress(site, _)) => self.changed.extend([site]),
                _ => {}
            }
        }
        is_taken
    }

    /// Whether news of `site` would overtake a change of it.
    pub fn changes(&self, site: SiteId) -> bool {
        self.changed.contains(&site)
    }

    /// Sends `news` after all that waits.
    pub fn append(&mut self, news: News) {
        self.bytes.extend(framed(&Down::News(news)));
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Whether the client may not know of some sites yet.
    pub fn has_sites(&self) -> bool {
        self.has_sites
    }

    /// The next part of at `most` so many bytes, as it lies in a stream.
    pub fn next_part(&mut self, most: usize) -> Vec<u8> {
        let part = Vec::from_iter(self.bytes.drain(..most.min(self.bytes.len())));
        if self.bytes.is_empty() {
            *self = Self::default();
        }
        if part.is_empty() { part } else { framed(&Down::Part(&part)) }
    }
}

/// A client's end.
#[derive(Default)]
pub(super) struct BulkReceiver(Vec<u8>);

impl BulkReceiver {
    /// Returns the messages that `part` completes, unless one is too large.
    pub fn take(&mut self, part: &[u8]) -> Option<Vec<Vec<u8>>> {
        self.0.extend(part);
        let mut messages = Vec::new();
        let mut rest = &self.0[..];
        while let Ok((message, after)) = postcard::take_from_bytes::<&[u8]>(rest) {
            messages.push(message.to_vec());
            rest = after;
        }
        if !messages.is_empty() {
            self.0 = rest.to_vec();
        }
        (self.0.len() <= LARGEST).then_some(messages)
    }
}
