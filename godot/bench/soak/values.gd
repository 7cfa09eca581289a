extends RefCounted
## Makes up arguments: plausible ones, by their type and name, and odd ones.

const Arena := preload("arena.gd")

const ODD_FLOATS: Array[float] = [NAN, INF, -INF, 0.0, -1.0, 1e-30, 1e9, -1e9, 3e38, 1e300]
const ODD_INTS: Array[int] = [0, -1, 255, 256, 1 << 31, (1 << 32) + 1, -(1 << 31), (1 << 63) - 1, -(1 << 63)]
const ODD_WORDS: Array[String] = ["", " ", "*", "!", '"', "a\nb", "%s{0}", "ż☃𝄞", "not not", "food <", "time 25:61-"]
const WORDS: Dictionary[String, Array] = {
	"kind": Arena.KINDS,
	"good": ["food", "wood"],
	"need": ["food"],
	"name": ["food", "mood"],
	"job": ["farmer", "guard"],
	"band": ["hungry"],
	"clip": ["walk", "idle"],
	"condition": ["done", "food < 30 or after 2s", "enemy within 5", "told alarm", "chance 0.5 and not at site"],
}
const GOODS := {"food": 3.0, "wood": 1.0}
## For each dictionary by name, the entries that it may have.
const ENTRIES: Dictionary[String, Dictionary] = {
	"filter": {"team": 1, "hostile_to": 0, "walls": true, "groups": [], "seen_by": 0, "targets": true},
	"colors": {0: Color.BLUE, 1: Color.RED},
	"options":
	{
		"capacity": 3,
		"enabled": true,
		"loaded": true,
		"radius": 1.0,
		"risk": 1.0,
		"key": "key",
		"hides_occupants": true,
		"stocks": GOODS,
		"limits": GOODS,
		"regrowth": GOODS,
		"inputs": GOODS,
		"work": 0.1,
		"duration": 0.1,
		"range": 5.0,
		"accepts": ["food"],
		"queue_length": 3,
		"job_priority": 1,
		"temporary": true,
	},
	"fields": {"mood": 1.0, "luck": 2.0},
	"timetable": {6: "work", 22: "sleep"},
	"scores": {"always": 30.0, "food": -0.5, "distance": -0.1},
	"terrain_costs": {1: 0, 2: 5},
	"terrain_speeds": {1: 2.0},
}

## The arena that the arguments are for.
var arena: Arena
## The only folder that a call is told to write in.
var folder: String

var _dice: RandomNumberGenerator
var _dead := PackedInt64Array()
## Saves, replays and packets, by the instance id of the arena that they came from.
var _bytes: Dictionary[int, Array] = {}
var _freed: Variant = Node3D.new()


func _init(dice: RandomNumberGenerator, scratch: String) -> void:
	_dice = dice
	folder = scratch
	_freed.free()


func pick(choices: Variant) -> Variant:
	return choices[_dice.randi() % choices.size()]


## Keeps what a call has returned, for later calls.
func remember(result: Variant) -> void:
	if result is PackedByteArray and result.slice(0, 5) == "THRNG".to_ascii_buffer():
		var kept: Array = _bytes.get_or_add(arena.get_instance_id(), [])
		kept.push_front(result)
		kept.resize(mini(kept.size(), 2))
		for id: int in _bytes.keys():
			if not is_instance_id_valid(id):
				_bytes.erase(id)


