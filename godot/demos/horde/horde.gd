extends Node3D
## A horde hunts the player through a generated town, or through a level from a file.
##
## After `--` it takes `--agents N`, `--level FILE`, `--character FILE` and `--screenshot FILE`. With no display, or for
## a screenshot, it plays a scripted run and quits. For co-op see party.gd.

const Ball := preload("ball.gd")
const CharacterFile := preload("character_file.gd")
const Enemies := preload("enemies.gd")
const Hud := preload("hud.gd")
const Layers := preload("layers.gd")
const LevelFile := preload("level_file.gd")
const Party := preload("party.gd")
const Player := preload("player.gd")
const Referee := preload("referee.gd")
const Scenery := preload("scenery.gd")
const Scripted := preload("../common/scripted.gd")
const Tints := preload("../common/tints.gd")
const Town := preload("town.gd")
const Visit := preload("visit.gd")

const TICK_RATE := 20
const PHYSICS_STEPS_PER_TICK := 3
const AGENTS_IN_TOWN := 100_000
const AGENTS_IN_FILE := 500
const FLOOR_PER_AGENT := 2.0
const BLAST_RADIUS := 9.0
## An agent has arrived if it stands on this many square metres of floor nearest to the player by route.
const NEAR_AREA := 500.0
const VIEWS: PackedStringArray = ["Solids", "Floors", "Walls", "Doors", "Sight grid", "Flight grid", "Field", "Sectors"]
const TINTS: PackedColorArray = [
	Color(1.0, 1.0, 1.0),
	Color(1.05, 0.8, 0.65),
	Color(0.65, 0.85, 1.05),
	Color(0.7, 0.9, 0.65),
	Color(1.05, 1.0, 0.65),
	Color(0.65, 0.65, 0.7),
]

var world := ThrongWorld3D.new()
var level := ThrongLevel3D.new()
var player := Player.new()
var hud := Hud.new(world, player)

var _groups := Enemies.make_groups()
var _ball := Ball.new()
var _bodies := ThrongBodies3D.new()
var _debug := ThrongDebug3D.new()
var _party := Party.new(world, player)
var _scenery := Scenery.new()
var _town: Town
var _respawns := 0


func _ready() -> void:
	world.tick_rate = TICK_RATE
	world.background_ticks = true
	for node: Node in [world, _scenery, hud, player, _ball, _party]:
		add_child(node)
	world.add_child(level)
	for group: ThrongGroup3D in _groups:
		world.add_child(group)
	_arm()
	_dress()
	_bodies.max_count = 160
	_bodies.collision_layer = Layers.AGENTS
	_bodies.collision_mask = Layers.MOVERS
	world.add_child(_bodies)
	player.died.connect(_on_player_died)
	player.add_child(_debug)
	_debug.level = level
	_debug.group = _groups[0]
	_debug.hide()
	world.agents_died.connect(_on_agents_died)

	var file := Scripted.option("--level")
	var count := Scripted.option("--agents", str(AGENTS_IN_FILE if file else AGENTS_IN_TOWN)).to_int()
	world.max_agents = maxi(world.max_agents, count)
	if not (_party.open() and _load_character() and (_load_file(file, count) if file else _build_town(count))):
		get_tree().quit(1)
		return
	if _party.is_on():
		_play_together()
		return
	_place_ball()
	if Scripted.is_wanted():
		get_tree().quit(0 if await _play_script() and Scripted.check_save(self) else 1)


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var key := event as InputEventKey
	var button := event as InputEventMouseButton
	if (key and key.physical_keycode == KEY_F) or (button and button.button_index == MOUSE_BUTTON_LEFT):
		blast()
	elif key and key.physical_keycode == KEY_B and _ball:
		_ball.bowl(player.position, player.get_heading())
	elif key and key.physical_keycode == KEY_P and world.is_authority():
		world.paused = not world.paused
	elif key and key.physical_keycode == KEY_V:
		var next := _debug.view + 1 if _debug.visible else 0
		_debug.visible = next < VIEWS.size()
		_debug.view = next % VIEWS.size()
		hud.debug_view = VIEWS[next] if _debug.visible else ""


