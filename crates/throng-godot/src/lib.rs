//! Throng's nodes and resources. They convert and forward; the simulation is in the `throng` crate.
//!
//! Each class in `nodes` is written once, with `ND` in its name, and `#[twins]` makes the 2D and the 3D one of it.
//! Their logic is compiled once, in `driver` and the modules below it.
//!
//! No signal is emitted while a node is borrowed, which is what makes every call safe inside a handler.

mod bake;
mod convert;
mod driver;
mod editor;
mod entry;
mod files;
mod model;
mod nodes;
mod physics;
mod prelude;
mod properties;
mod render;
mod resources;
mod space;
