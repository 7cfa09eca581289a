extends Node3D
## The groups of both sides, and what they fire.

const Characters := preload("../horde/characters.gd")
const Figures := preload("figures.gd")

const FRIENDS := 0
const SKINS: PackedColorArray = [Color.WHITE, Color(1.1, 0.85, 0.7), Color(0.75, 0.9, 1.05), Color(0.7, 0.75, 0.7)]

var arrows := _add_projectiles("Arrows", Color("f4e3b0"), Vector3(0.06, 0.06, 0.9))
var spit := _add_projectiles("Spit", Color("b6ff3c"), Vector3.ONE * 0.3)

var pilers := _add_ghouls("Pilers", Color("86b85c"), Color("b9b4a4"))
var leapers := _add_ghouls("Leapers", Color("c9523c"), Color("5c2420"))
var kiters := _add_ghouls("Kiters", Color("b08be0"), Color("4a2c78"))
var exploders := _add_ghouls("Exploders", Color("e8c23c"), Color("7a4a1c"))
var bosses := _add_ghouls("Bosses", Color("7d8794"), Color("33262b"))
var charmed := _add_ghouls("Charmed", Color("f59ad0"), Color("ffe3f3"))
var soldiers := _add_group("Soldiers", Characters.bake(Figures.soldier()))
var archers := _add_group("Archers", soldiers.model)


func _init() -> void:
	_arm_enemies()
	_arm_friends()


func _arm_enemies() -> void:
	pilers.movement = ThrongGroup3D.MOVEMENT_PILE
	pilers.attacks_obstacles = false
	pilers.max_health = 30.0
	pilers.attack_damage = 3.0
	pilers.tints = SKINS
	pilers.variants = [["Horns", "", ""], ["Club", ""]]
	leapers.attack_kind = ThrongGroup3D.ATTACK_LEAP
	leapers.attack_range = 8.0
	leapers.attack_cooldown = 2.5
	leapers.attack_damage = 14.0
	kiters.attack_kind = ThrongGroup3D.ATTACK_PROJECTILE
	kiters.projectiles = spit
	kiters.attack_range = 14.0
	kiters.keep_distance = 8.0
	kiters.attack_cooldown = 2.0
	spit.damage = 6.0
	spit.damage_type = "poison"
	exploders.attack_kind = ThrongGroup3D.ATTACK_EXPLODE
	exploders.attack_radius = 3.0
	exploders.attack_damage = 120.0
	exploders.attack_damage_type = "fire"
	exploders.attack_knockback = 9.0
	exploders.speed = 5.5
	bosses.attack_kind = ThrongGroup3D.ATTACK_CHARGE
	bosses.attack_range = 9.0
	bosses.attack_cooldown = 2.0
	bosses.attack_damage = 300.0
	bosses.attack_knockback = 14.0
	bosses.radius = 1.4
	bosses.height = 6.0
	bosses.mesh_transform = Transform3D.IDENTITY.scaled(Vector3.ONE * 3.3)
	bosses.mass = 40.0
	bosses.max_health = 6000.0
	bosses.armor = 5.0
	bosses.resistances = {"fire": 0.75}
	bosses.health_bars = ThrongGroup3D.BARS_ALL
	bosses.bar_width = 3.0
	bosses.bar_height = 0.25


func _arm_friends() -> void:
	for group: ThrongGroup3D in [soldiers, archers, charmed]:
		group.team = FRIENDS
		group.chases = false
		group.apply_preset("squad")
		group.max_health = 240.0
		group.attack_damage = 20.0
		group.critical_chance = 0.15
		group.critical_multiplier = 3.0
		group.alarm_radius = 5.0
		group.vision_range = 22.0
		group.health_bars = ThrongGroup3D.BARS_HURT
		group.bar_color = Color("59d65f")
	soldiers.armor = 1.0
	soldiers.resistances = {"fire": 0.5}
	soldiers.variants = [["Sword", "Spear"], ["Plume", "", ""]]
	archers.attack_kind = ThrongGroup3D.ATTACK_PROJECTILE
	archers.projectiles = arrows
	archers.attack_range = 30.0
	arrows.damage = 16.0
	arrows.speed = 40.0
	arrows.gravity = Vector3.DOWN * 8.0


## Takes off the parts of its model that [param group] never wears.
func dress(world: ThrongWorld3D, group: ThrongGroup3D, ids: PackedInt64Array) -> void:
	var left_off := {
		soldiers: ["Bow"],
		archers: ["Sword", "Spear", "Shield", "Plume"],
		exploders: ["Club", "Horns"],
		kiters: ["Club", "Keg"],
	}
	for part: String in left_off.get(group, ["Keg"]):
		world.set_part_visible(ids, part, false)


func _add_ghouls(title: String, skin: Color, shirt: Color) -> ThrongGroup3D:
	return _add_group(title, Characters.bake(Figures.ghoul(skin, shirt)))


func _add_group(title: String, model: ThrongModel) -> ThrongGroup3D:
	var group := ThrongGroup3D.new()
	group.name = title
	group.model = model
	group.attack_kind = ThrongGroup3D.ATTACK_MELEE
	group.detail_distances = [70.0, 140.0]
	group.animation_distance = 160.0
	group.crowd_animation_distance = 90.0
	group.scale_variation = 0.08
	group.flash_color = Color(1.0, 0.85, 0.6, 0.7)
	group.corpse_time = 3.0
	group.corpse_fade = 2.0
	add_child(group)
	return group


func _add_projectiles(title: String, color: Color, size: Vector3) -> ThrongProjectiles3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	var box := BoxMesh.new()
	box.size = size
	var projectiles := ThrongProjectiles3D.new()
	projectiles.name = title
	projectiles.mesh = box
	projectiles.material = material
	add_child(projectiles)
	return projectiles
