extends Node2D
## One survivor against 20,000 enemies, with no script running for any of them.
##
## After `--` it takes `--agents N` and `--screenshot FILE`. With no display, or for a screenshot, it plays a scripted
## run and quits.

const Arena := preload("arena.gd")
const Art := preload("art.gd")
const Flashes := preload("flashes.gd")
const Hud := preload("hud.gd")
const Player := preload("player.gd")
const Scripted := preload("../common/scripted.gd")
const Swarm := preload("swarm.gd")
const Upgrades := preload("upgrades.gd")
const Weapons := preload("weapons.gd")

const ENEMIES := 20_000
const SCRIPTED_SECONDS := 40

var world := ThrongWorld2D.new()
var level := ThrongLevel2D.new()
var player := Player.new(level)
var hud := Hud.new(player)

var _flashes := Flashes.new()
var _weapons := Weapons.new(world, player, _flashes)
var _swarm: Swarm
var _upgrades: Upgrades
var _paused := false


func _ready() -> void:
	RenderingServer.set_default_clear_color(Art.OUTLINE)
	texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST
	# A larger window must not show more of the moor, since enemies spawn just out of sight.
	get_window().content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS
	var count := Scripted.option("--agents", str(ENEMIES)).to_int()
	var arena := Arena.new()
	var layer := CanvasLayer.new()
	_swarm = Swarm.new(world, player.target, count)
	_upgrades = Upgrades.new(player, _weapons, _swarm, 1 if Scripted.is_wanted() else randi())
	hud.cards = _upgrades.offered
	player.position = Arena.MIDDLE
	world.tick_rate = 30
	world.background_ticks = true
	world.y_sort_enabled = true
	arena.z_index = -2
	_flashes.z_index = 1
	_weapons.z_index = 1
	world.max_agents = maxi(world.max_agents, 2 * count)
	world.agents_died.connect(_on_agents_died)
	for node: Node in [level, arena, _swarm, _flashes, _weapons, player]:
		world.add_child(node)
	layer.add_child(hud)
	add_child(world)
	add_child(layer)
	level.set_grid(Vector2i.ONE * Arena.SIDE, arena.costs())
	_swarm.start()
	if Scripted.is_wanted():
		get_tree().quit(0 if await _play_script() and Scripted.check_save(self) else 1)


func _process(delta: float) -> void:
	world.paused = _paused or player.health <= 0.0 or not _upgrades.offered.is_empty()
	if world.auto_step and not world.paused:
		# The world drops time in a slow frame, and so must the player.
		_advance(Player.wish(), minf(delta, float(world.max_ticks_per_frame) / world.tick_rate))
	var figures := [_swarm.get_enemy_count(), _swarm.strength + 1, world.get_stats().tick_ms]
	hud.figures = "%d enemies, wave %d    Tick %.1f ms" % figures
	if world.auto_step:
		hud.figures += "    %d FPS" % Engine.get_frames_per_second()


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var key := (event as InputEventKey).physical_keycode
	if key == KEY_R:
		get_tree().reload_current_scene()
	elif key == KEY_P:
		_paused = not _paused
	elif key >= KEY_1 and key < KEY_1 + _upgrades.offered.size():
		_upgrades.choose(key - KEY_1)


## Plays [param delta] seconds of all but the world, with the player walking along [param way].
func _advance(way: Vector2, delta: float) -> void:
	hud.seconds += delta
	player.advance(way, delta)
	_flashes.advance(delta)
	_weapons.advance(delta)
	_swarm.advance(delta)
	if player.experience >= player.rank_cost():
		player.rank_up()
		_upgrades.offer()


func _on_agents_died(ids: PackedInt64Array, _positions: PackedVector2Array, _sources: PackedInt64Array) -> void:
	hud.kills += ids.size()


func _is_worth_a_picture() -> bool:
	return _flashes.get_count() > _weapons.bomb_count or hud.seconds > SCRIPTED_SECONDS + 5


## Stands unarmed until the swarm has drawn blood, then fights in circles and takes the first upgrade of each level.
## Returns whether anything was killed.
func _play_script() -> bool:
	world.auto_step = false
	_weapons.enabled = false
	await get_tree().process_frame
	var attackers: Dictionary[int, bool] = {}
	player.target.attacked.connect(
		func(_damage: float, sources: PackedInt64Array, _amounts: PackedFloat32Array) -> void:
			var groups := world.get_agent_groups(sources)
			for hit: int in sources.size():
				if groups[hit] and groups[hit].attack_kind != ThrongGroup2D.ATTACK_PROJECTILE:
					attackers[sources[hit]] = true
	)
	var first := InputEventKey.new()
	first.physical_keycode = KEY_1
	first.pressed = true
	var times := PackedFloat64Array()
	while player.health > 0.0 and (hud.seconds < SCRIPTED_SECONDS or not _is_worth_a_picture()):
		_weapons.enabled = _weapons.enabled or player.health < 0.7 * player.max_health or hud.seconds > 25.0
		var way := Vector2.from_angle(hud.seconds * 0.9) if _weapons.enabled else Vector2.ZERO
		_advance(way, 1.0 / world.tick_rate)
		if _upgrades.offered:
			get_viewport().push_input(first)
		# No frame passes, so the camera must be told to follow.
		player.camera.force_update_scroll()
		world.step()
		times.append(world.get_stats().tick_ms)
	print("agents: %d" % _swarm.get_enemy_count())
	print("arrivals: %d enemies reached and hit the player" % attackers.size())
	print("killed: %d; level: %d; health: %d after %d s" % [hud.kills, player.rank, ceili(player.health), hud.seconds])
	Scripted.print_times(times)
	return hud.kills > 0 and await Scripted.take_screenshot(self)
