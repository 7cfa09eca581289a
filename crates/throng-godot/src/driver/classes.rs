//! What the driver needs of the node classes, which lie above it. `nodes` implements these once for each dimension.

use std::ops::{Deref, DerefMut};

use godot::classes::MultiMesh;
use throng::{Bounds, GroupId, ProjectileId, ProjectileSettings, SiteId, Target, TowerSettings, World};

use super::{Driver, PropSample, SpawnerSample};
use crate::prelude::*;
use crate::render::RenderState;

/// A world of either dimension. Binding it gives its driver.
pub type WorldHandle = DynGd<Node, dyn WorldNode>;

pub trait WorldNode {
    fn driver(&self) -> &Driver;
    fn driver_mut(&mut self) -> &mut Driver;
    /// Takes the seed and the clock's speed from a simulation that has been loaded, and gives it the other properties.
    fn adopt_simulation(&mut self);
}

impl Deref for dyn WorldNode {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        self.driver()
    }
}

impl DerefMut for dyn WorldNode {
    fn deref_mut(&mut self) -> &mut Driver {
        self.driver_mut()
    }
}

/// A target's node, held from tick to tick since finding it costs more than reading it.
pub trait TargetNode {
    /// None once it is freed.
    fn sample(&mut self, is_world_in_tree: bool) -> Option<TargetSample>;
}

pub struct TargetSample {
    pub target: Target,
    /// Whether it need not be asked which world it belongs to.
    pub is_settled: bool,
}

/// The classes of one dimension. For a node that has been freed or is of another class, a method does nothing.
pub trait Classes {
    /// The space of a new world.
    fn usual_space(&self) -> Space;
    fn new_drawing(&self) -> Box<dyn Drawing>;

    fn is_world(&self, node: Gd<Node>) -> bool;
    fn world(&self, node: InstanceId) -> Option<WorldHandle>;

    /// The group that a script's `value` holds.
    fn group_in(&self, value: &Variant) -> Option<InstanceId>;
    /// Has a group give `driver` its behaviour and settings, if those may have changed.
    fn sync_group(&self, node: InstanceId, driver: &mut Driver, id: GroupId);
    /// Has a group forget what it has sent. Returns whether `node` is a group.
    fn reset_group(&self, node: InstanceId) -> bool;
    /// The choice of a `variant` of a part of a group's model, or of a layer of its sprites.
    fn outfit(&self, node: InstanceId, name: &str, variant: i64) -> Option<Result<throng::Outfit, String>>;

    fn target(&self, node: InstanceId) -> Option<Box<dyn TargetNode>>;
    fn sample_prop(&self, node: InstanceId) -> Option<PropSample>;
    fn sample_spawner(&self, node: InstanceId, is_world_in_tree: bool) -> Option<SpawnerSample>;
    /// None too if its properties are not valid.
    fn projectile_settings(&self, node: InstanceId) -> Option<ProjectileSettings>;
    fn tower_settings(&self, node: InstanceId, driver: &Driver) -> Option<TowerSettings>;
    fn hide_projectiles(&self, node: InstanceId);

    fn site_key(&self, node: InstanceId) -> Option<String>;
    /// Tells a site node its id in a simulation that has been loaded.
    fn set_site_id(&self, node: InstanceId, id: SiteId);
    fn is_baking(&self, level: InstanceId) -> bool;
    fn door_node(&self, level: InstanceId, number: usize) -> Option<Gd<Node>>;
    /// Whether `replicator` is about to make its world a client.
    fn wants_a_host(&self, replicator: InstanceId) -> bool;
    /// Has `replicator` grant requests and send packets now. Nothing may be borrowed.
    fn exchange(&self, replicator: InstanceId);
}

/// What a frame is drawn from.
pub struct FrameInput<'a> {
    pub world: InstanceId,
    pub sim: &'a World,
    pub space: Space,
    pub groups: &'a [(InstanceId, GroupId)],
    pub projectiles: &'a [(InstanceId, ProjectileId)],
    /// How far it is from the last tick but one to the last.
    pub blend: f32,
    /// All that is drawn lies in here.
    pub bounds: Bounds,
    /// Whether the world has changed since the last frame.
    pub changed: bool,
    /// Whether it has, or time has passed in which something moves.
    pub has_moved: bool,
}

/// The renderer of one dimension. No group may be borrowed while it is used.
pub trait Drawing {
    /// Reads again whatever has changed in `groups`.
    fn refresh_groups(&mut self, state: &mut RenderState, groups: &[(InstanceId, GroupId)]);
    fn draw_frame(&mut self, state: &mut RenderState, frame: &FrameInput);
    fn hide_groups(&mut self, state: &mut RenderState);
    /// Each batch of a group, with its rows at the time that was last drawn.
    fn group_batches(
        &mut self,
        state: &RenderState,
        sim: &World,
        space: Space,
        id: GroupId,
    ) -> Vec<(Gd<MultiMesh>, PackedFloat32Array)>;
}
