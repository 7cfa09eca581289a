extends SceneTree
## Run once, it writes a character as glTF. Run again after the import, it bakes that.

const Rigs := preload("../rigs.gd")


func _initialize() -> void:
	await process_frame
	if ResourceLoader.exists("res://character.glb"):
		var model := ThrongModel.new()
		model.scene = load("res://character.glb")
		model.remove_root_motion = false
		model.bake()
		ResourceSaver.save(model, "res://model.tres")
	else:
		var rig := Rigs.lopsided()
		root.add_child(rig)
		for node: Node in rig.find_children("*", "", true, false):
			node.owner = rig
		var state := GLTFState.new()
		GLTFDocument.new().append_from_scene(rig, state)
		GLTFDocument.new().write_to_filesystem(state, "res://character.glb")
	quit()
