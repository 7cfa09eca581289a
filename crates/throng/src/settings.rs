//! A world's settings, which every phase reads.

use serde::{Deserialize, Serialize};

use crate::error::{Error, check};
use crate::sites::Weights;
use crate::time::{Tick, ticks};

/// The settings of a world that its future depends on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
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
    /// The work of finding routes in one tick, in steps of a search. A route across a large map takes a few hundred.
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
    /// Agents farther than this from every target steer on one tick in four, and at most half as often as others. At 0 none do.
    pub slow_range: f32,
    /// Whether agents deep in a crowd do so too.
    pub slow_crowds: bool,
    /// How often in a second agents steer, from 1 to 480. They steer on every tick, or on every second, third or fourth
    /// if that is still this often, and keep their velocity in between.
    pub steering_rate: u32,
    /// In metres a second squared. The default is stronger than Earth's, or falls look floaty.
    pub gravity: f32,
    /// Whether an agent that falls out of the level dies. Otherwise it is put on the nearest floor.
    pub falls_kill: bool,
    /// The teams that have a fog of war, a bit for each.
    pub fog_teams: u32,
    /// The side of a cell of that fog.
    pub fog_cell_size: f32,
    /// Whether discovery goes by the length of the way to a site, and not by the straight distance.
    pub sites_by_route: bool,
    /// Whether the goods of the dead, the despawned and removed sites stay on the ground. Otherwise they leave the world.
    pub keeps_goods: bool,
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
            steering_rate: 30,
            gravity: 20.0,
            falls_kill: false,
            fog_teams: 0,
            fog_cell_size: 2.0,
            sites_by_route: false,
            keeps_goods: false,
        }
    }
}

impl WorldSettings {
    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("tick_rate", self.tick_rate, 1.0, 480.0)?;
        check("steering_rate", self.steering_rate, 1.0, 480.0)?;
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
        check("gravity", self.gravity, 0.1, 1000.0)?;
        check("fog_cell_size", self.fog_cell_size, 0.1, 100.0)?;
        check("slow_range", self.slow_range, 0.0, 1e6)?;
        check("field_memory_mb", self.field_memory_mb, 1.0, 65_536.0)
    }

    /// The ticks from one steering to the next.
    pub(crate) fn steering_interval(&self) -> u32 {
        (self.tick_rate / self.steering_rate).clamp(1, 4)
    }

    /// How fast the game's clock runs.
    pub(crate) fn hours_per_second(&self) -> f64 {
        24.0 * self.clock_speed / self.day_length
    }

    /// The number of ticks nearest to `seconds`, and at least one.
    pub(crate) fn ticks(&self, seconds: f32) -> Tick {
        ticks(seconds, self.tick_rate).into()
    }
}
