@tool
extends RefCounted
## Every change that the tools make to a behaviour. Each is one action in the editor's history.

const Names := preload("../inspector/names.gd")
const Outline := preload("outline.gd")

## A state's place in the graph, and the behaviour's dictionary of the places of the other boxes.
const PLACE := "metadata/_graph_place"
const OTHER_PLACES := "metadata/_graph_places"
## The options that a new state of an action starts with, so that it does something at once.
const STARTS: Dictionary[int, Dictionary] = {
	ThrongState.ACTION_WANDER: {"duration": 0.05},
	ThrongState.ACTION_GO: {"kind": "home"},
	ThrongState.ACTION_WORK: {"kind": "field", "duration": 1.0},
	ThrongState.ACTION_EAT: {"duration": 0.1},
}
## What conditions and scores mean by these words, a need of the same name would take over.
const KEYWORDS := (
	"always distance and or not time after arrived done failed health target job carrying carried stock chance told at"
	+ " has enemy fighting attacked sees heard scheduled available"
)
const FOREIGN := "This behaviour is stored in %s. Edit it in that scene, or choose Make Unique on the Behavior."

var behavior: ThrongBehavior
var group: Node
## Gives the places of the boxes as they are shown. An edit that would change the automatic layout stores them.
var shown_places: Callable

var _history: EditorUndoRedoManager


func _init(history: EditorUndoRedoManager) -> void:
	_history = history


## Gives the group [param preset]. With no group, it takes the place of all that the behaviour has.
func use_preset(preset: ThrongBehavior) -> void:
	if is_instance_valid(group):
		var kept := Outline.texts(preset.states, "name")
		var lost := Array(_names("states")).filter(func(name: String) -> bool: return name not in kept)
		var own := _without_states(lost)
		own.append([group, "behavior", preset])
		_commit("Set Behavior", own, group)
		return
	var changes: Array[Array] = [[behavior, OTHER_PLACES, null]]
	for property: Dictionary in ClassDB.class_get_property_list("ThrongBehavior", true):
		if property.usage & PROPERTY_USAGE_STORAGE:
			changes.append([behavior, property.name, preset.get(property.name)])
	_commit("Set Behavior", changes)


## With [param from], a transition leads to the new state.
func add_state(action: int, place: Vector2, from := "") -> ThrongState:
	var state := ThrongState.new()
	state.name = Outline.free_name(Outline.actions()[action].to_snake_case(), _names("states"))
	state.action = action
	for option: String in STARTS.get(action, {}):
		state.set(option, STARTS[action][option])
	if state.kind not in behavior.site_kinds:
		state.kind = ""
	if action == ThrongState.ACTION_EAT and _names("needs"):
		state.need = _names("needs")[0]
	state.set(PLACE, place)
	var changes: Array[Array] = [_with("states", state)]
	if from:
		changes.append(_with("transitions", _transition(from, state.name)))
	_commit("Add State", changes + _placing(shown_places.call()))
	return state


func add_transition(from: String, to: String) -> ThrongTransition:
	var transition := _transition(from, to)
	var changes := _placing(shown_places.call())
	changes.append(_with("transitions", transition))
	_commit("Add Transition", changes)
	return transition


func add_need() -> ThrongNeed:
	var need := ThrongNeed.new()
	need.name = Outline.free_name("need" if _names("needs") else "food", _names("needs"))
	need.rate = -4.0
	_commit("Add Need", [_with("needs", need)])
	return need


## Removes needs, states and transitions. The transitions of a removed state go with it.
func remove(parts: Array) -> void:
	var gone := parts.duplicate()
	var states := Outline.parts(behavior, "states")
	var kept := Outline.texts(states.filter(func(state: ThrongState) -> bool: return state not in parts), "name")
	var lost := Array(_names("states")).filter(func(name: String) -> bool: return name not in kept)
	var changes := _without_states(lost)
	for transition: ThrongTransition in Outline.parts(behavior, "transitions"):
		var names := Array(Outline.split(transition.from))
		var left := names.filter(func(name: String) -> bool: return name.trim_prefix("!").strip_edges() not in lost)
		if transition.to in lost or Array(Outline.sources(transition)).all(lost.has):
			gone.append(transition)
		elif left != names:
			changes.append([transition, "from", ", ".join(left)])
	for list: String in ["needs", "states", "transitions"]:
		var rest: Array = behavior.get(list).filter(func(part: Resource) -> bool: return part not in gone)
		changes.append([behavior, list, rest])
	_commit("Delete from Behavior", changes + _placing(shown_places.call()))


