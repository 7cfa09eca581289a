@tool
extends "design_case.gd"
## Makes a behaviour with the mouse and the keys, undoes, saves and reopens it.

const Completion := preload("res://addons/throng/editor/inspector/completion.gd")
const Names := preload("res://addons/throng/editor/inspector/names.gd")

var _group: Node
var _graph: GraphEdit


func run() -> bool:
	_graph = tools.panel.graph
	_group = scene.add(world, "ThrongGroupND", {"name": "Farmers"})
	scene.add(world, "ThrongSiteND", {"kind": "mill", "stocks": {"wheat": 5}})
	scene.add(world, "ThrongSiteND", {"kind": "field"})
	await select(_group)
	await hands.click(hands.find_button(EditorInterface.get_inspector(), "Edit Behavior"))
	check(tools.panel.is_visible_in_tree(), "the inspector's button opens the editor")
	await hands.click(hands.find_button(tools.panel, "Blank"))
	await hands.frames(4)
	await _build()
	await _mend()
	await _undo_and_reopen()
	await _use_presets()
	await _edit_a_file()
	await _refuse_an_instance()
	return true


func _box(name: String) -> GraphNode:
	return _graph.boxes.values().filter(func(box: GraphNode) -> bool: return box.called == name)[0]


func _middle(name: String) -> Vector2:
	return _box(name).get_global_rect().get_center()


func _port(name: String) -> Vector2:
	return _box(name).get_global_transform() * _box(name).get_output_port_position(0)


func _arrows() -> Array:
	return _group.behavior.transitions.map(func(it: ThrongTransition) -> Array: return [it.from, it.to, it.condition])


func _build() -> void:
	await hands.drag(_port("idle"), _graph.global_position + _graph.size * Vector2(0.72, 0.2))
	check(await hands.choose(tools.panel.editing.actions, "Work"), "an arrow that ends nowhere asks for a state")
	same(_arrows(), [["idle", "work", "after 5s"]], "which it leads to")
	var state: ThrongState = _group.behavior.states[1]
	same(EditorInterface.get_inspector().get_edited_object(), state, "the inspector shows the new state")
	check(hands.property("kind") != null and hands.property("range") == null, "with only the options of its action")
	await hands.click(hands.property("kind").field.menu)
	check(await hands.choose(hands.property("kind").field.menu.get_popup(), "mill"), "the scene's kinds are listed")
	check(state.kind == "field, mill" and "mill" in _group.behavior.site_kinds, "a chosen kind is declared")
	await hands.fill(hands.property("name").field.line, "milling")
	same(_arrows(), [["idle", "milling", "after 5s"]], "a new name is taken up by transitions")
	checks.edit(state, "action", ThrongState.ACTION_WANDER)
	await soon(func() -> bool: return hands.property("range") != null, "another action shows other options")
	check("ignores its kind" in tools.panel.problem.text, "and one that it ignores is a warning")
	await undo()

	await hands.click(tools.panel.needs.get_parent().get_child(0).get_child(1))
	await hands.frames()
	await hands.click(hands.find_button(hands.property("bands"), "Add"))
	await hands.fill(hands.property("bands").rows.get_child(0).get_child(0).line, "hungry")
	same(_group.behavior.needs[0].bands, {"hungry": 0.0}, "a dictionary is edited in rows")

	await hands.drag(_port("milling"), _middle("idle"))
	await hands.frames()
	var condition := hands.property("condition")
	await hands.click(condition.line)
	condition.line.caret_column = condition.line.text.length()
	await hands.type(" and foo")
	check(condition.suggestions.visible and condition.suggestions.item_count == 3, "a condition completes")
	await picture("condition")
	for press: Key in [KEY_DOWN, KEY_DOWN, KEY_DOWN, KEY_ENTER]:
		hands.key(press)
	await hands.frames()
	same(_arrows()[1], ["milling", "idle", "done and food is hungry"], "with the behaviour's own names")
	await hands.click_at(tools.panel.needs.global_position + Vector2(30, 12))
	await hands.fill(hands.property("name").field.line, "health")
	same(_group.behavior.needs[0].name, "food", "a word of conditions is refused as a name")
	await hands.fill(hands.property("name").field.line, "belly")
	same(_arrows()[1][2], "done and belly is hungry", "a need's new name is taken up by conditions")
	check(tools.document.faults.is_empty(), "it has no faults")


func _mend() -> void:
	await hands.click_at(_graph.global_position + _graph.arrows[0].point_at(0.5) * _graph.zoom - _graph.scroll_offset)
	var transition: ThrongTransition = _group.behavior.transitions[0]
	same(tools.document.selection, transition, "a click on an arrow selects its transition")
	await hands.fill(hands.property("condition").line, "done")
	check("is never done" in tools.panel.problem.text, "waiting for what cannot come is a warning")
	await hands.fill(hands.property("condition").line, "bely > 50")
	same(tools.document.faults.keys(), [transition], "a misspelt need is a fault of that transition")
	check("bely" in tools.panel.problem.text, "which is named")
	await picture("fault")
	await hands.fill(hands.property("condition").line, "belly > 50")
	check(tools.document.faults.is_empty(), "until it is mended")


