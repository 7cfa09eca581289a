//! `ThrongLevelData`.

use godot::classes::Resource;
use godot::prelude::*;

/// A baked level, as saved by [ThrongLevel2D] or [ThrongLevel3D]. The bake is in global space, so it fits only the
/// scene that it was baked in.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct ThrongLevelData {
    base: Base<Resource>,
    /// The level's solid cells, with a version and a checksum.
    #[var(usage_flags = [STORAGE])]
    pub bytes: PackedByteArray,
    /// The node path from the level to each of its doors.
    #[var(usage_flags = [STORAGE])]
    pub doors: PackedStringArray,
    /// A hash of the nodes and settings that the level was baked from. It is used to detect a stale bake.
    #[var(usage_flags = [STORAGE])]
    pub source_hash: i64,
}
