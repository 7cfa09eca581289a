extends RefCounted
## Standard materials that between them have every switch and every choice of every enum, found by reflection.

## What an option needs besides the `_enabled` switch of its section, to have an effect.
const NEEDS := {
	"alpha_antialiasing_mode": {"transparency": BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR},
	"vertex_color_is_srgb": {"vertex_color_use_as_albedo": true},
	"uv1_world_triplanar": {"uv1_triplanar": true},
	"uv2_triplanar": {"detail_enabled": true, "detail_uv_layer": 1},
	"uv2_world_triplanar": {"detail_enabled": true, "detail_uv_layer": 1, "uv2_triplanar": true},
	# Godot cannot compile these two together.
	"refraction_enabled": {"proximity_fade_enabled": false},
	"heightmap_enabled": {"uv1_triplanar": false},
	"albedo_texture_msdf": {"transparency": BaseMaterial3D.TRANSPARENCY_ALPHA, "uv1_triplanar": false},
	"billboard_keep_scale": {"billboard_mode": BaseMaterial3D.BILLBOARD_ENABLED},
	"fixed_size": {"billboard_mode": BaseMaterial3D.BILLBOARD_DISABLED},
	"stencil_compare": {"stencil_mode": 3, "stencil_flags": 1, "transparency": BaseMaterial3D.TRANSPARENCY_ALPHA},
}
## Options that hide what most others do, and so share a material only with each other.
const HIDING: Array[String] = [
	"shading_mode",
	"blend_mode",
	"cull_mode",
	"depth_test",
	"no_depth_test",
	"use_point_size",
	"shadow_to_opacity",
	"albedo_texture_msdf",
	"stencil_mode",
	"stencil_compare",
]
## Numbers that suit the stage. Any other is put a little over half way along its range.
const NUMBERS := {
	"distance_fade_min_distance": 4.0,
	"distance_fade_max_distance": 16.0,
	"proximity_fade_distance": 1.2,
	"fov_override": 47.0,
	"grow_amount": 0.08,
	"point_size": 4.0,
	"heightmap_scale": 12.0,
	"normal_scale": 0.8,
	"refraction_scale": 0.05,
	"emission_energy_multiplier": 0.3,
	"msdf_pixel_range": 8.0,
	"msdf_outline_size": 1.0,
	"metallic": 0.4,
	"stencil_outline_thickness": 0.1,
	"uv1_triplanar_sharpness": 2.0,
	"uv2_triplanar_sharpness": 3.0,
}


## Sets of property values, in each of which at most [param most] options are combined. With [param is_brief] they
## have each switch, but only the last choice of each enum, and nothing that hides the rest.
static func combinations(most: int, is_brief := false) -> Array[Dictionary]:
	var all: Array[Dictionary] = []
	for hiding: bool in [false] if is_brief else [false, true]:
		var options := _options(is_brief).filter(func(option: Array) -> bool: return (option[0] in HIDING) == hiding)
		var sets: Array[Dictionary] = []
		var counts: Array[int] = []
		for place: int in ceili(float(options.size()) / most):
			sets.append({})
			counts.append(0)
		for option: Array in options:
			var values := _with_needs(option[0], option[1])
			var best := -1
			for place: int in sets.size():
				if counts[place] < most and _agree(sets[place], values) and (best < 0 or counts[place] < counts[best]):
					best = place
			if best < 0:
				sets.append({})
				counts.append(0)
			sets[best].merge(values)
			counts[best] += 1
		all.append_array(sets)
	return all


## [param material] with [param values], and with every texture, colour and number set so that it shows.
static func dressed(material: BaseMaterial3D, values: Dictionary) -> BaseMaterial3D:
	for property: Dictionary in _properties():
		var name: String = property.name
		var random := RandomNumberGenerator.new()
		random.seed = name.hash()
		if property.type == TYPE_OBJECT:
			material.set(name, pattern(name))
		elif property.type == TYPE_COLOR:
			material.set(name, Color.from_hsv(random.randf(), 0.35, 0.95, 0.9))
		elif property.type == TYPE_VECTOR3:
			material.set(name, Vector3(1.2 + random.randf(), 1.2 + random.randf(), 1.5))
		elif name in NUMBERS:
			material.set(name, NUMBERS[name])
		elif property.type == TYPE_FLOAT and property.hint == PROPERTY_HINT_RANGE and name != "emission_intensity":
			var limits: PackedStringArray = property.hint_string.split(",")
			material.set(name, lerpf(maxf(limits[0].to_float(), 0), limits[1].to_float(), 0.6))
	material.uv1_offset = Vector3(-0.3, -0.2, 0.1)
	material.particles_anim_h_frames = 2
	for name: String in values:
		material.set(name, values[name])
	return material


## Smooth blotches, which differ in each channel and for each [param name].
static func pattern(name: String) -> ImageTexture:
	var random := RandomNumberGenerator.new()
	random.seed = name.hash()
	var image := Image.create_empty(6, 6, false, Image.FORMAT_RGBA8)
	for pixel: int in 36:
		var color := Color(0, 0, 0, random.randf_range(0.4, 1))
		for channel: int in 3:
			color[channel] = random.randf_range(0.2, 0.95)
		image.set_pixel(pixel % 6, floori(pixel / 6.0), color)
	image.resize(12, 12)
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


static func _properties() -> Array[Dictionary]:
	return ClassDB.class_get_property_list("BaseMaterial3D", true)


## Each switch and enum, with each value that is not its default.
static func _options(is_brief: bool) -> Array[Array]:
	var usual := StandardMaterial3D.new()
	var options: Array[Array] = []
	for property: Dictionary in _properties():
		if property.type == TYPE_BOOL:
			options.append([property.name, not usual.get(property.name)])
		elif property.type == TYPE_INT and property.hint == PROPERTY_HINT_ENUM:
			var count: int = property.hint_string.split(",").size()
			for value: int in range(count - 1 if is_brief else 0, count):
				if value != usual.get(property.name):
					options.append([property.name, value])
	return options


static func _with_needs(name: String, value: Variant) -> Dictionary:
	var values := {}
	for property: Dictionary in _properties():
		if property.name.ends_with("_enabled") and name.begins_with(property.name.trim_suffix("enabled")):
			values[property.name] = true
			values.merge(NEEDS.get(property.name, {}))
	values.merge(NEEDS.get(name, {}))
	values[name] = value
	return values


static func _agree(first: Dictionary, second: Dictionary) -> bool:
	return second.keys().all(func(name: String) -> bool: return first.get(name, second[name]) == second[name])
