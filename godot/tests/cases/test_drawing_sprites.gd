extends "../picture_case.gd"
## 2D agents in pixels.


func _square(color: Color, side := 40) -> ImageTexture:
	var image := Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)


func _kind(colors: Array) -> ThrongGroup2D:
	var kind := ThrongGroup2D.new()
	kind.sprite_frames = SpriteFrames.new()
	for color: Color in colors:
		kind.sprite_frames.add_frame("default", _square(color))
	kind.separation = 0
	kind.y_sort_enabled = true
	flat.add_child(kind)
	return kind


func test_two_kinds_sort_with_each_other_a_node_and_a_tile() -> void:
	flat_stage()
	ground.free()
	var scene := Node2D.new()
	add_child(scene)
	flat.reparent(scene)
	var player := Sprite2D.new()
	player.texture = _square(Color.YELLOW)
	player.position = Vector2(100, 100)
	var tiles := TileMapLayer.new()
	var source := TileSetAtlasSource.new()
	source.texture = _square(Color.GREEN)
	source.texture_region_size = Vector2i(40, 40)
	source.create_tile(Vector2i.ZERO)
	source.get_tile_data(Vector2i.ZERO, 0).y_sort_origin = 7
	tiles.tile_set = TileSet.new()
	tiles.tile_set.tile_size = Vector2i(40, 40)
	tiles.set_cell(Vector2i(2, 5), tiles.tile_set.add_source(source), Vector2i.ZERO)
	scene.add_child(player)
	scene.add_child(tiles)
	for node: Node2D in [scene, flat, tiles]:
		node.y_sort_enabled = true
	var kinds := [_kind([Color.RED]), _kind([Color.BLUE])]
	var ids := [kinds[0].spawn(Vector2.ZERO), kinds[1].spawn(Vector2.ZERO)]
	# The heights of the red and the blue agent, where to look, and what is in front there.
	for case: Array in [
		[90, 95, 100, Color.YELLOW],
		[103, 95, 100, Color.RED],
		[103, 106, 100, Color.BLUE],
		[95, 90, 78, Color.RED],
		[225, 222, 220, Color.GREEN],
		[229, 222, 220, Color.RED],
		[229, 232, 220, Color.BLUE],
	]:
		flat.teleport(ids, [Vector2(100, case[0]), Vector2(100, case[1])])
		var found := (await picture()).get_pixel(100, case[2])
		check(is_near(found, case[3]), "%s at %s" % [found, case])

	flat.teleport(ids, [Vector2(95, 100), Vector2(105, 100)])
	var tied := (await picture()).get_pixel(100, 100)
	for turn: int in 4:
		kinds[turn % 2].spawn(Vector2(300, 50 * turn))
		flat.step()
		same((await picture()).get_pixel(100, 100), tied)


func test_frames_tint_flash_and_bars_far_from_the_origin() -> void:
	flat_stage()
	ground.free()
	var far := Vector2(-60_000, 80_000)
	var camera := Camera2D.new()
	camera.position = far
	add_child(camera)
	var kind := _kind([Color.WHITE, Color.CYAN])
	kind.health_bars = ThrongGroup2D.BARS_HURT
	kind.bar_color = Color.GREEN
	kind.bar_lift = 20
	var ids := [kind.spawn(far)]
	kind.spawn(far + Vector2(5000, 0))
	var middle := Vector2i(get_viewport().get_visible_rect().get_center())
	flat.set_tints(ids, [Color.YELLOW])
	for sorts: bool in [true, false]:
		kind.y_sort_enabled = sorts
		flat.play_clip(ids, "default")
		check(is_near((await picture()).get_pixelv(middle), Color.YELLOW))
		flat.step(13)
		check(is_near((await picture()).get_pixelv(middle), Color.GREEN))
	same(flat.get_stats().drawn, 1)
	flat.damage(ids, 50)
	flat.step()
	var hurt := await picture()
	check(hurt.get_pixelv(middle).b > 0.8, "it flashes")
	check(is_near(hurt.get_pixelv(middle + Vector2i(-6, -33)), Color.GREEN))
	check(hurt.get_pixelv(middle + Vector2i(6, -33)).v < 0.2)


## Demands that one agent of [member folk] looks as a sprite with [param texture] and [param turn] does.
func _compare_with_sprite(title: String, texture: Texture2D, turn: Transform2D) -> void:
	folk.show()
	var agent := await picture()
	folk.hide()
	var sprite := Sprite2D.new()
	sprite.texture = texture
	sprite.transform = turn.translated(Vector2(100, 100))
	sprite.texture_filter = folk.texture_filter
	add_child(sprite)
	var wanted := await picture()
	sprite.free()
	keep(title, [agent, wanted])
	var share := difference(agent, wanted)
	check(share < 0.08, "%s differs in %.0f%% of its pixels" % [title, 100 * share])


