@tool
extends RefCounted
## One group's agents in the viewport: one at the group, or one for each clip, and a sample in each of its spawners.

const Copies := preload("copies.gd")
const Names := preload("../inspector/names.gd")

const TICK_RATE := 30
## The most agents that are shown in one spawner.
const SAMPLE := 150
## Of a model with no bake that would take more than this, only one clip is shown.
const MOST_BYTES := 16_000_000
## The clips in one row.
const COLUMNS := 6
## The copy of the group neither thinks nor moves, and hangs wherever it is put.
const STILL: Dictionary[String, Variant] = {
	"movement": ThrongGroup3D.MOVEMENT_FLY,
	"chases": false,
	"separation": 0.0,
	"attack_kind": ThrongGroup3D.ATTACK_NONE,
	"pickup": false,
	"lifetime": 0.0,
	"culling": false,
}
const LEFT_OUT: Array[String] = ["behavior", "fields", "reported_states", "clips", "model", "detail_distances"]

var world: Node
var copy: Node
## The agents that play [member clips], and those in the spawners.
var players := PackedInt64Array()
var sampled := PackedInt64Array()
## Those that are played at the group. With none, one agent stands there.
var clips := PackedStringArray()

var _group: Node
var _labels: Node
## What the agents were last placed for.
var _placed: Array = []
## For a model that has no bake: a baked copy, and the properties that it was made from.
var _baked: ThrongModel
var _baked_from := {}
var _owed := 0.0


func _init(group: Node) -> void:
	_group = group
	world = Copies.world_for(group)
	world.tick_rate = TICK_RATE
	copy = ClassDB.instantiate(group.get_class())
	Copies.assign(copy, _values())
	world.add_child(copy)
	Copies.show_beside_scene(world)


func close() -> void:
	world.free()


## Whether it can go on showing its group.
func is_valid() -> bool:
	if not is_instance_valid(_group) or not _group.is_inside_tree():
		return false
	return _group is Node3D or world.pixels_per_unit == _group.default_scale


## Follows the group's properties, and its [param spawners] on [param level], which may be null.
func update(spawners: Array[Node], level: Node) -> void:
	var has_changed := Copies.assign(copy, _values())
	var shown := spawners.filter(func(spawner: Node) -> bool: return spawner.enabled and spawner.is_visible_in_tree())
	var placed := [_group.global_transform, _group.radius, clips, copy.get_clip_names(), level.data if level else null]
	for spawner: Node in shown:
		placed.append([spawner.global_transform, spawner.size, spawner.min_distance, spawner.count])
	if placed != _placed:
		_placed = placed
		_place(shown, level)
	elif not has_changed:
		return
	world.step(2)
	world.update_drawing()


## Reads the group's resources again, since a change inside one is not noticed.
func reload() -> void:
	copy.mesh = copy.mesh
	world.update_drawing()


func animate(seconds: float) -> void:
	_owed += seconds * TICK_RATE
	if _owed >= 1.0 and copy.get_clip_names():
		world.step(mini(floori(_owed), 8))
		world.update_drawing()
	_owed = fmod(_owed, 1.0)


func _values() -> Dictionary:
	var values := Copies.properties(_group, LEFT_OUT).merged(STILL, true)
	values.visible = _group.is_visible_in_tree()
	if _group is Node3D:
		values.model = _model()
		values.detail_distances = PackedFloat32Array()
		values.animation_distance = 1e6
	else:
		for property: String in ["modulate", "material", "texture_filter", "y_sort_enabled", "z_index"]:
			values[property] = _group.get(property)
	var known: PackedStringArray = _group.get_clip_names() if _group is Node2D else PackedStringArray()
	if values.get("model"):
		known = values.model.get_clip_names()
	values.clips = {}
	for act: String in Names.ACTS:
		if _group.clips.get(act) is String and _group.clips[act] in known:
			values.clips[act] = _group.clips[act]
	return values


