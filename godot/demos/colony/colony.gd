extends Node2D
## A town grows wheat, mills it, bakes, queues for bread, builds what you draw and tends its wounded. No script runs for
## any of its people: life.gd is all that they know.
##
## After `--` it takes `--agents N` and `--screenshot FILE`. With no display, or for a screenshot, it plays a scripted
## run and quits.

const Cast := preload("cast.gd")
const Defences := preload("defences.gd")
const Furniture := preload("furniture.gd")
const Inspector := preload("inspector.gd")
const Plans := preload("plans.gd")
const Raids := preload("raids.gd")
const Scripted := preload("../common/scripted.gd")
const Tiles := preload("tiles.gd")
const Town := preload("town.gd")

const PEOPLE := 3000
const SPEEDS := {KEY_0: 0.0, KEY_1: 1.0, KEY_2: 3.0, KEY_3: 10.0}
const NIGHT := Color(0.4, 0.45, 0.7)
const KEYS := "Click: inspect   Right drag: a room   Right click: a door   Shift: staff only   WASD, wheel: look   "
const TIME_KEYS := "0 to 3: speed   R: raid"
## The ticks between two readings of the figures.
const REFRESH := 5

var town := Town.new()

var _plans := Plans.new(town)
var _raids := Raids.new(town)
var _inspector := Inspector.new(town)
var _camera := Camera2D.new()
var _daylight := CanvasModulate.new()
var _summary := Label.new()
var _details := Label.new()
var _drag_start := Vector2i.ZERO


func _ready() -> void:
	RenderingServer.set_default_clear_color(Color("2f4428"))
	texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST
	Cast.dress_people(town.people)
	for node: Node in [town, _camera, _daylight]:
		add_child(node)
	town.found(Scripted.option("--agents", str(PEOPLE)).to_int())
	var trades := Cast.CLOTHES.keys()
	for trade: String in trades:
		town.set_variant(town.people.find_agents("", trade), "clothes", trades.find(trade))
	for node: Node in [Furniture.new(town), _plans, _raids, Defences.new(town), _inspector]:
		town.add_child(node)
	town.background_ticks = true
	town.ticked.connect(_on_ticked)
	_camera.position = Vector2(44, 27) * Town.METRE
	_camera.zoom = Vector2.ONE * 2.0
	_add_labels()
	if Scripted.is_wanted():
		get_tree().quit(0 if await _play_script() and Scripted.check_save(self) else 1)


func _process(delta: float) -> void:
	var held := [KEY_D, KEY_A, KEY_S, KEY_W].map(Input.is_physical_key_pressed)
	_camera.position += Vector2(int(held[0]) - int(held[1]), int(held[2]) - int(held[3])) * 700.0 * delta / _camera.zoom
	var hour := town.time_of_day
	_daylight.color = NIGHT.lerp(Color.WHITE, smoothstep(4.0, 7.0, hour) - smoothstep(19.0, 22.5, hour))
	if not town.auto_step or town.time_scale == 0.0:
		_show_figures()


func _unhandled_input(event: InputEvent) -> void:
	var mouse := make_input_local(event) as InputEventMouse
	var button := event as InputEventMouseButton
	var key := event as InputEventKey
	if (button and button.button_index == MOUSE_BUTTON_RIGHT) or (mouse and mouse.button_mask & MOUSE_BUTTON_MASK_RIGHT):
		_drag(mouse)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_LEFT:
		_inspector.select_at(mouse.position)
	elif button and button.pressed and button.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		_camera.zoom = (_camera.zoom * (1.15 if button.button_index == MOUSE_BUTTON_WHEEL_UP else 0.87)).clampf(0.25, 6.0)
	elif key and key.pressed and not key.echo and key.physical_keycode == KEY_R:
		_raids.raid_near(_camera.position)
	elif key and key.pressed:
		town.time_scale = SPEEDS.get(key.physical_keycode, town.time_scale)


