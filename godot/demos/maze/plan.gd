extends RefCounted
## Makes the maze: a grid of halls, with every wall opened that a spanning tree crosses, and some more for loops.

const HALL := 16
const DOOR := 7
const LOOPS := 0.45


## The cost of each of [param size] cells, row by row.
static func make(size: Vector2i) -> PackedByteArray:
	var image := Image.create_empty(size.x, size.y, false, Image.FORMAT_R8)
	var floor_color := Color8(1, 0, 0)
	var halls := Vector2i((Vector2(size) / HALL).floor())
	var random := RandomNumberGenerator.new()
	random.seed = 3
	var seen := {}
	var trail: Array[Array] = [[Vector2i.ZERO, Vector2i.ZERO]]
	while trail:
		var step: Array = trail.pop_at(random.randi_range(maxi(trail.size() - 4, 0), trail.size() - 1))
		var hall: Vector2i = step[1]
		var is_new := not seen.has(hall)
		if is_new or random.randf() < LOOPS:
			var middle := Vector2i(Vector2(step[0] + hall + Vector2i.ONE) * HALL / 2.0)
			var corner := middle - Vector2i.ONE * (DOOR >> 1)
			image.fill_rect(Rect2i(corner, Vector2i.ONE * DOOR), floor_color)
		if is_new:
			seen[hall] = true
			image.fill_rect(Rect2i(hall * HALL + Vector2i.ONE, Vector2i.ONE * (HALL - 1)), floor_color)
			for way: Vector2i in [Vector2i.LEFT, Vector2i.UP, Vector2i.RIGHT, Vector2i.DOWN]:
				if Rect2i(Vector2i.ZERO, halls).has_point(hall + way) and not seen.has(hall + way):
					trail.append([hall, hall + way])
	return image.get_data()
