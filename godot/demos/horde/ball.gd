extends RigidBody3D
## A big ball, which the crowd rolls and which bowls agents over.

const Layers := preload("layers.gd")

const RADIUS := 1.8
const BOWLING_SPEED := 26.0

var prop := ThrongProp3D.new()

var _shape := SphereShape3D.new()
var _start: Vector3


func _init() -> void:
	mass = 70.0
	# In ordinary gravity it rides up on to the heads of a dense crowd.
	gravity_scale = 2.2
	collision_layer = Layers.MOVERS
	collision_mask = Layers.ALL
	_shape.radius = RADIUS
	var collider := CollisionShape3D.new()
	collider.shape = _shape
	var stripes := Image.create_empty(8, 1, false, Image.FORMAT_RGB8)
	for stripe: int in stripes.get_width():
		stripes.set_pixel(stripe, 0, Color.WHITE if stripe % 2 else Color(0.1, 0.4, 0.95))
	var material := StandardMaterial3D.new()
	material.albedo_texture = ImageTexture.create_from_image(stripes)
	material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	var figure := MeshInstance3D.new()
	figure.mesh = SphereMesh.new()
	figure.scale = Vector3.ONE * 2.0 * RADIUS
	figure.material_override = material
	for part: Node in [collider, figure, prop]:
		add_child(part)


func _physics_process(_delta: float) -> void:
	if position.y < _start.y - 100.0:
		drop_at(_start)


## Puts it at rest on the floor at [param point], where it also returns after falling out of the level.
func drop_at(point: Vector3) -> void:
	_start = point
	position = point + Vector3.UP * RADIUS
	linear_velocity = Vector3.ZERO
	angular_velocity = Vector3.ZERO


## Whether the level leaves room for it to stand at [param point].
func fits_at(point: Vector3) -> bool:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = _shape
	query.transform.origin = point + Vector3.UP * (RADIUS + 0.3)
	query.collision_mask = Layers.LEVEL
	return get_world_3d().direct_space_state.intersect_shape(query, 1).is_empty()


## Rolls it along [param way] from just in front of [param feet], if there is room.
func bowl(feet: Vector3, way: Vector3) -> void:
	var point := feet + way * (RADIUS + 1.0)
	if not fits_at(point):
		return
	position = point + Vector3.UP * RADIUS
	linear_velocity = way * BOWLING_SPEED
	angular_velocity = Vector3.UP.cross(linear_velocity) / RADIUS


func blow_away(center: Vector3, reach: float) -> void:
	var away := position - center
	apply_central_impulse(away.normalized() * mass * BOWLING_SPEED * maxf(1.0 - away.length() / reach, 0.0))
