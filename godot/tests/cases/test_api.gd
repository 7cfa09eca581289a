extends "../case.gd"
## The public face stays as api.txt lists it, is the same in 2D and 3D, and has ranges and help.
##
## With THRONG_WRITE_API=1 the listing is written anew. Only add to it: games rely on every line.

const Api := preload("../api.gd")
const Process := preload("../peers/process.gd")

const LISTING := "res://tests/api.txt"
const HELP_PROJECT := "user://help_project"
## What only one twin has, by design. A property's getter and setter go with it.
const ONE_SIDED := {
	"ThrongGroup2D":
	(
		"texture sprite_frames animations hframes vframes frame_rate facing sprite_layers"
		+ " FACING_AUTO FACING_ROTATE FACING_FIXED FACING_FLIP FACING_FOUR FACING_EIGHT"
	),
	"ThrongGroup3D":
	(
		"model variants material cast_shadow shadow_range layers fade_time occlusion bob_height bob_rate"
		+ " draw_distance animation_distance crowd_animation_distance detail_distances detail_meshes"
	),
	"ThrongLevel2D":
	(
		"cost_layer speed_layer terrain_layer set_grid get_cell_at get_cell_position"
		+ " get_cell_cost set_cell_cost set_cells_cost"
	),
	"ThrongLevel3D":
	(
		"use_collision use_meshes add_triangles clear_triangles get_floor_heights memory_limit"
		+ " max_slope max_step max_drop min_headroom sight_factor flight_factor"
		+ " pass_rasterize pass_fill pass_floors pass_walls pass_ledges pass_climb_correction pass_climb_smoothing"
		+ " pass_dangling pass_dynamic pass_sight pass_flight"
	),
	"ThrongProjectiles2D": "texture",
	"ThrongProjectiles3D": "material cast_shadow",
	"ThrongWorld2D": "pixels_per_unit set_variant",
	"ThrongWorld3D": "gravity falls_kill set_part_visible",
}
## Properties whose 2D default is not the 3D one in pixels, by design.
const OWN_DEFAULTS := ["ThrongLevel2D.cell_size", "ThrongLink2D.end", "ThrongPlatform2D.end"]
const PIXELS := 32.0


func test_the_api_is_as_listed() -> void:
	var found := Api.lines()
	var listed := FileAccess.get_file_as_string(LISTING).replace("\r", "").split("\n", false)
	var outgrown := Array(listed).filter(func(line: String) -> bool: return line not in found)
	outgrown = outgrown.filter(_has_grown.bind(found))
	if OS.get_environment("THRONG_WRITE_API") == "1":
		listed.clear()
		for line: String in found:
			listed.append_array(outgrown.filter(_has_grown.bind(PackedStringArray([line]))) + [line])
		_write(LISTING, "\n".join(listed) + "\n")
	for line: String in listed:
		check(line in found or line in outgrown, "removed or changed: " + line)
	for line: String in found:
		check(line in listed, "not listed, so run this with THRONG_WRITE_API=1: " + line)


func test_the_twins_have_the_same_members() -> void:
	var faults := []
	var twinned := Api.classes().filter(func(type: String) -> bool: return type.right(2) in ["2D", "3D"])
	check("ThrongLevel2D" in twinned)
	for type: String in twinned:
		var twin := type.left(-2) + ("3D" if type.ends_with("2D") else "2D")
		if twin not in twinned or _flat(ClassDB.get_parent_class(type)) != _flat(ClassDB.get_parent_class(twin)):
			faults.append(type + " differs from its twin in its base, or has none")
			continue
		var own := _shared_members(type)
		var other := _shared_members(twin)
		for key: String in own:
			if key not in other:
				faults.append("%s differs from its twin in having %s" % [type, key])
			elif type.ends_with("2D") and not _are_twins(type, key, own[key], other[key]):
				faults.append("%s differs from its twin: %s, against %s" % [type, own[key], other[key]])
	same(faults, [])


func test_every_exported_number_has_a_range_or_an_enum() -> void:
	var hints := [PROPERTY_HINT_RANGE, PROPERTY_HINT_ENUM, PROPERTY_HINT_FLAGS]
	hints += [PROPERTY_HINT_LAYERS_2D_PHYSICS, PROPERTY_HINT_LAYERS_3D_PHYSICS, PROPERTY_HINT_LAYERS_3D_RENDER]
	hints += [PROPERTY_HINT_LAYERS_2D_NAVIGATION, PROPERTY_HINT_LAYERS_3D_NAVIGATION]
	var faults := []
	for type: String in Api.classes():
		for property: Dictionary in Api.properties(type):
			if property.type in [TYPE_INT, TYPE_FLOAT] and property.usage & PROPERTY_USAGE_EDITOR:
				if property.hint not in hints:
					faults.append("%s.%s has no range" % [type, property.name])
	same(faults, [])


func test_every_class_and_member_has_help() -> void:
	var pages := await _read_help()
	# An editor that starts with no cache of the engine's help makes one, and shows no extension's until it restarts.
	if pages and pages.values().all(func(page: String) -> bool: return "no description for this class" in page):
		pages = await _read_help()
	var faults := []
	for type: String in Api.classes() if pages else []:
		var entries: PackedStringArray = pages.get(type, "").replace("\u00a0", " ").split("● ")
		if not entries[0] or "no description for this class" in entries[0]:
			faults.append(type + " has no help")
		var members := Api.members(type)
		var keys := members.keys()
		for property: Dictionary in Api.properties(type):
			for accessor: String in Api.accessors(type, property.name):
				keys.erase(accessor)
		for key: String in keys:
			if not _is_described(key, members[key], entries):
				faults.append("%s.%s has no help" % [type, key.get_slice(" ", 1)])
	same(faults, [])


