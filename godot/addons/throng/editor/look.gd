@tool
extends RefCounted
## The editor's own icons, colours and scale, and the small controls that every tool makes of them.


static func icon(name: String) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(name, "EditorIcons")


## One of the theme's colours, such as "accent", "error", "warning", "success" or "font".
static func color(name: String) -> Color:
	return EditorInterface.get_editor_theme().get_color(name + "_color", "Editor")


static func scaled(size: Variant) -> Variant:
	return size * EditorInterface.get_editor_scale()


static func button(parent: Node, text: String, icon_name: String, tooltip: String, pressed: Callable) -> Button:
	var made := _dress(Button.new(), parent, text, icon_name, tooltip)
	made.pressed.connect(pressed)
	return made


static func menu(parent: Node, text: String, icon_name: String, tooltip: String) -> MenuButton:
	var made := MenuButton.new()
	made.flat = false
	return _dress(made, parent, text, icon_name, tooltip)


static func label(parent: Node, text := "") -> Label:
	var made := Label.new()
	made.text = text
	made.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	parent.add_child(made)
	return made


static func expand(control: Control, ratio := 1.0) -> Control:
	control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	control.size_flags_vertical = Control.SIZE_EXPAND_FILL
	control.size_flags_stretch_ratio = ratio
	return control


## Has [param line] give up the focus, and so commit its text, at Enter and before the editor saves or runs.
## While it has the focus, Ctrl+Z would also undo its text and not the edit.
static func commit_by_leaving(line: LineEdit) -> void:
	var press := func(event: InputEvent) -> void:
		var key := event as InputEventKey
		if key and (key.keycode in [KEY_F5, KEY_F6] or (key.keycode == KEY_S and key.is_command_or_control_pressed())):
			line.release_focus()
	line.gui_input.connect(press)
	line.text_submitted.connect(line.release_focus.unbind(1))


## One of the addon's messages as a sentence.
static func sentence(text: String) -> String:
	return text.left(1).to_upper() + text.substr(1) + "."


static func _dress(made: Button, parent: Node, text: String, icon_name: String, tooltip: String) -> Button:
	made.text = text
	made.icon = icon(icon_name) if icon_name else null
	made.tooltip_text = tooltip
	made.theme_type_variation = &"FlatButton"
	parent.add_child(made)
	return made
