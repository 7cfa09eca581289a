//! The resources that hold settings and bakes for nodes of either dimension.

mod behavior;
mod effects;
mod level_data;
mod sprite_layer;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use behavior::ThrongBehavior;
pub(crate) use effects::{ThrongEffects, to_blow, to_critical, to_victim_choice};
pub(crate) use level_data::ThrongLevelData;
pub(crate) use sprite_layer::{LayerSource, Look, ThrongSpriteLayer, choose_variant, read_layers};

/// How often a resource, or the set of nodes that others can name, has changed. Nodes read theirs again when it rises.
static EDITS: AtomicU64 = AtomicU64::new(1);

pub fn edits() -> u64 {
    EDITS.load(Relaxed)
}

/// Returns true, which is what a setter's `accept` returns after it.
pub fn note_edit() -> bool {
    EDITS.fetch_add(1, Relaxed);
    true
}
