//! Drawing agents. A world has one `RendererND`, which reads its groups and owns all that the renderer is given.

mod batch;
mod cameras;
mod clips;
mod cuts;
mod flat;
mod material;
pub(crate) mod meshes;
mod sheet;
mod spatial;
mod standard;

#[twins]
pub(crate) use batch::{BatchND, PlaceND};
use clips::cast_clips;
pub(crate) use clips::read_clips;
pub(crate) use flat::Renderer2D;
pub(crate) use sheet::Sprites;
pub(crate) use spatial::Renderer3D;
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
pub(crate) struct RenderState {
    pub looks: Looks,
    frame: Frame,
    cameras: Vec<Eye>,
    shaders: material::Shaders,
    /// Each group's node and id, with its counts of changes when its looks and its style were last read.
    stamps: Vec<Stamp>,
    /// For each of those, the names of its clips.
    names: Vec<Vec<String>>,
    /// Whether a style has changed since the last frame.
    is_stale: bool,
    /// The last frame's agents in view, and the bytes that it uploaded.
    pub drawn: usize,
    pub uploaded: usize,
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    node: InstanceId,
    id: GroupId,
    assets: (u64, u64),
    style: u64,
}

impl RenderState {
    /// The names of the clips of a group.
    pub fn clips_of(&self, id: GroupId) -> &[String] {
        self.stamps.iter().position(|stamp| stamp.id == id).map_or(&[], |place| &self.names[place])
    }

    /// Whether a frame seen by `cameras` would differ from the last for a reason of the drawing's own.
    fn is_due(&mut self, cameras: Vec<Eye>) -> bool {
        std::mem::take(&mut self.is_stale) | (std::mem::replace(&mut self.cameras, cameras) != self.cameras)
    }
}
