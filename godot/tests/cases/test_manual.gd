extends "../case.gd"
## Every GDScript example in the README and under docs/ runs with no error, and the tutorials end as they say.

const Rigs := preload("../rigs.gd")

## Pages whose blocks are together one whole script. Each has a test of its own.
const TUTORIALS := ["first-horde", "first-colony"]

## For each other page, a scaffold for each of its blocks in order. It returns the variables that the block takes for
## granted.
var _scaffolds := {
	"README": [_map_and_player],
	"2d": [_nothing],
	"animation": [_knight, _sprites],
	"behavior": [_crowd],
	"co-op": [_crowd, _replicator, _replicator],
	"combat": [_raid, _raid],
	"crowds": [_townsfolk, _squad],
	"enemies": [_arena, _arena, _arena, _arena, _arena, _arena, _arena, _arena],
	"fog": [_screen],
	"from-navigation-agent": [_crowd],
	"ground": [_crowd],
	"hauling": [_crowd],
	"jobs": [_crowd],
	"physics": [_ball, _ray],
	"real-time": [_crowd],
	"routes": [_squad],
	"saves": [_crowd, _crowd],
	"sites": [_crowd],
}
## Keeps the scene that stands in for res://knight.glb in the resource cache.
var _scene := PackedScene.new()


func test_every_example_runs() -> void:
	var pages := Array(DirAccess.get_files_at(_root().path_join("docs")))
	pages = pages.filter(func(file: String) -> bool: return file.ends_with(".md"))
	pages = ["README"] + pages.map(func(file: String) -> String: return file.get_basename())
	check(_scaffolds.keys().all(pages.has), "a page that has scaffolds is gone")
	for page: String in pages.filter(func(page: String) -> bool: return page not in TUTORIALS):
		var blocks := _blocks(page)
		var scaffolds: Array = _scaffolds.get(page, [])
		var counts := [page, blocks.size(), scaffolds.size()]
		check(blocks.size() == scaffolds.size(), "%s has %d examples and %d scaffolds" % counts)
		for index: int in mini(blocks.size(), scaffolds.size()):
			await _run(blocks[index], await scaffolds[index].call())
			check(errors.is_empty(), "example %d of %s: %s" % [index + 1, page, errors])
			errors.clear()
	for file: String in ["user://slot_1.sav", "user://match.rpl"]:
		same(DirAccess.remove_absolute(file), OK)


func test_the_first_horde_chases_the_player() -> void:
	var game := _start("\n\n".join(_blocks("first-horde")))
	world = game.world
	same(world.get_agent_count(), 2000)
	check(world.query_radius(game.player.position, 8.0).size() < 100)
	Input.action_press("ui_right")
	await frames(60)
	Input.action_release("ui_right")
	check(game.player.position.x > 7.0, "the player runs")
	world.step(600)
	var near := world.query_radius(game.player.position, 8.0).size()
	check(near > 200, "%d are near" % near)
	check(world.find_route(Vector3(0, 0, -12), Vector3.ZERO).size() > 2, "the wall is in the way")
	Input.action_press("ui_accept")
	await frames(3)
	Input.action_release("ui_accept")
	check(world.get_agent_count() < 1950, "the blast leaves %d" % world.get_agent_count())


func test_the_first_colony_works_eats_and_sleeps() -> void:
	var game := _start("\n\n".join(_blocks("first-colony")))
	var village: ThrongWorld2D = game.world
	var farmers: ThrongGroup2D = game.farmers
	var hour := roundi(village.day_length / 24.0 * village.tick_rate)
	village.step(4 * hour)
	await frames(2)
	check("40 at work" in game.label.text, game.label.text)
	check(0 not in village.get_homes(farmers.get_agents()), "all have homes")
	village.step(18 * hour)
	same(farmers.count_agents("sleeping"), 40)
	village.step(24 * hour)
	same(farmers.count_agents("", "", "food", "starving"), 0)
	check(village.get_stocks([game.store], "food")[0] > 100.0, "they grow more than they eat")


func test_the_production_chain_fills_its_counter() -> void:
	var variables := _crowd()
	world.tick_rate = 20
	_start(_as_script(_blocks("hauling")[0], variables), variables)
	world.step(20 * 300)
	var bread := world.get_stocks(world.get_sites("counter"), "bread")[0]
	check(bread >= 10.0 and bread <= 20.0, "%d loaves" % bread)


