@tool
extends RefCounted
## The behaviour that is open, its faults, and the part of it that is selected.

## Another behaviour is open.
signal opened
## The open behaviour has been edited.
signal changed
signal selected

const Edits := preload("edits.gd")
const Look := preload("../look.gd")
const Names := preload("../inspector/names.gd")
const Outline := preload("outline.gd")

var behavior: ThrongBehavior
## The group that it was opened from, or null.
var group: Node:
	get:
		return group if is_instance_valid(group) and group.is_inside_tree() else null
## Null in a document that is only shown.
var edits: Edits
## For each need, state or transition with a fault, and for the behaviour itself: its "text" and "is_error".
var faults: Dictionary[Resource, Dictionary] = {}
var selection: Resource
## Gives the kinds of the sites in the edited scene.
var scene_kinds: Callable

var _has_group := false
## The parts that it had when it last looked.
var _known := []
## The count of all behaviours' edits when it last looked.
var _seen := -1


func _init(history: EditorUndoRedoManager = null) -> void:
	if history:
		edits = Edits.new(history)


func open(user: Node, shown: ThrongBehavior) -> void:
	var is_new := shown != behavior
	group = user
	_has_group = user != null
	behavior = shown
	_known = []
	selection = null
	if edits:
		edits.behavior = behavior
		edits.group = group
	_read()
	if is_new:
		opened.emit()
	changed.emit()
	selected.emit()


## Has the next [method update] read everything again.
func outdate() -> void:
	_seen = -1


func update() -> void:
	if _has_group and (group == null or group.behavior != behavior):
		open(group, group.behavior if group else null)
	elif _seen != ThrongBehavior._get_edits():
		_read()
		changed.emit()


## Selects a need, a state or a transition, and shows it in the inspector.
func select(part: Resource) -> void:
	selection = part if has(part) else null
	if selection and edits:
		EditorInterface.inspect_object(part, "", true)
	selected.emit()


func parts(list: String) -> Array:
	return Outline.parts(behavior, list)


func has(part: Object) -> bool:
	return part != null and part in [behavior] + parts("needs") + parts("states") + parts("transitions")


func fault_text(part: Resource) -> String:
	return Look.sentence(faults[part].text) if part in faults else ""


## The colour of a part's fault, or [param otherwise].
func fault_color(part: Resource, otherwise: Color) -> Color:
	if part not in faults:
		return otherwise
	return Look.color("error" if faults[part].is_error else "warning")


func _read() -> void:
	_seen = ThrongBehavior._get_edits()
	faults.clear()
	if behavior and edits:
		_note_unreached()
		_note_never_done()
		_note_missing_sites()
		for fault: Dictionary in behavior._get_faults(group.fields if group else {}):
			var part: Resource = fault.part if fault.part else behavior
			if not faults.get(part, {}).get("is_error", false):
				faults[part] = fault
	var inspected := EditorInterface.get_inspector().get_edited_object()
	if edits and behavior and inspected in _known and not has(inspected):
		EditorInterface.inspect_object(group if group else behavior, "", true)
	_known = parts("needs") + parts("states") + parts("transitions")
	selection = selection if has(selection) else null


func _note_unreached() -> void:
	var reached := Outline.texts(parts("transitions"), "to")
	for state: ThrongState in parts("states").slice(1):
		if state.name not in reached and Outline.choosing(state).is_empty():
			var text := "only a script can put an agent here; add a transition, a score or a job priority"
			faults[state] = {"text": text, "is_error": false}


func _note_never_done() -> void:
	var endless := Outline.texts(parts("states").filter(Outline.is_endless), "name")
	for transition: ThrongTransition in parts("transitions"):
		if transition.condition.strip_edges() == "done" and Array(Outline.sources(transition)).all(endless.has):
			var text := '"%s" is never done; give that state a duration, or change this condition' % transition.from
			faults[transition] = {"text": text, "is_error": false}


## A scene with no site nodes has its sites made elsewhere.
func _note_missing_sites() -> void:
	var present: PackedStringArray = scene_kinds.call() if group else PackedStringArray()
	for state: ThrongState in parts("states") if present else []:
		for kind: String in Outline.split(state.kind + "," + state.other_kind):
			if kind not in present and kind != Names.GROUND:
				var text := 'this scene has no site of the kind "%s"; add one, unless a script does' % kind
				faults[state] = {"text": text, "is_error": false}
