shader_type spatial;
render_mode unshaded, cull_disabled, shadows_disabled;

varying flat float share;

void vertex() {
	vec4 place = throng_fetch(INSTANCE_ID, 0);
	vec4 look = throng_fetch(INSTANCE_ID, 2);
	vec3 middle = place.xyz - throng_fetch(INSTANCE_ID, 1).xyz * throng_lag(MODEL_MATRIX[3].y);
	share = place.w;
	COLOR = throng_color(look.xy);
	MODELVIEW_MATRIX = mat4(vec4(look.z, 0.0, 0.0, 0.0), vec4(0.0, look.w, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0), VIEW_MATRIX * vec4(middle, 1.0));
}

void fragment() {
	ALBEDO = UV.x < share ? (OUTPUT_IS_SRGB ? COLOR.rgb : pow(COLOR.rgb, vec3(2.2))) : vec3(0.01);
}
