@tool
extends VBoxContainer
## The behaviour editor in the bottom panel: a toolbar, the needs, and the graph or the tables.

const Document := preload("document.gd")
const Graph := preload("graph.gd")
const GraphEditing := preload("graph_editing.gd")
const Look := preload("../look.gd")
const Outline := preload("outline.gd")
const Table := preload("table.gd")

const PRESETS: Dictionary[String, String] = {
	"Blank": "One state, in which agents wait.",
	"Chase": "Chases the nearest target.",
	"Guard": "Stands, and fights the enemies that it notices.",
	"Farmer": "Sleeps at a home, works in a field, and eats food from a store.",
}

var graph: Graph
var editing: GraphEditing
var tables: Dictionary[String, Table] = {}
var needs := ItemList.new()
## Shows the selected part's fault, or else the first one.
var problem: Button

var _document: Document
var _title: Button
var _graph_tools := HBoxContainer.new()
var _search := LineEdit.new()
var _table_switch: Button
var _table_view := HSplitContainer.new()
var _editor := VBoxContainer.new()
var _welcome := VBoxContainer.new()
var _hint: Label
var _starts := HBoxContainer.new()


func _init(document: Document) -> void:
	_document = document
	name = "ThrongBehaviorEditor"
	custom_minimum_size.y = Look.scaled(400.0)
	graph = Graph.new(document)
	editing = GraphEditing.new(graph)
	graph.add_child(editing)
	add_child(Look.expand(_editor))
	_add_welcome()
	_add_toolbar()
	var split := HSplitContainer.new()
	_editor.add_child(Look.expand(split))
	split.add_child(_make_needs())
	var views := MarginContainer.new()
	split.add_child(Look.expand(views))
	views.add_child(graph)
	views.add_child(_table_view)
	for list: String in Table.COLUMNS:
		tables[list] = Table.new(document, list)
		_table_view.add_child(Look.expand(tables[list], Table.COLUMNS[list].size()))
	problem = Look.button(_editor, "", "", "", _go_to_problem)
	problem.alignment = HORIZONTAL_ALIGNMENT_LEFT
	problem.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	problem.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	document.changed.connect(_refresh)
	document.selected.connect(_refresh)
	_refresh()


func use_preset(preset: String) -> void:
	var behavior := ThrongBehavior.new()
	if preset == "Blank":
		behavior.add_state("idle", ThrongState.ACTION_WAIT)
	else:
		behavior = ClassDB.class_call_static("ThrongBehavior", preset.to_lower())
	_document.edits.use_preset(behavior)


func _add_welcome() -> void:
	_welcome.alignment = BoxContainer.ALIGNMENT_CENTER
	add_child(Look.expand(_welcome))
	_hint = Look.label(_welcome)
	_hint.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_starts.alignment = BoxContainer.ALIGNMENT_CENTER
	_welcome.add_child(_starts)
	for preset: String in PRESETS:
		Look.button(_starts, preset, "New", PRESETS[preset], use_preset.bind(preset)).theme_type_variation = &""


func _add_toolbar() -> void:
	var bar := HBoxContainer.new()
	_editor.add_child(bar)
	Look.button(bar, "State", "Add", "Adds a state. A right-click in the graph does so too.", _ask_for_state)
	var tooltip := "Adds a transition from the selected state. In the graph, drag from a state's dot to another state."
	Look.button(bar, "Transition", "Add", tooltip, _add_transition)
	var presets := Look.menu(bar, "Presets", "New", "Replaces the behaviour with a preset.").get_popup()
	for preset: String in PRESETS:
		presets.add_item(preset)
		presets.set_item_tooltip(-1, PRESETS[preset])
	presets.index_pressed.connect(func(index: int) -> void: use_preset(PRESETS.keys()[index]))
	bar.add_child(VSeparator.new())
	_table_switch = Look.button(bar, "Table", "FileList", "Lists the states and transitions.", _refresh)
	_table_switch.toggle_mode = true
	bar.add_child(_graph_tools)
	Look.button(_graph_tools, "Arrange", "GridLayout", "Lays the graph out anew.", _arrange)
	Look.button(_graph_tools, "Fit", "CenterView", "Shows the whole graph.", graph.fit)
	_search.placeholder_text = "Find"
	_search.clear_button_enabled = true
	_search.custom_minimum_size.x = Look.scaled(130.0)
	_search.text_changed.connect(_find)
	bar.add_child(_search)
	tooltip = "Shows the behaviour's own settings in the inspector: site kinds, cooldown, timetable and others."
	_title = Look.button(bar, "", "Tools", tooltip, func() -> void: _document.select(_document.behavior))
	_title.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_title.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_title.alignment = HORIZONTAL_ALIGNMENT_LEFT


