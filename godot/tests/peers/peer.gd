extends SceneTree
## One process of a co-op game over ENet on 127.0.0.1. It prints what happens, and does what a file of orders says.
##
## After `--` it takes `--orders FILE`, and as a client `--port N` and `--mode N`.

const Game := preload("game.gd")
const Scripted := preload("res://demos/common/scripted.gd")

const ADDRESS := "127.0.0.1"
const AGENTS := 300

var _game: Game
var _players: Dictionary[int, Node] = {}
var _obeyed := 0
var _told: Dictionary[String, String] = {}


func _initialize() -> void:
	await process_frame
	var peer := ENetMultiplayerPeer.new()
	var port := Scripted.option("--port").to_int()
	peer.set_bind_ip(ADDRESS)
	if (peer.create_client(ADDRESS, port) if port else peer.create_server(0)) != OK:
		quit(1)
		return
	root.multiplayer.multiplayer_peer = peer
	root.multiplayer.peer_connected.connect(_seat)
	root.multiplayer.peer_disconnected.connect(_unseat)
	_game = Game.new(Scripted.option("--mode").to_int())
	root.add_child(_game)
	_game.group.attack_kind = ThrongGroup3D.ATTACK_MELEE
	# The clock's minutes are ticks that every peer can name: one in 30.
	_game.world.day_length = 720
	_seat(peer.get_unique_id())
	_print_signals()
	if _game.world.is_authority():
		_game.crowd(AGENTS)
	print("ready ", peer.get_unique_id() if port else peer.host.get_local_port())
	process_frame.connect(_frame)


func _seat(peer: int) -> void:
	if peer != 1:
		_players[peer] = _game.add_player(peer, Vector3(20, 0, 30))


func _unseat(peer: int) -> void:
	if peer in _players:
		_players[peer].get_parent().queue_free()
		_players.erase(peer)


func _print_signals() -> void:
	for emitted: String in ["peer_joined", "peer_left", "joined", "left", "diverged", "join_refused"]:
		_game.replicator.connect(emitted, func(...arguments: Array) -> void: prints.callv([emitted] + arguments))
	var world := _game.world
	world.minute_started.connect(func(..._time: Array) -> void: prints("tick", world.get_tick(), world.get_checksum()))
	world.agents_died.connect(
		func(ids: PackedInt64Array, _positions: PackedVector3Array, sources: PackedInt64Array) -> void:
			for index: int in ids.size():
				prints("died", ids[index], _game.replicator.get_source_peer(sources[index]))
	)


func _frame() -> void:
	var own: Node3D
	if _game.replicator.has_joined():
		own = _players[root.multiplayer.get_unique_id()]
		own.position = Vector3(20, 0, 22) + Vector3.RIGHT.rotated(Vector3.UP, Time.get_ticks_msec() / 2000.0) * 12
	_tell("living", "%d %d" % [_game.living().size(), hash(_game.living())])
	_tell("running", "%d of %d" % [_players.values().filter(_has_moved).size(), _players.size()])
	_tell("authority", str(_game.world.is_authority()))
	var orders := FileAccess.get_file_as_string(Scripted.option("--orders")).split("\n").slice(0, -1)
	for order: String in orders.slice(_obeyed):
		_obeyed += 1
		match order:
			"kill":
				_game.world.damage(_game.living().slice(0, 10), 1000, own.get_source() if own else 0)
			"spawn":
				_game.crowd(20)
			"quit":
				quit()


func _tell(word: String, state: String) -> void:
	if _told.get(word) != state:
		prints(word, state)
	_told[word] = state


func _has_moved(player: Node) -> bool:
	return player.get_tracked_position().distance_to(Vector3(20, 0, 30)) > 1