## A game bakes a model that has no bake as it starts, so a preview does too.
func _model() -> ThrongModel:
	var model: ThrongModel = _group.model
	if model == null or model.is_baked() or (model.scene == null and model.openvat_file.is_empty()):
		return model if model and model.is_baked() else null
	var values := Copies.properties(model, ["data"])
	if values != _baked_from:
		_baked_from = values
		_baked = ThrongModel.new()
		Copies.assign(_baked, values)
		var can_bake := _baked.summary.begins_with("To bake")
		if can_bake and _baked.estimate().bytes > MOST_BYTES:
			var all := Array(model.clips_to_bake if model.clips_to_bake else Names.source_clips(model))
			var idle := all.filter(func(clip: String) -> bool: return clip.to_lower().begins_with("idle"))
			_baked.clips_to_bake = (idle + all).slice(0, 1)
		if not can_bake or _baked.bake() != OK:
			_baked = null
	return _baked


func _place(spawners: Array, level: Node) -> void:
	world.despawn(world.get_agents())
	if _labels:
		_labels.free()
	_labels = ClassDB.instantiate("Node2D" if _group is Node2D else "Node3D")
	world.add_child(_labels)
	players.clear()
	sampled.clear()
	var spacing: float = maxf(4.0 * _group.radius, 2.0 * (_group.default_scale if _group is Node2D else 1.0))
	var columns := maxi(COLUMNS, ceili(sqrt(clips.size())))
	for number: int in maxi(clips.size(), 1):
		var cell := Vector2(
			number % columns - (clampi(clips.size(), 1, columns) - 1) / 2.0, floorf(number / float(columns))
		)
		var point: Variant = _group.global_position + _vector(cell * spacing * Vector2(1.0, 1.3))
		players.append(copy.spawn(point, _vector(Vector2.RIGHT if _group is Node2D else Vector2.DOWN)))
		if clips and players[-1] != 0:
			world.play_clip(players.slice(-1), clips[number], ThrongWorld3D.CLIP_LOOP)
			_add_label(clips[number], point, spacing)
	for spawner: Node in spawners:
		sampled.append_array(copy.spawn_many(_sample(spawner, level)))


func _add_label(text: String, point: Variant, width: float) -> void:
	var label: Node = Label.new() if _group is Node2D else Label3D.new()
	label.text = text
	label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	if label is Label3D:
		label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
		label.pixel_size = width / 200.0
		label.width = 195.0
		label.position = point + Vector3.UP * (_group.height + 0.2 * width)
	else:
		label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
		label.size.x = 100.0
		label.scale = Vector2.ONE * width / 100.0
		label.position = point + Vector2(-0.5, 0.3) * width
	_labels.add_child(label)


## Random points in a spawner's region: on the level's floors, if that has a bake.
func _sample(spawner: Node, level: Node) -> Array:
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	var points := []
	var has_floors: bool = level != null and level.is_baked() and _group.movement != ThrongGroup3D.MOVEMENT_FLY
	for _try: int in 8 * SAMPLE:
		var offset: Variant = _vector(Vector2(dice.randf() - 0.5, dice.randf() - 0.5)) * spawner.size
		var point: Variant = spawner.global_transform * offset
		if point.distance_to(spawner.global_position) < spawner.min_distance:
			continue
		if not has_floors:
			points.append(point)
		elif point is Vector2:
			points.append_array([point] if level.get_cost(point) > 0 else [])
		else:
			var is_inside := func(height: float) -> bool: return absf(height - point.y) <= spawner.size.y / 2.0
			for height: float in Array(level.get_floor_heights(point)).filter(is_inside).slice(0, 1):
				points.append(Vector3(point.x, height, point.z))
		if points.size() >= mini(spawner.count, SAMPLE):
			break
	return points


func _vector(ground: Vector2) -> Variant:
	if _group is Node2D:
		return ground
	return Vector3(ground.x, 0.0, ground.y)
