shader_type spatial;
render_mode unshaded, cull_disabled, shadows_disabled;

varying flat float share;

void vertex() {
	share = INSTANCE_CUSTOM.x;
	vec3 sides = vec3(length(MODEL_MATRIX[0].xyz), length(MODEL_MATRIX[1].xyz), 1.0);
	POSITION = PROJECTION_MATRIX * (VIEW_MATRIX * MODEL_MATRIX[3] + vec4(VERTEX * sides, 0.0));
}

void fragment() {
	ALBEDO = UV.x < share ? (OUTPUT_IS_SRGB ? COLOR.rgb : pow(COLOR.rgb, vec3(2.2))) : vec3(0.01);
}
