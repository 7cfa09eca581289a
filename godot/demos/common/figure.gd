extends RefCounted
## Animates a pixel figure that faces right. It adds legs to a body, swings a tool in its hand, and topples it.

const Pixels := preload("pixels.gd")

const OUTLINE := Color("16121c")
const SHADOW := Color(0, 0, 0, 0.28)
const LEG := 3
## For each picture of a walk: how far a foot is ahead of its hip, and how far the body dips.
const STRIDES: Array[Vector2i] = [Vector2i(2, 1), Vector2i(0, 0), Vector2i(-2, 1), Vector2i(0, 0)]
## For each picture of a blow: the tool's angle, and how far the body leans forward.
const SWINGS: Array[Vector2] = [Vector2(-0.8, -1), Vector2(0.8, 1), Vector2(1.9, 2), Vector2(1.57, 1), Vector2(0, 0)]

var frames := SpriteFrames.new()

var _body: Image
var _legs: Color
## With no legs it is a layer of another figure, such as its clothes. It then has no outline and no shadow.
var _is_layer: bool
var _size: Vector2i
## The point between its feet.
var _ground: Vector2i


func _init(body: Image, legs := Color.TRANSPARENT) -> void:
	_body = body
	_legs = legs
	_is_layer = legs.a == 0.0
	_size = Vector2i(2 * body.get_height() + 18, body.get_height() + 12)
	_ground = Vector2i(_size.x >> 1, _size.y - 3)
	frames.remove_animation("default")


## The offset that stands a picture's feet on its position, which is what sorting by y needs.
func get_offset() -> Vector2:
	return Vector2(_size) / 2.0 - Vector2(_ground)


## The clips idle, walk, attack and death. A [param tool] points up, and is held near its lower end.
func add_usual(tool: Image = null, swings := true) -> void:
	add_clip("idle", 2.5, [_pose(0, Vector2i.ZERO, tool), _pose(0, Vector2i.DOWN, tool)])
	add_walk("walk", tool)
	add_swing("attack", tool, 10.0, swings)
	add_death(_pose(0, Vector2i.ZERO, null, 0.0, null, false))


## A [param burden] is carried on its head.
func add_walk(clip: String, tool: Image, burden: Image = null) -> void:
	var pictures: Array[Image] = []
	for stride: Vector2i in STRIDES:
		pictures.append(_pose(stride.x, Vector2i(0, stride.y), tool, 0.0, burden))
	add_clip(clip, 9.0, pictures)


## A tool that it does not swing is thrust forward.
func add_swing(clip: String, tool: Image, rate: float, swings := true) -> void:
	var pictures: Array[Image] = []
	for swing: Vector2 in SWINGS:
		pictures.append(_pose(1, Vector2i(int(swing.y), int(swing.y > 1)), tool, swing.x if swings else 0.0))
	add_clip(clip, rate, pictures)


## It lies on its back, with its middle on its position.
func add_lying(clip: String) -> void:
	var canvas := Pixels.blank(_size)
	var lying := Transform2D(-PI / 2.0, Vector2(_ground + Vector2i((_body.get_height() + LEG) >> 1, -1)))
	Pixels.stamp_placed(canvas, _pose(0, Vector2i.ZERO, null, 0.0, null, false), lying.translated_local(-_ground))
	add_clip(clip, 1.0, [canvas])


## [param standing] falls on its back and darkens.
func add_death(standing: Image) -> void:
	var pictures: Array[Image] = []
	for step: int in range(1, 5):
		var canvas := Pixels.blank(_size)
		var fallen := Transform2D(-PI / 2.0 * minf(step / 3.0, 1.0), Vector2(_ground + Vector2i(step, -mini(step, 2))))
		Pixels.stamp_placed(canvas, standing, fallen.translated_local(-_ground))
		canvas.adjust_bcs(1.0 - 0.1 * step, 1.0, 1.0 - 0.12 * step)
		pictures.append(canvas)
	add_clip("death", 10.0, pictures)


func add_clip(clip: String, rate: float, pictures: Array[Image]) -> void:
	frames.add_animation(clip)
	frames.set_animation_speed(clip, rate)
	for picture: Image in pictures:
		frames.add_frame(clip, ImageTexture.create_from_image(picture))


func _pose(stride: int, lean: Vector2i, tool: Image, angle := 0.0, burden: Image = null, shaded := true) -> Image:
	var canvas := Pixels.blank(_size)
	var width := _body.get_width()
	var thick := maxi(1, width >> 2)
	for side: int in [-1, 1]:
		for row: int in LEG:
			var x := _ground.x + (1 if side > 0 else -1 - thick) + roundi(float(side * stride * row) / LEG)
			canvas.fill_rect(Rect2i(x, _ground.y - LEG + row, thick, 1), _legs.darkened(0.15 - 0.15 * side))
	var corner := _ground + lean - Vector2i(width >> 1, _body.get_height() + LEG)
	Pixels.stamp(canvas, _body, corner)
	if burden:
		Pixels.stamp(canvas, burden, corner + Vector2i((width - burden.get_width()) >> 1, 1 - burden.get_height()))
	if tool:
		canvas.set_pixelv(corner + _body.get_size() + Vector2i(0, -2), _legs)
		var hand := Vector2(corner + _body.get_size()) + Vector2(1.5, -2.5)
		var grip := Vector2((tool.get_width() >> 1) + 0.5, tool.get_height() - 2.5)
		Pixels.stamp_placed(canvas, tool, Transform2D(angle, hand).translated_local(-grip))
	var picture := Pixels.blank(_size)
	if _is_layer:
		return canvas
	if shaded:
		picture.fill_rect(Rect2i(_ground.x - (width >> 1) - 1, _ground.y - 1, width + 2, 2), SHADOW)
		picture.fill_rect(Rect2i(_ground.x - (width >> 1), _ground.y - 2, width, 4), SHADOW)
	Pixels.stamp(picture, Pixels.outlined(canvas, OUTLINE), -Vector2i.ONE)
	return picture
