@tool
extends Node3D
## Drives the real editor when it is started with `-- --test`: presses Bake Level, undoes and redoes.

var _passed := 0
var _failed := 0


func _ready() -> void:
	if Engine.is_editor_hint() and "--test" in OS.get_cmdline_user_args():
		await _test()
		await _test_warning()
		await _test_model()
		print("%d passed, %d failed" % [_passed, _failed])
		get_tree().quit(int(_failed > 0))


func _check(holds: bool, what: String) -> void:
	_passed += int(holds)
	_failed += int(not holds)
	if not holds:
		print("failed: ", what)


func _wait_for(done: Callable) -> bool:
	var deadline := Time.get_ticks_msec() + 60_000
	while not done.call() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	return done.call()


func _test() -> void:
	var level: ThrongLevel3D = $Level
	await get_tree().create_timer(1.0).timeout
	var button: Button = EditorInterface.get_base_control().find_child("ThrongBake3D", true, false)
	var bar: ProgressBar = button.get_parent().get_child(1)
	EditorInterface.edit_node(level)
	_check(await _wait_for(button.is_visible_in_tree), "the button shows for a level")
	var manager := EditorInterface.get_editor_undo_redo()
	var history := manager.get_history_undo_redo(manager.get_object_history_id(level))
	button.pressed.emit()
	_check(level.is_baking(), "it bakes in the background")
	await _wait_for(func() -> bool: return bar.visible or history.has_undo())
	_check(await _wait_for(history.has_undo) and level.get_floor_area() == 8100.0, "the bake is an action")
	await get_tree().create_timer(0.5).timeout
	get_viewport().get_window().get_texture().get_image().save_png("user://editor.png")
	history.undo()
	_check(level.data == null and not level.is_baked(), "undo takes it back")
	history.redo()
	_check(level.is_baked() and not level.is_bake_stale(), "redo brings it again")

	# A bake that has a file of its own keeps it.
	var data := level.data
	ResourceSaver.save(data, "user://bake.res")
	data.take_over_path("user://bake.res")
	$Level/Ground.scale = Vector3(0.5, 1, 0.5)
	_check(level.is_bake_stale(), "a change of geometry is noticed")
	button.pressed.emit()
	await _wait_for(func() -> bool: return history.get_history_count() == 2)
	_check(level.data == data and level.get_floor_area() == 2025.0, "the file's bake is replaced")
	history.undo()
	_check(level.data == data and level.get_floor_area() == 8100.0, "and undo restores it")
	DirAccess.remove_absolute("user://bake.res")


## The editor takes a behaviour that a game would refuse, and warns until it is mended.
func _test_warning() -> void:
	var group := ThrongGroup3D.new()
	add_child(group)
	group.owner = self
	group.behavior = ThrongBehavior.farmer()
	var dock := EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)[0]
	var warns := func() -> bool:
		var row: TreeItem = dock.find_children("*", "Tree", true, false)[0].get_root().get_child(-1)
		return row.get_button_count(0) > 0 and row.get_button_tooltip_text(0, 0).contains("barn")
	group.behavior.states[1].kind = "barn"
	_check(await _wait_for(warns), "an unknown kind of site is a warning that names it")
	group.behavior.site_kinds += PackedStringArray(["barn"])
	_check(await _wait_for(func() -> bool: return not warns.call()), "which goes once the kind is declared")


func _test_model() -> void:
	var rig: Node = load("res://tests/rigs.gd").lopsided()
	for node: Node in rig.find_children("*", "", true, false):
		node.owner = rig
	var model := ThrongModel.new()
	model.scene = PackedScene.new()
	model.scene.pack(rig)
	rig.free()
	_check(model.summary.begins_with("To bake: ") and "MB" in model.summary, "a model tells its size beforehand")
	EditorInterface.edit_resource(model)
	var buttons := func() -> Array:
		var all := EditorInterface.get_inspector().find_children("*", "Button", true, false)
		return all.filter(func(button: Button) -> bool: return button.text == "Bake")
	_check(await _wait_for(func() -> bool: return buttons.call().size() == 1), "the inspector has its Bake button")
	buttons.call()[0].pressed.emit()
	_check(model.is_baked() and model.summary.begins_with("Baked: "), "which bakes it")
	await get_tree().create_timer(0.5).timeout
	get_viewport().get_window().get_texture().get_image().save_png("user://editor_model.png")
