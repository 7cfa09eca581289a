extends "../peers/wired_case.gd"
## Co-op within one process. Client 2 is exact and client 3 is corrected.


func _late_join(is_flat: bool) -> void:
	start_host(is_flat)
	var keep := func(game: Game) -> void: game.add_player(1, game.at(30, 30))
	keep.call(host)
	var ids := host.crowd(200)
	host.world.damage(ids.slice(0, 10), 1000)
	await frames(100)
	var clients := await join_both(keep)
	same([host.world.is_authority(), host.replicator.has_joined()], [true, false])
	same(_sorted(host.heard("peer_joined")), [2, 3])
	await agree(clients)
	var more := host.crowd(20)
	for batch: int in 5:
		host.world.damage(ids.slice(10 + batch * 10, 25 + batch * 10), 1000, 77)
		await frames(20)
	await agree(clients)
	for client: Game in clients:
		same([client.world.is_authority(), client.replicator.get_peers()], [false, PackedInt64Array([1])])
		same([client.count("joined"), client.count("world_loaded"), client.count("left")], [1, 1, 0])
		same(_sorted(client.heard("agents_died")), _sorted(ids.slice(10, 65)))
		same(client.heard("agents_died", 2).count(77), 55)
		same(_sorted(client.heard("agents_added").slice(-20)), _sorted(more))
		same(client.group.get_agent_count(), 155)
		check(client.replicator.get_stats().bytes_received > 0 and "ticks_buffered" in client.replicator.get_stats())
	same(clients[0].heard("agents_died", 1), host.heard("agents_died", 1).slice(10))
	same(host.replicator.get_stats(9), {})


func test_late_clients_get_the_world_and_each_death_once() -> void:
	await _late_join(false)


func test_late_clients_get_the_world_and_each_death_once_in_2d() -> void:
	await _late_join(true)


func test_a_line_that_loses_doubles_and_reorders() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var late := {}
	line = func(from: int, to: int, bytes: PackedByteArray) -> Array:
		var held: Array = late.get(Vector2i(from, to), [])
		late[Vector2i(from, to)] = [bytes] if random.randf() < 0.2 else []
		return ([] if random.randf() < 0.3 else [bytes]) + held
	start_host()
	var ids := host.crowd(100)
	var clients := await join_both()
	for index: int in 40:
		clients[index % 2].world.damage([ids[index]], 1000)
		clients[index % 2].world.damage([ids[99]], 1)
		await frames(2)
	await until(func() -> bool: return host.count("request_granted") >= 80, "all requests arrive")
	await frames(60)
	await agree(clients)
	same(host.world.get_healths([ids[99]])[0], 60.0)
	for client: Game in clients:
		same(_sorted(client.heard("agents_died")), _sorted(ids.slice(0, 40)))


func _tracked(targets: Array, place: Variant, what: String) -> void:
	var is_there := func(target: Node) -> bool: return target.get_tracked_position().distance_to(place) < 0.05 * host.unit
	await until(func() -> bool: return targets.all(is_there), what)


func _players(is_flat: bool) -> void:
	start_host(is_flat)
	host.group.attack_kind = ThrongGroup3D.ATTACK_CONTACT
	var clients := await join_both()
	for peer: int in [2, 3]:
		# The owner's node comes first for one player, and last for the other.
		var copies := {}
		for each: int in [2, 1, 3]:
			copies[each] = games[each].add_player(peer, host.at(8, 8))
			await frames(20)
		same(host.world.get_key(copies[1]), "Player@%d" % peer)
		copies[1].position = host.at(35, 8)
		copies[peer].position = host.at(10 * peer, 30)
		await _tracked(copies.values(), host.at(10 * peer, 30), "all have player %d where it says" % peer)
		for each: int in copies:
			games[each].record(copies[each], "attacked", "attacked")
		var id: int = host.group.spawn(host.at(10 * peer, 27))
		await until(func() -> bool: return games.values().all(_was_attacked), "all hear of the attack")
		same(games[peer].heard("attacked", 1).slice(0, 1), [id])
		same(games[peer].world.get_targets([id]), [copies[peer]])
		await agree(clients)
		host.world.despawn([id])
		for copy: Node in copies.values():
			copy.free()
	await agree(clients)


func _was_attacked(game: Game) -> bool:
	return game.count("attacked") > 0


func test_players_that_are_added_after_joining_are_where_their_owners_say() -> void:
	await _players(false)


