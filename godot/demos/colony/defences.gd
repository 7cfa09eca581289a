extends Node2D
## Each village's guards and towers. They share the villagers' team, so their arrows pass through those.

const Art := preload("art.gd")
const Cast := preload("cast.gd")
const Trades := preload("trades.gd")
const Villages := preload("villages.gd")

const METRE := Villages.METRE
## Places in metres from a village's square. Raiders come along the road from the east.
const TOWERS: Array[Vector2] = [Vector2(12, -3.8), Vector2(12, 3.8)]
const SWORDSMEN: Array[Vector2] = [
	Vector2(17, -1.5), Vector2(17, 0), Vector2(17, 1.5), Vector2(15, -1.5), Vector2(15, 0), Vector2(15, 1.5)
]
const ARCHERS: Array[Vector2] = [Vector2(8, -2.4), Vector2(8, -0.8), Vector2(8, 0.8), Vector2(8, 2.4)]
## The hour at which the fallen are replaced and the wounded are healed.
const MUSTER := 6

var _world: ThrongWorld2D
var _arrows := ThrongProjectiles2D.new()
var _swordsmen := Trades.make_group(ThrongBehavior.guard(), Cast.swordsman())
var _archers := Trades.make_group(ThrongBehavior.guard(), Cast.archer())
## For each group, its posts and who holds each.
var _posts: Dictionary[ThrongGroup2D, PackedVector2Array] = {}
var _holders: Dictionary[ThrongGroup2D, PackedInt64Array] = {}


func _init(world: ThrongWorld2D) -> void:
	_world = world
	y_sort_enabled = true


func _ready() -> void:
	_arrows.texture = Art.texture(Art.ARROW)
	_arrows.mesh_transform = Transform2D.IDENTITY.scaled(Vector2(1.6, 1.0))
	_arrows.z_index = 1
	_arrows.damage = 22.0
	_arrows.lifetime = 1.5
	_swordsmen.attack_kind = ThrongGroup2D.ATTACK_MELEE
	_swordsmen.attack_damage = 20.0
	_swordsmen.radius = 0.65 * METRE
	_swordsmen.max_health = 250.0
	_swordsmen.aggro_range = 12.0 * METRE
	_archers.attack_kind = ThrongGroup2D.ATTACK_PROJECTILE
	_archers.projectiles = _arrows
	_archers.attack_range = 16.0 * METRE
	_archers.aggro_range = 20.0 * METRE
	for node: Node in [_swordsmen, _archers, _arrows]:
		add_child(node)
	_world.hour_started.connect(_on_hour_started)


func build(squares: PackedVector2Array) -> void:
	var picture := Art.outlined(Art.TOWER)
	for place: Vector2 in _in_each(squares, TOWERS):
		var tower := ThrongTower2D.new()
		tower.position = place
		tower.team = Trades.TEAM
		tower.projectiles = _arrows
		tower.attack_range = 24.0 * METRE
		tower.attack_cooldown = 0.3
		tower.add_child(ThrongObstacle2D.new())
		add_child(tower)
		add_child(Art.standing(picture, place + Vector2.DOWN * 0.5 * METRE, 1.5))
	_posts = {_swordsmen: _in_each(squares, SWORDSMEN), _archers: _in_each(squares, ARCHERS)}
	for group: ThrongGroup2D in _posts:
		_holders[group] = group.spawn_many(_posts[group])


func _on_hour_started(hour: int) -> void:
	if hour != MUSTER:
		return
	for group: ThrongGroup2D in _posts:
		var holders := _holders[group]
		_world.heal(holders, 10_000.0)
		for post: int in holders.size():
			# The player may have built a wall on the post, so this finds a place beside it.
			if not _world.is_alive(holders[post]):
				for point: Vector2 in group.get_spawn_points(_posts[group][post], 1, 0.0, METRE, false):
					holders[post] = group.spawn(point)


func _in_each(squares: PackedVector2Array, places: Array[Vector2]) -> PackedVector2Array:
	var points := PackedVector2Array()
	for square: Vector2 in squares:
		for place: Vector2 in places:
			points.append(square + place * METRE)
	return points
