extends "../case.gd"

const LevelFile := preload("res://demos/horde/level_file.gd")
const Referee := preload("res://demos/horde/referee.gd")


func _top_at(x: float, z: float) -> float:
	var heights := level.get_floor_heights(Vector3(x, 0, z))
	return heights[-1] if heights else NAN


func test_every_shape_bakes_where_the_physics_engine_has_it() -> void:
	var heights := HeightMapShape3D.new()
	heights.map_width = 3
	heights.map_depth = 2
	heights.map_data = [1.0, 1.2, 1.5, 1.1, 1.3, 1.6]
	var shapes: Array[Shape3D] = [BoxShape3D.new(), SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new()]
	shapes.append_array([heights, BoxMesh.new().create_convex_shape(), BoxMesh.new().create_trimesh_shape()])
	var bodies: Array[Node] = []
	var tilted := Basis.from_euler(Vector3(0.15, 0.6, 0.1)).scaled(Vector3.ONE * 3.0)
	for index: int in shapes.size():
		bodies.append(body_with(shapes[index], Transform3D(tilted, Vector3(index * 5.5 - 16.5, 1, 0))))
	stage(bodies)
	await get_tree().physics_frame
	await get_tree().physics_frame
	for body: StaticBody3D in bodies:
		var spot := body.position + Vector3(0.125, 0, 0.125)
		var ray := PhysicsRayQueryParameters3D.create(spot + Vector3.UP * 9, spot + Vector3.DOWN * 9)
		var top: float = world.get_world_3d().direct_space_state.intersect_ray(ray).position.y
		check(top > 2.0 and absf(_top_at(spot.x, spot.z) - top) < 0.1, "%s: %s" % [body.get_child(0).shape, top])
		var floors := level.get_floor_heights(spot).size()
		same(floors, 2 if body.get_child(0).shape == heights else 1)


func test_csg_meshes_planes_and_script_triangles_bake() -> void:
	var csg := CSGBox3D.new()
	csg.size = Vector3(8, 4, 8)
	csg.use_collision = true
	var pit := CSGBox3D.new()
	pit.size = Vector3(4, 2, 4)
	pit.position.y = 2.0
	pit.operation = CSGShape3D.OPERATION_SUBTRACTION
	csg.add_child(pit)
	var mesh := MeshInstance3D.new()
	mesh.mesh = BoxMesh.new()
	mesh.transform = Transform3D(Basis.from_scale(Vector3(-4, 6, 4)), Vector3(10, 0, 0))
	var other_layer := box(Vector3(2, 2, 2), Vector3(-10, 0, 0))
	other_layer.collision_layer = 4
	stage([csg, mesh, other_layer], false)
	var raised := Transform3D.IDENTITY.translated(Vector3(0, 5, 10))
	level.bake_started.connect(level.add_triangles.bind(PlaneMesh.new().get_faces(), raised))
	level.bake()
	same([_top_at(0, 0), _top_at(3, 3), _top_at(10, 0), _top_at(-10, 0), _top_at(0, 10)], [1.0, 2.0, 0.0, 1.0, 5.0])
	level.use_meshes = true
	level.collision_mask = 1
	level.bake()
	same([level.get_floor_heights(Vector3(10, 0, 0)), _top_at(-10, 0)], [PackedFloat32Array([3.0]), 0.0])
	level.add_child(body_with(WorldBoundaryShape3D.new(), Transform3D.IDENTITY.translated(Vector3.DOWN * 3)))
	level.bounds = AABB(Vector3(15, -9, -5), Vector3(30, 20, 10))
	level.bake()
	check(is_equal_approx(_top_at(40, 0), -3.0) and is_nan(_top_at(10, 0)))


func test_meshes_bake_where_they_are_drawn_and_hidden_branches_do_not() -> void:
	var branch := Node3D.new()
	var cube := MeshInstance3D.new()
	cube.mesh = BoxMesh.new()
	cube.scale = Vector3.ONE * 4
	branch.add_child(cube)
	branch.hide()
	var rocks := MultiMeshInstance3D.new()
	rocks.multimesh = MultiMesh.new()
	rocks.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	rocks.multimesh.use_colors = true
	rocks.multimesh.mesh = cube.mesh
	rocks.multimesh.instance_count = 2
	var rows := PackedFloat32Array()
	for x: float in [-9, 9]:
		rows.append_array([4, 0, 0, x, 0, 6, 0, 0, 0, 0, 4, 0, 1, 1, 1, 1])
	stage([branch, rocks], false)
	level.use_meshes = true
	level.bake()
	expect_error("set its buffer")
	rocks.multimesh.buffer = rows
	level.hide()
	level.bake()
	same([_top_at(-9, 0), _top_at(0, 0), _top_at(9, 0)], [3.0, 0.0, 3.0])


func test_triangles_from_bake_started_replace_those_of_the_bake_before() -> void:
	stage([], false)
	var slab := PlaneMesh.new().get_faces()
	level.add_triangles(slab, Transform3D.IDENTITY.translated(Vector3(10, 4, 0)))
	var heights := [3.0, 3.0, 6.0]
	level.bake_started.connect(
		func() -> void:
			var height: float = heights.pop_front()
			for x: float in [-10, 0]:
				level.add_triangles(slab, Transform3D.IDENTITY.translated(Vector3(x, height, 0)))
	)
	level.bake()
	var first := level.data.bytes
	level.bake()
	check(level.data.bytes == first and not level.is_bake_stale())
	level.bake()
	same(level.get_floor_heights(Vector3.ZERO), PackedFloat32Array([0, 6]))
	same([_top_at(-10, 0), _top_at(10, 0)], [6.0, 4.0])


