extends "../case.gd"


func test_the_readme_example_works_inside_ready() -> void:
	var readme := FileAccess.get_file_as_string(ProjectSettings.globalize_path("res://").path_join("../README.md"))
	var example := readme.get_slice("```gdscript\n", 1).get_slice("```", 0).strip_edges()
	var script := GDScript.new()
	script.source_code = "extends Node3D\nvar map: Node3D\nvar player: Node3D\nfunc _ready() -> void:\n"
	script.source_code += example.indent("\t") + "\n\tworld.step()\n"
	same(script.reload(), OK)
	var game: Node3D = script.new()
	game.map = box(Vector3(150, 1, 150), Vector3(0, -0.5, 0))
	game.player = Node3D.new()
	game.add_child(game.player)
	add_child(game)
	world = game.get_child(1)
	same(world.get_agent_count(), 10_000)
	same(world.get_healths(world.query_nearest(Vector3.ZERO))[0], 75.0)
	var before := world.query_radius(Vector3.ZERO, 10.0).size()
	await frames(120)
	check(world.query_radius(Vector3.ZERO, 10.0).size() > 2 * before, "the horde closes in by itself")


func test_orders_work_at_once_and_arrive_once() -> void:
	stage([box(Vector3(20, 3, 1), Vector3(0, 1.5, 0))])
	var ids := group.spawn_many([Vector3(0, 0, -5), Vector3(2, 0, -5)])
	var arrived := []
	world.agents_arrived.connect(func(these: PackedInt64Array) -> void: arrived.append_array(Array(these)))
	var target := add_target(Vector3(0, 0, -15))
	world.move_to(ids, Vector3(0, 0, 5))
	world.step(700)
	arrived.sort()
	same(arrived, Array(ids))
	same(world.get_statuses(ids), PackedInt32Array([ThrongWorld3D.STATUS_ARRIVED, ThrongWorld3D.STATUS_ARRIVED]))
	same(world.get_target_positions(ids)[0], Vector3(0, 0, 5))
	world.release([ids[0]])
	group.chases = false
	world.chase([ids[1]], target)
	world.step(700)
	same(world.get_targets(ids), [null, target])
	same(world.get_attacking(ids), PackedByteArray([0, 1]))
	check(world.get_facings(ids)[1].dot(position_of(ids[1]).direction_to(target.position)) > 0.99)


func test_bulk_reads_line_up_and_dead_ids_read_as_nothing() -> void:
	stage()
	var ids := group.spawn_many([Vector3(1, 1, 0), Vector3(3, 0, 0), Vector3(5, 0, 0)])
	world.despawn([ids[1]])
	world.damage(ids, 30.0)
	world.set_moving([ids[2]], false)
	world.apply_impulse([ids[0]], Vector3(0, 0, 3))
	same(world.get_positions(ids)[0], Vector3(1, 0, 0))
	check(is_nan(world.get_positions(ids)[1].x) and not world.is_alive(ids[1]) and not world.is_alive(-1))
	same(world.get_healths(ids), PackedFloat32Array([70, 0, 70]))
	same(world.get_velocities(ids), PackedVector3Array([Vector3(0, 0, 3), Vector3.ZERO, Vector3.ZERO]))
	same(world.get_moving(ids), PackedByteArray([1, 0, 0]))
	same(world.get_agent_groups(ids), [group, null, group])
	same(world.get_statuses(ids).slice(1), PackedInt32Array([ThrongWorld3D.STATUS_DEAD, ThrongWorld3D.STATUS_HELD]))
	world.teleport([ids[2]], [Vector3(-9, 0, 9)])
	same(world.query_radius(Vector3(-9, 0, 9), 0.1), PackedInt64Array([ids[2]]))


