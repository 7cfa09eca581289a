extends CharacterBody3D
## The one whom the horde chases, with a camera that follows.

## Its health ran out, and is full again.
signal died

const Hero := preload("characters/hero.gd")
const Layers := preload("layers.gd")

const MAX_HEALTH := 100.0
const REGENERATION := 4.0
const SPEED := 8.0
const JUMP := 9.0
const GRAVITY := 22.0
const STEP := 0.55
const TURN := 2.2
## The force on a rigid body that it runs into, for each metre a second of its speed.
const STRENGTH := 60.0

## How far behind the camera is, in metres.
var distance := 20.0
var yaw := 0.6
var pitch := -0.62
var health := MAX_HEALTH
var target := ThrongTarget3D.new()

var _camera := Camera3D.new()
var _figure := Hero.build()
var _clips: AnimationPlayer = _figure.get_node("AnimationPlayer")
var _start: Vector3


func _ready() -> void:
	_start = position
	floor_snap_length = STEP
	collision_layer = Layers.MOVERS
	collision_mask = Layers.ALL
	var shape := CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	shape.position.y = 1.0
	add_child(shape)
	_figure.scale = Vector3.ONE * 1.15
	add_child(_figure)
	target.attacked.connect(_on_attacked)
	add_child(target)
	add_child(ThrongProp3D.new())
	_camera.top_level = true
	_camera.far = 2000.0
	_camera.fov = 60.0
	add_child(_camera)


func _process(delta: float) -> void:
	yaw += _axis(KEY_E, KEY_Q) * TURN * delta
	var turned := Basis.from_euler(Vector3(pitch, yaw, 0))
	_camera.transform = Transform3D(turned, position + Vector3.UP * 1.5 + turned.z * distance)


func _physics_process(delta: float) -> void:
	var wish := Vector3(_axis(KEY_A, KEY_D) + _axis(KEY_LEFT, KEY_RIGHT), 0, _axis(KEY_W, KEY_S) + _axis(KEY_UP, KEY_DOWN))
	var run := wish.rotated(Vector3.UP, yaw).limit_length() * SPEED
	var jumps := is_on_floor() and Input.is_physical_key_pressed(KEY_SPACE)
	velocity = Vector3(run.x, JUMP if jumps else velocity.y - GRAVITY * delta, run.z)
	_take_step(run.normalized() * 0.3)
	move_and_slide()
	_push(run * delta)
	show_running(run)
	health = minf(health + REGENERATION * delta, MAX_HEALTH)
	if position.y < _start.y - 100.0:
		position = _start


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion != null and motion.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		yaw -= motion.relative.x * 0.005
		pitch = clampf(pitch - motion.relative.y * 0.005, -1.5, -0.05)
	var button := event as InputEventMouseButton
	if button != null and button.pressed and button.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		distance = clampf(distance * (0.88 if button.button_index == MOUSE_BUTTON_WHEEL_UP else 1.14), 5.0, 400.0)


## Has its figure run along [param way], or stand if that is zero.
func show_running(way: Vector3) -> void:
	_clips.play("run" if way else "idle", 0.15)
	if way:
		_figure.rotation.y = atan2(way.x, way.z)


## The way that the camera looks, along the ground.
func get_heading() -> Vector3:
	return Vector3.FORWARD.rotated(Vector3.UP, yaw)


func _on_attacked(damage: float, _sources: PackedInt64Array, _amounts: PackedFloat32Array) -> void:
	health -= damage
	if health <= 0.0:
		health = MAX_HEALTH
		died.emit()


## A character body moves no rigid body by itself.
func _push(stride: Vector3) -> void:
	for index: int in get_slide_collision_count():
		var body := get_slide_collision(index).get_collider() as RigidBody3D
		if body:
			body.apply_central_impulse(stride * STRENGTH)


## Lifts the body on to a step that is in the way of [param stride].
func _take_step(stride: Vector3) -> void:
	if is_on_floor() and is_on_wall() and not test_move(transform.translated(Vector3.UP * STEP), stride):
		move_and_collide(Vector3.UP * STEP)
		move_and_collide(stride)
		move_and_collide(Vector3.DOWN * STEP)


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))
