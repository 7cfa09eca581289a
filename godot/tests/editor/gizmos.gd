@tool
extends RefCounted
## Finds each node's outline in the editor's view, and saves a picture of them all as `user://editor_3d.png` or `_2d`.

const Checks := preload("checks.gd")
const Scratch := preload("scratch_scene.gd")

## The colours of extents and links, and that of floors.
const LINES: Array[Color] = [Color(1.0, 0.62, 0.2), Color(0.4, 0.7, 1.0)]
const FLOORS: Array[Color] = [Color(0.3, 0.85, 0.55)]


static func run(checks: Checks, scene: Scratch) -> void:
	var nodes := _add_nodes(scene)
	if scene.suffix == "3D":
		EditorInterface.get_editor_viewport_3d().get_camera_3d().look_at_from_position(Vector3(13, 11, 17), Vector3(9, 0, 6))
	checks.select(scene.level)
	var whole := await checks.picture()
	whole.save_png("user://editor_%s.png" % scene.suffix.to_lower())
	var floors := _count(_view_of(whole, scene), FLOORS)
	EditorInterface.get_selection().clear()
	var seen := _view_of(await checks.picture(), scene)
	checks.check(floors > 1000 + _count(seen, FLOORS), "a level shows its floors while it is selected")
	var lines := _count(seen, LINES)
	for node: Node in nodes + [scene.level]:
		if node is Node3D:
			var is_ours := func(gizmo: EditorNode3DGizmo) -> bool: return gizmo.get_plugin().is_class("ThrongGizmos")
			checks.check(node.get_gizmos().any(is_ours), "%s has a gizmo" % node)
		checks.edit(node, "visible", false)
		var without := _count(_view_of(await checks.picture(), scene), LINES)
		checks.check(without < lines - 10, "%s is outlined, in %d pixels" % [node, lines - without])
		lines = without


static func _add_nodes(scene: Scratch) -> Array[Node]:
	var kinds := {
		"Site": [Vector3(7, 0, 3), {"footprint": scene.vector(Vector3.ONE * 2), "door": scene.vector(Vector3.BACK * 2)}],
		"Obstacle": [Vector3(11, 1, 3), {"size": scene.vector(Vector3(1, 2, 2))}],
		"Zone": [Vector3(15, 0.5, 3.5), {"size": scene.vector(Vector3(3, 1, 3)), "cost": 3}],
		"Link": [Vector3(2, 0, 8), {"end": scene.vector(Vector3(4, 0, 1))}],
		"Tower": [Vector3(14, 0, 9), {"attack_range": 2.5 * scene.unit(), "attack_damage": 5.0}],
		"Target": [Vector3(9, 0, 9), {"auto_radius": false, "radius": scene.unit()}],
	}
	var nodes: Array[Node] = []
	for kind: String in kinds:
		var properties: Dictionary = kinds[kind][1].merged({"position": scene.vector(kinds[kind][0])})
		nodes.append(scene.add(scene.level.get_parent(), "Throng%sND" % kind, properties))
	return nodes


static func _view_of(window: Image, scene: Scratch) -> Image:
	var is_flat := scene.suffix == "2D"
	var view := EditorInterface.get_editor_viewport_2d() if is_flat else EditorInterface.get_editor_viewport_3d()
	return window.get_region(view.get_parent().get_global_rect())


static func _count(image: Image, colors: Array[Color]) -> int:
	var count := 0
	for y: int in image.get_height():
		for x: int in image.get_width():
			for color: Color in colors:
				var off := image.get_pixel(x, y) - color
				count += int(Vector3(off.r, off.g, off.b).length() < 0.3)
	return count
