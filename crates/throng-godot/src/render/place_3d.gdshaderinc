// Placing and animating an agent in 3D.
//
// A batch's own transform is raised by the frame's clock, and holds nothing else. For motion vectors the renderer runs
// the vertex shader again with the last frame's transform, which so gives where each agent was then.

uniform mat4 throng_mesh_transform;
// What makes an agent's basis that of its normals, when the mesh is stretched.
uniform mat3 throng_unskew;
uniform int throng_bob_step = 0;
// For each part of the model, the number after that of its last vertex.
uniform int throng_part_ends[24];

bool throng_is_left_off(uint parts, int vertex) {
	for (int part = 0; part < 24 && parts != 0u; part++) {
		if (vertex < throng_part_ends[part]) {
			return ((parts >> uint(part)) & 1u) != 0u;
		}
	}
	return false;
}

// The second number of `throng_pose`, and the fade.
uvec2 throng_effect(ThrongInstance own, uint now) {
	uint kind = own.playback.w >> 28u;
	uint value = (own.playback.w >> 13u) & 32767u;
	float seconds = float(int((now - (own.playback.w & 8191u) * 16u) << 15u) >> 15) / 4096.0;
	if (kind < 2u) {
		return uvec2(value, kind * uint((1.0 - clamp(seconds / throng_times.y, 0.0, 1.0)) * 30.0 + 0.5));
	}
	float share = clamp(seconds * 4.0, 0.0, 1.0);
	uint height = kind == 2u ? value : uint((value == 1u ? share : 1.0 - share) * 31.0);
	return uvec2(((((now * uint(throng_bob_step)) >> 22u) + own.bob_offset) & 1023u) | (height << 10u), 31u);
}

mat4 throng_place(int number, float vertex, float frame_clock, out vec4 custom, out vec4 tint) {
	float lag = throng_lag(frame_clock);
	uint now = throng_now(lag);
	ThrongInstance own = throng_read(number, lag);
	float steps = float(own.playback.x >> 15u);
	uint frame = (own.playback.x & 32767u) * 32u + uint(throng_phase(own.playback, now) * steps * 32.0 + 0.5);
	uvec2 effect = throng_effect(own, now);
	uint small = (frame & 31u) | (effect.y << 5u) | (own.flash << 10u);
	custom = vec4(throng_encode(frame >> 5u), throng_encode(effect.x), throng_encode(small), own.value);
	tint = own.tint;

	// A part that is not worn shrinks to a point.
	own.scale *= throng_is_left_off(own.parts_left_off, int(vertex + 0.5)) ? 0.000001 : 1.0;
	vec3 up = normalize(own.up);
	vec3 right = cross(own.facing, up);
	if (dot(right, right) < 0.0000000001) {
		right = cross(abs(up.x) < 0.9 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, 1.0), up);
	}
	right = normalize(right) * own.scale;
	mat4 placed = mat4(vec4(right, 0.0), vec4(up * own.scale, 0.0), vec4(cross(right, up), 0.0), vec4(own.position, 1.0));
	return placed * throng_mesh_transform;
}

#define THRONG_PLACE \
	vec4 throng_custom; \
	vec4 throng_tint; \
	mat4 throng_placed = throng_place(INSTANCE_ID, CUSTOM0.x, MODEL_MATRIX[3].y, throng_custom, throng_tint); \
	COLOR *= throng_tint; \
	MODELVIEW_MATRIX = VIEW_MATRIX * throng_placed; \
	MODELVIEW_NORMAL_MATRIX = mat3(MODELVIEW_MATRIX) * throng_unskew

// With `world_vertex_coords`, the renderer has applied the batch's transform already, and applies no other.
#define THRONG_TO_LOCAL VERTEX -= MODEL_MATRIX[3].xyz

#define THRONG_TO_WORLD \
	VERTEX = (throng_placed * vec4(VERTEX, 1.0)).xyz; \
	NORMAL = mat3(throng_placed) * throng_unskew * NORMAL

#define THRONG_TANGENTS_TO_WORLD \
	TANGENT = mat3(throng_placed) * throng_unskew * TANGENT; \
	BINORMAL = mat3(throng_placed) * throng_unskew * BINORMAL
