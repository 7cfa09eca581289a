extends "../flat_case.gd"


## Tile (0, 0) is plain, (1, 0) has [param outline] as its collision, and (2, 0) costs 5.
class Drawbridge:
	extends TileMapLayer

	func _use_tile_data_runtime_update(cell: Vector2i) -> bool:
		return cell.x == 1

	func _tile_data_runtime_update(_cell: Vector2i, data: TileData) -> void:
		data.set_collision_polygons_count(0, 0)
		data.set_custom_data("cost", 7)


class OldDrawbridge:
	extends TileMap

	func _use_tile_data_runtime_update(layer: int, cell: Vector2i) -> bool:
		return layer == 1 and cell.x == 1

	func _tile_data_runtime_update(_layer: int, _cell: Vector2i, data: TileData) -> void:
		data.set_collision_polygons_count(0, 0)
		data.set_custom_data("cost", 7)


func _tile_map(shape: TileSet.TileShape, size: Vector2i, outline: PackedVector2Array) -> TileMapLayer:
	var tiles := TileSet.new()
	tiles.tile_shape = shape
	tiles.tile_size = size
	tiles.add_physics_layer()
	tiles.add_custom_data_layer()
	tiles.set_custom_data_layer_name(0, "cost")
	tiles.set_custom_data_layer_type(0, TYPE_INT)
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create_empty(size.x * 3, size.y, false, Image.FORMAT_RGB8))
	atlas.texture_region_size = size
	tiles.add_source(atlas, 0)
	for index: int in 3:
		atlas.create_tile(Vector2i(index, 0))
	atlas.get_tile_data(Vector2i(1, 0), 0).add_collision_polygon(0)
	atlas.get_tile_data(Vector2i(1, 0), 0).set_collision_polygon_points(0, 0, outline)
	atlas.get_tile_data(Vector2i(2, 0), 0).set_custom_data("cost", 5)
	var map := TileMapLayer.new()
	map.tile_set = tiles
	for y: int in range(-6, 6):
		for x: int in range(-6, 6):
			map.set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
	return map


## Godot's own physics says where the walls are.
func _is_solid(point: Vector2) -> bool:
	var query := PhysicsPointQueryParameters2D.new()
	query.position = point
	return not flat.get_world_2d().direct_space_state.intersect_point(query, 1).is_empty()


func test_every_tile_shape_gives_the_walls_of_physics_and_its_costs() -> void:
	var wedge := PackedVector2Array([Vector2(-16, -8), Vector2(16, -8), Vector2(-16, 8), Vector2(-12, 0)])
	for shape: TileSet.TileShape in 4:
		flat_stage()
		var map := _tile_map(shape, Vector2i(32, 16 if shape == TileSet.TILE_SHAPE_ISOMETRIC else 32), wedge)
		map.position = Vector2(7, -3)
		for turn: int in 8:
			map.set_cell(Vector2i(turn - 4, turn % 2 * 3), 0, Vector2i(1, 0), turn << 12)
		map.set_cell(Vector2i(-3, -4), 0, Vector2i(2, 0))
		ground.cell_size = 4.0
		ground.add_child(map)
		same(ground.bake(), OK)
		await get_tree().physics_frame
		await get_tree().physics_frame
		var counts := Vector3i.ZERO
		for y: int in range(-10, 40):
			for x: int in range(-40, 40):
				var walled := ground.get_cell_cost(Vector2i(x, y)) == 0 and y < 10
				counts += Vector3i(
					int(_is_solid(at(x, y))), int(_is_solid(at(x, y)) and ground.get_cost(at(x, y)) > 0), int(walled)
				)
		check(counts.x > 60 and counts.y == 0 and counts.z < 2 * counts.x, "shape %d: %s" % [shape, counts])
		same(ground.get_cost(map.to_global(map.map_to_local(Vector2i(-3, -4)))), 5)
		same(ground.get_cost(map.to_global(map.map_to_local(Vector2i(-2, -4)))), 1)
		flat.free()


