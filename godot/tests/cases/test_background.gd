extends "../peers/wired_case.gd"
## Ticks in the background. These run at a fixed frame rate, so a frame takes each tick when it is due.

var _deaths := []
var _hashes := {}


func _start(is_background: bool) -> PackedInt64Array:
	stage()
	world.threads = 2
	world.tick_rate = 20
	var ids := group.spawn_many(level.get_random_points(1500))
	world.agents_died.connect(func(dead: PackedInt64Array, _at: Variant, _by: Variant) -> void: _deaths.append_array(dead))
	world.background_ticks = is_background
	world.auto_step = true
	return ids


func _play(tick: int, target: ThrongTarget3D) -> void:
	target.position = Vector3(15, 0, 0).rotated(Vector3.UP, tick * 0.03)
	world.damage(world.query_radius(target.position, 3), 40)
	group.spawn_many(level.get_random_points(3, tick))
	_hashes[tick] = world.get_checksum()


func test_the_same_calls_from_a_ticks_signals_give_the_same_hashes() -> void:
	var runs := []
	for is_background: bool in [false, true]:
		_hashes = {}
		_deaths = []
		_start(is_background)
		var target := add_target(Vector3.ZERO)
		world.ticked.connect(_play.bind(target))
		await until(func() -> bool: return _hashes.has(60), "60 ticks have run")
		runs.append([range(1, 61).map(func(tick: int) -> int: return _hashes[tick]), _deaths])
		target.free()
		world.free()
	same(runs[1], runs[0])
	check(runs[0][1].size() > 20)


func test_common_calls_are_served_by_the_last_tick_and_act_after_the_next() -> void:
	var ids := _start(true)
	add_target(Vector3.ZERO)
	await world.ticked
	await frames(1)
	var tick := world.get_tick()
	var places := world.get_positions(ids)
	world.damage(ids.slice(0, 5), 1000)
	world.move_to(ids.slice(5, 9), Vector3(9, 0, 9))
	world.teleport([ids[9]], [Vector3(19, 0, 19)])
	same([world.hit([ids[10]], 1, "axe", 9).size(), world.hit([ids[10]], 1, "axe", 9).size()], [1, 0])
	var born := group.spawn_many([Vector3(1, 0, 1), Vector3(900, 0, 0), Vector3(2, 0, 2)])
	expect_error("1 of 3 were refused")
	world.set_tints([born[0]], [Color.RED])
	group.speed = 3
	check(born[2] in world.query_radius(Vector3(2, 0, 2), 0.1) and position_of(born[0]) == Vector3(1, 0, 1))
	check(world.is_reachable(Vector3.ZERO, Vector3(5, 0, 5)) and group.get_spawn_points(Vector3.ZERO, 4, 2, 9).size() == 4)
	# Had any of those waited, the tick would have been counted.
	same([world.get_tick(), world.get_positions(ids), world.is_alive(ids[0])], [tick, places, true])

	await world.ticked
	same([world.get_tick(), world.is_alive(ids[0]), world.get_healths([ids[10]])[0]], [tick + 1, false, 99.0])
	same([position_of(born[2]), position_of(ids[9])], [Vector3(2, 0, 2), Vector3(19, 0, 19)])
	same([world.get_tints([born[0]])[0], world.get_agent_count()], [Color.RED, 1497])
	await world.ticked
	same(_deaths, Array(ids.slice(0, 5)))


func test_a_queued_call_that_is_refused_is_named() -> void:
	var ids := _start(true)
	await frames(5)
	world.damage(ids, NAN)
	await world.ticked
	expect_error("damage: ")
	same(world.get_healths(ids).count(100), 1500)


func test_ids_that_are_given_out_meanwhile_stay_free_while_agents_die_and_drop() -> void:
	var ids := _start(true)
	var gems := ThrongGroup3D.new()
	gems.pickup = true
	world.add_child(gems)
	group.drops = gems
	world.despawn(ids.slice(1400))
	world.burn(ids.slice(0, 600), 100, 9)
	world.start_recording(1)
	var born := PackedInt64Array()
	for frame: int in 120:
		world.despawn([ids[1000 + frame]])
		born.append_array(group.spawn_many(level.get_random_points(4, frame)))
		await frames(1)
	world.paused = true
	check(Array(born).all(world.is_alive))
	same([gems.get_agent_count(), group.get_agent_count()], [600, 1400 - 600 - 120 + 480])

	world.step(2)
	var wanted := world.get_checksum()
	same(world.play_replay(world.stop_recording()), OK)
	world.step(100)
	same([world.get_checksum(), world.get_replay_info().diverged], [wanted, -1])


