extends SceneTree
## The `colony` farmer's morning in typed GDScript over packed arrays with a grid, on a tenth of the map after `--`.
## Each has a need, a state, a route and separation, and walls stop it. The routes are searched beforehand, untimed.

enum State { IDLE, SLEEPING, WAKING_UP, EATING, WORKING, WALKING_HOME, WALKING_TO_FIELD, GOING_TO_BED }

const GridMapFile := preload("grid_map.gd")

const COUNT := 10_000
const TICKS := 200
const DELTA := 1.0 / 20.0
const HOURS := DELTA * 24.0 / 1200.0
const CELL := 2.0
const WINDOW := Rect2i(350, 350, 324, 324)
const SPEED := 4.0
const ACCELERATION := 20.0
const HUNGER: PackedFloat32Array = [-4.0, -2.0, -4.0, 200.0, -7.0, -4.0, -4.0, -4.0]

var _map := GridMapFile.new(OS.get_cmdline_user_args()[0], 2)
var _hour := 7.0
var _positions := PackedVector2Array()
var _velocities := PackedVector2Array()
var _food := PackedFloat32Array()
var _states := PackedByteArray()
## All routes from home to field end to end, and for each farmer its first, last and next point.
var _points := PackedVector2Array()
var _firsts := PackedInt32Array()
var _lasts := PackedInt32Array()
var _steps := PackedInt32Array()
## The grid of 1 m squares: each one's first agent, and each agent's next in its square.
var _heads := PackedInt32Array()
var _next := PackedInt32Array()


func _initialize() -> void:
	_settle()
	var times := PackedFloat64Array()
	for tick: int in TICKS:
		var start := Time.get_ticks_usec()
		_think()
		_move()
		times.append((Time.get_ticks_usec() - start) * 1000.0)
	times.sort()
	var moving := Array(_velocities).filter(func(velocity: Vector2) -> bool: return velocity.length() > 1.0).size()
	print(JSON.stringify({"ns_per_agent": times[TICKS >> 1] / COUNT, "moving_share": float(moving) / COUNT}))
	quit()


func _settle() -> void:
	var grid := AStarGrid2D.new()
	grid.region = Rect2i(Vector2i.ZERO, WINDOW.size)
	grid.cell_size = Vector2.ONE * CELL
	grid.offset = Vector2.ONE * CELL / 2.0
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	grid.update()
	var free: Array[Vector2i] = []
	for y: int in WINDOW.size.y:
		for x: int in WINDOW.size.x:
			var inner := grid.region.grow(-2).has_point(Vector2i(x, y))
			if inner and _map.is_free(WINDOW.position + Vector2i(x, y)):
				free.append(Vector2i(x, y))
			else:
				grid.set_point_solid(Vector2i(x, y))
	seed(1)
	while _positions.size() < COUNT:
		var home: Vector2i = free.pick_random()
		var field: Vector2i = free.pick_random()
		var route := grid.get_point_path(home, field) if home.distance_to(field) < 90.0 else PackedVector2Array()
		if route.size() < 25 or route.size() > 90:
			continue
		for bed: int in 4:
			_positions.append(route[0] + Vector2(bed & 1, bed >> 1) * 0.9 - Vector2(0.45, 0.45))
			_food.append(randf_range(55.0, 90.0))
			_firsts.append(_points.size())
			_lasts.append(_points.size() + route.size() - 1)
		_points.append_array(route)
	_steps = _firsts.duplicate()
	_velocities.resize(COUNT)
	_states.resize(COUNT)
	_next.resize(COUNT)
	_heads.resize(int(WINDOW.get_area() * CELL * CELL))


func _think() -> void:
	_hour = fmod(_hour + HOURS, 24.0)
	var night := _hour >= 22.0 or _hour < 7.0
	var states := _states
	var foods := _food
	for index: int in COUNT:
		var state := states[index]
		var food := clampf(foods[index] + HUNGER[state] * HOURS, 0.0, 100.0)
		foods[index] = food
		if food < 10.0 and state != State.EATING and state != State.WALKING_HOME:
			states[index] = State.WALKING_HOME
		elif state == State.WALKING_TO_FIELD or state == State.WORKING or state == State.IDLE:
			if night:
				states[index] = State.GOING_TO_BED
			elif food < 30.0:
				states[index] = State.WALKING_HOME
			elif state != State.WORKING:
				states[index] = State.WORKING if _steps[index] > _lasts[index] else State.WALKING_TO_FIELD
		elif state == State.WALKING_HOME or state == State.GOING_TO_BED:
			if _steps[index] < _firsts[index]:
				states[index] = State.EATING if food < 30.0 else State.SLEEPING
		elif state == State.SLEEPING:
			states[index] = State.SLEEPING if night else State.WAKING_UP
		elif state == State.WAKING_UP or food >= 90.0:
			states[index] = State.IDLE


func _move() -> void:
	var positions := _positions
	var velocities := _velocities
	var heads := _heads
	var next := _next
	var costs := _map.costs
	var width := int(WINDOW.size.x * CELL)
	var across := _map.size.x
	var origin := WINDOW.position.y * across + WINDOW.position.x
	var around := PackedInt32Array([-width - 1, -width, -width + 1, -1, 0, 1, width - 1, width, width + 1])
	heads.fill(-1)
	for index: int in COUNT:
		var square := int(positions[index].y) * width + int(positions[index].x)
		next[index] = heads[square]
		heads[square] = index
	for index: int in COUNT:
		var state := _states[index]
		if state < State.WALKING_HOME:
			velocities[index] = Vector2.ZERO
			continue
		var at := positions[index]
		var step := clampi(_steps[index], _firsts[index], _lasts[index])
		var ahead := _points[step] - at
		if ahead.length_squared() < 1.5:
			_steps[index] = step + (1 if state == State.WALKING_TO_FIELD else -1)
		var square := int(at.y) * width + int(at.x)
		var push := Vector2.ZERO
		for offset: int in around:
			var other := heads[square + offset]
			while other >= 0:
				var away := at - positions[other]
				var squared := away.length_squared()
				if squared < 1.0 and squared > 0.0:
					push += away * (1.0 / sqrt(squared) - 1.0)
				other = next[other]
		var desired := (push * 2.0 + ahead.normalized()).limit_length() * SPEED
		var velocity := velocities[index].move_toward(desired, ACCELERATION * DELTA)
		var to := at + velocity * DELTA
		velocities[index] = velocity
		if costs[origin + int(to.y / CELL) * across + int(to.x / CELL)] > 0:
			positions[index] = to
