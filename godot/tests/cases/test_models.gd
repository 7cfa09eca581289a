extends "../case.gd"
## Baking and importing characters.

const Rigs := preload("../rigs.gd")
const FOLDER := "user://openvat_test"


func _bounds(points: PackedVector3Array) -> AABB:
	var bounds := AABB(points[0], Vector3.ZERO)
	for point: Vector3 in points:
		bounds = bounds.expand(point)
	return bounds


## Checks the frame at [param share] of a clip against the engine's posing of a fresh [param rig], which it frees.
func _agrees(model: ThrongModel, rig: Node, clip: String, share: float) -> void:
	var length := model.get_clip_length(clip)
	var steps := maxf(roundf(length * model.frame_rate), 1)
	var seconds := floorf(share * steps) / steps * length
	add_child(rig)
	Rigs.hold(rig, clip, seconds)
	await frames(2)
	var wanted := Rigs.vertices_of(rig)
	var found := model._get_vertices(clip, seconds)
	same(found.size(), wanted.size())
	var worst := 0.0
	for vertex: int in mini(found.size(), wanted.size()):
		worst = maxf(worst, found[vertex].distance_to(wanted[vertex]))
	check(worst < 0.001 * _bounds(wanted).size.y, "%s is off by %f" % [clip, worst])
	rig.free()


func test_a_lopsided_rig_matches_the_engine_after_saving_and_loading() -> void:
	var model := ThrongModel.new()
	var rig := Rigs.lopsided()
	model.remove_root_motion = false
	same(model.bake_node(rig), OK)
	rig.free()
	ResourceSaver.save(model, "user://lopsided.res")
	model = ResourceLoader.load("user://lopsided.res", "", ResourceLoader.CACHE_MODE_IGNORE)
	same([model.get_clip_names().size(), model.get_meshes()[0].get_surface_count()], [6, 4])
	for clip: String in model.get_clip_names():
		await _agrees(model, Rigs.lopsided(), clip, 0.6)


func test_root_motion_is_removed_and_measured_but_a_fall_stays() -> void:
	var model := Rigs.lopsided_model()
	check(absf(model.get_clip_speed("walk") - 2) < 0.01 and model.get_clip_speed("death") == 0)
	check(model._get_vertices("walk", 0)[0].distance_to(model._get_vertices("walk", 1)[0]) < 0.01)
	await _agrees(model, Rigs.lopsided(), "death", 0.99)


func test_a_root_motion_track_gives_the_speed_and_is_not_drawn() -> void:
	var rig := Rigs.lopsided()
	rig.get_node("Crate").free()
	var player: AnimationPlayer = rig.get_child(-1)
	player.get_animation_library("").remove_animation("attack")
	player.root_motion_track = ^"Bones:bone0"
	var model := ThrongModel.new()
	model.bake_node(rig)
	rig.free()
	check(absf(model.get_clip_speed("walk") - 2) < 0.01 and model.get_clip_speed("death") == 0)
	check(model._get_vertices("walk", 0)[0].distance_to(model._get_vertices("walk", 1)[0]) < 0.01)


func test_a_bake_plays_only_the_tracks_that_pose() -> void:
	var rig := Rigs.lopsided()
	var crate: MeshInstance3D = rig.get_node("Crate")
	var voice := AudioStreamPlayer3D.new()
	voice.name = "Voice"
	rig.add_child(voice)
	var death: Animation = rig.get_child(-2).get_animation("death")
	for track: Array in [
		[Animation.TYPE_VALUE, "Crate:material_override:albedo_color", Color.BLACK],
		[Animation.TYPE_VALUE, "Voice:playing", true],
		[Animation.TYPE_VALUE, "Crate:position:y", 50.0],
		[Animation.TYPE_METHOD, "Crate:material_override", {"method": "set_roughness", "args": [0.0]}],
		[Animation.TYPE_AUDIO, "Voice", {"stream": AudioStreamWAV.new(), "start_offset": 0, "end_offset": 0}],
	]:
		var number := death.add_track(track[0])
		death.track_set_path(number, track[1])
		death.track_insert_key(number, 0.0, track[2])
	var model := ThrongModel.new()
	same(model.bake_node(rig), OK)
	expect_error('"Crate:material_override:albedo_color" of "death" is not baked')
	await frames(1)
	same([crate.material_override.albedo_color, crate.material_override.roughness], [Color.YELLOW, 1.0])
	same(death.get_track_count(), 6)
	check(_bounds(model._get_vertices("death", 0.5)).end.y > 50)
	crate.material_overlay = StandardMaterial3D.new()
	model.clips_to_bake = ["idle"]
	model.bake_node(rig)
	expect_error('material_overlay of "Crate"')
	rig.free()


