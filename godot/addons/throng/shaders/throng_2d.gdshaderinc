// Throng's sprites for canvas shaders. A group adds this to any shader that lacks it; include it yourself to choose
// where it acts, or to read `throng_flash` and `throng_value`.
//
//     void vertex() {
//         THRONG_VERTEX;    // moves UV to the agent's picture
//     }
//     void fragment() {
//         THRONG_FLASH;     // lights COLOR after a hit
//     }
#ifndef THRONG_INCLUDED
#define THRONG_INCLUDED

// Each picture's rectangle in the atlas, 256 to a row.
uniform highp sampler2D throng_pictures : filter_nearest, repeat_disable;
uniform bool throng_has_pictures = false;
uniform vec4 throng_flash_color : source_color = vec4(1.0);

// From 1 at a hit down to 0; and what the game gave to `set_shader_values`.
varying flat float throng_flash;
varying flat float throng_value;

// A whole number of 15 bits, which came as a half float.
int throng_number(float custom) {
	uint bits = floatBitsToUint(custom);
	return int((((bits >> 13u) - 122880u) & 16383u) | ((bits >> 31u) << 14u));
}

vec2 throng_uv(vec2 uv, int picture) {
	vec4 rectangle = texelFetch(throng_pictures, ivec2(picture & 255, picture >> 8), 0);
	return rectangle.xy + uv * rectangle.zw;
}

// Each macro is one line, since Godot continues none in a file whose lines end as on Windows.
#define THRONG_VERTEX UV = throng_has_pictures ? throng_uv(UV, throng_number(INSTANCE_CUSTOM.x)) : UV; throng_flash = float(throng_number(INSTANCE_CUSTOM.z) >> 10) / 31.0; throng_value = INSTANCE_CUSTOM.w

#define THRONG_FLASH COLOR.rgb = mix(COLOR.rgb, throng_flash_color.rgb, throng_flash * throng_flash_color.a)

#endif
