//! Props: doors and obstacles. Their spans are kept apart from the rest, and merged in while they are in place.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::share::Recent;
use super::{flat, merge};
use crate::error::Error;
use crate::level::Level;
use crate::level::chunk::{Span, Stacks};
use crate::level::frame::{Area, offset};

/// The spans of something, for each chunk that it has any in.
pub(in crate::level) type Solids = BTreeMap<u32, Stacks<Span>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::level) enum Prop {
    Door(usize),
    Obstacle(u32),
}

/// What the spans of a chunk with props in it are made of.
#[derive(Clone, Debug)]
pub(in crate::level) struct Overlay {
    pub fixed: Stacks<Span>,
    props: BTreeMap<Prop, Stacks<Span>>,
}

impl Level {
    /// The spans of `chunk` without its props.
    pub(in crate::level) fn fixed(&self, chunk: u32) -> Cow<'_, Stacks<Span>> {
        self.overlays
            .get(&chunk)
            .map_or_else(|| self.chunks[chunk as usize].all_spans(), |overlay| Cow::Borrowed(&overlay.fixed))
    }

    /// The spans that shut doors and obstacles have in `chunk`.
    pub(crate) fn props_in(&self, chunk: u32) -> impl Iterator<Item = &Stacks<Span>> {
        self.overlays.get(&chunk).into_iter().flat_map(|overlay| overlay.props.values())
    }

    /// Replaces the fixed spans of some chunks, all or none.
    pub(in crate::level) fn set_fixed(&mut self, fixed: Solids) -> Result<(), Error> {
        let overlays = fixed.into_iter().map(|(chunk, fixed)| (chunk, Overlay { fixed, ..self.overlay(chunk) }));
        self.lay(overlays.collect())
    }

    /// Takes `prop` out of the chunks of `old`, and puts `new` in for it. Returns the columns of either, by chunk.
    pub(in crate::level) fn swap_prop(&mut self, prop: Prop, old: &Solids, new: &Solids) -> Result<Vec<Area>, Error> {
        let mut overlays: BTreeMap<_, _> =
            old.keys().chain(new.keys()).map(|&chunk| (chunk, self.overlay(chunk))).collect();
        for (chunk, overlay) in &mut overlays {
            overlay.props.remove(&prop);
            overlay.props.extend(new.get(chunk).map(|spans| (prop, spans.clone())));
        }
        let columns = |chunk: u32| {
            let places = [old, new].into_iter().filter_map(|solids| solids.get(&chunk)).flat_map(Stacks::places);
            places.map(|place| Area::at(self.frame.corner(chunk) + offset(place.0))).fold(Area::EMPTY, Area::union)
        };
        let areas = overlays.keys().map(|&chunk| columns(chunk)).collect();
        self.lay(overlays).map(|()| areas)
    }

    /// The spans that the chunks of the obstacle `key` would have without it.
    pub(in crate::level) fn without_obstacle(&self, key: u32) -> Solids {
        let own = self.obstacles.get(&key).into_iter().flat_map(Solids::keys).copied();
        let without = |chunk: u32| {
            let mut overlay = self.overlay(chunk);
            overlay.props.remove(&Prop::Obstacle(key));
            Some((chunk, self.merged(chunk, &overlay).ok()?))
        };
        own.filter_map(without).collect()
    }

    fn overlay(&self, chunk: u32) -> Overlay {
        let bare = || Overlay { fixed: self.fixed(chunk).into_owned(), props: BTreeMap::new() };
        self.overlays.get(&chunk).cloned().unwrap_or_else(bare)
    }

    fn lay(&mut self, overlays: BTreeMap<u32, Overlay>) -> Result<(), Error> {
        let merged: Result<Vec<_>, _> = overlays.iter().map(|(&chunk, overlay)| self.merged(chunk, overlay)).collect();
        let mut recent = Recent::new();
        for ((chunk, overlay), spans) in overlays.into_iter().zip(merged?) {
            let spans = recent.share(spans);
            self.chunks[chunk as usize].open();
            let before = std::mem::replace(&mut self.chunks[chunk as usize].spans, spans);
            self.replaced.entry(chunk).or_insert(before);
            if overlay.props.is_empty() {
                self.overlays.remove(&chunk);
            } else {
                self.overlays.insert(chunk, overlay);
            }
        }
        Ok(())
    }

    fn merged(&self, chunk: u32, Overlay { fixed, props }: &Overlay) -> Result<Stacks<Span>, Error> {
        if props.is_empty() {
            return Ok(fixed.clone());
        }
        if self.is_flat() {
            return Ok(flat::covered(fixed, props.values()));
        }
        let all = [fixed].into_iter().chain(props.values());
        let pieces = all.flat_map(|stacks| stacks.places().map(|(column, index)| (column as u8, stacks.items[index])));
        merge::run(&Vec::from_iter(pieces), &self.frame, chunk, &self.settings)
    }
}
