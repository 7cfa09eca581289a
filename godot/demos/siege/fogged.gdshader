// The land and the fort: vertex colours, darkened by the fog of war.
shader_type spatial;

uniform sampler2D fog : filter_linear, repeat_disable, hint_default_white;
// The corner and the size of what the fog covers.
uniform vec4 fog_rect = vec4(0.0, 0.0, 1.0, 1.0);

varying vec2 place;

void vertex() {
	place = ((MODEL_MATRIX * vec4(VERTEX, 1.0)).xz - fog_rect.xy) / fog_rect.zw;
}

void fragment() {
	vec2 cell = 0.8 / vec2(textureSize(fog, 0));
	vec2 other = vec2(cell.x, -cell.y);
	float seen = texture(fog, place + cell).r + texture(fog, place - cell).r;
	seen += texture(fog, place + other).r + texture(fog, place - other).r;
	vec3 color = mix(COLOR.rgb * vec3(0.3, 0.34, 0.48), COLOR.rgb, 0.25 * seen);
	ALBEDO = OUTPUT_IS_SRGB ? color : pow(color, vec3(2.2));
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
