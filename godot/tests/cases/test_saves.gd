extends "../flat_case.gd"
## Saving, loading and replaying a world of nodes.

const Process := preload("../peers/process.gd")
const Rigs := preload("../rigs.gd")
const SAMPLES := "res://tests/samples/"


## A small siege. Every node but the second group has a name.
func _siege() -> void:
	flat_stage(open_rows(20, 12))
	folk.attack_kind = ThrongGroup2D.ATTACK_MELEE
	folk.fields = {"gold": 1}
	var nodes := {
		"Keep": [ThrongTarget2D.new(), at(18, 6)],
		"Arrows": [ThrongProjectiles2D.new(), Vector2.ZERO],
		"Tower": [ThrongTower2D.new(), at(16, 2)],
		"Gate": [ThrongObstacle2D.new(), at(12, 6)],
		"Well": [ThrongSite2D.new(), at(15, 10)],
	}
	nodes.Well[0].kind = "store"
	nodes.Tower[0].projectiles = nodes.Arrows[0]
	for key: String in nodes:
		nodes[key][0].name = key
		nodes[key][0].position = nodes[key][1]
		flat.add_child(nodes[key][0])


func _fight() -> PackedInt64Array:
	var ids := folk.spawn_many(range(30).map(func(i: int) -> Vector2: return at(i % 5, i % 11)))
	flat.set_tints(ids.slice(0, 1), [Color.RED])
	flat.set_values(ids.slice(0, 1), "gold", [9])
	flat.add_stock(flat.get_node("Well").get_site_id(), "water", 5)
	ground.set_cell_cost(Vector2i(9, 6), 0)
	flat.step(70)
	return ids


func _future() -> int:
	flat.step(120)
	return flat.get_checksum()


## For another process.
func resume(path: String) -> int:
	_siege()
	return _future() if flat.load_from_file(path) == OK else 0


func test_another_process_that_loads_a_file_has_the_same_future() -> void:
	_siege()
	_fight()
	var path := "user://siege_%d.sav" % OS.get_process_id()
	same(flat.save_to_file(path), OK)
	var other := Process.new(["--script", "res://tests/peers/resume.gd", "--", path])
	add_child(other)
	same([await other.ending(), other.said("future"), other.complaints()], [0, [str(_future())], []])
	DirAccess.remove_absolute(path)


func test_a_new_scene_that_loads_a_file_has_the_same_future() -> void:
	_siege()
	var ids := _fight()
	same(flat.save_to_file("user://siege.sav"), OK)
	var wanted := _future()
	flat.free()
	_siege()
	same(flat.load_from_file("user://siege.sav"), OK)
	same(flat.get_load_report(), {"exact": true, "missing": PackedStringArray(), "added": PackedStringArray()})
	same([folk.get_agents(), flat.get_tints(ids)[0], ground.get_cell_cost(Vector2i(9, 6))], [ids, Color.RED, 0])
	same(flat.get_stocks([flat.get_node("Well").get_site_id()], "water")[0], 5.0)
	var fired := []
	flat.get_node("Tower").fired.connect(func(victim: int, _at: Vector2) -> void: fired.append(victim))
	same(_future(), wanted)
	check(fired.size() > 0, "the tower's node hears of its shots")
	same([flat.get_key(folk), flat.get_key(flat.get_node("Gate"))], ["ThrongGroup2D#1", "Gate"])
	same(Array(DirAccess.get_files_at("user://")).filter(func(file: String) -> bool: return file.ends_with(".tmp")), [])


