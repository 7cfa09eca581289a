extends Node
## A client's scripted run: it joins, blasts the horde once that has come, and runs down the street.

const Party := preload("party.gd")
const Player := preload("player.gd")
const Scripted := preload("../common/scripted.gd")

## The most milliseconds that it waits for any one thing.
const PATIENCE := 60_000
const RUNNING_STEPS := 45
const BLAST_INTERVAL := 1000

var _world: ThrongWorld3D
var _player: Player
var _party: Party
var _kills := 0
var _next_blast := 0


func _init(world: ThrongWorld3D, player: Player, party: Party) -> void:
	_world = world
	_player = player
	_party = party
	world.agents_died.connect(_on_agents_died)


## Returns whether the run was sound.
func play(blast: Callable) -> bool:
	# Drawn in software, frames may be too slow to keep up with the host.
	RenderingServer.render_loop_enabled = false
	if not (await _until(_party.replicator.has_joined, "the host did not answer") and await _fight(blast)):
		return false
	var start := _player.position
	_player.yaw = -PI / 2.0
	_press(KEY_W, true)
	for step: int in RUNNING_STEPS:
		await get_tree().physics_frame
	_press(KEY_W, false)
	if not await _until(_is_tracked, "the host did not follow the player"):
		return false

	var ids := _world.get_agents()
	var stats := _party.replicator.get_stats()
	print("mode: %s" % _party.get_mode_name())
	print("agents: %d" % ids.size())
	print("tinted: %d" % (ids.size() - _world.get_tints(ids).count(Color.WHITE)))
	print("players: %d" % (_party.get_partners().size() + 1))
	print("ran: %.1f m" % start.distance_to(_player.target.get_tracked_position()))
	print("killed: %d" % _kills)
	print("traffic: %d bytes in, %d out; %d repairs" % [stats.bytes_received, stats.bytes_sent, stats.repairs])
	_player.yaw = 0.6
	_player.distance = 12.0
	RenderingServer.render_loop_enabled = true
	return stats.repairs == 0 and await Scripted.take_screenshot(self)


func _fight(blast: Callable) -> bool:
	var count := _world.get_agent_count()
	var has_killed := func() -> bool:
		if _kills == 0 and Time.get_ticks_msec() > _next_blast and _world.query_radius(_player.position, 3.0):
			_next_blast = Time.get_ticks_msec() + BLAST_INTERVAL
			blast.call()
		return _kills > 0 and _world.get_agent_count() >= count
	return await _until(has_killed, "no blast killed anything, or the dead did not come back")


func _until(holds: Callable, otherwise: String) -> bool:
	var deadline := Time.get_ticks_msec() + PATIENCE
	while not holds.call():
		if _party.has_given_up:
			return false
		if _world.is_authority() or Time.get_ticks_msec() > deadline:
			printerr("the host has gone" if _world.is_authority() else otherwise)
			return false
		await get_tree().process_frame
	return true


func _press(key: Key, is_down: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)


func _is_tracked() -> bool:
	return _player.target.get_tracked_position().distance_to(_player.position) < 0.5


func _on_agents_died(_ids: PackedInt64Array, _positions: PackedVector3Array, sources: PackedInt64Array) -> void:
	for source: int in sources:
		_kills += int(_party.replicator.get_source_peer(source) == _player.target.get_multiplayer_authority())
