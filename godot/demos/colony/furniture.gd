extends Node2D
## The pictures of the town's sites, and of the goods that lie on the ground.

const Art := preload("art.gd")

## For each kind of site: its picture, and how many pixels below the site that stands.
const PICTURES: Dictionary[String, Array] = {
	"canteen": [Art.TABLE, 4],
	"oven": [Art.OVEN, 3],
	"mill": [Art.MILL, 2],
	"store": [Art.STORE, -10],
	"tree": [Art.TREE, 0],
	"desk": [Art.DESK, 3],
}

var _world: ThrongWorld2D
var _heaps: Dictionary[int, Sprite2D] = {}


func _init(world: ThrongWorld2D) -> void:
	_world = world
	y_sort_enabled = true


func _ready() -> void:
	for kind: String in PICTURES:
		var picture := Art.outlined(PICTURES[kind][0])
		for place: Vector2 in _world.get_site_positions(_world.get_sites(kind)):
			add_child(Art.standing(picture, place + Vector2.DOWN * PICTURES[kind][1]))
	_world.heaps_appeared.connect(_on_heaps_appeared)
	_world.sites_spent.connect(_on_sites_spent)


func _on_heaps_appeared(sites: PackedInt64Array) -> void:
	for site: int in sites:
		var info := _world.get_site_info(site)
		if info and info.stocks:
			_heaps[site] = Art.standing(Art.outlined(Art.GOODS[info.stocks.keys()[0]]), info.position)
			add_child(_heaps[site])


func _on_sites_spent(sites: PackedInt64Array) -> void:
	for site: int in sites:
		if _heaps.has(site):
			_heaps[site].queue_free()
			_heaps.erase(site)
