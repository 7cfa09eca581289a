extends "../flat_case.gd"


func _colony() -> void:
	flat_stage(open_rows(30, 20))
	flat.tick_rate = 20
	flat.day_length = 240.0


func _cutter() -> ThrongBehavior:
	var cutter := ThrongBehavior.new()
	cutter.add_state("cutting", ThrongState.ACTION_TAKE, {"kind": "tree", "good": "wood", "other_kind": "store"})
	cutter.add_state("hauling", ThrongState.ACTION_DELIVER, {"kind": "store"})
	cutter.add_transition("cutting", "hauling", "done")
	cutter.add_transition("hauling", "cutting", "done")
	return cutter


func test_a_farmer_lives_its_day_in_3d() -> void:
	stage()
	world.tick_rate = 20
	world.day_length = 240.0
	var house := ThrongSite3D.new()
	house.position = Vector3(-10, 0, 0)
	house.rotation.y = PI / 2
	house.footprint = Vector3(3, 3, 4)
	house.door = Vector3(0, 0, 2.6)
	house.hides_occupants = true
	add_child(house)
	var field := world.add_sites(
		"field", [Vector3(10, 0, 0)], {"work": 2, "outputs": {"food": 1}, "output_kind": "store"}
	)
	var store := world.add_sites("store", [Vector3(0, 0, 9)], {"stocks": {"food": 9}})
	group.behavior = ThrongBehavior.farmer()
	group.reported_states = ["eating", "sleeping"]
	var states := []
	world.agents_entered_state.connect(func(_ids: PackedInt64Array, state: String) -> void: states.append(state))
	var id := group.spawn(Vector3.ZERO)
	world.trace_agent(id)
	world.step(20 * 240)
	same(states, ["sleeping", "eating", "sleeping"])
	var info := world.get_agent_info(id)
	same([info.state, info.hidden, info.home, info.workplace], ["sleeping", true, house.get_site_id(), field[0]])
	check(position_of(id).distance_to(house.to_global(house.door)) < 1.0 and world.get_stocks(store, "food")[0] > 9.0)
	same([world.get_trace()[-1].reason, group.count_agents("sleeping", "farmer", "food", "satisfied")], ["arrived", 1])
	world.update_drawing()
	same(group._get_multimeshes()[0].visible_instance_count, 0)


func test_goods_are_hauled_between_nodes_which_say_so() -> void:
	_colony()
	var tree := ThrongSite2D.new()
	tree.kind = "tree"
	tree.position = at(20, 5)
	tree.stocks = {"wood": 3}
	flat.add_child(tree)
	var news := []
	tree.stocks_changed.connect(news.append.bind("changed"))
	tree.depleted.connect(news.append.bind("depleted"))
	var store := flat.add_sites("store", [at(5, 5)], {"footprint": Vector2(96, 32), "rotation": PI / 2})[0]
	same([ground.get_cell_cost(Vector2i(5, 6)), ground.get_cell_cost(Vector2i(6, 5))], [0, 1])
	folk.behavior = _cutter()
	var ids := folk.spawn_many([at(10, 10)])
	flat.step(20 * 50)
	same(
		[flat.get_stocks([store, tree.get_site_id()], "wood"), news],
		[PackedFloat64Array([3, 0]), ["changed", "changed", "changed", "depleted"]]
	)
	same(
		[flat.get_statuses(ids)[0], flat.get_failures(ids)[0]],
		[flat.STATUS_WAITING_FOR_SITE, flat.FAILURE_EMPTY]
	)
	var dropped := listen(flat.goods_dropped)
	flat.set_carried(ids, "gold", 2.5)
	same([flat.get_carried_goods(ids)[0], flat.get_carried_amounts(ids)[0]], ["gold", 2.5])
	flat.despawn(ids)
	flat.step()
	same(dropped.size(), 1)


func test_a_site_outlives_its_node_by_key_and_is_found_where_it_is_now() -> void:
	_colony()
	var cart := Node2D.new()
	var make := func() -> ThrongSite2D:
		var site := ThrongSite2D.new()
		site.kind = "store"
		site.key = 'cart "é"'
		site.stocks = {"ale": 5}
		cart.add_child(site)
		return site
	var first: ThrongSite2D = make.call()
	flat.add_child(cart)
	var id := first.get_site_id()
	var other := flat.add_sites("store", [at(10, 10)], {"stocks": {"ale": 1}})[0]
	same([flat.take_stock(id, "ale", 2.0), flat.find_site("store", at(20, 10), "ale")], [2.0, other])
	cart.position = at(21, 10)
	same([flat.find_site("store", at(20, 10), "ale"), flat.claim_site(id), flat.claim_site(id)], [id, true, false])
	same(flat.find_site("store", at(20, 10)), other)
	flat.release_site(id)
	first.free()
	same([flat.find_site("store", at(20, 10)), flat.get_site_info(id).loaded], [other, false])
	var second: ThrongSite2D = make.call()
	same(
		[second.get_site_id(), flat.get_site_info(id).stocks, flat.find_site("store", at(20, 10))],
		[id, {"ale": 3.0}, id]
	)
	flat.configure_sites([other], {"priority": 100})
	same(flat.find_site("store", at(20, 10)), other)
	second.key = ""
	second.free()
	same(flat.get_sites(), PackedInt64Array([other]))


