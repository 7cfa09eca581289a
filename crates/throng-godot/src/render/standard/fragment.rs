//! The `fragment` function of a standard material.

use godot::classes::ProjectSettings;

use super::code::{Code, Uv};
use super::modes::{HASH, SCISSOR};
use crate::prelude::*;

/// Values of `distance_fade_mode`.
const FADES_ALPHA: i64 = 1;
const DITHERS_PIXELS: i64 = 2;
const DITHERS_OBJECT: i64 = 3;

const WHITE: &str = "hint_default_white";

/// How far in front of the camera a value of the depth texture is, as a negative z.
const VIEW_DEPTH: &str = "float view_depth(float depth, vec2 screen, mat4 unproject, bool is_opengl) {
    vec4 place = unproject * vec4(screen * 2.0 - 1.0, is_opengl ? depth * 2.0 - 1.0 : depth, 1.0);
    return place.z / place.w;
}";

pub fn write(code: &mut Code) {
    code.add("vec2 uv1 = UV;");
    if reads_second_uv(code) {
        code.add("vec2 uv2 = UV2;");
    }
    if code.is_on("heightmap_enabled") && !code.is_triplanar(Uv::First) {
        parallax(code);
    }
    albedo(code);
    surface(code);
    if code.is_on("emission_enabled") {
        emission(code);
    }
    if code.is_on("refraction_enabled") {
        refraction(code);
    }
    transparency(code);
    fades(code);
    lighting(code);
    scattering(code);
    if code.is_on("detail_enabled") {
        detail(code);
    }
    if !code.is_on("vertex_color_use_as_albedo") {
        code.add("THRONG_TINT;");
    }
}

fn reads_second_uv(code: &mut Code) -> bool {
    [("detail_enabled", "detail_uv_layer"), ("ao_enabled", "ao_on_uv2"), ("emission_enabled", "emission_on_uv2")]
        .into_iter()
        .any(|(feature, layer)| code.is_on(feature) && code.is_on(layer))
}

fn parallax(code: &mut Code) {
    code.sampler("heightmap_texture", "hint_default_black");
    code.uniforms(&["float heightmap_scale", "bool heightmap_flip_tangent", "bool heightmap_flip_binormal"]);
    let depth = code.pick("heightmap_flip_texture", &["1.0 - ", ""]);
    code.global(&format!("float depth_at(vec2 uv) {{ return {depth}texture(heightmap_texture, uv).r; }}"));
    code.add(
        "vec3 along = heightmap_flip_tangent ? -TANGENT : TANGENT;
        vec3 across = heightmap_flip_binormal ? BINORMAL : -BINORMAL;
        vec3 to_eye = normalize(normalize(EYE_OFFSET - VERTEX) * mat3(along, across, NORMAL));
        vec2 slant = to_eye.xy * heightmap_scale * 0.01;",
    );
    if code.is_on("heightmap_deep_parallax") {
        code.uniforms(&["int heightmap_min_layers", "int heightmap_max_layers"]);
        code.add(
            "float layer = 1.0 / mix(float(heightmap_max_layers), float(heightmap_min_layers), abs(to_eye.z));
            float reached = 0.0;
            float ground = depth_at(uv1);
            while (reached < ground) {
                uv1 -= slant * layer;
                ground = depth_at(uv1);
                reached += layer;
            }
            float below = ground - reached;
            float above = depth_at(uv1 + slant * layer) - reached + layer;
            uv1 += slant * layer * below / (below - above);",
        );
    } else {
        code.add("uv1 -= slant * depth_at(uv1);");
    }
    if code.is_on("detail_enabled") && code.is_on("detail_uv_layer") {
        code.add("uv2 -= uv1;");
    }
}

