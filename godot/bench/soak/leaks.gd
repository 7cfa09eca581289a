extends RefCounted
## Creates and frees worlds, and measures what stays behind.

const Grounds := preload("grounds.gd")
const Usage := preload("usage.gd")

## So many fill the caches and the allocator first.
const WARM_UP := 30
const AGENTS := 300


static func measure(tree: SceneTree, worlds: int) -> Dictionary:
	await _after(tree, WARM_UP)
	# A coroutine that has been resumed holds one more object, so the first count also follows an await.
	var before := await _after(tree, 2)
	var after := await _after(tree, worlds)
	return {
		"worlds": worlds,
		"threads_leaked": int(after.x - before.x),
		"objects_leaked": int(after.y - before.y),
		"leaked_mb": after.z - before.z,
	}


## The threads, objects and megabytes once that many worlds have come and gone.
static func _after(tree: SceneTree, worlds: int) -> Vector3:
	for index: int in worlds:
		var grounds := Grounds.new(index % 2 == 1, 1)
		var world := grounds.make("World")
		var group := grounds.make("Group")
		world.threads = 2
		world.auto_step = false
		for node: Node in [grounds.level, group, grounds.make("Target"), grounds.make("Bodies")]:
			world.add_child(node)
		tree.root.add_child(world)
		grounds.level.bake()
		group.spawn_many(grounds.level.get_random_points(AGENTS, index))
		world.step()
		world.update_drawing()
		await tree.process_frame
		assert(world.get_agent_count() == AGENTS and group._get_multimeshes().size() > 0)
		world.free()
	await tree.process_frame
	# Threads end in their own time.
	OS.delay_msec(300)
	return Vector3(Usage.threads(), Usage.objects(), Usage.megabytes())
