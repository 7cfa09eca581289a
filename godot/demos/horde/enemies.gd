extends RefCounted
## The demo's three kinds of enemy, each a few hundred vertices so that 100,000 can be drawn.

const Characters := preload("characters.gd")

## The share of the horde that each kind makes up.
const SHARES: Array[float] = [0.8, 0.15, 0.05]


## A walker, a climber and a flyer, in that order.
static func make_groups() -> Array[ThrongGroup3D]:
	var shambler := _group("Shamblers", ThrongGroup3D.MOVEMENT_WALK, Characters.zombie())
	var crawler := _group("Crawlers", ThrongGroup3D.MOVEMENT_CLIMB, Characters.crawler())
	crawler.height = 1.0
	var bat := _group("Bats", ThrongGroup3D.MOVEMENT_FLY, Characters.bat())
	bat.height = 0.8
	for group: ThrongGroup3D in [shambler, crawler, bat]:
		group.behavior = ThrongBehavior.chase()
	return [shambler, crawler, bat]


## Spawns an agent at each of [param points], in the groups' shares. Flyers start in the air above theirs.
## Returns their ids.
static func spawn(groups: Array[ThrongGroup3D], points: PackedVector3Array) -> PackedInt64Array:
	var ids := PackedInt64Array()
	var first := 0
	var share := 0.0
	for kind: int in groups.size():
		share += SHARES[kind]
		var end := points.size() if kind == groups.size() - 1 else roundi(points.size() * share)
		ids.append_array(spawn_kind(groups[kind], points.slice(first, end)))
		first = end
	return ids


static func spawn_kind(group: ThrongGroup3D, points: PackedVector3Array) -> PackedInt64Array:
	var lift := 2.0 if group.movement == ThrongGroup3D.MOVEMENT_FLY else 0.0
	return group.spawn_many(Transform3D(Basis.IDENTITY, Vector3.UP * lift) * points)


static func _group(title: String, movement: int, rig: Node3D) -> ThrongGroup3D:
	var group := ThrongGroup3D.new()
	group.name = title
	group.movement = movement
	group.model = Characters.bake(rig)
	# These meshes are so plain already that the simpler ones pass only from far off.
	group.detail_distances = [55.0, 130.0]
	group.scale_variation = 0.14
	return group