fn albedo(code: &mut Code) {
    code.uniforms(&["vec4 albedo_color : source_color"]);
    let mut texel = code.texel("albedo_texture", "source_color", Uv::First);
    let mut place = "uv1";
    if code.is_on("use_point_size") {
        texel = "texture(albedo_texture, POINT_COORD)".into();
        place = "POINT_COORD";
    }
    code.add(&format!("vec4 albedo = {texel};"));
    if code.is_on("albedo_texture_msdf") && !code.is_triplanar(Uv::First) {
        distance_field(code, place);
    } else if code.is_on("albedo_texture_force_srgb") {
        code.add("albedo.rgb = throng_linear(albedo.rgb);");
    }
    code.add("albedo *= albedo_color;\nALBEDO = albedo.rgb;");
    if code.is_on("vertex_color_use_as_albedo") {
        let tint = code.pick("vertex_color_is_srgb", &["ALBEDO *= COLOR.rgb;", "THRONG_TINT;"]);
        code.add(tint);
    }
}

fn distance_field(code: &mut Code, place: &str) {
    code.uniforms(&["float msdf_pixel_range", "float msdf_outline_size"]);
    code.add(&format!(
        "vec3 curved = 1.055 * pow(albedo.rgb, vec3(1.0 / 2.4)) - 0.055;
        vec3 encoded = mix(curved, 12.92 * albedo.rgb, lessThan(albedo.rgb, vec3(0.0031308)));
        vec3 field = OUTPUT_IS_SRGB ? albedo.rgb : encoded;
        float inside = max(min(field.r, field.g), min(max(field.r, field.g), field.b)) - 0.5;
        vec2 spread = msdf_pixel_range / vec2(textureSize(albedo_texture, 0));
        float pixels = max(0.5 * dot(spread, 1.0 / fwidth({place})), 1.0);
        float outline = clamp(msdf_outline_size, 0.0, 0.5 * msdf_pixel_range - 1.0) / msdf_pixel_range;
        float outlined = (min(inside, albedo.a - 0.5) + outline) * pixels;
        albedo = vec4(vec3(1.0), clamp(msdf_outline_size > 0.0 ? outlined : inside * pixels + 0.5, 0.0, 1.0));"
    ));
}

fn surface(code: &mut Code) {
    if code.is_class("ORMMaterial3D") {
        let texel = code.texel("orm_texture", WHITE, Uv::First);
        code.add(&format!("vec4 orm = {texel};\nROUGHNESS = orm.g;\nMETALLIC = orm.b;"));
    } else {
        code.uniforms(&["float metallic", "float metallic_specular", "float roughness"]);
        let metallic = code.channel("metallic_texture", Uv::First);
        let roughness = code.channel("roughness_texture", Uv::First);
        code.add(&format!("METALLIC = metallic * {metallic};\nROUGHNESS = roughness * {roughness};"));
        code.add("SPECULAR = metallic_specular;");
    }
    if code.is_on("normal_enabled") {
        code.uniforms(&["float normal_scale"]);
        let texel = code.texel("normal_texture", "hint_normal", Uv::First);
        code.add(&format!("NORMAL_MAP = {texel}.rgb;\nNORMAL_MAP_DEPTH = normal_scale;"));
    }
    if code.is_on("bent_normal_enabled") {
        let texel = code.texel("bent_normal_texture", "hint_normal", Uv::First);
        code.add(&format!("BENT_NORMAL_MAP = {texel}.rgb;"));
    }
}

fn emission(code: &mut Code) {
    code.uniforms(&["vec4 emission : source_color", "float emission_energy_multiplier"]);
    let uv = code.uv_of("emission_on_uv2");
    let texel = code.texel("emission_texture", "source_color, hint_default_black", uv);
    let sign = code.pick("emission_operator", &["+", "*"]);
    code.add(&format!("EMISSION = (emission.rgb {sign} {texel}.rgb) * emission_energy_multiplier;"));
    let units = ProjectSettings::singleton().get_setting("rendering/lights_and_shadows/use_physical_light_units");
    if units.booleanize() {
        code.uniforms(&["float emission_intensity"]);
        code.add("EMISSION *= emission_intensity;");
    }
}

