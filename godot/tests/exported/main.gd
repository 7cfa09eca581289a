extends Node
## In the exported game, compares the stored bake and a new one with the engine's skeleton.

const Rigs := preload("rigs.gd")


func _ready() -> void:
	var stored: ThrongModel = load("res://model.tres")
	var fresh := ThrongModel.new()
	fresh.scene = stored.scene
	fresh.remove_root_motion = false
	fresh.bake()
	var worst := 0.0
	for clip: String in stored.get_clips():
		var rig := stored.scene.instantiate()
		add_child(rig)
		Rigs.hold(rig, clip, 0.61)
		await get_tree().process_frame
		await get_tree().process_frame
		var wanted := Rigs.vertices_of(rig)
		for model: ThrongModel in [stored, fresh]:
			var found := model.get_vertices(clip, 0.61)
			for vertex: int in wanted.size():
				worst = maxf(worst, found[vertex].distance_to(wanted[vertex]))
		rig.free()
	var share := worst / stored.get_meshes()[0].get_aabb().size.y
	print("exported: %d clips, off by %.3f%% of the height" % [stored.get_clips().size(), 100 * share])
	if OS.has_feature("template") and stored.get_clips().size() == 6 and share > 0 and share < 0.005:
		print("exported: passed")
	get_tree().quit()
