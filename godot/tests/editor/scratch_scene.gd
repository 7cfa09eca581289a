@tool
extends RefCounted
## A scene of one dimension with a small level, which is open in the editor and in a file that Git ignores.

const Checks := preload("checks.gd")

const PIXELS := 32.0

## "2D" or "3D".
var suffix: String
var root: Node:
	get:
		return EditorInterface.get_edited_scene_root()
var level: Node:
	get:
		return root.get_node("World/Level")

var _checks: Checks
var _path: String


func _init(checks: Checks, dimension: String) -> void:
	_checks = checks
	suffix = dimension
	# The editor opens no scene outside the project.
	_path = "res://.godot/scratch_%s.tscn" % suffix.to_lower()


func create() -> void:
	var top: Node = ClassDB.instantiate("Node" + suffix)
	top.name = "Scratch"
	var ground := add(add(top, "ThrongWorldND", {"name": "World"}), "ThrongLevelND", {"name": "Level"})
	ground.cell_size = 0.5 * unit()
	if suffix == "3D":
		add_box(ground, Vector3(18, 1, 12), Vector3(9, -0.5, 6))
	add_box(ground, Vector3(18, 2, 1), Vector3(9, 1, 0.5))
	add_box(ground, Vector3(1, 2, 12), Vector3(0.5, 1, 6))
	var scene := PackedScene.new()
	scene.pack(top)
	top.free()
	ResourceSaver.save(scene, _path)
	await open()
	await hide_bottom_panel()


func open() -> void:
	EditorInterface.open_scene_from_path(_path)
	_checks.check(await _checks.wait_for(func() -> bool: return root.scene_file_path == _path), "it opens " + _path)
	EditorInterface.set_main_screen_editor(suffix)


## The editor opens the bottom panel that it had in its last run, which would cover the viewport.
func hide_bottom_panel() -> void:
	var plugin := EditorPlugin.new()
	plugin.hide_bottom_panel()
	plugin.free()
	# The panel closes a frame later.
	for frame: int in 3:
		await _checks.tree.process_frame


func save() -> void:
	EditorInterface.save_scene()
	await _checks.tree.process_frame


func close() -> void:
	EditorInterface.close_scene()
	await _checks.tree.process_frame


func remove() -> void:
	await close()
	DirAccess.remove_absolute(_path)


## Adds a node of [param type], in which "ND" stands for the dimension.
func add(parent: Node, type: String, properties := {}) -> Node:
	var node: Node = ClassDB.instantiate(type.replace("ND", suffix))
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node, true)
	node.owner = parent.owner if parent.owner else parent
	return node


func add_box(parent: Node, size: Vector3, center: Vector3) -> Node:
	var body := add(parent, "StaticBodyND", {"position": vector(center)})
	add(body, "CollisionShapeND", {"shape": box_shape(size)})
	return body


func box_shape(size: Vector3) -> Resource:
	var shape: Resource = ClassDB.instantiate("BoxShape3D" if suffix == "3D" else "RectangleShape2D")
	shape.size = vector(size)
	return shape


func unit() -> float:
	return PIXELS if suffix == "2D" else 1.0


func vector(metres: Vector3) -> Variant:
	if suffix == "2D":
		return Vector2(metres.x, metres.z) * PIXELS
	return metres


## Selects the level and presses Bake Level. It says whether that made an action.
func bake() -> bool:
	var button: Button = EditorInterface.get_base_control().find_child("ThrongBake" + suffix, true, false)
	var history := _checks.history_of(level)
	_checks.select(level)
	_checks.check(await _checks.wait_for(button.is_visible_in_tree), "the button shows for a level in " + suffix)
	var version := history.get_version()
	button.pressed.emit()
	return await _checks.wait_for(func() -> bool: return history.get_version() != version)