func test_a_call_that_waits_moves_nothing_on_screen_and_loses_no_signal() -> void:
	var ids := _start(true)
	world.despawn(ids.slice(2))
	world.teleport(ids.slice(0, 1), [Vector3(-19, 0, 0)])
	add_target(Vector3(19, 0, 0))
	await frames(60)
	world.damage([ids[1]], 1000)
	var ticks := []
	world.ticked.connect(ticks.append)
	for frame: int in 30:
		var before := world.get_drawn_positions(ids)[0].x
		if frame % 4 == 0:
			world.save_state()
		await frames(1)
		check(absf(world.get_drawn_positions(ids)[0].x - before - 4.0 / 60.0) < 0.005)
	same([ticks, _deaths], [range(ticks[0], ticks[0] + 10), [ids[1]]])


func test_pausing_loading_and_freeing_in_the_middle_of_a_tick() -> void:
	var ids := _start(true)
	add_target(Vector3.ZERO)
	await frames(10)
	var bytes := world.save_state()
	var saved := [world.get_tick(), world.get_checksum()]
	await frames(10)
	world.despawn(ids.slice(0, 10))
	world.paused = true
	same(world.get_agent_count(), 1490)
	world.paused = false
	await frames(10)
	world.damage(ids, 1000)
	world.load_state(bytes)
	same([world.get_tick(), world.get_checksum()], saved)
	await frames(10)
	same([world.get_agent_count(), _deaths], [1500, []])
	world.free()


func test_a_host_and_an_exact_client_both_tick_in_the_background() -> void:
	start_host()
	var prepare := func(game: Game) -> void:
		game.world.background_ticks = true
		game.add_player(1, game.at(30, 30))
	prepare.call(host)
	host.world.tick_rate = 20
	var ids := host.crowd(200)
	var clients := await join_both(prepare)
	var born := []
	for round: int in 10:
		clients[0].world.damage([ids[round]], 1000)
		clients[0].arrows.fire(host.at(5, 35, 1), host.at(1, 0))
		host.world.damage([ids[10 + round]], 1000)
		born.append_array(host.crowd(2))
		await frames(7)
	await frames(30)
	await agree(clients)
	for game: Game in clients + [host]:
		same(_sorted(game.heard("agents_died")), _sorted(ids.slice(0, 20)))
	same(clients[0].heard("agents_added").slice(-20), born)


func test_a_hit_on_every_frame_names_its_victim_whenever_it_lands() -> void:
	var victim := _start(true).slice(0, 1)
	var named := 0
	for frame: int in 100:
		await frames(1)
		named += world.hit(victim, 1, "aura", 0.25).size()
	world.paused = true
	check(named >= 6)
	same(world.get_healths(victim)[0], 100.0 - named)


func test_a_new_agent_is_in_no_band_until_its_behaviour_has_started() -> void:
	_start(true)
	var farmers := ThrongGroup3D.new()
	farmers.behavior = ThrongBehavior.farmer()
	world.add_child(farmers)
	await frames(10)
	farmers.spawn(Vector3.ZERO)
	same([farmers.count_agents(), farmers.count_agents("", "", "food", "starving")], [1, 0])


func test_a_save_keeps_the_signals_of_a_tick_that_it_waited_for() -> void:
	var ids := _start(true)
	await world.ticked
	world.damage(ids.slice(0, 3), 1000)
	await frames(1)
	world.paused = true
	var bytes := world.save_state()
	same(_deaths, [])
	world.load_state(bytes)
	world.step()
	same(_deaths, Array(ids.slice(0, 3)))


func test_a_save_in_the_middle_of_a_tick_has_the_same_future_under_rules_in_ticked() -> void:
	var ids := _start(true)
	var sums := {}
	world.ticked.connect(func(tick: int) -> void:
		world.damage([ids[0]], 1)
		sums.get_or_add(tick, []).append(world.get_checksum()))
	await frames(10)
	var bytes := world.save_state()
	var saved := world.get_tick()
	await frames(20)
	world.load_state(bytes)
	await frames(20)
	for tick: int in range(saved, saved + 5):
		same(sums[tick], [sums[tick][0], sums[tick][0]])


func test_a_pause_from_a_ticks_signal_ends_the_frames_ticks() -> void:
	for is_background: bool in [false, true]:
		for pauses_tree: bool in [false, true]:
			_start(is_background)
			world.tick_rate = 60
			world.time_scale = 4
			var paused: Object = world.get_tree() if pauses_tree else world
			world.ticked.connect(func(tick: int) -> void: paused.paused = paused.paused or tick == 10)
			await frames(10)
			same(world.get_tick(), 10)
			paused.paused = false
			await frames(2)
			check(world.get_tick() > 10)
			world.free()


func test_a_step_after_pausing_runs_a_new_tick() -> void:
	var ids := _start(true)
	await frames(10)
	world.paused = true
	var tick := world.get_tick()
	world.damage(ids.slice(0, 1), 1000)
	world.step()
	same([world.get_tick(), _deaths], [tick + 1, [ids[0]]])
