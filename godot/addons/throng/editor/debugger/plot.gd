@tool
extends Control
## Values over time, as lines or as stacked bands, with a legend.

const Look := preload("../look.gd")

## For each name, its values, the earliest first.
var series: Dictionary[String, PackedFloat32Array] = {}
## What is written under the plot's left and right ends.
var ends: PackedStringArray = ["", ""]
## The least value at the top.
var least_top := 0.0

var _length: int
var _is_stacked: bool
var _unit: String


## It keeps [param length] samples. The legend of a stacked plot gives means, and that of lines the last values.
func _init(length: int, is_stacked: bool, unit: String) -> void:
	_length = length
	_is_stacked = is_stacked
	_unit = unit
	clip_contents = true
	custom_minimum_size = Look.scaled(Vector2(200, 80))


func reset() -> void:
	series.clear()
	queue_redraw()


func add(sample: Dictionary) -> void:
	if sample.keys() != series.keys():
		series.clear()
	for key: String in sample:
		var values: PackedFloat32Array = series.get_or_add(key, PackedFloat32Array())
		values.append(sample[key])
		if values.size() > _length:
			values.remove_at(0)
	queue_redraw()


func count() -> int:
	return series.values()[0].size() if series else 0


func _draw() -> void:
	var line_height := get_theme_font("font", "Label").get_height(_font_size())
	var legend_width := minf(Look.scaled(190.0 if _is_stacked else 95.0), size.x / 2.0)
	var area := Rect2(0.0, 0.0, size.x - legend_width, size.y - line_height)
	draw_rect(area, Color(Look.color("font"), 0.05))
	if count() < 2:
		return
	var curves := _curves()
	var top := least_top
	for curve: PackedFloat32Array in curves:
		top = maxf(top, Array(curve).max())
	var step := pow(10.0, floorf(log(maxf(top, 1e-3)) / log(10.0))) / 2.0
	top = ceilf(maxf(top, 1e-3) / step) * step
	for number: int in range(curves.size() - 1, -1, -1):
		_draw_curve(curves[number], area, top, _color(number))
	for number: int in curves.size():
		var values: PackedFloat32Array = series.values()[number]
		var value: float = Array(values).reduce(func(a: float, b: float) -> float: return a + b) / count()
		var text := (
			"%s  %.2f" % [series.keys()[number], value]
			if _is_stacked
			else "%s %.0f" % [series.keys()[number], values[-1]]
		)
		var row := curves.size() - 1 - number if _is_stacked else number
		_write(text, Vector2(area.end.x + 6.0, row * line_height), _color(number))
	_write(String.num(top, 3).trim_suffix(".0") + _unit, Vector2(3, 0), Look.color("font"))
	_write(ends[0], Vector2(0.0, area.end.y), Look.color("font"))
	_write(ends[1], Vector2(0.0, area.end.y), Look.color("font"), HORIZONTAL_ALIGNMENT_RIGHT, area.size.x)


## The heights that are drawn. Stacked, each includes those before it.
func _curves() -> Array[PackedFloat32Array]:
	var curves: Array[PackedFloat32Array] = []
	for values: PackedFloat32Array in series.values():
		var curve := values.duplicate()
		if _is_stacked and curves:
			for sample: int in curve.size():
				curve[sample] += curves[-1][sample]
		curves.append(curve)
	return curves


func _draw_curve(curve: PackedFloat32Array, area: Rect2, top: float, color: Color) -> void:
	var points := PackedVector2Array()
	var width := area.size.x / curve.size()
	for sample: int in curve.size():
		var point := Vector2((sample + 0.5) * width, area.end.y - (area.size.y - 1.0) * curve[sample] / top)
		points.append_array([point, Vector2(point.x, area.end.y)] if _is_stacked else [point])
	if _is_stacked:
		draw_multiline(points, color, width + 0.5)
	else:
		draw_polyline(points, color, Look.scaled(1.5), true)


## Steps of the golden ratio keep neighbours' hues apart.
func _color(number: int) -> Color:
	return Color.from_ok_hsl(fmod(0.1 + number * 0.618, 1.0), 0.85, 0.7 if Look.color("font").v > 0.5 else 0.45)


func _font_size() -> int:
	return roundi(get_theme_font_size("font_size", "Label") * 0.9)


func _write(text: String, corner: Vector2, color: Color, alignment := HORIZONTAL_ALIGNMENT_LEFT, width := -1.0) -> void:
	var font := get_theme_font("font", "Label")
	draw_string(font, corner + Vector2(0.0, font.get_ascent(_font_size())), text, alignment, width, _font_size(), color)