/// The expression for the z of what is drawn already at `place` on the screen.
fn depth_behind(code: &mut Code, place: &str) -> String {
    code.uniforms(&["sampler2D scene_depth : hint_depth_texture, repeat_disable, filter_nearest"]);
    code.global(VIEW_DEPTH);
    format!("view_depth(textureLod(scene_depth, {place}, 0.0).r, SCREEN_UV, INV_PROJECTION_MATRIX, OUTPUT_IS_SRGB)")
}

fn refraction(code: &mut Code) {
    code.uniforms(&[
        "float refraction_scale",
        "sampler2D scene_color : hint_screen_texture, repeat_disable, filter_linear_mipmap",
    ]);
    code.add("vec3 bending = NORMAL;");
    if code.is_on("normal_enabled") {
        code.add(
            "vec2 tilt = NORMAL_MAP.xy * 2.0 - 1.0;
            vec3 mapped = TANGENT * tilt.x + BINORMAL * tilt.y + NORMAL * sqrt(max(1.0 - dot(tilt, tilt), 0.0));
            bending = normalize(mix(NORMAL, mapped, NORMAL_MAP_DEPTH));",
        );
    }
    let strength = code.channel("refraction_texture", Uv::First);
    let behind = depth_behind(code, "bent");
    code.add(&format!(
        "vec2 bent = SCREEN_UV - bending.xy * {strength} * refraction_scale;
        bent = mix(SCREEN_UV, bent, smoothstep(0.0, 1.0, VERTEX.z - {behind}));
        EMISSION += textureLod(scene_color, bent, ROUGHNESS * 8.0).rgb * (1.0 - albedo.a) * EXPOSURE;
        ALBEDO *= albedo.a;"
    ));
}

fn transparency(code: &mut Code) {
    let mode = code.number("transparency");
    let fades = code.number("distance_fade_mode") == FADES_ALPHA || code.is_on("proximity_fade_enabled");
    if code.is_on("refraction_enabled") {
        code.add("ALPHA = 1.0;");
    } else if mode != 0 || fades || code.is_on("shadow_to_opacity") {
        code.add("ALPHA = albedo.a * COLOR.a;");
    }
    match mode {
        SCISSOR => {
            code.uniforms(&["float alpha_scissor_threshold"]);
            code.add("ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;");
        }
        HASH => {
            code.uniforms(&["float alpha_hash_scale"]);
            code.add("ALPHA_HASH_SCALE = alpha_hash_scale;");
        }
        _ => return,
    }
    if code.is_on("alpha_antialiasing_mode") {
        code.uniforms(&["float alpha_antialiasing_edge"]);
        code.add("ALPHA_ANTIALIASING_EDGE = alpha_antialiasing_edge;");
        code.add("ALPHA_TEXTURE_COORDINATE = UV * vec2(textureSize(albedo_texture, 0));");
    }
}

fn fades(code: &mut Code) {
    if code.is_on("proximity_fade_enabled") {
        code.uniforms(&["float proximity_fade_distance"]);
        let behind = depth_behind(code, "SCREEN_UV");
        code.add(&format!("ALPHA *= smoothstep(0.0, proximity_fade_distance, VERTEX.z - {behind});"));
    }
    let mode = code.number("distance_fade_mode");
    let measured = match mode {
        FADES_ALPHA | DITHERS_PIXELS => "VERTEX",
        DITHERS_OBJECT => "VIEW_MATRIX * MODEL_MATRIX[3]",
        _ => return,
    };
    code.uniforms(&["float distance_fade_min_distance", "float distance_fade_max_distance"]);
    code.add(&format!(
        "float shown = smoothstep(distance_fade_min_distance, distance_fade_max_distance, length({measured}));"
    ));
    if mode == FADES_ALPHA {
        code.add("ALPHA *= shown;");
    } else {
        // Jimenez's interleaved gradient noise, which the engine dithers with.
        code.add(
            "float noise = fract(52.9829189 * fract(dot(FRAGCOORD.xy, vec2(0.06711056, 0.00583715))));
            if (shown < max(noise, 0.001)) { discard; }",
        );
    }
}

