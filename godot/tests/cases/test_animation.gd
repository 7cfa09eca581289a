extends "../flat_case.gd"
## Which clip each agent plays and who is drawn, as far as that shows without a display.

const Rigs := preload("../rigs.gd")


func _animated(more: Array[Node] = []) -> void:
	stage(more)
	group.model = Rigs.lopsided_model()


func _run(ticks: int) -> void:
	for tick: int in ticks:
		world.step()
		world.update_drawing()


func _counts() -> Array:
	world.update_drawing()
	return group._get_multimeshes().map(func(batch: MultiMesh) -> int: return batch.visible_instance_count)


## The first row's frame, second number, step, fade and flash.
func _numbers(batch := 0) -> Array:
	var bytes := group._get_rows()[batch].slice(16, 19).to_byte_array()
	var codes := [0, 4, 8].map(
		func(at: int) -> int: return ((bytes.decode_u32(at) >> 13) - 122880) & 16383 | (bytes.decode_u32(at) >> 31) << 14
	)
	return [codes[0], codes[1], codes[2] & 31, codes[2] >> 5 & 31, codes[2] >> 10]


func _camera(from: Vector3, to: Vector3, parent: Node = self) -> Camera3D:
	var camera := Camera3D.new()
	parent.add_child(camera)
	camera.look_at_from_position(from, to)
	return camera


func test_clips_follow_what_an_agent_does_and_fade_into_each_other() -> void:
	_animated([box(Vector3(1, 3, 40), Vector3(6, 1.5, 0))])
	group.movement = ThrongGroup3D.MOVEMENT_CLIMB
	group.attack_kind = ThrongGroup3D.ATTACK_MELEE
	var ids := [group.spawn(Vector3.ZERO)]
	_run(5)
	add_target(Vector3(12, 0, 0))
	var seen := ["idle"]
	var fades := []
	for tick: int in 600:
		_run(1)
		if world.get_clips(ids)[0] != seen[-1]:
			seen.append(world.get_clips(ids)[0])
		if seen.size() == 2:
			fades.append(_numbers()[3])
	same(seen.slice(0, 3), ["idle", "walk", "climb"])
	check("attack" in seen, str(seen))
	check(fades[0] == 30 and fades[6] in [15, 16] and fades[13] == 0, str(fades))


func test_agents_start_at_different_phases_and_walk_at_the_pace_of_their_speed() -> void:
	_animated()
	var ids := group.spawn_many(level.get_random_points(50))
	_run(1)
	var phases := world.get_clip_phases(ids)
	phases.sort()
	check(phases[0] < 0.1 and phases[-1] > 0.9 and absf(phases[25] - 0.5) < 0.2, str(phases))
	world.despawn(ids)
	ids = [group.spawn(Vector3(-18, 0, 0))]
	add_target(Vector3(18, 0, 0))
	for speed: float in [1.0, 3.0]:
		group.speed = speed
		_run(60)
		var before := world.get_clip_phases(ids)[0]
		_run(12)
		check(absf(fposmod(world.get_clip_phases(ids)[0] - before, 1) - 0.2 * speed / 2) < 0.01)


func test_scripts_and_states_choose_clips() -> void:
	_animated()
	var ids := [group.spawn(Vector3.ZERO)]
	for case: Array in [[ThrongWorld3D.CLIP_ONCE, "idle"], [ThrongWorld3D.CLIP_LOOP, "wave"]]:
		world.play_clip(ids, "wave", case[0], 2)
		_run(15)
		check(world.get_clips(ids)[0] == "wave" and absf(world.get_clip_phases(ids)[0] - 0.5) < 0.01)
		_run(20)
		same(world.get_clips(ids)[0], case[1])
	world.play_clip(ids, "dance")
	expect_error('no clip "dance"')
	group.clips = {"idle": "dance"}
	expect_error('no clip "dance"')
	world.stop_clip(ids)
	group.behavior = ThrongBehavior.guard()
	group.clips = {"guarding": "climb", "guarding/move": "death"}
	_run(10)
	same(world.get_clips(ids)[0], "climb")
	world.move_to(ids, Vector3(9, 0, 0))
	_run(30)
	same(world.get_clips(ids)[0], "death")


