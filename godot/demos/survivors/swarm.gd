extends Node2D
## The enemies and the gems that they drop. It keeps their number up from off screen, and makes them stronger.

const Art := preload("art.gd")
const Cast := preload("cast.gd")
const Figure := preload("../common/figure.gd")
const Tints := preload("../common/tints.gd")

const TEAM := 1
## Ghouls, skeletons, bats, warlocks and brutes, as shares of the swarm.
const SHARES: Array[float] = [0.66, 0.27, 0.055, 0.005, 0.01]
const SECONDS_PER_LEVEL := 15.0
## Enemies spawn beyond this distance, in a ring with this many square pixels for each.
const NEAREST := 700.0
const ROOM := 2200.0
## When this many gems lie about, they all fly to the player.
const MAX_GEMS := 2500
const TINTS: PackedColorArray = [Color.WHITE, Color(0.8, 0.9, 1.0), Color(1.0, 0.88, 0.72), Color(0.72, 0.75, 0.8)]

var groups: Array[ThrongGroup2D] = []
var gems := ThrongGroup2D.new()
## The level of the enemies that spawn now.
var strength := 0

var _world: ThrongWorld2D
var _target: ThrongTarget2D
var _count: int
var _seconds := 0.0
var _turn := 0


func _init(world: ThrongWorld2D, target: ThrongTarget2D, count: int) -> void:
	_world = world
	_target = target
	_count = count
	y_sort_enabled = true


func _ready() -> void:
	gems.pickup = true
	gems.movement = ThrongGroup2D.MOVEMENT_FLY
	gems.sprite_frames = Cast.gem()
	gems.z_index = -1
	gems.facing = ThrongGroup2D.FACING_FIXED
	gems.radius = 5.0
	gems.separation = 0.0
	gems.speed = 520.0
	gems.strafe_speed = 520.0
	gems.acceleration = 2400.0
	gems.target_range = 170.0
	add_child(gems)

	_add_kind(Cast.ghoul(), 12.0, 14.0, 56.0, 2.0)
	_add_kind(Cast.skeleton(), 12.0, 24.0, 68.0, 3.0)
	var bats := _add_kind(Cast.bat(), 11.0, 10.0, 105.0, 1.0)
	bats.movement = ThrongGroup2D.MOVEMENT_FLY
	bats.corpse_time = 0.0
	var warlocks := _add_kind(Cast.warlock(), 12.0, 25.0, 52.0, 0.0)
	warlocks.projectiles = _add_hexes()
	warlocks.attack_kind = ThrongGroup2D.ATTACK_PROJECTILE
	warlocks.attack_range = 380.0
	warlocks.aggro_range = 420.0
	warlocks.attack_cooldown = 4.0
	var brutes := _add_kind(Cast.brute(), 22.0, 200.0, 74.0, 10.0)
	brutes.attack_kind = ThrongGroup2D.ATTACK_MELEE
	brutes.attack_range = 24.0
	brutes.mass = 5.0
	brutes.mesh_transform = brutes.mesh_transform.scaled(Vector2(1.35, 1.35))
	brutes.health_bars = ThrongGroup2D.BARS_HURT
	brutes.bar_width = 48.0
	brutes.bar_height = 6.0
	brutes.bar_lift = 48.0


## Spawns the whole swarm.
func start() -> void:
	for kind: int in groups.size():
		_refill(kind)


## The kinds take turns to be refilled, so that each is once a second.
func advance(delta: float) -> void:
	_seconds += delta
	strength = int(_seconds / SECONDS_PER_LEVEL)
	if _turn < _seconds * groups.size():
		_refill(_turn % groups.size())
		_turn += 1
		if gems.get_agent_count() > MAX_GEMS:
			_world.chase(gems.get_agents(), _target)


func get_enemy_count() -> int:
	return _world.get_agent_count() - gems.get_agent_count()


## Brings back those that the player has outrun, and replaces the dead.
func _refill(kind: int) -> void:
	var group := groups[kind]
	var center := _target.global_position
	var farthest := sqrt(pow(2.0 * NEAREST, 2.0) + _count * ROOM / PI)
	group.recycle(center, 1.2 * farthest, NEAREST, farthest)
	var missing := roundi(_count * SHARES[kind]) - group.get_agent_count()
	var ids := group.spawn_many(group.get_spawn_points(center, missing, NEAREST, farthest))
	_world.set_agent_level(ids, strength)
	Tints.scatter(_world, ids, TINTS)


func _add_kind(figure: Figure, radius: float, health: float, speed: float, damage: float) -> ThrongGroup2D:
	var group := ThrongGroup2D.new()
	group.team = TEAM
	group.sprite_frames = figure.frames
	group.mesh_transform = Transform2D(0.0, figure.get_offset()).scaled(Vector2.ONE * Art.SCALE)
	group.y_sort_enabled = true
	group.corpse_time = 0.3
	group.radius = radius
	group.max_health = health
	group.level_exponent = 0.7
	group.speed = speed
	group.strafe_speed = speed
	group.attack_kind = ThrongGroup2D.ATTACK_CONTACT
	group.attack_damage = damage
	group.attack_range = 6.0
	add_child(group)
	group.drops = gems
	groups.append(group)
	return group


func _add_hexes() -> ThrongProjectiles2D:
	var hexes := ThrongProjectiles2D.new()
	hexes.texture = Art.texture(Art.HEX)
	hexes.speed = 190.0
	hexes.damage = 3.0
	hexes.z_index = 1
	add_child(hexes)
	return hexes
