extends Node2D
## Each district's guards and its tower. They share the townspeople's team, so arrows pass through those.

const Art := preload("art.gd")
const Cast := preload("cast.gd")
const Town := preload("town.gd")

const METRE := Town.METRE
## Places in metres from a district's corner.
const TOWER := Vector2(40.5, 36.5)
const POSTS: PackedVector2Array = [Vector2(36, 35.6), Vector2(34.5, 35.6), Vector2(33, 35.6), Vector2(31.5, 35.6)]
## The hour at which the guards are relieved.
const MUSTER := 4

var _town: Town
var _arrows := ThrongProjectiles2D.new()
var _guards := ThrongGroup2D.new()
var _posts := PackedVector2Array()


func _init(town: Town) -> void:
	_town = town
	y_sort_enabled = true


func _ready() -> void:
	_arrows.texture = Art.texture(Art.ARROW)
	_arrows.mesh_transform = Transform2D.IDENTITY.scaled(Vector2(1.6, 1.0))
	_arrows.z_index = 1
	_arrows.damage = 22.0
	_arrows.lifetime = 1.5
	Cast.dress(_guards, Cast.swordsman())
	_guards.team = Town.TEAM
	_guards.behavior = ThrongBehavior.guard()
	_guards.attack_kind = ThrongGroup2D.ATTACK_MELEE
	_guards.attack_damage = 20.0
	_guards.max_health = 250.0
	_guards.aggro_range = 28.0 * METRE
	add_child(_guards)
	add_child(_arrows)
	var picture := Art.outlined(Art.TOWER)
	for corner: Vector2 in _town.corners:
		_add_tower(corner + TOWER * METRE, picture)
		_posts.append_array(Transform2D(0.0, Vector2.ONE * METRE, 0.0, corner) * POSTS)
	_guards.spawn_many(_posts)
	_town.hour_started.connect(_on_hour_started)


func _add_tower(place: Vector2, picture: Texture2D) -> void:
	var tower := ThrongTower2D.new()
	tower.position = place
	tower.team = Town.TEAM
	tower.projectiles = _arrows
	tower.attack_range = 20.0 * METRE
	tower.attack_cooldown = 0.6
	tower.add_child(ThrongObstacle2D.new())
	add_child(tower)
	add_child(Art.standing(picture, place + Vector2.DOWN * 0.5 * METRE))


func _on_hour_started(hour: int) -> void:
	if hour == MUSTER:
		_town.despawn(_guards.get_agents())
		_guards.spawn_many(_posts)
