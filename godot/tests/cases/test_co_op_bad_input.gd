extends "../peers/wired_case.gd"
## Bad arguments, bad packets and unruly handlers in co-op. Client 2 is exact and client 3 is corrected.


func test_bad_arguments_are_named_and_change_nothing() -> void:
	start_host()
	var ids := host.crowd(1)
	var own := make(9).replicator
	var lone := ThrongReplicator.new()
	var second := ThrongReplicator.new()
	second.use_multiplayer = false
	host.world.add_child(second)
	for case: Array in [
		[own.start_host.bind(0), "peer is 0"],
		[own.start_client.bind(-2), "peer is -2"],
		[own.start_client.bind(2, 1 << 40), "use a number from 1"],
		[own.start_client.bind(1), "both 1"],
		[own.receive_packet.bind(0, PackedByteArray()), "peer is 0"],
		[own.remove_peer.bind(-1), "peer is -1"],
		[own.poll.bind(NAN), "seconds"],
		[own.poll.bind(-1), "seconds"],
		[own.set_mode.bind(2), "MODE"],
		[own.set_tag.bind(256), "tag is 256"],
		[own.set_budget.bind(10), "budget"],
		[own.set_join_rate.bind(-1), "join_rate"],
		[own.set_buffer_time.bind(NAN), "buffer_time"],
		[own.set_timeout.bind(0), "timeout"],
		[own.set_world.bind(self), "no world"],
		[host.replicator.start_host, "started already"],
		[second.start_host, "another replicator"],
		[lone.start_host, "turn use_multiplayer off"],
		[lone.set_use_multiplayer.bind(false), ""],
		[lone.start_host, "it has no world"],
	]:
		case[0].call()
		if case[1]:
			expect_error(case[1])
	same([own.mode, own.tag, own.budget, own.timeout, own.world], [EXACT, 0, lone.budget, lone.timeout, null])
	lone.stop()
	same([lone.get_peers().size(), lone.get_stats(), lone.get_source_peer(5), lone.has_joined()], [0, {}, 0, false])
	lone.free()
	var many := PackedInt64Array()
	many.resize(8193)
	many.fill(ids[0])
	var clients := await join_both()
	for client: Game in clients:
		for case: Array in [
			[client.world.damage.bind(many, 1), "8192"],
			[client.world.damage_radius.bind(Vector3.ZERO, 101, 1), "100"],
			[client.arrows.fire_many.bind([Vector3.UP], range(1025).map(Vector3.ONE.abs.unbind(1))), "1024"],
			[client.world.damage.bind(ids, NAN), "number"],
			[client.world.damage.bind(ids, -1), "use a"],
			[client.world.apply_impulse.bind(ids, Vector3.INF), "number"],
			[client.arrows.fire.bind(Vector3.UP, Vector3.ZERO), "direction"],
		]:
			case[0].call()
			expect_error(case[1])
	await frames(30)
	await agree(clients)
	same(host.count("request_granted"), 0)


func test_garbage_and_stray_packets_are_ignored() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 2
	var noise := func(_index: int) -> int: return random.randi() % (4 if random.randf() < 0.5 else 256)
	line = func(from: int, to: int, bytes: PackedByteArray) -> Array:
		if to != 1:
			games[to].replicator.receive_packet(7, bytes)
		games[from].replicator.receive_packet(from, bytes)
		var size: int = [0, 1, 5, 40, 1101][random.randi() % 5]
		return [PackedByteArray(range(size).map(noise)), bytes.slice(0, 3), bytes]
	start_host()
	host.add_player(1, Vector3(30, 0, 30))
	var ids := host.crowd(40)
	var clients := await join_both()
	clients[1].world.damage(ids.slice(0, 5), 1000)
	await frames(240)
	await agree(clients)
	same([host.count("peer_joined"), host.count("peer_left"), host.group.get_agent_count()], [2, 0, 35])


func test_a_clients_handler_may_free_or_stop_anything() -> void:
	start_host()
	var peer := 1
	for mode: int in [EXACT, CORRECTED]:
		for emitted: String in ["world_loaded", "joined", "agents_added", "agents_died", "request_refused"]:
			for deed: String in ["stop", "replicator", "group", "world"]:
				peer += 1
				var client := make(peer, mode)
				var done := []
				var source: Node = client.world if emitted == "agents_died" else client.replicator
				var handler := func(..._arguments: Array) -> void:
					done.append(true)
					_undo(client, deed, source)
				source.connect(emitted, handler, CONNECT_ONE_SHOT)
				host.replicator.request_filter = func(_peer: int, _request: Dictionary) -> bool: return false
				client.replicator.start_client(peer)
				await until(func() -> bool: return done or client.replicator.has_joined(), "it joins")
				var ids := host.crowd(2)
				if not done:
					client.world.damage(ids, 1)
				await frames(10)
				host.world.damage(ids, 1000)
				await until(func() -> bool: return not done.is_empty(), "%s comes in mode %d" % [emitted, mode])
				await frames(3)
				client.get_parent().free()
				games.erase(peer)
				check(errors.is_empty(), "%s in %s in mode %d: %s" % [deed, emitted, mode, errors])
				errors.clear()
				host.replicator.remove_peer(peer)
	await agree(await join_both())


## Godot does not let a node be freed during its own signal, so that one leaves the tree instead.
func _undo(game: Game, deed: String, source: Node) -> void:
	if deed == "stop":
		game.replicator.stop()
		return
	var node: Node = game.get(deed)
	if node == source or node.is_ancestor_of(source):
		node.get_parent().remove_child(node)
		node.queue_free()
	else:
		node.free()


func test_the_hosts_filter_and_handlers_may_free_or_stop_anything() -> void:
	for emitted: String in ["filter", "request_granted", "peer_joined", "peer_left", "packet_ready"]:
		for deed: String in ["stop", "replicator", "group", "world"]:
			start_host()
			var ids := host.crowd(2)
			var done := []
			var handler := func(..._arguments: Array) -> bool:
				if not done:
					done.append(true)
					_undo(host, deed, host.replicator)
				return true
			if emitted == "filter":
				host.replicator.request_filter = handler
			else:
				host.replicator.connect(emitted, handler)
			var client := make(2)
			client.replicator.start_client(2)
			await until(func() -> bool: return done or client.replicator.has_joined(), "it joins")
			for request: int in 0 if done else 3:
				client.world.damage(ids, 1)
			await frames(10)
			client.replicator.stop()
			await until(func() -> bool: return not done.is_empty(), emitted + " comes")
			await frames(3)
			games.clear()
			for game: Game in [client, host]:
				game.get_parent().free()
			check(errors.is_empty(), "%s in %s: %s" % [deed, emitted, errors])
			errors.clear()


func test_a_filter_whose_object_is_gone_refuses() -> void:
	start_host()
	var ids := host.crowd(1)
	var clients := await join_both()
	var judge := Node.new()
	host.replicator.request_filter = judge.is_inside_tree.unbind(2)
	judge.free()
	clients[0].world.damage(ids, 1)
	await until(func() -> bool: return clients[0].count("request_refused") == 1, "it is refused")
	host.replicator.request_filter = Callable()
	clients[0].world.damage(ids, 1)
	await until(func() -> bool: return host.count("request_granted") == 1, "it is granted with no filter")
