// Reading an instance from its batch's texture. The layout is in the simulation's view/instance.rs, and view/rows.rs is
// the processor's twin of this and of the code that follows it.

uniform highp sampler2D throng_instances : filter_nearest, repeat_disable;
uniform int throng_texels = 3;
// The last tick, in 4,096ths of a second.
uniform int throng_last_tick = 0;
// The ticks in a second; and the last tick and the frame, on a clock that runs from 0 to 1 in four seconds.
uniform vec3 throng_clock = vec3(60.0, 0.0, 0.0);
// The seconds of a flash and of a fade.
uniform vec2 throng_times = vec2(1.0);

vec4 throng_fetch(int number, int part) {
	int place = number * throng_texels + part;
	return texelFetch(throng_instances, ivec2(place % 1536, place / 1536), 0);
}

// The seconds by which a frame is behind the last tick.
float throng_lag(float frame_clock) {
	return (fract(throng_clock.y - frame_clock + 0.25) - 0.25) * 4.0;
}

uint throng_now(float lag) {
	return uint(throng_last_tick - int(round(lag * 4096.0)));
}

uvec4 throng_payloads(vec4 texel) {
	uvec4 words = floatBitsToUint(texel);
	return (words & uvec4(536870911u)) | ((words >> uvec4(31u)) << uvec4(29u));
}

vec3 throng_signed_bytes(uvec3 words, uint shift) {
	return vec3(ivec3(words << uvec3(24u - shift)) >> ivec3(24)) / 127.0;
}

vec4 throng_color(vec2 halves) {
	uvec2 words = floatBitsToUint(halves);
	uvec2 high = words >> uvec2(16u);
	return uintBitsToFloat(uvec4(high.x, words.x, high.y, words.y) << uvec4(16u));
}

float throng_encode(uint number) {
	return uintBitsToFloat((((number & 16383u) + 122880u) << 13u) | ((number >> 14u) << 31u));
}

float throng_phase(uvec4 playback, uint now) {
	uint rate = playback.z & 536870911u;
	float cycle = 1073741824.0;
	float once = clamp(float(int((now - playback.y) << 2u) >> 2) * float(rate) / cycle, 0.0, 1.0);
	return rate == playback.z ? float((playback.y + rate * now) & 1073741823u) / cycle : once;
}

struct ThrongInstance {
	vec3 position;
	vec3 facing;
	vec3 up;
	float scale;
	uint bob_offset;
	uint flash;
	uvec4 playback;
	vec4 tint;
	float value;
	uint parts_left_off;
};

ThrongInstance throng_read(int number, float lag) {
	vec4 place = throng_fetch(number, 0);
	vec4 motion = throng_fetch(number, 1);
	uvec3 axes = floatBitsToUint(motion.xyz);
	uint last = throng_payloads(motion).w;
	uint scale = floatBitsToUint(place.w);
	float flash = float(last >> 24u) - 31.0 + 31.0 * lag / throng_times.x;
	ThrongInstance own;
	own.position = place.xyz - uintBitsToFloat((axes >> uvec3(16u)) << uvec3(16u)) * lag;
	own.facing = mix(throng_signed_bytes(axes, 8u), throng_signed_bytes(axes, 0u), min(lag * throng_clock.x, 2.0));
	own.up = throng_signed_bytes(uvec3(last, last >> 8u, last >> 16u), 0u);
	own.scale = uintBitsToFloat((scale >> 10u) << 10u);
	own.bob_offset = scale & 1023u;
	own.flash = (last >> 24u) == 0u ? 0u : uint(clamp(flash, 0.0, 31.0));
	own.playback = throng_payloads(throng_fetch(number, 2));
	own.tint = vec4(1.0);
	own.value = 0.0;
	own.parts_left_off = 0u;
	if (throng_texels > 3) {
		vec4 dress = throng_fetch(number, 3);
		own.tint = throng_color(dress.xy);
		own.value = dress.z;
		own.parts_left_off = uint(dress.w);
	}
	return own;
}
