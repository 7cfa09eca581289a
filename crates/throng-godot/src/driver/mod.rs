//! Runs one world's simulation for the scene tree. It is compiled once, and serves 2D and 3D alike.
//!
//! A world node owns a [`Driver`] and forwards to it. The driver knows nodes by their ids, and reaches their classes
//! only through the traits in `classes`.
//!
//! What emits signals or has members rejoin is a free function of a [`WorldHandle`], since nothing may be borrowed
//! meanwhile.

mod advice;
mod authority;
mod background;
mod calls;
mod classes;
mod drawing;
mod fog;
mod frame;
mod keys;
mod membership;
mod monitors;
mod pacing;
mod registry;
mod replays;
mod requests;
mod saves;
mod sharing;
mod signals;
mod site_nodes;
mod site_options;
mod spawners;
mod stand_ins;
mod survey;
mod swaps;
mod sync;
mod threads;
mod waves;

use std::collections::BTreeMap;
use std::fmt::Display;

use authority::Authority;
pub use calls::{
    EFFECT_FLAGS, FAILURE_NONE, GroupHandle, MOVE_ATTACKING, MOVE_KEEP_FACING, MOVE_KEEP_SHAPE, MOVE_NEARBY,
    MOVE_QUEUED, MoveOptions, STATUS_DEAD, find_site, fire,
};
pub use classes::{Classes, Drawing, FrameInput, TargetNode, TargetSample, WorldHandle, WorldNode};
pub use frame::{RunSettings, step};
pub use membership::{Member, Membership, all_members, all_worlds, no_world, rejoin, world_group};
pub use registry::Graphs;
pub use replays::stop_replay;
pub use saves::{load_from_file, load_state, take_over};
pub use sharing::{Notice, Packet, Role};
pub use signals::{HIT_CRITICAL, HIT_FATAL};
pub use site_nodes::{SiteLink, SiteUpdate, follow_site_parents};
pub use spawners::SpawnerSample;
pub use stand_ins::Likeness;
pub use sync::{Mover, PropSample};
pub use threads::{is_foreign, refuses_thread};
use throng::{AgentId, Runner, World};
pub use waves::{Progress, Waves};

use crate::prelude::*;
use crate::render::RenderState;

pub struct Driver {
    /// The world node that owns it.
    node: InstanceId,
    classes: &'static dyn Classes,
    space: Space,
    sim: Runner,
    ahead: Option<background::Ahead>,
    authority: Authority,
    sharing: sharing::Sharing,
    registry: registry::Registry,
    keys: keys::Keys,
    swapped: BTreeMap<AgentId, swaps::SwappedAgent>,
    run: RunSettings,
    frames: frame::Frames,
    announced: signals::Announced,
    /// How many times its simulation has been replaced.
    loads: u64,
    /// Whether the last load kept the saved future.
    is_load_exact: bool,
    drawing: Box<dyn Drawing>,
    render: RenderState,
    /// Whether what was last drawn may be out of date.
    changed: bool,
    /// Whether time has passed since then in which something moves.
    has_moved: bool,
    monitors: monitors::Monitors,
    advice: advice::Advice,
    fog: fog::FogTextures,
    spawners: spawners::Spawners,
    survey: survey::Survey,
    /// Whether nodes join it in the editor too, as they do the worlds that the editor's previews make.
    pub is_preview: bool,
}

impl Driver {
    pub fn new(node: InstanceId, classes: &'static dyn Classes) -> Self {
        let sim = Runner::default();
        Self {
            node,
            classes,
            space: classes.usual_space(),
            announced: signals::Announced::now(&sim),
            sim,
            ahead: None,
            authority: Authority::default(),
            sharing: Default::default(),
            registry: Default::default(),
            keys: Default::default(),
            swapped: BTreeMap::new(),
            run: RunSettings::default(),
            frames: Default::default(),
            loads: 0,
            is_load_exact: false,
            drawing: classes.new_drawing(),
            render: RenderState::default(),
            changed: false,
            has_moved: false,
            monitors: Default::default(),
            advice: Default::default(),
            fog: Default::default(),
            spawners: Default::default(),
            survey: Default::default(),
            is_preview: false,
        }
    }

    /// For reading. During a background tick it is a snapshot. Every command goes through [`Self::apply`].
    pub fn sim(&self) -> &World {
        &self.sim
    }

    /// For reading what a snapshot lacks. It waits for a background tick.
    pub fn whole_sim(&mut self) -> &World {
        self.finish_tick();
        &self.sim
    }

    pub fn space(&self) -> Space {
        self.space
    }

    pub fn node_id(&self) -> InstanceId {
        self.node
    }

    fn node(&self) -> Gd<Node> {
        Gd::from_instance_id(self.node)
    }

    /// The object `node`, if it is of `class` in this world's dimension.
    fn live_as(&self, node: InstanceId, class: &str) -> Option<Gd<Node>> {
        let class = self.space.dimension.class(class);
        live::<Node>(Some(node)).filter(|node| node.is_class(class.as_str()))
    }

    pub fn enter_tree(&mut self) {
        self.send_removals();
        self.registry.removals = None;
        self.registry.is_being_freed = false;
        self.connect_frames();
        self.add_monitors();
        survey::attach_probe();
    }

    pub fn exit_tree(&mut self) {
        self.finish_tick();
        self.disconnect_frames();
        self.remove_monitors();
        self.put_off_removals();
    }

    /// Shows a refusal as an engine error that names the world and the `call` that was refused.
    pub fn report<T>(&self, call: &str, result: Result<T, impl Display>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.show_error(call, &error);
                None
            }
        }
    }

    /// The answer to the script's `call`, or if that was refused, nothing.
    pub fn answer<T: Default>(&self, call: &str, result: Result<T, throng::Error>) -> T {
        self.report(call, self.space.explained(result)).unwrap_or_default()
    }

    #[cold]
    #[inline(never)]
    fn show_error(&self, call: &str, error: &dyn Display) {
        show_error(&self.node(), call, error);
    }

    fn warn(&self, warning: &str) {
        godot_warn!("{}: {warning}.", describe(&self.node()));
    }
}
