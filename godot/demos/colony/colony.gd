extends Node2D
## Villages of farmers, woodcutters and scholars live their days, and guards and towers fight off raiders, with no
## script running for any of them.
##
## After `--` it takes `--agents N` and `--screenshot FILE`. With no display, or for a screenshot, it plays a scripted
## run and quits.

const Art := preload("art.gd")
const Defences := preload("defences.gd")
const Inspector := preload("inspector.gd")
const Raids := preload("raids.gd")
const Scripted := preload("../common/scripted.gd")
const Tints := preload("../common/tints.gd")
const Trades := preload("trades.gd")
const Villages := preload("villages.gd")

const FARMERS := 10_000
const WOODCUTTERS := 12
const SPEEDS := {KEY_0: 0.0, KEY_1: 1.0, KEY_2: 3.0, KEY_3: 10.0}
const NIGHT := Color(0.3, 0.35, 0.6)
const TINTS: PackedColorArray = [Color.WHITE, Color(1.0, 0.85, 0.7), Color(0.8, 0.95, 0.8), Color(0.85, 0.78, 0.85)]
const KEYS := "Click: inspect   Right drag: walls (Shift: erase)   WASD, wheel: look   "
const TIME_KEYS := "0 to 3: speed   N: next morning   R: raid"

var world := ThrongWorld2D.new()
var level := ThrongLevel2D.new()

var _groups: Array[ThrongGroup2D] = [Trades.farmers(), Trades.woodcutters(), Trades.scholars()]
var _villages := Villages.new(world)
var _defences := Defences.new(world)
var _raids := Raids.new(world)
var _inspector := Inspector.new(world)
var _camera := Camera2D.new()
var _daylight := CanvasModulate.new()
var _summary := Label.new()
var _details := Label.new()
var _walls := TileMapLayer.new()
var _discoveries := 0
var _shown_frame := -1


func _ready() -> void:
	RenderingServer.set_default_clear_color(Color("5d8a4a"))
	texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST
	world.pixels_per_unit = Villages.METRE
	world.y_sort_enabled = true
	_walls.z_index = -1
	world.tick_rate = 20
	world.background_ticks = true
	world.ticked.connect(_on_ticked)
	world.day_length = 480.0
	level.cell_size = Villages.METRE
	for node: Node in [level, _villages, _walls] + _groups + [_raids, _defences, _inspector]:
		world.add_child(node)
	for node: Node in [world, _camera, _daylight]:
		add_child(node)
	var farmers := Scripted.option("--agents", str(FARMERS)).to_int()
	world.max_agents = maxi(world.max_agents, 2 * farmers + 1000)
	_found(farmers)
	_defences.build(_villages.squares)
	_raids.squares = _villages.squares
	_villages.desk.work_completed.connect(_on_discovery)
	_camera.position = _villages.squares[0] + Vector2(70, 10)
	_camera.zoom = Vector2.ONE * 2.0
	_add_labels()
	_make_wall_tiles()
	if Scripted.is_wanted():
		get_tree().quit(0 if await _play_script() and Scripted.check_save(self) else 1)


func _process(delta: float) -> void:
	var held := [KEY_D, KEY_A, KEY_S, KEY_W].map(Input.is_physical_key_pressed)
	_camera.position += Vector2(int(held[0]) - int(held[1]), int(held[2]) - int(held[3])) * 700.0 * delta / _camera.zoom
	var hour := world.time_of_day
	_daylight.color = NIGHT.lerp(Color.WHITE, smoothstep(5.0, 8.0, hour) - smoothstep(19.0, 22.5, hour))
	if not world.auto_step or world.time_scale == 0.0:
		_show_figures()


## Routes and sites are read between two ticks, where that waits for none. A frame of many ticks reads them once.
func _on_ticked(_tick: int) -> void:
	if world.auto_step and _shown_frame != Engine.get_process_frames():
		_shown_frame = Engine.get_process_frames()
		_show_figures()


func _show_figures() -> void:
	_inspector.refresh()
	_details.text = _inspector.describe()
	var stats := world.get_stats()
	var clock := [world.get_day(), world.get_hour(), world.get_minute(), world.time_scale]
	var people := [world.get_agent_count(), stats.active, stats.asleep, stats.tick_ms]
	var lines: PackedStringArray = [
		"Day %d, %02d:%02d at %d×. " % clock + "%d people: %d moving, %d indoors. Tick %.1f ms." % people,
		"Food %d, wood %d, discoveries %d." % [_in_stores("food"), _in_stores("wood"), _discoveries],
	]
	_summary.text = " ".join(lines) + "\n" + _raids.describe() + "\n" + KEYS + TIME_KEYS


func _unhandled_input(event: InputEvent) -> void:
	var mouse := make_input_local(event) as InputEventMouse
	var button := event as InputEventMouseButton
	var key := event as InputEventKey
	if mouse and mouse.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		build_wall(level.get_cell_at(mouse.position), not mouse.shift_pressed)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_LEFT:
		_inspector.select_at(mouse.position)
	elif button and button.pressed and button.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		_camera.zoom = (_camera.zoom * (1.15 if button.button_index == MOUSE_BUTTON_WHEEL_UP else 0.87)).clampf(0.12, 6.0)
	elif key and key.pressed and key.physical_keycode == KEY_N:
		world.skip_time(world.get_hours_until(6.5))
	elif key and key.pressed and not key.echo and key.physical_keycode == KEY_R:
		_raids.raid_near(_camera.position)
	elif key and key.pressed:
		world.time_scale = SPEEDS.get(key.physical_keycode, world.time_scale)


