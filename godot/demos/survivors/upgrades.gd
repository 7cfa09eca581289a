extends RefCounted
## What a new level offers. An upgrade is a title, a description, and a gain for each property that it raises.

const Player := preload("player.gd")
const Swarm := preload("swarm.gd")
const Weapons := preload("weapons.gd")

const CHOICES := 3

## The upgrades that wait for a choice, if any.
var offered: Array[Dictionary] = []

var _all: Array[Dictionary] = []
var _random := RandomNumberGenerator.new()


func _init(player: Player, weapons: Weapons, swarm: Swarm, random_seed: int) -> void:
	_random.seed = random_seed
	_add("Volley", "Two more bolts", weapons, {"bolt_count": 2})
	_add("Barbs", "Bolts hit harder and pierce three more", weapons.bolts, {"damage": 6.0, "pierce": 3})
	_add("Salvo", "Two more homing bombs", weapons, {"bomb_count": 2})
	_add("Black powder", "Wider, harder bursts", weapons.bombs, {"area_radius": 18.0, "damage": 8.0})
	_add("Deep frost", "A wider, colder aura", weapons, {"aura_radius": 24.0, "aura_damage": 2.5})
	_add("Long lash", "A longer, harder whip", weapons, {"whip_reach": 45.0, "whip_damage": 10.0})
	_add("Haste", "Bolts, bombs and whip come sooner", weapons, {"haste": 0.2})
	_add("Vigour", "More health and speed", player, {"max_health": 30.0, "health": 30.0, "speed": 12.0})
	_add("Lodestone", "Gems come from farther off", swarm.gems, {"target_range": 80.0})


func offer() -> void:
	var left := _all.duplicate()
	for choice: int in CHOICES:
		offered.append(left.pop_at(_random.randi() % left.size()))


func choose(index: int) -> void:
	var subject: Object = offered[index].subject
	var gains: Dictionary = offered[index].gains
	for property: String in gains:
		subject.set(property, subject.get(property) + gains[property])
	offered.clear()


func _add(title: String, description: String, subject: Object, gains: Dictionary) -> void:
	_all.append({"title": title, "description": description, "subject": subject, "gains": gains})