func _drag(mouse: InputEventMouse) -> void:
	var cell := town.map.local_to_map(mouse.position)
	if mouse.is_pressed():
		_drag_start = cell
	_plans.draft = Rect2i(cell.min(_drag_start), (cell - _drag_start).abs() + Vector2i.ONE)
	if mouse.is_released() and mouse is InputEventMouseButton:
		var door := Tiles.Kind.STAFF_DOOR if mouse.shift_pressed else Tiles.Kind.DOOR
		if cell == _drag_start:
			_plans.plan(cell, door)
		else:
			_plans.plan_room(_plans.draft, door)
		_plans.draft = Rect2i()


## Routes and sites are read between two ticks, where that waits for none.
func _on_ticked(tick: int) -> void:
	if town.auto_step and tick % REFRESH == 0:
		_show_figures()


func _show_figures() -> void:
	_inspector.refresh()
	_details.text = _inspector.describe()
	var clock := [town.get_day(), town.get_hour(), town.get_minute(), town.time_scale]
	var people := [town.people.get_agent_count(), town.get_stats().tick_ms]
	var goods := [town.total_stock("store", "wheat"), town.total_stock("canteen", "bread"), town.discoveries]
	var parts: PackedStringArray = [
		"Day %d, %02d:%02d at %d×." % clock,
		"%d people, tick %.1f ms." % people,
		"Wheat %d, bread %d, discoveries %d." % goods,
		_raids.describe(),
	]
	_summary.text = " ".join(parts) + "\n" + KEYS + TIME_KEYS


func _add_labels() -> void:
	var layer := CanvasLayer.new()
	add_child(layer)
	var backing := StyleBoxFlat.new()
	backing.bg_color = Color(0.05, 0.07, 0.1, 0.8)
	backing.set_content_margin_all(8.0)
	for label: Label in [_summary, _details]:
		label.add_theme_stylebox_override("normal", backing)
		label.add_theme_font_size_override("font_size", 14 if label == _summary else 11)
		layer.add_child(label)
	_summary.set_anchors_and_offsets_preset(Control.PRESET_TOP_WIDE)
	_details.set_anchors_and_offsets_preset(Control.PRESET_BOTTOM_RIGHT)
	_details.grow_horizontal = Control.GROW_DIRECTION_BEGIN
	_details.grow_vertical = Control.GROW_DIRECTION_BEGIN


func _click(index: MouseButton, pressed: bool, place: Vector2) -> void:
	var click := InputEventMouseButton.new()
	click.button_index = index
	click.pressed = pressed
	click.position = get_canvas_transform() * place
	get_viewport().push_input(click, true)


## Draws a room, plays through the afternoon's raid until `--hours` have passed, and clicks on someone. Returns whether
## every trade did its work.
func _play_script() -> bool:
	town.auto_step = false
	await get_tree().process_frame
	_click(MOUSE_BUTTON_RIGHT, true, town.map.map_to_local(Vector2i(53, 36)))
	_click(MOUSE_BUTTON_RIGHT, false, town.map.map_to_local(Vector2i(59, 41)))
	var planned := _plans.count()
	var times := PackedFloat64Array()
	var most := {"farming": 0, "baking": 0, "eating": 0, "tending": 0}
	var end := town.get_total_hours() + Scripted.option("--hours", "25.3").to_float()
	while town.get_total_hours() < end:
		town.step()
		times.append(town.get_stats().tick_ms)
		for state: String in most if town.get_tick() % 20 == 0 else {}:
			most[state] = maxi(most[state], town.people.count_agents(state))
	_click(MOUSE_BUTTON_LEFT, true, town.get_positions(town.people.query_nearest(_camera.position, 1))[0])
	print("agents: %d" % town.get_agent_count())
	print("arrivals: %d farmers at once; at most %s" % [most.farming, most])
	print("built: %d of %d walls and doors; discoveries: %d" % [_plans.built, planned, town.discoveries])
	print(_raids.describe())
	Scripted.print_times(times)
	var sound := not most.values().has(0) and _plans.built == planned and planned > 0 and _raids.kills > 0
	return await Scripted.take_screenshot(self) and sound and _inspector.agent != 0
