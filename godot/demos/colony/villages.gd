extends Node2D
## Lays out villages of 200 farmers as sites, and keeps the pictures of their fields and trees true to their stocks.

const Art := preload("art.gd")
const Ground := preload("ground.gd")

const FARMERS := 200
## The pixels in a metre, and the metres along a village.
const METRE := 8.0
const SIDE := Vector2i(96, 64)
const WATER := 10.0
const WOOD := 6.0
const DRY := Color(1.2, 1.05, 0.75)
const WET := Color.WHITE

var squares := PackedVector2Array()
var stores := PackedInt64Array()
var desk := ThrongSite2D.new()

var _world: ThrongWorld2D
## For each village, by its column and row, the parent of all that stands in it.
var _plots: Dictionary[Vector2i, Node2D] = {}
var _ground := Ground.new()
var _fields: Dictionary[int, Sprite2D] = {}
var _trees: Dictionary[int, Sprite2D] = {}
var _tree := Art.outlined(Art.TREE)
var _stump := Art.outlined(Art.STUMP)
var _field_rows: Array[PackedInt64Array] = []


func _init(world: ThrongWorld2D) -> void:
	_world = world
	y_sort_enabled = true


## Sorting by y visits every visible node in every frame, so the villages that are out of view are hidden.
func _process(_delta: float) -> void:
	var seen := get_canvas_transform().affine_inverse() * get_viewport_rect()
	var size := Vector2(SIDE) * METRE
	for place: Vector2i in _plots:
		_plots[place].visible = seen.intersects(Rect2(Vector2(place) * size, size))


## Builds [param count] villages in [param columns].
func build(count: int, columns: int) -> void:
	for index: int in count:
		var place := Vector2(index % columns, floori(float(index) / columns))
		squares.append((place + Vector2(0.5, 0.5)) * Vector2(SIDE) * METRE)
		_ground.roads.append(Rect2(squares[index] - Vector2(48, 2) * METRE, Vector2(96, 4) * METRE))
		var plot := Node2D.new()
		plot.y_sort_enabled = true
		_plots[Vector2i(place)] = plot
		add_child(plot)
	add_child(_ground)
	var house := {"capacity": 4, "footprint": Vector2(2, 2) * METRE, "door": Vector2(0, 1.6) * METRE}
	house.hides_occupants = true
	var homes := _rows(Vector2(-44, -27), 7, 28, Vector2(5, 6)) + _rows(Vector2(-44, 7), 7, 28, Vector2(5, 6))
	_add("home", Art.outlined(Art.HOUSE), 1.0, homes, house)
	var barn := {"capacity": 16, "footprint": Vector2(4, 2) * METRE, "stocks": {"food": 500}}
	stores = _add("store", Art.outlined(Art.STORE), 2.0, _rows(Vector2(0, -6), 1, 1, Vector2.ZERO), barn)
	var tree := {"stocks": {"wood": WOOD}, "limits": {"wood": WOOD}, "regrowth": {"wood": 0.15}, "radius": METRE}
	_add("tree", _tree, 1.0, _rows(Vector2(-6, 13), 4, 24, Vector2(3.3, 3.2), 0.8), tree)
	_irrigate()
	desk.kind = "desk"
	desk.capacity = 4
	desk.radius = 1.5 * METRE
	desk.work = 10.0
	desk.position = squares[0] + Vector2(0, -14) * METRE
	desk.add_child(Art.standing(Art.outlined(Art.DESK), Vector2.ZERO))
	add_child(desk)
	_world.stocks_changed.connect(_on_stocks_changed)


## The field of a [param farmer], where they are counted village by village.
func field_of(farmer: int) -> int:
	return _field_rows[farmer % 4][floori(float(farmer) / FARMERS) * 5 + farmer % 5]


## A well pumps water into the first field of each row, from where it levels out along the row.
func _irrigate() -> void:
	var crop := {"capacity": 10, "radius": 2.8 * METRE, "work": 20, "output_kind": "store"}
	crop.merge({"stocks": {"water": 4}, "limits": {"water": WATER}, "inputs": {"water": 2}, "outputs": {"food": 12}})
	var spring := {"stocks": {"water": 50}, "limits": {"water": 50}, "regrowth": {"water": 30}}
	var furrows := Art.tiled(Art.SPROUT, Color("7a5433"), Vector2i(8, 10))
	for row: float in [-20.0, -10.0, 10.0, 20.0]:
		var fields := _add("field", furrows, 1.0, _rows(Vector2(15, row), 5, 5, Vector2(7, 0)), crop)
		var wells := _add("well", Art.outlined(Art.WELL), 1.0, _rows(Vector2(9.5, row), 1, 1, Vector2.ZERO), spring)
		_field_rows.append(fields)
		for index: int in fields.size():
			var pumped := index % 5 == 0
			var source := wells[floori(index / 5.0)] if pumped else fields[index - 1]
			_world.add_pipe(source, fields[index], "water", 5.0, pumped)
			_ground.pipes.append_array(_world.get_site_positions([source, fields[index]]))


## In each village, [param count] points from [param first] on, in metres from its square.
func _rows(first: Vector2, columns: int, count: int, apart: Vector2, scatter := 0.0) -> PackedVector2Array:
	var points := PackedVector2Array()
	for square: Vector2 in squares:
		for index: int in count:
			var place := first + Vector2(index % columns, floori(float(index) / columns)) * apart
			points.append(square + (place + Vector2.from_angle(points.size() * 2.4) * scatter) * METRE)
	return points


func _add(
	kind: String, picture: Texture2D, magnified: float, points: PackedVector2Array, options: Dictionary
) -> PackedInt64Array:
	var sites := _world.add_sites(kind, points, options)
	for index: int in sites.size():
		var foot := points[index] + (Vector2.DOWN * METRE if options.has("footprint") else Vector2.ZERO)
		var sprite := Art.standing(picture, foot, magnified)
		var plot := _plots[Vector2i(foot / METRE / Vector2(SIDE))]
		(_ground if kind == "field" else plot).add_child(sprite)
		if kind == "field":
			sprite.offset = Vector2.ZERO
			_fields[sites[index]] = sprite
		elif kind == "tree":
			_trees[sites[index]] = sprite
	_on_stocks_changed(sites)
	return sites


func _on_stocks_changed(sites: PackedInt64Array) -> void:
	var water := _world.get_stocks(sites, "water")
	var wood := _world.get_stocks(sites, "wood")
	for index: int in sites.size():
		if _fields.has(sites[index]):
			_fields[sites[index]].modulate = DRY.lerp(WET, water[index] / WATER)
		elif _trees.has(sites[index]):
			Art.repaint(_trees[sites[index]], _tree if wood[index] >= 0.5 else _stump)
