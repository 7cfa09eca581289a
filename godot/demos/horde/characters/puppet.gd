extends RefCounted
## Builds a rigged character out of tubes: a skeleton, one skinned mesh with vertex colours, and clips.

## The key of a pose that moves the first bone. Its other keys are bones, each with Euler angles.
const SHIFT := "shift"
const KEYS_PER_SECOND := 30.0
## Two triangles, as steps along a tube and round it.
const QUAD: Array[Vector2i] = [
	Vector2i(0, 0), Vector2i(0, 1), Vector2i(1, 1), Vector2i(0, 0), Vector2i(1, 1), Vector2i(1, 0)
]

## Where each bone is at rest.
var _joints: Dictionary[String, Vector3] = {}
var _parents := PackedInt32Array()
var _surface := SurfaceTool.new()
var _library := AnimationLibrary.new()


func _init() -> void:
	_surface.begin(Mesh.PRIMITIVE_TRIANGLES)


func add_bone(bone: String, parent: String, joint: Vector3) -> void:
	_parents.append(_joints.keys().find(parent))
	_joints[bone] = joint


## A closed tube through [param rings]. Each is a bone, a centre, two radii, and the colour from there to the next.
## The first radius lies along [param across], as nearly as it can.
func add_tube(sides: int, rings: Array[Array], across := Vector3.RIGHT) -> void:
	var along := (rings[0][1] as Vector3).direction_to(rings[-1][1])
	var wide := across.slide(along).normalized()
	var deep := wide.cross(along)
	var corner := func(ring: int, side: int, color: Color) -> void:
		var offset: Vector2 = Vector2.from_angle(TAU * (side % sides + 0.5) / sides) * rings[ring][2]
		_add_vertex(rings[ring][0], rings[ring][1] + wide * offset.x + deep * offset.y, color)
	var last := rings.size() - 1
	for ring: int in last:
		for side: int in sides:
			for step: Vector2i in QUAD:
				corner.call(ring + step.x, side + step.y, rings[ring][3])
	for side: int in range(2, sides):
		for own: int in [0, side, side - 1]:
			corner.call(0, own, rings[0][3])
		for own: int in [0, side - 1, side]:
			corner.call(last, own, rings[last - 1][3])


## A polygon with two faces. Each of [param corners] is a bone and a point, all in sight of the first.
func add_sheet(color: Color, corners: Array[Array]) -> void:
	_surface.set_smooth_group(-1)
	for index: int in range(2, corners.size()):
		for own: int in [0, index, index - 1, 0, index - 1, index]:
			_add_vertex(corners[own][0], corners[own][1], color)
	_surface.set_smooth_group(0)


## [param pose] gives a dictionary for each share of the clip from 0 to 1. A bone that it leaves out is at rest.
func add_clip(clip: String, seconds: float, loops: bool, pose: Callable) -> void:
	var animation := Animation.new()
	animation.length = seconds
	animation.loop_mode = Animation.LOOP_LINEAR if loops else Animation.LOOP_NONE
	var bones := _joints.keys()
	for bone: String in bones:
		animation.track_set_path(animation.add_track(Animation.TYPE_ROTATION_3D), "Skeleton:" + bone)
	var shifts := animation.add_track(Animation.TYPE_POSITION_3D)
	animation.track_set_path(shifts, "Skeleton:" + bones[0])
	var keys := ceili(seconds * KEYS_PER_SECOND)
	for key: int in keys + 1:
		var posed: Dictionary = pose.call(float(key) / keys)
		var time := seconds * key / keys
		for track: int in bones.size():
			animation.rotation_track_insert_key(track, time, Quaternion.from_euler(posed.get(bones[track], Vector3.ZERO)))
		animation.position_track_insert_key(shifts, time, _joints[bones[0]] + posed.get(SHIFT, Vector3.ZERO))
	_library.add_animation(clip, animation)


## The character as an ordinary scene, which the caller frees.
func build() -> Node3D:
	var skeleton := Skeleton3D.new()
	skeleton.name = "Skeleton"
	var joints := _joints.values()
	for bone: String in _joints:
		var index := skeleton.add_bone(bone)
		var parent := _parents[index]
		skeleton.set_bone_parent(index, parent)
		skeleton.set_bone_rest(index, Transform3D(Basis(), joints[index] - (joints[parent] if parent >= 0 else Vector3.ZERO)))
	skeleton.reset_bone_poses()
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	_surface.set_material(material)
	_surface.generate_normals()
	_surface.index()
	var body := MeshInstance3D.new()
	body.mesh = _surface.commit()
	body.skin = skeleton.create_skin_from_rest_transforms()
	body.skeleton = ^".."
	skeleton.add_child(body, true)
	var player := AnimationPlayer.new()
	player.add_animation_library("", _library)
	var root := Node3D.new()
	root.add_child(skeleton)
	root.add_child(player, true)
	return root


func _add_vertex(bone: String, point: Vector3, color: Color) -> void:
	_surface.set_color(color)
	_surface.set_bones([_joints.keys().find(bone), 0, 0, 0])
	_surface.set_weights([1.0, 0.0, 0.0, 0.0])
	_surface.add_vertex(point)
