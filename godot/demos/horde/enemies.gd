extends RefCounted
## The demo's three kinds of enemy, each a few boxes so that 100,000 can be drawn.

## The share of the horde that each kind makes up.
const SHARES: Array[float] = [0.8, 0.15, 0.05]


## A walker, a climber and a flyer, in that order.
static func make_groups() -> Array[ThrongGroup3D]:
	var shambler := _group("Shamblers", ThrongGroup3D.MOVEMENT_WALK)
	var skin := Color(0.45, 0.68, 0.3)
	shambler.mesh = _mesh_of(
		[
			AABB(Vector3(-0.24, 0, -0.15), Vector3(0.48, 1.4, 0.3)),
			AABB(Vector3(-0.17, 1.4, -0.25), Vector3(0.34, 0.36, 0.34)),
			AABB(Vector3(-0.34, 1.1, -0.55), Vector3(0.68, 0.14, 0.55)),
		],
		[Color(0.2, 0.3, 0.27), skin, skin.darkened(0.15)]
	)
	var crawler := _group("Crawlers", ThrongGroup3D.MOVEMENT_CLIMB)
	crawler.height = 1.0
	crawler.mesh = _mesh_of(
		[
			AABB(Vector3(-0.22, 0.2, -0.45), Vector3(0.44, 0.42, 0.95)),
			AABB(Vector3(-0.48, 0, -0.3), Vector3(0.96, 0.26, 0.5)),
		],
		[Color(0.9, 0.25, 0.12), Color(0.4, 0.08, 0.06)]
	)
	var bat := _group("Bats", ThrongGroup3D.MOVEMENT_FLY)
	bat.height = 0.8
	bat.mesh = _mesh_of(
		[
			AABB(Vector3(-0.13, 0.25, -0.35), Vector3(0.26, 0.3, 0.7)),
			AABB(Vector3(-0.7, 0.45, -0.15), Vector3(1.4, 0.05, 0.4)),
		],
		[Color(0.3, 0.12, 0.45), Color(0.65, 0.35, 0.95)]
	)
	for group: ThrongGroup3D in [shambler, crawler, bat]:
		group.behavior = ThrongBehavior.chase()
	return [shambler, crawler, bat]


## Spawns an agent at each of [param points], in the groups' shares. Flyers start in the air above theirs.
static func spawn(groups: Array[ThrongGroup3D], points: PackedVector3Array) -> void:
	var first := 0
	var share := 0.0
	for kind: int in groups.size():
		share += SHARES[kind]
		var end := points.size() if kind == groups.size() - 1 else roundi(points.size() * share)
		spawn_kind(groups[kind], points.slice(first, end))
		first = end


static func spawn_kind(group: ThrongGroup3D, points: PackedVector3Array) -> void:
	var lift := 2.0 if group.movement == ThrongGroup3D.MOVEMENT_FLY else 0.0
	group.spawn_many(Transform3D(Basis.IDENTITY, Vector3.UP * lift) * points)


static func _group(title: String, movement: int) -> ThrongGroup3D:
	var group := ThrongGroup3D.new()
	group.name = title
	group.movement = movement
	return group


static func _mesh_of(boxes: Array[AABB], colors: Array[Color]) -> ArrayMesh:
	var builder := SurfaceTool.new()
	builder.begin(Mesh.PRIMITIVE_TRIANGLES)
	builder.set_smooth_group(-1)
	var cube := BoxMesh.new().get_faces()
	for index: int in boxes.size():
		builder.set_color(colors[index])
		for corner: Vector3 in cube:
			builder.add_vertex(boxes[index].get_center() + corner * boxes[index].size)
	builder.generate_normals()
	builder.index()
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	builder.set_material(material)
	return builder.commit()
