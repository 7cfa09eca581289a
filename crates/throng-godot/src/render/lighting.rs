//! Warnings of lighting that Godot works out for a whole batch, and so cannot act on an agent as on a mesh.

use godot::classes::{Light3D, ProjectSettings, RenderingServer};

use crate::prelude::*;

/// The omni lights, and likewise the spot lights, that reach one instance on the Mobile renderer.
const MOBILE_LAMPS: usize = 8;

/// How many lamps of a kind this renderer lets reach a batch.
fn lamp_limit() -> usize {
    match RenderingServer::singleton().get_current_rendering_method().to_string().as_str() {
        "mobile" => MOBILE_LAMPS,
        "gl_compatibility" => {
            let limit = ProjectSettings::singleton().get_setting("rendering/limits/opengl/max_lights_per_object");
            limit.try_to::<u32>().map_or(MOBILE_LAMPS, |limit| limit as usize)
        }
        _ => usize::MAX,
    }
}

/// Looks through the scene of `world`, whose agents are on `layers`.
pub fn warn_of_lighting(world: &Gd<Node3D>, layers: u32) {
    let Some(viewport) = world.get_viewport() else { return };
    let mut has_lightmap = false;
    let mut lamps = [("OmniLight3D", 0), ("SpotLight3D", 0)];
    for node in viewport.find_children_ex("*").type_("VisualInstance3D").owned(false).done().iter_shared() {
        has_lightmap |= node.is_class("LightmapGI");
        let Ok(light) = node.try_cast::<Light3D>() else { continue };
        if light.is_visible_in_tree() && light.get_cull_mask() & layers != 0 {
            for (class, count) in &mut lamps {
                *count += usize::from(light.is_class(*class));
            }
        }
    }
    let world = describe(world);
    if has_lightmap {
        godot_warn!(
            "{world}: agents take no light from a LightmapGI; light them with dynamic lights or ambient light."
        );
    }
    let limit = lamp_limit();
    for (class, count) in lamps.into_iter().filter(|lamps| lamps.1 > limit) {
        godot_warn!(
            "{world}: on this renderer only {limit} of the {count} {class} nodes light a group's agents, wherever they \
             stand; use Forward+, or take the group's layers out of some lights' light_cull_mask."
        );
    }
}