func test_a_tile_map_is_saved_with_its_scene_and_rebaked_by_region() -> void:
	flat_stage()
	var square := PackedVector2Array([Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)])
	var map := _tile_map(TileSet.TILE_SHAPE_SQUARE, Vector2i(32, 32), square)
	map.set_cell(Vector2i(-1, -1), 0, Vector2i(1, 0))
	ground.add_child(map)
	same(ground.bake(), OK)
	same([ground.get_floor_area(), ground.get_bake_info().bounds], [143.0 * 32 * 32, Rect2(-192, -192, 384, 384)])
	map.owner = ground
	var scene := PackedScene.new()
	scene.pack(ground)
	var copy: ThrongLevel2D = scene.instantiate()
	check(
		(
			copy.get_cell_cost(Vector2i(-1, -1)) == 0
			and copy.get_cell_cost(Vector2i.ZERO) == 1
			and not copy.is_bake_stale()
		)
	)
	copy.free()
	map.set_cell(Vector2i(-1, -1), 0, Vector2i(2, 0))
	map.set_cell(Vector2i(0, 0), 0, Vector2i(1, 0))
	map.set_cell(Vector2i(3, 3), 0, Vector2i(1, 0))
	ground.rebake_region(Rect2(-32, -32, 64, 64))
	same([Vector2i(-1, -1), Vector2i(0, 0), Vector2i(3, 3)].map(ground.get_cell_cost), [5, 0, 1])
	check(ground.is_bake_stale())
	var solid := ThrongLevel3D.new()
	solid.data = ground.data
	expect_error("not of a ThrongLevel3D")
	solid.free()


func test_run_time_tile_data_counts_in_a_layer_and_in_the_old_tile_map() -> void:
	var square := PackedVector2Array([Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)])
	var plain := _tile_map(TileSet.TILE_SHAPE_SQUARE, Vector2i(32, 32), square)
	flat_stage()
	var layer := Drawbridge.new()
	var old := OldDrawbridge.new()
	layer.tile_set = plain.tile_set
	old.tile_set = plain.tile_set
	old.add_layer(1)
	for x: int in [1, 2]:
		layer.set_cell(Vector2i(x, 1), 0, Vector2i(1, 0))
		old.set_cell(1, Vector2i(x, 3), 0, Vector2i(1, 0))
	for map: Node in [plain, layer, old]:
		ground.add_child(map)
	same(ground.bake(), OK)
	same([Vector2i(1, 1), Vector2i(2, 1), Vector2i(1, 3), Vector2i(2, 3)].map(ground.get_cell_cost), [7, 0, 7, 0])
	same(plain.tile_set.get_source(0).get_tile_data(Vector2i(1, 0), 0).get_collision_polygons_count(0), 1)


func test_a_scene_tile_may_call_the_level_while_it_is_read() -> void:
	flat_stage()
	ground.bounds = Rect2(0, 0, 320, 320)
	var chest := slab(Vector2(16, 16), Vector2.ZERO)
	chest.get_child(0).owner = chest
	var scene := PackedScene.new()
	scene.pack(chest)
	chest.free()
	var source := TileSetScenesCollectionSource.new()
	var tile := source.create_scene_tile(scene)
	var map := TileMapLayer.new()
	map.tile_set = TileSet.new()
	map.tile_set.tile_size = Vector2i(32, 32)
	var id := map.tile_set.add_source(source)
	ground.add_child(map)
	var answers := []
	map.child_entered_tree.connect(func(_tile: Node) -> void: answers.append([ground.is_baked(), ground.is_bake_stale()]))
	map.set_cell(Vector2i(1, 1), id, Vector2i.ZERO, tile)
	same(ground.bake(), OK)
	map.set_cell(Vector2i(4, 1), id, Vector2i.ZERO, tile)
	ground.rebake_region(Rect2(96, 0, 96, 96))
	same(answers.map(func(answer: Array) -> bool: return answer[0]), [false, true])
	same([Vector2i(1, 1), Vector2i(2, 1), Vector2i(4, 1)].map(ground.get_cell_cost), [0, 1, 0])


func test_static_bodies_are_walls_and_doors() -> void:
	flat_stage()
	var door := slab(Vector2(32, 64), Vector2(176, 160))
	door.collision_layer = 2
	var pillar := slab(Vector2.ONE, Vector2(64, 64))
	pillar.get_child(0).shape = CircleShape2D.new()
	for body: Node in [
		slab(Vector2(32, 128), Vector2(176, 64)), slab(Vector2(32, 128), Vector2(176, 256)), door, pillar
	]:
		ground.add_child(body)
	ground.bounds = Rect2(0, 0, 320, 320)
	ground.dynamic_mask = 2
	same(ground.bake_async(), OK)
	await ground.bake_finished
	same(ground.get_cell_cost(Vector2i(1, 1)), 0)
	check(not flat.is_reachable(at(0, 5), at(9, 5)))
	ground.set_door_open(door, true)
	same(flat.find_route(at(0, 5), at(9, 5)), PackedVector2Array([at(0, 5), at(9, 5)]))


