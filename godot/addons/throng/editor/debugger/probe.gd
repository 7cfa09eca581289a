extends Node
## The game's end of the debugger tab. A world adds it when the game is run from the editor.
## It does nothing until the tab is shown, and changes nothing in the simulation.

const Marker := preload("marker.gd")
const Outline := preload("../behavior/outline.gd")
const Packing := preload("packing.gd")

const CAPTURE := "throng"
## The milliseconds between reports of the picked agent and the ticks, between surveys, and between maps of the floor.
const REPORT_INTERVAL := 200
const SURVEY_INTERVAL := 500
const FLOOR_INTERVAL := 5000
## How near a click in the game must be to an agent, in metres.
const PICK_RADIUS := 1.0
## An agent's sites, as [method ThrongWorld3D.get_agent_info] calls them.
const CLAIMS: Array[String] = ["claim", "destination", "home", "workplace"]

var _world: Node
var _picked := 0
var _is_watched := false
var _picks_by_click := false
var _area := Rect2()
var _marker := Marker.new()
var _ticks: Array[Dictionary] = []
## When each kind of message is next due.
var _due: Dictionary[String, int] = {}
## The behaviour that the editor has been sent, and the count of edits then.
var _sent := []


static func attach() -> void:
	if not EngineDebugger.has_capture(CAPTURE):
		var tree: SceneTree = Engine.get_main_loop()
		tree.root.add_child.call_deferred(new(), false, Node.INTERNAL_MODE_BACK)


func _init() -> void:
	name = "ThrongProbe"
	process_mode = Node.PROCESS_MODE_ALWAYS
	add_child(_marker)
	EngineDebugger.register_message_capture(CAPTURE, _receive)
	_send("ready")


func _exit_tree() -> void:
	EngineDebugger.unregister_message_capture(CAPTURE)


func _process(_delta: float) -> void:
	if not _is_watched:
		return
	if _is_due("report", REPORT_INTERVAL):
		_report()
	if not _has_world():
		return
	_marker.follow(_world, _picked)
	if Time.get_ticks_msec() >= _due.get("survey", 0):
		_survey()
	if _area.has_area() and _is_due("floor", FLOOR_INTERVAL):
		_send("floor", [_area, _world._get_floor_map(_area)])


func _input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if not _picks_by_click or click == null or click.button_index != MOUSE_BUTTON_LEFT or not _has_world():
		return
	get_viewport().set_input_as_handled()
	var camera := _world.get_viewport().get_camera_3d()
	if click.pressed and _world is Node2D:
		_pick_at(_world.get_canvas_transform().affine_inverse() * click.position, PICK_RADIUS * _unit())
	elif click.pressed and camera:
		var from := camera.project_ray_origin(click.position)
		var to := from + camera.project_ray_normal(click.position) * camera.far
		_pick_first(_world.query_ray(from, to) + _world.query_sweep(from, to, PICK_RADIUS))


func _receive(message: String, data: Array) -> bool:
	match message:
		"watch":
			_is_watched = data[0]
			_marker.visible = _is_watched
			_sent = []
		"world":
			_use_world(instance_from_id(data[0]))
		"area":
			_area = data[0]
			_due.erase("floor")
		"pick":
			_pick_first([data[0]])
		"pick_at":
			_pick_at(data[0], data[1])
		"pick_by_click":
			_picks_by_click = data[0]
		_:
			return false
	return true


func _send(message: String, data: Array = []) -> void:
	EngineDebugger.send_message("%s:%s" % [CAPTURE, message], data)


func _is_due(what: String, interval: int) -> bool:
	var is_due: bool = Time.get_ticks_msec() >= _due.get(what, 0)
	if is_due:
		_due[what] = Time.get_ticks_msec() + interval
	return is_due


func _has_world() -> bool:
	return is_instance_valid(_world) and _world.is_inside_tree()


func _unit() -> float:
	return _world.pixels_per_unit if _world is Node2D else 1.0


func _use_world(world: Node) -> void:
	if is_instance_valid(_world):
		_world.ticked.disconnect(_note_tick)
	_world = world
	_picked = 0
	_marker.hide_agent()
	if world:
		world.ticked.connect(_note_tick)


func _note_tick(_tick: int) -> void:
	if _is_watched:
		_ticks.append(_world.get_stats())


