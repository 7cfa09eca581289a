extends RefCounted
## The plan of one district of 250 people: its tiles and its sites. Places are in metres from its corner.

const Tiles := preload("tiles.gd")

const METRE := Tiles.METRE
const SIZE := Vector2i(64, 56)
const DORMS := 10
const BEDS := 25
const ROADS: Array[Rect2i] = [Rect2i(0, 16, 64, 3), Rect2i(0, 33, 64, 2), Rect2i(38, 16, 2, 40), Rect2i(62, 0, 2, 56)]
## The canteen, the bakery, the ward and the study, each with its walls.
const ROOMS: Array[Rect2i] = [
	Rect2i(1, 20, 25, 12), Rect2i(25, 20, 12, 12), Rect2i(42, 20, 7, 9), Rect2i(51, 20, 10, 9)
]
const DOORS: Array[Rect2i] = [
	Rect2i(7, 20, 2, 1), Rect2i(18, 20, 2, 1), Rect2i(12, 31, 2, 1), Rect2i(45, 28, 1, 1), Rect2i(55, 20, 2, 1)
]
const STAFF_DOORS: Array[Rect2i] = [Rect2i(25, 28, 1, 2), Rect2i(30, 31, 2, 1)]
const MUD := Rect2i(41, 50, 9, 4)
const FIELD := Vector2i(6, 8)


static func pattern() -> TileMapPattern:
	var tiles := TileMapPattern.new()
	_fill(tiles, Rect2i(Vector2i.ZERO, SIZE), Tiles.Kind.GRASS)
	_fill(tiles, MUD, Tiles.Kind.MUD)
	for road: Rect2i in ROADS:
		_fill(tiles, road, Tiles.Kind.ROAD)
	for room: Rect2i in ROOMS:
		_add_room(tiles, room)
	for dorm: int in DORMS:
		_add_room(tiles, Rect2i(1 + 6 * dorm, 0, 7, 15))
		_add_beds(tiles, Vector2i(4 + 6 * dorm, 1), 13)
		_fill(tiles, Rect2i(4 + 6 * dorm, 14, 1, 1), Tiles.Kind.DOOR)
	_add_beds(tiles, Vector2i(45, 21), 7)
	for door: Rect2i in DOORS + STAFF_DOORS:
		_fill(tiles, door, Tiles.Kind.DOOR if door in DOORS else Tiles.Kind.STAFF_DOOR)
	for middle: Vector2 in _fields():
		_fill(tiles, Rect2i(Vector2i(middle - 0.5 * FIELD), FIELD), Tiles.Kind.SOIL)
	return tiles


## For each kind of site, its places and its options.
static func sites() -> Dictionary[String, Array]:
	var table := _rows(Vector2(-1, -0.9), 3, 6, Vector2(1, 2.2), METRE)
	var bench := _rows(Vector2(-1, 1), 3, 3, Vector2.RIGHT, METRE)
	var canteen := {"capacity": 6, "slots": table, "radius": 1.5 * METRE, "queue_length": 10}
	canteen.merge({"queue_direction": Vector2.UP, "accepts": ["bread"], "stocks": {"bread": 60}, "limits": {"bread": 60}})
	canteen.merge({"refill_below": 0.8, "priority": 2})
	var workshop := {"capacity": 3, "slots": bench, "work": 0.25, "refill_below": 0.6, "haul_capacity": 3}
	var mill := workshop.merged({"inputs": {"wheat": 3}, "outputs": {"flour": 3}, "limits": {"wheat": 48, "flour": 48}})
	var oven := workshop.merged({"inputs": {"flour": 3}, "outputs": {"bread": 3}, "limits": {"flour": 48, "bread": 48}})
	var field := {"capacity": 12, "radius": 2.8 * METRE, "work": 8, "outputs": {"wheat": 6}, "limits": {"wheat": 120}}
	var store := {"accepts": ["wheat", "bread", "wood"], "radius": 2 * METRE, "stocks": {"wheat": 100, "wood": 40}}
	store.limits = {"wheat": 2000, "bread": 200, "wood": 100}
	var tree := {"stocks": {"wood": 8}, "limits": {"wood": 8}, "regrowth": {"wood": 0.1}}
	var beds := {"slot_facings": [Vector2.RIGHT]}
	var dorm := beds.merged({"capacity": BEDS, "slots": dorm_beds()})
	return {
		"dorm": [_rows(Vector2(4.5, 7.5), DORMS, DORMS, Vector2(6, 0)), dorm],
		"ward": [_rows(Vector2(45.5, 24.5)), beds.merged({"capacity": 14, "slots": _beds(7, 14)})],
		"canteen": [_rows(Vector2(5, 28), 4, 4, Vector2(5.5, 0)), canteen],
		"oven": [_rows(Vector2(28.5, 23), 2, 2, Vector2(5, 0)), oven],
		"mill": [_rows(Vector2(43.5, 39), 2, 2, Vector2(5, 0)), mill],
		"field": [_fields(), field],
		"store": [_rows(Vector2(46, 46)), store],
		"tree": [_rows(Vector2(53.5, 46), 3, 9, Vector2(3.2, 3.7)), tree],
		"desk": [_rows(Vector2(54, 24), 2, 2, Vector2(4, 0)), {"capacity": 3, "slots": bench, "work": 40}],
	}


## In pixels from a dorm's middle.
static func dorm_beds() -> PackedVector2Array:
	return _beds(13, BEDS)


static func _beds(rows: int, count: int) -> PackedVector2Array:
	return _rows(Vector2(-1.5, 0.5 - 0.5 * rows), 2, count, Vector2(3, 1), METRE)


static func _fields() -> PackedVector2Array:
	return _rows(Vector2(5, 41), 5, 10, Vector2(7, 9))


static func _rows(first: Vector2, columns := 1, count := 1, apart := Vector2.ZERO, unit := 1.0) -> PackedVector2Array:
	var points := PackedVector2Array()
	for index: int in count:
		points.append((first + Vector2(index % columns, floori(float(index) / columns)) * apart) * unit)
	return points


static func _add_room(tiles: TileMapPattern, room: Rect2i) -> void:
	_fill(tiles, room, Tiles.Kind.WALL)
	_fill(tiles, room.grow(-1), Tiles.Kind.FLOOR)


## A row of beds on either side of an aisle that begins at [param aisle].
static func _add_beds(tiles: TileMapPattern, aisle: Vector2i, rows: int) -> void:
	for side: int in [-2, 1]:
		_fill(tiles, Rect2i(aisle.x + side, aisle.y, 1, rows), Tiles.Kind.PILLOW)
		_fill(tiles, Rect2i(aisle.x + side + 1, aisle.y, 1, rows), Tiles.Kind.BLANKET)


static func _fill(tiles: TileMapPattern, area: Rect2i, kind: Tiles.Kind) -> void:
	for y: int in range(area.position.y, area.end.y):
		for x: int in range(area.position.x, area.end.x):
			tiles.set_cell(Vector2i(x, y), 0, Vector2i(kind, 0), 0)
