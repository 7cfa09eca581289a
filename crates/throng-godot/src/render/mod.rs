//! Drawing agents. A world has one `RenderState`, and a `Renderer2D` or `Renderer3D` that reads its groups and owns all
//! that the engine is given.

mod atlas;
mod batch;
mod cameras;
mod clips;
mod cuts;
pub(crate) mod debug;
mod flat;
mod group;
mod instances;
mod lighting;
mod material;
pub(crate) mod meshes;
mod scenery;
mod shader_text;
mod sheet;
mod sorted;
mod spatial;
mod standard;

pub(crate) use batch::Layout;
#[twins]
pub(crate) use batch::{BatchND, PlaceND};
use cameras::Cameras;
use clips::cast_clips;
pub(crate) use clips::{check_clip_keys, read_clips};
pub(crate) use flat::Renderer2D;
pub(crate) use group::{Appearance2D, Appearance3D, AssetRevision, Group2D, Group3D, SpriteSource, Stamp};
pub(crate) use sheet::Sprites;
pub(crate) use spatial::Renderer3D;
use throng::view::{CullingSchedule, Expander, FLOATS_PER_FLAT_INSTANCE, FLOATS_PER_INSTANCE, Frame, Looks};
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
    /// Whether it has, or time has passed in which something moves.
    pub has_moved: bool,
}

/// What drawing keeps in either dimension.
#[derive(Default)]
pub(crate) struct RenderState {
    pub looks: Looks,
    frame: Frame,
    cameras: Cameras,
    pub schedule: CullingSchedule,
    /// Whether it is drawing before the cameras have moved, and will be asked again in this frame.
    pub is_early: bool,
    shaders: material::Shaders,
    /// For each group that is drawn, its stamp when it was last read.
    stamps: Vec<Stamp>,
    /// For each of those, the names of its clips.
    names: Vec<Vec<String>>,
    /// Whether a style has changed since the last frame.
    is_stale: bool,
    /// The last frame's agents in view, and the bytes that it uploaded.
    pub drawn: usize,
    pub uploaded: usize,
}

impl RenderState {
    /// The names of the clips of a group.
    pub fn clips_of(&self, id: GroupId) -> &[String] {
        self.stamps.iter().position(|stamp| stamp.id == id).map_or(&[], |place| &self.names[place])
    }

    /// Whether a group has changed since the last frame.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Chooses who is drawn, and returns the count of each batch.
    fn cull(&mut self, sim: &World, layers: Vec<u32>, blend: f32) -> Vec<usize> {
        self.frame.set_padding(self.schedule.begin(&self.cameras.eyes, self.is_early));
        self.looks.set_layers(layers);
        self.frame.cull(sim, &mut self.looks, &self.cameras.eyes, &self.cameras.masks, blend).to_vec()
    }

    /// The rows that the shader would work out from the `written` instances of `batch`. In 2D it takes the `unit`.
    fn rows_of(&self, sim: &World, unit: Option<f32>, batch: usize, written: (&[u8], usize)) -> PackedFloat32Array {
        let (instances, instance_bytes) = (written.0, written.1.max(1));
        let floats = if unit.is_some() { FLOATS_PER_FLAT_INSTANCE } else { FLOATS_PER_INSTANCE };
        let mut rows = vec![0.0; instances.len() / instance_bytes * floats];
        Expander { world: sim, looks: &self.looks, unit, instance_bytes }.expand(batch, instances, &mut rows);
        rows.into()
    }

    /// Whether agents must be culled and handed over for a frame that is seen by `cameras`.
    fn is_due(&mut self, cameras: Cameras, has_world_changed: bool) -> bool {
        if !self.is_early {
            self.schedule.note_frame(&cameras.eyes);
        }
        if has_world_changed {
            self.schedule.note_change();
        }
        let is_covered = cameras.masks == self.cameras.masks && self.schedule.covers(&cameras.eyes);
        self.cameras = cameras;
        std::mem::take(&mut self.is_stale) || has_world_changed || !is_covered
    }
}
