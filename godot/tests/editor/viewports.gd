@tool
extends "design_case.gd"
## The previews of a group and of a spawner, and the Show Reach button.

const Characters := preload("res://demos/horde/characters.gd")


func run() -> bool:
	scene.add_box(scene.level, Vector3(18, 3, 1), Vector3(9, 1.5, 11.5))
	scene.add_box(scene.level, Vector3(1, 3, 4), Vector3(12.5, 1.5, 3))
	scene.add_box(scene.level, Vector3(1, 3, 4), Vector3(12.5, 1.5, 9))
	await scene.bake()
	if scene.suffix == "3D":
		EditorInterface.get_editor_viewport_3d().get_camera_3d().look_at_from_position(
			Vector3(9, 9, 18), Vector3(9, 0, 7)
		)
	var group := scene.add(world, "ThrongGroupND", {"name": "Zombies", "position": scene.vector(Vector3(8, 0, 9))})
	await _preview(group)
	await _reach(group)
	await scene.save()
	var saved := FileAccess.get_file_as_string(scene.root.scene_file_path)
	same(saved.count('type="ThrongWorld'), 1, "previews are not saved")
	await scene.close()
	await soon(func() -> bool: return tools.previews.previews.is_empty() and tools.reach.canvas == null, "or left over")
	await scene.open()
	return true


func _dress(group: Node) -> void:
	if scene.suffix == "3D":
		var rig := Characters.zombie()
		rig.name = "Zombie"
		for part: Node in rig.find_children("*", "", true, false):
			part.owner = rig
		var model := ThrongModel.new()
		model.scene = PackedScene.new()
		model.scene.pack(rig)
		rig.free()
		checks.edit(group, "model", model)
		return
	var frames := SpriteFrames.new()
	frames.rename_animation("default", "idle")
	frames.add_animation("walk")
	for number: int in 4:
		var image := Image.create_empty(16, 24, false, Image.FORMAT_RGBA8)
		image.fill(Color.from_hsv(number / 4.0, 0.7, 1.0))
		frames.add_frame("walk" if number % 2 else "idle", ImageTexture.create_from_image(image))
	checks.edit(group, "sprite_frames", frames)


func _view(name: String) -> PackedByteArray:
	var view := EditorInterface.get_editor_viewport_2d() if _is_flat() else EditorInterface.get_editor_viewport_3d()
	return (await picture(name)).get_region(view.get_parent().get_global_rect()).get_data()


func _is_flat() -> bool:
	return scene.suffix == "2D"


func _preview(group: Node) -> void:
	await soon(func() -> bool: return group.get_instance_id() in tools.previews.previews, "a group has a preview")
	var preview: RefCounted = tools.previews.previews[group.get_instance_id()]
	EditorInterface.get_selection().clear()
	var plain := await _view("plain")
	same(preview.world.get_positions(preview.players)[0], group.position, "one agent stands at the group")
	_dress(group)
	await soon(func() -> bool: return not preview.copy.get_clip_names().is_empty(), "it takes the model")
	check(await _view("dressed") != plain, "which is drawn")
	await select(group)
	var clips: PackedStringArray = preview.copy.get_clip_names()
	await soon(func() -> bool: return preview.players.size() == clips.size(), "a selected group shows every clip")
	same(preview.world.get_clips(preview.players), clips, "each on an agent")
	var phases: PackedFloat32Array = preview.world.get_clip_phases(preview.players)
	await soon(func() -> bool: return preview.world.get_clip_phases(preview.players) != phases, "and they play")
	var spawner := scene.add(group, "ThrongSpawnerND", {"count": 40, "size": scene.vector(Vector3(8, 2, 5))})
	checks.edit(spawner, "global_position", scene.vector(Vector3(4, 0, 3)))
	await soon(func() -> bool: return preview.sampled.size() == 40, "a spawner shows its agents")
	var corner: Variant = scene.vector(Vector3(0.9, 0, 0.9))
	var is_on_floor := func(point: Variant) -> bool: return point.x > corner.x and point.x < 8.0 * scene.unit()
	check(Array(preview.world.get_positions(preview.sampled)).all(is_on_floor), "on its region's floor")
	await _view("previews")
	await hands.click(tools.previews.clip_list)
	await hands.choose(tools.previews.clip_list.get_popup(), clips[1])
	await soon(func() -> bool: return preview.world.get_clips(preview.players) == clips.slice(1, 2), "or one clip")
	tools.previews.clip_list.select(0)
	if not _is_flat():
		group.model.bake()
		checks.edit(group.model, "clips_to_bake", PackedStringArray(["run"]))
		await soon(func() -> bool: return "press Bake" in checks.warnings_of(group), "an outdated bake is a warning")
		EditorInterface.inspect_object(group.model)
		await hands.frames(4)
		await hands.click(hands.property("clips_to_bake").field.menu)
		await hands.choose(hands.property("clips_to_bake").field.menu.get_popup(), "idle")
		same(Array(group.model.clips_to_bake), ["run", "idle"], "the clips to bake come from a list")


func _reach(group: Node) -> void:
	await select(scene.level)
	var reach: Node = tools.reach
	var before := await _view("level")
	await hands.click(reach.menu)
	check(await hands.choose(reach.menu.get_popup(), "Zombies"), "Show Reach lists the groups")
	check(reach.areas[0] > 140.0 and await _view("reach_open") != before, "both rooms are coloured: %s" % reach.areas)
	var both: float = reach.areas[0]
	checks.edit(group, "radius", 1.3 * scene.unit())
	await soon(func() -> bool: return reach.areas[0] < both - 40.0, "a wide body does not pass the door")
	await _view("reach")
	await undo()
	await soon(func() -> bool: return reach.areas[0] == both, "it follows an undo")
	var lock := {"position": scene.vector(Vector3(12.5, 0, 6)), "size": scene.vector(Vector3(1, 2, 3)), "access": 1}
	scene.add(world, "ThrongZoneND", lock)
	await soon(func() -> bool: return reach.areas[0] < both - 40.0, "a locked zone shuts it out")
