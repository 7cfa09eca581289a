extends SceneTree
## Routes on one Moving AI map, whose path follows `--`, beside AStarGrid2D. Both run on one thread.

const GridMapFile := preload("grid_map.gd")

const SCENARIOS := 200
const CELL := 32.0
const RADIUS := 0.4 * CELL
## Shorter routes do not count towards the lengths.
const SHORT := 20.0
## The corners of the square inside a body of just under that radius, in cells.
const CORNERS: Array[Vector2] = [Vector2(-0.27, -0.27), Vector2(0.27, -0.27), Vector2(-0.27, 0.27), Vector2(0.27, 0.27)]

var _map := GridMapFile.new(OS.get_cmdline_user_args()[0], SCENARIOS)
var _world := ThrongWorld2D.new()
var _level := ThrongLevel2D.new()
var _group := ThrongGroup2D.new()
var _wrong := 0


func _initialize() -> void:
	_world.auto_step = false
	_world.threads = 1
	_world.add_child(_level)
	_world.add_child(_group)
	root.add_child(_world)
	await process_frame
	var figures := {"plain_us": _time_astar(false), "jumping_us": _time_astar(true)}
	var start := Time.get_ticks_usec()
	_level.set_grid(_map.size, _map.costs)
	figures.prepare_us = Time.get_ticks_usec() - start
	figures.merge(_time_routes("cold"))
	_warm_the_cache()
	figures.cached = _world.get_stats().routes_cached
	figures.merge(_time_routes("warm"))
	figures.edit_us = _time_edits()
	figures.wrong = _wrong
	print(JSON.stringify(figures))
	quit()


func _time_astar(jumping: bool) -> float:
	var grid := AStarGrid2D.new()
	grid.region = Rect2i(Vector2i.ZERO, _map.size)
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	grid.default_compute_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	grid.default_estimate_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	grid.jumping_enabled = jumping
	grid.update()
	for y: int in _map.size.y:
		for x: int in _map.size.x:
			grid.set_point_solid(Vector2i(x, y), not _map.is_free(Vector2i(x, y)))
	var start := Time.get_ticks_usec()
	for index: int in SCENARIOS:
		if grid.get_point_path(_map.starts[index], _map.goals[index]).is_empty():
			push_error("AStarGrid2D found no route for scenario %d" % index)
	return float(Time.get_ticks_usec() - start) / SCENARIOS


## Takes the median of five passes over the scenarios, each of which is over in a moment. Asking never fills the cache.
func _time_routes(prefix: String) -> Dictionary:
	var routes: Array[PackedVector2Array] = []
	var times: Array[float] = []
	for turn: int in 5:
		routes.clear()
		var start := Time.get_ticks_usec()
		for index: int in SCENARIOS:
			routes.append(_world.find_route(_middle(_map.starts[index]), _middle(_map.goals[index]), RADIUS))
		times.append(float(Time.get_ticks_usec() - start) / SCENARIOS)
	times.sort()
	var time := times[2]
	var ratios: Array[float] = []
	var sum := 0.0
	for index: int in SCENARIOS:
		var length := _measure(routes[index], index)
		if _map.lengths[index] > SHORT:
			ratios.append(length / _map.lengths[index])
			sum += ratios[-1]
	return {prefix + "_us": time, prefix + "_length_mean": sum / ratios.size(), prefix + "_length_max": ratios.max()}


## The length of [param route] in cells. Counts it as wrong if it has other ends than its scenario, or meets a wall.
func _measure(route: PackedVector2Array, scenario: int) -> float:
	var sound := route.size() > 1 and route[0] == _middle(_map.starts[scenario])
	sound = sound and route[-1] == _middle(_map.goals[scenario])
	var length := 0.0
	for index: int in range(1, route.size()):
		var leg := route[index - 1].distance_to(route[index]) / CELL
		var steps := ceili(leg * 4.0) + 1
		length += leg
		for step: int in steps:
			var at := route[index - 1].lerp(route[index], float(step) / steps) / CELL
			for corner: Vector2 in CORNERS:
				sound = sound and _map.is_free(Vector2i((at + corner).floor()))
	if not sound:
		_wrong += 1
		print("wrong: scenario %d, %s" % [scenario, route])
	return length


## Sends an agent for each scenario, between other cells of the same two sectors, until each has its route.
func _warm_the_cache() -> void:
	seed(1)
	var starts := PackedVector2Array()
	var goals := PackedVector2Array()
	for index: int in SCENARIOS:
		starts.append(_another_in_sector(_map.starts[index]))
		goals.append(_another_in_sector(_map.goals[index]))
	var ids := _group.spawn_many(starts)
	_world.move_each_to(ids, goals)
	while _world.get_stats().routes_waiting > 0:
		_world.step()
	_world.despawn(ids)


## Any other cell of the sector, with equal chances; or the same, if it is the only one.
func _another_in_sector(cell: Vector2i) -> Vector2:
	var sector := _world.get_sector(_middle(cell), RADIUS)
	var others: Array[Vector2i] = []
	for y: int in range(cell.y - 15, cell.y + 16):
		for x: int in range(cell.x - 15, cell.x + 16):
			if Vector2i(x, y) != cell and _world.get_sector(_middle(Vector2i(x, y)), RADIUS) == sector:
				others.append(Vector2i(x, y))
	return _middle(others.pick_random() if others else cell)


## Builds a wall on each scenario's goal and takes it away, and asks each time whether the scenario still has a route.
func _time_edits() -> float:
	var start := Time.get_ticks_usec()
	for index: int in SCENARIOS:
		var other := (index + 1) % SCENARIOS
		for cost: int in [0, 1]:
			_level.set_cell_cost(_map.goals[index], cost)
			var reachable := _world.is_reachable(_middle(_map.starts[other]), _middle(_map.goals[other]), RADIUS)
			_wrong += int(cost == 1 and not reachable)
	return float(Time.get_ticks_usec() - start) / (2 * SCENARIOS)


func _middle(cell: Vector2i) -> Vector2:
	return (Vector2(cell) + Vector2(0.5, 0.5)) * CELL
