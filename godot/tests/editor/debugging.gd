@tool
extends "design_case.gd"
## Runs a colony that has no script, and watches it in the debugger tab.

const ARGUMENTS := "editor/run/main_run_args"


func run() -> bool:
	await _make_colony()
	ProjectSettings.set_setting(ARGUMENTS, "--headless")
	await hands.frames(4)
	EditorInterface.play_custom_scene(scene.root.scene_file_path)
	ProjectSettings.set_setting(ARGUMENTS, "")
	var tab: Control = tools.debugger.tabs[0]
	await checks.wait_for(func() -> bool: return tab._is_running)
	await _show(tab)
	await _watch(tab)
	EditorInterface.stop_playing_scene()
	await soon(func() -> bool: return "Run a scene" in tab.status.text, "the tab sees the game end")
	return true


func _make_colony() -> void:
	await scene.bake()
	# Nobody gets hungry during the test, even on a slow machine.
	world.day_length = 2400.0
	world.time_of_day = 7.0
	var farmers := scene.add(world, "ThrongGroupND", {"name": "Farmers", "behavior": ThrongBehavior.farmer()})
	var region := {"count": 30, "position": scene.vector(Vector3(5, 0, 6)), "size": scene.vector(Vector3(6, 2, 8))}
	scene.add(farmers, "ThrongSpawnerND", region)
	var sites := {
		"Home": [Vector3(3, 0, 3), {"kind": "home", "capacity": 30}],
		"Store": [Vector3(9, 0, 3), {"kind": "store", "stocks": {"food": 100}}],
		"Field": [Vector3(15, 0, 9), {"kind": "field", "capacity": 20, "radius": 2.0 * scene.unit()}],
	}
	for name: String in sites:
		scene.add(
			world, "ThrongSiteND", sites[name][1].merged({"name": name, "position": scene.vector(sites[name][0])})
		)
	await scene.save()


## Shows the control in each tab container and dock that it is in.
func _show(tab: Control) -> void:
	var node: Node = tab
	while node.get_parent() is Control:
		if node.get_parent() is TabContainer:
			node.show()
		node = node.get_parent()
	await hands.frames()


func _row(tab: Control, names: Array) -> TreeItem:
	for path: Array in tab.counts.items:
		if path and path.slice(1) == names and tab.counts.items[path].get_text(1) != "0":
			return tab.counts.items[path]
	return null


func _watch(tab: Control) -> void:
	await soon(func() -> bool: return _row(tab, ["working"]) != null, "agents are counted by state")
	same(_row(tab, []).get_text(1), "30", "and by group")
	var is_failure := func(path: Array) -> bool: return path.size() == 3 and path[2] == "no site free"
	await soon(func() -> bool: return tab.counts.items.keys().any(is_failure), "and by failure")
	tab.views.current_tab = 0
	tab.counts.scroll_to_item(_row(tab, ["working"]))
	await hands.frames()
	await hands.click_at(
		tab.counts.global_position + tab.counts.get_item_area_rect(_row(tab, ["working"])).get_center()
	)
	var lit := func() -> Array:
		var boxes: Array = tab.agent.graph.boxes.values().filter(func(box: GraphNode) -> bool: return box.is_lit)
		return boxes.map(func(box: GraphNode) -> String: return box.called)
	await soon(func() -> bool: return lit.call() == ["working"], "a click picks an agent, whose state is lit")
	var text: String = tab.agent.text.get_parsed_text()
	check('It is in "working"' in text and "Works at Field (field)" in text, "with its reasons and sites: " + text)
	await soon(func() -> bool: return tab.agent.needs.count() > 10, "its needs are plotted")
	check(tab.agent.needs.series.food[-1] < tab.agent.needs.series.food[0], "as they fall")
	await picture("agent")

	tab.views.current_tab = 1
	await soon(func() -> bool: return tab.map.heat.texture != null and tab.map.floors.texture != null, "there is a map")
	var heat: Image = tab.map.heat.texture.get_image()
	var counted := 0.0
	for pixel: int in heat.get_width() * heat.get_height():
		counted += heat.get_pixel(pixel % heat.get_width(), floori(pixel / float(heat.get_width()))).r
	same(counted, 30.0, "with every agent on it")
	var session: EditorDebuggerSession = tools.debugger.get_session(0)
	session.send_message("break", [])
	await soon(session.is_breaked, "the game is paused")
	await _show(tab)
	await hands.fill(tab.id_field, "123456789")
	await soon(func() -> bool: return "is not alive" in tab.agent.text.get_parsed_text(), "a wrong id is said to be")
	session.send_message("continue", [])
	await soon(func() -> bool: return not session.is_breaked(), "the game goes on")
	await _show(tab)
	await hands.click_at(tab.map.global_position + tab.map.to_view(scene.vector(Vector3(15, 0, 9))))
	await soon(func() -> bool: return lit.call() == ["working"], "a click on the map picks an agent")
	await picture("map")
	tab.views.current_tab = 2
	await soon(func() -> bool: return tab.times.count() > 100, "ticks are plotted")
	check(Array(tab.times.series.move_ms).max() > 0.0, "by phase")
	await picture("times")
