//! A deterministic crowd simulation for games with 100,000 NPCs.
//!
//! Bake a [`Level`], give it to a [`World`], change the world with [`Command`]s, and call [`World::step`].
//!
//! ```
//! use throng::glam::{Affine3A, Vec3};
//! use throng::{BakeSettings, FloorPoints, Geometry, GroupSettings, Level, Role, Target, World, shapes};
//!
//! let mut geometry = Geometry::default();
//! geometry.add(&shapes::cuboid(Vec3::new(40.0, 1.0, 40.0)), Affine3A::IDENTITY, Role::Solid)?;
//! let level = Level::bake(&geometry, &BakeSettings::default())?;
//! let starts = FloorPoints::new(&level)?.sample(200, 0)?;
//!
//! let mut world = World::new();
//! let zombies = world.add_group(GroupSettings::default())?;
//! world.set_level(level);
//! world.add_target(Target::at(Vec3::Y))?;
//! world.spawn(zombies, starts)?;
//! for _ in 0..600 {
//!     world.step();
//! }
//! assert_eq!(world.query_radius(Vec3::Y, 10.0, &[])?.len(), 200);
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! Later releases may add fields to settings and filters. Build them from `..Default::default()` or a constructor.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod agents;
mod behavior;
mod combat;
mod error;
mod event;
mod id;
mod intent;
mod level;
mod machine;
mod math;
mod motion;
mod names;
mod nav;
pub mod net;
mod orders;
mod packing;
mod physique;
mod save;
#[cfg(test)]
mod schema;
mod settings;
mod sites;
mod spatial;
mod task;
mod time;
mod versions;
pub mod view;
mod workers;
mod world;

pub use agents::{
    Attack, AttackKind, Blow, Choice, Critical, DamageType, Defence, Effects, GroupSettings, Growth, MAX_LEVEL,
    Movement, Preset, Senses, Stat, TEAMS,
};
pub use behavior::{Action, Behavior, Character, Fault, Need, Part, Place, State, Traced, Transition};
pub use combat::{Blast, Explosion, Launch, ProjectileSettings, Prop, TowerSettings};
pub use error::{Error, MAX_COORDINATE};
pub use event::{
    Attacked, Cast, Collected, Damage, Death, Dropped, Entered, Events, Failed, Failure, Fired, Hit, Impact, Remains,
    Victim,
};
pub use glam;
pub use id::{AgentId, GroupId, PipeId, ProjectileId, SiteId, TargetId, TowerId};
pub use intent::Status;
pub use level::{
    BakeProgress, BakeSettings, Columns, Edit, Fixture, Geometry, Grid, Level, LevelStats, Link, LinkKind, Passes,
    Platform, Role, Terrain, Triangle, Zone, ZoneRules, shapes,
};
#[doc(hidden)]
pub use machine::automatic_threads;
pub use math::{Bounds, SimdLevel};
pub use nav::{FloorPoints, Groundwork};
pub use orders::{Destination, Formation, Order, Placed, Target};
pub use packing::MAX_STORED_BYTES;
pub use physique::Outfit;
pub use save::{Loaded, Recorder, Replay};
pub use settings::WorldSettings;
pub use sites::{Good, Pipe, SiteSettings, SiteSlot, Weights};
pub use spatial::{Frustum, Shape};
pub use task::Task;
pub use time::{Date, Demand, FrameClock, Pacer, Plan, Tick, hours_between};
#[doc(hidden)]
pub use versions::RESUME as RESUME_VERSION;
pub use versions::SIMULATION_VERSION;
pub use world::{
    Agent, Census, Command, Filter, FogGrid, Found, Handle, Life, Minimap, Outcome, Policy, Replication, Ring, Runner,
    SiteView, SpawnBox, Standing, Stats, Sweep, Timings, Trip, Visibility, World,
};
