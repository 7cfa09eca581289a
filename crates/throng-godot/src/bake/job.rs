//! One bake: what it reads, what it gives, and its thread if it runs in the background.

use std::sync::Arc;

use godot::classes::Engine;
use godot::global::Error as Code;
use throng::{BakeProgress, BakeSettings, Bounds, Edit, Geometry, Grid, Groundwork, Level, Task, Terrain};

use crate::prelude::*;
use crate::resources::ThrongLevelData;

/// All that a bake needs, read from the scene. It holds nothing of the engine's, so any thread may bake it.
pub struct Order {
    pub geometry: Geometry,
    pub recipe: Recipe,
    pub doors: Vec<String>,
    /// The fingerprint without the triangles from scripts, which a saved scene does not have. It is left out where
    /// it would be the level's own.
    pub source_hash: Option<u64>,
}

pub enum Recipe {
    Solid(BakeSettings),
    /// With the boxes of cells that are not plain ground.
    Flat(Grid, Vec<(Bounds, Terrain)>),
}

pub struct Baked {
    level: Level,
    /// A bake in the background encodes the level too, so that storing it holds up no frame.
    bytes: Option<Vec<u8>>,
    doors: Vec<String>,
    source_hash: u64,
    /// The graphs of its world's groups, if it was baked in the background.
    pub groundwork: Option<Groundwork>,
}

impl Baked {
    /// The level, and the resource that stores it.
    pub fn into_parts(self) -> (Level, Gd<ThrongLevelData>) {
        let mut resource = ThrongLevelData::new_gd();
        let mut data = resource.bind_mut();
        match self.bytes {
            Some(bytes) => data.set_bytes(bytes.into()),
            None => data.set_level(self.level.clone()),
        }
        data.doors = self.doors.iter().map(GString::from).collect();
        data.source_hash = self.source_hash as i64;
        drop(data);
        (self.level, resource)
    }
}

/// A refusal, as a code for the script and words for its author.
pub struct Failure {
    pub code: Code,
    pub reason: String,
}

impl Failure {
    pub fn new(code: Code, reason: String) -> Self {
        Self { code, reason }
    }

    pub fn invalid(reason: String) -> Self {
        Self::new(Code::ERR_INVALID_DATA, reason)
    }
}

impl From<throng::Error> for Failure {
    fn from(error: throng::Error) -> Self {
        let code = match error {
            throng::Error::BakeTooLarge { .. } | throng::Error::GridTooLarge { .. } => Code::ERR_OUT_OF_MEMORY,
            throng::Error::NoGeometry | throng::Error::NoFloor => Code::ERR_UNCONFIGURED,
            _ => Code::ERR_INVALID_DATA,
        };
        Self::new(code, error.to_string())
    }
}

impl Order {
    pub fn bake(self, threads: u32, progress: &BakeProgress) -> Result<Baked, Failure> {
        let level = match &self.recipe {
            Recipe::Solid(settings) => Level::bake_with(&self.geometry, settings, threads, progress)?,
            Recipe::Flat(grid, terrains) => {
                let mut level = Level::flat(grid, &self.geometry)?;
                if !terrains.is_empty() {
                    level.edit(&Edit::Terrain(terrains.clone()))?;
                }
                level
            }
        };
        let source_hash = self.source_hash.unwrap_or(level.fingerprint());
        Ok(Baked { bytes: None, level, doors: self.doors, source_hash, groundwork: None })
    }

    /// What the level's own would be.
    pub fn fingerprint(&self) -> u64 {
        match &self.recipe {
            Recipe::Solid(settings) => self.geometry.fingerprint(settings),
            Recipe::Flat(grid, _) => grid.fingerprint(&self.geometry),
        }
    }
}

/// A bake in the background. Dropping it stops the bake and waits for its thread.
pub struct Job {
    progress: Arc<BakeProgress>,
    task: Task<Result<Baked, Failure>>,
    /// Connected to the tree's frames, which go on while the game is paused.
    poll: Callable,
}

impl Job {
    /// Starts to bake `order`, and has `poll` called on each frame. It then lays the `groundwork` of a world with this many
    /// units in a metre.
    pub fn start(order: Order, groundwork: Option<(Groundwork, f32)>, poll: Callable) -> Result<Self, Failure> {
        if let Recipe::Solid(settings) = &order.recipe {
            Level::estimate(&order.geometry, settings)?;
        }
        let unable = |reason: String| Failure::new(Code::ERR_CANT_CREATE, format!("{reason}; use bake()"));
        let tree = Engine::singleton().get_main_loop().and_then(|tree| tree.try_cast::<SceneTree>().ok());
        let mut tree = tree.ok_or_else(|| unable("there is no scene tree yet".into()))?;
        // One core is left for the game.
        let threads = (throng::automatic_threads() as u32 - 1).max(1);
        let progress = Arc::<BakeProgress>::default();
        let watched = progress.clone();
        let bake = move || {
            let mut baked = order.bake(threads, &watched)?;
            baked.bytes = (!watched.is_cancelled()).then(|| baked.level.to_bytes());
            if let Some((mut groundwork, unit)) = groundwork {
                groundwork.lay(&baked.level.scaled(1.0 / unit)?, &watched);
                baked.groundwork = Some(groundwork);
            }
            Ok(baked)
        };
        let task = Task::start("throng-bake", bake);
        let task = task.map_err(|error| unable(format!("no thread could be started ({error})")))?;
        tree.connect("process_frame", &poll);
        Ok(Self { progress, task, poll })
    }

    /// How much is done, from 0 to 1.
    pub fn share(&self) -> f32 {
        self.progress.share()
    }

    pub fn is_finished(&self) -> bool {
        self.task.is_finished()
    }

    /// Waits for the result.
    pub fn finish(&mut self) -> Result<Baked, Failure> {
        let crashed = || Err(Failure::new(Code::ERR_BUG, "the bake crashed; please report it".into()));
        self.task.finish().and_then(Result::ok).unwrap_or_else(crashed)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.cancel();
        if let Some(mut tree) =
            Engine::singleton().get_main_loop().filter(|tree| tree.is_connected("process_frame", &self.poll))
        {
            tree.disconnect("process_frame", &self.poll);
        }
    }
}
