shader_type canvas_item;
// The texture's red is the agents in a cell, and its green those that are stuck or have no route.

// A cell's side in metres.
uniform float cell;

// Agents are counted over at least this many metres, and this many in a square metre is the hottest colour.
const float BLUR = 1.5;
const float PACKED = 2.0;

void fragment() {
	vec2 counts = textureLod(TEXTURE, UV, log2(max(BLUR / cell, 1.0))).rg;
	float heat = clamp(counts.r / (cell * cell) / PACKED, 0.0, 1.0);
	vec3 cool = mix(vec3(0.2, 0.5, 1.0), vec3(1.0, 0.85, 0.2), min(2.0 * heat, 1.0));
	vec3 color = mix(cool, vec3(1.0, 0.2, 0.1), max(2.0 * heat - 1.0, 0.0));
	float agents = counts.r * max(BLUR * BLUR / (cell * cell), 1.0);
	float is_stuck = step(0.3 * counts.r, counts.g);
	COLOR = vec4(mix(color, vec3(1.0, 0.2, 1.0), is_stuck), smoothstep(0.05, 0.5, agents));
}
