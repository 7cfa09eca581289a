extends "../peers/wired_case.gd"
## Types, changes of group, scales and fog reach both kinds of client.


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
