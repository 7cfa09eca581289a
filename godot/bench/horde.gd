extends SceneTree
## The `horde` benchmark. The same scene runs on two threads and on one, in turns, so that noise falls on both.

const Enemies := preload("res://demos/horde/enemies.gd")
const Town := preload("res://demos/horde/town.gd")

const AGENTS := 100_000
const DEATHS_PER_TICK := 100
const TARGET_SPEED := 5.0
const WARM_UP := 120
const FRAMES := 600
const FRAMES_PER_TURN := 60


class Run:
	var world := ThrongWorld3D.new()
	var level := ThrongLevel3D.new()
	var groups := Enemies.make_groups()
	var targets: Array[ThrongTarget3D] = []
	## Each group's living agents, the oldest at the cursor.
	var ids: Array[PackedInt64Array] = []
	var spawn_points: PackedVector3Array
	var frames := PackedFloat64Array()
	var ticks := PackedFloat64Array()
	## The milliseconds of all measured frames, and those in which more than one thread had work.
	var total := 0.0
	var shared := 0.0
	var phases: Dictionary[String, float] = {}
	var moving := PackedFloat64Array()
	var field_age := 0
	var deaths := 0

	func _init(threads: int, data: ThrongLevelData) -> void:
		world.threads = threads
		world.auto_step = false
		world.allow_resting = false
		world.agents_died.connect(_on_agents_died)
		for group: ThrongGroup3D in groups:
			world.add_child(group)
		world.add_child(level)
		level.data = data
		for index: int in 4:
			targets.append(ThrongTarget3D.new())
			world.add_child(targets[index])
		Enemies.spawn(groups, level.get_random_points(AGENTS))
		for group: ThrongGroup3D in groups:
			ids.append(group.get_agents())
		spawn_points = level.get_random_points(DEATHS_PER_TICK * (WARM_UP + FRAMES), 1)

	func frame(town: Town) -> void:
		var tick := world.get_tick()
		var shared_before := world._get_shared_time()
		var start := Time.get_ticks_usec()
		for index: int in targets.size():
			var lot := Vector2i(Vector2(0.25 + 0.5 * (index % 2), 0.25 + 0.5 * (index >> 1)) * town.lots)
			targets[index].position = town.round_the_block(lot.x, lot.y, index * 50.0 + TARGET_SPEED * tick / 60.0)
		var used := tick * DEATHS_PER_TICK
		for kind: int in groups.size():
			var count := roundi(DEATHS_PER_TICK * Enemies.SHARES[kind])
			world.damage(ids[kind].slice(tick * count, (tick + 1) * count), 1000.0)
			Enemies.spawn_kind(groups[kind], spawn_points.slice(used, used + count))
			used += count
		world.step()
		world.update_drawing()
		var elapsed := (Time.get_ticks_usec() - start) / 1000.0
		if tick >= WARM_UP:
			frames.append(elapsed)
			total += elapsed
			shared += world._get_shared_time() - shared_before
			var stats := world.get_stats()
			ticks.append(stats.tick_ms)
			for phase: String in ["wake_ms", "decide_ms", "field_build_ms", "move_ms", "index_ms", "draw_ms"]:
				phases[phase] = phases.get(phase, 0.0) + stats[phase] / FRAMES

	## The median over pairs of frames, since every second tick ends a round of steering and costs more.
	func typical_frame() -> float:
		var pairs := PackedFloat64Array()
		for first: int in range(0, FRAMES, 2):
			pairs.append(0.5 * (frames[first] + frames[first + 1]))
		pairs.sort()
		return pairs[pairs.size() >> 1]

	## A save's sections each begin with two sizes, and the fifth is navigation.
	func measure_save() -> Dictionary:
		var start := Time.get_ticks_usec()
		var bytes := world.save_state()
		var saved := Time.get_ticks_usec()
		world.load_state(bytes)
		var loaded := Time.get_ticks_usec()
		var place := 20
		for section: int in 4:
			place += 8 + bytes.decode_u32(place + 4)
		var navigation := bytes.decode_u32(place + 4)
		return {
			"save_bytes_per_agent": float(bytes.size() - navigation) / world.get_agent_count(),
			"save_navigation_mb": navigation / 1048576.0,
			"save_ms": (saved - start) / 1000.0,
			"load_ms": (loaded - saved) / 1000.0,
		}

	func sample_motion() -> void:
		var fast := 0
		for velocity: Vector3 in world.get_velocities(world.get_agents()):
			fast += int(velocity.length() > 1.0)
		moving.append(float(fast) / world.get_agent_count())

	func _on_agents_died(dead: PackedInt64Array, _positions: PackedVector3Array, _sources: PackedInt64Array) -> void:
		deaths += dead.size()


func _initialize() -> void:
	var town := Town.new(AGENTS / 0.5)
	var source := ThrongLevel3D.new()
	source.cell_size = Town.CELL_SIZE
	source.add_child(town)
	var baking := Time.get_ticks_usec()
	source.bake()
	var bake_ms := (Time.get_ticks_usec() - baking) / 1000.0
	var two := Run.new(2, source.data)
	var one := Run.new(1, source.data)
	var upstairs := 0
	for point: Vector3 in source.get_random_points(AGENTS):
		upstairs += int(point.y >= Town.STOREY)

	for turn: int in range(0, WARM_UP + FRAMES, FRAMES_PER_TURN):
		for frame: int in FRAMES_PER_TURN:
			two.frame(town)
		for frame: int in FRAMES_PER_TURN:
			one.frame(town)
			# The two runs are the same world, so looking at this one disturbs nothing that is timed on two threads.
			if turn >= WARM_UP:
				one.field_age = maxi(one.field_age, one.world._get_field_age(30.0))
		if turn >= WARM_UP:
			one.sample_motion()
	var moving_share := 0.0
	for share: float in one.moving:
		moving_share += share / one.moving.size()
	var sorted := two.frames.duplicate()
	sorted.sort()
	var ticking := 0.0
	for tick: float in two.ticks:
		ticking += tick / FRAMES
	var result := {
		"agents": two.world.get_agent_count(),
		"active": two.world.get_stats().active,
		"deaths_per_tick": float(two.deaths) / (WARM_UP + FRAMES),
		"agents_per_m2": AGENTS / source.get_floor_area(),
		"upstairs_share": float(upstairs) / AGENTS,
		"bake_ms": bake_ms,
		"level_mb": source.get_bake_info().bytes / 1048576.0,
		"field_mb": two.world.get_stats().field_mb,
		"frame_ms": two.typical_frame(),
		"one_thread_frame_ms": one.typical_frame(),
		"p99_over_median": sorted[int(FRAMES * 0.99)] / two.typical_frame(),
		"two_thread_speedup": one.typical_frame() / two.typical_frame(),
		"draw_over_tick": two.phases.draw_ms / ticking,
		"serial_share": 1.0 - two.shared / two.total,
		"moving_share": moving_share,
		"moving_share_at_end": one.moving[-1],
		"field_age_ticks": one.field_age,
		"hash": String.num_uint64(two.world.get_checksum(), 16),
		"hash_on_one_thread": String.num_uint64(one.world.get_checksum(), 16),
	}
	result.merge(two.phases)
	result.merge(two.measure_save())
	print(JSON.stringify(result, "", false))
	for node: Node in [source, one.world, two.world]:
		node.free()
	quit()
