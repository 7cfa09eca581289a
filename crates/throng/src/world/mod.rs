//! The world: it owns everything, applies commands and runs the tick.

mod checksum;
mod command;
mod harm;
mod orders;
mod population;
mod read;
mod terrain;
mod tick;

pub use checksum::SIMULATION_VERSION;
pub use command::{Blast, Command, Outcome, Placed, Target};
pub use read::{Agent, Stats};
use serde::{Deserialize, Serialize};
pub use tick::Timings;

use crate::agents::Groups;
use crate::error::{Error, check};
use crate::event::Events;
use crate::level::Level;
use crate::math::SimdLevel;
use crate::motion::Motion;
use crate::nav::{Goals, Nav};
use crate::spatial::Store;
use crate::time::Tick;
use crate::workers::Workers;

/// The settings of a world that its future depends on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorldSettings {
    /// Ticks in a second of game time, from 1 to 480.
    pub tick_rate: u32,
    /// Where all randomness starts from.
    pub seed: u64,
    /// Spawns past this many agents are refused. It allocates nothing. At most 16,000,000.
    pub max_agents: u32,
    /// Whether agents that have stopped come to rest, and cost nothing until they are disturbed.
    pub resting: bool,
    /// The most megabytes that flow fields take. Past it, agents far from their goal steer by the coarse search alone.
    pub field_memory_mb: u32,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self { tick_rate: 60, seed: 0, max_agents: 1_000_000, resting: true, field_memory_mb: 256 }
    }
}

impl WorldSettings {
    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("tick_rate", self.tick_rate, 1.0, 480.0)?;
        check("max_agents", self.max_agents, 0.0, 16_000_000.0)?;
        check("field_memory_mb", self.field_memory_mb, 1.0, 65_536.0)
    }
}

/// One simulation: a level, groups of agents, and the targets they chase.
pub struct World {
    settings: WorldSettings,
    tick: Tick,
    pub(crate) level: Option<Level>,
    pub(crate) groups: Groups,
    pub(crate) store: Store,
    pub(crate) goals: Goals,
    pub(crate) nav: Nav,
    motion: Motion,
    /// What has happened since the last tick, and what that tick reported.
    pending: Events,
    events: Events,
    stuck: usize,
    timings: Timings,
    pub(crate) workers: Workers,
    simd: SimdLevel,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// An empty world with the default settings, which runs on the calling thread.
    pub fn new() -> Self {
        Self {
            settings: WorldSettings::default(),
            tick: 0,
            level: None,
            groups: Groups::default(),
            store: Store::default(),
            goals: Goals::default(),
            nav: Nav::default(),
            motion: Motion::default(),
            pending: Events::default(),
            events: Events::default(),
            stuck: 0,
            timings: Timings::default(),
            workers: Workers::INLINE,
            simd: SimdLevel::best(),
        }
    }

    /// Sets how many threads a tick uses; 0 is one per core, up to 16. No result depends on it.
    pub fn set_threads(&mut self, threads: u32) -> Result<(), Error> {
        self.workers = Workers::new(threads)?;
        Ok(())
    }

    /// Sets which vector instructions a tick uses. No result depends on it.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.simd = level;
    }

    fn configure(&mut self, settings: WorldSettings) -> Result<(), Error> {
        settings.validate()?;
        self.groups.iter_mut().for_each(|group| group.tune(settings.tick_rate));
        if self.settings.resting && !settings.resting {
            self.store.wake_near(glam::Vec3::ZERO, f32::MAX, |_| true);
        }
        self.settings = settings;
        Ok(())
    }
}
