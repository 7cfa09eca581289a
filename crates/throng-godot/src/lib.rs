//! Throng's nodes and resources. They convert and forward; the simulation is in the `throng` crate.
//!
//! Each class is written once, with `ND` in its name, and `#[twins]` makes the 2D and the 3D one of it.
//!
//! No signal is emitted while a node is borrowed, which is what makes every call safe inside a handler.

mod arms;
mod behavior;
mod bodies;
mod convert;
mod debug;
mod editor;
mod extent;
mod files;
mod fixtures;
mod group;
mod level;
mod member;
mod model;
mod properties;
mod render;
mod replicator;
mod screen;
mod site;
mod space;
mod target;
mod world;

/// What nearly every class needs.
mod prelude {
    #[twins]
    pub(crate) use godot::classes::INodeND;
    pub(crate) use godot::obj::EngineEnum;
    pub(crate) use godot::prelude::*;
    pub(crate) use throng_twins::twins;

    pub(crate) use crate::convert::*;
    pub(crate) use crate::member::{self, Member, Membership, live};
    #[twins]
    pub(crate) use crate::properties::member_class_nd;
    pub(crate) use crate::properties::{checked_class, decimal};
    pub(crate) use crate::space::*;
    #[twins]
    pub(crate) use crate::{group::ThrongGroupND, level::ThrongLevelND, target::ThrongTargetND, world::ThrongWorldND};
}

use godot::prelude::*;

struct Throng;

// SAFETY: this library is the only one that registers these classes, and it defines no other entry point.
#[gdextension]
unsafe impl ExtensionLibrary for Throng {}
