extends Node
## The rules: the garrison, the waves and what players may do. Only the host runs them.

const Cast := preload("cast.gd")
const Fort := preload("fort.gd")
const Land := preload("land.gd")

const WAVE_SECONDS := 60
const SQUAD := 36
const NORTH := Vector2(0, -72)
const SOUTH := Vector2(0, 66)
const CHARM := {"count": 40, "radius": 8.0}
const MARCH := ThrongWorld3D.MOVE_KEEP_SHAPE | ThrongWorld3D.MOVE_ATTACKING | ThrongWorld3D.MOVE_NEARBY

## The pilers of a wave.
var swarm := 5000

var _world: ThrongWorld3D
var _cast: Cast
var _land: Land
var _fort: Fort


func _init(world: ThrongWorld3D, cast: Cast, land: Land, fort: Fort) -> void:
	name = "Battle"
	_world = world
	_cast = cast
	_land = land
	_fort = fort


func begin() -> void:
	for x: float in [-11.0, 0.0, 11.0]:
		order(_spawn(_cast.soldiers, Vector2(x + 4.0, 13), SQUAD, 3.5), Vector3(x, 0, 15), Vector3.BACK)
	for x: float in [-9.0, 9.0]:
		order(_spawn(_cast.soldiers, Vector2(x, -9), SQUAD, 3.5), Vector3(x, 0, -9), Vector3.FORWARD)
	order(_spawn(_cast.archers, Vector2(6, 2), SQUAD, 3.5), _fort.get_keep_top(), Vector3.BACK)
	_world.ticked.connect(_on_ticked)
	_send_wave()


func get_wave() -> int:
	return 1 + floori(float(_world.get_tick()) / (WAVE_SECONDS * _world.tick_rate))


@rpc("any_peer", "call_local", "reliable")
func order(ids: PackedInt64Array, point: Vector3, facing: Vector3) -> void:
	_world.move_in_formation(ids, point, 0, 0.0, MARCH, 0, facing)


## The pilers nearest to [param point] change sides, and follow the nearest soldier.
@rpc("any_peer", "call_local", "reliable")
func charm(point: Vector3) -> void:
	var ids := _cast.pilers.query_nearest(point, CHARM.count, CHARM.radius)
	var leaders := _cast.soldiers.query_nearest(point)
	_world.set_group(ids, _cast.charmed)
	if leaders:
		_world.follow(ids, leaders[0], 6.0, 14.0)


@rpc("any_peer", "call_local", "reliable")
func bomb(point: Vector3) -> void:
	_world.explode(point + Vector3.UP, 7.0, 160.0, 14.0, 0, {"hostile_to": Cast.FRIENDS, "type": "fire"})
	_world.make_noise(point, 15.0)


func _on_ticked(tick: int) -> void:
	if tick % (WAVE_SECONDS * _world.tick_rate) == 0:
		_send_wave()


func _send_wave() -> void:
	var reach := clampf(0.5 * sqrt(swarm), 4.0, 36.0)
	_spawn(_cast.pilers, NORTH, swarm - mini(_cast.pilers.get_agent_count(), swarm), reach)
	var elites := _spawn(_cast.leapers, SOUTH + Vector2.LEFT * 16.0, 60, 7.0).slice(0, 3)
	_world.set_scales(elites, [1.7], true)
	_world.set_multiplier(elites, ThrongWorld3D.STAT_HEALTH, 5.0)
	_spawn(_cast.kiters, SOUTH + Vector2.RIGHT * 16.0, 50, 7.0)
	_spawn(_cast.exploders, SOUTH + Vector2.DOWN * 24.0, 40, 12.0)
	_spawn(_cast.bosses, SOUTH, mini(get_wave(), 6), 6.0)


func _spawn(group: ThrongGroup3D, place: Vector2, count: int, reach: float) -> PackedInt64Array:
	var ids := group.spawn_many(group.get_spawn_points(_land.point_at(place), count, 0.0, reach, false))
	_cast.dress(_world, group, ids)
	return ids
