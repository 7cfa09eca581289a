//! Where and when a graph was edited, so that a route can tell cheaply whether an edit concerns it.

use std::collections::VecDeque;

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::level::{Area, Level};
use crate::math::Bounds;

/// How many of the edits that may give cheaper routes are remembered one by one.
const REMEMBERED: usize = 256;

/// A level's revision.
pub(crate) type Revision = u64;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct History {
    /// For each chunk, the last edit that touched it.
    edited: Vec<Revision>,
    eased: VecDeque<(Revision, Bounds)>,
    /// The last easing that could be anywhere.
    forgotten: Revision,
}

impl History {
    pub fn new(level: &Level) -> Self {
        Self { edited: vec![0; level.chunks.len()], eased: VecDeque::new(), forgotten: 0 }
    }

    pub fn note(&mut self, level: &Level, area: Area, eases: bool) {
        level.frame.chunks_in(area).for_each(|chunk| self.edited[chunk as usize] = level.revision());
        if eases {
            self.eased.push_back((level.revision(), level.frame.space_over(area)));
        }
        if self.eased.len() > REMEMBERED {
            self.forgotten = self.eased.pop_front().map_or(0, |oldest| oldest.0).max(self.forgotten);
        }
    }

    /// A link can shorten a route from any distance.
    pub fn note_links(&mut self, level: &Level) {
        self.forgotten = level.revision();
    }

    pub fn touched(&self, level: &Level, area: Area, since: Revision) -> bool {
        self.forgotten > since || level.frame.chunks_in(area).any(|chunk| self.edited[chunk as usize] > since)
    }

    /// Whether an edit after `since` lies near enough to be on a way from `from` to `to` that costs less than `cost`.
    pub fn may_improve(&self, from: Vec3, to: Vec3, cost: f32, since: Revision) -> bool {
        let gap = |space: &Bounds, end: Vec3| space.nearest(end).xz().distance(end.xz());
        let mut later = self.eased.iter().rev().take_while(|edit| edit.0 > since);
        self.forgotten > since || later.any(|(_, space)| gap(space, from) + gap(space, to) < cost)
    }

    pub fn validate(&self, level: &Level) -> Result<(), Invalid> {
        require(self.edited.len() == level.chunks.len(), "a graph knows each chunk's last edit")?;
        require(self.eased.len() <= REMEMBERED, "a graph's edits are within their limit")
    }
}
