//! The world: it owns everything, applies commands and runs the tick.

mod asking;
mod checksum;
mod command;
mod errands;
mod harm;
mod orders;
mod planning;
mod population;
mod read;
mod riding;
mod sending;
mod terrain;
mod tick;

use std::collections::BTreeMap;

pub use asking::Trip;
pub use checksum::SIMULATION_VERSION;
pub use command::{Blast, Command, Outcome, Placed, Target};
use planning::Audit;
pub use read::{Agent, Stats};
pub use sending::{Destination, Order};
use serde::{Deserialize, Serialize};
pub use tick::Timings;

use crate::agents::Groups;
use crate::errand::{Errands, Planner, Ride};
use crate::error::{Error, check};
use crate::event::Events;
use crate::level::{Fixture, Level};
use crate::math::{Lookup, SimdLevel};
use crate::motion::Motion;
use crate::nav::{Goals, Nav, Scratch};
use crate::spatial::Store;
use crate::time::Tick;
use crate::workers::{Spares, Workers};

/// The settings of a world that its future depends on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The work of finding routes in one tick, in steps of a search. A route across a large map takes a few thousand.
    pub route_budget: u32,
    /// The most megabytes that the route cache takes. At 0 there is none.
    pub route_memory_mb: u32,
    /// The seconds that the cache keeps a route which nobody uses.
    pub route_lifetime: f32,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            tick_rate: 60,
            seed: 0,
            max_agents: 1_000_000,
            resting: true,
            field_memory_mb: 256,
            route_budget: 40_000,
            route_memory_mb: 32,
            route_lifetime: 60.0,
        }
    }
}

impl WorldSettings {
    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("tick_rate", self.tick_rate, 1.0, 480.0)?;
        check("max_agents", self.max_agents, 0.0, 16_000_000.0)?;
        check("route_budget", self.route_budget, 100.0, 1e9)?;
        check("route_memory_mb", self.route_memory_mb, 0.0, 65_536.0)?;
        check("route_lifetime", self.route_lifetime, 0.0, 1e6)?;
        check("field_memory_mb", self.field_memory_mb, 1.0, 65_536.0)
    }
}

/// One simulation: a level, groups of agents, and the targets they chase.
pub struct World {
    settings: WorldSettings,
    tick: Tick,
    /// With none given, the endless plane.
    pub(crate) level: Level,
    /// They stay when the level is replaced.
    fixtures: BTreeMap<u32, Fixture>,
    pub(crate) groups: Groups,
    pub(crate) store: Store,
    pub(crate) goals: Goals,
    pub(crate) nav: Nav,
    pub(crate) errands: Errands,
    /// For each place that agents are sent to, its goal or its only agent.
    meetings: Lookup,
    /// The number of the next order that sends a group.
    convoys: u32,
    planner: Planner,
    audit: Audit,
    rides: Vec<Ride>,
    scratches: Spares<Scratch>,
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
            level: Level::plane(),
            fixtures: BTreeMap::new(),
            groups: Groups::default(),
            store: Store::default(),
            goals: Goals::default(),
            nav: Nav::default(),
            errands: Errands::default(),
            meetings: Lookup::default(),
            convoys: 1,
            planner: Planner::default(),
            audit: Audit::default(),
            rides: Vec::new(),
            scratches: Spares::default(),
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
