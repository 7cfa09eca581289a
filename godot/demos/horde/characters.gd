extends RefCounted
## The horde's characters, as ordinary rigged scenes. They face +Z, with clips named idle, run, climb, attack and death.

const Bat := preload("characters/bat.gd")
const Crawler := preload("characters/crawler.gd")
const Zombie := preload("characters/zombie.gd")


static func zombie() -> Node3D:
	return Zombie.build()


static func crawler() -> Node3D:
	return Crawler.build()


static func bat() -> Node3D:
	return Bat.build()


## Bakes [param rig] and frees it.
static func bake(rig: Node3D) -> ThrongModel:
	var model := ThrongModel.new()
	model.bake_node(rig)
	rig.free()
	return model
