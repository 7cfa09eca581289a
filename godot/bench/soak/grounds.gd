extends RefCounted
## A square level of walls, ramps and a door, in 2D or 3D, which knows from its own boxes what is inside one.
## Its boxes are in metres in both, with Y up. They reach into the ground, so that feet on it can be inside them.

const TILE := 16.0
const PIXELS := 32.0
## A point is in a box once it is this deep. Feet touch floors and walls.
const DEPTH := 0.1
const DOOR_LAYER := 2

var is_flat: bool
var side: float
var level: Node
var door: Node

var _tiles: int
## For each tile, the transforms that take the insides of its boxes to the cube from -1 to 1.
var _insides: Array[Array] = []
var _door_inside: Transform3D


func _init(flat: bool, tiles: int) -> void:
	is_flat = flat
	side = tiles * TILE
	_tiles = tiles
	for tile: int in tiles * tiles:
		_insides.append([])
	level = make("Level")
	level.cell_size = 0.5 * unit()
	level.dynamic_mask = DOOR_LAYER
	var middle := side / 2.0
	if not is_flat:
		_add_solid(Vector3(side, 1, side), Vector3(middle, -0.5, middle))
	for edge: float in [0.5, side - 0.5]:
		_add_solid(Vector3(side, 5, 1), Vector3(middle, 1.5, edge))
		_add_solid(Vector3(1, 5, side), Vector3(edge, 1.5, middle))
	for tile: int in tiles * tiles:
		var corner := Vector3(tile % tiles, 0, floorf(float(tile) / tiles)) * TILE
		_add_solid(Vector3(8, 4, 0.6), corner + Vector3(8, 1, 4), Basis(Vector3.UP, 0.2 * (tile % 3)))
		_add_solid(Vector3(3, 3, 3), corner + Vector3(11.5, 0.5, 11))
		if not is_flat:
			_add_solid(Vector3(6.4, 1, 3), corner + Vector3(7.1, 0.52, 11), Basis(Vector3.BACK, 0.32))
	var doorway := Transform3D(Basis.IDENTITY, Vector3(2.5, 1, 4))
	door = _add_body(Vector3(3, 4, 0.6), doorway)
	door.name = "Door"
	door.collision_layer = DOOR_LAYER
	_door_inside = inside_of(Vector3(3, 4, 0.6), doorway)


## A new node of the class of this dimension, such as "Group".
func make(kind: String) -> Node:
	return ClassDB.instantiate("Throng%s%s" % [kind, "2D" if is_flat else "3D"])


func unit() -> float:
	return PIXELS if is_flat else 1.0


## The scene's own vector for one in metres.
func vector(metres: Vector3) -> Variant:
	if is_flat:
		return Vector2(metres.x, metres.z) * PIXELS
	return metres


func region(box: AABB) -> Variant:
	if is_flat:
		return Rect2(vector(box.position), vector(box.size))
	return box


static func inside_of(size: Vector3, placed: Transform3D) -> Transform3D:
	return placed.scaled_local(size / 2.0 - Vector3.ONE * DEPTH).affine_inverse()


## The indices of the [param positions] that are not finite, or in a box of the level or of [param more].
func find_buried(positions: Variant, is_door_shut: bool, more: Array[Transform3D]) -> PackedInt32Array:
	var tiles := _insides.duplicate(true)
	for inside: Transform3D in more + ([_door_inside] if is_door_shut else []):
		_file(inside, tiles)
	var buried := PackedInt32Array()
	for index: int in positions.size():
		var point: Vector3 = Vector3(positions[index].x, PIXELS, positions[index].y) / PIXELS if is_flat else positions[index]
		if not point.is_finite():
			buried.append(index)
			continue
		for inside: Transform3D in tiles[_tile_at(point.z) * _tiles + _tile_at(point.x)]:
			var local := (inside * point).abs()
			if local.x < 1.0 and local.y < 1.0 and local.z < 1.0:
				buried.append(index)
				break
	return buried


func _tile_at(metres: float) -> int:
	return clampi(int(metres / TILE), 0, _tiles - 1)


func _file(inside: Transform3D, tiles: Array) -> void:
	var bounds := inside.affine_inverse() * AABB(-Vector3.ONE, Vector3.ONE * 2.0)
	for row: int in range(_tile_at(bounds.position.z), _tile_at(bounds.end.z) + 1):
		for column: int in range(_tile_at(bounds.position.x), _tile_at(bounds.end.x) + 1):
			tiles[row * _tiles + column].append(inside)


func _add_solid(size: Vector3, center: Vector3, basis := Basis.IDENTITY) -> void:
	_add_body(size, Transform3D(basis, center))
	_file(inside_of(size, Transform3D(basis, center)), _insides)


func _add_body(size: Vector3, placed: Transform3D) -> Node:
	var body: Node = ClassDB.instantiate("StaticBody2D" if is_flat else "StaticBody3D")
	var collider: Node = ClassDB.instantiate("CollisionShape2D" if is_flat else "CollisionShape3D")
	collider.shape = ClassDB.instantiate("RectangleShape2D" if is_flat else "BoxShape3D")
	collider.shape.size = vector(size)
	if is_flat:
		body.transform = Transform2D(-placed.basis.get_euler().y, vector(placed.origin))
	else:
		body.transform = placed
	body.add_child(collider)
	level.add_child(body, true)
	return body
