extends SceneTree
## The `combat` benchmark. A battle and the `horde` scene run in turns on two threads, so that noise falls on both.

const Horde := preload("horde.gd")
const Town := preload("res://demos/horde/town.gd")

const FILES := 500
const RANKS := 100
const SPACING := 1.2
## From the middle of the field to each army's first rank.
const GAP := 6.0
const ARROWS := 20_000


class Battle:
	var world := ThrongWorld3D.new()
	var arrows := ThrongProjectiles3D.new()
	## Each army's swordsmen and archers.
	var groups: Array[ThrongGroup3D] = []
	var dice := RandomNumberGenerator.new()
	var ticks := PackedFloat64Array()
	var totals: Dictionary[String, float] = {}

	func _init() -> void:
		dice.seed = 1
		world.threads = 2
		world.auto_step = false
		world.allow_resting = false
		world.agents_died.connect(_count.bind("deaths_per_tick").unbind(2))
		world.agents_damaged.connect(_count.bind("hits_per_tick").unbind(2))
		_lay_the_field()
		arrows.speed = 25.0
		arrows.gravity = Vector3.DOWN * 9.8
		arrows.lifetime = 5.0
		arrows.damage = 5.0
		world.add_child(arrows)
		for army: int in 2:
			for is_archer: bool in [false, true]:
				var group := ThrongGroup3D.new()
				group.team = army
				group.attack_kind = ThrongGroup3D.ATTACK_PROJECTILE if is_archer else ThrongGroup3D.ATTACK_MELEE
				group.attack_range = 25.0 if is_archer else 0.8
				group.projectiles = arrows
				world.add_child(group)
				groups.append(group)
				var places := PackedVector3Array()
				for place: int in FILES * RANKS:
					if (place % 3 == 0) == is_archer:
						places.append(_place(army, place % FILES, floorf(float(place) / FILES)))
				_march(group, places)

	func frame() -> void:
		for index: int in groups.size():
			var missing := roundi(FILES * RANKS * (2.0 - index % 2) / 3.0) - groups[index].get_agent_count()
			var places := PackedVector3Array()
			for recruit: int in missing:
				places.append(_place(index >> 1, dice.randf() * (FILES - 1), RANKS))
			_march(groups[index], places)
		_volley()
		var flying := arrows.get_count()
		world.step()
		if world.get_tick() > Horde.WARM_UP:
			var stats := world.get_stats()
			stats.projectiles = flying
			ticks.append(stats.tick_ms)
			for name: String in ["projectiles", "active", "fighting", "fight_ms", "route_ms", "move_ms", "index_ms"]:
				totals[name] = totals.get(name, 0.0) + float(stats[name]) / Horde.FRAMES

	func _lay_the_field() -> void:
		var slab := CollisionShape3D.new()
		slab.shape = BoxShape3D.new()
		slab.shape.size = Vector3(FILES * SPACING + 20.0, 1.0, 2.0 * (RANKS * SPACING + GAP + 10.0))
		slab.position.y = -0.5
		var ground := StaticBody3D.new()
		ground.add_child(slab)
		var level := ThrongLevel3D.new()
		level.cell_size = Town.CELL_SIZE
		level.add_child(ground)
		world.add_child(level)
		level.bake()

	func _place(army: int, file: float, rank: float) -> Vector3:
		return Vector3((file - 0.5 * FILES) * SPACING, 0.0, (GAP + rank * SPACING) * (1.0 - 2.0 * army))

	## Each marches to the far side of the field, and fights whom it meets.
	func _march(group: ThrongGroup3D, places: PackedVector3Array) -> void:
		var ends := Transform3D.IDENTITY.translated(Vector3.BACK * (GAP + RANKS * SPACING) * (2.0 * group.team - 1.0))
		world.move_each_to(group.spawn_many(places), ends * places, 0.0, ThrongWorld3D.MOVE_ATTACKING)

	## The ranks that see no enemy shoot over the others' heads, to make up the number in flight.
	func _volley() -> void:
		var count := mini(ARROWS - arrows.get_count(), ARROWS >> 6)
		arrows.team = world.get_tick() % 2
		var origins := PackedVector3Array()
		var directions := PackedVector3Array()
		for arrow: int in count:
			origins.append(_place(arrows.team, dice.randf() * FILES, dice.randf() * 10.0) + Vector3.UP * 2.0)
			directions.append(Vector3(0.0, dice.randf_range(0.2, 0.6), 2.0 * arrows.team - 1.0))
		arrows.fire_many(origins, directions)

	func _count(ids: PackedInt64Array, name: String) -> void:
		if world.get_tick() > Horde.WARM_UP:
			totals[name] = totals.get(name, 0.0) + float(ids.size()) / Horde.FRAMES


func _initialize() -> void:
	var town := Town.new(Horde.AGENTS / 0.5)
	var source := ThrongLevel3D.new()
	source.cell_size = Town.CELL_SIZE
	source.add_child(town)
	source.bake()
	var horde := Horde.Run.new(2, source.data)
	var battle := Battle.new()
	for turn: int in range(0, Horde.WARM_UP + Horde.FRAMES, Horde.FRAMES_PER_TURN):
		for frame: int in Horde.FRAMES_PER_TURN:
			horde.frame(town)
		for frame: int in Horde.FRAMES_PER_TURN:
			battle.frame()
	horde.ticks.sort()
	battle.ticks.sort()
	var middle := Horde.FRAMES >> 1
	var result := {
		"agents": battle.world.get_agent_count(),
		"tick_ms": battle.ticks[middle],
		"p99_over_median": battle.ticks[int(Horde.FRAMES * 0.99)] / battle.ticks[middle],
		"horde_tick_ms": horde.ticks[middle],
		"tick_over_horde": battle.ticks[middle] / horde.ticks[middle],
	}
	result.merge(battle.totals)
	print(JSON.stringify(result, "", false))
	for node: Node in [source, horde.world, battle.world]:
		node.free()
	quit()
