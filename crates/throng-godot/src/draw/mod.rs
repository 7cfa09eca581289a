//! Drawing agents. A world has one `DrawingND`, which reads its groups and owns all that the renderer is given.

mod batch;
mod clips;
mod coat;
mod cuts;
mod eyes;
mod flat;
pub(crate) mod meshes;
mod sheet;
mod solid;
mod standard;

#[twins]
pub(crate) use batch::{BatchND, PlaceND};
use clips::cast_clips;
pub(crate) use clips::{find_clip, read_clips};
pub(crate) use flat::Drawing2D;
pub(crate) use sheet::Sprites;
pub(crate) use solid::Drawing3D;
use throng::view::{Eye, Frame, Looks};
use throng::{Bounds, GroupId, World};

use crate::prelude::*;

/// What a frame is drawn from.
#[twins]
pub(crate) struct SceneND<'a> {
    pub node: &'a Gd<NodeND>,
    pub sim: &'a World,
    pub space: SpaceND,
    pub blend: f32,
    /// All that is drawn lies in here.
    pub bounds: Bounds,
    /// Whether the world has changed since the last frame.
    pub changed: bool,
}

/// What the drawing of either kind has.
#[derive(Default)]
pub(crate) struct Common {
    pub looks: Looks,
    frame: Frame,
    eyes: Vec<Eye>,
    shaders: coat::Shaders,
    /// Each group's node and id, with its counts of changes when its looks and its style were last read.
    roll: Vec<Mark>,
    /// For each of those, the names of its clips.
    names: Vec<Vec<String>>,
    /// Whether a style has changed since the last frame.
    is_stale: bool,
    /// The last frame's agents in view, and the bytes that it uploaded.
    pub drawn: usize,
    pub uploaded: usize,
}

#[derive(Clone, Copy, PartialEq)]
struct Mark {
    node: InstanceId,
    id: GroupId,
    dressed: (u64, u64),
    styled: u64,
}

impl Common {
    /// The names of the clips of a group.
    pub fn clips_of(&self, id: GroupId) -> &[String] {
        self.roll.iter().position(|mark| mark.id == id).map_or(&[], |place| &self.names[place])
    }

    /// Whether a frame seen by `eyes` would differ from the last for a reason of the drawing's own.
    fn is_due(&mut self, eyes: Vec<Eye>) -> bool {
        std::mem::take(&mut self.is_stale) | (std::mem::replace(&mut self.eyes, eyes) != self.eyes)
    }
}
