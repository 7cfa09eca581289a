extends Node2D
## Thousands cross a maze, each to a goal of its own, while the player draws walls in their way.
##
## After `--` it takes `--agents N` and `--screenshot FILE`. With no display, or for a screenshot, it plays a scripted
## run and quits.

const Plan := preload("plan.gd")
const Runners := preload("runners.gd")
const Scripted := preload("../common/scripted.gd")

const AGENTS := 3000
const SIZE := Vector2i(257, 129)
const CELL := 5.0
const WALL := Color("8794ab")
const KEYS := "Left drag: draw walls   Right drag: erase   S: sectors   R: cached routes   P: pause"
const COLORS: Array[Color] = [Color("ff6b57"), Color("4cd0ff"), Color("8dff70")]

var world := ThrongWorld2D.new()
var level := ThrongLevel2D.new()

var _groups: Array[ThrongGroup2D] = []
var _sectors := ThrongDebug2D.new()
var _routes := ThrongDebug2D.new()
var _walls := Image.create_empty(SIZE.x, SIZE.y, false, Image.FORMAT_RGBA8)
var _picture := Sprite2D.new()
var _hud := Label.new()
## Where agents are sent, in turn.
var _goals := PackedVector2Array()
var _sent := 0
var _arrivals := 0


func _ready() -> void:
	RenderingServer.set_default_clear_color(Color("10141c"))
	texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST
	world.tick_rate = 30
	world.background_ticks = true
	world.y_sort_enabled = true
	world.pixels_per_unit = CELL
	level.cell_size = CELL
	level.position = Vector2(-2, 72)
	for node: Node in [level, _sectors, _routes]:
		world.add_child(node)
	for kind: int in COLORS.size():
		var group := ThrongGroup2D.new()
		Runners.dress(group)
		group.radius = 0.3 * CELL
		group.speed = (5.0 + kind) * CELL
		group.imperfection = 0.1
		_groups.append(group)
		world.add_child(group)
	add_child(world)
	var costs := Plan.make(SIZE)
	level.set_grid(SIZE, costs)
	_show(costs)

	var count := Scripted.option("--agents", str(AGENTS)).to_int()
	world.max_agents = maxi(world.max_agents, count)
	_goals = level.get_random_points(20_000, 99)
	for index: int in _groups.size():
		var ids := _groups[index].spawn_many(level.get_random_points(floori((count + index) / 3.0), index))
		world.set_tints(ids, [COLORS[index]])
		_send(ids)
	world.agents_arrived.connect(_on_agents_arrived)
	world.agents_failed.connect(_on_agents_failed)
	if Scripted.is_wanted():
		get_tree().quit(0 if await _play_script() and Scripted.check_save(self) else 1)


func _process(_delta: float) -> void:
	var stats := world.get_stats()
	var counts := [world.get_agent_count(), _arrivals, stats.tick_ms, stats.route_ms]
	var routes := [stats.routes_searched, stats.routes_shared, stats.routes_cached, stats.routes_waiting]
	var lines: PackedStringArray = [
		"%d agents, %d arrivals. Tick %.1f ms, of which routes %.1f." % counts,
		"Routes: %d searched, %d shared, %d in the cache, %d waiting." % routes,
	]
	_hud.text = " ".join(lines) + "\n" + KEYS


func _unhandled_input(event: InputEvent) -> void:
	var mouse := event as InputEventMouse
	var key := event as InputEventKey
	if mouse and mouse.button_mask & (MOUSE_BUTTON_MASK_LEFT | MOUSE_BUTTON_MASK_RIGHT):
		var moved: Vector2 = (mouse as InputEventMouseMotion).relative if mouse is InputEventMouseMotion else Vector2.ZERO
		draw_wall(mouse.position - moved, mouse.position, mouse.button_mask & MOUSE_BUTTON_MASK_LEFT != 0)
	elif key and key.pressed and not key.echo:
		_sectors.visible = _sectors.visible != (key.physical_keycode == KEY_S)
		_routes.visible = _routes.visible != (key.physical_keycode == KEY_R)
		world.paused = world.paused != (key.physical_keycode == KEY_P)


## Draws or erases a stroke two cells wide, in one edit.
func draw_wall(from: Vector2, to: Vector2, solid: bool) -> void:
	var cells: Array[Vector2i] = []
	var steps := ceili(from.distance_to(to) / CELL) + 1
	for step: int in steps + 1:
		for beside: Vector2i in [Vector2i.ZERO, Vector2i.RIGHT, Vector2i.DOWN, Vector2i.ONE]:
			var cell := level.get_cell_at(from.lerp(to, float(step) / steps)) + beside
			if Rect2i(Vector2i.ZERO, SIZE).has_point(cell):
				cells.append(cell)
				_walls.set_pixelv(cell, WALL if solid else Color.TRANSPARENT)
	level.set_cells_cost(cells, 0 if solid else 1)
	(_picture.texture as ImageTexture).update(_walls)


func _show(costs: PackedByteArray) -> void:
	for index: int in costs.size():
		_walls.set_pixel(index % SIZE.x, floori(float(index) / SIZE.x), Color.TRANSPARENT if costs[index] else WALL)
	_picture.texture = ImageTexture.create_from_image(_walls)
	_picture.centered = false
	_picture.scale = Vector2.ONE * CELL
	level.add_child(_picture)
	for debug: ThrongDebug2D in [_sectors, _routes]:
		debug.group = _groups[0]
		debug.radius = SIZE.x * CELL
	_sectors.view = ThrongDebug2D.VIEW_SECTORS
	_sectors.modulate.a = 0.22
	_routes.view = ThrongDebug2D.VIEW_ROUTES
	_routes.modulate.a = 0.3
	_hud.position = Vector2(14, 10)
	add_child(_hud)


func _send(ids: PackedInt64Array) -> void:
	var goals := PackedVector2Array()
	for index: int in ids.size():
		goals.append(_goals[(_sent + index) % _goals.size()])
	_sent += ids.size()
	world.move_each_to(ids, goals, CELL)


func _on_agents_arrived(ids: PackedInt64Array) -> void:
	_arrivals += ids.size()
	world.play_clip(ids, "cheer")
	world.flash(ids)
	_send(ids)


func _on_agents_failed(ids: PackedInt64Array, _reasons: PackedInt32Array) -> void:
	_send(ids)


## For a minute, draws a wall with the mouse every four seconds. Returns whether nobody was ever in one.
func _play_script() -> bool:
	world.auto_step = false
	await get_tree().process_frame
	var times := PackedFloat64Array()
	var faults := 0
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for tick: int in 60 * world.tick_rate:
		if tick % (4 * world.tick_rate) == 0:
			var stroke := InputEventMouseMotion.new()
			stroke.button_mask = MOUSE_BUTTON_MASK_LEFT
			stroke.position = _goals[tick]
			stroke.relative = Vector2.from_angle(random.randf() * TAU) * 14.0 * CELL
			get_viewport().push_input(stroke, true)
			faults += int(level.get_cost(stroke.position) != 0)
		world.step()
		times.append(world.get_stats().tick_ms)
		if tick % world.tick_rate == 0:
			for at: Vector2 in world.get_positions(world.get_agents()):
				faults += int(_walls.get_pixelv(level.get_cell_at(at)).a > 0.0)
	print("agents: %d" % world.get_agent_count())
	print("arrivals: %d" % _arrivals)
	print("in a wall: %d" % faults)
	Scripted.print_times(times)
	return faults == 0 and await Scripted.take_screenshot(self)
