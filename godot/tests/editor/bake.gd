@tool
extends Node3D
## Drives the real editor when it is started with `-- --test-bake`: first in this scene, and then in a 3D and a 2D one.

const Checks := preload("checks.gd")
const Gizmos := preload("gizmos.gd")
const Saving := preload("saving.gd")
const Scratch := preload("scratch_scene.gd")
const Warnings := preload("warnings.gd")

var _checks := Checks.new()


func _ready() -> void:
	if Engine.is_editor_hint() and "--test-bake" in OS.get_cmdline_user_args():
		await _test()
		await _test_warning()
		await _test_model()
		for suffix: String in ["3D", "2D"]:
			var scene := Scratch.new(_checks, suffix)
			await scene.create()
			await Saving.run(_checks, scene)
			await Gizmos.run(_checks, scene)
			await Warnings.run(_checks, scene)
			await scene.remove()
		print("%d passed, %d failed" % [_checks.passed, _checks.failed])
		_checks.tree.quit(int(_checks.failed > 0))


func _test() -> void:
	var level: ThrongLevel3D = $Level
	await get_tree().create_timer(1.0).timeout
	var button: Button = EditorInterface.get_base_control().find_child("ThrongBake3D", true, false)
	var bar: ProgressBar = button.get_parent().get_child(1)
	EditorInterface.edit_node(level)
	_checks.check(await _checks.wait_for(button.is_visible_in_tree), "the button shows for a level")
	var history := _checks.history_of(level)
	button.pressed.emit()
	_checks.check(level.is_baking(), "it bakes in the background")
	await _checks.wait_for(func() -> bool: return bar.visible or history.has_undo())
	_checks.check(await _checks.wait_for(history.has_undo) and level.get_floor_area() == 8100.0, "the bake is an action")
	history.undo()
	_checks.check(level.data == null and not level.is_baked(), "undo takes it back")
	history.redo()
	_checks.check(level.is_baked() and not level.is_bake_stale(), "redo brings it again")

	# A bake that has a file of its own keeps it.
	var data := level.data
	ResourceSaver.save(data, "user://bake.res")
	data.take_over_path("user://bake.res")
	$Level/Ground.scale = Vector3(0.5, 1, 0.5)
	_checks.check(level.is_bake_stale(), "a change of geometry is noticed")
	button.pressed.emit()
	await _checks.wait_for(func() -> bool: return history.get_history_count() == 2)
	_checks.check(level.data == data and level.get_floor_area() == 2025.0, "the file's bake is replaced")
	history.undo()
	_checks.check(level.data == data and level.get_floor_area() == 8100.0, "and undo restores it")
	DirAccess.remove_absolute("user://bake.res")


## The editor takes a behaviour that a game would refuse, and warns until it is mended.
func _test_warning() -> void:
	var group := ThrongGroup3D.new()
	add_child(group)
	group.owner = self
	group.behavior = ThrongBehavior.farmer()
	var warns := func() -> bool: return "barn" in _checks.warnings_of(group)
	group.behavior.states[1].kind = "barn"
	_checks.check(await _checks.wait_for(warns), "an unknown kind of site is a warning that names it")
	group.behavior.site_kinds += PackedStringArray(["barn"])
	_checks.check(await _checks.wait_for(func() -> bool: return not warns.call()), "which goes once the kind is declared")


func _test_model() -> void:
	var rig: Node = load("res://tests/rigs.gd").lopsided()
	for node: Node in rig.find_children("*", "", true, false):
		node.owner = rig
	var model := ThrongModel.new()
	model.scene = PackedScene.new()
	model.scene.pack(rig)
	rig.free()
	_checks.check(model.summary.begins_with("To bake: ") and "MB" in model.summary, "a model tells its size beforehand")
	EditorInterface.edit_resource(model)
	var buttons := func() -> Array:
		var all := EditorInterface.get_inspector().find_children("*", "Button", true, false)
		return all.filter(func(button: Button) -> bool: return button.text == "Bake")
	var has_button := func() -> bool: return buttons.call().size() == 1
	_checks.check(await _checks.wait_for(has_button), "the inspector has its Bake button")
	buttons.call()[0].pressed.emit()
	_checks.check(model.is_baked() and model.summary.begins_with("Baked: "), "which bakes it")
	(await _checks.picture()).save_png("user://editor_model.png")
