extends "../case.gd"
## A game that builds and demolishes: obstacles across loads and scenes, and what is reported of a map that cannot work.

const WEST := Vector3(-9, 0, 0)
const EAST := Vector3(9, 0, 0)


func _gate(title := "") -> ThrongObstacle3D:
	var gate := ThrongObstacle3D.new()
	if title:
		gate.name = title
	gate.size = Vector3(1, 6, 40)
	gate.position.y = 3
	world.add_child(gate)
	return gate


func _dungeon() -> void:
	var walls: Array[Node] = []
	for side: float in [-5.0, 5.0]:
		walls.append(box(Vector3(0.5, 4, 10.5), Vector3(side, 2, 0)))
		walls.append(box(Vector3(10.5, 4, 0.5), Vector3(0, 2, side)))
	stage(walls)


func test_a_gate_that_is_disabled_leaves_no_wall_after_a_load() -> void:
	stage()
	for title: String in ["Gate", ""]:
		var gate := _gate(title)
		var shut := world.save_state()
		gate.enabled = false
		var open := world.save_state()
		for saved: PackedByteArray in [shut, open]:
			same(world.load_state(saved), OK)
			check(world.is_reachable(WEST, EAST))
			same(world.get_load_report().added, PackedStringArray())
		gate.enabled = true
		check(not world.is_reachable(WEST, EAST))
		gate.free()
		check(world.is_reachable(WEST, EAST))


func test_obstacles_go_and_come_with_their_branch() -> void:
	stage()
	var gate := _gate()
	world.remove_child(gate)
	check(world.is_reachable(WEST, EAST))
	world.add_child(gate)
	remove_child(world)
	add_child(world)
	check(not world.is_reachable(WEST, EAST))
	remove_child(world)
	gate.free()
	add_child(world)
	check(world.is_reachable(WEST, EAST))
	same(world.get_load_report().missing, PackedStringArray())


func test_an_obstacle_with_no_level_is_reported_once() -> void:
	stage()
	level.free()
	_gate()
	world.step(3)
	expect_error("add a ThrongLevel3D")


func test_random_points_can_be_asked_for_round_a_point() -> void:
	_dungeon()
	var is_inside := func(point: Vector3) -> bool: return maxf(absf(point.x), absf(point.z)) < 5.0
	for place: Vector3 in [Vector3(0, 1.5, 0), EAST, Vector3(4.7, 0, 4.7)]:
		var inside := Array(level.get_random_points(200, 1, place)).filter(is_inside).size()
		same(inside, 200 if is_inside.call(place) else 0)
	same(Array(level.get_random_points(200)).filter(is_inside).size(), 0)
	same(level.get_random_points(5, 0, Vector3(500, 0, 0)).size(), 0)
	expect_error("no floor")


func test_a_spawn_that_can_never_arrive_is_warned_of() -> void:
	_dungeon()
	add_target(Vector3.ZERO)
	var inmates := ThrongGroup3D.new()
	world.add_child(inmates)
	inmates.spawn_many(level.get_random_points(20, 0, Vector3.ZERO))
	group.spawn_many(level.get_random_points(50))
	world.step(300)
	expect_error("none of the 50 agents")


func test_agents_too_far_out_for_their_speed_are_warned_of() -> void:
	stage()
	level.free()
	var limit := group.speed / world.tick_rate * (1 << 21)
	var id := group.spawn(Vector3(0.98 * limit, 0, 0))
	world.move_to([id], position_of(id) + Vector3(20, 0, 0))
	var start := position_of(id)
	world.step(180)
	check(absf(position_of(id).x - start.x - 3.0 * group.speed) < 0.6 * group.speed, str(position_of(id) - start))
	check(errors.is_empty())
	world.teleport([id], [Vector3(0, 0, -1.1 * limit)])
	expect_error("from the origin")


func test_a_name_for_each_bullet_uses_nothing_up() -> void:
	stage()
	var id := group.spawn(Vector3.ZERO)
	for bullet: int in 17_000:
		world.hit([id], 0.0, "bullet %d" % bullet, 0.1)
	same(world.hit([id], 0.0, "bullet 5", 0.1).size(), 0)
	check(world.add_sites("mine", [EAST])[0] != 0)


func test_a_rebake_adds_little_to_a_recording_and_is_played() -> void:
	var hills := HeightMapShape3D.new()
	hills.map_width = 41
	hills.map_depth = 41
	hills.map_data = range(41 * 41).map(func(index: int) -> float: return 0.2 + 0.2 * sin(index * index))
	var wall := box(Vector3(1, 3, 2), Vector3(0, 1.5, 0))
	stage([body_with(hills), wall])
	world.start_recording()
	var before := world.stop_recording().size()
	world.start_recording()
	wall.free()
	level.rebake_region(AABB(Vector3(-2, -1, -2), Vector3(4, 5, 4)))
	world.step()
	var recording := world.stop_recording()
	check(recording.size() - before < 5000, str(recording.size() - before))
	same(world.play_replay(recording), OK)
	world.step()
	same([world.get_replay_info().diverged, level.get_cost(Vector3(0, 1, 0))], [-1, 1])


func test_a_path_is_read_as_it_was_written() -> void:
	stage()
	DirAccess.make_dir_recursive_absolute("user://slots")
	for again: int in 2:
		same(world.save_to_file("user://slots\\one.sav"), OK)
	same(world.load_from_file("user://slots\\one.sav"), OK)
	same(DirAccess.get_files_at("user://slots"), PackedStringArray(["one.sav"]))
	DirAccess.remove_absolute("user://slots/one.sav")
	DirAccess.remove_absolute("user://slots")
