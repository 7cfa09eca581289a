extends Node2D
## What lies flat under the villages: grass, roads, squares and pipes.

const GRASS := Color("5d8a4a")
const ROAD := Color("a8946a")
const TILE := 128

## Each village's road, which widens to a square in its middle.
var roads: Array[Rect2] = []
## The two ends of each pipe.
var pipes := PackedVector2Array()

var _grass := _speckled(GRASS, Vector2i(1, 2))
var _road := _speckled(ROAD, Vector2i(2, 1))


func _init() -> void:
	z_index = -2
	texture_repeat = CanvasItem.TEXTURE_REPEAT_ENABLED


func _draw() -> void:
	var all := roads[0]
	for road: Rect2 in roads:
		all = all.merge(road)
	draw_texture_rect(_grass, all.grow(8.0 * TILE), true)
	for road: Rect2 in roads:
		draw_texture_rect(_road, road, true)
		draw_texture_rect(_road, Rect2(road.get_center(), Vector2.ZERO).grow(1.25 * road.size.y), true)
	draw_multiline(pipes, Color("4aa3e0"), 2.0)


static func _speckled(color: Color, speck: Vector2i) -> ImageTexture:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var image := Image.create_empty(TILE, TILE, false, Image.FORMAT_RGB8)
	image.fill(color)
	for count: int in 300:
		var at := Vector2i(random.randi() % TILE, random.randi() % TILE)
		image.fill_rect(Rect2i(at, speck), color.darkened(random.randf_range(-0.15, 0.15)))
	return ImageTexture.create_from_image(image)
