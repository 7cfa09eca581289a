extends SceneTree
## The `peers` scene in nodes: a CharacterBody3D with a NavigationAgent3D and avoidance for each agent.
##
## Bodies collide with the floor but not with each other, which is the cheaper way. Run it with `--fixed-fps 60`.

const COUNT := 1000
const TICKS := 60
const SPEED := 4.0


class Walker:
	extends CharacterBody3D

	var agent := NavigationAgent3D.new()

	func _init(shape: Shape3D) -> void:
		collision_layer = 0
		var collider := CollisionShape3D.new()
		collider.shape = shape
		collider.position.y = 0.9
		add_child(collider)
		agent.radius = 0.4
		agent.neighbor_distance = 1.0
		agent.max_speed = SPEED
		agent.avoidance_enabled = true
		agent.velocity_computed.connect(_on_velocity_computed)
		add_child(agent)

	func _physics_process(_delta: float) -> void:
		agent.velocity = global_position.direction_to(agent.get_next_path_position()) * SPEED

	func _on_velocity_computed(safe: Vector3) -> void:
		velocity = safe
		move_and_slide()


func _initialize() -> void:
	var columns := ceili(sqrt(COUNT))
	var spacing := 1.0 / sqrt(1.2)
	var half := (columns - 1) * spacing / 2.0
	var region := _add_floor(half + 5.0)
	await NavigationServer3D.map_changed
	while NavigationServer3D.map_get_closest_point_owner(region.get_navigation_map(), Vector3.ZERO) != region.get_rid():
		await physics_frame

	var shape := CapsuleShape3D.new()
	shape.radius = 0.4
	shape.height = 1.8
	var walkers: Array[Walker] = []
	for index: int in COUNT:
		var walker := Walker.new(shape)
		walker.position = Vector3(index % columns, 0, floori(float(index) / columns)) * spacing - Vector3(half, 0, half)
		root.add_child(walker)
		walker.agent.target_position = Vector3.ZERO
		walkers.append(walker)

	var before := _mean_distance(walkers)
	var times := PackedFloat64Array()
	for tick: int in TICKS:
		var start := Time.get_ticks_usec()
		await physics_frame
		times.append((Time.get_ticks_usec() - start) * 1000.0)
	times.sort()
	var gained := before - _mean_distance(walkers)
	print(JSON.stringify({"ns_per_agent": times[TICKS >> 1] / COUNT, "metres_gained": gained}))
	quit()


func _add_floor(half: float) -> NavigationRegion3D:
	var shape := BoxShape3D.new()
	shape.size = Vector3(2 * half, 1, 2 * half)
	var collider := CollisionShape3D.new()
	collider.shape = shape
	collider.position.y = -0.5
	var body := StaticBody3D.new()
	body.add_child(collider)
	root.add_child(body)
	var mesh := NavigationMesh.new()
	mesh.vertices = [Vector3(-half, 0, -half), Vector3(half, 0, -half), Vector3(half, 0, half), Vector3(-half, 0, half)]
	mesh.add_polygon([0, 1, 2, 3])
	var region := NavigationRegion3D.new()
	region.navigation_mesh = mesh
	root.add_child(region)
	return region


func _mean_distance(walkers: Array[Walker]) -> float:
	var sum := 0.0
	for walker: Walker in walkers:
		sum += walker.position.length()
	return sum / COUNT