func test_the_dead_play_their_clip_and_leave_nothing_to_the_next_in_their_slot() -> void:
	_animated()
	var ids := [group.spawn(Vector3.ZERO)]
	world.set_tints(ids, [Color.RED])
	world.set_scales(ids, [2])
	world.set_shader_values(ids, [0.25])
	world.damage(ids, 1)
	_run(1)
	check(_numbers()[4] > 20, "it flashes")
	_run(12)
	same(_numbers()[4], 0)
	world.damage(ids, 1000)
	same(_counts()[0], 1)
	var row := group._get_rows()[0]
	same([row[5], row.slice(12, 16), row[19]], [2.0, PackedFloat32Array([1, 0, 0, 1]), 0.25])
	ids = [group.spawn(Vector3(5, 0, 0))]
	same([world.get_tints(ids)[0], world.get_scales(ids)[0], world.get_clips(ids)[0]], [Color.WHITE, 1.0, ""])
	world.update_drawing()
	same([_numbers()[3], group._get_rows()[0][3]], [0, 5.0])
	_run(85)
	same(_counts()[0], 2)
	_run(10)
	same(_counts()[0], 1)
	world.set_scales(ids, [NAN])
	expect_error("NaN")
	world.set_tints(ids, [Color.RED, Color.RED])
	expect_error("1 ids and 2 values")


func test_pausing_the_tree_holds_the_frame_and_nothing_jumps_afterwards() -> void:
	_animated()
	world.auto_step = true
	world.tick_rate = 20
	var ids := [group.spawn(Vector3.ZERO)]
	world.play_clip(ids, "attack")
	await frames(20)
	get_tree().paused = true
	await frames(1)
	var held := [group._get_rows()[0], world.get_clip_phases(ids)[0]]
	await frames(30)
	same(group._get_rows()[0], held[0])
	get_tree().paused = false
	await frames(2)
	var played: float = world.get_clip_phases(ids)[0] - held[1]
	check(played > 0 and played < 2.5 / 60, str(played))


func test_culling_detail_and_shadows_by_every_camera() -> void:
	stage()
	level.free()
	group.mesh = BoxMesh.new()
	group.detail_meshes = [PrismMesh.new(), QuadMesh.new()]
	group.draw_distance = 200
	group.spawn_many([-5, -6, -20, -50, -60, -70, -300, 4, 40].map(func(z: int) -> Vector3: return Vector3(0, 0, z)))
	world.step()
	var before := world.get_checksum()
	same(_counts(), [9, 0, 0, 0])
	var camera := _camera(Vector3.UP, Vector3(0, 1, -1))
	same(_counts(), [2, 1, 3, 1])
	group.cast_shadow = false
	same(_counts(), [2, 1, 3, 0])
	var second := SubViewport.new()
	add_child(second)
	_camera(Vector3(0, 1, 30), Vector3(0, 1, 40), second)
	same(_counts(), [3, 1, 3, 0])
	camera.fov = 10
	same(_counts(), [7, 1, 0, 0])
	group.hide()
	same(_counts(), [0, 0, 0, 0])
	same(world.get_checksum(), before)


func test_far_agents_bob_in_place_of_animating() -> void:
	_animated()
	group.animation_distance = 10
	group.detail_distances = []
	var ids := [group.spawn(Vector3(-18, 0, 0))]
	add_target(Vector3(18, 0, 0))
	_camera(Vector3(0, 5, 30), Vector3.ZERO)
	_run(40)
	var before := _numbers()
	_run(6)
	same([world.get_clips(ids)[0], _numbers()[0], _numbers()[3], _numbers()[1] >> 10], ["walk", before[0], 31, 31])
	check(absi(posmod(_numbers()[1] - before[1], 1024) - 256) < 3, "a quarter of a bob")


func test_only_those_that_a_wall_wholly_hides_are_left_out() -> void:
	var left := box(Vector3(16, 8, 1), Vector3(-9, 4, 0))
	stage([left, box(Vector3(16, 8, 1), Vector3(9, 4, 0)), box(Vector3(9, 0.7, 1), Vector3(0, 0.35, 8))])
	group.occlusion = true
	group.cast_shadow = false
	group.spawn_many([Vector3(-9, 0, -5), Vector3(9, 0, -9), Vector3(0, 0, -15), Vector3(2, 0, 6)])
	var camera := _camera(Vector3(0, 2, 18), Vector3.UP * 2)
	_run(20)
	same(_counts()[0], 2)
	camera.look_at_from_position(Vector3(0, 2, -30), Vector3.UP * 2)
	same(_counts()[0], 4)


