extends RefCounted
## The siege's scripted run: alone it plays a wave, and as a client it gives an order and casts a charm.

const Scripted := preload("../common/scripted.gd")
const Siege := preload("siege.gd")

## The most milliseconds that a client waits for any one thing.
const PATIENCE := 90_000
const YARD := Vector3(0, 0, -16)
const SAVE := "user://siege_rehearsal.sav"

var _siege: Siege
var _world: ThrongWorld3D
var _counts := {"arrivals": 0, "landings": 0, "piled": 0}
var _times := PackedFloat64Array()


func _init(siege: Siege) -> void:
	_siege = siege
	_world = siege.world
	_world.agents_arrived.connect(func(ids: PackedInt64Array) -> void: _counts.arrivals += ids.size())
	_world.agents_landed.connect((func(ids: PackedInt64Array) -> void: _counts.landings += ids.size()).unbind(1))


## Returns whether the run was sound.
func play() -> bool:
	return await _play_alone() if _world.is_authority() else await _visit()


func _play_alone() -> bool:
	_world.auto_step = false
	_run(Scripted.option("--seconds", "27").to_float())
	_siege.commander.position = Vector3(3, 4, -19)
	_siege.commander.rotation.y = Scripted.option("--yaw", "2.25").to_float()
	_siege.commander.pitch = -0.5
	_siege.commander.distance = 50.0
	if not await Scripted.take_screenshot(_siege):
		return false
	_siege.save_game(SAVE)
	var saved := _world.get_checksum()
	_siege.commander.charmed.emit(YARD)
	_siege.commander.bombed.emit(Vector3(0, 0, -26))
	var charmed := _siege.cast.charmed.get_agent_count()
	_run(30.0)
	var on_keep := _world.query_box(_siege.fort.get_keep_top() + Vector3.UP, Vector3(10, 1, 10)).size()
	print("arrivals: %d" % _counts.arrivals)
	print("piled: %d at most; charmed: %d; landings: %d" % [_counts.piled, charmed, _counts.landings])
	print("archers on the keep: %d; pieces broken: %d" % [on_keep, _siege.palisade.count_broken()])
	print("damage numbers: %d" % _siege.numbers.shown)
	Scripted.print_times(_times)
	_siege.load_game(SAVE)
	DirAccess.remove_absolute(SAVE)
	var has_all: bool = _counts.values().min() > 0 and on_keep > 0 and _siege.numbers.shown > 0
	return has_all and _world.get_checksum() == saved and Scripted.check_save(_siege)


func _run(seconds: float) -> void:
	for tick: int in int(seconds * _world.tick_rate):
		_world.step()
		_times.append(_world.get_stats().tick_ms)
		_counts.piled = maxi(_counts.piled, _world.get_piled(_siege.cast.pilers.get_agents()).count(1))


func _visit() -> bool:
	var replicator := _siege.connection.replicator
	var cast := _siege.cast
	if not await _until(func() -> bool: return replicator.has_joined() and cast.soldiers.get_agent_count() > 0):
		return false
	var squad := cast.soldiers.query_nearest(Vector3(9, 0, -9), 9)
	_siege.commander.ordered.emit(squad, Vector3(16, 0, 3), Vector3.RIGHT)
	if not await _until(func() -> bool: return cast.soldiers.query_radius(Vector3(16, 0, 3), 3.0).size() >= 6):
		return false
	_siege.commander.charmed.emit(_world.get_positions(cast.pilers.query_nearest(YARD))[0])
	if not await _until(func() -> bool: return cast.charmed.get_agent_count() > 0):
		return false
	print("charmed: %d; repairs: %d" % [cast.charmed.get_agent_count(), replicator.get_stats().repairs])
	return replicator.get_stats().repairs == 0 and await Scripted.take_screenshot(_siege)


func _until(holds: Callable) -> bool:
	var deadline := Time.get_ticks_msec() + PATIENCE
	while not holds.call():
		if Time.get_ticks_msec() > deadline:
			printerr("the host did not answer")
			return false
		await _siege.get_tree().process_frame
	return true
