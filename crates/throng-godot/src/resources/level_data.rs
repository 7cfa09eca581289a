//! `ThrongLevelData`.

use std::sync::{Mutex, PoisonError};

use godot::classes::Resource;
use godot::prelude::*;
use throng::Level;

/// A baked level, as saved by [ThrongLevel2D] or [ThrongLevel3D]. The bake is in global space, so it fits only the
/// scene that it was baked in.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct ThrongLevelData {
    base: Base<Resource>,
    /// The level's solid cells, with a version and a checksum.
    #[var(get, set, usage_flags = [STORAGE])]
    bytes: PhantomVar<PackedByteArray>,
    /// Godot may save a resource on any thread.
    content: Mutex<Content>,
    /// The node path from the level to each of its doors.
    #[var(usage_flags = [STORAGE])]
    pub doors: PackedStringArray,
    /// A hash of the nodes and settings that the level was baked from. It is used to detect a stale bake.
    #[var(usage_flags = [STORAGE])]
    pub source_hash: i64,
}

/// A game that bakes as it runs seldom stores the bake, so a level is encoded only when its bytes are asked for.
enum Content {
    Baked(Box<Level>),
    Encoded(PackedByteArray),
}

impl Default for Content {
    fn default() -> Self {
        Self::Encoded(PackedByteArray::new())
    }
}

#[godot_api]
impl ThrongLevelData {
    /// Returns [member bytes].
    #[func]
    pub fn get_bytes(&self) -> PackedByteArray {
        let mut content = self.content.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = match &*content {
            Content::Baked(level) => level.to_bytes().into(),
            Content::Encoded(bytes) => bytes.clone(),
        };
        *content = Content::Encoded(bytes.clone());
        bytes
    }

    /// Sets [member bytes].
    #[func]
    pub fn set_bytes(&mut self, bytes: PackedByteArray) {
        self.content = Content::Encoded(bytes).into();
    }
}

impl ThrongLevelData {
    pub fn set_level(&mut self, level: Level) {
        self.content = Content::Baked(Box::new(level)).into();
    }
}
