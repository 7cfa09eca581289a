shader_type canvas_item;
render_mode unshaded;

varying flat float share;

void vertex() {
	share = INSTANCE_CUSTOM.x;
}

void fragment() {
	COLOR.rgb = UV.x < share ? COLOR.rgb : vec3(0.05);
}
