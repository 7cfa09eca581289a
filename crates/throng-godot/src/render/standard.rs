//! Shader code that looks as one of Godot's own materials does. The engine keeps the code that it makes to itself.
//!
//! Each uniform has the name of the material's property that it follows.

use godot::classes::base_material_3d::{Feature, Flags};
use godot::classes::{BaseMaterial3D, CanvasItemMaterial};

use crate::prelude::*;

fn pick<'a>(choice: impl EngineEnum, words: &[&'a str]) -> &'a str {
    words.get(choice.ord() as usize).unwrap_or(&words[0])
}

fn render_modes(material: &BaseMaterial3D) -> String {
    let flags = [
        (Flags::DISABLE_DEPTH_TEST, "depth_test_disabled"),
        (Flags::DONT_RECEIVE_SHADOWS, "shadows_disabled"),
        (Flags::DISABLE_AMBIENT_LIGHT, "ambient_light_disabled"),
        (Flags::DISABLE_FOG, "fog_disabled"),
    ];
    let chosen = [
        pick(material.get_blend_mode(), &["blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"]),
        pick(material.get_depth_draw_mode(), &["depth_draw_opaque", "depth_draw_always", "depth_draw_never"]),
        pick(material.get_cull_mode(), &["cull_back", "cull_front", "cull_disabled"]),
        pick(
            material.get_diffuse_mode(),
            &["diffuse_burley", "diffuse_lambert", "diffuse_lambert_wrap", "diffuse_toon"],
        ),
        pick(material.get_specular_mode(), &["specular_schlick_ggx", "specular_toon", "specular_disabled"]),
        pick(material.get_shading_mode(), &["unshaded", "", "vertex_lighting"]),
        pick(material.get_transparency(), &["", "", "", "", "depth_prepass_alpha"]),
    ];
    let set = flags.into_iter().filter(|flag| material.get_flag(flag.0)).map(|flag| flag.1);
    Vec::from_iter(chosen.into_iter().filter(|mode| !mode.is_empty()).chain(set)).join(", ")
}

/// Code is gathered as its uniforms, and the bodies of `vertex` and `fragment`.
#[derive(Default)]
struct Code {
    sampling: String,
    parts: [String; 3],
}

impl Code {
    fn add(&mut self, uniforms: &[&str], fragment: &str) {
        for uniform in uniforms {
            let sampling = if uniform.starts_with("sampler2D") { &*self.sampling } else { "" };
            self.parts[0] += &format!("uniform {uniform}{sampling};\n");
        }
        self.parts[2] += &format!("\t{fragment}\n");
    }
}

/// Every option of `material` that [`spatial_code`] reads.
pub fn spatial_options(material: &BaseMaterial3D) -> Vec<i32> {
    let flags = [
        Flags::DISABLE_DEPTH_TEST,
        Flags::DONT_RECEIVE_SHADOWS,
        Flags::DISABLE_AMBIENT_LIGHT,
        Flags::DISABLE_FOG,
        Flags::USE_TEXTURE_REPEAT,
        Flags::ALBEDO_FROM_VERTEX_COLOR,
        Flags::SRGB_VERTEX_COLOR,
    ];
    let features = [
        Feature::AMBIENT_OCCLUSION,
        Feature::EMISSION,
        Feature::NORMAL_MAPPING,
        Feature::RIM,
        Feature::CLEARCOAT,
        Feature::BACKLIGHT,
    ];
    let mut options = vec![
        material.get_blend_mode().ord(),
        material.get_depth_draw_mode().ord(),
        material.get_cull_mode().ord(),
        material.get_diffuse_mode().ord(),
        material.get_specular_mode().ord(),
        material.get_shading_mode().ord(),
        material.get_transparency().ord(),
        material.get_texture_filter().ord(),
        material.get_metallic_texture_channel().ord(),
        material.get_roughness_texture_channel().ord(),
        material.get_ao_texture_channel().ord(),
        material.get_emission_operator().ord(),
        material.is_grow_enabled().into(),
    ];
    options.extend(flags.map(|flag| i32::from(material.get_flag(flag))));
    options.extend(features.map(|feature| i32::from(material.get_feature(feature))));
    options
}

