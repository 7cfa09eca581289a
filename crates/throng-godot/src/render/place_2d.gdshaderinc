// Placing and animating an agent in 2D. The table of reels is described in the simulation's view/reels.rs.

uniform highp sampler2D throng_reels : filter_nearest, repeat_disable;
uniform mat4 throng_mesh_transform;
uniform vec4 throng_group_tint = vec4(1.0);
uniform float throng_unit = 1.0;
uniform bool throng_turns = false;

vec4 throng_reel_entry(int place) {
	return texelFetch(throng_reels, ivec2(place & 255, place >> 8), 0);
}

mat4 throng_place(int number, out vec4 custom, out vec4 tint) {
	float lag = throng_lag(throng_clock.z);
	ThrongInstance own = throng_read(number, lag);
	float phase = throng_phase(own.playback, throng_now(lag));
	vec4 reel = throng_reel_entry(int(own.playback.x));
	int first = int(own.playback.x) + 1;
	int last = first + int(reel.x) - 1;
	while (first < last) {
		int middle = (first + last) / 2;
		if (throng_reel_entry(middle).y <= phase) {
			first = middle + 1;
		} else {
			last = middle;
		}
	}
	vec4 picture = throng_reel_entry(first);
	custom = vec4(throng_encode(uint(picture.x)), throng_encode(0u), throng_encode(own.flash << 10u), own.value);
	tint = own.tint * throng_group_tint;

	bool turns = throng_turns && dot(own.facing.xz, own.facing.xz) > 0.0;
	vec2 x = (turns ? normalize(own.facing.xz) : vec2(1.0, 0.0)) * own.scale;
	vec4 z = vec4(0.0, 0.0, 1.0, 0.0);
	vec4 origin = vec4(own.position.xz * throng_unit, 0.0, 1.0);
	mat4 placed = mat4(vec4(reel.y > 0.5 ? -x : x, 0.0, 0.0), vec4(-x.y, x.x, 0.0, 0.0), z, origin);
	mat4 sized = mat4(throng_mesh_transform[0] * picture.z, throng_mesh_transform[1] * picture.w, z, throng_mesh_transform[3]);
	return placed * sized;
}

#define THRONG_PLACE \
	vec4 throng_custom; \
	vec4 throng_tint; \
	mat4 throng_placed = throng_place(INSTANCE_ID, throng_custom, throng_tint); \
	COLOR *= throng_tint

#define THRONG_TO_WORLD VERTEX = (throng_placed * vec4(VERTEX, 0.0, 1.0)).xy
