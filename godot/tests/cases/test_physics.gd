extends "../flat_case.gd"
## Agents and physics bodies. The suite runs these on each physics engine.

var _bodies: ThrongBodies3D


func _arena(more: Array[Node] = []) -> void:
	stage(more)
	world.auto_step = true
	_bodies = ThrongBodies3D.new()
	world.add_child(_bodies)


func _with_shape(body: CollisionObject3D, shape: Shape3D, position: Vector3) -> CollisionObject3D:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	body.add_child(ThrongProp3D.new())
	body.position = position
	add_child(body)
	return body


func _ball(position: Vector3, mass := 1.0) -> RigidBody3D:
	var ball := RigidBody3D.new()
	ball.mass = mass
	return _with_shape(ball, SphereShape3D.new(), position)


func _player(position: Vector3) -> CharacterBody3D:
	var player := CharacterBody3D.new()
	_with_shape(player, CapsuleShape3D.new(), position + Vector3.UP * 1.01)
	player.add_child(ThrongTarget3D.new())
	return player


func _block(corner: Vector3, columns: int, rows: int) -> PackedInt64Array:
	var place := func(index: int) -> Vector3: return corner + Vector3(floorf(1.0 * index / rows), 0, index % rows) * 0.85
	return group.spawn_many(range(columns * rows).map(place))


func _steps(count: int, each := func() -> void: pass) -> void:
	for step: int in count:
		await get_tree().physics_frame
		each.call()


func _ray_at(point: Vector3) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(point + Vector3.UP * 5, point + Vector3.UP * 0.5)
	return world.get_world_3d().direct_space_state.intersect_ray(query)


func test_the_engine_is_the_one_that_was_asked_for() -> void:
	stage()
	same("Jolt" in world.get_world_3d().direct_space_state.get_class(), OS.has_feature("jolt"))


func test_a_ray_finds_a_lent_body_until_it_is_recalled_or_dies() -> void:
	_arena()
	_bodies.max_count = 2
	var ids := group.spawn_many([Vector3(6, 0, 0), Vector3(3, 0, 0), Vector3.ZERO])
	same(_bodies.lend(ids), ids.slice(0, 2))
	world.move_to(ids.slice(0, 1), Vector3(6, 0, 9))
	await _steps(60)
	var hit := _ray_at(position_of(ids[0]))
	same([hit.get("collider"), _bodies.get_agent(hit.get("rid", RID()))], [_bodies, ids[0]])
	same(_bodies.get_body(ids[0]), hit.get("rid"))
	same(_ray_at(Vector3.ZERO), {})
	_bodies.recall(ids.slice(0, 1))
	world.damage(ids.slice(1, 2), 1000)
	same(_bodies.lend_radius(Vector3.ZERO, 4), ids.slice(2))
	await _steps(3)
	same([_ray_at(position_of(ids[0])), _ray_at(Vector3(3, 0, 0)), _bodies.get_agents()], [{}, {}, ids.slice(2)])
	same(_bodies.get_agent(_ray_at(Vector3.ZERO).get("rid", RID())), ids[2])


func test_a_line_of_agents_blocks_a_player() -> void:
	_arena()
	world.set_moving(_block(Vector3(3, 0, -5), 1, 12), false)
	var player := _player(Vector3.ZERO)
	await _steps(
		150,
		func() -> void:
			player.velocity = Vector3.RIGHT * 5
			player.move_and_slide()
	)
	check(player.position.x > 1.5 and player.position.x < 3, str(player.position))


func test_a_crowd_rolls_a_ball() -> void:
	_arena()
	var ball := _ball(Vector3(0, 0.5, 0))
	world.move_to(_block(Vector3(-9, 0, -2), 5, 6), Vector3(15, 0, 0))
	await _steps(300)
	check(ball.position.length() > 3, str(ball.position))


func test_a_heavy_ball_throws_agents_farther_than_a_light_one() -> void:
	_arena()
	group.mass = 10.0
	var ids := group.spawn_many([Vector3(0, 0, -5), Vector3(0, 0, 5)])
	_ball(Vector3(-4, 0.5, -5), 1).linear_velocity = Vector3.RIGHT * 12
	_ball(Vector3(-4, 0.5, 5), 200).linear_velocity = Vector3.RIGHT * 12
	await _steps(90)
	var moved := [position_of(ids[0]).x, position_of(ids[1]).x]
	check(moved[0] > 0 and moved[1] > 2 and moved[1] > 3 * moved[0], str(moved))


