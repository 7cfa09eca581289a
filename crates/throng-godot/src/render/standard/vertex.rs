//! The `vertex` function of a standard material.

use godot::sys::GdextBuild;

use super::code::{Code, Uv};

/// Values of `shading_mode` and of `billboard_mode`.
const PER_VERTEX: i64 = 2;
const FACES_CAMERA: i64 = 1;
const UPRIGHT: i64 = 2;
const PARTICLE: i64 = 3;

const THREE_SIDES: &str = "vec4 from_three_sides(sampler2D picture, vec3 place, vec3 weights) {
    vec4 side = texture(picture, vec2(-place.z, place.y));
    return side * weights.x + texture(picture, place.xz) * weights.y + texture(picture, place.xy) * weights.z;
}";

pub fn write(code: &mut Code) {
    if code.is_on("use_point_size") {
        code.uniforms(&["float point_size"]);
        code.add("POINT_SIZE = point_size;");
    }
    if code.number("shading_mode") == PER_VERTEX {
        code.uniforms(&["float roughness"]);
        code.add("ROUGHNESS = roughness;");
    }
    coordinates(code);
    billboard(code);
    if code.is_on("fixed_size") {
        let is_stereo = if GdextBuild::since_api("4.6") { "IS_MULTIVIEW" } else { "false" };
        code.add(&format!("float away = {is_stereo} ? length(MODELVIEW_MATRIX[3].xyz) : -MODELVIEW_MATRIX[3].z;"));
        code.add(
            "bool is_parallel = PROJECTION_MATRIX[3][3] != 0.0;
            float view_size = is_parallel ? abs(1.0 / PROJECTION_MATRIX[1][1]) : away;
            MODELVIEW_MATRIX[0] *= view_size;
            MODELVIEW_MATRIX[1] *= view_size;
            MODELVIEW_MATRIX[2] *= view_size;",
        );
    }
    if code.is_on("grow") {
        code.uniforms(&["float grow_amount"]);
        code.add("VERTEX += NORMAL * grow_amount;");
    }
    if code.is_on("use_z_clip_scale") {
        code.uniforms(&["float z_clip_scale"]);
        code.add("Z_CLIP_SCALE = z_clip_scale;");
    }
    if code.is_on("use_fov_override") {
        code.uniforms(&["float fov_override"]);
        code.add(
            "if (!IN_SHADOW_PASS) {
                float zoom = 1.0 / (tan(radians(fov_override) * 0.5) * abs(PROJECTION_MATRIX[1][1]));
                PROJECTION_MATRIX[0][0] *= zoom;
                PROJECTION_MATRIX[1][1] *= zoom;
            }",
        );
    }
}

fn coordinates(code: &mut Code) {
    let has_second_detail = code.is_on("detail_enabled") && code.is_on("detail_uv_layer");
    // The engine scales the second set only for a detail layer.
    for (uv, is_scaled) in [(Uv::First, true), (Uv::Second, has_second_detail)] {
        let prefix = uv.prefix();
        let built_in = uv.built_in();
        code.uniforms(&[&format!("vec3 {prefix}_scale"), &format!("vec3 {prefix}_offset")]);
        if code.is_triplanar(uv) {
            triplanar(code, uv);
        } else if is_scaled {
            code.add(&format!("{built_in} = {built_in} * {prefix}_scale.xy + {prefix}_offset.xy;"));
        }
    }
    if code.is_triplanar(Uv::First) || code.is_triplanar(Uv::Second) {
        let axes = if code.is_on("uv1_world_triplanar") { "MODEL_NORMAL_MATRIX" } else { "mat3(1.0)" };
        code.add(&format!(
            "vec3 sides = abs({axes} * NORMAL);
            TANGENT = inverse({axes}) * normalize(vec3(sides.y + sides.z, 0.0, -sides.x));
            BINORMAL = inverse({axes}) * normalize(vec3(0.0, sides.x + sides.z, -sides.y));"
        ));
    }
}

fn triplanar(code: &mut Code, uv: Uv) {
    let prefix = uv.prefix();
    code.uniforms(&[&format!("float {prefix}_triplanar_sharpness")]);
    code.global(&format!("varying vec3 {prefix}_place;\nvarying vec3 {prefix}_weights;"));
    code.global(THREE_SIDES);
    let is_in_world = code.is_on(&format!("{prefix}_world_triplanar"));
    let place = if is_in_world { "(MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz" } else { "VERTEX" };
    let normal = match uv {
        Uv::First if is_in_world => "MODEL_NORMAL_MATRIX * NORMAL",
        Uv::Second if is_in_world => "mat3(MODEL_MATRIX) * NORMAL",
        _ => "NORMAL",
    };
    code.add(&format!(
        "vec3 {prefix}_sides = pow(abs({normal}), vec3({prefix}_triplanar_sharpness));
        {prefix}_weights = {prefix}_sides / dot({prefix}_sides, vec3(1.0));
        {prefix}_place = ({place} * {prefix}_scale + {prefix}_offset) * vec3(1.0, -1.0, 1.0);"
    ));
}

fn billboard(code: &mut Code) {
    match code.number("billboard_mode") {
        FACES_CAMERA => code.add("mat3 facing = mat3(MAIN_CAM_INV_VIEW_MATRIX);"),
        UPRIGHT => code.add(
            "vec3 upward = vec3(0.0, 1.0, 0.0);
            vec3 sideways = normalize(cross(upward, MAIN_CAM_INV_VIEW_MATRIX[2].xyz));
            mat3 facing = mat3(sideways, upward, normalize(cross(MAIN_CAM_INV_VIEW_MATRIX[0].xyz, upward)));",
        ),
        PARTICLE => {
            // What is no particle is not spun, and shows the first frame.
            code.uniforms(&["int particles_anim_h_frames", "int particles_anim_v_frames"]);
            code.add(
                "mat3 facing = mat3(INV_VIEW_MATRIX);
                UV /= vec2(float(particles_anim_h_frames), float(particles_anim_v_frames));",
            );
        }
        _ => return,
    }
    if code.is_on("billboard_keep_scale") {
        code.add(
            "facing[0] *= length(MODEL_MATRIX[0].xyz);
            facing[1] *= length(MODEL_MATRIX[1].xyz);
            facing[2] *= length(MODEL_MATRIX[2].xyz);",
        );
    }
    code.add(
        "mat4 turned = mat4(vec4(facing[0], 0.0), vec4(facing[1], 0.0), vec4(facing[2], 0.0), MODEL_MATRIX[3]);
        MODELVIEW_MATRIX = VIEW_MATRIX * turned;
        MODELVIEW_NORMAL_MATRIX = mat3(MODELVIEW_MATRIX);",
    );
}
