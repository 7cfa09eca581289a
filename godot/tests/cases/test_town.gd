extends "../flat_case.gd"
## Jobs, hauling, queues, access and terrain, as scripts use them.

const Census := preload("res://bench/town/census.gd")
const Tiles := preload("res://demos/colony/tiles.gd")
const Town := preload("res://demos/colony/town.gd")


func _yard() -> ThrongBehavior:
	flat_stage(open_rows(30, 20))
	flat.tick_rate = 20
	flat.day_length = 240.0
	var life := ThrongBehavior.new()
	life.add_state("idle", ThrongState.ACTION_WAIT)
	return life


func test_nobody_starves_or_idles_in_three_days_of_the_demos_town() -> void:
	var town := Town.new()
	town.auto_step = false
	add_child(town)
	town.found(250)
	var census := Census.new(town)
	while town.get_total_hours() < 6.0 + 72.0:
		town.step(25)
		census.watch()
	same(census.starved.size(), 0)
	check(census.idle_share() < 0.05 and census.on_shift > 10_000, "%d of %d idled" % [census.idle, census.on_shift])
	check(town.people.behavior.states.size() <= 14, "with the guards' one, that is at most 15 states")
	town.configure_sites(town.get_sites("oven"), {"enabled": false})
	while census.starved.is_empty() and town.get_total_hours() < 6.0 + 72.0 + 72.0:
		town.step(25)
		census.watch()
	check(not census.starved.is_empty(), "the census notices a famine")


func test_priorities_timetables_and_explanations() -> void:
	var life := _yard()
	life.timetable = {0: "work"}
	life.job_scores = {"scheduled work": 50}
	life.add_state("farming", ThrongState.ACTION_WORK, {"kind": "field", "job_priority": 2})
	life.add_state("studying", ThrongState.ACTION_WORK, {"kind": "desk", "job_priority": 1})
	folk.behavior = life
	var field := flat.add_sites("field", [at(20, 5)], {"capacity": 9, "work": 0.1})[0]
	flat.add_sites("desk", [at(20, 15)], {"capacity": 9})
	var completions := []
	flat.work_completed_by.connect(func(sites: Variant, ids: Variant) -> void: completions.append([sites[0], ids[0]]))
	var ids := folk.spawn_many([at(2, 2), at(2, 4), at(2, 6), at(2, 8)])
	flat.set_priorities([ids[1]], JSON.parse_string('{"studying": 3}'))
	flat.set_priorities([ids[2]], {"studying": 0, "farming": 0})
	flat.set_timetable([ids[3]], {22.5: "work", 2: "free"})
	flat.step(200)
	same(flat.get_states(ids), PackedStringArray(["farming", "studying", "idle", "idle"]))
	same(Array(flat.get_failures(ids)), [0, 0, ThrongWorld2D.FAILURE_NO_JOB, 0])
	same(flat.get_priorities(ids[1]), {"farming": 2, "studying": 3})
	same(flat.get_timetable(ids[3]), {2.0: "free", 22.5: "work"})
	same(completions[0], [field, ids[0]])
	check('"farming" has priority 0 and is never taken' in flat.explain(ids[2]), flat.explain(ids[2]))
	same(flat.explain(0), "")
	for bad: Array in [[{"framing": 1}, "framing"], [{"farming": 256}, "0 to 255"], [{"farming": 0.5}, "whole number"]]:
		flat.set_priorities(ids, bad[0])
		expect_error(bad[1])
	for bad: Array in [[{25: "work"}, "hour"], [{"noon": "work"}, "use a number"], [{1: 2}, "use a string"]]:
		flat.set_timetable(ids, bad[0])
		expect_error(bad[1])
	same(flat.get_priorities(ids[0]), {"farming": 2, "studying": 1})


func test_an_ignored_option_gets_one_warning() -> void:
	var life := _yard()
	life.add_state("going", ThrongState.ACTION_GO, {"kind": "store", "good": "wood"})
	folk.behavior = life
	flat.step(2)
	expect_error('"going" ignores its good')
	life.cooldown = 2.0
	flat.step(2)


func test_goods_are_dropped_hauled_and_reported_when_their_site_goes() -> void:
	var life := _yard()
	life.add_state("hauling", ThrongState.ACTION_HAUL, {"kind": "ground", "other_kind": "store", "amount": 9})
	life.get_state("hauling").job_priority = 1
	folk.behavior = life
	var store := ThrongSite2D.new()
	store.kind = "store"
	store.accepts = ["wood"]
	store.position = at(20, 5)
	flat.add_child(store)
	var heard := [listen(flat.heaps_appeared), listen(flat.sites_spent), []]
	var note := func(a: Variant, b: Variant, c: Variant, d: Variant) -> void: heard[2] += [a[0], b[0], c[0], d[0]]
	flat.stocks_removed.connect(note)
	var ids := folk.spawn_many([at(2, 2)])
	flat.add_carried(ids, "wood", 4)
	flat.add_carried(ids, "coin", 2)
	same([flat.get_agent_info(ids[0]).goods, flat.get_carried_amounts(ids, "coin")[0]], [{"coin": 2.0, "wood": 4.0}, 2.0])
	flat.drop_goods(ids, "wood")
	flat.step(300)
	check(heard[0].size() == 1 and heard[0] == heard[1], str(heard))
	var id := store.get_site_id()
	store.free()
	flat.step()
	same([heard[2], flat.get_agent_info(ids[0]).goods], [[id, at(20, 5), "wood", 4.0], {"coin": 2.0}])


