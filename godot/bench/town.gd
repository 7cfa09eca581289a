extends SceneTree
## The `town` benchmark: the colony demo's town on two threads, with no raids. The arguments are the people, the hours,
## the seed, and perhaps the seconds in a day.

const Census := preload("town/census.gd")
const Town := preload("res://demos/colony/town.gd")

## The rush is the run of this many ticks after the first hour in which most are moving.
const RUSH := 200
const PHASES: PackedStringArray = ["think_ms", "route_ms", "decide_ms", "move_ms", "index_ms"]


func _initialize() -> void:
	await process_frame
	var given := OS.get_cmdline_user_args()
	var town := Town.new()
	town.auto_step = false
	town.threads = 2
	town.seed = given[2].to_int()
	if given.size() > 3:
		town.day_length = given[3].to_float()
	town.map.visible = false
	root.add_child(town)
	town.found(given[0].to_int())
	print(JSON.stringify(_live(town, given[1].to_float()), "", false))
	town.free()
	quit()


func _live(town: Town, hours: float) -> Dictionary:
	var census := Census.new(town)
	var start := town.get_total_hours()
	var ticks: Array[Dictionary] = []
	while town.get_total_hours() < start + hours:
		town.step()
		census.watch()
		if town.get_total_hours() >= start + 1.0:
			ticks.append(town.get_stats())
	var rush := _find_rush(ticks)
	var figures := {
		"agents": town.people.get_agent_count(),
		"starved": census.starved.size(),
		"idle_share": census.idle_share(),
		"tick_ms": _median(rush, "tick_ms"),
		"rush_moving_share": _median(rush, "active") / town.people.get_agent_count(),
		"day_median_ms": _median(ticks, "tick_ms"),
		"bread": town.total_stock("canteen", "bread") + town.total_stock("store", "bread"),
	}
	for phase: String in PHASES:
		figures["rush_" + phase] = _median(rush, phase)
	return figures


func _find_rush(ticks: Array[Dictionary]) -> Array[Dictionary]:
	var moving := 0
	var most := Vector2i.ZERO
	for index: int in ticks.size():
		moving += ticks[index].active - (ticks[index - RUSH].active if index >= RUSH else 0)
		if moving > most.x:
			most = Vector2i(moving, index + 1)
	return ticks.slice(maxi(most.y - RUSH, 0), most.y)


func _median(ticks: Array[Dictionary], figure: String) -> float:
	var values := PackedFloat64Array(ticks.map(func(stats: Dictionary) -> float: return stats[figure]))
	values.sort()
	return values[values.size() >> 1]
