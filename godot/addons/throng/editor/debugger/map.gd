@tool
extends Control
## The world from above: its floors, a heat map of crowding and of stuck agents, and the picked agent's route and sites.

## The view has moved, and shows a part of [param area].
signal moved(area: Rect2)
signal clicked(point: Vector2, radius: float)

const Look := preload("../look.gd")

const HEAT := preload("heat.gdshader")
const LEGEND: Dictionary[String, Color] = {
	"few": Color(0.2, 0.5, 1.0),
	"1 per m²": Color(1.0, 0.85, 0.2),
	"2 or more per m²": Color(1.0, 0.2, 0.1),
	"stuck or no route": Color(1.0, 0.2, 1.0),
}
const AGENT_COLOR := Color.WHITE
const SITE_COLOR := Color(0.4, 0.9, 1.0)
## The seconds for which the view must stand before the game is asked for new pictures.
const SETTLING := 0.15

var heat := Sprite2D.new()
var floors := Sprite2D.new()

var _agent := {}
## The world's space, as the view shows it.
var _ground := Node2D.new()
## What is shown until the user zooms or drags.
var _bounds := Rect2()
var _is_fitted := true
var _was_dragged := false
var _timer := Timer.new()


func _init() -> void:
	name = "Map"
	clip_contents = true
	tooltip_text = "Click to pick an agent. Drag to move, scroll to zoom, and double-click to see everything."
	_ground.show_behind_parent = true
	add_child(_ground)
	for picture: Sprite2D in [floors, heat]:
		picture.centered = false
		_ground.add_child(picture)
	floors.texture_filter = TEXTURE_FILTER_NEAREST
	heat.texture_filter = TEXTURE_FILTER_LINEAR_WITH_MIPMAPS
	heat.material = ShaderMaterial.new()
	heat.material.shader = HEAT
	_timer.one_shot = true
	_timer.timeout.connect(_tell_area)
	add_child(_timer)
	resized.connect(_fit)


func _draw() -> void:
	var font := get_theme_font("font", "Label")
	var font_size := get_theme_font_size("font_size", "Label")
	if "position" in _agent:
		var line := PackedVector2Array(_agent.route.map(to_view))
		if line.size() > 1:
			draw_polyline(line, AGENT_COLOR, Look.scaled(1.5), true)
		var written: Array[Vector2] = []
		for claim: String in _agent.sites:
			var point := to_view(_agent.sites[claim].position)
			draw_rect(Rect2(point, Vector2.ZERO).grow(4.0), SITE_COLOR, false, 2.0)
			var start := point + Vector2(8.0, font_size * (0.4 + written.count(point)))
			draw_string_outline(font, start, claim, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, 5, Color.BLACK)
			draw_string(font, start, claim, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, SITE_COLOR)
			written.append(point)
		draw_circle(to_view(_agent.position), Look.scaled(7.0), AGENT_COLOR, false, 2.0, true)
	draw_rect(Rect2(0.0, 0.0, font_size * 10.0, font_size * 1.4 * LEGEND.size() + 6.0), Color(0, 0, 0, 0.6))
	for row: int in LEGEND.size():
		var start := Vector2(4.0, font_size * 1.4 * (row + 1) - 2.0)
		draw_string(
			font, start, "■ " + LEGEND.keys()[row], HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, LEGEND.values()[row]
		)


func _gui_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if event is InputEventMouseMotion and event.button_mask != 0:
		_was_dragged = _was_dragged or event.relative.length() > 2.0
		_move(_ground.transform.translated(event.relative), not _was_dragged and _is_fitted)
	elif button == null:
		return
	elif button.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN] and button.pressed:
		var factor := Vector2.ONE * (1.25 if button.button_index == MOUSE_BUTTON_WHEEL_UP else 0.8)
		_move(_ground.transform.translated(-button.position).scaled(factor).translated(button.position), false)
	elif button.double_click:
		_is_fitted = true
		_fit()
	elif button.pressed:
		_was_dragged = false
	elif button.button_index == MOUSE_BUTTON_LEFT and not _was_dragged:
		clicked.emit(_ground.transform.affine_inverse() * button.position, Look.scaled(12.0) / _ground.scale.x)


func reset() -> void:
	heat.texture = null
	floors.texture = null
	_bounds = Rect2()
	_is_fitted = true
	show_agent({})


func show_survey(survey: Dictionary) -> void:
	_include(survey.bounds.grow(2.0 * survey.unit))
	if survey.area.has_area():
		var image := Image.create_from_data(
			survey.side, survey.side, false, Image.FORMAT_RGF, survey.heat.to_byte_array()
		)
		image.generate_mipmaps()
		image.convert(Image.FORMAT_RGH)
		_lay(heat, image, survey.area)
		heat.material.set_shader_parameter("cell", survey.area.size.x / survey.side / survey.unit)


func show_floors(area: Rect2, shades: PackedByteArray) -> void:
	floors.texture = null
	if shades:
		var side := roundi(sqrt(shades.size()))
		_lay(floors, Image.create_from_data(side, side, false, Image.FORMAT_L8, shades), area)
		floors.modulate = Color(0.45, 0.47, 0.5)


func show_agent(agent: Dictionary) -> void:
	_agent = agent
	for site: Dictionary in agent.get("sites", {}).values() if _bounds.has_area() else []:
		_include(Rect2(_ground.transform.affine_inverse() * to_view(site.position), Vector2.ZERO))
	queue_redraw()


## Where a 2D or a 3D point of the world is shown.
func to_view(point: Variant) -> Vector2:
	return _ground.transform * (point if point is Vector2 else Vector2(point.x, point.z))


## On the endless plane the map grows to hold the agents and the sites that it comes to know.
func _include(bounds: Rect2) -> void:
	if not _bounds.encloses(bounds):
		_bounds = _bounds.merge(bounds).grow(0.1 * _bounds.size.length()) if _bounds.has_area() else bounds
		_fit()


func _lay(picture: Sprite2D, image: Image, area: Rect2) -> void:
	picture.texture = ImageTexture.create_from_image(image)
	picture.position = area.position
	picture.scale = area.size / Vector2(image.get_size())


func _fit() -> void:
	if _is_fitted and _bounds.has_area() and size.x > 0.0 and size.y > 0.0:
		var zoom := minf(size.x / _bounds.size.x, size.y / _bounds.size.y)
		_move(Transform2D(0.0, Vector2.ONE * zoom, 0.0, size / 2.0 - _bounds.get_center() * zoom), true)


func _move(view: Transform2D, is_fitted: bool) -> void:
	if view.x.x > 1e-4 and view.x.x < 1e3:
		_ground.transform = view
	_is_fitted = is_fitted
	_timer.start(SETTLING)
	queue_redraw()


## The pictures are square, and cover as much of the world as is in view.
func _tell_area() -> void:
	var seen := (_ground.transform.affine_inverse() * Rect2(Vector2.ZERO, size)).intersection(_bounds)
	moved.emit(Rect2(seen.get_center(), Vector2.ZERO).grow(maxf(seen.size.x, seen.size.y) / 2.0))