func blast() -> void:
	if not _party.can_act():
		return
	world.damage_radius(player.position, BLAST_RADIUS, 220.0)
	world.apply_radial_impulse(player.position, BLAST_RADIUS * 1.5, 22.0, 14.0)
	if _ball:
		_ball.blow_away(player.position, BLAST_RADIUS * 1.5)
	_flash.rpc(player.position)


@rpc("any_peer", "call_local")
func _flash(center: Vector3) -> void:
	_scenery.flash(center, BLAST_RADIUS)


## Shamblers swing, crawlers bite harder and more slowly, and bats nip whatever they touch.
func _arm() -> void:
	var kinds: Array[int] = [ThrongGroup3D.ATTACK_MELEE, ThrongGroup3D.ATTACK_MELEE, ThrongGroup3D.ATTACK_CONTACT]
	for kind: int in _groups.size():
		_groups[kind].attack_kind = kinds[kind]
		_groups[kind].attack_damage = [1.0, 3.0, 0.3][kind]
		_groups[kind].attack_cooldown = [0.9, 1.5, 1.0][kind]


func _dress() -> void:
	for group: ThrongGroup3D in _groups:
		group.health_bars = ThrongGroup3D.BARS_HURT
		group.bar_width = 0.5
		group.bar_height = 0.06
		group.flash_color = Color(1.0, 0.85, 0.6)
		group.flash_time = 0.3
		group.corpse_time = 4.0
		group.occlusion = true


## Gives the walkers the character that `--character` names, if any. Returns false if that failed.
func _load_character() -> bool:
	var path := Scripted.option("--character")
	if path.is_empty():
		return true
	var file := CharacterFile.new()
	var model := file.load_model(path, _groups[0].height)
	if model == null:
		printerr(file.error)
		return false
	_groups[0].model = model
	_groups[0].detail_distances = [15.0, 40.0]
	print("character: %d vertices; clips: %s" % [model.get_bake_info().vertices, ", ".join(model.get_clip_names())])
	return true


func _spawn(points: PackedVector3Array) -> void:
	if world.is_authority():
		_tint(Enemies.spawn(_groups if _town else _groups.slice(0, 1), points))


func _tint(ids: PackedInt64Array) -> void:
	Tints.scatter(world, ids, TINTS)


func _build_town(count: int) -> bool:
	_town = Town.new(count * FLOOR_PER_AGENT)
	level.add_child(_town)
	level.cell_size = Town.CELL_SIZE
	level.memory_limit = 8192
	if level.bake() != OK:
		return false
	player.position = _town.round_the_block(_town.lots >> 1, _town.lots >> 1, 0.0)
	for group: ThrongGroup3D in _groups:
		group.cast_shadow = count <= 30_000
	_spawn(level.get_random_points(count))
	return true


func _load_file(path: String, count: int) -> bool:
	var file := LevelFile.new()
	var map := file.load_level(path)
	if map == null:
		printerr(file.error)
		return false
	level.add_child(map)
	if level.bake() != OK:
		return false
	player.position = level.get_random_points(1, 1)[0]
	_spawn(level.get_random_points(count))
	return true


## The ball starts near the player, where there is room for it if there is any.
func _place_ball() -> void:
	_ball.drop_at(player.position + Vector3.UP * 3.0)
	await get_tree().physics_frame
	var points := Array(_groups[0].get_spawn_points(player.position, 64, 8.0, 14.0, false))
	var roomy := points.filter(_ball.fits_at)
	if roomy:
		_ball.drop_at(roomy[0])


## The dead come back somewhere else, so that the horde keeps its size.
func _on_agents_died(ids: PackedInt64Array, _positions: PackedVector3Array, _sources: PackedInt64Array) -> void:
	if hud:
		hud.kills += ids.size()
	_respawns += 1
	_spawn(level.get_random_points(ids.size(), _respawns))


## The player starts again somewhere else, except in a scripted run, which counts who gets to one place.
func _on_player_died() -> void:
	hud.deaths += 1
	if not Scripted.is_wanted():
		player.position = level.get_random_points(1, -hud.deaths)[0]


