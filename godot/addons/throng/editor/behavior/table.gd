@tool
extends Tree
## A behaviour's states or its transitions, a row for each. A click on a heading sorts by that column.

const Document := preload("document.gd")
const Look := preload("../look.gd")
const Outline := preload("outline.gd")

## For each list, its columns' headings and shares of the width.
const COLUMNS: Dictionary[String, Dictionary] = {
	"states": {"State": 3, "Does": 4},
	"transitions": {"From": 5, "To": 5, "When": 7, "Priority": 1},
}

## Only the rows that hold this text are shown.
var filter := "":
	set(value):
		filter = value
		_is_stale = true

var _document: Document
var _list: String
## The column that it is sorted by, or -1 for the behaviour's own order.
var _order := -1
var _is_stale := true


## [param list] is "states" or "transitions".
func _init(document: Document, list: String) -> void:
	_document = document
	_list = list
	hide_root = true
	hide_folding = true
	select_mode = SELECT_ROW
	column_titles_visible = true
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	columns = COLUMNS[list].size()
	for column: int in columns:
		set_column_title(column, COLUMNS[list].keys()[column])
		set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
		set_column_expand_ratio(column, COLUMNS[list].values()[column])
	document.changed.connect(func() -> void: _is_stale = true)
	document.selected.connect(_show_selection)
	item_selected.connect(func() -> void: document.select(get_selected().get_metadata(0)))
	column_title_clicked.connect(_sort.unbind(1))


func _process(_delta: float) -> void:
	if _is_stale and is_visible_in_tree():
		_is_stale = false
		_fill()


func _gui_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_graph_delete") and get_selected():
		_document.edits.remove([get_selected().get_metadata(0)])
		accept_event()


func _sort(column: int) -> void:
	_order = -1 if column == _order else column
	_is_stale = true


func _cells(part: Resource) -> PackedStringArray:
	if part is ThrongState:
		var choosing := Outline.choosing(part)
		return [part.name, Outline.summary(part) + (" · " + choosing if choosing else "")]
	return [part.from, part.to, part.condition, str(part.priority)]


func _fill() -> void:
	var rows: Array[Array] = []
	for part: Resource in _document.parts(_list):
		var cells := _cells(part)
		if filter.is_empty() or "\n".join(cells).containsn(filter):
			rows.append([cells, part])
	if _order >= 0:
		rows.sort_custom(func(a: Array, b: Array) -> bool: return a[0][_order].naturalnocasecmp_to(b[0][_order]) < 0)
	# Rows are used again, so that the table keeps its scroll position.
	var top := get_root() if get_root() else create_item()
	while top.get_child_count() > rows.size():
		top.get_child(-1).free()
	while top.get_child_count() < rows.size():
		create_item(top)
	for number: int in rows.size():
		_write(top.get_child(number), rows[number][0], rows[number][1])
	_show_selection()


func _write(item: TreeItem, cells: PackedStringArray, part: Resource) -> void:
	item.set_metadata(0, part)
	var fault: Dictionary = _document.faults.get(part, {})
	item.set_icon(0, Look.icon("StatusError" if fault.is_error else "NodeWarning") if fault else null)
	for column: int in columns:
		item.set_text(column, cells[column])
		item.set_tooltip_text(column, _document.fault_text(part))
		item.set_custom_color(column, _document.fault_color(part, Look.color("font")))


func _show_selection() -> void:
	if get_root() == null or (get_selected() and get_selected().get_metadata(0) == _document.selection):
		return
	set_block_signals(true)
	deselect_all()
	for item: TreeItem in get_root().get_children():
		if item.get_metadata(0) == _document.selection:
			item.select(0)
			scroll_to_item(item)
	set_block_signals(false)
