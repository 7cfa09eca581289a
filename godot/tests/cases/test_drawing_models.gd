extends "../picture_case.gd"
## Animated agents in pixels, beside the engine's own skinning.

const Rigs := preload("../rigs.gd")

var _camera: Camera3D
var _ids: Array


## One agent of [param model] at the origin, lit, before a camera that takes in [param size] metres.
func _studio(model: ThrongModel, size := 2.0) -> void:
	stage()
	level.free()
	group.model = model
	group.detail_distances = []
	group.fade_time = 0
	group.animation_distance = 1000
	var light := DirectionalLight3D.new()
	light.rotation = Vector3(-0.7, 0.5, 0)
	add_child(light)
	_camera = Camera3D.new()
	_camera.fov = 35
	add_child(_camera)
	_camera.look_at_from_position(Vector3(1.2, 1.0, 2.0) * size, Vector3.UP * size * 0.45)
	_ids = [group.spawn(Vector3.ZERO)]


func _posed(clip: String, ticks: int) -> Image:
	world.play_clip(_ids, clip, ThrongWorld3D.CLIP_HOLD)
	world.step(ticks)
	return await picture()


## Compares the agent with [param rig], which it frees.
func _compare(title: String, rig: Node3D, clip: String, ticks: int) -> void:
	var baked := await _posed(clip, ticks)
	var row := group._get_rows()[0]
	group.hide()
	add_child(rig)
	rig.basis = Basis(Vector3(row[0], row[4], row[8]), Vector3(row[1], row[5], row[9]), Vector3(row[2], row[6], row[10]))
	Rigs.hold(rig, clip, ticks / 60.0)
	var skinned := await picture()
	rig.free()
	group.show()
	keep(title, [baked, skinned])
	var share := difference(baked, skinned)
	check(share < 0.04, "%s differs in %.1f%% of its pixels" % [title, 100 * share])


func test_a_lopsided_rig_looks_as_the_engine_draws_it_after_two_hours() -> void:
	_studio(Rigs.lopsided_model())
	world.tick_rate = 1
	world.step(7200)
	world.tick_rate = 60
	await _compare("lopsided", Rigs.lopsided(), "attack", 25)
	check(difference(await _posed("attack", 25), await _posed("wave", 25)) > 0.3, "clips look different")


func test_the_public_characters_look_as_the_engine_draws_them() -> void:
	for case: Array in [
		["Fox.glb", "Run", 110.0], ["kaykit/Knight.glb", "Walking_C", 2.8], ["kenney/character.glb", "jump", 1.4]
	]:
		var path := data_path("characters/" + case[0])
		if skipped:
			return
		var model := ThrongModel.new()
		model.remove_root_motion = false
		model.frame_rate = 34
		model.detail_levels = 1
		var rig := Rigs.from_file(path)
		if "Fox" in path:
			# The engine lights a mesh with no normals as if all were the same.
			var mesh: Mesh = rig.find_children("*", "MeshInstance3D", true, false)[0].mesh
			mesh.surface_get_material(0).shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		model.bake_node(rig)
		_studio(model, case[2])
		if "Knight" in path:
			check(model.get_bake_info().frames - 120 > 3001 and model.get_clip_names().find(case[1]) >= 74)
		await _compare(path.get_file().get_basename(), rig, case[1], 20)
		for child: Node in get_children():
			child.free()


func test_the_openvat_sample_stands_and_falls() -> void:
	var model := ThrongModel.new()
	model.openvat_file = data_path("openvat/skeleton/Collection-remap_info.json")
	if skipped:
		return
	_studio(model, 2.6)
	var pictures := [await _posed("Walk", 10), await _posed("Death", 240)]
	keep("openvat", pictures)
	var head := _camera.unproject_position(Vector3.UP * 1.7)
	var shown := pictures.map(func(it: Image) -> bool: return not is_near(it.get_pixelv(head), it.get_pixel(0, 0)))
	same(shown, [true, false])


