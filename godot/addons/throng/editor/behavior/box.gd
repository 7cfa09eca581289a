@tool
extends GraphNode
## A box in the graph: a state, or a name that stands for several states, or a name that nothing has.

const Look := preload("../look.gd")

const WIDTH := 180.0

## Its [ThrongState], or else its name.
var key: Variant
## What transitions call it.
var called: String
## Whether it is the state of the agent that is being debugged.
var is_lit := false:
	set(value):
		if value != is_lit:
			is_lit = value
			_paint()

var _line := Look.label(self)
var _badge := TextureRect.new()
var _edge := Color.TRANSPARENT


func _init(own_key: Variant, has_ports: bool) -> void:
	key = own_key
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	custom_minimum_size.x = Look.scaled(WIDTH)
	_line.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_badge.stretch_mode = TextureRect.STRETCH_KEEP_CENTERED
	_badge.mouse_filter = Control.MOUSE_FILTER_IGNORE
	get_titlebar_hbox().add_child(_badge)
	set_slot(0, false, 0, Color.WHITE, has_ports, 0, Look.color("accent"))
	_paint()


## [param edge] is the colour of a fault, or transparent.
func describe(heading: String, line: String, badge: String, edge: Color, tooltip: String) -> void:
	title = heading
	_line.text = line
	_badge.texture = Look.icon(badge) if badge else null
	tooltip_text = tooltip
	if edge != _edge:
		_edge = edge
		_paint()
	reset_size()


## Its place and size in the graph's own space.
func bounds() -> Rect2:
	return Rect2(position_offset, get_combined_minimum_size())


func _paint() -> void:
	var color := Look.color("success") if is_lit else _edge
	var share := 0.55 if color.a > 0.0 else 0.2
	color = Color(color if color.a > 0.0 else Look.color("font"), 1.0)
	begin_bulk_theme_override()
	for part: String in ["titlebar", "titlebar_selected"]:
		var style := EditorInterface.get_editor_theme().get_stylebox(part, "GraphNode").duplicate() as StyleBoxFlat
		if style:
			style.bg_color = style.bg_color.lerp(color, share)
			add_theme_stylebox_override(part, style)
	end_bulk_theme_override()
