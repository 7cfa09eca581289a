extends Node2D
## Shows what one agent is doing and why: its route and its sites on the map, and the rest as text.

var agent := 0

var _world: ThrongWorld2D
var _route := PackedVector2Array()
var _sites: Dictionary[Vector2, Color] = {}


func _init(world: ThrongWorld2D) -> void:
	_world = world
	z_index = 1


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	if not _world.is_alive(agent):
		return
	draw_arc(_world.get_drawn_positions([agent])[0], 8.0, 0.0, TAU, 24, Color.WHITE, 1.5)
	if _route.size() > 1:
		draw_polyline(_route, Color.WHITE, 1.5)
	for place: Vector2 in _sites:
		draw_rect(Rect2(place - Vector2(14, 14), Vector2(28, 28)), _sites[place], false, 1.5)


## Reads the agent's route and sites again.
func refresh() -> void:
	var info := _world.get_agent_info(agent)
	_sites.clear()
	if info.is_empty():
		return
	_route = _world.get_route(agent)
	for site: int in [info.home, info.workplace, info.destination, info.claim]:
		if site:
			_sites[_world.get_site_positions([site])[0]] = Color.YELLOW if site == info.claim else Color.SKY_BLUE


func select_at(point: Vector2) -> void:
	var found := _world.query_nearest(point, 1, 40.0)
	agent = found[0] if found else 0
	refresh()


func describe() -> String:
	var info := _world.get_agent_info(agent)
	if info.is_empty():
		return "Click on anyone."
	var lines: PackedStringArray = ["A %s with %d health." % [info.job, _world.get_healths([agent])[0]]]
	if info.values.has("food"):
		lines[0] += " Food {food}, rest {rest}, fun {fun}, mood {mood}.".format(_rounded(info.values))
	if info.good:
		lines[0] += " Carries %.0f %s." % [info.amount, info.good]
	lines.append(_world.explain(agent))
	return "\n".join(lines)


func _rounded(values: Dictionary) -> Dictionary:
	for need: String in values:
		values[need] = roundi(values[need])
	return values
