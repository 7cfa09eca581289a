@tool
extends RefCounted
## Copies of a scene's nodes, in a world of their own. In the editor only such worlds are simulated.


## An empty world for copies of [param node] and its like.
static func world_for(node: Node) -> Node:
	var world: Node = ThrongWorld2D.new() if node is Node2D else ThrongWorld3D.new()
	world._make_preview()
	world.auto_step = false
	world.threads = 1
	if node is Node2D:
		world.pixels_per_unit = node.default_scale
	return world


## The properties of its Throng class that [param node] saves, but for those that name other nodes.
static func properties(node: Object, left_out: Array = []) -> Dictionary[String, Variant]:
	var values: Dictionary[String, Variant] = {}
	for property: Dictionary in ClassDB.class_get_property_list(node.get_class(), true):
		var is_saved: bool = property.usage & PROPERTY_USAGE_STORAGE and property.hint != PROPERTY_HINT_NODE_TYPE
		if is_saved and property.name not in left_out:
			values[property.name] = node.get(property.name)
	return values


## Sets those of [param values] that [param copy] does not have already. It says whether there were any.
static func assign(copy: Object, values: Dictionary) -> bool:
	var has_changed := false
	for property: String in values:
		if copy.get(property) != values[property]:
			copy.set(property, values[property])
			has_changed = true
	return has_changed


## Adds a copy of [param node], without its script and its children, to [param world].
static func add(world: Node, node: Node, left_out: Array = []) -> Node:
	var copy: Node = ClassDB.instantiate(node.get_class())
	assign(copy, properties(node, left_out))
	copy.transform = node.global_transform
	world.add_child(copy)
	return copy


## Shows [param node] in the editor's viewports, though it is no part of the scene.
static func show_beside_scene(node: Node) -> void:
	EditorInterface.get_editor_viewport_2d().add_child(node, false, Node.INTERNAL_MODE_BACK)