func test_the_public_characters_match_the_engine() -> void:
	for file: String in ["Fox.glb", "kaykit/Knight.glb", "kenney/character.glb"]:
		var path := data_path("characters/" + file)
		if skipped:
			return
		var model := ThrongModel.new()
		model.remove_root_motion = false
		model.scene = PackedScene.new()
		var rig := Rigs.from_file(path)
		model.scene.pack(rig)
		rig.free()
		var size := model.estimate()
		same(model.bake(), OK)
		same(model.get_bake_info(), size)
		var clips := model.get_clip_names()
		same(clips.size(), {"F": 3, "K": 76, "c": 4}[file.get_file()[0]])
		for clip: int in [0, clips.size() >> 1, clips.size() - 1]:
			await _agrees(model, model.scene.instantiate(), clips[clip], 0.4)
		if "Knight" in file:
			var counts := model.get_meshes().map(func(mesh: Mesh) -> int: return mesh.get_faces().size())
			check(counts.size() == 3 and counts[2] < counts[0] / 4.0, str(counts))
			same(model.get_meshes()[0].get_surface_count(), 1)


func test_a_mesh_with_no_normals_or_indices_and_a_blend_shape() -> void:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array([Vector3.ZERO, Vector3.UP, Vector3.RIGHT])
	var shape := arrays.duplicate()
	shape[Mesh.ARRAY_VERTEX] = PackedVector3Array([Vector3.ZERO, Vector3.UP * 3, Vector3.RIGHT])
	var node := MeshInstance3D.new()
	var mesh := ArrayMesh.new()
	mesh.add_blend_shape("tall")
	mesh.blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [shape])
	node.mesh = mesh
	var model := ThrongModel.new()
	same(model.bake_node(node), ERR_INVALID_DATA)
	expect_error("no AnimationPlayer")
	var animation := Animation.new()
	animation.track_set_path(animation.add_track(Animation.TYPE_BLEND_SHAPE), ".:tall")
	animation.track_insert_key(0, 0, 0.0)
	animation.track_insert_key(0, 1, 1.0)
	node.add_child(AnimationPlayer.new())
	node.get_child(0).add_animation_library("", AnimationLibrary.new())
	node.get_child(0).get_animation_library("").add_animation("grow", animation)
	same(model.bake_node(node), OK)
	node.free()
	check(model._get_vertices("grow", 0.5)[1].distance_to(Vector3.UP * 2) < 0.01)
	check(model.get_meshes()[0].surface_get_arrays(0)[Mesh.ARRAY_NORMAL][0].distance_to(Vector3.BACK) < 0.01)


func test_a_scene_may_hold_a_group_that_uses_its_model() -> void:
	var model := ThrongModel.new()
	var rig := Rigs.lopsided()
	var folk := ThrongGroup3D.new()
	folk.model = model
	rig.add_child(folk)
	for node: Node in rig.find_children("*", "", true, false):
		node.owner = rig
	model.scene = PackedScene.new()
	model.scene.pack(rig)
	same([model.estimate().is_empty(), model.bake(), model.bake_node(rig)], [false, OK, OK])
	same(folk.get_clip_names().size(), 6)
	model.scene = null
	rig.free()


