@tool
extends EditorProperty
## A dictionary of names and numbers, such as a site's stocks, as one row for each pair.

const Look := preload("../look.gd")
const NameField := preload("name_field.gd")
const Outline := preload("../behavior/outline.gd")

var rows := VBoxContainer.new()

## These give the names to choose from. Where one is empty, that half of a pair is a number.
var _keys: Callable
var _values: Callable
var _first_number: float
var _add: Button
var _shown := {}


## A new pair's number is [param first_number].
func _init(keys: Callable, values: Callable, first_number: float) -> void:
	_keys = keys
	_values = values
	_first_number = first_number
	_add = Look.button(self, "Add", "Add", "Adds a row.", add_pair)
	add_child(rows)
	set_bottom_editor(rows)


func _update_property() -> void:
	var pairs: Dictionary = get_edited_object().get(get_edited_property())
	if pairs.keys() == _shown.keys() and pairs.values() == _shown.values():
		return
	_shown = pairs.duplicate()
	for row: Node in rows.get_children():
		row.hide()
		row.queue_free()
	for number: int in pairs.size():
		var row := HBoxContainer.new()
		row.add_child(_half(_keys, pairs.keys()[number], _set_key.bind(row), 1.5))
		row.add_child(_half(_values, pairs.values()[number], _set_value.bind(row), 1.5 if _values else 1.0))
		Look.button(row, "", "Remove", "Deletes this row.", _remove.bind(row))
		row.set_meta("number", number)
		rows.add_child(row)


func _set_read_only(is_read_only: bool) -> void:
	_add.disabled = is_read_only


func add_pair() -> void:
	var pairs := _shown.duplicate()
	var key: Variant
	if _keys:
		var free := Array(_keys.call()).filter(func(choice: String) -> bool: return choice not in pairs)
		key = free[0] if free else Outline.free_name("name", PackedStringArray(pairs.keys()))
	else:
		key = fmod(pairs.keys().max() + 1.0, 24.0) if pairs else 7.0
	pairs[key] = (_values.call() + PackedStringArray([""]))[0] if _values else _first_number
	emit_changed(get_edited_property(), pairs)


func _half(choices: Callable, value: Variant, changed: Callable, share: float) -> Control:
	if choices:
		var field := NameField.new(choices)
		field.show_text(str(value))
		field.committed.connect(changed.unbind(1))
		field.size_flags_stretch_ratio = share
		return field
	var slider := EditorSpinSlider.new()
	slider.step = 0.001
	slider.allow_greater = true
	slider.allow_lesser = true
	slider.hide_slider = true
	slider.value = value if value is float or value is int else 0.0
	slider.value_changed.connect(changed)
	slider.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	return slider


func _set_key(key: Variant, row: Control) -> void:
	if not row.visible:
		return
	var pairs := {}
	for number: int in _shown.size():
		pairs[key if number == row.get_meta("number") else _shown.keys()[number]] = _shown.values()[number]
	if pairs.size() == _shown.size() and str(key):
		_commit(pairs)
	elif key is String:
		# No two rows can have one name.
		_shown = {}
		update_property()


func _set_value(value: Variant, row: Control) -> void:
	if row.visible:
		_commit(_shown.merged({_shown.keys()[row.get_meta("number")]: value}, true))


func _remove(row: Control) -> void:
	var pairs := _shown.duplicate()
	pairs.erase(pairs.keys()[row.get_meta("number")])
	emit_changed(get_edited_property(), pairs)


## The rows show [param pairs] already, and are kept, so that a drag on a number goes on.
func _commit(pairs: Dictionary) -> void:
	_shown = pairs.duplicate()
	emit_changed(get_edited_property(), pairs)
