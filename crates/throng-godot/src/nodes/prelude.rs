//! What nearly every class needs.

#[twins]
pub(crate) use godot::classes::INodeND;
pub(crate) use throng_twins::twins;

#[twins]
pub(crate) use super::classes::ClassesND;
#[twins]
pub(crate) use super::member::member_class_nd;
#[twins]
pub(crate) use super::{group::ThrongGroupND, level::ThrongLevelND, target::ThrongTargetND, world::ThrongWorldND};
pub(crate) use crate::driver::{Driver, Member, Membership, WorldHandle};
pub(crate) use crate::prelude::*;
