@tool
extends VBoxContainer
## The debugger's Throng tab. The game sends it reports only while it is shown.

## A message for the game's probe.
signal asked(message: String, data: Array)

const AgentView := preload("agent_view.gd")
const Counts := preload("counts.gd")
const Look := preload("../look.gd")
const Map := preload("map.gd")
const Plot := preload("plot.gd")

## The phases of a tick, in their order, as [method ThrongWorld3D.get_stats] and the monitors call them.
const PHASES: Array[String] = [
	"think_ms", "route_ms", "wake_ms", "field_build_ms", "decide_ms", "move_ms", "index_ms", "fight_ms"
]
const TICKS := 300

var counts := Counts.new()
var views := TabContainer.new()
var agent := AgentView.new()
var map := Map.new()
var times := Plot.new(TICKS, true, " ms")
var id_field := LineEdit.new()
var pick_button: Button
var status: Label

var _worlds := OptionButton.new()
var _world_names := {}
var _world := 0
var _clock := ""
var _is_running := false


func _init() -> void:
	name = "Throng"
	custom_minimum_size.y = Look.scaled(380.0)
	_add_toolbar()
	var split := HSplitContainer.new()
	add_child(Look.expand(split))
	counts.custom_minimum_size.x = Look.scaled(230.0)
	split.add_child(counts)
	split.add_child(Look.expand(views))
	times.name = "Tick Time"
	for view: Control in [agent, map, times]:
		views.add_child(view)
	counts.picked.connect(func(id: int) -> void: _ask("pick", [id]))
	map.moved.connect(func(area: Rect2) -> void: _ask("area", [area]))
	map.clicked.connect(func(point: Vector2, radius: float) -> void: _ask("pick_at", [point, radius]))
	visibility_changed.connect(_tell_watching)
	stop()


## Takes a message of the game's, and says whether it knows it.
func receive(message: String, data: Array) -> bool:
	match message:
		"ready":
			_is_running = true
			_world = 0
			pick_button.button_pressed = false
			agent.close_graph()
			_tell_watching()
		"worlds":
			_show_worlds(data[0], data[1])
			_clock = data[2]
		"ticks":
			_show_ticks(data[0], data[1])
		"survey":
			counts.show_rows(data[0].rows)
			map.show_survey(data[0])
		"floor":
			map.show_floors(data[0], data[1])
		"behavior":
			agent.show_behavior(data[0])
		"agent":
			_show_agent(data[0])
		_:
			return false
	return true


## The game has ended. What was last shown stays.
func stop() -> void:
	_is_running = false
	status.text = "Run a scene that has a Throng world."


func _add_toolbar() -> void:
	var bar := HBoxContainer.new()
	add_child(bar)
	var tooltip := "While this is on, a click in the game picks an agent, and the game does not get the click."
	pick_button = Look.button(bar, "Pick in Game", "ToolSelect", tooltip, _tell_watching)
	pick_button.toggle_mode = true
	id_field.placeholder_text = "Agent id"
	id_field.custom_minimum_size.x = Look.scaled(120.0)
	id_field.text_submitted.connect(_pick_typed)
	bar.add_child(id_field)
	_worlds.hide()
	_worlds.item_selected.connect(func(index: int) -> void: _ask("world", [_worlds.get_item_metadata(index)]))
	bar.add_child(_worlds)
	status = Look.label(bar)
	status.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	status.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS


func _ask(message: String, data: Array) -> void:
	if _is_running:
		asked.emit(message, data)


func _tell_watching() -> void:
	_ask("watch", [is_visible_in_tree()])
	_ask("pick_by_click", [is_visible_in_tree() and pick_button.button_pressed])


func _pick_typed(text: String) -> void:
	_ask("pick", [text.to_int()])
	id_field.release_focus()


func _show_worlds(names: Dictionary, world: int) -> void:
	if world != _world:
		for view: Control in [counts, agent, map, times]:
			view.reset()
	if names != _world_names or world != _world:
		_worlds.clear()
		for id: int in names:
			_worlds.add_item(names[id])
			_worlds.set_item_metadata(_worlds.item_count - 1, id)
		_worlds.select(names.keys().find(world))
		_worlds.visible = names.size() > 1
	_world_names = names
	_world = world


func _show_ticks(ticks: Array, rate: int) -> void:
	for stats: Dictionary in ticks.slice(-TICKS):
		var sample := {}
		for phase: String in PHASES:
			sample[phase] = stats[phase]
		times.add(sample)
	if ticks:
		var last: Dictionary = ticks[-1]
		times.ends = [
			"%d ticks ago" % times.count(),
			"A tick has %.1f ms. Drawing takes %.2f ms a frame." % [1000.0 / rate, last.draw_ms]
		]
		var figures := [_clock, last.active, last.resting, last.asleep, last.stuck, last.tick_ms]
		status.text = "%s    %d moving, %d resting, %d asleep, %d stuck    tick %.2f ms" % figures


func _show_agent(described: Dictionary) -> void:
	agent.show_agent(described)
	map.show_agent(described)
	if not id_field.has_focus():
		id_field.text = str(described.id) if described.id != 0 else ""
