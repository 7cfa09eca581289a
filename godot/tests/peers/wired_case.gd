extends "../case.gd"
## The base of a file of co-op tests whose peers are in one tree, and hand each other their packets.

const Game := preload("game.gd")

const EXACT := ThrongReplicator.MODE_EXACT
const CORRECTED := ThrongReplicator.MODE_CORRECTED
## A wait fails after this many frames, and no sooner than this many milliseconds, since snapshots take real time.
const PATIENCE := Vector2i(1500, 5000)

var host: Game
var games: Dictionary[int, Game] = {}
## If set, it is given the sender, the receiver and each packet, and returns the packets that arrive instead.
var line: Callable

var _is_flat := false


func start_host(is_flat := false) -> void:
	_is_flat = is_flat
	host = make(1)
	host.replicator.start_host()


## A peer that has not started. Each has a physics space of its own.
func make(peer: int, mode := EXACT) -> Game:
	var game := Game.new(mode, _is_flat)
	game.replicator.use_multiplayer = false
	game.replicator.packet_ready.connect(_carry.bind(peer))
	var screen := SubViewport.new()
	screen.own_world_3d = true
	screen.add_child(game)
	add_child(screen)
	games[peer] = game
	return game


## Joins the exact client 2 and the corrected client 3, and returns them. [param prepare] gets each before that.
func join_both(prepare := func(_game: Game) -> void: pass) -> Array[Game]:
	var clients: Array[Game] = [make(2, EXACT), make(3, CORRECTED)]
	for client: Game in clients:
		prepare.call(client)
		client.replicator.start_client(games.find_key(client))
	await until(func() -> bool: return host.replicator.get_peers().size() == 2, "both join")
	return clients


func until(holds: Callable, what: String) -> void:
	var first := Vector2i(Engine.get_process_frames(), Time.get_ticks_msec())
	while not holds.call():
		if Engine.get_process_frames() > first.x + PATIENCE.x and Time.get_ticks_msec() > first.y + PATIENCE.y:
			failures.append("it never came true that " + what)
			return
		await frames(1)


## Pauses the host, and checks that [param clients] come to have its world. Corrected agents may be [param off] metres.
func agree(clients: Array, off := 1.0) -> void:
	var was_paused: bool = host.world.paused
	host.world.paused = true
	await frames(90)
	for client: Game in clients:
		var title := "client %d" % games.find_key(client)
		await until(func() -> bool: return client.living() == host.living(), title + " has the host's agents")
		if client.replicator.mode == EXACT:
			await until(func() -> bool: return client.world.get_tick() == host.world.get_tick(), title + " catches up")
			check(client.world.get_checksum() == host.world.get_checksum(), title + " has another checksum")
			check(client.count("diverged") == 0, "%s diverged at %s" % [title, client.heard("diverged")])
		var ids := host.living()
		var places := [host.world.get_positions(ids), client.world.get_positions(ids)]
		var worst := 0.0
		for index: int in ids.size():
			worst = maxf(worst, places[0][index].distance_to(places[1][index]) / host.unit)
		check(worst <= off, "an agent of %s is %.2f m off" % [title, worst])
		var healths := [host.world.get_healths(ids), client.world.get_healths(ids)]
		var wrong := range(ids.size()).filter(func(i: int) -> bool: return absf(healths[0][i] - healths[1][i]) > 1)
		check(wrong.is_empty(), "%d agents of %s have another health" % [wrong.size(), title])
	host.world.paused = was_paused


func _carry(to: int, bytes: PackedByteArray, from: int) -> void:
	check(bytes.size() <= 1100, "a packet has %d bytes" % bytes.size())
	for packet: PackedByteArray in line.call(from, to, bytes) if line else [bytes]:
		if is_instance_valid(games.get(to)) and is_instance_valid(games[to].replicator):
			games[to].replicator.receive_packet(from, packet)


func _sorted(values: Variant) -> Array:
	var all := Array(values).duplicate()
	all.sort()
	return all