func _report() -> void:
	var worlds := (
		get_tree().get_nodes_in_group("_throng_worlds_3d") + get_tree().get_nodes_in_group("_throng_worlds_2d")
	)
	if not _has_world():
		_use_world(worlds[0] if worlds else null)
	var names := {}
	for world: Node in worlds:
		names[world.get_instance_id()] = _name_of(world)
	_send("worlds", [names, _world.get_instance_id() if _world else 0, _clock() if _world else ""])
	if _world:
		_send("ticks", [_ticks, _world.tick_rate])
		_send("agent", [_describe_agent()])
	_ticks = []


func _survey() -> void:
	var survey: Dictionary = _world._survey(_area)
	if survey:
		_due.survey = Time.get_ticks_msec() + SURVEY_INTERVAL
		survey.unit = _unit()
		for row: Dictionary in survey.rows:
			row.group_name = _name_of(instance_from_id(row.group))
		_send("survey", [survey])


func _name_of(node: Node) -> String:
	if node == null:
		return "(no node)"
	var key := String(node.name)
	return "%s %s" % [node.get_class(), key.get_slice("@", 2)] if key.begins_with("@") else key


func _clock() -> String:
	return "Day %d, %02d:%02d" % [_world.get_day(), _world.get_hour(), _world.get_minute()]


func _pick_at(point: Vector2, radius: float) -> void:
	if not _has_world():
		return
	if _world is Node2D:
		_pick_first(_world.query_nearest(point, 1, radius))
	else:
		var ground := Vector3(point.x, 0.0, point.y)
		_pick_first(
			_world.query_sweep(ground + Vector3.UP * 4000.0, ground + Vector3.DOWN * 4000.0, minf(radius, 100.0))
		)


func _pick_first(ids: PackedInt64Array) -> void:
	if ids:
		_picked = ids[0]
		# A game that the editor has paused gets no frames.
		if _has_world():
			_send("agent", [_describe_agent()])


func _describe_agent() -> Dictionary:
	var agent: Dictionary = _world.get_agent_info(_picked)
	if agent.is_empty():
		return {"id": _picked}
	var group: Node = _world.get_agent_groups([_picked])[0]
	var behavior: ThrongBehavior = group.behavior if group else null
	if _sent != [behavior, agent.state if behavior == null else "", ThrongBehavior._get_edits()]:
		_sent = [behavior, agent.state if behavior == null else "", ThrongBehavior._get_edits()]
		_send("behavior", [Packing.pack(behavior) if behavior else Packing.of_one_state(agent.state)])
	var route := Array(_world.get_route(_picked))
	var position: Variant = _world.get_positions([_picked])[0]
	var goal: Variant = _world.get_target_positions([_picked])[0]
	var is_on_its_way: bool = agent.status in [ThrongWorld3D.STATUS_MOVING, ThrongWorld3D.STATUS_BLOCKED]
	if route.is_empty() and is_on_its_way and goal.is_finite():
		route = [position, goal]
	var sites := {}
	for claim: String in CLAIMS:
		var site: Dictionary = _world.get_site_info(agent[claim]) if agent[claim] != 0 else {}
		if site:
			var called := _name_of(site.node) if site.get("node") else "site %d" % agent[claim]
			sites[claim] = {"name": called, "kind": site.kind, "position": site.position, "stocks": site.stocks}
	_marker.show_plans(route, sites)
	var more := {
		"id": _picked,
		"group": _name_of(group),
		"tick": _world.get_tick(),
		"clock": _clock(),
		"health": _world.get_healths([_picked])[0],
		"position": position,
		"missing_kinds": _missing_kinds(behavior) if agent.failure == ThrongWorld3D.FAILURE_NO_SITE_EXISTS else [],
		"route": route,
		"sites": sites,
		"explanation": _world.explain(_picked),
	}
	return agent.merged(more)


## The kinds that [param behavior] uses, and that the world has no site of.
func _missing_kinds(behavior: ThrongBehavior) -> Array:
	var kinds := {}
	for state: ThrongState in Outline.parts(behavior, "states"):
		for kind: String in Outline.split(state.kind + "," + state.other_kind):
			kinds[kind] = true
	return kinds.keys().filter(func(kind: String) -> bool: return _world.get_sites(kind).is_empty())
