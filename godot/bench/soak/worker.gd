extends SceneTree
## The soak itself, which worker_process.gd starts. It writes all that it has to say to the standard error.
## To follow a failure, run it directly with THRONG_SOAK_TRACE set, which lists each call among the errors.

const Arena := preload("arena.gd")
const Caller := preload("caller.gd")
const Catcher := preload("catcher.gd")
const Keeper := preload("keeper.gd")
const Leaks := preload("leaks.gd")
const Usage := preload("usage.gd")
const Worker := preload("worker_process.gd")

const CALLS_PER_FRAME := 8
const FLAT_SHARE := 0.3
const SCRAP_AGENTS := 50
## Scrap arenas come at this interval in seconds, and last this long.
const SCRAP_INTERVAL := 8
const SCRAP_LIFE := 2
## Of the agents in walls, so many are described for each height, so that one fault does not hide another.
const NOTES_PER_HEIGHT := 3
const HEIGHT_STEP := 0.4

var _dice := RandomNumberGenerator.new()
var _catcher := Catcher.new()
var _caller: Caller
var _keepers: Array[Keeper] = []
var _buried := 0
var _noted: Dictionary[float, int] = {}
var _agents := PackedFloat64Array()
var _megabytes := PackedFloat64Array()


func _initialize() -> void:
	await process_frame
	var numbers := Array(OS.get_cmdline_user_args()).map(func(word: String) -> int: return word.to_int())
	var folder := DirAccess.create_temp("throng_soak")
	var start := Time.get_ticks_msec()
	Engine.physics_ticks_per_second = Arena.TICK_RATE
	_dice.seed = numbers[2]
	# This comes first, because a leak could hide in the memory that the calls have freed.
	var leaks := await Leaks.measure(self, numbers[3])
	printerr(Worker.MARKS[0])
	OS.add_logger(_catcher)
	var result := {"counts_errors": _catcher.prove()}
	_caller = Caller.new(_dice, folder.get_current_dir(), _catcher)
	for is_flat: bool in [false, true]:
		var share := FLAT_SHARE if is_flat else 1.0 - FLAT_SHARE
		_keepers.append(Keeper.new(_add_arena(is_flat, ceili(share * numbers[1]), false), _dice))
	for second: int in numbers[0]:
		await _play(second)
	result.merge(_figures())
	_catcher.doing = "freeing the arenas"
	_free_arenas(_caller.arenas.duplicate())
	await process_frame
	# The audio server lets go of a sound only after it has mixed again, which goes by the real clock.
	OS.delay_msec(500)
	await process_frame
	OS.remove_logger(_catcher)
	printerr(Worker.MARKS[1])
	for panic: String in _catcher.kept:
		printerr(Worker.NOTE, panic, " during ", _catcher.kept[panic])
	result.merge({"panics": _catcher.panics, "wall_s": (Time.get_ticks_msec() - start) / 1000.0})
	printerr(Worker.RESULT, var_to_str(result.merged(leaks)).replace("\n", " "))
	quit()


func _play(second: int) -> void:
	_catcher.doing = "adding or freeing the scrap"
	if second % SCRAP_INTERVAL == 0:
		_add_scrap()
	elif second % SCRAP_INTERVAL == SCRAP_LIFE:
		_free_arenas(_caller.arenas.slice(_keepers.size()))
	_catcher.doing = "the upkeep of second %d" % second
	for keeper: Keeper in _keepers:
		keeper.play(second)
	for frame: int in Arena.TICK_RATE:
		for turn: int in CALLS_PER_FRAME:
			_caller.call_next()
		if frame % 2 == 0:
			_caller.disturb()
		if frame % 10 == 9:
			_caller.undo()
		_catcher.doing = "tick %d of second %d" % [frame, second]
		for keeper: Keeper in _keepers:
			# A panic in a direct call would end this function too.
			keeper.arena.world.callv("step", [])
		_catcher.doing = "frame %d of second %d" % [frame, second]
		await process_frame
	_caller.undo()
	_catcher.doing = "looking into the walls"
	var agents := 0
	for keeper: Keeper in _keepers:
		agents += keeper.arena.world.get_agent_count()
		for agent: Dictionary in keeper.find_buried():
			_buried += 1
			var height: float = snappedf(agent.metres.y, HEIGHT_STEP) if agent.metres is Vector3 else INF
			_noted[height] = _noted.get(height, 0) + 1
			if _noted[height] <= NOTES_PER_HEIGHT:
				printerr(Worker.NOTE, "in a wall after second %d: %s" % [second, agent])
	_agents.append(agents)
	_megabytes.append(Usage.megabytes())


## One scrap arena of each dimension, and a client of one of them.
func _add_scrap() -> void:
	var hosts := [_add_arena(false, SCRAP_AGENTS, true), _add_arena(true, SCRAP_AGENTS, true)]
	var hosting: Arena = hosts[_dice.randi() % 2]
	var host: ThrongReplicator = hosting.find("ThrongReplicator")
	var client: ThrongReplicator = _add_arena(hosting.grounds.is_flat, SCRAP_AGENTS, true).find("ThrongReplicator")
	host.packet_ready.connect(_carry.bind(client.get_instance_id(), 1))
	client.packet_ready.connect(_carry.bind(host.get_instance_id(), 2))
	client.mode = _dice.randi() % 2
	host.start_host()
	client.start_client(2)


func _carry(_peer: int, bytes: PackedByteArray, receiver: int, sender: int) -> void:
	if is_instance_id_valid(receiver):
		instance_from_id(receiver).receive_packet(sender, bytes)


func _add_arena(is_flat: bool, agents: int, is_scrap: bool) -> Arena:
	var arena := Arena.new(is_flat, agents, is_scrap, _dice)
	root.add_child(arena)
	_caller.adopt(arena)
	return arena


func _free_arenas(arenas: Array[Arena]) -> void:
	for arena: Arena in arenas:
		_caller.arenas.erase(arena)
	for arena: Arena in arenas:
		arena.free()


func _figures() -> Dictionary:
	var quarter := maxi(_megabytes.size() >> 2, 1)
	return {
		"game_s": _megabytes.size(),
		"agents": roundi(_mean(_agents)),
		"agents_in_walls": _buried,
		"memory_growth": _mean(_megabytes.slice(-quarter)) / _mean(_megabytes.slice(quarter, 2 * quarter)),
		"heap_mb" if Usage.knows_heap() else "resident_mb": _mean(_megabytes.slice(-quarter)),
		"calls": _caller.calls,
		"calls_in_handlers": _caller.calls_in_handlers,
		"refusals": _catcher.refusals,
		"loads": _keepers[0].loads + _keepers[1].loads,
		"never_called": _caller.never_called.keys(),
	}


func _mean(samples: PackedFloat64Array) -> float:
	var sum := 0.0
	for sample: float in samples:
		sum += sample
	return sum / maxi(samples.size(), 1)