## Removes one arrow of a transition that has several.
func remove_source(transition: ThrongTransition, source: String) -> void:
	if Outline.sources(transition).size() == 1:
		remove([transition])
	else:
		var left := Array(Outline.split(transition.from)).filter(func(name: String) -> bool: return name != source)
		set_property(transition, "from", ", ".join(left))


func make_first(state: ThrongState) -> void:
	var states := behavior.states.duplicate()
	states.erase(state)
	states.push_front(state)
	_commit("Set First State", [[behavior, "states", states]])


## [param places] has a state, or the name of another box, for each key.
func move(places: Dictionary) -> void:
	_commit("Move States", _placing(places))


## Renames a state or a need, and changes what names it. It says whether the name is free to take.
func rename(part: Resource, name: String) -> bool:
	var is_state := part is ThrongState
	var taken := _names("states" if is_state else "needs")
	var reserved := Outline.groups(behavior).keys() + [Outline.JOBS] if is_state else Array(KEYWORDS.split(" "))
	if is_instance_valid(group) and not is_state:
		reserved.append_array(group.fields.keys())
	if name.is_empty() or name in taken or name in reserved or (is_state and ("," in name or name[0] in "*!")):
		return false
	var changes: Array[Array] = [[part, "name", name]]
	if part.name and taken.count(part.name) == 1:
		changes.append_array(_state_uses(part.name, name) if is_state else _need_uses(part.name, name))
	_commit("Rename", changes)
	return true


## Sets a property. Any of [param kinds] that the behaviour's site_kinds lacks is added there.
func set_property(part: Resource, property: String, value: Variant, kinds := PackedStringArray()) -> void:
	var known := behavior.site_kinds.duplicate()
	known.append_array(Array(kinds).filter(func(kind: String) -> bool: return kind not in known))
	_commit("Set " + property, [[behavior, "site_kinds", known], [part, property, value]])


## Why the behaviour cannot be changed here, or nothing. Godot saves a scene's resources only with that scene.
func refusal() -> String:
	var file := behavior.resource_path.get_slice("::", 0) if behavior else ""
	var root := EditorInterface.get_edited_scene_root()
	var is_foreign := file.get_extension() in ["tscn", "scn"] and (root == null or root.scene_file_path != file)
	return FOREIGN % file.get_file() if is_foreign else ""


## The changes that take the names of [param lost] states out of the group's properties.
func _without_states(lost: Array) -> Array[Array]:
	if not is_instance_valid(group):
		return []
	var clips: Dictionary = group.clips.duplicate()
	for name: String in lost:
		clips.erase(name + "/move")
		if name not in Names.ACTS:
			clips.erase(name)
	var reported := Array(group.reported_states).filter(func(name: String) -> bool: return name not in lost)
	return [[group, "clips", clips], [group, "reported_states", PackedStringArray(reported)]]


func _placing(places: Dictionary) -> Array[Array]:
	var changes: Array[Array] = []
	var others := {}
	for key: Variant in places:
		if key is ThrongState:
			changes.append([key, PLACE, places[key]])
		else:
			others[key] = places[key]
	changes.append([behavior, OTHER_PLACES, others])
	return changes


