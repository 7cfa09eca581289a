extends PanelContainer
## The benchmark's figures, on the screen and as text.

## By a step's key: the column's title and its format.
const COLUMNS := {
	"agents": ["Agents", "%d"],
	"average_fps": ["Average FPS", "%.1f"],
	"frame_ms": ["Frame ms", "%.2f"],
	"one_percent_low_fps": ["1% low FPS", "%.1f"],
	"worst_frame_ms": ["Worst ms", "%.2f"],
	"memory_mb": ["Memory MB", "%d"],
	"draw_calls": ["Draw calls", "%d"],
	"primitives": ["Primitives", "%d"],
	"physics_bodies": ["Bodies", "%d"],
	"ticks_per_second": ["Ticks/s", "%d"],
}

var _grid := GridContainer.new()
var _note := Label.new()
var _lines := PackedStringArray()


func _init() -> void:
	var style := StyleBoxFlat.new()
	style.bg_color = Color(0.05, 0.05, 0.07, 0.85)
	style.set_content_margin_all(14.0)
	add_theme_stylebox_override("panel", style)
	position = Vector2(14, 14)
	_grid.columns = COLUMNS.size()
	_grid.add_theme_constant_override("h_separation", 24)
	_note.add_theme_font_size_override("font_size", 13)
	var column := VBoxContainer.new()
	column.add_child(_grid)
	column.add_child(_note)
	add_child(column)
	_add_cells(COLUMNS.keys().map(func(key: String) -> String: return COLUMNS[key][0]))


func add_row(figures: Dictionary) -> void:
	_add_cells(COLUMNS.keys().map(func(key: String) -> String: return COLUMNS[key][1] % figures[key]))


func show_note(text: String) -> void:
	_note.text = text


func as_text() -> String:
	return "\n".join(_lines)


func _add_cells(cells: Array) -> void:
	var line := ""
	for cell: String in cells:
		var label := Label.new()
		label.text = cell
		label.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
		_grid.add_child(label)
		line += cell.lpad(12)
	_lines.append(line)
