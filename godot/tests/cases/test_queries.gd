extends "../flat_case.gd"
## Finding agents by shape and on screen, and finding places to spawn them.


func _found(ids: PackedInt64Array, all: PackedInt64Array) -> Array:
	return Array(ids).map(func(id: int) -> int: return all.find(id))


func test_shapes_and_filters_in_3d() -> void:
	stage([box(Vector3(1, 4, 6), Vector3(7, 2, 0))])
	var friends := ThrongGroup3D.new()
	friends.team = 0
	world.add_child(friends)
	var all := group.spawn_many([Vector3(9, 0, 0), Vector3(2, 0, 0), Vector3(4, 0, -4)])
	all.append(friends.spawn(Vector3(4, 0, 0)))
	var far := Vector3(15, 1, 0)
	same(_found(world.query_ray(Vector3.UP, far), all), [1, 3, 0])
	same(_found(world.query_ray(Vector3.UP, far, {"walls": true, "hostile_to": 0}), all), [1])
	same(_found(world.query_sweep(Vector3.UP, far, 4, {"groups": [group]}), all), [1, 2, 0])
	same(_found(world.query_radius(Vector3.ZERO, 20, {"team": 0}), all), [3])
	same(_found(world.query_nearest(far, 1, 0, {"team": 0}), all), [3])
	same(_found(world.query_box(Vector3.ZERO, Vector3(20, 1, 0.2), PI / 4), all), [2])
	same(_found(world.query_cone(Vector3.UP, Vector3.RIGHT, 6, 40), all), [1, 3])
	same(world.intersect_ray(Vector3.UP, far).id, all[1])
	check(world.intersect_ray(Vector3.UP, far).position.distance_to(Vector3(2 - group.radius, 1, 0)) < 0.01)
	same(world.intersect_ray(Vector3(5, 1, 0), far).id, 0)
	same(world.intersect_ray(Vector3(5, 1, 0), far, {"walls": false}).id, all[0])
	same(world.intersect_ray(Vector3.UP, Vector3.UP), {})
	same(_found(world.query_ray(Vector3(2, 1, 0), Vector3(2, 1, 0)), all), [1])
	for bad: Dictionary in [{"teem": 1}, {"team": "red"}, {"groups": [world]}, {"groups": 3}, {"walls": "no"}]:
		same(world.query_radius(Vector3.ZERO, 20, bad), PackedInt64Array())
		expect_error("use ")


func test_shapes_in_2d() -> void:
	flat_stage(["..........", "......#...", "..........", "..........", ".........."])
	var all := folk.spawn_many([at(8, 1), at(2, 1), at(3, 4)])
	same(_found(flat.query_ray(at(0, 1), at(9, 1)), all), [1, 0])
	same(_found(flat.query_ray(at(0, 1), at(9, 1), {"walls": true}), all), [1])
	same(_found(flat.query_radius(at(0, 1), 900, {"walls": true}), all), [1, 2])
	same(_found(flat.query_sweep(at(0, 1), at(4, 1), 96), all), [1, 2])
	same(_found(flat.query_box(at(0, 1), Vector2(600, 4), PI / 4), all), [2])
	same(_found(flat.query_cone(at(0, 1), Vector2.ONE, 200, 20), all), [2])
	check(absf(flat.intersect_ray(at(4, 1), at(9, 1)).position.x - 6 * 32) < 1)


func test_a_screen_rectangle_holds_those_that_the_camera_puts_in_it() -> void:
	stage()
	var all := group.spawn_many(group.get_spawn_points(Vector3.ZERO, 400, 0, 19))
	world.query_screen_rect(Rect2(0, 0, 9, 9))
	expect_error("no camera")
	var camera := Camera3D.new()
	add_child(camera)
	camera.look_at_from_position(Vector3(3, 14, 12), Vector3.ZERO)
	var size := get_viewport().get_visible_rect().size
	var dragged := Rect2(size * 0.7, size * -0.45)
	for projection: int in [Camera3D.PROJECTION_PERSPECTIVE, Camera3D.PROJECTION_ORTHOGONAL]:
		camera.projection = projection as Camera3D.ProjectionType
		camera.size = 20
		var wanted := Array(all).filter(
			func(id: int) -> bool: return dragged.abs().has_point(camera.unproject_position(position_of(id) + Vector3.UP * 0.9))
		)
		check(wanted.size() > 10)
		same(Array(world.query_screen_rect(dragged)), wanted)
	check(world.query_screen_rect(Rect2(size / 2, Vector2.ZERO)).size() < 3)


func test_spawn_points_and_recycling_keep_off_screen() -> void:
	flat_stage(open_rows(200, 200))
	var middle := at(100, 100)
	var camera := Camera2D.new()
	camera.position = middle
	camera.zoom = Vector2.ONE * get_viewport().get_visible_rect().size.x / 800
	add_child(camera)
	await frames(1)
	var size := get_viewport().get_visible_rect().size / camera.zoom
	var seen := Rect2(middle - size / 2, size)
	var points := folk.get_spawn_points(middle, 300, 0, 900)
	same(points.size(), 300)
	check(Array(points).all(func(point: Vector2) -> bool: return not seen.grow(folk.radius).has_point(point)))
	var ids := folk.spawn_many([middle + Vector2(300, 0), middle + Vector2(2000, 0)])
	same(flat.query_screen_rect(get_viewport().get_visible_rect()), ids.slice(0, 1))
	same(folk.recycle(middle, 100, 600, 700), ids.slice(1))
	check(absf(place_of(ids[1]).distance_to(middle) - 650) <= 51)
	same(folk.get_spawn_points(middle, 5, 0, 50).size(), 0)
	folk.get_spawn_points(middle, 5, 60, 50)
	expect_error("max_distance")
