extends StaticBody3D
## Three walls of stone with a tower at each corner, and a keep with a lift. The palisade closes the south side.

const Blocks := preload("blocks.gd")

## From the middle to the middle of a wall.
const REACH := 22.0
const HEIGHT := 10.0
const THICKNESS := 2.0
const KEEP := AABB(Vector3(-15, 0, -2), Vector3(10, 8, 10))
const STONE := Color("9a9184")
const ROOF := Color("b2452f")
const TIMBER := Color("8a6238")

var lift := ThrongPlatform3D.new()
var towers: Array[ThrongTower3D] = []

var _blocks := Blocks.new()
var _dice := RandomNumberGenerator.new()


func _init() -> void:
	_dice.seed = 3
	_add_masonry(AABB(Vector3(-REACH, 0, -REACH - 1.0), Vector3(2.0 * REACH, HEIGHT, THICKNESS)))
	for x: float in [-REACH, REACH]:
		_add_masonry(AABB(Vector3(x - 1.0, 0, -REACH), Vector3(THICKNESS, HEIGHT, 2.0 * REACH)))
		for z: int in range(3 - int(REACH), int(REACH) - 2, 2):
			_blocks.add_box(Vector3(x + signf(x) * 0.8, HEIGHT + 0.45, z), Vector3(0.4, 0.9, 1.1), STONE)
		for z: float in [-REACH, REACH]:
			_add_tower(Vector3(x, 0, z))
	_add_masonry(KEEP)
	_blocks.add_box(Vector3(0, 3, 0), Vector3(0.2, 6, 0.2), TIMBER)
	_blocks.add_box(Vector3(1.1, 5.2, 0), Vector3(2, 1.4, 0.08), Color("2f62c9"))
	_add_lift()
	add_child(_blocks.build())


func get_keep_top() -> Vector3:
	return KEEP.get_center() + Vector3.UP * KEEP.size.y / 2.0


## One solid box, drawn as courses of stones.
func _add_masonry(box: AABB) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = BoxShape3D.new()
	collider.shape.size = box.size
	collider.position = box.get_center()
	add_child(collider)
	var along := Vector3.AXIS_X if box.size.x >= box.size.z else Vector3.AXIS_Z
	for course: int in int(box.size.y):
		for start: int in range(-(course % 2), int(box.size[along]), 2):
			var stone := AABB(box.position + Vector3.UP * course, Vector3(box.size.x, 1.0, box.size.z))
			stone.position[along] += start
			stone.size[along] = 2.0
			stone = stone.intersection(box)
			var color := STONE.lightened(0.25) if course == int(box.size.y) - 1 else STONE
			_blocks.add_box(stone.get_center(), stone.size, color.darkened(_dice.randf() * 0.16))


func _add_tower(foot: Vector3) -> void:
	_add_masonry(AABB(foot - Vector3(3, 0, 3), Vector3(6, HEIGHT + 4.0, 6)))
	var top := foot + Vector3.UP * (HEIGHT + 4.0)
	_blocks.add_cone(top, 5.0, 4.5, ROOF, 4)
	var tower := ThrongTower3D.new()
	tower.name = "Tower%d" % towers.size()
	tower.position = top + Vector3.UP * 2.0
	tower.attack_range = 34.0
	tower.vision_range = 52.0
	towers.append(tower)
	add_child(tower)


func _add_lift() -> void:
	lift.name = "Lift"
	lift.position = Vector3(KEEP.end.x + 2.6, 0, KEEP.get_center().z + 2.0)
	lift.end = Vector3.UP * KEEP.size.y
	lift.width = 5.0
	lift.depth = 5.0
	lift.speed = 3.0
	var deck := Blocks.new()
	for plank: int in 5:
		deck.add_box(Vector3(plank - 2.0, -0.1, 0), Vector3(0.94, 0.3, 5.0), TIMBER.darkened(0.1 * (plank % 2)))
	for z: float in [-2.7, 2.7]:
		_blocks.add_box(lift.position + Vector3(-2.3, 5.0, z), Vector3(0.4, 10.0, 0.4), TIMBER.darkened(0.3))
	lift.add_child(deck.build())
	add_child(lift)
