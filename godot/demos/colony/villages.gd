extends Node2D
## Lays out villages of 200 farmers as sites, and keeps the pictures of their fields and trees true to their stocks.

const Art := preload("art.gd")

const FARMERS := 200
## The pixels in a metre, and the metres along a village.
const METRE := 8.0
const SIDE := Vector2i(96, 64)
const WATER := 10.0
const WOOD := 6.0
const DRY := Color("b89a5e")
const WET := Color("7fbf3f")

var squares := PackedVector2Array()
var stores := PackedInt64Array()
var desk := ThrongSite2D.new()

var _world: ThrongWorld2D
## For each field and tree, its batch and its place there.
var _pictures: Dictionary[int, Array] = {}
var _field_rows: Array[PackedInt64Array] = []
var _pipes := PackedVector2Array()


func _init(world: ThrongWorld2D) -> void:
	_world = world
	texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST


func _draw() -> void:
	for square: Vector2 in squares:
		draw_rect(Rect2(square - Vector2(47, 2) * METRE, Vector2(94, 4) * METRE), Color("a8946a"))
		draw_circle(square, 6.0 * METRE, Color("a8946a"))
	draw_multiline(_pipes, Color("4aa3e0"), 2.0)


## Builds [param count] villages in [param columns].
func build(count: int, columns: int) -> void:
	for index: int in count:
		var place := Vector2(index % columns, floori(float(index) / columns))
		squares.append((place + Vector2(0.5, 0.5)) * Vector2(SIDE) * METRE)
	var house := {"capacity": 4, "footprint": Vector2(2, 2) * METRE, "door": Vector2(0, 1.6) * METRE}
	house.hides_occupants = true
	var homes := _rows(Vector2(-44, -27), 7, 28, Vector2(5, 6)) + _rows(Vector2(-44, 7), 7, 28, Vector2(5, 6))
	_add("home", Art.HOUSE, Vector2(3.2, 3.2), homes, house)
	var barn := {"capacity": 16, "footprint": Vector2(4, 2) * METRE, "stocks": {"food": 500}}
	stores = _add("store", Art.STORE, Vector2(5, 3.5), _rows(Vector2(0, -6), 1, 1, Vector2.ZERO), barn)
	var tree := {"stocks": {"wood": WOOD}, "limits": {"wood": WOOD}, "regrowth": {"wood": 0.15}, "radius": METRE}
	_add("tree", Art.TREE, Vector2(2.6, 3), _rows(Vector2(-6, 13), 4, 24, Vector2(3.3, 3.2), 0.8), tree)
	_irrigate()
	desk.kind = "desk"
	desk.capacity = 4
	desk.radius = 1.5 * METRE
	desk.work = 10.0
	desk.position = squares[0] + Vector2(0, -14) * METRE
	desk.add_child(Art.batch(Art.DESK, Vector2(3, 1.5) * METRE, [Vector2.ZERO]))
	add_child(desk)
	_world.stocks_changed.connect(_on_stocks_changed)
	queue_redraw()


## The field of a [param farmer], where they are counted village by village.
func field_of(farmer: int) -> int:
	return _field_rows[farmer % 4][floori(float(farmer) / FARMERS) * 5 + farmer % 5]


## A well pumps water into the first field of each row, from where it levels out along the row.
func _irrigate() -> void:
	var crop := {"capacity": 10, "radius": 2.8 * METRE, "work": 20, "output_kind": "store"}
	crop.merge({"stocks": {"water": 4}, "limits": {"water": WATER}, "inputs": {"water": 2}, "outputs": {"food": 12}})
	var spring := {"stocks": {"water": 50}, "limits": {"water": 50}, "regrowth": {"water": 30}}
	for row: float in [-20.0, -10.0, 10.0, 20.0]:
		var fields := _add("field", Art.FURROWS, Vector2(6, 7.5), _rows(Vector2(15, row), 5, 5, Vector2(7, 0)), crop)
		var wells := _add("well", Art.WELL, Vector2(2, 2), _rows(Vector2(9.5, row), 1, 1, Vector2.ZERO), spring)
		_field_rows.append(fields)
		for index: int in fields.size():
			var pumped := index % 5 == 0
			var source := wells[floori(index / 5.0)] if pumped else fields[index - 1]
			_world.add_pipe(source, fields[index], "water", 5.0, pumped)
			_pipes.append_array(_world.get_site_positions([source, fields[index]]))


## In each village, [param count] points from [param first] on, in metres from its square.
func _rows(first: Vector2, columns: int, count: int, apart: Vector2, scatter := 0.0) -> PackedVector2Array:
	var points := PackedVector2Array()
	for square: Vector2 in squares:
		for index: int in count:
			var place := first + Vector2(index % columns, floori(float(index) / columns)) * apart
			points.append(square + (place + Vector2.from_angle(points.size() * 2.4) * scatter) * METRE)
	return points


func _add(
	kind: String, rows: String, size: Vector2, points: PackedVector2Array, options: Dictionary
) -> PackedInt64Array:
	var sites := _world.add_sites(kind, points, options)
	var batch := Art.batch(rows, size * METRE, points)
	add_child(batch)
	if kind in ["field", "tree"]:
		for index: int in sites.size():
			_pictures[sites[index]] = [batch.multimesh, index, kind == "tree"]
		_on_stocks_changed(sites)
	return sites


func _on_stocks_changed(sites: PackedInt64Array) -> void:
	var water := _world.get_stocks(sites, "water")
	var wood := _world.get_stocks(sites, "wood")
	for index: int in sites.size():
		var picture: Array = _pictures.get(sites[index], [])
		if picture:
			var tree := Color(1, 1, 1, 0.25 + 0.75 * wood[index] / WOOD)
			(picture[0] as MultiMesh).set_instance_color(
				picture[1], tree if picture[2] else DRY.lerp(WET, water[index] / WATER)
			)
