//! Baking, at once and in the background.

use std::sync::Arc;
use std::thread::JoinHandle;

use godot::classes::{Engine, Node};
use godot::global::Error as Code;

use throng::{BakeProgress, BakeSettings, Geometry, Grid, Level};

use crate::bake::sources::Filter;
#[twins]
use crate::bake::sources::SourcesND;
use crate::resources::ThrongLevelData;

use crate::nodes::prelude::*;

/// All that a bake needs, read from the scene. It holds nothing of the engine's, so any thread may bake it.
pub(super) struct Order {
    pub geometry: Geometry,
    pub recipe: Recipe,
    pub doors: Vec<String>,
    /// The fingerprint without the triangles from scripts, which a saved scene does not have.
    pub source_hash: u64,
}

pub(super) enum Recipe {
    Solid(BakeSettings),
    Flat(Grid),
}

struct Baked {
    level: Level,
    bytes: Vec<u8>,
    doors: Vec<String>,
    source_hash: u64,
}

/// A refusal, as a code for the script and words for its author.
pub(super) struct Failure(Code, pub String);

impl Failure {
    pub fn invalid(reason: String) -> Self {
        Self(Code::ERR_INVALID_DATA, reason)
    }
}

impl From<throng::Error> for Failure {
    fn from(error: throng::Error) -> Self {
        let code = match error {
            throng::Error::BakeTooLarge { .. } | throng::Error::GridTooLarge { .. } => Code::ERR_OUT_OF_MEMORY,
            throng::Error::NoGeometry | throng::Error::NoFloor => Code::ERR_UNCONFIGURED,
            _ => Code::ERR_INVALID_DATA,
        };
        Self(code, error.to_string())
    }
}

impl Order {
    fn bake(self, threads: u32, progress: &BakeProgress) -> Result<Baked, Failure> {
        let level = match &self.recipe {
            Recipe::Solid(settings) => Level::bake_with(&self.geometry, settings, threads, progress)?,
            Recipe::Flat(grid) => Level::flat(grid, &self.geometry)?,
        };
        Ok(Baked { bytes: level.to_bytes(), level, doors: self.doors, source_hash: self.source_hash })
    }

    /// What the level's own would be.
    fn fingerprint(&self) -> u64 {
        match &self.recipe {
            Recipe::Solid(settings) => self.geometry.fingerprint(settings),
            Recipe::Flat(grid) => grid.fingerprint(&self.geometry),
        }
    }
}

/// A bake in the background. Dropping it stops the bake and waits for its thread.
pub(super) struct Job {
    progress: Arc<BakeProgress>,
    thread: Option<JoinHandle<Result<Baked, Failure>>>,
    /// Connected to the tree's frames, which go on while the game is paused.
    poll: Callable,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.cancel();
        self.thread.take().map(JoinHandle::join);
        if let Some(mut tree) =
            Engine::singleton().get_main_loop().filter(|tree| tree.is_connected("process_frame", &self.poll))
        {
            tree.disconnect("process_frame", &self.poll);
        }
    }
}

#[twins]
#[godot_api(secondary)]
impl ThrongLevelND {
    /// Bakes now, and returns when the level is ready. Agents already in the world move to its nearest floor.
    ///
    /// On failure it reports why, keeps the old bake, and returns [constant ERR_UNCONFIGURED] if there is no geometry
    /// or no floor, [constant ERR_OUT_OF_MEMORY] if it is {over [member memory_limit]|too large}, [constant ERR_BUSY] if another
    /// bake is under way, or [constant ERR_INVALID_DATA].
    #[func(gd_self)]
    fn bake(this: Gd<Self>) -> Code {
        Self::begin(this, "bake", |level, order| level.finish(order.bake(0, &BakeProgress::default())?, true))
    }

