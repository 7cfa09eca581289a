extends Node2D
## Shows what one agent is doing and why: its route and its sites on the map, and the rest as text.

const FAILURES: PackedStringArray = [
	"",
	"there is no route",
	"its goal is in a wall",
	"its goal is off the map",
	"there are too many goals",
	"no site is free",
	"it has no site",
	"its site is gone",
	"the goods are not there",
	"there is no room",
	"the work is finished",
	"it was disturbed",
]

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
	_world.trace_agent(agent)
	refresh()


func describe() -> String:
	var info := _world.get_agent_info(agent)
	if info.is_empty():
		return "Click on anyone."
	if not info.values.has("food"):
		return _describe_fighter(info)
	var claim := _world.get_site_info(info.claim)
	var lines: PackedStringArray = [
		"A %s, %s for %d min" % [info.job, info.state.replace("_", " "), info.hours * 60.0],
		"Because: %s" % info.reason,
		"Food: %d, %s" % [info.values.food, info.bands.food],
		"Claim: %s" % ("a %s, %d of %d places" % [claim.kind, claim.holders.size(), claim.capacity] if claim else "none"),
	]
	if info.good:
		lines.append("Carries %.1f %s" % [info.amount, info.good])
	if info.failure:
		lines.append("Held up: " + FAILURES[info.failure])
	for change: Dictionary in _world.get_trace().slice(-4):
		var time := [change.time_of_day, fmod(change.time_of_day, 1.0) * 60.0]
		lines.append("%02d:%02d %s, food %+d" % (time + [change.to.replace("_", " "), change.gains.food]))
	return "\n".join(lines)


func _describe_fighter(info: Dictionary) -> String:
	var ids := PackedInt64Array([agent])
	var fights: bool = info.status == ThrongWorld2D.STATUS_FIGHTING
	var lines: PackedStringArray = [
		"A %s of level %d%s" % [info.job, _world.get_agent_levels(ids)[0], ", fighting" if fights else ""],
		"Health: %d of %d" % [_world.get_healths(ids)[0], _world.get_max_healths(ids)[0]],
		"Experience: %d of %d" % [_world.get_experience(ids)[0], _world.get_upgrade_costs(ids)[0]],
	]
	return "\n".join(lines)
