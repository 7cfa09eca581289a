extends RefCounted
## Watches a town for those who starve, and for those who idle on their shift while a field near them has work.

const Town := preload("res://demos/colony/town.gd")

## The hours between two counts. Food takes longer than this to fall through the band "starving" to 0.
const INTERVAL := 0.25

var starved: Dictionary[int, bool] = {}
## Summed over the counts.
var on_shift := 0
var idle := 0

var _town: Town
var _next := 0.0


func _init(town: Town) -> void:
	_town = town


func idle_share() -> float:
	return float(idle) / maxi(on_shift, 1)


## Call this after each tick.
func watch() -> void:
	if _town.get_total_hours() < _next:
		return
	_next = _town.get_total_hours() + INTERVAL
	for id: int in _town.people.find_agents("", "", "food", "starving"):
		starved[id] = true
	var hour := _town.time_of_day
	if hour < 5.0 or hour >= 21.0:
		return
	var shift := _town.shifts[int(hour >= 13.0)]
	var states := _town.get_states(shift)
	var places := _town.get_positions(shift)
	var open := _districts_with_work()
	on_shift += shift.size()
	for index: int in shift.size():
		idle += int(states[index] in ["idle", "chatting"] and open.has(_district_at(places[index])))


func _districts_with_work() -> Dictionary[Vector2i, bool]:
	var open: Dictionary[Vector2i, bool] = {}
	for field: int in _town.get_sites("field"):
		var info := _town.get_site_info(field)
		if info.failure == ThrongWorld2D.FAILURE_NONE and info.holders.size() < info.capacity:
			open[_district_at(info.position)] = true
	return open


func _district_at(place: Vector2) -> Vector2i:
	return Vector2i(place / Vector2(Town.District.SIZE * Town.METRE))
