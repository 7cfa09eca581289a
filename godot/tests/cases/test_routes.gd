extends "../flat_case.gd"


func test_orders_arrive_fail_and_queue_in_batches() -> void:
	flat_stage(["........#..", "...###..#..", "...#....#..", "........#.."])
	var arrived := listen(flat.agents_arrived)
	var passed := listen(flat.waypoints_reached)
	var failed := []
	flat.agents_failed.connect(func(who: PackedInt64Array, why: PackedInt32Array) -> void: failed.append([who, why]))
	var ids := folk.spawn_many([at(0, 0), at(0, 1), at(0, 2), at(0, 3)])
	flat.move_each_to(ids, [at(4, 2), at(10, 0), at(4, 1), at(40, 0)])
	flat.move_to([ids[0]], at(7, 0), 0.0, ThrongWorld2D.MOVE_QUEUED)
	flat.step()
	var reasons := [flat.FAILURE_NO_ROUTE, flat.FAILURE_INSIDE_WALL, flat.FAILURE_OUTSIDE_LEVEL]
	same(failed, [[ids.slice(1), PackedInt32Array(reasons)]])
	same([Array(flat.get_failures(ids)), flat.get_route(ids[0])[-1]], [[0] + reasons, at(4, 2)])
	flat.step(300)
	same([passed, arrived, failed.size()], [[ids[0]], [ids[0]], 1])
	flat.move_to([ids[2]], at(10, 3), 0.0, ThrongWorld2D.MOVE_NEARBY)
	flat.step(300)
	check(place_of(ids[2]).distance_to(at(7, 3)) < 12.0)
	ground.set_cell_cost(Vector2i(8, 2), 1)
	flat.step(400)
	same(arrived.slice(1), [ids[2], ids[1]])
	for bad: Callable in [flat.move_to.bind(ids, at(0, 0), 0.0, 64), flat.move_to.bind(ids, at(0, 0), 0.0, 0, 500)]:
		bad.call()
		expect_error("move_to: ")
	flat.patrol(ids, [])
	expect_error("waypoints is 0")


func test_formations_patrols_and_nodes_as_goals() -> void:
	flat_stage(open_rows(40, 20))
	var arrived := listen(flat.agents_arrived)
	var passed := listen(flat.waypoints_reached)
	var ids := folk.spawn_many([at(1, 8), at(1, 9), at(1, 10), at(1, 11), at(0, 0), at(0, 19)])
	var house := Sprite2D.new()
	house.texture = ImageTexture.create_from_image(Image.create_empty(64, 16, false, Image.FORMAT_RGB8))
	house.transform = Transform2D(0.0, Vector2(3, 1), 0.0, at(20, 0))
	add_child(house)
	flat.move_in_formation(ids.slice(0, 4), Vector2(800, 320), 4, 64.0)
	flat.move_to_node([ids[4]], house)
	flat.patrol([ids[5]], [at(4, 19), at(0, 19)])
	flat.step(600)
	for index: int in 4:
		check(place_of(ids[index]).distance_to(Vector2(800, 224 + 64 * index)) < 6.0)
	check(absf(place_of(ids[4]).distance_to(house.position) - 96.0) < folk.radius)
	check(arrived.size() == 5 and passed.size() >= 5)


func test_an_obstacle_is_foreseen_placed_moved_and_removed() -> void:
	flat_stage(["..#..", ".....", "..#.."])
	var tower := ThrongObstacle2D.new()
	tower.position = at(2, 1)
	var id := folk.spawn(at(2, 1))
	var before := flat.get_checksum()
	check(flat.would_cut_off(tower, at(0, 1), at(4, 1)) and flat.get_checksum() == before)
	add_child(tower)
	check(not flat.is_reachable(at(0, 1), at(4, 1)) and ground.get_cost(place_of(id)) == 1)
	tower.position = at(4, 0)
	check(flat.is_reachable(at(0, 1), at(4, 1)) and ground.get_cell_cost(Vector2i(4, 0)) == 0)
	tower.size = Vector2(-1, 1)
	expect_error("above 0")
	tower.enabled = false
	same(ground.get_cell_cost(Vector2i(4, 0)), 1)
	tower.enabled = true
	remove_child(tower)
	same(ground.get_cell_cost(Vector2i(4, 0)), 1)
	tower.free()


func test_zones_and_teleporters_change_routes() -> void:
	flat_stage(open_rows(15, 9))
	var mud := ThrongZone2D.new()
	mud.position = at(7, 4)
	mud.size = Vector2(96, 160)
	mud.cost = 9
	flat.add_child(mud)
	check(flat.get_sector(at(7, 4)) != flat.get_sector(at(0, 4)) and flat.get_sector(at(20, 4)) == -1)
	check(length_of(folk.find_route(at(0, 4), at(14, 4), true)) > 15 * 32)
	var gate := ThrongLink2D.new()
	gate.position = at(1, 4)
	gate.end = at(13, 4) - gate.position
	gate.kind = ThrongLink2D.KIND_TELEPORT
	flat.add_child(gate)
	var id := folk.spawn(at(0, 4))
	flat.move_to([id], at(14, 4))
	flat.step(90)
	same(flat.get_statuses([id])[0], flat.STATUS_ARRIVED)


func test_in_3d_a_ladder_an_obstacle_and_a_rebake_change_the_way() -> void:
	stage([box(Vector3(8, 4, 8), Vector3(10, 2, 0))])
	var top := Vector3(12, 4, 0)
	check(not world.is_reachable(Vector3.ZERO, top))
	var ladder := ThrongLink3D.new()
	ladder.position = Vector3(5.4, 0, 0)
	ladder.end = Vector3(1.4, 4, 0)
	add_child(ladder)
	var crate := ThrongObstacle3D.new()
	crate.shape = CylinderShape3D.new()
	crate.transform = Transform3D(Basis.from_scale(Vector3(4, 3, 4)), Vector3(-3, 0, 0))
	check(not world.would_cut_off(crate, Vector3(-9, 0, 0), top, 0.4))
	add_child(crate)
	level.add_child(box(Vector3(0.5, 3, 10), Vector3(2, 1.5, 0)))
	level.rebake_region(AABB(Vector3(1, 0, -6), Vector3(2, 3, 12)))
	level.set_region_cost(AABB(Vector3(0, -1, 5), Vector3(4, 2, 15)), 0)
	world.prepare_routes()
	var id := group.spawn(Vector3(-9, 0, 0))
	var route := group.find_route(position_of(id), top)
	check(Array(route).any(func(point: Vector3) -> bool: return point.z < -5.0) and route[-1] == top, str(route))
	world.move_to([id], top)
	var statuses := {}
	for tick: int in 720:
		world.step()
		statuses[world.get_statuses([id])[0]] = true
	check(position_of(id).distance_to(top) < 0.2 and statuses.has(world.STATUS_ON_LINK))
