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
## The ticks that are timed before a call, after one that only reads, and after any other. Work that a call leaves for
## later is done within the last.
const TICKS_BEFORE := 6
const TICKS_AFTER_READ := 2
const TICKS_AFTER_CHANGE := 36
## A row that comes near the limit is tried up to this often. The work is the same each time, so the least time counts.
const TRIES := 3
const SUSPECT_TICKS := 1.7
## A call that is quicker than this share of a tick has no growth worth the name.
const LEAST_FOR_GROWTH := 0.5
const MOST_TICKS := 2.0

var _town := Town.new()
var _arguments := Arguments.new(_town)
## Of the undisturbed world in milliseconds, as each was just before a call.
var _ticks: Array[float] = []
## For each thing that was tried: the ticks that it took, those of the worst tick after it, and its growth.
var _rows: Dictionary[String, Vector3] = {}
var _only := OS.get_cmdline_user_args()


func _initialize() -> void:
	await process_frame
	root.add_child(_town)
	_town.build()
	_town.keep()
	_town.restore()
	for node: Node in _town.subjects:
		var type := node.get_class()
		var accessors := PackedStringArray()
		for property: Dictionary in ClassDB.class_get_property_list(type, true):
			accessors.append_array(["get_" + property.name, "set_" + property.name])
			if _is_wanted(property.name):
				_try_property(node, property)
		for method: Dictionary in ClassDB.class_get_method_list(type, true):
			var is_own: bool = method.name not in accessors and not method.name.begins_with("_")
			if is_own and method.name not in BLOCKING and _is_wanted(method.name):
				_try_method(node, method)
	_try_extremes()
	if _is_wanted("bake_finished"):
		_try_background_bake()
	if _is_wanted("free"):
		_try_removals()
	print(JSON.stringify(_figures(), "", false))
	quit()


func _is_wanted(title: String) -> bool:
	return _only.is_empty() or title in _only


func _try_method(node: Node, method: Dictionary) -> void:
	var reads := RegEx.create_from_string("^(get|is|query|find|count|would|intersect)_").search(method.name) != null
	var undo := Callable() if reads else _town.restore
	var prepare := func(scale: float) -> Callable:
		return node.callv.bind(method.name, _arguments.for_method(method, scale))
	var row := _try(prepare.bind(1.0), undo)
	if row.x > LEAST_FOR_GROWTH and _arguments.has_lists(method):
		row.z = _least_time(prepare.bind(1.0), undo) / _least_time(prepare.bind(0.1), undo)
	_rows["%s.%s" % [node.get_class(), method.name]] = row


func _try_property(node: Node, property: Dictionary) -> void:
	var old: Variant = node.get(property.name) if property.type != TYPE_NIL else null
	var value: Variant = _arguments.changed(property, old)
	var undo := func() -> void:
		node.set(property.name, old)
		_town.restore()
	if value != null:
		var prepare := func() -> Callable: return node.set.bind(property.name, value)
		_rows["%s.%s =" % [node.get_class(), property.name]] = _try(prepare, undo)


## Arguments at their limits, which reflection does not give.
func _try_extremes() -> void:
	var world := _town.world
	var calls: Dictionary[String, Callable] = {
		"long_patrol": world.patrol.bind(_town.ids, _town.places.slice(0, 1024)),
		"great_impulse": world.apply_impulse.bind(_town.ids, Vector3(1000, 0, 0)),
		"footprints": world.add_sites.bind("hut", _town.places.slice(0, 50), {"footprint": Vector3(3, 3, 3)}),
	}
	for title: String in calls:
		if _is_wanted(title):
			_rows[title] = _try(func() -> Callable: return calls[title], _town.restore)


## The frame in which a bake from the background comes into use.
func _try_background_bake() -> void:
	var prepare := func() -> Callable:
		_town.level.bake_async()
		OS.delay_msec(4000)
		return _town.level.call.bind("_poll_bake")
	var undo := func() -> void:
		assert(not _town.level.is_baking(), "the bake takes longer than it is given")
		_town.restore()
	_rows["ThrongLevel3D.bake_finished"] = _try(prepare, undo)


## The world goes last, and has no ticks after it.
func _try_removals() -> void:
	var nodes := _town.subjects.filter(func(node: Node) -> bool: return node != _town.world)
	nodes.reverse()
	var tick := _ticks[-1] if _ticks else _time(_town.world.step)
	for node: Node in nodes:
		var title := "%s.free" % node.get_class()
		_rows[title] = _measure(func() -> void: node.free(), TICKS_AFTER_CHANGE, tick)
	_rows["ThrongWorld3D.free"] = Vector3(_time(func() -> void: _town.world.free()) / tick, 0.0, 0.0)


## [param prepare] returns the call. One with no [param undo] only reads.
func _try(prepare: Callable, undo: Callable) -> Vector3:
	var row := Vector3(INF, INF, 0.0)
	for _attempt: int in TRIES:
		var work: Callable = prepare.call()
		_ticks.append(_time(_town.world.step.bind(TICKS_BEFORE)) / TICKS_BEFORE)
		row = row.min(_measure(work, TICKS_AFTER_CHANGE if undo else TICKS_AFTER_READ, _ticks[-1]))
		if undo:
			undo.call()
		if maxf(row.x, row.y) < SUSPECT_TICKS:
			break
	return row


## The ticks after a call that adds agents are weighed against as many times the [param tick].
func _measure(work: Callable, ticks_after: int, tick: float) -> Vector3:
	var row := Vector3(_time(work) / tick, 0.0, 0.0)
	var growth := maxf(_town.world.get_agent_count() / float(_town.ids.size()), 1.0)
	for _after: int in ticks_after:
		row.y = maxf(row.y, _time(_town.world.step) / (tick * growth))
	return row


func _least_time(prepare: Callable, undo: Callable) -> float:
	var least := INF
	for _attempt: int in TRIES:
		var work: Callable = prepare.call()
		_town.world.step()
		least = minf(least, _time(work))
		if undo:
			undo.call()
	return least


## In milliseconds.
func _time(work: Callable) -> float:
	var start := Time.get_ticks_usec()
	work.call()
	return maxi(Time.get_ticks_usec() - start, 1) / 1000.0


func _figures() -> Dictionary:
	_ticks.sort()
	var figures := {"tick_ms": _ticks[_ticks.size() >> 1] if _ticks else 0.0, "tried": _rows.size()}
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