fn lighting(code: &mut Code) {
    if code.is_on("rim_enabled") {
        code.uniforms(&["float rim", "float rim_tint"]);
        let texel = code.texel("rim_texture", WHITE, Uv::First);
        code.add(&format!("vec4 rims = {texel};\nRIM = rim * rims.r;\nRIM_TINT = rim_tint * rims.g;"));
    }
    if code.is_on("clearcoat_enabled") {
        code.uniforms(&["float clearcoat", "float clearcoat_roughness"]);
        let texel = code.texel("clearcoat_texture", WHITE, Uv::First);
        code.add(&format!("vec4 coat = {texel};\nCLEARCOAT = clearcoat * coat.r;"));
        code.add("CLEARCOAT_ROUGHNESS = clearcoat_roughness * coat.g;");
    }
    if code.is_on("anisotropy_enabled") {
        code.uniforms(&["float anisotropy"]);
        let texel = code.texel("anisotropy_flowmap", "hint_anisotropy", Uv::First);
        code.add(&format!("vec4 flow = {texel};\nANISOTROPY = anisotropy * flow.a;"));
        code.add("ANISOTROPY_FLOW = flow.rg * 2.0 - 1.0;");
    }
    if code.is_on("ao_enabled") {
        code.uniforms(&["float ao_light_affect"]);
        let uv = code.uv_of("ao_on_uv2");
        let occlusion = if code.is_class("ORMMaterial3D") { "orm.r".into() } else { code.channel("ao_texture", uv) };
        code.add(&format!("AO = {occlusion};\nAO_LIGHT_AFFECT = ao_light_affect;"));
    }
}

/// Light that passes through the surface.
fn scattering(code: &mut Code) {
    if code.is_on("subsurf_scatter_enabled") {
        code.uniforms(&["float subsurf_scatter_strength"]);
        let texel = code.texel("subsurf_scatter_texture", WHITE, Uv::First);
        code.add(&format!("SSS_STRENGTH = subsurf_scatter_strength * {texel}.r;"));
    }
    if code.is_on("subsurf_scatter_transmittance_enabled") {
        code.uniforms(&[
            "vec4 subsurf_scatter_transmittance_color : source_color",
            "float subsurf_scatter_transmittance_depth",
            "float subsurf_scatter_transmittance_boost",
        ]);
        let texel = code.texel("subsurf_scatter_transmittance_texture", WHITE, Uv::First);
        code.add(&format!(
            "SSS_TRANSMITTANCE_COLOR = subsurf_scatter_transmittance_color * {texel};
            SSS_TRANSMITTANCE_DEPTH = subsurf_scatter_transmittance_depth;
            SSS_TRANSMITTANCE_BOOST = subsurf_scatter_transmittance_boost;"
        ));
    }
    if code.is_on("backlight_enabled") {
        code.uniforms(&["vec4 backlight : source_color"]);
        let texel = code.texel("backlight_texture", "hint_default_black", Uv::First);
        code.add(&format!("BACKLIGHT = backlight.rgb + {texel}.rgb;"));
    }
}

fn detail(code: &mut Code) {
    let uv = code.uv_of("detail_uv_layer");
    let color = code.texel("detail_albedo", "source_color", uv);
    let normal = code.texel("detail_normal", "hint_normal", uv);
    let mask = code.texel("detail_mask", WHITE, Uv::First);
    let blend = code.pick("detail_blend_mode", &["", "ALBEDO + ", "ALBEDO - ", "ALBEDO * "]);
    code.add(&format!(
        "vec4 detail = {color};
        float coverage = detail.a * {mask}.r;
        ALBEDO = mix(ALBEDO, {blend}detail.rgb, coverage);
        NORMAL_MAP = mix(NORMAL_MAP, {normal}.rgb, coverage);"
    ));
}
