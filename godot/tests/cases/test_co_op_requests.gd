extends "../peers/wired_case.gd"
## What a client may ask of its host. Client 2 is exact and client 3 is corrected.


## Each call that is a request, with what the host is to be told of it. The source is that of [param peer].
func _requests(client: Game, ids: PackedInt64Array, peer: int) -> Array:
	var own := client.world
	var center: Variant = client.at(20, 20)
	var way: Variant = client.at(1, 0) / client.unit
	var reach := 2 * client.unit
	var effect := {"action": "effect", "ids": ids, "slow": 0.0, "stun_time": 0.0, "burn": 0.0}
	var blast := {"center": center, "radius": reach, "amount": 4.0, "source": peer}
	var shot := {"action": "fire", "projectiles": host.arrows, "team": 0, "source": peer}
	var hurt := {"ids": ids, "amount": 2.0, "source": peer}
	var all := [
		[own.damage.bind(ids, 2, 555), hurt.merged({"action": "damage"})],
		[own.hit.bind(ids, 2, "aura", 0.25), hurt.merged({"action": "hit", "weapon": "aura", "delay": 0.25})],
		[own.slow.bind(ids, 0.5, 2), effect.merged({"slow": 0.5, "slow_time": 2.0}, true)],
		[own.stun.bind(ids, 0.5), effect.merged({"stun_time": 0.5}, true)],
		[own.burn.bind(ids, 1, 0.5), effect.merged({"burn": 1.0, "burn_time": 0.5, "source": peer}, true)],
		[own.apply_impulse.bind(ids, client.at(1, 0)), {"action": "impulse", "ids": ids, "velocity": client.at(1, 0)}],
		[own.damage_radius.bind(center, reach, 4), blast.merged({"action": "damage_radius"})],
		[own.explode.bind(center, reach, 4, reach), blast.merged({"action": "explode", "speed": reach})],
		[
			own.apply_radial_impulse.bind(center, reach, reach),
			{"action": "radial_impulse", "center": center, "radius": reach, "speed": reach, "lift": 0.0}
		],
		[client.arrows.fire.bind(center, way), shot.merged({"origins": [center], "directions": [way]})],
		[client.arrows.fire_many.bind([center], [way, -way]), shot.merged({"directions": [way, -way]})],
	]
	if client.door:
		all.append([client.level.set_door_open.bind(client.door, true), {"action": "door", "door": host.door, "open": true}])
	return all


func _ask_for_everything(is_flat: bool) -> void:
	start_host(is_flat)
	host.crowd(3)
	var ids := host.living()
	host.group.spawn(host.at(20, 20.5))
	var clients := await join_both()
	var asked := []
	for grants: bool in [false, true]:
		host.replicator.request_filter = func(peer: int, request: Dictionary) -> bool:
			asked.append([peer, request])
			return grants
		for peer: int in [2, 3]:
			var actions := []
			for case: Array in _requests(games[peer], ids, peer):
				asked.clear()
				case[0].call()
				await until(func() -> bool: return not asked.is_empty(), "%s is asked for" % case[1])
				actions.append(case[1].action)
				same(asked.map(func(each: Array) -> int: return each[0]), [peer])
				for key: String in case[1] if asked else {}:
					var found: Variant = asked[0][1].get(key)
					same([key, Array(found) if case[1][key] is Array else found], [key, case[1][key]])
			await frames(60)
			same(games[peer].heard("request_refused"), actions)
			if grants:
				same(host.heard("request_granted").count(peer), actions.size())
				check(peer in host.heard("agents_damaged", 2).map(host.replicator.get_source_peer))
		if not grants:
			same([host.count("request_granted"), host.count("agents_damaged"), host.arrows.get_count()], [0, 0, 0])
			check(is_flat or not host.level.is_door_open(host.door))
	await agree(clients)
	same(clients[0].world.hit(ids, 1, "sword", 1), PackedInt64Array())


func test_every_request_is_told_credited_and_may_be_refused() -> void:
	await _ask_for_everything(false)


func test_every_request_is_told_credited_and_may_be_refused_in_2d() -> void:
	await _ask_for_everything(true)