## [param info] is as [ClassDB] gives it. [param usual] is the default or the present value, if there is one.
func make(info: Dictionary, usual: Variant, count: int, is_odd: bool) -> Variant:
	var title: String = info.name
	var made: Variant = null
	match info.type:
		TYPE_BOOL:
			made = _dice.randf() < 0.5
		TYPE_INT:
			made = _int(info, usual, is_odd)
		TYPE_FLOAT:
			made = _float(title, usual, is_odd)
		TYPE_STRING, TYPE_STRING_NAME, TYPE_NODE_PATH:
			made = _path(is_odd) if title == "path" or title.ends_with("_file") else _word(title, is_odd)
		TYPE_VECTOR2, TYPE_VECTOR3, TYPE_VECTOR2I:
			made = _vector(info.type, title, is_odd)
		TYPE_RECT2, TYPE_AABB:
			var type := TYPE_VECTOR2 if info.type == TYPE_RECT2 else TYPE_VECTOR3
			var parts := [_vector(type, "", is_odd and _dice.randf() < 0.5), _vector(type, "size", is_odd)]
			made = Rect2(parts[0], parts[1]) as Variant if type == TYPE_VECTOR2 else AABB(parts[0], parts[1]) as Variant
		TYPE_TRANSFORM2D:
			made = Transform2D(_dice.randf(), _vector(TYPE_VECTOR2, "size", is_odd))
		TYPE_TRANSFORM3D:
			made = Transform3D(Basis.from_scale(_vector(TYPE_VECTOR3, "size", is_odd)), Vector3.ZERO)
		TYPE_COLOR:
			made = Color(_float("share", null, is_odd), 0.5, 0.5)
		TYPE_OBJECT:
			made = _object(info.class_name, is_odd)
		TYPE_DICTIONARY:
			made = _dictionary(ENTRIES.get(title, usual if usual else GOODS), is_odd)
		TYPE_CALLABLE:
			made = Callable() if is_odd else func(_peer: int, _request: Dictionary) -> bool: return true
		TYPE_RID:
			made = rid_from_int64(_dice.randi())
		TYPE_PACKED_BYTE_ARRAY:
			made = _byte_array(usual, is_odd)
		_:
			made = _array(info, usual, _dice.randi() % 4 if is_odd and _dice.randf() < 0.5 else count, is_odd)
	return type_convert(made, info.type) if info.type not in [TYPE_OBJECT, TYPE_ARRAY] else made


func _int(info: Dictionary, usual: Variant, is_odd: bool) -> int:
	var title: String = info.name
	if title in ["id", "ids", "agent", "source", "leader", "carrier"]:
		return _ids(1, is_odd)[0]
	if title in ["site", "from", "to"]:
		return _sites(1, is_odd)[0]
	if is_odd:
		# Any number of ticks is valid, and takes as long as it takes.
		return mini(pick(ODD_INTS), 3) if title == "ticks" else pick(ODD_INTS)
	if usual is int and usual > 8:
		return int(usual * _dice.randf_range(0.5, 2.0))
	return _dice.randi() % (40 if title in ["count", "tick"] else pick([2, 4, 12]))


func _float(title: String, usual: Variant, is_odd: bool) -> float:
	if is_odd:
		return pick(ODD_FLOATS)
	if usual is float and usual != 0.0 and is_finite(usual):
		return usual * _dice.randf_range(0.5, 2.0)
	var is_length := ["radius", "distance", "speed", "spacing"].any(title.contains)
	return _dice.randf() * pick([1.0, 1.0, 10.0]) * (arena.grounds.unit() if is_length else 1.0)


func _word(title: String, is_odd: bool) -> String:
	if is_odd:
		return pick(ODD_WORDS + ["long".repeat(300)])
	if title in ["state", "from", "to"]:
		return pick(ThrongBehavior.farmer().states).name
	return pick(WORDS.get(title.trim_prefix("other_").trim_prefix("output_"), ["alarm", "food", "home"]))


func _path(is_odd: bool) -> String:
	var odd := ["", "missing/file", "ż ☃", "long".repeat(300)]
	return folder.path_join(pick(odd if is_odd else ["first", "second"]))


func _vector(type: int, title: String, is_odd: bool) -> Variant:
	var metres: Vector3 = arena.metres() + Vector3.UP * pick([0.0, 0.0, 1.0, 2.5])
	if title in ["size", "footprint"]:
		metres = Vector3(_dice.randf(), _dice.randf(), _dice.randf()) * 4.0
	elif title in ["velocity", "velocities", "offset", "direction", "directions", "gravity", "end", "door"]:
		metres = Vector3(_dice.randfn(), _dice.randfn(), _dice.randfn()) * 6.0
	var made: Variant = metres
	if type != TYPE_VECTOR3:
		made = type_convert(Vector2(metres.x, metres.z) * (arena.grounds.PIXELS if type == TYPE_VECTOR2 else 2.0), type)
	if is_odd:
		made[_dice.randi() % (3 if type == TYPE_VECTOR3 else 2)] = pick(ODD_INTS if type == TYPE_VECTOR2I else ODD_FLOATS)
		made *= int(_dice.randf() < 0.9)
	return made