func test_a_save_loads_into_a_changed_game_and_names_what_does_not_match() -> void:
	_siege()
	var ids := _fight()
	var bytes := flat.save_state()
	flat.free()
	_siege()
	folk.max_health = 40
	folk.fields = {"fame": 2, "gold": 0}
	var tower := flat.get_node("Tower")
	flat.remove_child(tower)
	flat.get_node("Gate").free()
	var newcomers := ThrongGroup2D.new()
	newcomers.name = "Wolves"
	flat.add_child(newcomers)
	same(flat.load_state(bytes), OK)
	expect_error("no node has the key Gate, Tower")
	same(flat.get_load_report().added, PackedStringArray(["Wolves"]))
	same([flat.get_healths(ids)[0], flat.get_values(ids, "gold")[0], flat.get_values(ids, "fame")[0]], [40.0, 9.0, 2.0])
	check(newcomers.spawn(at(1, 1)) not in ids)
	flat.add_child(tower)
	same(flat.get_load_report().missing, PackedStringArray(["Gate"]))
	check(not flat.is_reachable(at(0, 0), at(12, 6)))
	flat.discard_unmatched()
	check(flat.is_reachable(at(0, 0), at(12, 6)) and flat.get_load_report().missing.is_empty())


func test_bad_data_is_refused_and_a_handler_may_load() -> void:
	_siege()
	var ids := _fight()
	var bytes := flat.save_state()
	var before := flat.get_checksum()
	same(flat.load_state(bytes.slice(0, -1)), ERR_INVALID_DATA)
	expect_error("cut short")
	same(flat.load_from_file("user://no such file"), ERR_FILE_CANT_READ)
	expect_error("cannot be opened")
	same(flat.save_to_file("user://no such folder/a"), ERR_FILE_CANT_WRITE)
	expect_error("cannot be written")
	same(flat.play_replay(bytes), ERR_INVALID_DATA)
	expect_error("other kind")
	stage()
	same(world.load_state(bytes), ERR_INVALID_DATA)
	expect_error("another level")
	same(flat.get_checksum(), before)
	flat.agents_damaged.connect(flat.load_state.bind(bytes).unbind(3), CONNECT_ONE_SHOT)
	var dead := listen(flat.agents_died)
	flat.damage(ids, 1000)
	flat.step()
	same([flat.get_checksum(), dead], [before, []])


func test_a_replay_ends_with_the_calls_after_its_last_tick() -> void:
	# With the shorter interval, the last tick has a snapshot.
	for interval: float in [60.0, 0.01]:
		stage()
		var ids := group.spawn_many(level.get_random_points(3))
		world.start_recording(interval)
		world.step(10)
		world.damage(ids, 10)
		var wanted := [PackedFloat32Array([90, 90, 90]), world.get_checksum()]
		same(world.play_replay(world.stop_recording()), OK)
		var seen := []
		var look := func() -> void: seen.append(world.get_healths(ids)[0])
		world.ticked.connect(look.unbind(1))
		world.replay_finished.connect(look)
		world.step(12)
		same(seen.slice(-2), [100.0, 90.0])
		same([world.get_healths(ids), world.get_checksum()], wanted)
		world.seek_replay(9)
		same(world.get_healths(ids)[0], 100.0)
		world.seek_replay(10)
		same([world.get_healths(ids), world.get_checksum()], wanted)
		world.free()


func test_a_replay_brings_the_same_signals_seeks_and_hands_the_world_back() -> void:
	_siege()
	flat.start_recording(1)
	var hurt := listen(flat.agents_damaged)
	var ids := _fight()
	var middle := flat.get_checksum()
	flat.get_node("Keep").position = at(18, 1)
	flat.get_node("Gate").free()
	var end := _future()
	same(flat.save_recording("user://siege.rpl"), OK)
	same(flat.stop_recording(), FileAccess.get_file_as_bytes("user://siege.rpl"))
	flat.free()
	_siege()
	same(flat.play_replay_file("user://siege.rpl"), OK)
	var heard := listen(flat.agents_damaged)
	var ends := []
	flat.replay_finished.connect(func() -> void: ends.append(flat.get_tick()))
	folk.speed = 1
	flat.damage(ids, 1)
	expect_error("a replay is playing")
	flat.step(200)
	same([heard, ends, flat.get_checksum(), folk.get_agent_count()], [hurt, [190], end, flat.get_agent_count()])
	check(not hurt.is_empty() and not flat.is_authority())
	same(flat.get_node("Keep").get_tracked_position(), at(18, 1))
	same(flat.get_replay_info(), {"first_tick": 0, "last_tick": 190, "exact": true, "diverged": -1})
	flat.seek_replay(70)
	same(flat.get_checksum(), middle)
	flat.stop_replay()
	flat.step(60)
	check(flat.is_authority() and flat.get_velocities(ids)[0].length() < 30, "the group's own speed applies again")