func test_a_request_keeps_only_a_source_that_is_its_own() -> void:
	start_host()
	var players := {}
	var seat := func(game: Game) -> void:
		players[game] = [1, 2, 3].map(func(peer: int) -> Node: return game.add_player(peer, game.at(35, 30 + peer)))
	seat.call(host)
	var ids := host.crowd(4)
	var clients := await join_both(seat)
	for index: int in 2:
		var client := clients[index]
		client.world.damage([ids[2 * index]], 1000, players[client][1 + index].get_source())
		client.world.damage([ids[2 * index + 1]], 1000, players[client][0].get_source())
		await frames(30)
	await agree(clients)
	for game: Game in games.values():
		var sources := game.heard("agents_died", 2)
		same(sources, [players[game][1].get_source(), 2, players[game][2].get_source(), 3])
		same(sources.map(game.replicator.get_source_peer), [2, 2, 3, 3])
		same(game.replicator.get_source_peer(ids[0]), 0)


func test_other_writes_on_a_client_are_errors_and_change_nothing() -> void:
	start_host()
	var ids := host.crowd(5)
	var site: int = host.world.add_sites("store", [Vector3(30, 0, 30)])[0]
	var saved: PackedByteArray = host.world.save_state()
	var clients := await join_both()
	host.world.paused = true
	await agree(clients)
	for client: Game in clients:
		var own := client.world
		var before: int = own.get_checksum()
		for write: Callable in [
			client.group.spawn.bind(Vector3(9, 0, 9)),
			client.group.spawn_many.bind([Vector3(9, 0, 9)]),
			own.despawn.bind(ids),
			own.teleport.bind([ids[0]], [Vector3(9, 0, 9)]),
			own.heal.bind(ids, 1),
			own.move_to.bind(ids, Vector3(9, 0, 9)),
			own.hold_position.bind(ids),
			own.set_moving.bind(ids, false),
			own.set_agent_level.bind(ids, 2),
			own.set_hostile.bind(0, 1, false),
			own.skip_time.bind(1),
			own.set_time_of_day.bind(3),
			own.add_sites.bind("store", [Vector3(9, 0, 9)]),
			own.add_stock.bind(site, "ale", 1),
			own.remove_sites.bind([site]),
			own.load_state.bind(saved),
			own.start_recording,
			client.level.set_region_cost.bind(AABB(Vector3(8, -1, 8), Vector3.ONE * 3), 0),
			client.level.rebake_region.bind(AABB(Vector3(8, -1, 8), Vector3.ONE * 3)),
		]:
			write.call()
			check(errors.size() == 1 and ("host" in errors[0] or "client" in errors[0]), "%s: %s" % [write, errors])
			errors.clear()
		same(own.get_checksum(), before)
		own.set_tints(ids.slice(0, 1), [Color.RED])
		same([own.get_tints(ids)[0], host.world.get_tints(ids)[0]], [Color.RED, Color.WHITE])
	await agree(clients)
	same(host.count("request_granted"), 0)


func test_a_clients_nodes_send_nothing_and_change_nothing() -> void:
	start_host()
	var keep := func(game: Game) -> void: game.add("Target", "Keep", {"position": Vector3(30, 0, 30)})
	keep.call(host)
	host.crowd(40)
	var clients := await join_both(keep)
	for client: Game in clients:
		client.group.speed = 0.5
		client.group.max_health = 5
		client.arrows.damage = 1
		client.world.seed = 9
		client.world.tick_rate = 20
		client.world.get_node("Keep").position = Vector3(8, 0, 8)
		client.add("Obstacle", "Rock", {"position": Vector3(25, 0, 25), "size": Vector3(9, 3, 2)})
		client.add("Tower", "Tower", {"position": Vector3(20, 2, 15)})
		client.add("Site", "Well", {"position": Vector3(9, 0, 30)})
		client.add("Group", "Wolves")
	await frames(120)
	for client: Game in clients:
		same(client.world.get_node("Keep").get_tracked_position(), Vector3(30, 0, 30))
		client.world.get_node("Keep").free()
		client.arrows.free()
	await frames(60)
	await agree(clients)
	same([host.count("request_granted"), host.count("agents_damaged"), host.world.get_sites().size()], [0, 0, 0])
	same(host.world.get_node("Keep").get_tracked_position(), Vector3(30, 0, 30))
