extends RefCounted
## Animated scenes for the tests, and the engine's own posing of them.


## Two skinned meshes, a mirrored part on a bone and a rigid one, all lopsided. "walk" travels 2 m in a second.
static func lopsided() -> Node3D:
	var root := Node3D.new()
	root.name = "Lopsided"
	var skeleton := Skeleton3D.new()
	skeleton.name = "Bones"
	skeleton.position = Vector3(0.1, 0, 0)
	root.add_child(skeleton)
	for bone: int in 3:
		skeleton.add_bone("bone%d" % bone)
		skeleton.set_bone_parent(bone, bone - 1)
		skeleton.set_bone_rest(bone, Transform3D(Basis(Vector3.BACK, 0.1 * bone), Vector3.UP * 0.6 * mini(bone, 1)))
	skeleton.reset_bone_poses()
	for side: int in 2:
		var skinned := _part(skeleton, _column(side), [Color.RED, Color.GREEN][side])
		skinned.skin = skeleton.create_skin_from_rest_transforms()
		skinned.skeleton = ^".."
	var holder := BoneAttachment3D.new()
	skeleton.add_child(holder)
	holder.bone_name = "bone2"
	_part(holder, PrismMesh.new(), Color.BLUE).transform = Transform3D(
		Basis.from_scale(Vector3(-0.5, 0.4, 0.3)), Vector3(0.4, 0.4, 0)
	)
	var crate := _part(root, BoxMesh.new(), Color.YELLOW)
	crate.name = "Crate"
	crate.owner = root
	crate.unique_name_in_owner = true
	crate.transform = Transform3D(Basis.from_scale(Vector3.ONE * 0.3), Vector3(-0.7, 0.15, 0))

	var library := AnimationLibrary.new()
	for clip: String in ["idle", "walk", "climb", "attack", "death", "wave"]:
		var animation := Animation.new()
		var axis := Vector3.BACK.rotated(Vector3.UP, 0.3 * library.get_animation_list_size())
		var angle := 0.2 * (1 + library.get_animation_list_size())
		var turns := [Quaternion.IDENTITY, Quaternion(axis, angle), Quaternion(axis, angle * float(clip == "death"))]
		_track(animation, Animation.TYPE_ROTATION_3D, "Bones:bone1", turns)
		if clip == "walk":
			_track(animation, Animation.TYPE_POSITION_3D, "Bones:bone0", [Vector3.ZERO, Vector3.BACK, Vector3.BACK * 2])
		if clip == "attack":
			_track(animation, Animation.TYPE_POSITION_3D, "%Crate", [crate.position, Vector3(-1, 1, 0), Vector3.UP * 2])
		library.add_animation(clip, animation)
	var player := AnimationPlayer.new()
	player.add_animation_library("", library)
	root.add_child(player)
	return root


static func lopsided_model() -> ThrongModel:
	var rig := lopsided()
	var model := ThrongModel.new()
	model.bake_node(rig)
	rig.free()
	return model


static func from_file(path: String) -> Node3D:
	var state := GLTFState.new()
	var document := GLTFDocument.new()
	document.append_from_file(path, state)
	return document.generate_scene(state)


static func hold(rig: Node, clip: String, seconds: float) -> void:
	var player: AnimationPlayer = rig.find_children("*", "AnimationPlayer", true, false)[0]
	player.play(clip, 0)
	player.seek(seconds, true)
	player.pause()


## Each vertex of [param rig], from the global transforms of its nodes and bones. It must be in the tree.
static func vertices_of(rig: Node) -> PackedVector3Array:
	var all := PackedVector3Array()
	for node: MeshInstance3D in rig.find_children("*", "MeshInstance3D", true, false):
		var binds := []
		for bind: int in node.skin.get_bind_count() if node.skin else 0:
			var skeleton: Skeleton3D = node.get_node(node.skeleton)
			var named := node.skin.get_bind_name(bind)
			var bone := skeleton.find_bone(named) if named else node.skin.get_bind_bone(bind)
			binds.append(skeleton.get_bone_global_pose(bone) * node.skin.get_bind_pose(bind))
		for surface: int in node.mesh.get_surface_count():
			var arrays := node.mesh.surface_get_arrays(surface)
			var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
			# With no normals, a bake gives each triangle vertices of its own.
			for vertex: int in range(points.size()) if arrays[Mesh.ARRAY_NORMAL] else Array(arrays[Mesh.ARRAY_INDEX]):
				var point := Vector3.ZERO if binds else points[vertex]
				for slot: int in range(4 * vertex, 4 * vertex + 4) if binds else []:
					point += binds[arrays[Mesh.ARRAY_BONES][slot]] * points[vertex] * arrays[Mesh.ARRAY_WEIGHTS][slot]
				all.append(node.global_transform * point)
	return all


static func _part(parent: Node, mesh: Mesh, color: Color) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = StandardMaterial3D.new()
	node.material_override.albedo_color = color
	parent.add_child(node, true)
	return node


static func _column(side: int) -> ArrayMesh:
	var box := BoxMesh.new()
	box.size = Vector3(0.2 + 0.15 * side, 1.5 - 0.4 * side, 0.3)
	box.subdivide_height = 6
	var arrays := box.get_mesh_arrays()
	arrays[Mesh.ARRAY_VERTEX] = Transform3D(Basis(), Vector3(0.35 * side, box.size.y / 2, 0)) * arrays[Mesh.ARRAY_VERTEX]
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for point: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		var share := clampf(point.y - 0.3, 0, 1)
		arrays[Mesh.ARRAY_BONES].append_array([0, 1 + side, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1 - share, share, 0, 0])
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


static func _track(animation: Animation, type: Animation.TrackType, path: String, keys: Array) -> void:
	var track := animation.add_track(type)
	animation.track_set_path(track, path)
	for key: int in keys.size():
		animation.track_insert_key(track, 0.5 * key, keys[key])
