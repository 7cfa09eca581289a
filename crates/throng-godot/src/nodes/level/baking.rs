//! Baking, as scripts and the editor ask for it.

use godot::global::Error as Code;
use throng::BakeProgress;

use crate::bake::sources::Filter;
#[twins]
use crate::bake::sources::SourcesND;
use crate::bake::{Baked, Failure, Job, Order};
use crate::driver::Graphs;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongLevelND {
    /// Bakes the level now, and blocks until it is ready. Agents that are already in the world move to the nearest
    /// floor.
    ///
    /// A bake that fails reports why, and the old bake stays in use. The result is [constant ERR_UNCONFIGURED] if there
    /// is no geometry or no floor. It is [constant ERR_OUT_OF_MEMORY] if the bake is
    /// {over [member memory_limit]|too large}, and [constant ERR_BUSY] if another bake is under way. Other bad input
    /// gives [constant ERR_INVALID_DATA].
    #[func(gd_self)]
    fn bake(this: Gd<Self>) -> Code {
        Self::begin(this, "bake", |level, order| level.finish(order.bake(0, &BakeProgress::default())?, Graphs::AtOnce))
    }

    /// Reads the scene now, and bakes it in the background. The navigation data for the world's groups is built in the
    /// background too. The old bake stays in use until [signal bake_finished].
    ///
    /// If the bake is refused before it starts, this returns one of the errors of [method bake], and
    /// [signal bake_finished] is not emitted.
    #[func(gd_self)]
    pub(crate) fn bake_async(this: Gd<Self>) -> Code {
        Self::begin(this, "bake_async", |level, order| {
            // By name: the bindings warn of a Rust closure that was connected in the editor.
            let poll = level.base().callable("_poll_bake");
            let groundwork = level.find_world().map(|world| {
                let driver = world.dyn_bind();
                (driver.sim().groundwork(), driver.space().unit)
            });
            level.job = Some(Job::start(order, groundwork, poll)?);
            Ok(())
        })
    }

    /// Stops a background bake, without emitting [signal bake_finished]. The old bake stays in use.
    #[func]
    pub(crate) fn cancel_bake(&mut self) {
        self.job = None;
    }

    /// Whether a background bake is under way.
    #[func]
    pub(crate) fn is_baking(&self) -> bool {
        self.job.is_some()
    }

    /// How much of the background bake is done, from 0 to 1. With no bake under way, returns 1 if the level is baked,
    /// and otherwise 0.
    #[func]
    pub(crate) fn get_bake_progress(&self) -> f32 {
        self.job.as_ref().map_or(f32::from(self.level.is_some()), Job::share)
    }

    /// Whether the level needs a bake, because it has none or because its geometry or settings have changed. The call
    /// reads the whole scene. The editor shows a warning for a stale bake, and a debug build prints one when the level
    /// is loaded.
    #[func]
    pub(super) fn is_bake_stale(&mut self) -> bool {
        if self.level.is_none() || self.data.is_none() {
            return self.level.is_none();
        }
        let Ok(order) = self.read_scene() else { return true };
        let (Some(level), Some(data)) = (&self.level, &self.data) else { return self.level.is_none() };
        // A scene that was loaded has none of the triangles that scripts gave to its bake.
        let whole = order.fingerprint();
        let of_scene = order.source_hash.unwrap_or(whole);
        data.bind().source_hash != of_scene as i64 || (whole != of_scene && whole != level.fingerprint())
    }

    #[func(gd_self)]
    fn _poll_bake(mut this: Gd<Self>) {
        let mut level = this.bind_mut();
        let Some(mut job) = level.job.take_if(|job| job.is_finished()) else { return };
        let result = job.finish().and_then(|mut baked| {
            let graphs = baked.groundwork.take().map_or(Graphs::OverTicks, Graphs::Laid);
            level.finish(baked, graphs)
        });
        let code = level.conclude("bake_async", result);
        drop((level, job));
        this.emit_signal("bake_finished", &[code.to_variant()]);
    }
}

#[twins]
impl ThrongLevelND {
    fn begin(mut this: Gd<Self>, call: &str, start: fn(&mut Self, Order) -> Result<(), Failure>) -> Code {
        if this.bind_mut().refuses_thread(call) {
            return Code::ERR_UNAVAILABLE;
        }
        if this.bind().job.is_some() || this.bind().starting {
            let busy = Failure::new(
                Code::ERR_BUSY,
                "another bake is under way; wait for bake_finished, or call cancel_bake()".into(),
            );
            return this.bind_mut().conclude(call, Err(busy));
        }
        this.bind_mut().starting = true;
        in_3d! { this.bind_mut().extra.start_bake(); }
        this.emit_signal("bake_started", &[]);
        if !this.is_instance_valid() {
            return Code::ERR_DOES_NOT_EXIST;
        }
        let mut level = this.bind_mut();
        let order = level.read_scene();
        level.starting = false;
        let result = order.and_then(|order| start(&mut level, order));
        level.conclude(call, result)
    }

    fn conclude(&mut self, call: &str, result: Result<(), Failure>) -> Code {
        let Err(Failure { code, reason }) = result else { return Code::OK };
        show_error(&self.base(), call, &reason);
        self.failure = reason;
        code
    }

    /// Reading tiles runs scripts, which may call the level.
    pub(super) fn gather(&mut self, filter: Filter) -> Result<SourcesND, Failure> {
        let path = &self.source_root.clone();
        let node = self.base_mut();
        let root = if path.is_empty() { Some(node.clone().upcast()) } else { node.get_node_or_null(path) };
        let missing = || {
            Failure::new(
                Code::ERR_UNCONFIGURED,
                format!("there is no node at source_root \"{path}\"; correct or clear it"),
            )
        };
        SourcesND::gather(root.ok_or_else(missing)?, filter).map_err(Failure::invalid)
    }

    pub(super) fn paths_to(&self, doors: &[Gd<Node>]) -> Vec<String> {
        doors.iter().map(|door| self.base().get_path_to(door).to_string()).collect()
    }

    fn finish(&mut self, baked: Baked, graphs: Graphs) -> Result<(), Failure> {
        let (level, data) = baked.into_parts();
        self.install(Some(level), graphs).map_err(Failure::invalid)?;
        self.data = Some(data);
        self.loaded = false;
        Ok(())
    }
}
