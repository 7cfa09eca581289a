extends Node
## One peer's scene: a field with a wall and its door across the north, a group, arrows and a replicator.

var world: Node
var level: Node
var group: Node
var arrows: Node
var door: Node
var replicator := ThrongReplicator.new()
## The world's units in a metre.
var unit := 1.0

var _suffix: String
## The arguments of each emission of the world's and the replicator's signals, by the signal's name.
var _heard: Dictionary[String, Array] = {}


func _init(mode := ThrongReplicator.MODE_EXACT, is_flat := false) -> void:
	_suffix = "2D" if is_flat else "3D"
	world = ClassDB.instantiate("ThrongWorld" + _suffix)
	world.threads = 1
	add_child(world)
	level = add("Level", "Level")
	if is_flat:
		unit = world.pixels_per_unit
	bake(40)
	group = add("Group", "Folk")
	arrows = add("Projectiles", "Arrows")
	replicator.mode = mode
	for node: Node in [world, replicator]:
		for each: Dictionary in ClassDB.class_get_signal_list(node.get_class(), true):
			if each.name != "packet_ready":
				record(node, each.name, each.name)
	world.add_child(replicator)


func _ready() -> void:
	if not level.is_baked():
		level.bake()


## Gives it a level of [param side] metres, from the origin.
func bake(side: int) -> void:
	if _suffix == "2D":
		var costs := PackedByteArray()
		costs.resize(side * side)
		costs.fill(1)
		level.set_grid(Vector2i(side, side), costs)
		return
	for child: Node in level.get_children():
		child.free()
	_add_box(Vector3(side, 1, side), Vector3(side / 2.0, -0.5, side / 2.0))
	door = _add_box(Vector3(side, 3, 1), Vector3(side / 2.0, 1.5, 5))
	door.collision_layer = 2
	level.dynamic_mask = 2
	level.cell_size = 0.5
	if is_inside_tree():
		level.bake()


## A point or a direction, from metres along the ground.
func at(x: float, z: float, height := 0.0) -> Variant:
	if _suffix == "2D":
		return Vector2(x, z) * unit
	return Vector3(x, height, z)


## Adds a node of the class "Throng", [param kind] and "2D" or "3D".
func add(kind: String, title: String, properties := {}) -> Node:
	var node: Node = ClassDB.instantiate("Throng" + kind + _suffix)
	if title:
		node.name = title
	node.set_multiplayer_authority(properties.get("peer", 1))
	for property: String in properties:
		node.set(property, properties[property])
	world.add_child(node)
	return node


## Adds the target of [param peer], under a body of its own so that all have the same name.
func add_player(peer: int, position: Variant) -> Node:
	var body: Node = ClassDB.instantiate("Node" + _suffix)
	var target: Node = ClassDB.instantiate("ThrongTarget" + _suffix)
	target.name = "Player"
	target.position = position
	body.add_child(target)
	body.set_multiplayer_authority(peer)
	world.add_child(body)
	return target


## Spawns rows of 20, a metre apart, from 10 m by 10 m.
func crowd(count: int) -> PackedInt64Array:
	return group.spawn_many(range(count).map(func(i: int) -> Variant: return at(10 + i % 20, 10 + floorf(i / 20.0))))


func living() -> PackedInt64Array:
	var ids: PackedInt64Array = world.get_agents()
	ids.sort()
	return ids


func record(node: Node, emitted: String, title: String) -> void:
	_heard[title] = []
	node.connect(emitted, func(...arguments: Array) -> void: _heard[title].append(arguments))


func count(title: String) -> int:
	return _heard[title].size()


## One argument of every emission so far, with packed arrays run together.
func heard(title: String, argument := 0) -> Array:
	var all := []
	for arguments: Array in _heard[title]:
		var value: Variant = arguments[argument]
		all.append_array(value if typeof(value) > TYPE_ARRAY else [value])
	return all


func _add_box(size: Vector3, center: Vector3) -> StaticBody3D:
	var collider := CollisionShape3D.new()
	collider.shape = BoxShape3D.new()
	collider.shape.size = size
	var body := StaticBody3D.new()
	body.position = center
	body.add_child(collider)
	level.add_child(body)
	return body
