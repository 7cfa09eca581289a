extends "../flat_case.gd"
## Spawners: their regions, rates and waves, across saves and replays.

var _log := []


func _spawner(properties: Dictionary) -> ThrongSpawner3D:
	var spawner := ThrongSpawner3D.new()
	spawner.name = "Gate"
	for property: String in properties:
		spawner.set(property, properties[property])
	spawner.wave_started.connect(func(wave: int) -> void: _log.append([world.get_tick(), wave]))
	spawner.finished.connect(func() -> void: _log.append([world.get_tick(), "finished"]))
	group.chases = false
	group.add_child(spawner)
	return spawner


func test_a_wave_appears_on_the_floor_of_its_region_that_leads_to_it() -> void:
	stage([box(Vector3(1, 1.5, 40), Vector3(4, 0.75, 0))])
	var spawner := _spawner(
		{"count": 150, "size": Vector3(20, 4, 10), "min_distance": 2.0, "rotation": Vector3(0, 0.5, 0)}
	)
	var heard := listen(spawner.spawned)
	group.separation = 0.0
	world.step(3)
	same([PackedInt64Array(heard), _log, spawner.is_finished()], [group.get_agents(), [[1, 1], [1, "finished"]], true])
	same(heard.size(), 150)
	for point: Vector3 in world.get_positions(heard):
		var own := spawner.to_local(point).abs()
		check(own.x < 10.5 and own.z < 5.5 and own.length() > 1.5 and point.x < 4.5, str(point))


func test_waves_keep_their_rate_and_their_times() -> void:
	stage()
	var timing := {"count": 10, "rate": 20.0, "waves": 3, "wave_growth": 5, "delay": 1.0, "wave_interval": 2.0}
	var spawner := _spawner(timing)
	world.step(60)
	same(world.get_agent_count(), 0)
	world.step(16)
	same(world.get_agent_count(), 6)
	world.step(600)
	# A wave of n takes 3 * (n - 1) ticks, and 120 pass between waves.
	same([world.get_agent_count(), _log], [45, [[61, 1], [208, 2], [370, 3], [427, "finished"]]])
	spawner.restart()
	spawner.enabled = false
	world.step(200)
	same([spawner.get_wave(), spawner.is_finished()], [0, false])
	spawner.enabled = true
	world.step(61)
	same(spawner.get_wave(), 1)


func test_limits_hold_a_wave_back_and_lose_nobody() -> void:
	stage()
	var spawner := _spawner({"count": 30, "max_alive": 20, "waves": 0, "wave_interval": 0.5, "waits_for_deaths": true})
	world.step(100)
	same(world.get_agent_count(), 20)
	world.damage(group.get_agents().slice(0, 15), 1000.0)
	world.step(100)
	same([world.get_agent_count(), spawner.get_wave()], [15, 1])
	world.despawn(group.get_agents())
	world.max_agents = 7
	world.step(31)
	same([world.get_agent_count(), spawner.get_wave()], [7, 2])
	world.step(5)
	expect_error("the world has max_agents")


func test_100_000_come_over_several_ticks() -> void:
	world = ThrongWorld3D.new()
	group = ThrongGroup3D.new()
	world.auto_step = false
	world.add_child(group)
	add_child(world)
	_spawner({"count": 100_000, "size": Vector3(500, 1, 500)})
	world.step(24)
	same(world.get_agent_count(), 24 * 4096)
	world.step()
	same(world.get_agent_count(), 100_000)


func test_a_save_and_a_replay_have_the_same_future() -> void:
	stage()
	var spawner := _spawner({"count": 20, "rate": 7.0, "waves": 0, "wave_interval": 1.0})
	world.step(100)
	var saved := world.save_state()
	world.start_recording()
	world.step(300)
	var future := [world.get_checksum(), spawner.get_wave()]
	var replay := world.stop_recording()
	same(world.load_state(saved), OK)
	same(world.get_load_report().added, PackedStringArray())
	world.step(300)
	same([world.get_checksum(), spawner.get_wave()], future)
	same(world.play_replay(replay), OK)
	world.step(300)
	same(world.get_checksum(), future[0])


func test_flyers_appear_in_the_air_over_the_floor() -> void:
	stage()
	group.movement = ThrongGroup3D.MOVEMENT_FLY
	_spawner({"size": Vector3(60, 8, 60)})
	world.step()
	var is_aloft := func(point: Vector3) -> bool: return point.y > -0.1 and absf(point.x) < 21.0
	same(Array(world.get_positions(world.get_agents())).filter(is_aloft).size(), 100)


func test_a_save_in_a_background_tick_keeps_the_signals() -> void:
	stage()
	_spawner({"delay": 0.05})
	world.tick_rate = 10
	world.background_ticks = true
	world.auto_step = true
	while world.get_agent_count() == 0:
		await frames(1)
	same(_log, [])
	var saved := world.save_state()
	world.auto_step = false
	same(world.load_state(saved), OK)
	world.step(3)
	same(_log.map(func(entry: Array) -> Variant: return entry[1]), [1, "finished"])
	same(world.get_agent_count(), 100)


func test_a_spawner_that_cannot_spawn_says_why_once() -> void:
	stage([], false)
	var spawner := _spawner({"position": Vector3(0, 30, 0)})
	world.step(50)
	expect_error("press Bake Level")
	spawner.free()
	level.bake()
	spawner = _spawner({"position": Vector3(0, 30, 0)})
	world.step(100)
	expect_error("its region has no floor")
	spawner.position = Vector3.ZERO
	world.step(31)
	same(world.get_agent_count(), 100)
	spawner.count = 0
	expect_error("count is 0")
	spawner.size = Vector3(NAN, 1, 1)
	expect_error("each part of size")
	spawner.reparent(world)
	world.step(2)
	expect_error("it has no group")


func test_in_2d_it_works_in_pixels_and_keeps_off_screen() -> void:
	flat_stage(open_rows(200, 100), 16.0)
	folk.chases = false
	var spawner := ThrongSpawner2D.new()
	spawner.group = folk
	spawner.position = Vector2(1000, 500)
	flat.add_child(spawner)
	same(spawner.size, Vector2(320, 320))
	spawner.off_screen = true
	spawner.position = get_viewport().get_visible_rect().get_center()
	spawner.size = Vector2(20, 20)
	flat.step(29)
	expect_error("all of its region is on screen")
	spawner.position = Vector2(1000, 500)
	spawner.size = Vector2(2000, 1000)
	flat.step(3)
	same(flat.get_agent_count(), 100)
	for point: Vector2 in flat.get_positions(flat.get_agents()):
		check(Rect2(-16, -16, 2032, 1032).has_point(point) and not get_viewport().get_visible_rect().has_point(point))