func test_a_site_node_has_slots_and_a_line_in_pixels() -> void:
	var life := _yard()
	life.states.clear()
	life.add_state("asking", ThrongState.ACTION_WORK, {"kind": "desk"})
	folk.behavior = life
	var desk := ThrongSite2D.new()
	desk.kind = "desk"
	desk.slot_facings = [Vector2.DOWN]
	desk.slots = [Vector2(0, -32)]
	desk.queue_length = 2
	desk.queue_direction = Vector2.LEFT
	desk.position = at(15, 10)
	flat.add_child(desk)
	var ids := folk.spawn_many([at(10, 10), at(6, 10), at(2, 10)])
	flat.step(300)
	check(place_of(ids[0]).distance_to(at(15, 9)) < 12.0 and flat.get_facings(ids)[0].y > 0.9, str(place_of(ids[0])))
	var info := flat.get_site_info(desk.get_site_id())
	same([info.queue, info.slots, flat.get_statuses(ids)[2]], [ids.slice(1), desk.slots, ThrongWorld2D.STATUS_QUEUING])
	for bad: Array in [
		[{"slots": [Vector3.ONE]}, "Vector2"],
		[{"slots": 3}, "use an array"],
		[{"slot_facings": [Vector2.UP, Vector2.UP]}, "1 slots"],
		[{"accepts": "wood"}, "use an array"],
		[{"queue_length": 257}, "queue_length"],
		[{"refill_below": NAN}, "refill_below"],
	]:
		flat.configure_sites([desk.get_site_id()], bad[0])
		expect_error(bad[1])


func test_tiles_give_speeds_which_are_stored_and_follow_a_rebake() -> void:
	flat_stage([], Tiles.METRE)
	var map := TileMapLayer.new()
	map.tile_set = Tiles.make_set()
	for index: int in 300:
		map.set_cell(Vector2i(index % 30, index / 30), 0, Vector2i(Tiles.Kind.ROAD if index < 90 else Tiles.Kind.GRASS, 0))
	ground.cell_size = Tiles.METRE
	ground.add_child(map)
	ground.bake()
	same(ground.get_speed(at(5, 1)), 1.0)
	ground.speed_layer = "speed"
	check(ground.is_bake_stale())
	ground.bake()
	ground.data = ground.data.duplicate()
	same([ground.is_bake_stale(), ground.get_speed(at(5, 2)), ground.get_speed(at(5, 3))], [false, 1.5, 1.0])
	var ids := folk.spawn_many([at(1, 1), at(1, 7)])
	flat.move_each_to(ids, [at(28, 1), at(28, 7)])
	flat.step(120)
	var velocities := flat.get_velocities(ids)
	check(absf(velocities[0].length() / velocities[1].length() - 1.5) < 0.05, str(velocities))
	map.set_cell(Vector2i(5, 2), 0, Vector2i(Tiles.Kind.GRASS, 0))
	map.set_cell(Vector2i(6, 2), 0, Vector2i(Tiles.Kind.MUD, 0))
	ground.rebake_region(Rect2(at(5, 2), Vector2(Tiles.METRE, 0)))
	same([4, 5, 6, 7].map(func(x: int) -> float: return ground.get_speed(at(x, 2))), [1.5, 1.0, 0.4, 1.5])
	ground.terrain_layer = "speed"
	same(ground.bake(), ERR_INVALID_DATA)
	expect_error("whole number")


func test_doors_zones_and_terrains_in_3d_hold_across_a_save() -> void:
	var door := box(Vector3(1, 3, 40), Vector3(0, 1.5, 0))
	door.collision_layer = 2
	stage([door], false)
	level.dynamic_mask = 2
	level.bake()
	level.set_door_open(door, true)
	level.set_door_access(door, 4)
	level.set_region_speed(AABB(Vector3(4, -1, -20), Vector3(2, 2, 40)), 0.5, 3)
	var zone := ThrongZone3D.new()
	zone.position = Vector3(-10, 0, 10)
	zone.access = 8
	zone.speed = 2.0
	world.add_child(zone)
	var ids := group.spawn_many([Vector3(-10, 0, 0), Vector3(-10, 0, 2)])
	world.set_access([ids[0]], 6)
	var saved := world.save_state()
	level.set_door_access(door, 0)
	world.set_access(ids, -1)
	world.load_state(saved)
	same([level.get_door_access(door), world.get_access(ids)], [4, PackedInt64Array([6, 0])])
	same([level.get_terrain(Vector3(5, 0, 0)), level.get_speed(zone.position)], [3, 2.0])
	var far := Vector3(10, 0, 0)
	for mask: int in [0, 4]:
		same(world.is_reachable(position_of(ids[0]), far, 0.4, mask), mask == 4)
	check(group.find_route(position_of(ids[0]), zone.position).is_empty())
	group.access = 8
	check(not group.find_route(position_of(ids[0]), zone.position).is_empty())
	world.move_to(ids, far)
	world.step(600)
	check(position_of(ids[0]).x > 9.0 and position_of(ids[1]).x < 0.0, str(world.get_positions(ids)))
	world.set_access(ids, -2)
	expect_error("mask")
	for bad: Array in [["terrain_costs", {16: 1}, "15"], ["terrain_speeds", {1: 0}, "0.05"], ["access", -1, "access"]]:
		group.set(bad[0], bad[1])
		expect_error(bad[2])
