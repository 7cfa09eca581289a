//! `ThrongLevelData`.

use godot::classes::Resource;
use godot::prelude::*;

/// A baked level, as [ThrongLevel2D] or [ThrongLevel3D] saves it. It holds the level's place in the world, so it fits
/// one scene.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct ThrongLevelData {
    base: Base<Resource>,
    /// The level's solid cells, with a version and a checksum.
    #[var(usage_flags = [STORAGE])]
    pub bytes: PackedByteArray,
    /// The path from the level to each of its doors.
    #[var(usage_flags = [STORAGE])]
    pub doors: PackedStringArray,
    /// A hash of the nodes and settings that it was baked from, which tells when it is out of date.
    #[var(usage_flags = [STORAGE])]
    pub source_hash: i64,
}