func test_a_game_is_the_same_at_any_scale() -> void:
	var sums := []
	for pixels: float in [32.0, 8.0]:
		flat_stage([], pixels)
		ground.cell_size = pixels
		ground.set_grid(Vector2i(3, 3), PackedByteArray([1, 0, 1, 1, 0, 1, 1, 1, 1]))
		same([folk.radius, folk.speed], [0.4 * pixels, 4.0 * pixels])
		var id := folk.spawn(at(0, 0))
		flat.move_to([id], at(2, 0))
		flat.step(180)
		check(place_of(id).distance_to(Vector2(2.5, 0.5) * pixels) < 0.2 * pixels)
		same(flat.query_radius(at(2, 1), 0.8 * pixels).size() + flat.query_radius(at(2, 1), 0.4 * pixels).size(), 1)
		sums.append(flat.get_checksum())
		flat.pixels_per_unit = 5.0
		expect_error("set it before spawning")
		flat.free()
	same(sums[0], sums[1])


func test_only_lengths_that_were_never_set_follow_the_scale() -> void:
	flat_stage(["...", ".#."])
	folk.speed = 128.0
	flat.pixels_per_unit = 16.0
	same([folk.radius, folk.speed, ground.get_cell_cost(Vector2i(1, 1)), at(1, 1)], [6.4, 128.0, 0, Vector2(48, 48)])
	folk.owner = flat
	var scene := PackedScene.new()
	scene.pack(flat)
	var copy: ThrongWorld2D = scene.instantiate()
	add_child(copy)
	same([copy.get_child(0).radius, copy.get_child(0).speed], [6.4, 128.0])
	copy.pixels_per_unit = 8.0
	same([copy.get_child(0).radius, copy.get_child(0).speed], [3.2, 128.0])


func test_with_no_level_a_horde_chases_over_an_endless_plane() -> void:
	flat_stage()
	ground.free()
	var player := slab(Vector2(40, 10), Vector2(-90_000, 400))
	player.scale = Vector2(3, 3)
	player.add_child(ThrongTarget2D.new())
	add_child(player)
	var id := folk.spawn(Vector2(-90_300, 0))
	flat.step(300)
	same(flat.get_attacking([id])[0], 1)
	check(
		absf(place_of(id).distance_to(player.position) - 60.0 - folk.radius - 8.0) < 8.0, "it stops at the shape's edge"
	)


func test_many_cells_at_once_are_those_cells_and_no_others() -> void:
	flat_stage([".........", ".........", ".........", ".........", ".........", "........."])
	var random := RandomNumberGenerator.new()
	random.seed = 4
	var cells: Array[Vector2i] = []
	for count in 70:
		cells.append(Vector2i(random.randi() % 9, random.randi() % 6))
	ground.set_cells_cost(cells, 7)
	for place in 54:
		var cell := Vector2i(place % 9, floori(place / 9.0))
		same(ground.get_cell_cost(cell), 7 if cell in cells else 1)
	ground.set_cells_cost([Vector2i(7, 0), Vector2i(8, 0), Vector2i(9, 0)], 0)
	expect_error("outside the level")


func test_bad_grids_and_cells_are_refused_in_pixels() -> void:
	flat_stage(["..", ".#"])
	ground.set_grid(Vector2i(4, 3), PackedByteArray([1, 1]))
	expect_error("a grid of 4 by 3 cells needs 12 costs, and there are 2")
	ground.set_grid(Vector2i(-1, 3), PackedByteArray())
	expect_error("width")
	ground.set_cells_cost([Vector2i(0, 0), Vector2i(2, 0)], 0)
	expect_error("(80, 16) is outside the level")
	ground.set_cell_cost(Vector2i.ZERO, 256)
	expect_error("from 0 to 255")
	folk.radius = 600.0
	expect_error("radius is 600; use a number from 0.32 to 512")
	folk.spawn(Vector2(900, 0))
	expect_error("no floor within 64 px of (900, 0)")
	same(ground.get_floor_area(), 3.0 * 32 * 32)
	ground.set_cell_cost(Vector2i.ZERO, 7)
	ground.cell_size = 16.0
	same([ground.get_cost(Vector2(8, 8)), ground.get_cost(Vector2(24, 8)), ground.get_cost(Vector2(24, 24))], [7, 1, 0])
