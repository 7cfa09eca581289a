extends RefCounted
## Builds one mesh with vertex colours out of boxes and cones.

const MATERIAL := preload("fogged.tres")

var _surface := SurfaceTool.new()


func _init() -> void:
	_surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	_surface.set_smooth_group(-1)


func add_box(center: Vector3, size: Vector3, color: Color) -> void:
	var box := BoxMesh.new()
	box.size = size
	add_faces(Transform3D(Basis.IDENTITY, center) * box.get_faces(), color)


func add_cone(foot: Vector3, radius: float, height: float, color: Color, sides := 6) -> void:
	for side: int in sides:
		var first := foot + Vector3.RIGHT.rotated(Vector3.UP, TAU * (side + 0.5) / sides) * radius
		var second := foot + Vector3.RIGHT.rotated(Vector3.UP, TAU * (side + 1.5) / sides) * radius
		add_faces([first, foot + Vector3.UP * height, second], color)


func add_faces(corners: PackedVector3Array, color: Color) -> void:
	_surface.set_color(color)
	for corner: Vector3 in corners:
		_surface.add_vertex(corner)


func build() -> MeshInstance3D:
	_surface.generate_normals()
	var instance := MeshInstance3D.new()
	instance.mesh = _surface.commit()
	instance.material_override = MATERIAL
	return instance