func _state_uses(old: String, new: String) -> Array[Array]:
	var names := {old: new, "!" + old: "!" + new, old + "/move": new + "/move"}
	var renamed := func(name: String) -> String: return names.get(name, name)
	var changes: Array[Array] = []
	for transition: ThrongTransition in Outline.parts(behavior, "transitions"):
		changes.append([transition, "to", renamed.call(transition.to)])
		changes.append([transition, "from", ", ".join(Array(Outline.split(transition.from)).map(renamed))])
	if is_instance_valid(group):
		var as_clip := func(key: String) -> String: return key if key in Names.ACTS else renamed.call(key)
		changes.append([group, "clips", _with_keys(group.clips, as_clip)])
		changes.append([group, "reported_states", PackedStringArray(Array(group.reported_states).map(renamed))])
	return changes


func _need_uses(old: String, new: String) -> Array[Array]:
	var renamed := func(name: String) -> String: return new if name == old else name
	var in_condition := _rename_in_condition.bind(old, new)
	var in_score := func(key: String) -> String: return new if key == old else in_condition.call(key)
	var changes: Array[Array] = [[behavior, "job_scores", _with_keys(behavior.job_scores, in_score)]]
	for need: ThrongNeed in Outline.parts(behavior, "needs"):
		changes.append([need, "derived_from", _with_keys(need.derived_from, renamed)])
	for state: ThrongState in Outline.parts(behavior, "states"):
		changes.append([state, "need", renamed.call(state.need)])
		changes.append([state, "skill", renamed.call(state.skill)])
		changes.append([state, "rates", _with_keys(state.rates, renamed)])
		changes.append([state, "scores", _with_keys(state.scores, in_score)])
		changes.append([state, "condition", in_condition.call(state.condition)])
	for transition: ThrongTransition in Outline.parts(behavior, "transitions"):
		changes.append([transition, "condition", in_condition.call(transition.condition)])
	return changes


## A need begins a term or follows a comparison. Elsewhere the same word is a good, as in "carrying food".
func _rename_in_condition(condition: String, old: String, new: String) -> String:
	var before := r"(?:^|(?i:\b(?:and|or|not))\s|&&|\|\||[!<>=])\s*\K"
	var found := RegEx.create_from_string(r"""%s(["']?)\Q%s\E\1(?![\w-])""" % [before, old]).search_all(condition)
	found.reverse()
	var quoted := new if new.is_valid_unicode_identifier() else '"%s"' % new
	for place: RegExMatch in found:
		condition = condition.left(place.get_start()) + quoted + condition.substr(place.get_end())
	return condition


func _with_keys(pairs: Dictionary, renamed: Callable) -> Dictionary:
	var result := {}
	for key: Variant in pairs:
		result[renamed.call(str(key))] = pairs[key]
	return result


func _names(list: String) -> PackedStringArray:
	return Outline.texts(Outline.parts(behavior, list), "name")


func _with(list: String, part: Resource) -> Array:
	var parts: Array = behavior.get(list).duplicate()
	parts.append(part)
	return [behavior, list, parts]


func _transition(from: String, to: String) -> ThrongTransition:
	var transition := ThrongTransition.new()
	transition.from = from
	transition.to = to
	var source := behavior.get_state(from)
	transition.condition = "after 5s" if source and Outline.is_endless(source) else "done"
	if from == Outline.ANY:
		transition.condition = "failed"
	return transition


## Each of [param changes] is an object, a property and its value.
func _commit(title: String, changes: Array[Array], context: Object = behavior) -> void:
	changes = changes.filter(func(change: Array) -> bool: return change[0].get(change[1]) != change[2])
	if changes.is_empty():
		return
	if context == behavior and refusal():
		EditorInterface.get_editor_toaster().push_toast(refusal(), EditorToaster.SEVERITY_WARNING)
		return
	_history.create_action(title, UndoRedo.MERGE_DISABLE, context)
	# A part that has never been saved does not know which file it belongs to.
	_history.force_fixed_history()
	for change: Array in changes:
		_history.add_do_property(change[0], change[1], change[2])
		_history.add_undo_property(change[0], change[1], change[0].get(change[1]))
	_history.commit_action()
	if changes.any(func(change: Array) -> bool: return change[0] is Node):
		EditorInterface.mark_scene_as_unsaved()
