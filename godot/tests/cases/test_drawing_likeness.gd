extends "../picture_case.gd"
## Materials, shaders and lights act on an agent as on a MeshInstance3D, or a warning names what does not.
##
## Compiling shaders takes most of the time, and ten times as long on Vulkan, where fewer materials are tried. Options
## share materials too. With THRONG_EACH_OPTION set, each has its own on every renderer.

const MaterialOptions := preload("../material_options.gd")
const COLUMNS := 5
const ROWS := 4
const SPACING := 2.2
const OPTIONS_IN_A_MATERIAL := 9
## The share of a ball's pixels that may clearly differ.
const TOLERANCE := 0.04
## What the engine says of a feature that a renderer lacks, for a mesh and an agent alike.
const ENGINE_NOTICE := "only available when using"

var _camera: Camera3D
var _sun: DirectionalLight3D
var _environment: Environment
var _groups: Array[ThrongGroup3D] = []
var _meshes: Array[MeshInstance3D] = []
var _titles: Array[String] = []


## A patterned floor under a sun, in a little fog.
func _studio() -> void:
	stage([], false)
	level.free()
	group.free()
	_camera = Camera3D.new()
	_camera.fov = 50
	add_child(_camera)
	_camera.look_at_from_position(Vector3(0, 10.5, 4), Vector3(0, 0, 0.3))
	_environment = Environment.new()
	_environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_environment.ambient_light_color = Color(0.4, 0.4, 0.5)
	_environment.fog_enabled = true
	_environment.fog_density = 0.02
	_camera.environment = _environment
	_sun = DirectionalLight3D.new()
	_sun.rotation = Vector3(-1.1, 0.6, 0)
	add_child(_sun)
	var plane := PlaneMesh.new()
	plane.size = Vector2(20, 20)
	var paint := StandardMaterial3D.new()
	paint.albedo_texture = MaterialOptions.pattern("floor")
	paint.uv1_scale = Vector3.ONE * 5
	var floor_mesh := MeshInstance3D.new()
	floor_mesh.mesh = plane
	floor_mesh.material_override = paint
	floor_mesh.position.y = -0.4
	add_child(floor_mesh)


## It has tangents, two sets of coordinates, and colours.
func _ball() -> ArrayMesh:
	var sphere := SphereMesh.new()
	sphere.radial_segments = 16
	sphere.rings = 8
	sphere.add_uv2 = true
	var arrays := sphere.get_mesh_arrays()
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray()
	for point: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_COLOR].append(Color(0.6 + 0.4 * point.x, 0.6 + 0.4 * point.z, 0.5, 0.9))
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


## Puts an agent and a mesh with [param material] in the next cell, turned and stretched.
func _add(title: String, material: Material, size := 1.0) -> void:
	var cell := Vector2(_groups.size() % COLUMNS, floori(float(_groups.size()) / COLUMNS))
	var place := (cell - 0.5 * Vector2(COLUMNS - 1, ROWS - 1)) * SPACING
	var kind := ThrongGroup3D.new()
	kind.mesh = _ball()
	kind.material = material
	kind.mesh_transform = Transform3D(Basis(Vector3.UP, 0.7).scaled_local(Vector3(1.7, 1.0, 1.3) * size), Vector3.ZERO)
	world.add_child(kind)
	world.set_facings([kind.spawn(Vector3(place.x, 0, place.y))], [Vector3.RIGHT])
	var node := MeshInstance3D.new()
	node.mesh = kind.mesh
	node.material_override = material
	node.position = Vector3(place.x, 0, place.y)
	node.basis = Basis.looking_at(Vector3.RIGHT) * kind.mesh_transform.basis
	node.hide()
	add_child(node)
	_groups.append(kind)
	_meshes.append(node)
	_titles.append(title)


func _clear() -> void:
	for node: Node in _groups + _meshes:
		node.free()
	_groups.clear()
	_meshes.clear()
	_titles.clear()


func _picture_of(agents: bool, meshes: bool) -> Image:
	for place: int in _groups.size():
		_groups[place].visible = agents
		_meshes[place].visible = meshes
	await get_tree().process_frame
	await RenderingServer.frame_post_draw
	return get_viewport().get_texture().get_image()


## The share of a ball's pixels that differ in the cell at [param place].
func _difference_at(place: int, first: Image, second: Image) -> float:
	var middle := Vector2i(_camera.unproject_position(_meshes[place].position))
	var cell := Rect2i(middle, Vector2i.ZERO).grow(36).intersection(Rect2i(Vector2i.ZERO, first.get_size()))
	var count := 0
	for y: int in range(cell.position.y, cell.end.y):
		for x: int in range(cell.position.x, cell.end.x):
			count += int(not is_near(first.get_pixel(x, y), second.get_pixel(x, y), 0.05))
	return count / 1800.0