func _object(type: String, is_odd: bool) -> Variant:
	if is_odd:
		return pick([null, _freed, arena, arena.world, arena.find(pick(arena.subjects.keys()))])
	if type == "PackedScene":
		var scene := PackedScene.new()
		var root: Node = ClassDB.instantiate("Node2D" if arena.grounds.is_flat else "Node3D")
		scene.pack(root)
		root.free()
		return scene
	if type.begins_with("Node"):
		return pick([arena.grounds.door, arena.find(pick(arena.subjects.keys()))])
	if type.begins_with("Throng"):
		return arena.find(type)
	var concrete := {
		"AudioStream": "AudioStreamWAV",
		"Mesh": "BoxMesh",
		"Material": "CanvasItemMaterial" if arena.grounds.is_flat else "StandardMaterial3D",
		"Texture2D": "PlaceholderTexture2D",
		"Shape2D": pick(["CircleShape2D", "SegmentShape2D", "WorldBoundaryShape2D"]),
		"Shape3D": pick(["SphereShape3D", "ConvexPolygonShape3D", "WorldBoundaryShape3D"]),
	}
	return ClassDB.instantiate(concrete.get(type, type))


func _dictionary(entries: Dictionary, is_odd: bool) -> Dictionary:
	var made := {}
	for entry: int in _dice.randi() % 3 + int(is_odd):
		var key: Variant = pick(entries.keys())
		made[key] = entries[key]
	if is_odd:
		var odd := [pick(ODD_FLOATS), pick(ODD_INTS), pick(ODD_WORDS), null, [_freed], {"food": pick(ODD_FLOATS)}]
		made[pick(made.keys() + [pick(ODD_WORDS + [7, null])])] = pick(odd)
	return made


func _byte_array(usual: Variant, is_odd: bool) -> PackedByteArray:
	var sources: Array = _bytes.values() if is_odd else [_bytes.get(arena.get_instance_id(), [])]
	var choices: Array = [usual] if usual else (pick(sources) if sources else [])
	var bytes: PackedByteArray = pick(choices).duplicate() if choices else PackedByteArray([0xD7, 0x54, 1, 1, 0, 1])
	if is_odd:
		bytes[_dice.randi() % bytes.size()] ^= 1 << (_dice.randi() % 8)
		bytes.resize(pick([0, bytes.size(), bytes.size(), _dice.randi() % bytes.size()]))
	return bytes


func _array(info: Dictionary, usual: Variant, count: int, is_odd: bool) -> Variant:
	if info.type == TYPE_PACKED_INT64_ARRAY:
		return _sites(count, is_odd) if info.name == "sites" else _ids(count, is_odd)
	var made := []
	var element := {"name": info.name, "class_name": ""}
	if info.type == TYPE_ARRAY:
		made = Array([], TYPE_VECTOR2I, "", null)
		if usual is Array and not usual.is_typed():
			return [[_word("", is_odd)], pick([[], 7, null] if is_odd else [[""]])]
		if usual is Array:
			made = Array([], usual.get_typed_builtin(), usual.get_typed_class_name(), null)
		element.merge({"type": made.get_typed_builtin(), "class_name": made.get_typed_class_name()}, true)
	else:
		var sample: Variant = type_convert([], info.type)
		sample.resize(1)
		element.type = typeof(sample[0])
	var odd_one := _dice.randi() % maxi(count, 1) if is_odd else -1
	for index: int in count:
		var is_null: bool = index == odd_one and element.type == TYPE_OBJECT
		made.append(null if is_null else make(element, null, 1, index == odd_one))
	return made


func _ids(count: int, is_odd: bool) -> PackedInt64Array:
	var all: PackedInt64Array = arena.world.get_agents()
	var ids := _some(all, count, false)
	if ids and _dice.randf() < 0.1:
		# Sooner or later these are dead.
		_dead.append(ids[0])
		_dead = _dead.slice(-500)
	if ids and is_odd:
		ids[_dice.randi() % count] = pick(_dead if _dead and _dice.randf() < 0.6 else ODD_INTS)
	return ids


func _sites(count: int, is_odd: bool) -> PackedInt64Array:
	return _some(arena.world.get_sites(""), count, is_odd)


func _some(all: PackedInt64Array, count: int, is_odd: bool) -> PackedInt64Array:
	var some := PackedInt64Array()
	for index: int in count:
		some.append(pick(ODD_INTS if all.is_empty() or (is_odd and index == count - 1) else all))
	return some
