//! The world: it owns everything, applies commands, and lends each phase what that needs.

mod actions;
mod apply;
mod census;
mod checksum;
mod coarsening;
mod command;
mod contexts;
mod fog;
mod fog_views;
mod habits;
mod keys;
mod level_edits;
mod minimap;
mod overlay;
mod policy;
mod queries;
mod read;
mod reports;
mod routes;
mod runner;
mod sites;
mod snapshot;
mod spawn_points;
mod spawning;
mod surveys;
mod targets;
mod tick;
mod validate;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use census::{Census, Found, Life, SiteView};
pub use command::{Command, Outcome};
pub(crate) use fog::Fog;
pub use fog::{FogGrid, Visibility};
pub(crate) use habits::Habits;
pub use keys::Handle;
pub(crate) use level_edits::{BaseLevel, FOOTPRINTS, MAX_FIXTURE_KEY};
pub use minimap::Minimap;
pub(crate) use overlay::{Overlay, Purpose, Reported};
pub use policy::{Policy, Replication};
pub use queries::{Filter, Sweep};
pub use read::{Agent, Standing, Stats};
pub use routes::Trip;
pub use runner::Runner;
pub use spawn_points::{Ring, SpawnBox};
pub use tick::Timings;

use crate::agents::Groups;
use crate::behavior::{Behaviors, Trace};
use crate::combat::{Combat, CombatScratch};
use crate::error::Error;
use crate::event::Events;
use crate::level::{Fixture, Level};
use crate::math::SimdLevel;
use crate::motion::{Motion, Traffic};
use crate::names::Names;
use crate::nav::{self, Goals, Nav};
use crate::orders::{OrderScratch, Orders};
use crate::settings::WorldSettings;
use crate::sites::Sites;
use crate::spatial::Store;
use crate::time::{Clock, Tick};
use crate::workers::Workers;

/// One simulation: a level, groups of agents, and the targets they chase.
pub struct World {
    pub(crate) state: SavedState,
    /// The level as it was given. A save holds only its hash.
    pub(crate) base: BaseLevel,
    /// That level with its edits, which a save holds; or with none given, the endless plane.
    pub(crate) level: Level,
    /// What the last tick reported.
    pub(crate) events: Events,
    pub(crate) overlay: Overlay,
    pub(crate) scratch: Scratch,
    pub(crate) runtime: Runtime,
}

/// All that the future depends on, beside the level. `save/resume.rs` stores every field.
#[derive(Clone, Default)]
pub(crate) struct SavedState {
    pub settings: WorldSettings,
    pub tick: Tick,
    /// What the game calls its groups and the rest.
    pub keys: BTreeMap<String, Handle>,
    /// They stay when the level is replaced.
    pub fixtures: BTreeMap<u32, Fixture>,
    pub groups: Groups,
    pub store: Store,
    pub goals: Goals,
    pub nav: Nav,
    pub traffic: Traffic,
    pub orders: Orders,
    pub behaviors: Behaviors,
    pub combat: Combat,
    pub clock: Clock,
    pub names: Names,
    pub sites: Sites,
    pub fog: Fog,
    /// What has happened since the last tick.
    pub pending: Events,
    /// How many agents were stuck in the last tick.
    pub stuck: usize,
}

/// Buffers that are kept so that a warm tick allocates nothing. What they hold between phases means nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    motion: Motion,
    orders: OrderScratch,
    pub combat: CombatScratch,
}

/// Machinery and measurements, on which no result depends.
pub(crate) struct Runtime {
    pub workers: Arc<Workers>,
    pub simd: SimdLevel,
    validates_ticks: bool,
    checked: nav::Checked,
    groundwork: nav::Groundwork,
    timings: Timings,
    trace: Trace,
    key_changes: u64,
    /// The revision of its level that its snapshot has.
    copied_level: Option<u64>,
    /// In a snapshot, the figures of its world.
    stats: Option<Stats>,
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
            state: SavedState::default(),
            base: BaseLevel::new(None),
            level: Level::plane(),
            events: Events::default(),
            overlay: Overlay::default(),
            scratch: Scratch::default(),
            runtime: Runtime {
                workers: Arc::new(Workers::inline()),
                simd: SimdLevel::best(),
                validates_ticks: validate::is_on_by_default(),
                checked: nav::Checked::default(),
                groundwork: nav::Groundwork::default(),
                timings: Timings::default(),
                trace: Trace::default(),
                key_changes: 0,
                copied_level: None,
                stats: None,
            },
        }
    }

    /// An empty world that shares this one's threads and runs as it does.
    pub(crate) fn blank(&self) -> Self {
        let mut world = Self::new();
        world.runtime.workers = self.runtime.workers.clone();
        world.runtime.validates_ticks = self.runtime.validates_ticks;
        world.set_simd_level(self.runtime.simd);
        world
    }

    /// Sets how many threads a tick uses; 0 is one per big core, up to 16. No result depends on it.
    pub fn set_threads(&mut self, threads: u32) -> Result<(), Error> {
        self.runtime.workers = Arc::new(Workers::new(threads)?);
        Ok(())
    }

    /// Sets which vector instructions a tick uses. No result depends on it.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.runtime.simd = level;
        self.state.nav.set_simd_level(level);
    }

    fn configure(&mut self, settings: WorldSettings) -> Result<(), Error> {
        settings.validate()?;
        let old = self.state.settings.clone();
        for group in self.state.groups.iter_mut() {
            group.tune(settings.tick_rate);
        }
        if old.resting && !settings.resting {
            self.state.store.wake_near(glam::Vec3::ZERO, f32::MAX, |_| true);
        }
        if settings.tick_rate != old.tick_rate {
            self.behavior().rescale_timers(f64::from(settings.tick_rate) / f64::from(old.tick_rate));
        }
        self.state.sites.set_weights(settings.weights);
        self.state.settings = settings;
        if (old.fog_teams, old.fog_cell_size) != (self.state.settings.fog_teams, self.state.settings.fog_cell_size) {
            self.lift_fog();
        }
        Ok(())
    }
}