## Demands that each cell is the same with its agent as with its mesh. Returns the picture of the agents.
func _compare(title: String) -> Image:
	var meshes := await _picture_of(false, true)
	var agents := await _picture_of(true, false)
	keep("likeness_" + title, [agents, meshes])
	for place: int in _groups.size():
		var share := _difference_at(place, agents, meshes)
		check(share < TOLERANCE, "%s, %s: %.0f%% differs" % [title, _titles[place], 100 * share])
	var is_ours := func(error: String) -> bool: return ENGINE_NOTICE not in error
	errors = PackedStringArray(Array(errors).filter(is_ours))
	return agents


## Like [method _compare], and demands that every agent looks other than in [param before].
func _compare_change(title: String, before: Image) -> void:
	var after := await _compare(title)
	for place: int in _groups.size():
		check(_difference_at(place, before, after) > 0.1, "%s changed nothing for %s" % [title, _titles[place]])


func _shaded(code: String) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = "shader_type spatial;\n" + code
	return material


func _is_compatibility() -> bool:
	return RenderingServer.get_current_rendering_method() == "gl_compatibility"


func _is_forward_plus() -> bool:
	return RenderingServer.get_current_rendering_method() == "forward_plus"


func test_every_option_of_a_standard_material() -> void:
	_studio()
	var sets := MaterialOptions.combinations(OPTIONS_IN_A_MATERIAL)
	check(sets.size() > 8, "reflection found too few options")
	if OS.has_environment("THRONG_EACH_OPTION"):
		sets = MaterialOptions.combinations(1)
	elif not _is_compatibility():
		sets = MaterialOptions.combinations(100, true)
	if _is_compatibility():
		_add("ORM", MaterialOptions.dressed(ORMMaterial3D.new(), {"ao_enabled": true}))
	for number: int in sets.size():
		if RenderingServer.get_current_rendering_method() == "mobile":
			# Godot's own shader for this does not compile there.
			sets[number].erase("subsurf_scatter_transmittance_enabled")
		var material := MaterialOptions.dressed(StandardMaterial3D.new(), sets[number])
		_add(str(sets[number]), material, 0.09 if material.fixed_size else 1.0)
		if _groups.size() == COLUMNS * ROWS or number == sets.size() - 1:
			await _compare("options_%d" % number)
			_clear()


func test_the_outline_and_the_x_ray_leave_what_is_seen_of_an_agent() -> void:
	_studio()
	var empty := await _picture_of(false, false)
	for mode: int in [1, 2] if _is_compatibility() else [1]:
		var material := StandardMaterial3D.new()
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		material.albedo_color = Color.RED
		material.disable_fog = true
		material.set("stencil_mode", mode)
		material.set("stencil_color", Color.BLUE)
		material.set("stencil_outline_thickness", 0.1)
		_add("stencil_mode %d" % mode, material)
	await _compare_change("stencil", empty)
	var seen := await _picture_of(true, false)
	for node: MeshInstance3D in _meshes:
		check(is_near(seen.get_pixelv(_camera.unproject_position(node.position)), Color.RED))


func test_every_form_of_shader() -> void:
	if not _is_compatibility() and not OS.has_environment("THRONG_EACH_OPTION"):
		skipped = "only on the Compatibility renderer"
		return
	_studio()
	var empty := await _picture_of(false, false)
	var file := FileAccess.open("user://likeness.gdshaderinc", FileAccess.WRITE)
	file.store_string("void vertex() { VERTEX.x += 0.2; }\r\nvoid fragment() { ALBEDO = vec3(0.0, 1.0, 0.0); }\r\n")
	file.close()
	var forms := {
		"functions in an include": '#include "user://likeness.gdshaderinc"',
		"world_vertex_coords":
		"""render_mode world_vertex_coords;
		varying vec3 place;
		void vertex() { VERTEX.x += 0.2 * NORMAL.z; place = VERTEX; }
		void fragment() { ALBEDO = abs(sin(place)); }""",
		"skip_vertex_transform":
		"""render_mode skip_vertex_transform;
		void vertex() {
			VERTEX = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
			NORMAL = MODELVIEW_NORMAL_MATRIX * NORMAL;
		}""",
		"built-ins of the node, POSITION and light":
		"""instance uniform float share = 0.5;
		varying vec3 normal;
		void vertex() {
			normal = normalize(MODEL_NORMAL_MATRIX * NORMAL);
			POSITION = PROJECTION_MATRIX * VIEW_MATRIX * MODEL_MATRIX * vec4(VERTEX, 1.0);
		}
		void fragment() { ALBEDO = abs(normal) * abs(sin(NODE_POSITION_WORLD + NODE_POSITION_VIEW + MODEL_MATRIX[0].xyz)); }
		void light() { DIFFUSE_LIGHT += LIGHT_COLOR * share * step(0.5, dot(NORMAL, LIGHT)); }""",
	}
	for title: String in forms:
		_add(title, _shaded(forms[title]))
	var picture_node := VisualShaderNodeTexture.new()
	picture_node.texture = MaterialOptions.pattern("node")
	var visual := VisualShader.new()
	visual.add_node(VisualShader.TYPE_FRAGMENT, picture_node, Vector2.ZERO, 2)
	visual.connect_nodes(VisualShader.TYPE_FRAGMENT, 2, 0, 0, 0)
	var material := ShaderMaterial.new()
	material.shader = visual
	_add("a visual shader's texture", material)
	await _compare_change("shaders", empty)
	DirAccess.remove_absolute("user://likeness.gdshaderinc")


