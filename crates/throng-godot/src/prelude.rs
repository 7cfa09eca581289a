//! What nearly every module needs: Godot's prelude, and the modules below this one.

pub(crate) use godot::obj::EngineEnum;
pub(crate) use godot::prelude::*;
pub(crate) use throng_twins::twins;

pub(crate) use crate::convert::*;
pub(crate) use crate::properties::checked_class;
pub(crate) use crate::space::*;
