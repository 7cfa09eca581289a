extends RefCounted
## Reads a level from a .glb, .gltf or .obj file while the game runs.

const MAX_BYTES := 512 * 1024 * 1024

## Why the last load failed.
var error := ""


## A node with the file's meshes and collision for them, or null.
func load_level(path: String) -> Node3D:
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null:
		return _fail("%s cannot be opened: %s" % [path, error_string(FileAccess.get_open_error())])
	if file.get_length() > MAX_BYTES:
		return _fail("%s is over the limit of 512 MB" % path)
	var root: Node3D
	match path.get_extension().to_lower():
		"obj":
			root = _load_obj(path, _decode(file.get_buffer(file.get_length())))
		"glb", "gltf":
			root = _load_gltf(path)
		_:
			return _fail("%s is not a .glb, .gltf or .obj file" % path)
	if root != null:
		for instance: MeshInstance3D in root.find_children("*", "MeshInstance3D", true, false):
			_add_collision(instance)
	return root


func _fail(reason: String) -> Node3D:
	error = reason
	return null


func _load_gltf(path: String) -> Node3D:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(path, state) != OK:
		return _fail("%s is not valid glTF" % path)
	var root := Node3D.new()
	root.add_child(document.generate_scene(state))
	return root


## Everything that matters in an OBJ file is ASCII, so comments may be in any encoding.
func _decode(bytes: PackedByteArray) -> String:
	if bytes.size() >= 2 and bytes.decode_u16(0) in [0xFEFF, 0xFFFE]:
		return bytes.get_string_from_utf16()
	var has_mark := bytes.slice(0, 3) == PackedByteArray([0xEF, 0xBB, 0xBF])
	return bytes.slice(3 if has_mark else 0).get_string_from_ascii()


func _load_obj(path: String, text: String) -> Node3D:
	var points := PackedVector3Array()
	var builder := SurfaceTool.new()
	builder.begin(Mesh.PRIMITIVE_TRIANGLES)
	builder.set_smooth_group(-1)
	var faces := 0
	var lines := text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ").split("\n")
	var line := ""
	for number: int in lines.size():
		line += lines[number].get_slice("#", 0).strip_edges(false)
		if line.ends_with("\\"):
			line = line.trim_suffix("\\") + " "
			continue
		var words := line.split(" ", false)
		line = ""
		if words.is_empty() or words[0] not in ["v", "f"]:
			continue
		var read := _read_point(words, points) if words[0] == "v" else _read_face(words, points, builder)
		if not read:
			var needs := "three numbers" if words[0] == "v" else "three or more numbers of vertices before it"
			return _fail('%s, line %d: "%s" needs %s' % [path, number + 1, " ".join(words).left(60), needs])
		faces += int(words[0] == "f")
	if faces == 0:
		return _fail("%s has no faces" % path)
	builder.generate_normals()
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.7, 0.66, 0.6)
	var instance := MeshInstance3D.new()
	instance.mesh = builder.commit()
	instance.material_override = material
	var root := Node3D.new()
	root.add_child(instance)
	return root


func _read_point(words: PackedStringArray, points: PackedVector3Array) -> bool:
	if words.size() < 4:
		return false
	var point := Vector3.ZERO
	for axis: int in 3:
		if not words[axis + 1].to_lower().is_valid_float():
			return false
		point[axis] = words[axis + 1].to_float()
	points.append(point)
	return true


func _read_face(words: PackedStringArray, points: PackedVector3Array, builder: SurfaceTool) -> bool:
	var corners := PackedVector3Array()
	for word: String in words.slice(1):
		var number := word.get_slice("/", 0)
		if not number.is_valid_int() or number.to_int() == 0 or absi(number.to_int()) > points.size():
			return false
		corners.append(points[number.to_int() - 1 if number.to_int() > 0 else number.to_int()])
	for corner: int in range(2, corners.size()):
		# OBJ's front faces are counter-clockwise, and Godot's clockwise.
		for index: int in [0, corner, corner - 1]:
			builder.add_vertex(corners[index])
	return corners.size() >= 3


func _add_collision(instance: MeshInstance3D) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = instance.mesh.create_trimesh_shape()
	var body := StaticBody3D.new()
	body.add_child(collider)
	instance.add_child(body)
