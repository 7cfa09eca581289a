@tool
extends HBoxContainer
## A name that is typed, or chosen from a list.

## [param is_chosen] is false if it was typed.
signal committed(text: String, is_chosen: bool)

const Look := preload("../look.gd")
const Outline := preload("../behavior/outline.gd")

var line := LineEdit.new()
var menu: MenuButton

var _choices: Callable
var _is_list: bool
var _shown := ""


## [param choices] gives the list when it is opened. With [param is_list] it holds several names, with commas between.
func _init(choices: Callable, is_list := false) -> void:
	_choices = choices
	_is_list = is_list
	size_flags_horizontal = Control.SIZE_EXPAND_FILL
	add_theme_constant_override("separation", 0)
	line.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	line.add_theme_constant_override("minimum_character_width", 2)
	line.select_all_on_focus = true
	Look.commit_by_leaving(line)
	line.focus_exited.connect(_commit_typed)
	add_child(line)
	menu = Look.menu(self, "", "GuiOptionArrow", "Choose from a list.")
	menu.visible = choices.is_valid()
	menu.about_to_popup.connect(_fill)
	menu.get_popup().auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	menu.get_popup().hide_on_checkable_item_selection = not is_list
	menu.get_popup().index_pressed.connect(_choose)


func show_text(text: String) -> void:
	_shown = text
	if line.text != text:
		line.text = text
	line.tooltip_text = text


func _present() -> PackedStringArray:
	return Outline.split(line.text) if _is_list else PackedStringArray([line.text] if line.text else [])


func _fill() -> void:
	var popup := menu.get_popup()
	popup.clear()
	var names: PackedStringArray = _choices.call()
	for choice: String in (
		names + PackedStringArray(Array(_present()).filter(func(it: String) -> bool: return it not in names))
	):
		if _is_list:
			popup.add_check_item(choice)
		else:
			popup.add_radio_check_item(choice)
		popup.set_item_checked(-1, choice in _present())
	if popup.item_count == 0:
		popup.add_item("Nothing to choose from. Type a name.")
		popup.set_item_disabled(0, true)


func _choose(index: int) -> void:
	var popup := menu.get_popup()
	var choice := popup.get_item_text(index)
	var names := PackedStringArray([choice])
	if _is_list and choice != Outline.ANY:
		var stays := func(other: String) -> bool: return other != choice and other != Outline.ANY
		names = PackedStringArray(Array(_present()).filter(stays) + ([] if choice in _present() else [choice]))
	show_text(", ".join(names))
	for item: int in popup.item_count:
		popup.set_item_checked(item, popup.get_item_text(item) in names)
	committed.emit(_shown, true)


func _commit_typed() -> void:
	if line.text.strip_edges() != _shown:
		_shown = line.text.strip_edges()
		committed.emit(_shown, false)