func test_a_refused_bake_names_the_cause_and_keeps_the_last() -> void:
	var model := Rigs.lopsided_model()
	var rig := Rigs.lopsided()
	model.clips_to_bake = ["walk", "dance"]
	model.bake_node(rig)
	expect_error('no clip "dance"; use one of: attack, climb')
	model.clips_to_bake = ["walk"]
	model.memory_limit = 0.01
	model.bake_node(rig)
	expect_error("for 31 frames of")
	model.bake()
	expect_error("nothing to bake")
	same(model.get_clip_names().size(), 6)
	model.memory_limit = 1
	model.bake_node(rig)
	rig.free()
	same(model.get_clip_names(), PackedStringArray(["walk"]))
	var later: Dictionary = model.data.merged({"version": 99}, true)
	model.data = later
	expect_error("format 99")
	same([model.is_baked(), model.data], [false, later])


func test_a_stored_bake_that_is_changed_at_random_is_refused_clearly_or_works() -> void:
	var whole := Rigs.lopsided_model().data
	var random := RandomNumberGenerator.new()
	random.seed = 1
	stage()
	group.spawn(Vector3.ZERO)
	var refused := 0
	for turn: int in 600:
		var data := whole.duplicate(true)
		var key: String = data.keys()[turn % data.size()]
		data[key] = _mutated(data[key], random)
		if data[key] == null and turn % 5 == 0:
			data.erase(key)
		var model := ThrongModel.new()
		model.data = data
		check(model.is_baked() or errors.size() == 1, "%s is refused with %s" % [key, errors])
		refused += int(not model.is_baked())
		for clip: String in model.get_clip_names():
			model._get_vertices(clip, random.randf() * 2)
		if model.is_baked():
			group.model = model
			world.step()
			world.update_drawing()
		for error: String in errors:
			check("bake" in error and "panic" not in error, "turn %d, in %s: %s" % [turn, key, error])
		errors.clear()
	check(refused > 300 and refused < 600, "%d were refused" % refused)


## A value of another type, or [param value] with a part changed, cut off or added.
func _mutated(value: Variant, random: RandomNumberGenerator) -> Variant:
	var pick := func(choices: Array) -> Variant: return choices[random.randi() % choices.size()]
	if random.randf() < 0.2:
		return pick.call([null, -1, 0.5, "text", [], [1], {}, Vector3.ONE, PackedByteArray([1]), Resource.new()])
	if typeof(value) >= TYPE_ARRAY:
		var index: int = random.randi() % value.size()
		if random.randf() < 0.3:
			return pick.call([value.slice(0, index), value + value])
		value[index] = random.randi() % 256 if value is PackedByteArray else _changed(value[index], pick)
		return value
	return _changed(value, pick)


func _changed(value: Variant, pick: Callable) -> Variant:
	if value is int:
		return pick.call([0, -1, value + 1, value - 1, (1 << 31) - 1, -(1 << 31), 1 << 62])
	if value is float:
		return pick.call([0.0, -1.0, 1e-40, 3e38, INF, NAN])
	if value is AABB:
		return AABB(Vector3.ONE * _changed(0.0, pick), Vector3.ONE * _changed(0.0, pick))
	return pick.call(["", "idle", "é"] if value is String else [null, 1, ArrayMesh.new(), BoxMesh.new()])


func test_the_openvat_sample_has_its_published_bounds() -> void:
	var model := ThrongModel.new()
	model.openvat_file = data_path("openvat/skeleton/Collection-remap_info.json")
	if skipped:
		return
	same(model.bake(), OK)
	same(model.get_clip_names(), PackedStringArray(["Walk", "Cheer", "Attack", "Twerk", "Death"]))
	check(is_equal_approx(model.get_clip_length("Walk"), 40 / 24.0))
	for case: Array in [["Walk", 0, -0.06, 2.12], ["Death", 4, -0.13, 0.85]]:
		var bounds := _bounds(model._get_vertices(case[0], case[1]))
		check(absf(bounds.position.y - case[2]) < 0.01 and absf(bounds.end.y - case[3]) < 0.01, str(bounds))


