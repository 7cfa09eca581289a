@tool
extends Node
## The Show Reach button, which colours a level's floors by whether a group can get to them.

const Copies := preload("copies.gd")
const Look := preload("../look.gd")
const Scene := preload("../scene.gd")
const Toolbar := preload("toolbar.gd")

## While a node is in this group of the tree, the addon draws no floor cells over a selected level.
const SHOWN := "_throng_reach"
## The seconds after the last edit at which the colours follow it.
const SETTLING := 0.2
const OPACITY := 0.6
## What changes the floors besides the bake.
const FIXTURES: Array[String] = ["Obstacle", "Zone", "Link", "Platform", "Site"]
## The properties of a group that decide where it goes.
const BODY: Array[String] = ["default_scale", "movement", "radius", "height", "access", "terrain_costs"]

var menu: MenuButton
var legend := RichTextLabel.new()
## The square metres that the group reaches, is cut off from, and is barred from.
var areas := PackedFloat64Array()
var canvas: Node

var _plugin: EditorPlugin
var _scene: Scene
var _toolbar: Toolbar
var _level: Node
var _group: Node
## What the colours were worked out from.
var _inputs: Array = []


func _init(plugin: EditorPlugin, scene: Scene) -> void:
	_plugin = plugin
	_scene = scene
	_toolbar = Toolbar.new(plugin)
	menu = Look.menu(_toolbar, "Show Reach", "NavigationRegion3D", "Shows where a group can and cannot go.")
	menu.about_to_popup.connect(_list_groups)
	menu.get_popup().auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	menu.get_popup().index_pressed.connect(_choose)
	legend.fit_content = true
	legend.autowrap_mode = TextServer.AUTOWRAP_OFF
	legend.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	legend.add_theme_stylebox_override("normal", StyleBoxEmpty.new())
	_toolbar.add_child(legend)
	# While a slider is dragged, each step is an action.
	var timer := Timer.new()
	timer.one_shot = true
	timer.timeout.connect(_update)
	add_child(timer)
	scene.changed.connect(timer.start.bind(SETTLING))
	EditorInterface.get_selection().selection_changed.connect(_update)


func _exit_tree() -> void:
	_toolbar.show_for(null)
	_toolbar.free()


func _list_groups() -> void:
	var popup := menu.get_popup()
	popup.clear()
	var groups := _scene.all("Group").filter(func(group: Node) -> bool: return group is Node2D == _level is Node2D)
	for group: Node in [null] + groups:
		popup.add_radio_check_item(String(group.name) if group else "Off")
		popup.set_item_metadata(-1, group)
		popup.set_item_checked(-1, group == _group)


func _choose(index: int) -> void:
	_group = menu.get_popup().get_item_metadata(index)
	_update()


func _update() -> void:
	if Scene.is_a(Scene.selected(), "Level"):
		_level = Scene.selected()
	var is_there := func(node: Variant) -> bool: return is_instance_valid(node) and node.is_inside_tree()
	if not is_there.call(_level) or not is_there.call(_group) or _level is Node2D != _group is Node2D:
		_group = null
	_toolbar.show_for(_level if _group or Scene.is_a(Scene.selected(), "Level") else null)
	var inputs := []
	if _group:
		var describe := func(node: Node) -> Array: return [node.global_transform, Copies.properties(node)]
		inputs = [_level.data, _start(), _start().global_position, BODY.map(_group.get), _fixtures().map(describe)]
	if inputs != _inputs:
		_inputs = inputs
		_redraw()


## Agents set out from the group's first spawner, or else from the group's own node.
func _start() -> Node:
	return (_scene.spawners_of(_group) + [_group])[0]


func _fixtures() -> Array:
	var all := []
	for kind: String in FIXTURES:
		all.append_array(_scene.all(kind).filter(func(node: Node) -> bool: return node is Node2D == _level is Node2D))
	return all


func _redraw() -> void:
	if canvas:
		canvas.free()
	canvas = null
	areas.clear()
	legend.clear()
	var reach := _find() if _group else {}
	if "error" in reach:
		legend.add_text(Look.sentence(reach.error))
	elif reach:
		areas = reach.areas
		_show(reach.multimesh)
		var total := maxf(areas[0] + areas[1] + areas[2], 1.0)
		var shares := Array(areas).map(func(area: float) -> int: return roundi(100.0 * area / total))
		legend.add_text("From %s: " % _start().name)
		legend.append_text(
			"[color=green]■[/color] %d%% reached  [color=gold]■[/color] %d%% cut off  " % shares.slice(0, 2)
		)
		legend.append_text("[color=red]■[/color] %d%% does not fit or is locked" % shares[2])
	if is_instance_valid(_level) and _level is Node3D:
		_level.update_gizmos()
	_plugin.update_overlays()


func _find() -> Dictionary:
	if not _level.is_baked():
		return {"error": "press Bake Level first"}
	var world := Copies.world_for(_group)
	Copies.show_beside_scene(world)
	Copies.add(world, _level)
	for fixture: Node in _fixtures():
		Copies.add(world, fixture, ["key"])
	var body: Node = ClassDB.instantiate(_group.get_class())
	for property: String in BODY:
		body.set(property, _group.get(property))
	world.add_child(body)
	var reach: Dictionary = body._get_reach(_start().global_position)
	world.free()
	if "error" in reach:
		reach.error = 'no floor that the group fits on is near "%s"; move that node' % _start().name
	return reach


func _show(multimesh: MultiMesh) -> void:
	if _level is Node2D:
		canvas = MultiMeshInstance2D.new()
		canvas.modulate.a = OPACITY
		canvas.z_index = RenderingServer.CANVAS_ITEM_Z_MAX
	else:
		var material := StandardMaterial3D.new()
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		material.vertex_color_use_as_albedo = true
		material.albedo_color.a = OPACITY
		multimesh.mesh = PlaneMesh.new()
		multimesh.mesh.size = Vector2.ONE
		canvas = MultiMeshInstance3D.new()
		canvas.material_override = material
		canvas.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	canvas.multimesh = multimesh
	canvas.add_to_group(SHOWN)
	Copies.show_beside_scene(canvas)
