extends Node
## A world with a node or resource of every class, in which armies fight and farmers work.

const Grounds := preload("grounds.gd")

const TICK_RATE := 20
const AGENTS_PER_TILE := 100.0
const AGENTS_PER_SITE := 40
const KINDS: Array[String] = ["home", "field", "store", "tree"]
## Each group's share of the agents, and its properties.
const GROUPS: Dictionary[String, Array] = {
	"Pilers": [0.1, {"movement": ThrongGroup3D.MOVEMENT_PILE, "attack_kind": ThrongGroup3D.ATTACK_LEAP}],
	"Horde": [0.3, {"attack_kind": ThrongGroup3D.ATTACK_MELEE, "attack_knockback": 2.0}],
	"Climbers": [0.1, {"movement": ThrongGroup3D.MOVEMENT_CLIMB, "attack_kind": ThrongGroup3D.ATTACK_CONTACT}],
	"Flyers": [0.05, {"movement": ThrongGroup3D.MOVEMENT_FLY, "attack_kind": ThrongGroup3D.ATTACK_CAST}],
	"Guards": [0.15, {"team": 0, "attack_kind": ThrongGroup3D.ATTACK_PROJECTILE, "experience_value": 5.0}],
	"Farmers": [0.28, {"team": 2, "fields": {"mood": 1.0}}],
	"Gems": [0.02, {"pickup": true}],
}

var grounds: Grounds
var world: Node
## Whether anything may be done to it. The others are kept in working order, and their walls are judged.
var is_scrap: bool
## By class, what calls are made on and with.
var subjects: Dictionary[String, Array] = {}
var groups: Dictionary[String, Node] = {}

var _agents: int
var _dice: RandomNumberGenerator


func _init(flat: bool, agents: int, scrap: bool, dice: RandomNumberGenerator) -> void:
	_agents = agents
	_dice = dice
	is_scrap = scrap
	grounds = Grounds.new(flat, ceili(sqrt(agents / AGENTS_PER_TILE)))
	world = _enroll(grounds.make("World"))
	_set_all(world, {"tick_rate": TICK_RATE, "threads": 1 if scrap else 2, "auto_step": scrap, "day_length": 120.0})
	world.add_child(_enroll(grounds.level))
	add_child(world)


func _ready() -> void:
	grounds.level.bake()
	_enroll(grounds.level.data)
	var arrows := add("Projectiles", {"effects": _enroll(ThrongEffects.new())})
	for title: String in GROUPS:
		groups[title] = add("Group", GROUPS[title][1].merged({"name": title}))
	_set_all(groups.Guards, {"projectiles": arrows, "attack_range": 8.0 * grounds.unit()})
	groups.Horde.drops = groups.Gems
	world.set_hostile(0, 2, false)
	renew_behaviors()
	add("Tower", {"position": spot(), "projectiles": arrows})
	add("Link", {"position": grounds.vector(Vector3(8, 0, 1.8)), "end": grounds.vector(Vector3(0, 0, 5))})
	add("Zone", {"position": spot(), "cost": 4})
	add("Obstacle", {"position": spot(), "breakable": true})
	add("Site", {"position": spot(), "kind": "store", "stocks": {"food": 50}})
	for kind: String in ["Target", "Target", "Prop"]:
		add(kind, {"position": spot(), "radius": 0.5 * grounds.unit()})
	add("Bodies", {"max_count": 16})
	add("Spawner", {"position": spot(), "group": groups.Horde, "count": 5, "waves": 0, "max_alive": _agents})
	add("Platform", {"position": grounds.vector(Vector3(8, 0, 8)), "end": grounds.vector(Vector3(6, 0, 0))})
	add("StandIns", {"position": spot(), "group": groups.Horde})
	add("Sounds", {"position": spot(), "stream": AudioStreamWAV.new()})
	world.fog_teams = [0]
	var debug := _enroll(grounds.make("Debug"))
	_set_all(debug, {"level": grounds.level, "group": groups.Horde, "radius": 2.0 * grounds.unit()})
	world.add_child(debug)
	var replicator := ThrongReplicator.new()
	replicator.use_multiplayer = false
	world.add_child(_enroll(replicator))
	_enroll(ThrongModel.new())
	_enroll(ThrongSpriteLayer.new())
	top_up()


func add(kind: String, properties: Dictionary) -> Node:
	var node := _enroll(grounds.make(kind))
	_set_all(node, properties)
	world.add_child(node, true)
	return node


## One of the subjects of that class that have not been freed, or null.
func find(type: String) -> Object:
	var alive: Array = subjects.get(type, []).filter(is_instance_valid)
	return alive[_dice.randi() % alive.size()] if alive else null


## A point at the height of the ground, which may be in a wall.
func metres() -> Vector3:
	return Vector3(_dice.randf(), 0.0, _dice.randf()) * grounds.side


func spot() -> Variant:
	return grounds.vector(metres())


func renew_behaviors() -> void:
	var farmer := ThrongBehavior.farmer()
	subjects.ThrongBehavior = [farmer, ThrongBehavior.guard()]
	subjects.ThrongState = Array(farmer.states).duplicate()
	subjects.ThrongNeed = Array(farmer.needs).duplicate()
	subjects.ThrongTransition = Array(farmer.transitions).duplicate()
	groups.Farmers.behavior = farmer
	groups.Farmers.reported_states = PackedStringArray([farmer.states[0].name, farmer.states[1].name])
	groups.Guards.behavior = subjects.ThrongBehavior[1]


## Brings each group and the sites back to their numbers, from below or from above.
func top_up() -> void:
	for title: String in GROUPS:
		var ids: PackedInt64Array = groups[title].get_agents()
		var wanted := ceili(GROUPS[title][0] * _agents)
		world.despawn(ids.slice(wanted))
		if ids.size() < wanted:
			groups[title].spawn_many(grounds.level.get_random_points(wanted - ids.size(), _dice.randi()))
	var sites: PackedInt64Array = world.get_sites("")
	var most := KINDS.size() * (1 + ceili(float(_agents) / AGENTS_PER_SITE / KINDS.size()))
	world.remove_sites(sites.slice(1, maxi(1, 1 + sites.size() - most)))
	for kind: String in KINDS.slice(0, maxi(most - sites.size(), 0)):
		var options := {"capacity": 20, "stocks": {"food": 100}, "work": 0.1, "outputs": {"food": 1}}
		var count := ceili(float(most - sites.size()) / KINDS.size())
		world.add_sites(kind, grounds.level.get_random_points(count, _dice.randi()), options)


func _enroll(subject: Object) -> Object:
	subjects.get_or_add(subject.get_class(), []).append(subject)
	return subject


func _set_all(subject: Object, properties: Dictionary) -> void:
	for property: String in properties:
		subject.set(property, properties[property])