func test_players_that_are_added_after_joining_are_where_their_owners_say_in_2d() -> void:
	await _players(true)


func test_a_target_follows_an_owner_that_is_set_late_or_changed() -> void:
	start_host()
	var copies := {}
	var seat := func(game: Game) -> void: copies[games.find_key(game)] = game.add_player(1, Vector3(8, 0, 8))
	seat.call(host)
	host.crowd(20)
	var clients := await join_both(seat)
	for peer: int in copies:
		copies[peer].position = Vector3(10 * peer, 0, 30)
	for peer: int in [2, 3, 1]:
		for copy: Node in copies.values():
			copy.set_multiplayer_authority(peer)
			await frames(10)
		await _tracked(copies.values(), Vector3(10 * peer, 0, 30), "the target follows peer %d" % peer)
	await agree(clients)


func test_a_door_is_the_same_for_all_whoever_opens_it() -> void:
	start_host()
	host.level.set_door_open(host.door, true)
	var clients := await join_both()
	var is_open := func(game: Game) -> bool: return game.level.is_door_open(game.door)
	check(clients.all(is_open), "a door that was opened before the join is open")
	for case: Array in [[1, false], [2, true], [3, false], [3, true]]:
		games[case[0]].level.set_door_open(games[case[0]].door, case[1])
		await until(func() -> bool: return games.values().map(is_open).count(case[1]) == 3, "all have %s" % [case])
	var ids := host.crowd(5)
	host.world.move_to(ids, Vector3(12, 0, 2))
	await frames(240)
	await agree(clients)
	check(clients[1].world.get_positions(ids)[0].z < 4.5)


## Each peer adds the same node, in the order of [param peers].
func _build(peers: Array, kind: String, title: String, properties: Dictionary, emitted: String) -> void:
	for peer: int in peers:
		games[peer].record(games[peer].add(kind, title, properties), emitted, title)
		await frames(20)


func _all_hear(title: String) -> void:
	for peer: int in games:
		await until(func() -> bool: return games[peer].count(title) > 0, "peer %d hears from %s" % [peer, title])


func test_towers_and_obstacles_that_are_built_during_play_signal_on_clients() -> void:
	start_host()
	host.group.attack_kind = ThrongGroup3D.ATTACK_MELEE
	host.level.set_door_open(host.door, true)
	var clients := await join_both()
	for order: Array in [[1, 2, 3], [3, 2, 1]]:
		var titles := ["Tower%d" % order[0], "Gate%d" % order[0]]
		await _build(order, "Tower", titles[0], {"position": Vector3(20, 2, 20), "attack_damage": 1}, "fired")
		var gate := {"position": Vector3(20, 0, 25), "size": Vector3(42, 3, 1), "breakable": true}
		await _build(order, "Obstacle", titles[1], gate, "attacked")
		var keep := host.add_player(1, Vector3(20, 0, 35))
		var id: int = host.group.spawn(Vector3(20, 0, 21))
		await _all_hear(titles[0])
		await _all_hear(titles[1])
		for client: Game in clients:
			same([client.heard(titles[0]).slice(0, 1), client.heard(titles[1], 1).slice(0, 1)], [[id], [id]])
			same(client.world.get_source_node(client.world.get_last_hits([id])[0]), client.world.get_node(titles[0]))
		for title: String in titles:
			host.world.get_node(title).free()
		await frames(180)
		await agree(clients)
		check(clients[1].world.get_positions([id])[0].z > 27, "the gate is gone though the client has its node")
		host.world.despawn([id])
		keep.free()


func test_sites_that_are_built_during_play_signal_on_clients() -> void:
	start_host()
	var clients := await join_both()
	var made := 0
	for order: Array in [[1, 2, 3], [3, 2, 1]]:
		for has_key: bool in [false, true]:
			made += 1
			var title := "Well%d" % made
			var well := {"position": Vector3(5 * made, 0, 20), "kind": "store", "stocks": {"water": 3}}
			await _build(order, "Site", title, well.merged({"key": "key %d" % made} if has_key else {}), "depleted")
			var site: int = host.world.get_node(title).get_site_id()
			for client: Game in clients:
				same([title, client.world.get_node(title).get_site_id()], [title, site])
				same(client.world.get_stocks([site], "water")[0], 3.0)
			host.world.take_stock(site, "water", 3)
			await _all_hear(title)
	host.world.get_node("Well1").free()
	await frames(30)
	await agree(clients)
	for client: Game in clients:
		same([client.world.get_sites(), client.count("Well1")], [host.world.get_sites(), 1])


