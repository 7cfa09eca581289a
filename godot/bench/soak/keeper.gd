extends RefCounted
## Plays an arena as a game would, keeps it within bounds, and looks for agents in its walls.

const Arena := preload("arena.gd")
const Grounds := preload("grounds.gd")

const CRATE := Vector3(2, 3, 2)
const CRATES := 6
## The seconds between saves, between loads, and between bakes, which clear the edits.
const SAVE_INTERVAL := 7
const LOAD_INTERVAL := 11
const BAKE_INTERVAL := 60
const ANKLE := 0.1

var arena: Arena
var loads := 0

var _dice: RandomNumberGenerator
## Obstacles that no random call touches, and the inside of each.
var _crates: Dictionary[Node, Transform3D] = {}
var _save := PackedByteArray()


func _init(kept: Arena, dice: RandomNumberGenerator) -> void:
	arena = kept
	_dice = dice


func play(second: int) -> void:
	var world := arena.world
	var grounds := arena.grounds
	_tidy(second)
	if second % SAVE_INTERVAL == 0:
		_save = world.save_state()
	if second % LOAD_INTERVAL == LOAD_INTERVAL - 1:
		loads += int(world.load_state(_save) == OK)
	world.discard_unmatched()
	arena.top_up()
	match _dice.randi() % 6:
		0:
			grounds.level.set_door_open(grounds.door, _dice.randf() < 0.5)
		1:
			_build()
		2:
			# In 2D a cost would make a wall a floor, so these keep to a strip that has none.
			var corner := arena.metres().snappedf(Grounds.TILE).minf(grounds.side - Grounds.TILE) + Vector3(3, -1, 7)
			grounds.level.set_region_cost(grounds.region(AABB(corner, Vector3(6, 2, 1.5))), _dice.randi() % 4)
		3:
			arena.find("ThrongTarget2D" if grounds.is_flat else "ThrongTarget3D").position = arena.spot()
		4:
			world.explode(arena.spot(), 6.0 * grounds.unit(), 30.0, _dice.randf_range(5.0, 60.0) * grounds.unit())
		5:
			world.attack_move(arena.groups.Guards.get_agents(), arena.spot())


## Describes each agent that is in a wall. Flyers pass over 2D walls, and links lead through any.
func find_buried() -> Array[Dictionary]:
	var world := arena.world
	var grounds := arena.grounds
	var ids: PackedInt64Array = world.get_agents()
	var positions: Variant = world.get_positions(ids)
	if not grounds.is_flat:
		_lift(ids, positions)
	var is_door_shut: bool = not grounds.level.is_door_open(grounds.door)
	var found: Array[Dictionary] = []
	for index: int in grounds.find_buried(positions, is_door_shut, _crates.values()):
		var group: Node = world.get_agent_groups([ids[index]])[0]
		var status: int = world.get_statuses([ids[index]])[0]
		var flies: bool = grounds.is_flat and group != null and group.movement == ThrongGroup2D.MOVEMENT_FLY
		if not flies and status != ThrongWorld3D.STATUS_ON_LINK:
			found.append({"id": ids[index], "group": group, "metres": positions[index] / grounds.unit(), "status": status})
	return found


## Walls hold a flyer's middle. Others are judged near their feet, which may sink a little at the foot of a ramp.
func _lift(ids: PackedInt64Array, positions: PackedVector3Array) -> void:
	var groups: Array = arena.world.get_agent_groups(ids)
	for index: int in ids.size():
		var group: ThrongGroup3D = groups[index]
		var flies := group != null and group.movement == ThrongGroup3D.MOVEMENT_FLY
		positions[index].y += group.height / 2.0 if flies else ANKLE


## Ends what random calls have begun and would otherwise grow without bound.
func _tidy(second: int) -> void:
	var world := arena.world
	if world.is_recording():
		world.stop_recording()
	arena.renew_behaviors()
	if second % BAKE_INTERVAL == BAKE_INTERVAL - 1:
		arena.grounds.level.bake()
		world.release(world.get_agents())
		world.set_moving(world.get_agents(), true)
		world.set_sleeping(world.get_agents(), false)


func _build() -> void:
	if _crates.size() == CRATES:
		var oldest: Node = _crates.keys()[0]
		_crates.erase(oldest)
		oldest.free()
	var center := arena.metres() + Vector3.UP
	var crate := arena.grounds.make("Obstacle")
	crate.name = "Crate%d" % _dice.randi()
	crate.size = arena.grounds.vector(CRATE)
	crate.position = arena.grounds.vector(center)
	arena.world.add_child(crate)
	_crates[crate] = Grounds.inside_of(CRATE, Transform3D(Basis.IDENTITY, center))