func test_a_member_with_no_help_is_noticed() -> void:
	var page := "MODE_A = 0\n\t|MODE_B = 1\n\tText.\n|int count()\n\n\t  There is currently no description for this"
	same(_is_described("const MODE_A", "const MODE_A: int = 0", page.split("|")), false)
	same(_is_described("const MODE_B", "const MODE_B: int = 1", page.split("|")), true)
	same(_is_described("func count", "func count() -> int", page.split("|")), false)
	same(_is_described("func absent", "func absent() -> int", page.split("|")), false)


func _write(path: String, text: String) -> void:
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_string(text)
	file.close()


func _shared_members(type: String) -> Dictionary:
	var members := Api.members(type)
	# 2D nodes store the scale that their defaults were made for.
	for name: String in ONE_SIDED.get(type, "").split(" ", false) + PackedStringArray(["default_scale"]):
		var keys := ["var " + name] + Api.accessors(type, name) if "var " + name in members else []
		for key: String in keys + ["func " + name, "const " + name]:
			members.erase(key)
	return members


## Whether [param line] is a method that has only gained optional arguments at its end.
func _has_grown(line: String, found: PackedStringArray) -> bool:
	var head := line.get_slice(") -> ", 0)
	var tail := line.trim_prefix(head)
	for other: String in found:
		if " func " in line and other.begins_with(head) and other.ends_with(tail):
			var added := other.trim_prefix(head).trim_suffix(tail)
			if (added.begins_with(", ") or head.ends_with("(")) and added.count(": ") == added.count(" = "):
				return true
	return false


func _flat(text: String) -> String:
	text = text.replace("Vector3(0, 0, 0)", "Vector2(0, 0)").replace("Vector3(inf, inf, inf)", "Vector2(inf, inf)")
	return text.replace("3D", "2D").replace("Vector3", "Vector2").replace("AABB", "Rect2")


func _are_twins(type: String, key: String, flat: String, solid: String) -> bool:
	if not key.begins_with("var "):
		return flat == _flat(solid)
	var name := key.trim_prefix("var ")
	var found: Variant = ClassDB.class_get_property_default_value(type, name)
	var wanted: Variant = ClassDB.class_get_property_default_value(type.left(-2) + "3D", name)
	if flat.get_slice(" = ", 0) != _flat(solid.get_slice(" = ", 0)):
		return false
	if "%s.%s" % [type, name] in OWN_DEFAULTS:
		return true
	match typeof(wanted):
		TYPE_FLOAT:
			var property: Dictionary = Api.properties(type).filter(func(it: Dictionary) -> bool: return it.name == name)[0]
			return is_equal_approx(found, wanted * (PIXELS if "suffix:px" in property.hint_string else 1.0))
		TYPE_VECTOR3:
			wanted = Vector2(wanted.x, wanted.z) * PIXELS
		TYPE_PACKED_VECTOR3_ARRAY:
			wanted = PackedVector2Array() if wanted.is_empty() else null
		TYPE_AABB:
			wanted = Rect2() if wanted == AABB() else null
		TYPE_TRANSFORM3D:
			wanted = Transform2D() if wanted == Transform3D() else null
	return typeof(found) == typeof(wanted) and found == wanted


## The text of each class's F1 page, from an editor on a project that has nothing but the addon's library.
func _read_help() -> Dictionary:
	var folder := ProjectSettings.globalize_path(HELP_PROJECT)
	var manifest := ConfigFile.new()
	manifest.load("res://addons/throng/throng.gdextension")
	if manifest.has_section("icons"):
		manifest.erase_section("icons")
	for platform: String in manifest.get_section_keys("libraries"):
		var library := "res://addons/throng".path_join(manifest.get_value("libraries", platform))
		manifest.set_value("libraries", platform, ProjectSettings.globalize_path(library))
	DirAccess.make_dir_recursive_absolute(folder.path_join(".godot"))
	DirAccess.remove_absolute(folder.path_join("help.json"))
	DirAccess.remove_absolute(folder.path_join(".godot/editor/editor_layout.cfg"))
	manifest.save(folder.path_join("throng.gdextension"))
	var files := {
		"project.godot": "config_version=5\n",
		".godot/extension_list.cfg": "res://throng.gdextension\n",
		"help.gd": FileAccess.get_file_as_string("res://tests/editor/help.gd"),
	}
	for file: String in files:
		_write(folder.path_join(file), files[file])
	var editor := Process.new(["--editor", "--language", "en", "--script", "res://help.gd", "--"] + Api.classes(), folder)
	add_child(editor)
	await editor.ending()
	var has_read := FileAccess.file_exists(folder.path_join("help.json"))
	check(has_read, "the editor read no help: %s" % editor.lines)
	return JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("help.json"))) if has_read else {}


## Each of [param entries] is a heading and then indented text. A property's heading runs its type into its name.
func _is_described(key: String, declaration: String, entries: PackedStringArray) -> bool:
	var name := key.get_slice(" ", 1)
	var type := declaration.get_slice(": ", 1).get_slice(" = ", 0).get_slice(".", 0)
	var headings := {
		"const": "^%s = " % name,
		"signal": "^%s\\(" % name,
		"func": "^\\S+ %s\\(" % name,
		"var": "^(\\Q%s\\E|int)%s( \\[|[gs]et_|\\n)" % [type, name],
	}
	var heading := RegEx.create_from_string(headings[key.get_slice(" ", 0)])
	var text := RegEx.create_from_string("\\n\\t+ *\\S")
	return Array(entries).any(
		func(entry: String) -> bool:
			return heading.search(entry) and text.search(entry) and "currently no description" not in entry
	)
