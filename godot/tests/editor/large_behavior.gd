@tool
extends "design_case.gd"
## A behaviour of 50 states and 150 transitions, which has never been laid out.


func run() -> bool:
	var group := scene.add(world, "ThrongGroupND", {"name": "Town", "behavior": _large()})
	var graph: GraphEdit = tools.panel.graph
	tools.show_panel()
	await hands.frames()
	var start := Time.get_ticks_usec()
	tools.document.open(group, group.behavior)
	graph.refresh()
	print("A behaviour of 50 states opened in %d ms." % ((Time.get_ticks_usec() - start) / 1000.0))
	await select(group)
	same([graph.boxes.size(), graph.arrows.size()], [51, 150], "all of it is shown")
	var rects: Array = graph.boxes.values().map(func(box: GraphNode) -> Rect2: return box.bounds())
	var is_alone := func(rect: Rect2) -> bool: return rects.filter(rect.intersects).size() == 1
	check(rects.all(is_alone), "no box covers another")
	var passes_under := func(arrow: RefCounted) -> bool:
		var others := rects.filter(
			func(rect: Rect2) -> bool: return rect not in [arrow.from.bounds(), arrow.to.bounds()]
		)
		return others.any(func(rect: Rect2) -> bool: return Array(arrow.points).any(rect.has_point))
	var hidden: int = graph.arrows.filter(passes_under).size()
	check(hidden < 25, "%d arrows pass under a box" % hidden)
	await hands.click(hands.find_button(tools.panel, "Fit"))
	await picture("large")
	graph.zoom = 0.7
	var search: LineEdit = tools.panel.find_children("*", "LineEdit", true, false)[0]
	await hands.fill(search, "trade_3_step_2")
	same(tools.document.selection.name, "trade_3_step_2", "a state is found by its name")
	await picture("large_state")
	await hands.click(hands.find_button(tools.panel, "Table"))
	var table: Tree = tools.panel.tables.transitions
	var uses := func(it: ThrongTransition) -> bool: return "trade_3_step_2" in [it.from, it.to]
	same(table.get_root().get_child_count(), group.behavior.transitions.filter(uses).size(), "the table is filtered")
	search.clear()
	await hands.frames(3)
	same(table.get_root().get_child_count(), 150, "or lists all")
	await hands.click_at(table.global_position + table.get_item_area_rect(table.get_root().get_child(2)).get_center())
	same(EditorInterface.get_inspector().get_edited_object(), group.behavior.transitions[2], "a row is inspected")
	await picture("table")
	hands.key(KEY_DELETE)
	await hands.frames(3)
	same(group.behavior.transitions.size(), 149, "and deleted")
	await hands.click(hands.find_button(tools.panel, "Table"))
	return true


## Ten trades of five steps. Each step goes on, gives up, and may go to a step of a neighbouring trade.
func _large() -> ThrongBehavior:
	var behavior := ThrongBehavior.new()
	var dice := RandomNumberGenerator.new()
	dice.seed = 5
	var called := func(trade: int, step: int) -> String: return "trade_%d_step_%d" % [trade % 10, step % 5]
	behavior.add_need("food", -4.0)
	for number: int in 50:
		var trade := floori(number / 5.0)
		var name: String = called.call(trade, number)
		behavior.add_state(name, ThrongState.ACTION_WORK, {"kind": "field"})
		behavior.add_transition(name, called.call(trade, number + 1), "done")
		behavior.add_transition(name, called.call(trade, number + 3), "failed")
		behavior.add_transition(name, called.call(trade + 1, dice.randi()), "food < %d" % number)
	return behavior