func test_a_crowd_squeezes_nothing_through_a_thin_wall_and_bodies_do_not_flicker() -> void:
	_arena([box(Vector3(0.1, 6, 40), Vector3(5.05, 3, 0))])
	group.mass = 80.0
	_bodies.max_count = 30
	var player := _player(Vector3(4.4, 0, 0))
	var ball := _ball(Vector3(4.4, 0.5, 1.2))
	_block(Vector3(-15, 0, -9), 20, 20)
	var farthest := [0.0]
	var press := func() -> void:
		player.velocity = Vector3.DOWN
		player.move_and_slide()
		farthest[0] = max(farthest[0], player.position.x, ball.position.x)
	await _steps(420, press)
	var owners := {}
	await _steps(
		120,
		func() -> void:
			press.call()
			for id: int in _bodies.get_agents():
				owners[id] = true
	)
	check(farthest[0] < 4.7 and player.position.y > 0.9 and ball.position.y > 0.3, str(farthest, ball.position))
	check(owners.size() >= 30 and owners.size() <= 36, str(owners.size()))


func test_a_prop_has_the_length_and_height_of_its_shape() -> void:
	stage()
	for case: Array in [[Vector3(2, 1.5, 6), Vector3(-9, 0.75, 0)], [Vector3(6, 0.2, 6), Vector3(9, 4, 0)]]:
		var body := StaticBody3D.new()
		add_child(body)
		body.position = case[1]
		body.add_child(ThrongProp3D.new())
		body.add_child(CollisionShape3D.new())
		body.get_child(1).shape = BoxShape3D.new()
		body.get_child(1).shape.size = case[0]
	var ids := group.spawn_many([Vector3(-8.6, 0, 2), Vector3(-7.4, 0, -1), Vector3(9.5, 0, 0)])
	world.step(60)
	check(position_of(ids[0]).x > -8, "it is moved out of the car")
	same(world.get_positions(ids).slice(1), PackedVector3Array([Vector3(-7.4, 0, -1), Vector3(9.5, 0, 0)]))


func test_in_2d_agents_block_a_player_and_roll_a_ball() -> void:
	flat_stage(open_rows(30, 20))
	flat.auto_step = true
	folk.chases = false
	flat.add_child(ThrongBodies2D.new())
	var player := CharacterBody2D.new()
	var ball := RigidBody2D.new()
	ball.gravity_scale = 0
	player.position = at(2, 3)
	ball.position = at(9, 14)
	for body: PhysicsBody2D in [player, ball]:
		var collider := CollisionShape2D.new()
		collider.shape = CircleShape2D.new()
		collider.shape.radius = 16
		body.add_child(collider)
		body.add_child(ThrongProp2D.new())
		add_child(body)
	flat.set_moving(folk.spawn_many(range(7).map(func(y: int) -> Vector2: return at(6, y))), false)
	flat.move_to(folk.spawn_many(range(9).map(func(i: int) -> Vector2: return at(i % 3, 13 + i % 4))), at(28, 14))
	await _steps(
		240,
		func() -> void:
			player.velocity = Vector2.RIGHT * 150
			player.move_and_slide()
	)
	check(player.position.x > at(4, 0).x and player.position.x < at(6, 0).x, str(player.position))
	check(ball.position.distance_to(at(9, 14)) > 64, str(ball.position))


func test_an_agent_is_swapped_for_a_scene_and_back() -> void:
	stage()
	var scene := PackedScene.new()
	var root := Node3D.new()
	scene.pack(root)
	root.free()
	add_target(Vector3(15, 0, 0))
	var id := group.spawn(Vector3(-3, 0, 2))
	world.step(30)
	var boss := world.swap_to_scene(id, scene)
	check(boss.global_position.is_equal_approx(position_of(id)) and (-boss.global_basis.z).x > 0.9)
	same([world.get_agent_node(id), world.get_source_node(id), world.get_node_agent(boss)], [boss, boss, id])
	same(world.swap_to_scene(id, scene), null)
	expect_error("swapped already")
	boss.position = Vector3(-9, 6, -9)
	world.step()
	world.explode(boss.position, 3, 0, 20)
	world.step(30)
	world.update_drawing()
	same(group._get_multimeshes()[0].visible_instance_count, 0)
	same(world.get_statuses([id])[0], ThrongWorld3D.STATUS_SWAPPED)
	same(world.query_radius(boss.position, 0.1), PackedInt64Array([id]))
	world.damage([id], 30)
	world.swap_back(id)
	world.step(120)
	world.update_drawing()
	check(boss.is_queued_for_deletion() and position_of(id).x > -8)
	same([group._get_multimeshes()[0].visible_instance_count, world.get_healths([id])[0]], [1, 70.0])

	var double := Node3D.new()
	add_child(double)
	world.swap_to_node(id, double)
	double.free()
	world.step(2)
	same(world.get_statuses([id])[0], ThrongWorld3D.STATUS_MOVING)
	var ragdoll := world.swap_to_scene(id, scene)
	var left := []
	world.agents_died.connect((func(ids: Variant) -> void: left.append(world.get_agent_node(ids[0]))).unbind(2))
	world.damage([id], 1000)
	world.step(2)
	same([left, world.get_agent_node(id) == null, ragdoll.is_queued_for_deletion()], [[ragdoll], true, false])
