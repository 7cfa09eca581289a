extends "../case.gd"

const LevelFile := preload("res://demos/horde/level_file.gd")


func test_numbers_that_are_not_finite_are_refused() -> void:
	stage()
	var ids := group.spawn_many([Vector3.ZERO])
	var before := world.get_checksum()
	for bad: float in [NAN, INF]:
		var at := Vector3(bad, 0, 0)
		same(group.spawn_many([Vector3.ONE, at]), PackedInt64Array([0, 0]))
		expect_error("spawn_many: a spawn position is")
		for call: Callable in [
			world.damage.bind(ids, bad),
			world.damage_radius.bind(at, 1.0, 1.0),
			world.apply_impulse.bind(ids, at),
			world.apply_radial_impulse.bind(Vector3.ZERO, 1.0, bad),
			world.move_to.bind(ids, at),
			world.teleport.bind(ids, [at]),
			world.query_radius.bind(Vector3.ZERO, bad),
			world.query_nearest.bind(at),
			group.set_speed.bind(bad),
			world.set_time_scale.bind(bad),
			level.set_cell_size.bind(bad),
		]:
			call.call()
			expect_error("number")
	same([world.get_checksum(), group.speed, world.time_scale, level.cell_size], [before, 4.0, 1.0, 0.25])
	add_target(Vector3.ZERO).position = Vector3(1e9, 0, 0)
	world.step(5)
	expect_error("a target's position")


func test_settings_out_of_range_keep_their_old_value() -> void:
	stage()
	level.cell_size = 0.0
	expect_error("cell_size is 0; use a number from 0.01")
	world.tick_rate = -5
	expect_error("tick_rate is -5")
	group.movement = 7
	expect_error("MOVEMENT constants")
	world.teleport([1, 2], [Vector3.ZERO])
	expect_error("one position for each id")
	world.chase([], null)
	expect_error("not in this world")
	same([level.cell_size, world.tick_rate, group.movement, group.radius], [0.25, 60, 0, 0.4])


func test_a_missing_or_empty_level_is_named() -> void:
	stage([], false)
	same(group.spawn(Vector3.ZERO), 0)
	expect_error("the world has no level")
	same(level.get_random_points(3).size(), 0)
	expect_error("not baked")
	level.collision_mask = 2
	same(level.bake(), ERR_UNCONFIGURED)
	expect_error("no geometry")
	var lone := ThrongGroup3D.new()
	same(lone.spawn(Vector3.ZERO), 0)
	expect_error("it has no world")
	lone.free()


func test_spawns_past_the_limit_or_off_the_level_are_zero() -> void:
	stage()
	world.max_agents = 2
	same(group.spawn(Vector3(90, 0, 0)), 0)
	expect_error("no floor")
	var ids := group.spawn_many(level.get_random_points(3))
	expect_error("1 of 3 were refused, the first because the world already holds its max_agents of 2")
	check(ids[0] > 0 and ids[1] > 0 and ids[2] == 0)


func test_an_oversized_bake_names_a_cell_size_and_keeps_the_old_bake() -> void:
	stage()
	level.memory_limit = 1
	same(level.bake_async(), ERR_OUT_OF_MEMORY)
	var fitting := errors[0].get_slice("a cell_size of ", 1).to_float()
	expect_error("would fit")
	check(level.is_baked())
	level.cell_size = fitting
	same(level.bake(), OK)


func test_an_obj_file_reads_the_same_however_it_was_saved() -> void:
	var clean := "# é\nv 0 0 0\nv 0 0 9\nv 9 0 9\nv 9.0E0 0 0\nf 1/1/1 2//1 \\\n -2 -1\n"
	var path := "user://level é.OBJ"
	for bytes: PackedByteArray in [
		clean.to_utf8_buffer(),
		PackedByteArray([0xEF, 0xBB, 0xBF]) + clean.substr(4).replace("\n", " \r\n").to_utf8_buffer(),
		PackedByteArray([0xFF, 0xFE]) + clean.replace(" ", "\t").replace("\n", "\r").to_utf16_buffer(),
	]:
		FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
		level = ThrongLevel3D.new()
		level.add_child(LevelFile.new().load_level(path))
		add_child(level)
		level.bake()
		same(level.get_floor_area(), 81.0)
	var broken := FileAccess.open(path, FileAccess.WRITE)
	broken.store_string("v 0 0 0\nv 0,5 0 0\n")
	broken.close()
	var file := LevelFile.new()
	check(file.load_level(path) == null and "line 2" in file.error, file.error)
	DirAccess.remove_absolute(path)
