extends RefCounted
## Variety for a crowd that shares one model or one set of sprites.


## Gives each of [param ids] one of [param palette], picked by its id. [param world] is a world of either kind.
static func scatter(world: Node, ids: PackedInt64Array, palette: PackedColorArray) -> void:
	var tints := PackedColorArray()
	for id: int in ids:
		tints.append(palette[hash(id) % palette.size()])
	world.set_tints(ids, tints)
