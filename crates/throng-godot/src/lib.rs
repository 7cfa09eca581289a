//! Throng's nodes and resources. They convert and forward; the simulation is in the `throng` crate.
//!
//! No signal is emitted while a node is borrowed, which is what makes every call safe inside a handler.

mod convert;
mod debug;
mod editor;
mod group;
mod level;
mod member;
mod properties;
mod target;
mod world;

use godot::prelude::*;

struct Throng;

// SAFETY: this library is the only one that registers these classes, and it defines no other entry point.
#[gdextension]
unsafe impl ExtensionLibrary for Throng {}