    /// Reads the scene now and bakes it in the background. The old bake stays in use until [signal bake_finished].
    /// What can be refused up front is, with the errors of [method bake] and no signal.
    #[func(gd_self)]
    pub(crate) fn bake_async(this: Gd<Self>) -> Code {
        Self::begin(this, "bake_async", |level, order| {
            if let Recipe::Solid(settings) = &order.recipe {
                Level::estimate(&order.geometry, settings)?;
            }
            let unable = |reason: String| Failure(Code::ERR_CANT_CREATE, format!("{reason}; use bake()"));
            let tree = Engine::singleton().get_main_loop().and_then(|tree| tree.try_cast::<SceneTree>().ok());
            let mut tree = tree.ok_or_else(|| unable("there is no scene tree yet".into()))?;
            // One core is left for the game.
            let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() as u32 - 1).clamp(1, 16));
            let progress = Arc::<BakeProgress>::default();
            let watched = progress.clone();
            let thread =
                std::thread::Builder::new().name("throng-bake".into()).spawn(move || order.bake(threads, &watched));
            let thread = thread.map_err(|error| unable(format!("no thread could be started ({error})")))?;
            // By name: the bindings warn of a Rust closure that was connected in the editor.
            let poll = level.base().callable("_poll_bake");
            tree.connect("process_frame", &poll);
            level.job = Some(Job { progress, thread: Some(thread), poll });
            Ok(())
        })
    }

    /// Stops a background bake, without a signal. The old bake stays.
    #[func]
    pub(crate) fn cancel_bake(&mut self) {
        self.job = None;
    }

    /// Whether a background bake is under way.
    #[func]
    pub(crate) fn is_baking(&self) -> bool {
        self.job.is_some()
    }

    /// How much of the background bake is done, from 0 to 1. With none under way, 1 if the level is baked.
    #[func]
    pub(crate) fn get_bake_progress(&self) -> f32 {
        self.job.as_ref().map_or(f32::from(self.level.is_some()), |job| job.progress.share())
    }

    /// Whether the geometry or the settings have changed since the bake, or there is none. It reads the whole scene.
    /// The editor shows this as a warning, and a debug build prints it when the level is loaded.
    #[func]
    pub(super) fn is_bake_stale(&self) -> bool {
        let (Some(level), Some(data)) = (&self.level, &self.data) else { return self.level.is_none() };
        let Ok(order) = self.read_scene() else { return true };
        // A scene that was loaded has none of the triangles that scripts gave to its bake.
        let whole = order.fingerprint();
        data.bind().source_hash != order.source_hash as i64
            || (whole != order.source_hash && whole != level.fingerprint())
    }

    #[func(gd_self)]
    fn _poll_bake(mut this: Gd<Self>) {
        let mut level = this.bind_mut();
        let Some(mut job) = level.job.take_if(|job| job.thread.as_ref().is_none_or(JoinHandle::is_finished)) else {
            return;
        };
        let crashed = || Err(Failure(Code::ERR_BUG, "the bake crashed; please report it".into()));
        let result = job.thread.take().and_then(|thread| thread.join().ok()).unwrap_or_else(crashed);
        let result = result.and_then(|baked| level.finish(baked, false));
        let code = level.conclude("bake_async", result);
        drop((level, job));
        this.emit_signal("bake_finished", &[code.to_variant()]);
    }
}

#[twins]
impl ThrongLevelND {
    fn begin(mut this: Gd<Self>, call: &str, start: impl FnOnce(&mut Self, Order) -> Result<(), Failure>) -> Code {
        if this.bind().job.is_some() || this.bind().starting {
            let busy = Failure(
                Code::ERR_BUSY,
                "another bake is under way; wait for bake_finished, or call cancel_bake()".into(),
            );
            return this.bind_mut().conclude(call, Err(busy));
        }
        this.bind_mut().starting = true;
        this.emit_signal("bake_started", &[]);
        if !this.is_instance_valid() {
            return Code::ERR_DOES_NOT_EXIST;
        }
        let mut level = this.bind_mut();
        level.starting = false;
        let result = level.read_scene().and_then(|order| start(&mut level, order));
        level.conclude(call, result)
    }

    fn conclude(&mut self, call: &str, result: Result<(), Failure>) -> Code {
        let Err(Failure(code, reason)) = result else { return Code::OK };
        report(&self.base(), call, Err::<(), _>(&reason));
        self.failure = reason;
        code
    }

    pub(super) fn gather(&self, filter: Filter) -> Result<SourcesND, Failure> {
        let (node, path) = (self.base(), &self.source_root);
        let root = if path.is_empty() { Some(node.clone().upcast()) } else { node.get_node_or_null(path) };
        let missing = || {
            Failure(Code::ERR_UNCONFIGURED, format!("there is no node at source_root \"{path}\"; correct or clear it"))
        };
        SourcesND::gather(root.ok_or_else(missing)?, filter).map_err(Failure::invalid)
    }

    pub(super) fn paths_to(&self, doors: &[Gd<Node>]) -> Vec<String> {
        doors.iter().map(|door| self.base().get_path_to(door).to_string()).collect()
    }

    fn finish(&mut self, baked: Baked, prepare: bool) -> Result<(), Failure> {
        self.install(Some(baked.level), prepare).map_err(Failure::invalid)?;
        let mut data = ThrongLevelData::new_gd();
        {
            let mut data = data.bind_mut();
            data.bytes = baked.bytes.into();
            data.doors = baked.doors.iter().map(GString::from).collect();
            data.source_hash = baked.source_hash as i64;
        }
        (self.data, self.loaded) = (Some(data), false);
        Ok(())
    }
}
