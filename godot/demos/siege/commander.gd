extends Node3D
## The player: a camera over a point on the ground, a selection, and orders.

## The selection is to form ranks at [param point], facing [param facing].
signal ordered(ids: PackedInt64Array, point: Vector3, facing: Vector3)
signal charmed(point: Vector3)
signal bombed(point: Vector3)

const PAN_SPEED := 45.0
const SELECTED := Color(1.5, 1.6, 1.1)

var camera := Camera3D.new()
var distance := 70.0
var pitch := -0.85
var selection := PackedInt64Array()
## The rectangle that is being dragged, or an empty one.
var dragged := Rect2()

var _world: ThrongWorld3D
var _order_start := Vector3.ZERO


func _init(world: ThrongWorld3D) -> void:
	_world = world
	camera.fov = 50.0
	add_child(camera)


func _process(delta: float) -> void:
	var way := Vector3(_axis(KEY_A, KEY_D), 0, _axis(KEY_W, KEY_S))
	position = (position + basis * way * PAN_SPEED * delta).clamp(Vector3(-100, 0, -100), Vector3(100, 20, 100))
	rotation.y += _axis(KEY_Q, KEY_E) * 1.8 * delta
	camera.rotation.x = pitch
	camera.position = camera.basis.z * distance


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key and key.pressed and not key.echo and key.physical_keycode in [KEY_C, KEY_F]:
		(charmed if key.physical_keycode == KEY_C else bombed).emit(_point_at(get_viewport().get_mouse_position()))
	elif event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_LEFT:
		dragged.end = event.position
	elif event is InputEventMouseButton:
		_on_button(event)


func select(ids: PackedInt64Array) -> void:
	_world.set_tints(selection, [Color.WHITE])
	selection = ids
	_world.set_tints(selection, [SELECTED])


func _on_button(button: InputEventMouseButton) -> void:
	match button.button_index:
		MOUSE_BUTTON_LEFT when button.pressed:
			dragged = Rect2(button.position, Vector2.ZERO)
		MOUSE_BUTTON_LEFT:
			select(_world.query_screen_rect(dragged.abs().grow(8.0), {"team": 0}))
			dragged = Rect2()
		MOUSE_BUTTON_RIGHT when button.pressed:
			_order_start = _point_at(button.position)
		MOUSE_BUTTON_RIGHT:
			var facing := _point_at(button.position) - _order_start
			ordered.emit(selection, _order_start, facing if facing.length() > 1.5 else Vector3.ZERO)
		MOUSE_BUTTON_WHEEL_UP:
			distance = maxf(distance * 0.95, 12.0)
		MOUSE_BUTTON_WHEEL_DOWN:
			distance = minf(distance / 0.95, 160.0)


## The ground or the agent under a point of the screen, or else the point that the camera looks at.
func _point_at(screen: Vector2) -> Vector3:
	var from := camera.project_ray_origin(screen)
	return _world.intersect_ray(from, from + camera.project_ray_normal(screen) * 400.0).get("position", position)


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
