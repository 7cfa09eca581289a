extends "../picture_case.gd"
## What the vertex shader and the cameras' masks do to the picture.


## An endless plane with a group of red cubes, half a metre wide.
func _red_cubes() -> void:
	stage([], false)
	level.free()
	var cube := BoxMesh.new()
	cube.size = Vector3.ONE * 0.5
	var paint := StandardMaterial3D.new()
	paint.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	paint.albedo_color = Color.RED
	group.mesh = cube
	group.material = paint


func _camera_over(center: Vector3, parent: Node) -> Camera3D:
	var camera := Camera3D.new()
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = 12.0
	camera.transform = Transform3D(Basis.from_euler(Vector3(-PI / 2, 0, 0)), center + Vector3.UP * 20)
	parent.add_child(camera)
	return camera


## The middle of the red pixels, which is not finite if there are none.
func _middle_of_red(image: Image) -> Vector2:
	var sum := Vector2.ZERO
	var count := 0
	for y: int in image.get_height():
		for x: int in image.get_width():
			var color := image.get_pixel(x, y)
			if color.r - color.g > 0.4:
				sum += Vector2(x + 0.5, y + 0.5)
				count += 1
	return sum / count


func test_between_two_ticks_an_agent_is_drawn_at_its_drawn_position() -> void:
	_red_cubes()
	var camera := _camera_over(Vector3.ZERO, self)
	world.tick_rate = 4
	group.speed = 4.0
	var ids := [group.spawn(Vector3(-7, 0, -5))]
	world.move_to(ids, Vector3(70, 0, 50))
	world.step(2)
	world.auto_step = true
	for background: bool in [false, true]:
		world.background_ticks = background
		await world.ticked
		await world.ticked
		var last := Vector2.INF
		# A tick lasts 15 frames and covers 30 pixels, so each picture is of the same two ticks.
		for sample: int in 3:
			var seen := _middle_of_red(await picture())
			var drawn := camera.unproject_position(world.get_drawn_positions(ids)[0])
			var ticked := camera.unproject_position(position_of(ids[0]))
			check(seen.distance_to(drawn) < 1.0, "seen at %s, said to be at %s" % [seen, drawn])
			check(seen.distance_to(ticked) > 5.0, "seen at %s, where the last tick left it" % seen)
			check(seen.distance_to(last) > 2.0, "it stands at %s between ticks" % seen)
			last = seen


func test_a_camera_that_masks_a_group_out_adds_none_of_its_agents() -> void:
	_red_cubes()
	group.layers = 2
	var far := Vector3(500, 0, 0)
	group.spawn_many([Vector3.ZERO, far + Vector3.LEFT, far, far + Vector3.RIGHT])
	_camera_over(Vector3.ZERO, self)
	var minimap := SubViewport.new()
	minimap.size = Vector2i(96, 96)
	minimap.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(minimap)
	var camera := _camera_over(far, minimap)
	for mask: int in [1, 3, 5]:
		camera.cull_mask = mask
		var shows := mask & group.layers != 0
		check(_middle_of_red(await picture()).is_finite(), "the main camera lost its agent")
		same(_middle_of_red(minimap.get_texture().get_image()).is_finite(), shows)
		same(world.get_stats().drawn, 4 if shows else 1)


func test_a_shader_places_its_agents_whichever_parts_the_preprocessor_keeps() -> void:
	_red_cubes()
	var camera := _camera_over(Vector3.ZERO, self)
	var place := Vector3(3, 0, -2)
	group.spawn(place)
	var parts := ["void vertex() { VERTEX.y += 0.1; }", "render_mode world_vertex_coords;"]
	for part: String in parts:
		for condition: String in ["ifdef", "ifndef"]:
			var paint := ShaderMaterial.new()
			paint.shader = Shader.new()
			paint.shader.code = """shader_type spatial;
				#%s UNDEFINED
				%s
				#endif
				void fragment() { ALBEDO = vec3(0.0); EMISSION = vec3(1.0, 0.0, 0.0); }""" % [condition, part]
			group.material = paint
			var seen := _middle_of_red(await picture())
			check(seen.distance_to(camera.unproject_position(place)) < 1.5, "#%s %s: at %s" % [condition, part, seen])


func test_in_low_processor_mode_frames_are_drawn_only_while_something_changes() -> void:
	_red_cubes()
	_camera_over(Vector3.ZERO, self)
	var ids := [group.spawn(Vector3.ZERO)]
	world.auto_step = true
	OS.low_processor_usage_mode = true
	await frames(120)
	var drawn := Engine.get_frames_drawn()
	await frames(10)
	same(Engine.get_frames_drawn(), drawn)
	group.mesh_transform = Transform3D.IDENTITY.translated(Vector3.RIGHT)
	await frames(3)
	check(Engine.get_frames_drawn() > drawn, "a changed property was not drawn")
	drawn = Engine.get_frames_drawn()
	world.move_to(ids, Vector3(50, 0, 0))
	await frames(10)
	check(Engine.get_frames_drawn() >= drawn + 8, "a walking agent was not drawn")
	OS.low_processor_usage_mode = false
