@tool
extends EditorProperty
## A condition, which completes as it is typed. Up and Down choose a suggestion, and Tab or Enter takes it.

const Completion := preload("completion.gd")
const Look := preload("../look.gd")
const Names := preload("names.gd")

const ROWS_HEIGHT := 150.0

var line := LineEdit.new()
var suggestions := ItemList.new()

var _names: Names
var _terms := PackedStringArray()


func _init(names: Names) -> void:
	_names = names
	var column := VBoxContainer.new()
	line.placeholder_text = "Always. Type to see the terms."
	line.text_changed.connect(_suggest.unbind(1))
	Look.commit_by_leaving(line)
	line.focus_entered.connect(_begin)
	line.focus_exited.connect(_commit)
	line.gui_input.connect(_press)
	column.add_child(line)
	suggestions.focus_mode = Control.FOCUS_NONE
	suggestions.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	suggestions.custom_minimum_size.y = Look.scaled(ROWS_HEIGHT)
	suggestions.item_clicked.connect(_click)
	suggestions.hide()
	column.add_child(suggestions)
	add_child(column)
	set_bottom_editor(column)
	add_focusable(line)


func _update_property() -> void:
	var text: String = get_edited_object().get(get_edited_property())
	if line.text != text:
		line.text = text
	line.tooltip_text = text


func _set_read_only(is_read_only: bool) -> void:
	line.editable = not is_read_only


func _begin() -> void:
	_terms = Completion.terms(_names)
	if line.text.is_empty():
		_suggest()


func _suggest() -> void:
	suggestions.clear()
	for term: String in Completion.suggest(line.text.left(line.caret_column), _terms):
		suggestions.add_item(term)
	suggestions.visible = suggestions.item_count > 0


func _press(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key == null or not key.pressed or not suggestions.visible:
		return
	var chosen := suggestions.get_selected_items()[0] if suggestions.is_anything_selected() else -1
	if key.keycode in [KEY_UP, KEY_DOWN]:
		suggestions.select(clampi(chosen + (1 if key.keycode == KEY_DOWN else -1), 0, suggestions.item_count - 1))
		suggestions.ensure_current_is_visible()
	elif key.keycode == KEY_TAB or (key.keycode in [KEY_ENTER, KEY_KP_ENTER] and chosen >= 0):
		_take(maxi(chosen, 0))
	elif key.keycode == KEY_ESCAPE:
		suggestions.hide()
	else:
		return
	line.accept_event()


func _click(index: int, _position: Vector2, button: int) -> void:
	if button == MOUSE_BUTTON_LEFT:
		_take(index)


func _take(index: int) -> void:
	var typed := line.text.left(line.caret_column)
	var term := suggestions.get_item_text(index)
	var done := typed.left(Completion.term_start(typed)) + term
	line.text = done + line.text.substr(typed.length())
	line.caret_column = done.length()
	if term.ends_with(" "):
		_suggest()
	else:
		_commit()


func _commit() -> void:
	suggestions.hide()
	if line.text != get_edited_object().get(get_edited_property()):
		emit_changed(get_edited_property(), line.text)
