extends CanvasLayer
## Marks the picked agent, its route and its sites over the running game.

## Above all the layers that the inspector offers.
const LAYER := 129
const COLOR := Color(1.0, 0.9, 0.2)
const SITE_COLOR := Color(0.4, 0.9, 1.0)

var _canvas := Node2D.new()
var _world: Node
## The agent's place in the world, or null.
var _position: Variant
var _route := []
var _sites := {}


func _init() -> void:
	layer = LAYER
	_canvas.draw.connect(_draw_marks)
	add_child(_canvas)


func follow(world: Node, id: int) -> void:
	if not world.is_alive(id):
		hide_agent()
		return
	_world = world
	_position = world.get_drawn_positions([id])[0]
	_canvas.queue_redraw()


func show_plans(route: Array, sites: Dictionary) -> void:
	_route = route
	_sites = sites


func hide_agent() -> void:
	if _position != null:
		_position = null
		_canvas.queue_redraw()


func _draw_marks() -> void:
	if _position == null or not is_instance_valid(_world) or not _world.is_inside_tree():
		return
	var line := ([_position] + _route.slice(1)).map(_on_screen)
	for leg: int in line.size() - 1:
		if line[leg].is_finite() and line[leg + 1].is_finite():
			_canvas.draw_line(line[leg], line[leg + 1], COLOR, 2.0, true)
	_ring(line[0], 14.0, COLOR)
	var written: Array[Vector2] = []
	for claim: String in _sites:
		var point := _on_screen(_sites[claim].position)
		if point.is_finite():
			_ring(point, 8.0, SITE_COLOR)
			var start := point + Vector2(12, 5 + 16 * written.count(point))
			_canvas.draw_string_outline(
				ThemeDB.fallback_font, start, claim, HORIZONTAL_ALIGNMENT_LEFT, -1, 14, 4, Color.BLACK
			)
			_canvas.draw_string(ThemeDB.fallback_font, start, claim, HORIZONTAL_ALIGNMENT_LEFT, -1, 14, SITE_COLOR)
			written.append(point)


func _ring(center: Vector2, radius: float, color: Color) -> void:
	if center.is_finite():
		_canvas.draw_circle(center, radius, color, false, 2.0, true)


## Not finite for a point that no camera has before it.
func _on_screen(point: Variant) -> Vector2:
	if point is Vector2:
		return _world.get_canvas_transform() * point
	var camera := _world.get_viewport().get_camera_3d()
	return Vector2.INF if camera == null or camera.is_position_behind(point) else camera.unproject_position(point)