func test_doors_open_and_shut() -> void:
	var door := box(Vector3(4, 4, 0.5), Vector3(0, 2, 0))
	door.collision_layer = 2
	stage([door, box(Vector3(18, 4, 0.5), Vector3(-11, 2, 0)), box(Vector3(18, 4, 0.5), Vector3(11, 2, 0))], false)
	level.dynamic_mask = 2
	level.bake()
	add_target(Vector3(0, 0, 8))
	var id := group.spawn(Vector3(6, 0, -8))
	world.step(300)
	same(world.get_statuses([id])[0], ThrongWorld3D.STATUS_NO_ROUTE)
	level.set_door_open(door, true)
	world.step(240)
	check(level.is_door_open(door) and world.get_attacking([id])[0] == 1)
	level.set_door_open(group, true)
	expect_error("not one of its doors")


func test_a_background_bake_signals_and_can_be_cancelled() -> void:
	stage([], false)
	same(level.bake_async(), OK)
	level.cancel_bake()
	same(level.bake_async(), OK)
	same(level.bake(), ERR_BUSY)
	expect_error("under way")
	check(level.is_baking() and not level.is_baked())
	same(await level.bake_finished, OK)
	check(level.get_bake_progress() == 1.0 and group.spawn(Vector3.ZERO) > 0)
	level.bake_async()


func test_a_saved_bake_loads_and_is_reported_when_stale() -> void:
	var wall := box(Vector3(3, 2, 3), Vector3(0.3, 1, 0.7))
	wall.rotation.y = 0.4
	stage([wall])
	for node: Node in world.find_children("*", "", true, false):
		node.owner = world if world.is_ancestor_of(node) and not node is MultiMeshInstance3D else null
	var scene := PackedScene.new()
	scene.pack(world)
	same(ResourceSaver.save(scene, "user://baked.tscn"), OK)
	world.free()
	scene = ResourceLoader.load("user://baked.tscn", "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	world = scene.instantiate()
	add_child(world)
	level = world.get_child(0)
	check(not level.is_bake_stale() and _top_at(0, 1) == 2.0 and world.get_child(1).spawn(Vector3(9, 0, 9)) > 0)
	var moved := scene.instantiate()
	moved.get_child(0).get_child(1).position.x += 1.0
	add_child(moved)
	expect_error("older than its geometry")
	var damaged := level.data.duplicate() as ThrongLevelData
	damaged.bytes = damaged.bytes.slice(0, 100)
	level.data = damaged
	expect_error("cut short or damaged")
	check(level.is_baked())
	DirAccess.remove_absolute("user://baked.tscn")


func test_a_gltf_file_is_a_level() -> void:
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	ground.scale = Vector3.ONE * 5.0
	var scene := Node3D.new()
	scene.add_child(ground)
	add_child(scene)
	for path: String in ["user://level.glb", "user://level.gltf"]:
		var state := GLTFState.new()
		GLTFDocument.new().append_from_scene(scene, state)
		GLTFDocument.new().write_to_filesystem(state, path)
		level = ThrongLevel3D.new()
		level.add_child(LevelFile.new().load_level(path))
		add_child(level)
		level.bake()
		same(level.get_floor_area(), 100.0)


func test_a_horde_gathers_on_the_grid_map_level() -> void:
	var folder := data_path("levels/godot_platformer/stage/grid_map.scn").get_base_dir()
	if skipped:
		return
	stage([], false)
	level.get_child(0).free()
	level.add_child(_load_as_own_project(folder, "stage/grid_map.scn").instantiate())
	level.bake()
	var goal := level.get_random_points(1, 1)[0]
	add_target(goal)
	var ids := group.spawn_many(level.get_random_points(500))
	await get_tree().physics_frame
	await get_tree().physics_frame
	var referee := Referee.new(world, level, ids)
	for tick: int in 120 * 60:
		world.step()
		if world.get_stats().active > 0:
			referee.watch()
	var arrivals := referee.count_near(world.get_positions(ids), goal, 500.0)
	print("%d of 500 arrived, on %d m² of floor" % [arrivals, level.get_floor_area()])
	check(arrivals >= 495 and referee.faults == 0, "%d arrived, with %d faults" % [arrivals, referee.faults])


## The folder's files name each other under res://, so they are mounted there from a temporary pack. Pictures would need
## importing, so a blank one stands in for each.
func _load_as_own_project(folder: String, scene: String) -> PackedScene:
	var packer := PCKPacker.new()
	packer.pck_start("user://platformer.pck")
	var blanks: Array[Texture2D] = []
	var folders := PackedStringArray([""])
	for inner: String in folders:
		for child: String in DirAccess.get_directories_at(folder.path_join(inner)):
			folders.append(inner.path_join(child))
		for file: String in DirAccess.get_files_at(folder.path_join(inner)):
			var path := "res://stage".path_join(inner).path_join(file)
			packer.add_file(path, folder.path_join(inner).path_join(file))
			if file.ends_with(".webp"):
				blanks.append(PlaceholderTexture2D.new())
				blanks[-1].take_over_path(path)
	packer.flush()
	ProjectSettings.load_resource_pack("user://platformer.pck")
	var loaded: PackedScene = load("res://" + scene)
	errors = PackedStringArray(Array(errors).filter(func(error: String) -> bool: return "invalid UID" not in error))
	DirAccess.remove_absolute("user://platformer.pck")
	return loaded
