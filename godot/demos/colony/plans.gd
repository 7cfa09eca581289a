extends Node2D
## The walls and doors that the player has drawn. Each is a site that asks for wood, and is then built as a tile.

const Tiles := preload("tiles.gd")
const Town := preload("town.gd")

const BLUEPRINT := {"inputs": {"wood": 1}, "work": 0.15, "repeats": false, "priority": 5, "radius": Tiles.METRE}
const COLORS: Dictionary[Tiles.Kind, Color] = {
	Tiles.Kind.WALL: Color(0.5, 0.8, 1.0, 0.6),
	Tiles.Kind.DOOR: Color(1.0, 1.0, 0.5, 0.6),
	Tiles.Kind.STAFF_DOOR: Color(1.0, 0.4, 0.3, 0.6),
}

## The cells that the player is dragging over.
var draft := Rect2i():
	set(cells):
		draft = cells
		queue_redraw()
var built := 0

var _town: Town
## For each blueprint's cell, its site and the tile that it becomes.
var _sites: Dictionary[Vector2i, int] = {}
var _kinds: Dictionary[Vector2i, Tiles.Kind] = {}


func _init(town: Town) -> void:
	_town = town
	z_index = -1
	town.work_completed.connect(_on_work_completed)


func _draw() -> void:
	for cell: Vector2i in _kinds:
		draw_rect(_area_of(cell).grow(-1.0), COLORS[_kinds[cell]])
	draw_rect(Rect2(draft.position * Tiles.METRE, draft.size * Tiles.METRE), Color.WHITE, false)


## Walls round [param room], with a door in the middle of its lower side. One that is too narrow for that is a wall.
func plan_room(room: Rect2i, door: Tiles.Kind) -> void:
	var doorway := Vector2i(room.get_center().x, room.end.y - 1)
	var is_room := room.size.x > 2 and room.size.y > 2
	for y: int in range(room.position.y, room.end.y):
		for x: int in range(room.position.x, room.end.x):
			if not is_room or y in [room.position.y, room.end.y - 1] or x in [room.position.x, room.end.x - 1]:
				plan(Vector2i(x, y), door if is_room and Vector2i(x, y) == doorway else Tiles.Kind.WALL)


## Only a door can replace a wall.
func plan(cell: Vector2i, kind: Tiles.Kind) -> void:
	var present := _town.map.get_cell_atlas_coords(cell).x
	if present in [-1, kind, Tiles.Kind.STAFF_DOOR]:
		return
	if not _sites.has(cell):
		_sites[cell] = _town.add_sites("blueprint", [_area_of(cell).get_center()], BLUEPRINT)[0]
	_kinds[cell] = kind
	queue_redraw()


func count() -> int:
	return _sites.size()


func _on_work_completed(sites: PackedInt64Array) -> void:
	if _sites.is_empty():
		return
	var places := _town.get_site_positions(sites)
	for index: int in sites.size():
		var cell := _town.map.local_to_map(places[index])
		if _sites.get(cell) == sites[index]:
			_build(cell)


func _build(cell: Vector2i) -> void:
	_town.remove_sites([_sites[cell]])
	_town.map.set_cell(cell, 0, Vector2i(_kinds[cell], 0))
	_town.level.rebake_region(_area_of(cell))
	if _kinds[cell] == Tiles.Kind.STAFF_DOOR:
		_town.keep_to_staff(_area_of(cell))
	_sites.erase(cell)
	_kinds.erase(cell)
	built += 1
	queue_redraw()


func _area_of(cell: Vector2i) -> Rect2:
	return Rect2(cell * Tiles.METRE, Vector2i.ONE * Tiles.METRE)
