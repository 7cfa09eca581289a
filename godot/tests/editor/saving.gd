@tool
extends RefCounted
## Bakes, undoes, redoes, saves and reopens, and follows the level's own warnings meanwhile.

const Checks := preload("checks.gd")
const Scratch := preload("scratch_scene.gd")


static func run(checks: Checks, scene: Scratch) -> void:
	var check := func(holds: bool, what: String) -> void: checks.check(holds, "%s: %s" % [scene.suffix, what])
	var warns := func(words: String) -> bool: return words in checks.warnings_of(scene.level)
	var is_content := func() -> bool: return checks.warnings_of(scene.level).is_empty()
	check.call(await checks.wait_for(warns.bind("has not been baked")), "a new level asks for a bake")
	check.call(await scene.bake() and scene.level.get_floor_area() > 0.0, "the bake is an action")
	check.call(await checks.wait_for(is_content), "which ends the warning")
	var area: float = scene.level.get_floor_area()
	var bytes: PackedByteArray = scene.level.data.bytes
	checks.history_of(scene.level).undo()
	check.call(scene.level.data == null and not scene.level.is_baked(), "undo takes it back")
	check.call(await checks.wait_for(warns.bind("has not been baked")), "and the warning returns")
	checks.history_of(scene.level).redo()
	check.call(scene.level.get_floor_area() == area, "redo brings it again")

	var before := scene.level.get_instance_id()
	EditorInterface.save_scene_as(scene.root.scene_file_path, false)
	await scene.close()
	await scene.open()
	check.call(not is_instance_id_valid(before), "the scene was closed")
	check.call(scene.level.data != null and scene.level.data.bytes == bytes, "the saved scene has the bake")
	check.call(scene.level.get_floor_area() == area and not scene.level.is_bake_stale(), "which is in use, and fresh")
	check.call(await checks.wait_for(is_content), "and has no warning")

	checks.select(scene.level)
	checks.edit(scene.level.get_child(-1), "position", scene.vector(Vector3(3.5, 1, 6)))
	check.call(await checks.wait_for(warns.bind("older than its geometry")), "a moved wall asks for a bake")
	check.call(await scene.bake() and await checks.wait_for(is_content), "until it gets one")
