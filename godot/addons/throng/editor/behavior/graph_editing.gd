@tool
extends Node
## Turns what is done in the graph into edits: dragging, connecting, deleting and the context menus.

enum Choice { MAKE_FIRST, DELETE }

const Arrow := preload("arrow.gd")
const Box := preload("box.gd")
const Document := preload("document.gd")
const Graph := preload("graph.gd")
const Look := preload("../look.gd")
const Outline := preload("outline.gd")

## Lists the actions for a new state.
var actions := PopupMenu.new()
## Lists what can be done to a box or an arrow.
var choices := PopupMenu.new()

var _graph: Graph
var _document: Document
## Where the new state goes, and the state that leads to it, if any.
var _place: Vector2
var _from := ""
## The arrow that was last clicked.
var _source := ""


func _init(graph: Graph) -> void:
	_graph = graph
	_document = graph.document
	_document.edits.shown_places = places
	for action: String in Outline.actions():
		actions.add_item(action)
	actions.id_pressed.connect(_add_state)
	choices.id_pressed.connect(_choose)
	add_child(actions)
	add_child(choices)
	graph.node_selected.connect(_select_box)
	graph.end_node_move.connect(store_places)
	graph.connection_to_empty.connect(_connect)
	graph.delete_nodes_request.connect(delete_selected.unbind(1))
	graph.popup_request.connect(_show_menu)
	graph.gui_input.connect(_click)


## Asks for the action of a new state, which goes at a [param point] of the graph's view.
func ask_for_state(point: Vector2, menu_at: Vector2, from := "") -> void:
	_place = _graph.place_at(point)
	_from = from
	actions.popup(Rect2i(menu_at, Vector2i.ZERO))


func places() -> Dictionary:
	var all := {}
	for key: Variant in _graph.boxes:
		all[key] = (_graph.boxes[key].position_offset / Look.scaled(1.0)).round()
	return all


func store_places() -> void:
	_document.edits.move(places())
	_document.outdate()


func delete_selected() -> void:
	var states := _graph.boxes.keys().filter(
		func(key: Variant) -> bool: return key is ThrongState and _graph.boxes[key].selected
	)
	var transition := _document.selection as ThrongTransition
	if states:
		_document.edits.remove(states)
	elif transition and _source in Outline.sources(transition):
		_document.edits.remove_source(transition, _source)
	elif transition:
		_document.edits.remove([transition])


func _add_state(action: int) -> void:
	_select_new(_document.edits.add_state(action, _graph.free_place(_place), _from))


func _select_new(part: Resource) -> void:
	_document.update()
	_graph.refresh()
	_document.select(part)


func _select_box(box: Box) -> void:
	_document.select(box.key if box.key is ThrongState else null)


## An arrow was dragged out of a box. Boxes have no ports to end in, so it may end anywhere on one.
func _connect(from: StringName, _port: int, point: Vector2) -> void:
	var source: Box = _graph.get_node(NodePath(from))
	var target := _graph.box_at(point)
	if target == null:
		ask_for_state(point, _graph.get_screen_position() + point, source.called)
	elif target.key is ThrongState:
		_select_new(_document.edits.add_transition(source.called, target.called))


func _click(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click == null or not click.pressed or click.button_index != MOUSE_BUTTON_LEFT:
		return
	if _graph.box_at(click.position) == null:
		var arrow := _graph.arrow_at(click.position)
		_select_arrow(arrow)
		if arrow:
			_graph.accept_event()


func _select_arrow(arrow: Arrow) -> void:
	_source = arrow.from.called if arrow else ""
	_document.select(arrow.transition if arrow else null)


func _show_menu(point: Vector2) -> void:
	var box := _graph.box_at(point)
	var arrow := _graph.arrow_at(point)
	choices.clear()
	if box and box.key is ThrongState:
		_document.select(box.key)
		choices.add_icon_item(Look.icon("AutoPlay"), "Start Here", Choice.MAKE_FIRST)
	elif arrow and box == null:
		_select_arrow(arrow)
	else:
		ask_for_state(point, _graph.get_screen_position() + point)
		return
	choices.add_icon_item(Look.icon("Remove"), "Delete", Choice.DELETE)
	choices.popup(Rect2i(_graph.get_screen_position() + point, Vector2i.ZERO))


func _choose(choice: Choice) -> void:
	if choice == Choice.MAKE_FIRST:
		_document.edits.make_first(_document.selection)
	else:
		delete_selected()
