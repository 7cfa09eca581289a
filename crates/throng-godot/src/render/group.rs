//! What a renderer reads of a group's node.

use godot::classes::{Material, Mesh, SpriteFrames, Texture2D};
use throng::GroupId;
use throng::view::Style;

use super::Place3D;
use crate::model::ThrongModel;
use crate::prelude::*;
use crate::resources::LayerSource;

/// Tells whether a group has changed since it was last read.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    pub node: InstanceId,
    pub id: GroupId,
    pub assets: AssetRevision,
    /// Counts the changes of any property.
    pub style: u64,
}

/// Counts the changes of what meshes, materials and atlases are made from.
#[derive(Clone, Copy, PartialEq)]
pub struct AssetRevision {
    pub group: u64,
    pub model: u64,
}

/// A 3D group's node. Its appearance is read only when its stamp has changed.
pub trait Group3D {
    fn stamp(&self, id: GroupId) -> Stamp;
    fn place(&self) -> Option<Place3D>;
    fn appearance(&self, id: GroupId) -> Appearance3D;
}

/// The same in 2D.
pub trait Group2D {
    fn stamp(&self, id: GroupId) -> Stamp;
    fn node(&self) -> &Node2D;
    fn has_layers(&self) -> bool;
    fn appearance(&self, id: GroupId) -> Appearance2D;
}

/// A 3D group's properties, in the scene's units.
pub struct Appearance3D {
    pub node: Gd<Node>,
    /// All of its style that does not depend on what it is drawn with.
    pub style: Style,
    pub radius: f32,
    pub height: f32,
    pub model: Option<Gd<ThrongModel>>,
    /// Its own mesh, and then the simpler ones.
    pub meshes: Vec<Gd<Mesh>>,
    pub material: Option<Gd<Material>>,
    pub mesh_transform: Transform3D,
    pub clips: VarDictionary,
    /// The states of its behaviour.
    pub states: Vec<String>,
    pub flash_color: Color,
    pub bob_height: f32,
}

/// The same in 2D.
pub struct Appearance2D {
    pub node: Gd<Node2D>,
    pub style: Style,
    pub space: Space2D,
    pub sprites: SpriteSource,
    pub layers: Vec<LayerSource>,
    /// Whether its pictures must go in an atlas.
    pub needs_atlas: bool,
    pub mesh: Option<Gd<Mesh>>,
    pub mesh_transform: Transform2D,
    pub clips: VarDictionary,
    /// The states of its behaviour.
    pub states: Vec<String>,
    pub flash_color: Color,
}

/// The properties that a 2D group's pictures and clips are made from.
#[derive(Clone)]
pub struct SpriteSource {
    pub sprite_frames: Option<Gd<SpriteFrames>>,
    pub texture: Option<Gd<Texture2D>>,
    /// The columns and rows of pictures in `texture`.
    pub grid: Vector2i,
    pub animations: VarDictionary,
    pub frame_rate: f32,
    /// How many directions its clips have, unless their names decide that.
    pub directions: Option<usize>,
    /// That of the disc which stands in for a picture.
    pub radius: f32,
}
