//! Leaves a copied player only the tracks that pose meshes. A copy shares its resources with the game's scene, so any
//! other track would change the game's materials, or play its sounds.

use godot::classes::animation::TrackType;
use godot::classes::{Animation, AnimationLibrary, AnimationPlayer};

use crate::prelude::*;

/// The properties of a node that a bake records, and the beginnings of more.
const POSING: [&str; 9] = [
    "position",
    "rotation",
    "rotation_degrees",
    "quaternion",
    "basis",
    "scale",
    "transform",
    "visible",
    "motion_scale",
];
const POSING_FAMILIES: [&str; 2] = ["blend_shapes/", "bones/"];
/// The nodes whose other properties may show in a mesh.
const SHAPING: [&str; 5] = ["MeshInstance3D", "Skeleton3D", "SkeletonModifier3D", "BoneAttachment3D", "PathFollow3D"];

fn is_posing(animation: &Animation, track: i32) -> bool {
    match animation.track_get_type(track) {
        TrackType::POSITION_3D | TrackType::ROTATION_3D | TrackType::SCALE_3D | TrackType::BLEND_SHAPE => true,
        // The player that it starts has been left its poses too.
        TrackType::ANIMATION => true,
        TrackType::VALUE | TrackType::BEZIER => {
            let path = animation.track_get_path(track).to_string();
            let property = path.split(':').nth(1).unwrap_or_default();
            POSING.contains(&property) || POSING_FAMILIES.iter().any(|family| property.starts_with(family))
        }
        _ => false,
    }
}

/// Whether `track` changes a property of a mesh or of what moves one, and so how it looks.
fn changes_a_mesh(player: &AnimationPlayer, animation: &Animation, track: i32) -> bool {
    let base = player.get_node_or_null(&player.get_root_node());
    let node = base.and_then(|base| base.get_node_or_null(&animation.track_get_path(track)));
    [TrackType::VALUE, TrackType::BEZIER].contains(&animation.track_get_type(track))
        && node.is_some_and(|node| SHAPING.iter().any(|&class| node.is_class(class)))
}

/// A track that was left out although it would be seen.
pub struct LostTrack {
    pub clip: String,
    pub path: String,
}

/// Gives `player` libraries of its own.
pub fn keep_poses(player: &mut Gd<AnimationPlayer>) -> Vec<LostTrack> {
    let mut lost = Vec::new();
    for name in Vec::from_iter(player.get_animation_library_list().iter_shared()) {
        let Some(shared) = player.get_animation_library(&name) else { continue };
        let mut own = AnimationLibrary::new_gd();
        for clip in shared.get_animation_list().iter_shared() {
            let Some(mut animation) = shared.get_animation(&clip) else { continue };
            let others = Vec::from_iter((0..animation.get_track_count()).filter(|&it| !is_posing(&animation, it)));
            if !others.is_empty() {
                animation = animation.duplicate_resource();
            }
            for track in others.into_iter().rev() {
                if changes_a_mesh(player, &animation, track) {
                    let clip = if name.is_empty() { clip.to_string() } else { format!("{name}/{clip}") };
                    lost.push(LostTrack { clip, path: animation.track_get_path(track).to_string() });
                }
                animation.remove_track(track);
            }
            own.add_animation(&clip, &animation);
        }
        player.remove_animation_library(&name);
        player.add_animation_library(&name, &own);
    }
    lost
}