func _make_needs() -> Control:
	var column := VBoxContainer.new()
	var heading := HBoxContainer.new()
	column.add_child(heading)
	Look.label(heading, "Needs").size_flags_horizontal = Control.SIZE_EXPAND_FILL
	Look.button(heading, "", "Add", "Adds a need.", func() -> void: _select_new(_document.edits.add_need()))
	Look.button(heading, "", "Remove", "Deletes the selected need.", _remove_need)
	needs.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	needs.item_selected.connect(func(index: int) -> void: _document.select(needs.get_item_metadata(index)))
	needs.gui_input.connect(_press_in_needs)
	column.add_child(Look.expand(needs))
	return column


func _refresh() -> void:
	var behavior := _document.behavior
	var group := _document.group
	_editor.visible = behavior != null
	_welcome.visible = behavior == null
	_starts.visible = group != null
	_hint.text = "Select a group, or open a ThrongBehavior."
	if group:
		_hint.text = '"%s" has no behaviour. Start from one of these:' % group.name
	if behavior == null:
		return
	var file := "" if behavior.is_built_in() else behavior.resource_path.get_file()
	_title.text = "Settings of %s" % (file if file or group == null else String(group.name))
	_table_view.visible = _table_switch.button_pressed
	graph.visible = not _table_view.visible
	_graph_tools.visible = graph.visible
	needs.clear()
	for need: ThrongNeed in _document.parts("needs"):
		var row := needs.add_item(need.name)
		needs.set_item_metadata(row, need)
		needs.set_item_tooltip(row, _document.fault_text(need))
		needs.set_item_custom_fg_color(row, _document.fault_color(need, Look.color("font")))
		if need == _document.selection:
			needs.select(row)
	_show_problem()


## Errors come before warnings.
func _faulty_parts() -> Array:
	var is_error := func(part: Resource) -> bool: return _document.faults[part].is_error
	var parts := _document.faults.keys()
	return parts.filter(is_error) + parts.filter(func(part: Resource) -> bool: return not is_error.call(part))


func _show_problem() -> void:
	var parts := _faulty_parts()
	problem.icon = Look.icon("StatusSuccess")
	problem.text = "No problems. Drag from a state's dot to add a transition."
	if parts:
		var part: Resource = _document.selection if _document.selection in parts else parts[0]
		var where := "%s → %s" % [part.from, part.to] if part is ThrongTransition else str(part.get("name"))
		var values := [parts.find(part) + 1, parts.size(), "Settings" if part is ThrongBehavior else where]
		problem.icon = Look.icon("StatusError" if _document.faults[part].is_error else "NodeWarning")
		problem.text = "%d of %d, in %s: " % values + _document.fault_text(part)
	if _document.edits.refusal():
		problem.icon = Look.icon("Lock")
		problem.text = _document.edits.refusal()
	problem.tooltip_text = problem.text + "\nClick to go to the next problem." if parts else ""


func _go_to_problem() -> void:
	var parts := _faulty_parts()
	if parts:
		_document.select(parts[(parts.find(_document.selection) + 1) % parts.size()])


func _ask_for_state() -> void:
	editing.ask_for_state(graph.size * 0.4, get_screen_position() + Vector2(0, _title.size.y))


func _add_transition() -> void:
	var states := _document.parts("states")
	if states:
		var from: String = _document.selection.name if _document.selection is ThrongState else Outline.ANY
		_select_new(_document.edits.add_transition(from, states[0].name))


## The Scene dock would take the key for deleting the group.
func _press_in_needs(event: InputEvent) -> void:
	if event.is_action_pressed("ui_graph_delete"):
		_remove_need()
		needs.accept_event()


func _remove_need() -> void:
	if _document.selection is ThrongNeed:
		_document.edits.remove([_document.selection])


func _select_new(part: Resource) -> void:
	_document.update()
	_document.select(part)


func _arrange() -> void:
	_document.edits.move(graph.arranged())
	_document.outdate()
	_document.update()
	graph.refresh()
	graph.fit()


## Filters the tables. In the graph it goes to the first state whose name holds the text.
func _find(text: String) -> void:
	for table: Table in tables.values():
		table.filter = text
	var found := _document.parts("states").filter(func(state: ThrongState) -> bool: return state.name.containsn(text))
	if graph.visible and text and found:
		_document.select(found[0])
