extends SceneTree
## The `draw` benchmark. With no display it measures processor time and uploads, and with one it counts draw calls.

const Characters := preload("res://demos/horde/characters.gd")

const AGENTS := 100_000
const COLUMNS := 400
const SPACING := 1.2
const NODES := 500
const TURNS := 7
const FRAMES := 15

var _world := ThrongWorld3D.new()
var _group := ThrongGroup3D.new()
var _camera := Camera3D.new()


func _initialize() -> void:
	await process_frame
	_make_crowd()
	var is_headless := DisplayServer.get_name() == "headless"
	var result: Dictionary = await _count_calls() if not is_headless else await _measure()
	print(JSON.stringify(result, "", false))
	quit()


## Everybody runs, is in view, and is animated.
func _make_crowd() -> void:
	var rig := Characters.zombie()
	var model := ThrongModel.new()
	model.bake_node(rig)
	rig.free()
	_world.auto_step = false
	_world.threads = 1
	_group.model = model
	_group.animation_distance = 1e6
	_group.crowd_animation_distance = 1e6
	var target := ThrongTarget3D.new()
	target.position = Vector3(0.0, 0.0, -9000.0)
	for node: Node in [_group, target, _camera]:
		_world.add_child(node)
	root.add_child(_world)
	var places := PackedVector3Array()
	for place: int in AGENTS:
		places.append(Vector3(place % COLUMNS - 0.5 * COLUMNS, 0.0, -floorf(float(place) / COLUMNS)) * SPACING)
	_group.spawn_many(places)
	_world.step(20)
	_camera.look_at_from_position(Vector3(0.0, 150.0, 330.0), Vector3(0.0, 0.0, -100.0))


func _measure() -> Dictionary:
	var nodes := Node3D.new()
	for index: int in NODES:
		var rig := Characters.zombie()
		nodes.add_child(rig)
		var player: AnimationPlayer = rig.find_children("*", "AnimationPlayer", true, false)[0]
		player.get_animation("run").loop_mode = Animation.LOOP_LINEAR
		player.play("run")
	var ours := PackedFloat64Array()
	var theirs := PackedFloat64Array()
	for turn: int in TURNS:
		for frame: int in FRAMES:
			_world.step()
			var start := Time.get_ticks_usec()
			_world.update_drawing()
			ours.append(1000.0 * (Time.get_ticks_usec() - start) / AGENTS)
		var empty := await _frame_us()
		root.add_child(nodes)
		theirs.append(1000.0 * (await _frame_us() - empty) / NODES)
		root.remove_child(nodes)
	var bones: int = nodes.find_children("*", "Skeleton3D", true, false)[0].get_bone_count()
	nodes.free()
	_world.update_drawing()
	var all := _world.get_stats()

	# From inside the crowd, with the view narrowed until it holds a tenth.
	_camera.look_at_from_position(Vector3(0.0, 20.0, -30.0), Vector3(0.0, 0.0, -150.0))
	while _world.get_stats().drawn > AGENTS / 10.0:
		_camera.fov -= 0.25
		_world.update_drawing()
	var tenth := _world.get_stats()
	return {
		"bones": bones,
		"ns_per_agent": _median(ours),
		"skeleton_ns_per_node": _median(theirs),
		"times_skeleton_nodes": _median(theirs) / _median(ours),
		"drawn_of_all": all.drawn,
		"drawn_of_a_tenth": tenth.drawn,
		"uploaded_mb": all.uploaded_mb,
		"uploaded_share": tenth.uploaded_mb / all.uploaded_mb,
	}


func _count_calls() -> Dictionary:
	_group.detail_distances = [450.0, 550.0]
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	var surfaces := 0
	for batch: MultiMesh in _group._get_multimeshes().slice(0, -1):
		surfaces += batch.mesh.get_surface_count() if batch.visible_instance_count > 0 else 0
	var calls := root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	return {
		"rendered_agents": _world.get_stats().drawn,
		"surfaces": surfaces,
		"draw_calls": calls,
		"draw_calls_per_surface": float(calls) / surfaces,
	}


func _frame_us() -> float:
	var times := PackedFloat64Array()
	for frame: int in FRAMES:
		var start := Time.get_ticks_usec()
		await process_frame
		times.append(Time.get_ticks_usec() - start)
	return _median(times)


func _median(values: PackedFloat64Array) -> float:
	values.sort()
	return values[values.size() >> 1]
