@tool
extends RefCounted
## Sets up a node for each configuration warning, finds the warning in the scene dock, and applies its remedy.

const Checks := preload("checks.gd")
const Scratch := preload("scratch_scene.gd")


static func run(checks: Checks, scene: Scratch) -> void:
	var faults := await _faults(checks, scene)
	var warns := func(fault: Array) -> bool: return fault[1] in checks.warnings_of(fault[0])
	var is_mended := func(fault: Array) -> bool: return checks.warnings_of(fault[0]).is_empty()
	await checks.wait_for(faults.all.bind(warns))
	for fault: Array in faults:
		checks.check(warns.call(fault), '%s warns "%s", not "%s"' % [fault[0], fault[1], checks.warnings_of(fault[0])])
	for fault: Array in faults:
		if fault[2] is Callable:
			fault[2].call()
		else:
			checks.edit(fault[0], fault[2], fault[3])
	await checks.wait_for(faults.all.bind(is_mended))
	for fault: Array in faults:
		checks.check(is_mended.call(fault), '%s is mended, but warns "%s"' % [fault[0], checks.warnings_of(fault[0])])


## For each: the node, words of its warning, and the remedy, which is a function or a property and its value.
static func _faults(checks: Checks, scene: Scratch) -> Array:
	var world := scene.level.get_parent()
	var add := func(type: String, properties := {}) -> Node: return scene.add(world, "Throng" + type, properties)
	var arrows: Node = add.call("ProjectilesND", {"max_count": 0})
	var archers: Node = add.call("GroupND", {"attack_kind": ThrongGroup3D.ATTACK_PROJECTILE})
	var farmers: Node = add.call("GroupND", {"behavior": ThrongBehavior.farmer()})
	farmers.behavior.states[1].kind = "barn"
	var kinds: PackedStringArray = farmers.behavior.site_kinds + PackedStringArray(["barn"])
	var crowded := scene.add(scene.root, "ThrongWorldND")
	var levels := [scene.add(crowded, "ThrongLevelND"), scene.add(crowded, "ThrongLevelND")]
	var other := scene.add(scene.root, "ThrongWorld" + ("2D" if scene.suffix == "3D" else "3D"))
	var lost := scene.add(scene.add(world, "Node"), "ThrongTargetND")
	var step: Variant = scene.vector(Vector3(3, 0, 0))
	var house := {"footprint": scene.vector(Vector3.ONE * 4.0), "door": step / 3.0}
	# A shape that is wrong already is refused, so this one goes wrong once it has been placed.
	var vast: Node = add.call("ObstacleND", {"shape": scene.box_shape(Vector3.ONE)})
	await checks.tree.create_timer(0.2).timeout
	checks.edit(vast.shape, "size", vast.shape.size * 1e9)
	return [
		[scene.add(other, "ThrongGroupND"), "Use the classes of one dimension", "world", world],
		[scene.add(scene.root, "ThrongGroupND"), "several worlds", "world", world],
		[scene.add(scene.root, "ThrongReplicator"), "several worlds", "world", world],
		[crowded, "several levels", levels[1].free],
		[farmers, "barn", checks.edit.bind(farmers.behavior, "site_kinds", kinds)],
		[archers, "fire nothing", "projectiles", arrows],
		[lost, "no position for it to follow", lost.reparent.bind(world)],
		[add.call("PropND", {"radius": 0.0}), "no size", "radius", scene.unit()],
		[add.call("BodiesND", {"collision_layer": 0}), "Nothing can meet", "collision_layer", 1],
		[add.call("BodiesND", {"max_count": 0}), "no bodies to lend", "max_count", 10],
		[add.call("SiteND", house), "door is inside", "door", step],
		[vast, "cannot be placed", "shape", null],
		[add.call("LinkND", {"end": step * 0.0}), "leads nowhere", "end", step],
		[add.call("ZoneND", {"cost": 0, "room": false}), "changes nothing", "cost", 3],
		[add.call("SpawnerND"), "nothing to spawn", "group", archers],
		[add.call("SpawnerND", {"group": archers, "min_distance": 1e4}), "covers its whole region", "min_distance", 0.0],
		[add.call("TowerND", {"attack_damage": 0.0}), "shots do nothing", "attack_damage", 5.0],
		[arrows, "None can be fired", "max_count", 10],
		[add.call("DebugND"), "Set its Level", "level", scene.level],
		[add.call("DebugND", {"view": ThrongDebug3D.VIEW_FIELD}), "Set its Group", "group", archers],
	]
