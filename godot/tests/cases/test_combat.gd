extends "../flat_case.gd"
## Attacks, damage, levels, projectiles and towers, as a script sees them.


func _army(team: int, kind := ThrongGroup3D.ATTACK_NONE) -> ThrongGroup3D:
	var army := ThrongGroup3D.new()
	army.team = team
	army.chases = false
	army.attack_kind = kind
	world.add_child(army)
	return army


func _arrows() -> ThrongProjectiles3D:
	var arrows := ThrongProjectiles3D.new()
	world.add_child(arrows)
	return arrows


func test_a_kill_is_credited_and_the_dead_stay_readable_during_the_signal() -> void:
	stage()
	var knights := _army(0, ThrongGroup3D.ATTACK_MELEE)
	knights.attack_damage = 100.0
	group.fields = {"gold": 7}
	group.experience_value = 10.0
	var knight := knights.spawn(Vector3.ZERO)
	var victim := group.spawn(Vector3(4, 0, 0))
	world.set_agent_level([victim], 1)
	var read := []
	world.agents_died.connect(
		func(ids: PackedInt64Array, _at: PackedVector3Array, sources: PackedInt64Array) -> void:
			read.append([ids[0], sources[0], world.get_agent_groups(ids)[0], world.get_agent_levels(ids)[0]])
			read.append(world.get_values(ids, "gold")[0])
	)
	var heard := [listen(world.agents_attacked), listen(world.agents_damaged), listen(world.agents_leveled)]
	world.step(400)
	same(read, [[victim, knight, group, 1], 7.0])
	same(heard, [[knight, knight], [victim, victim], [knight]])
	same(world.get_agent_levels([victim, knight]), PackedInt32Array([-1, 1]))
	check(is_equal_approx(world.get_stat_factors([knight], ThrongWorld3D.STAT_DAMAGE)[0], sqrt(2)))
	check(is_equal_approx(world.get_max_healths([knight])[0], 100 * sqrt(2)))


func test_upgrades_by_hand_and_multipliers() -> void:
	stage()
	group.auto_upgrade = false
	var ids := [group.spawn(Vector3.ZERO)]
	world.add_experience(ids, 25)
	world.upgrade(ids)
	same([world.get_agent_levels(ids)[0], world.get_experience(ids)[0], world.get_upgrade_costs(ids)[0]], [1, 15.0, 10.0])
	world.set_multiplier(ids, ThrongWorld3D.STAT_SPEED, 2)
	same(world.get_stat_factors(ids, ThrongWorld3D.STAT_SPEED)[0], 2.0)
	world.set_multiplier(ids, 9, 2)
	expect_error("STAT")


func test_a_death_handler_can_damage_spawn_query_and_free_the_world() -> void:
	stage()
	var ids := group.spawn_many([Vector3.ZERO, Vector3(2, 0, 0), Vector3(9, 0, 0)])
	var dead := []
	world.agents_died.connect(
		func(died: PackedInt64Array, positions: PackedVector3Array, _sources: PackedInt64Array) -> void:
			dead.append_array(died)
			world.damage(world.query_radius(positions[0], 3), 1000)
			check(group.spawn(Vector3(-9, 0, 0)) != 0)
			if dead.size() == 2:
				world.queue_free()
	)
	world.damage([ids[0]], 1000)
	world.auto_step = true
	await frames(5)
	same(dead, [ids[0], ids[1]])
	check(not is_instance_valid(world))


func test_a_target_hears_of_attacks_and_may_be_freed_in_the_handler() -> void:
	stage()
	group.attack_kind = ThrongGroup3D.ATTACK_CONTACT
	var target := add_target(Vector3(3, 0, 0))
	var next := add_target(Vector3(-6, 0, 0))
	var id := group.spawn(Vector3.ZERO)
	var source := target.get_source()
	same(world.get_source_node(source), target)
	var heard := []
	for each: ThrongTarget3D in [target, next]:
		each.attacked.connect(
			func(damage: float, sources: PackedInt64Array, amounts: PackedFloat32Array) -> void:
				heard.append([damage, sources[0], amounts[0], world.get_enemies([id])[0]])
				each.get_parent().remove_child(each)
				each.queue_free()
		)
	var wanted := [[10.0, id, 10.0, source], [10.0, id, 10.0, next.get_source()]]
	world.step(400)
	await frames(1)
	same(heard, wanted)
	same(world.get_source_node(source), null)
	world.damage([id], 1, source)
	same(world.get_last_hits([id])[0], source)


