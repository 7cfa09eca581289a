@tool
extends RefCounted
## Works the editor with real mouse and key events. The editor must run with `--single-window`.

var tree: SceneTree = Engine.get_main_loop()


func frames(count := 2) -> void:
	for frame: int in count:
		await tree.process_frame


func move(point: Vector2, mask := 0, relative := Vector2.ZERO) -> void:
	var event := InputEventMouseMotion.new()
	event.position = point
	event.global_position = point
	event.relative = relative
	event.button_mask = mask
	tree.root.push_input(event)


func button(point: Vector2, is_pressed: bool, index := MOUSE_BUTTON_LEFT) -> void:
	var event := InputEventMouseButton.new()
	event.position = point
	event.global_position = point
	event.button_index = index
	event.pressed = is_pressed
	event.button_mask = (1 << (index - 1)) if is_pressed else 0
	tree.root.push_input(event)


func click_at(point: Vector2, index := MOUSE_BUTTON_LEFT) -> void:
	move(point)
	button(point, true, index)
	button(point, false, index)
	await frames()


func click(control: Control) -> void:
	var inspector := EditorInterface.get_inspector()
	if inspector.is_ancestor_of(control):
		inspector.ensure_control_visible(control)
		await frames()
	await click_at(control.get_global_rect().get_center())


func drag(from: Vector2, to: Vector2) -> void:
	move(from)
	button(from, true)
	for step: int in 3:
		move(from.lerp(to, (step + 1) / 3.0), MOUSE_BUTTON_MASK_LEFT, (to - from) / 3.0)
	button(to, false)
	await frames()


func key(code: Key, unicode := 0, with_control := false) -> void:
	for is_pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = code
		event.unicode = unicode
		event.ctrl_pressed = with_control
		event.pressed = is_pressed
		tree.root.push_input(event)


func type(text: String) -> void:
	for letter: int in text.length():
		key(KEY_NONE, text.unicode_at(letter))
	await frames()


## Replaces the text of [param line].
func fill(line: LineEdit, text: String) -> void:
	await click(line)
	line.select_all()
	await type(text)
	key(KEY_ENTER)
	await frames(3)


## Takes the item [param text] of a menu that is open. It says whether there was one.
func choose(menu: PopupMenu, text: String) -> bool:
	for item: int in menu.item_count if menu.visible else 0:
		if menu.get_item_text(item) == text:
			menu.id_pressed.emit(menu.get_item_id(item))
			menu.index_pressed.emit(item)
			menu.hide()
			await frames(3)
			return true
	return false


## The visible button under [param parent] that says [param text].
func find_button(parent: Node, text: String) -> Button:
	var says := func(found: Button) -> bool: return found.text == text and found.is_visible_in_tree()
	return parent.find_children("*", "Button", true, false).filter(says).pop_front()


## The inspector's editor of a property, or null.
func property(name: String) -> EditorProperty:
	for editor: EditorProperty in EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false):
		if editor.get_edited_property() == name and not editor.is_queued_for_deletion():
			return editor
	return null


## The same, with its section unfolded.
func reveal(name: String) -> EditorProperty:
	var above: Node = property(name)
	while above and not above.is_class("EditorInspectorSection"):
		above = above.get_parent()
	if above:
		above.unfold()
	await frames()
	return property(name)
