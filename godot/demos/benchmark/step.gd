extends Node3D
## One step of the benchmark: the horde's town with so many agents, who chase a player round a block.

const Enemies := preload("../horde/enemies.gd")
const Horde := preload("../horde/horde.gd")
const Layers := preload("../horde/layers.gd")
const Memory := preload("memory.gd")
const Player := preload("../horde/player.gd")
const Town := preload("../horde/town.gd")

const FLOOR_PER_AGENT := 2.0
## As in the horde demo, larger hordes cast no shadows.
const MOST_WITH_SHADOWS := 30_000
const PLAYER_SPEED := 5.0
const WARM_UP_SECONDS := 3.0
const MEASURED_SECONDS := 10.0
## Neither stretch has fewer frames than this, however long they take.
const FEWEST_FRAMES := 5

var _world := ThrongWorld3D.new()
var _level := ThrongLevel3D.new()
var _bodies := ThrongBodies3D.new()
var _player := Player.new()
var _town: Town
var _distance := 0.0


func _physics_process(delta: float) -> void:
	_distance += PLAYER_SPEED * delta
	_player.position = _along_street(_distance)
	_player.show_running(_along_street(_distance + 0.1) - _player.position)


## Call it on entering the tree. Returns false if that failed.
func build(count: int) -> bool:
	_town = Town.new(count * FLOOR_PER_AGENT)
	_level.add_child(_town)
	_level.cell_size = Town.CELL_SIZE
	_level.memory_limit = 8192
	_bodies.collision_layer = Layers.AGENTS
	_bodies.collision_mask = Layers.MOVERS
	_world.add_child(_level)
	_world.add_child(_bodies)
	var groups := Enemies.make_groups()
	for group: ThrongGroup3D in groups:
		group.cast_shadow = count <= MOST_WITH_SHADOWS
		group.occlusion = true
		_world.add_child(group)
	_world.tick_rate = Horde.TICK_RATE
	_world.background_ticks = true
	add_child(_world)
	_player.position = _along_street(0.0)
	add_child(_player)
	# No key or click may change the run.
	_player.set_physics_process(false)
	_player.set_process_unhandled_input(false)
	return _level.bake() == OK and not Enemies.spawn(groups, _level.get_random_points(count)).is_empty()


## Warms up, and returns the figures of the frames after that.
func measure() -> Dictionary:
	await _watch(WARM_UP_SECONDS)
	var first_tick := _world.get_tick()
	var frames := await _watch(MEASURED_SECONDS)
	var times: Array[float] = frames.times
	times.sort()
	var slowest := times.slice(-ceili(times.size() / 100.0))
	return {
		"agents": _world.get_agent_count(),
		"average_fps": snappedf(1000.0 / _mean(times), 0.01),
		"frame_ms": snappedf(_mean(times), 0.001),
		"one_percent_low_fps": snappedf(1000.0 / _mean(slowest), 0.01),
		"worst_frame_ms": times[-1],
		"memory_mb": roundi(Memory.megabytes()),
		"draw_calls": roundi(_mean(frames.draw_calls)),
		"primitives": roundi(_mean(frames.primitives)),
		"physics_bodies": find_children("*", "PhysicsBody3D", true, false).size() + _bodies.get_agents().size(),
		"ticks_per_second": roundi((_world.get_tick() - first_tick) * 1000.0 / (_mean(times) * times.size())),
		"frames": times.size(),
	}


## Each frame's milliseconds, draw calls and primitives, until [param seconds] have passed on the clock or in the game.
## The game is ahead under `--fixed-fps`.
func _watch(seconds: float) -> Dictionary:
	var times: Array[float] = []
	var draw_calls: Array[float] = []
	var primitives: Array[float] = []
	await get_tree().process_frame
	var last := Time.get_ticks_usec()
	var end := last + roundi(seconds * 1e6)
	var end_tick := _world.get_tick() + roundi(seconds * _world.tick_rate)
	while times.size() < FEWEST_FRAMES or (last < end and _world.get_tick() < end_tick):
		await get_tree().process_frame
		var now := Time.get_ticks_usec()
		times.append((now - last) / 1000.0)
		draw_calls.append(Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME))
		primitives.append(Performance.get_monitor(Performance.RENDER_TOTAL_PRIMITIVES_IN_FRAME))
		last = now
	return {"times": times, "draw_calls": draw_calls, "primitives": primitives}


func _along_street(distance: float) -> Vector3:
	return _town.round_the_block(_town.lots >> 1, _town.lots >> 1, distance)


func _mean(values: Array[float]) -> float:
	return values.reduce(func(sum: float, value: float) -> float: return sum + value, 0.0) / values.size()