func test_each_recipe_for_an_enemy_does_what_it_says() -> void:
	var recipes := _blocks("enemies")
	var wall := box(Vector3(40, 4, 1), Vector3(0, 2, 4))
	var piler := await _fight(recipes[0], 300, [wall])
	check(piler.damage > 0.0 and piler.highest > 4.0, str(piler))
	var leaper := await _fight(recipes[1], 1)
	check(leaper.damage > 0.0 and leaper.landings > 0 and leaper.highest > 1.0, str(leaper))
	var kiter := await _fight(recipes[2], 1)
	check(kiter.damage > 0.0 and kiter.nearest > 6.0, str(kiter))
	var exploder := await _fight(recipes[3], 1)
	check(exploder.damage > 30.0 and exploder.left == 0, str(exploder))
	var boss := await _fight(recipes[4], 0)
	check(boss.damage > 0.0 and boss.landings > 0 and boss.highest == 0.0, str(boss))


func test_a_guard_on_patrol_goes_to_a_noise_and_back() -> void:
	var variables := _arena([])
	variables.target.enabled = false
	_start(_as_script(_blocks("enemies")[6], variables), variables)
	var ids := group.spawn_many([variables.lair])
	world.step(120)
	var noise: Vector3 = variables.lair + Vector3(0, 0, 8)
	world.make_noise(noise, 30.0)
	var nearest := INF
	for moment: int in 100:
		world.step(12)
		nearest = minf(nearest, world.get_positions(ids)[0].distance_to(noise))
	check(nearest < 2.0, str(nearest))
	same(world.get_states(ids)[0], "patrolling")
	check(world.get_positions(ids)[0].distance_to(noise) > 7.0, "it is on its round again")


## Runs [param recipe], lets [param count] more of its enemies go for a player, and sums up half a minute.
func _fight(recipe: String, count: int, walls: Array[Node] = []) -> Dictionary:
	var variables := _arena(walls)
	_start(_as_script(recipe, variables), variables)
	var figures := {"damage": 0.0, "landings": 0, "highest": 0.0, "nearest": INF}
	variables.target.attacked.connect(func(damage: float, _by: Variant, _each: Variant) -> void: figures.damage += damage)
	world.agents_landed.connect(func(_ids: Variant, _at: Variant) -> void: figures.landings += 1)
	group.spawn_many(range(count).map(func(i: int) -> Vector3: return Vector3(i % 20 - 10, 0, -3 - floori(i / 20.0))))
	for moment: int in 300:
		world.step(6)
		for place: Vector3 in world.get_positions(group.get_agents()):
			figures.highest = maxf(figures.highest, place.y)
			figures.nearest = minf(figures.nearest, place.distance_to(variables.target.position))
	figures.left = group.get_agent_count()
	for child: Node in get_children():
		child.free()
	await frames(1)
	return figures


func _root() -> String:
	return ProjectSettings.globalize_path("res://").path_join("..").simplify_path()


func _blocks(page: String) -> PackedStringArray:
	var path := _root().path_join("README.md" if page == "README" else "docs/%s.md" % page)
	var pieces := Array(FileAccess.get_file_as_string(path).replace("\r", "").split("```gdscript").slice(1))
	return pieces.map(func(piece: String) -> String: return piece.get_slice("```", 0))


## Adds a node with the script [param source] and with [param variables] set. Null if that does not compile.
func _start(source: String, variables := {}) -> Node:
	var script := GDScript.new()
	script.source_code = source
	if script.reload() != OK:
		return null
	var node: Node = script.new()
	for variable: String in variables:
		node.set(variable, variables[variable])
	add_child(node)
	return node


func _as_script(block: String, variables: Dictionary) -> String:
	var source := "extends Node3D\n"
	for variable: String in variables:
		var value: Variant = variables[variable]
		source += "var %s: %s\n" % [variable, value.get_class() if value is Object else type_string(typeof(value))]
	return source + "func _ready() -> void:" + block.indent("\t")


