extends "../flat_case.gd"
## Changing groups, following, riding, leaps, falls, platforms and fog, as scripts use them.


func _add(node: Node, properties := {}, parent: Node = world) -> Node:
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func test_a_charmed_agent_follows_the_player_across_a_save() -> void:
	stage()
	group.fields = {"gold": 3.0}
	var pets := _add(ThrongGroup3D.new(), {"team": 0, "max_health": 50.0, "fields": {"gold": 0.0}})
	var player := add_target(Vector3(15, 0, 0))
	var ids := group.spawn_many([Vector3(-10, 0, 0), Vector3(-10, 0, 2)])
	world.damage(ids, 50)
	world.set_group(ids, pets)
	world.follow(ids, player.get_source(), 3.0)
	same([world.get_agent_groups(ids)[0], world.get_healths(ids)[0], world.get_values(ids, "gold")[0]], [pets, 25.0, 3.0])
	world.load_state(world.save_state())
	world.step(480)
	same(world.get_leaders(ids)[1], player.get_source())
	check(position_of(ids[0]).distance_to(player.position) < 3.0)
	var failed := listen(world.agents_failed)
	player.free()
	world.step(2)
	same(failed, Array(ids))


func test_bad_orders_are_refused_with_their_cause() -> void:
	stage()
	var ids := group.spawn_many([Vector3.ZERO, Vector3.RIGHT])
	world.follow([ids[0]], ids[0], 2.0)
	expect_error("cannot follow itself")
	world.follow([ids[0]], ids[1], 2.0)
	world.follow([ids[1]], ids[0], 2.0)
	expect_error("in turn")
	world.follow(ids, 0, 2.0)
	expect_error("leader")
	world.attach([ids[0]], 12345)
	expect_error("carrier")
	world.set_group(ids, null)
	expect_error("not in this world")
	world.leap(ids, [Vector3(NAN, 0, 0)])
	expect_error("position")
	same(world.get_leaders(ids), PackedInt64Array([ids[1], 0]))


func test_leaps_falls_and_lifetimes_have_their_signals() -> void:
	stage()
	world.falls_kill = true
	group.lifetime = 6.0
	var heard := [world.agents_landed, world.agents_fell, world.agents_died, world.agents_expired].map(listen)
	var ids := group.spawn_many([Vector3.ZERO, Vector3(15, 0, 0)])
	world.leap(ids, [Vector3(-6, 0, 0), Vector3(19.9, 0, 0)])
	world.step(120)
	world.despawn([ids[1]])
	check(position_of(ids[0]).distance_to(Vector3(-6, 0, 0)) < 0.5)
	world.step(260)
	same(heard.slice(1), [[], [], [ids[0]]])
	same(heard[0].size(), 2)


func test_in_2d_riders_sit_behind_and_a_charge_is_in_pixels() -> void:
	flat_stage()
	ground.free()
	folk.chases = false
	var ids := folk.spawn_many([Vector2.ZERO, Vector2(200, 0)], Vector2.DOWN)
	flat.attach([ids[1]], ids[0], Vector2(-20, 5))
	flat.step(4)
	check(place_of(ids[1]).distance_to(Vector2(-20, 5).rotated(PI / 2.0)) < 0.1, str(place_of(ids[1])))
	same(flat.get_carriers(ids), PackedInt64Array([0, ids[0]]))
	var landed := listen(flat.agents_landed)
	flat.charge([ids[0]], [Vector2(0, 320)], 640.0)
	flat.step(35)
	same(landed, [ids[0]])
	flat.set_velocities([ids[0]], [Vector2(64, 0)], 1.0)
	flat.step(60)
	check(place_of(ids[0]).distance_to(Vector2(64, 320)) < 4.0, str(place_of(ids[0])))
	same([flat.can_see([ids[0]], Vector2(200, 320))[0], flat.can_see([ids[0]], Vector2(900, 320))[0]], [1, 0])


