extends RefCounted
## Judges a run by rays against the level's source triangles and by a search of its own, not by the simulation's word.

const Layers := preload("layers.gd")

const WAIST := Vector3(0, 0.9, 0)
const AROUND: Array[Vector2i] = [
	Vector2i(1, 0),
	Vector2i(-1, 0),
	Vector2i(0, 1),
	Vector2i(0, -1),
	Vector2i(1, 1),
	Vector2i(1, -1),
	Vector2i(-1, 1),
	Vector2i(-1, -1),
]

## How many times an agent has passed through a triangle or stood on nothing.
var faults := 0

var _world: ThrongWorld3D
var _level: ThrongLevel3D
var _ids: PackedInt64Array
var _last: PackedVector3Array
var _ray := PhysicsRayQueryParameters3D.new()


## [param ids] must be walkers. The level's collision must have been in the tree for a physics frame.
func _init(world: ThrongWorld3D, level: ThrongLevel3D, ids: PackedInt64Array) -> void:
	_world = world
	_level = level
	_ids = ids
	_last = world.get_positions(ids)
	_ray.hit_from_inside = true
	_ray.collision_mask = Layers.LEVEL


## Call it after every tick.
func watch() -> void:
	var now := _world.get_positions(_ids)
	var statuses := _world.get_statuses(_ids)
	for index: int in now.size():
		if now[index] == _last[index]:
			continue
		# Both ways, because a triangle stops rays from its front alone.
		var from := _last[index] + WAIST
		var to := now[index] + WAIST
		var due := (index + _world.get_tick()) % 16 == 0 and statuses[index] != ThrongWorld3D.STATUS_FALLING
		if _hits(from, to) or _hits(to, from) or (due and not _is_supported(now[index])):
			faults += 1
	_last = now


## How many of [param points] stand on the [param area] square metres of floor nearest to [param goal] by route.
func count_near(points: PackedVector3Array, goal: Vector3, area: float) -> int:
	var floors := _nearest_floors(goal, int(area / (_level.cell_size * _level.cell_size)))
	var count := 0
	for point: Vector3 in points:
		count += int(floors.has(_floor_at(_column_of(point), point.y, 0.45)))
	return count


func _hits(from: Vector3, to: Vector3) -> bool:
	_ray.from = from
	_ray.to = to
	return not _level.get_world_3d().direct_space_state.intersect_ray(_ray).is_empty()


## A floor's cell may reach a little past the triangle's edge.
func _is_supported(feet: Vector3) -> bool:
	for reach: float in [0.0, 0.5, 1.0, 1.4]:
		for way: Vector2i in AROUND:
			var spot := feet + Vector3(way.x, 0, way.y) * reach * _level.cell_size
			if _hits(spot + WAIST, spot - WAIST) or _hits(spot - WAIST, spot + WAIST):
				return true
	return false


func _column_of(point: Vector3) -> Vector2i:
	return Vector2i((Vector2(point.x, point.z) / _level.cell_size).floor())


## The floor in [param column] within [param reach] of [param height], as its column and height; or else infinite.
func _floor_at(column: Vector2i, height: float, reach: float) -> Vector3:
	for other: float in _level.get_floor_heights(Vector3(column.x + 0.5, 0, column.y + 0.5) * _level.cell_size):
		if absf(other - height) <= reach:
			return Vector3(column.x, other, column.y)
	return Vector3.INF


## Dijkstra's search, with straight steps of 5 and diagonal ones of 7 kept in a bucket for each distance.
func _nearest_floors(goal: Vector3, count: int) -> Dictionary[Vector3, bool]:
	var found: Dictionary[Vector3, bool] = {}
	var buckets: Dictionary[int, PackedVector3Array] = {0: PackedVector3Array([_floor_at(_column_of(goal), goal.y, 1.0)])}
	var rise := _level.max_step + _level.cell_size
	while not buckets.is_empty():
		var distance: int = buckets.keys().min()
		for here: Vector3 in buckets[distance]:
			if found.size() >= count or found.has(here) or not here.is_finite():
				continue
			found[here] = true
			var column := Vector2i(int(here.x), int(here.z))
			for way: Vector2i in AROUND:
				var beside := _floor_at(column + Vector2i(way.x, 0), here.y, rise)
				if (beside + _floor_at(column + Vector2i(0, way.y), here.y, rise)).is_finite():
					var further := distance + (5 if way.x * way.y == 0 else 7)
					if not buckets.has(further):
						buckets[further] = PackedVector3Array()
					buckets[further].append(_floor_at(column + way, here.y, rise))
		buckets.erase(distance)
	return found
