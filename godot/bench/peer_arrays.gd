extends SceneTree
## The `peers` scene in typed GDScript over packed arrays, with a grid: seek and separation, and no level.

const COUNT := 10_000
const TICKS := 60
const DELTA := 1.0 / 60.0
const SPEED := 4.0
const ACCELERATION := 20.0
const RANGE := 1.0

var _positions := PackedVector2Array()
var _velocities := PackedVector2Array()
## The grid: each cell's first agent, and each agent's next in its cell.
var _heads := PackedInt32Array()
var _next := PackedInt32Array()
var _width: int


func _initialize() -> void:
	var columns := ceili(sqrt(COUNT))
	var spacing := 1.0 / sqrt(1.2)
	var half := (columns - 1) * spacing / 2.0
	for index: int in COUNT:
		_positions.append(Vector2(index % columns, floori(float(index) / columns)) * spacing - Vector2(half, half))
	_velocities.resize(COUNT)
	_next.resize(COUNT)
	_width = ceili(2.0 * half / RANGE) + 10
	_heads.resize(_width * _width)

	var before := _mean_distance()
	var times := PackedFloat64Array()
	for tick: int in TICKS:
		var start := Time.get_ticks_usec()
		_tick()
		times.append((Time.get_ticks_usec() - start) * 1000.0)
	times.sort()
	print(JSON.stringify({"ns_per_agent": times[TICKS >> 1] / COUNT, "metres_gained": before - _mean_distance()}))
	quit()


func _tick() -> void:
	var positions := _positions
	var velocities := _velocities
	var heads := _heads
	var next := _next
	var width := _width
	var middle := width / 2.0
	var around := PackedInt32Array([-width - 1, -width, -width + 1, -1, 0, 1, width - 1, width, width + 1])
	heads.fill(-1)
	for index: int in COUNT:
		var at := positions[index]
		var cell := int(at.y + middle) * width + int(at.x + middle)
		next[index] = heads[cell]
		heads[cell] = index
	for index: int in COUNT:
		var at := positions[index]
		var cell := int(at.y + middle) * width + int(at.x + middle)
		var push := Vector2.ZERO
		for offset: int in around:
			var other := heads[cell + offset]
			while other >= 0:
				var away := at - positions[other]
				var squared := away.length_squared()
				if squared < RANGE * RANGE and squared > 0.0:
					push += away * (1.0 / sqrt(squared) - 1.0)
				other = next[other]
		var desired := (push * 2.0 - at.normalized()).limit_length() * SPEED
		velocities[index] = velocities[index].move_toward(desired, ACCELERATION * DELTA)
	for index: int in COUNT:
		positions[index] += velocities[index] * DELTA


func _mean_distance() -> float:
	var sum := 0.0
	for at: Vector2 in _positions:
		sum += at.length()
	return sum / COUNT
