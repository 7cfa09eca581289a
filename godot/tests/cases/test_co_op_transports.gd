extends "../peers/wired_case.gd"
## Co-op through Godot's own multiplayer peers, with both ends in one tree and on 127.0.0.1.

const ADDRESS := "127.0.0.1"

var _client: Game


func _open(server: MultiplayerPeer, client: MultiplayerPeer) -> void:
	host = _branch(server)
	_client = _branch(client)
	host.group.spawn_many(host.level.get_random_points(50))
	await until(_client.replicator.has_joined, "the client joins")


func _branch(peer: MultiplayerPeer) -> Game:
	var screen := SubViewport.new()
	screen.own_world_3d = true
	add_child(screen)
	var api := SceneMultiplayer.new()
	get_tree().set_multiplayer(api, screen.get_path())
	api.multiplayer_peer = peer
	var game := Game.new(EXACT, false)
	screen.add_child(game)
	games[games.size() + 1] = game
	return game


func _close() -> void:
	for game: Game in games.values():
		game.multiplayer.multiplayer_peer = null
	await frames(3)
	check(_client.world.is_authority())
	for game: Game in games.values():
		get_tree().set_multiplayer(null, game.get_parent().get_path())


func _open_enet(channels: int) -> void:
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip(ADDRESS)
	same(server.create_server(0, 4, channels), OK)
	var client := ENetMultiplayerPeer.new()
	same(client.create_client(ADDRESS, server.host.get_local_port()), OK)
	await _open(server, client)


func test_a_client_joins_over_websocket() -> void:
	var finder := TCPServer.new()
	same(finder.listen(0, ADDRESS), OK)
	var port := finder.get_local_port()
	finder.stop()
	var server := WebSocketMultiplayerPeer.new()
	same(server.create_server(port, ADDRESS), OK)
	var client := WebSocketMultiplayerPeer.new()
	same(client.create_client("ws://%s:%d" % [ADDRESS, port]), OK)
	await _open(server, client)
	await agree([_client])
	await _close()


func test_clearing_the_peer_leaves_no_error() -> void:
	await _open_enet(0)
	await agree([_client])
	await _close()


func test_a_throttled_client_warns() -> void:
	await _open_enet(4)
	await until(func() -> bool: return not errors.is_empty(), "it warns")
	expect_error("max_channels")
	await _close()


func test_a_target_is_where_its_node_is_before_joining() -> void:
	var client := make(2)
	client.replicator.start_client(2)
	var target := ThrongTarget3D.new()
	target.position = Vector3(1, 0, 2)
	client.world.add_child(target)
	same(target.get_tracked_position(), target.position)
