extends "../flat_case.gd"

var _camera: Camera3D


func _look_down_at(center: Vector3) -> void:
	_camera = Camera3D.new()
	_camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	_camera.size = 20.0
	_camera.transform = Transform3D(Basis.from_euler(Vector3(-PI / 2, 0, 0)), center + Vector3.UP * 30)
	add_child(_camera)


func _picture() -> Image:
	await frames(2)
	await RenderingServer.frame_post_draw
	return get_viewport().get_texture().get_image()


func _color_at(picture: Image, point: Vector3) -> Color:
	return picture.get_pixelv(_camera.unproject_position(point))


func _paint(painted: ThrongGroup3D, color: Color) -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	painted.material = material


func test_each_group_is_one_draw_call_and_each_agent_is_where_it_says() -> void:
	var far := Vector3(3000, 0, -2000)
	stage([box(Vector3(18, 1, 18), far)], false)
	level.get_child(0).free()
	level.bake()
	group.position = Vector3(50, 50, 50)
	var others := ThrongGroup3D.new()
	others.mesh = BoxMesh.new()
	world.add_child(others)
	_paint(group, Color.RED)
	_paint(others, Color.BLUE)
	_look_down_at(far)
	var reds := group.spawn_many(level.get_random_points(40, 1))
	var blues := others.spawn_many(level.get_random_points(5, 2))
	world.step(120)
	var gone := world.get_positions([blues[0]])[0]
	world.despawn([blues[0]])
	var picture := await _picture()
	for point: Vector3 in world.get_positions(reds):
		check(_color_at(picture, point).r > 0.9, "no agent at %s" % point)
	check(_color_at(picture, position_of(blues[1])).b > 0.9 and _color_at(picture, gone).b < 0.5)
	same(get_viewport().get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME), 2)


func test_every_debug_view_shows_something() -> void:
	var door := box(Vector3(4, 3, 1), Vector3(0, 1.5, 0))
	door.collision_layer = 2
	stage([door], false)
	level.dynamic_mask = 2
	level.bake()
	_look_down_at(Vector3.ZERO)
	add_target(Vector3(0, 0, 15))
	group.hide()
	group.spawn(Vector3(0, 0, -6))
	world.move_to([group.spawn(Vector3(0, 0, -9))], Vector3(0, 0, 9))
	world.step(20)
	var seen := {(await _picture()).get_data(): true}
	var debug := ThrongDebug3D.new()
	debug.level = level
	debug.group = group
	debug.radius = 6.0
	add_child(debug)
	for view: int in ThrongDebug3D.VIEW_ROUTES + 1:
		debug.view = view
		seen[(await _picture()).get_data()] = true
		same(seen.size(), view + 2)


func test_in_2d_agents_are_drawn_between_ticks_far_from_the_origin() -> void:
	var far := Vector2(50_000, -70_000)
	flat_stage()
	ground.free()
	var camera := Camera2D.new()
	camera.position = far
	add_child(camera)
	var sprite := Image.create_empty(16, 16, false, Image.FORMAT_RGB8)
	sprite.fill(Color.RED)
	sprite.fill_rect(Rect2i(0, 8, 16, 8), Color.BLUE)
	folk.texture = ImageTexture.create_from_image(sprite)
	folk.facing = ThrongGroup2D.FACING_FIXED
	folk.transform = Transform2D(1.0, Vector2(30, 40))
	var id := folk.spawn(far - Vector2(100, 50))
	var picture := await _picture()
	var seen := get_viewport().canvas_transform * place_of(id)
	check(picture.get_pixelv(seen + Vector2(5, -5)).r > 0.9 and picture.get_pixelv(seen + Vector2(-5, 5)).b > 0.9)
	flat.tick_rate = 2
	flat.move_to([id], far + Vector2(900, 0))
	flat.auto_step = true
	await frames(62)
	var before := folk._get_rows()[0][3]
	await frames(1)
	check(absf(folk._get_rows()[0][3] - before - folk.speed / 60.0) < 0.5, "it glides at 2 ticks a second")


func test_the_fog_s_texture_follows_the_fog() -> void:
	stage([box(Vector3(1, 4, 20), Vector3(5, 2, 0))])
	world.fog_teams = [0]
	var player := add_target(Vector3.ZERO)
	var texture := world.get_fog_texture()
	var shades := func() -> Array:
		world.step(15)
		world.update_drawing()
		var area := world.get_fog_rect()
		var pixels := [-5, 9].map(func(x: int) -> Vector2: return (Vector2(x, 0) - area.position) / area.size)
		return pixels.map(func(at: Vector2) -> int: return texture.get_image().get_pixelv(at * texture.get_size()).r8)
	same(shades.call(), [255, 0])
	player.position.x = 14
	same(shades.call(), [128, 255])
