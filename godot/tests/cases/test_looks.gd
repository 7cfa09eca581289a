extends "../flat_case.gd"
## Clips for what happens to an agent, corpses, and the pools of scenes and sounds.

const Rigs := preload("../rigs.gd")

const MORE_CLIPS := ["Falling", "Jump_Land", "Hit_A", "Stunned", "Strafe_Left", "Push"]


func _rig() -> Node3D:
	var rig := Rigs.lopsided()
	var player: AnimationPlayer = rig.find_children("*", "AnimationPlayer", true, false)[0]
	for clip: String in MORE_CLIPS:
		player.get_animation_library("").add_animation(clip, player.get_animation("wave").duplicate())
	return rig


func _dress(more: Array[Node] = []) -> PackedScene:
	stage(more)
	var rig := _rig()
	for node: Node in rig.find_children("*", "", true, false):
		node.owner = rig
	var scene := PackedScene.new()
	scene.pack(rig)
	rig.free()
	group.chases = false
	group.model = ThrongModel.new()
	group.model.scene = scene
	group.model.bake()
	return scene


## The clips that are drawn in the next [param ticks], each once and in order.
func _clips_over(id: int, ticks: int) -> Array:
	var clips := []
	for tick: int in ticks:
		world.step()
		world.update_drawing()
		var clip := world.get_clips([id])[0]
		if clips.is_empty() or clips[-1] != clip:
			clips.append(clip)
	return clips


func test_an_agent_falls_lands_flinches_reels_and_strafes() -> void:
	_dress()
	var id := group.spawn(Vector3.ZERO, Vector3.RIGHT)
	_clips_over(id, 5)
	world.leap([id], [Vector3(6, 0, 0)])
	same(_clips_over(id, 150), ["Falling", "Jump_Land", "idle"])
	world.damage([id], 1)
	same(_clips_over(id, 90), ["Hit_A", "idle"])
	world.stun([id], 0.5)
	same(_clips_over(id, 60), ["Stunned", "idle"])
	world.move_in_formation([id], Vector3(6, 0, 8), 0, 0.0, world.MOVE_KEEP_FACING, 0, Vector3.RIGHT)
	same(_clips_over(id, 60)[-1], "Strafe_Left")


func test_those_behind_a_crowd_press_against_it() -> void:
	_dress([box(Vector3(19, 3, 1), Vector3(-10.5, 1.5, 0)), box(Vector3(19, 3, 1), Vector3(10.5, 1.5, 0))])
	var places := range(300).map(func(i: int) -> Vector3: return Vector3(i % 20 - 10, 0, -2 - floori(i / 20.0)))
	var ids := group.spawn_many(places)
	world.move_to(ids, Vector3(0, 0, 15))
	_clips_over(ids[0], 300)
	check(world.get_clips(ids).count("Push") > 30, str(world.get_clips(ids).count("Push")))


func test_an_unknown_key_of_clips_is_refused() -> void:
	_dress()
	group.clips = {"working": "wave"}
	world.step()
	expect_error('the key "working"')
	group.clips = {"working/move": "wave"}
	group.behavior = ThrongBehavior.farmer()
	world.step()
	group.clips = {"atack": "wave"}
	expect_error('the key "atack"; use one of: idle, move')
	same(group.clips, {"working/move": "wave"})


func test_a_corpse_flies_lies_along_a_slope_and_sinks() -> void:
	var shape := BoxShape3D.new()
	shape.size = Vector3(16, 1, 16)
	var tilt := Basis(Vector3.BACK, 0.3)
	_dress([body_with(shape, Transform3D(tilt, Vector3(8, 1.8, 0)))])
	group.corpse_time = 1.0
	group.corpse_fade = 1.0
	group.spawn(Vector3(-1, 0, 0))
	world.step()
	world.explode(Vector3(-2, 0, 0), 10, 1000, 14.0)
	var placed := func(ticks: int) -> Transform3D:
		world.step(ticks)
		world.update_drawing()
		var row: PackedFloat32Array = group._get_rows()[0]
		var feet := Vector3(row[3], row[7], row[11])
		return Transform3D(Basis(), feet).looking_at(feet + Vector3(row[1], row[5], row[9]), Vector3.BACK)
	var lying: Transform3D = placed.call(110)
	check(lying.origin.x > 2.0 and lying.origin.y > 0.5 and (-lying.basis.z).dot(tilt.y) > 0.99, str(lying))
	check(placed.call(55).origin.y < lying.origin.y - 0.2)
	world.step(30)
	world.update_drawing()
	same(world.get_stats().drawn, 0)


func test_parts_are_known_by_name() -> void:
	_dress()
	check("Crate" in group.model.get_part_names())
	var copy := ThrongModel.new()
	copy.data = group.model.data
	same(copy.get_part_names(), group.model.get_part_names())
	group.variants = [["Crate", "Hat"]]
	expect_error('no part "Hat"')
	world.set_part_visible([group.spawn(Vector3.ZERO)], "Hat", true)
	expect_error("Crate")


func test_the_nearest_get_scenes_from_a_pool_and_the_future_stays() -> void:
	var pool := ThrongStandIns3D.new()
	pool.scene = _dress()
	pool.group = group
	pool.max_count = 2
	add_child(pool)
	var ids := group.spawn_many([Vector3(2, 0, 0), Vector3(-4, 0, 0), Vector3(0, 0, 4.5), Vector3(18, 0, 0)])
	world.set_part_visible([ids[0]], "Crate", false)
	var checksum := world.get_checksum()
	var changes := []
	pool.assigned.connect(func(_node: Node, id: int) -> void: changes.append(id))
	await frames(3)
	var node := pool.get_stand_in(ids[0])
	same([changes, node.global_position, node.find_child("Crate").visible], [[ids[0], ids[1]], Vector3(2, 0, 0), false])
	same(node.find_children("*", "AnimationPlayer")[0].assigned_animation, "idle")
	for frame: int in 6:
		pool.position.z = 0.6 * (frame % 2)
		await frames(1)
	same([changes.size(), world.get_checksum()], [2, checksum])
	world.despawn([ids[0]])
	await frames(2)
	same([pool.get_stand_in(ids[2]), pool.get_child_count(), node.find_child("Crate").visible], [node, 2, true])
	pool.hide()
	await frames(2)
	same(pool.get_agents().size(), 0)


func test_sounds_play_at_the_nearest_event_of_their_group() -> void:
	flat_stage()
	ground.free()
	var others := ThrongGroup2D.new()
	flat.add_child(others)
	var sounds := ThrongSounds2D.new()
	sounds.event = sounds.EVENT_DEATH
	sounds.group = folk
	sounds.max_count = 2
	sounds.stream = AudioStreamGenerator.new()
	add_child(sounds)
	var places := []
	sounds.played.connect(func(player: AudioStreamPlayer2D) -> void: places.append(player.global_position.x))
	for deaths: Array in [[300, 200], [5000], [400], [500], [100]]:
		others.spawn(Vector2.ZERO)
		folk.spawn_many(deaths.map(func(x: int) -> Vector2: return Vector2(x, 0)))
		flat.damage(flat.get_agents(), 1000)
		flat.step(6)
	same([places, sounds.get_child_count(true)], [[200.0, 400.0, 100.0], 2])
