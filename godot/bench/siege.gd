extends SceneTree
## The `siege` benchmark. A siege and the `horde` scene run in turns on two threads, so that noise falls on both.
##
## Defenders hold a field inside walls that are too tall to pile over. Pilers heap up against those from outside, and
## raiders who are inside already march on the defenders. The dead are replaced.

const Horde := preload("horde.gd")
const Town := preload("res://demos/horde/town.gd")

const PILERS := 5600
const DEFENDERS := 24_400
const RAIDERS := 70_000
const FILES := 350
const SPACING := 1.2
const HALF_WIDTH := 0.5 * FILES * SPACING + 4.0
## The wall runs along x, this far behind the middle of the field.
const WALL := -110.0
const PILES := 8
## The ticks in which the piles form, before the warm-up.
const PILING := 900


class Siege:
	var world := ThrongWorld3D.new()
	var pilers := ThrongGroup3D.new()
	var defenders := ThrongGroup3D.new()
	var raiders := ThrongGroup3D.new()
	var dice := RandomNumberGenerator.new()
	var ticks := PackedFloat64Array()
	var totals: Dictionary[String, float] = {}
	var _swarm := PackedInt64Array()

	func _init() -> void:
		dice.seed = 1
		world.threads = 2
		world.auto_step = false
		world.allow_resting = false
		world.fog_teams = [0]
		world.hits_dealt.connect(_count_hits.unbind(5))
		_lay_the_field()
		pilers.movement = ThrongGroup3D.MOVEMENT_PILE
		defenders.team = 0
		defenders.attack_damage_type = "steel"
		defenders.resistances = {"fire": 0.5}
		raiders.attack_damage_type = "fire"
		raiders.resistances = {"steel": 0.25}
		for group: ThrongGroup3D in [pilers, defenders, raiders]:
			group.attack_kind = ThrongGroup3D.ATTACK_MELEE
			group.armor = 1.0
			group.critical_chance = 0.1
			group.sight_angle = 140.0
			group.alarm_radius = 4.0
			group.search_time = 2.0
			world.add_child(group)
		for pile: int in PILES:
			_send_swarm((pile + 0.5) * 2.0 * HALF_WIDTH / PILES - HALF_WIDTH)
		world.step(PILING)
		for group: ThrongGroup3D in [defenders, raiders]:
			var places := PackedVector3Array()
			for place: int in _strength(group):
				places.append(_place(group, place % FILES, floorf(float(place) / FILES)))
			_march(group, places)

	func frame() -> void:
		for group: ThrongGroup3D in [defenders, raiders]:
			var places := PackedVector3Array()
			for recruit: int in _strength(group) - group.get_agent_count():
				places.append(_place(group, dice.randf() * (FILES - 1), float(_strength(group)) / FILES))
			_march(group, places)
		world.make_noise(_place(defenders, dice.randf() * FILES, dice.randf() * 20.0), 10.0)
		world.step()
		if world.get_tick() > PILING + Horde.WARM_UP:
			var stats := world.get_stats()
			stats.piled = world.get_piled(_swarm).count(1)
			ticks.append(stats.tick_ms)
			for name: String in ["piled", "active", "fighting", "fight_ms", "route_ms", "move_ms", "index_ms"]:
				totals[name] = totals.get(name, 0.0) + float(stats[name]) / Horde.FRAMES

	func _lay_the_field() -> void:
		var ground := StaticBody3D.new()
		var width := 2.0 * HALF_WIDTH
		var field := AABB(Vector3(-HALF_WIDTH, -1, -160), Vector3(width, 1, 420))
		for box: AABB in [field, AABB(Vector3(-HALF_WIDTH, 0, WALL), Vector3(width, 24, 2))]:
			var collider := CollisionShape3D.new()
			collider.shape = BoxShape3D.new()
			collider.shape.size = box.size
			collider.position = box.get_center()
			ground.add_child(collider)
		var level := ThrongLevel3D.new()
		level.cell_size = Town.CELL_SIZE
		level.add_child(ground)
		world.add_child(level)
		level.bake()

	func _send_swarm(x: float) -> void:
		var places := PackedVector3Array()
		for place: int in floori(float(PILERS) / PILES):
			places.append(Vector3(x + place % 28 - 14.0, 0.0, WALL - 3.0 - floorf(place / 28.0)))
		var ids := pilers.spawn_many(places)
		world.attack_move(ids, Vector3(x, 0.0, WALL + 6.0))
		_swarm.append_array(ids)

	func _strength(group: ThrongGroup3D) -> int:
		return DEFENDERS if group == defenders else RAIDERS

	func _place(group: ThrongGroup3D, file: float, rank: float) -> Vector3:
		return Vector3((file - 0.5 * FILES) * SPACING, 0.0, (6.0 + rank * SPACING) * (2.0 * group.team - 1.0))

	## Each marches 100 m at the enemy, and fights whom it meets.
	func _march(group: ThrongGroup3D, places: PackedVector3Array) -> void:
		var ends := Transform3D.IDENTITY.translated(Vector3.FORWARD * 100.0 * (2.0 * group.team - 1.0))
		world.move_each_to(group.spawn_many(places), ends * places, 0.0, ThrongWorld3D.MOVE_ATTACKING)

	func _count_hits(victims: PackedInt64Array) -> void:
		if world.get_tick() > PILING + Horde.WARM_UP:
			totals.hits_per_tick = totals.get("hits_per_tick", 0.0) + float(victims.size()) / Horde.FRAMES


func _initialize() -> void:
	var town := Town.new(Horde.AGENTS / 0.5)
	var source := ThrongLevel3D.new()
	source.cell_size = Town.CELL_SIZE
	source.add_child(town)
	source.bake()
	var horde := Horde.Run.new(2, source.data)
	var siege := Siege.new()
	for turn: int in range(0, Horde.WARM_UP + Horde.FRAMES, Horde.FRAMES_PER_TURN):
		for frame: int in Horde.FRAMES_PER_TURN:
			horde.frame(town)
		for frame: int in Horde.FRAMES_PER_TURN:
			siege.frame()
	var result := {
		"agents": siege.world.get_agent_count(),
		"tick_ms": _mean(siege.ticks),
		"horde_tick_ms": _mean(horde.ticks),
		"tick_over_horde": _mean(siege.ticks) / _mean(horde.ticks),
	}
	siege.ticks.sort()
	result.p99_over_mean = siege.ticks[int(Horde.FRAMES * 0.99)] / result.tick_ms
	result.merge(siege.totals)
	print(JSON.stringify(result, "", false))
	for node: Node in [source, horde.world, siege.world]:
		node.free()
	quit()


## The fog is refreshed at one tick in twelve, which a median would leave out.
func _mean(times: PackedFloat64Array) -> float:
	var sum := 0.0
	for time: float in times:
		sum += time
	return sum / times.size()
