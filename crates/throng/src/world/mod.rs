//! The world: it owns everything, applies commands and runs the tick.

#[path = "../behavior/actions.rs"]
mod acting;
mod asking;
mod census;
#[path = "../behavior/characters.rs"]
mod characters;
mod checksum;
#[path = "../behavior/claims.rs"]
mod claims;
mod command;
#[path = "../combat/impulses.rs"]
mod contact;
#[path = "../behavior/commands.rs"]
mod directing;
#[path = "../save/durable.rs"]
mod durable;
mod echoes;
#[path = "../orders/progress.rs"]
mod errands;
#[path = "../net/replica/properties.rs"]
mod facts;
#[path = "../combat/engagement.rs"]
mod fighting;
mod finding;
#[path = "../combat/growth.rs"]
mod growing;
#[path = "../combat/damage.rs"]
mod harm;
mod keys;
#[path = "../net/replica/mod.rs"]
mod mirroring;
#[path = "../orders/targets.rs"]
mod orders;
#[path = "../orders/routing.rs"]
mod planning;
mod population;
mod read;
#[path = "../save/rebuild.rs"]
mod rebuilding;
#[path = "../orders/links.rs"]
mod riding;
#[path = "../save/mod.rs"]
mod saving;
#[path = "../orders/send.rs"]
mod sending;
#[path = "../combat/shooting.rs"]
mod shooting;
#[path = "../combat/sieges.rs"]
mod sieges;
#[path = "../net/replica/quantized.rs"]
mod sight;
mod siting;
#[path = "../combat/attacks.rs"]
mod striking;
mod terrain;
#[path = "../behavior/evaluation.rs"]
mod thinking;
mod tick;

use std::collections::BTreeMap;

pub use asking::Trip;
use census::Trace;
pub use census::{Census, Found, Life, SiteView, Traced};
pub use checksum::SIMULATION_VERSION;
pub use command::{Blast, Command, Outcome, Placed, Target};
pub use contact::Prop;
pub(crate) use echoes::Mirrored;
pub(crate) use facts::{Fact, Goods};
pub use finding::{Filter, Ring, Sweep};
pub use keys::Handle;
pub(crate) use mirroring::MAX_MIRRORED;
use planning::Audit;
pub use read::{Agent, Standing, Stats};
pub use saving::Loaded;
pub use sending::{Destination, Order};
use serde::{Deserialize, Serialize};
pub(crate) use sight::{Sight, heading_of, heading_to_vector};
pub use tick::Timings;

use crate::agents::Groups;
use crate::behavior::Minds;
use crate::combat::Combat;
use crate::error::{Error, check};
use crate::event::Events;
use crate::level::{Fixture, Level};
use crate::math::{Lookup, SimdLevel};
use crate::motion::Motion;
use crate::names::Names;
use crate::nav::{Goals, Nav, Scratch};
use crate::orders::{Errands, Planner, Ride};
use crate::sites::{Sites, Weights};
use crate::spatial::Store;
use crate::time::{Clock, Tick};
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
    /// The seconds of game time in a day of the game's clock.
    pub day_length: f64,
    /// How many times as fast as that the clock runs. At 0 it stands, and so do needs, work, regrowth and pipes.
    pub clock_speed: f64,
    /// The thoughts in a tick, of which a change of state counts as eight. The rest wait for the next.
    pub think_budget: u32,
    /// How discovery weighs sites.
    pub weights: Weights,
    /// Agents farther than this from every target steer on one tick in four. At 0 none do.
    pub slow_range: f32,
    /// Whether agents deep in a crowd do so too.
    pub slow_crowds: bool,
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
            day_length: 1200.0,
            clock_speed: 1.0,
            think_budget: 6000,
            weights: Weights::default(),
            slow_range: 0.0,
            slow_crowds: false,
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
        check("day_length", self.day_length, 1.0, 1e9)?;
        check("clock_speed", self.clock_speed, 0.0, 10_000.0)?;
        check("think_budget", self.think_budget, 1.0, 1e9)?;
        check("the weight of risk", self.weights.risk, -1e6, 1e6)?;
        check("the weight of comfort", self.weights.comfort, 0.0, 1e6)?;
        check("the weight of priority", self.weights.priority, -1e6, 1e6)?;
        check("slow_range", self.slow_range, 0.0, 1e6)?;
        check("field_memory_mb", self.field_memory_mb, 1.0, 65_536.0)
    }
}

/// One simulation: a level, groups of agents, and the targets they chase.
pub struct World {
    settings: WorldSettings,
    tick: Tick,
    /// With none given, the endless plane.
    pub(crate) level: Level,
    /// The level as it was given.
    base: saving::Base,
    /// What the game calls its groups and the rest.
    keys: BTreeMap<String, Handle>,
    key_changes: u64,
    /// They stay when the level is replaced.
    fixtures: BTreeMap<u32, Fixture>,
    pub(crate) groups: Groups,
    pub(crate) store: Store,
    pub(crate) goals: Goals,
    pub(crate) nav: Nav,
    pub(crate) errands: Errands,
    pub(crate) combat: Combat,
    clock: Clock,
    names: Names,
    sites: Sites,
    pub(crate) minds: Minds,
    trace: Trace,
    /// Of a corrected client's world, what the host last said of the agent in each slot.
    shadows: Option<Vec<mirroring::Shadow>>,
    echoes: echoes::Echoes,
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
            base: saving::Base::new(None),
            keys: BTreeMap::new(),
            key_changes: 0,
            fixtures: BTreeMap::new(),
            groups: Groups::default(),
            store: Store::default(),
            goals: Goals::default(),
            nav: Nav::default(),
            errands: Errands::default(),
            combat: Combat::default(),
            clock: Clock::new(),
            names: Names::default(),
            sites: Sites::default(),
            minds: Minds::default(),
            trace: Trace::default(),
            shadows: None,
            echoes: echoes::Echoes::default(),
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
        if settings.tick_rate != self.settings.tick_rate {
            self.retime_minds(f64::from(settings.tick_rate) / f64::from(self.settings.tick_rate));
        }
        self.sites.set_weights(settings.weights);
        self.settings = settings;
        Ok(())
    }
}