func test_a_client_lends_bodies_and_its_props_push_nobody() -> void:
	start_host()
	var ids := host.crowd(3)
	var clients := await join_both()
	for client: Game in clients:
		var bodies := client.add("Bodies", "Bodies")
		same(bodies.lend(ids.slice(0, 1)), ids.slice(0, 1))
		var pusher := client.add("Prop", "Pusher", {"radius": 1.0, "position": Vector3(11.3, 0.5, 10)})
		for step: int in 20:
			pusher.position.x += 0.05
			await frames(1)
		host.world.teleport(ids.slice(0, 1), [Vector3(20, 0, 20 + 5 * client.replicator.mode)])
		await frames(60)
		var place: Vector3 = host.world.get_positions(ids)[0]
		var ray := PhysicsRayQueryParameters3D.create(place + Vector3.UP * 5, place + Vector3.UP * 0.5)
		var hit: Dictionary = client.world.get_world_3d().direct_space_state.intersect_ray(ray)
		same(bodies.get_agent(hit.get("rid", RID())), ids[0])
	same(host.count("request_granted"), 0)
	host.world.damage(ids.slice(0, 1), 1000)
	await frames(5)
	await agree(clients, 0.1)
	check(clients.all(func(client: Game) -> bool: return ids[0] not in client.world.get_node("Bodies").get_agents()))


func _drawn_shots(game: Game) -> int:
	game.world.update_drawing()
	return game.arrows._get_multimesh().visible_instance_count


func test_a_shooter_sees_its_shot_at_once_and_it_hurts_once() -> void:
	start_host()
	var seat := func(game: Game) -> void:
		game.group.chases = false
		for peer: int in [2, 3]:
			game.add_player(peer, Vector3(2, 0, 20))
	seat.call(host)
	var id: int = host.group.spawn(Vector3(30, 0, 20))
	var clients := await join_both(seat)
	for shooter: Game in clients:
		var before: float = host.world.get_healths([id])[0]
		check(shooter.arrows.fire(Vector3(2, 1, 20), Vector3.RIGHT))
		same([_drawn_shots(shooter), _drawn_shots(host)], [1, 0])
		var most := {}
		for frame: int in 240:
			await frames(1)
			for peer: int in games:
				most[peer] = maxi(most.get(peer, 0), _drawn_shots(games[peer]))
		same(most, {1: 1, 2: 1, 3: 1})
		for game: Game in games.values():
			same([game.world.get_healths([id])[0], _drawn_shots(game)], [before - host.arrows.damage, 0])
	await agree(clients)


func test_a_client_on_another_level_is_refused_until_it_has_the_right_one() -> void:
	start_host()
	host.crowd(20)
	var clients := [make(2, EXACT), make(3, CORRECTED)]
	for client: Game in clients:
		client.bake(36)
		client.replicator.start_client(games.find_key(client))
		await frames(120)
		check(client.count("join_refused") == 1 and "another level" in client.heard("join_refused")[0])
		same([client.replicator.has_joined(), client.world.is_authority()], [false, false])
		client.world.damage([1], 1)
		expect_error("join")
		client.bake(40)
		await until(client.replicator.has_joined, "it joins on the right level")
	await agree(clients)
	host.world.despawn(host.living())
	host.bake(36)
	host.crowd(30)
	for client: Game in clients:
		await until(func() -> bool: return client.count("join_refused") == 2, "it is told of the change of level")
		client.bake(36)
		await until(client.replicator.has_joined, "it joins on the new level")
		same([client.count("left"), client.count("joined")], [1, 2])
	await agree(clients)


func test_a_load_on_the_host_reaches_the_clients_and_the_dead_may_die_again() -> void:
	start_host()
	var ids := host.crowd(40)
	var saved: PackedByteArray = host.world.save_state()
	var clients := await join_both()
	for turn: int in 2:
		host.world.damage(ids.slice(0, 10), 1000)
		await frames(60)
		await agree(clients)
		same(host.world.load_state(saved), OK)
		await frames(30)
		await agree(clients)
		for client: Game in clients:
			same([client.count("world_loaded"), client.group.get_agent_count()], [2 + turn, 40])
			same([client.heard("agents_died").size(), client.count("left")], [10 + 10 * turn, 0])


