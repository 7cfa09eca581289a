extends SceneTree
## One run of the `play` benchmark: the horde demo on the real clock, at up to 60 FPS.
##
## After `--` it takes `--agents N` and `--unscripted`, which are the demo's, and perhaps `--blocking`.

const Demo := preload("res://demos/horde/horde.gd")
const Enemies := preload("res://demos/horde/enemies.gd")

const FPS := 60
const PLAYER_SPEED := 5.0
## In radians a second.
const CAMERA_SPEED := 0.8
const WARM_UP_SECONDS := 4.0
const MEASURED_SECONDS := 8.0
## Neither stretch has fewer ticks than this, however long they take.
const FEWEST_TICKS := 40

var _demo: Demo
var _seconds := 0.0
var _frames := 0
var _struck := 0
## When the present physics step or frame began, and the microseconds that all have spent in nodes and scripts.
var _began := 0
var _busy := 0
var _tick_times := PackedFloat64Array()


## Runs after every other node.
class Last:
	extends Node

	signal processed(delta: float)
	signal physics_processed

	const PRIORITY := 1000

	func _init() -> void:
		process_priority = PRIORITY
		process_physics_priority = PRIORITY

	func _process(delta: float) -> void:
		processed.emit(delta)

	func _physics_process(_delta: float) -> void:
		physics_processed.emit()


func _initialize() -> void:
	Engine.max_fps = FPS
	# With no display the engine also sleeps between frames.
	OS.low_processor_usage_mode_sleep_usec = 1
	# These come before the world's own connection.
	process_frame.connect(_begin)
	physics_frame.connect(_begin)
	await process_frame
	_demo = (load("res://demos/horde/horde.tscn") as PackedScene).instantiate()
	root.add_child(_demo)
	# The script's spawns need room beyond the demo's own count.
	_demo.world.max_agents *= 2
	# Laying out its text is none of Throng's time.
	_demo.hud.process_priority = Last.PRIORITY + 1
	if "--blocking" in OS.get_cmdline_user_args():
		_demo.world.background_ticks = false
	_demo.player.died.disconnect(_demo._on_player_died)
	_demo.world.ticked.connect(func(_tick: int) -> void: _tick_times.append(_demo.world.get_stats().tick_ms))
	var last := Last.new()
	last.processed.connect(_play)
	last.physics_processed.connect(_end)
	root.add_child(last)
	await _watch(WARM_UP_SECONDS)
	print(JSON.stringify(await _watch(MEASURED_SECONDS), "", false))
	quit()


func _begin() -> void:
	_began = Time.get_ticks_usec()


func _end() -> void:
	_busy += Time.get_ticks_usec() - _began


## What a game's script does on every frame. The demo brings the dead back elsewhere.
func _play(delta: float) -> void:
	_seconds += delta
	_frames += 1
	var middle := _demo._town.lots >> 1
	_demo.player.position = _demo._town.round_the_block(middle, middle, PLAYER_SPEED * _seconds)
	_demo.player.yaw += CAMERA_SPEED * delta
	var near := _demo.world.query_radius(_demo.player.position, 6.0)
	_struck += _demo.world.get_positions(near).size()
	_demo.world.damage(near, 10.0)
	Enemies.spawn_kind(_demo._groups[0], _demo.level.get_random_points(2, -_frames))
	_end()


func _watch(seconds: float) -> Dictionary:
	var world := _demo.world
	var frames := PackedFloat64Array()
	var drawing := 0.0
	var drawn := 0.0
	await process_frame
	var start := Time.get_ticks_usec()
	var before := start
	_busy = 0
	_struck = 0
	_tick_times.clear()
	while before - start < seconds * 1e6 or _tick_times.size() < FEWEST_TICKS:
		await process_frame
		var now := Time.get_ticks_usec()
		frames.append((now - before) / 1000.0)
		before = now
		var stats := world.get_stats()
		drawing += stats.draw_ms
		drawn += stats.drawn
	var elapsed := (before - start) / 1e6
	var ticking := 0.0
	for time: float in _tick_times:
		ticking += time
	frames.sort()
	return {
		"agents": world.get_agent_count(),
		"active": world.get_stats().active,
		"tick_rate": world.tick_rate,
		"fps": frames.size() / elapsed,
		"game_speed": _tick_times.size() / elapsed / world.tick_rate,
		"p99_over_median": frames[int(frames.size() * 0.99)] / frames[frames.size() >> 1],
		"main_thread_share_of_time": _busy / 1e6 / elapsed,
		"main_thread_ms_per_tick": _busy / 1000.0 / _tick_times.size(),
		"tick_ms": ticking / _tick_times.size(),
		"draw_ms": drawing / frames.size(),
		"drawn": drawn / frames.size(),
		"struck_per_frame": float(_struck) / frames.size(),
		"physics_bodies": _demo._bodies.get_agents().size(),
	}
