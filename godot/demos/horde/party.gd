extends Node
## Co-op over ENet: the connection, and the other players.
##
## With no display a host is a dedicated server, and a client plays a scripted visit and quits.

const Address := preload("../common/address.gd")
const Connection := preload("../common/connection.gd")
const Partner := preload("partner.gd")
const Player := preload("player.gd")
const Scripted := preload("../common/scripted.gd")

## The host grants no request but a blast of up to this radius.
const WIDEST_BLAST := 15.0

## Null when playing alone.
var replicator: ThrongReplicator
## Whether it has found that it cannot join.
var has_given_up := false

var _world: ThrongWorld3D
var _player: Player
var _address: Address
var _start: Vector3
var _partners: Dictionary[int, Partner] = {}
## The bytes received and sent: by each connection so far, and by all in a second of late.
var _totals: Dictionary[int, Vector2i] = {}
var _rates := Vector2.ZERO
var _measured := 0.0


func _init(world: ThrongWorld3D, player: Player) -> void:
	_world = world
	_player = player


## Hosts or joins, if the command line says so. Returns false if that failed.
func open() -> bool:
	var connection := Connection.new()
	var is_open := connection.open(_world)
	_address = connection.address
	replicator = connection.replicator
	if replicator:
		_player.target.set_multiplayer_authority(multiplayer.get_unique_id())
	return is_open


## Call it once the level is there, and the player stands at the start.
func begin() -> void:
	_start = _player.position
	if _world.is_authority():
		replicator.request_filter = _is_blast
		replicator.peer_joined.connect(_add_partner)
		replicator.peer_left.connect(_remove_partner)
		print("hosting on %s" % _address)
	else:
		multiplayer.peer_connected.connect(_add_partner)
		multiplayer.peer_disconnected.connect(_remove_partner)
		multiplayer.connection_failed.connect(_give_up.bind("nobody answers"))
		multiplayer.server_disconnected.connect(_go_on_alone, CONNECT_DEFERRED)
		replicator.join_refused.connect(func(reason: String) -> void: _give_up(reason + " with the same --agents"))
	var timer := Timer.new()
	timer.autostart = true
	timer.timeout.connect(_measure)
	add_child(timer)


func is_on() -> bool:
	return replicator != null


func is_dedicated() -> bool:
	return is_on() and _world.is_authority() and DisplayServer.get_name() == "headless"


## Whether the player may change the world, or ask the host to.
func can_act() -> bool:
	return _world.is_authority() or replicator.has_joined()


func get_mode_name() -> String:
	return "exact" if replicator.mode == ThrongReplicator.MODE_EXACT else "corrected"


## The other players that are in the world.
func get_partners() -> Array[Partner]:
	var present: Array[Partner] = []
	present.assign(_partners.values().filter(func(partner: Partner) -> bool: return partner.visible))
	return present


func describe() -> String:
	if multiplayer.multiplayer_peer is OfflineMultiplayerPeer:
		return "The host has gone. Playing alone."
	if not can_act():
		return "Joining %s." % _address
	var role := "Host on %s" % _address if _world.is_authority() else "Client of %s, %s" % [_address, get_mode_name()]
	var figures := [role, get_partners().size() + 1, _rates.x / 1000.0, _rates.y / 1000.0]
	return "%s. Players: %d. %.1f kB/s in, %.1f out." % figures


func _give_up(reason: String) -> void:
	printerr("--join: %s cannot be joined: %s" % [_address, reason])
	has_given_up = true
	# A scripted visit ends by itself.
	if not Scripted.is_wanted():
		get_tree().quit(1)


func _is_blast(_peer: int, request: Dictionary) -> bool:
	return request.action in ["damage_radius", "radial_impulse"] and request.radius <= WIDEST_BLAST


func _add_partner(peer: int) -> void:
	_partners[peer] = Partner.new(peer)
	_partners[peer].position = _start
	add_child(_partners[peer])
	if _world.is_authority():
		print("joined: peer %d" % peer)


func _remove_partner(peer: int) -> void:
	if peer in _partners:
		_partners[peer].free()
		_partners.erase(peer)
		_totals.erase(peer)
		if _world.is_authority():
			print("left: peer %d" % peer)


func _go_on_alone() -> void:
	for peer: int in _partners.keys():
		_remove_partner(peer)
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	replicator.stop()
	_world.discard_unmatched()


func _measure() -> void:
	var now := Time.get_ticks_usec() / 1e6
	_rates = Vector2.ZERO
	for peer: int in replicator.get_peers():
		var stats := replicator.get_stats(peer)
		var total := Vector2i(stats.bytes_received, stats.bytes_sent)
		_rates += (total - _totals.get(peer, Vector2i.ZERO) as Vector2i).maxi(0) / (now - _measured)
		_totals[peer] = total
	_measured = now
