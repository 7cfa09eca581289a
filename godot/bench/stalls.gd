extends SceneTree
## The `stalls` benchmark. By reflection it makes every call, property change and node removal among 100,000 agents,
## and times each and the ticks after it, in ticks of the undisturbed world.

const Arguments := preload("stalls/arguments.gd")
const Town := preload("stalls/town.gd")

## The calls that the manual says block, and those that only make sense after one. They are not made.
const BLOCKING: PackedStringArray = [
	"bake",
	"get_floor_area",
	"get_random_points",
	"is_bake_stale",
	"load_from_file",
	"load_state",
	"play_replay",
	"play_replay_file",
	"prepare_routes",
	"rebake_region",
	"save_recording",
	"save_state",
	"save_to_file",
	"seek_replay",
	"start_recording",
	"step",
	"stop_recording",
	"stop_replay",
]
const TICKS_AFTER := 3
## A call that is quicker than this share of a tick has no growth worth the name.
const LEAST_FOR_GROWTH := 0.5
const MOST_TICKS := 2.0

var _town := Town.new()
var _arguments := Arguments.new(_town)
var _tick := 0.0
## For each thing that was tried: the ticks that it took, those of the worst tick after it, and its growth.
var _rows: Dictionary[String, Vector3] = {}


func _initialize() -> void:
	await process_frame
	root.add_child(_town)
	_town.build()
	var ticks := range(41).map(func(_index: int) -> float: return _time(_town.world.step))
	ticks.sort()
	_tick = ticks[20]
	_town.keep()
	var only := OS.get_cmdline_user_args()
	for node: Node in _town.subjects:
		var type := node.get_class()
		var accessors := PackedStringArray()
		for property: Dictionary in ClassDB.class_get_property_list(type, true):
			accessors.append_array(["get_" + property.name, "set_" + property.name])
			if only.is_empty() or property.name in only:
				_try_property(node, property)
		for method: Dictionary in ClassDB.class_get_method_list(type, true):
			var is_wanted: bool = method.name not in accessors and not method.name.begins_with("_")
			if is_wanted and method.name not in BLOCKING and (only.is_empty() or method.name in only):
				_try_method(node, method)
	_try_removals()
	print(JSON.stringify(_figures(), "", false))
	quit()


func _try_method(node: Node, method: Dictionary) -> void:
	var reads := RegEx.create_from_string("^(get|is|query|find|count|would|intersect)_").search(method.name) != null
	var arguments := _arguments.for_method(method, 1.0)
	var row := _measure(node.callv.bind(method.name, arguments))
	if not reads:
		_town.restore()
	if row.x > LEAST_FOR_GROWTH and _arguments.for_method(method, 0.1) != _arguments.for_method(method, 1.0):
		row.z = row.x * _tick / _time(node.callv.bind(method.name, _arguments.for_method(method, 0.1)))
		if not reads:
			_town.restore()
	_rows["%s.%s" % [node.get_class(), method.name]] = row


func _try_property(node: Node, property: Dictionary) -> void:
	var old: Variant = node.get(property.name) if property.type != TYPE_NIL else null
	var value: Variant = _arguments.changed(property, old)
	if value != null:
		_rows["%s.%s =" % [node.get_class(), property.name]] = _measure(node.set.bind(property.name, value))
		node.set(property.name, old)
		if node == _town.world or node is ThrongGroup3D:
			_town.restore()


## The world goes last, and has no ticks after it.
func _try_removals() -> void:
	var nodes := _town.subjects.filter(func(node: Node) -> bool: return node != _town.world)
	nodes.reverse()
	for node: Node in nodes:
		var title := "%s.free" % node.get_class()
		_rows[title] = _measure(func() -> void: node.free())
	_rows["ThrongWorld3D.free"] = Vector3(_time(func() -> void: _town.world.free()) / _tick, 0.0, 0.0)


func _measure(work: Callable) -> Vector3:
	var row := Vector3(_time(work) / _tick, 0.0, 0.0)
	for _after: int in TICKS_AFTER:
		row.y = maxf(row.y, _time(_town.world.step) / _tick)
	return row


## In milliseconds.
func _time(work: Callable) -> float:
	var start := Time.get_ticks_usec()
	work.call()
	return maxi(Time.get_ticks_usec() - start, 1) / 1000.0


func _figures() -> Dictionary:
	var figures := {"tick_ms": _tick, "tried": _rows.size()}
	var titles := _rows.keys()
	for part: int in 3:
		var key: String = ["worst_call_ticks", "worst_tick_after", "worst_growth"][part]
		titles.sort_custom(func(a: String, b: String) -> bool: return _rows[a][part] > _rows[b][part])
		figures[key] = _rows[titles[0]][part]
		figures[key + "_of"] = titles[0]
	var slowest := func(title: String) -> float: return maxf(_rows[title].x, _rows[title].y)
	titles.sort_custom(func(a: String, b: String) -> bool: return slowest.call(a) > slowest.call(b))
	var stalls := {}
	for title: String in titles.filter(func(title: String) -> bool: return slowest.call(title) > MOST_TICKS):
		var row := _rows[title].snappedf(0.1)
		stalls[title] = "call %.1f, tick after %.1f, growth %.1f" % [row.x, row.y, row.z]
	figures.merge({"stall_count": stalls.size(), "stalls": stalls})
	return figures
