@tool
extends Tree
## How many agents of each group are in each state, and under that by status and failure.

## A row was clicked. [param id] is one of its agents.
signal picked(id: int)

const Look := preload("../look.gd")
const Words := preload("words.gd")

## By the path of each row. A row stays when its agents have gone, so that rows do not jump under the mouse.
var items: Dictionary[Array, TreeItem] = {}


func _init() -> void:
	hide_root = true
	columns = 2
	select_mode = SELECT_ROW
	allow_reselect = true
	scroll_horizontal_enabled = false
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	set_column_expand(1, false)
	set_column_custom_minimum_width(1, Look.scaled(60))
	item_selected.connect(_pick)
	reset()


func reset() -> void:
	clear()
	items = {[]: create_item()}


## [param rows] are those of a world's survey.
func show_rows(rows: Array) -> void:
	var counts: Dictionary[Array, int] = {}
	var failing: Dictionary[Array, bool] = {}
	for row: Dictionary in rows:
		var failure := Words.failure(row.failure)
		var is_wrong: bool = failure or row.status in [ThrongWorld3D.STATUS_STUCK, ThrongWorld3D.STATUS_NO_ROUTE]
		var names := [row.group_name, row.state, failure if failure else Words.status(row.status)]
		for depth: int in names.size():
			var path: Array = [row.group] + names.slice(1, depth + 1)
			if path not in items:
				_add(path, names[depth])
			counts[path] = counts.get(path, 0) + row.count
			# A click gives an agent that is in trouble, if the row has one.
			if is_wrong or path not in failing:
				items[path].set_metadata(0, row.id)
			if is_wrong and path not in failing:
				failing[path] = true
				items[path].set_icon(0, Look.icon("NodeWarning") if depth == names.size() - 1 else null)
				_unfold_once(items[path])
	for path: Array in items.keys().slice(1):
		var color := Look.color("warning" if path in failing else "font")
		items[path].set_text(1, str(counts.get(path, 0)))
		for column: int in columns:
			items[path].set_custom_color(column, color if path in counts else Color(color, 0.4))


func _add(path: Array, text: String) -> void:
	var item := create_item(items[path.slice(0, -1)])
	item.set_text(0, text)
	item.set_tooltip_text(0, text + "\nClick to pick one of these agents.")
	item.set_text_alignment(1, HORIZONTAL_ALIGNMENT_RIGHT)
	item.collapsed = path.size() == 2
	items[path] = item


func _unfold_once(item: TreeItem) -> void:
	if not item.has_meta("was_unfolded"):
		item.set_meta("was_unfolded", true)
		item.collapsed = false


func _pick() -> void:
	if get_selected().get_text(1) != "0":
		picked.emit(get_selected().get_metadata(0))
