extends Node2D
## Bands of raiders, who march on a district's fields and fight whom they meet. One comes each afternoon.

const Cast := preload("cast.gd")
const Town := preload("town.gd")

const TEAM := 1
const BAND := 10
const HOUR := 15
## Where a band gathers and where it goes, from a district's corner.
const CAMP := Vector2(4, 53) * Town.METRE
const GOAL := Vector2(38, 36) * Town.METRE

var kills := 0
## The townspeople and guards who have died.
var losses := 0

var _town: Town
var _raiders := ThrongGroup2D.new()
var _afternoons := 0


func _init(town: Town) -> void:
	_town = town
	y_sort_enabled = true


func _ready() -> void:
	Cast.dress(_raiders, Cast.raider())
	_raiders.team = TEAM
	_raiders.behavior = ThrongBehavior.guard()
	_raiders.behavior.job = "raider"
	_raiders.attack_kind = ThrongGroup2D.ATTACK_MELEE
	_raiders.attack_damage = 5.0
	_raiders.max_health = 70.0
	_raiders.speed = 3.2 * Town.METRE
	_raiders.aggro_range = 4.0 * Town.METRE
	_raiders.bar_color = Color("f0483a")
	add_child(_raiders)
	_town.hour_started.connect(_on_hour_started)
	_town.agents_died.connect(_on_agents_died)


## Sends a band against the district that is nearest to [param point].
func raid_near(point: Vector2) -> void:
	var middle := Vector2(Town.District.SIZE) * 0.5 * Town.METRE
	var nearest := _town.corners[0]
	for corner: Vector2 in _town.corners:
		if point.distance_to(corner + middle) < point.distance_to(nearest + middle):
			nearest = corner
	var points := _raiders.get_spawn_points(nearest + CAMP, BAND, 0.0, 3.0 * Town.METRE, false)
	_town.attack_move(_raiders.spawn_many(points), nearest + GOAL, 3.0 * Town.METRE)


func describe() -> String:
	return "%d raiders about, %d killed. %d people lost." % [_raiders.get_agent_count(), kills, losses]


## The districts take turns. An afternoon that is skipped has no raid.
func _on_hour_started(hour: int) -> void:
	if hour == HOUR and _town.get_hour() == HOUR:
		raid_near(_town.corners[_afternoons % _town.corners.size()] + GOAL)
		_afternoons += 1


func _on_agents_died(ids: PackedInt64Array, _positions: PackedVector2Array, _sources: PackedInt64Array) -> void:
	var raiders := _town.get_agent_groups(ids).count(_raiders)
	kills += raiders
	losses += ids.size() - raiders
