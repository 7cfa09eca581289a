extends SceneTree
## The `bake` benchmark. Throng and Godot's navigation mesh bake the OBJ file of the first argument in turns.
## With a second argument it writes the bake of a terrain there, whose side in metres is the third.

const LevelFile := preload("res://demos/horde/level_file.gd")

const TURNS := 21
const CELL_SIZE := 0.25
const TERRAIN_SIDE := 2000
## The most that the hills rise above their mean, and about how far they are apart.
const HILL_HEIGHT := 40.0
const HILL_SPACING := 400.0


func _initialize() -> void:
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	var file := LevelFile.new()
	var map := file.load_level(arguments[0] if arguments else "")
	if map == null:
		push_error(file.error)
		quit(1)
		return
	var result := _compare(map)
	if arguments.size() > 1:
		result.merge(_bake_terrain(arguments[1], arguments[2].to_int() if arguments.size() > 2 else TERRAIN_SIDE))
	print(JSON.stringify(result, "", false))
	quit(int(result.values().has(0)))


## Both read the same collision shapes, and are given the same slope, step and headroom.
func _compare(map: Node3D) -> Dictionary:
	var level := ThrongLevel3D.new()
	level.cell_size = CELL_SIZE
	level.add_child(map)
	root.add_child(level)
	var mesh: NavigationMesh
	var ours := INF
	var theirs := INF
	var storing := INF
	var stored_bytes := 0
	for turn: int in TURNS:
		level.data = null
		var start := Time.get_ticks_usec()
		level.bake()
		ours = minf(ours, _ms_since(start))
		start = Time.get_ticks_usec()
		stored_bytes = level.data.bytes.size()
		storing = minf(storing, _ms_since(start))
		mesh = _mesh_like(level)
		var geometry := NavigationMeshSourceGeometryData3D.new()
		start = Time.get_ticks_usec()
		NavigationServer3D.parse_source_geometry_data(mesh, geometry, map)
		NavigationServer3D.bake_from_source_geometry_data(mesh, geometry)
		theirs = minf(theirs, _ms_since(start))
	var result := {
		"bake_ms": ours,
		"navmesh_bake_ms": theirs,
		"times_navmesh_bake": theirs / ours,
		"storing_ms": storing,
		"stored_bytes": stored_bytes,
		"floor_cells": level.get_bake_info().get("floor_cells", 0),
		"navmesh_polygons": mesh.get_polygon_count(),
	}
	level.free()
	if result.floor_cells == 0 or result.navmesh_polygons == 0:
		push_error("One of the bakes is empty.")
	return result


func _mesh_like(level: ThrongLevel3D) -> NavigationMesh:
	var mesh := NavigationMesh.new()
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	mesh.cell_size = CELL_SIZE
	mesh.cell_height = CELL_SIZE
	mesh.agent_max_slope = level.max_slope
	# It warns of sizes that are not whole cells.
	mesh.agent_height = snappedf(level.min_headroom, CELL_SIZE)
	mesh.agent_max_climb = snappedf(level.max_step, CELL_SIZE)
	return mesh


func _bake_terrain(path: String, side: int) -> Dictionary:
	var collider := CollisionShape3D.new()
	collider.shape = _hills(side)
	var body := StaticBody3D.new()
	body.add_child(collider)
	var level := ThrongLevel3D.new()
	level.cell_size = 1.0
	level.add_child(body)
	var start := Time.get_ticks_usec()
	var code := level.bake()
	var result := {
		"terrain_bake_s": _ms_since(start) / 1000.0,
		"terrain_floor_cells": level.get_bake_info().get("floor_cells", 0),
		"terrain_info_bytes": level.get_bake_info().get("bytes", 0),
	}
	if code == OK:
		FileAccess.open(path, FileAccess.WRITE).store_buffer(level.data.bytes)
	level.free()
	return result


func _hills(side: int) -> HeightMapShape3D:
	var noise := FastNoiseLite.new()
	noise.seed = 1
	noise.frequency = 1.0 / HILL_SPACING
	noise.fractal_octaves = 3
	var heights := PackedFloat32Array()
	for z: int in side + 1:
		for x: int in side + 1:
			heights.append(HILL_HEIGHT * noise.get_noise_2d(x, z))
	var shape := HeightMapShape3D.new()
	shape.map_width = side + 1
	shape.map_depth = side + 1
	shape.map_data = heights
	return shape


func _ms_since(start: int) -> float:
	return (Time.get_ticks_usec() - start) / 1000.0