func test_tint_flash_and_value_reach_every_kind_of_material() -> void:
	_studio(Rigs.lopsided_model())
	var plain := StandardMaterial3D.new()
	plain.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	var head := "shader_type spatial;\nrender_mode unshaded;\n"
	var include := '#include "res://addons/throng/shaders/throng.gdshaderinc"\n'
	var materials: Array[Material] = [plain]
	for code: String in [
		head + "uniform float level; // void vertex() {\nvoid fragment() { if (true) { ALBEDO = vec3(level); } }",
		head + include + "void vertex() { THRONG_VERTEX; }\nvoid fragment() { ALBEDO = vec3(throng_value); THRONG_TINT; }",
	]:
		materials.append(ShaderMaterial.new())
		materials[-1].shader = Shader.new()
		materials[-1].shader.code = code
		materials[-1].set_shader_parameter("level", 1.0)
	var visual := VisualShader.new()
	visual.set("flags/unshaded", true)
	visual.add_node(VisualShader.TYPE_FRAGMENT, load("res://addons/throng/shaders/visual_node.gd").new(), Vector2.ZERO, 2)
	visual.connect_nodes(VisualShader.TYPE_FRAGMENT, 2, 3, 0, 0)
	materials.append(ShaderMaterial.new())
	materials[-1].shader = visual
	world.set_tints(_ids, [Color(1, 0.5, 0)])
	world.set_shader_values(_ids, [1])
	group.material = plain
	var first := await _posed("attack", 25)
	var body := _camera.unproject_position(Vector3.UP * 0.3)
	check(is_near(first.get_pixelv(body), Color(1, 0.5, 0)), str(first.get_pixelv(body)))
	for material: Material in materials.slice(1):
		group.material = material
		check(difference(first, await _posed("attack", 25)) < 0.01, "material %d" % materials.find(material))
	group.material = plain
	await picture()
	plain.albedo_color = Color.GREEN
	check(is_near((await picture()).get_pixelv(body), Color(0, 0.5, 0)), "it follows the material")
	plain.next_pass = plain.duplicate()
	plain.next_pass.albedo_color = Color.RED
	plain.next_pass.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	check(is_near((await picture()).get_pixelv(body), Color.RED), "and its next pass")
	group.flash_color = Color.BLUE
	world.flash(_ids)
	check((await picture()).get_pixelv(body).b > 0.9, "it flashes")


func test_with_physics_interpolation_a_changed_agent_is_never_drawn_in_between() -> void:
	get_tree().physics_interpolation = true
	_studio(Rigs.lopsided_model())
	group.clips = {"death": ""}
	var changes := [
		func() -> void: world.teleport(_ids, [Vector3.ZERO]),
		func() -> void:
			world.damage(_ids, 1000)
			_ids = [group.spawn(Vector3.ZERO)]
	]
	for change: Callable in changes:
		world.teleport(_ids, [Vector3(1.5, 0, 0)])
		var before := await _posed("attack", 30)
		await get_tree().physics_frame
		change.call()
		world.play_clip(_ids, "wave", ThrongWorld3D.CLIP_HOLD)
		await RenderingServer.frame_post_draw
		var first := get_viewport().get_texture().get_image()
		await frames(5)
		check(difference(first, await picture()) == 0 and difference(first, before) > 0.5)
	get_tree().physics_interpolation = false


func test_a_camera_cut_shows_its_agents_at_once_and_bars_show_health() -> void:
	_studio(Rigs.lopsided_model())
	group.health_bars = ThrongGroup3D.BARS_HURT
	group.bar_color = Color.MAGENTA
	group.flash_time = 0
	_camera.fov = 50
	var wanted := await picture()
	_camera.rotate_y(PI)
	await picture()
	same(world.get_stats().drawn, 0)
	await get_tree().process_frame
	_camera.rotate_y(PI)
	await RenderingServer.frame_post_draw
	check(difference(wanted, get_viewport().get_texture().get_image()) < 0.01)
	world.damage(_ids, 50)
	var hurt := await picture()
	var ends := [-0.2, 0.2].map(
		func(x: float) -> Vector2: return _camera.unproject_position(Vector3.UP * 2.05 + _camera.basis.x * x)
	)
	check(not is_near(wanted.get_pixelv(ends[0]), Color.MAGENTA) and is_near(hurt.get_pixelv(ends[0]), Color.MAGENTA))
	check(hurt.get_pixelv(ends[1]).v < 0.2)


func test_a_part_that_is_left_off_looks_as_a_hidden_mesh() -> void:
	_studio(Rigs.lopsided_model())
	var whole := await _posed("wave", 20)
	world.set_part_visible(_ids, "Crate", false)
	check(difference(whole, await _posed("wave", 20)) > 0.05, "the crate is gone")
	var rig := Rigs.lopsided()
	rig.get_node("Crate").hide()
	await _compare("parts", rig, "wave", 20)


func test_a_stand_in_looks_as_its_agent_in_every_frame() -> void:
	_studio(Rigs.lopsided_model())
	var rig := Rigs.lopsided()
	for node: Node in rig.find_children("*", "", true, false):
		node.owner = rig
	var pool := ThrongStandIns3D.new()
	pool.scene = PackedScene.new()
	pool.scene.pack(rig)
	rig.free()
	pool.group = group
	var baked := await _posed("wave", 20)
	add_child(pool)
	for frame: int in 8:
		pool.visible = frame < 4 or frame == 6
		await frames(1)
		await RenderingServer.frame_post_draw
		same(pool.get_agents().size(), int(pool.visible))
		check(difference(baked, get_viewport().get_texture().get_image()) < 0.04, "frame %d flickers" % frame)
	group.hide()
	pool.show()
	keep("stand_in", [baked, await picture()])