## Runs [param block] as a node's `_ready`, lets the world run on, and clears the stage.
func _run(block: String, variables: Dictionary) -> void:
	_start(_as_script(block, variables), variables)
	if world:
		world.auto_step = true
	await frames(10)
	for child: Node in get_children():
		child.free()
	world = null


func _nothing() -> Dictionary:
	return {}


func _body(body: PhysicsBody3D, position: Vector3) -> PhysicsBody3D:
	var collider := CollisionShape3D.new()
	collider.shape = SphereShape3D.new()
	body.position = position
	body.add_child(collider)
	add_child(body)
	return body


func _map_and_player() -> Dictionary:
	return {"map": box(Vector3(150, 1, 150), Vector3(0, -0.5, 0)), "player": _body(CharacterBody3D.new(), Vector3.ZERO)}


func _crowd() -> Dictionary:
	stage()
	var points := level.get_random_points(20)
	group.spawn_many(points)
	var player := _body(CharacterBody3D.new(), Vector3.UP)
	return {"world": world, "level": level, "group": group, "zombies": group, "player": player, "points": points}


func _knight() -> Dictionary:
	var rig := Rigs.lopsided()
	var player: AnimationPlayer = rig.find_children("*", "AnimationPlayer", true, false)[0]
	var library := player.get_animation_library("")
	for clip: String in ["Idle", "Running_A", "Death_A"]:
		library.add_animation(clip, player.get_animation(player.get_animation_list()[0]).duplicate())
	for node: Node in rig.find_children("*", "", true, false):
		node.owner = rig
	_scene.pack(rig)
	_scene.take_over_path("res://knight.glb")
	rig.free()
	return _crowd()


func _sprites() -> Dictionary:
	var picture := ImageTexture.create_from_image(Image.create_empty(8, 8, false, Image.FORMAT_RGBA8))
	var variables := {"world": ThrongWorld2D.new(), "folk": ThrongGroup2D.new()}
	variables.world.add_child(variables.folk)
	add_child(variables.world)
	variables.folk.spawn(Vector2.ZERO)
	return variables.merged({"straw_hat": picture, "helmet": picture, "logs": picture})


func _replicator() -> Dictionary:
	var variables := _crowd().merged({"replicator": ThrongReplicator.new()})
	world.add_child(variables.replicator)
	return variables


func _raid() -> Dictionary:
	var variables := _crowd()
	variables.merge({"raiders": group, "guards": ThrongGroup3D.new(), "arrows": ThrongProjectiles3D.new()})
	variables.merge({"target": add_target(Vector3.ZERO), "gate": variables.player, "health": 100.0})
	world.add_child(variables.guards)
	world.add_child(variables.arrows)
	variables.guards.spawn(Vector3(5, 0, 5))
	return variables


func _ball() -> Dictionary:
	return _crowd().merged({"ball": _body(RigidBody3D.new(), Vector3(3, 1, 0))})


## The ray meets an agent's body.
func _ray() -> Dictionary:
	stage()
	var bodies := ThrongBodies3D.new()
	world.add_child(bodies)
	bodies.lend([group.spawn(Vector3.ZERO)])
	world.auto_step = true
	await frames(5)
	var query := PhysicsRayQueryParameters3D.create(Vector3(-5, 1, 0), Vector3(5, 1, 0))
	same(world.get_world_3d().direct_space_state.intersect_ray(query).get("collider"), bodies)
	return {"world": world, "bodies": bodies, "query": query}


func _townsfolk() -> Dictionary:
	_crowd()
	return {"townsfolk": group}


func _squad() -> Dictionary:
	var variables := _crowd()
	return variables.merged({"squad": group.get_agents(), "gate": Vector3(10, 0, 0), "keep": Vector3(10, 0, 10)})


func _arena(walls: Array[Node] = []) -> Dictionary:
	stage(walls)
	var variables := {"world": world, "enemies": group, "allies": ThrongGroup3D.new(), "lair": Vector3(0, 0, -10)}
	variables.merge({"spit": ThrongProjectiles3D.new(), "target": add_target(Vector3(0, 0, 12))})
	world.add_child(variables.allies)
	world.add_child(variables.spit)
	return variables


func _screen() -> Dictionary:
	var variables := _crowd().merged({"ground": ShaderMaterial.new(), "minimap": TextureRect.new()})
	add_child(variables.minimap)
	return variables