func test_sprites_are_chosen_by_what_an_agent_does_and_where_it_faces() -> void:
	flat_stage()
	ground.free()
	folk.culling = false
	folk.texture = ImageTexture.create_from_image(Image.create_empty(64, 16, false, Image.FORMAT_RGB8))
	folk.hframes = 4
	folk.animations = {"idle": [0], "walk_right": [1], "walk_down": [2], "walk_ne": [3]}
	same(folk.get_clip_names(), PackedStringArray(["idle", "walk"]))
	var ids := [folk.spawn(Vector2.ZERO)]
	var shown := func(way: Vector2) -> Array:
		flat.move_to(ids, place_of(ids[0]) + way * 900)
		flat.step(60)
		flat.update_drawing()
		var row := folk._get_rows()[0]
		return [(row.slice(12, 13).to_byte_array().decode_u32(0) >> 13) - 122880, row[0] < 0]
	var ways := [Vector2.RIGHT, Vector2.DOWN, Vector2.LEFT, Vector2(-1, -1), Vector2(1, -1)]
	same(ways.map(shown), [[1, false], [2, false], [1, true], [3, true], [3, false]])
	folk.facing = ThrongGroup2D.FACING_FLIP
	same(ways.map(shown), [[1, false], [1, false], [1, true], [1, true], [1, false]])
	folk.animations = {"walk": [4]}
	flat.step()
	expect_error("numbers from 0 to 3")


## Godot's shader compiler runs without a display too, and any error of its fails a test.
func test_the_shaders_of_agents_and_their_bars_compile() -> void:
	_animated()
	flat_stage()
	ground.free()
	folk.texture = ImageTexture.create_from_image(Image.create_empty(16, 16, false, Image.FORMAT_RGB8))
	for pair: Array in [[group, world, Vector3.ZERO], [folk, flat, Vector2.ZERO]]:
		pair[0].health_bars = ThrongGroup3D.BARS_HURT
		pair[0].culling = false
		pair[1].damage([pair[0].spawn(pair[2])], 10)
		pair[1].step()
		pair[1].update_drawing()
		same(pair[0]._get_multimeshes()[0].visible_instance_count, 1)
	same(errors, [])
	var broken := Shader.new()
	broken.code = "shader_type spatial;\nvoid vertex() { VERTEX = missing; }"
	broken.get_shader_uniform_list()
	check("Shader compilation failed" in str(errors), "a broken shader is noticed")
	errors.clear()


func test_the_shader_includes_compile_with_the_line_ends_of_windows() -> void:
	for file: Array in [["spatial", "throng"], ["canvas_item", "throng_2d"]]:
		var include := FileAccess.get_file_as_string("res://addons/throng/shaders/%s.gdshaderinc" % file[1])
		var functions := "void vertex() { THRONG_VERTEX; }\nvoid fragment() { THRONG_FLASH; }\n"
		var shader := Shader.new()
		shader.code = ("shader_type %s;\n%s%s" % [file[0], include, functions]).replace("\n", "\r\n")
		check("throng_flash_color" in str(shader.get_shader_uniform_list()), file[1])


func test_a_library_s_name_tells_of_a_clip_only_if_it_holds_no_other() -> void:
	stage()
	for case: Array in [
		[["Movement/Pose", "Movement/Walk_Ahead", "Movement/Idle"], "Movement/Walk_Ahead"],
		[["Runner|Pose", "Runner|Walk_Ahead", "Runner|Idle"], "Runner|Walk_Ahead"],
		[["Idle/mixamo_com", "Walking/mixamo_com"], "Walking/mixamo_com"],
	]:
		var rig := Rigs.lopsided()
		var player: AnimationPlayer = rig.get_child(-1)
		var animation := player.get_animation("wave")
		player.remove_animation_library("")
		for clip: String in case[0]:
			if not player.has_animation_library(clip.get_base_dir()):
				player.add_animation_library(clip.get_base_dir(), AnimationLibrary.new())
			player.get_animation_library(clip.get_base_dir()).add_animation(clip.get_file(), animation)
		group.model = ThrongModel.new()
		group.model.bake_node(rig)
		rig.free()
		var ids := [group.spawn(Vector3.ZERO)]
		world.move_to(ids, Vector3(15, 0, 0))
		_run(30)
		same(world.get_clips(ids)[0], case[1])
		world.despawn(ids)
