extends Node3D
## You hold a fort with squads. A swarm piles over its north wall, while others break its palisade.
##
## After `--` it takes `--agents N` for the swarm, `--screenshot FILE`, and the options of connection.gd. With no
## display, or for a screenshot, it plays a scripted run and quits.

const Battle := preload("battle.gd")
const Blocks := preload("blocks.gd")
const Cast := preload("cast.gd")
const Commander := preload("commander.gd")
const Connection := preload("../common/connection.gd")
const Fort := preload("fort.gd")
const Hud := preload("hud.gd")
const Land := preload("land.gd")
const Numbers := preload("numbers.gd")
const Palisade := preload("palisade.gd")
const Rehearsal := preload("rehearsal.gd")
const Scenery := preload("../horde/scenery.gd")
const Scripted := preload("../common/scripted.gd")

const SAVE := "user://siege.sav"
const BANNER_HEALTH := 20_000.0

var world := ThrongWorld3D.new()
var land := Land.new()
var fort := Fort.new()
var palisade := Palisade.new()
var cast := Cast.new()
var battle := Battle.new(world, cast, land, fort)
var commander := Commander.new(world)
var numbers := Numbers.new(world)
var connection := Connection.new()
var banner_health := BANNER_HEALTH

var _hud := Hud.new(world, commander)
var _scenery := Scenery.new()


func _ready() -> void:
	if not (_build() and connection.open(world)):
		get_tree().quit(1)
		return
	commander.ordered.connect(_on_ordered)
	commander.charmed.connect(func(point: Vector3) -> void: battle.charm.rpc_id(1, point))
	commander.bombed.connect(_on_bombed)
	if world.is_authority():
		battle.swarm = Scripted.option("--agents", str(battle.swarm)).to_int()
		battle.begin()
		multiplayer.peer_connected.connect(_share.unbind(1))
	if connection.replicator and world.is_authority():
		print("hosting on %s" % connection.address)
	elif Scripted.is_wanted():
		get_tree().quit(0 if await Rehearsal.new(self).play() else 1)


func _process(_delta: float) -> void:
	var figures := [battle.get_wave(), ceili(100.0 * banner_health / BANNER_HEALTH), world.get_agent_count()]
	_hud.status = "Wave %d. Banner %d%%. %d agents." % figures if banner_health > 0.0 else "The banner has fallen."


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo() and world.is_authority():
		if event.physical_keycode == KEY_F5:
			save_game(SAVE)
		elif event.physical_keycode == KEY_F9 and FileAccess.file_exists(SAVE):
			load_game(SAVE)


func save_game(path: String) -> void:
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_var({"world": world.save_state(), "palisade": palisade.healths, "banner": banner_health})


## The palisade comes first, since a piece that is not enabled leaves no wall.
func load_game(path: String) -> void:
	var saved: Dictionary = FileAccess.open(path, FileAccess.READ).get_var()
	palisade.set_healths(saved.palisade)
	banner_health = saved.banner
	world.load_state(saved.world)
	_share()


func _build() -> bool:
	world.tick_rate = 30
	world.background_ticks = true
	world.fog_teams = [Cast.FRIENDS]
	var level := ThrongLevel3D.new()
	level.cell_size = 0.5
	level.add_child(land)
	level.add_child(fort)
	var banner := ThrongTarget3D.new()
	banner.name = "Banner"
	banner.attacked.connect(_on_banner_attacked.unbind(2))
	for node: Node in [level, cast, palisade, banner]:
		world.add_child(node)
	for node: Node in [world, battle, commander, numbers, _scenery, _hud]:
		add_child(node)
	for tower: ThrongTower3D in fort.towers:
		tower.projectiles = cast.arrows
	if level.bake() != OK:
		return false
	_scenery.sun.rotation_degrees = Vector3(-40, 205, 0)
	_scenery.sun.light_energy = 0.5
	_scenery.sun.shadow_bias = 0.4
	_scenery.environment.ambient_light_energy = 0.4
	_scenery.environment.fog_density = 0.0006
	var area := world.get_fog_rect()
	var material: ShaderMaterial = Blocks.MATERIAL
	material.set_shader_parameter("fog", world.get_fog_texture())
	material.set_shader_parameter("fog_rect", Vector4(area.position.x, area.position.y, area.size.x, area.size.y))
	return true


func _on_ordered(ids: PackedInt64Array, point: Vector3, facing: Vector3) -> void:
	battle.order.rpc_id(1, ids, point, facing)


func _on_bombed(point: Vector3) -> void:
	battle.bomb.rpc_id(1, point)
	_flash.rpc(point)


func _on_banner_attacked(damage: float) -> void:
	banner_health = maxf(banner_health - damage, 0.0)


## Tells the clients what the world does not hold.
func _share() -> void:
	palisade.set_healths.rpc(palisade.healths)
	_set_banner_health.rpc(banner_health)


@rpc("reliable")
func _set_banner_health(health: float) -> void:
	banner_health = health


@rpc("any_peer", "call_local")
func _flash(point: Vector3) -> void:
	_scenery.flash(point, 7.0)
