extends "../case.gd"
## A call from another thread is served or refused, and never hangs the game.


## Runs [param work] on a worker while frames go on, and returns what it returned.
func _on_worker(work: Callable) -> Variant:
	var results := []
	var task := WorkerThreadPool.add_task(func() -> void: results.append(work.call()))
	while not WorkerThreadPool.is_task_completed(task):
		await frames(1)
	WorkerThreadPool.wait_for_task_completion(task)
	return results[0]


func _start() -> PackedInt64Array:
	stage([box(Vector3(1, 3, 20), Vector3(0, 1.5, 0))])
	add_target(Vector3(15, 0, 0))
	world.auto_step = true
	return group.spawn_many(level.get_random_points(300))


func test_a_worker_finds_routes_and_queries_while_the_world_ticks() -> void:
	_start()
	var ends := [Vector3(-10, 0, 0), Vector3(10, 0, 0)]
	var route := group.find_route(ends[0], ends[1])
	check(route.size() > 2)
	var ask := func() -> int:
		var right := 0
		var until := world.get_tick() + 200
		while world.get_tick() < until:
			if group.find_route(ends[0], ends[1]) != route or world.query_radius(Vector3.ZERO, 100).size() != 300:
				return -1
			right += 1
			OS.delay_usec(20)
		return right
	for is_background: bool in [false, true]:
		world.background_ticks = is_background
		check(await _on_worker(ask) > 0)


func test_a_call_that_needs_other_nodes_is_refused_on_a_worker() -> void:
	var ids := _start()
	var saved := world.save_state()
	var speed := group.speed
	var calls: Array[Callable] = [
		world.step,
		level.bake,
		world.update_drawing,
		world.load_state.bind(saved),
		world.flash.bind(ids),
		world.move_to_node.bind(ids, group),
		world.query_screen_rect.bind(Rect2()),
		world.set_tick_rate.bind(10),
		group.set_speed.bind(9.0),
		level.set_region_cost.bind(AABB(Vector3.ZERO, Vector3.ONE), 0),
	]
	for work: Callable in calls:
		await _on_worker(work)
		expect_error("only the main thread")
	same([group.speed, world.tick_rate], [speed, 60])


func test_a_world_outside_the_tree_can_be_built_on_a_worker() -> void:
	var build := func() -> int:
		var own := ThrongWorld3D.new()
		var members := ThrongGroup3D.new()
		own.add_child(members)
		members.spawn(Vector3.ZERO)
		own.step(2)
		var count := own.get_agent_count()
		own.free()
		return count
	same(await _on_worker(build), 1)
