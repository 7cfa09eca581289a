//! The node classes. They hold properties and help, convert between Godot's types and the simulation's, and forward.
//!
//! Whatever is under `#[twins]` is compiled twice, so logic that is the same in 2D and 3D belongs in `driver`.

mod bodies;
mod classes;
mod debug;
mod extent;
pub(crate) mod fixtures;
mod group;
mod level;
mod member;
pub(crate) mod platform;
pub(crate) mod prelude;
mod projectiles;
mod prop;
mod replicator;
pub(crate) mod site;
mod sounds;
pub(crate) mod spawner;
mod stand_ins;
mod target;
pub(crate) mod tower;
mod warnings;
mod world;