func test_a_client_that_stops_goes_on_alone_and_may_come_back() -> void:
	start_host()
	host.add_player(1, Vector3(30, 0, 30))
	var ids := host.crowd(20)
	var clients := await join_both()
	await frames(30)
	for client: Game in clients:
		var peer: int = games.find_key(client)
		client.replicator.stop()
		same([client.world.is_authority(), client.count("left"), client.living()], [true, 1, host.living()])
		await until(func() -> bool: return peer in host.heard("peer_left"), "the host is told")
		same(client.world.get_load_report().missing, PackedStringArray(["Player"]))
		client.world.discard_unmatched()
		client.add_player(peer, Vector3(8, 0, 35))
		client.world.damage(ids.slice(0, 1), 1000)
		check(client.group.spawn(Vector3(9, 0, 9)) != 0)
		await frames(600)
		check(client.world.get_positions(ids)[1].distance_to(Vector3(8, 0, 35)) < 5, "they chase its own player")
		same([client.heard("agents_died"), host.count("agents_died")], [[ids[0]], 0])
		client.replicator.start_client(peer)
		await until(client.replicator.has_joined, "it joins again")
	await agree(clients)
	host.replicator.stop()
	await until(func() -> bool: return clients[0].count("left") + clients[1].count("left") == 4, "both are told")
	same([host.count("peer_left"), clients[0].world.is_authority()], [4, false])
	host.replicator.start_host()
	await until(func() -> bool: return host.replicator.get_peers().size() == 2, "both find the new host")
	await agree(clients)


func test_silence_parts_them_and_they_join_again() -> void:
	start_host()
	var ids := host.crowd(20)
	var clients := await join_both()
	line = func(_from: int, _to: int, _bytes: PackedByteArray) -> Array: return []
	host.replicator.remove_peer(3)
	await frames(2)
	same(host.heard("peer_left"), [3])
	host.world.damage(ids.slice(0, 5), 1000)
	for game: Game in games.values():
		game.replicator.timeout = 1
	await frames(90)
	same([host.heard("peer_left"), clients[0].count("left"), clients[1].count("left")], [[3, 2], 1, 1])
	for game: Game in games.values():
		game.replicator.timeout = 60
	line = Callable()
	await until(func() -> bool: return host.replicator.get_peers().size() == 2, "both join again")
	await agree(clients)


func test_a_client_may_change_its_mode() -> void:
	start_host()
	host.add_player(1, Vector3(30, 0, 30))
	host.crowd(40)
	var clients := await join_both()
	for client: Game in clients:
		client.replicator.mode = 1 - client.replicator.mode
		await until(func() -> bool: return client.count("joined") == 2, "it joins in the other mode")
	await frames(60)
	await agree(clients)


func test_a_paused_host_is_joined_and_its_changes_arrive() -> void:
	start_host()
	var ids := host.crowd(20)
	await frames(10)
	host.world.paused = true
	var clients := await join_both()
	host.crowd(5)
	clients[0].world.damage(ids.slice(0, 1), 30)
	clients[1].world.damage(ids.slice(1, 2), 1000)
	await frames(int(host.replicator.timeout * 60) + 60)
	await agree(clients)
	same(host.count("request_granted"), 2)
	host.world.paused = false
	await frames(30)
	get_tree().paused = true
	await frames(int(host.replicator.timeout * 60) + 60)
	get_tree().paused = false
	await agree(clients)
	for client: Game in clients:
		same([client.count("left"), client.heard("agents_died")], [0, [ids[1]]])


func test_turning_the_clock_passes_no_hours_and_a_client_may_swap_in_its_own_node() -> void:
	start_host()
	var id: int = host.crowd(1)[0]
	var clients := await join_both()
	for client: Game in clients:
		client.record(client.world, "hour_started", "hours")
	host.world.time_of_day = 20.0
	host.world.swap_to_node(id, host.add("Debug", "Boss"))
	for client: Game in clients:
		var is_swapped := func() -> bool: return client.world.get_statuses([id])[0] == ThrongWorld3D.STATUS_SWAPPED
		await until(is_swapped, "the client hears of the swap")
		await frames(10)
		same([client.world.get_hour(), client.count("hours")], [20, 0])
		var boss := client.add("Debug", "Boss")
		client.world.swap_to_node(id, boss)
		same(client.world.get_agent_node(id), boss)
		client.world.swap_back(id)
		check(client.world.get_agent_node(id) == null and is_swapped.call())
