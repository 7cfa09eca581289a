extends ThrongWorld2D
## The town with no pictures and no player: its map, its sites and its people. The benchmark runs it too.

const District := preload("district.gd")
const Life := preload("life.gd")
const Tiles := preload("tiles.gd")

const METRE := Tiles.METRE
const TEAM := 0
## For each trade: its priorities, its access, and the places in a dorm of those who have it.
const TRADES: Dictionary[String, Array] = {
	"baker": [Life.BAKER, Life.STAFF, Vector2i(0, 3)],
	"miller": [Life.MILLER, 0, Vector2i(3, 4)],
	"scholar": [Life.SCHOLAR, 0, Vector2i(4, 5)],
}

var level := ThrongLevel2D.new()
var map := TileMapLayer.new()
var people := ThrongGroup2D.new()
## The corner of each district.
var corners := PackedVector2Array()
## Those of the early shift, and those of the late one.
var shifts: Array[PackedInt64Array] = [PackedInt64Array(), PackedInt64Array()]
var discoveries := 0

var _first_desks: Array[int] = []


func _init() -> void:
	pixels_per_unit = METRE
	tick_rate = 20
	day_length = 600.0
	keep_goods = true
	y_sort_enabled = true
	level.cell_size = METRE
	level.speed_layer = "speed"
	map.tile_set = Tiles.make_set()
	map.z_index = -1
	people.team = TEAM
	people.speed = 3.0 * METRE
	people.radius = 0.3 * METRE
	people.behavior = Life.behavior()
	level.add_child(map)
	add_child(level)
	add_child(people)
	work_completed.connect(_on_work_completed)
	hour_started.connect(_on_hour_started)


## Builds as many districts as [param population] needs, and wakes the people in their beds.
func found(population: int) -> void:
	max_agents = maxi(max_agents, 2 * population)
	var count := ceili(float(population) / (District.DORMS * District.BEDS))
	var columns := ceili(sqrt(count))
	var pattern := District.pattern()
	for index: int in count:
		var corner := Vector2i(index % columns, floori(float(index) / columns)) * District.SIZE
		map.set_pattern(corner, pattern)
		corners.append(Vector2(corner) * METRE)
	level.bake()
	var sites := District.sites()
	for corner: Vector2 in corners:
		for door: Rect2i in District.STAFF_DOORS:
			keep_to_staff(Rect2(corner + Vector2(door.position * METRE), door.size * METRE))
		for kind: String in sites:
			add_sites(kind, Transform2D(0.0, Vector2.ONE * METRE, 0.0, corner) * sites[kind][0], sites[kind][1])
	_first_desks.assign(get_sites("desk").slice(0, 2))
	_settle(population)
	prepare_routes()


func keep_to_staff(area: Rect2) -> void:
	var zone := ThrongZone2D.new()
	zone.position = area.get_center()
	zone.size = area.size
	zone.room = false
	zone.access = Life.STAFF
	add_child(zone)


func total_stock(kind: String, good: String) -> float:
	var total := 0.0
	for amount: float in get_stocks(get_sites(kind), good):
		total += amount
	return total


## Each dorm is on one shift, and has some of each trade.
func _settle(population: int) -> void:
	var dorms := get_sites("dorm")
	var middles := get_site_positions(dorms)
	var beds := District.dorm_beds()
	for dorm: int in ceili(float(population) / District.BEDS):
		var ids := people.spawn_many(Transform2D(0.0, middles[dorm]) * beds.slice(0, population - dorm * District.BEDS))
		set_homes(ids, [dorms[dorm]])
		set_job(ids, "farmer")
		shifts[dorm % 2].append_array(ids)
		for trade: String in TRADES:
			var own := ids.slice(TRADES[trade][2].x, TRADES[trade][2].y)
			set_job(own, trade)
			set_priorities(own, TRADES[trade][0])
			set_access(own, TRADES[trade][1])
	set_timetable(shifts[1], Life.LATE)


## Each discovery at the first district's desks makes every field yield more.
func _on_work_completed(sites: PackedInt64Array) -> void:
	if _first_desks.any(sites.has):
		discoveries += 1
		configure_sites(get_sites("field"), {"outputs": {"wheat": 6.0 + 0.1 * discoveries}})


## Wounds heal slowly by themselves, and fast in a ward.
func _on_hour_started(_hour: int) -> void:
	heal(people.get_agents(), 1.0)
	for ward: int in get_sites("ward"):
		heal(get_site_info(ward).holders, 10.0)
