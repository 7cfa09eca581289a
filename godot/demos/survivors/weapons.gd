extends Node2D
## The player's four weapons, which fire by themselves.

const Art := preload("art.gd")
const Flashes := preload("flashes.gd")
const Player := preload("player.gd")

const ENEMIES := {"hostile_to": 0, "walls": true}
const BOLT_SPREAD := 0.13
## The aura hits each enemy this often, in seconds.
const AURA_DELAY := 0.4

var enabled := true
var bolts := ThrongProjectiles2D.new()
var bombs := ThrongProjectiles2D.new()
var bolt_count := 3
var bomb_count := 2
var aura_radius := 90.0
var aura_damage := 5.0
var whip_reach := 220.0
var whip_degrees := 110.0
var whip_damage := 22.0
## How fast the cooldowns pass.
var haste := 1.0

var _world: ThrongWorld2D
var _player: Player
var _flashes: Flashes
var _cooldowns: Dictionary[Callable, float] = {_fire_bolts: 0.3, _fire_bombs: 1.4, _crack_whip: 0.9}
var _waits: Dictionary[Callable, float] = {}


func _init(world: ThrongWorld2D, player: Player, flashes: Flashes) -> void:
	_world = world
	_player = player
	_flashes = flashes
	bolts.texture = Art.texture(Art.BOLT, false)
	bolts.speed = 620.0
	bolts.radius = 6.0
	bolts.lifetime = 1.5
	bolts.damage = 14.0
	bolts.pierce = 4
	bombs.texture = Art.texture(Art.BOMB)
	bombs.speed = 330.0
	bombs.radius = 8.0
	bombs.homing = 200.0
	bombs.homing_range = 600.0
	bombs.damage = 24.0
	bombs.knockback = 160.0
	bombs.area_radius = 85.0
	bombs.effects = ThrongEffects.new()
	bombs.effects.burn = 5.0
	bombs.effects.burn_time = 3.0
	bombs.hit.connect(_on_bombs_hit)
	add_child(bolts)
	add_child(bombs)


func advance(delta: float) -> void:
	if not enabled:
		return
	var chilled := _world.query_radius(_player.position, aura_radius, ENEMIES)
	_world.slow(_world.hit(chilled, aura_damage, "aura", AURA_DELAY, _player.target.get_source()), 0.45, 1.0)
	_flashes.show_aura(_player.position, aura_radius)
	for weapon: Callable in _cooldowns:
		_waits[weapon] = _waits.get(weapon, 0.0) - haste * delta
		if _waits[weapon] <= 0.0:
			_waits[weapon] = _cooldowns[weapon]
			weapon.call()


## A fan at the nearest enemy.
func _fire_bolts() -> void:
	var nearest := _world.query_nearest(_player.position, 1, bolts.speed * bolts.lifetime, ENEMIES)
	if nearest:
		var aim := _player.position.angle_to_point(_world.get_positions(nearest)[0])
		_fire(bolts, bolt_count, aim - BOLT_SPREAD * (bolt_count - 1) / 2.0, BOLT_SPREAD)


## A ring, starting behind the player.
func _fire_bombs() -> void:
	_fire(bombs, bomb_count, _player.facing.angle() + PI, TAU / bomb_count)


## Clears the way that the player walks.
func _crack_whip() -> void:
	var struck := _world.query_cone(_player.position, _player.facing, whip_reach, whip_degrees, ENEMIES)
	_world.apply_impulse(struck, _player.facing * 260.0)
	_world.damage(struck, whip_damage, _player.target.get_source())
	_flashes.add_slash(_player.position, whip_reach, _player.facing.angle(), deg_to_rad(whip_degrees))


func _fire(pool: ThrongProjectiles2D, count: int, first: float, apart: float) -> void:
	var directions := PackedVector2Array()
	for index: int in count:
		directions.append(Vector2.from_angle(first + apart * index))
	pool.fire_many([_player.position], directions, _player.target.get_source())


func _on_bombs_hit(_victims: PackedInt64Array, positions: PackedVector2Array) -> void:
	for at: Vector2 in positions:
		_flashes.add_burst(at, bombs.area_radius)
