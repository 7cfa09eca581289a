extends "../flat_case.gd"
## Types, defences, critical hits and the signal that lists hits.

var _hits := []


func _listen_to_hits(emitter: Node) -> void:
	emitter.hits_dealt.connect(
		func(...columns: Array) -> void:
			for hit: int in columns[0].size():
				_hits.append(columns.map(func(column: Variant) -> Variant: return column[hit]))
	)


func _armoured(positions: Array) -> PackedInt64Array:
	stage()
	group.chases = false
	group.armor = 2.0
	group.resistances = {"fire": 0.75, &"frost": -1}
	_listen_to_hits(world)
	return group.spawn_many(positions)


func test_every_call_takes_a_type() -> void:
	var ids := _armoured([Vector3.ZERO, Vector3(9, 0, 0)])
	world.damage([ids[0]], 10, 7, "fire")
	world.damage_each(ids, [3, 12], 0, "frost")
	same(world.hit([ids[0]], 6, "torch", 1.0, 0, "fire"), PackedInt64Array([ids[0]]))
	world.damage_radius(Vector3.ZERO, 2, 22, 0.0, 0, "fire")
	world.explode(Vector3(0, 1, 0), 2, 42, 0.0, 0, {"type": "fire"})
	world.damage([ids[0]], 1)
	world.step()
	same(_hits.map(func(hit: Array) -> float: return hit[1]), [2.0, 2.0, 20.0, 1.0, 5.0, 10.0, 0.0])
	same(_hits[0], [ids[0], 2.0, 7, "fire", Vector3.ZERO, 0])
	same(world.get_healths(ids), PackedFloat32Array([80, 80]))
	world.burn([ids[1]], 40, 1.0, 0, "fire")
	world.step(90)
	check(absf(world.get_healths(ids)[1] - 70.0) < 0.1)


func test_attacks_projectiles_towers_and_effects_carry_their_types() -> void:
	_armoured([Vector3.ZERO])
	group.max_health = 1e4
	var arrows := ThrongProjectiles3D.new()
	arrows.damage_type = "arrow"
	arrows.effects = ThrongEffects.new()
	arrows.effects.burn = 5
	arrows.effects.damage_type = "poison"
	var tower := ThrongTower3D.new()
	tower.position = Vector3(0, 1, 6)
	tower.attack_damage_type = "beam"
	tower.critical_chance = 1.0
	var knights := ThrongGroup3D.new()
	knights.team = 0
	knights.attack_kind = ThrongGroup3D.ATTACK_MELEE
	knights.attack_damage_type = "steel"
	for node: Node in [arrows, tower, knights]:
		world.add_child(node)
	knights.spawn(Vector3(1, 0, 0))
	arrows.fire(Vector3(-5, 1, 0), Vector3.RIGHT)
	world.step(120)
	var flags := {}
	for hit: Array in _hits:
		flags[hit[3]] = hit[5]
	same(flags, {"beam": ThrongWorld3D.HIT_CRITICAL, "arrow": 0, "poison": 0, "steel": 0})


func test_an_explosion_hurts_players_only_if_asked_and_names_the_fatal_hit() -> void:
	var ids := _armoured([Vector3.ZERO])
	var player := add_target(Vector3(1, 0, 0))
	var taken := []
	player.attacked.connect(func(damage: float, _sources: Variant, _amounts: Variant) -> void: taken.append(damage))
	world.step()
	world.explode(Vector3.UP, 5, 500, 0.0, 0, {"team": 0})
	world.step()
	same([_hits, taken], [[], []])
	world.explode(Vector3.UP, 5, 500, 0.0, 0, {"targets": true})
	world.step()
	var victims := _hits.map(func(hit: Array) -> Array: return [hit[0], hit[5]])
	same(victims, [[ids[0], world.HIT_FATAL], [player.get_source(), 0]])
	same(taken, [_hits[1][1]])


func test_a_body_s_scale_is_what_rays_meet_and_what_is_drawn() -> void:
	var ids := _armoured([Vector3.ZERO])
	var met := func() -> int: return world.query_ray(Vector3(-5, 4, 0), Vector3(5, 4, 0)).size()
	world.set_scales(ids, [3.0])
	same(met.call(), 0)
	world.set_scales(ids, [3.0], true)
	same([met.call(), world.get_scales(ids)[0]], [1, 3.0])
	var saved := world.save_state()
	world.set_scales(ids, [1.5])
	same([met.call(), world.get_scales(ids)[0]], [1, 1.5])
	world.set_scales(ids, [1.0], true)
	world.load_state(saved)
	same([met.call(), world.get_scales(ids)[0]], [1, 3.0])


func test_bad_damage_is_refused_by_name() -> void:
	var ids := _armoured([Vector3.ZERO, Vector3.RIGHT, Vector3.LEFT])
	world.damage_each(ids, [5, NAN, 5])
	expect_error("damage_each")
	world.damage_each(ids, [5, 5])
	expect_error("3 ids")
	world.damage(ids, 5, 0, "x".repeat(32))
	expect_error("damage type")
	world.explode(Vector3.ZERO, 5, 50, 0.0, 0, {"target": true})
	expect_error('the key "target"; use targets')
	world.query_radius(Vector3.ZERO, 5, {"targets": true})
	expect_error('the key "targets"')
	group.resistances = {"fire": 75}
	expect_error("resistance")
	world.set_scales(ids, [0.0], true)
	expect_error("scale")
	same([world.get_healths(ids), group.resistances.fire], [PackedFloat32Array([100, 100, 100]), 0.75])


func test_hits_come_in_pixels_in_2d() -> void:
	flat_stage()
	ground.free()
	_listen_to_hits(flat)
	folk.resistances = {"fire": 0.5}
	var id := folk.spawn(Vector2(320, 64))
	flat.explode(Vector2(320, 64), 100, 40, 0.0, 0, {"type": "fire"})
	flat.step()
	same(_hits, [[id, 20.0, 0, "fire", Vector2(320, 64), 0]])
