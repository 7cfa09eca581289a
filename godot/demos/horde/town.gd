extends Node3D
## A generated town: a grid of streets, and on each lot a hall with a terrace on top, two stairs, and often a tower.
##
## A fifth of its connected floor is upstairs. The demo and the `horde` benchmark share it.

const CELL_SIZE := 0.5
## From the middle of one street to the next, in metres.
const LOT := 40.0
## The connected floor of an average lot, in square metres.
const FLOOR_PER_LOT := 2000.0
const STOREY := 4.0
const WALL := 0.5
const DOOR := 8.0
const STAIR_WIDTH := 8.0
const STEPS := 16
const PLASTERS: Array[Color] = [
	Color(0.85, 0.76, 0.62), Color(0.78, 0.55, 0.42), Color(0.72, 0.74, 0.7), Color(0.83, 0.68, 0.5)
]
const STONE := Color(0.6, 0.58, 0.56)
const PAVING := Color(0.36, 0.37, 0.4)
const TILES := Color(0.55, 0.25, 0.2)

## Lots along each side.
var lots: int

var _random := RandomNumberGenerator.new()
var _boxes: Array[AABB] = []
var _colors := PackedColorArray()


## Builds a town with about [param floor_area] square metres of connected floor, centred on the origin.
func _init(floor_area: float) -> void:
	lots = maxi(2, roundi(sqrt(floor_area / FLOOR_PER_LOT)))
	_random.seed = 1
	var side := lots * LOT + 1.0
	var ground := _add_body()
	_add_box(ground, AABB(Vector3(-side / 2, -1, -side / 2), Vector3(side, 1, side)), PAVING)
	for row: int in lots:
		for column: int in lots:
			_build_lot(crossing(column, row) + Vector3(LOT / 2, 0, LOT / 2))
	_draw_boxes()


## Where two streets cross, counted from the corner of the town.
func crossing(column: int, row: int) -> Vector3:
	return Vector3(column - lots / 2.0, 0, row - lots / 2.0) * LOT


## The point [param distance] metres along the streets round the lot that starts at a crossing.
func round_the_block(column: int, row: int, distance: float) -> Vector3:
	var corners: Array[Vector3] = [Vector3.ZERO, Vector3.RIGHT, Vector3(1, 0, 1), Vector3.BACK]
	var sides := fposmod(distance / LOT, 4.0)
	var side := int(sides)
	return crossing(column, row) + corners[side].lerp(corners[(side + 1) % 4], sides - side) * LOT


func _build_lot(middle: Vector3) -> void:
	var body := _add_body()
	var plaster := PLASTERS[_random.randi() % PLASTERS.size()]
	var half := Vector3(_random.randi_range(10, 13), 0, _random.randi_range(9, 11))
	var center := middle + Vector3(_random.randi_range(-4, 4), 0, 0) * 0.5
	var low := center - half
	var size := half * 2.0
	_add_box(body, AABB(low + Vector3.UP * (STOREY - WALL), size + Vector3.UP * WALL), plaster.darkened(0.12))
	for side: int in 4:
		var axis := Vector3.AXIS_X if side < 2 else Vector3.AXIS_Z
		var across := Vector3.AXIS_Z if side < 2 else Vector3.AXIS_X
		var wall := AABB(low, size)
		wall.position[across] += (size[across] - WALL) * (side % 2)
		wall.size[across] = WALL
		# The stairs stand at opposite ends of the two long walls, and those walls' doors at the other ends.
		var slack := size[axis] - DOOR
		var door := slack / 2.0 if side >= 2 else (slack - 1.0 if side == 0 else 1.0)
		_add_wall(body, wall, Vector2(0, STOREY - WALL), axis, Vector2(door, DOOR), plaster)
		var landing := 1.0 if side == 0 else size.x - STAIR_WIDTH - 1.0
		var gap := Vector2(landing, STAIR_WIDTH if side < 2 else 0.0)
		_add_wall(body, wall, Vector2(STOREY, 1.0), axis, gap, plaster.lightened(0.15))
		if side < 2:
			_add_stairs(body, Vector3(low.x + landing, 0, low.z + size.z * side), side * 2.0 - 1.0)
	if _random.randf() < 0.6:
		var tower := AABB(center + Vector3(-2, STOREY, -2), Vector3(4, _random.randi_range(4, 12), 4))
		_add_box(body, tower, plaster)
		_add_box(body, AABB(tower.position + Vector3(-1, tower.size.y, -1), Vector3(6, WALL, 6)), TILES)


## [param heights] and [param gap] are each a start and a length.
func _add_wall(body: StaticBody3D, wall: AABB, heights: Vector2, axis: int, gap: Vector2, color: Color) -> void:
	wall.position.y = heights.x
	wall.size.y = heights.y
	var before := wall
	before.size[axis] = gap.x
	var after := wall
	after.position[axis] += gap.x + gap.y
	after.size[axis] -= gap.x + gap.y
	_add_box(body, before, color)
	_add_box(body, after, color)


func _add_stairs(body: StaticBody3D, top: Vector3, outwards: float) -> void:
	for step: int in STEPS:
		var size := Vector3(STAIR_WIDTH, STOREY * (STEPS - step) / STEPS, 0.5 * outwards)
		_add_box(body, AABB(top + Vector3.BACK * step * 0.5 * outwards, size).abs(), STONE)


func _add_body() -> StaticBody3D:
	var body := StaticBody3D.new()
	add_child(body)
	return body


func _add_box(body: StaticBody3D, box: AABB, color: Color) -> void:
	var shape := BoxShape3D.new()
	shape.size = box.size
	var collider := CollisionShape3D.new()
	collider.shape = shape
	collider.position = box.get_center()
	body.add_child(collider)
	_boxes.append(box)
	_colors.append(color)


func _draw_boxes() -> void:
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = BoxMesh.new()
	multimesh.instance_count = _boxes.size()
	for index: int in _boxes.size():
		var box := _boxes[index]
		multimesh.set_instance_transform(index, Transform3D(Basis.from_scale(box.size), box.get_center()))
		multimesh.set_instance_color(index, _colors[index])
	var instance := MultiMeshInstance3D.new()
	instance.multimesh = multimesh
	instance.material_override = material
	add_child(instance)