func test_every_kind_of_light_and_global_illumination() -> void:
	_studio()
	_add("a plain material", StandardMaterial3D.new())
	# With MSAA, software rendering shows no VoxelGI.
	var samples := get_viewport().msaa_3d
	get_viewport().msaa_3d = Viewport.MSAA_DISABLED
	var sunlit := await _picture_of(true, false)
	if _is_compatibility():
		await _compare_probe(sunlit)
	else:
		await _compare_decal(sunlit)
	_sun.hide()
	var dark := await _picture_of(true, false)
	if _is_forward_plus():
		await _compare_voxels(dark)
	for kind: String in ClassDB.get_inheriters_from_class("Light3D"):
		var light: Light3D = ClassDB.instantiate(kind)
		light.transform = Transform3D(Basis(Vector3.RIGHT, -PI / 2), _meshes[0].position + Vector3(0.7, 2, 0))
		light.light_energy = 0.7 if light is DirectionalLight3D else 3.0
		light.shadow_enabled = true
		add_child(light)
		await frames(2)
		await _compare_change(kind, dark)
		# The world's clock stands, and nothing else tells a lamp that its shadow is stale.
		_meshes[0].position.x += 1.0
		world.teleport(_groups[0].get_agents(), [_meshes[0].position])
		var moved := await picture()
		check(difference(moved, await _picture_of(false, true)) < 0.005, "the shadow of %s stayed" % kind)
		light.free()
	get_viewport().msaa_3d = samples


func _compare_probe(before: Image) -> void:
	var probe := ReflectionProbe.new()
	probe.size = Vector3.ONE * 30
	probe.cull_mask = 0
	probe.ambient_mode = ReflectionProbe.AMBIENT_COLOR
	probe.ambient_color = Color.RED
	add_child(probe)
	await frames(12)
	await _compare_change("ReflectionProbe", before)
	probe.free()


func _compare_decal(before: Image) -> void:
	var decal := Decal.new()
	decal.texture_albedo = MaterialOptions.pattern("decal")
	decal.position = _meshes[0].position
	add_child(decal)
	await _compare_change("Decal", before)
	decal.free()


func _compare_voxels(before: Image) -> void:
	var voxels := VoxelGI.new()
	voxels.subdiv = VoxelGI.SUBDIV_64
	add_child(voxels)
	voxels.bake(self)
	voxels.data.interior = true
	await frames(2)
	await _compare_change("VoxelGI", before)
	voxels.free()


func test_what_cannot_match_is_named_in_a_warning() -> void:
	_studio()
	add_child(LightmapGI.new())
	_add("a plain material", StandardMaterial3D.new())
	world.update_drawing()
	expect_error("LightmapGI")
	_groups[0].mesh_transform = Transform3D.FLIP_X
	world.update_drawing()
	expect_error("mesh_transform mirrors")
	_groups[0].spawn(Vector3.ZERO)
	_groups[0].material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS
	world.update_drawing()
	same(errors.size(), 0)
	_groups[0].material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	world.update_drawing()
	world.update_drawing()
	expect_error("alpha blending")
	_free_all()


func test_more_lamps_than_reach_a_batch_are_named_in_a_warning() -> void:
	_studio()
	_add("a plain material", StandardMaterial3D.new())
	for number: int in 10:
		var lamp := OmniLight3D.new()
		lamp.light_cull_mask = 2 if number == 0 else 1
		add_child(lamp)
	world.update_drawing()
	if not _is_forward_plus():
		expect_error("8 of the 9 OmniLight3D")
	_free_all()


## Ends a test before anything is rendered, and so compiled.
func _free_all() -> void:
	for child: Node in get_children():
		child.free()