func test_groups_come_change_and_go_during_play() -> void:
	stage([box(Vector3(4, 6, 4), Vector3(0, 3, 0))])
	add_target(Vector3(0, 6, 0))
	var walker := group.spawn(Vector3(-8, 0, 0))
	world.step(30)
	var bats := ThrongGroup3D.new()
	bats.movement = ThrongGroup3D.MOVEMENT_FLY
	world.add_child(bats)
	var bat := bats.spawn(Vector3(9, 3, 9))
	same(bats.query_nearest(Vector3(-8, 0, 0), 5), PackedInt64Array([bat]))
	same(group.query_radius(Vector3.ZERO, 99.0), PackedInt64Array([walker]))
	world.step(240)
	same(Array(world.get_statuses([walker, bat])), [ThrongWorld3D.STATUS_NO_ROUTE, ThrongWorld3D.STATUS_ARRIVED])
	bats.free()
	check(not world.is_alive(bat))
	group.movement = ThrongGroup3D.MOVEMENT_CLIMB
	world.step(100)
	check(world.get_climbing([walker])[0] == 1 and absf(world.get_up_directions([walker])[0].y) < 0.1)
	world.step(240)
	same(world.get_attacking([walker])[0], 1)


func test_deaths_come_batched_and_a_handler_may_do_anything_but_step() -> void:
	stage()
	var ids := group.spawn_many([Vector3.ZERO, Vector3(1, 0, 0), Vector3(9, 0, 0)])
	var calls := []
	var handler := func(dead: PackedInt64Array, positions: PackedVector3Array, sources: PackedInt64Array) -> void:
		calls.append([dead, positions[0], sources])
		world.damage([ids[2]], 500.0)
		group.spawn(positions[0])
		group.speed += 1.0
		level.bake()
		world.step()
	world.agents_died.connect(handler)
	world.damage_radius(Vector3.ZERO, 3.0, 100.0, 0.0, 42)
	same([world.get_agent_count(), calls], [1, []])
	world.step()
	expect_error("call_deferred")
	same(calls, [[ids.slice(0, 2), Vector3.ZERO, PackedInt64Array([42, 42])]])
	world.step()
	expect_error("call_deferred")
	same([calls.size(), world.get_agent_count(), world.get_tick()], [2, 2, 2])


func test_a_handler_may_free_the_world() -> void:
	stage()
	world.auto_step = true
	world.agents_died.connect(func(_a: Variant, _b: Variant, _c: Variant) -> void: world.queue_free())
	world.agents_died.connect(func(_a: Variant, _b: Variant, _c: Variant) -> void: group.free())
	world.damage([group.spawn(Vector3.ZERO)], 100.0)
	await frames(4)
	check(not is_instance_valid(world))


func test_ticks_follow_time_scale_pause_and_the_cap() -> void:
	stage()
	world.auto_step = true
	for trial: Array in [[60, 1.0, 4, 30], [20, 1.0, 4, 10], [60, 3.0, 4, 90], [480, 1.0, 2, 60], [60, 0.0, 4, 0]]:
		world.tick_rate = trial[0]
		world.time_scale = trial[1]
		world.max_ticks_per_frame = trial[2]
		await frames(1)
		var before := world.get_tick()
		await frames(30)
		same(world.get_tick() - before, trial[3])
	world.time_scale = 1.0
	var tick := world.get_tick()
	world.paused = true
	await frames(5)
	world.paused = false
	get_tree().paused = true
	await frames(5)
	world.step(2)
	same(world.get_tick(), tick + 2)
	get_tree().paused = false


func test_drawing_moves_evenly_between_slow_ticks() -> void:
	stage()
	add_target(Vector3(19, 0, 0))
	group.spawn(Vector3(-19, 0, 0))
	world.tick_rate = 10
	world.auto_step = true
	await frames(90)
	for frame: int in 12:
		var before := group._get_rows()[0][3]
		await frames(1)
		check(absf(group._get_rows()[0][3] - before - 4.0 / 60.0) < 0.005)
	same(group._get_multimeshes()[0].visible_instance_count, 1)


func test_the_checksum_does_not_depend_on_threads_or_frames() -> void:
	var sums := {}
	for threads: int in [1, 2, 8]:
		stage([box(Vector3(20, 3, 1), Vector3(0, 1.5, 0))])
		world.threads = threads
		var target := add_target(Vector3(0, 0, 5))
		group.spawn_many(level.get_random_points(2500))
		world.auto_step = threads == 2
		while world.get_tick() < 40:
			if world.auto_step:
				await frames(1)
			else:
				world.step(8)
		sums[world.get_checksum()] = true
		world.free()
		target.free()
	same(sums.size(), 1)