func build_wall(cell: Vector2i, solid: bool) -> void:
	if level.get_bake_info().bounds.has_point(level.get_cell_position(cell)):
		level.set_cell_cost(cell, 0 if solid else 1)
		_walls.set_cell(cell, 0 if solid else -1, Vector2i.ZERO)


## Farmers are given a field of their own village. Everyone takes the best free home when it first needs one.
func _found(farmers: int) -> void:
	var count := ceili(float(farmers) / Villages.FARMERS)
	var columns := ceili(sqrt(count))
	var size := Villages.SIDE * Vector2i(columns, ceili(float(count) / columns))
	var costs := PackedByteArray()
	costs.resize(size.x * size.y)
	costs.fill(1)
	level.set_grid(size, costs)
	_villages.build(count, columns)
	for index: int in count:
		var numbers := [mini(Villages.FARMERS, farmers - index * Villages.FARMERS), WOODCUTTERS, 4 * int(index == 0)]
		for trade: int in _groups.size():
			var points := PackedVector2Array()
			for person: int in numbers[trade]:
				var place := Vector2(-10.0 - 0.17 * person - trade, person % 7 - 3.0)
				points.append(_villages.squares[index] + place * Villages.METRE)
			_groups[trade].spawn_many(points)
	var ids := _groups[0].get_agents()
	var fields := PackedInt64Array()
	for index: int in ids.size():
		fields.append(_villages.field_of(index))
	world.set_workplaces(ids, fields)
	Tints.scatter(world, ids, TINTS)


## Each discovery makes every field yield more.
func _on_discovery() -> void:
	_discoveries += 1
	world.configure_sites(world.get_sites("field"), {"outputs": {"food": 12 + _discoveries}})


func _in_stores(good: String) -> float:
	var total := 0.0
	for amount: float in world.get_stocks(_villages.stores, good):
		total += amount
	return total


func _add_labels() -> void:
	var layer := CanvasLayer.new()
	add_child(layer)
	var backing := StyleBoxFlat.new()
	backing.bg_color = Color(0.05, 0.07, 0.1, 0.8)
	backing.set_content_margin_all(8.0)
	for label: Label in [_summary, _details]:
		label.add_theme_stylebox_override("normal", backing)
		layer.add_child(label)
	_summary.set_anchors_and_offsets_preset(Control.PRESET_TOP_WIDE)
	_details.set_anchors_and_offsets_preset(Control.PRESET_BOTTOM_RIGHT)
	_details.grow_horizontal = Control.GROW_DIRECTION_BEGIN
	_details.grow_vertical = Control.GROW_DIRECTION_BEGIN


func _make_wall_tiles() -> void:
	var stone := TileSetAtlasSource.new()
	stone.texture = Art.texture(Art.WALL)
	stone.texture_region_size = Vector2i(3, 3)
	stone.create_tile(Vector2i.ZERO)
	_walls.tile_set = TileSet.new()
	_walls.tile_set.tile_size = Vector2i(3, 3)
	_walls.tile_set.add_source(stone, 0)
	_walls.scale = Vector2.ONE * Villages.METRE / 3.0


## Builds a wall across a road, plays until the next morning's walk, and clicks on a farmer. Raids
## come by the clock in the afternoon and by the key in the morning. Returns whether every trade did its work.
func _play_script() -> bool:
	world.auto_step = false
	for step: int in 14:
		build_wall(level.get_cell_at(_villages.squares[0]) + Vector2i(-8, step - 5), true)
	var times := PackedFloat64Array()
	var worked := 0
	var raid := InputEventKey.new()
	raid.physical_keycode = KEY_R
	raid.pressed = true
	while world.get_total_hours() < 24.0 + 7.85:
		if raid.pressed and world.get_total_hours() > 24.0 + 7.5:
			get_viewport().push_input(raid)
			raid.pressed = false
		world.step()
		times.append(world.get_stats().tick_ms)
		if world.get_tick() % 400 == 0:
			worked = maxi(worked, _groups[0].count_agents("working"))
	await get_tree().process_frame
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	click.position = get_canvas_transform() * world.get_positions(_groups[0].query_nearest(_camera.position, 1))[0]
	get_viewport().push_input(click, true)
	world.step(10)
	print("agents: %d" % world.get_agent_count())
	print("arrivals: %d farmers in their fields at once" % worked)
	print("in store: %d food, %d wood; discoveries: %d" % [_in_stores("food"), _in_stores("wood"), _discoveries])
	print("killed: %d raiders, %d of them by towers; lost: %d people" % [_raids.kills, _raids.tower_kills, _raids.losses])
	Scripted.print_times(times)
	var sound := _in_stores("wood") > 0.0 and _discoveries > 0 and _raids.kills > 0 and _inspector.agent != 0
	return sound and await Scripted.take_screenshot(self)