## There is no ball in co-op, since each peer's physics would roll it another way.
func _play_together() -> void:
	_ball.free()
	_ball = null
	hud.party = _party
	_party.replicator.agents_added.connect(_tint)
	_party.replicator.world_loaded.connect(func() -> void: _tint(world.get_agents()))
	_party.begin()
	if _party.is_dedicated():
		hud.free()
		player.free()
		hud = null
		player = null
	elif Scripted.is_wanted() and world.is_authority():
		get_tree().quit(0 if await Scripted.take_screenshot(self) else 1)
	elif Scripted.is_wanted():
		var visit := Visit.new(world, player, _party)
		add_child(visit)
		get_tree().quit(0 if await visit.play(blast) else 1)


## Lets physics run at [param factor] times its speed, in steps of the usual length. Above 1 nothing is drawn.
func _hurry(factor: int) -> void:
	Engine.time_scale = factor
	Engine.physics_ticks_per_second = factor * TICK_RATE * PHYSICS_STEPS_PER_TICK
	RenderingServer.render_loop_enabled = factor == 1


## In the town the player runs, sets off a blast, stands, and bowls the ball. In a file's level the player stands for
## two minutes, and physics does not run. Returns whether the run was sound.
func _play_script() -> bool:
	world.auto_step = false
	player.set_physics_process(false)
	_ball.freeze = _town == null
	_ball.prop.enabled = _town != null
	await get_tree().physics_frame
	await get_tree().physics_frame
	var watched := PackedInt64Array() if _town else world.get_agents().slice(0, 2000)
	var referee := Referee.new(world, level, watched)
	var times := PackedFloat64Array()
	var rolled := 0.0
	_hurry(8)
	for tick: int in (15 if _town else 120) * world.tick_rate:
		if _town and tick <= 4 * world.tick_rate:
			player.position = _town.round_the_block(_town.lots >> 1, _town.lots >> 1, 20.0 - 5.0 * tick / world.tick_rate)
		if _town and tick == 9 * world.tick_rate:
			blast()
		if _town and tick == int(14.5 * world.tick_rate):
			_ball.bowl(player.position, Vector3.BACK)
		if _town:
			for step: int in PHYSICS_STEPS_PER_TICK:
				await get_tree().physics_frame
			rolled += _ball.linear_velocity.length() / world.tick_rate if tick < 9 * world.tick_rate else 0.0
		world.step()
		referee.watch()
		if world.get_stats().active > 0:
			times.append(world.get_stats().tick_ms)
	times.append(world.get_stats().tick_ms)
	_hurry(1)
	_ball.freeze = true

	var arrivals := referee.count_near(world.get_positions(world.get_agents()), player.position, NEAR_AREA)
	print("agents: %d" % world.get_agent_count())
	print("arrivals: %d on the %d m² of floor nearest the player by route" % [arrivals, NEAR_AREA])
	print("killed: %d" % hud.kills if _town else "in a wall or out of the level: %d" % referee.faults)
	print("player: %d health, %d deaths" % [ceili(player.health), hud.deaths])
	if _town:
		print("ball: rolled %.1f m by the crowd; %d agents have bodies" % [rolled, _bodies.get_agents().size()])
	Scripted.print_times(times)
	if _town and Scripted.option("--screenshot"):
		_stage_picture()
	return referee.faults == 0 and await Scripted.take_screenshot(self)


## The player gets clear down the street, and the camera looks back at the horde as it follows.
func _stage_picture() -> void:
	var end := minf(player.position.x + 55.0, _town.crossing(_town.lots, 0).x - 9.0)
	player.position.x = end - 13.0
	world.step(4 * world.tick_rate)
	player.position.x = end
	world.damage_radius(player.position, 0.9 * BLAST_RADIUS, 220.0)
	world.step(world.tick_rate)
	player.show_running(Vector3.RIGHT)
	player.distance = 6.5
	player.pitch = -0.3
	player.yaw = 1.4