func test_a_lift_carries_agents_its_children_and_a_character() -> void:
	var lift := ThrongPlatform3D.new()
	lift.position = Vector3(-2.1, 0, 0)
	lift.end = Vector3.UP * 4.0
	var deck := AnimatableBody3D.new()
	deck.add_child(CollisionShape3D.new())
	deck.get_child(0).shape = BoxShape3D.new()
	deck.position.y = -0.5
	lift.add_child(deck)
	var lamp := _add(Node3D.new(), {"position": Vector3.UP}, lift)
	stage([box(Vector3(10, 4, 10), Vector3(5, 2, 0)), lift])
	var id := group.spawn(Vector3(-7, 0, 0))
	world.move_to([id], Vector3(6, 4, 0))
	world.step(180)
	await frames(3)
	var height := lift.get_deck_position().y
	check(height > 1.0 and height < 3.0 and world.get_statuses([id])[0] == world.STATUS_ON_LINK, str(height))
	check(absf(position_of(id).y - height) < 0.1 and is_equal_approx(lamp.position.y, height + 1.0))
	check(absf(deck.position.y + 0.5 - height) < 0.01, str(deck.position))
	world.load_state(world.save_state())
	world.step(300)
	check(position_of(id).distance_to(Vector3(6, 4, 0)) < 1.0)
	same(lift.board([id, 0]), PackedInt64Array([id]))
	lift.width = 13.0
	expect_error("across the platform")


func test_a_moving_body_that_is_baked_as_a_wall_is_named() -> void:
	var body := AnimatableBody3D.new()
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = BoxShape3D.new()
	stage([body])
	expect_error("ThrongPlatform3D")


func test_a_ferry_crosses_water_in_2d() -> void:
	flat_stage(Array(range(9)).map(func(_row: int) -> String: return "......########......"))
	_add(ThrongPlatform2D.new(), {"position": at(7, 4), "end": Vector2(5 * 32, 0)}, flat)
	var ids := folk.spawn_many([at(1, 3), at(1, 5)])
	var arrived := listen(flat.agents_arrived)
	flat.move_to(ids, at(18, 4))
	flat.step(900)
	same(arrived.size(), 2)


func test_the_fog_is_a_query_and_a_filter_and_hides_enemies() -> void:
	stage([box(Vector3(1, 4, 20), Vector3(5, 2, 0))])
	world.get_fog_texture()
	expect_error("fog_teams")
	world.fog_teams = [0]
	group.chases = false
	var scouts := _add(ThrongGroup3D.new(), {"team": 0})
	var scout: int = scouts.spawn(Vector3.ZERO)
	var ids := group.spawn_many([Vector3(-5, 0, 0), Vector3(9, 0, 0)])
	var drawn := func() -> int:
		world.update_drawing()
		return world.get_stats().drawn
	world.step(15)
	same(drawn.call(), 2)
	same(world.query_radius(Vector3.ZERO, 20, {"seen_by": 0, "team": 1}), ids.slice(0, 1))
	world.teleport([scout], [Vector3(14, 0, 0)])
	world.step(15)
	same(world.get_fog_states(world.get_positions(ids)), PackedInt32Array([world.FOG_EXPLORED, world.FOG_SEEN]))
	same(drawn.call(), 2)
	world.fog_viewer = -1
	same(drawn.call(), 3)
	world.set_hidden(ids, true)
	same(drawn.call(), 1)


func test_the_minimap_colours_agents_by_team_or_group_in_2d() -> void:
	flat_stage([], 16.0)
	ground.free()
	same(flat.fog_cell_size, 32.0)
	var elite := _add(ThrongGroup2D.new(), {}, flat)
	folk.spawn_many([Vector2(15, 25), Vector2(900, 0)])
	elite.spawn(Vector2(85, 25))
	var texture := ImageTexture.new()
	flat.draw_minimap(texture, Rect2(0, 0, 100, 50), Vector2i(10, 5), {1: Color.RED, elite: Color.BLUE})
	var image := texture.get_image()
	same([image.get_pixel(1, 2), image.get_pixel(8, 2), image.get_pixel(4, 2).a], [Color.RED, Color.BLUE, 0.0])
	flat.draw_minimap(texture, Rect2(0, 0, 100, 50), Vector2i(10, 5), {"red": Color.RED})
	expect_error("a team's number or a group")