func test_bad_amounts_are_refused_and_change_nothing() -> void:
	stage()
	var ids := [group.spawn(Vector3.ZERO)]
	var before := world.get_checksum()
	var effects := ThrongEffects.new()
	for bad: float in [-1.0, NAN]:
		for call: Callable in [
			world.damage.bind(ids, bad),
			world.heal.bind(ids, bad),
			world.hit.bind(ids, bad, "aura", 1),
			world.explode.bind(Vector3.ZERO, 3, bad),
			world.burn.bind(ids, bad, 1),
			world.slow.bind(ids, bad, 1),
			world.stun.bind(ids, bad),
			world.add_experience.bind(ids, bad),
			group.set_attack_damage.bind(bad),
			effects.set_burn.bind(bad),
		]:
			call.call()
			expect_error("use a")
	group.team = 32
	expect_error("team is 32")
	same([world.get_checksum(), group.team, group.attack_damage], [before, 1, 10.0])


func test_effects_follow_their_resource() -> void:
	stage()
	var mages := _army(0, ThrongGroup3D.ATTACK_CONTACT)
	mages.attack_effects = ThrongEffects.new()
	mages.attack_damage = 0.0
	mages.spawn(Vector3.ZERO)
	var ids := [group.spawn(Vector3.RIGHT)]
	world.step(90)
	same(world.get_effects(ids)[0], 0)
	mages.attack_effects.burn = 5.0
	mages.attack_effects.slow = 0.5
	world.step(90)
	same(world.get_effects(ids)[0], ThrongWorld3D.EFFECT_BURN | ThrongWorld3D.EFFECT_SLOW)
	world.stun(ids, 1)
	world.step()
	same(world.get_statuses(ids)[0], ThrongWorld3D.STATUS_STUNNED)
	same(world.hit(ids, 1, "aura", 0.5), PackedInt64Array(ids))
	same(world.hit(ids, 1, "aura", 0.5), PackedInt64Array())


func test_orders_and_casts() -> void:
	stage()
	var mages := _army(0, ThrongGroup3D.ATTACK_CAST)
	mages.attack_range = 3.0
	var ids := [mages.spawn(Vector3(-15, 0, 0))]
	var enemy := group.spawn(Vector3(0, 0, 5))
	world.agents_cast.connect(
		func(casters: PackedInt64Array, victims: PackedInt64Array, _at: PackedVector3Array) -> void:
			world.damage(victims, 60, casters[0])
	)
	world.attack_move(ids, Vector3(15, 0, 0))
	world.step(900)
	check(not world.is_alive(enemy) and position_of(ids[0]).x > 14)
	world.hold_position(ids)
	enemy = group.spawn(Vector3(9, 0, 0))
	world.step(200)
	check(world.is_alive(enemy) and position_of(ids[0]).x > 14)
	world.set_hostile(0, 1, false)
	check(not world.is_hostile(1, 0) and world.is_hostile(1, 2))


func test_a_volley_past_the_limit_hits_in_order_and_stops_at_the_wall() -> void:
	stage([box(Vector3(0.1, 3, 9), Vector3(7, 1.5, 0))])
	group.max_health = 10000.0
	var ids := group.spawn_many([Vector3(2, 0, 0), Vector3(4, 0, 0), Vector3(6, 0, 0), Vector3(8, 0, 0)])
	var arrows := _arrows()
	arrows.max_count = 50
	arrows.pierce = 3
	arrows.speed = 20 * 2 * group.radius * 60
	var hits := listen(arrows.hit)
	var refused := []
	arrows.overflowed.connect(refused.append)
	var origins := PackedVector3Array()
	origins.resize(100)
	origins.fill(Vector3.UP)
	same(arrows.fire_many(origins, [Vector3.RIGHT]), 50)
	same(arrows.fire(Vector3.UP, Vector3.RIGHT), false)
	world.step(5)
	same(refused, [51])
	same(hits, range(200).map(func(hit: int) -> int: return 0 if hit % 4 == 3 else ids[hit % 4]))
	same(world.get_healths(ids), PackedFloat32Array([9500, 9500, 9500, 10000]))
	same(arrows.fire(Vector3.UP, Vector3.ZERO), false)
	expect_error("direction")
	arrows.fire_many([Vector3.UP, Vector3.UP], [Vector3.UP, Vector3.UP, Vector3.UP])
	expect_error("2 origins and 3 directions")


func test_projectiles_are_drawn_where_they_fly() -> void:
	stage()
	var arrows := _arrows()
	arrows.fire(Vector3.UP, Vector3.RIGHT)
	world.step(30)
	world.update_drawing()
	var floats := arrows._get_multimesh().buffer
	check(Vector3(floats[3], floats[7], floats[11]).distance_to(Vector3(10, 1, 0)) < 0.01)
	same(Vector3(floats[2], floats[6], floats[10]), Vector3.LEFT)
	check(arrows.get_positions()[0].distance_to(Vector3(10, 1, 0)) < 0.01)
	world.step(200)
	world.update_drawing()
	same([arrows.get_count(), arrows._get_multimesh().visible_instance_count], [0, 0])


