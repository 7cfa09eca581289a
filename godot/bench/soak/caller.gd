extends RefCounted
## Calls every method, getter and setter that [ClassDB] lists, in shuffled rounds, and also from signal handlers.

const Arena := preload("arena.gd")
const Catcher := preload("catcher.gd")
const Values := preload("values.gd")

## These change what the walls are or who rules the world, so only scrap arenas get them, as they do a level's setters.
const FOR_SCRAP: Array[String] = [
	"add_triangles",
	"set_grid",
	"set_cell_cost",
	"set_cells_cost",
	"set_region_cost",
	"set_pixels_per_unit",
	"set_world",
	"play_replay",
	"play_replay_file",
	"start_client",
	"swap_to_node",
]
const SCRAP_SHARE := 0.7
const ODD_SHARE := 0.35
## The chance that a signal's handler makes a call, and how deep such calls may go.
const HANDLER_SHARE := 0.1
const MOST_DEPTH := 3

var arenas: Array[Arena] = []
var calls := 0
var calls_in_handlers := 0
## Each "class.method" that has not been called yet.
var never_called: Dictionary[String, bool] = {}

var _dice: RandomNumberGenerator
var _values: Values
var _catcher: Catcher
var _methods: Array[Dictionary] = []
var _round: Array[Dictionary] = []
## Those whose turn came while there was no scrap arena.
var _waiting: Array[Dictionary] = []
var _undoing: Array[Callable] = []
var _depth := 0


func _init(dice: RandomNumberGenerator, folder: String, catcher: Catcher) -> void:
	_dice = dice
	_values = Values.new(dice, folder)
	_catcher = catcher
	var types := ClassDB.get_class_list()
	types.sort()
	for type: String in types:
		if type.begins_with("Throng") and ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION:
			_list(type)


func adopt(arena: Arena) -> void:
	arenas.append(arena)
	for type: String in arena.subjects:
		for info: Dictionary in ClassDB.class_get_signal_list(type, true):
			for subject: Object in arena.subjects[type]:
				subject.connect(info.name, _handle.unbind(info.args.size()) if info.args else _handle)


func call_next() -> void:
	if _round.is_empty():
		_round = _methods.duplicate()
	var has_scrap := arenas[-1].is_scrap
	var pile := _waiting if _waiting and has_scrap else _round
	var method: Dictionary = pile.pop_at(_dice.randi() % pile.size())
	var wants_scrap: bool = method.is_for_scrap or (has_scrap and _dice.randf() < SCRAP_SHARE)
	var fits := func(arena: Arena) -> bool: return arena.is_scrap == wants_scrap and arena.find(method.type) != null
	var fitting := arenas.filter(fits)
	if fitting:
		_call(_values.pick(fitting), method)
	elif not has_scrap:
		_waiting.append(method)


## Puts back the properties that were set, and takes back the agents that were swapped, outside the scrap arenas.
func undo() -> void:
	_catcher.doing = "putting properties back"
	_depth += MOST_DEPTH
	while _undoing:
		_undoing.pop_back().call()
	_depth -= MOST_DEPTH


## Frees a node of a scrap arena, takes it out of the tree and back, or moves it.
func disturb() -> void:
	var arena: Arena = _values.pick(arenas)
	_values.arena = arena
	var node := arena.find(_values.pick(arena.subjects.keys())) as Node
	if not arena.is_scrap or node == null or node == arena.world:
		return
	var choice := _dice.randi() % 4
	_catcher.doing = "%s of %s" % [["free", "re-entry", "move", "move"][choice], node]
	if choice == 0:
		node.free()
	elif choice == 1:
		arena.world.remove_child(node)
		arena.world.add_child(node)
	elif "position" in node:
		node.position = _values.make({"name": "position", "type": typeof(node.position)}, null, 1, choice == 3)


func _list(type: String) -> void:
	var properties := {}
	for info: Dictionary in ClassDB.class_get_property_list(type, true):
		properties[ClassDB.class_get_property_setter(type, info.name)] = info.name
	var methods := ClassDB.class_get_method_list(type, true)
	methods.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.name < b.name)
	for method: Dictionary in methods:
		method.type = type
		method.property = properties.get(StringName(method.name), "")
		method.is_for_scrap = method.name in FOR_SCRAP or (method.property != "" and type.begins_with("ThrongLevel"))
		never_called["%s.%s" % [type, method.name]] = true
		_methods.append(method)


func _handle() -> void:
	if _depth < MOST_DEPTH and _dice.randf() < HANDLER_SHARE:
		calls_in_handlers += 1
		call_next()


func _call(arena: Arena, method: Dictionary) -> void:
	var subject := arena.find(method.type)
	var arguments := _arguments(arena, subject, method)
	var title := "%s.%s" % [method.type, method.name]
	_catcher.doing = "%s%s on %s" % [title, _describe(arguments), "scrap" if arena.is_scrap else "a kept arena"]
	if method.property and not arena.is_scrap:
		_undoing.append(func(old: Variant) -> void: subject.set(method.property, old))
		_undoing[-1] = _undoing[-1].bind(subject.get(method.property))
	calls += 1
	never_called.erase(title)
	_depth += 1
	var result: Variant = subject.callv(method.name, arguments)
	_depth -= 1
	_values.arena = arena
	_values.remember(result)
	if method.name == "swap_to_scene" and result != null and not arena.is_scrap:
		_undoing.append(_free_stand_in.bind(result.get_instance_id()))


## The world has freed it already if its agent was despawned or swapped back.
func _free_stand_in(id: int) -> void:
	if is_instance_id_valid(id):
		instance_from_id(id).free()


func _arguments(arena: Arena, subject: Object, method: Dictionary) -> Array:
	_values.arena = arena
	var infos: Array = method.args
	var required: int = infos.size() - method.default_args.size()
	var given := _dice.randi_range(required, infos.size())
	var odd_one := _dice.randi() % given if given > 0 and _dice.randf() < ODD_SHARE else -1
	var count: int = _values.pick([1, 3, 3, 12, 90])
	var arguments := []
	for index: int in given:
		var info: Dictionary = infos[index]
		var usual: Variant = method.default_args[index - required] if index >= required else null
		if method.property:
			info = info.merged({"name": method.property}, true)
			usual = subject.get(method.property)
		arguments.append(_values.make(info, usual, count, index == odd_one))
	return arguments


func _describe(arguments: Array) -> String:
	var words := PackedStringArray()
	for argument: Variant in arguments:
		var is_long: bool = typeof(argument) >= TYPE_ARRAY and argument.size() > 3
		words.append(("%d of %s" % [argument.size(), argument.slice(0, 3)] if is_long else str(argument)).left(120))
	return "(%s)" % ", ".join(words).c_escape()
