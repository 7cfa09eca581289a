@tool
extends RefCounted
## Counts the editor test's checks, and does what a user does in the editor.

const PATIENCE_MS := 30_000

var passed := 0
var failed := 0
var tree: SceneTree = Engine.get_main_loop()


func check(holds: bool, what: String) -> void:
	passed += int(holds)
	failed += int(not holds)
	if not holds:
		print("failed: ", what)


func wait_for(done: Callable) -> bool:
	var deadline := Time.get_ticks_msec() + PATIENCE_MS
	while not done.call() and Time.get_ticks_msec() < deadline:
		await tree.process_frame
	return done.call()


## The editor's window, once it has caught up.
func picture() -> Image:
	await tree.create_timer(0.4).timeout
	for frame: int in 2:
		await tree.process_frame
	RenderingServer.force_draw()
	return tree.root.get_texture().get_image()


## Sets a property as the inspector does.
func edit(object: Object, property: String, value: Variant) -> void:
	var manager := EditorInterface.get_editor_undo_redo()
	manager.create_action("Set " + property, UndoRedo.MERGE_DISABLE, EditorInterface.get_edited_scene_root())
	manager.add_do_property(object, property, value)
	manager.add_undo_property(object, property, object.get(property))
	manager.commit_action()


func select(node: Node) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	EditorInterface.edit_node(node)


func history_of(node: Node) -> UndoRedo:
	var manager := EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(node))


## The warnings that the scene dock shows beside [param node], with no line breaks.
func warnings_of(node: Node) -> String:
	var dock := EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)[0]
	var row: TreeItem = dock.find_children("*", "Tree", true, false)[0].get_root()
	while row != null and row.get_metadata(0) != node.get_path():
		row = row.get_next_in_tree()
	for button: int in row.get_button_count(0) if row else 0:
		var text := row.get_button_tooltip_text(0, button)
		if "configuration warning" in text:
			return " ".join(text.replace("\n", " ").split(" ", false))
	return "" if row else "(not in the dock)"
