extends StaticBody3D
## Hills with pines, round a plain for the fort.

const Blocks := preload("blocks.gd")

const SIDE := 220.0
const CELL := 4.0
## The plain's radius, and that at which the hills have their full height.
const PLAIN := Vector2(44.0, 85.0)
const GRASS := Color("5c8a3a")
const HEATH := Color("a3a058")
const MUD := Color("8d7a55")
const PINE := Color("2f5e3c")

var _noise := FastNoiseLite.new()


func _init() -> void:
	_noise.frequency = 0.014
	_noise.fractal_octaves = 2
	var blocks := Blocks.new()
	var faces := PackedVector3Array()
	for row: int in int(SIDE / CELL):
		for column: int in int(SIDE / CELL):
			var corner := Vector2(column, row) * CELL - Vector2.ONE * SIDE / 2.0
			for half: Array[Vector2] in _halves():
				var triangle := PackedVector3Array()
				for step: Vector2 in half:
					triangle.append(point_at(corner + step * CELL))
				blocks.add_faces(triangle, _color_at((triangle[0] + triangle[1] + triangle[2]) / 3.0))
				faces.append_array(triangle)
	_plant(blocks)
	add_child(blocks.build())
	var collider := CollisionShape3D.new()
	collider.shape = ConcavePolygonShape3D.new()
	collider.shape.set_faces(faces)
	add_child(collider)


func point_at(place: Vector2) -> Vector3:
	var height := 16.0 * smoothstep(PLAIN.x, PLAIN.y, place.length()) * (0.5 + 0.7 * _noise.get_noise_2dv(place))
	return Vector3(place.x, height, place.y)


func _halves() -> Array[Array]:
	var first: Array[Vector2] = [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE]
	var second: Array[Vector2] = [Vector2.ZERO, Vector2.ONE, Vector2.DOWN]
	return [first, second]


func _color_at(point: Vector3) -> Color:
	var grain := _noise.get_noise_2d(point.x * 19.0, point.z * 19.0)
	var trodden := smoothstep(42.0, 24.0, point.length() + 14.0 * grain)
	return GRASS.lerp(HEATH, point.y / 14.0).lerp(MUD, 0.8 * trodden).darkened(0.06 + 0.1 * grain)


## The pines stand off the ways to the fort, since they are not solid.
func _plant(blocks: Blocks) -> void:
	var dice := RandomNumberGenerator.new()
	dice.seed = 2
	for pine: int in 700:
		var foot := point_at(Vector2(dice.randf() - 0.5, dice.randf() - 0.5) * (SIDE - 6.0))
		if absf(foot.x) > 46.0:
			var size := dice.randf_range(0.8, 1.5)
			blocks.add_box(foot, Vector3(0.4, 3.0, 0.4) * size, MUD.darkened(0.4))
			for tier: int in 3:
				var color := PINE.lightened(0.05 * tier + 0.1 * dice.randf())
				blocks.add_cone(foot + Vector3.UP * (1.2 + 1.3 * tier) * size, (2.0 - 0.5 * tier) * size, 2.6 * size, color)
