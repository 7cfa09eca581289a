extends Node2D
## The survivor: health, experience, and the target that the swarm chases and that gems fly to.

const Art := preload("art.gd")
const Cast := preload("cast.gd")

const RADIUS := 12.0
const REGENERATION := 1.5

var target := ThrongTarget2D.new()
var camera := Camera2D.new()
var speed := 170.0
var max_health := 100.0
var health := max_health
var rank := 1
var experience := 0.0
var facing := Vector2.RIGHT

var _level: ThrongLevel2D
var _sprite := AnimatedSprite2D.new()


func _init(level: ThrongLevel2D) -> void:
	_level = level
	var figure := Cast.hero()
	_sprite.sprite_frames = figure.frames
	_sprite.offset = figure.get_offset()
	_sprite.scale = Vector2.ONE * Art.SCALE
	_sprite.play("idle")
	target.radius = RADIUS
	target.attacked.connect(_on_attacked)
	target.collected.connect(func(worth: float, _ids: PackedInt64Array) -> void: experience += worth)
	camera.zoom = Vector2.ONE * 2.0 / Art.SCALE
	add_child(_sprite)
	add_child(target)
	add_child(camera)


## The way that the held keys point.
static func wish() -> Vector2:
	var held := func(keys: Array) -> float: return float(keys.any(Input.is_physical_key_pressed))
	var across: float = held.call([KEY_D, KEY_RIGHT]) - held.call([KEY_A, KEY_LEFT])
	return Vector2(across, held.call([KEY_S, KEY_DOWN]) - held.call([KEY_W, KEY_UP])).normalized()


## Walks along [param way] one axis at a time, which slides along walls.
func advance(way: Vector2, delta: float) -> void:
	for part: Vector2 in [Vector2(way.x, 0), Vector2(0, way.y)]:
		var next := position + part * speed * delta
		if _level.get_cost(next + part.normalized() * RADIUS) != 0:
			position = next
	if way:
		facing = way
		_sprite.flip_h = way.x < 0.0
	_sprite.play("walk" if way else "idle")
	health = minf(health + REGENERATION * delta, max_health)
	_sprite.modulate = _sprite.modulate.lerp(Color.WHITE, 8.0 * delta)


## The experience that the next level takes.
func rank_cost() -> float:
	return 40.0 * pow(rank, 1.6)


func rank_up() -> void:
	experience -= rank_cost()
	rank += 1
	health = minf(health + 0.25 * max_health, max_health)


func _on_attacked(damage: float, _sources: PackedInt64Array, _amounts: PackedFloat32Array) -> void:
	health = maxf(health - damage, 0.0)
	_sprite.modulate = Color(1.0, 0.35, 0.35)