func _undo_and_reopen() -> void:
	var before := _box("milling").position_offset
	await hands.drag(_middle("milling"), _middle("milling") + Vector2(-40, 100))
	var moved := _box("milling").position_offset
	check(moved.distance_to(before) > 80.0, "a state is dragged")
	_group.clips = {"milling/move": "", "idle": ""}
	hands.key(KEY_DELETE)
	await hands.frames(3)
	same(_group.clips, {"idle": ""}, "a deleted state leaves no clip")
	check(_group.behavior.states.size() == 1 and _arrows().is_empty(), "Delete takes a state and its transitions")
	await undo()
	await undo()
	check(_arrows().size() == 2 and _box("milling").position_offset.distance_to(before) < 1.0, "both are undone")
	hands.key(KEY_Y, 0, true)
	await hands.frames()
	var arrows := _arrows()
	await scene.save()
	await scene.close()
	await scene.open()
	_group = world.get_node("Farmers")
	await select(_group)
	same(_arrows(), arrows, "the scene has the behaviour")
	check(_box("milling").position_offset.distance_to(moved) < 1.0, "and its layout")


func _use_presets() -> void:
	var presets: MenuButton = hands.find_button(tools.panel, "Presets")
	await hands.click(presets)
	await hands.choose(presets.get_popup(), "Farmer")
	same(_graph.boxes.size(), 9, "a preset takes its place")
	check('no site of the kind "home"' in tools.panel.problem.text, "a kind that the scene lacks is a warning")
	await hands.click_at(tools.panel.needs.global_position + Vector2(30, 12))
	hands.key(KEY_DELETE)
	await hands.frames()
	check(_group.behavior.needs.is_empty(), "Delete takes a need")
	await undo()
	await picture("farmer")
	await hands.click(_box("eating"))
	await picture("state")
	_group.behavior.timetable = {7: "work"}
	var terms := Completion.terms(Names.new(tools.scene, _group.behavior, _group))
	var trial := ThrongBehavior.farmer()
	trial.site_kinds = _group.behavior.site_kinds
	for term: String in terms:
		trial.add_transition("idle", "idle", term)
	check(terms.size() > 50 and "carrying wheat" in terms and "scheduled work" in terms, "there are terms of each sort")
	same(trial._get_faults({}), [], "every suggestion can be read")
	await undo()
	same(_graph.boxes.size(), 3, "a preset is undone")


## A behaviour in a file of its own has the editor's other history.
func _edit_a_file() -> void:
	var path := "res://.godot/scratch_behavior.tres"
	ResourceSaver.save(ThrongBehavior.guard(), path)
	checks.edit(_group, "behavior", ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE))
	await hands.frames(4)
	await hands.click_at(_graph.global_position + _graph.size * Vector2(0.1, 0.8), MOUSE_BUTTON_RIGHT)
	await hands.choose(tools.panel.editing.actions, "Flee")
	await hands.click(hands.property("name").field.line)
	hands.property("name").field.line.select_all()
	await hands.type("bolting")
	hands.key(KEY_S, 0, true)
	await hands.frames(6)
	check('"bolting"' in FileAccess.get_file_as_string(path), "Ctrl+S saves the behaviour's file, as typed")
	await hands.click_at(_graph.global_position + _graph.size * Vector2(0.9, 0.9))
	await undo()
	await undo()
	same(_group.behavior.states.size(), 1, "its edits are undone")
	checks.edit(_group, "behavior", null)
	DirAccess.remove_absolute(path)


func _refuse_an_instance() -> void:
	var path := "res://.godot/scratch_group.tscn"
	var stored: Node = ClassDB.instantiate("ThrongGroup" + scene.suffix)
	stored.name = "Guards"
	stored.behavior = ThrongBehavior.guard()
	var packed := PackedScene.new()
	packed.pack(stored)
	stored.free()
	ResourceSaver.save(packed, path)
	var instance: Node = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE).instantiate()
	world.add_child(instance)
	await select(instance)
	await hands.click(hands.find_button(tools.panel, "State"))
	await hands.choose(tools.panel.editing.actions, "Flee")
	check(instance.behavior.states.size() == 1, "another scene's behaviour is not changed")
	check("scratch_group.tscn" in tools.panel.problem.text, "and the panel says where it is")
	EditorInterface.get_selection().clear()
	EditorInterface.edit_node(world)
	instance.free()
	DirAccess.remove_absolute(path)