func test_a_world_outlives_its_scenes_and_two_can_coexist() -> void:
	world = ThrongWorld3D.new()
	world.auto_step = false
	group = ThrongGroup3D.new()
	world.add_child(group)
	add_child(world)
	var id := 0
	for height: float in [0.0, 30.0]:
		level = ThrongLevel3D.new()
		level.add_child(box(Vector3(20, 2, 20), Vector3(0, height - 1, 0)))
		add_child(level)
		level.bake()
		id = id if id else group.spawn(Vector3.ZERO)
		world.step(200)
		same(position_of(id).y, height)
		level.free()
	var first := world
	stage()
	var target := ThrongTarget3D.new()
	target.world = world
	add_child(target)
	var chaser := group.spawn(Vector3(5, 0, 0))
	world.step(2)
	same([world.get_targets([chaser])[0], first.get_agent_count()], [target, 1])
	same(Performance.get_custom_monitor("Throng 2/active"), 1)
	check(Performance.get_custom_monitor("Throng 2/tick_ms") > 0.0)
	world.free()
	check(not Performance.has_custom_monitor("Throng 2/active") and Performance.has_custom_monitor("Throng/stuck"))


func test_an_older_level_takes_over_again() -> void:
	stage()
	var newer := ThrongLevel3D.new()
	newer.add_child(box(Vector3(4, 1, 4), Vector3(100, 0, 0)))
	world.add_child(newer)
	newer.bake()
	newer.free()
	var others := ThrongGroup3D.new()
	world.add_child(others)
	check(others.spawn(Vector3.ZERO) > 0)
	await frames(2)
	others.speed = 5.0


func test_a_saved_scene_loads_on_a_background_thread_and_runs() -> void:
	stage([box(Vector3(20, 3, 1), Vector3(0, 1.5, 0))])
	group.name = "Folk"
	group.behavior = ThrongBehavior.chase()
	group.model = preload("../rigs.gd").lopsided_model()
	world.auto_step = true
	for node: Node in world.find_children("*", "", true, false):
		node.owner = world
	var scene := PackedScene.new()
	same(scene.pack(world), OK)
	var area := level.get_floor_area()
	world.free()
	var target := add_target(Vector3(0, 0, 5))
	var folder := DirAccess.create_temp("throng_scene")
	for file: String in ["threaded.tscn", "threaded.scn"]:
		var path := folder.get_current_dir().path_join(file)
		same(ResourceSaver.save(scene, path), OK)
		same(ResourceLoader.load_threaded_request(path, "", true, ResourceLoader.CACHE_MODE_IGNORE), OK)
		while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
			await frames(1)
		# Godot leaks its record of a load that is collected before the loading task has let go of it.
		OS.delay_msec(300)
		world = ResourceLoader.load_threaded_get(path).instantiate()
		add_child(world)
		level = world.get_child(0)
		group = world.get_node("Folk")
		check(level.get_floor_area() == area and not level.is_bake_stale(), "the bake came with it")
		check(group.model.is_baked() and group.model.get_clip_names().has("walk"), "and so did the model")
		var id := group.spawn(Vector3(0, 0, -5))
		await frames(30)
		same(world.get_states([id])[0], group.behavior.states[0].name)
		same(world.get_clips([id])[0], "walk")
		world.step(700)
		check(position_of(id).distance_to(target.position) < 3.0, "it goes round the wall")
		world.free()


func test_a_phase_over_the_time_limit_is_named_in_a_warning() -> void:
	stage()
	add_target(Vector3.ZERO)
	group.spawn_many(level.get_random_points(500))
	same(world.phase_time_limit, 0.0)
	world.step(5)
	world.update_drawing()
	same(errors, PackedStringArray())
	world.phase_time_limit = 1e-6
	world.step()
	world.update_drawing()
	for phase: String in ["move_ms", "draw_ms"]:
		same(Array(errors).filter(func(error: String) -> bool: return phase in error).size(), 1)
	check(Array(errors).all(func(error: String) -> bool: return "phase_time_limit" in error), str(errors))
	errors.clear()
	# Each phase is named at most once a second.
	OS.delay_msec(1100)
	world.phase_time_limit = 0.0
	world.step(5)
	world.update_drawing()
	same(errors, PackedStringArray())
