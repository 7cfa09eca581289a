extends Node
## In the exported game, compares the stored bake and a new one with the engine's skeleton.

const Example := preload("example_game.gd")
const Rigs := preload("../rigs.gd")


func _ready() -> void:
	var stored: ThrongModel = load("res://model.tres")
	var fresh := ThrongModel.new()
	fresh.scene = stored.scene
	fresh.remove_root_motion = false
	fresh.bake()
	var worst := 0.0
	for clip: String in stored.get_clip_names():
		var rig := stored.scene.instantiate()
		add_child(rig)
		Rigs.hold(rig, clip, 0.61)
		await get_tree().process_frame
		await get_tree().process_frame
		var wanted := Rigs.vertices_of(rig)
		for model: ThrongModel in [stored, fresh]:
			var found := model._get_vertices(clip, 0.61)
			for vertex: int in wanted.size():
				worst = maxf(worst, found[vertex].distance_to(wanted[vertex]))
		rig.free()
	var share := worst / stored.get_meshes()[0].get_aabb().size.y
	print("exported: %d clips, off by %.3f%% of the height" % [stored.get_clip_names().size(), 100 * share])
	var has_tools := DirAccess.dir_exists_absolute("res://addons/throng/editor")
	var is_sound := stored.get_clip_names().size() == 6 and share > 0 and share < 0.005
	if is_sound and has_tools != OS.has_feature("template") and _horde_closes_in():
		print("passed in the export" if OS.has_feature("template") else "passed in the editor's build")
	get_tree().quit()


func _horde_closes_in() -> bool:
	var game := Example.make()
	add_child(game)
	var world: ThrongWorld3D = game.get_child(1)
	var before := world.query_radius(Vector3.ZERO, 10.0).size()
	world.step(120)
	return world.get_agent_count() == 10_000 and world.query_radius(Vector3.ZERO, 10.0).size() > 2 * before