func test_a_saved_scene_keeps_what_its_nodes_name() -> void:
	var made := ThrongWorld3D.new()
	made.auto_step = false
	var nodes: Array[Node] = [ThrongTower3D.new(), ThrongGroup3D.new(), ThrongGroup3D.new(), ThrongProjectiles3D.new()]
	for node: Node in nodes:
		made.add_child(node, true)
		node.owner = made
	nodes[0].projectiles = nodes[3]
	nodes[0].position = Vector3(0, 3, 0)
	nodes[1].drops = nodes[2]
	nodes[2].pickup = true
	nodes[3].damage = 100.0
	var scene := PackedScene.new()
	scene.pack(made)
	made.free()
	world = scene.instantiate()
	add_child(world)
	var tower: ThrongTower3D = world.get_child(0)
	var id: int = world.get_child(1).spawn(Vector3(9, 0, 0))
	var fired := []
	tower.fired.connect(func(victim: int, _at: Vector3) -> void: fired.append(victim))
	var killers := []
	world.agents_died.connect(
		func(_ids: Variant, _at: Variant, sources: Variant) -> void: killers.append(world.get_source_node(sources[0]))
	)
	world.step(100)
	same([fired, killers, world.get_child(2).get_agent_count()], [[id], [tower], 1])
	var taken := []
	add_target(Vector3.ZERO).collected.connect(func(worth: float, ids: Variant) -> void: taken.append([worth, len(ids)]))
	world.step(300)
	same(taken, [[1.0, 1]])
	world.get_child(3).free()
	id = world.get_child(1).spawn(Vector3(9, 0, 0))
	world.step(10)
	same([tower.projectiles, world.get_healths([id])[0]], [null, 90.0])


func test_a_tower_defence_in_2d() -> void:
	flat_stage([".....#....", ".....#....", "..........", ".....#....", ".....#...."])
	folk.attack_kind = ThrongGroup2D.ATTACK_MELEE
	var gate := ThrongObstacle2D.new()
	gate.position = at(5, 2)
	gate.size = Vector2(30, 30)
	gate.breakable = true
	flat.add_child(gate)
	var keep := ThrongTarget2D.new()
	keep.position = at(9, 0)
	flat.add_child(keep)
	var tower := ThrongTower2D.new()
	tower.position = at(8, 4)
	tower.projectiles = ThrongProjectiles2D.new()
	flat.add_child(tower)
	flat.add_child(tower.projectiles)
	tower.projectiles.damage = 40.0
	tower.projectiles.homing = 360.0
	var id := folk.spawn(at(0, 0))
	var blows := []
	gate.attacked.connect(func(damage: float, _sources: Variant, _amounts: Variant) -> void: blows.append(damage))
	flat.step(300)
	check(blows.size() >= 2, "it attacks the gate")
	same(flat.get_healths([id])[0], 100.0)
	gate.free()
	flat.step(400)
	check(not flat.is_alive(id))


func test_a_burn_that_is_renewed_on_every_tick_still_burns() -> void:
	stage()
	var ids := [group.spawn(Vector3.ZERO)]
	for tick: int in 300:
		world.burn(ids, 10, 2)
		world.step()
	check(absf(world.get_healths(ids)[0] - 50) < 3, str(world.get_healths(ids)))


func test_a_building_is_attacked_wherever_it_lies_on_the_cells() -> void:
	for size: float in [0.8, 1.0, 1.5, 4.0]:
		for offset: Vector2 in [Vector2.ZERO, Vector2(0.3, 0.2), Vector2(0.5, 0.5)]:
			stage()
			flat_stage(open_rows(20, 20))
			var solid := ThrongObstacle3D.new()
			solid.size = Vector3(size, 3, size)
			solid.position = Vector3(offset.x, 0, offset.y)
			var level_one := ThrongObstacle2D.new()
			level_one.size = Vector2.ONE * size * 32
			level_one.position = at(5, 5) + offset * 32
			for case: Array in [
				[world, group, solid, ThrongTarget3D.new(), Vector3(9, 0, 0)],
				[flat, folk, level_one, ThrongTarget2D.new(), at(14, 5)],
			]:
				case[2].add_child(case[3])
				case[0].add_child(case[2])
				case[1].attack_kind = ThrongGroup3D.ATTACK_MELEE
				case[1].spawn(case[4])
				var blows := []
				case[3].attacked.connect(blows.append.unbind(2))
				case[0].step(360)
				check(blows.size() >= 2, "%s, %s in %s" % [size, offset, case[0].get_class()])
				case[0].free()


func test_rays_pass_pickups_and_a_group_with_nothing_to_fire_says_so() -> void:
	stage()
	var gems := _army(1)
	gems.pickup = true
	var ids := [gems.spawn(Vector3(2, 0, 0)), group.spawn(Vector3(6, 0, 0))]
	same(world.intersect_ray(Vector3.UP, Vector3(9, 1, 0)).id, ids[1])
	same(world.intersect_ray(Vector3.UP, Vector3(9, 1, 0), {"groups": [gems]}).id, ids[0])
	group.attack_kind = ThrongGroup3D.ATTACK_PROJECTILE
	world.step(5)
	expect_error("fire nothing")
