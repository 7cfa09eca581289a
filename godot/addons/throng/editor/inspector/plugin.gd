@tool
extends EditorInspectorPlugin
## Gives the inspector lists of names, completion of conditions, and rows for dictionaries.

## The button that opens the behaviour editor was pressed.
signal editor_wanted

const ConditionProperty := preload("condition_property.gd")
const Document := preload("../behavior/document.gd")
const FaultLabel := preload("fault_label.gd")
const Look := preload("../look.gd")
const NameProperty := preload("name_property.gd")
const Names := preload("names.gd")
const Outline := preload("../behavior/outline.gd")
const PairsProperty := preload("pairs_property.gd")
const Scene := preload("../scene.gd")

## The properties that hold one name, by class, each with the method of [Names] that lists its choices.
const ONE_NAME: Dictionary[String, String] = {
	"Behavior.job": "jobs",
	"Group.attack_damage_type": "damage_types",
	"Projectiles.damage_type": "damage_types",
	"Site.kind": "kinds",
	"Site.output_kind": "kinds",
	"State.good": "goods",
	"State.leader": "jobs",
	"State.need": "needs",
	"State.skill": "values",
	"Tower.attack_damage_type": "damage_types",
	"Transition.to": "states",
}
## The same for those that hold several.
const SEVERAL_NAMES: Dictionary[String, String] = {
	"Behavior.site_kinds": "kinds",
	"Group.reported_states": "states",
	"Site.accepts": "goods",
	"SpriteLayer.goods": "goods",
	"State.groups": "state_groups",
	"State.kind": "kinds",
	"State.other_kind": "kinds",
	"Transition.from": "sources",
}
## For each dictionary: the choices of a key, those of a value, and a new row's number. "" stands for a number.
const PAIRS: Dictionary[String, Array] = {
	"Behavior.job_scores": ["score_keys", "", 50.0],
	"Behavior.timetable": ["", "usual_words", 0.0],
	"Group.clips": ["clip_keys", "clips", 0.0],
	"Group.fields": ["none", "", 0.0],
	"Group.resistances": ["damage_types", "", 0.5],
	"Need.bands": ["none", "", 0.0],
	"Need.derived_from": ["sum_keys", "", 1.0],
	"Site.inputs": ["goods", "", 1.0],
	"Site.limits": ["goods", "", 100.0],
	"Site.outputs": ["goods", "", 1.0],
	"Site.regrowth": ["goods", "", 1.0],
	"Site.stocks": ["goods", "", 100.0],
	"State.rates": ["needs", "", 10.0],
	"State.scores": ["score_keys", "", 10.0],
}

var _document: Document
var _scene: Scene


func _init(document: Document, scene: Scene) -> void:
	_document = document
	_scene = scene


func _can_handle(object: Object) -> bool:
	return object != null and object.get_class().begins_with("Throng")


func _parse_begin(object: Object) -> void:
	if _document.has(object):
		add_custom_control(FaultLabel.new(_document, object))


func _parse_property(
	object: Object, _type: Variant.Type, name: String, _hint: PropertyHint, _text: String, _usage: int, _wide: bool
) -> bool:
	var key := "%s.%s" % [object.get_class().trim_prefix("Throng").trim_suffix("2D").trim_suffix("3D"), name]
	if key == "Group.behavior":
		var row := HBoxContainer.new()
		var button := Look.button(row, "Edit Behavior", "GraphEdit", "Opens the behaviour editor.", editor_wanted.emit)
		Look.expand(button).theme_type_variation = &""
		add_property_editor(name, row, true)
		return false
	var editor := _editor_for(object, key, name)
	if editor:
		add_property_editor(name, editor)
	return editor != null


func _editor_for(object: Object, key: String, property: String) -> EditorProperty:
	var names := _names_for(object)
	# A callable of one of its methods would not keep it alive.
	var choices := func(list: String) -> Callable:
		return (func() -> PackedStringArray: return names.call(list)) if list else Callable()
	if key in PAIRS:
		return PairsProperty.new(choices.call(PAIRS[key][0]), choices.call(PAIRS[key][1]), PAIRS[key][2])
	if key in ["State.condition", "Transition.condition"]:
		return ConditionProperty.new(names)
	if key == "Model.clips_to_bake":
		return NameProperty.new(func() -> PackedStringArray: return Names.source_clips(object), true)
	var editor: NameProperty = null
	if key in ONE_NAME or key in SEVERAL_NAMES:
		editor = NameProperty.new(choices.call(ONE_NAME.get(key, SEVERAL_NAMES.get(key))), key in SEVERAL_NAMES)
		if key in ["State.kind", "State.other_kind"] and _document.has(object):
			editor.setter = _set_kinds.bind(object, property, names)
	elif key in ["State.name", "Need.name"] and _document.has(object):
		editor = NameProperty.new(Callable(), false)
		editor.setter = _rename.bind(object)
	return editor


func _names_for(object: Object) -> Names:
	if Scene.is_a(object, "Group"):
		return Names.new(_scene, object.behavior, object)
	if _document.has(object):
		return Names.new(_scene, _document.behavior, _document.group)
	return Names.new(_scene, object as ThrongBehavior, null)


## A kind joins the behaviour's own if it is chosen from the list, or if the scene knows it. A misspelt one does not.
func _set_kinds(text: String, is_chosen: bool, state: ThrongState, property: String, names: Names) -> void:
	var is_meant := func(kind: String) -> bool: return kind != Names.GROUND and (is_chosen or kind in names.kinds())
	_document.edits.set_property(state, property, text, Array(Outline.split(text)).filter(is_meant))


func _rename(name: String, _is_chosen: bool, part: Resource) -> void:
	if _document.has(part) and not _document.edits.rename(part, name):
		var advice := (
			'The name "%s" is in use, or means something else in conditions and transitions. Choose another.' % name
		)
		EditorInterface.get_editor_toaster().push_toast(advice, EditorToaster.SEVERITY_WARNING)
