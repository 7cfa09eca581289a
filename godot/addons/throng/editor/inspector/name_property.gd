@tool
extends EditorProperty
## A property that holds a name, or several: as text with commas between, or as an array.

const NameField := preload("name_field.gd")
const Outline := preload("../behavior/outline.gd")

var field: NameField
## If set, this is called with the text and whether it was chosen from the list, in place of setting the property.
var setter: Callable


func _init(choices: Callable, is_list: bool) -> void:
	field = NameField.new(choices, is_list)
	field.committed.connect(_commit)
	add_child(field)
	add_focusable(field.line)


func _update_property() -> void:
	var value: Variant = get_edited_object().get(get_edited_property())
	field.show_text(", ".join(value) if value is PackedStringArray else str(value))


func _set_read_only(is_read_only: bool) -> void:
	field.line.editable = not is_read_only
	field.menu.disabled = is_read_only


func _commit(text: String, is_chosen: bool) -> void:
	if setter:
		setter.call(text, is_chosen)
		update_property()
	elif get_edited_object().get(get_edited_property()) is PackedStringArray:
		emit_changed(get_edited_property(), Outline.split(text))
	else:
		emit_changed(get_edited_property(), text)
