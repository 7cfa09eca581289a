extends RefCounted
## Large arguments that a game might really give, by the name and the type of each parameter.

const Town := preload("town.gd")

## The methods that only agents with a behaviour can take.
const OF_FARMERS := "(state|states|values|tell|interrupt|job|jobs|homes|workplaces|claims|timetable|priorities)$"
## The values of parameters, by method and name or by name alone.
const NAMED := {
	"add_experience amount": 1000.0,
	"add_values name": "food",
	"apply_preset name": "squad",
	"explode radius": 50.0,
	"draw_minimap area": Rect2(-200, -200, 400, 400),
	"draw_minimap colors": {1: Color.RED},
	"draw_minimap size": Vector2i(256, 256),
	"find_route radius": 0.4,
	"get_sector radius": 0.4,
	"get_values name": "food",
	"is_reachable radius": 0.4,
	"set_region_cost cost": 0,
	"set_priorities priorities": {"studying": 2},
	"set_region_speed speed": 2.0,
	"set_timetable timetable": {6: "work", 22: "sleep"},
	"set_values name": "food",
	"would_cut_off radius": 0.4,
	"amount": 50.0,
	"clip": "run",
	"count": 1000,
	"degrees": 90.0,
	"distance": 100.0,
	"good": "food",
	"job": "farmer",
	"kind": "store",
	"max_distance": 100.0,
	"min_distance": 50.0,
	"offset": Vector3.UP,
	"part": "MeshInstance3D",
	"radius": 50.0,
	"share": 0.5,
	"speed": 30.0,
	"state": "sleeping",
	"stat": 1,
	"word": "alarm",
	"velocity": Vector3(30, 10, 0),
	"size": Vector3(100, 10, 100),
}
## The projectiles that are fired in one call.
const VOLLEY := 10_000
## The agents that are put on one carrier.
const RIDERS := 1000
## Properties that choose how the benchmark itself runs.
const KEPT: PackedStringArray = ["auto_step", "background_ticks", "phase_time_limit", "threads"]

var _town: Town


func _init(town: Town) -> void:
	_town = town


## With a [param scale] under 1, lists are that much shorter. Optional parameters that have no named value are left out.
func for_method(method: Dictionary, scale: float) -> Array:
	var required: int = method.args.size() - method.default_args.size()
	var values := []
	for parameter: Dictionary in method.args:
		var key := "%s %s" % [method.name, parameter.name]
		if values.size() >= required and not NAMED.has(key):
			break
		var named: Variant = NAMED.get(key, NAMED.get(parameter.name))
		values.append(named if named != null else _by_type(method.name, parameter, scale))
	return values


## Whether any of its arguments grows with the scale.
func has_lists(method: Dictionary) -> bool:
	var is_list := func(parameter: Dictionary) -> bool:
		return parameter.type in [TYPE_PACKED_INT64_ARRAY, TYPE_PACKED_VECTOR3_ARRAY]
	return method.args.any(is_list)


## Another value than [param old] for a number, a switch or a vector, and otherwise null.
func changed(property: Dictionary, old: Variant) -> Variant:
	var value: Variant = null
	match property.type:
		TYPE_BOOL:
			value = not old
		TYPE_INT when property.hint == PROPERTY_HINT_ENUM:
			value = _other_choice(property.hint_string, old)
		TYPE_INT:
			value = old >> 1 if old > 1 else old + 1
		TYPE_FLOAT:
			var limits: PackedFloat64Array = property.hint_string.split_floats(",")
			value = 1.25 * old if old else 0.5
			if property.hint == PROPERTY_HINT_RANGE and value > limits[1]:
				value = 0.5 * (old + limits[0])
		TYPE_VECTOR3:
			value = old * 1.25
	return null if property.name in KEPT else value


## The first value of an enum that is not [param old]. Its choices are names, or names with their values.
func _other_choice(choices: String, old: int) -> int:
	var values: Array[int] = []
	for choice: String in choices.split(","):
		values.append(choice.get_slice(":", 1).to_int() if ":" in choice else values.size())
	values.erase(old)
	return values[0]


func _by_type(method: String, parameter: Dictionary, scale: float) -> Variant:
	var all := _town.farmers if RegEx.create_from_string(OF_FARMERS).search(method) else _town.ids
	var is_of_sites := "sites" in method or method in ["get_progress", "get_stocks", "get_site_positions"]
	var count := ceili(scale * (_town.sites.size() if is_of_sites else all.size()))
	if method == "attach":
		count = ceili(scale * RIDERS)
	if method == "fire_many":
		count = ceili(scale * VOLLEY)
	match parameter.type:
		TYPE_PACKED_INT64_ARRAY:
			var site := func(at: int) -> int: return _town.sites[at % _town.sites.size()]
			var agent := func(at: int) -> int: return all[mini(roundi(at / scale), all.size() - 1)]
			return PackedInt64Array(range(count).map(agent if parameter.name == "ids" else site))
		TYPE_PACKED_VECTOR3_ARRAY:
			return _points(parameter.name, count)
		TYPE_INT:
			return _number(parameter.name)
		TYPE_VECTOR3:
			return _town.places[parameter.name.hash() % 1000]
		TYPE_OBJECT:
			return _object(method, parameter.name)
	var plain := {
		TYPE_BOOL: true,
		TYPE_FLOAT: 2.0,
		TYPE_STRING: "word",
		TYPE_AABB: AABB(Vector3(20, -1, 20), Vector3(50, 2, 50)),
		TYPE_RECT2: Rect2(0, 0, 1000, 600),
		TYPE_RID: RID(),
		TYPE_DICTIONARY: {"capacity": 2000},
		TYPE_PACKED_COLOR_ARRAY: PackedColorArray([Color.RED]),
		TYPE_PACKED_FLOAT32_ARRAY: PackedFloat32Array([1.5]),
		TYPE_PACKED_FLOAT64_ARRAY: PackedFloat64Array([5.0]),
	}
	assert(plain.has(parameter.type), "give %s of %s a value" % [parameter.name, method])
	return plain[parameter.type]


func _points(title: String, count: int) -> PackedVector3Array:
	if title == "velocities":
		return [Vector3(3, 0, 0)]
	var points := _town.places.slice(-{"points": 16, "faces": 3 * floori(count / 3.0)}.get(title, count))
	points.reverse()
	return points


func _number(title: String) -> int:
	var numbers := {"id": _town.ids[0], "site": _town.sites[2], "from": _town.sites[2], "to": _town.sites[3]}
	numbers.merge({"pipe": _town.pipe, "team": 0, "leader": _town.ids[0], "carrier": _town.ids[-1]})
	return numbers.get(title, 1)


func _object(method: String, title: String) -> Object:
	if title == "scene":
		var scene := PackedScene.new()
		var node := Node3D.new()
		scene.pack(node)
		node.free()
		return scene
	if method == "swap_to_node":
		var node := Node3D.new()
		_town.add_child(node)
		return node
	var nodes := {"door": _town.door, "obstacle": _town.obstacle, "group": _town.converts, "texture": ImageTexture.new()}
	return nodes.get(title, _town.target)