func test_a_node_keeps_what_was_set_by_its_id_and_gets_its_key_back() -> void:
	_colony()
	var site := ThrongSite2D.new()
	site.key = "mill"
	flat.add_child(site)
	site.limits = {"flour": 10}
	site.stocks = {"flour": 5}
	flat.configure_sites([site.get_site_id()], {"capacity": 5})
	site.position = at(3, 3)
	var info := flat.get_site_info(site.get_site_id())
	same([info.capacity, info.stocks, info.position], [5, {"flour": 5.0}, at(3, 3)])
	var copy := site.duplicate()
	flat.add_child(copy)
	copy.free()
	site.position = at(4, 4)
	same([flat.find_site("home", at(0, 0)), flat.get_sites().size()], [site.get_site_id(), 1])


func test_the_clock_signals_pauses_and_skips_across_midnight() -> void:
	_colony()
	var heard := []
	flat.day_started.connect(func(day: int) -> void: heard.append("day %d" % day))
	flat.hour_started.connect(heard.append)
	var well := flat.add_sites("well", [at(1, 1), at(2, 2)], {"stocks": {"water": 50}})
	flat.add_pipe(well[0], well[1], "water", 2.0, true)
	flat.time_of_day = 22.5
	same(flat.get_hours_until(7.0), 8.5)
	flat.step(200)
	flat.clock_paused = true
	flat.step(200)
	flat.skip_time(2.0)
	flat.step()
	flat.clock_paused = false
	flat.clock_speed = 4.0
	flat.step(50)
	same([heard, flat.get_day(), flat.get_hour(), flat.get_minute()], [[23, "day 2", 0, 1, 2], 2, 2, 30])
	same(flat.get_stocks(well, "water"), PackedFloat64Array([42, 58]))


func test_a_saved_behaviour_runs_on_fields_and_words_and_follows_edits() -> void:
	_colony()
	var guard := ThrongBehavior.new()
	guard.add_need("nerve", -10, {"bands": {"shaken": 0, "calm": 50}})
	guard.add_state("watching", ThrongState.ACTION_WAIT)
	guard.add_state("yours", ThrongState.ACTION_SCRIPT)
	guard.add_transition("watching", "yours", "told alarm and rank >= 2")
	ResourceSaver.save(guard, "user://guard.tres")
	folk.fields = {"rank": 1}
	folk.behavior = ResourceLoader.load("user://guard.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute("user://guard.tres")
	var ids := folk.spawn_many([at(1, 1), at(3, 1)])
	var handed := listen(flat.agents_entered_state)
	flat.add_values(ids, "rank", [0, 1])
	flat.tell(ids, "alarm")
	flat.step(40)
	same([handed, flat.get_values(ids, "rank")], [[ids[1]], PackedFloat64Array([1, 2])])
	folk.behavior.add_transition("*", "watching", "nerve is shaken")
	flat.set_values(ids, "nerve", [20])
	flat.step(40)
	same(flat.get_states(ids), PackedStringArray(["watching", "watching"]))
	folk.behavior.transitions[0].to = "nowhere"
	flat.step(40)
	expect_error('no state named "nowhere"')


func test_unknown_names_and_bad_options_are_refused() -> void:
	_colony()
	folk.behavior = ThrongBehavior.farmer()
	var ids := folk.spawn_many([at(1, 1), at(2, 2)])
	var home := flat.add_sites("home", [at(5, 5)])
	var wrong := _cutter()
	wrong.states[0].kind = "tre"
	var before := flat.get_checksum()
	for refusal: Array in [
		[folk.set_behavior.bind(wrong), 'the state "cutting": there is no site kind named "tre"; use one of: home'],
		[wrong.add_state.bind("x", 0, {"knd": "a"}), 'no option "knd"'],
		[wrong.add_need.bind("x", 0, {"maximum": "a"}), "maximum is"],
		[flat.set_state.bind(ids, "nap"), 'no state named "nap"'],
		[flat.get_values.bind(ids, "mood"), 'no need or field named "mood"'],
		[flat.set_values.bind(ids, "food", [1, 2, 3]), "one value for each id"],
		[flat.set_values.bind(ids, "food", [NAN]), "NaN"],
		[flat.tell.bind(ids, "hush"), 'no word named "hush"'],
		[folk.count_agents.bind("", "", "food", "peckish"), 'no band named "peckish"'],
		[flat.set_homes.bind(ids, home), "room for 1"],
		[flat.add_sites.bind("home", [at(1, 1)], {"capcity": 3}), 'no option "capcity"'],
		[flat.add_sites.bind("home", [Vector2.INF]), "finite"],
		[flat.configure_sites.bind(home, {"stocks": {"a": "b"}}), "use a number"],
		[flat.add_stock.bind(home[0], "a", -1.0), "from 0"],
		[flat.add_stock.bind(77, "a", 1.0), "not in this world"],
		[flat.add_pipe.bind(home[0], home[0], "a", 1.0), "two different sites"],
		[flat.skip_time.bind(-1.0), "hours is -1"],
		[flat.set_day_length.bind(0.0), "day_length is 0"],
	]:
		refusal[0].call()
		expect_error(refusal[1])
	same([flat.get_checksum(), folk.behavior.job], [before, "farmer"])
