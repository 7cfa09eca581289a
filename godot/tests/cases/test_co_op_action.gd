extends "../peers/wired_case.gd"
## Types, changes of group, scales, fog, goods and access reach both kinds of client.


func test_clients_follow_a_charm_and_ask_for_typed_damage() -> void:
	start_host()
	var prepare := func(game: Game) -> void:
		game.group.chases = false
		game.group.resistances = {"fire": 0.5}
		game.add("Group", "Pets", {"team": 0, "resistances": {"fire": 0.5}})
		game.world.fog_teams = [0]
	prepare.call(host)
	var ids := host.crowd(40)
	var clients := await join_both(prepare)
	host.world.set_group(ids.slice(0, 5), host.world.get_node("Pets"))
	host.world.follow(ids.slice(1, 4), ids[0], 3.0)
	host.world.attach([ids[4]], ids[0], Vector3.UP * 2.0)
	host.world.set_scales([ids[9]], [2.5], true)
	host.world.leap([ids[20]], [host.at(10, 20)])
	for client: Game in clients:
		client.world.damage([ids[6]], 20, 0, "fire")
		client.world.follow(ids, ids[0], 1.0)
		expect_error("only the host")
	await frames(120)
	await agree(clients)
	same(host.world.get_healths([ids[6]])[0], 80.0)
	for client: Game in clients:
		same(client.world.get_node("Pets").get_agents(), ids.slice(0, 5))
		same([client.world.get_scales([ids[9]])[0], client.heard("hits_dealt", 3)], [2.5, ["fire", "fire"]])
		same(client.world.get_fog_states([host.at(12, 12), host.at(38, 38)]), PackedInt32Array([2, 0]))


func test_clients_follow_loads_heaps_habits_and_locks() -> void:
	start_host()
	var prepare := func(game: Game) -> void:
		var life := ThrongBehavior.new()
		life.add_state("idle", ThrongState.ACTION_WAIT)
		life.add_state("hauling", ThrongState.ACTION_HAUL, {"kind": "ground", "other_kind": "store", "job_priority": 1})
		game.group.behavior = life
	prepare.call(host)
	var ids := host.crowd(6)
	var clients := await join_both(prepare)
	var store: PackedInt64Array = host.world.add_sites("store", [host.at(20, 12)], {"accepts": ["wood"]})
	host.level.set_door_access(host.door, 2)
	host.level.set_region_speed(AABB(Vector3(30, -1, 30), Vector3(4, 2, 4)), 0.5)
	host.world.set_access([ids[0]], 2)
	host.world.set_priorities([ids[0]], {"hauling": 0})
	host.world.set_timetable([ids[0]], {3: "work"})
	for good: String in ["wood", "coin", "salt"]:
		host.world.add_carried([ids[0]], good, 30)
	host.world.drop_goods([ids[0]], "wood")
	await frames(330)
	await agree(clients)
	var describe := func(game: Game) -> Array:
		var habits := [game.world.get_access(ids), game.world.get_priorities(ids[0]), game.world.get_timetable(ids[0])]
		var goods := Array(ids).map(func(id: int) -> Dictionary: return game.world.get_agent_info(id).goods)
		var stocks: PackedFloat64Array = game.world.get_stocks(game.world.get_sites(), "wood")
		var locks := [game.level.get_door_access(game.door), game.level.get_speed(game.at(32, 32))]
		return [habits, goods, stocks, locks, game.heard("heaps_appeared")]
	check(host.world.get_stocks(store, "wood")[0] > 0.0 and host.heard("heaps_appeared").size() == 1)
	for client: Game in clients:
		same(describe.call(client), describe.call(host))
