// Throng's animation for spatial shaders. A group adds this to any shader that lacks it; include it yourself to choose
// where it acts, or to read `throng_flash` and `throng_value`.
//
//     void vertex() {
//         THRONG_VERTEX;      // poses VERTEX and NORMAL
//         THRONG_TANGENTS;    // and, for a normal map, TANGENT and BINORMAL
//     }
//     void fragment() {
//         ALBEDO = texture(skin, UV).rgb;
//         THRONG_TINT;        // multiplies ALBEDO by the agent's tint and the vertex colour
//         THRONG_FLASH;       // lights ALBEDO and EMISSION after a hit
//     }
#ifndef THRONG_INCLUDED
#define THRONG_INCLUDED

uniform highp sampler2DArray throng_positions : filter_nearest, repeat_disable;
uniform highp sampler2DArray throng_normals : filter_nearest, repeat_disable;
uniform int throng_vertex_count = 0;
uniform int throng_layer_rows = 1;
uniform vec3 throng_bob = vec3(0.0);
uniform vec4 throng_flash_color : source_color = vec4(1.0);

// From 1 at a hit down to 0; and what the game gave to `set_shader_values`.
varying flat float throng_flash;
varying flat float throng_value;

// Three whole numbers of 15 bits, which came as half floats.
ivec3 throng_numbers(vec4 custom) {
	uvec3 bits = floatBitsToUint(custom.xyz);
	return ivec3((((bits >> uvec3(13u)) - uvec3(122880u)) & uvec3(16383u)) | ((bits >> uvec3(31u)) << uvec3(14u)));
}

ivec3 throng_texel(int frame, int vertex) {
	int place = frame * throng_vertex_count + vertex;
	int row = place >> 11;
	return ivec3(place & 2047, row % throng_layer_rows, row / throng_layer_rows);
}

vec3 throng_direction(vec2 folded) {
	vec2 flat_part = folded * 2.0 - 1.0;
	vec3 direction = vec3(flat_part, 1.0 - abs(flat_part.x) - abs(flat_part.y));
	direction.xy -= sign(direction.xy) * max(-direction.z, 0.0);
	return normalize(direction);
}

void throng_add(int frame, int vertex, float share, inout vec3 position, inout vec3 normal, inout vec3 tangent) {
	if (share > 0.0) {
		ivec3 texel = throng_texel(frame, vertex);
		vec4 directions = texelFetch(throng_normals, texel, 0);
		position += texelFetch(throng_positions, texel, 0).xyz * share;
		normal += throng_direction(directions.xy) * share;
		tangent += throng_direction(directions.zw) * share;
	}
}

void throng_pose(vec4 custom, float vertex, inout vec3 position, inout vec3 normal, out vec3 tangent) {
	ivec3 numbers = throng_numbers(custom);
	int fade = (numbers.z >> 5) & 31;
	tangent = vec3(0.0);
	if (fade == 31) {
		position += throng_bob * sin(float(numbers.y & 1023) * PI / 1024.0) * float(numbers.y >> 10) / 31.0;
		fade = 0;
	}
	if (throng_vertex_count > 0) {
		int number = int(vertex + 0.5);
		float before = float(fade) / 30.0;
		float next = float(numbers.z & 31) / 32.0;
		normal = vec3(0.0, 0.00001, 0.0);
		throng_add(numbers.x, number, (1.0 - next) * (1.0 - before), position, normal, tangent);
		throng_add(numbers.x + 1, number, next * (1.0 - before), position, normal, tangent);
		throng_add(numbers.y, number, before, position, normal, tangent);
		normal = normalize(normal);
	}
}

vec3 throng_linear(vec3 color) {
	return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

// Each macro is one line, since Godot continues none in a file whose lines end as on Windows.
#define THRONG_VERTEX vec3 throng_tangent; vec3 throng_rest_normal = NORMAL; throng_pose(INSTANCE_CUSTOM, CUSTOM0.x, VERTEX, NORMAL, throng_tangent); throng_flash = float(throng_numbers(INSTANCE_CUSTOM).z >> 10) / 31.0; throng_value = INSTANCE_CUSTOM.w

#define THRONG_TANGENTS float throng_side = sign(dot(cross(throng_rest_normal, TANGENT), BINORMAL)); TANGENT = throng_vertex_count > 0 ? normalize(throng_tangent) : TANGENT; BINORMAL = throng_side * cross(NORMAL, TANGENT)

#define THRONG_TINT ALBEDO *= OUTPUT_IS_SRGB ? COLOR.rgb : throng_linear(COLOR.rgb)

#define THRONG_FLASH ALBEDO = mix(ALBEDO, throng_flash_color.rgb, throng_flash * throng_flash_color.a); EMISSION += throng_flash_color.rgb * (0.5 * throng_flash * throng_flash_color.a)

#endif
