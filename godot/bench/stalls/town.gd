extends Node3D
## 100,000 walkers, climbers, flyers and farmers on a level of 400 m, with one node of every other kind.

const Characters := preload("res://demos/horde/characters.gd")

const SIDE := 400.0
const SITES := 2000
## The number of each kind of mover, by its movement, and of farmers.
const MOVERS: PackedInt32Array = [60_000, 10_000, 5000]
const FARMERS := 25_000

var world := ThrongWorld3D.new()
var level := ThrongLevel3D.new()
var projectiles := ThrongProjectiles3D.new()
var target := ThrongTarget3D.new()
var obstacle := ThrongObstacle3D.new()
var door: StaticBody3D
## A group of walkers that agents are moved to.
var converts := ThrongGroup3D.new()
## One node of each class, the world first.
var subjects: Array[Node] = []
var ids := PackedInt64Array()
var farmers := PackedInt64Array()
var sites := PackedInt64Array()
## As many places on the ground as there are agents.
var places := PackedVector3Array()
var pipe := 0

var _model := ThrongModel.new()
var _saved: PackedByteArray


func build() -> void:
	world.auto_step = false
	world.time_of_day = 8.0
	world.fog_teams = [0]
	add_child(world)
	_bake()
	var rig := Characters.zombie()
	_model.bake_node(rig)
	rig.free()
	places = level.get_random_points(100_000, 1)
	for kind: String in ["home", "field", "store"]:
		var options := {"capacity": 1000, "stocks": {"food": 1000.0}}
		sites.append_array(world.add_sites(kind, level.get_random_points(SITES, kind.hash()), options))
	pipe = world.add_pipe(sites[0], sites[1], "food", 1.0)
	var groups: Array[ThrongGroup3D] = []
	for movement: int in MOVERS.size():
		groups.append(_add_group(MOVERS[movement], movement))
	var farmer := ThrongBehavior.farmer()
	farmer.add_transition("*", "idle", "told alarm")
	farmer.add_state("studying", ThrongState.ACTION_WORK, {"kind": "desk", "job_priority": 1})
	_add_group(FARMERS, ThrongGroup3D.MOVEMENT_WALK, farmer)
	farmers = ids.slice(-FARMERS)

	var tower := ThrongTower3D.new()
	tower.projectiles = projectiles
	obstacle.size = Vector3(9, 4, 9)
	var zone := ThrongZone3D.new()
	zone.size = Vector3(50, 4, 50)
	var site := ThrongSite3D.new()
	site.kind = "store"
	subjects = [world, level, groups[0]]
	for node: Node3D in [projectiles, target, obstacle, zone, ThrongLink3D.new(), site, tower, ThrongProp3D.new()]:
		# The obstacle stands in a house, so that it covers none of the places.
		node.position = Vector3(20, 0, -20) if node == obstacle else places[subjects.size()]
		world.add_child(node)
		subjects.append(node)
	var platform := ThrongPlatform3D.new()
	platform.end = Vector3(30, 0, 0)
	var spawner := ThrongSpawner3D.new()
	spawner.group = converts
	for node: Node in [ThrongBodies3D.new(), platform, spawner, ThrongStandIns3D.new(), ThrongSounds3D.new()]:
		subjects.append(node)
		world.add_child(node)
	converts.team = 2
	world.add_child(converts)
	var camera := Camera3D.new()
	add_child(camera)
	camera.look_at_from_position(Vector3(0, 150, 200), Vector3.ZERO)
	world.step(300)


## Notes the state that [method restore] goes back to.
func keep() -> void:
	_saved = world.save_state()


func restore() -> void:
	level.cancel_bake()
	level.clear_triangles()
	world.load_state(_saved)
	# The first ticks after a load fill its caches.
	world.step(4)


func _bake() -> void:
	level.cell_size = 0.5
	level.dynamic_mask = 2
	world.add_child(level)
	_add_box(Vector3(SIDE, 1, SIDE), Vector3(0, -0.5, 0))
	for house: int in 100:
		_add_box(Vector3(12, 6, 12), Vector3(house % 10 * 40 - 180, 3, floori(house / 10.0) * 40 - 180))
	door = _add_box(Vector3(28, 3, 1), Vector3(0, 1.5, 20))
	door.collision_layer = 2
	level.bake()


func _add_box(size: Vector3, center: Vector3) -> StaticBody3D:
	var shape := BoxShape3D.new()
	shape.size = size
	var collider := CollisionShape3D.new()
	collider.shape = shape
	var body := StaticBody3D.new()
	body.position = center
	body.add_child(collider)
	level.add_child(body)
	return body


func _add_group(count: int, movement: int, behavior: ThrongBehavior = null) -> ThrongGroup3D:
	var group := ThrongGroup3D.new()
	group.movement = movement
	group.behavior = behavior
	group.model = _model
	world.add_child(group)
	ids.append_array(group.spawn_many(places.slice(ids.size(), ids.size() + count)))
	return group
