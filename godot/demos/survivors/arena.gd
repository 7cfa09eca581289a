extends Node2D
## The moor: ground, ruined walls, and the grid that they make.

const CELL := 32.0
const SIDE := 320
const MIDDLE := Vector2.ONE * SIDE * CELL / 2.0
## Each square of this many cells holds one ruin.
const PLOT := 16
const GROUND := Color("232c33")
const STONE := Color("77809a")

var _walls: Array[Rect2i] = []
var _random := RandomNumberGenerator.new()
var _ground: ImageTexture
var _bricks: ImageTexture


func _init() -> void:
	texture_repeat = CanvasItem.TEXTURE_REPEAT_ENABLED
	_random.seed = 5
	_ground = _make_ground()
	_bricks = _make_bricks()
	for y: int in range(0, SIDE, PLOT):
		for x: int in range(0, SIDE, PLOT):
			var corner := Vector2i(x + _random.randi_range(2, 7), y + _random.randi_range(2, 7))
			var length := _random.randi_range(4, 7)
			var sizes: Array[Vector2i] = [Vector2i(length, 1), Vector2i(1, length), Vector2i(2, 2)]
			_walls.append(Rect2i(corner, sizes[_random.randi() % sizes.size()]))


func _draw() -> void:
	draw_texture_rect(_ground, Rect2(Vector2.ZERO, MIDDLE * 2.0), true)
	for wall: Rect2i in _walls:
		var rect := Rect2(wall.position * CELL, wall.size * CELL)
		draw_rect(rect.grow_individual(3, 3, 9, 12), Color(0.03, 0.03, 0.07, 0.7))
		draw_texture_rect(_bricks, rect, true)


## The cost of each cell, row by row.
func costs() -> PackedByteArray:
	var image := Image.create_empty(SIDE, SIDE, false, Image.FORMAT_R8)
	image.fill(Color8(1, 0, 0))
	for wall: Rect2i in _walls:
		image.fill_rect(wall, Color.BLACK)
	return image.get_data()


func _make_ground() -> ImageTexture:
	var image := Image.create_empty(768, 768, false, Image.FORMAT_RGB8)
	image.fill(GROUND)
	for patch: int in 900:
		var at := Vector2i(_random.randi() % 250, _random.randi() % 250) * 3
		if patch < 600:
			image.fill_rect(Rect2i(at, Vector2i(18, 9)), GROUND.darkened(_random.randf_range(-0.08, 0.14)))
		else:
			image.fill_rect(Rect2i(at, Vector2i(3, 9)), Color("33473f"))
			image.fill_rect(Rect2i(at + Vector2i(6, 3), Vector2i(3, 6)), Color("2e3f3b"))
	return ImageTexture.create_from_image(image)


func _make_bricks() -> ImageTexture:
	var image := Image.create_empty(32, 32, false, Image.FORMAT_RGB8)
	image.fill(STONE.darkened(0.5))
	for corner: Vector2i in [Vector2i(0, 0), Vector2i(-16, 16), Vector2i(16, 16)]:
		image.fill_rect(Rect2i(corner, Vector2i(29, 13)), STONE.darkened(corner.y * 0.008))
		image.fill_rect(Rect2i(corner, Vector2i(29, 3)), STONE.lightened(0.2))
	return ImageTexture.create_from_image(image)
