extends Node2D
## Bands of raiders, who march on a village's square and fight whom they meet. One comes each afternoon.

const Cast := preload("cast.gd")
const Trades := preload("trades.gd")
const Villages := preload("villages.gd")

const TEAM := 1
const BAND := 40
const HOUR := 15
## Where a band gathers, from the square.
const CAMP := Vector2(43, 0) * Villages.METRE

var squares := PackedVector2Array()
var kills := 0
var tower_kills := 0
## The villagers and guards who have died.
var losses := 0

var _world: ThrongWorld2D
var _raiders := Trades.make_group(ThrongBehavior.guard(), Cast.raider())
var _afternoons := 0


func _init(world: ThrongWorld2D) -> void:
	_world = world
	y_sort_enabled = true


func _ready() -> void:
	_raiders.team = TEAM
	_raiders.behavior.job = "raider"
	_raiders.attack_kind = ThrongGroup2D.ATTACK_MELEE
	_raiders.attack_damage = 8.0
	_raiders.radius = 0.65 * Villages.METRE
	_raiders.max_health = 70.0
	_raiders.speed = 3.2 * Villages.METRE
	_raiders.aggro_range = 2.5 * Villages.METRE
	_raiders.experience_value = 4.0
	_raiders.bar_color = Color("f0483a")
	add_child(_raiders)
	_world.hour_started.connect(_on_hour_started)
	_world.agents_died.connect(_on_agents_died)


## Sends a band against the village that is nearest to [param point].
func raid_near(point: Vector2) -> void:
	var nearest := squares[0]
	for square: Vector2 in squares:
		if square.distance_to(point) < nearest.distance_to(point):
			nearest = square
	var points := _raiders.get_spawn_points(nearest + CAMP, BAND, 0.0, 4.0 * Villages.METRE, false)
	_world.attack_move(_raiders.spawn_many(points), nearest, 3.0 * Villages.METRE)


func describe() -> String:
	var figures := [_raiders.get_agent_count(), kills, tower_kills, losses]
	return "%d raiders about. %d killed, %d of them by towers. %d people lost." % figures


## The villages take turns. An afternoon that is skipped has no raid.
func _on_hour_started(hour: int) -> void:
	if hour == HOUR and _world.get_hour() == HOUR:
		raid_near(squares[_afternoons % squares.size()])
		_afternoons += 1


func _on_agents_died(ids: PackedInt64Array, _positions: PackedVector2Array, sources: PackedInt64Array) -> void:
	var raiders := _world.get_agent_groups(ids).count(_raiders)
	kills += raiders
	losses += ids.size() - raiders
	for source: int in sources:
		tower_kills += int(_world.get_source_node(source) is ThrongTower2D)