func test_openvat_files_that_do_not_belong_together_are_refused() -> void:
	var source := data_path("openvat/skeleton/Collection-remap_info.json")
	if skipped:
		return
	var model := _empty_export()
	var others := source.get_base_dir().path_join("../json_only")
	var cases := [
		["{ not json", "is not JSON"],
		["[1, 2]", "os-remap"],
		[FileAccess.get_file_as_string(source), "no mesh"],
		[FileAccess.get_file_as_string(source).replace('"Frames": 248', '"Frames": 200'), "has 200 frames"],
		[FileAccess.get_file_as_string(others.path_join("Can.Morph.LOD0.001-remap_info.json")), "the 121 frames"],
		[FileAccess.get_file_as_string(others.path_join("VAT_Glass_non_looping.json")), "the 120 frames"],
	]
	for case: Array in cases:
		FileAccess.open(model.openvat_file, FileAccess.WRITE).store_string(case[0])
		same(model.bake(), ERR_INVALID_DATA)
		expect_error(case[1])
		if case[1] == "no mesh":
			for ending: String in [".glb", "_vat.exr"]:
				DirAccess.copy_absolute(source.get_base_dir().path_join("Collection" + ending), FOLDER + "/a" + ending)
	var text := "\ufeff" + FileAccess.get_file_as_string(source).replace("\n", "\r\n")
	FileAccess.open(model.openvat_file, FileAccess.WRITE).store_string(text)
	same(model.estimate().get("frames"), 253)
	DirAccess.remove_absolute(FOLDER + "/a_vat.exr")
	Image.create_empty(300, 496, false, Image.FORMAT_RGB8).save_png(FOLDER + "/a_vat.png")
	model.bake()
	expect_error("does not match the UVs")


func test_a_wrapped_openvat_export_with_a_texture_of_normals() -> void:
	var model := _empty_export()
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array([Vector3.ZERO, Vector3.UP, Vector3.RIGHT])
	var places := [Vector2i(1, 0), Vector2i(0, 0), Vector2i(1, 3)]
	var uvs := places.map(func(place: Vector2) -> Vector2: return (place + Vector2.ONE / 2) / Vector2(2, 8))
	arrays[Mesh.ARRAY_TEX_UV] = PackedVector2Array(uvs)
	arrays[Mesh.ARRAY_TEX_UV2] = PackedVector2Array(uvs)
	var node := MeshInstance3D.new()
	node.mesh = ArrayMesh.new()
	node.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var state := GLTFState.new()
	GLTFDocument.new().append_from_scene(node, state)
	GLTFDocument.new().write_to_filesystem(state, FOLDER + "/a.glb")
	node.free()
	var image := Image.create_empty(2, 8, false, Image.FORMAT_RGB8)
	image.set_pixelv(places[2] + Vector2i(0, 2), Color(0, 1, 0.2))
	image.save_png(FOLDER + "/a_vat.png")
	image.fill(Color(0.5, 0.5, 1))
	image.save_png(FOLDER + "/a_vnrm.png")
	var json := '{"os-remap": {"Min": [0, 0, 0], "Max": [1, 2, 5], "Frames": 3}}'
	FileAccess.open(model.openvat_file, FileAccess.WRITE).store_string(json)
	same(model.bake(), OK)
	check(Array(model._get_vertices("default", 2 / 24.0)).any(Vector3(1, 1, -2).is_equal_approx))
	check(model.get_meshes()[0].surface_get_arrays(0)[Mesh.ARRAY_NORMAL][0].y > 0.99)


func _empty_export() -> ThrongModel:
	DirAccess.make_dir_recursive_absolute(FOLDER)
	for file: String in DirAccess.get_files_at(FOLDER):
		DirAccess.remove_absolute(FOLDER.path_join(file))
	var model := ThrongModel.new()
	model.openvat_file = FOLDER + "/a-remap_info.json"
	return model
