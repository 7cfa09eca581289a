extends "case.gd"
## The base of a file of 2D tests.

var flat: ThrongWorld2D
var ground: ThrongLevel2D
var folk: ThrongGroup2D


## Makes [member flat], [member ground] and [member folk], which step by hand. With [param rows] the level is that
## grid, in which `#` is a wall and a digit is a cost.
func flat_stage(rows := [], pixels := 32.0) -> void:
	flat = ThrongWorld2D.new()
	ground = ThrongLevel2D.new()
	folk = ThrongGroup2D.new()
	flat.auto_step = false
	flat.pixels_per_unit = pixels
	flat.add_child(ground)
	flat.add_child(folk)
	add_child(flat)
	if rows:
		var costs := PackedByteArray()
		for cell: String in "".join(rows):
			costs.append(0 if cell == "#" else maxi(cell.to_int(), 1))
		ground.set_grid(Vector2i(rows[0].length(), rows.size()), costs)


func open_rows(width: int, height: int) -> Array:
	return range(height).map(func(_row: int) -> String: return ".".repeat(width))


func at(x: int, y: int) -> Vector2:
	return ground.get_cell_position(Vector2i(x, y))


func place_of(id: int) -> Vector2:
	return flat.get_positions([id])[0]


func length_of(route: Variant) -> float:
	var length := 0.0
	for index: int in range(1, route.size()):
		length += route[index - 1].distance_to(route[index])
	return length


func slab(size: Vector2, center: Vector2) -> StaticBody2D:
	var collider := CollisionShape2D.new()
	collider.shape = RectangleShape2D.new()
	collider.shape.size = size
	var body := StaticBody2D.new()
	body.position = center
	body.add_child(collider)
	return body


## Collects the first argument of each emission of [param emitted].
func listen(emitted: Signal) -> Array:
	var heard := []
	emitted.connect(func(values: Variant, _b: Variant = 0, _c: Variant = 0) -> void: heard.append_array(values))
	return heard