func test_a_baked_town_with_a_door_and_a_swapped_agent() -> void:
	var door := box(Vector3(40, 3, 1), Vector3(0, 1.5, 0))
	door.collision_layer = 2
	stage([door], false)
	level.dynamic_mask = 2
	level.bake()
	add_target(Vector3(0, 0, 15))
	var ids := group.spawn_many([Vector3(0, 0, -9), Vector3(3, 0, -9)])
	level.set_door_open(door, true)
	var boss := Node3D.new()
	add_child(boss)
	world.swap_to_node(ids[1], boss)
	world.step(30)
	var bytes := world.save_state()
	level.set_door_open(door, false)
	world.swap_back(ids[1])
	world.load_state(bytes)
	world.step(400)
	check(position_of(ids[0]).z > 10 and position_of(ids[1]).z > 10)


## Run with THRONG_WRITE_SAMPLES set, it first writes those that are not there. A sample that is there never changes.
func test_the_samples_of_every_format_open() -> void:
	if OS.has_environment("THRONG_WRITE_SAMPLES"):
		_write_samples()
	_siege()
	same(flat.load_from_file(SAMPLES + "save_1.bin"), OK)
	var first := folk.get_agents().slice(0, 1)
	same([flat.get_tick(), folk.get_agent_count(), flat.get_values(first, "gold")[0]], [70, 30, 9.0])
	same([flat.get_tints(first)[0], ground.get_cell_cost(Vector2i(9, 6))], [Color.RED, 0])
	same(flat.play_replay_file(SAMPLES + "replay_1.bin"), OK)
	if not flat.get_replay_info().exact:
		expect_error("another version")
	flat.step(70)
	same([flat.get_tick(), folk.get_agent_count()], [70, 30])
	stage([], false)
	level.data = load(SAMPLES + "level_1.res")
	check(absf(level.get_floor_area() - 1600) < 1 and not level.is_bake_stale())
	var model: ThrongModel = load(SAMPLES + "model_1.res")
	check(model._get_vertices("attack", 0.5)[0].distance_to(Rigs.lopsided_model()._get_vertices("attack", 0.5)[0]) < 0.01)


func _write_samples() -> void:
	_siege()
	stage()
	flat.start_recording(1)
	_fight()
	var writers := {
		"save_1.bin": flat.save_to_file,
		"replay_1.bin": flat.save_recording,
		"level_1.res": func(path: String) -> void: ResourceSaver.save(level.data, path),
		"model_1.res": func(path: String) -> void: ResourceSaver.save(Rigs.lopsided_model(), path),
	}
	for file: String in writers:
		if not FileAccess.file_exists(SAMPLES + file):
			writers[file].call(SAMPLES + file)
	flat.free()
	world.free()


func test_nodes_of_one_name_that_are_made_again_get_the_same_keys() -> void:
	stage()
	for turn: int in 2:
		var holders := [Node3D.new(), Node3D.new(), Node3D.new()]
		var keys := []
		for holder: Node3D in holders:
			var tower := ThrongTower3D.new()
			tower.name = "Tower"
			holder.add_child(tower)
			world.add_child(holder)
			keys.append(world.get_key(tower))
		same(keys, ["Tower", "Tower#2", "Tower#3"])
		for holder: Node3D in holders:
			holder.free()


func test_a_load_frees_the_scene_of_an_agent_that_was_swapped_since() -> void:
	stage()
	var id := group.spawn(Vector3.ZERO)
	var save := world.save_state()
	var scene := PackedScene.new()
	var boss := Node3D.new()
	scene.pack(boss)
	boss.free()
	boss = world.swap_to_scene(id, scene)
	same(world.load_state(save), OK)
	check(boss.is_queued_for_deletion() and world.get_agent_node(id) == null)