pub fn spatial_code(material: &BaseMaterial3D) -> String {
    let filters = [
        "nearest",
        "linear",
        "nearest_mipmap",
        "linear_mipmap",
        "nearest_mipmap_anisotropic",
        "linear_mipmap_anisotropic",
    ];
    let repeat = if material.get_flag(Flags::USE_TEXTURE_REPEAT) { "enable" } else { "disable" };
    let sampling = format!(", filter_{}, repeat_{repeat}", pick(material.get_texture_filter(), &filters));
    let (mut code, has) = (Code { sampling, ..Code::default() }, |feature| material.get_feature(feature));
    let channel = |name: &str, channel| {
        let masks = ["1.0, 0.0, 0.0", "0.0, 1.0, 0.0", "0.0, 0.0, 1.0", "", "0.333, 0.333, 0.333"];
        match pick(channel, &masks) {
            "" => format!("texture({name}, UV).a"),
            mask => format!("dot(texture({name}, UV).rgb, vec3({mask}))"),
        }
    };

    code.add(&["vec3 uv1_scale", "vec3 uv1_offset"], "");
    code.parts[1] += "\tUV = UV * uv1_scale.xy + uv1_offset.xy;\n";
    if material.is_grow_enabled() {
        code.add(&["float grow_amount"], "");
        code.parts[1] += "\tVERTEX += NORMAL * grow_amount;\n";
    }
    let albedo = "vec4 albedo = albedo_color * texture(albedo_texture, UV);\n\tALBEDO = albedo.rgb;";
    code.add(&["vec4 albedo_color : source_color", "sampler2D albedo_texture : source_color"], albedo);
    let is_linear = material.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR) && !material.get_flag(Flags::SRGB_VERTEX_COLOR);
    code.add(&[], if is_linear { "ALBEDO *= COLOR.rgb;" } else { "THRONG_TINT;" });
    match material.get_transparency().ord() {
        0 => {}
        2 => code.add(
            &["float alpha_scissor_threshold"],
            "ALPHA = albedo.a * COLOR.a;\n\tALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;",
        ),
        3 => {
            code.add(&["float alpha_hash_scale"], "ALPHA = albedo.a * COLOR.a;\n\tALPHA_HASH_SCALE = alpha_hash_scale;")
        }
        _ => code.add(&[], "ALPHA = albedo.a * COLOR.a;"),
    }

    let occlusion = if material.is_class("ORMMaterial3D") {
        let read = "vec4 orm = texture(orm_texture, UV);\n\tROUGHNESS = orm.g;\n\tMETALLIC = orm.b;";
        code.add(&["sampler2D orm_texture : hint_default_white"], read);
        "orm.r".to_owned()
    } else {
        let metallic = channel("metallic_texture", material.get_metallic_texture_channel());
        let roughness = channel("roughness_texture", material.get_roughness_texture_channel());
        code.add(
            &["float metallic", "sampler2D metallic_texture : hint_default_white"],
            &format!("METALLIC = metallic * {metallic};"),
        );
        code.add(
            &["float roughness", "sampler2D roughness_texture : hint_default_white"],
            &format!("ROUGHNESS = roughness * {roughness};"),
        );
        code.add(&["float metallic_specular"], "SPECULAR = metallic_specular;");
        channel("ao_texture", material.get_ao_texture_channel())
    };
    if has(Feature::AMBIENT_OCCLUSION) {
        let uniforms = ["float ao_light_affect", "sampler2D ao_texture : hint_default_white"];
        code.add(&uniforms, &format!("AO = {occlusion};\n\tAO_LIGHT_AFFECT = ao_light_affect;"));
    }
    if has(Feature::EMISSION) {
        let uniforms = [
            "vec4 emission : source_color",
            "float emission_energy_multiplier",
            "sampler2D emission_texture : source_color, hint_default_black",
        ];
        let sign = pick(material.get_emission_operator(), &["+", "*"]);
        code.add(
            &uniforms,
            &format!(
                "EMISSION = (emission.rgb {sign} texture(emission_texture, UV).rgb) * emission_energy_multiplier;"
            ),
        );
    }
    let others: [(_, &[&str], _); 4] = [
        (
            Feature::NORMAL_MAPPING,
            &["float normal_scale", "sampler2D normal_texture : hint_normal"],
            "NORMAL_MAP = texture(normal_texture, UV).rgb;\n\tNORMAL_MAP_DEPTH = normal_scale;",
        ),
        (Feature::RIM, &["float rim", "float rim_tint"], "RIM = rim;\n\tRIM_TINT = rim_tint;"),
        (
            Feature::CLEARCOAT,
            &["float clearcoat", "float clearcoat_roughness"],
            "CLEARCOAT = clearcoat;\n\tCLEARCOAT_ROUGHNESS = clearcoat_roughness;",
        ),
        (Feature::BACKLIGHT, &["vec4 backlight : source_color"], "BACKLIGHT = backlight.rgb;"),
    ];
    others.into_iter().filter(|other| has(other.0)).for_each(|other| code.add(other.1, other.2));
    let ([uniforms, vertex, fragment], modes) = (code.parts, render_modes(material));
    format!(
        "shader_type spatial;\nrender_mode {modes};\n{uniforms}void vertex() {{\n{vertex}}}\nvoid fragment() {{\n{fragment}}}\n"
    )
}

/// Every option of `material` that [`canvas_code`] reads.
pub fn canvas_options(material: Option<&CanvasItemMaterial>) -> Vec<i32> {
    material.map_or(Vec::new(), |material| vec![material.get_blend_mode().ord(), material.get_light_mode().ord()])
}

pub fn canvas_code(material: Option<&CanvasItemMaterial>) -> String {
    let modes = material.map(|material| {
        let blend = pick(material.get_blend_mode(), &["mix", "add", "sub", "mul", "premul_alpha"]);
        format!("render_mode blend_{blend}{};", pick(material.get_light_mode(), &["", ", unshaded", ", light_only"]))
    });
    format!("shader_type canvas_item;\n{}\n", modes.unwrap_or_default())
}
