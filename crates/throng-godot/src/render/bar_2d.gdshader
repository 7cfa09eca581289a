shader_type canvas_item;
render_mode unshaded;

uniform float throng_unit = 1.0;

varying flat float share;

void vertex() {
	vec4 place = throng_fetch(INSTANCE_ID, 0);
	vec4 look = throng_fetch(INSTANCE_ID, 2);
	vec2 middle = place.xz - throng_fetch(INSTANCE_ID, 1).xz * throng_lag(throng_clock.z);
	share = place.w;
	COLOR = throng_color(look.xy);
	VERTEX = (middle + VERTEX * look.zw) * throng_unit;
}

void fragment() {
	COLOR.rgb = UV.x < share ? COLOR.rgb : vec3(0.05);
}
