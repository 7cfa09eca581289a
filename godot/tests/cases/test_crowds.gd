extends "../flat_case.gd"


func _assert_facing(facings: Variant, way: Variant) -> void:
	for facing: Variant in facings:
		check(facing.dot(way) > 0.99, "%s is not %s" % [facing, way])


func test_agents_spawn_facing_and_are_turned() -> void:
	stage()
	var ids := group.spawn_many([Vector3.ZERO, Vector3(3, 0, 0)], Vector3(0, 0, 5))
	ids.append(group.spawn(Vector3(6, 0, 0), Vector3.BACK))
	world.step(60)
	_assert_facing(world.get_facings(ids), Vector3.BACK)
	world.set_facings(ids, [Vector3.LEFT])
	_assert_facing(world.get_facings(ids), Vector3.LEFT)
	world.set_facings(ids, [Vector3.RIGHT, Vector3.ZERO, Vector3.FORWARD])
	world.set_facings(ids, [Vector3.BACK, Vector3.BACK])
	expect_error("3 ids and 2 facings")
	world.set_facings(ids, [Vector3.INF])
	expect_error("set_facings: ")
	same(group.spawn(Vector3.ZERO, Vector3.INF), 0)
	expect_error("the facing is not finite")
	world.step(60)
	same(world.get_facings(ids), PackedVector3Array([Vector3.RIGHT, Vector3.LEFT, Vector3.FORWARD]))


func test_a_spawn_has_its_facing_during_a_background_tick() -> void:
	stage()
	world.auto_step = true
	world.background_ticks = true
	await frames(5)
	var id := group.spawn(Vector3.ZERO, Vector3.LEFT)
	_assert_facing(world.get_facings([id]), Vector3.LEFT)
	await frames(5)
	_assert_facing(world.get_facings([id]), Vector3.LEFT)
	world.move_in_formation([id], Vector3(1, 0, 0))
	await frames(90)
	world.set_facings([id], [Vector3.BACK])
	await frames(30)
	_assert_facing(world.get_facings([id]), Vector3.BACK)


func test_ranks_march_and_step_back_in_2d() -> void:
	flat_stage(open_rows(40, 20))
	var starts := PackedVector2Array([Vector2(96, 224), Vector2(96, 288), Vector2(96, 352), Vector2(96, 416)])
	var ids := folk.spawn_many(starts, Vector2.RIGHT)
	flat.set_multiplier([ids[0]], ThrongWorld2D.STAT_SPEED, 2.0)
	flat.move_in_formation(ids, Vector2(1000, 320), 4, 64.0, ThrongWorld2D.MOVE_KEEP_SHAPE, 0, Vector2.RIGHT)
	flat.step(200)
	check(place_of(ids[0]).x > 300.0 and absf(place_of(ids[0]).x - place_of(ids[3]).x) < 16.0)
	flat.step(400)
	flat.move_in_formation(ids, Vector2(800, 320), 4, 64.0, ThrongWorld2D.MOVE_KEEP_FACING)
	for _look: int in 20:
		flat.step(15)
		_assert_facing(flat.get_facings(ids), Vector2.RIGHT)
	for index: int in 4:
		check(place_of(ids[index]).distance_to(Vector2(800, starts[index].y)) < 8.0)
	flat.move_to(ids, Vector2.ZERO, 0.0, ThrongWorld2D.MOVE_KEEP_SHAPE)
	expect_error("call move_in_formation")


func test_a_preset_sets_steering_and_leaves_the_body() -> void:
	stage()
	group.radius = 0.25
	group.speed = 1.5
	var usual := [group.separation, group.alignment, group.cohesion, group.look_ahead, group.time_gap]
	group.apply_preset("pedestrian")
	check(group.time_gap > 0.0)
	group.apply_preset("mob")
	expect_error("use one of horde, squad, pedestrian")
	group.apply_preset("squad")
	check(group.time_gap == 0.0 and group.look_ahead > 1.0)
	group.apply_preset("horde")
	same([group.separation, group.alignment, group.cohesion, group.look_ahead, group.time_gap], usual)
	same([group.radius, group.speed], [0.25, 1.5])
