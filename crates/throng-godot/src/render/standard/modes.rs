//! The render and stencil modes of a standard material.

use super::code::Code;

/// Values of `transparency`.
pub const SCISSOR: i64 = 2;
pub const HASH: i64 = 3;
const DEPTH_PRE_PASS: i64 = 4;

/// Each switch that is nothing but a render mode.
const SWITCHES: [(&str, &str); 5] = [
    ("disable_receive_shadows", "shadows_disabled"),
    ("disable_ambient_light", "ambient_light_disabled"),
    ("disable_fog", "fog_disabled"),
    ("disable_specular_occlusion", "specular_occlusion_disabled"),
    ("shadow_to_opacity", "shadow_to_opacity"),
];

pub fn spatial(code: &mut Code) -> String {
    let mut modes = vec![
        code.pick("blend_mode", &["blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"]),
        code.pick("cull_mode", &["cull_back", "cull_front", "cull_disabled"]),
        code.pick("diffuse_mode", &["diffuse_burley", "diffuse_lambert", "diffuse_lambert_wrap", "diffuse_toon"]),
        code.pick("specular_mode", &["specular_schlick_ggx", "specular_toon", "specular_disabled"]),
        code.pick("shading_mode", &["unshaded", "", "vertex_lighting"]),
    ];
    if code.is_on("refraction_enabled") {
        modes.push("depth_draw_always");
    } else {
        modes.push(code.pick("depth_draw_mode", &["depth_draw_opaque", "depth_draw_always", "depth_draw_never"]));
    }
    if code.is_on("no_depth_test") {
        modes.push("depth_test_disabled");
    } else {
        modes.push(code.pick("depth_test", &["", "depth_test_inverted"]));
    }
    match code.number("transparency") {
        DEPTH_PRE_PASS => modes.push("depth_prepass_alpha"),
        SCISSOR | HASH => {
            modes.push(code.pick("alpha_antialiasing_mode", &["", "alpha_to_coverage", "alpha_to_coverage_and_one"]));
        }
        _ => {}
    }
    if code.is_on("subsurf_scatter_enabled") && code.is_on("subsurf_scatter_skin_mode") {
        modes.push("sss_mode_skin");
    }
    for (switch, mode) in SWITCHES {
        if code.is_on(switch) {
            modes.push(mode);
        }
    }
    modes.retain(|mode| !mode.is_empty());
    format!("render_mode {};\n{}", modes.join(", "), stencil(code))
}

/// The Outline and X-Ray presets set these same properties, on the material and on a next pass.
fn stencil(code: &mut Code) -> String {
    if !code.is_on("stencil_mode") {
        return String::new();
    }
    let flags = code.number("stencil_flags");
    let mut uses = String::new();
    for (bit, name) in ["read, ", "write, ", "write_depth_fail, "].into_iter().enumerate() {
        if flags >> bit & 1 == 1 {
            uses += name;
        }
    }
    if uses.is_empty() {
        return String::new();
    }
    let tests = ["always", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal"];
    let test = code.pick("stencil_compare", &tests);
    format!("stencil_mode {uses}compare_{test}, {};\n", code.number("stencil_reference"))
}