func test_a_normal_map_is_kept_and_turns_and_mirrors_with_its_agent() -> void:
	flat_stage()
	ground.free()
	var lit := CanvasTexture.new()
	lit.diffuse_texture = _square(Color.DIM_GRAY, 80)
	lit.normal_texture = _square(Color(0.9, 0.7, 0.7), 20)
	var light := DirectionalLight2D.new()
	light.rotation = 1.0
	light.height = 0.3
	add_child(light)
	folk.spawn(Vector2(100, 100))
	folk.texture = lit
	folk.facing = ThrongGroup2D.FACING_FIXED
	var frames_of_it := SpriteFrames.new()
	frames_of_it.add_frame("default", lit)
	for form: String in ["still", "animated", "sorted"]:
		folk.sprite_frames = null if form == "still" else frames_of_it
		folk.y_sort_enabled = form == "sorted"
		for turn: Transform2D in [Transform2D.IDENTITY, Transform2D.FLIP_X, Transform2D(PI / 2, Vector2.ZERO)]:
			folk.mesh_transform = turn
			await _compare_with_sprite("normal_map_%s_%d" % [form, turn.x.x], lit, turn)


func test_an_atlas_keeps_mipmaps_and_a_still_picture_may_be_part_of_a_texture() -> void:
	flat_stage()
	ground.free()
	var stripes := Image.create_empty(512, 512, false, Image.FORMAT_RGBA8)
	stripes.fill(Color.BLUE)
	for x: int in range(0, 512, 8):
		stripes.fill_rect(Rect2i(x, 0, 2, 512), Color.YELLOW)
	stripes.generate_mipmaps()
	var texture := ImageTexture.create_from_image(stripes)
	folk.spawn(Vector2(100, 100))
	folk.facing = ThrongGroup2D.FACING_FIXED
	var part := AtlasTexture.new()
	part.atlas = texture
	part.region = Rect2(4, 0, 60, 60)
	folk.texture = part
	await _compare_with_sprite("part", part, Transform2D.IDENTITY)
	folk.sprite_frames = SpriteFrames.new()
	folk.sprite_frames.add_frame("default", texture)
	folk.texture_filter = CanvasItem.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS
	folk.mesh_transform = Transform2D.IDENTITY.scaled(Vector2.ONE / 8)
	await _compare_with_sprite("mipmaps", texture, folk.mesh_transform)


func _layer(title: String, variants: Array, offset: Vector2) -> ThrongSpriteLayer:
	var layer := ThrongSpriteLayer.new()
	layer.name = title
	layer.variants.assign(variants)
	layer.offset = offset
	return layer


func test_layers_keep_step_with_their_agent_sort_with_it_and_show_its_goods() -> void:
	flat_stage()
	ground.free()
	var kind := _kind([Color.RED, Color.BLUE])
	kind.y_sort_enabled = false
	var frames := SpriteFrames.new()
	for color: Color in [Color.YELLOW, Color.CYAN]:
		frames.add_frame("default", _square(color, 10))
	var burden := _layer("burden", [_square(Color.WHITE, 20)], Vector2(20, 0))
	burden.goods = ["wool"]
	burden.behind = true
	kind.sprite_layers = [_layer("hat", [frames, _square(Color.GREEN, 10), null], Vector2(0, -10)), burden]
	var ids := kind.spawn_many([Vector2(100, 100), Vector2(300, 100)], Vector2.RIGHT)
	var colors := func(places: Array) -> Array:
		var shown := await picture()
		return places.map(func(place: Vector2i) -> String: return shown.get_pixelv(place).to_html(false))
	var background: String = (await colors.call([Vector2i.ZERO]))[0]
	flat.set_variant([ids[0]], "hat", 0)
	flat.set_variant([ids[1]], "hat", 2)
	flat.play_clip(ids, "default", ThrongWorld2D.CLIP_HOLD)
	var hat_body_hand := [Vector2i(100, 90), Vector2i(115, 100), Vector2i(125, 100)]
	same(await colors.call(hat_body_hand + [Vector2i(300, 90)]), ["ffff00", "ff0000", background, "ff0000"])
	flat.set_carried(ids, "wool", 1)
	flat.step(13)
	same(await colors.call(hat_body_hand), ["00ffff", "0000ff", "ffffff"])
	flat.set_facings(ids, [Vector2.LEFT])
	flat.set_variant(ids, "hat", 1)
	flat.step(2)
	same(await colors.call([Vector2i(100, 90), Vector2i(75, 100), Vector2i(125, 100)]), ["00ff00", "ffffff", background])
	flat.teleport([ids[1]], [Vector2(110, 105)])
	same(await colors.call([Vector2i(100, 90), Vector2i(110, 95)]), ["0000ff", "00ff00"])
	for bad: Array in [["cap", 0, "no layer"], ["hat", 3, "variant"], ["burden", 0, "set_carried"]]:
		flat.set_variant(ids, bad[0], bad[1])
		expect_error(bad[2])
	kind.sprite_layers = [_layer("odd", [Curve.new()], Vector2.ZERO)]
	expect_error("Curve")


func test_among_thousands_of_nodes_a_new_one_sorts_at_once_and_a_moved_one_soon_and_then_at_once() -> void:
	flat_stage()
	ground.free()
	flat.y_sort_enabled = true
	for tree: int in 2000:
		flat.add_child(Node2D.new())
	_kind([Color.RED]).spawn(Vector2(100, 100))
	await picture()
	var player := Sprite2D.new()
	player.texture = _square(Color.YELLOW)
	player.position = Vector2(100, 102)
	flat.add_child(player)
	check(is_near((await picture()).get_pixel(100, 100), Color.YELLOW))
	player.position.y = 40
	await frames(16)
	for y: int in [98, 102, 99, 101]:
		player.position.y = y
		await RenderingServer.frame_post_draw
		check(is_near((await picture()).get_pixel(100, 100), Color.YELLOW if y > 100 else Color.RED), "at %d" % y)
